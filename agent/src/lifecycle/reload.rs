//! Giving real NPCs other content, in which each name has kept its number. One goes on where it was if all that it runs
//! is written as before. Any other starts its tree afresh, and keeps what it knows.

use bytemuck::Zeroable;
use populace_core::{Claims, Events, Name, Names, Reason, Rows};
use populace_meta::{Adjustment, AdjustmentKind, Objects, Population};
use populace_planner::tree::{Region, TreeId};

use crate::decision::goap;
use crate::decision::goap::Learning;
use crate::decision::utility::overrides;
use crate::lifecycle::persistent;
use crate::party::Standing;
use crate::{AgentDefinitions, Agents, Brains, Decisions, Knowledge, Posting, Scene, resolve};

/// What a tree does for the option or the action that it belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TreeRole {
    OptionApproach,
    OptionPrepare,
    OptionDo,
    ActionWalk,
    ActionDo,
}

/// Each tree of an option or an action, with a key that says whose it is.
fn callees(
    definitions: &AgentDefinitions,
) -> impl Iterator<Item = ((TreeRole, Name), TreeId)> + '_ {
    let options = definitions.options.iter().flat_map(|option| {
        [
            (
                TreeRole::OptionApproach,
                option.approach.map(|approach| approach.1),
            ),
            (TreeRole::OptionPrepare, option.prepare),
            (TreeRole::OptionDo, Some(option.tree)),
        ]
        .map(|(role, tree)| ((role, option.name), tree))
    });
    let actions = definitions.planning.actions.iter();
    let actions = actions.flat_map(|action| {
        [
            (TreeRole::ActionWalk, action.walk.map(|walk| walk.0)),
            (TreeRole::ActionDo, Some(action.tree)),
        ]
        .map(|(role, tree)| ((role, action.name), tree))
    });
    options
        .chain(actions)
        .filter_map(|(key, tree)| Some((key, tree?)))
}

/// What two contents have in common.
struct Common<'a> {
    old: &'a Scene<'a>,
    new: &'a Scene<'a>,
    callees: Vec<[TreeId; 2]>,
}

impl<'a> Common<'a> {
    fn new(old: &'a Scene<'a>, new: &'a Scene<'a>) -> Self {
        let now: std::collections::BTreeMap<_, _> = callees(new.definitions).collect();
        let mut common = Self {
            old,
            new,
            callees: Vec::new(),
        };
        common.callees = callees(old.definitions)
            .filter_map(|(key, tree)| common.if_alike(tree, *now.get(&key)?))
            .collect();
        common
    }

    fn if_alike(&self, before: TreeId, now: TreeId) -> Option<[TreeId; 2]> {
        (self.old.definitions.forest.tree(before).hash
            == self.new.definitions.forest.tree(now).hash)
            .then_some([before, now])
    }

    /// The trees that are alike, for an NPC of the type with this name.
    fn pairs(&self, name: Name) -> impl Iterator<Item = [TreeId; 2]> + Clone + '_ {
        let tree = |scene: &Scene<'_>| {
            Some(scene.definitions.agent_types[usize::from(scene.setting.rules.kind(name)?)].tree)
        };
        let own = tree(self.old)
            .zip(tree(self.new))
            .and_then(|(before, now)| self.if_alike(before, now));
        own.into_iter().chain(self.callees.iter().copied())
    }

    /// The new number of a task.
    fn task(&self, name: Name, number: u32) -> Option<u32> {
        self.pairs(name).find_map(|[before, now]| {
            let tasks = &self.old.definitions.forest.tree(before).tasks;
            tasks
                .contains(&number)
                .then(|| number - tasks.start + self.new.definitions.forest.tree(now).tasks.start)
        })
    }
}

/// Stops each NPC that could not go on under the `new` content. The population still has the `old`.
pub fn prepare_for(
    old: &Scene<'_>,
    new: &Scene<'_>,
    population: &mut Population,
    agents: &mut Agents,
    active: &[u32],
    events: &mut Events,
) -> Vec<Adjustment> {
    let common = Common::new(old, new);
    let mut adjustments = Vec::new();
    for agent in active.iter().map(|&agent| agent as usize) {
        let object = agents.brains.object[agent];
        let cursor = &agents.decisions.cursors[agent];
        let name = old.setting.rules.object_types
            [usize::from(population.objects.kind[object.index()])]
        .name;
        let running = [
            Some(old.agent_type(&population.objects, object.index()).tree),
            Region::Option.running(cursor),
            Region::Step.running(cursor),
        ];
        let keeps_actions = || {
            let now = new
                .setting
                .rules
                .kind(name)
                .map(|kind| &new.definitions.agent_types[usize::from(kind)].actions);
            let steps = agents.brains.agenda[agent].plan.steps().iter();
            steps
                .map(|step| old.definitions.planning.variants[step.variant as usize].action)
                .all(|action| now.is_some_and(|now| now.contains(&action)))
        };
        let fits = running
            .into_iter()
            .flatten()
            .all(|tree| common.pairs(name).any(|pair| pair[0] == tree))
            && agents.brains.tasks[agent]
                .iter()
                .all(|task| common.task(name, task.number).is_some())
            && (!agents.brains.agenda[agent].has_plan()
                || (old.definitions.planning.hash == new.definitions.planning.hash
                    && keeps_actions()));
        if !fits && population.objects.decides(object.index()) {
            adjustments.push(Adjustment::of(
                &population.objects,
                AdjustmentKind::Restarted,
                object,
                "",
            ));
        }
        if !fits {
            resolve::stop(old, population, agents, agent, Reason::Reload, events);
        }
        goap::forget_question(
            &mut agents.brains,
            &mut agents.decisions.planner_slots,
            agent,
        );
    }
    if !new.setting.rules.travel_as(old.setting.rules) {
        leave_level(old, population, agents, active, events);
    }
    adjustments
}

