//! Sending objects somewhere, stopping and moving them, and keeping their routes right.

pub mod motion;
pub mod nearby;
pub mod obstacles;
mod pedestrians;
pub mod spacing;
pub mod traffic;
pub mod trail;

use glam::Vec3;
use populace_core::{Claims, flat};
use populace_nav::{Answered, Area, Clients, Corridor, Rank, Router, Start, Traveller};
use serde::{Deserialize, Serialize};

use crate::objects::{family, property};
use crate::travel::motion::move_to_now;
use crate::{Objects, Phase, Presence, Property, Setting, Slot, Turns};

/// Two goals within this many metres are the same.
pub(crate) const SAME_GOAL: f32 = 0.05;

/// Where an object is sent, and how.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Trip {
    /// Where the trip ends.
    pub goal: Vec3,
    /// What to keep away from, unless its factor is zero.
    pub avoid: Area,
    /// Whether to make do with the nearest place that can be reached.
    pub or_nearest: bool,
    /// Whether to run.
    pub run: bool,
}

/// Has `serve` answer requests of the objects for routes and for ways over the navmesh. Returns how much it has answered.
pub fn serve_travellers(
    setting: &Setting<'_>,
    objects: &mut Objects,
    corridors: &[Corridor],
    turns: &mut Turns,
    serve: impl FnOnce(&mut Clients<'_>),
) -> Answered {
    let now = setting.clocks.play;
    let Objects {
        x,
        y,
        z,
        stray,
        presence,
        journey,
        window,
        ..
    } = objects;
    let position = |row: usize| {
        (stray[row].crumbs == 0).then(|| Start {
            position: Vec3::new(x[row], y[row], z[row]),
            has_body: presence[row] == Presence::REAL,
        })
    };
    let mut clients = Clients {
        routing: setting.routing,
        mesh: setting.mesh,
        simd: setting.simd,
        now,
        journeys: journey,
        windows: window,
        corridors,
        position: &position,
        failed: &mut |row| turns.wake(row, now),
        answered: Answered::default(),
    };
    serve(&mut clients);
    clients.answered
}

/// Sends an object to `goal`, which lies by `node`.
pub fn go(
    setting: &Setting<'_>,
    objects: &mut Objects,
    router: &mut Router,
    row: usize,
    goal: Vec3,
    node: u32,
) {
    let position = objects.position(row);
    let journey = &mut objects.journey[row];
    let was_waiting = journey.ahead() == 0;
    let mut goes_on = journey.begin(setting.routing, position, goal, node);
    let awaits_way = await_way(setting, objects, row);
    goes_on &= !awaits_way;
    let journey = &mut objects.journey[row];
    let is_short = objects.stray[row].crumbs == 0
        && !awaits_way
        && journey.cut_short(setting.routing, position);
    // An object that changes its mind while it waits keeps its place in the queue. Otherwise it
    // could starve itself.
    if is_short || (!goes_on && (!was_waiting || journey.has_route())) {
        router.cancel(journey);
    }
    ask_route(setting, objects, router, row);
}

/// Has an object with no body, that has just set out on the navmesh, wait for its way over that. Returns whether it does.
pub fn await_way(setting: &Setting<'_>, objects: &mut Objects, row: usize) -> bool {
    let position = objects.position(row);
    objects.presence[row] != Presence::REAL
        && objects.stray[row].crumbs == 0
        && !setting.leaps(
            &objects.journey[row],
            &objects.routine[row],
            objects.quest[row],
        )
        && objects.journey[row].await_way(setting.routing, position)
}

/// Sends an object on `trip`.
pub fn set_out(
    setting: &Setting<'_>,
    objects: &mut Objects,
    router: &mut Router,
    row: usize,
    trip: &Trip,
) {
    let journey = &mut objects.journey[row];
    journey.traveller.avoid = trip.avoid;
    journey.or_nearest = trip.or_nearest.into();
    let node = setting.routing.nearest(journey.own_profile, trip.goal);
    go(setting, objects, router, row, trip.goal, node);
}

/// How the object in `row` can set out, and from which node: as it is, and on foot if it may leave what it drives.
#[inline]
fn starts(
    setting: &Setting<'_>,
    objects: &Objects,
    row: usize,
) -> impl Iterator<Item = (Traveller, u32)> + Clone + use<> {
    let own = traveller(setting, objects, row);
    let may_walk = objects.drives(row) && family::may_alight(setting, objects, row);
    let on_foot = may_walk.then(|| {
        let profile = objects.object_type(setting.rules, row).profile;
        let from = setting.routing.nearest(profile, objects.position(row));
        (Traveller::new(profile, own.passes), from)
    });
    std::iter::once((own, objects.journey[row].shore())).chain(on_foot)
}

/// Tests whether the object in `row` may go to a slot and back, by itself or by what it drives.
#[inline]
pub(crate) fn slot_reach<'a>(
    setting: &Setting<'a>,
    objects: &Objects,
    row: usize,
) -> impl Fn(u32) -> bool + use<'a> {
    let statics = setting.statics;
    let routing = setting.routing;
    let starts = starts(setting, objects, row);
    move |slot| {
        starts
            .clone()
            .any(|(traveller, from)| statics.may_visit(routing, &traveller, from, slot))
    }
}

