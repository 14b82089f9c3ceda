//! Stream: tiles are asked for, or taken from the level if that has them. Only the second allocates.

use populace_core::profile::Profile;
use populace_core::{SECOND, Time, flat};

use crate::World;
use crate::frame::warnings::Topic;
use crate::streaming::Obstacles;
use crate::world::Tables;

/// The most tiles that a frame takes from its level.
const TILES_PER_FRAME: usize = 8;
/// The longest time step that counts as short.
const SHORT_FRAME: Time = SECOND / 20;

pub(super) fn run(world: &mut World, profile: &Profile) {
    let World {
        tables,
        settings,
        buffers,
        stats,
        warnings,
        ..
    } = world;
    let _zone = profile.zone(c"Stream");
    tables.follow_areas(Obstacles::New);
    let Tables {
        environment,
        population,
        presences,
        streamer,
        ..
    } = tables;
    if environment.level.tiles() == 0 {
        return;
    }
    let viewers = buffers.viewers.iter().map(|eye| flat(eye.position));
    let real_range = environment.content.0.rules.presence.real_range.0;
    let bodies = presences
        .real()
        .iter()
        .map(|&row| flat(population.objects.position(row as usize)));
    let atlas = environment.resident.mesh.atlas();
    // Tiles are wanted well ahead of viewers and bodies, so in short frames it is enough to keep up with presence.
    let is_due = environment.clocks.step > SHORT_FRAME
        || presences.has_news(&environment.scene().setting, &population.objects);
    if is_due && !streamer.review(atlas, settings, viewers, real_range, bodies) {
        let advice = "raise `Settings::navmesh_memory` or `Settings::sight_memory`";
        warnings.raise(
            Topic::TilesLeftOut,
            environment.clocks.frame,
            format_args!("tiles next to a viewer or a body do not fit: {advice}"),
        );
    }
    buffers.tiles.reserve(environment.level.tiles());
    buffers.tiles.extend(
        streamer
            .wanted
            .iter()
            .filter(|&&tile| !environment.resident.holds(tile)),
    );
    if environment.level.tile(0).is_some() {
        for evicted in buffers
            .tiles
            .drain(..)
            .take(TILES_PER_FRAME)
            .filter_map(|tile| tables.take_own_tile(settings, tile))
        {
            stats.tiles_loaded += 1;
            stats.tiles_evicted += evicted;
        }
    }
}
