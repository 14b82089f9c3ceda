//! Tokens, which limit how many do something at once.

use glam::Vec3;
use populace_core::{Claims, Metres, Name, ObjectId, Reader, Value};
use populace_meta::Objects;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::squad::Squads;
use crate::{AgentDefinitions, Brains, Scene};

/// A fight with one player and their companions may spread over this many times a token's `within`.
const PARTY_SPREAD: f32 = 8.0;

/// Who shares the tokens of one kind.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Per {
    #[default]
    World,
    Faction,
    /// Those of one faction who have one target.
    Target,
}

/// A kind of token.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename = "token", deny_unknown_fields)]
pub struct Token {
    /// Its name.
    #[serde(skip)]
    pub name: Name,
    /// How many there are.
    count: u16,
    /// Who shares the `count`.
    #[serde(default)]
    per: Per,
    /// Fights that are more than this many metres apart each have `count` tokens.
    within: Option<Metres>,
}

impl Token {
    /// Reads one that is a count or a table. If that has problems there are none of it.
    pub fn load(reader: &mut Reader<'_>, name: Name, value: &Value<'_>) -> Self {
        let token = match value.get_ref().is_table() {
            true => reader.read(value),
            false => reader.read(value).map(|count| Self {
                count,
                ..Self::default()
            }),
        };
        Self {
            name,
            ..token.unwrap_or_default()
        }
    }

    /// Whether all NPCs share one `count`, wherever they are.
    fn is_global(&self) -> bool {
        self.per == Per::World && self.within.is_none()
    }

    /// How many can be held in the whole world.
    pub(crate) fn room(&self) -> u16 {
        if self.is_global() {
            self.count
        } else {
            u16::MAX
        }
    }
}

/// Notes in a task with whom it would share the kind of token with this `number`.
pub fn note_sharers(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    agent: usize,
    channel: usize,
    number: usize,
) {
    let token = scene.definitions.tokens[number];
    if token.is_global() {
        return;
    }
    let target = brains.contacts[agent][0]
        .if_known()
        .map_or(0, |target| target.object.index() as u32 + 1);
    let side = scene.agent_type(objects, brains.object[agent].index()).side;
    let task = &mut brains.tasks[agent][channel];
    task.set_token_target(match token.per {
        Per::World | Per::Faction => 0,
        Per::Target => target,
    });
    task.item = match token.per {
        Per::World => Name::default(),
        Per::Faction | Per::Target => side,
    };
}

/// Whether the sharers that [`note_sharers`] has noted in a task have left a token of the kind with this `number`.
pub fn has_token_left(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    squads: &Squads,
    claims: &Claims,
    agent: usize,
    channel: usize,
    number: usize,
) -> bool {
    let token = scene.definitions.tokens[number];
    if token.is_global() {
        return true;
    }
    let held_anywhere = usize::from(token.room()) - claims.room(number);
    if held_anywhere < token.count.into() {
        return true;
    }
    let own_task = &brains.tasks[agent][channel];
    let own_place = objects.position(brains.object[agent].index());
    let own_fight = place_of_fight(objects, brains, agent);
    let own_opponent = opponent(objects, brains, squads, agent);
    let is_rival = |other: usize| {
        token.within.is_none_or(|within| {
            let fight = place_of_fight(objects, brains, other);
            let has_same_opponent =
                !own_opponent.is_null() && opponent(objects, brains, squads, other) == own_opponent;
            // The other side of the same fight has its targets where this one stands.
            fight.distance(own_fight).min(fight.distance(own_place)) <= within.0
                || (has_same_opponent && fight.distance(own_fight) <= PARTY_SPREAD * within.0)
        })
    };
    let all = brains
        .tasks
        .iter()
        .enumerate()
        .flat_map(|(other, tasks)| tasks.iter().map(move |task| (other, task)));
    let held = all.filter(|&(other, task)| {
        task.claim.thing() == Some(number)
            && task.token_target() == own_task.token_target()
            && task.item == own_task.item
            && is_rival(other)
    });
    held.count() < token.count.into()
}

/// The target of the NPC `agent`, or the player whose companion that is.
fn opponent(objects: &Objects, brains: &Brains, squads: &Squads, agent: usize) -> ObjectId {
    let Some(target) = brains.contacts[agent][0].if_known() else {
        return ObjectId::NULL;
    };
    let target_agent = objects
        .ids
        .row(target.object)
        .and_then(|row| objects.agent_of(row));
    let allegiance = target_agent.map(|agent| &squads.duties[agent].allegiance);
    allegiance
        .filter(|it| it.is_member == 1 && !it.player.is_null())
        .map_or(target.object, |it| it.player)
}

/// Where the fight of the NPC `agent` is: at its target, or else at what it suspects, or else where it stands.
fn place_of_fight(objects: &Objects, brains: &Brains, agent: usize) -> Vec3 {
    let target = brains.contacts[agent][0]
        .if_known()
        .map(|target| target.position);
    target
        .or(brains.alert[agent].interest())
        .unwrap_or_else(|| objects.position(brains.object[agent].index()))
}

/// How many hold a token of the kind with this number.
pub fn tokens_held(definitions: &AgentDefinitions, claims: &Claims, token: usize) -> usize {
    usize::from(definitions.tokens[token].room()) - claims.room(token)
}
