//! The queue of position queries.

use bumpalo::Bump;
use bytemuck::{Pod, Zeroable};
use populace_core::{CHOICES, ClaimRequest, Fault, Jobs, Meter, ObjectId, SECOND, Ticket, Tickets, Time, state};
use populace_meta::Population;
use populace_nav::mesh::{Finder, Passage};
use populace_nav::{Router, Search};
use populace_planner::tree::{CHANNELS, Status};
use populace_tactics::{Best, Cover, PositionQuery, Situation};
use serde::{Deserialize, Serialize};

use crate::task::{FIRST_COVER, Step, Task, TaskKind};
use crate::{Agents, Scene};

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

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Question {
    pub(crate) situation: Situation,

    pub(crate) seat: u32,
    pub(crate) channel: u32,
}

pub(crate) struct PositionQueries {
    pub(crate) tickets: Tickets<Question>,
    wave: Vec<(Ticket, Question, Best)>,
}

state!(PositionQueries { tickets });

impl PositionQueries {
    pub(crate) fn new(seats: usize) -> Self {
        Self { tickets: Tickets::new(seats * CHANNELS, &[0]), wave: Vec::with_capacity(Agents::LARGEST_QUERY_WAVE) }
    }
}

impl Agents {
    /// The most position queries in a wave.
    pub const LARGEST_QUERY_WAVE: usize = 128;

    /// Works on position queries, under their budget. Returns how many. They wait while a repair is pending. A host that
    /// moves bodies itself is asked the `questions` that decide them.
    pub fn answer_queries(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        (jobs, meter): (&mut Jobs, &mut Meter),
        questions: &mut Vec<PathQuestion>,
    ) -> usize {
        while let Some(ticket) = self.queries.tickets.expired(scene.now()) {
            self.take_costs(scene, PathAnswer::new(ticket, [0.0; GOALS])).expect("the ticket is open");
        }
        meter.spend(|size| {
            let Self { queries: PositionQueries { tickets, wave }, brains, claims, .. } = self;
            let size = if scene.setting.routing.is_priced() { size } else { 0 };
            wave.clear();
            let taken = std::iter::from_fn(|| tickets.take(scene.now() + TIMEOUT)).take(size);
            wave.extend(taken.map(|(ticket, question)| (ticket, question, Best::default())));
            jobs.for_each(c"position queries", wave.chunks_mut(GRAIN), |units, arena| {
                let mut walks = Walks { scene, population, arena, search: None, finder: None };
                for (_, Question { situation, seat, channel }, best) in units {
                    let (row, routing) = (brains.object[*seat as usize].index(), scene.setting.routing);
                    let task = &brains.tasks[*seat as usize][*channel as usize];
                    let (traveller, query) = (population.traveller(&scene.setting, row), query_of(scene, task));
                    let (node, host_moves) = (walks.node(row), scene.host_moves(&population.objects.journey[row]));
                    let may_visit = |cover: &Cover| {
                        host_moves
                            || routing.may_visit(&traveller, node, routing.nearest(traveller.profile, cover.position))
                    };
                    let usable = |number: usize, cover: &Cover| {
                        (claims.has_room(FIRST_COVER + number) || task.cover() == Some(number)) && may_visit(cover)
                    };
                    *best = query.best(scene.setting.simd, scene.covers, *situation, usable);
                    if !host_moves {
                        *best = query.by_walk(
                            scene.covers,
                            *situation,
                            best,
                            walks.to(*seat as usize, row, best, query.longest_walk.0),
                        );
                    }
                }
            });
            for place in 0..self.queries.wave.len() {
                let (ticket, question, best) = self.queries.wave[place];
                let row = self.brains.object[question.seat as usize].index();
                if !scene.host_moves(&population.objects.journey[row]) || best.iter().next().is_none() {
                    self.finish_query(ticket, &best);
                    continue;
                }
                let (object, from) = (self.brains.object[question.seat as usize], question.situation.from.into());
                let goals = covers_of(scene, &best).map(|cover| cover.map_or(from, |cover| cover.position.into()));
                questions.push(PathQuestion {
                    ticket,
                    object,
                    user_data: population.user_data(object),
                    from,
                    goals,
                    goal_count: best.iter().count() as u32,
                });
                self.brains.shortlist[question.seat as usize] = best;
            }
            self.queries.wave.len()
        })
    }

