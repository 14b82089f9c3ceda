//! Parties: groups whose members support a player. A member takes no target by its own senses. It is told of those that the
//! party has a quarrel with, and of no others.

pub mod control;
pub mod leash;

use bytemuck::{Pod, Zeroable};
pub(crate) use control::Standing;
pub use control::Targeting;
use populace_core::schema::allow_steps;
use populace_core::{Events, ObjectId, PlayDuration, SECOND, Tickets, Time, Within};
use populace_meta::{Eye, ObjectTables, Objects, group};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::directive::standing;
use crate::facts::write;
use crate::perception::contact::{CONTACTS, Contact};
use crate::perception::rays::RayQuestion;
use crate::squad::Squads;
use crate::tasks::command::Commands;
use crate::{Brains, Knowledge, Scene};

/// What it adds to the threat of the one that a member's targeting picks.
pub(crate) const WANTED: f32 = 500.0;

/// A party stays in combat for this long after its last attacker, who may only have lost sight of it for a moment.
const LULL: Time = 3 * SECOND / 2;

/// One that is moved up must land well inside it.
type Leash = Within<10, 50_000>;

/// The `party` table of a type, which makes it a member.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename = "party", default, deny_unknown_fields)]
#[schemars(transform = allow_steps)]
pub struct PartyRules {
    /// How far it may fall behind its player, out of combat (30).
    leash: Leash,
    /// How far it may fall behind its player in combat (60).
    combat_leash: Leash,
    /// How long damage counts as a reason to fight (6 s).
    grudge: PlayDuration,
}

impl Default for PartyRules {
    fn default() -> Self {
        Self {
            leash: Within(30.0),
            combat_leash: Within(60.0),
            grudge: PlayDuration(6 * SECOND),
        }
    }
}

/// What parties know of one agent, whether or not it is in one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Allegiance {
    pub(crate) standing: Standing,
    /// When it last dealt or took damage, or zero. While its party fights on after that, this is now.
    pub(crate) harmed_at: Time,
    /// When its party last had an attacker, or zero.
    attacked_at: Time,
    /// The last player who attacked it, and when; and for a player, whom that attacked last.
    pub(crate) marked_by: ObjectId,
    pub(crate) marked_at: Time,
    pub(crate) mark: ObjectId,
    /// For one that is no player, the last player or member of a party that it has harmed, and when.
    pub(crate) victim: ObjectId,
    pub(crate) struck_at: Time,
    /// For a member, the nearest of its party that a player controls; and the foe that its targeting picks.
    pub(crate) player: ObjectId,
    pub(crate) wanted: ObjectId,
    /// Each is 1 if it is so.
    pub(crate) is_member: u16,
    pub(crate) is_foe: u16,
    pub(crate) is_in_combat: u16,
    pub(crate) is_provoked: u16,
}

impl Allegiance {
    pub(crate) fn is_valid(&self, now: Time) -> bool {
        [
            self.harmed_at,
            self.attacked_at,
            self.marked_at,
            self.struck_at,
        ]
        .iter()
        .all(|&time| time <= now.max(1))
    }
}

/// One that has a target, has done harm, or that a player has attacked; with the banners of that target, its victim and that player.
pub(crate) struct Fighter {
    agent: usize,
    attacks: Option<ObjectId>,
    has_struck: Option<ObjectId>,
    marked_by: Option<ObjectId>,
}

/// What all of one party have in common: its leader, or itself if it is alone.
#[inline]
fn banner(objects: &Objects, object: ObjectId) -> Option<ObjectId> {
    let leader = objects.leader[objects.ids.row(object)?];
    Some(if leader.is_null() { object } else { leader })
}

/// The agents of the object in `row`, and of the living who are in its group.
fn agents_with(objects: &Objects, row: usize) -> impl Iterator<Item = usize> + '_ {
    let rows = [row]
        .into_iter()
        .chain(group::group_mates(objects, row).filter(|&row| objects.health[row] > 0.0));
    rows.filter_map(|row| objects.agent_of(row))
}

/// The target of the object `agent`. That of a player is whom it attacked last.
fn quarry(brains: &Brains, squads: &Squads, agent: usize) -> ObjectId {
    let own = &squads.duties[agent].allegiance;
    match brains.contacts[agent][0].if_known() {
        _ if own.standing.is_player == 1 => own.mark,
        target => target.map_or(ObjectId::NULL, |target| target.object),
    }
}

