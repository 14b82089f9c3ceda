//! Taking and leaving a seat, and what the host says of the body that goes with it.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{CommandId, EventKind, Events, Name, SECOND, Time, seconds};
use populace_meta::{Phase, Population, Presences};
use populace_planner::Status;

use crate::{Agents, Command, CommandKind, Outcome, OutcomeKind, Scene};

/// How long the host has to spawn a body.
const SPAWN_TIMEOUT: Time = 2 * SECOND;
/// A body that is this many metres from where it could have run to in one frame was put there by the host.
const TELEPORT: f32 = 2.0;

impl Agents {
    /// Forgets the first `count` commands, which the host has had.
    pub fn retire_commands(&mut self, count: usize) {
        self.commands.list.drain(..count);
    }

    /// The commands of this frame so far.
    pub fn commands(&self) -> &[Command] {
        &self.commands.list
    }

    /// Seats the object in `row`, which has just turned real.
    pub fn enter(&mut self, scene: &Scene<'_>, population: &Population, row: usize, seat: usize) {
        let (object, objects) = (population.id(row), &population.objects);
        self.brains.object[seat] = object;
        self.facts.clear(seat);
        if objects.hosted[row] == 0 {
            let name = scene.mind(objects, row).name;
            let spawn = Command::new(CommandKind::Spawn, object, name, objects.position(row), objects.facing[row]);
            self.brains.spawn[seat] = self.commands.send(seat, spawn);
            self.brains.spawn_deadline[seat] = scene.now() + SPAWN_TIMEOUT;
            self.brains.awake[seat] = 1;
        }
    }

    /// Empties a seat. Every task ends and gives back what it holds, and the object goes on with its routine.
    pub fn leave(&mut self, scene: &Scene<'_>, population: &mut Population, seat: usize, events: &mut Events) {
        let object = self.brains.object[seat];
        let (row, tasks) = (object.index(), std::mem::replace(&mut self.brains.tasks[seat], Zeroable::zeroed()));
        let sent = self.commands.list.len();
        for task in tasks.into_iter().rev().filter(|task| task.is_live()) {
            self.end_task(scene, population, seat, task, EventKind::TaskInterrupted, events);
        }
        // The release stands for every cancellation.
        self.commands.list.truncate(sent);
        population.set_suspended(&scene.setting, row, false, events);
        for contact in self.brains.contacts[seat] {
            self.rays.close(contact.ray);
        }
        self.commands.close(&mut self.brains.spawn[seat]);
        self.commands.close(&mut self.brains.need_action[seat]);
        if population.objects.hosted[row] == 0 {
            let (position, facing) = (population.objects.position(row), population.objects.facing[row]);
            self.commands.list.push(Command::new(CommandKind::Release, object, Name::default(), position, facing));
        }
        self.brains.zero_row(seat);
    }

    /// Takes the pose of the body of the real or hosted object in `row` as the truth.
    pub fn take_pose(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        row: usize,
        (position, facing): (Vec3, Option<Vec3>),
        events: &mut Events,
    ) {
        let reach = TELEPORT + scene.mind(&population.objects, row).run_speed * seconds(scene.setting.clocks.step);
        let objects = &mut population.objects;
        let jumped = objects.position(row).distance_squared(position) > reach * reach;
        (objects.x[row], objects.y[row], objects.z[row]) = position.into();
        objects.facing[row] = facing.unwrap_or(objects.facing[row]);
        if objects.hosted[row] == 0 {
            self.commands.close(&mut self.brains.spawn[objects.seat[row] as usize]);
            if jumped {
                population.rejoin(&scene.setting, row, events);
            }
        }
    }

    /// Passes an outcome on to whatever waits for it.
    pub fn take_outcome(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        Outcome { command, kind }: Outcome,
        events: &mut Events,
    ) {
        let Some(seat) = self.commands.close(&mut { command }) else { return };
        let (brains, done) = (&mut self.brains, kind == OutcomeKind::Done);
        if brains.spawn[seat] == command {
            // A failure is a spawn that has timed out already.
            brains.spawn_deadline[seat] = 0;
            if done {
                brains.spawn[seat] = CommandId::NULL;
            }
        } else if brains.need_action[seat] == command {
            brains.need_action[seat] = CommandId::NULL;
            let why = if done { EventKind::NeedMet } else { EventKind::NeedDropped };
            population.end_need(&scene.setting, brains.object[seat].index(), why, events);
        } else if let Some(task) = brains.tasks[seat].iter_mut().find(|task| task.command == command) {
            (task.command, task.status) = (CommandId::NULL, if done { Status::DONE } else { Status::FAILED });
            brains.awake[seat] = 1;
        }
    }

    /// Has the next review release each object whose spawn failed or timed out.
    pub fn check_spawns(&self, scene: &Scene<'_>, population: &mut Population, presences: &mut Presences) {
        for (seat, spawn) in self.brains.spawn.iter().enumerate() {
            if !spawn.is_null() && self.brains.spawn_deadline[seat] <= scene.now() {
                presences.refuse(&mut population.objects, &scene.setting, self.brains.object[seat].index());
            }
        }
    }

    /// Starts and cancels the actions of needs, so that each body shows what its routine is doing.
    pub fn show_needs(&mut self, scene: &Scene<'_>, population: &Population, seats: &[u32]) {
        let (objects, clocks) = (&population.objects, scene.setting.clocks);
        for seat in seats.iter().map(|&seat| seat as usize) {
            let object = self.brains.object[seat];
            let routine = &objects.routine[object.index()];
            let until = if routine.phase == Phase::USING { routine.until } else { 0 };
            if std::mem::replace(&mut self.brains.need_until[seat], until) == until {
                continue;
            }
            self.commands.cancel(object, &mut self.brains.need_action[seat]);
            let action = || scene.setting.rules.need(objects.kind[object.index()], routine.need).action;
            if until != 0 && action() != Name::default() {
                let slot = scene.setting.statics.slots()[routine.slot as usize];
                let in_play = |span| seconds(clocks.in_play(routine.clock(), span));
                let remaining = in_play(until.saturating_sub(clocks.now(routine.clock())));
                let elapsed = (in_play(populace_core::nanoseconds(routine.length)) - remaining).max(0.0);
                let start = Command::new(CommandKind::StartAction, object, action(), slot.position, slot.facing());
                self.brains.need_action[seat] = self.commands.send(seat, Command { elapsed, remaining, ..start });
            }
        }
    }
}
