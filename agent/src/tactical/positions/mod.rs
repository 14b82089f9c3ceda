//! The queue of position queries.

pub mod cache;
pub mod query_context;
pub mod sight_checks;
pub mod survey;
pub mod walks;

use bytemuck::{Pod, Zeroable};
pub(crate) use cache::Cache;
use glam::Vec3;
use populace_core::validity::{Validity, is_point};
use populace_core::{
    CHOICES, ClaimRequest, Claims, Fault, Jobs, Meter, Name, ObjectId, SECOND, Ticket, Tickets,
    Time, state,
};
use populace_meta::{Objects, Places};
use populace_planner::tree::{CHANNELS, Status};
use populace_tactics::{Best, PositionQuery};
use query_context::{QueryContext, QueryTables};
use serde::{Deserialize, Serialize};
pub(crate) use sight_checks::SightChecks;
pub use survey::{Inquiry, Judged};

use crate::facts::values::FactContext;
use crate::perception::rays::RayQuestion;
use crate::tactical::search::Struck;
use crate::tasks::task::{FIRST_COVER, Step};
use crate::{Brains, Knowledge, Scene};

/// The most goals in a question about paths.
pub const GOALS: usize = 8;
/// A question that the host has not answered in this time is answered by straight lines.
const TIMEOUT: Time = SECOND;

/// A question for a host that moves bodies itself: how far is it to each of some goals?
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct PathQuestion {
    /// What its [`PathAnswer`] must quote.
    pub ticket: Ticket,
    /// Who would go.
    pub object: ObjectId,
    /// That object's user data.
    pub user_data: u64,
    /// Where it stands.
    pub from: [f32; 3],
    /// Where it might go.
    pub goals: [[f32; 3]; GOALS],
    /// How many of those there are.
    pub goal_count: u32,
}

/// The host's answer to a [`PathQuestion`], in any later frame. One that comes too late, or twice, is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C)]
#[non_exhaustive]
pub struct PathAnswer {
    /// The question.
    pub ticket: Ticket,
    /// The cost of the path to each goal, as a distance. It is infinite or below zero where there is none.
    pub costs: [f32; GOALS],
}

impl PathAnswer {
    /// The answer to `ticket`.
    pub fn new(ticket: Ticket, costs: [f32; GOALS]) -> Self {
        Self { ticket, costs }
    }
}

/// Queries in one job.
const GRAIN: usize = 32;
/// The points by which a cover must beat the one that an NPC is running to.
const BETTER_BY: f32 = 2.0;

