//! Flaws of content: dead branches, hopeless goals, and needs that nothing meets.

use std::collections::BTreeSet;

use populace_agent::Obstacle;
use populace_core::{FloatMode, Name, Problems};
use populace_planner::tree::dead_branches;

use super::Flaw;
use super::timeouts::short_timeouts;
use crate::Content;
use crate::content::{FIRST_NAMES, Sections};

impl Content {
    /// The flaws that it has in any level.
    #[doc(hidden)]
    pub fn flaws(&self) -> Vec<Flaw> {
        let _mode = FloatMode::enter();
        self.flaws_with(&BTreeSet::new(), |_| true, |_| true)
    }

    /// Those, and the flaws that the types which are `present` have in a level with only some labels, and a game that
    /// sets only some facts.
    pub(super) fn flaws_with(
        &self,
        present: &BTreeSet<usize>,
        has_label: impl Fn(&str) -> bool,
        is_set: impl Fn(&str) -> bool,
    ) -> Vec<Flaw> {
        let rules = &self.0.rules;
        let definitions = &self.0.definitions;
        let none = &mut Problems::default();
        let sections = Sections::merge(&self.0.sources, FIRST_NAMES, none);
        let mut flaws = Vec::new();
        for table in ["trees", "types", "modifiers", "options", "actions"] {
            sections.read(table, none, |reader, name, value| {
                for branch in dead_branches(
                    value,
                    definitions.facts.words(),
                    &|name| sections.entry("trees", name),
                    "routine",
                    "wait",
                ) {
                    let cause = format!("this branch of `{name}` can never run: {}", branch.cause);
                    let written = Some(reader.source.problem(branch.span, &cause));
                    let remedy = branch.remedy.into();
                    flaws.push(Flaw {
                        kind: "dead_branch",
                        subject: name.into(),
                        written,
                        position: None,
                        cause,
                        remedy,
                    });
                }
                Some(())
            });
        }

        flaws.extend(short_timeouts(self, &sections));

        let mut note = |kind, table: &str, name: Name, cause: String, remedy| {
            let subject = self.text(name).to_owned();
            // Many types can share a need or a goal, and one remedy usually serves them all.
            if !flaws
                .iter()
                .any(|other| (other.kind, &other.subject) == (kind, &subject))
            {
                flaws.push(Flaw {
                    kind,
                    written: sections.problem(table, &subject, &cause),
                    subject,
                    position: None,
                    cause,
                    remedy,
                });
            }
        };
        for (kind, object_type) in rules.object_types.iter().enumerate() {
            let who = self.text(object_type.name);
            let is_present = present.contains(&kind);
            for (goal, obstacle) in definitions.hopeless_goals(
                rules,
                kind,
                |label| !is_present || has_label(label),
                |fact| !is_present || is_set(fact),
            ) {
                let (why, remedy) = match obstacle {
                    Obstacle::NoAction => (
                        "none of its actions gives what that wants".into(),
                        format!(
                            "add an action with that effect to the `actions` of `{who}`, or take the goal out of its tree"
                        ),
                    ),
                    Obstacle::Requirement(action, fact) => (
                        format!(
                            "`{}` requires a value of `{fact}` that none of its actions can bring about",
                            self.text(action)
                        ),
                        format!(
                            "give `{who}` an action that sets `{fact}`, or drop the requirement. If the game sets that, `ignore` the goal"
                        ),
                    ),
                    Obstacle::Station(action, label) => (
                        format!(
                            "`{}` is taken at a `{label}`, and the level has none",
                            self.text(action)
                        ),
                        format!("place a static object with the label `{label}`"),
                    ),
                };
                note(
                    "unreachable_goal",
                    "goals",
                    goal,
                    format!(
                        "`{who}` can never reach the goal `{}`: {why}",
                        self.text(goal)
                    ),
                    remedy,
                );
            }
            let needs = object_type
                .schedule
                .needs
                .iter()
                .map(|&need| &rules.needs[need]);
            for need in
                needs.filter(|need| is_present && !need.label.is_empty() && !has_label(&need.label))
            {
                let name = self.text(need.name);
                let label = &need.label;
                let cause = format!(
                    "`{who}` has the need `{name}`, and no static object with a slot has the label `{label}`"
                );
                note(
                    "unmet_need",
                    "needs",
                    need.name,
                    cause,
                    format!("place one with that label, or take the need from `{who}`"),
                );
            }
        }
        flaws
    }
}
