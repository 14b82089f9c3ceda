//! Phase 10, Output: what the host should do.

use populace_agent::{Command, Intent, Ray};
use populace_core::{Event, profile};

use super::{BadRow, Frame, Pose};

/// All that one frame gives to the host. It lasts until the next call that changes the world.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Output<'a> {
    /// Bodies to spawn and release, and actions to start and cancel, in order.
    pub commands: &'a [Command],
    /// One for each real NPC.
    pub intents: &'a [Intent],
    /// Where each bulk object is.
    pub bulk: &'a [Pose],
    /// Lines of sight to test.
    pub rays: &'a [Ray],
    /// What happened, in order.
    pub events: &'a [Event],
    /// The first 64 rows of input that were skipped.
    pub bad_rows: &'a [BadRow],
}

pub(super) fn run(frame: Frame<'_>) -> Output<'_> {
    let _zone = profile::zone("Output");
    let Frame { scene, population, presences, agents, events, buffers, stats, .. } = frame;
    agents.show_needs(&scene, population, presences.taken());

    buffers.rays.clear();
    agents.send_rays(scene.setting.clocks.play, buffers.rays_per_frame, &mut buffers.rays);
    stats.rays += buffers.rays.len() as u64;

    let objects = &population.objects;
    let pose = |row: usize| Pose::new(population.id(row), objects.position(row).into(), objects.facing[row].into());
    buffers.bulk.clear();
    buffers.bulk.extend(presences.bulk().iter().map(|&row| pose(row as usize)));

    buffers.delivered = (agents.commands().len(), events.list().len());
    Output {
        commands: agents.commands(),
        intents: agents.intents(),
        bulk: &buffers.bulk,
        rays: &buffers.rays,
        events: events.list(),
        bad_rows: &buffers.bad_rows,
    }
}
