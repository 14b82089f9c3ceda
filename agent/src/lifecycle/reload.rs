//! Giving real NPCs other content, in which each name has kept its number. One goes on where it was if all that it runs
//! is written as before. Any other starts its tree afresh, and keeps what it knows.

use bytemuck::Zeroable;
use populace_core::{Events, Name, Names, Reason, Rows};
use populace_meta::{Adjustment, AdjustmentKind, Population};
use populace_planner::tree::{Region, TreeId, Truths};

use crate::decision::goap::Learning;
use crate::{Agents, Library, Scene};

/// Each tree of an option or an action, with a key that says whose it is.
fn callees(library: &Library) -> impl Iterator<Item = ((u8, Name), TreeId)> + '_ {
    let options = library.options.iter().flat_map(|option| {
        [
            (0, option.approach.map(|approach| approach.1)),
            (1, option.prepare),
            (2, Some(option.tree)),
        ]
        .map(|(role, tree)| ((role, option.name), tree))
    });
    let actions = library.planning.actions.iter();
    let actions = actions.flat_map(|action| {
        [(3, action.walk.map(|walk| walk.0)), (4, Some(action.tree))]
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
        let now: std::collections::BTreeMap<_, _> = callees(new.library).collect();
        let mut common = Self {
            old,
            new,
            callees: Vec::new(),
        };
        common.callees = callees(old.library)
            .filter_map(|(key, tree)| common.if_alike([tree, *now.get(&key)?]))
            .collect();
        common
    }

    fn if_alike(&self, [before, now]: [TreeId; 2]) -> Option<[TreeId; 2]> {
        (self.old.library.forest.tree(before).hash == self.new.library.forest.tree(now).hash)
            .then_some([before, now])
    }

    /// The trees that are alike, for an NPC of the type with this name.
    fn pairs(&self, name: Name) -> impl Iterator<Item = [TreeId; 2]> + Clone + '_ {
        let tree = |scene: &Scene<'_>| {
            Some(scene.library.minds[usize::from(scene.setting.rules.kind(name)?)].tree)
        };
        let own = tree(self.old)
            .zip(tree(self.new))
            .and_then(|pair| self.if_alike(pair.into()));
        own.into_iter().chain(self.callees.iter().copied())
    }

    /// The new number of a task.
    fn task(&self, name: Name, number: u32) -> Option<u32> {
        self.pairs(name).find_map(|[before, now]| {
            let tasks = &self.old.library.forest.tree(before).tasks;
            tasks
                .contains(&number)
                .then(|| number - tasks.start + self.new.library.forest.tree(now).tasks.start)
        })
    }
}

impl Agents {
    /// Stops each NPC that could not go on under the `new` content. The population still has the `old`.
    pub fn prepare_for(
        &mut self,
        [old, new]: [&Scene<'_>; 2],
        population: &mut Population,
        seats: &[u32],
        events: &mut Events,
    ) -> Vec<Adjustment> {
        let common = Common::new(old, new);
        let mut adjustments = Vec::new();
        for seat in seats.iter().map(|&seat| seat as usize) {
            let object = self.brains.object[seat];
            let cursor = &self.cursors[seat];
            let name = old.setting.rules.lifestyles
                [usize::from(population.objects.kind[object.index()])]
            .name;
            let running = [
                Some(old.mind(&population.objects, object.index()).tree),
                Region::Option.running(cursor),
                Region::Step.running(cursor),
            ];
            let keeps_actions = || {
                let now = new
                    .setting
                    .rules
                    .kind(name)
                    .map(|kind| &new.library.minds[usize::from(kind)].actions);
                let steps = self.brains.agenda[seat].plan.steps().iter();
                steps
                    .map(|step| old.library.planning.variants[step.variant as usize].action)
                    .all(|action| now.is_some_and(|now| now.contains(&action)))
            };
            let fits = running
                .into_iter()
                .flatten()
                .all(|tree| common.pairs(name).any(|pair| pair[0] == tree))
                && self.brains.tasks[seat]
                    .iter()
                    .all(|task| common.task(name, task.number).is_some())
                && (!self.brains.agenda[seat].has_plan()
                    || (old.library.planning.hash == new.library.planning.hash && keeps_actions()));
            if !fits && population.objects.decides(object.index()) {
                adjustments.push(Adjustment::of(
                    population,
                    AdjustmentKind::Restarted,
                    object,
                    "",
                ));
            }
            if !fits {
                self.stop(old, population, seat, Reason::Reload, events);
            }
            self.forget_question(seat);
        }
        if !new.setting.rules.travel_as(old.setting.rules) {
            self.leave_level(old, population, seats, events);
        }
        adjustments
    }

    /// Moves all that is left over to the `new` content, which the population has by now.
    pub fn revise(
        &mut self,
        [old, new]: [&Scene<'_>; 2],
        population: &Population,
        seats: &[u32],
        names: &Names,
        events: &mut Events,
    ) -> Vec<Adjustment> {
        let common = Common::new(old, new);
        let library = new.library;
        let count = self.brains.object.len();
        let keepsakes = self.keepsakes(old, names);
        let cursors = std::mem::replace(
            &mut self.cursors,
            Rows::new(count, library.forest.cursor_length()),
        );
        let readiness =
            std::mem::replace(&mut self.readiness, Rows::new(count, library.options.len()));
        let memories =
            std::mem::replace(&mut self.memories, Rows::new(count, library.stimuli.len()));
        self.rests = Rows::new(count, library.planning.goals.len());
        self.truths = Truths::new(&library.forest, count);
        self.desks = self.desks.renewed(library, count);
        self.learning = Learning::new(library);
        self.claims = library.claims(count);
        self.squads.subjects = Rows::new(count, library.sought.len());
        self.grants.clear();
        self.announcements.clear();

        for seat in seats.iter().map(|&seat| seat as usize) {
            let name = new.setting.rules.lifestyles
                [usize::from(population.objects.kind[self.brains.object[seat].index()])]
            .name;
            library.forest.carry(
                &mut self.cursors[seat],
                &old.library.forest,
                &cursors[seat],
                common.pairs(name),
            );
            for (option, readiness) in old.library.options().zip(&readiness[seat]) {
                library
                    .options()
                    .position(|other| other == option)
                    .into_iter()
                    .for_each(|now| self.readiness[seat][now] = *readiness);
            }
            for (kind, memory) in old.library.stimuli.iter().zip(&memories[seat]) {
                library
                    .stimuli
                    .iter()
                    .position(|other| other.name == kind.name)
                    .into_iter()
                    .for_each(|now| self.memories[seat][now] = *memory);
            }
            for channel in self.brains.tasks[seat].channels() {
                let task = &mut self.brains.tasks[seat][channel];
                task.number = common
                    .task(name, task.number)
                    .expect("it was stopped otherwise");
                if let Some(thing) = task.claim.thing() {
                    let token = old.library.tokens.get(thing).map(|token| {
                        library
                            .tokens
                            .iter()
                            .position(|other| other.name == token.name)
                    });
                    task.claim = token
                        .unwrap_or(Some(thing))
                        .and_then(|thing| self.claims.take(thing))
                        .unwrap_or_default();
                    if task.claim.thing().is_none() {
                        task.fail(Reason::Reload);
                    }
                }
            }
            if old.library.planning.hash != library.planning.hash {
                self.brains.agenda[seat].bars = Zeroable::zeroed();
            }
            self.deal_options(new, population, seat);
            self.wake(seat);
        }
        self.announce_plans(new, seats);
        self.inherit(new, population, names, &keepsakes, events)
    }
}
