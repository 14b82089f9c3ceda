//! What is likely wrong with a level that cannot be baked, or that has almost nothing to walk on.

use glam::Vec3;

use crate::islands::Walkable;
use crate::tiles::{AgentSize, Triangle};

/// An island is small if it has fewer square metres than this, and less than this share of the level's ground.
const SMALL_AREA: f32 = 100.0;
const SMALL_SHARE: f32 = 0.15;
/// Small islands are rooms or platforms if one has this many square metres, and all have this share of the ground.
const ROOM_AREA: f32 = 10.0;
const ROOMS_SHARE: f32 = 0.4;
/// A small level is cramped if no island has this many square metres, and all have less than this share of the ground.
const CRAMPED_AREA: f32 = 30.0;
const CRAMPED_SHARE: f32 = 0.25;

/// Says that a vertex is out of the world.
pub(crate) fn stray(number: usize, vertex: Vec3) -> String {
    match vertex.is_finite() {
        true => format!(
            "vertex {number} is at {vertex:.0}, more than 16,384 m from the origin: move or delete it, or lower the scale"
        ),
        false => format!("vertex {number} is not finite"),
    }
}

/// What is likely wrong, if a bake that `found` this much to walk on looks like a mistake.
pub(crate) fn diagnose(
    triangles: &[Triangle],
    size: &AgentSize,
    found: Walkable,
) -> Option<String> {
    let walkable = found.total;
    let level = libm::cosf(size.slope.to_radians());
    let facing = |axis: Vec3| {
        let normals = triangles
            .iter()
            .map(Triangle::normal)
            .filter(|normal| normal.dot(axis) >= level * normal.length());
        normals
            .map(|normal| f64::from(normal.length()) / 2.0)
            .sum::<f64>() as f32
    };
    let up = facing(Vec3::Y);
    let down = facing(Vec3::NEG_Y);
    let along_z = facing(Vec3::Z).max(facing(Vec3::NEG_Z));
    let corners = || triangles.iter().flat_map(|triangle| triangle.corners);
    let extent = corners().fold(Vec3::MIN, Vec3::max) - corners().fold(Vec3::MAX, Vec3::min);
    let is_on_its_side = extent.y > 2.0 * extent.z && along_z > 2.0 * up;
    let cause = if extent.max_element() < 2.0 * size.height
        || (extent.max_element() < 8.0 * size.height
            && walkable < 4.0
            && !is_on_its_side
            && up >= down)
    {
        format!(
            "the level is only {:.2} by {:.2} m, so its scale is likely too small",
            extent.x, extent.z
        )
    } else if is_on_its_side && walkable < 0.3 * along_z {
        "it lies on its side, so its up axis is likely the other of Y and Z".into()
    } else if (down > 1.5 * up && walkable < 0.3 * down) || walkable < 0.1 * down {
        "its floors face down, so the winding of its triangles is likely reversed".into()
    } else if walkable < (0.02 * up).max(1.0) {
        match up > 0.0 {
            true => format!(
                "its floors have no room for an agent {} m wide and {} m high, so check its scale, its bounds and its marks",
                2.0 * size.radius,
                size.height
            ),
            false => {
                "none of it is level and faces up, so check its up axis and its winding".into()
            }
        }
    } else if is_scraps(found, ground(triangles)) {
        format!(
            "it is only scraps of floor, of which the largest has {:.0} m², so check the level's scale, up axis and \
             winding, and that its slopes, steps and doorways suit the agent",
            found.largest
        )
    } else {
        return None;
    };
    Some(format!("only {walkable:.0} m² can be walked on: {cause}"))
}

/// Whether even the largest island is small, for a level that covers this many square metres of `ground`.
fn is_scraps(found: Walkable, ground: f32) -> bool {
    let has_rooms = found.largest >= ROOM_AREA && found.total >= ROOMS_SHARE * ground;
    let is_small = found.largest < SMALL_AREA.min(SMALL_SHARE * ground);
    let is_cramped = found.largest < CRAMPED_AREA && found.total < CRAMPED_SHARE * ground;
    (is_small && !has_rooms) || is_cramped
}

/// The square metres that the triangles which are not marked unwalkable cover, seen from above or from below.
fn ground(triangles: &[Triangle]) -> f32 {
    let areas = || {
        triangles
            .iter()
            .filter(|it| it.property.is_some())
            .map(|it| f64::from(it.normal().y) / 2.0)
    };
    let up: f64 = areas().filter(|&area| area > 0.0).sum();
    let down: f64 = areas().filter(|&area| area < 0.0).sum();
    up.max(-down) as f32
}
