//! Finding an object's place again in another level, by position and by key.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{Claims, ObjectId, stored_position};
use populace_nav::{Corridor, Router};
use serde::{Deserialize, Serialize};

use crate::needs::pursuit;
use crate::persist::references;
use crate::routine::{Motive, Stretch, errand};
use crate::travel::{self, motion, trail};
use crate::{Adjustment, AdjustmentKind, ObjectTables, Objects, Phase, Routine, Setting, Trip};

/// A node that is within this many metres of where it was has not moved. For a slot, a body's tolerance is added.
const SAME_NODE: f32 = 0.05;
const SAME_SLOT: f32 = 0.25;

/// Where a live object is, in terms that outlast a level. Saves hold these, so the layout never changes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Whereabouts<'a> {
    pub(crate) position: Vec3,
    /// The position of the node to which the object has a clear line.
    pub(crate) anchor: Vec3,
    pub(crate) has_body: bool,
    /// The key of the static object that the object uses, with the numbers there of the slot that
    /// it holds and of the slot that it is at or heading for.
    #[serde(borrow)]
    pub(crate) place: Option<(&'a str, u32, u32)>,
    pub(crate) profile: u8,
    /// Where the object's ferry lands, and that ferry's profile.
    pub(crate) ferry: Option<(Vec3, u8)>,
    errand: Option<Trip>,
}

impl Whereabouts<'_> {
    pub(crate) fn is_valid(&self) -> bool {
        let points = [self.anchor]
            .into_iter()
            .chain(self.ferry.map(|ferry| ferry.0))
            .chain(self.errand.map(|trip| trip.goal));
        points.map(stored_position).all(|point| point.is_some())
            && self
                .errand
                .is_none_or(|trip| trip.avoid.factor == 0.0 || trip.avoid.is_valid())
    }
}

pub(crate) fn whereabouts<'a>(
    setting: &Setting<'a>,
    objects: &Objects,
    row: usize,
) -> Whereabouts<'a> {
    let routine = objects.routine[row];
    let (mut position, journey) = motion::standing(setting, objects, row);
    let statics = setting.statics;
    if trail::has_strayed(objects, row) && !objects.has_body(row) {
        position = trail::foothold(objects, row);
    }
    let place = routine.claim.thing().and_then(|held| {
        if !references::keeps_need(objects, row) {
            return None;
        }
        let owner = statics.slots()[held].owner as usize;
        let first = statics.slots_of(owner).start as u32;
        Some((
            statics.key(owner)?,
            held as u32 - first,
            routine.slot - first,
        ))
    });
    let [anchor, shore] = [journey.anchor(setting.routing, position), journey.shore()]
        .map(|node| setting.network.positions()[node as usize]);
    let ferry = (journey.shore() != journey.node).then_some((shore, journey.traveller.profile));
    let has_body = objects.has_body(row);
    let profile = objects.journey[row].own_profile;
    let errand = errand::current(objects, row);
    Whereabouts {
        position,
        anchor,
        has_body,
        place,
        profile,
        ferry,
        errand,
    }
}

/// Joins an object that holds nothing and stands still to the network, and has it take up its `routine` again. If it
/// `may_move`, it is put with its slot, or on a node if the one that it stood by is gone.
pub(crate) fn settle(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    at: &Whereabouts<'_>,
    routine: Routine,
    may_move: bool,
) -> Vec<Adjustment> {
    let mut notes = Vec::new();
    let journey = &mut tables.objects.journey[row];
    journey.restart(setting.routing, at.anchor);
    if let Some((shore, profile)) = at.ferry {
        journey.embark(
            setting.routing,
            at.anchor,
            profile,
            setting.routing.nearest(journey.own_profile, shore),
        );
    }
    let anchor = setting.network.positions()[journey.node as usize];
    let held = at.place.and_then(|(key, held, heading_for)| {
        let taken = take_place(
            setting,
            tables.objects,
            &mut tables.places.slots,
            row,
            key,
            held,
            heading_for,
            routine,
        );
        if taken.is_none() {
            notes.push((AdjustmentKind::NeedDropped, key));
        }
        taken
    });
    if let Some((routine, (key, ..))) = held.filter(Routine::is_settled).zip(at.place) {
        let slot = setting.statics.slots()[routine.slot as usize];
        let objects = &mut tables.objects.part();
        let (entry, node) = setting.statics.approach(routine.slot, at.position);
        let has_moved = at
            .position
            .distance(slot.position)
            .min(at.position.distance(entry))
            > SAME_SLOT;
        if may_move {
            objects.set_position(row, slot.position);
            objects.facing[row] = slot.facing();
            notes.extend(has_moved.then_some((AdjustmentKind::Moved, key)));
        } else if has_moved {
            // A body walks there, and begins again.
            objects.routine[row].phase = Phase::GOING;
        }
        if objects.routine[row].is_settled() {
            let journey = &mut objects.journey[row];
            journey.node = setting
                .routing
                .node_for_slot(journey.own_profile, entry, node);
            journey.goal = entry;
            journey.end = entry;
        }
    } else if may_move && anchor.distance(at.anchor) > SAME_NODE {
        tables.objects.part().set_position(row, anchor);
        notes.push((AdjustmentKind::Moved, ""));
    }
    let unheard = &mut populace_core::Events::with_capacity(0);
    if let Some(routine) = held
        && !tables.objects.routine[row].is_settled()
    {
        pursuit::head_for(setting, tables, row, routine.slot, unheard);
    } else if let Some(trip) = &at.errand {
        errand::send(setting, tables, row, trip, unheard);
    }
    let object = tables.objects.id(row);
    let user_data = tables.objects.user_data[row];
    notes
        .into_iter()
        .map(|(kind, name)| Adjustment {
            object,
            user_data,
            ..Adjustment::of_world(kind, name)
        })
        .collect()
}

