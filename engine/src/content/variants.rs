//! All the types of some content: each on top of the one that it extends, with its modifiers, and the variants of those.

use std::collections::BTreeMap;

use bumpalo::Bump;
use populace_agent::AgentType;
use populace_core::{Problems, Reader, Spanned, moved, without};
use populace_meta::ObjectType;
use schemars::JsonSchema;
use serde::Deserialize;

use super::inherit::{Steps, defaults};
use super::load::{Reference, named_by};
use super::sections::{MAX_ENTRIES, Sections, Value};
use super::types::Types;

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "variants", deny_unknown_fields)]
pub(super) struct VariantsEntry {
    /// The types to start from.
    types: Vec<Reference>,
    /// One from each list is applied, in order. "" stands for none.
    modifiers: Vec<Vec<Reference>>,
}

/// The most modifiers that one type is given at once.
pub(super) const MAX_MODIFIERS: usize = 32;

/// What a type or a variant is compiled from.
struct TypeKeys<'i> {
    /// All of its keys.
    whole: Value<'i>,
    /// `_MODIFIER` for each modifier that it has.
    suffix: String,
}

/// A type that has no problems.
pub(super) struct ValidType<'i> {
    /// All of its keys.
    whole: Value<'i>,
    /// `_MODIFIER` for each modifier that it has.
    suffix: String,
    /// The entry of `variants` that it comes from, if it does.
    pub(super) family: Option<String>,
    pub(super) compiled: (ObjectType, AgentType),
}

/// The type that is written out and the modifiers that make up the name of a variant. Any other name stays whole.
fn split(sections: &Sections<'_>, name: Reference) -> (Reference, Vec<Reference>) {
    let mut rest = name.get_ref().as_str();
    let mut modifiers = Vec::new();
    while sections.entry("types", rest).is_none() {
        if modifiers.len() >= MAX_MODIFIERS {
            return (name, Vec::new());
        }
        let fitting = sections
            .names("modifiers")
            .filter_map(|it| Some((rest.strip_suffix(it)?.strip_suffix('_')?, it)));
        let Some((before, modifier)) = fitting.min_by_key(|(before, _)| before.len()) else {
            return (name, Vec::new());
        };
        modifiers.insert(0, Spanned::new(name.span(), modifier.into()));
        rest = before;
    }
    (Spanned::new(name.span(), rest.into()), modifiers)
}

struct Builder<'t, 'a, 'i> {
    types: &'t mut Types<'a, 'i>,
    steps: Steps<'t, 'i>,
    /// Those that have no problems.
    modifiers: BTreeMap<String, Value<'i>>,
    valid: BTreeMap<String, ValidType<'i>>,
}

impl<'i> Builder<'_, '_, 'i> {
    /// Compiles a modifier by itself, which finds its problems where they are written.
    fn modifier(&mut self, reader: &mut Reader<'_>, name: &str, value: &Value<'i>) -> Option<()> {
        let count = reader.problems.count();
        let table = reader.table(value)?;
        if let Some(key) = table
            .keys()
            .find(|key| ["extends", "modifiers"].contains(&key.get_ref().as_ref()))
        {
            return reader.fail(key.span(), "this is a key of types, and not of modifiers");
        }
        let alone = Steps {
            is_trial: true,
            ..self.steps
        }
        .inherit(reader, value, None);
        let alone = if table.contains_key("tree") {
            alone
        } else {
            without(&alone, &["with"])
        };
        self.types.compile(reader, name, &alone)?;
        if reader.problems.count() != count {
            return None;
        }
        self.modifiers.insert(name.into(), value.clone()).map(drop)
    }

    /// Adds the type that some `modifiers` make of `base`, unless that has problems.
    fn add(
        &mut self,
        reader: &mut Reader<'_>,
        name: &str,
        family: Option<&str>,
        base: TypeKeys<'i>,
        modifiers: &[&Reference],
    ) -> Option<()> {
        if let Some(excess) = modifiers.get(MAX_MODIFIERS) {
            return reader.fail(
                excess.span(),
                format!("the limit is {MAX_MODIFIERS} modifiers"),
            );
        }
        let count = reader.problems.count();
        let TypeKeys { whole, suffix } = modifiers
            .iter()
            .try_fold(base, |base, modifier| self.modified(reader, base, modifier))?;
        let compiled = self.types.compile(reader, name, &whole)?;
        if reader.problems.count() != count {
            return None;
        }
        self.valid.insert(
            name.into(),
            ValidType {
                whole,
                suffix,
                family: family.map(Into::into),
                compiled,
            },
        );
        Some(())
    }

