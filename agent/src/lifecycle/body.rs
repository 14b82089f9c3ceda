//! What the host says of a body, and the actions of needs that it plays on one.

use glam::Vec3;
use populace_core::{
    CommandId, EventKind, Events, Fault, Jobs, NONE, Reason, Time, nanoseconds, seconds,
};
use populace_meta::objects::family;
use populace_meta::routine::{ending, relocation};
use populace_meta::travel::trail;
use populace_meta::{ObjectTables, Objects, Phase, Presence, Presences, Routine};
use populace_nav::{Corridor, Stage};
use populace_planner::tree::Status;

use crate::lifecycle::spawn::TELEPORT;
use crate::locomotion::{gate, teleport};
use crate::select::select_agents;
use crate::tasks::command::Commands;
use crate::{Brains, Command, CommandKind, Outcome, OutcomeKind, Scene};

/// Takes the pose of the body of the object in `row` as the truth.
#[inline]
pub fn take_pose(
    scene: &Scene<'_>,
    tables: &mut ObjectTables<'_>,
    corridors: &[Corridor],
    brains: &mut Brains,
    commands: &mut Commands,
    row: usize,
    position: Vec3,
    facing: Option<Vec3>,
    events: &mut Events,
) {
    let objects = &mut *tables.objects;
    let id = objects.id(row);
    let agent = (objects.presence[row] == Presence::REAL).then(|| objects.agent[row] as usize);
    if let Some(agent) = agent
        && !brains.spawn[agent].is_null()
    {
        commands.close(&mut brains.spawn[agent]);
    }
    // This pose is from before a teleport that the host has yet to hear of.
    if commands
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
    let from = objects.position(row);
    // Most poses are settled by the first test, with no look at the journey.
    let jumped = from.distance_squared(position) > TELEPORT * TELEPORT
        && has_jumped(scene, objects, brains, row, position);
    (objects.x[row], objects.y[row], objects.z[row]) = position.into();
    objects.facing[row] = facing;
    let journey = &objects.journey[row];
    let is_led = objects.is_suspended(row)
        || (scene.setting.rules.has_hosted_profile() && scene.host_moves(journey));
    if is_led || trail::has_strayed(objects, row) {
        if jumped
            || agent.is_some_and(|agent| corridors[agent].is_on_mesh())
            || (!is_led && journey.is_under_way())
            || from.distance(position) > 4.0 * reach(scene, objects, row)
        {
            trail::drop_trail(objects, row);
        } else if agent.is_some() {
            trail::track(&scene.setting, objects, row, from);
        }
    }
    if objects.riding[row].has_kin() {
        family::carry(&scene.setting, objects, &mut tables.places.cells, row);
    }
    if jumped && !objects.is_suspended(row) {
        relocation::rejoin(&scene.setting, tables, row, events);
        agent
            .into_iter()
            .for_each(|agent| teleport::lose_place(brains, agent));
    }
}