/// Whether the object in `row` may go to `node` and back, by itself or by what it drives.
pub(crate) fn may_visit(setting: &Setting<'_>, objects: &Objects, row: usize, node: u32) -> bool {
    starts(setting, objects, row)
        .any(|(traveller, from)| setting.routing.may_visit(&traveller, from, node))
}

/// Where the nearest slot with `label` in `range` is: of those that the object may reach, or else of all.
pub fn find_labelled(
    setting: &Setting<'_>,
    objects: &Objects,
    slots: &Claims,
    row: usize,
    label: &str,
    range: [f32; 2],
) -> Option<Vec3> {
    let index = setting.statics.labelled(setting.statics.find_label(label)?);
    let all = setting.statics.slots();
    let traveller = traveller(setting, objects, row);
    let from = objects.journey[row].shore();
    let place = flat(objects.position(row));
    let is_open = |slot: u32| !slots.is_closed(slot as usize);
    let may_reach = |slot: u32| {
        let node = || {
            setting
                .statics
                .node_for(setting.routing, traveller.profile, slot)
        };
        is_open(slot)
            && node()
                .is_some_and(|node| setting.routing.reaches(&traveller, from, node) != Some(false))
    };
    let nearest = index
        .nearest::<1>(setting.simd, place, range, may_reach)
        .next();
    let slot = nearest.or_else(|| {
        index
            .nearest::<1>(setting.simd, place, range, is_open)
            .next()
    })?;
    Some(all[slot as usize].position)
}

/// The nearest slot with `label`, `within` some metres, that is free, that the object can visit, and that `accept` takes.
pub fn free_slot(
    setting: &Setting<'_>,
    objects: &Objects,
    slots: &Claims,
    row: usize,
    label: &str,
    within: f32,
    accept: impl Fn(&Slot) -> bool,
) -> Option<u32> {
    let index = setting.statics.labelled(setting.statics.find_label(label)?);
    let all = setting.statics.slots();
    let traveller = traveller(setting, objects, row);
    let from = objects.journey[row].shore();
    let usable = |slot: u32| {
        slots.has_room(slot as usize)
            && accept(&all[slot as usize])
            && setting
                .statics
                .node_for(setting.routing, traveller.profile, slot)
                .is_some_and(|node| setting.routing.may_visit(&traveller, from, node))
    };
    index
        .nearest::<1>(
            setting.simd,
            flat(objects.position(row)),
            [0.0, within],
            usable,
        )
        .next()
}

/// Moves a virtual or bulk object on to where it is by now, and forgets any time that it has lost.
pub(crate) fn catch_up(setting: &Setting<'_>, objects: &mut Objects, row: usize) {
    if objects.presence[row] != Presence::REAL {
        move_to_now(&mut objects.part(), row, setting);
        objects.moved_at[row] = setting.clocks.play;
    }
}

