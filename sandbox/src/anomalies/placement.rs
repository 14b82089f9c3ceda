//! NPCs that stand where nobody should: in a wall, a prop or a hazard, or off the floor.

use glam::Vec3;
use populace::LineKind;
use populace::internal::{Cuboid, Floor};

use super::{AnomalyKind, Finding, Sample, Spell};
use crate::on_map;

/// The navmesh keeps a radius from edges, so a body is over an edge from this many metres beyond it.
const BEYOND_NAVMESH: f32 = 0.55;
/// A body this many metres above or below the floor is off it.
const OFF_FLOOR_HEIGHT: f32 = 0.75;
/// Seconds for which it may be either, as in a leap.
const OFF_FLOOR_SECONDS: f32 = 1.5;
/// An NPC within this many metres of its slot may be on or in its furniture.
const FURNITURE: f32 = 3.5;
/// A body is in a prop or a hazard from this many metres inside its edge.
const DEPTH: f32 = 0.25;
/// Seconds for which it may be in one that it has walked into, and in one that was put down on it.
const BRUSH_SECONDS: f32 = 0.75;
const ESCAPE_SECONDS: f32 = 6.0;
/// A body within this many metres of the navmesh is on it.
const ON_NAVMESH: f32 = 0.1;
/// A body that comes back onto the navmesh this many metres from where it left may have been teleported.
const LONGEST_STEP: f32 = 2.5;
/// A step through a wall that saves fewer metres than this only clips a corner, or goes through a door.
const SHORTEST_DETOUR: f32 = 5.0;
const KNEE: Vec3 = Vec3::new(0.0, 0.5, 0.0);
const CHEST: Vec3 = Vec3::new(0.0, 1.4, 0.0);

/// How long an NPC has been in one of some boxes.
#[derive(Default)]
struct Intrusion {
    spell: Spell,
    last_position: Option<Vec3>,
    has_walked_in: bool,
    /// Whether it was within the edge of one at the last look, and when one was last put down on it.
    is_within_edge: bool,
    caught_at: Option<f32>,
}

impl Intrusion {
    /// The seconds for which it has been in one of `boxes`, if that is too long.
    fn look(&mut self, sample: &Sample<'_>, boxes: &[Cuboid]) -> Option<f32> {
        let is_inside = |position: Vec3, depth: f32| {
            let inset = Vec3::new(2.0 * depth, 0.0, 2.0 * depth);
            boxes.iter().any(|it| {
                Cuboid {
                    size: it.size - inset,
                    ..*it
                }
                .holds(position)
            })
        };
        let before = self.last_position.replace(sample.position);
        if !self.is_within_edge && before.is_some_and(|before| is_inside(before, 0.0)) {
            self.caught_at = Some(sample.time);
        }
        self.is_within_edge = is_inside(sample.position, 0.0);
        if self.spell.since.is_none() {
            // One that was caught at the edge may have to leave by the other side.
            let is_caught = self
                .caught_at
                .is_some_and(|time| sample.time - time < ESCAPE_SECONDS);
            self.has_walked_in =
                !is_caught && before.is_some_and(|before| !is_inside(before, DEPTH));
        }
        let seconds = self
            .spell
            .update(is_inside(sample.position, DEPTH), sample.time);
        (seconds
            >= if self.has_walked_in {
                BRUSH_SECONDS
            } else {
                ESCAPE_SECONDS
            })
        .then_some(seconds)
    }
}

/// Where an NPC has been standing.
#[derive(Default)]
pub(super) struct PlacementWatch {
    off_floor: Spell,
    last_on_navmesh: Option<Vec3>,
    in_prop: Intrusion,
    in_hazard: Intrusion,
}

impl PlacementWatch {
    pub(super) fn look_at_floor(&mut self, sample: &Sample<'_>) -> Finding {
        let assignment = &sample.assignment;
        let is_at_slot = assignment
            .slot
            .is_some_and(|[slot, _]| slot.distance(sample.position) < FURNITURE);
        let is_excused = assignment.is_flier || assignment.is_crossing || is_at_slot;
        let finding = if is_excused {
            None
        } else {
            misplacement(sample)
        };
        let seconds = self.off_floor.update(finding.is_some(), sample.time);
        if seconds >= OFF_FLOOR_SECONDS {
            finding
        } else {
            None
        }
    }

