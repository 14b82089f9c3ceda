//! Name clashes between a game and Populace.
//!
//! A game may declare the name of any built-in fact, task or subject, and that of any stock entry which the first release did
//! not have. The game then keeps that name. Populace's own becomes `std_NAME`, and the stock content is rewritten to match. After this pass
//! no two things have one name, so the host, saves and explanations need to know nothing of clashes.

mod names;
mod rewrite;

use populace_core::{Problems, Renamed};
use toml::de::DeValue;

use super::sections::Entry;
use names::{FORMS, NameSets, parameters, split_variant};

/// The names of the first release that a game cannot take, one to a line: its stock entries, which a game replaces instead, and
/// the words and forms of its language. This list never grows.
pub const FIRST_NAMES: &str = include_str!("first_names.txt");

/// What is put before a name of Populace that a game has taken.
const PREFIX: &str = "std_";

/// Settles each clash among `entries`, and returns the built-in names that have changed.
pub(super) fn settle(
    entries: &mut Vec<Entry<'_>>,
    first_names: &str,
    problems: &mut Problems,
) -> Renamed {
    let first = NameSets::parse(first_names);
    refuse_first_keys(entries, &first, problems);
    let sides = Sides::new(entries, first);
    let mut renames = Renames::default();
    renames.rename_stock_entries(&sides, entries);
    renames.rename_built_in_names(&sides);
    renames.rename_built_in_facts(&sides, entries);
    rewrite::rewrite_stock(entries, &sides, &renames.in_stock);
    renames.built_in
}

