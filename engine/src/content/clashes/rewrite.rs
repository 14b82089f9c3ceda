//! Rewriting the stock content, so that it refers to Populace's own names after a game has taken some.
//!
//! The key that a word stands under says what it names. A key that is called after a table, such as `faction` or `options`,
//! names entries of that table. [`OTHER_KEYS`] has the rest.

use std::collections::{BTreeMap, BTreeSet};

use populace_core::{Condition, Renamed, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Sides;
use super::names::{FORMS, NameSets, parameters, singular, split_variant};
use crate::content::file::NAMED;
use crate::content::sections::Entry;

/// Each table, with the keys that name its entries and are not called after it.
const OTHER_KEYS: [(&str, &[&str]); 12] = [
    ("tasks", &["task"]),
    ("choices", &["choose"]),
    ("goals", &["plan"]),
    ("needs", &["reactions", "joins"]),
    ("factions", &["hostile_to", "fights_unseen"]),
    ("position_queries", &["query", "otherwise"]),
    ("stimuli", &["finds", "on"]),
    ("types", &["extends", "makes", "rides"]),
    ("profiles", &["by"]),
    ("items", &["with"]),
    ("statics", &["at"]),
    ("moods", &["local_mood"]),
];
/// The keys whose text is a condition, besides those that end in `_if`. Under those, a table has conditions as its keys.
const CONDITIONS: [&str; 5] = ["if", "when", "while", "for", "is"];
/// The keys whose tables have facts as their keys, besides those that end in `_by`.
const FACT_TABLES: [&str; 6] = ["facts", "set", "cost", "requires", "effects", "wants"];

/// Gives each entry of the stock content its new name, and follows the `renamed` names wherever it uses them.
pub(super) fn rewrite_stock(entries: &mut Vec<Entry<'_>>, sides: &Sides, renamed: &Renamed) {
    let mut rewriter = Rewriter {
        sides,
        renamed,
        table: "",
        parameter_keys: NameSets::default(),
        action_parameters: NameSets::default(),
        hidden_variants: BTreeMap::new(),
    };
    for entry in entries.iter().filter(|entry| entry.is_stock) {
        rewriter.note_parameter_keys("", &entry.value);
        if entry.table == "actions" {
            parameters(entry)
                .iter()
                .for_each(|parameter| rewriter.action_parameters.add(&entry.name, parameter));
        }
    }
    let mut written_out = Vec::new();
    for entry in entries.iter_mut().filter(|entry| entry.is_stock) {
        rewriter.entry(entry);
        for (name, (base, modifiers)) in std::mem::take(&mut rewriter.hidden_variants) {
            let span = entry.value.span();
            let modifiers = modifiers
                .into_iter()
                .map(|modifier| Spanned::new(span.clone(), text(modifier)));
            let keys = [
                ("extends", text(base)),
                ("modifiers", DeValue::Array(modifiers.collect())),
            ];
            written_out.push(Entry {
                table: "types",
                name,
                value: table_at(&entry.value, keys),
                ..*entry
            });
        }
    }
    entries.extend(written_out);
}

fn text<'i>(text: String) -> DeValue<'i> {
    DeValue::String(text.into())
}

/// A table that counts as written where `place` is.
fn table_at<'i, const N: usize>(
    place: &Value<'_>,
    keys: [(&'static str, DeValue<'i>); N],
) -> Value<'i> {
    let placed = |(key, value): (&'static str, _)| {
        (
            Spanned::new(place.span(), key.into()),
            Spanned::new(place.span(), value),
        )
    };
    Spanned::new(
        place.span(),
        DeValue::Table(keys.into_iter().map(placed).collect()),
    )
}

fn rename_keys(table: &mut DeTable<'_>, mut rename: impl FnMut(&str) -> String) {
    let renamed = |(key, value): (Spanned<std::borrow::Cow<'_, str>>, _)| {
        (
            Spanned::new(key.span(), rename(key.get_ref()).into()),
            value,
        )
    };
    *table = std::mem::take(table).into_iter().map(renamed).collect();
}

