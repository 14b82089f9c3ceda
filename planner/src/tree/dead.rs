//! Finding the branches that can never run, in trees as they are written.

use std::ops::Range;

use populace_core::{Condition, FactNames, Test, Value};

/// A branch that can never run.
pub struct DeadBranch {
    /// Where it is written.
    pub span: Range<usize>,
    /// Why it cannot.
    pub cause: String,
    /// What to do about that.
    pub remedy: &'static str,
}

/// The dead branches of every tree in `value`. The task `endless` never ends, and the task `sure` never fails. A condition
/// that has parameters is taken to be possible, and `false` to be meant. `trees` finds a named tree, and they have no cycle.
pub fn dead_branches<'a>(
    value: &Value<'_>,
    facts: &'a FactNames,
    trees: &'a dyn Fn(&str) -> Option<&'a Value<'a>>,
    endless: &'a str,
    sure: &'a str,
) -> Vec<DeadBranch> {
    let mut search = Search {
        facts,
        trees,
        endless,
        sure,
        found: Vec::new(),
    };
    search.node(value, "true");
    search.found
}

struct Search<'a> {
    facts: &'a FactNames,
    trees: &'a dyn Fn(&str) -> Option<&'a Value<'a>>,
    endless: &'a str,
    sure: &'a str,
    found: Vec<DeadBranch>,
}

fn text<'v>(node: &'v Value<'_>, key: &str) -> Option<&'v str> {
    node.get_ref().get(key)?.get_ref().as_str()
}

fn list<'v, 'i>(node: &'v Value<'i>, key: &str) -> &'v [Value<'i>] {
    node.get_ref()
        .get(key)
        .and_then(|list| list.get_ref().as_array())
        .map_or(&[], |list| list)
}

fn condition<'v>(node: &'v Value<'_>) -> Option<&'v str> {
    text(node, "if").or(text(node, "when"))
}

fn has_any(node: &Value<'_>, keys: &[&str]) -> bool {
    keys.iter().any(|&key| node.get_ref().get(key).is_some())
}