    /// A closed block may have floor inside, so it is the step through its side that tells.
    pub(super) fn look_at_walls(&mut self, sample: &Sample<'_>) -> Finding {
        let here = sample.position;
        let assignment = &sample.assignment;
        let is_walking = super::is_shown(sample.object.presence)
            && !assignment.is_crossing
            && !assignment.is_flier;
        let floor = sample.ground().floor_near(here);
        if !is_walking || floor == Floor::Unknown {
            self.last_on_navmesh = None;
            return None;
        } else if !matches!(floor, Floor::At(floor) if on_map(floor - here).length() < ON_NAVMESH) {
            return None;
        }
        let before = self
            .last_on_navmesh
            .replace(here)
            .filter(|&it| it != here && it.distance(here) < LONGEST_STEP)?;
        let lines =
            [KNEE, CHEST].map(|height| [before + height, here + height].map(<[f32; 3]>::from));
        let is_blocked = sample
            .ground()
            .test_lines(LineKind::Fire, &lines)
            .is_ok_and(|clear| !clear.contains(&true));
        let has_way = || {
            sample
                .way_length(before, here)
                .is_some_and(|length| length < SHORTEST_DETOUR)
        };
        // A door may be locked on one who is in the doorway.
        let is_in_doorway =
            || sample.ground().is_in_doorway(before) || sample.ground().is_in_doorway(here);
        (is_blocked && !has_way() && !is_in_doorway())
            .then(|| (AnomalyKind::InWall, "has walked through a wall".to_owned()))
    }

    pub(super) fn look_at_props(&mut self, sample: &Sample<'_>, props: &[Cuboid]) -> Finding {
        let is_in_slot = sample
            .assignment
            .slot
            .is_some_and(|[slot, _]| slot.distance(sample.position) < DEPTH);
        let seconds = self
            .in_prop
            .look(sample, if is_in_slot { &[] } else { props })?;
        Some((
            AnomalyKind::InProp,
            format!("has been inside a prop for {seconds:.1} s"),
        ))
    }

    pub(super) fn look_at_hazards(&mut self, sample: &Sample<'_>) -> Finding {
        let seconds = self
            .in_hazard
            .look(sample, &sample.world.hazards_of(sample.id))?;
        // A turret cannot leave one that was put down on it.
        if sample.assignment.walk_speed == 0.0 {
            return None;
        }
        Some((
            AnomalyKind::InHazard,
            format!("has been inside a hazard for {seconds:.1} s"),
        ))
    }
}

/// What is wrong with the place at which it stands now.
fn misplacement(sample: &Sample<'_>) -> Finding {
    let position = sample.position;
    let in_wall = || Some((AnomalyKind::InWall, "is inside a wall".to_owned()));
    let floor = match sample.ground().floor_near(position) {
        Floor::At(floor) => floor,
        Floor::Missing => return Some((AnomalyKind::OffFloor, "has no floor near it".to_owned())),
        Floor::Unknown => {
            let corners = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]
                .map(|side| on_map(position + side * DEPTH));
            let is_in_wall = sample
                .terrain
                .is_some_and(|terrain| corners.iter().all(|&it| terrain.is_in_wall(it)));
            return if is_in_wall { in_wall() } else { None };
        }
    };
    let aside = on_map(position - floor).length();
    let height = position.y - floor.y;
    let line = [floor + KNEE, position.with_y(floor.y) + KNEE].map(<[f32; 3]>::from);
    if aside > ON_NAVMESH
        && sample
            .ground()
            .test_lines(LineKind::Fire, &[line])
            .is_ok_and(|clear| !clear[0])
    {
        return in_wall();
    } else if aside <= BEYOND_NAVMESH && height.abs() <= OFF_FLOOR_HEIGHT {
        return None;
    }
    let detail = if aside > BEYOND_NAVMESH {
        format!("is {aside:.1} m beyond the edge of the floor")
    } else {
        format!(
            "is {:.1} m {} the floor",
            height.abs(),
            if height > 0.0 { "above" } else { "below" }
        )
    };
    Some((AnomalyKind::OffFloor, detail))
}
