//! Reading options.

use populace_core::schema::{ByFact, ByHand};
use populace_core::{
    Change, FactType, Metres, Name, PlayDuration, Reader, SECOND, Spanned, Value, Within,
};
use populace_planner::tree::Region;
use populace_planner::{Curves, PointsIf, Score};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Loader, Node, or_else};
use crate::decision::utility::option::{Aim, Choosable};
use crate::facts::subject::Subject;
use crate::tasks::kinds::{Approach, TaskKind};
use crate::tasks::task::Reach;

/// An option, as content gives it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "option", deny_unknown_fields)]
#[expect(dead_code, reason = "some keys are read by hand")]
pub struct OptionEntry {
    /// Which `choose` nodes weigh it, besides "all".
    label: Option<String>,
    /// Its gate.
    #[serde(rename = "if")]
    gate: Option<Spanned<String>>,
    /// Its base score.
    score: Option<Within<-1_000_000, 1_000_000>>,
    /// What is added while it is the last that was chosen (1).
    stickiness: Option<Within<0, 1_000_000>>,
    /// Whom it picks among.
    targets: Option<Aim>,
    /// What changes when the player prefers it.
    #[serde(default)]
    preferred: PreferredEntry,
    /// Whether any better one takes its place, though it has committed.
    #[serde(default)]
    yields: bool,
    /// Whether it takes the place of any worse one that has committed.
    #[serde(default)]
    interrupts: bool,
    /// How long the AI then chooses no option with its label.
    shared_cooldown: Option<Spanned<PlayDuration>>,
    /// How near it gets before it commits.
    range: Option<Metres>,
    /// Whether the target must be visible too (true).
    in_sight: Option<bool>,
    /// How long after it commits it cannot be chosen.
    cooldown: Option<PlayDuration>,
    /// How long after it failed it cannot be chosen (1 s).
    retry_after: Option<PlayDuration>,
    /// What is added, by condition.
    score_if: ByHand<PointsIf>,
    /// What is added, by a curve over a fact.
    score_by: ByHand<Curves>,
    /// What it uses up, by fact.
    cost: ByHand<ByFact<f32>>,
    /// What it runs while another can still take its place.
    prepare: ByHand<Node>,
    /// What it runs once it has committed.
    r#do: ByHand<Node>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename = "preferred", deny_unknown_fields)]
struct PreferredEntry {
    /// What is added (10).
    score: Option<Within<0, 1_000_000>>,
    /// Its gate while it is preferred.
    #[serde(rename = "if")]
    gate: Option<Spanned<String>>,
}

/// Reads an option.
pub fn read_option<'i>(
    loader: &mut Loader<'_, 'i>,
    reader: &mut Reader<'_>,
    name: &str,
    value: &Value<'i>,
) -> Option<()> {
    let entry = reader.read::<OptionEntry>(value);
    let table = value.get_ref().as_table()?;
    let prepare = table
        .get("prepare")
        .map(|tree| loader.tree(reader, Region::Option, tree));
    let tree = match table.get("do") {
        Some(tree) => loader.tree(reader, Region::Option, tree),
        None if loader
            .names
            .find(name)
            .is_some_and(|name| loader.definitions.action(name).is_some()) =>
        {
            loader.played(Region::Option, name)
        }
        None => reader.fail(
            value.span(),
            format!("an option needs a `do`, unless there is an action called `{name}` too"),
        ),
    };
    let costs = reader.by_fact(
        table.get("cost"),
        loader.facts(),
        |reader, fact, kind, value| {
            let property = loader.writable(reader, fact, value)?;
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
        table.get("score_if"),
        table.get("score_by"),
        loader.facts(),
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
    } else if loader
        .choices()
        .any(|word| entry.label.as_deref() == Some(word))
    {
        return reader.fail(
            table.get("label")?.span(),
            "`choose` has its own use for this word; choose another label",
        );
    }
    let option = Choosable {
        name: loader.names.intern(name),
        label: entry
            .label
            .map_or(Name::default(), |label| loader.names.intern(&label)),
        gate: loader.condition(reader, entry.gate.as_ref()),
        score,
        stickiness: entry.stickiness.map_or(1.0, |points| points.0),
        aim: entry.targets.or(entry.range.map(|_| Aim::Hostiles)),
        preferred: (
            entry.preferred.score.map_or(10.0, |points| points.0),
            loader.condition(reader, entry.preferred.gate.as_ref()),
        ),
        yields: entry.yields,
        interrupts: entry.interrupts,
        shared_cooldown: or_else(entry.shared_cooldown.map(Spanned::into_inner), 0),
        payment: loader.add_writes(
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
                    loader
                        .lone_task(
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
    loader.definitions.options.push(option);
    Some(())
}
