//! What each kind of task begins with. This is a part of Resolve.

use populace_core::{ClaimRequest, Events, NONE, Name, ObjectId, Reason, flat_direction, seconds};
use populace_meta::{Population, Trip};
use populace_nav::Area;
use populace_planner::tree::{CHANNELS, Status};

use crate::facts::subject::{Spot, Subject};
use crate::tasks::task::{Destination, Step, TaskKind};
use crate::{Agents, Command, Scene, Stimulus};

impl Agents {
    /// Does what a task of this `kind` begins with. `active` are all that are taken.
    pub(crate) fn begin(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        agent: usize,
        channel: usize,
        kind: TaskKind,
        active: &[u32],
        events: &mut Events,
    ) -> Result<(), Reason> {
        let row = self.brains.object[agent].index();
        let setting = &scene.setting;
        // A rider gets off for what needs its feet, and a passenger can go nowhere.
        let needs_feet =
            kind.preset().is_some() || matches!(kind, TaskKind::Visit(_) | TaskKind::Mount(_));
        if needs_feet && population.may_alight(setting, row) {
            population.dismount(setting, row, events);
        } else if (kind.moves() && population.objects.mover(row) != row)
            || (needs_feet && population.objects.drives(row))
        {
            return Err(Reason::Unavailable);
        }
        let fact_context = &self.fact_context(scene, population);
        let view = self.brains.view(fact_context, agent);
        let owner = (row * CHANNELS + channel) as u32;
        let step = match kind {
            TaskKind::Routine | TaskKind::Wait(_) => Step::WAITING,
            TaskKind::HoldToken(token) => {
                // One who has paid for an option comes before one who only asks whether it may.
                let has_paid = self.brains.choice[agent].stage
                    == crate::decision::utility::choose::OptionPhase::COMMITTED;
                self.requests[0].push(ClaimRequest::new(owner, has_paid.into(), [token as u32]));
                Step::CLAIMING
            }
            TaskKind::TakeCover { .. } | TaskKind::Search { .. } => {
                view.danger(kind).ok_or(Reason::TargetLost)?;
                if view.rally(kind).is_some() {
                    Step::CHASING
                } else {
                    Step::DOUBTING
                }
            }
            TaskKind::Approach(_, subject) | TaskKind::Mount(subject) => view
                .locate(subject)
                .map(|_| Step::FOLLOWING)
                .ok_or(Reason::TargetLost)?,
            TaskKind::Visit(destination) => {
                let slot = match destination
                    .map(|destination| &scene.definitions.destinations[destination])
                {
                    None => Some(view.tasks[channel].aim),
                    Some(&Destination {
                        subject: Subject::Directive(layer),
                        ..
                    }) => view.directive(layer).and_then(|it| {
                        it.slots(scene)
                            .find(|&slot| population.slots.has_room(slot))
                            .map(|slot| slot as u32)
                    }),
                    Some(Destination { label, range, .. }) => {
                        population.free_slot(setting, row, label, range[1], |_| true)
                    }
                };
                self.requests[1].push(ClaimRequest::new(
                    owner,
                    0,
                    [slot.ok_or(Reason::Unavailable)?],
                ));
                Step::CLAIMING
            }
            TaskKind::GoTo(destination) => {
                return self.set_out(
                    scene,
                    population,
                    agent,
                    channel,
                    &scene.definitions.destinations[destination],
                );
            }
            TaskKind::Flee(subject, metres) => {
                let danger = view.locate(subject).ok_or(Reason::Unavailable)?.place;
                let mut random = self.brains.random[agent];
                let distance = danger.distance(view.position()) + metres;
                let goal = view
                    .way_out(danger, metres, None)
                    .or_else(|| population.refuge(setting, row, danger, distance, &mut random));
                self.brains.random[agent] = random;
                self.go(
                    scene,
                    population,
                    agent,
                    channel,
                    goal.ok_or(Reason::NoRoute)?,
                );
                Step::WAITING
            }
            TaskKind::Move(_) => Step::FOLLOWING,
            TaskKind::Hover => {
                population.halt(row);
                let here = population.objects.position(row);
                population.objects.journey[row]
                    .hover_above(setting.routing, here)
                    .then_some(Step::WAITING)
                    .ok_or(Reason::Unavailable)?
            }
            TaskKind::LookAt { subject, .. } => view
                .locate(subject)
                .map(|_| Step::WAITING)
                .ok_or(Reason::Unavailable)?,
            TaskKind::Act(_) => {
                // The action of a need that has just been dropped must stop first.
                self.commands
                    .cancel(&mut self.brains.need_action[agent], scene.now());
                Step::READY
            }
            _ => {
                self.do_at_once(scene, population, agent, channel, kind, active, events)?;
                self.brains.tasks[agent][channel].status = Status::DONE;
                self.brains.awake[agent] = 1;
                Step::WAITING
            }
        };
        self.brains.tasks[agent][channel].step = step;
        Ok(())
    }

