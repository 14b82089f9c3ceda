//! What must hold of a cursor.

use populace_core::Time;

use super::tick::IN_THEN;
use super::{CHANNELS, Forest, HEAD, IS_RUNNING, Kind, Node, Region, TreeId};

/// All that a cursor runs.
#[derive(Default)]
pub struct Running {
    /// For each channel, the number of its task.
    pub tasks: [Option<u32>; CHANNELS],
    /// Whether a `choose` node runs, and whether a `plan` node does.
    pub calls: [bool; 2],
}

impl Forest {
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
