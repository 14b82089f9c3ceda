//! What the host says of a member: whether a player controls it, and whose fight it takes up.

use bytemuck::{Pod, Zeroable};
use populace_core::{Events, ObjectId, Time};
use populace_meta::Population;
use serde::{Deserialize, Serialize};

use crate::{Agents, Scene};

/// A body this many metres from the navmesh is off it, and one within `SOUGHT` is put back.
const OFF_MESH: f32 = 0.4;
const SOUGHT: f32 = 50.0;

/// Which of its party's foes a member goes for. Null stands for the nearest that a player controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Targeting {
    /// The target of this character. The default is to follow a player's.
    Follow(ObjectId),
    /// The nearest of those who target this character.
    Defend(ObjectId),
}

/// That, for one object of any presence. All zeros is the default.
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Standing {
    pub(crate) object: ObjectId,
    other: ObjectId,
    defends: u32,
    pub(crate) is_player: u32,
}

impl Standing {
    /// Whether it defends, and whom its targeting is about.
    pub(super) fn targeting(&self) -> (bool, ObjectId) {
        (self.defends == 1, self.other)
    }
}

impl Agents {
    pub(crate) fn standing(&self, object: ObjectId) -> Standing {
        let place = self.standings.binary_search_by_key(&object, |it| it.object);
        place.map_or(
            Standing {
                object,
                ..Standing::zeroed()
            },
            |place| self.standings[place],
        )
    }

    pub(crate) fn set_standing(&mut self, population: &Population, standing: Standing) {
        match self
            .standings
            .binary_search_by_key(&standing.object, |it| it.object)
        {
            Ok(place) => self.standings[place] = standing,
            Err(place) => self.standings.insert(place, standing),
        }
        if let Some(agent) = population.objects.agent_of(standing.object.index()) {
            self.allegiance(agent).standing = standing;
        }
    }

    /// Whether a player controls `object`.
    pub fn is_player(&self, object: ObjectId) -> bool {
        self.standing(object).is_player == 1
    }

    /// Says so.
    pub fn set_player(&mut self, population: &Population, object: ObjectId, is_player: bool) {
        if self.is_player(object) != is_player {
            self.set_standing(
                population,
                Standing {
                    is_player: is_player.into(),
                    ..self.standing(object)
                },
            );
        }
    }

    /// Sets how a live object of any presence picks among its party's foes.
    pub fn set_targeting(
        &mut self,
        population: &Population,
        object: ObjectId,
        targeting: Targeting,
    ) {
        let (defends, other) = match targeting {
            Targeting::Follow(other) => (0, other),
            Targeting::Defend(other) => (1, other),
        };
        self.set_standing(
            population,
            Standing {
                defends,
                other,
                ..self.standing(object)
            },
        );
    }

    /// Gets the object in `row` ready to be suspended for a player. The action that it plays is the host's from now on, and is
    /// not cancelled. Its direct orders fail.
    pub fn hand_to_player(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        row: usize,
        events: &mut Events,
    ) {
        self.set_player(population, population.id(row), true);
        self.drop_direct_orders(scene, population, population.id(row), events);
        if let Some(agent) = population.objects.agent_of(row) {
            self.allegiance(agent).mark = self.brains.contacts[agent][0]
                .if_known()
                .map_or(ObjectId::NULL, |it| it.object);
            for channel in self.brains.tasks[agent].channels() {
                self.commands
                    .close(&mut self.brains.tasks[agent][channel].command);
            }
        }
    }

    /// Has the AI take over the object in `row`, which has just been resumed, and whose body is `busy` for some time yet.
    pub fn hand_to_ai(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        row: usize,
        busy: Time,
        events: &mut Events,
    ) {
        let routing = scene.setting.routing;
        let mesh = scene.setting.mesh;
        let here = population.objects.position(row);
        let journey = &population.objects.journey[row];
        let gates = routing.open_gates();
        let passage = routing.passage(
            &journey.traveller,
            mesh.atlas()
                .size_for(scene.radius(&population.objects, row)),
            &gates,
        );
        // Ground that has only a network is no place to be rescued from.
        let is_meshed = mesh
            .nearest(
                &passage,
                routing.network().positions()[journey.node as usize],
                1.5,
            )
            .is_some();
        let is_off = is_meshed
            && mesh.nearest(&passage, here, OFF_MESH).is_none()
            && population.objects.root(row) == row;
        if let Some(spot) = is_off
            .then(|| mesh.nearest(&passage, here, SOUGHT))
            .flatten()
        {
            population.teleport(
                &scene.setting,
                row,
                spot.point,
                population.objects.facing[row],
                events,
            );
            self.teleport_body(scene, population, row);
        }
        self.move_held_spot(scene, population.id(row), population.objects.position(row));
        if let Some(agent) = population.objects.agent_of(row) {
            self.commands
                .occupy(agent, [scene.now(), scene.now() + busy]);
        }
    }
}
