//! Sense: cones ask for rays, and an NPC knows of a hostile once a ray has come back clear.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{Jobs, ObjectId, Parts, Random, Ticket, Time, flat};
use populace_meta::{Control, Population};
use populace_tactics::Cone;

use crate::brains::GRAIN;
use crate::{Agents, Scene};

/// The most hostiles that one NPC keeps track of.
pub(crate) const CONTACTS: usize = 4;

/// What one NPC knows of one hostile.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Contact {
    /// Null in a free place.
    pub(crate) object: ObjectId,
    /// The open ray to it. A contact is kept while it has one, so a seat never has more than `CONTACTS` open.
    pub(crate) ray: Ticket,
    pub(crate) seen_at: Time,
    /// Where it stood when it was last seen, and where its eyes were.
    pub(crate) position: Vec3,
    pub(crate) eye: Vec3,
    /// Its squared distance when it was last in the cone.
    squared: f32,
    /// The lowest keep their places.
    rank: f32,
    padding: u32,
    /// 1 if it has been seen, and not forgotten.
    pub(crate) known: u8,
    /// 1 if it was in the cone at the last look.
    pub(crate) in_cone: u8,
    /// 1 if it is in the cone, and the last ray was clear.
    pub(crate) visible: u8,
    /// 1 if Resolve should ask for a ray.
    pub(crate) wants_ray: u8,
}

impl Contact {
    /// Itself, if it is known. The first contact is the target, if this gives it.
    #[inline]
    pub(crate) fn if_known(&self) -> Option<&Self> {
        (self.known == 1).then_some(self)
    }
}

/// Gives a hostile in the cone a place among `contacts`, if it has none: a free one, or that of one that ranks lower.
///
/// Those in sight rank by distance. All others draw lots at each look, with better odds for the near, so that no
/// number of hostiles behind a wall can hide one that stands in the open.
fn notice(contacts: &mut [Contact; CONTACTS], object: ObjectId, squared: f32, lot: f32) {
    let odds = (squared + 25.0).sqrt().sqrt();
    let place = contacts.iter().position(|contact| contact.object == object).or_else(|| {
        let free = contacts.iter().position(|contact| contact.object.is_null());
        let spare = |&place: &usize| contacts[place].ray.is_null() && (place > 0 || contacts[0].known == 0);
        let weakest = (0..CONTACTS).filter(spare).max_by(|&a, &b| contacts[a].rank.total_cmp(&contacts[b].rank));
        let place = free.or(weakest.filter(|&place| contacts[place].rank > odds * lot))?;
        contacts[place] = Contact { object, ..Contact::zeroed() };
        Some(place)
    });
    if let Some(contact) = place.map(|place| &mut contacts[place]) {
        (contact.in_cone, contact.squared, contact.wants_ray) = (1, squared, contact.ray.is_null().into());
        contact.rank = odds * if contact.visible == 1 { 0.1 } else { lot };
    }
}

/// Forgets what is stale, and puts the target first: the present one while it is in sight or is the `focus`, or else
/// the nearest that is in sight, or else the one that was seen last.
fn review(
    contacts: &mut [Contact; CONTACTS],
    is_real: impl Fn(ObjectId) -> bool,
    forget_before: Time,
    focus: ObjectId,
) {
    for contact in contacts.iter_mut().filter(|contact| !contact.object.is_null()) {
        contact.visible &= contact.in_cone;
        if (contact.visible == 0 && contact.seen_at < forget_before) || !is_real(contact.object) {
            contact.known = 0;
        }
        if contact.known == 0 && contact.in_cone == 0 && contact.ray.is_null() {
            *contact = Contact::zeroed();
        }
    }
    if contacts[0].known & (contacts[0].visible | u8::from(contacts[0].object == focus)) == 0 {
        let rank = |contact: &Contact| match contact.visible {
            1 => (0, u64::from(contact.squared.to_bits())),
            _ => (1, !contact.seen_at),
        };
        let best =
            (0..CONTACTS).filter(|&place| contacts[place].known == 1).min_by_key(|&place| rank(&contacts[place]));
        contacts.swap(0, best.unwrap_or(0));
    }
}

