//! The queue of position queries.

use bytemuck::{Pod, Zeroable};
use populace_core::{ClaimRequest, Jobs, Meter, Ticket, Tickets, state};
use populace_meta::Population;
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

    /// Answers position queries, under their budget. Returns how many. They wait while a repair is pending.
    pub fn answer_queries(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        jobs: &mut Jobs,
        meter: &mut Meter,
    ) -> usize {
        let Self { queries: PositionQueries { tickets, wave }, brains, claims, .. } = self;
        let (routing, first_cover) = (scene.setting.routing, scene.library.tokens.len());
        meter.spend(|size| {
            wave.clear();
            let size = if routing.is_priced() { size } else { 0 };
            wave.extend(
                std::iter::from_fn(|| tickets.serve()).take(size).map(|question| (question, Zeroable::zeroed())),
            );
            jobs.for_each(c"position queries", wave.chunks_mut(GRAIN), |units, arena| {
                let mut searches = None;
                for (question, answer) in units {
                    let row = brains.object[question.seat as usize].index();
                    let (traveller, node) =
                        (population.traveller(&scene.setting, row), population.objects.journey[row].shore());
                    let usable = |cover: usize| {
                        claims.has_room(first_cover + cover)
                            && routing.may_visit(&traveller, node, scene.covers.node(cover))
                    };
                    let query = &scene.library.queries[question.query as usize].1;
                    let best = query.best(scene.setting.simd, scene.covers, question.situation, usable);

                    searches.take_if(|(profile, _)| *profile != traveller.profile);
                    let (_, search) = searches.get_or_insert_with(|| {
                        (traveller.profile, routing.search(traveller.profile, scene.setting.simd, 0, arena))
                    });
                    let mut sweep = search.costs_from(node);
                    let best = query.by_walk(scene.covers, question.situation, &best, |cover| {
                        Some(sweep.cost(scene.covers.node(cover))? as f32 / 100.0)
                    });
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
