//! Lines of sight from positions, where only the host can test them.
//!
//! A query that must see its target takes each untested position to have a view. The host is then asked about the best few,
//! and the query runs again with the answers, until its best position is one that was tested.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{CHOICES, Ticket, Tickets, hash_bytes};
use populace_meta::{Objects, Places};
use populace_planner::tree::Status;
use populace_tactics::{Best, Cover};

use super::Question;
use super::walks::CHEST;
use crate::facts::values::FactContext;
use crate::perception::rays::RayQuestion;
use crate::tactical::positions;
use crate::tactical::positions::{PositionQueries, query_context};
use crate::tasks::task::Step;
use crate::{Brains, Knowledge, Scene};

/// The most positions that the host is asked about for one query. Any others count as blind.
const MOST_CHECKS: usize = 64;

/// What the host has said of the positions of one NPC's present query.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SightChecks {
    /// The open rays of the last round.
    pub(crate) rays: [Ticket; CHOICES],
    /// A bit for each of `keys` that has a view.
    clear: u64,
    /// A hash of the place of each position that was asked about.
    keys: [u32; MOST_CHECKS],
    count: u16,
    /// The place among `keys` at which the last round begins.
    round_start: u16,
    /// A bit for the channel of each task that waits for that round.
    waiting: u32,
}

fn key(cover: &Cover) -> u32 {
    hash_bytes(bytemuck::bytes_of(&cover.position), 0) as u32
}

/// The line along which one at `cover` would see a `target`, which is where that stands and where to aim at it.
pub(super) fn line_of_sight(cover: &Cover, target: [Vec3; 2]) -> [Vec3; 2] {
    [cover.firing_place(target[0]) + CHEST, target[1]]
}

impl SightChecks {
    pub(crate) fn is_valid(&self) -> bool {
        let in_round = usize::from(self.count).checked_sub(self.round_start.into());
        usize::from(self.count) <= MOST_CHECKS
            && in_round.is_some_and(|count| self.rays.iter().skip(count).all(|ray| ray.is_null()))
    }

    /// Whether `cover` has a view, unless that is yet to be asked.
    pub(super) fn has_view(&self, cover: &Cover) -> Option<bool> {
        let place = self.keys[..self.count.into()]
            .iter()
            .position(|&other| other == key(cover));
        let is_full = usize::from(self.count) == MOST_CHECKS;
        place
            .map(|place| self.clear >> place & 1 == 1)
            .or(is_full.then_some(false))
    }

    fn is_asking(&self) -> bool {
        self.rays.iter().any(|ray| !ray.is_null())
    }
}

/// Takes the untested positions out of `best`, the answer to a query that must see. If the very best is among those, it
/// asks the host about them instead and returns `None`.
pub(super) fn confirm_sight(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &mut Brains,
    knowledge: &Knowledge,
    rays: &mut Tickets<RayQuestion>,
    question: &Question,
    best: &Best,
) -> Option<Best> {
    let agent = question.agent as usize;
    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    let view = brains.view(fact_context, agent);
    let Some(target) = query_context::danger(
        &view,
        scene
            .definitions
            .kind(&view.tasks[question.channel as usize]),
    ) else {
        return Some(*best);
    };
    let looker = brains.object[agent];
    let looked_at = view.target.map_or(looker, |contact| contact.object);
    let mut checks = brains.sight_checks[agent];
    let untested = |checks: &SightChecks, number: u32| {
        let cover = scene.covers.get(number as usize)?;
        let [from, to] = line_of_sight(&cover, target);
        (!scene.scenery.knows(from, to) && checks.has_view(&cover).is_none()).then_some(cover)
    };
    if best
        .iter()
        .next()
        .is_none_or(|(number, _)| untested(&checks, number).is_none())
    {
        let mut tested = Best::default();
        for (number, score) in best
            .iter()
            .filter(|&(number, _)| untested(&checks, number).is_none())
        {
            tested.insert(score, number);
        }
        return Some(tested);
    }
    if !checks.is_asking() {
        checks.round_start = checks.count;
        for (number, _) in best.iter() {
            let Some(cover) = untested(&checks, number) else {
                continue;
            };
            let [from, to] = line_of_sight(&cover, target);
            let ray = RayQuestion::from_position(question.agent, looked_at, from, to);
            checks.rays[usize::from(checks.count - checks.round_start)] =
                rays.ask(ray, 0, scene.now());
            checks.keys[usize::from(checks.count)] = key(&cover);
            checks.count += 1;
        }
    }
    checks.waiting |= 1 << question.channel;
    brains.sight_checks[agent] = checks;
    None
}

/// Notes what a ray from a position has met. After the last of its round, the query runs again.
pub(crate) fn take_sight_check(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    queries: &mut PositionQueries,
    agent: usize,
    ticket: Ticket,
    is_clear: bool,
) {
    let checks = &mut brains.sight_checks[agent];
    let nth = checks
        .rays
        .iter()
        .position(|&ray| ray == ticket)
        .expect("a check is kept while its ray is open");
    checks.rays[nth] = Ticket::NULL;
    checks.clear |= u64::from(is_clear) << (usize::from(checks.round_start) + nth);
    if !checks.is_asking() {
        resume_queries(scene, objects, brains, queries, agent);
    }
}

/// Has each task of the NPC `agent` that waits for the host's rays ask its query again.
pub(crate) fn resume_queries(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    queries: &mut PositionQueries,
    agent: usize,
) {
    let waiting = std::mem::take(&mut brains.sight_checks[agent].waiting);
    for channel in brains.tasks[agent]
        .channels()
        .filter(|channel| waiting >> channel & 1 == 1)
    {
        let task = &brains.tasks[agent][channel];
        let still_waits = scene.definitions.kind(task).preset().is_some()
            && task.status == Status::RUNNING
            && task.ticket.is_null()
            && matches!(task.step, Step::WAITING | Step::HOLDING);
        if still_waits {
            positions::ask_query(scene, objects, brains, queries, agent, channel);
        }
    }
}

/// Withdraws the rays that the NPC `agent` has open for positions, and forgets the answers to earlier ones.
pub(crate) fn forget_sight_checks(
    brains: &mut Brains,
    rays: &mut Tickets<RayQuestion>,
    agent: usize,
) {
    for ray in std::mem::replace(&mut brains.sight_checks[agent], SightChecks::zeroed()).rays {
        rays.close(ray);
    }
}