/// A named position query.
pub(crate) struct Preset {
    pub(crate) name: Name,
    pub(crate) query: PositionQuery,
    /// The more lenient one that is tried if this finds nothing.
    pub(crate) otherwise: Option<usize>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Question {
    pub(crate) from: Vec3,
    pub(crate) agent: u32,
    pub(crate) channel: u32,
}

/// A position that someone holds.
#[derive(Clone, Copy)]
pub(crate) struct Held {
    place: Vec3,
    row: usize,
}

/// The position queries that wait, with the scratch memory that answers them.
pub struct PositionQueries {
    pub(crate) tickets: Tickets<Question>,
    /// Each with the preset that answered it.
    wave: Vec<(Ticket, Question, Best, Name)>,
    held: Vec<Held>,
    pub(crate) cache: Cache,
}

state!(PositionQueries { "tickets" = tickets });

impl PositionQueries {
    pub(crate) fn new(capacity: usize) -> Self {
        let wave = Vec::with_capacity(LARGEST_QUERY_WAVE);
        let held = Vec::with_capacity(capacity * CHANNELS);
        Self {
            tickets: Tickets::new(capacity * CHANNELS, &[0]),
            wave,
            held,
            cache: Cache::new(),
        }
    }
}

/// The most position queries in a wave.
pub const LARGEST_QUERY_WAVE: usize = 128;

pub(crate) fn validate_queries(brains: &Brains, queries: &PositionQueries, now: Time) -> Validity {
    let held = brains
        .tasks
        .iter()
        .flat_map(|tasks| tasks.iter())
        .filter(|task| !task.ticket.is_null());
    queries.tickets.validate(
        now,
        held.count(),
        |ticket,
         &Question {
             from,
             agent,
             channel,
         }| {
            let asks = |tasks: &crate::tasks::task::Tasks| {
                tasks
                    .channels()
                    .any(|own| own == channel as usize && tasks[own].ticket == ticket)
            };
            brains.tasks.get(agent as usize).is_some_and(asks) && is_point(from)
        },
    )
}

/// Has a task of the NPC `agent` ask its position query.
pub(crate) fn ask_query(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    queries: &mut PositionQueries,
    agent: usize,
    channel: usize,
) {
    let from = objects.position(brains.object[agent].index());
    let question = Question {
        from,
        agent: agent as u32,
        channel: channel as u32,
    };
    brains.tasks[agent][channel].ticket = queries.tickets.ask(question, 0, scene.now());
}

/// Each position that is held.
fn held_positions<'a>(scene: &'a Scene<'_>, brains: &'a Brains) -> impl Iterator<Item = Held> + 'a {
    let all = brains.tasks.iter().zip(brains.object.iter());
    all.flat_map(|(tasks, object)| {
        tasks.iter().filter_map(|task| {
            Some(Held {
                place: scene.cover_of(task)?.position,
                row: object.index(),
            })
        })
    })
}

/// Whether an ally of the object in `row` holds a position within `gap` of `place`.
pub(crate) fn is_crowded(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    row: usize,
    place: Vec3,
    gap: f32,
) -> bool {
    held_positions(scene, brains)
        .any(|held| held.place.distance(place) < gap && scene.are_allies(objects, row, held.row))
}

/// Works on position queries, under their budget. Returns how many, and how many rays they cast.
/// A host that moves bodies itself is asked the `questions` that decide them.
pub fn answer_queries(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &mut Brains,
    knowledge: &Knowledge,
    struck: &[Struck],
    rays: &mut Tickets<RayQuestion>,
    queries: &mut PositionQueries,
    claims: &Claims,
    jobs: &mut Jobs,
    meter: &mut Meter,
    questions: &mut Vec<PathQuestion>,
) -> [usize; 2] {
    while let Some(ticket) = queries.tickets.expired(scene.now()) {
        take_costs(
            scene,
            brains,
            queries,
            PathAnswer::new(ticket, [0.0; GOALS]),
        )
        .expect("the ticket is open");
    }
    let answered = meter.spend(|size| {
        let mut wave = std::mem::take(&mut queries.wave);
        let mut held = std::mem::take(&mut queries.held);
        let taken = std::iter::from_fn(|| queries.tickets.take(scene.now() + TIMEOUT));
        wave.extend(
            taken
                .take(size)
                .map(|(ticket, question)| (ticket, question, Best::default(), Name::default())),
        );
        held.extend(held_positions(scene, brains).take(if wave.is_empty() {
            0
        } else {
            usize::MAX
        }));
        let fact_context = &FactContext::new(scene, objects, places, knowledge);
        let tables = QueryTables {
            brains,
            claims,
            struck,
            cache: &queries.cache,
        };
        jobs.for_each(
            c"position queries",
            wave.chunks_mut(GRAIN),
            |units, arena| {
                let walks = &mut walks::Walks::new(scene, arena);
                for (_, Question { agent, channel, .. }, best, preset) in units {
                    let task = &brains.tasks[*agent as usize][*channel as usize];
                    if let Some(query_context) =
                        QueryContext::of_task(tables, fact_context, &held, *agent as usize, task)
                    {
                        (*best, *preset) = query_context.answer(
                            walks,
                            scene
                                .definitions
                                .kind(task)
                                .preset()
                                .expect("no other task asks"),
                        );
                    }
                }
            },
        );
        let count = wave.len();
        for (ticket, question, best, preset) in wave.drain(..) {
            let object = brains.object[question.agent as usize];
            let from = question.from.into();
            let must_see = best.iter().next().is_some() && scene.definitions.query(preset).must_see;
            let Some(best) = (if must_see {
                sight_checks::confirm_sight(
                    scene, objects, places, brains, knowledge, rays, &question, &best,
                )
            } else {
                Some(best)
            }) else {
                queries.tickets.close(ticket);
                brains.tasks[question.agent as usize][question.channel as usize].ticket =
                    Ticket::NULL;
                continue;
            };
            brains.shortlist[question.agent as usize] = best;
            brains.answered_by[question.agent as usize] = preset;
            if !scene.host_moves(&objects.journey[object.index()]) || best.iter().next().is_none() {
                finish_query(brains, queries, ticket, &best);
                continue;
            }
            let mut covers = best
                .iter()
                .map(|(number, _)| scene.covers.get(number as usize));
            let goals = std::array::from_fn(|_| {
                covers
                    .next()
                    .flatten()
                    .map_or(from, |cover| cover.position.into())
            });
            questions.push(PathQuestion {
                ticket,
                object,
                user_data: objects.user_data_of(object),
                from,
                goals,
                goal_count: best.iter().count() as u32,
            });
        }
        held.clear();
        queries.wave = wave;
        queries.held = held;
        count
    });
    [answered, queries.cache.take_rays()]
}

