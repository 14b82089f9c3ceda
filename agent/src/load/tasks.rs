//! Reading the leaves of trees.

use populace_core::{
    Duration, Metres, Name, Names, PlayDuration, Reader, SECOND, Value, Within, one_or_more,
    without,
};
use populace_planner::tree::{Region, TaskKeys, Vocabulary};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Loader, reach};
use crate::Action;
use crate::debug::glossary::{CHOICES, TASKS};
use crate::decision::utility::choose::{ALL, ORDERED};
use crate::facts::subject::Subject;
use crate::tasks::action::Values;
use crate::tasks::arc::Lob;
use crate::tasks::movement::{Movement, Style};
use crate::tasks::task::{Destination, TaskEntry, TaskKind};

/// The tasks that take a `subject`, and those that take `run` and `strafe`.
const ABOUT: [&str; 11] = [
    "movement",
    "take_cover",
    "go_to",
    "visit",
    "approach",
    "look_at",
    "search",
    "flee",
    "mount",
    "find_arc",
    "finish",
];
const MOVING: [&str; 8] = [
    "movement",
    "take_cover",
    "go_to",
    "visit",
    "approach",
    "search",
    "flee",
    "mount",
];

/// Reads the parameters of a task that takes exactly these.
macro_rules! parameters {
    ($reader:expr, $value:expr, { $($name:ident: $type:ty),* }) => {{
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Parameters { $($name: $type),* }
        $reader.read::<Parameters>($value)?
    }};
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Avoidance {
    radius: Metres,
    factor: Within<1, 1000>,
}

impl Loader<'_, '_> {
    /// The place of `name` among the `known` names of `what`, and that name.
    fn find(
        &self,
        reader: &mut Reader<'_>,
        what: &str,
        name: &Spanned<String>,
        known: impl Iterator<Item = Name> + Clone,
    ) -> Option<(usize, Name)> {
        let place = reader.find(what, name, known.map(|name| self.names.text(name)))?;
        Some((place, self.names.find(name.get_ref())?))
    }

    /// The subject with this name, and that name.
    fn subject(
        &mut self,
        reader: &mut Reader<'_>,
        name: &Spanned<String>,
    ) -> Option<(Subject, Name)> {
        let definitions = &self.definitions;
        let names = &*self.names;
        let stimuli = definitions
            .stimuli
            .iter()
            .enumerate()
            .map(|(nth, kind)| (names.text(kind.name), Subject::Stimulus(nth)));
        let sought = definitions
            .sought
            .iter()
            .enumerate()
            .map(|(nth, kind)| (names.text(kind.name), Subject::Sought(nth)));
        let all: Vec<_> = definitions
            .built_in_subjects()
            .chain(stimuli)
            .chain(sought)
            .collect();
        let (_, subject) = all[reader.find("subject", name, all.iter().map(|(text, _)| *text))?];
        Some((subject, self.names.intern(name.get_ref())))
    }

    /// The words that can follow `choose`, besides the labels of options.
    pub(super) fn choices(&self) -> impl Iterator<Item = &str> + Clone {
        CHOICES
            .iter()
            .map(|word| self.definitions.renamed.get("choices", word))
    }

    fn preset(&self, reader: &mut Reader<'_>, name: &Spanned<String>) -> Option<(usize, Name)> {
        self.find(
            reader,
            "position query",
            name,
            self.definitions.queries.iter().map(|preset| preset.name),
        )
    }

    fn add_destination(&mut self, destination: Destination) -> usize {
        self.definitions.destinations.push(destination);
        self.definitions.destinations.len() - 1
    }

    fn movement(
        &mut self,
        reader: &mut Reader<'_>,
        subject: Option<Subject>,
        value: &Value<'_>,
    ) -> Option<(TaskKind, Name)> {
        let given = parameters!(reader, value, {
            kind: Style, range: Spanned<[Within<0, 200>; 2]>, apart: Option<Within<0, 100>>, lane: Option<Within<0, 100>>,
            flank: Option<Within<0, 1000>>, shuffle: Option<PlayDuration>
        });
        let range = given.range.get_ref().map(|metres| metres.0);
        let follows = given.kind == Style::Follow;
        if range[0] > range[1] || range[1] == 0.0 {
            return reader.fail(
                given.range.span(),
                "expected the least and then the most metres, which are above zero",
            );
        }
        let or_if_following =
            |given: Option<f32>, default: f32| given.unwrap_or(default * f32::from(follows));
        self.definitions.movements.push(Movement {
            style: given.kind,
            subject: subject.unwrap_or(if follows {
                Subject::Leader
            } else {
                Subject::Target
            }),
            range,
            apart: given.apart.map_or(2.0, |metres| metres.0),
            lane: or_if_following(given.lane.map(|metres| metres.0), 1.5),
            flank: or_if_following(given.flank.map(|metres| metres.0), 3.0),
            shuffle: given.shuffle.map(|time| time.0),
        });
        Some((
            TaskKind::Move(self.definitions.movements.len() - 1),
            self.names
                .intern(value.get_ref().get("kind")?.get_ref().as_str()?),
        ))
    }

    /// The kind of a task that is built in, and what it is about, unless that is its `subject`.
    fn built_in(
        &mut self,
        reader: &mut Reader<'_>,
        name: &str,
        subject: Option<Subject>,
        value: &Value<'_>,
    ) -> Option<(TaskKind, Name)> {
        let definitions = &self.definitions;
        let nothing = Name::default();
        let or_target = subject.unwrap_or(Subject::Target);
        let or_interest = subject.unwrap_or(Subject::Interest);
        let needed = |reader: &mut Reader<'_>| {
            subject.or_else(|| reader.fail(value.span(), "missing field `subject`"))
        };
        let bare = |reader: &mut Reader<'_>, kind| {
            parameters!(reader, value, {});
            Some((kind, nothing))
        };
        Some(match name {
            "routine" => bare(reader, TaskKind::Routine)?,
            "dismount" => bare(reader, TaskKind::Dismount)?,
            "hover" => bare(reader, TaskKind::Hover)?,
            "movement" => self.movement(reader, subject, value)?,
            "make" => bare(reader, TaskKind::Make)?,
            "keep_real" => bare(reader, TaskKind::KeepReal)?,
            "mount" => needed(reader).and_then(|subject| bare(reader, TaskKind::Mount(subject)))?,
            "wait" => (
                TaskKind::Wait(parameters!(reader, value, { time: Duration }).time),
                nothing,
            ),
            "set" => {
                reader.only(value.get_ref().as_table()?, &["facts"]);
                let facts = value
                    .get_ref()
                    .get("facts")
                    .or_else(|| reader.fail(value.span(), "missing field `facts`"))?;
                (TaskKind::Set(self.writes(reader, Some(facts))), nothing)
            }
            "hold_token" => {
                let token = parameters!(reader, value, { token: Spanned<String> }).token;
                let (token, name) = self.find(
                    reader,
                    "token",
                    &token,
                    definitions.tokens.iter().map(|token| token.name),
                )?;
                (TaskKind::HoldToken(token), name)
            }
            "signal" => {
                let kind = parameters!(reader, value, { stimulus: Spanned<String> }).stimulus;
                let (kind, name) = self.find(
                    reader,
                    "stimulus",
                    &kind,
                    definitions.stimuli.iter().map(|kind| kind.name),
                )?;
                (TaskKind::Signal(kind), name)
            }
            "take_cover" => {
                let given = parameters!(reader, value, {
                    query: Spanned<String>, stance: Option<String>, reconsider: Option<PlayDuration>, range: Option<Metres>
                });
                let (query, name) = self.preset(reader, &given.query)?;
                let stance = given
                    .stance
                    .map_or(nothing, |stance| self.names.intern(&stance));
                let reconsider = given.reconsider.map(|time| time.0);
                let range = given.range.map(|range| range.0);
                (
                    TaskKind::TakeCover {
                        query,
                        stance,
                        reconsider,
                        subject,
                        range,
                    },
                    name,
                )
            }
            "search" => {
                let given = parameters!(reader, value, {
                    query: Spanned<String>, range: Option<Within<0, 100>>, forget: Option<PlayDuration>
                });
                let (query, name) = self.preset(reader, &given.query)?;
                let range = given.range.map_or(12.0, |range| range.0);
                let forget = super::or_else(given.forget, 120 * SECOND);
                (
                    TaskKind::Search {
                        query,
                        range,
                        forget,
                        subject,
                    },
                    name,
                )
            }
            "go_to" => {
                let given = parameters!(reader, value, {
                    label: Option<String>, beyond: Option<Metres>, avoid_target: Option<Avoidance>, or_nearest: Option<bool>
                });
                if given.label.is_some() && subject.is_some() {
                    return reader.fail(value.span(), "give `label` or `subject`, and not both");
                }
                let name = given
                    .label
                    .as_ref()
                    .map_or(nothing, |label| self.names.intern(label));
                let destination = Destination {
                    label: given.label.unwrap_or_default(),
                    subject: or_interest,
                    range: [given.beyond.map_or(0.0, |beyond| beyond.0), f32::INFINITY],
                    avoid_target: given
                        .avoid_target
                        .map(|avoid| [avoid.radius.0, avoid.factor.0]),
                    or_nearest: given.or_nearest.unwrap_or(false),
                };
                (TaskKind::GoTo(self.add_destination(destination)), name)
            }
            "visit" => {
                let given =
                    parameters!(reader, value, { label: Option<String>, within: Option<Metres> });
                if !matches!(
                    (&given.label, subject),
                    (Some(_), None) | (None, Some(Subject::Directive(_)))
                ) {
                    return reader.fail(
                        value.span(),
                        "give a `label`, or else the `subject` \"order\" or \"objective\"",
                    );
                }
                let label = given.label.unwrap_or_default();
                let range = [0.0, given.within.map_or(100.0, |within| within.0)];
                let name = self.names.intern(&label);
                let destination = Destination {
                    label,
                    subject: or_interest,
                    range,
                    avoid_target: None,
                    or_nearest: false,
                };
                (
                    TaskKind::Visit(Some(self.add_destination(destination))),
                    name,
                )
            }
            "approach" => {
                let given = parameters!(reader, value, { range: Metres, in_sight: Option<bool> });
                (
                    TaskKind::Approach(reach(Some(given.range), given.in_sight)?, or_target),
                    nothing,
                )
            }
            "flee" => (
                TaskKind::Flee(
                    or_target,
                    parameters!(reader, value, { distance: Within<1, 200> })
                        .distance
                        .0,
                ),
                nothing,
            ),
            "find_arc" => {
                let given = parameters!(reader, value, { heights: Option<[Within<0, 100>; 2]>, spares: Option<Metres> });
                let heights = given
                    .heights
                    .map_or([1.0, 10.0], |heights| heights.map(|height| height.0));
                (
                    TaskKind::FindArc(
                        or_target,
                        Lob {
                            heights,
                            spares: given.spares.map_or(0.0, |metres| metres.0),
                        },
                    ),
                    nothing,
                )
            }
            "finish" => {
                let given = parameters!(reader, value, { share: Option<Within<0, 1>>, failed: Option<bool> });
                let subject = Some(needed(reader)?)
                    .filter(|it| matches!(it, Subject::Directive(_) | Subject::Disturbance));
                let subject = subject.or_else(|| {
                    reader.fail(
                        value.span(),
                        "only an order, an objective or a disturbance can be finished",
                    )
                })?;
                let share = given.share.map_or(1.0, |share| share.0);
                let fails = given.failed.unwrap_or(false);
                (
                    TaskKind::Finish {
                        subject,
                        share,
                        fails,
                    },
                    nothing,
                )
            }
            _ => {
                let given = parameters!(reader, value, { time: Duration, away: Option<bool> });
                (
                    TaskKind::LookAt {
                        subject: or_interest,
                        time: given.time,
                        away: given.away.unwrap_or(false),
                    },
                    nothing,
                )
            }
        })
    }
}

