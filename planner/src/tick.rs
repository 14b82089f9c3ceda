//! Running a tree for one NPC.

use bytemuck::{Pod, Zeroable};
use populace_core::{Facts, Test, code};

use crate::tree::Kind;
use crate::{CHANNELS, Tree};

code! {
    /// What a task tells its tree.
    pub struct Status {
        /// It is still at work.
        RUNNING = 0,
        /// It has done what it set out to. One with a `then` keeps this status while that runs, or fails later.
        DONE = 1,
        /// It cannot go on.
        FAILED = 2,
    }
}

/// Why a task ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It succeeded.
    Done,
    /// It failed.
    Failed,
    /// It was cut short.
    Interrupted,
}

/// What a tree decided. Each task that starts ends exactly once, inner ones first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskEvent {
    /// Start the task with this number on this channel, which is free.
    Start {
        /// The channel.
        channel: usize,
        /// The number that the task was given at load.
        task: u32,
    },
    /// End the task on this channel.
    End {
        /// The channel.
        channel: usize,
        /// Why.
        ending: Ending,
    },
}

/// All that a tree keeps for one NPC. Zero is a tree that has not begun.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Cursor {
    /// The tests as of the last tick.
    truths: [u32; 4],
    /// One more than the innermost running task's node, or zero.
    running: u32,
}

impl Cursor {
    pub(crate) fn running(&self) -> Option<usize> {
        (self.running as usize).checked_sub(1)
    }

    pub(crate) fn truths(&self) -> u128 {
        bytemuck::cast(self.truths)
    }
}

#[derive(Clone, Copy)]
enum Move {
    Enter(usize),
    Leave { node: usize, success: bool },
}

impl Tree {
    /// Decides for the NPC in `row`, given the status of the task on each of its channels.
    #[inline]
    pub fn tick(
        &self,
        cursor: &mut Cursor,
        facts: &Facts,
        row: usize,
        statuses: [Status; CHANNELS],
        mut emit: impl FnMut(TaskEvent),
    ) {
        let (before, truths) = (cursor.truths(), Test::truths(&self.tests, facts, row));
        cursor.truths = bytemuck::cast(truths);
        let first = match cursor.running() {
            None => Move::Enter(0),
            Some(running) => {
                let node = &self.nodes[running];
                let (enclosing, own) = (&statuses[..node.channel.into()], statuses[usize::from(node.channel)]);
                let quiet = own == Status::RUNNING && !enclosing.contains(&Status::FAILED);
                if quiet && (before ^ truths) & node.watched == 0 {
                    return;
                }
                match self.interrupt(running, before, truths, statuses, &mut emit) {
                    Some(first) => first,
                    None if own == Status::RUNNING => return,
                    None if node.end as usize > running + 1 => Move::Enter(running + 1),
                    None => {
                        emit(TaskEvent::End { channel: node.channel.into(), ending: Ending::Done });
                        Move::Leave { node: running, success: true }
                    }
                }
            }
        };
        let again = cursor.running().is_some();
        let started = self.walk(first, truths, &mut emit);
        let started = started.or_else(|| again.then(|| self.walk(Move::Enter(0), truths, &mut emit)).flatten());
        cursor.running = started.map_or(0, |node| node as u32 + 1);
    }

    /// Finds the outermost reason to stop what is running, if any, and ends the tasks inside it.
    fn interrupt(
        &self,
        running: usize,
        before: u128,
        truths: u128,
        statuses: [Status; CHANNELS],
        emit: &mut impl FnMut(TaskEvent),
    ) -> Option<Move> {
        let status = |node: usize| match self.nodes[node].kind {
            Kind::Task(_) => Some(statuses[usize::from(self.nodes[node].channel)]),
            _ => None,
        };
        let reason = |node: usize| {
            let rival =
                self.rivals(node).find(|&rival| self.can_start(rival, truths) && !self.can_start(rival, before));
            let fails = !self.holds(node, truths) || status(node) == Some(Status::FAILED);
            Some((node, rival.map(Move::Enter).or(fails.then_some(Move::Leave { node, success: false }))?))
        };
        let (outermost, next) = self.path(running).filter_map(reason).last()?;
        for node in self.path(running).take_while(|&node| node >= outermost) {
            let ending = match status(node) {
                None => continue,
                Some(Status::FAILED) => Ending::Failed,
                Some(Status::DONE) if self.nodes[node].end as usize == node + 1 => Ending::Done,
                Some(_) => Ending::Interrupted,
            };
            emit(TaskEvent::End { channel: self.nodes[node].channel.into(), ending });
        }
        Some(next)
    }

    /// Moves through the tree until a task starts, and returns its node; or until the root ends.
    fn walk(&self, mut next: Move, truths: u128, emit: &mut impl FnMut(TaskEvent)) -> Option<usize> {
        loop {
            next = match next {
                Move::Enter(node) if !self.holds(node, truths) => Move::Leave { node, success: false },
                Move::Enter(node) => match self.nodes[node].kind {
                    Kind::Task(task) => {
                        emit(TaskEvent::Start { channel: self.nodes[node].channel.into(), task });
                        return Some(node);
                    }
                    _ => Move::Enter(node + 1),
                },
                Move::Leave { node, success } => {
                    let (parent, sibling) = (self.parent(node)?, self.nodes[node].end);
                    let has_sibling = sibling < self.nodes[parent].end;
                    match self.nodes[parent].kind {
                        Kind::Select if !success && has_sibling => Move::Enter(sibling as usize),
                        Kind::Sequence if success && has_sibling => Move::Enter(sibling as usize),
                        Kind::Repeat if success => Move::Enter(node),
                        Kind::Task(_) => {
                            let ending = if success { Ending::Done } else { Ending::Interrupted };
                            emit(TaskEvent::End { channel: self.nodes[parent].channel.into(), ending });
                            Move::Leave { node: parent, success }
                        }
                        _ => Move::Leave { node: parent, success },
                    }
                }
            };
        }
    }
}