    /// Decides a position query by what the host says that the paths cost, in metres.
    pub fn take_costs(&mut self, scene: &Scene<'_>, PathAnswer { ticket, costs }: PathAnswer) -> Result<(), Fault> {
        let question = self.queries.tickets.question(ticket).ok_or(Fault::NotOpen)?;
        let task = &self.brains.tasks[question.seat as usize][question.channel as usize];
        let (query, best) = (query_of(scene, task), self.brains.shortlist[question.seat as usize]);
        if costs.iter().take(best.iter().count()).any(|cost| cost.is_nan()) {
            return Err(Fault::NotFinite);
        }
        self.finish_query(
            ticket,
            &query.by_walk(scene.covers, question.situation, &best, costs.map(|cost| (cost >= 0.0).then_some(cost))),
        );
        Ok(())
    }

    fn finish_query(&mut self, ticket: Ticket, best: &Best) {
        let Question { seat, channel, .. } = self.queries.tickets.close(ticket).expect("the ticket is open");
        let task = &mut self.brains.tasks[seat as usize][channel as usize];
        task.ticket = Ticket::NULL;
        let own = task.cover().map(|cover| cover as u32);
        let bar = best
            .iter()
            .find(|&(cover, _)| Some(cover) == own)
            .map_or(f32::NEG_INFINITY, |(_, score)| score + BETTER_BY);
        let mut better = best.iter().filter(|&(_, score)| score > bar).map(|(cover, _)| cover).peekable();
        if own.is_none() || (task.status == Status::RUNNING && better.peek().is_some()) {
            let choices =
                better.take(CHOICES - usize::from(own.is_some())).chain(own).map(|cover| FIRST_COVER as u32 + cover);
            (task.step, self.brains.covers[seat as usize]) = (Step::ANSWERED, ClaimRequest::new(0, 0, choices));
        }
    }
}

fn query_of<'a>(scene: &Scene<'a>, task: &Task) -> &'a PositionQuery {
    let TaskKind::TakeCover { query, .. } = scene.library.kind(task) else { unreachable!("no other task asks") };
    &scene.library.queries[query].1
}

fn covers_of(scene: &Scene<'_>, best: &Best) -> [Option<Cover>; CHOICES] {
    let mut covers = best.iter().map(|(number, _)| scene.covers.get(number as usize));
    std::array::from_fn(|_| covers.next().flatten())
}

/// Works out what the walk to some covers costs, with scratch memory that is made when it is first needed.
struct Walks<'a> {
    scene: &'a Scene<'a>,
    population: &'a Population,
    arena: &'a Bump,
    search: Option<(u8, Search<'a>)>,
    finder: Option<Finder<'a>>,
}

impl Walks<'_> {
    fn node(&self, row: usize) -> u32 {
        let (journey, objects) = (&self.population.objects.journey[row], &self.population.objects);
        if journey.has_leapt() {
            journey.anchor(self.scene.setting.routing, objects.position(row))
        } else {
            journey.shore()
        }
    }

    /// The metres to each of `best`: over the navmesh where both ends are on it, and otherwise over the network.
    fn to(&mut self, seat: usize, row: usize, best: &Best, longest: f32) -> [Option<f32>; CHOICES] {
        let (setting, corridor, covers) =
            (&self.scene.setting, &self.population.router.corridors[seat], covers_of(self.scene, best));
        let (traveller, node, mut costs) = (self.population.traveller(setting, row), self.node(row), [None; CHOICES]);
        let gates = setting.routing.gate_tolls(traveller);
        let passage = Passage { jumps: true, ..setting.routing.passage(&traveller, corridor.size, &gates) };
        let is_on_mesh = covers.map(|cover| {
            cover.is_some_and(|cover| {
                corridor.is_on_mesh() && setting.mesh.nearest_uncut(&passage, cover.position, 1.0).is_some()
            })
        });
        if is_on_mesh.contains(&true) {
            let goals = covers.map(|cover| setting.mesh.nearest(&passage, cover?.position, 0.7));
            let finder =
                self.finder.get_or_insert_with(|| Finder::new(setting.mesh, Router::MOST_POLYGONS, self.arena));
            costs = goals.map(|goal| finder.cost(&passage, corridor.at, goal?, longest));
        }
        if (0..CHOICES).any(|place| covers[place].is_some() && !is_on_mesh[place]) {
            self.search.take_if(|(profile, _)| *profile != traveller.profile);
            let new = || (traveller.profile, setting.routing.search(traveller.profile, setting.simd, 0, self.arena));
            let mut sweep = self.search.get_or_insert_with(new).1.costs_from(node);
            for place in (0..CHOICES).filter(|&place| !is_on_mesh[place]) {
                let node = covers[place].map(|cover| setting.routing.nearest(traveller.profile, cover.position));
                costs[place] = node.and_then(|node| sweep.cost(node)).map(|cost| cost as f32 / 100.0);
            }
        }
        costs
    }
}
