//! How a body that steers goes on: over the navmesh, along links, or standing with a footing.

use bytemuck::Zeroable;
use glam::Vec2;
use populace_core::flat;
use populace_meta::travel;

use crate::facts::values::View;
use crate::locomotion::steer::Motion;
use crate::locomotion::walk::shuffle::Footing;
use crate::locomotion::walk::{Pace, arrival, leg, trouble};
use crate::locomotion::walker::Walker;

/// A body that stands, or that follows links, steers once in this many seconds. That ends `LAST_STRETCH` metres short of a waypoint.
const USUAL_HOLD: f32 = 0.28;
const LAST_STRETCH: f32 = 0.5;

/// What keeps a body from going its way.
#[derive(Clone, Copy)]
pub(super) struct Restraint {
    /// Whether it plays the exit of an action.
    pub(super) is_exiting: bool,
    /// Whether any action has it stand.
    pub(super) is_halted: bool,
    /// Whether anything does: an action, death, the host or whatever carries it.
    pub(super) is_held: bool,
}

/// Moves a body's journey on, and works out whether it walks, and else how it may be moved.
#[inline]
pub(super) fn take_pace(view: &View<'_>, walker: &mut Walker<'_>, restraint: Restraint) -> Pace {
    let mut pace = if restraint.is_held {
        Pace::default()
    } else {
        trouble::watch(walker);
        let is_by_others = walker.locomotion.touches_arrivals + walker.locomotion.stops_short > 0;
        let joins_group = is_by_others && arrival::can_share_goal(view);
        leg::follow(walker, joins_group)
    };
    if pace.is_walking {
        walker.locomotion.shuffle = Zeroable::zeroed();
        if walker.locomotion.hindered > 0.0 || walker.locomotion.pack.has_met_crowd() {
            pace.goal_kind = arrival::goal_kind(view);
        }
    } else {
        walker.locomotion.right_of_way.give_up();
        walker.locomotion.give_way = Zeroable::zeroed();
        walker.locomotion.pack = Zeroable::zeroed();
        pace.footing = footing(view, walker, restraint.is_halted);
        pace.speed = walker.objects.paces[walker.row][0];
        if pace.footing == Footing::Fixed {
            walker.locomotion.shuffle = Zeroable::zeroed();
        }
    }
    pace
}

/// Whether a body that does not walk over the navmesh has this `motion` on foot.
#[inline]
pub(super) fn follows_links(walker: &Walker<'_>, motion: Motion) -> bool {
    let routing = walker.scene.setting.routing;
    let profile = routing.profile(walker.journey.traveller.profile);
    flat(motion.velocity) != Vec2::ZERO
        && profile.turn_radius.is_none()
        && walker.locomotion.is_aloft == 0
}

/// The seconds for which such a body can hold that `motion`. A vehicle or a flier steers in every frame.
#[inline]
pub(super) fn hold_off_mesh(
    walker: &Walker<'_>,
    pace: &Pace,
    motion: Motion,
    restraint: Restraint,
) -> f32 {
    let journey = &walker.journey;
    let stands = walker.locomotion.is_aloft == 0
        && !walker.scene.host_moves(journey)
        && (restraint.is_halted || !journey.is_under_way());
    if stands {
        return USUAL_HOLD;
    } else if !pace.follows_links || walker.corridor.is_on_mesh() {
        return 0.0;
    }
    // It turns or brakes in the last stretch to its waypoint.
    let speed = motion.velocity.length();
    let metres = flat(journey.waypoint - walker.position).length() - LAST_STRETCH;
    (metres / speed - walker.locomotion.lag() - USUAL_HOLD).min(USUAL_HOLD)
}

/// Finds the body on the navmesh.
#[inline]
pub(super) fn find_footing(walker: &mut Walker<'_>) {
    let setting = &walker.scene.setting;

    let mut traveller = walker.journey.traveller;
    travel::describe(setting, walker.objects, walker.row, &mut traveller);
    walker.corridor.traveller = traveller;
    if setting.mesh.tiles().is_empty() {
        return;
    }
    let gates = setting.routing.open_gates();
    let passage = walker.corridor.passage(setting.routing, &gates);
    let corridor = &mut *walker.corridor;
    corridor.follow(setting.mesh, &passage, walker.position);
    if let Some(corner) = walker
        .locomotion
        .known_corners
        .beyond_false_corner(corridor)
    {
        corridor.cut_across(setting.mesh, &passage, corner);
    }
}

/// How a body that does not walk may be moved. One that `is_halted` plays an action.
#[inline]
fn footing(view: &View<'_>, walker: &Walker<'_>, is_halted: bool) -> Footing {
    let Walker {
        scene,
        objects,
        row,
        ref journey,
        ..
    } = *walker;
    let profile = scene.setting.routing.profile(journey.traveller.profile);
    let is_movable = objects.decides(row)
        && objects.mover(row) == row
        && scene.agent_type(objects, row).gives_way
        && profile.turn_radius.is_none()
        && !profile.host_moves
        && walker.locomotion.is_aloft == 0
        && (!journey.is_under_way() || (is_halted && journey.is_moving()));
    let has_own_spot = || !journey.is_under_way() && arrival::has_own_spot(view);
    let is_by_hazard = || {
        let gates = scene.setting.routing.open_gates();
        let passage = walker.corridor.passage(scene.setting.routing, &gates);
        let mesh = scene.setting.mesh;
        mesh.is_in_hazard(&passage, walker.corridor.at)
    };
    if !is_movable {
        Footing::Fixed
    } else if has_own_spot() {
        if walker.corridor.is_on_mesh() {
            Footing::Posted
        } else {
            Footing::Fixed
        }
    } else if !walker.corridor.is_on_mesh() {
        // The navmesh may only be out of memory, or the body in furniture.
        let is_by_mesh = scene.setting.network.is_on_mesh(walker.position);
        if is_by_mesh {
            Footing::Fixed
        } else {
            Footing::Busy
        }
    } else if is_halted {
        Footing::Busy
    } else if is_by_hazard() {
        Footing::Wary
    } else {
        Footing::Free
    }
}
