//! Taking a body through a gate: a command to the host, with an outcome.

use populace_core::{CommandId, flat_direction};
use populace_meta::Population;
use populace_nav::{GateState, Stage};

use crate::{Agents, Command, CommandKind, Scene};

impl Agents {
    /// Has each body that has come to a gate walk to its panel, if that is its manner, and then cross.
    pub fn work_gates(&mut self, scene: &Scene<'_>, population: &mut Population, seats: &[u32]) {
        let (routing, gates, now) = (scene.setting.routing, &scene.setting.network.ways().gates, scene.now());
        for seat in seats.iter().filter(|_| !gates.is_empty()).map(|&seat| seat as usize) {
            let object = self.brains.object[seat];
            let (journey, window) =
                (&mut population.objects.journey[object.index()], &population.objects.window[object.index()]);
            let command = &mut self.brains.crossing[seat];
            if journey.stage == Stage::CROSSING && !command.is_null() && now >= self.brains.crossing_deadline[seat] {
                journey.stage = Stage::NO_ROUTE;
            }
            if journey.stage != Stage::CROSSING {
                self.commands.cancel(command, now);
            }
            if !matches!(journey.stage, Stage::AT_GATE | Stage::TO_PANEL | Stage::CROSSING) || !command.is_null() {
                continue;
            }

            let (gate, kind) = (&gates[journey.gate() as usize], routing.crossing(journey.gate()));
            let manner = kind.manners[usize::from(journey.traveller.combat)];
            let [here, there] =
                [journey.node, journey.far_node(window)].map(|node| scene.setting.network.positions()[node as usize]);
            if routing.changes().gate(journey.gate()) == GateState::Open {
                // Someone has opened it meanwhile. From a panel, the way leads back to the near end first.
                journey.leave_gate(routing);
            } else if journey.stage == Stage::AT_GATE && manner.at_panel {
                (journey.stage, journey.waypoint) =
                    (Stage::TO_PANEL, gate.panels[usize::from(journey.node == gate.ends[1])]);
            } else if journey.stage != Stage::TO_PANEL || !manner.at_panel {
                let action = scene.library.action(manner.action).copied().unwrap_or_default();
                let facing = flat_direction(there - here).unwrap_or(population.objects.facing[object.index()]);
                let mut cross = Command::start(object, manner.action, &action, here, facing);
                (cross.kind, cross.place, cross.destination) =
                    (CommandKind::Cross, journey.gate(), if kind.by.is_some() { here } else { there }.into());
                (journey.stage, *command) = (Stage::CROSSING, self.commands.send(seat, cross, now));
                self.brains.crossing_deadline[seat] = now + action.timeout;
            }
        }
    }

    /// Goes on beyond the gate if the crossing was `done`. Otherwise the journey has failed.
    pub(crate) fn end_crossing(&mut self, scene: &Scene<'_>, population: &mut Population, seat: usize, done: bool) {
        let row = self.brains.object[seat].index();
        self.brains.crossing[seat] = CommandId::NULL;
        match &mut population.objects.journey[row] {
            journey if !matches!(journey.stage, Stage::AT_GATE | Stage::TO_PANEL | Stage::CROSSING) => {}
            journey if done => journey.cross(scene.setting.routing, &population.objects.window[row]),
            journey => journey.stage = Stage::NO_ROUTE,
        }
    }
}