/// Claims the slot again for `routine`, and makes that routine the object's own, if the static
/// object still fits.
fn take_place(
    setting: &Setting<'_>,
    objects: &mut Objects,
    slots: &mut Claims,
    row: usize,
    key: &str,
    held: u32,
    at: u32,
    mut routine: Routine,
) -> Option<Routine> {
    let statics = setting.statics;
    let object = setting.statics.find(key)?;
    let label = statics.find_label(&routine.need(setting.rules)?.label)?;
    let held = statics.slots_of(object).nth(held as usize)?;
    let at = statics.slots_of(object).nth(at as usize)?;
    let fits = matches!(routine.phase, Phase::GOING | Phase::USING)
        && statics.carries(held, label, setting.simd)
        && statics.next_in_circuit(held).is_some() == (routine.roams == 1);
    routine.claim = fits.then(|| slots.take(held))??;
    routine.slot = at as u32;
    routine.look_at = routine.look_at.min(1);
    routine.target = ObjectId::NULL;
    routine.pace = 0.0;
    routine.motive = Motive::OWN;
    routine.stretch = Stretch::DIRECT;
    routine.previous = 0;
    routine.goal = statics.slots()[at].position;
    objects.routine[row] = routine;
    Some(routine)
}

/// Moves every object from one level to another. No body is moved, and every traveller asks for its route again.
pub fn relocate(
    old: &Setting<'_>,
    new: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    corridors: &mut [Corridor],
) -> Vec<Adjustment> {
    let whereabouts = uproot(old, tables.objects);
    replant(new, tables, corridors, whereabouts)
}

/// The row and the whereabouts of each object, as of now.
pub(crate) fn uproot<'a>(
    old: &Setting<'a>,
    objects: &mut Objects,
) -> Vec<(usize, Whereabouts<'a>)> {
    let rows: Vec<usize> = objects.ids.iter().map(|id| id.index()).collect();
    rows.iter()
        .for_each(|&row| travel::catch_up(old, objects, row));
    rows.into_iter()
        .map(|row| (row, whereabouts(old, objects, row)))
        .collect()
}

pub(crate) fn replant(
    new: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    corridors: &mut [Corridor],
    whereabouts: Vec<(usize, Whereabouts<'_>)>,
) -> Vec<Adjustment> {
    tables.places.slots = Claims::new(new.statics.slots().iter().map(|_| 1));
    *tables.router = Router::new(new.routing, tables.objects.ids.capacity(), corridors.len());
    corridors.fill(Corridor::default());
    let mut adjustments = Vec::new();
    for (row, at) in whereabouts {
        let routine = tables.objects.routine[row];
        let journey = &mut tables.objects.journey[row];
        journey.ticket = Default::default();
        journey.halt();
        if routine.phase != Phase::SUSPENDED && routine.phase != Phase::IDLE {
            tables.objects.routine[row] = Routine::zeroed();
        }
        if trail::has_strayed(tables.objects, row) && !at.has_body {
            tables.objects.part().set_position(row, at.position);
            trail::drop_trail(tables.objects, row);
        }
        adjustments.extend(settle(
            new,
            tables,
            row,
            &at,
            routine,
            !at.has_body && tables.objects.mover(row) == row,
        ));
    }
    adjustments
}
