//! The queue of position queries.

use bytemuck::{Pod, Zeroable};
use populace_core::{ClaimRequest, Jobs, Meter, Ticket, Tickets, state};
use populace_meta::Objects;
use populace_tactics::Situation;

use crate::task::Step;
use crate::{Agents, Scene};

/// Queries in one job.
const GRAIN: usize = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Question {
    pub(crate) situation: Situation,
    /// A place in `Library::queries`.
    pub(crate) query: u32,
    pub(crate) seat: u32,
    pub(crate) channel: u32,
}

pub(crate) struct PositionQueries {
    /// Only a seat's innermost task can be waiting, so each has at most one.
    pub(crate) tickets: Tickets<Question>,
    wave: Vec<(Question, ClaimRequest)>,
}

state!(PositionQueries { tickets });

impl PositionQueries {
    pub(crate) fn new(seats: usize) -> Self {
        Self { tickets: Tickets::new(seats, &[0]), wave: Vec::with_capacity(Agents::LARGEST_QUERY_WAVE) }
    }
}

impl Agents {
    /// The most position queries in a wave.
    pub const LARGEST_QUERY_WAVE: usize = 128;

    /// Answers position queries, under their budget. Returns how many.
    pub fn answer_queries(
        &mut self,
        scene: &Scene<'_>,
        objects: &Objects,
        jobs: &mut Jobs,
        meter: &mut Meter,
    ) -> usize {
        let Self { queries: PositionQueries { tickets, wave }, brains, claims, .. } = self;
        let (network, first_cover) = (scene.setting.network, scene.library.tokens.len());
        meter.spend(|size| {
            wave.clear();
            wave.extend(
                std::iter::from_fn(|| tickets.serve()).take(size).map(|question| (question, Zeroable::zeroed())),
            );
            jobs.for_each(c"position queries", wave.chunks_mut(GRAIN), |units, _| {
                for (question, answer) in units {
                    let row = brains.object[question.seat as usize].index();
                    let component = network.component(objects.journey[row].node);
                    let usable = |cover: usize| {
                        claims.has_room(first_cover + cover) && network.component(scene.covers.node(cover)) == component
                    };
                    let query = &scene.library.queries[question.query as usize].1;
                    let best = query.best(scene.setting.simd, scene.covers, question.situation, usable);
                    *answer =
                        ClaimRequest::new(row as u32, 0, best.iter().map(|(cover, _)| first_cover as u32 + cover));
                }
            });
            for &(Question { seat, channel, .. }, answer) in wave.iter() {
                let task = &mut brains.tasks[seat as usize][channel as usize];
                (task.ticket, task.step, brains.covers[seat as usize]) = (Ticket::NULL, Step::ANSWERED, answer);
            }
            wave.len()
        })
    }
}