    /// Does all of a task that takes no time.
    fn do_at_once(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        agent: usize,
        channel: usize,
        kind: TaskKind,
        active: &[u32],
        events: &mut Events,
    ) -> Result<(), Reason> {
        let object = self.brains.object[agent];
        let row = self.brains.object[agent].index();
        match kind {
            TaskKind::Set(list) => self.write_all(scene, population, row, list, events),
            TaskKind::Make => self.make(scene, population, agent, events)?,
            TaskKind::Dismount => {
                population.dismount(&scene.setting, row, events);
                population.forsake_mount(row);
            }
            TaskKind::Signal(kind) => {
                let stimulus = Stimulus::new(
                    scene.definitions.stimuli[kind].name,
                    population.objects.position(row).into(),
                );
                let stimulus = Stimulus {
                    source: object,
                    ..stimulus
                };
                self.take_stimulus(scene, population, active, &stimulus, events)
                    .map_err(|_| Reason::Unavailable)?;
            }
            TaskKind::FindArc(subject, lob) => {
                let spot = self
                    .brains
                    .view(&self.fact_context(scene, population), agent)
                    .locate(subject);
                let place = spot.ok_or(Reason::TargetLost)?.place;
                self.squads.duties[agent].arc =
                    self.find_arc(scene, population, agent, active, lob, place)?;
            }
            TaskKind::Finish {
                subject: Subject::Directive(layer),
                share,
                fails,
            } => {
                let task = &mut self.brains.tasks[agent][channel];
                let reason = if fails && task.reason() == Reason::None {
                    Reason::Condition
                } else {
                    task.reason()
                };
                task.recall(Reason::None);
                let has_one =
                    self.advance_directive(scene, population, agent, layer, share, reason, events);
                has_one.then_some(()).ok_or(Reason::Unavailable)?;
            }
            TaskKind::Finish { .. } => {
                let number = self.squads.duties[agent]
                    .disturbance
                    .checked_sub(1)
                    .ok_or(Reason::Unavailable)?;
                self.close_disturbance(number as usize, scene.now());
            }
            _ => {}
        }
        Ok(())
    }

    /// Sends a `go_to` task on its way.
    fn set_out(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        agent: usize,
        channel: usize,
        Destination {
            label,
            subject,
            range,
            avoid_target,
            or_nearest,
        }: &Destination,
    ) -> Result<(), Reason> {
        let fact_context = &self.fact_context(scene, population);
        let view = self.brains.view(fact_context, agent);
        let row = view.row;
        let here = view.position();
        let goal = match view.locate(*subject) {
            _ if !label.is_empty() => population.find_labelled(&scene.setting, row, label, *range),
            Some(spot) if *or_nearest => Some(scene.vantage(population, row, spot.place)),
            spot => spot.map(|spot| spot.place),
        };
        let goal = Some(goal.ok_or(Reason::Unavailable)?)
            .filter(|&goal| view.zone().is_none_or(|zone| zone.allows(here, goal)))
            .ok_or(Reason::Zone)?;
        let own = avoid_target
            .zip(view.target)
            .map(|([radius, factor], target)| Area {
                centre: target.position,
                radius,
                factor,
            });
        let avoid = own.unwrap_or_else(|| {
            self.volumes
                .to_avoid(scene, view.sort(), [here, goal], None)
        });
        population.objects.routine[row].set_gait(self.brains.tasks[agent][channel].runs == 1);
        population.set_out(
            &scene.setting,
            row,
            &Trip {
                goal,
                avoid,
                or_nearest: *or_nearest,
                run: true,
            },
        );
        Ok(())
    }

    /// Has the host start an action: in the slot that the NPC has come to, if any.
    pub(crate) fn play(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        agent: usize,
        channel: usize,
        action: usize,
    ) -> Result<(), Reason> {
        self.brains.tasks[agent][channel].step = Step::WAITING;
        let fact_context = &self.fact_context(scene, population);
        let action = &scene.definitions.performances[action];
        let view = self.brains.view(fact_context, agent);
        let object = self.brains.object[agent];
        let slot = view
            .tasks
            .iter()
            .filter(|task| task.status == Status::DONE)
            .find_map(|task| task.slot.thing());
        let task = &view.tasks[channel];
        let slot = slot.map(|slot| scene.setting.statics.slots()[slot]);
        let own_pose = (view.position(), population.objects.facing[view.row]);
        let (position, facing) = slot.map_or(own_pose, |slot| (slot.position, slot.facing()));
        let spot = match action.subject {
            Some(subject) => view.locate(subject).ok_or(Reason::Unavailable)?,
            None => view.locate(Subject::Target).unwrap_or(Spot::at(position)),
        };
        let mut start = Command::start(
            object,
            scene.definitions.tasks[task.number as usize].name,
            action,
            position,
            facing,
        );
        let area = if let Some(Subject::Stimulus(kind)) = action.subject {
            Some(self.memories[agent][kind].area)
        } else {
            None
        };
        if action.subject.is_some()
            && action.evades == 0.0
            && slot.is_none()
            && !action.keeps_facing
        {
            start.facing = flat_direction(spot.place - position)
                .unwrap_or(facing)
                .into();
        }
        // With no safe way out, it still stops at a wall.
        let straight = || {
            let offset = view.away_from(spot.place) * action.evades;
            scene
                .trace_from(population, agent, view.row, offset)
                .unwrap_or(position + offset)
        };
        let way_out = (action.evades > 0.0).then(|| {
            view.way_out(spot.place, action.evades, area)
                .unwrap_or_else(straight)
        });
        start.destination = way_out.unwrap_or(spot.place).into();
        start.target = population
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
            } else if parameter.name == scene.definitions.item_parameter
                && task.item != Name::default()
            {
                parameter.word = task.item;
            }
        }
        let task = &mut self.brains.tasks[agent][channel];
        task.command = self.commands.send(agent, start, scene.now());
        task.deadline = scene.now() + action.timeout;
        Ok(())
    }
}
