//! Reading the leaves of trees.

use populace_core::{Name, Names, Reader, Spanned, Value, one_or_more, without};
use populace_planner::tree::{Region, TaskKeys, Vocabulary};
use toml::de::{DeTable, DeValue};

use super::Loader;
use crate::Action;
use crate::debug::glossary::CHOICES;
use crate::decision::utility::choose::{ALL, ORDERED};
use crate::facts::subject::Subject;
use crate::tasks::action::Values;
use crate::tasks::kinds::go_to::Destination;
use crate::tasks::kinds::{Act, BUILT_IN, BuiltInTask, TaskKind, TaskNode};
use crate::tasks::task::TaskEntry;

impl Loader<'_, '_> {
    /// The place of `name` among the `known` names of `what`, and that name.
    pub(crate) fn find(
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

    pub(crate) fn preset(
        &self,
        reader: &mut Reader<'_>,
        name: &Spanned<String>,
    ) -> Option<(usize, Name)> {
        self.find(
            reader,
            "position query",
            name,
            self.definitions.queries.iter().map(|preset| preset.name),
        )
    }

    pub(crate) fn add_destination(&mut self, destination: Destination) -> usize {
        self.definitions.destinations.push(destination);
        self.definitions.destinations.len() - 1
    }

    /// The task that plays the action with this `number`, with the parameters that `node` and its `arguments` give.
    fn action_task(
        &mut self,
        reader: &mut Reader<'_>,
        name: &Spanned<String>,
        number: usize,
        node: &TaskNode<'_>,
        arguments: Option<&Value<'_>>,
    ) -> Option<TaskKind> {
        let mut values: Values = reader.read(node.keys)?;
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
        if let Some(arguments) = arguments {
            values.extend(reader.read::<Values>(arguments)?);
        }
        let action = self.definitions.actions[number].1.with(
            reader,
            self.names,
            &self.definitions.facts,
            &values,
        )?;
        let performances = &mut self.definitions.performances;
        performances.push(Action {
            subject: node.subject,
            ..action
        });
        Some(TaskKind::Act(Act(performances.len() - 1)))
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
                    toml::Spanned::new(key.span(), original(key.get_ref()).into()),
                    value.clone(),
                );
            }
        }
        Some([own, arguments].map(|table| Value::new(node.span(), DeValue::Table(table))))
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
        let built_in = BUILT_IN.get(place);
        let shared = BuiltInTask::shared_keys(built_in);
        let given = |key| {
            if shared.contains(&key) {
                parameters.get_ref().get(key)
            } else {
                None
            }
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
        let mut node = TaskNode {
            keys: &without(parameters, &shared),
            subject,
            about: about.unwrap_or_default(),
        };
        let kind = match built_in {
            Some(task) => (task.read)(self, reader, &mut node)?,
            None => self.action_task(reader, name, place - BUILT_IN.len(), &node, arguments)?,
        };
        self.definitions.tasks.push(TaskEntry {
            name: self.names.intern(name.get_ref()),
            subject: node.about,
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
