//! The keys of a node. Which of them a node may have depends on its kind, so the loader reads them by hand.

use std::num::NonZeroU16;

use populace_core::schema::{Anything, OneOrMore, Table, allow_parameters};
use populace_core::{PlayDuration, Within};
use schemars::JsonSchema;

use super::Until;
use super::load::TransitionEntry;

/// Each kind of node, with the other keys that go with it.
pub(super) const KINDS: [&[&str]; 10] = [
    &["select", "interrupts"],
    &["sequence"],
    &["parallel", "until"],
    &["random"],
    &["states", "start"],
    &["repeat", "times"],
    &["tree", "with"],
    &["choose"],
    &["plan"],
    &["task", "then"],
];
/// The keys that any node may have.
pub(super) const DECORATIONS: [&str; 5] = ["if", "when", "cooldown", "retry", "timeout"];

/// The schema of a node, less the keys of its task. `Node` is the schema of a whole node.
#[derive(JsonSchema)]
#[schemars(transform = allow_parameters)]
#[expect(dead_code, reason = "only its schema is used")]
pub struct NodeKeys<Node> {
    /// Runs the first that does not fail. An earlier one interrupts when it can start.
    select: Option<Vec<Node>>,
    /// Whether an earlier child of a `select` interrupts (true).
    interrupts: Option<bool>,
    /// Runs each in turn, until one fails.
    sequence: Option<Vec<Node>>,
    /// Runs all at once.
    parallel: Option<Vec<Node>>,
    /// Which children of a `parallel` end it.
    until: Option<Until>,
    /// Runs one, drawn by weight.
    random: Option<Vec<Node>>,
    /// Its share in a `random` (1).
    weight: Option<Within<0, 1_000_000>>,
    /// Runs one at a time, as their transitions say.
    states: Option<Table<Node>>,
    /// The first of the `states`.
    start: Option<String>,
    /// The transitions of a state.
    go: Option<Vec<TransitionEntry>>,
    /// Runs again and again, until it fails.
    repeat: Option<Node>,
    /// How often a `repeat` runs.
    times: Option<NonZeroU16>,
    /// Runs a named tree.
    tree: Option<String>,
    /// The arguments of a `tree`.
    with: Option<Table<Anything>>,
    /// The parameters of a named tree, with their defaults.
    parameters: Option<Table<Anything>>,
    /// Runs the best option with this label, or of "all", or the one that is "ordered".
    choose: Option<String>,
    /// Works toward the first of these goals that has a plan.
    plan: Option<OneOrMore<String>>,
    /// A task, or an action.
    task: Option<String>,
    /// Runs once the task is done, which keeps what it holds meanwhile.
    then: Option<Node>,
    /// Must hold for it to start, and as long as it runs.
    r#if: Option<String>,
    /// Must hold for it to start, and no longer.
    when: Option<String>,
    /// How long after it has ended it cannot start.
    cooldown: Option<PlayDuration>,
    /// How long it may run.
    timeout: Option<PlayDuration>,
    /// How often it runs again after it has failed.
    retry: Option<NonZeroU16>,
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_schema_has_the_keys_that_the_loader_takes() {
        let schema = schemars::schema_for!(NodeKeys<()>);
        let declared = schema.get("properties").unwrap().as_object().unwrap();
        let read_by_parent = ["weight", "go", "parameters"];
        let read = [&KINDS.concat()[..], &DECORATIONS, &read_by_parent].concat();
        assert_eq!(
            BTreeSet::from_iter(declared.keys().map(String::as_str)),
            BTreeSet::from_iter(read)
        );
    }
}