/// Stops an object where it is.
pub fn halt(objects: &mut Objects, router: &mut Router, row: usize) {
    router.cancel(&mut objects.journey[row]);
    objects.journey[row].halt();
    // Nodes left in the window would only make saves larger.
    objects.window[row] = Default::default();
}

/// Restarts an object's journey from the node that it is by.
pub fn regain(setting: &Setting<'_>, objects: &mut Objects, router: &mut Router, row: usize) {
    let position = if objects.presence[row] == Presence::REAL {
        objects.position(row)
    } else {
        trail::foothold(objects, row)
    };
    router.cancel(&mut objects.journey[row]);
    objects.journey[row].rejoin(setting.routing, position);
    await_way(setting, objects, row);
    ask_route(setting, objects, router, row);
}

/// The object in `row` as a traveller in its own profile.
pub fn traveller(setting: &Setting<'_>, objects: &Objects, row: usize) -> Traveller {
    let has = |item| property::value_of(setting, objects, row, Property::Item(item)) > 0.0;
    let mut traveller = objects.journey[row].traveller;
    traveller.profile = objects.journey[row].own_profile;
    traveller.passes = setting.rules.passes(objects.kind[row], has);
    describe(setting, objects, row, &mut traveller);
    traveller
}

/// Tells `traveller` what the object in `row` shuns and dares, and how wide it is with what it drives.
#[inline]
pub fn describe(setting: &Setting<'_>, objects: &Objects, row: usize, traveller: &mut Traveller) {
    let radius = objects.object_type(setting.rules, objects.root(row)).radius;
    traveller.kind = objects.kind[row].saturating_add(1);
    traveller.size = setting.mesh.atlas().size_for(radius);
    traveller.dares = (objects.routine[row].phase == Phase::SUSPENDED).into();
}

/// Asks for more of an object's route, if it wants some.
#[inline]
pub fn ask_route(setting: &Setting<'_>, objects: &mut Objects, router: &mut Router, row: usize) {
    let journey = &objects.journey[row];
    if journey.wants_route() && !setting.leaps(journey, &objects.routine[row], objects.quest[row]) {
        let profile = journey.traveller.profile;
        let mut traveller = traveller(setting, objects, row);
        traveller.profile = profile;
        let now = setting.clocks.play;
        let journey = &mut objects.journey[row];
        let far = objects.presence[row] == Presence::VIRTUAL;
        journey.traveller = traveller;
        let rank = Rank {
            repeat: journey.would_repeat(now),
            civilian: journey.traveller.combat == 0,
            far,
        };
        router.ask(row, journey, rank, now);
    }
}

/// Finds a new route for each object whose route may touch `area`, which has just become
/// costlier.
pub fn heed(setting: &Setting<'_>, objects: &mut Objects, router: &mut Router, area: &Area) {
    for row in 0..objects.journey.len() {
        let journey = &objects.journey[row];
        // The way to a waypoint that was leapt to can lie anywhere near.
        let is_near = || {
            let position = objects.position(row);
            position.distance(area.centre) - area.radius
                < 1.5 * position.distance(journey.waypoint) + 10.0
        };
        let has_corners = objects.presence[row] != Presence::REAL;
        let may_meet = || {
            let mut last = objects.position(row);
            let mut corners = journey.corners(setting.routing, &objects.window[row]);
            journey.may_cross(setting.routing, area)
                || corners.any(|corner| area.meets(std::mem::replace(&mut last, corner), corner))
        };
        if journey.has_leapt()
            && journey.follows_network()
            && (is_near() || (has_corners && may_meet()))
        {
            catch_up(setting, objects, row);
            if objects.journey[row].is_under_way() {
                regain(setting, objects, router, row);
            }
        } else if journey.may_cross(setting.routing, area) {
            catch_up(setting, objects, row);
            if objects.journey[row].may_cross(setting.routing, area) {
                let here = objects.position(row);
                objects.journey[row].heed(setting.routing, &objects.window[row], here, area);
                ask_route(setting, objects, router, row);
            }
        }
    }
}
