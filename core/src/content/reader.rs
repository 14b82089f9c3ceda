//! Reading TOML, with each problem at its place.

use std::ops::Range;

use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{Condition, FactId, FactNames, FactType, Problems, Source, hash_bytes, unknown};

/// Any part of a TOML file, with its place there.
pub type Value<'i> = Spanned<DeValue<'i>>;

/// The most unknown keys that are reported for one value.
const MOST_STRAYS: usize = 32;

/// Reads parts of one TOML file, and gathers its problems so that one pass reports them all.
pub struct Reader<'a> {
    /// The file.
    pub source: &'a Source,
    /// Where its problems go.
    pub problems: &'a mut Problems,
}

impl<'a> Reader<'a> {
    /// Notes a problem, and gives the `None` that the caller usually returns.
    pub fn fail<T>(&mut self, span: Range<usize>, cause: impl Into<String>) -> Option<T> {
        self.problems.push_with(|| self.source.problem(span, cause));
        None
    }

    /// The whole file, as a table.
    pub fn parse(&mut self) -> Option<Value<'a>> {
        match DeTable::parse(self.source.text()) {
            Ok(file) => Some(Spanned::new(file.span(), DeValue::Table(file.into_inner()))),
            Err(error) => self.fail(error.span().unwrap_or(0..0), error.message()),
        }
    }

    /// `value` as a `T`. Each unknown key is a problem, and is left out.
    pub fn read<T: DeserializeOwned>(&mut self, value: &Value<'_>) -> Option<T> {
        self.read_but(value, &[])
    }

    /// The same, for a table that may have some `others` keys too, which the caller reads itself.
    pub fn read_but<T: DeserializeOwned>(
        &mut self,
        value: &Value<'_>,
        others: &[&str],
    ) -> Option<T> {
        let mut value = without(value, others);
        for strays in 0..MOST_STRAYS {
            let error = match T::deserialize(value.clone().into_deserializer()) {
                Ok(read) => return Some(read),
                Err(error) => error,
            };
            let span = error.span().unwrap_or(value.span());
            let message = error.message();
            // Serde quotes the unknown name, and then each that it expected.
            let mut quoted = message.split('`').skip(1).step_by(2);
            match (message.split(" `").next(), quoted.next()) {
                (Some("unknown field"), Some(key)) => {
                    let is_own =
                        |table: &DeTable<'_>| table.keys().any(|other| other.span() == span);
                    let is_at_top = value.get_ref().as_table().is_some_and(is_own);
                    let others = if is_at_top { others } else { &[] };
                    self.fail::<()>(
                        span.clone(),
                        unknown("key", key, quoted.chain(others.iter().copied())),
                    );
                    if !remove(&mut value, key, &span) {
                        return None;
                    }
                }
                (Some("unknown variant"), Some(word)) => {
                    return self.fail(span, unknown("word", word, quoted));
                }
                // It is likely to be the one that was misspelt.
                (Some("missing field"), _) if strays > 0 => return None,
                _ => return self.fail(span, without_rust_types(message)),
            }
        }
        None
    }

    /// `value` as a table.
    pub fn table<'v, 'i>(&mut self, value: &'v Value<'i>) -> Option<&'v DeTable<'i>> {
        let found = value.get_ref().type_str();
        value
            .get_ref()
            .as_table()
            .or_else(|| self.fail(value.span(), format!("expected a table, found {found}")))
    }

    /// The entries of a table in the order of their keys, so that the order in which they were written changes nothing.
    pub fn entries<'v, 'i>(
        &mut self,
        table: Option<&'v Value<'i>>,
    ) -> Vec<(Spanned<String>, &'v Value<'i>)> {
        let entries = table
            .and_then(|table| self.table(table))
            .into_iter()
            .flatten();
        let mut entries: Vec<_> = entries
            .map(|(key, value)| (Spanned::new(key.span(), key.get_ref().to_string()), value))
            .collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries
    }

    /// What `read` makes of each entry of a table whose keys are `facts`, with or without quotes round their dots.
    pub fn by_fact<T>(
        &mut self,
        table: Option<&Value<'_>>,
        facts: &FactNames,
        mut read: impl FnMut(&mut Self, FactId, &FactType, &Value<'_>) -> Option<T>,
    ) -> Vec<(FactId, T)> {
        let mut open = self.entries(table);
        let mut all = Vec::new();
        open.reverse();
        while let Some((name, value)) = open.pop() {
            if value.get_ref().is_table() && facts.iter().all(|fact| fact.0 != *name.get_ref()) {
                let joined = |(key, value): (Spanned<String>, _)| {
                    (
                        Spanned::new(key.span(), format!("{}.{}", name.get_ref(), key.get_ref())),
                        value,
                    )
                };
                open.extend(self.entries(Some(value)).into_iter().rev().map(joined));
            } else if let Some(fact) =
                self.find("fact", &name, facts.iter().map(|fact| fact.0.as_str()))
            {
                all.extend(
                    read(self, FactId(fact), &facts[fact].1, value)
                        .map(|read| (FactId(fact), read)),
                );
            }
        }
        all.sort_by_key(|entry| entry.0);
        all
    }

    /// Reports each key of `table` that is not one of `keys`.
    pub fn only(&mut self, table: &DeTable<'_>, keys: &[&str]) {
        for key in table
            .keys()
            .filter(|key| !keys.contains(&key.get_ref().as_ref()))
        {
            self.fail::<()>(
                key.span(),
                unknown("key", key.get_ref(), keys.iter().copied()),
            );
        }
    }

    /// Compiles a condition.
    pub fn condition(&mut self, text: &Spanned<String>, facts: &FactNames) -> Option<Condition> {
        Condition::compile(text.get_ref(), facts).map_or_else(
            |(part, cause)| {
                self.fail(
                    self.source.within_string(text.span(), text.get_ref(), part),
                    cause,
                )
            },
            Some,
        )
    }

    /// The place of `name` among the `known` names of `what`.
    pub fn find<'k>(
        &mut self,
        what: &str,
        name: &Spanned<String>,
        known: impl IntoIterator<Item = &'k str> + Clone,
    ) -> Option<usize> {
        let place = known
            .clone()
            .into_iter()
            .position(|other| other == name.get_ref());
        if place.is_none() {
            self.problems.push_with(|| {
                self.source
                    .problem(name.span(), unknown(what, name.get_ref(), known))
            });
        }
        place
    }

    /// The places of all `names`, each of which is checked.
    pub fn find_all<'k>(
        &mut self,
        what: &str,
        names: &[Spanned<String>],
        known: impl IntoIterator<Item = &'k str> + Clone,
    ) -> Option<Vec<usize>> {
        let places: Vec<_> = names
            .iter()
            .map(|name| self.find(what, name, known.clone()))
            .collect();
        places.into_iter().collect()
    }
}

