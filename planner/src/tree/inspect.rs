//! Reading a cursor without running it: lines that explain it to a person, and the check that it is valid.

use populace_core::{Name, Names, Time, seconds};

use super::tick::IN_THEN;
use super::{CHANNELS, Call, Forest, HEAD, IS_RUNNING, Kind, Node, Region, TESTS, TreeId};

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

/// All that a cursor runs.
#[derive(Default)]
pub struct Running {
    /// For each channel, the number of its task.
    pub tasks: [Option<u32>; CHANNELS],
    /// Whether a `choose` node runs, and whether a `plan` node does.
    pub calls: [bool; 2],
}

/// A node that has yet to get its line.
#[derive(Clone, Copy)]
struct Visit {
    number: usize,
    depth: u32,
    is_running: bool,
    /// Whether its parent is a `states`.
    is_state: bool,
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
        let mut open = vec![Visit {
            number: self.tree(tree).root as usize,
            depth: 0,
            is_running: cursor[HEAD] & IS_RUNNING != 0,
            is_state: false,
        }];
        while let Some(visit) = open.pop() {
            let Visit {
                number,
                depth,
                is_running,
                ..
            } = visit;
            lines.push(self.line(visit, cursor, now, names, &leaf));
            let Node { kind, slot, .. } = self.nodes[number];
            let word = cursor[slot as usize];
            let first = open.len();
            let has_states = matches!(kind, Kind::States(_));
            let children = self.children(number).enumerate();
            open.extend(children.map(|(nth, child)| Visit {
                number: child,
                depth: depth + 1,
                is_running: is_running && runs_child(kind, word, nth, child - number),
                is_state: has_states,
            }));
            open[first..].reverse();
            if is_running && let Kind::Call(call) = kind {
                open.extend(call.region().running(cursor).map(|tree| Visit {
                    number: self.tree(tree).root as usize,
                    depth: depth + 1,
                    is_running: true,
                    is_state: false,
                }));
            }
        }
        lines
    }

    fn line(
        &self,
        visit: Visit,
        cursor: &[u64],
        now: Time,
        names: &Names,
        leaf: impl Fn(Result<u32, Call>) -> String,
    ) -> Line {
        let Visit {
            number,
            depth,
            is_running,
            is_state,
        } = visit;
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
        text += &describe(kind, (!is_state).then_some(name), cooling, &leaf);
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
        Line {
            depth,
            name: detail.name,
            is_running,
            holds,
            cooling,
            call,
            text,
        }
    }

    /// What `cursor` runs of `tree`, unless that is no place in it.
    pub fn running(&self, tree: TreeId, cursor: &[u64], now: Time) -> Option<Running> {
        let mut running = Running::default();
        let mut open = Vec::from_iter(
            (cursor[HEAD] & IS_RUNNING != 0).then_some(self.tree(tree).root as usize),
        );
        while let Some(number) = open.pop() {
            let Node {
                kind, end, slot, ..
            } = self.nodes[number];
            let word = cursor[slot as usize];
            match kind {
                Kind::Select | Kind::Sequence | Kind::Random | Kind::States(_) => open.push(
                    self.children(number)
                        .find(|child| (child - number) as u64 == word)?,
                ),
                Kind::Repeat(_) | Kind::Retry(_) if word >= populace_core::validity::MOST_COUNT => {
                    return None;
                }
                Kind::Timeout(_) if word > now => return None,
                Kind::Repeat(_)
                | Kind::Retry(_)
                | Kind::Timeout(_)
                | Kind::Cooldown(_)
                | Kind::Pass => open.push(number + 1),
                Kind::Parallel(_) => open.extend(
                    self.children(number)
                        .zip(0..)
                        .filter(|(_, nth)| word >> nth & 1 == 1)
                        .map(|it| it.0),
                ),
                Kind::Task(task) => {
                    let is_new = running
                        .tasks
                        .get_mut((word % IN_THEN) as usize)?
                        .replace(task)
                        .is_none();
                    let has_children = end as usize > number + 1;
                    if !is_new || (word >= IN_THEN && !has_children) {
                        return None;
                    }
                    open.extend((word >= IN_THEN).then_some(number + 1));
                }
                Kind::Call(call) => {
                    let region = call.region();
                    let is_called = &mut running.calls[usize::from(region == Region::Step)];
                    if *is_called {
                        return None;
                    }
                    *is_called = true;
                    if let Some(callee) = region.running(cursor) {
                        open.push(
                            self.trees
                                .get(callee.0 as usize)
                                .filter(|it| it.region == region)?
                                .root as usize,
                        );
                    }
                }
            }
        }
        let mut regions = [Region::Option, Region::Step]
            .into_iter()
            .zip(running.calls);
        regions
            .all(|(region, is_called)| is_called || region.running(cursor).is_none())
            .then_some(running)
    }
}

/// A kind of node in words. `name` is shown for a subtree, and `cooling` is the seconds left of a cooldown.
fn describe(
    kind: Kind,
    name: Option<&str>,
    cooling: f32,
    leaf: impl Fn(Result<u32, Call>) -> String,
) -> String {
    match kind {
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
        Kind::Pass => format!("tree {}", name.unwrap_or_default())
            .trim_end()
            .into(),
        Kind::Task(task) => leaf(Ok(task)),
        Kind::Call(call) => leaf(Err(call)),
    }
}

/// Whether a running node with `word` in its slot runs its `nth` child, which lies `offset` nodes after it.
fn runs_child(kind: Kind, word: u64, nth: usize, offset: usize) -> bool {
    match kind {
        Kind::Select | Kind::Sequence | Kind::Random | Kind::States(_) => word == offset as u64,
        Kind::Parallel(_) => word >> nth & 1 == 1,
        Kind::Task(_) => word >= IN_THEN,
        _ => true,
    }
}