/// Moves all that is left over to the `new` content, which the population has by now.
pub fn revise(
    old: &Scene<'_>,
    new: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    decisions: &mut Decisions,
    postings: &mut Vec<Posting>,
    standings: &mut Vec<Standing>,
    claims: &mut Claims,
    active: &[u32],
    names: &Names,
    events: &mut Events,
) -> Vec<Adjustment> {
    let common = Common::new(old, new);
    let definitions = new.definitions;
    let count = brains.object.len();
    let persistent_state =
        persistent::persistent_state(old, knowledge, decisions, postings, standings, names);
    let cursors = std::mem::replace(
        &mut decisions.cursors,
        Rows::new(count, definitions.forest.cursor_length()),
    );
    let readiness = std::mem::replace(
        &mut decisions.readiness,
        Rows::new(count, definitions.options.len()),
    );
    let memories = std::mem::replace(
        &mut knowledge.memories,
        Rows::new(count, definitions.stimuli.len()),
    );
    decisions.rests = Rows::new(count, definitions.planning.goals.len());
    decisions.truths = definitions.truths(count);
    decisions.planner_slots = decisions.planner_slots.renewed(definitions, count);
    decisions.learning = Learning::new(definitions);
    *claims = definitions.claims(count);
    knowledge.squads.subjects = Rows::new(count, definitions.sought.len());
    decisions.grants.clear();
    knowledge.announcements.clear();

    for agent in active.iter().map(|&agent| agent as usize) {
        let name = new.setting.rules.object_types
            [usize::from(objects.kind[brains.object[agent].index()])]
        .name;
        definitions.forest.carry(
            &mut decisions.cursors[agent],
            &old.definitions.forest,
            &cursors[agent],
            common.pairs(name),
        );
        for (option, readiness) in old.definitions.options().zip(&readiness[agent]) {
            if let Some(now) = definitions.options().position(|other| other == option) {
                decisions.readiness[agent][now] = *readiness;
            }
        }
        for (kind, memory) in old.definitions.stimuli.iter().zip(&memories[agent]) {
            let mut stimuli = definitions.stimuli.iter();
            if let Some(now) = stimuli.position(|other| other.name == kind.name) {
                knowledge.memories[agent][now] = *memory;
            }
        }
        for channel in brains.tasks[agent].channels() {
            let task = &mut brains.tasks[agent][channel];
            task.number = common
                .task(name, task.number)
                .expect("it was stopped otherwise");
            if let Some(thing) = task.claim.thing() {
                let token = old.definitions.tokens.get(thing).map(|token| {
                    definitions
                        .tokens
                        .iter()
                        .position(|other| other.name == token.name)
                });
                task.claim = token
                    .unwrap_or(Some(thing))
                    .and_then(|thing| claims.take(thing))
                    .unwrap_or_default();
                if task.claim.thing().is_none() {
                    task.fail(Reason::Reload);
                }
            }
        }
        if old.definitions.planning.hash != definitions.planning.hash {
            brains.agenda[agent].bars = Zeroable::zeroed();
        }
        overrides::deal_options(new, objects, brains, decisions, agent);
        brains.wake(agent);
    }
    goap::announce_plans(new, brains, &mut knowledge.announcements, active);
    persistent::inherit(
        new,
        objects,
        brains,
        knowledge,
        decisions,
        postings,
        standings,
        names,
        &persistent_state,
        events,
    )
}

/// Gets ready for another level. Each NPC that has or seeks a place in the old one starts its tree afresh.
pub fn leave_level(
    scene: &Scene<'_>,
    population: &mut Population,
    agents: &mut Agents,
    active: &[u32],
    events: &mut Events,
) {
    agents.queries.cache = crate::tactical::positions::Cache::new();
    agents.struck.clear();
    for agent in active.iter().map(|&agent| agent as usize) {
        if agents.brains.tasks[agent]
            .iter()
            .any(|task| scene.definitions.kind(task).moves())
            || agents.brains.agenda[agent].has_plan()
        {
            resolve::stop(scene, population, agents, agent, Reason::Reload, events);
        }
        goap::forget_question(
            &mut agents.brains,
            &mut agents.decisions.planner_slots,
            agent,
        );
        agents
            .commands
            .cancel(&mut agents.brains.crossing[agent], scene.now());
    }
}
