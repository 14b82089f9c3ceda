//! Laying the keys of a type, or of a modifier, on top of others.

use bumpalo::Bump;
use populace_core::{Reader, Value};
use populace_meta::Rules;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::types::default_of;

/// Stands in a list for all that the same list of the extended type has.
pub(super) const INHERITED: &str = "...";

/// What a step can start from, and where the text of its result is kept.
pub(super) struct Steps<'a, 'i> {
    pub(super) texts: &'i Bump,
    /// The default of each fact of objects and bodies, by name.
    pub(super) defaults: &'a [(String, f32)],
    /// Whether a step that has no number to change is left out, and not a problem.
    pub(super) is_trial: bool,
}

/// The default of each fact that a type can start with another value of.
pub(super) fn defaults(rules: &Rules, names: &populace_core::Names) -> Vec<(String, f32)> {
    rules
        .own_facts
        .iter()
        .chain(&rules.body_facts)
        .map(|fact| (names.text(fact.name).into(), fact.default))
        .collect()
}

fn number(value: &DeValue<'_>) -> Option<f64> {
    match value {
        DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
            .ok()
            .map(|number| number as f64),
        DeValue::Float(number) => number.as_str().parse().ok(),
        _ => None,
    }
}

/// What a step such as `"+2"` or `"*1.5"` multiplies by, and then adds.
fn step(value: &DeValue<'_>) -> Option<[f64; 2]> {
    let (sign, amount) = value.as_str()?.trim().split_at_checked(1)?;
    let amount = amount
        .trim()
        .parse::<f64>()
        .ok()
        .filter(|amount| amount.is_finite())?;
    [
        ("*", [amount, 0.0]),
        ("+", [1.0, amount]),
        ("-", [1.0, -amount]),
    ]
    .into_iter()
    .find(|it| it.0 == sign)
    .map(|it| it.1)
}

impl<'i> Steps<'_, 'i> {
    /// `own`, or if that is a step, what it makes of the number `before`.
    fn take(
        &self,
        reader: &mut Reader<'_>,
        own: &Value<'i>,
        before: Option<f64>,
    ) -> Option<Value<'i>> {
        match (step(own.get_ref()), before) {
            (None, _) => Some(own.clone()),
            (Some(_), None) if self.is_trial => None,
            (Some(_), None) => reader.fail(
                own.span(),
                "a step changes a number, and the type gives none for this key",
            ),
            (Some([factor, more]), Some(before)) => {
                let text = self
                    .texts
                    .alloc_str(&((before * factor + more) as f32).to_string());
                let result = DeValue::parse(text)
                    .ok()
                    .map(|result| Spanned::new(own.span(), result.into_inner()));
                result.or_else(|| {
                    reader.fail(own.span(), "this step comes to a number that is too large")
                })
            }
        }
    }

    fn merge(
        &self,
        reader: &mut Reader<'_>,
        table: &str,
        mut all: DeTable<'i>,
        own: &DeTable<'i>,
    ) -> DeTable<'i> {
        for (key, value) in own {
            let default = self
                .defaults
                .iter()
                .find(|fact| table == "facts" && fact.0 == *key.get_ref());
            let before = all
                .get(key.get_ref().as_ref())
                .and_then(|before| number(before.get_ref()));
            // An argument of a tree may be a step that is meant for a fact.
            let value = match before.or(default.map(|fact| fact.1.into())) {
                None if table == "with" => Some(value.clone()),
                before => self.take(reader, value, before),
            };
            value
                .into_iter()
                .for_each(|value| _ = all.insert(key.clone(), value));
        }
        all
    }

    /// `own` on top of `base`. Tables are merged key by key, but for a tree, which is replaced, and takes its arguments with it.
    pub(super) fn inherit(
        &self,
        reader: &mut Reader<'_>,
        own: &Value<'i>,
        base: Option<&Value<'i>>,
    ) -> Value<'i> {
        let Some(keys) = own.get_ref().as_table() else {
            return own.clone();
        };
        let mut merged = base
            .and_then(|base| base.get_ref().as_table().cloned())
            .unwrap_or_default();
        // Either of the last two stands in place of the other.
        for [key, other] in [
            ["tree", "with"],
            ["needs", "schedule"],
            ["schedule", "needs"],
        ] {
            if keys.contains_key(key) {
                merged.remove(other);
            }
        }
        for (key, value) in keys {
            let name = key.get_ref().as_ref();
            let before = merged
                .remove(key.get_ref().as_ref())
                .map(Spanned::into_inner);
            let inner = match (before, value.get_ref()) {
                (Some(DeValue::Table(all)), DeValue::Table(more)) if name != "tree" => {
                    DeValue::Table(self.merge(reader, name, all, more))
                }
                (_, DeValue::Table(more)) if name != "tree" => {
                    DeValue::Table(self.merge(reader, name, DeTable::new(), more))
                }
                (before, DeValue::Array(list)) => {
                    let mut before = before
                        .as_ref()
                        .and_then(DeValue::as_array)
                        .map(|list| &list[..]);
                    let items = list.iter().flat_map(|item| match item.get_ref().as_str() {
                        Some(INHERITED) => before.take().unwrap_or_default(),
                        _ => std::slice::from_ref(item),
                    });
                    DeValue::Array(items.cloned().collect())
                }
                (before, _) => match self.take(
                    reader,
                    value,
                    before
                        .as_ref()
                        .and_then(number)
                        .or(default_of(name).map(Into::into)),
                ) {
                    Some(value) => value.into_inner(),
                    None => continue,
                },
            };
            merged.insert(key.clone(), Spanned::new(value.span(), inner));
        }
        Spanned::new(own.span(), DeValue::Table(merged))
    }
}
