//! Sets of names: those of the first release, those that are built in, and those that content takes.

use std::collections::{BTreeMap, BTreeSet};

use populace_agent::Glossary;
use populace_core::fill_form;
use toml::de::DeTable;

use crate::content::sections::Entry;
use crate::content::society::BUILT_IN_NEEDS;
use crate::content::variants::MAX_MODIFIERS;

/// The table of the built-in facts, and of the forms of those that follow from content, such as `STIMULUS.sensed`.
pub(super) const FORMS: &str = "forms";
/// The form of a fact or a motive that content declares.
const DECLARED_FACT: &str = "FACT";

/// Each table, with another in which its entries take their names too. `tasks` holds the tasks that are built in.
const SHARED: [(&str, &str); 8] = [
    ("actions", "tasks"),
    ("facts", "motives"),
    ("motives", "facts"),
    ("stimuli", "subjects"),
    ("subjects", "stimuli"),
    ("volumes", "interiors"),
    ("interiors", "volumes"),
    ("types", "spawners"),
];

/// Names by their table. Besides the tables of content there are `tasks`, [`FORMS`], the `keys` of a task's node, and the
/// `choices` that follow `choose`.
#[derive(Default)]
pub(super) struct NameSets(BTreeMap<String, BTreeSet<String>>);

impl NameSets {
    /// Reads lines such as `task wait` and `stock types.guard`.
    pub(super) fn parse(list: &str) -> Self {
        let mut sets = Self::default();
        sets.add(FORMS, DECLARED_FACT);
        for (kind, name) in list.lines().filter_map(|line| line.split_once(' ')) {
            match (kind, name.split_once('.')) {
                ("stock", Some((table, name))) => sets.add(table, name),
                ("fact", _) => sets.add(FORMS, name),
                _ => sets.add(&format!("{kind}s"), name),
            }
        }
        sets
    }

    /// The names that this release has built in.
    pub(super) fn built_in() -> Self {
        let glossary = Glossary::default();
        let mut sets = Self::default();
        sets.add(FORMS, DECLARED_FACT);
        glossary
            .facts
            .iter()
            .for_each(|fact| sets.add(FORMS, fact.0));
        glossary
            .families
            .iter()
            .flat_map(|family| family[0].split(", "))
            .for_each(|form| sets.add(FORMS, form));
        glossary
            .subjects
            .iter()
            .for_each(|subject| sets.add("subjects", subject[0]));
        glossary
            .tasks
            .iter()
            .for_each(|task| sets.add("tasks", task[0]));
        glossary
            .choices
            .iter()
            .for_each(|word| sets.add("choices", word));
        BUILT_IN_NEEDS
            .iter()
            .for_each(|need| sets.add("needs", need));
        sets
    }

    pub(super) fn add(&mut self, table: &str, name: &str) {
        self.0.entry(table.into()).or_default().insert(name.into());
    }

    pub(super) fn has(&self, table: &str, name: &str) -> bool {
        self.0.get(table).is_some_and(|names| names.contains(name))
    }

    pub(super) fn has_anywhere(&self, name: &str) -> bool {
        self.0.values().any(|names| names.contains(name))
    }

    pub(super) fn of(&self, table: &str) -> impl Iterator<Item = &str> {
        self.0.get(table).into_iter().flatten().map(String::as_str)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .keys()
            .flat_map(|table| self.of(table).map(move |name| (table.as_str(), name)))
    }

    /// The form and the full name of each fact that the entry `name` of a table has by these forms.
    pub(super) fn facts_of(
        &self,
        table: &str,
        name: &str,
        parameters: &[&str],
    ) -> Vec<(&str, String)> {
        let placeholder = if table == "motives" {
            DECLARED_FACT.into()
        } else {
            singular(table).to_uppercase()
        };
        let mut facts = Vec::new();
        for form in self
            .of(FORMS)
            .filter(|form| form.split('.').any(|part| part == placeholder))
        {
            if form.ends_with(".PARAMETER") {
                facts.extend(
                    parameters
                        .iter()
                        .map(|parameter| (form, fill_form(form, &[name, parameter]))),
                );
            } else {
                facts.push((form, fill_form(form, &[name])));
            }
        }
        facts
    }

    /// Adds all that `entry` takes: its name in each table that shares it, and under `facts` those that it gives by the
    /// forms of the `first` release.
    pub(super) fn add_taken_by(&mut self, entry: &Entry<'_>, first: &Self) {
        let keys = entry.value.get_ref();
        let parameters = parameters(entry);
        self.add(entry.table, &entry.name);
        // An action with a `do` is no task, and may run the task that has its name.
        let is_composite = entry.table == "actions" && keys.get("do").is_some();
        for (table, other) in SHARED {
            if table == entry.table && !is_composite {
                self.add(other, &entry.name);
            }
        }
        for (_, fact) in first.facts_of(entry.table, &entry.name, &parameters) {
            self.add("facts", &fact);
        }
        let label = keys.get("label").and_then(|label| label.get_ref().as_str());
        match (entry.table, label) {
            ("actions", _) => parameters
                .iter()
                .for_each(|parameter| self.add("keys", parameter)),
            ("options", Some(label)) => self.add("choices", label),
            _ => {}
        }
    }
}

/// What one entry of a table is called.
pub(super) fn singular(table: &str) -> &str {
    match table {
        "stimuli" => "stimulus",
        _ => table.strip_suffix('s').unwrap_or(table),
    }
}

/// The names of an entry's parameters.
pub(super) fn parameters<'e>(entry: &'e Entry<'_>) -> Vec<&'e str> {
    let table = entry
        .value
        .get_ref()
        .get("parameters")
        .and_then(|table| table.get_ref().as_table());
    table
        .into_iter()
        .flat_map(DeTable::keys)
        .map(|key| key.get_ref().as_ref())
        .collect()
}

/// The type and the modifiers that the name of a variant is made of, such as `sniper` and `elite`. `has` says whether a
/// table has a name.
pub(super) fn split_variant(
    name: &str,
    has: impl Fn(&str, &str) -> bool,
) -> Option<(&str, Vec<&str>)> {
    let mut base = name;
    let mut modifiers = Vec::new();
    while modifiers.len() < MAX_MODIFIERS {
        let gap = base
            .match_indices('_')
            .map(|(at, _)| at)
            .find(|&at| has("modifiers", &base[at + 1..]))?;
        modifiers.insert(0, &base[gap + 1..]);
        base = &base[..gap];
        if has("types", base) {
            return Some((base, modifiers));
        }
    }
    None
}
