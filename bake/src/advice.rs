//! What is likely wrong with a level that cannot be baked, or that has almost nothing to walk on.

use glam::Vec3;

use crate::tiles::{AgentSize, Triangle};

/// Says that a vertex is out of the world.
pub(crate) fn stray(number: usize, vertex: Vec3) -> String {
    match vertex.is_finite() {
        true => format!(
            "vertex {number} is at {vertex:.0}, more than 16,384 m from the origin: move or delete it, or lower the scale"
        ),
        false => format!("vertex {number} is not finite"),
    }
}

/// What is likely wrong, if a bake that found `walkable` square metres looks like a mistake.
pub(crate) fn diagnose(triangles: &[Triangle], size: &AgentSize, walkable: f32) -> Option<String> {
    let level = libm::cosf(size.slope.to_radians());
    let facing = |axis: Vec3| {
        let normals =
            triangles.iter().map(Triangle::normal).filter(|normal| normal.dot(axis) >= level * normal.length());
        normals.map(|normal| f64::from(normal.length()) / 2.0).sum::<f64>() as f32
    };
    let (up, down, along_z) = (facing(Vec3::Y), facing(Vec3::NEG_Y), facing(Vec3::Z).max(facing(Vec3::NEG_Z)));
    let corners = || triangles.iter().flat_map(|triangle| triangle.corners);
    let extent = corners().fold(Vec3::MIN, Vec3::max) - corners().fold(Vec3::MAX, Vec3::min);
    let is_on_its_side = extent.y > 2.0 * extent.z && along_z > 2.0 * up;
    let cause = if extent.max_element() < 2.0 * size.height
        || (extent.max_element() < 8.0 * size.height && walkable < 4.0 && !is_on_its_side && up >= down)
    {
        format!("the level is only {:.2} by {:.2} m, so its scale is likely too small", extent.x, extent.z)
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
            false => "none of it is level and faces up, so check its up axis and its winding".into(),
        }
    } else {
        return None;
    };
    Some(format!("only {walkable:.0} m² can be walked on: {cause}"))
}