/// The table whose entries `key` names.
fn table_named_by(key: &str) -> Option<&'static str> {
    let listed = OTHER_KEYS
        .into_iter()
        .find(|(_, keys)| keys.contains(&key))
        .map(|(table, _)| table);
    listed.or_else(|| {
        NAMED
            .iter()
            .copied()
            .find(|&table| table == key || singular(table) == key)
    })
}

struct Rewriter<'a> {
    sides: &'a Sides,
    renamed: &'a Renamed,
    /// The table of the entry that is being rewritten.
    table: &'static str,
    /// For each parameter of a tree, the keys under which trees use it.
    parameter_keys: NameSets,
    /// For each action of the stock content, its parameters.
    action_parameters: NameSets,
    /// The variants in use whose names the game has taken, by their new names. Each has its type and its modifiers.
    hidden_variants: BTreeMap<String, (String, Vec<String>)>,
}

impl Rewriter<'_> {
    fn note_parameter_keys(&mut self, key: &str, value: &Value<'_>) {
        match value.get_ref() {
            DeValue::Table(table) => table
                .iter()
                .for_each(|(key, value)| self.note_parameter_keys(key.get_ref(), value)),
            DeValue::Array(list) => list
                .iter()
                .for_each(|value| self.note_parameter_keys(key, value)),
            DeValue::String(text) => {
                for part in text.split('$').skip(1) {
                    let name = part
                        .split(|c| !populace_core::is_letter(c) && c != '_')
                        .next()
                        .unwrap_or_default();
                    self.parameter_keys.add(name, key);
                }
            }
            _ => {}
        }
    }

    fn entry(&mut self, entry: &mut Entry<'_>) {
        self.table = entry.table;
        self.value("", &mut entry.value);
        let name = self.renamed.get(entry.table, &entry.name).to_owned();
        // An option with no `do` plays the action of its own name, and the two names may have parted.
        let action = self.renamed.get("actions", &entry.name);
        if entry.table == "options" && action != name && entry.value.get_ref().get("do").is_none() {
            let task = table_at(&entry.value, [("task", text(action.into()))]);
            if let DeValue::Table(keys) = entry.value.get_mut() {
                keys.insert(Spanned::new(task.span(), "do".into()), task);
            }
        }
        entry.name = name;
    }

    /// Rewrites the `value` of `key`.
    fn value(&mut self, key: &str, value: &mut Value<'_>) {
        match value.get_mut() {
            DeValue::String(word) => *word = self.word(key, word).into(),
            DeValue::Array(list) => list.iter_mut().for_each(|item| self.value(key, item)),
            DeValue::Table(table) => self.keys(key, table),
            _ => {}
        }
    }

    /// Rewrites the `table` under `key`.
    fn keys(&mut self, key: &str, table: &mut DeTable<'_>) {
        match key {
            _ if key.ends_with("_if") => rename_keys(table, |condition| self.condition(condition)),
            _ if key.ends_with("_by") || FACT_TABLES.contains(&key) => self.fact_table(table),
            "inventory" => rename_keys(table, |item| self.renamed.get("items", item).into()),
            "parameters" if self.table != "trees" => table
                .iter_mut()
                .for_each(|(_, value)| self.value("", value)),
            "states" => table
                .iter_mut()
                .for_each(|(_, state)| self.value("", state)),
            "with" | "parameters" => {
                for (parameter, argument) in table.iter_mut() {
                    let key = self.key_of_parameter(parameter.get_ref());
                    self.value(&key, argument);
                }
            }
            _ if table.contains_key("task") => self.task_node(table),
            _ => table
                .iter_mut()
                .for_each(|(key, value)| self.value(key.get_ref(), value)),
        }
    }

    /// The key that says what the arguments of a tree's parameter name. Trees may hand it on under other names.
    fn key_of_parameter(&self, parameter: &str) -> String {
        let mut seen = BTreeSet::from([parameter]);
        let mut open = vec![parameter];
        while let Some(name) = open.pop() {
            for key in self.parameter_keys.of(name) {
                if table_named_by(key).is_some()
                    || CONDITIONS.contains(&key)
                    || FACT_TABLES.contains(&key)
                {
                    return key.into();
                } else if seen.insert(key) {
                    open.push(key);
                }
            }
        }
        String::new()
    }

    fn task_node(&mut self, node: &mut DeTable<'_>) {
        let task = node["task"]
            .get_ref()
            .as_str()
            .unwrap_or_default()
            .to_owned();
        for (key, value) in node.iter_mut() {
            let is_argument = self.action_parameters.has(&task, key.get_ref());
            self.value(if is_argument { "" } else { key.get_ref() }, value);
        }
        // The task may be an action of the game, whose parameters come before the keys of the node.
        if !self.sides.built_in.has("tasks", &task) {
            rename_keys(node, |key| match self.action_parameters.has(&task, key) {
                true => key.into(),
                false => self.renamed.get("keys", key).into(),
            });
        }
    }

    /// Rewrites a table whose keys are facts, which may be nested at their dots.
    fn fact_table(&mut self, table: &mut DeTable<'_>) {
        let mut changed = Vec::new();
        self.take_renamed_facts("", table, &mut changed);
        table.extend(
            changed
                .into_iter()
                .map(|(key, value)| (Spanned::new(key.span(), key.into_inner().into()), value)),
        );
    }

    /// Moves each renamed fact that begins with `prefix` from `table` to `changed`, under its new full name.
    fn take_renamed_facts<'i>(
        &mut self,
        prefix: &str,
        table: &mut DeTable<'i>,
        changed: &mut Vec<(Spanned<String>, Value<'i>)>,
    ) {
        for (key, mut value) in std::mem::take(table) {
            let fact = format!("{prefix}{}", key.get_ref());
            match value.get_mut() {
                DeValue::Table(inner) => {
                    self.take_renamed_facts(&format!("{fact}."), inner, changed)
                }
                _ if self.sides.built_in.has(FORMS, &fact) => self.value(&fact, &mut value),
                _ => {}
            }
            let new_name = self.renamed.get("facts", &fact);
            if new_name == fact || value.get_ref().is_table() {
                table.insert(key, value);
            } else {
                changed.push((Spanned::new(key.span(), new_name.into()), value));
            }
        }
    }

    fn condition(&mut self, text: &str) -> String {
        let mut fact = "";
        Condition::map_words(text, |word, is_value| match is_value {
            true if self.sides.built_in.has(FORMS, fact) => self.word(fact, word),
            true => word.into(),
            false => {
                fact = word;
                self.renamed.get("facts", word).into()
            }
        })
    }

    /// What the `word` under `key` becomes.
    fn word(&mut self, key: &str, word: &str) -> String {
        if key.ends_with("_if") || CONDITIONS.contains(&key) {
            return self.condition(word);
        }
        let table = match (table_named_by(key), self.table) {
            (None, _) => return word.into(),
            // These two keys have fixed words of their own there.
            (Some("needs"), "orders" | "objectives") => return word.into(),
            (Some("stimuli"), table) if key == "on" && table != "needs" => return word.into(),
            (Some("types"), _) => return self.type_name(word),
            (Some("tasks"), _) if self.sides.taken_by_stock.has("tasks", word) => "actions",
            (Some("subjects"), _) if self.sides.stock_entries.has("stimuli", word) => "stimuli",
            (Some(table), _) => table,
        };
        self.renamed.get(table, word).into()
    }

    /// The new name of a type or a variant.
    fn type_name(&mut self, name: &str) -> String {
        let Sides {
            first,
            stock_entries,
            taken_by_game,
            ..
        } = self.sides;
        let parts = if stock_entries.has("types", name) {
            None
        } else {
            split_variant(name, |table, part| stock_entries.has(table, part))
        };
        let Some((base, modifiers)) = parts else {
            return self.renamed.get("types", name).into();
        };
        let is_later = !first.has("types", base)
            || modifiers
                .iter()
                .any(|modifier| !first.has("modifiers", modifier));
        let base = self.renamed.get("types", base).to_owned();
        let modifiers: Vec<_> = modifiers
            .iter()
            .map(|modifier| self.renamed.get("modifiers", modifier).to_owned())
            .collect();
        let name = format!("{base}_{}", modifiers.join("_"));
        if !is_later || !taken_by_game.has("types", &name) {
            return name;
        }
        let spare = self.sides.spare_name(&name);
        self.hidden_variants
            .insert(spare.clone(), (base, modifiers));
        spare
    }
}
