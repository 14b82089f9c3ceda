//! The top-level tables of all content files, merged.

use std::collections::{BTreeMap, BTreeSet};

pub(super) use populace_core::Value;
use populace_core::{Problem, Problems, Reader, Source, hash_bytes, hash_value, unknown};
use toml::Spanned;
use toml::de::DeTable;

/// Tables that are one thing.
const WHOLE: [&str; 6] = ["disturbances", "clock", "presence", "detail", "density", "groups"];
/// Tables of named entries.
const NAMED: [&str; 29] = [
    "factions",
    "facts",
    "motives",
    "volumes",
    "stimuli",
    "items",
    "statics",
    "options",
    "goals",
    "profiles",
    "crossings",
    "actions",
    "tokens",
    "needs",
    "schedules",
    "labels",
    "moods",
    "interiors",
    "spawners",
    "position_queries",
    "trees",
    "types",
    "modifiers",
    "variants",
    "subjects",
    "roles",
    "barks",
    "orders",
    "objectives",
];
/// Every name that a later release builds in, or adds to the stock content, begins so. It then clashes with none of a game's.
const RESERVED: &str = "std_";
/// The most entries in one table.
pub(super) const MAX_ENTRIES: usize = 4096;

/// Each entry by its table and its name, which is empty for a table that is one thing. Entries are in the order of
/// their names, so the order in which they were written changes nothing.
pub(crate) struct Sections<'a> {
    tables: BTreeMap<&'static str, BTreeMap<String, (&'a Source, Value<'a>)>>,
    /// Whether every file could be parsed.
    pub(super) is_whole: bool,
}

fn refuse_reserved(reader: &mut Reader<'_>, value: &Value<'_>) {
    value.get_ref().as_array().into_iter().flatten().for_each(|item| refuse_reserved(reader, item));
    for (key, inner) in value.get_ref().as_table().into_iter().flatten() {
        if key.get_ref().split('.').any(|part| part.starts_with(RESERVED)) {
            reader.fail::<()>(key.span(), format!("names that begin with `{RESERVED}` are kept for later releases"));
        }
        refuse_reserved(reader, inner);
    }
}

impl<'a> Sections<'a> {
    pub(crate) fn merge(sources: &'a [Source], problems: &mut Problems) -> Self {
        let mut sections = Self {
            tables: WHOLE.into_iter().chain(NAMED).map(|name| (name, BTreeMap::new())).collect(),
            is_whole: true,
        };
        for source in sources {
            let mut reader = Reader { source, problems };
            match DeTable::parse(source.text()) {
                Ok(file) => file.into_inner().into_iter().for_each(|(key, value)| {
                    sections.add(&mut reader, source, key.get_ref(), key.span(), value);
                }),
                Err(error) => {
                    problems.push(source.problem(error.span().unwrap_or(0..0), error.message()));
                    sections.is_whole = false;
                }
            }
        }
        sections
    }

    fn add(
        &mut self,
        reader: &mut Reader<'_>,
        source: &'a Source,
        key: &str,
        span: std::ops::Range<usize>,
        value: Value<'a>,
    ) -> Option<()> {
        let Some(entries) = self.tables.get_mut(key) else {
            return reader.fail(span, unknown("table", key, WHOLE.into_iter().chain(NAMED)));
        };
        refuse_reserved(reader, &value);
        if WHOLE.contains(&key) {
            entries.insert(String::new(), (source, value));
            return Some(());
        }
        for (name, entry) in reader.table(&value)? {
            if name.get_ref().is_empty() {
                return reader.fail(name.span(), "a name cannot be empty");
            }
            entries.insert(name.get_ref().to_string(), (source, entry.clone()));
            if entries.len() > MAX_ENTRIES {
                return reader.fail(name.span(), format!("the limit is {MAX_ENTRIES} {key}"));
            }
        }
        Some(())
    }

    /// A hash of what the entries of some tables say. Comments, spacing, order and the split into files do not change it.
    pub(super) fn fingerprint(&self, is_counted: impl Fn(&str) -> bool) -> u64 {
        let entries = self
            .tables
            .iter()
            .filter(|(table, _)| is_counted(table))
            .flat_map(|(table, entries)| entries.iter().map(move |(name, (_, value))| (table, name, value)));
        entries.fold(0, |hash, (table, name, value)| {
            hash_value(value, hash_bytes(name.as_bytes(), hash_bytes(table.as_bytes(), hash)))
        })
    }

    /// A problem at the entry `name` of a table.
    pub(crate) fn problem(&self, table: &str, name: &str, cause: &str) -> Option<Problem> {
        self.tables[table].get(name).map(|(source, value)| source.problem(value.span(), cause))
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
            let placed = |name: Spanned<String>| Some((names.binary_search(&name.get_ref().as_str()).ok()?, name));
            uses(value).into_iter().filter_map(placed).collect()
        };
        let names: Vec<&str> = self.names(table).collect();
        let used: Vec<Vec<(usize, Spanned<String>)>> = entries.values().map(|entry| known(&names, &entry.1)).collect();
        let (mut unread, mut users) = (Vec::from_iter(used.iter().map(Vec::len)), vec![Vec::new(); names.len()]);
        used.iter().enumerate().for_each(|(user, list)| list.iter().for_each(|used| users[used.0].push(user)));
        // In passes over the names: an entry that a later one makes ready waits for the next pass.
        let mut ready: BTreeSet<(usize, usize)> =
            (0..names.len()).filter(|&it| unread[it] == 0).map(|it| (0, it)).collect();
        let mut passes = vec![0; names.len()];
        while let Some((pass, place)) = ready.pop_first() {
            let (source, value) = &entries[names[place]];
            read(&mut Reader { source, problems }, names[place], Some(value));
            for &user in &users[place] {
                (unread[user], passes[user]) = (unread[user] - 1, passes[user].max(pass + usize::from(user < place)));
                ready.extend((unread[user] == 0).then_some((passes[user], user)));
            }
        }
        let next: Vec<_> = used.iter().map(|list| list.iter().find(|used| unread[used.0] > 0)).collect();
        for (place, first) in next.iter().enumerate().filter_map(|(place, first)| Some((place, (*first)?))) {
            let (name, onward) = (names[place], |&at: &usize| next[at].filter(|_| at > place).map(|used| used.0));
            let reader = &mut Reader { source: entries[name].0, problems };
            // A cycle is reported once, at the first of its names.
            let path: Vec<_> = std::iter::successors(Some(first.0), onward).take(names.len()).collect();
            if path.last() == Some(&place) {
                let path = path.iter().map(|&at| names[at]).collect::<Vec<_>>().join(" > ");
                reader.fail::<()>(first.1.span(), format!("this is a cycle: {name} > {path}"));
            }
            read(reader, name, None);
        }
    }
}
