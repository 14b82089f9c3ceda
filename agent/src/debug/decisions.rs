//! Why an NPC does not take each option, or pursue each goal.

use populace_core::{Name, Names, Rows, seconds};
use populace_meta::travel;
use populace_planner::Part;

use crate::debug::explain;
use crate::debug::note::{Note, Topic, Verdict};
use crate::decision::goap::Progress;
use crate::decision::rivalry::{RunningOption, against, judge_goal};
use crate::decision::tree::candidates;
use crate::decision::utility::choose::OptionPhase;
use crate::decision::utility::option::Readiness;
use crate::facts::values::View;
use crate::tasks::command::Commands;
use crate::{Brains, Decisions};

/// Each option against each target. `label` is that of the `choose` node that runs.
pub(crate) fn explain_options(
    brains: &Brains,
    readiness: &Rows<Readiness>,
    commands: &Commands,
    own: View<'_>,
    label: u32,
    names: &Names,
    notes: &mut Vec<Note>,
) {
    let scene = own.fact_context.scene;
    let choice = &brains.choice[own.agent];
    let is_uninterruptible = commands.is_committed(own.agent, scene.now());
    let running = RunningOption::find(
        &own,
        choice,
        &readiness[own.agent],
        label,
        is_uninterruptible,
    );
    let options = scene
        .definitions
        .options
        .iter()
        .zip(&readiness[own.agent])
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

            let parts =
                option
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
pub(crate) fn explain_goals(
    brains: &Brains,
    decisions: &Decisions,
    own: View<'_>,
    list: &[usize],
    names: &Names,
    notes: &mut Vec<Note>,
) {
    let scene = own.fact_context.scene;
    let agenda = &brains.agenda[own.agent];
    let definitions = scene.definitions;
    let planning = &scene.definitions.planning;
    let options = (0..definitions.options.len())
        .filter(|&option| decisions.readiness[own.agent][option].is_owned == 1);
    let mut goals =
        definitions.goals_of(scene.agent_type(own.fact_context.objects, own.row), options);
    goals.extend(agenda.plan.goal().filter(|goal| !goals.contains(goal)));
    for (number, goal) in goals
        .into_iter()
        .map(|number| (number, &planning.goals[number]))
    {
        let views: Vec<_> = candidates(&brains.contacts[own.agent], goal.is_targeted)
            .map(|target| View { target, ..own })
            .collect();
        let rest = decisions.rests[own.agent][number];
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
            () if !views.iter().any(|view| goal.is_open(view)) => (Verdict::Done, String::new()),
            () if rest.was_full == 1 => {
                (Verdict::TooLarge, ": raise `Settings::plan_nodes`".into())
            }
            () if rest.has_no_plan == 1 => {
                (Verdict::NoPlan, obstacles(brains, views[0], number, names))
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
                let stage = if verdict == Verdict::Running && agenda.progress == Progress::WALKING {
                    "on its way"
                } else {
                    verdict.name()
                };
                let text = format!(
                    "step {}{}{item}: {stage}, costs {:.1}, of which {:.1} is the walk",
                    names.text(name),
                    explain::at(scene, place),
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
fn obstacles(brains: &Brains, view: View<'_>, goal: usize, names: &Names) -> String {
    let scene = view.fact_context.scene;
    let objects = view.fact_context.objects;
    let places = view.fact_context.places;
    let planning = &scene.definitions.planning;
    let (variants, facts) = planning.relevant(
        &planning.goals[goal],
        &scene.agent_type(objects, view.row).actions,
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
        if travel::free_slot(
            &scene.setting,
            objects,
            &places.slots,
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
    for bar in brains.agenda[view.agent]
        .bars
        .iter()
        .filter(|bar| bar.until > scene.now())
    {
        let action = planning.actions[planning.variants[bar.variant as usize].action].name;
        all.insert(format!(
            "; {}{} has just failed",
            names.text(action),
            explain::at(scene, bar.place)
        ));
    }
    all.into_iter().collect()
}
