//! Reading the content that real NPCs use. `engine` says in which order, and joins it with the rest.

pub mod calls;
pub mod facts;
pub mod goals;
mod node_schema;
pub mod options;
pub mod plans;
pub mod squads;
pub mod stimuli;
pub mod tactical;
mod tasks;

use std::collections::BTreeMap;
use std::ops::Range;

pub use node_schema::Node;
use populace_core::{
    Change, Condition, FactNames, FactType, Name, Names, PlayDuration, Reader, Renamed, Spanned,
    Time, Value, hash_bytes,
};
use populace_meta::{Property, Rules};
use populace_planner::tree::{Region, Subtrees, TreeId};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::facts::registry::{FAMILIES, Origin};
use crate::tasks::kinds::{Act, Routine, TaskKind};
use crate::tasks::task::TaskEntry;
use crate::{AgentDefinitions, AlertLevel, FactRegistry};

/// Definitions in the making. An entry that has problems is left out, or is only a name, and then nothing is run.
///
/// Its methods are the steps that many tables of content share. The function that reads each table is in a module below.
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
        Self {
            definitions,
            names,
            subtrees: Subtrees::default(),
            labels: Vec::new(),
            goals: Vec::new(),
            composites: Vec::new(),
            objects: BTreeMap::new(),
            items: BTreeMap::new(),
            grounds: BTreeMap::new(),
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
        let tree = forest.add(reader, region, value, &facts, &subtrees, self);
        self.definitions.forest = forest;
        self.subtrees = subtrees;
        tree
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

    /// Adds the fact that has `names` in a `form` such as `STIMULUS.sensed`.
    fn add_fact(
        &mut self,
        reader: &mut Reader<'_>,
        span: Range<usize>,
        form: &str,
        names: &[&str],
        kind: FactType,
        origin: Origin,
    ) -> Option<()> {
        debug_assert!(
            form == "FACT"
                || FAMILIES
                    .iter()
                    .any(|family| family[0].split(", ").any(|listed| listed == form))
        );
        let text = self.definitions.renamed.fact(form, names);
        let text = text.as_str();
        if !text
            .chars()
            .all(|c| populace_core::is_letter(c) || "_-.".contains(c))
        {
            reader.fail(
                span,
                "a condition must be able to name this, so it can have only letters, digits, `_`, `-` and `.`",
            )
        } else if Condition::KEYWORDS.contains(&text)
            || !self.definitions.facts.add(self.names, text, kind, origin)
        {
            reader.fail(
                span,
                format!("`{text}` is built in, or is a fact already; choose another name"),
            )
        } else {
            Some(())
        }
    }

    /// A tree that has the host play the action `name` with its defaults.
    fn played(&mut self, region: Region, name: &str) -> Option<TreeId> {
        self.definitions
            .performances
            .push(*self.definitions.action(self.names.find(name)?)?);
        Some(
            self.lone_task(
                region,
                name,
                TaskKind::Act(Act(self.definitions.performances.len() - 1)),
                None,
            )
            .0,
        )
    }
}