/// Decides a position query by what the host says that the paths cost, in metres.
pub fn take_costs(
    scene: &Scene<'_>,
    brains: &mut Brains,
    queries: &mut PositionQueries,
    PathAnswer { ticket, costs }: PathAnswer,
) -> Result<(), Fault> {
    let Question { from, agent, .. } = queries.tickets.question(ticket).ok_or(Fault::NotOpen)?;
    let query = scene.definitions.query(brains.answered_by[agent as usize]);
    let best = brains.shortlist[agent as usize];
    if costs
        .iter()
        .take(best.iter().count())
        .any(|cost| cost.is_nan())
    {
        return Err(Fault::NotFinite);
    }
    let mut again = Best::default();
    for ((number, score), walk) in best
        .iter()
        .zip(costs)
        .filter(|(_, walk)| (0.0..=query.longest_walk.0).contains(walk))
    {
        let straight = scene
            .covers
            .get(number as usize)
            .map(|cover| cover.position.distance(from));
        straight.into_iter().for_each(|straight| {
            again.insert(
                score - (walk - straight).max(0.0) * query.travel_weight.0,
                number,
            )
        });
    }
    finish_query(brains, queries, ticket, &again);
    Ok(())
}

fn finish_query(brains: &mut Brains, queries: &mut PositionQueries, ticket: Ticket, best: &Best) {
    let Question { agent, channel, .. } =
        queries.tickets.close(ticket).expect("the ticket is open");
    let task = &mut brains.tasks[agent as usize][channel as usize];
    task.ticket = Ticket::NULL;
    let own = task.cover().map(|cover| cover as u32);
    let bar = best
        .iter()
        .find(|&(cover, _)| Some(cover) == own)
        .map_or(f32::NEG_INFINITY, |(_, score)| score + BETTER_BY);
    let mut better = best
        .iter()
        .filter(|&(_, score)| score > bar)
        .map(|(cover, _)| cover)
        .peekable();
    if own.is_none() || (task.status == Status::RUNNING && better.peek().is_some()) {
        let choices = better
            .take(CHOICES - usize::from(own.is_some()))
            .chain(own)
            .map(|cover| FIRST_COVER as u32 + cover);
        task.item = brains.answered_by[agent as usize];
        task.step = Step::ANSWERED;
        brains.covers[agent as usize] = ClaimRequest::new(0, 0, choices);
    }
}
