//! The top-level tables of all content files, merged.

use std::collections::{BTreeMap, BTreeSet};

pub(super) use populace_core::Value;
use populace_core::{
    Problem, Problems, Reader, Renamed, Source, Spanned, hash_bytes, hash_value, unknown,
};
use toml::de::DeTable;

use super::clashes;
use super::file::{NAMED, WHOLE};

/// The key by which a file says that it is part of the stock content.
const STOCK: &str = "stock";
/// The most entries in one table.
pub(super) const MAX_ENTRIES: usize = 4096;

/// Each entry by its table and its name, which is empty for a table that is one thing. Entries are in the order of
/// their names, so the order in which they were written changes nothing.
pub(crate) struct Sections<'a> {
    tables: BTreeMap<&'static str, BTreeMap<String, (&'a Source, Value<'a>)>>,
    /// Whether every file could be parsed.
    pub(super) is_whole: bool,
    /// The built-in names that the game has taken.
    pub(super) renamed: Renamed,
}

/// One entry of one file.
pub(super) struct Entry<'a> {
    pub(super) table: &'static str,
    pub(super) name: String,
    pub(super) source: &'a Source,
    pub(super) value: Value<'a>,
    /// Whether its file is part of the stock content.
    pub(super) is_stock: bool,
}

/// The entries of one file, unless that is no TOML.
fn read_entries<'a>(source: &'a Source, problems: &mut Problems) -> Option<Vec<Entry<'a>>> {
    let reader = &mut Reader { source, problems };
    let mut file = match DeTable::parse(source.text()) {
        Ok(file) => file.into_inner(),
        Err(error) => return reader.fail(error.span().unwrap_or(0..0), error.message()),
    };
    let is_stock = file
        .remove(STOCK)
        .and_then(|flag| reader.read(&flag))
        .unwrap_or(false);
    let tables = || WHOLE.iter().chain(NAMED).copied();
    let mut entries = Vec::new();
    for (key, value) in file {
        let Some(table) = tables().find(|table| table == key.get_ref()) else {
            reader.fail::<()>(key.span(), unknown("table", key.get_ref(), tables()));
            continue;
        };
        if WHOLE.contains(&table) {
            entries.push(Entry {
                table,
                name: String::new(),
                source,
                value,
                is_stock,
            });
            continue;
        }
        for (name, value) in reader
            .table(&value)
            .into_iter()
            .flatten()
            .take(MAX_ENTRIES + 1)
        {
            if name.get_ref().is_empty() {
                reader.fail::<()>(name.span(), "a name cannot be empty");
            } else {
                entries.push(Entry {
                    table,
                    name: name.get_ref().to_string(),
                    source,
                    value: value.clone(),
                    is_stock,
                });
            }
        }
    }
    Some(entries)
}

