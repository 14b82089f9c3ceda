//! The geometry of a level that a scenario writes out as blocks.

use populace::{Geometry, Mesh};

use super::{Axis, BlockEntry, Scenario};
use crate::Error;

impl Scenario {
    pub(crate) fn blocks(&self) -> Result<Geometry, Error> {
        let mut mesh = Mesh::new("blocks", Vec::new(), Vec::new());
        for block in &self.file.level.get_ref().blocks {
            let BlockEntry { from, to, rises_along } = *block.get_ref();
            let (from, to) = (from.point(), to.point());
            let (low, high) = (from.min(to), from.max(to));
            if low.x == high.x || low.z == high.z || low.min_element() < -1000.0 || high.max_element() > 1000.0 {
                return Err(self
                    .problem(block, "expected corners that differ in X and in Z, within 1 km of the origin")
                    .into());
            }
            let corner = |[x, z]: [f32; 2]| match rises_along {
                Some(Axis::X) => [x, if x == from.x { from.y } else { to.y }, z],
                Some(Axis::Z) => [x, if z == from.z { from.y } else { to.y }, z],
                None => [x, low.y, z],
            };
            let corners = [[low.x, low.z], [low.x, high.z], [high.x, high.z], [high.x, low.z]].map(corner);
            match rises_along.is_some() || low.y == high.y {
                true => mesh.add_quad(corners),
                false => mesh.add_block(corners, [0.0, high.y - low.y, 0.0]),
            }
        }
        let mut geometry = Geometry::default();
        geometry.meshes.push(mesh);
        Ok(geometry)
    }
}
