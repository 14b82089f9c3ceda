//! What the host says of a member: whether a player controls it, and whose fight it takes up.

use bytemuck::{Pod, Zeroable};
use populace_core::{Events, ObjectId, Time};
use populace_meta::routine::relocation;
use populace_meta::{ObjectTables, Objects};
use serde::{Deserialize, Serialize};

use crate::directive::standing;
use crate::facts::write;
use crate::locomotion::teleport;
use crate::squad::Squads;
use crate::tasks::command::Commands;
use crate::{Brains, Scene};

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
pub struct Standing {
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

pub(crate) fn standing(standings: &[Standing], object: ObjectId) -> Standing {
    let place = standings.binary_search_by_key(&object, |it| it.object);
    place.map_or(
        Standing {
            object,
            ..Standing::zeroed()
        },
        |place| standings[place],
    )
}

pub(crate) fn set_standing(
    objects: &Objects,
    squads: &mut Squads,
    standings: &mut Vec<Standing>,
    standing: Standing,
) {
    match standings.binary_search_by_key(&standing.object, |it| it.object) {
        Ok(place) => standings[place] = standing,
        Err(place) => standings.insert(place, standing),
    }
    if let Some(agent) = objects.agent_of(standing.object.index()) {
        write::allegiance(squads, agent).standing = standing;
    }
}

/// Whether a player controls `object`.
pub fn is_player(standings: &[Standing], object: ObjectId) -> bool {
    standing(standings, object).is_player == 1
}

/// Says so.
pub fn set_player(
    objects: &Objects,
    squads: &mut Squads,
    standings: &mut Vec<Standing>,
    object: ObjectId,
    is_controlled: bool,
) {
    if is_player(standings, object) != is_controlled {
        set_standing(
            objects,
            squads,
            standings,
            Standing {
                is_player: is_controlled.into(),
                ..standing(standings, object)
            },
        );
    }
}

/// Sets how a live object of any presence picks among its party's foes.
pub fn set_targeting(
    objects: &Objects,
    squads: &mut Squads,
    standings: &mut Vec<Standing>,
    object: ObjectId,
    targeting: Targeting,
) {
    let (defends, other) = match targeting {
        Targeting::Follow(other) => (0, other),
        Targeting::Defend(other) => (1, other),
    };
    set_standing(
        objects,
        squads,
        standings,
        Standing {
            defends,
            other,
            ..standing(standings, object)
        },
    );
}

/// Gets the object in `row` ready to be suspended for a player. The action that it plays is the host's from now on, and is
/// not cancelled. Its direct orders fail.
pub fn hand_to_player(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    squads: &mut Squads,
    standings: &mut Vec<Standing>,
    commands: &mut Commands,
    row: usize,
    events: &mut Events,
) {
    set_player(objects, squads, standings, objects.id(row), true);
    standing::drop_direct_orders(scene, objects, brains, squads, objects.id(row), events);
    if let Some(agent) = objects.agent_of(row) {
        write::allegiance(squads, agent).mark = brains.contacts[agent][0]
            .if_known()
            .map_or(ObjectId::NULL, |it| it.object);
        for channel in brains.tasks[agent].channels() {
            commands.close(&mut brains.tasks[agent][channel].command);
        }
    }
}

/// Has the AI take over the object in `row`, which has just been resumed, and whose body is `busy` for some time yet.
pub fn hand_to_ai(
    scene: &Scene<'_>,
    tables: &mut ObjectTables<'_>,
    brains: &mut Brains,
    squads: &mut Squads,
    commands: &mut Commands,
    row: usize,
    busy: Time,
    events: &mut Events,
) {
    let objects = &*tables.objects;
    let routing = scene.setting.routing;
    let mesh = scene.setting.mesh;
    let here = objects.position(row);
    let journey = &objects.journey[row];
    let gates = routing.open_gates();
    let passage = routing.passage(
        &journey.traveller,
        mesh.atlas().size_for(scene.radius(objects, row)),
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
    let is_off =
        is_meshed && mesh.nearest(&passage, here, OFF_MESH).is_none() && objects.root(row) == row;
    if let Some(spot) = is_off
        .then(|| mesh.nearest(&passage, here, SOUGHT))
        .flatten()
    {
        let facing = objects.facing[row];
        relocation::teleport(&scene.setting, tables, row, spot.point, facing, events);
        teleport::teleport_body(scene, tables.objects, brains, commands, row);
    }
    standing::move_held_spot(
        scene,
        squads,
        tables.objects.id(row),
        tables.objects.position(row),
    );
    if let Some(agent) = tables.objects.agent_of(row) {
        commands.occupy(agent, [scene.now(), scene.now() + busy]);
    }
}