/// Whether the NPC `agent` has a target, or has struck or been marked by someone.
fn is_fighting(brains: &Brains, squads: &Squads, agent: usize) -> bool {
    let own = &squads.duties[agent].allegiance;
    own.marked_at > 0 || own.struck_at > 0 || brains.contacts[agent][0].known == 1
}

/// Whether [`review_parties`] has to look at the NPC `agent`.
#[inline]
pub(crate) fn is_concerned(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    squads: &Squads,
    agent: usize,
) -> bool {
    let own = &squads.duties[agent].allegiance;
    let agent_type = scene.agent_type(objects, brains.object[agent].index());
    agent_type.party.is_some()
        || own.is_member == 1
        || own.is_foe == 1
        || is_fighting(brains, squads, agent)
}

/// Tells each member whom it follows and whom it may attack, and moves up those that are left behind.
pub fn review_parties(
    scene: &Scene<'_>,
    tables: &mut ObjectTables<'_>,
    viewers: &[Eye],
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    rays: &mut Tickets<RayQuestion>,
    commands: &mut Commands,
    active: &[u32],
    events: &mut Events,
) {
    let objects = &*tables.objects;
    let mut members = std::mem::take(&mut knowledge.squads.scratch);
    let mut fighters = std::mem::take(&mut knowledge.squads.fighters);
    members.clear();
    for agent in active.iter().map(|&agent| agent as usize) {
        let is_member = scene
            .agent_type(objects, brains.object[agent].index())
            .party
            .is_some();
        write::allegiance(&mut knowledge.squads, agent).is_member = is_member.into();
        write::allegiance(&mut knowledge.squads, agent).is_foe = 0;
        members.extend(is_member.then_some(agent));
    }
    fighters.clear();
    let fights = |&agent: &usize| {
        is_fighting(brains, &knowledge.squads, agent)
            && objects.health[brains.object[agent].index()] > 0.0
    };
    let fighter = |agent: usize| {
        let own = &knowledge.squads.duties[agent].allegiance;
        let agent_type = scene.agent_type(objects, brains.object[agent].index());
        let attacks = (own.standing.is_player == 0 && !agent_type.is_harmless)
            .then(|| banner(objects, quarry(brains, &knowledge.squads, agent)));
        Fighter {
            agent,
            attacks: attacks.flatten(),
            has_struck: banner(objects, own.victim),
            marked_by: banner(objects, own.marked_by),
        }
    };
    if !members.is_empty() {
        let agents = active.iter().map(|&agent| agent as usize);
        fighters.extend(agents.filter(fights).map(fighter));
    }
    // Most fights are none of a party's business.
    let is_party = |of| {
        members
            .iter()
            .any(|&member| banner(objects, brains.object[member]) == of)
    };
    fighters.retain(|fighter| {
        [fighter.attacks, fighter.has_struck, fighter.marked_by]
            .into_iter()
            .any(is_party)
    });
    for &agent in &members {
        review_member(
            scene,
            tables.objects,
            brains,
            &mut knowledge.squads,
            rays,
            agent,
            &fighters,
        );
        leash::review_leash(
            scene, tables, viewers, brains, knowledge, commands, agent, events,
        );
    }
    knowledge.squads.scratch = members;
    knowledge.squads.fighters = fighters;
}

