//! Input, for poses. It runs while the workers wake, so it is one pass on the caller's thread.

use glam::Vec3;
use populace_agent::lifecycle::body;
use populace_core::Fault;
use populace_meta::object_tables;

use crate::world::Tables;
use crate::{Pose, Space};

/// The object of the pose this many places ahead is prefetched.
const PREFETCH_AHEAD: usize = 12;

/// A pose in our space.
struct Placement {
    position: Vec3,
    /// `None` if the host's has no level direction.
    facing: Option<Vec3>,
}

/// Takes `poses` as the truth, and reports the place and the fault of each that is skipped.
pub(super) fn take_poses(
    tables: &mut Tables,
    space: &Space,
    poses: &[Pose],
    mut report: impl FnMut(usize, Fault),
) {
    let scene = tables.environment.scene();
    let corridors = &tables.population.corridors;
    let object_tables = object_tables!(tables.population);
    let is_ours = *space == Space::default();
    for (index, pose) in poses.iter().enumerate() {
        let objects = &*object_tables.objects;
        if let Some(later) = poses.get(index + PREFETCH_AHEAD) {
            objects.prefetch_pose(later.object.index());
        }
        // With a constant space, the compiler drops most of the arithmetic.
        let placement = if is_ours {
            convert(&Space::default(), pose)
        } else {
            convert(space, pose)
        };
        match (objects.ids.row(pose.object), placement) {
            (None, _) => report(index, Fault::NoObject),
            (_, Err(fault)) => report(index, fault),
            (Some(row), _) if !objects.has_body(row) => report(index, Fault::NotReal),
            (Some(row), Ok(placement)) => body::take_pose(
                &scene,
                object_tables,
                corridors,
                &mut tables.agents.brains,
                &mut tables.agents.commands,
                row,
                placement.position,
                placement.facing,
                &mut tables.events,
            ),
        }
    }
}

#[inline(always)]
fn convert(space: &Space, pose: &Pose) -> Result<Placement, Fault> {
    let position = space.position_in(pose.position)?;
    match space.facing_in(pose.facing) {
        Err(Fault::NotFinite) => Err(Fault::NotFinite),
        facing => Ok(Placement {
            position,
            facing: facing.ok(),
        }),
    }
}
