//! Finding somewhere to get to that is away from a danger.

use glam::{Vec2, Vec3};
use populace_core::{flat, flat_direction};
use populace_meta::Population;

use crate::Scene;
use crate::facts::values::View;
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

impl Scene<'_> {
    /// How far the object `agent` and `row` gets if it walks straight by `offset`, unless it is off the navmesh.
    pub(crate) fn trace_from(
        &self,
        population: &Population,
        agent: usize,
        row: usize,
        offset: Vec3,
    ) -> Option<Vec3> {
        let routing = self.setting.routing;
        let mesh = self.setting.mesh;
        let here = population.objects.position(row);
        let gates = routing.open_gates();
        let size = population.router.corridors[agent].size;
        let passage = routing.passage(&population.objects.journey[row].traveller, size, &gates);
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
}

impl View<'_> {
    /// The place farthest from `danger` that it can walk straight to within some `metres`, outside of any hazard and inside its
    /// zone, and if it can outside the `area` round that danger. Off the navmesh there is no answer.
    pub(crate) fn way_out(&self, danger: Vec3, metres: f32, area: Option<Sector>) -> Option<Vec3> {
        let scene = self.fact_context.scene;
        let population = self.fact_context.population;
        let here = self.position();
        let away = flat(self.away_from(danger)) * metres;
        let ends = TURNS.iter().filter_map(|&turn| {
            let offset = away.rotate(Vec2::from(turn));
            scene.trace_from(
                population,
                self.agent,
                self.row,
                Vec3::new(offset.x, 0.0, offset.y),
            )
        });
        let hazards = self
            .fact_context
            .volumes
            .hazards(scene.definitions, self.sort());
        let zone = self.zone();
        let is_safe = |end: &Vec3| {
            hazards.clone().all(|hazard| !hazard.is_entered(here, *end))
                && zone.is_none_or(|zone| zone.allows(here, *end))
        };
        let is_covered = |end: Vec3| {
            area.is_some_and(|area| {
                area.covers(end - danger, scene.radius(&population.objects, self.row))
            })
        };
        ends.filter(is_safe).min_by_key(|&end| {
            (
                is_covered(end),
                std::cmp::Reverse(end.distance_squared(danger).to_bits()),
            )
        })
    }

    /// The level unit vector that leads straight away from `danger`.
    pub(crate) fn away_from(&self, danger: Vec3) -> Vec3 {
        flat_direction(self.position() - danger)
            .unwrap_or(-self.fact_context.population.objects.facing[self.row])
    }
}
