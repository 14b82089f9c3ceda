//! Who thinks in this frame, and who can be seen. Alertness rises and falls here too, since a change of level wakes an NPC.

use populace_core::{Jobs, Name, Parts};
use populace_meta::objects::relation;
use populace_meta::{Control, Eye, Objects, Phase};
use populace_tactics::Targets;

use crate::perception::alert::AlertLevel;
use crate::perception::corpse;
use crate::select::{light_grain, most_thinker_jobs};
use crate::squad::Squads;
use crate::tables::BrainsPart;
use crate::tasks::command::Commands;
use crate::{Brains, Scene};

/// How one faction stands in this frame.
#[derive(Clone, Copy, Default)]
struct AtLarge {
    /// Whether any of it is real and has sight, whether any such NPC takes it as a target, and whether any looks for its dead.
    is_real: bool,
    is_sought: bool,
    finds: bool,
}

/// What one NPC does in this frame.
#[derive(Clone, Copy, Default)]
struct Turn {
    thinks: bool,
    is_target: bool,
}

/// Those who can be seen in this frame.
pub struct Scan {
    /// The agents of those whom someone takes as a target, and the same behind a grid.
    pub(super) target_agents: Vec<u32>,
    pub(super) targets: Targets,
    factions_at_large: Vec<AtLarge>,
    /// For each agent type, whether any real NPC has it.
    is_type_real: Vec<bool>,
    /// For each job, how many cone tests it has made.
    pub(super) tallies: Vec<usize>,
    /// One for each real NPC, in order.
    turns: Vec<Turn>,
}

impl Scan {
    /// Room for this many `agents`, `factions` and `types`. A reload may bring more of the last two.
    pub(crate) fn new(agents: usize, factions: usize, types: usize) -> Self {
        Self {
            target_agents: Vec::with_capacity(agents),
            targets: Targets::with_capacity(agents),
            factions_at_large: Vec::with_capacity(factions.max(256)),
            is_type_real: Vec::with_capacity(types.max(4096)),
            turns: Vec::with_capacity(agents),
            tallies: vec![0; most_thinker_jobs(agents)],
        }
    }
}

/// How many times less often than its type says a calm NPC thinks.
fn slowness(scene: &Scene<'_>, objects: &Objects, viewers: &[Eye], row: usize) -> u32 {
    let rules = &scene.setting.rules.presence;
    let position = objects.position(row);
    let is_far = viewers.iter().all(|eye| {
        eye.position.distance_squared(position) > rules.think_range.0 * rules.think_range.0
    });
    let is_unseen = objects.control[row].has(Control::UNSEEN)
        || (objects.visible[row] == 0 && !viewers.is_empty());
    let factors = [
        (is_far, rules.far_thinking),
        (is_unseen, rules.unseen_thinking),
    ];
    factors
        .into_iter()
        .map(|(applies, factor)| if applies { factor.get().into() } else { 1_u32 })
        .product()
}

/// Lets the alertness of each of `active` rise or fall, and lists the `thinkers` of this frame and their possible targets.
pub fn pick_thinkers(
    scene: &Scene<'_>,
    objects: &Objects,
    viewers: &[Eye],
    brains: &mut Brains,
    squads: &Squads,
    commands: &Commands,
    thinkers: &mut Vec<u32>,
    scan: &mut Scan,
    active: &[u32],
    jobs: &mut Jobs,
) {
    review_factions(scene, objects, brains, active, scan);
    let factions = &scan.factions_at_large;
    scan.turns.resize(active.len(), Turn::default());
    let grain = light_grain(active.len(), jobs);
    let shares = brains
        .part()
        .deal(active, grain)
        .zip(scan.turns.chunks_mut(grain));
    jobs.for_each(
        c"pick thinkers",
        shares,
        |((active, mut brains), turns), _| {
            for (&agent, turn) in active.iter().zip(turns) {
                let agent = agent as usize;
                let row = brains.object[agent].index();
                let faction = scene.agent_type(objects, row).faction;
                let at_large = faction.map(|faction| factions[faction]).unwrap_or_default();
                turn.is_target = if objects.health[row] > 0.0 {
                    at_large.is_sought || squads.duties[agent].allegiance.is_foe == 1
                } else {
                    at_large.finds && corpse::is_news(objects, squads, row, scene.now())
                };
                if objects.decides(row) {
                    advance_alert(scene, objects, squads, &mut brains, agent);
                }
                turn.thinks = !objects.is_suspended(row)
                    && takes_turn(scene, objects, viewers, commands, &mut brains, agent);
            }
        },
    );
    thinkers.clear();
    scan.target_agents.clear();
    for (&agent, turn) in active.iter().zip(&scan.turns) {
        if turn.thinks {
            thinkers.push(agent);
        }
        if turn.is_target {
            scan.target_agents.push(agent);
        }
    }
    scan.targets.set(scan.target_agents.len(), |target| {
        let agent = scan.target_agents[target] as usize;
        scene.eye(objects, brains.object[agent].index())
    });
}

