//! Input, for poses. Jobs convert them into our space, and one thread then writes them in order.

use glam::Vec3;
use populace_agent::lifecycle::body;
use populace_core::{Fault, Jobs};
use populace_meta::object_tables;

use crate::world::Tables;
use crate::{Pose, Space};

/// Poses that one job converts.
const POSES_PER_JOB: usize = 256;
/// Poses that are converted before any is written.
pub(super) const BATCH: usize = 16 * POSES_PER_JOB;
/// The object of the pose this many places ahead is prefetched.
const PREFETCH_AHEAD: usize = 8;

/// A pose in our space.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    position: Vec3,
    /// `None` if the host's has no level direction.
    facing: Option<Vec3>,
}

/// Takes `poses` as the truth, and reports the place and the fault of each that is skipped.
pub(super) fn take_poses(
    tables: &mut Tables,
    space: &Space,
    poses: &[Pose],
    placements: &mut Vec<Result<Placement, Fault>>,
    jobs: &mut Jobs,
    mut report: impl FnMut(usize, Fault),
) {
    let scene = tables.environment.scene();
    let corridors = &tables.population.corridors;
    let object_tables = object_tables!(tables.population);
    for (batch, poses) in poses.chunks(BATCH).enumerate() {
        placements.resize(poses.len(), Err(Fault::NoObject));
        let shares = poses
            .chunks(POSES_PER_JOB)
            .zip(placements.chunks_mut(POSES_PER_JOB));
        jobs.for_each(c"convert poses", shares, |(poses, placements), _| {
            for (pose, placement) in poses.iter().zip(placements) {
                *placement = convert(space, pose);
            }
        });
        for (nth, (pose, &placement)) in poses.iter().zip(&*placements).enumerate() {
            let objects = &*object_tables.objects;
            if let Some(later) = poses.get(nth + PREFETCH_AHEAD) {
                objects.prefetch_pose(later.object.index());
            }
            let index = batch * BATCH + nth;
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
}

#[inline]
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
