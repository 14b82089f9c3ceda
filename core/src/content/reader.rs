//! Reading TOML, with each problem at its place.

use std::cell::RefCell;
use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::de::{DeString, DeTable, DeValue};

use super::deserializer::{Cause, Deserializer, Error, Stray, keys_of};
use crate::{
    Condition, FactId, FactNames, FactType, Problems, Source, Spanned, hash_bytes, unknown,
};

/// Any part of a TOML file, with its place there.
pub type Value<'i> = toml::Spanned<DeValue<'i>>;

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
            Ok(file) => Some(Value::new(file.span(), DeValue::Table(file.into_inner()))),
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
        others: &[&'static str],
    ) -> Option<T> {
        let strays = RefCell::default();
        let read = T::deserialize(Deserializer {
            value,
            others,
            strays: &strays,
        });
        let can_go_on = self.report(value, &strays.into_inner(), read.as_ref().err());
        if can_go_on { read.ok() } else { None }
    }

    /// A `T` from those keys of `table` that it takes. The other keys are left to the caller.
    pub fn read_part<T: DeserializeOwned>(&mut self, table: &Value<'_>) -> Option<T> {
        let own = keys_of::<T>();
        let keys = table.get_ref().as_table()?.keys();
        let others: Vec<_> = keys
            .map(|key| key.get_ref().as_ref())
            .filter(|key| !own.contains(key))
            .collect();
        self.read(&without(table, &others))
    }

    /// Notes what went wrong in reading `value`. Returns false if it has too many unknown keys to be worth reading on.
    fn report(&mut self, value: &Value<'_>, strays: &[Stray], error: Option<&Error>) -> bool {
        for Stray { key, span, known } in strays.iter().take(MOST_STRAYS) {
            self.fail::<()>(span.clone(), unknown("key", key, known.iter().copied()));
        }
        if let Some(error) = error {
            // A missing key is likely to be the one that was misspelt.
            let is_explained = matches!(error.cause, Cause::MissingKey(_)) && !strays.is_empty();
            if !is_explained {
                self.fail::<()>(
                    error.span.clone().unwrap_or(value.span()),
                    error.to_string(),
                );
            }
        }
        strays.len() < MOST_STRAYS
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
    Value::new(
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
            let key = |key: &DeString<'i>| toml::Spanned::new(span.clone(), key.clone());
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
    Value::new(span.clone(), inner)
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