/// `entries`, but for each that a later one of the same side replaces.
fn without_replaced(mut entries: Vec<Entry<'_>>) -> Vec<Entry<'_>> {
    let mut seen = BTreeSet::new();
    entries.reverse();
    entries.retain(|entry| seen.insert((entry.is_stock, entry.table, entry.name.clone())));
    entries.reverse();
    entries
}

impl<'a> Sections<'a> {
    /// Merges `sources`. A game's entry replaces one of the stock content if its name is among the `first_names`.
    pub(crate) fn merge(sources: &'a [Source], first_names: &str, problems: &mut Problems) -> Self {
        let files: Vec<_> = sources
            .iter()
            .map(|source| read_entries(source, problems))
            .collect();
        let is_whole = files.iter().all(Option::is_some);
        let mut entries = without_replaced(files.into_iter().flatten().flatten().collect());
        let renamed = clashes::settle(&mut entries, first_names, problems);

        let mut tables: BTreeMap<_, _> = WHOLE
            .iter()
            .chain(NAMED)
            .map(|&name| (name, BTreeMap::new()))
            .collect();
        let mut overfull = BTreeSet::new();
        for Entry {
            table,
            name,
            source,
            value,
            ..
        } in entries
        {
            let named = tables.entry(table).or_default();
            if named.len() < MAX_ENTRIES || named.contains_key(&name) {
                named.insert(name, (source, value));
            } else if overfull.insert(table) {
                problems.push(
                    source.problem(value.span(), format!("the limit is {MAX_ENTRIES} {table}")),
                );
            }
        }
        Self {
            tables,
            is_whole,
            renamed,
        }
    }

    /// Forgets the entries of one file.
    #[cfg(test)]
    pub(super) fn forget(&mut self, file: &str) {
        self.tables
            .values_mut()
            .for_each(|entries| entries.retain(|_, (source, _)| source.name() != file));
    }

    /// A hash of what the entries of some tables say. Comments, spacing, order and the split into files do not change it.
    pub(super) fn fingerprint(&self, is_counted: impl Fn(&str) -> bool) -> u64 {
        let entries = self
            .tables
            .iter()
            .filter(|(table, _)| is_counted(table))
            .flat_map(|(table, entries)| {
                entries
                    .iter()
                    .map(move |(name, (_, value))| (table, name, value))
            });
        entries.fold(0, |hash, (table, name, value)| {
            hash_value(
                value,
                hash_bytes(name.as_bytes(), hash_bytes(table.as_bytes(), hash)),
            )
        })
    }

    /// A problem at the entry `name` of a table.
    pub(crate) fn problem(&self, table: &str, name: &str, cause: &str) -> Option<Problem> {
        self.tables[table]
            .get(name)
            .map(|(source, value)| source.problem(value.span(), cause))
    }

    /// An entry as it is written.
    pub(crate) fn entry(&self, table: &str, name: &str) -> Option<&Value<'a>> {
        self.tables[table].get(name).map(|entry| &entry.1)
    }

    /// The names in a table, in the order of its entries.
    pub(super) fn names(&self, table: &str) -> impl Iterator<Item = &str> + Clone {
        self.tables[table].keys().map(String::as_str)
    }

    /// Reads each entry of a table. One that has problems gives `None`, so that the others keep their places.
    pub(crate) fn read<T>(
        &self,
        table: &str,
        problems: &mut Problems,
        mut read: impl FnMut(&mut Reader<'_>, &str, &Value<'a>) -> Option<T>,
    ) -> Vec<Option<T>> {
        self.tables[table]
            .iter()
            .map(|(name, (source, value))| read(&mut Reader { source, problems }, name, value))
            .collect()
    }

    /// Reads each entry of a table after those of it that the entry `uses`. One that takes part in a cycle is a problem.
    /// Neither that nor one that leads to it is read.
    pub(super) fn read_in_order(
        &self,
        table: &str,
        problems: &mut Problems,
        uses: impl Fn(&Value<'_>) -> Vec<Spanned<String>>,
        mut read: impl FnMut(&mut Reader<'_>, &str, Option<&Value<'a>>),
    ) {
        let entries = &self.tables[table];
        let known = |names: &[&str], value: &Value<'_>| {
            let placed = |name: Spanned<String>| {
                Some((names.binary_search(&name.get_ref().as_str()).ok()?, name))
            };
            uses(value).into_iter().filter_map(placed).collect()
        };
        let names: Vec<&str> = self.names(table).collect();
        let used: Vec<Vec<(usize, Spanned<String>)>> = entries
            .values()
            .map(|entry| known(&names, &entry.1))
            .collect();
        let mut unread = Vec::from_iter(used.iter().map(Vec::len));
        let mut users = vec![Vec::new(); names.len()];
        used.iter()
            .enumerate()
            .for_each(|(user, list)| list.iter().for_each(|used| users[used.0].push(user)));
        // In passes over the names: an entry that a later one makes ready waits for the next pass.
        let mut ready: BTreeSet<(usize, usize)> = (0..names.len())
            .filter(|&it| unread[it] == 0)
            .map(|it| (0, it))
            .collect();
        let mut passes = vec![0; names.len()];
        while let Some((pass, place)) = ready.pop_first() {
            let (source, value) = &entries[names[place]];
            read(&mut Reader { source, problems }, names[place], Some(value));
            for &user in &users[place] {
                unread[user] -= 1;
                passes[user] = passes[user].max(pass + usize::from(user < place));
                ready.extend((unread[user] == 0).then_some((passes[user], user)));
            }
        }
        let next: Vec<_> = used
            .iter()
            .map(|list| list.iter().find(|used| unread[used.0] > 0))
            .collect();
        for (place, first) in next
            .iter()
            .enumerate()
            .filter_map(|(place, first)| Some((place, (*first)?)))
        {
            let name = names[place];
            let onward = |&at: &usize| match next[at] {
                Some(used) if at > place => Some(used.0),
                _ => None,
            };
            let reader = &mut Reader {
                source: entries[name].0,
                problems,
            };
            // A cycle is reported once, at the first of its names.
            let path: Vec<_> = std::iter::successors(Some(first.0), onward)
                .take(names.len())
                .collect();
            if path.last() == Some(&place) {
                let path = path
                    .iter()
                    .map(|&at| names[at])
                    .collect::<Vec<_>>()
                    .join(" > ");
                reader.fail::<()>(first.1.span(), format!("this is a cycle: {name} > {path}"));
            }
            read(reader, name, None);
        }
    }
}
