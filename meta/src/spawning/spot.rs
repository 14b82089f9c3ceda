//! Where a spawner puts what it makes.

use glam::{Vec2, Vec3};
use populace_core::{Random, flat};
use populace_nav::Traveller;

use crate::spawning::spawner::Spawner;
use crate::{Cells, Objects, Setting, Spawners, density};

/// How many spots are tried for an object, and how many of the objects made before it the best spot
/// keeps away from.
const SPOTS: usize = 6;
const NEIGHBOURS: usize = 12;
/// When no tried spot has room: how many cells that have room are searched, and with how many spots
/// each.
const CELLS: usize = 64;
const SPOTS_PER_CELL: usize = 16;

/// Where the object of a spawn slot, which is of the type `kind`, is made. Of a few spots, it is the farthest from those who
/// were made before. Unless it `is_exempt`, the spot is in a cell that has room, if the spawner's radius has any.
pub(crate) fn spot_for(
    setting: &Setting<'_>,
    objects: &Objects,
    cells: &Cells,
    spawners: &Spawners,
    spawner: &Spawner,
    spawn_slot: usize,
    kind: u16,
    is_exempt: bool,
) -> Vec3 {
    let routing = setting.routing;
    let object_type = &setting.rules.object_types[usize::from(kind)];
    let radius = if spawner.radius > 0.0 {
        spawner.radius
    } else {
        setting.rules.spawners[spawner.kind as usize].radius
    };
    let centre = spawner.position;
    let traveller = &Traveller::new(object_type.profile, object_type.passes);
    let node = routing.nearest(object_type.profile, centre);
    let mut random = Random::new(
        objects.seed ^ spawner.key,
        setting.clocks.play.wrapping_add(spawn_slot as u64),
    );
    let mut spot_in = |[low, high]: [Vec2; 2]| {
        let point = Vec3::new(
            random.between(low.x, high.x),
            centre.y,
            random.between(low.y, high.y),
        );
        let spot = routing
            .floor_spot(traveller, node, point)
            .or_else(|| routing.spot_on_link(traveller, node, point, &mut random))?;
        (flat(spot - centre).length() <= radius && density::is_under_one_roof(cells, centre, spot))
            .then_some(spot)
    };
    let first = spawner
        .spawn_slots()
        .start
        .max(spawn_slot.saturating_sub(NEIGHBOURS));
    let others = spawners.spawn_slots[first..spawn_slot]
        .iter()
        .filter_map(|earlier| objects.ids.row(earlier.object));
    let clearance = |spot: &Vec3| {
        others
            .clone()
            .map(|row| objects.position(row).distance_squared(*spot).to_bits())
            .min()
    };
    let has_room = |spot: &Vec3| {
        let [crowd, cap] = cells.count(*spot);
        is_exempt || crowd < cap
    };

    // Of spots that are alike the last wins, so the first object stands at the marker itself.
    let tried = [(); SPOTS].map(|()| spot_in([flat(centre) - radius, flat(centre) + radius]));
    let is_first = others.clone().next().is_none();
    let spots = || {
        tried
            .into_iter()
            .flatten()
            .chain(is_first.then_some(centre))
    };
    let in_other_cell = || {
        let cells = cells.with_room(flat(centre), radius).take(CELLS);
        cells
            .flat_map(|corners| [corners; SPOTS_PER_CELL])
            .filter_map(spot_in)
            .filter(has_room)
            .take(SPOTS)
            .max_by_key(clearance)
    };
    let with_room = spots()
        .filter(has_room)
        .max_by_key(clearance)
        .or_else(in_other_cell)
        .or(has_room(&centre).then_some(centre));
    with_room
        .or_else(|| spots().max_by_key(clearance))
        .unwrap_or(centre)
}