impl Search<'_> {
    fn note(&mut self, node: &Value<'_>, cause: String, remedy: &'static str) {
        self.found.push(DeadBranch {
            span: node.span(),
            cause,
            remedy,
        });
    }

    /// Whether no values of the facts make `text` true.
    fn is_impossible(&self, text: &str) -> bool {
        let can_hold = |tests: &Vec<(Test, bool)>| {
            tests.iter().all(|(Test { fact, .. }, _)| {
                let own = || tests.iter().filter(|(test, _)| test.fact == *fact);
                let edges = own()
                    .flat_map(|(test, _)| [test.low, test.high])
                    .filter(|edge| edge.is_finite());
                let kind = &self.facts[fact.0].1;
                let near = edges.flat_map(|edge| {
                    [
                        edge.next_down(),
                        edge,
                        edge.next_up(),
                        edge.floor() - 1.0,
                        edge.floor(),
                        edge.floor() + 1.0,
                    ]
                });
                let mut values = near
                    .chain([0.0, kind.highest().unwrap_or(0) as f32])
                    .filter(|&value| kind.has(value));
                values.any(|value| own().all(|(test, wanted)| test.holds(value) == *wanted))
            })
        };
        Condition::compile(text, self.facts)
            .is_ok_and(|condition| !condition.alternatives.iter().any(can_hold))
    }

    /// Whether a node whose own condition holds always starts, and never fails.
    fn is_sure(&self, node: &Value<'_>) -> bool {
        let is_sure = |child: &Value<'_>| condition(child).is_none() && self.is_sure(child);
        let steps = list(node, "sequence");
        let repeated = node.get_ref().get("repeat");
        !has_any(node, &["cooldown", "timeout", "then"])
            && (text(node, "task").is_some_and(|task| task == self.endless || task == self.sure)
                || repeated.is_some_and(is_sure)
                || text(node, "tree").and_then(self.trees).is_some_and(is_sure)
                || list(node, "select").iter().any(is_sure)
                || (!steps.is_empty() && steps.iter().all(is_sure)))
    }

    /// Whether a node never succeeds.
    fn is_endless(&self, node: &Value<'_>) -> bool {
        (text(node, "task") == Some(self.endless) && !has_any(node, &["then"]))
            || (has_any(node, &["repeat"]) && !has_any(node, &["times"]))
    }

    /// Looks at `node` and all in it. It runs only while `context` holds.
    fn node(&mut self, node: &Value<'_>, context: &str) {
        let own = condition(node).filter(|own| Condition::compile(own, self.facts).is_ok());
        if let Some(own) = own.filter(|own| self.is_impossible(&format!("({context}) and ({own})")))
        {
            if Condition::compile(own, self.facts).is_ok_and(|own| own.facts().next().is_some()) {
                let how = if self.is_impossible(own) {
                    ""
                } else {
                    " while the conditions round it hold"
                };
                self.note(
                    node,
                    format!("`{own}` is never true{how}"),
                    "correct the condition, or remove the branch",
                );
            }
            return;
        }
        let context = &match own {
            Some(own) if has_any(node, &["if"]) => format!("{context} and ({own})"),
            _ => context.to_owned(),
        };
        self.select(list(node, "select"), context);
        if let Some(pair) = list(node, "sequence")
            .windows(2)
            .find(|pair| self.is_endless(&pair[0]))
        {
            self.note(
                &pair[1],
                "the step before it never succeeds".into(),
                "move it up, or give that step an end",
            );
        }
        self.states(node);

        let inside: Vec<_> = match (node.get_ref().as_table(), node.get_ref().as_array()) {
            (Some(table), _) => table
                .iter()
                .filter(|(key, _)| key.get_ref() != "with")
                .map(|(_, value)| value)
                .collect(),
            (_, list) => list.into_iter().flatten().collect(),
        };
        // The `if` of an option is tested only when that is chosen.
        let is_node = !has_any(node, &["score", "do"]);
        inside
            .into_iter()
            .for_each(|child| self.node(child, if is_node { context } else { "true" }));
    }

    fn select(&mut self, children: &[Value<'_>], context: &str) {
        let mut open = context.to_owned();
        for child in children {
            let own = condition(child).unwrap_or("true");
            if self.is_impossible(&format!("{open} and ({own})"))
                && !self.is_impossible(&format!("{context} and ({own})"))
            {
                let cause = "whenever it could, an earlier branch of the `select` runs, and that never fails";
                self.note(
                    child,
                    cause.into(),
                    "move it up, or narrow the condition of the earlier branch",
                );
            } else if self.is_sure(child) && Condition::compile(own, self.facts).is_ok() {
                open += &format!(" and not ({own})");
            }
        }
    }

    fn states(&mut self, node: &Value<'_>) {
        let states = node
            .get_ref()
            .get("states")
            .and_then(|states| states.get_ref().as_table());
        let Some((states, start)) = states.zip(text(node, "start")) else {
            return;
        };
        let mut reached = vec![start];
        let mut next = 0;
        while let Some(&name) = reached.get(next) {
            let Some(state) = states.get(name) else {
                return;
            };
            let is_open =
                |way: &&Value<'_>| !condition(way).is_some_and(|own| self.is_impossible(own));
            for to in list(state, "go")
                .iter()
                .filter(is_open)
                .filter_map(|way| text(way, "to"))
            {
                reached.extend((!reached.contains(&to)).then_some(to));
            }
            next += 1;
        }
        for (name, state) in states
            .iter()
            .filter(|(name, _)| !reached.contains(&name.get_ref().as_ref()))
        {
            self.note(
                state,
                format!("no transition leads to the state `{name}`"),
                "add a `go` to it, or remove it",
            );
        }
    }
}