/// Passes an outcome on to whatever waits for it.
pub fn take_outcome(
    scene: &Scene<'_>,
    tables: &mut ObjectTables<'_>,
    brains: &mut Brains,
    commands: &mut Commands,
    Outcome { command, kind }: Outcome,
    events: &mut Events,
) -> Result<(), Fault> {
    let agent = commands.close(&mut { command }).ok_or(Fault::NotOpen)?;
    let done = kind == OutcomeKind::Done;
    if brains.spawn[agent] == command {
        // A failure is a spawn that has timed out already.
        brains.spawn_deadline[agent] = 0;
        if done {
            brains.spawn[agent] = CommandId::NULL;
        }
    } else if brains.crossing[agent] == command {
        gate::end_crossing(scene, tables.objects, brains, agent, done);
    } else if brains.need_action[agent] == command {
        brains.need_action[agent] = CommandId::NULL;
        let why = if done {
            EventKind::NeedMet
        } else {
            EventKind::NeedDropped
        };
        let row = brains.object[agent].index();
        ending::end_need(&scene.setting, tables, row, why, events);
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
    scene: &Scene<'_>,
    objects: &mut Objects,
    brains: &Brains,
    presences: &mut Presences,
) -> usize {
    let failed = |&agent: &usize| {
        !brains.spawn[agent].is_null() && brains.spawn_deadline[agent] <= scene.now()
    };
    let mut count = 0;
    for agent in (0..brains.spawn.len()).filter(failed) {
        presences.refuse(objects, &scene.setting, brains.object[agent].index());
        count += 1;
    }
    count
}

/// Starts and cancels the actions of needs, so that each body shows what its routine is doing.
pub fn show_needs(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    commands: &mut Commands,
    active: &[u32],
) {
    let clocks = scene.setting.clocks;
    let now = scene.now();
    for agent in active.iter().map(|&agent| agent as usize) {
        let object = brains.object[agent];
        let routine = &objects.routine[object.index()];
        let until = need_until(routine);
        if brains.need_until[agent] == until {
            continue;
        }
        commands.cancel(&mut brains.need_action[agent], now);
        brains.need_until[agent] = 0;
        if until == 0 || commands.is_exiting(agent, now) {
            continue;
        }
        brains.need_until[agent] = until;
        let name = routine.action(scene.setting.rules);
        let Some(action) = scene.definitions.action(name) else {
            continue;
        };
        if let Some(pause) = routine.pause(scene.setting.rules) {
            let position = objects.position(object.index());
            let marker = pause.marker(&scene.setting, routine);
            let facing = marker.map_or(objects.facing[object.index()], |slot| slot.facing());
            let mut start = Command::start(object, name, action, position, facing);
            start.remaining = seconds(until.saturating_sub(now));
            start.elapsed = (seconds(pause.lasts) - start.remaining).max(0.0);
            brains.need_action[agent] = commands.send(agent, start, now);
        } else {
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
            brains.need_action[agent] = commands.send(agent, start, now);
        }
    }
}

/// The most metres that the body in `row` can cover in this frame.
fn reach(scene: &Scene<'_>, objects: &Objects, row: usize) -> f32 {
    let run_speed = objects.paces[row][1];
    let speed = objects.journey[row].speed(scene.setting.routing, run_speed);
    TELEPORT + speed.max(run_speed) * seconds(scene.setting.clocks.step)
}

/// Whether the host must have put the body in `row` at `position`.
fn has_jumped(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    row: usize,
    position: Vec3,
) -> bool {
    let reach = reach(scene, objects, row);
    let is_far = |from: Vec3| from.distance_squared(position) > reach * reach;
    // The entry of an action may take a body into its slot in one move, and the exit out again.
    let visited = || {
        brains.tasks[objects.agent_of(row)?]
            .iter()
            .find_map(|task| task.slot.thing())
    };
    let routine = &objects.routine[row];
    let slot = routine
        .is_settled()
        .then_some(routine.slot as usize)
        .or_else(visited);
    // So may a crossing take it to the far end.
    let journey = &objects.journey[row];
    is_far(objects.position(row))
        && slot.is_none_or(|slot| is_far(scene.setting.statics.slots()[slot].position))
        && !matches!(journey.stage, Stage::CROSSING | Stage::HOSTED)
        && !journey.is_flying()
        && (!journey.is_moving() || is_far(journey.waypoint))
}

/// When the need that `routine` is meeting ends, or its pause; or zero.
#[inline]
fn need_until(routine: &Routine) -> Time {
    if routine.phase == Phase::USING {
        routine.pause_end().unwrap_or(routine.until)
    } else {
        0
    }
}

/// Lists in `listed` those of `active` whose bodies may need a command for a parent, a need, a gate or a move that the host makes.
/// Most need none, and finding that out in jobs keeps the loops that send commands short.
pub fn list_commanded(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &Brains,
    active: &[u32],
    listed: &mut Vec<u32>,
    jobs: &mut Jobs,
) {
    let may_need_command = |agent: usize| {
        let row = brains.object[agent].index();
        let journey = &objects.journey[row];
        !objects.riding[row].parent.is_null()
            || !brains.parent[agent].is_null()
            || brains.need_until[agent] != need_until(&objects.routine[row])
            || !brains.crossing[agent].is_null()
            || matches!(
                journey.stage,
                Stage::AT_GATE | Stage::TO_PANEL | Stage::CROSSING
            )
            || scene.host_moves(journey)
    };
    select_agents(c"list commanded", active, listed, jobs, may_need_command);
}
