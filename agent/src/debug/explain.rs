//! What a real NPC knows and does, and why, as rows of data that each have their text.

use std::fmt::Write;

use populace_core::{Event, FactId, Name, Names, Reason, seconds};
use populace_meta::Population;
use populace_nav::Finding;
use populace_planner::Part;
use populace_planner::tree::Call;

use crate::debug::note::{Note, Topic, Verdict};
use crate::decision::goap::Progress;
use crate::decision::rivalry::{RunningOption, against, judge_goal};
use crate::decision::tree::candidates;
use crate::decision::utility::choose::{ALL, ORDERED, OptionPhase};
use crate::facts::subject::{Spot, Subject};
use crate::facts::values::View;
use crate::tasks::kinds::TaskKind;
use crate::tasks::task::FIRST_COVER;
use crate::{Agents, Scene};

fn at(scene: &Scene<'_>, place: u32) -> String {
    scene
        .setting
        .statics
        .key(place as usize)
        .map_or(String::new(), |key| format!(" at {key}"))
}

impl Agents {
    /// What the NPC `agent` is doing, unless that is its routine: its innermost task.
    pub fn doing(&self, scene: &Scene<'_>, agent: usize) -> Option<Name> {
        let tasks = &self.brains.tasks[agent];
        let channel = tasks
            .channels()
            .rfind(|channel| tasks.kept >> channel & 1 == 0)?;
        let entry = scene.definitions.tasks[tasks[channel].number as usize];
        (!matches!(entry.kind, TaskKind::Routine(_))).then_some(entry.name)
    }

    /// Appends all that there is to say of the NPC `agent`. Options and goals are weighed for this, as of now.
    pub fn explain(
        &self,
        scene: &Scene<'_>,
        population: &Population,
        names: &Names,
        agent: usize,
        notes: &mut Vec<Note>,
    ) {
        let fact_context = &self.fact_context(scene, population);
        let definitions = scene.definitions;
        let view = self.brains.view(fact_context, agent);
        notes.extend(
            self.whereabouts(scene, population, agent)
                .lines()
                .map(|line| Note::new(Topic::State, line.into())),
        );
        for (fact, ((text, kind), &(name, origin))) in definitions
            .facts
            .words
            .iter()
            .zip(&definitions.facts.origins)
            .enumerate()
        {
            let value = view.value(FactId(fact));
            if view.has_subject_of(origin) {
                notes.push(Note {
                    name,
                    value,
                    ..Note::new(Topic::Fact, format!("fact {text}: {}", kind.text(value)))
                });
            }
        }
        let sought = definitions
            .sought
            .iter()
            .enumerate()
            .map(|(nth, kind)| (names.text(kind.name), Subject::Sought(nth)));
        for (text, subject) in definitions.built_in_subjects().skip(2).chain(sought) {
            if let Some(Spot { place, object }) = view.locate(subject) {
                let who = if object.is_null() {
                    String::new()
                } else {
                    format!(" {object}")
                };
                notes.push(Note {
                    other: object,
                    ..Note::new(Topic::State, format!("subject {text}:{who} at {place:.1}"))
                });
            }
        }
        for contact in self.brains.contacts[agent]
            .iter()
            .filter_map(|contact| contact.if_known())
        {
            let other = contact.object;
            let value = seconds(scene.now() - contact.seen_at);
            let how = if contact.is_first_hand == 1 {
                "sensed"
            } else {
                "reported"
            };
            let threat = View {
                target: Some(contact),
                ..view
            }
            .threat();
            let text = format!(
                "contact {other}: {how} at {:.1}, {value:.1} s ago; aims at {:.1}; threat {threat:.1}, of which {:.1} is from its deeds",
                contact.position, contact.aim, contact.threat
            );
            notes.push(Note {
                other,
                value,
                ..Note::new(Topic::Contact, text)
            });
        }

        let leaf = |leaf| match leaf {
            Ok(task) => [
                definitions.tasks[task as usize].name,
                definitions.tasks[task as usize].subject,
            ]
            .map(|name| names.text(name))
            .join(" ")
            .trim_end()
            .into(),
            Err(Call::Choose(ALL)) => "choose all".into(),
            Err(Call::Choose(ORDERED)) => "choose ordered".into(),
            Err(Call::Choose(label)) => format!("choose {}", names.text(label.into())),
            Err(Call::Plan(list)) => {
                let goals = definitions.planning.lists[list as usize]
                    .iter()
                    .map(|&goal| names.text(definitions.planning.goals[goal].name));
                format!("plan {}", goals.collect::<Vec<_>>().join(", "))
            }
        };
        let tree = scene.agent_type(&population.objects, view.row).tree;
        let mut label = ALL;
        let mut goals = &[][..];
        for line in definitions
            .forest
            .explain(tree, &self.cursors[agent], scene.now(), names, leaf)
        {
            match line.call {
                _ if !line.is_running => {}
                Some(Call::Choose(own)) => label = own,
                Some(Call::Plan(list)) => goals = &definitions.planning.lists[list as usize],
                None => {}
            }
            let verdict = match () {
                () if line.is_running => Verdict::Running,
                () if !line.holds => Verdict::Gated,
                () if line.cooling > 0.0 => Verdict::Cooling,
                () => Verdict::Waiting,
            };
            notes.push(Note {
                verdict,
                depth: line.depth,
                name: line.name,
                value: line.cooling,
                ..Note::new(Topic::Node, line.text)
            });
        }
        self.explain_options(view, label, names, notes);
        self.explain_goals(view, goals, names, notes);
    }

