//! Props and hazards, for the routine: where an object may be sent, and who must heed a change.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{Column, Cuboid, flat};
use populace_nav::Area;
use populace_nav::mesh::{Escape, Obstacle};

use crate::{Objects, Setting, travel};

/// The most changes that wait to be heeded. Any more make the nearest one larger.
const MOST_CHANGES: usize = 64;
/// Metres by which a way may pass outside an obstacle and still be changed by it.
const MARGIN: f32 = 1.0;
/// Off the navmesh, one who is inside an obstacle looks for a free node within these metres.
const WAY_OUT: f32 = 150.0;
/// A prop that reaches this many metres above a slot is no furniture of that.
const FURNITURE_HEIGHT: f32 = 1.05;

/// A ball in which an obstacle has come.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct ObstacleChange(pub(crate) Area);

/// An empty list of changes.
pub(crate) fn no_changes() -> Column<ObstacleChange> {
    Column::with_capacity(MOST_CHANGES)
}

/// Notes that `obstacle` has come, or has moved to where it is.
pub fn note_obstacle(changes: &mut Column<ObstacleChange>, obstacle: &Obstacle) {
    let (Obstacle::Box(cuboid, _) | Obstacle::Hazard(cuboid, _)) = obstacle else {
        return;
    };
    let centre = cuboid.base + Vec3::Y * cuboid.size.y / 2.0;
    let radius = cuboid.size.length() / 2.0 + MARGIN;
    let growth =
        |ObstacleChange(area): &ObstacleChange| area.centre.distance(centre) + radius - area.radius;
    let is_full = changes.is_full();
    match changes
        .iter_mut()
        .min_by(|a, b| growth(a).total_cmp(&growth(b)))
    {
        Some(nearest) if is_full || growth(nearest) < MARGIN => {
            nearest.0.radius += growth(nearest).max(0.0);
        }
        _ => changes.push(ObstacleChange(Area {
            centre,
            radius,
            factor: 1.0,
        })),
    }
}

/// Whether the object in `row` would be in a solid prop at `place`, or in a hazard that it shuns.
#[inline]
pub fn is_barred(setting: &Setting<'_>, objects: &Objects, row: usize, place: Vec3) -> bool {
    let obstacles = setting.mesh.obstacles();
    !obstacles.is_empty() && obstacles.bar(place, shuns(setting, objects, row))
}

/// Whether the object in `row` would be in a hazard that it shuns at `place`. A slot may lie in a prop, which is then its furniture.
#[inline]
pub(crate) fn is_in_hazard(
    setting: &Setting<'_>,
    objects: &Objects,
    row: usize,
    place: Vec3,
) -> bool {
    let shuns = shuns(setting, objects, row);
    shuns != 0 && setting.mesh.obstacles().is_hazard_at(place, shuns)
}

/// Whether a tall, solid prop stands where one who comes `from` a place gets into `slot`.
#[inline]
pub(crate) fn is_buried(setting: &Setting<'_>, slot: u32, from: Vec3) -> bool {
    let obstacles = setting.mesh.obstacles();
    !obstacles.is_empty() && {
        let (entry, _) = setting.statics.approach(slot, from);
        obstacles.bar(entry, 0)
            && obstacles.bar(entry + Vec3::Y * FURNITURE_HEIGHT - Cuboid::KNEE, 0)
    }
}

#[inline]
fn shuns(setting: &Setting<'_>, objects: &Objects, row: usize) -> u16 {
    let shuns = setting.routing.shuns.get(usize::from(objects.kind[row]));
    shuns.copied().unwrap_or(0)
}

/// Where the object in `row` comes out of the hazard that it stands in, by the shortest walk that it need not `avoid`, and goes on by
/// `clearance` metres.
pub(crate) fn exit_from_hazard(
    setting: &Setting<'_>,
    objects: &Objects,
    row: usize,
    clearance: f32,
    avoid: Area,
) -> Option<Vec3> {
    let mesh = setting.mesh;
    let mut traveller = travel::traveller(setting, objects, row);
    traveller.avoid = avoid;
    let gates = setting.routing.open_gates();
    let passage = setting.routing.passage(&traveller, traveller.size, &gates);
    let from = mesh.nearest(&passage, objects.position(row), MARGIN)?;
    Some(Escape::find(mesh, &passage, from)?.beyond(mesh, &passage, clearance))
}

/// The nearest place to `place` that is in no solid prop, and unless it `may_be_hazardous` in no hazard of the object in `row`.
pub fn way_out(
    setting: &Setting<'_>,
    objects: &Objects,
    row: usize,
    place: Vec3,
    may_be_hazardous: bool,
) -> Option<Vec3> {
    let traveller = travel::traveller(setting, objects, row);
    let gates = setting.routing.open_gates();
    let mut passage = setting.routing.passage(&traveller, traveller.size, &gates);
    if may_be_hazardous {
        passage.shuns = 0;
    }
    if setting.network.is_on_mesh(place) {
        let spot = setting.mesh.nearest_refuge(&passage, place);
        return spot.map(|spot| spot.point);
    }
    let positions = setting.network.positions();
    let from = objects.journey[row].shore();
    let is_free = |node: u32| {
        !setting
            .mesh
            .obstacles()
            .bar(positions[node as usize], passage.shuns)
            && setting.routing.may_visit(&traveller, from, node)
    };
    let near = setting
        .network
        .around(place, WAY_OUT)
        .filter(|&node| is_free(node));
    let distance = |point: &Vec3| flat(*point - place).length_squared().to_bits();
    near.map(|node| positions[node as usize])
        .min_by_key(distance)
}
