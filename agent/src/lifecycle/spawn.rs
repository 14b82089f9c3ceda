//! Turning real and ceasing to be, and what the host says of the body meanwhile.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{
    CommandId, EventKind, Events, Fault, NONE, Name, Random, Reason, SECOND, Time, nanoseconds,
    seconds,
};
use populace_meta::{Control, Phase, Population, Presence, Presences};
use populace_nav::Stage;
use populace_planner::tree::Status;

use crate::locomotion::walk::LocomotionState;
use crate::tasks::command::Commands;
use crate::{Agents, Command, CommandKind, Outcome, OutcomeKind, Scene};

/// How long the host has to spawn a body.
const SPAWN_TIMEOUT: Time = 2 * SECOND;
/// A body that is this many metres from where it could have run to in one frame was put there by the host.
const TELEPORT: f32 = 2.0;

/// A command about the whole body of the object in `row`, where that is now.
fn about_body(
    kind: CommandKind,
    scene: &Scene<'_>,
    population: &Population,
    row: usize,
) -> Command {
    let objects = &population.objects;
    let name = scene.setting.rules.object_types[usize::from(objects.kind[row])].name;
    Command::new(
        kind,
        population.id(row),
        name,
        objects.position(row),
        objects.facing[row],
    )
}

impl Agents {
    /// The commands that the host has not had, in order.
    pub fn pending_commands(&mut self) -> &mut Vec<Command> {
        &mut self.commands.list
    }

    /// What a host that has lost its bodies must do to get them back: a spawn for each body
    /// that it did not bring itself, and then each action under way.
    pub fn recap(
        &self,
        scene: &Scene<'_>,
        population: &Population,
        active: &[u32],
    ) -> Vec<Command> {
        let spawn = |agent: usize| {
            let row = self.brains.object[agent].index();
            let mut spawn = about_body(CommandKind::Spawn, scene, population, row);
            spawn.id = self.brains.spawn[agent];
            (!population.objects.control[row].has(Control::OWN_BODY)).then_some(spawn)
        };
        let actions = self
            .commands
            .delivered(scene.now())
            .filter(|command| command.kind != CommandKind::Spawn);
        let mount = |agent: usize| {
            let parent = self.brains.parent[agent];
            (!parent.is_null())
                .then(|| self.about_parent(population, agent, CommandKind::Mount, parent))
        };
        let active = active.iter().map(|&agent| agent as usize);
        let mut commands: Vec<_> = active
            .clone()
            .filter_map(spawn)
            .chain(active.filter_map(mount))
            .chain(actions)
            .collect();
        commands
            .iter_mut()
            .for_each(|command| command.user_data = population.user_data(command.object));
        commands
    }

    /// Sets up `agent` for the object in `row`, which has just turned real.
    pub fn enter(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        row: usize,
        agent: usize,
    ) {
        population.start_body(&scene.setting, row);
        self.truths.facts.clear(agent);
        self.brains.object[agent] = population.id(row);
        self.brains.awake[agent] = 1;
        self.brains.locomotion[agent] = LocomotionState::at(population.objects.position(row));
        self.brains.random[agent] = Random::new(
            { population.objects.random[row] }.bits(),
            scene.setting.clocks.frame,
        );
        self.deal_options(scene, population, agent);
        self.resume_cooldowns(scene, population, agent);
        self.take_post(agent);
        self.squads.duties[agent].allegiance.standing = self.standing(population.id(row));
        if !population.objects.control[row].has(Control::OWN_BODY) {
            let spawn = about_body(CommandKind::Spawn, scene, population, row);
            self.brains.spawn[agent] = self.commands.send(agent, spawn, scene.now());
            self.brains.spawn_deadline[agent] = scene.now() + SPAWN_TIMEOUT;
        }
    }

    /// Makes the NPC `agent` stop and forget. Every task ends and gives back what it holds, and its tree will start
    /// afresh.
    pub fn interrupt(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        agent: usize,
        reason: Reason,
        events: &mut Events,
    ) {
        self.stop(scene, population, agent, reason, events);
        for contact in std::mem::replace(&mut self.brains.contacts[agent], Zeroable::zeroed()) {
            self.rays.close(contact.ray);
        }
        self.forget_sight_checks(agent);
        self.commands
            .cancel(&mut self.brains.need_action[agent], scene.now());
        self.commands
            .cancel(&mut self.brains.crossing[agent], scene.now());
        self.commands.vacate(agent);
        population.objects.journey[self.brains.object[agent].index()]
            .traveller
            .combat = 0;
        self.memories.clear(agent);
        self.brains.alert[agent] = Zeroable::zeroed();
        self.brains.need_until[agent] = 0;
        self.brains.overrides[agent] = Zeroable::zeroed();
    }

