//! A tree as lines, with what one NPC is doing in it.

use populace_core::{Name, Names, Time, seconds};

use super::tick::IN_THEN;
use super::{Call, Forest, HEAD, IS_RUNNING, Kind, Node, TESTS, TreeId};

/// One node.
pub struct Line {
    /// How many nodes enclose it.
    pub depth: u32,
    /// The state or the subtree that it is, or else what it would start first.
    pub name: Name,
    /// Whether it is on a running branch.
    pub is_running: bool,
    /// Whether its condition held at the last tick.
    pub holds: bool,
    /// The seconds that its cooldown has left.
    pub cooling: f32,
    /// What it runs, if it is a `choose` or a `plan`.
    pub call: Option<Call>,
    /// What it is, for a person.
    pub text: String,
}

impl Forest {
    /// A line for each node of `tree`, and of each tree that runs from there. `leaf` words a task, or else a call.
    pub fn explain(
        &self,
        tree: TreeId,
        cursor: &[u64],
        now: Time,
        names: &Names,
        leaf: impl Fn(Result<u32, Call>) -> String,
    ) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut open = vec![(
            self.tree(tree).root as usize,
            0,
            cursor[HEAD] & IS_RUNNING != 0,
            false,
        )];
        while let Some((number, depth, is_running, is_state)) = open.pop() {
            let Node {
                kind,
                slot,
                guard,
                terms,
                ..
            } = self.nodes[number];
            let detail = &self.details[number];
            let word = cursor[slot as usize];
            let name = names.text(detail.name);
            let holds = self.holds(&guard, terms, |word| cursor[TESTS + 2 * word] as u32);
            let cooling = if let Kind::Cooldown(_) = kind {
                seconds(word.saturating_sub(now))
            } else {
                0.0
            };
            let mut text = if is_state {
                format!("{name}: ")
            } else {
                String::new()
            };
            text += &match kind {
                Kind::Select => "select".into(),
                Kind::Sequence => "sequence".into(),
                Kind::Parallel(_) => "parallel".into(),
                Kind::Random => "random".into(),
                Kind::States(_) => "states".into(),
                Kind::Repeat(0) => "repeat".into(),
                Kind::Repeat(times) => format!("repeat {times} times"),
                Kind::Retry(times) => format!("retry {times} times"),
                Kind::Timeout(time) => format!("timeout {} s", seconds(time)),
                Kind::Cooldown(time) => {
                    format!("cooldown {} s, {cooling:.1} s left", seconds(time))
                }
                Kind::Pass => format!("tree {}", if is_state { "" } else { name })
                    .trim_end()
                    .into(),
                Kind::Task(task) => leaf(Ok(task)),
                Kind::Call(call) => leaf(Err(call)),
            };
            if detail.condition != Name::default() {
                let word = if self.nodes[number].is_latched {
                    "when"
                } else {
                    "if"
                };
                text += &format!(" {word} {} ({holds})", names.text(detail.condition));
            }
            let call = if let Kind::Call(call) = kind {
                Some(call)
            } else {
                None
            };
            lines.push(Line {
                depth,
                name: detail.name,
                is_running,
                holds,
                cooling,
                call,
                text,
            });

            let runs = |nth: usize, child: usize| match kind {
                Kind::Select | Kind::Sequence | Kind::Random | Kind::States(_) => {
                    word == (child - number) as u64
                }
                Kind::Parallel(_) => word >> nth & 1 == 1,
                Kind::Task(_) => word >= IN_THEN,
                _ => true,
            };
            let first = open.len();
            let has_states = matches!(kind, Kind::States(_));
            let children = self.children(number).enumerate();
            open.extend(children.map(|(nth, child)| {
                (child, depth + 1, is_running && runs(nth, child), has_states)
            }));
            open[first..].reverse();
            if is_running && let Kind::Call(call) = kind {
                open.extend(
                    call.region()
                        .running(cursor)
                        .map(|tree| (self.tree(tree).root as usize, depth + 1, true, false)),
                );
            }
        }
        lines
    }
}
