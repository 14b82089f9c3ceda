//! Finding somewhere to get to that is away from a danger.

use glam::{Vec2, Vec3};
use populace_core::{flat, flat_direction};
use populace_meta::Objects;

use crate::Scene;
use crate::facts::values::View;
use crate::facts::zone;
use crate::perception::sector::Sector;

/// The ways that are tried, as turns from straight away.
const TURNS: [[f32; 2]; 7] = [
    [1.0, 0.0],
    [0.8, 0.6],
    [0.8, -0.6],
    [0.28, 0.96],
    [0.28, -0.96],
    [-0.28, 0.96],
    [-0.28, -0.96],
];

/// A body that leaps skids on, so a leap that a wall cuts short ends this many metres before that.
const SKID: f32 = 0.8;

/// How far the object in `row` gets if it walks straight by `offset`, unless it is off the navmesh.
pub(crate) fn trace_from(
    scene: &Scene<'_>,
    objects: &Objects,
    row: usize,
    offset: Vec3,
) -> Option<Vec3> {
    let routing = scene.setting.routing;
    let mesh = scene.setting.mesh;
    let here = objects.position(row);
    let gates = routing.open_gates();
    let size = scene.mesh_size(objects, row);
    let passage = routing.passage(&objects.journey[row].traveller, size, &gates);
    Some(
        mesh.trace(
            &passage,
            mesh.nearest(&passage, here, 1.0)?,
            flat(here + offset),
        )
        .end
        .point,
    )
}

/// The place farthest from `danger` that it can walk straight to within some `metres`, outside of any hazard and inside its
/// zone, and if it can outside the `area` round that danger. Off the navmesh there is no answer.
pub(crate) fn way_out(
    view: &View<'_>,
    danger: Vec3,
    metres: f32,
    area: Option<Sector>,
) -> Option<Vec3> {
    let scene = view.fact_context.scene;
    let objects = view.fact_context.objects;
    let here = view.position();
    let away = flat(away_from(view, danger)) * metres;
    let ends = TURNS.iter().filter_map(|&turn| {
        let offset = away.rotate(Vec2::from(turn));
        let end = trace_from(scene, objects, view.row, Vec3::new(offset.x, 0.0, offset.y))?;
        let length = flat(end - here).length();
        let skid = if length < 0.99 * metres { SKID } else { 0.0 };
        Some(end.move_towards(here, skid.min(length / 2.0)))
    });
    let volumes = view.fact_context.volumes;
    let zone = zone::zone(view);
    let is_safe = |end: &Vec3| {
        !volumes.leads_into_hazard(scene.definitions, view.sort(), here, *end)
            && zone.is_none_or(|zone| zone.allows(here, *end))
    };
    let is_covered = |end: Vec3| {
        area.is_some_and(|area| area.covers(end - danger, scene.radius(objects, view.row)))
    };
    ends.filter(is_safe).min_by_key(|&end| {
        (
            is_covered(end),
            std::cmp::Reverse(end.distance_squared(danger).to_bits()),
        )
    })
}

/// The level unit vector that leads straight away from `danger`.
pub(crate) fn away_from(view: &View<'_>, danger: Vec3) -> Vec3 {
    flat_direction(view.position() - danger).unwrap_or(-view.fact_context.objects.facing[view.row])
}