/// A copy of a table that lacks some `keys`.
pub fn without<'i>(table: &Value<'i>, keys: &[&str]) -> Value<'i> {
    let Some(entries) = table.get_ref().as_table() else {
        return table.clone();
    };
    let kept = entries
        .iter()
        .filter(|(key, _)| !keys.contains(&key.get_ref().as_ref()));
    Spanned::new(
        table.span(),
        DeValue::Table(
            kept.map(|(key, value)| (key.clone(), value.clone()))
                .collect(),
        ),
    )
}

/// The items of a list, or else the value alone.
pub fn one_or_more<'v, 'i>(value: &'v Value<'i>) -> &'v [Value<'i>] {
    value
        .get_ref()
        .as_array()
        .map_or(std::slice::from_ref(value), |list| list)
}

/// A copy of `value`, all of which counts as written at `span`: for what is borrowed from another place or file.
pub fn moved<'i>(value: &Value<'i>, span: &Range<usize>) -> Value<'i> {
    let inner = match value.get_ref() {
        DeValue::Table(table) => {
            let key = |key: &str| Spanned::new(span.clone(), key.to_owned().into());
            DeValue::Table(
                table
                    .iter()
                    .map(|(name, value)| (key(name.get_ref()), moved(value, span)))
                    .collect(),
            )
        }
        DeValue::Array(list) => {
            DeValue::Array(list.iter().map(|value| moved(value, span)).collect())
        }
        other => other.clone(),
    };
    Spanned::new(span.clone(), inner)
}

/// Takes out the `key` at `span`, however deep it lies. Returns whether there was one.
fn remove(value: &mut Value<'_>, key: &str, span: &Range<usize>) -> bool {
    match value.get_mut() {
        DeValue::Table(table)
            if table
                .get_key_value(key)
                .is_some_and(|(key, _)| key.span() == *span) =>
        {
            table.remove(key).is_some()
        }
        DeValue::Table(table) => table.iter_mut().any(|(_, value)| remove(value, key, span)),
        DeValue::Array(list) => list.iter_mut().any(|value| remove(value, key, span)),
        _ => false,
    }
}

/// Hashes what `value` says on top of an earlier `hash`. Comments, spacing, the order of keys and the spelling of
/// numbers do not count.
pub fn hash_value(value: &Value<'_>, hash: u64) -> u64 {
    let kind = if value.get_ref().is_integer() {
        "float"
    } else {
        value.get_ref().type_str()
    };
    let hash = hash_bytes(kind.as_bytes(), hash);
    let inner = match value.get_ref() {
        DeValue::Table(table) => {
            let sorted: std::collections::BTreeMap<_, _> = table
                .iter()
                .map(|(key, value)| (key.get_ref(), value))
                .collect();
            sorted.into_iter().fold(0, |hash, (key, value)| {
                hash_value(value, hash_bytes(key.as_bytes(), hash))
            })
        }
        DeValue::Array(values) => values.iter().fold(0, |hash, value| hash_value(value, hash)),
        DeValue::String(text) => hash_bytes(text.as_bytes(), 0),
        DeValue::Integer(number) => {
            (i64::from_str_radix(number.as_str(), number.radix()).unwrap_or(0) as f64).to_bits()
        }
        DeValue::Float(number) => number.as_str().parse().map_or(0, f64::to_bits),
        &DeValue::Boolean(flag) => flag.into(),
        // No key takes one.
        DeValue::Datetime(_) => 0,
    };
    hash_bytes(&inner.to_le_bytes(), hash)
}

/// One of serde's messages, with the range of a number for the name of its type.
fn without_rust_types(message: &str) -> String {
    let (start, expected) = message.rsplit_once(' ').unwrap_or_default();
    let whole = |least: i64, most: i64| format!("{start} a whole number from {least} to {most}");
    match expected {
        "u8" => whole(0, u8::MAX.into()),
        "u16" => whole(0, u16::MAX.into()),
        "u32" => whole(0, u32::MAX.into()),
        "i32" => whole(i32::MIN.into(), i32::MAX.into()),
        "u64" | "usize" => whole(0, i64::MAX),
        "f32" | "f64" => format!("{start} a number"),
        _ => message.into(),
    }
}