    /// The keys and the suffix of the type or the variant `name`, as if they were written there.
    fn base(&self, reader: &mut Reader<'_>, name: &Reference) -> Option<TypeKeys<'i>> {
        let (own, modifiers) = split(self.types.sections, name.clone());
        reader.find("type", &own, self.types.sections.names("types"))?;
        let base = self.valid.get(own.get_ref()).map(|base| TypeKeys {
            whole: moved(&base.whole, &name.span()),
            suffix: base.suffix.clone(),
        })?;
        modifiers
            .iter()
            .try_fold(base, |base, modifier| self.modified(reader, base, modifier))
    }

    /// The same, with a `modifier` laid on top.
    fn modified(
        &self,
        reader: &mut Reader<'_>,
        base: TypeKeys<'i>,
        modifier: &Reference,
    ) -> Option<TypeKeys<'i>> {
        reader.find("modifier", modifier, self.types.sections.names("modifiers"))?;
        let keys = moved(self.modifiers.get(modifier.get_ref())?, &modifier.span());
        Some(TypeKeys {
            whole: self.steps.inherit(reader, &keys, Some(&base.whole)),
            suffix: format!("{}_{}", base.suffix, modifier.get_ref()),
        })
    }

    fn written(&mut self, reader: &mut Reader<'_>, name: &str, value: &Value<'i>) -> Option<()> {
        let count = reader.problems.count();
        let key = |key| value.get_ref().get(key);
        let base = match key("extends") {
            Some(base) => reader
                .read(base)
                .and_then(|base| self.base(reader, &base))
                .map(Some)?,
            None => None,
        };
        let modifiers: Vec<Reference> =
            key("modifiers").map_or(Some(Vec::new()), |list| reader.read(list))?;
        let inherited = base.as_ref().map(|base| &base.whole);
        let whole = self
            .steps
            .inherit(reader, &without(value, &["modifiers"]), inherited);
        let suffix = base.map(|base| base.suffix).unwrap_or_default();
        self.add(
            reader,
            name,
            None,
            TypeKeys { whole, suffix },
            &modifiers.iter().collect::<Vec<_>>(),
        );
        (reader.problems.count() > count).then(|| _ = self.valid.remove(name))
    }

    /// Adds each type of an entry with one modifier from each of its lists. It stops at the first that has problems.
    fn variants(&mut self, reader: &mut Reader<'_>, family: &str, value: &Value<'i>) -> Option<()> {
        let VariantsEntry { types, modifiers } = reader.read(value)?;
        let ways = modifiers
            .iter()
            .fold(1, |ways: usize, list| ways.saturating_mul(list.len()));
        if ways.saturating_mul(types.len()) > MAX_ENTRIES.saturating_sub(self.valid.len()) {
            return reader.fail(
                value.span(),
                format!("the limit is {MAX_ENTRIES} types, with all variants"),
            );
        }
        for (base, mut way) in types
            .iter()
            .flat_map(|base| (0..ways).map(move |way| (base, way)))
        {
            let picks = modifiers
                .iter()
                .map(|list| (&list[way % list.len()], way /= list.len()).0);
            let picks: Vec<_> = picks
                .filter(|modifier| !modifier.get_ref().is_empty())
                .collect();
            let name = picks.iter().fold(base.get_ref().clone(), |name, modifier| {
                format!("{name}_{}", modifier.get_ref())
            });
            // One that is written out takes the place of the variant.
            if self
                .types
                .sections
                .names("types")
                .all(|other| other != name)
            {
                let base = self.base(reader, base)?;
                self.add(reader, &name, Some(family), base, &picks)?;
            }
        }
        Some(())
    }

    /// Tells each type the number of the type that it makes: the variant of that which has its own modifiers, if there is one.
    fn link(&mut self) {
        let names: Vec<_> = self.valid.keys().cloned().collect();
        for ValidType {
            whole,
            suffix,
            compiled: (_, agent_type),
            ..
        } in self.valid.values_mut()
        {
            if let Some(made) = named_by(whole, "makes").pop().map(Spanned::into_inner) {
                let number =
                    |name: String| names.binary_search(&name).ok().map(|number| number as u16);
                agent_type.makes = number(format!("{made}{suffix}")).or_else(|| number(made));
            }
        }
    }
}

/// Each type that has no problems, by name. `texts` keeps the numbers that steps come to.
pub(super) fn load<'i>(
    types: &mut Types<'_, 'i>,
    texts: &'i Bump,
    problems: &mut Problems,
) -> BTreeMap<String, ValidType<'i>> {
    let sections = types.sections;
    let defaults = &defaults(types.rules, types.loader.names);
    let steps = Steps {
        texts,
        defaults,
        is_trial: false,
    };
    let mut builder = Builder {
        types,
        steps,
        modifiers: BTreeMap::new(),
        valid: BTreeMap::new(),
    };
    sections.read("modifiers", problems, |reader, name, value| {
        builder.modifier(reader, name, value)
    });
    sections.read_in_order(
        "types",
        problems,
        |value| {
            named_by(value, "extends")
                .into_iter()
                .map(|name| split(sections, name).0)
                .collect()
        },
        |reader, name, value| _ = value.and_then(|value| builder.written(reader, name, value)),
    );
    sections.read("variants", problems, |reader, name, value| {
        builder.variants(reader, name, value)
    });
    builder.link();
    builder.valid
}
