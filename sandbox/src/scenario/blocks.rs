//! The geometry of a level that a scenario writes out as blocks.

use glam::Vec3;
use populace::{Geometry, Mesh};

use super::{Axis, BlockEntry, Pair, Scenario};
use crate::Error;

const MOST_BLOCKS: usize = 65_536;

impl BlockEntry {
    /// Where each of its grid is, from the first.
    fn offsets(&self) -> impl ExactSizeIterator<Item = Vec3> + use<> {
        let [columns, rows] = self
            .grid
            .map_or([1; 2], |grid| grid.map(|count| u16::from(count.get())));
        let apart = self.apart.map_or(Vec3::ZERO, Pair::point);
        (0..columns * rows)
            .map(move |nth| Vec3::new((nth % columns).into(), 0.0, (nth / columns).into()) * apart)
    }
}

impl Scenario {
    pub(crate) fn blocks(&self) -> Result<Geometry, Error> {
        let mut mesh = Mesh::new("blocks", Vec::new(), Vec::new());
        let blocks = &self.file.level.get_ref().blocks;
        if let Some(block) = blocks
            .iter()
            .find(|block| block.get_ref().grid.is_some() != block.get_ref().apart.is_some())
        {
            return Err(self.problem(block, "`grid` and `apart` go together").into());
        }
        let level = self.file.level.get_ref();
        let times = level.repeat.map_or(1, |times| times.get());
        let apart = level.apart.map_or(0.0, |metres| metres.0);
        if blocks
            .iter()
            .map(|block| block.get_ref().offsets().len())
            .sum::<usize>()
            * usize::from(times)
            > MOST_BLOCKS
        {
            let cause = format!("the limit is {MOST_BLOCKS} blocks, with their grids and repeats");
            return Err(self.problem(&self.file.level, cause).into());
        }
        for (block, offset) in blocks
            .iter()
            .flat_map(|block| block.get_ref().offsets().map(move |offset| (block, offset)))
        {
            let BlockEntry {
                from,
                to,
                rises_along,
                ..
            } = *block.get_ref();
            let from = from.point() + offset;
            let to = to.point() + offset;
            let low = from.min(to);
            let high = from.max(to);
            if low.x == high.x
                || low.z == high.z
                || low.min_element() < -1000.0
                || high.max_element() > 1000.0
            {
                return Err(self
                    .problem(
                        block,
                        "expected corners that differ in X and in Z, within 1 km of the origin",
                    )
                    .into());
            }
            let corner = |[x, z]: [f32; 2]| match rises_along {
                Some(Axis::X) => [x, if x == from.x { from.y } else { to.y }, z],
                Some(Axis::Z) => [x, if z == from.z { from.y } else { to.y }, z],
                None => [x, low.y, z],
            };
            let corners = [
                [low.x, low.z],
                [low.x, high.z],
                [high.x, high.z],
                [high.x, low.z],
            ]
            .map(corner);
            match rises_along.is_some() || low.y == high.y {
                true => mesh.add_quad(corners),
                false => mesh.add_block(corners, [0.0, high.y - low.y, 0.0]),
            }
        }
        let mut geometry = Geometry::default();
        if (times > 1) != (apart > 0.0) || f32::from(times) * apart > 15_000.0 {
            return Err(self
                .problem(
                    &self.file.level,
                    "blocks that `repeat` need to be some metres `apart`, and up to 15 km in all",
                )
                .into());
        }
        for nth in 0..times {
            let mut copy = mesh.clone();
            copy.vertices
                .iter_mut()
                .for_each(|vertex| vertex[0] += f32::from(nth) * apart);
            geometry.meshes.push(copy);
        }
        Ok(geometry)
    }
}