    /// Frees an agent index. The object goes on with its routine.
    pub fn leave(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        agent: usize,
        events: &mut Events,
    ) {
        let row = self.brains.object[agent].index();
        let sent = self.commands.list.len();
        self.interrupt(scene, population, agent, Reason::Presence, events);
        // The release stands for every cancellation.
        self.commands.list.truncate(sent);
        if population.objects.journey[row].stage != Stage::HOSTED {
            self.end_crossing(scene, population, agent, true);
        }
        population.set_suspended(&scene.setting, row, false, events);
        population.router.drop_way(agent);
        population.router.corridors[agent] = Default::default();
        let journey = &population.objects.journey[row];
        if (journey.has_leapt() && journey.is_under_way() && !journey.is_flying())
            || population.has_strayed(row)
        {
            population.regain(&scene.setting, row);
        }
        self.commands.close(&mut self.brains.spawn[agent]);
        self.release_body(scene, population, row);
        self.shelve_cooldowns(scene, population, agent);
        self.brains.zero_row(agent);
        self.cursors.clear(agent);
        self.readiness.clear(agent);
        self.rests.clear(agent);
        self.squads.vacate(agent);
        population.end_body(agent);
    }

    /// Tells the host to take away the body of the object in `row`.
    pub fn release_body(&mut self, scene: &Scene<'_>, population: &mut Population, row: usize) {
        population.objects.control[row].set(Control::OWN_BODY, false);
        self.commands
            .list
            .push(about_body(CommandKind::Release, scene, population, row));
    }

    /// Tells the host that the object in `row`, which has a body, has been put somewhere else.
    pub fn teleport_body(&mut self, scene: &Scene<'_>, population: &Population, row: usize) {
        self.show_teleport(scene, population, row);
        // The frame must still have room for its own.
        self.commands
            .list
            .reserve(Commands::most(self.brains.object.len()));
    }

    /// The same within a frame.
    pub(crate) fn show_teleport(&mut self, scene: &Scene<'_>, population: &Population, row: usize) {
        self.commands
            .list
            .push(about_body(CommandKind::Teleport, scene, population, row));
        if population.objects.presence[row] == Presence::REAL {
            self.lose_place(population.objects.agent[row] as usize);
        }
    }

    /// Fails each task that holds a cover, or is in a slot, for a body that is no longer where it was.
    fn lose_place(&mut self, agent: usize) {
        for channel in self.brains.tasks[agent].channels() {
            let task = &mut self.brains.tasks[agent][channel];
            if task.cover().is_some()
                || (task.slot.thing().is_some() && task.status == Status::DONE)
            {
                task.fail(Reason::Host);
                self.wake(agent);
            }
        }
    }

    /// Fails each task that holds a slot of a static object that is disabled.
    pub fn heed_closed_slots(&mut self, population: &Population, active: &[u32]) {
        for agent in active.iter().map(|&agent| agent as usize) {
            for channel in self.brains.tasks[agent].channels() {
                let task = &mut self.brains.tasks[agent][channel];
                if task
                    .slot
                    .thing()
                    .is_some_and(|slot| population.slots.is_closed(slot))
                {
                    task.fail(Reason::Unavailable);
                    self.wake(agent);
                }
            }
        }
    }

    /// Has the NPC `agent` think in the coming frame.
    pub fn wake(&mut self, agent: usize) {
        self.brains.awake[agent] = 1;
    }

    /// Takes the pose of the body of the object in `row` as the truth.
    pub fn take_pose(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        row: usize,
        position: Vec3,
        facing: Option<Vec3>,
        events: &mut Events,
    ) {
        let id = population.id(row);
        let objects = &mut population.objects;
        let agent = (objects.presence[row] == Presence::REAL).then(|| objects.agent[row] as usize);
        if let Some(agent) = agent {
            self.commands.close(&mut self.brains.spawn[agent]);
        }
        // This pose is from before a teleport that the host has yet to hear of.
        if self
            .commands
            .list
            .iter()
            .any(|command| command.kind == CommandKind::Teleport && command.object == id)
        {
            return;
        }
        let facing = facing.unwrap_or(objects.facing[row]);
        objects.facing[row] = facing;
        if !objects.riding[row].parent.is_null() {
            return;
        }
        // The pose of a root is that of whoever drives it.
        let row = objects.mover(row);
        let agent = (objects.presence[row] == Presence::REAL).then(|| objects.agent[row] as usize);
        let speed = objects.journey[row]
            .speed(scene.setting.routing, objects.paces[row][1])
            .max(objects.paces[row][1]);
        let reach = TELEPORT + speed * seconds(scene.setting.clocks.step);
        let from = objects.position(row);
        let is_far = |from: Vec3| from.distance_squared(position) > reach * reach;
        // The entry of an action may take a body into its slot in one move, and the exit out again.
        let visited = || {
            self.brains.tasks[agent?]
                .iter()
                .find_map(|task| task.slot.thing())
        };
        let slot = || {
            objects.routine[row]
                .is_settled()
                .then_some(objects.routine[row].slot as usize)
                .or_else(visited)
        };
        let jumped = is_far(objects.position(row))
            && slot().is_none_or(|slot| is_far(scene.setting.statics.slots()[slot].position));
        // So may a crossing take it to the far end.
        let journey = &objects.journey[row];
        let jumped = jumped
            && !matches!(journey.stage, Stage::CROSSING | Stage::HOSTED)
            && !journey.is_flying()
            && (!journey.is_moving() || is_far(journey.waypoint));
        (objects.x[row], objects.y[row], objects.z[row]) = position.into();
        objects.facing[row] = facing;
        let journey = &objects.journey[row];
        let is_on_mesh = agent.is_some_and(|agent| population.router.corridors[agent].is_on_mesh());
        let is_led = scene.host_moves(journey) || objects.is_suspended(row);
        if jumped
            || is_on_mesh
            || (!is_led && journey.is_under_way())
            || from.distance(position) > 4.0 * reach
        {
            population.drop_trail(row);
        } else if (is_led || population.has_strayed(row)) && agent.is_some() {
            population.track(&scene.setting, row, from);
        }
        if population.objects.riding[row].has_kin() {
            population.carry(&scene.setting, row);
        }
        if jumped && !population.objects.is_suspended(row) {
            population.rejoin(&scene.setting, row, events);
            agent.into_iter().for_each(|agent| self.lose_place(agent));
        }
    }

