//! Reading the leaves of trees.

use populace_core::{Duration, Metres, Name, Names, PlayDuration, Reader, Value, Within, one_or_more};
use populace_planner::tree::{Region, Vocabulary};
use serde::Deserialize;
use toml::Spanned;

use super::{Loader, reach};
use crate::task::{Destination, TaskEntry, TaskKind};

/// The tasks that are built in. Each action that the host plays is one too.
pub(super) const TASKS: [&str; 10] =
    ["routine", "wait", "set", "hold_token", "take_cover", "go_to", "visit", "approach", "look_at", "search"];

/// Reads the parameters of a task that takes exactly these.
macro_rules! parameters {
    ($reader:expr, $value:expr, { $($name:ident: $type:ty),* }) => {{
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Parameters { $($name: $type),* }
        $reader.read::<Parameters>($value)?
    }};
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Avoidance {
    radius: Metres,
    cost: Within<1, 1000>,
}

impl Loader<'_, '_> {
    /// The place of `name` among the `known` names of `what`, and that name.
    fn find(
        &self,
        reader: &mut Reader<'_>,
        what: &str,
        name: &Spanned<String>,
        known: impl Iterator<Item = Name> + Clone,
    ) -> Option<(usize, Name)> {
        let place = reader.find(what, name, known.map(|name| self.names.text(name)))?;
        Some((place, self.names.find(name.get_ref())?))
    }

    fn some_stimulus(&self, reader: &mut Reader<'_>, name: Option<&Spanned<String>>) -> Option<(Option<usize>, Name)> {
        let Some(name) = name else { return Some(Default::default()) };
        self.find(reader, "stimulus", name, self.library.stimuli.iter().map(|kind| kind.name))
            .map(|(kind, name)| (Some(kind), name))
    }

    fn add_destination(&mut self, destination: Destination) -> usize {
        self.library.destinations.push(destination);
        self.library.destinations.len() - 1
    }

    /// The kind of a task that is built in, what it is about, and whether it runs.
    fn built_in(
        &mut self,
        reader: &mut Reader<'_>,
        name: &str,
        value: &Value<'_>,
    ) -> Option<(TaskKind, Name, Option<bool>)> {
        let (library, nothing) = (&self.library, Name::default());
        Some(match name {
            "routine" => {
                parameters!(reader, value, {});
                (TaskKind::Routine, nothing, None)
            }
            "wait" => (TaskKind::Wait(parameters!(reader, value, { time: Duration }).time), nothing, None),
            "set" => {
                reader.only(value.get_ref().as_table()?, &["facts"]);
                let facts =
                    value.get_ref().get("facts").or_else(|| reader.fail(value.span(), "missing field `facts`"))?;
                (TaskKind::Set(self.writes(reader, Some(facts))), nothing, None)
            }
            "hold_token" => {
                let token = parameters!(reader, value, { token: Spanned<String> }).token;
                let (token, name) = self.find(reader, "token", &token, library.tokens.iter().map(|token| token.0))?;
                (TaskKind::HoldToken(token), name, None)
            }
            "take_cover" => {
                let given = parameters!(reader, value, { query: Spanned<String>, stance: Option<String>, reconsider: Option<PlayDuration>, stimulus: Option<Spanned<String>>, run: Option<bool> });
                let (query, name) = self.find(
                    reader,
                    "position query",
                    &given.query,
                    library.queries.iter().map(|preset| preset.name),
                )?;
                let stimulus = self.some_stimulus(reader, given.stimulus.as_ref())?.0;
                let (stance, reconsider) = (
                    given.stance.map_or(nothing, |stance| self.names.intern(&stance)),
                    given.reconsider.map(|time| time.0),
                );
                (TaskKind::TakeCover { query, stance, reconsider, stimulus }, name, given.run)
            }
            "search" => {
                let given = parameters!(reader, value, { query: Spanned<String>, range: Option<Within<0, 100>>, forget: Option<PlayDuration>, run: Option<bool> });
                let (query, name) = self.find(
                    reader,
                    "position query",
                    &given.query,
                    library.queries.iter().map(|preset| preset.name),
                )?;
                let (range, forget) = (
                    given.range.map_or(12.0, |range| range.0),
                    super::or_else(given.forget, 120 * populace_core::SECOND),
                );
                (TaskKind::Search { query, range, forget }, name, given.run)
            }
            "go_to" => {
                let given = parameters!(reader, value, {
                    label: Option<String>, stimulus: Option<Spanned<String>>, beyond: Option<Metres>, avoid_target: Option<Avoidance>,
                    or_nearest: Option<bool>, run: Option<bool>
                });
                let (stimulus, name) = match (&given.label, &given.stimulus) {
                    (Some(label), None) => (None, self.names.intern(label)),
                    (None, stimulus) => self.some_stimulus(reader, stimulus.as_ref())?,
                    _ => return reader.fail(value.span(), "give `label` or `stimulus`, and not both"),
                };
                let destination = Destination {
                    label: given.label.unwrap_or_default(),
                    stimulus,
                    range: [given.beyond.map_or(0.0, |beyond| beyond.0), f32::INFINITY],
                    avoid_target: given.avoid_target.map(|avoid| [avoid.radius.0, avoid.cost.0]),
                    or_nearest: given.or_nearest.unwrap_or(false),
                };
                (TaskKind::GoTo(self.add_destination(destination)), name, given.run)
            }
            "visit" => {
                let given = parameters!(reader, value, { label: String, within: Option<Metres>, run: Option<bool> });
                let (name, range) =
                    (self.names.intern(&given.label), [0.0, given.within.map_or(100.0, |within| within.0)]);
                let destination =
                    Destination { label: given.label, stimulus: None, range, avoid_target: None, or_nearest: false };
                (TaskKind::Visit(Some(self.add_destination(destination))), name, given.run)
            }
            "approach" => {
                let given = parameters!(reader, value, { range: Metres, in_sight: Option<bool>, run: Option<bool> });
                (TaskKind::Approach(reach(Some(given.range), given.in_sight)?), nothing, given.run)
            }
            _ => {
                let given = parameters!(reader, value, { stimulus: Option<Spanned<String>>, time: Duration });
                let (kind, name) = self.some_stimulus(reader, given.stimulus.as_ref())?;
                (TaskKind::LookAt(kind, given.time), name, None)
            }
        })
    }
}

impl Vocabulary for Loader<'_, '_> {
    fn names(&mut self) -> &mut Names {
        self.names
    }

    fn tasks(&self) -> u32 {
        self.library.tasks.len() as u32
    }

    fn task(
        &mut self,
        reader: &mut Reader<'_>,
        name: &Spanned<String>,
        parameters: &Value<'_>,
        region: Region,
    ) -> Option<u32> {
        if self.composites.contains(name.get_ref()) {
            return reader.fail(
                name.span(),
                "this action has a `do`, so only a plan can take it; make a tree of what is shared",
            );
        }
        let actions = self.library.actions.iter().map(|(name, _)| self.names.text(*name));
        let (kind, subject, runs) =
            match reader.find("task", name, TASKS.into_iter().chain(actions))?.checked_sub(TASKS.len()) {
                None => self.built_in(reader, name.get_ref(), parameters)?,
                Some(action) => {
                    let values = reader.read(parameters)?;
                    self.library.performances.push(self.library.actions[action].1.with(reader, self.names, &values)?);
                    (TaskKind::Act(self.library.performances.len() - 1), Name::default(), None)
                }
            };
        let name = self.names.intern(name.get_ref());
        self.library.tasks.push(TaskEntry { name, subject, kind, runs, is_in_step: region == Region::Step });
        Some(self.tasks() - 1)
    }

    fn options(&mut self, reader: &mut Reader<'_>, value: &Value<'_>) -> Option<u32> {
        let label = reader.read(value)?;
        let place = reader.find(
            "label of options",
            &label,
            ["all"].into_iter().chain(self.labels.iter().map(String::as_str)),
        )?;
        Some(if place == 0 { 0 } else { self.names.intern(label.get_ref()).index() as u32 })
    }

    fn goals(&mut self, reader: &mut Reader<'_>, value: &Value<'_>) -> Option<u32> {
        let goal =
            |name| reader.read(name).and_then(|name| reader.find("goal", &name, self.goals.iter().map(String::as_str)));
        let goals = one_or_more(value).iter().map(goal).collect::<Vec<_>>().into_iter().collect::<Option<Vec<_>>>()?;
        if goals.is_empty() {
            return reader.fail(value.span(), "`plan` needs at least one goal");
        }
        self.library.planning.lists.push(goals);
        Some(self.library.planning.lists.len() as u32 - 1)
    }
}
