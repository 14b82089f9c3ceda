//! Reading options.

use populace_core::{Change, FactType, Metres, Name, PlayDuration, Reader, SECOND, Value, Within};
use populace_planner::Score;
use populace_planner::tree::Region;
use serde::Deserialize;
use toml::Spanned;

use super::{Loader, or_else};
use crate::decision::utility::option::{Aim, Choosable};
use crate::facts::subject::Subject;
use crate::tasks::kinds::{Approach, TaskKind};
use crate::tasks::task::Reach;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OptionEntry {
    label: Option<String>,
    #[serde(rename = "if")]
    gate: Option<Spanned<String>>,
    score: Option<Within<-1_000_000, 1_000_000>>,
    stickiness: Option<Within<0, 1_000_000>>,
    targets: Option<Aim>,
    #[serde(default)]
    preferred: PreferredEntry,
    #[serde(default)]
    yields: bool,
    #[serde(default)]
    interrupts: bool,
    shared_cooldown: Option<Spanned<PlayDuration>>,
    range: Option<Metres>,
    in_sight: Option<bool>,
    cooldown: Option<PlayDuration>,
    retry_after: Option<PlayDuration>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct PreferredEntry {
    score: Option<Within<0, 1_000_000>>,
    #[serde(rename = "if")]
    gate: Option<Spanned<String>>,
}

impl<'i> Loader<'_, 'i> {
    /// Reads an option.
    pub fn option(&mut self, reader: &mut Reader<'_>, name: &str, value: &Value<'i>) -> Option<()> {
        let entry = reader
            .read_but::<OptionEntry>(value, &["score_if", "score_by", "cost", "prepare", "do"]);
        let table = value.get_ref().as_table()?;
        let prepare = table
            .get("prepare")
            .map(|tree| self.tree(reader, Region::Option, tree));
        let tree = match table.get("do") {
            Some(tree) => self.tree(reader, Region::Option, tree),
            None if self
                .names
                .find(name)
                .is_some_and(|name| self.definitions.action(name).is_some()) =>
            {
                self.played(Region::Option, name)
            }
            None => reader.fail(
                value.span(),
                format!("an option needs a `do`, unless there is an action called `{name}` too"),
            ),
        };
        let costs = reader.by_fact(
            table.get("cost"),
            self.facts(),
            |reader, fact, kind, value| {
                let property = self.writable(reader, fact, value)?;
                let is_amount = |&amount: &f32| {
                    amount >= 0.0 && matches!(kind, FactType::Number | FactType::Count(_))
                };
                let amount = Some(kind.read(reader, value)?).filter(is_amount);
                Some((
                    property,
                    amount.or_else(|| {
                        reader.fail(value.span(), "a cost is an amount of a number or a count")
                    })?,
                ))
            },
        );
        let mut score = Score::load(
            reader,
            0.0,
            [table.get("score_if"), table.get("score_by")],
            self.facts(),
        );
        let entry = entry?;
        score.base = entry.score.map_or(0.0, |score| score.0);
        if ["score", "score_if", "score_by"]
            .iter()
            .all(|key| !table.contains_key(*key))
        {
            return reader.fail(
                value.span(),
                "an option needs a `score`, or it would never be chosen",
            );
        }
        if let Some(shared) = &entry.shared_cooldown
            && entry.label.is_none()
        {
            return reader.fail(
                shared.span(),
                "this is shared by the options that have one `label`, and there is none",
            );
        } else if self
            .choices()
            .any(|word| entry.label.as_deref() == Some(word))
        {
            return reader.fail(
                table.get("label")?.span(),
                "`choose` has its own use for this word; choose another label",
            );
        }
        let option = Choosable {
            name: self.names.intern(name),
            label: entry
                .label
                .map_or(Name::default(), |label| self.names.intern(&label)),
            gate: self.condition(reader, entry.gate.as_ref()),
            score,
            stickiness: entry.stickiness.map_or(1.0, |points| points.0),
            aim: entry.targets.or(entry.range.map(|_| Aim::Hostiles)),
            preferred: (
                entry.preferred.score.map_or(10.0, |points| points.0),
                self.condition(reader, entry.preferred.gate.as_ref()),
            ),
            yields: entry.yields,
            interrupts: entry.interrupts,
            shared_cooldown: or_else(entry.shared_cooldown.map(Spanned::into_inner), 0),
            payment: self.add_writes(
                costs
                    .iter()
                    .map(|&(_, (property, amount))| (property, Change::Add(-amount)))
                    .collect(),
            ),
            costs: costs
                .into_iter()
                .map(|(fact, (_, amount))| (fact, amount))
                .collect(),
            cooldown: or_else(entry.cooldown, 0),
            retry_after: or_else(entry.retry_after, SECOND),
            approach: entry
                .range
                .map(|range| Reach::new(range, entry.in_sight))
                .map(|reach| {
                    (
                        reach,
                        self.lone_task(
                            Region::Option,
                            "approach",
                            TaskKind::Approach(Approach {
                                reach,
                                subject: Subject::Target,
                            }),
                            None,
                        )
                        .0,
                    )
                }),
            prepare: prepare.flatten(),
            tree: tree?,
        };
        self.definitions.options.push(option);
        Some(())
    }
}