    /// Its way over the navmesh, and its cover.
    fn whereabouts(&self, scene: &Scene<'_>, population: &Population, agent: usize) -> String {
        let corridor = &population.router.corridors[agent];
        let mut text = String::new();
        if corridor.finding == Finding::WAY {
            let ahead = corridor.ahead(false);
            _ = writeln!(
                text,
                "way: by {:.1} to {:.1}, {:.0} m or more",
                ahead.corners[0], corridor.end, ahead.length
            );
        }
        _ = self.brains.locomotion[agent].trouble.explain(&mut text);
        for (number, cover) in self.brains.tasks[agent]
            .iter()
            .filter_map(|task| task.cover().zip(scene.cover_of(task)))
        {
            let choices = self.brains.covers[agent].choices();
            let place = choices
                .iter()
                .position(|&choice| choice as usize == FIRST_COVER + number);
            let choice = place.map_or(String::new(), |place| {
                format!(", choice {} of {}", place + 1, choices.len())
            });
            _ = writeln!(
                text,
                "cover: at {:.1}, {}{choice}",
                cover.position,
                cover.height.name()
            );
        }
        if let Some(zone) = self
            .brains
            .view(&self.fact_context(scene, population), agent)
            .zone()
        {
            _ = writeln!(
                text,
                "{}: round {:.1}, {:.1} m off",
                if zone.is_tether { "tether" } else { "zone" },
                zone.cuboid.base,
                zone.distance(
                    population
                        .objects
                        .position(self.brains.object[agent].index())
                )
            );
        }
        text
    }

