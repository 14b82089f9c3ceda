//! The top-level tables of all content files, merged.

use std::collections::BTreeMap;

use populace_core::{Problems, Reader, Source, hash_bytes, unknown};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// Tables that are one thing.
const WHOLE: [&str; 2] = ["clock", "presence"];
/// Tables of named entries.
const NAMED: [&str; 11] = [
    "factions",
    "facts",
    "items",
    "profiles",
    "crossings",
    "actions",
    "tokens",
    "needs",
    "position_queries",
    "trees",
    "types",
];
/// The most entries in one table.
const MAX_ENTRIES: usize = 4096;

pub(super) type Value<'a> = Spanned<DeValue<'a>>;

/// Each entry by its table and its name, which is empty for a table that is one thing. Entries are in the order of
/// their names, so the order in which they were written changes nothing.
pub(super) struct Sections<'a>(BTreeMap<&'static str, BTreeMap<String, (&'a Source, Value<'a>)>>);

impl<'a> Sections<'a> {
    pub(super) fn merge(sources: &'a [Source], problems: &mut Problems) -> Self {
        let mut sections = Self(WHOLE.into_iter().chain(NAMED).map(|name| (name, BTreeMap::new())).collect());
        for source in sources {
            let mut reader = Reader { source, problems };
            match DeTable::parse(source.text()) {
                Ok(file) => file.into_inner().into_iter().for_each(|(key, value)| {
                    sections.add(&mut reader, source, key.get_ref(), key.span(), value);
                }),
                Err(error) => problems.push(source.problem(error.span().unwrap_or(0..0), error.message())),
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
        let Some(entries) = self.0.get_mut(key) else {
            return reader.fail(span, unknown("table", key, WHOLE.into_iter().chain(NAMED)));
        };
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

    /// A hash of what the entries say. Comments, spacing, order and the split into files do not change it.
    pub(super) fn fingerprint(&self) -> u64 {
        let entries = self
            .0
            .iter()
            .flat_map(|(table, entries)| entries.iter().map(move |(name, (_, value))| (table, name, value)));
        entries.fold(0, |hash, (table, name, value)| {
            hash_value(value, hash_bytes(name.as_bytes(), hash_bytes(table.as_bytes(), hash)))
        })
    }

    /// The names in a table, in the order of its entries.
    pub(super) fn names(&self, table: &str) -> impl Iterator<Item = &str> + Clone {
        self.0[table].keys().map(String::as_str)
    }

    /// Reads each entry of a table. One that has problems gives `None`, so that the others keep their places.
    pub(super) fn read<T>(
        &self,
        table: &str,
        problems: &mut Problems,
        mut read: impl FnMut(&mut Reader<'_>, &str, &Value<'_>) -> Option<T>,
    ) -> Vec<Option<T>> {
        self.0[table]
            .iter()
            .map(|(name, (source, value))| read(&mut Reader { source, problems }, name, value))
            .collect()
    }
}

fn hash_value(value: &Value<'_>, hash: u64) -> u64 {
    let hash = hash_bytes(value.get_ref().type_str().as_bytes(), hash);
    let inner = match value.get_ref() {
        DeValue::Table(table) => {
            let sorted: BTreeMap<_, _> = table.iter().map(|(key, value)| (key.get_ref(), value)).collect();
            sorted.into_iter().fold(0, |hash, (key, value)| hash_value(value, hash_bytes(key.as_bytes(), hash)))
        }
        DeValue::Array(values) => values.iter().fold(0, |hash, value| hash_value(value, hash)),
        DeValue::String(text) => hash_bytes(text.as_bytes(), 0),
        DeValue::Integer(number) => hash_bytes(number.as_str().as_bytes(), number.radix().into()),
        DeValue::Float(number) => hash_bytes(number.as_str().as_bytes(), 0),
        &DeValue::Boolean(flag) => flag.into(),
        // No key takes one.
        DeValue::Datetime(_) => 0,
    };
    hash_bytes(&inner.to_le_bytes(), hash)
}
