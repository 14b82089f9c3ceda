//! The facts that conditions can read.

use populace_core::{FactType, Jobs, seconds};
use populace_meta::Population;
use populace_planner::Status;

use crate::brains::GRAIN;
use crate::{Agents, Scene, TaskKind};

/// Every fact, in column order. A number about the target is infinite when there is none.
pub const FACTS: [(&str, FactType); 7] = [
    ("target.known", FactType::Flag),
    ("target.visible", FactType::Flag),
    ("target.distance", FactType::Number),
    ("target.unseen_seconds", FactType::Number),
    ("in_cover", FactType::Flag),
    ("moving", FactType::Flag),
    ("hour", FactType::Number),
];

impl Agents {
    /// Brings the facts of this frame's thinkers up to date, a column at a time.
    pub fn update_facts(&mut self, scene: &Scene<'_>, population: &Population, jobs: &mut Jobs) {
        let (brains, thinkers, objects) = (&self.brains, &self.thinkers, &population.objects);
        let target = |seat: usize| brains.contacts[seat][0].if_known();
        let row = |seat: usize| brains.object[seat].index();
        let in_cover = |seat: usize| {
            let mut held = brains.tasks[seat].iter().filter(|task| task.status == Status::DONE);
            held.any(|task| matches!(scene.library.kind(task), TaskKind::TakeCover(_)))
        };
        let hour = scene.setting.clocks.hour();

        let columns_per_job = if thinkers.len() > GRAIN { 1 } else { FACTS.len() };
        let runs = self.facts.columns().chunks_mut(columns_per_job).zip(FACTS.chunks(columns_per_job));
        jobs.for_each("facts", runs, |(columns, facts), _| {
            for (column, (name, _)) in columns.iter_mut().zip(facts) {
                macro_rules! fill {
                    (|$seat:pat_param| $value:expr) => {
                        for &seat in thinkers {
                            let $seat = seat as usize;
                            column[seat as usize] = f32::from($value);
                        }
                    };
                }
                match *name {
                    "target.known" => fill!(|seat| target(seat).is_some()),
                    "target.visible" => fill!(|seat| target(seat).is_some_and(|target| target.visible == 1)),
                    "target.distance" => fill!(|seat| {
                        target(seat)
                            .map_or(f32::INFINITY, |target| target.position.distance(objects.position(row(seat))))
                    }),
                    "target.unseen_seconds" => fill!(|seat| match target(seat) {
                        Some(target) if target.visible == 1 => 0.0,
                        Some(target) => seconds(scene.now() - target.seen_at),
                        None => f32::INFINITY,
                    }),
                    "in_cover" => fill!(|seat| in_cover(seat)),
                    "moving" => fill!(|seat| objects.journey[row(seat)].is_moving()),
                    "hour" => fill!(|_| hour),
                    _ => unreachable!("every fact has a way to be worked out"),
                }
            }
        });
    }
}
