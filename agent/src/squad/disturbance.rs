//! Disturbances. All of one side whose attention is caught at one place share one, and are handed roles in it.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{
    Cause, Condition, Event, EventKind, Events, Metres, NONE, Name, ObjectId, PlayDuration, SECOND,
    Time, Within,
};
use populace_meta::{Objects, Places};
use populace_planner::Score;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::facts::values::FactContext;
use crate::squad::Squads;
use crate::{AlertLevel, Brains, Knowledge, Scene};

/// The most at once. One more waits until there is room.
pub(crate) const MOST_DISTURBANCES: usize = 64;

/// The `[disturbances]` table of content.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename = "disturbances", default, deny_unknown_fields)]
pub struct DisturbanceRules {
    /// How long others can join before roles are handed out (1.5 s).
    gathers: PlayDuration,
    /// How near two must be, to be one (10).
    merges: Metres,
    /// How long one lasts at most (90 s).
    lasts: PlayDuration,
}

impl Default for DisturbanceRules {
    fn default() -> Self {
        Self {
            gathers: PlayDuration(3 * SECOND / 2),
            merges: Within(10.0),
            lasts: PlayDuration(90 * SECOND),
        }
    }
}

/// A part to play in a disturbance.
pub(crate) struct Role {
    pub(crate) name: Name,
    /// The value of the fact `role` for its holders.
    pub(crate) word: f32,
    pub(crate) count: usize,
    /// The higher is filled first, and from the holders of a lower.
    pub(crate) priority: i32,
    pub(crate) gate: Option<Condition>,
    /// Each metre from the disturbance takes a point off this.
    pub(crate) score: Score,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Disturbance {
    /// When it runs out. It is zero in a free place.
    until: Time,
    /// When roles are first handed out.
    gathered_at: Time,
    pub(crate) cause: ObjectId,
    pub(crate) place: Vec3,
    side: Name,
}

impl Squads {
    #[inline]
    pub(crate) fn disturbance_of(&self, agent: usize) -> Option<&Disturbance> {
        self.disturbances
            .get((self.duties[agent].disturbance as usize).checked_sub(1)?)
    }
}

/// Gathers suspicious NPCs into disturbances, fills their roles, and closes those that are over.
pub fn hand_out_roles(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    active: &[u32],
    events: &mut Events,
) {
    let active = || active.iter().map(|&agent| agent as usize);
    active().for_each(|agent| heed(scene, objects, brains, &mut knowledge.squads, agent));
    let mut members = std::mem::take(&mut knowledge.squads.scratch);
    for number in 0..MOST_DISTURBANCES {
        let disturbance = knowledge.squads.disturbances[number];
        if disturbance.until == 0 || scene.now() < disturbance.gathered_at {
            continue;
        }
        members.clear();
        members
            .extend(active().filter(|&agent| {
                knowledge.squads.duties[agent].disturbance as usize == number + 1
            }));
        let is_fight = members
            .iter()
            .any(|&agent| brains.contacts[agent][0].known == 1);
        if members.is_empty() || is_fight || scene.now() >= disturbance.until {
            close_disturbance(brains, &mut knowledge.squads, number, scene.now());
            continue;
        }
        for role in &scene.definitions.roles {
            fill_role(
                scene,
                objects,
                places,
                brains,
                knowledge,
                &disturbance,
                &members,
                role,
                events,
            );
        }
    }
    knowledge.squads.scratch = members;
}

/// Has the NPC `agent` join a disturbance, if something new has made it suspicious; or leave its own, if it is dead.
fn heed(scene: &Scene<'_>, objects: &Objects, brains: &Brains, squads: &mut Squads, agent: usize) {
    let row = brains.object[agent].index();
    let alert = &brains.alert[agent];
    let rules = scene.definitions.disturbances;
    let Squads {
        duties,
        disturbances,
        ..
    } = &mut *squads;
    let agent_type = scene.agent_type(objects, row);
    if agent_type.roles.is_empty() {
        return;
    }
    let duty = &mut duties[agent];
    if !objects.decides(row) {
        return (duty.disturbance, duty.role) = Default::default();
    }
    let is_new = alert.level() == AlertLevel::Investigating && alert.raised_at > duty.heeded_at;
    if !is_new {
        return;
    }
    let Some(place) = alert.interest() else {
        return;
    };
    let is_same = |it: &Disturbance| {
        it.until > 0 && it.side == agent_type.side && it.place.distance(place) <= rules.merges.0
    };
    let own = (duty.disturbance as usize)
        .checked_sub(1)
        .filter(|&own| is_same(&disturbances[own]));
    let number = own
        .or_else(|| disturbances.iter().position(is_same))
        .or_else(|| {
            let free = disturbances.iter().position(|it| it.until == 0)?;
            let now = scene.now();
            let until = now + rules.gathers.0 + rules.lasts.0;
            let gathered_at = now + rules.gathers.0;
            disturbances[free] = Disturbance {
                until,
                gathered_at,
                cause: alert.attention,
                place,
                side: agent_type.side,
            };
            Some(free)
        });
    if let Some(number) = number {
        duty.role = if own.is_some() {
            duty.role
        } else {
            Name::default()
        };
        duty.disturbance = number as u32 + 1;
        duty.heeded_at = alert.raised_at;
    }
}

/// Gives `role` to the best of the `members` who have none that comes before it, until it has all its holders.
fn fill_role(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    disturbance: &Disturbance,
    members: &[usize],
    role: &Role,
    events: &mut Events,
) {
    let held = members
        .iter()
        .filter(|&&agent| knowledge.squads.duties[agent].role == role.name)
        .count();
    for _ in held..role.count {
        let fact_context = &FactContext::new(scene, objects, places, knowledge);
        let merit = |&agent: &usize| {
            let view = brains.view(fact_context, agent);
            let own = knowledge.squads.duties[agent].role;
            let is_free = scene
                .definitions
                .roles
                .iter()
                .all(|other| other.name != own || other.priority < role.priority);
            let is_fit = is_free
                && scene
                    .agent_type(objects, view.row)
                    .roles
                    .contains(&role.name)
                && role.gate.as_ref().is_none_or(|gate| view.holds(gate));
            is_fit.then(|| {
                (
                    role.score.total(|fact| view.value(fact))
                        - view.position().distance(disturbance.place),
                    agent,
                )
            })
        };
        let Some((_, agent)) = members
            .iter()
            .rev()
            .filter_map(merit)
            .max_by(|a, b| a.0.total_cmp(&b.0))
        else {
            return;
        };
        knowledge.squads.duties[agent].role = role.name;
        brains.awake[agent] = 1;
        let event = Event::new(
            EventKind::RoleTaken,
            brains.object[agent],
            role.name,
            Cause::default(),
        );
        events.push(event.with(disturbance.cause, NONE, 0.0));
    }
}

/// Ends the disturbance with this number, and all roles in it.
pub(crate) fn close_disturbance(
    brains: &mut Brains,
    squads: &mut Squads,
    number: usize,
    now: Time,
) {
    squads.disturbances[number] = Disturbance::zeroed();
    for (duty, awake) in squads.duties.iter_mut().zip(brains.awake.iter_mut()) {
        if duty.disturbance as usize == number + 1 {
            duty.disturbance = 0;
            duty.role = Name::default();
            duty.heeded_at = now;
            *awake = 1;
        }
    }
}
