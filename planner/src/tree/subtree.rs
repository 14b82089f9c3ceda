//! Named trees that other trees use, with parameters.

use std::collections::BTreeMap;

use populace_core::{Reader, Spanned, Value, moved, unknown, without};
use toml::de::DeValue;

/// The most values that parameters may come to in one use of a subtree.
const MAX_VALUES: usize = 100_000;

/// Each named tree as it was written, or `None` if it has problems.
#[derive(Default)]
pub struct Subtrees<'i>(pub BTreeMap<String, Option<Value<'i>>>);

impl<'i> Subtrees<'i> {
    /// Each place at which `value` names a tree.
    pub fn named_in(value: &Value<'_>) -> Vec<Spanned<String>> {
        match value.get_ref() {
            DeValue::Table(table) => {
                let own = table.get("tree").and_then(|name| {
                    Some(Spanned::new(name.span(), name.get_ref().as_str()?.into()))
                });
                own.into_iter()
                    .chain(table.values().flat_map(Self::named_in))
                    .collect()
            }
            DeValue::Array(list) => list.iter().flat_map(Self::named_in).collect(),
            _ => Vec::new(),
        }
    }

    /// The root of the tree `name`, as if it were written there, with the arguments that are given `with` it.
    pub fn used(
        &self,
        reader: &mut Reader<'_>,
        name: &Spanned<String>,
        with: Option<&Value<'i>>,
    ) -> Option<Value<'i>> {
        reader.find("tree", name, self.0.keys().map(String::as_str))?;
        Self::root(
            reader,
            &moved(self.0[name.get_ref()].as_ref()?, &name.span()),
            with,
        )
    }

    /// The root of a named `tree`, with each `$parameter` replaced by its argument or its default.
    pub fn root(
        reader: &mut Reader<'_>,
        tree: &Value<'i>,
        with: Option<&Value<'i>>,
    ) -> Option<Value<'i>> {
        let defaults = reader.table(tree)?.get("parameters");
        let mut arguments = reader.entries(defaults);
        for (name, value) in reader.entries(with) {
            let place = reader.find(
                "parameter",
                &name,
                arguments.iter().map(|(name, _)| name.get_ref().as_str()),
            )?;
            arguments[place].1 = value;
        }
        let mut root = without(tree, &["parameters"]);
        fill(reader, &mut root, &arguments, &mut { MAX_VALUES }).map(|()| root)
    }
}

fn size(value: &Value<'_>) -> usize {
    1 + match value.get_ref() {
        DeValue::Table(table) => table.values().map(size).sum(),
        DeValue::Array(list) => list.iter().map(size).sum(),
        DeValue::String(text) => text.len() / 16,
        _ => 0,
    }
}

/// A string that is one `$name` becomes the argument, whatever that is. Within a longer one, it becomes its text.
fn fill<'i>(
    reader: &mut Reader<'_>,
    value: &mut Value<'i>,
    arguments: &[(Spanned<String>, &Value<'i>)],
    room: &mut usize,
) -> Option<()> {
    let mut span = value.span();
    let text = match value.get_mut() {
        DeValue::Table(table) => {
            return table
                .iter_mut()
                .try_for_each(|(_, value)| fill(reader, value, arguments, room));
        }
        DeValue::Array(list) => {
            return list
                .iter_mut()
                .try_for_each(|value| fill(reader, value, arguments, room));
        }
        DeValue::String(text) if text.contains('$') => text.to_string(),
        _ => return Some(()),
    };
    let mut parts = text.split('$');
    let mut filled = parts.next()?.to_owned();
    for part in parts {
        let (name, rest) = part.split_at(
            part.find(|c: char| !populace_core::is_letter(c) && c != '_')
                .unwrap_or(part.len()),
        );
        let Some(&(_, argument)) = arguments.iter().find(|(other, _)| other.get_ref() == name)
        else {
            return reader.fail(
                span,
                unknown(
                    "parameter",
                    name,
                    arguments.iter().map(|(name, _)| name.get_ref().as_str()),
                ),
            );
        };
        *room = room.checked_sub(size(argument)).or_else(|| {
            reader.fail(
                span.clone(),
                format!("the arguments of one tree come to more than {MAX_VALUES} values"),
            )
        })?;
        if text.len() == name.len() + 1 {
            *value = argument.clone();
            return Some(());
        }
        span = argument.span();
        filled += &match argument.get_ref() {
            DeValue::String(text) => text.to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
            _ => reader.read::<f64>(argument)?.to_string(),
        };
        filled += rest;
    }
    *value = Value::new(span, DeValue::String(filled.into()));
    Some(())
}