/// Works out how each faction stands.
fn review_factions(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    active: &[u32],
    scan: &mut Scan,
) {
    let factions = &mut scan.factions_at_large;
    let is_type_real = &mut scan.is_type_real;
    let rules = scene.setting.rules;
    factions.clear();
    factions.resize(rules.factions.len(), AtLarge::default());
    let agent_types = &scene.definitions.agent_types;
    is_type_real.clear();
    is_type_real.resize(agent_types.len(), false);
    for &agent in active {
        let kind = objects.kind[brains.object[agent as usize].index()];
        is_type_real[usize::from(kind)] = true;
    }
    let real_types = agent_types
        .iter()
        .zip(is_type_real)
        .filter(|(_, is_real)| **is_real);
    for (agent_type, _) in real_types {
        let Some(own) = agent_type.faction else {
            continue;
        };
        factions[own].finds |= agent_type.senses.finds.is_some();
        let looks = agent_type.senses.sight.is_some() && agent_type.party.is_none();
        if looks && !std::mem::replace(&mut factions[own].is_real, true) {
            for (other, at_large) in factions.iter_mut().enumerate() {
                at_large.is_sought |= relation::is_hostile(rules, objects, own, other);
            }
        }
    }
}

/// Lets the alertness of the NPC `agent` rise or fall, and wakes it if its level changes.
#[inline]
fn advance_alert(
    scene: &Scene<'_>,
    objects: &Objects,
    squads: &Squads,
    brains: &mut BrainsPart<'_>,
    agent: usize,
) {
    let script = brains.post[agent].script();
    if brains.alert[agent].is_at_rest(script) {
        return;
    }
    let clocks = scene.setting.clocks;
    let row = brains.object[agent].index();
    let temper = &scene.agent_type(objects, row).senses.temper;
    let alert = &mut brains.alert[agent];
    let has_target = alert.level() == AlertLevel::Combat && brains.contacts[agent][0].known == 1;
    let is_on_duty = squads.duties[agent].role != Name::default()
        && objects.routine[row].phase == Phase::SUSPENDED;
    let has_changed = alert.advance(
        temper,
        has_target,
        is_on_duty,
        script,
        clocks.play,
        clocks.step,
    );
    brains.awake[agent] |= u8::from(has_changed);
}

/// Whether the NPC `agent` thinks in this frame. If so, this sets the frames until its next thought.
#[inline]
fn takes_turn(
    scene: &Scene<'_>,
    objects: &Objects,
    viewers: &[Eye],
    commands: &Commands,
    brains: &mut BrainsPart<'_>,
    agent: usize,
) -> bool {
    let clocks = scene.setting.clocks;
    let row = brains.object[agent].index();
    let is_due = (clocks.frame as u32)
        .wrapping_add(agent as u32)
        .is_multiple_of(brains.period[agent].max(1));
    if brains.awake[agent] == 0 && !is_due {
        return false;
    }
    if commands.is_committed(agent, clocks.play) && objects.decides(row) {
        // A thought that must wait for the end of an uninterruptible span comes as soon as that does.
        brains.awake[agent] = 1;
        return false;
    }
    let is_calm = brains.alert[agent].value <= 0.0;
    let slowness = if is_calm {
        slowness(scene, objects, viewers, row)
    } else {
        1
    };
    brains.period[agent] = scene.agent_type(objects, row).think_frames * slowness;
    true
}
