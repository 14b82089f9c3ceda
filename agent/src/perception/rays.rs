//! Rays: Populace casts those that lie within its own tiles, and asks the host the rest.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::validity::{Validity, is_point};
use populace_core::{Fault, Jobs, ObjectId, SECOND, Ticket, Tickets, Time, seconds};
use populace_meta::{Control, Objects};
use populace_planner::tree::Status;
use serde::{Deserialize, Serialize};

use crate::perception::contact;
use crate::perception::contact::CONTACTS;
use crate::tactical::positions::{PositionQueries, sight_checks};
use crate::{AlertLevel, Brains, Scene};

/// The most rays that one NPC has open: one for each contact, and one for each of its best positions.
pub(crate) const RAYS_PER_AGENT: usize = CONTACTS + populace_core::CHOICES;
/// Rays in one job.
const GRAIN: usize = 128;
/// The share of its height that one has who is down behind low cover.
const DUCKED: f32 = 0.5;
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
    /// Whom it is looking at, or the looker again if it looks at a place. Nor does that body.
    pub target: ObjectId,
    /// That object's user data.
    pub target_user_data: u64,
    /// The looker's eyes, or where those would be at a position that it thinks of taking.
    pub from: [f32; 3],
    /// The target's.
    pub to: [f32; 3],
}

/// The host's answer to a [`Ray`], in any later frame. One that comes too late, or twice, is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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

/// A line of sight that an NPC wants tested.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct RayQuestion {
    target: ObjectId,
    from: Vec3,
    to: Vec3,
    /// Where the target stood.
    feet: Vec3,
    agent: u32,
    /// 1 if it starts at a position that the NPC thinks of taking, and not at its eyes.
    is_from_position: u64,
}

impl RayQuestion {
    /// Whether the NPC `agent` would see `target` at `to`, from the position `from`.
    pub(crate) fn from_position(agent: u32, target: ObjectId, from: Vec3, to: Vec3) -> Self {
        Self {
            target,
            from,
            to,
            feet: to,
            agent,
            is_from_position: 1,
        }
    }
}

/// The rays that Populace casts in one frame.
pub struct RayBatch {
    tickets: Vec<Ticket>,
    segments: Vec<[Vec3; 2]>,
    clear: Vec<bool>,
}

impl RayBatch {
    pub(crate) fn new(most: usize) -> Self {
        Self {
            tickets: Vec::with_capacity(most),
            segments: Vec::with_capacity(most),
            clear: vec![false; most],
        }
    }

    /// Whether this frame casts no ray.
    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }
}

/// Opens the rays that the NPC `agent` wants.
pub(crate) fn ask_rays(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    rays: &mut Tickets<RayQuestion>,
    agent: usize,
) {
    for contact in &mut brains.contacts[agent] {
        if std::mem::take(&mut contact.wants_ray) == 1 {
            let row = brains.object[agent].index();
            let other = contact.object.index();
            let from = scene.eye(objects, row);
            let to = scene.eye(objects, other);
            let feet = objects.position(other);
            // One that is dead, or that the host says is behind low cover, has its head down.
            let is_down =
                objects.control[other].has(Control::IN_LOW_COVER) || objects.health[other] == 0.0;
            let to = if is_down { feet.lerp(to, DUCKED) } else { to };
            // One that is in cover looks from where it would fire.
            let cover = brains.tasks[agent]
                .iter()
                .filter(|task| task.status == Status::DONE)
                .find_map(|task| scene.cover_of(task));
            let from = from
                + cover.map_or(Vec3::ZERO, |cover| {
                    cover.firing_place(feet) - cover.position
                });
            let question = RayQuestion {
                target: contact.object,
                from,
                to,
                feet,
                agent: agent as u32,
                is_from_position: 0,
            };
            contact.ray = rays.ask(question, 0, scene.now());
        }
    }
}

/// Takes up to `most` rays whose turn it is, and returns how many. Those that Populace can cast go into the `batch`, unless the
/// host `casts_all`, and the rest are appended to `for_host`.
pub fn take_rays(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    rays: &mut Tickets<RayQuestion>,
    queries: &mut PositionQueries,
    batch: &mut RayBatch,
    most: usize,
    casts_all: bool,
    for_host: &mut Vec<Ray>,
) -> usize {
    let now = scene.now();
    batch.tickets.clear();
    batch.segments.clear();
    while let Some(ticket) = rays.expired(now) {
        answer_open_ray(scene, objects, brains, rays, queries, ticket, false);
    }
    while for_host.len() + batch.tickets.len() < most
        && let Some((
            ticket,
            RayQuestion {
                mut target,
                from,
                to,
                agent,
                is_from_position,
                ..
            },
        )) = rays.take(now + RAY_TIMEOUT)
    {
        let has_body = |object: ObjectId| {
            objects
                .ids
                .row(object)
                .is_some_and(|row| objects.has_body(row))
        };
        if is_from_position == 1 && !has_body(target) {
            target = brains.object[agent as usize];
        }
        if !has_body(target) {
            answer_open_ray(scene, objects, brains, rays, queries, ticket, false);
            continue;
        } else if !casts_all && scene.scenery.knows(from, to) {
            batch.tickets.push(ticket);
            batch.segments.push([from, to]);
            continue;
        }
        let object = brains.object[agent as usize];
        let [user_data, target_user_data] = [object, target].map(|id| objects.user_data_of(id));
        for_host.push(Ray {
            ticket,
            object,
            user_data,
            target,
            target_user_data,
            from: from.into(),
            to: to.into(),
        });
    }
    for_host.len() + batch.tickets.len()
}

