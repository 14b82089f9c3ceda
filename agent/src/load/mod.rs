//! Reading the content that real NPCs use. `engine` says in which order, and joins it with the rest.

mod calls;
pub(crate) mod facts;
mod node_schema;
pub(crate) mod options;
pub(crate) mod plans;
pub(crate) mod squads;
mod tasks;

use std::collections::BTreeMap;

pub use node_schema::Node;
use populace_core::{
    Change, Condition, FactNames, Name, Names, PlayDuration, Reader, Renamed, Spanned, Time, Value,
    hash_bytes,
};
use populace_meta::{Property, Rules};
use populace_planner::tree::{Region, Subtrees, TreeId};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::tactical::positions::Preset;
use crate::tactical::volume::VolumeKind;
use crate::tasks::kinds::{Routine, TaskKind};
use crate::tasks::task::TaskEntry;
use crate::{AgentDefinitions, AlertLevel, FactRegistry};

/// Definitions in the making. An entry that has problems is left out, or is only a name, and then nothing is run.
pub struct Loader<'a, 'i> {
    /// What has been read so far.
    pub definitions: AgentDefinitions,
    /// The names of the content.
    pub names: &'a mut Names,
    /// The named trees that have been read.
    pub subtrees: Subtrees<'i>,
    /// The labels of all options.
    pub labels: Vec<String>,
    goals: Vec<String>,
    /// The actions that the host does not play, because they have a `do`.
    composites: Vec<String>,
    objects: BTreeMap<String, plans::Terms>,
    items: BTreeMap<String, plans::Terms>,
    /// The variants of actions that each planning problem is made from, with its goal.
    grounds: BTreeMap<(usize, Vec<usize>), usize>,
}

/// Whom a goal picks among.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Targets {
    Hostiles,
}

fn or_else(duration: Option<PlayDuration>, default: Time) -> Time {
    duration.map_or(default, |duration| duration.0)
}

impl<'a, 'i> Loader<'a, 'i> {
    /// One that knows the facts that are built in, and those of the items in `rules`.
    pub fn new(rules: &Rules, names: &'a mut Names, renamed: Renamed) -> Self {
        let definitions = AgentDefinitions {
            facts: FactRegistry::new(rules, names, &renamed),
            item_parameter: names.intern("item"),
            levels: std::array::from_fn(|level| names.intern(AlertLevel::ALL[level].name())),
            renamed,
            ..AgentDefinitions::default()
        };
        let (labels, goals, composites, objects, items, grounds) = Default::default();
        Self {
            definitions,
            names,
            subtrees: Subtrees::default(),
            labels,
            goals,
            composites,
            objects,
            items,
            grounds,
        }
    }

    /// Reads a tree that runs in `region`.
    pub fn tree(
        &mut self,
        reader: &mut Reader<'_>,
        region: Region,
        value: &Value<'i>,
    ) -> Option<TreeId> {
        let mut forest = std::mem::take(&mut self.definitions.forest);
        let subtrees = std::mem::take(&mut self.subtrees);
        let facts = self.definitions.facts.words.clone();
        let tree = forest.add(reader, (region, value), &facts, &subtrees, self);
        self.definitions.forest = forest;
        self.subtrees = subtrees;
        tree
    }

