//! Repair: changes that have run out end, and the hierarchy is repaired, under its own budget.
//!
//! It is deferred work, but all that follows in the frame reads the network, so it comes first.

use populace_core::profile::Profile;
use populace_meta::travel;

use crate::World;
use crate::world::Tables;

pub(super) fn run(world: &mut World, profile: &Profile) {
    let _zone = profile.zone(c"Repair");
    let Tables {
        environment,
        population,
        ..
    } = &mut world.tables;
    let raised = &mut world.buffers.raised;
    let now = environment.clocks.play;
    let simd = environment.simd;
    environment
        .routing_mut()
        .expire(now, |area| raised.push(area));
    raised.drain(..).for_each(|area| {
        travel::heed(
            &environment.scene().setting,
            &mut population.objects,
            &mut population.router,
            &area,
        )
    });
    let routing = environment.routing_mut();
    let [_, _, _, repair_meter, _] = &mut world.meters;
    world.stats.repairs += repair_meter.spend(|size| routing.repair(simd, size)) as u64;
}
