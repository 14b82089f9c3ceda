//! Rays: Populace casts those that lie within its own tiles, and asks the host the rest.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{Fault, Jobs, ObjectId, SECOND, Ticket, Time};
use populace_meta::Population;
use populace_nav::GateState;
use populace_planner::tree::Status;
use populace_tactics::sight::Line;
use serde::{Deserialize, Serialize};

use crate::sense::CONTACTS;
use crate::{Agents, Scene};

/// Rays in one job.
const GRAIN: usize = 128;
/// A ray that the host has not answered in this time counts as blocked.
const RAY_TIMEOUT: Time = SECOND;

/// A question for the host: is the line from `from` to `to` clear?
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct Ray {
    /// What its [`RayAnswer`] must quote.
    pub ticket: Ticket,
    /// Who is looking. Its body does not block the ray.
    pub object: ObjectId,
    /// That object's user data.
    pub user_data: u64,
    /// Whom it is looking at. Nor does that body.
    pub target: ObjectId,
    /// That object's user data.
    pub target_user_data: u64,
    /// The looker's eyes.
    pub from: [f32; 3],
    /// The target's.
    pub to: [f32; 3],
}

/// The host's answer to a [`Ray`], in any later frame. One that comes too late, or twice, is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(C)]
#[non_exhaustive]
pub struct RayAnswer {
    /// The ray.
    pub ticket: Ticket,
    /// Whether nothing blocks it.
    pub clear: bool,
}

impl RayAnswer {
    /// The answer to `ticket`.
    pub fn new(ticket: Ticket, clear: bool) -> Self {
        Self { ticket, clear }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RayQuestion {
    target: ObjectId,
    from: Vec3,
    to: Vec3,
    /// Where the target stood.
    feet: Vec3,
    seat: u32,
}

/// The rays that Populace casts in one frame.
pub(crate) struct RayBatch {
    tickets: Vec<Ticket>,
    segments: Vec<[Vec3; 2]>,
    clear: Vec<bool>,
}

impl RayBatch {
    pub(crate) fn new(most: usize) -> Self {
        Self { tickets: Vec::with_capacity(most), segments: Vec::with_capacity(most), clear: vec![false; most] }
    }
}

impl Agents {
    /// Opens the rays that the NPC in `seat` wants.
    pub(crate) fn ask_rays(&mut self, scene: &Scene<'_>, population: &Population, seat: usize) {
        for contact in &mut self.brains.contacts[seat] {
            if std::mem::take(&mut contact.wants_ray) == 1 {
                let (objects, row, other) =
                    (&population.objects, self.brains.object[seat].index(), contact.object.index());
                let (from, to, feet) = (scene.eye(objects, row), scene.eye(objects, other), objects.position(other));
                // One that is in cover looks from where it would fire.
                let cover = self.brains.tasks[seat]
                    .iter()
                    .filter(|task| task.status == Status::DONE)
                    .find_map(|task| scene.cover_of(task));
                let from = from + cover.map_or(Vec3::ZERO, |cover| cover.firing_place(feet) - cover.position);
                let question = RayQuestion { target: contact.object, from, to, feet, seat: seat as u32 };
                contact.ray = self.rays.ask(question, 0, scene.now());
            }
        }
    }

    /// Takes up to `most` rays whose turn it is, and returns how many. It casts those that it can, unless the host
    /// `casts_all`, and appends the rest to `rays`.
    pub fn cast_rays(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        (most, casts_all): (usize, bool),
        jobs: &mut Jobs,
        rays: &mut Vec<Ray>,
    ) -> usize {
        let now = scene.now();
        self.batch.tickets.clear();
        self.batch.segments.clear();
        while let Some(ticket) = self.rays.expired(now) {
            self.take_answer(RayAnswer { ticket, clear: false }, now).expect("the ticket is open");
        }
        while rays.len() + self.batch.tickets.len() < most
            && let Some((ticket, RayQuestion { target, from, to, seat, .. })) = self.rays.take(now + RAY_TIMEOUT)
        {
            if !population.ids.row(target).is_some_and(|row| population.objects.has_body(row)) {
                self.take_answer(RayAnswer { ticket, clear: false }, now).expect("the ticket is open");
                continue;
            } else if !casts_all && scene.scenery.knows([from, to]) {
                self.batch.tickets.push(ticket);
                self.batch.segments.push([from, to]);
                continue;
            }
            let object = self.brains.object[seat as usize];
            let [user_data, target_user_data] = [object, target].map(|id| population.user_data(id));
            rays.push(Ray { ticket, object, user_data, target, target_user_data, from: from.into(), to: to.into() });
        }
        let is_shut = |gate| scene.setting.routing.changes().gate(gate) != GateState::Open;
        jobs.for_each(
            c"rays",
            self.batch.segments.chunks(GRAIN).zip(self.batch.clear.chunks_mut(GRAIN)),
            |(segments, clear), _| {
                scene.scenery.test(scene.setting.simd, Line::Sight, is_shut, segments, clear);
            },
        );
        for ray in 0..self.batch.tickets.len() {
            self.take_answer(RayAnswer::new(self.batch.tickets[ray], self.batch.clear[ray]), now)
                .expect("the ticket is open");
        }
        rays.len() + self.batch.tickets.len()
    }

    /// The most rays that can be open at once.
    pub fn most_rays(&self) -> usize {
        self.brains.object.len() * CONTACTS
    }

    /// Tells the NPC that asked what its ray met.
    pub fn take_answer(&mut self, RayAnswer { ticket, clear }: RayAnswer, now: Time) -> Result<(), Fault> {
        let question = self.rays.close(ticket).ok_or(Fault::NotOpen)?;
        let seat = question.seat as usize;
        let contact = self.brains.contacts[seat].iter_mut().find(|contact| contact.ray == ticket);
        let contact = contact.expect("a contact is kept while its ray is open");
        // A new target is worth a thought at once. Anything else can wait for the NPC's turn.
        self.brains.awake[seat] |= u8::from(clear && contact.known == 0);
        (contact.ray, contact.visible) = (Ticket::NULL, u8::from(clear) & contact.in_cone);
        if clear {
            (contact.known, contact.seen_at, contact.position, contact.eye) = (1, now, question.feet, question.to);
        }
        Ok(())
    }
}