    /// Reads a position query, which may name one of `all` to fall back on. One that has problems keeps its name.
    pub fn position_query<'k>(
        &mut self,
        reader: &mut Reader<'_>,
        name: &str,
        value: &Value<'_>,
        all: impl Iterator<Item = &'k str> + Clone,
    ) {
        let query = reader.read(value).unwrap_or_default();
        let otherwise = value
            .get_ref()
            .get("otherwise")
            .and_then(|name| reader.read(name))
            .and_then(|name| reader.find("position query", &name, all));
        self.definitions.queries.push(Preset {
            name: self.names.intern(name),
            query,
            otherwise,
        });
    }

    /// Reads a kind of volume, which may name some of the `factions` and one of the `moods`.
    pub fn volume<'k>(
        &mut self,
        reader: &mut Reader<'_>,
        name: &str,
        value: &Value<'_>,
        [factions, moods]: [impl Iterator<Item = &'k str> + Clone; 2],
    ) {
        let rules = reader.read(value).unwrap_or_default();
        let mood = value
            .get_ref()
            .get("mood")
            .and_then(|name| reader.read(name))
            .and_then(|name| reader.find("mood", &name, moods));
        let sides = value
            .get_ref()
            .get("factions")
            .and_then(|names| reader.read::<Vec<Spanned<String>>>(names));
        let mut side = |name: &Spanned<String>| {
            reader
                .find("faction", name, factions.clone())
                .map(|_| self.names.intern(name.get_ref()))
        };
        let sides = sides.map(|sides| sides.iter().filter_map(&mut side).collect());
        let labels = value
            .get_ref()
            .get("labels")
            .and_then(|names| reader.read::<Vec<String>>(names));
        let labels = labels.map(|labels| {
            labels
                .iter()
                .map(|label| self.names.intern(label))
                .collect()
        });
        self.definitions.volumes.push(VolumeKind {
            name: self.names.intern(name),
            rules,
            sides,
            labels,
            mood,
        });
    }

    /// A tree that only runs the routine.
    pub fn routine(&mut self) -> TreeId {
        self.definitions.routine = self
            .lone_task(Region::Type, "routine", TaskKind::Routine(Routine), None)
            .0;
        self.definitions.routine
    }

    /// A tree that only runs one task, and that task's name.
    fn lone_task(
        &mut self,
        region: Region,
        name: &str,
        kind: TaskKind,
        runs: Option<bool>,
    ) -> (TreeId, Name) {
        let hash = hash_bytes(name.as_bytes(), 1);
        let name = self.names.intern(name);
        let number = self.definitions.tasks.len() as u32;
        self.definitions.tasks.push(TaskEntry {
            name,
            subject: Name::default(),
            kind,
            runs,
            strafes: false,
            bark: None,
            is_in_step: region == Region::Step,
        });
        (
            self.definitions.forest.add_task(region, number, name, hash),
            name,
        )
    }

    fn facts(&self) -> &FactNames {
        &self.definitions.facts.words
    }

    fn condition(
        &self,
        reader: &mut Reader<'_>,
        text: Option<&Spanned<String>>,
    ) -> Option<Condition> {
        reader.condition(text?, self.facts())
    }

    fn add_writes(&mut self, writes: Vec<(Property, Change)>) -> usize {
        self.definitions.writes.push(writes);
        self.definitions.writes.len() - 1
    }

    /// Reads a table of changes to facts that can be written, and gives its place in `AgentDefinitions::writes`.
    pub(crate) fn writes(&mut self, reader: &mut Reader<'_>, table: Option<&Value<'_>>) -> usize {
        let writes = reader.by_fact(table, self.facts(), |reader, fact, kind, value| {
            Some((
                self.writable(reader, fact, value)?,
                kind.read_change(reader, value)?,
            ))
        });
        self.add_writes(writes.into_iter().map(|(_, write)| write).collect())
    }

    fn writable(
        &self,
        reader: &mut Reader<'_>,
        fact: populace_core::FactId,
        value: &Value<'_>,
    ) -> Option<Property> {
        let refusal = || {
            format!(
                "`{}` is worked out by Populace, and cannot be written",
                self.facts()[fact.0].0
            )
        };
        self.definitions
            .facts
            .property(fact)
            .or_else(|| reader.fail(value.span(), refusal()))
    }

    /// The definitions, ready to run. Plans mean the same under any two contents with one `planning_hash`.
    pub fn finish(mut self, planning_hash: u64) -> AgentDefinitions {
        self.definitions.forest.finish();
        self.definitions.planning.hash = planning_hash;
        self.definitions
    }
}