impl Vocabulary for Loader<'_, '_> {
    fn names(&mut self) -> &mut Names {
        self.names
    }

    fn tasks(&self) -> u32 {
        self.definitions.tasks.len() as u32
    }

    fn split_arguments<'v>(&self, node: &Value<'v>) -> Option<[Value<'v>; 2]> {
        let keys = node.get_ref().as_table()?;
        let task = self.names.find(keys.get("task")?.get_ref().as_str()?);
        let action = task.and_then(|task| self.definitions.action(task));
        let original = |key: &str| self.definitions.renamed.original("keys", key).to_owned();
        if action.is_none()
            && keys
                .keys()
                .all(|key| original(key.get_ref()) == *key.get_ref())
        {
            return None;
        }
        let declared = action
            .iter()
            .flat_map(|action| action.parameters)
            .filter(|it| !it.name.is_empty());
        let mut own = DeTable::new();
        let mut arguments = DeTable::new();
        for (key, value) in keys {
            if declared
                .clone()
                .any(|parameter| self.names.text(parameter.name) == key.get_ref())
            {
                arguments.insert(key.clone(), value.clone());
            } else {
                own.insert(
                    Spanned::new(key.span(), original(key.get_ref()).into()),
                    value.clone(),
                );
            }
        }
        Some([own, arguments].map(|table| Spanned::new(node.span(), DeValue::Table(table))))
    }

    fn task(
        &mut self,
        reader: &mut Reader<'_>,
        name: &Spanned<String>,
        TaskKeys {
            left_over: parameters,
            arguments,
        }: TaskKeys<'_, '_>,
        region: Region,
    ) -> Option<u32> {
        if self.composites.contains(name.get_ref()) {
            return reader.fail(
                name.span(),
                "this action has a `do`, so only a plan can take it; make a tree of what is shared",
            );
        }
        let actions = self
            .definitions
            .actions
            .iter()
            .map(|(name, _)| self.names.text(*name));
        let place = reader.find(
            "task",
            name,
            self.definitions.built_in_tasks().chain(actions),
        )?;
        let action = place.checked_sub(TASKS.len());
        let text = TASKS.get(place).map_or("", |[built_in, ..]| built_in);
        let shared: Vec<_> = [
            ("bark", true),
            ("subject", action.is_some() || ABOUT.contains(&text)),
        ]
        .into_iter()
        .chain(["run", "strafe"].map(|key| (key, MOVING.contains(&text))))
        .filter_map(|(key, is_taken)| is_taken.then_some(key))
        .collect();
        let given = |key| {
            parameters
                .get_ref()
                .get(key)
                .filter(|_| shared.contains(&key))
        };
        let [runs, strafes] =
            ["run", "strafe"].map(|key| given(key).and_then(|flag| reader.read::<bool>(flag)));
        let [bark, subject] = ["bark", "subject"]
            .map(|key| given(key).and_then(|name| reader.read::<Spanned<String>>(name)));
        let bark = bark.and_then(|name| {
            self.find(
                reader,
                "bark",
                &name,
                self.definitions.barks.iter().map(|bark| bark.0),
            )
        });
        let (subject, about) = subject
            .map_or(Some(None), |name| self.subject(reader, &name).map(Some))?
            .unzip();
        let own = &without(parameters, &shared);
        let (kind, own_about) = match action {
            None => self.built_in(reader, text, subject, own)?,
            Some(action) => {
                let mut values: Values = reader.read(own)?;
                let built_in = self.definitions.renamed.get("tasks", name.get_ref());
                if let Some(key) = values.keys().next()
                    && built_in != name.get_ref()
                {
                    let cause = format!(
                        "your action `{}` has no parameter `{}`; the built-in task is called `{built_in}`",
                        name.get_ref(),
                        key.get_ref()
                    );
                    return reader.fail(key.span(), cause);
                }
                values.extend(
                    arguments.map_or(Some(Values::new()), |arguments| reader.read(arguments))?,
                );
                let action = self.definitions.actions[action].1.with(
                    reader,
                    (self.names, &self.definitions.facts),
                    &values,
                )?;
                self.definitions
                    .performances
                    .push(Action { subject, ..action });
                (
                    TaskKind::Act(self.definitions.performances.len() - 1),
                    Name::default(),
                )
            }
        };
        self.definitions.tasks.push(TaskEntry {
            name: self.names.intern(name.get_ref()),
            subject: about
                .filter(|_| own_about == Name::default())
                .unwrap_or(own_about),
            kind,
            runs,
            strafes: strafes.unwrap_or(false),
            bark: bark.map(|(number, _)| number),
            is_in_step: region == Region::Step,
        });
        Some(self.tasks() - 1)
    }

    fn options(&mut self, reader: &mut Reader<'_>, value: &Value<'_>) -> Option<u32> {
        let label = reader.read(value)?;
        let place = reader.find(
            "label of options",
            &label,
            self.choices().chain(self.labels.iter().map(String::as_str)),
        )?;
        Some(
            [ALL, ORDERED]
                .get(place)
                .copied()
                .unwrap_or_else(|| self.names.intern(label.get_ref()).index() as u32),
        )
    }

    fn goals(&mut self, reader: &mut Reader<'_>, value: &Value<'_>) -> Option<u32> {
        let goal = |name| {
            reader
                .read(name)
                .and_then(|name| reader.find("goal", &name, self.goals.iter().map(String::as_str)))
        };
        let goals = one_or_more(value)
            .iter()
            .map(goal)
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Option<Vec<_>>>()?;
        if goals.is_empty() {
            return reader.fail(value.span(), "`plan` needs at least one goal");
        }
        self.definitions.planning.lists.push(goals);
        Some(self.definitions.planning.lists.len() as u32 - 1)
    }
}