/// How many times less often than its type says an NPC with no target thinks.
fn slowness(scene: &Scene<'_>, population: &Population, row: usize, viewers: &[Vec3]) -> u32 {
    let (rules, position) = (&scene.setting.rules.presence, population.objects.position(row));
    let is_far =
        viewers.iter().all(|viewer| viewer.distance_squared(position) > rules.think_range.0 * rules.think_range.0);
    let factors =
        [(is_far, rules.far_thinking), (population.objects.control[row].has(Control::UNSEEN), rules.unseen_thinking)];
    factors.into_iter().map(|(applies, factor)| if applies { factor.get().into() } else { 1_u32 }).product()
}

impl Agents {
    /// Picks who thinks in this frame, and has each of them look. Returns the number of cone tests.
    pub fn sense(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        (seats, viewers): (&[u32], &[Vec3]),
        jobs: &mut Jobs,
    ) -> usize {
        let (objects, frame) = (&population.objects, scene.setting.clocks.frame as u32);
        let row = |seat: u32| self.brains.object[seat as usize].index();
        self.thinkers.clear();
        self.target_seats.clear();
        for &seat in seats {
            let mind = scene.mind(objects, row(seat));
            let (awake, period) = (&mut self.brains.awake[seat as usize], &mut self.brains.period[seat as usize]);
            if (*awake == 1 || frame.wrapping_add(seat) % (*period).max(1) == 0) && !objects.is_suspended(row(seat)) {
                if self.commands.is_committed(seat as usize, scene.now()) && objects.decides(row(seat)) {
                    // A thought that must wait for the end of an uninterruptible span comes as soon as that does.
                    *awake = 1;
                } else {
                    self.thinkers.push(seat);
                    let has_target = self.brains.contacts[seat as usize][0].known == 1;
                    *period = mind.think_frames
                        * if has_target { 1 } else { slowness(scene, population, row(seat), viewers) };
                }
            }
            if mind.is_target && objects.health[row(seat)] > 0.0 {
                self.target_seats.push(seat);
            }
        }
        self.targets.set(self.target_seats.len(), |target| scene.eye(objects, row(self.target_seats[target])));

        let (brains, targets, target_seats) = (&mut self.brains, &self.targets, &self.target_seats);
        let is_real = |id| {
            population
                .ids
                .row(id)
                .is_some_and(|row| objects.presence[row] == populace_meta::Presence::REAL && objects.health[row] > 0.0)
        };
        let (who, focus) = (&brains.object, &brains.focus);
        self.tallies.fill(0);
        let runs = brains.contacts.part().deal(&self.thinkers, GRAIN).zip(&mut self.tallies);
        jobs.for_each(c"sense", runs, |((seats, mut contacts), tests), _| {
            for seat in seats.iter().map(|&seat| seat as usize) {
                let (row, contacts) = (who[seat].index(), &mut contacts[seat]);
                let mind = scene.mind(objects, row);
                let Some((cone, memory)) = mind.sight else { continue };
                let cone = Cone { eye: scene.eye(objects, row), facing: flat(objects.facing[row]), ..cone };
                contacts.iter_mut().for_each(|contact| contact.in_cone = 0);
                if !objects.decides(row) {
                    review(contacts, |_| false, 0, ObjectId::NULL);
                    continue;
                }
                let mut lots = Random::new(frame.into(), who[seat].into());
                *tests += targets.look(scene.setting.simd, &cone, |target, eye| {
                    let other = who[target_seats[target] as usize];
                    if other != who[seat] && mind.hostile_to[usize::from(objects.kind[other.index()])] {
                        notice(contacts, other, eye.distance_squared(cone.eye), lots.between(0.0, 1.0));
                    }
                });
                review(contacts, is_real, scene.now().saturating_sub(memory), focus[seat]);
            }
        });
        self.tallies.iter().sum()
    }
}
