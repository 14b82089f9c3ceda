//! Keeping the obstacles of the navmesh up to date with the world's props, areas and hazards.

use std::sync::Arc;

use populace_agent::tactical::hazard::HazardKinds;
use populace_agent::tactical::volume;
use populace_meta::travel::obstacles;
use populace_nav::Corridor;
use populace_nav::mesh::{Navmesh, Obstacle, ObstacleKey};

use crate::world::{Environment, Tables};

/// Puts `obstacle` in the place of the one with this `key`, and has the `corridors` follow.
fn set_obstacle(
    mesh: &mut Navmesh,
    corridors: &mut [Corridor],
    key: ObstacleKey,
    obstacle: Option<Obstacle>,
) {
    let recuts = mesh.set_obstacle(key, obstacle);
    if !recuts.is_empty() {
        corridors
            .iter_mut()
            .for_each(|corridor| corridor.follow_recuts(recuts));
    }
}

/// Makes the obstacles whose keys come from `key_of` just those that are `wanted`, whose ids ascend. Calls `note` for each that changes.
fn follow(
    mesh: &mut Navmesh,
    corridors: &mut [Corridor],
    key_of: fn(u64) -> ObstacleKey,
    wanted: impl Iterator<Item = (u64, Obstacle)>,
    mut note: impl FnMut(Option<Obstacle>),
) {
    let last = key_of(u64::MAX);
    let mut wanted = wanted
        .map(|(id, obstacle)| (key_of(id), obstacle))
        .peekable();
    let mut place = mesh.obstacles().place_of(key_of(0));
    loop {
        let present = mesh.obstacles().nth(place).filter(|&(key, _)| key <= last);
        let next = wanted.next_if(|&(key, _)| present.is_none_or(|(present, _)| key <= present));
        let Some((key, _)) = next.or(present) else {
            return;
        };
        if next != present {
            let obstacle = next.map(|(_, obstacle)| obstacle);
            set_obstacle(mesh, corridors, key, obstacle);
            note(obstacle);
        }
        place += usize::from(next.is_some());
    }
}

/// Whether those who move have seen the obstacles that are about to be set.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Obstacles {
    /// They have not, and must heed them.
    New,
    /// They have, before the save that has just been loaded.
    Known,
}

impl Tables {
    /// Puts `obstacle` in the place of that of the prop in `row`.
    pub(crate) fn set_prop_obstacle(&mut self, row: usize, obstacle: Option<Obstacle>) {
        let mesh = &mut self.environment.resident_mut().mesh;
        set_obstacle(
            mesh,
            &mut self.population.corridors,
            ObstacleKey::Prop(row as u32),
            obstacle,
        );
        self.environment.routing_mut().note_obstacle();
        if let Some(obstacle) = obstacle {
            obstacles::note_obstacle(&mut self.population.obstacle_changes, &obstacle);
        }
    }

    /// Makes the navmesh follow the areas of the network.
    pub(crate) fn follow_areas(&mut self, news: Obstacles) {
        let Environment {
            routing, resident, ..
        } = &mut self.environment;
        let mesh = &mut Arc::get_mut(resident).expect("no load is being tried").mesh;
        let corridors = if news == Obstacles::New {
            &mut self.population.corridors[..]
        } else {
            &mut []
        };
        let areas = routing
            .changes()
            .areas_by_id()
            .map(|(id, area)| (id.into(), Obstacle::Ball(area)));
        follow(mesh, corridors, ObstacleKey::Area, areas, |_| {});
    }

    /// Makes it follow the volumes that are hazards, and the routine those that are zones, if any has changed since the last call.
    pub(crate) fn follow_volumes(&mut self, news: Obstacles) {
        let volumes = &mut self.agents.knowledge.volumes;
        if !volumes.take_news() {
            return;
        }
        let Environment {
            routing,
            resident,
            content,
            ..
        } = &mut self.environment;
        let mesh = &mut Arc::get_mut(resident).expect("no load is being tried").mesh;
        let routing = Arc::get_mut(routing).expect("no load is being tried");
        let definitions = &content.0.definitions;
        volume::list_bounds(
            definitions,
            volumes,
            &self.agents.postings,
            &mut self.population.places.bounds,
        );
        let kinds = HazardKinds::of(definitions, volumes);
        kinds.list_shunned(definitions, &mut routing.shuns);
        let population = &mut *self.population;
        let corridors = if news == Obstacles::New {
            &mut population.corridors[..]
        } else {
            &mut []
        };
        let hazards = volumes.all().iter().filter_map(|volume| {
            Some((
                volume.id.into(),
                Obstacle::Hazard(volume.cuboid, kinds.bit(volume)?),
            ))
        });
        follow(mesh, corridors, ObstacleKey::Hazard, hazards, |obstacle| {
            if news == Obstacles::New {
                routing.note_obstacle();
                obstacle.iter().for_each(|obstacle| {
                    obstacles::note_obstacle(&mut population.obstacle_changes, obstacle)
                });
            }
        });
    }
}
