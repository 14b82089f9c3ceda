//! Decide: each thinker's tree says which tasks end and start.

use bytemuck::Zeroable;
use populace_core::{Jobs, Parts};
use populace_meta::Objects;
use populace_planner::{Ending, Status, TaskEvent};

use crate::brains::GRAIN;
use crate::task::Task;
use crate::{Agents, Scene};

impl Agents {
    /// Ticks the tree of each of this frame's thinkers.
    pub fn decide(&mut self, scene: &Scene<'_>, objects: &Objects, jobs: &mut Jobs) {
        let facts = &self.facts;
        jobs.for_each(c"decide", self.brains.part().deal(&self.thinkers, GRAIN), |(seats, mut brains), _| {
            for seat in seats.iter().map(|&seat| seat as usize) {
                let tree = &scene.library.trees[scene.mind(objects, brains.object[seat].index()).tree];
                let (tasks, ended) = (&mut brains.tasks[seat], &mut brains.ended[seat]);
                let statuses = tasks.each_ref().map(|task| task.status);
                tree.tick(&mut brains.cursor[seat], facts, seat, statuses, |event| {
                    brains.unresolved[seat] = 1;
                    match event {
                        TaskEvent::Start { channel, task } => tasks[channel] = Task::new(task),
                        TaskEvent::End { channel, ending } => {
                            ended[channel] = std::mem::replace(&mut tasks[channel], Task::zeroed());
                            ended[channel].status = match ending {
                                Ending::Done => Status::DONE,
                                Ending::Failed => Status::FAILED,
                                Ending::Interrupted => Status::RUNNING,
                            };
                        }
                    }
                });
            }
        });
    }
}
