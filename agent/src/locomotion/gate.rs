//! Taking a body through a gate, or all the way for a host that moves bodies itself: a command to the host, with an outcome.

use populace_core::{CommandId, Name, Reason, flat_direction};
use populace_meta::{Objects, Setting};
use populace_nav::mesh::Passage;
use populace_nav::{GateState, Router, Stage};

use crate::tasks::command::Commands;
use crate::{Brains, Command, CommandKind, Scene};

/// The ends of a gate that joins two floors lie within this many metres of the navmesh.
const ON_FLOOR: f32 = 0.5;

/// Whether `gate` is a jump or a climb from one floor to another, which a body must be taken across even while it is open.
/// A gate with a panel is not: to open that makes a way, as with a drawbridge.
pub(crate) fn spans_gap(scene: &Scene<'_>, gate: u32) -> bool {
    let Setting {
        network,
        routing,
        mesh,
        ..
    } = scene.setting;
    let crossing = routing.crossing(gate);
    let gate = &network.ways().gates[gate as usize];
    if gate.doorway.is_some()
        || crossing.by.is_some()
        || crossing.manners.iter().any(|manner| manner.at_panel)
    {
        return false;
    }
    let passage = &Passage::free(0);
    let ends = gate
        .ends
        .map(|node| mesh.nearest(passage, network.positions()[node as usize], ON_FLOOR));
    matches!(ends, [Some(from), Some(to)] if !mesh.is_straight(passage, from, to))
}

/// Has each body that has come to a gate walk to its panel, if that is its manner, and then cross.
pub fn work_gates(
    scene: &Scene<'_>,
    objects: &mut Objects,
    brains: &mut Brains,
    commands: &mut Commands,
    active: &[u32],
) {
    let routing = scene.setting.routing;
    let gates = &scene.setting.network.ways().gates;
    if gates.is_empty() {
        return;
    }
    let now = scene.now();
    for agent in active.iter().map(|&agent| agent as usize) {
        let object = brains.object[agent];
        let body = objects.id(objects.root(object.index()));
        let journey = &mut objects.journey[object.index()];
        let window = &objects.window[object.index()];
        let command = &mut brains.crossing[agent];
        if scene.host_moves(journey) {
            continue;
        }
        if journey.stage == Stage::CROSSING
            && !command.is_null()
            && now >= brains.crossing_deadline[agent]
        {
            journey.fail(Reason::Gate);
        }
        if journey.stage != Stage::CROSSING {
            commands.cancel(command, now);
        }
        if !matches!(
            journey.stage,
            Stage::AT_GATE | Stage::TO_PANEL | Stage::CROSSING
        ) || !command.is_null()
        {
            continue;
        }

        let gate = &gates[journey.gate() as usize];
        let kind = routing.crossing(journey.gate());
        let manner = kind.manners[usize::from(journey.traveller.combat)];
        let [here, there] = [journey.node, journey.far_node(window)]
            .map(|node| scene.setting.network.positions()[node as usize]);
        if routing.changes().gate(journey.gate()) == GateState::Open
            && !spans_gap(scene, journey.gate())
        {
            // Someone has opened it meanwhile. From a panel, the way leads back to the near end first.
            journey.leave_gate(routing);
        } else if journey.stage == Stage::AT_GATE && manner.at_panel {
            journey.stage = Stage::TO_PANEL;
            journey.waypoint = gate.panels[usize::from(journey.node == gate.ends[1])];
        } else if journey.stage != Stage::TO_PANEL || !manner.at_panel {
            let action = scene
                .definitions
                .action(manner.action)
                .copied()
                .unwrap_or_default();
            let facing = flat_direction(there - here).unwrap_or(objects.facing[object.index()]);
            let mut cross = Command::start(body, manner.action, &action, here, facing);
            cross.kind = CommandKind::Cross;
            cross.place = journey.gate();
            cross.destination = if kind.by.is_some() { here } else { there }.into();
            journey.stage = Stage::CROSSING;
            *command = commands.send(agent, cross, now);
            // A crossing that ends right at its timeout is reported a frame later.
            brains.crossing_deadline[agent] = now + action.timeout + scene.setting.clocks.step;
        }
    }
}

/// Gives a host that moves bodies itself each new destination.
pub fn hand_over_moves(
    scene: &Scene<'_>,
    objects: &mut Objects,
    router: &mut Router,
    brains: &mut Brains,
    commands: &mut Commands,
    active: &[u32],
) {
    for agent in active.iter().map(|&agent| agent as usize) {
        let object = brains.object[agent];
        let command = &mut brains.crossing[agent];
        let body = objects
            .ids
            .id(objects.root(object.index()))
            .unwrap_or(object);
        let position = objects.position(object.index());
        let facing = objects.facing[object.index()];
        let journey = &mut objects.journey[object.index()];
        if !scene.host_moves(journey) {
            // It has just been given another profile.
            if commands.is_move(*command) {
                commands.cancel(command, scene.now());
            }
        } else if journey.stage != Stage::HOSTED || command.is_null() {
            commands.cancel(command, scene.now());
            if journey.is_under_way() && !commands.is_exiting(agent, scene.now()) {
                router.cancel(journey);
                journey.hand_over();
                let mut order =
                    Command::new(CommandKind::Move, body, Name::default(), position, facing);
                order.destination = journey.goal.into();
                *command = commands.send(agent, order, scene.now());
            }
        }
    }
}

/// Goes on beyond the gate if the crossing was `done`. Otherwise the journey has failed.
pub(crate) fn end_crossing(
    scene: &Scene<'_>,
    objects: &mut Objects,
    brains: &mut Brains,
    agent: usize,
    done: bool,
) {
    let row = brains.object[agent].index();
    brains.crossing[agent] = CommandId::NULL;
    match &mut objects.journey[row] {
        journey if journey.stage == Stage::HOSTED && done => journey.stage = Stage::ARRIVED,
        journey if journey.stage == Stage::HOSTED => journey.fail(Reason::Blocked),
        journey
            if !matches!(
                journey.stage,
                Stage::AT_GATE | Stage::TO_PANEL | Stage::CROSSING
            ) => {}
        journey if done => journey.cross(scene.setting.routing, &objects.window[row]),
        journey => journey.fail(Reason::Gate),
    }
}