    /// Each option against each target. `label` is that of the `choose` node that runs.
    fn explain_options(&self, own: View<'_>, label: u32, names: &Names, notes: &mut Vec<Note>) {
        let scene = own.fact_context.scene;
        let choice = &self.brains.choice[own.agent];
        let is_uninterruptible = self.commands.is_committed(own.agent, scene.now());
        let running = RunningOption::find(
            &own,
            choice,
            &self.readiness[own.agent],
            label,
            is_uninterruptible,
        );
        let options = scene
            .definitions
            .options
            .iter()
            .zip(&self.readiness[own.agent])
            .filter(|(_, readiness)| readiness.is_owned == 1);
        for (option, readiness) in options {
            let mut targets = Vec::new();
            option.each_target(&own, |view| targets.push(view.target.copied()));
            for target in if targets.is_empty() {
                &[None][..]
            } else {
                &targets
            } {
                let view = View {
                    target: target.as_ref(),
                    ..own
                };
                let name = option.name;
                let other = option.target(&view);
                let bonuses = option.bonuses(&view, readiness, choice);
                let score = option.weigh(&view, readiness, choice);
                let rivalry = running
                    .as_ref()
                    .zip(score.ok())
                    .map(|(running, score)| running.judge(option, score, names));
                let verdict = match score {
                    _ if choice.stage != OptionPhase::NONE
                        && (choice.option, choice.target) == (name, other) =>
                    {
                        Verdict::Running
                    }
                    _ if targets.is_empty() => Verdict::NoTarget,
                    Ok(_) => rivalry
                        .as_ref()
                        .map_or(Verdict::Waiting, |(verdict, _)| *verdict),
                    Err(verdict) => verdict,
                };
                let why = match verdict {
                    Verdict::Running if choice.stage != OptionPhase::COMMITTED => {
                        ", getting into position".into()
                    }
                    Verdict::Gated if let Some(mood) = option.unfit_for(&view) => {
                        format!(" by the mood {}", names.text(mood))
                    }
                    Verdict::Gated => format!(
                        " by {}",
                        option.gate(readiness).map_or("", |gate| &gate.text)
                    ),
                    Verdict::Failed if option.is_futile(&view, readiness) => {
                        ", with no route to its target".into()
                    }
                    Verdict::Cooling | Verdict::Failed => {
                        format!(
                            ", ready in {:.1} s",
                            seconds(
                                readiness
                                    .ready_at
                                    .max(readiness.retry_at)
                                    .max(readiness.held_until)
                                    - scene.now()
                            )
                        )
                    }
                    Verdict::Outranked | Verdict::Waiting => {
                        rivalry.map(|(_, why)| why).unwrap_or_default()
                    }
                    _ => String::new(),
                };
                let value = option.score.total(|fact| view.value(fact)) + bonuses[0] + bonuses[1];
                let text = format!(
                    "option {}{}: {value:.1}, {}{why}",
                    names.text(name),
                    against(other),
                    verdict.name()
                );
                notes.push(Note {
                    verdict,
                    name,
                    other,
                    value,
                    ..Note::new(Topic::Option, text)
                });

                let parts = option
                    .score
                    .parts(|fact| view.value(fact))
                    .map(|(part, points)| match part {
                        Part::Points(condition) => {
                            (Name::default(), format!("if {}", condition.text), points)
                        }
                        Part::Curve(fact) => {
                            let name = scene.definitions.facts.origins[fact.0].0;
                            (
                                name,
                                format!("by {} at {:.1}", names.text(name), view.value(fact)),
                                points,
                            )
                        }
                    });
                let plain = |text: &str, points| (Name::default(), text.to_owned(), points);
                let parts = [plain("base", option.score.base)]
                    .into_iter()
                    .chain(parts)
                    .chain(
                        ["preferred", "last chosen"]
                            .into_iter()
                            .zip(bonuses)
                            .filter(|it| it.1 != 0.0)
                            .map(|(text, points)| plain(text, points)),
                    );
                notes.extend(parts.map(|(name, text, value)| Note {
                    depth: 1,
                    name,
                    value,
                    ..Note::new(Topic::Part, format!("{value:+.1} {text}"))
                }));
            }
        }
    }

    /// The goals of each `plan` node that the NPC can come to, and the steps of its plan. `list` has the goals of the node that
    /// runs.
    fn explain_goals(&self, own: View<'_>, list: &[usize], names: &Names, notes: &mut Vec<Note>) {
        let scene = own.fact_context.scene;
        let agenda = &self.brains.agenda[own.agent];
        let definitions = scene.definitions;
        let planning = &scene.definitions.planning;
        let options = (0..definitions.options.len())
            .filter(|&option| self.readiness[own.agent][option].is_owned == 1);
        let mut goals = definitions.goals_of(
            scene.agent_type(&own.fact_context.population.objects, own.row),
            options,
        );
        goals.extend(agenda.plan.goal().filter(|goal| !goals.contains(goal)));
        for (number, goal) in goals
            .into_iter()
            .map(|number| (number, &planning.goals[number]))
        {
            let views: Vec<_> = candidates(&self.brains.contacts[own.agent], goal.is_targeted)
                .map(|target| View { target, ..own })
                .collect();
            let rest = self.rests[own.agent][number];
            let mut note = Note {
                name: goal.name,
                ..Note::new(Topic::Goal, String::new())
            };
            let (verdict, why) = match () {
                () if agenda.plan.goal() == Some(number) => {
                    note.other = agenda.plan.target;
                    note.value = seconds(agenda.arrival.saturating_sub(scene.now()));
                    (
                        Verdict::Running,
                        format!("{}, arrives in {:.1} s", against(note.other), note.value),
                    )
                }
                () if views.is_empty() => (Verdict::NoTarget, String::new()),
                () if !views.iter().any(|view| goal.is_valid(view)) => (
                    Verdict::Gated,
                    format!(" by {}", goal.opens.as_ref().map_or("", |gate| &gate.text)),
                ),
                () if !views.iter().any(|view| goal.is_open(view)) => {
                    (Verdict::Done, String::new())
                }
                () if rest.was_full == 1 => {
                    (Verdict::TooLarge, ": raise `Settings::plan_nodes`".into())
                }
                () if rest.has_no_plan == 1 => {
                    (Verdict::NoPlan, self.obstacles(views[0], number, names))
                }
                () if agenda.asking() == Some(number) => (Verdict::Searching, String::new()),
                () => agenda
                    .plan
                    .goal()
                    .map_or((Verdict::Waiting, String::new()), |other| {
                        let rest = seconds(rest.until.saturating_sub(scene.now()));
                        judge_goal(
                            number,
                            other,
                            names.text(planning.goals[other].name),
                            list,
                            rest,
                        )
                    }),
            };
            notes.push(Note {
                verdict,
                text: format!("goal {}: {}{why}", names.text(goal.name), verdict.name()),
                ..note
            });
            if verdict == Verdict::Running {
                for (nth, step) in agenda.plan.steps().iter().enumerate() {
                    let variant = &planning.variants[step.variant as usize];
                    let place = scene.owner_of(step.slot);
                    let name = planning.actions[variant.action].name;
                    let verdict = [Verdict::Done, Verdict::Running, Verdict::Waiting]
                        [(nth.cmp(&agenda.next.into()) as i8 + 1) as usize];
                    let item = if variant.item == Name::default() {
                        String::new()
                    } else {
                        format!(" with {}", names.text(variant.item))
                    };
                    let stage =
                        if verdict == Verdict::Running && agenda.progress == Progress::WALKING {
                            "on its way"
                        } else {
                            verdict.name()
                        };
                    let text = format!(
                        "step {}{}{item}: {stage}, costs {:.1}, of which {:.1} is the walk",
                        names.text(name),
                        at(scene, place),
                        step.cost,
                        step.walk
                    );
                    notes.push(Note {
                        verdict,
                        depth: 1,
                        name,
                        place,
                        value: step.cost,
                        ..Note::new(Topic::Step, text)
                    });
                }
            }
        }
    }