fn review_member(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    squads: &mut Squads,
    rays: &mut Tickets<RayQuestion>,
    agent: usize,
    fighters: &[Fighter],
) {
    let object = brains.object[agent];
    let now = scene.now();
    let row = object.index();
    let here = objects.position(object.index());
    let own = banner(objects, object);
    let Some(rules) = scene.agent_type(objects, row).party else {
        return;
    };
    let of = |agent: usize| &squads.duties[agent].allegiance;
    let is_recent = |time: Time| time > 0 && now < time + rules.grudge.0;
    let distance = |agent: usize| {
        objects
            .position(brains.object[agent].index())
            .distance(here)
    };

    // A stray shot from a neutral starts no quarrel.
    let attacks_party = |other: &Fighter| {
        other.attacks == own
            || (other.has_struck == own
                && is_recent(of(other.agent).struck_at)
                && scene.is_hostile(objects, brains.object[other.agent].index(), row))
    };
    let outsiders = fighters
        .iter()
        .filter(|other| attacks_party(other) || other.marked_by == own)
        .filter(|other| {
            !scene.are_allies(objects, row, brains.object[other.agent].index())
                && other.agent != agent
        });
    let is_attacked = outsiders.clone().any(attacks_party);
    let is_provoked = agents_with(objects, row).any(|member| is_recent(of(member).harmed_at));
    let players = agents_with(objects, row).filter(|&member| of(member).standing.is_player == 1);
    let player = players
        .min_by_key(|&member| distance(member).to_bits())
        .map(|member| brains.object[member]);
    let foes = outsiders
        .filter(|other| {
            (is_provoked && attacks_party(other))
                || (other.marked_by == own && is_recent(of(other.agent).marked_at))
        })
        .map(|other| other.agent);

    let (ordered, ward) = standing::ordered_target(scene, squads, object);
    let (defends, other) = ward.map_or(of(agent).standing.targeting(), |ward| (true, ward));
    let other = if other.is_null() {
        player.unwrap_or(object)
    } else {
        other
    };
    let followed = objects
        .ids
        .row(other)
        .and_then(|row| objects.agent_of(row))
        .map(|agent| quarry(brains, squads, agent));
    let is_wanted = |&foe: &usize| {
        if defends {
            quarry(brains, squads, foe) == other
        } else {
            Some(brains.object[foe]) == followed
        }
    };
    let wanted = foes.clone().filter(is_wanted).min_by_key(|&foe| {
        (
            brains.object[foe] != of(agent).wanted,
            distance(foe).to_bits(),
        )
    });

    // The one that it is ordered against, the one that it wants, the one that it has, and then the nearest.
    let ordered = ordered.and_then(|it| objects.agent_of(scene.hostile(objects, row, it)?));
    let rank = |foe: usize| {
        (
            Some(foe) != ordered,
            Some(foe) != wanted,
            brains.object[foe] != quarry(brains, squads, agent),
            distance(foe).to_bits(),
            foe,
        )
    };
    let mut best = [None; CONTACTS];
    let all = foes.filter(|&foe| Some(foe) != ordered).chain(ordered);
    if objects.decides(row) {
        for rank in all.map(rank) {
            if let Some(place) = best
                .iter()
                .position(|other| other.is_none_or(|other| rank < other))
            {
                best[place..].rotate_right(1);
                best[place] = Some(rank);
            }
        }
    }
    let picked = best.map(|rank| rank.map(|(.., foe)| foe));

    let wanted = wanted.map_or(ObjectId::NULL, |foe| brains.object[foe]);
    let before = write::allegiance(squads, agent).wanted;
    let own = write::allegiance(squads, agent);
    if is_attacked {
        own.attacked_at = now.max(1);
    }
    own.is_in_combat = (own.attacked_at > 0 && now < own.attacked_at + LULL).into();
    own.is_provoked = is_provoked.into();
    own.player = player.unwrap_or_default();
    own.wanted = wanted;
    own.harmed_at = if is_attacked && is_provoked {
        now
    } else {
        own.harmed_at
    };
    brains.awake[agent] |= u8::from(before != wanted && objects.decides(row));
    tell_of(scene, objects, brains, squads, rays, agent, picked);
}

/// Has the member `agent` know where the agents `foes` are, and forget all others.
fn tell_of(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    squads: &mut Squads,
    rays: &mut Tickets<RayQuestion>,
    agent: usize,
    foes: [Option<usize>; CONTACTS],
) {
    let now = scene.now();
    let ids = foes.map(|foe| foe.map(|foe| brains.object[foe]));
    let contacts = &mut brains.contacts[agent];
    let before = contacts[0].object;
    for contact in contacts
        .iter_mut()
        .filter(|it| !it.object.is_null() && !ids.contains(&Some(it.object)))
    {
        rays.close(std::mem::replace(contact, Contact::zeroed()).ray);
    }
    for (foe, object) in foes
        .into_iter()
        .zip(ids)
        .filter_map(|(foe, object)| foe.zip(object))
    {
        let place = [object, ObjectId::NULL]
            .into_iter()
            .find_map(|it| contacts.iter().position(|other| other.object == it));
        let Some(contact) = place.map(|place| &mut contacts[place]) else {
            continue;
        };
        contact.sighted_at = if contact.known == 0 {
            now
        } else {
            contact.sighted_at
        };
        contact.object = object;
        contact.known = 1;
        contact.seen_at = now;
        contact.position = objects.position(object.index());
        contact.aim = scene.eye(objects, object.index());
        squads.duties[foe].allegiance.is_foe = 1;
    }
    if contacts[0].known == 0
        && let Some(first) = contacts.iter().position(|it| Some(it.object) == ids[0])
    {
        contacts.swap(0, first);
    }
    brains.awake[agent] |= u8::from(contacts[0].object != before);
    if contacts[0].known == 1 {
        brains.alert[agent].fight(now, now)
    } else {
        brains.alert[agent].calm(now)
    }
}