/// Casts the rays of the `batch`. It reads no object, so it can run beside any system.
pub fn cast_rays(scene: &Scene<'_>, batch: &mut RayBatch, jobs: &mut Jobs) {
    jobs.for_each(
        c"rays",
        batch
            .segments
            .chunks(GRAIN)
            .zip(batch.clear.chunks_mut(GRAIN)),
        |(segments, clear), _| scene.test_sight(segments, clear),
    );
}

/// Gives each ray of the `batch` its answer.
pub fn answer_rays(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    rays: &mut Tickets<RayQuestion>,
    queries: &mut PositionQueries,
    batch: &RayBatch,
) {
    for (&ticket, &clear) in batch.tickets.iter().zip(&batch.clear) {
        answer_open_ray(scene, objects, brains, rays, queries, ticket, clear);
    }
}

/// Gives Populace's own answer to a ray that is known to be open.
fn answer_open_ray(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    rays: &mut Tickets<RayQuestion>,
    queries: &mut PositionQueries,
    ticket: Ticket,
    clear: bool,
) {
    let answer = RayAnswer::new(ticket, clear);
    take_answer(scene, objects, brains, rays, queries, answer).expect("the ticket is open");
}

pub(crate) fn validate_rays(brains: &Brains, rays: &Tickets<RayQuestion>, now: Time) -> Validity {
    let of_contacts = brains
        .contacts
        .as_flattened()
        .iter()
        .map(|contact| contact.ray);
    let held = of_contacts.chain(brains.sight_checks.iter().flat_map(|checks| checks.rays));
    populace_core::ensure! { "each check of a position has its place": brains.sight_checks.iter().all(|it| it.is_valid()), }
    rays.validate(
        now,
        held.filter(|ray| !ray.is_null()).count(),
        |ticket, question| {
            let agent = question.agent as usize;
            let is_held = if question.is_from_position == 1 {
                brains
                    .sight_checks
                    .get(agent)
                    .is_some_and(|checks| checks.rays.contains(&ticket))
            } else {
                brains
                    .contacts
                    .get(agent)
                    .is_some_and(|all| all.iter().any(|it| it.ray == ticket))
            };
            is_held
                && [question.from, question.to, question.feet]
                    .into_iter()
                    .all(is_point)
        },
    )
}

/// The most rays that can be open at once.
pub fn most_rays(brains: &Brains) -> usize {
    brains.object.len() * RAYS_PER_AGENT
}

/// Tells the NPC that asked what its ray met.
pub fn take_answer(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    rays: &mut Tickets<RayQuestion>,
    queries: &mut PositionQueries,
    RayAnswer { ticket, clear }: RayAnswer,
) -> Result<(), Fault> {
    let question = rays.close(ticket).ok_or(Fault::NotOpen)?;
    let now = scene.now();
    if question.is_from_position == 1 {
        sight_checks::take_sight_check(
            scene,
            objects,
            brains,
            queries,
            question.agent as usize,
            ticket,
            clear,
        );
        return Ok(());
    }
    let agent = question.agent as usize;
    let contact = brains.contacts[agent]
        .iter_mut()
        .find(|contact| contact.ray == ticket);
    let contact = contact.expect("a contact is kept while its ray is open");
    let alert = &mut brains.alert[agent];
    contact.ray = Ticket::NULL;
    if objects
        .ids
        .row(contact.object)
        .is_some_and(|row| objects.health[row] == 0.0)
    {
        contact.visible = 0;
        contact.is_body = u8::from(clear) & contact.in_cone;
        brains.awake[agent] |= contact.is_body;
        return Ok(());
    }
    let was_visible =
        std::mem::replace(&mut contact.visible, u8::from(clear) & contact.in_cone) == 1;
    if !clear {
        if was_visible && let Some(other) = objects.ids.row(contact.object) {
            contact.aim = contact::aim_at(scene, objects, other, contact.position, question.from);
            brains.awake[agent] |= contact.known ^ 1;
        }
        return Ok(());
    }
    contact.seen_at = now;
    contact.position = question.feet;
    contact.aim = question.to;
    contact.is_first_hand = 1;
    contact.sighted_at = now;
    if contact.rate == f32::INFINITY || alert.level() == AlertLevel::Combat {
        // A new target is worth a thought at once. Anything else can wait for the NPC's turn.
        brains.awake[agent] |= std::mem::replace(&mut contact.known, 1) ^ 1;
        alert.fight(now, now);
    } else if contact.visible == 1 && contact.rate > alert.rate {
        // It came into sight at some time since the look before, so half of that wait counts, and all of the ray's.
        let missed = seconds(scene.setting.clocks.step) * brains.period[agent] as f32 / 2.0
            + seconds(now - alert.looked_at);
        let temper = &scene
            .agent_type(objects, brains.object[agent].index())
            .senses
            .temper;
        alert.raise(
            temper,
            (contact.rate - alert.rate) * missed,
            AlertLevel::Combat,
            now,
        );
        alert.rate = contact.rate;
        alert.attend_to(contact.object, contact.position, now);
    }
    Ok(())
}