    /// What is known to stand in the way of a goal that has no plan.
    fn obstacles(&self, view: View<'_>, goal: usize, names: &Names) -> String {
        let scene = view.fact_context.scene;
        let population = view.fact_context.population;
        let planning = &scene.definitions.planning;
        let (variants, facts) = planning.relevant(
            &planning.goals[goal],
            &scene.agent_type(&population.objects, view.row).actions,
        );
        let variants = || variants.iter().map(|&variant| &planning.variants[variant]);
        let mut all = std::collections::BTreeSet::new();
        for fact in facts.into_iter().filter(|&fact| {
            variants()
                .flat_map(|variant| &variant.effects)
                .all(|effect| effect.0 != fact)
        }) {
            let (text, kind) = &scene.definitions.facts.words[fact.0];
            all.insert(format!(
                "; no action changes {text}, which is {}",
                kind.text(view.value(fact))
            ));
        }
        for station in variants().filter_map(|variant| Some(&planning.stations[variant.station?])) {
            if population
                .free_slot(
                    &scene.setting,
                    view.row,
                    &station.label,
                    station.within,
                    |_| true,
                )
                .is_none()
            {
                all.insert(format!(
                    "; no {} is free and in reach within {} m",
                    station.label, station.within
                ));
            }
        }
        for bar in self.brains.agenda[view.agent]
            .bars
            .iter()
            .filter(|bar| bar.until > scene.now())
        {
            let action = planning.actions[planning.variants[bar.variant as usize].action].name;
            all.insert(format!(
                "; {}{} has just failed",
                names.text(action),
                at(scene, bar.place)
            ));
        }
        all.into_iter().collect()
    }

    /// Appends the last events of the object in `row`, if it is real or lately was.
    pub fn recall(
        &self,
        scene: &Scene<'_>,
        population: &Population,
        names: &Names,
        row: usize,
        notes: &mut Vec<Note>,
    ) {
        for (time, event) in self
            .history
            .of(population.id(row), population.objects.agent[row] as usize)
        {
            let Event {
                name,
                other,
                place,
                reason,
                cause,
                ..
            } = event;
            let value = seconds(scene.now() - time);
            let mut text = format!(
                "{:.2} s: {} {}",
                time as f64 * 1e-9,
                event.kind.name(),
                names.text(name)
            );
            text = format!(
                "{}{}{}",
                text.trim_end(),
                if other.is_null() {
                    String::new()
                } else {
                    format!(" ({other})")
                },
                at(scene, place)
            );
            if reason != Reason::None || cause != Name::default() {
                text +=
                    format!(": {}", [reason.name(), names.text(cause)].join(" ").trim()).as_str();
            }
            notes.push(Note {
                name,
                other,
                place,
                value,
                event: Some(event),
                ..Note::new(Topic::History, text)
            });
        }
    }
}
