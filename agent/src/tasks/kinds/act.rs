//! The task of an action: the host plays it, and the task waits for the outcome. Content names it as it does the action.

use glam::Vec3;
use populace_core::{NONE, Name, ObjectId, Reason, flat_direction, seconds};
use populace_planner::tree::Status;

use super::{Started, TaskLogic, TurnTo};
use crate::AgentDefinitions;
use crate::facts::subject::{Spot, Subject};
use crate::facts::values::View;
use crate::locomotion::overrides::MovementOverrides;
use crate::perception::telegraph;
use crate::tactical::evade;
use crate::tasks::context::{StepContext, TaskContext};
use crate::tasks::task::{Step, Task};
use crate::{Action, Command};

/// Has a place in `AgentDefinitions::performances`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Act(pub(crate) usize);

impl TaskLogic for Act {
    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        // The action of a need that has just been dropped must stop first.
        let agents = &mut *context.agents;
        agents.commands.cancel(
            &mut agents.brains.need_action[context.agent],
            context.scene.now(),
        );
        Ok(Started::At(Step::READY))
    }

    #[inline]
    fn step(self, context: &StepContext<'_>, task: &mut Task) {
        if task.step != Step::WAITING || task.status != Status::RUNNING {
            return;
        }
        let scene = context.scene;
        let action = &scene.definitions.performances[self.0];
        // An action that ends right at its timeout is reported a frame later.
        let is_overdue = scene.now() >= task.deadline + scene.setting.clocks.step;
        if action.loops && scene.now() >= task.deadline {
            task.status = Status::DONE;
        } else if is_overdue {
            task.fail(Reason::Timeout);
        } else if action.is_announced_now(scene, task) {
            task.step = Step::FOLLOWING;
        }
    }

    fn resolve(self, context: &mut TaskContext<'_>) {
        let scene = context.scene;
        let agent = context.agent;
        let action = &scene.definitions.performances[self.0];
        let step = context.task().step;
        match step {
            Step::READY if context.agents.commands.is_exiting(agent, scene.now()) => {
                context.agents.brains.unresolved[agent] = 1
            }
            Step::READY => play(context, action),
            // Its telegraph is due.
            Step::FOLLOWING => {
                context.task().step = Step::WAITING;
                telegraph::announce(
                    scene,
                    context.population,
                    &mut context.agents.brains,
                    &mut context.agents.knowledge,
                    &mut context.agents.rays,
                    &mut context.agents.commands,
                    agent,
                    context.channel,
                    action,
                    context.active,
                    context.events,
                );
            }
            _ => {}
        }
    }

    fn breaks_leash(self, definitions: &AgentDefinitions) -> bool {
        definitions.performances[self.0].evades > 0.0
    }

    fn steer(
        self,
        view: &View<'_>,
        task: &Task,
        overrides: &mut MovementOverrides,
    ) -> Option<TurnTo> {
        if task.step != Step::WAITING {
            return None;
        }
        let performance = &view.fact_context.scene.definitions.performances[self.0];
        overrides.halts |= u8::from(performance.halts);
        overrides.keeps_facing = performance.keeps_facing.into();
        let ally = view.helped().map(|_| Subject::Target);
        Some(TurnTo {
            subject: performance.subject.or(ally)?,
            is_away: performance.evades > 0.0,
        })
    }
}

/// Has the host start `action`.
fn play(context: &mut TaskContext<'_>, action: &Action) {
    context.task().step = Step::WAITING;
    let Some(start) = context.ask(|view| start_command(context, view, action)) else {
        return context.fail(Reason::Unavailable);
    };
    let now = context.scene.now();
    let command = context.agents.commands.send(context.agent, start, now);
    let task = context.task();
    task.command = command;
    task.deadline = now + action.timeout;
}

/// The command to play `action`: in the slot that the NPC has come to, if any. `None` if the action's subject is not there.
fn start_command(context: &TaskContext<'_>, view: &View<'_>, action: &Action) -> Option<Command> {
    let scene = context.scene;
    let task = &view.tasks[context.channel];
    let slot = view
        .tasks
        .iter()
        .filter(|task| task.status == Status::DONE)
        .find_map(|task| task.slot.thing())
        .map(|slot| scene.setting.statics.slots()[slot]);
    let position = slot.map_or(view.position(), |slot| slot.position);
    let facing = slot.map_or(context.population.objects.facing[view.row], |slot| {
        slot.facing()
    });
    let spot = match action.subject {
        Some(subject) => view.locate(subject)?,
        None => view.locate(Subject::Target).unwrap_or(Spot::at(position)),
    };
    let name = scene.definitions.tasks[task.number as usize].name;
    let mut start = Command::start(context.object(), name, action, position, facing);
    let turns_to_subject =
        action.subject.is_some() && action.evades == 0.0 && slot.is_none() && !action.keeps_facing;
    if turns_to_subject {
        start.facing = flat_direction(spot.place - position)
            .unwrap_or(facing)
            .into();
    }
    let destination = if action.evades > 0.0 {
        end_of_evasion(view, action, position, spot.place)
    } else {
        spot.place
    };
    start.destination = destination.into();
    start.target = context
        .population
        .objects
        .ids
        .row(spot.object)
        .map_or(ObjectId::NULL, |_| spot.object);
    start.remaining = if action.loops {
        seconds(action.timeout)
    } else {
        0.0
    };
    start.place = slot.map_or(NONE, |slot| slot.owner);
    for (parameter, fact) in start.parameters.iter_mut().zip(action.facts) {
        if let Some(fact) = fact {
            parameter.number = view.value(fact).min(f32::MAX);
        } else if parameter.name == scene.definitions.item_parameter && task.item != Name::default()
        {
            parameter.word = task.item;
        }
    }
    Some(start)
}

/// Where an action that evades `danger` takes a body that starts at `position`.
fn end_of_evasion(view: &View<'_>, action: &Action, position: Vec3, danger: Vec3) -> Vec3 {
    let world = view.fact_context;
    let area = match action.subject {
        Some(Subject::Stimulus(kind)) => Some(world.memories[view.agent][kind].area),
        _ => None,
    };
    // With no safe way out, it still stops at a wall.
    let offset = evade::away_from(view, danger) * action.evades;
    evade::way_out(view, danger, action.evades, area)
        .or_else(|| evade::trace_from(world.scene, world.objects, view.row, offset))
        .unwrap_or(position + offset)
}