/// Reports each parameter of an action that has the name of a key which every task has always taken, and leaves it out.
fn refuse_first_keys(entries: &mut [Entry<'_>], first: &NameSets, problems: &mut Problems) {
    for entry in entries.iter_mut().filter(|entry| entry.table == "actions") {
        let DeValue::Table(keys) = entry.value.get_mut() else {
            continue;
        };
        let Some(DeValue::Table(parameters)) =
            keys.get_mut("parameters").map(|value| value.get_mut())
        else {
            continue;
        };
        for key in first.of("keys") {
            if let Some((name, _)) = parameters.remove_entry(key) {
                problems.push(
                    entry
                        .source
                        .problem(name.span(), "this is a key of nodes; choose another name"),
                );
            }
        }
    }
}

/// Who has which names.
struct Sides {
    first: NameSets,
    built_in: NameSets,
    stock_entries: NameSets,
    taken_by_stock: NameSets,
    taken_by_game: NameSets,
}

impl Sides {
    fn new(entries: &[Entry<'_>], first: NameSets) -> Self {
        let mut stock_entries = NameSets::default();
        let mut taken_by_stock = NameSets::default();
        let mut taken_by_game = NameSets::default();
        for entry in entries {
            if entry.is_stock {
                stock_entries.add(entry.table, &entry.name);
                taken_by_stock.add_taken_by(entry, &first);
            } else {
                taken_by_game.add_taken_by(entry, &first);
            }
        }
        Self {
            first,
            built_in: NameSets::built_in(),
            stock_entries,
            taken_by_stock,
            taken_by_game,
        }
    }

    /// Whether a name is later than the first release, and it or one of its facts is among those that are `taken`.
    fn clashes(&self, taken: &NameSets, table: &str, name: &str) -> bool {
        // A label is only a word, which all who use it share.
        if self.first.has(table, name) || table == "labels" {
            return false;
        }
        taken.has(table, name)
            || self
                .first
                .facts_of(table, name, &[])
                .iter()
                .any(|(_, fact)| taken.has("facts", fact))
    }

    /// Whether `name` is also that of a variant with a type or a modifier of the game in it.
    fn is_variant_of_game(&self, name: &str) -> bool {
        let game = &self.taken_by_game;
        let parts = split_variant(name, |table, part| {
            game.has(table, part) || self.first.has(table, part)
        });
        parts.is_some_and(|(base, modifiers)| {
            game.has("types", base)
                || modifiers
                    .iter()
                    .any(|modifier| game.has("modifiers", modifier))
        })
    }

    /// `name` with the prefix, as often as it takes for no content to have it.
    fn spare_name(&self, name: &str) -> String {
        let mut spare = format!("{PREFIX}{name}");
        while self.taken_by_game.has_anywhere(&spare) || self.taken_by_stock.has_anywhere(&spare) {
            spare.insert_str(0, PREFIX);
        }
        spare
    }
}

#[derive(Default)]
struct Renames {
    /// What the names in the stock content become, by their table. Facts have their full names.
    in_stock: Renamed,
    /// What the loaders must call their own names.
    built_in: Renamed,
}

impl Renames {
    /// Has the stock content use the name `spare` for an entry, and for each of its facts.
    fn follow_in_stock(
        &mut self,
        sides: &Sides,
        table: &str,
        name: &str,
        spare: &str,
        parameters: &[&str],
    ) {
        self.in_stock.insert(table, name, spare);
        let before = sides.built_in.facts_of(table, name, parameters);
        let after = sides.built_in.facts_of(table, spare, parameters);
        for ((_, before), (_, after)) in before.iter().zip(&after) {
            self.in_stock.insert("facts", before, after);
        }
    }

    fn rename_stock_entries(&mut self, sides: &Sides, entries: &[Entry<'_>]) {
        for entry in entries.iter().filter(|entry| entry.is_stock) {
            let table = entry.table;
            let name = entry.name.as_str();
            let hides_variant =
                table == "types" && !sides.first.has(table, name) && sides.is_variant_of_game(name);
            if hides_variant || sides.clashes(&sides.taken_by_game, table, name) {
                let spare = sides.spare_name(name);
                self.follow_in_stock(sides, table, name, &spare, &parameters(entry));
                // The name of such an entry is the label of its objects too, and that stays.
                if table == "statics" {
                    self.built_in.insert(table, name, &spare);
                }
            }
        }
    }

    /// Renames tasks, subjects, words and keys. Stock content that takes one of those names is a game's edited copy, and
    /// means its own entry by it.
    fn rename_built_in_names(&mut self, sides: &Sides) {
        for (table, name) in sides.built_in.iter().filter(|(table, _)| *table != FORMS) {
            let spare = sides.spare_name(name);
            if sides.clashes(&sides.taken_by_stock, table, name) {
                self.built_in.insert(table, name, &sides.spare_name(&spare));
            } else if sides.clashes(&sides.taken_by_game, table, name) {
                self.built_in.insert(table, name, &spare);
                self.follow_in_stock(sides, table, name, &spare, &[]);
                // A subject's fact may be built in by itself, as `target.known` is.
                for (_, fact) in sides.built_in.facts_of(table, name, &[]) {
                    if sides.built_in.has(FORMS, &fact) {
                        self.built_in
                            .insert(&fact, &fact, self.in_stock.get("facts", &fact));
                    }
                }
            }
        }
        // Any parameter may be a key by now, so no list of keys is needed.
        for key in sides.taken_by_game.of("keys") {
            self.built_in.insert("keys", key, &sides.spare_name(key));
            self.in_stock.insert("keys", key, &sides.spare_name(key));
        }
    }

    /// Renames single facts: those that are built in, those of a later form, and parameters of the stock's stimuli.
    fn rename_built_in_facts(&mut self, sides: &Sides, entries: &[Entry<'_>]) {
        let plain = sides
            .built_in
            .of(FORMS)
            .filter(|form| !form.contains(char::is_uppercase));
        let mut facts: Vec<_> = plain.map(|form| (form, form.to_owned())).collect();
        for subject in sides.built_in.of("subjects") {
            facts.extend(sides.built_in.facts_of(
                "subjects",
                self.built_in.get("subjects", subject),
                &[],
            ));
        }
        for entry in entries {
            let name = if entry.is_stock {
                self.in_stock.get(entry.table, &entry.name)
            } else {
                &entry.name
            };
            facts.extend(
                sides
                    .built_in
                    .facts_of(entry.table, name, &parameters(entry)),
            );
        }
        for (form, fact) in facts
            .into_iter()
            .filter(|(form, _)| !sides.first.has(FORMS, form))
        {
            let doubles_built_in = form != fact && sides.built_in.has(FORMS, &fact);
            if doubles_built_in || sides.taken_by_stock.has("facts", &fact) {
                self.built_in
                    .insert(form, &fact, &sides.spare_name(&sides.spare_name(&fact)));
            } else if sides.taken_by_game.has("facts", &fact) {
                self.rename_fact(sides, form, &fact);
            }
        }

        for stimulus in entries
            .iter()
            .filter(|entry| entry.is_stock && entry.table == "stimuli")
        {
            let name = stimulus.name.as_str();
            if self.in_stock.get("stimuli", name) != name
                || sides.taken_by_game.has("stimuli", name)
            {
                continue;
            }
            for (form, fact) in sides
                .built_in
                .facts_of("stimuli", name, &parameters(stimulus))
            {
                if form.ends_with(".PARAMETER") && sides.taken_by_game.has("facts", &fact) {
                    self.rename_fact(sides, form, &fact);
                }
            }
        }
    }

    fn rename_fact(&mut self, sides: &Sides, form: &str, fact: &str) {
        let spare = sides.spare_name(fact);
        self.built_in.insert(form, fact, &spare);
        self.in_stock.insert("facts", fact, &spare);
    }
}

#[cfg(test)]
mod tests {
    use populace_core::{Names, Source};

    use super::*;
    use crate::Content;
    use crate::content::load::compile;
    use crate::content::sections::Sections;

    /// The game's entries are taken away again, so a name that `rewrite.rs` has missed is an unknown one.
    #[test]
    fn every_name_that_the_stock_content_uses_follows_a_renaming() {
        let mut taken = NameSets::default();
        for source in Content::stock_sources() {
            for (table, entries) in toml::from_str::<toml::Table>(source.text()).unwrap() {
                entries
                    .as_table()
                    .into_iter()
                    .flatten()
                    .for_each(|(name, _)| taken.add(&table, name));
            }
        }
        for (table, name) in NameSets::built_in().iter() {
            match table {
                "tasks" => taken.add("actions", name),
                FORMS if !name.contains(char::is_uppercase) => taken.add("facts", name),
                "subjects" | "needs" => taken.add(table, name),
                _ => {}
            }
        }
        let game: String = taken
            .iter()
            .map(|(table, name)| format!("{table}.'{name}' = {{}}\n"))
            .collect();
        let sources = [Content::stock_sources(), vec![Source::new("game", game)]].concat();
        let forms = FIRST_NAMES
            .lines()
            .filter(|line| line.contains(char::is_uppercase));

        let mut problems = Problems::default();
        let mut sections = Sections::merge(
            &sources,
            &forms.collect::<Vec<_>>().join("\n"),
            &mut problems,
        );
        sections.forget("game");
        let parts = compile(&sources, &sections, problems, Names::default()).unwrap();
        assert!(parts.names.find("std_guard").is_some() && parts.names.find("std_wait").is_some());
    }
}