    /// Passes an outcome on to whatever waits for it.
    pub fn take_outcome(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        Outcome { command, kind }: Outcome,
        events: &mut Events,
    ) -> Result<(), Fault> {
        let agent = self
            .commands
            .close(&mut { command })
            .ok_or(Fault::NotOpen)?;
        let brains = &mut self.brains;
        let done = kind == OutcomeKind::Done;
        if brains.spawn[agent] == command {
            // A failure is a spawn that has timed out already.
            brains.spawn_deadline[agent] = 0;
            if done {
                brains.spawn[agent] = CommandId::NULL;
            }
        } else if brains.crossing[agent] == command {
            self.end_crossing(scene, population, agent, done);
        } else if brains.need_action[agent] == command {
            brains.need_action[agent] = CommandId::NULL;
            let why = if done {
                EventKind::NeedMet
            } else {
                EventKind::NeedDropped
            };
            population.end_need(&scene.setting, brains.object[agent].index(), why, events);
        } else if let Some(channel) = brains.tasks[agent]
            .channels()
            .find(|&channel| brains.tasks[agent][channel].command == command)
        {
            let task = &mut brains.tasks[agent][channel];
            task.command = CommandId::NULL;
            if done {
                task.status = Status::DONE
            } else {
                task.fail(Reason::Host)
            }
            brains.awake[agent] = 1;
        }
        Ok(())
    }

    /// Has the next review release each object whose spawn failed or timed out. Returns how many there are.
    pub fn check_spawns(
        &self,
        scene: &Scene<'_>,
        population: &mut Population,
        presences: &mut Presences,
    ) -> usize {
        let failed = |&agent: &usize| {
            !self.brains.spawn[agent].is_null() && self.brains.spawn_deadline[agent] <= scene.now()
        };
        let mut count = 0;
        for agent in (0..self.brains.spawn.len()).filter(failed) {
            presences.refuse(
                &mut population.objects,
                &scene.setting,
                self.brains.object[agent].index(),
            );
            count += 1;
        }
        count
    }

    /// Starts and cancels the actions of needs, so that each body shows what its routine is doing.
    pub fn show_needs(&mut self, scene: &Scene<'_>, population: &Population, active: &[u32]) {
        let objects = &population.objects;
        let clocks = scene.setting.clocks;
        let now = scene.now();
        for agent in active.iter().map(|&agent| agent as usize) {
            let object = self.brains.object[agent];
            let routine = &objects.routine[object.index()];
            let until = if routine.phase == Phase::USING {
                routine.until
            } else {
                0
            };
            if self.brains.need_until[agent] == until {
                continue;
            }
            self.commands
                .cancel(&mut self.brains.need_action[agent], now);
            self.brains.need_until[agent] = 0;
            if until == 0 || self.commands.is_exiting(agent, now) {
                continue;
            }
            self.brains.need_until[agent] = until;
            let name = routine
                .need(scene.setting.rules)
                .map_or(Name::default(), |need| need.action);
            if let Some(action) = scene.definitions.action(name) {
                let slot = routine
                    .claim
                    .thing()
                    .map(|_| scene.setting.statics.slots()[routine.slot as usize]);
                let own = (
                    objects.position(object.index()),
                    objects.facing[object.index()],
                );
                let (position, facing) = slot.map_or(own, |slot| (slot.position, slot.facing()));
                let in_play = |span| seconds(clocks.in_play(routine.clock(), span));
                let mut start = Command::start(object, name, action, position, facing);
                start.remaining = if until == Time::MAX {
                    0.0
                } else {
                    in_play(until.saturating_sub(clocks.now(routine.clock())))
                };
                start.elapsed = (in_play(nanoseconds(routine.length)) - start.remaining).max(0.0);
                let is_in_slot = routine.is_settled() && !objects.riding[object.index()].has_kin();
                start.place = match slot {
                    Some(slot) if is_in_slot => slot.owner,
                    _ => NONE,
                };
                self.brains.need_action[agent] = self.commands.send(agent, start, now);
            }
        }
    }
}
