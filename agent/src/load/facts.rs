//! Declaring facts and motives.

use std::ops::Range;

use populace_core::schema::{ByHand, FactValue};
use populace_core::{
    Condition, Duration, FactId, FactType, Metres, Reader, Spanned, Value, Within,
};
use populace_meta::{Declared, Drift, Property, Rules};
use populace_planner::{Curves, Score};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::de::DeValue;

use super::Loader;
use crate::facts::registry::Origin;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Owner {
    #[default]
    Object,
    Body,
    Group,
    World,
}

/// A fact, as content gives it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename = "fact", deny_unknown_fields)]
#[expect(dead_code, reason = "some keys are read by hand")]
pub struct FactEntry {
    /// Makes it one of these words.
    values: Option<Vec<Spanned<String>>>,
    /// Makes it a count up to this.
    max: Option<u32>,
    /// Whose it is.
    #[serde(default)]
    of: Owner,
    /// How long after it was set it is back at its default.
    fades: Option<Duration>,
    /// The share of its first value that each level above 1 adds.
    per_level: Option<Spanned<Within<0, 100>>>,
    /// Its value at first, which gives its type too.
    default: ByHand<FactValue>,
    /// Makes it a name for this condition.
    is: ByHand<String>,
    /// Makes it the product of these curves over facts.
    scale_by: ByHand<Curves>,
    /// Makes it a count of the hostiles that the NPC knows of.
    counts: ByHand<CountEntry>,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Around {
    #[default]
    Itself,
    Target,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "counts", deny_unknown_fields)]
struct CountEntry {
    /// How near a hostile must be to count, in metres.
    within: Metres,
    /// From where that distance is measured.
    #[serde(default)]
    around: Around,
}

/// A motive, as content gives it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "motive", deny_unknown_fields)]
pub struct MotiveEntry {
    /// Its value at first (0).
    default: Option<Within<0, 100>>,
    /// Whose it is.
    #[serde(default)]
    of: Owner,
    /// How long it takes from 0 to 100.
    rises: Option<Duration>,
    /// How long it takes from 100 to 0.
    decays: Option<Duration>,
}

/// The type that a flag or a number has, and its value.
pub(super) fn plain(reader: &mut Reader<'_>, value: &Value<'_>) -> Option<(FactType, f32)> {
    let kind = match value.get_ref() {
        DeValue::Boolean(_) => FactType::Flag,
        DeValue::Integer(_) | DeValue::Float(_) => FactType::Number,
        _ => return reader.fail(value.span(), "expected true, false or a finite number"),
    };
    kind.read(reader, value).map(|value| (kind, value))
}

fn declare(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    rules: &mut Rules,
    span: Range<usize>,
    of: Owner,
    fact: Declared,
) -> Option<()> {
    let text = loader.names.text(fact.name).to_owned();
    let kind = fact.kind.clone();
    let (facts, property): (_, fn(_) -> _) = match of {
        Owner::World => (&mut rules.world_facts, Property::World),
        Owner::Body => (&mut rules.body_facts, Property::Body),
        _ => (&mut rules.own_facts, Property::Own),
    };
    let property = property(facts.len());
    facts.push(Declared {
        is_shared: of == Owner::Group,
        ..fact
    });
    loader.add_fact(
        reader,
        span.clone(),
        "FACT",
        &[&text],
        kind.clone(),
        Origin::Written(property),
    )?;
    (of != Owner::World).then(|| {
        loader.add_fact(
            reader,
            span,
            "target.FACT",
            &[&text],
            kind,
            Origin::OfTarget(property),
        )
    })?
}

/// Declares a fact. One that `is` a condition gets that from [`define_fact`].
pub fn declare_fact(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    rules: &mut Rules,
    name: &str,
    value: &Value<'_>,
) -> Option<()> {
    let (entry, default) = match value.get_ref().as_table() {
        Some(table) if table.contains_key("is") => {
            reader.only(table, &["is"]);
            let conditions = &mut loader.definitions.facts.conditions;
            conditions.push(Condition {
                alternatives: Vec::new(),
                text: String::new(),
            });
            let origin = Origin::Derived(conditions.len() - 1);
            return loader.add_fact(
                reader,
                value.span(),
                "FACT",
                &[name],
                FactType::Flag,
                origin,
            );
        }
        Some(table) if let Some(counts) = table.get("counts") => {
            reader.only(table, &["counts"]);
            let count = reader
                .read(counts)
                .map(|CountEntry { within, around }| (within.0, around == Around::Target));
            loader
                .definitions
                .facts
                .counts
                .push(count.unwrap_or_default());
            return loader.add_fact(
                reader,
                value.span(),
                "FACT",
                &[name],
                FactType::Number,
                Origin::Count(loader.definitions.facts.counts.len() - 1),
            );
        }
        Some(table) if table.contains_key("scale_by") => {
            reader.only(table, &["scale_by"]);
            loader.definitions.facts.products.push(Score::default());
            let origin = Origin::Product(loader.definitions.facts.products.len() - 1);
            return loader.add_fact(
                reader,
                value.span(),
                "FACT",
                &[name],
                FactType::Number,
                origin,
            );
        }
        Some(table) => (reader.read(value).unwrap_or_default(), table.get("default")),
        None => (FactEntry::default(), Some(value)),
    };
    let typed = match (entry.values, entry.max, default) {
        (None, None, Some(default)) => plain(reader, default),
        (None, None, None) => reader.fail(
            value.span(),
            "a fact needs one of: default, values, max, is, scale_by, counts",
        ),
        (values, max, _) => FactType::declared(reader, value.span(), values, max).map(|kind| {
            (
                kind.clone(),
                default
                    .and_then(|default| kind.read(reader, default))
                    .unwrap_or(0.0),
            )
        }),
    };
    // One with a problem is a flag, so that most of its uses are not reported too.
    let (kind, default) = typed.unwrap_or((FactType::Flag, 0.0));
    let drift = entry.fades.map(|time| (Drift::Fades, time));
    if let Some(share) = &entry.per_level
        && (entry.of != Owner::Body || kind != FactType::Number)
    {
        reader.fail::<()>(
            share.span(),
            "only a number that is `of = \"body\"` can grow with the level",
        );
    }
    let name = loader.names.intern(name);
    let per_level = entry.per_level.map_or(0.0, |share| share.get_ref().0);
    let fact = Declared {
        name,
        kind,
        default,
        is_shared: false,
        is_motive: false,
        drift,
        per_level,
    };
    declare(loader, reader, rules, value.span(), entry.of, fact)
}

/// Where the value of the declared fact `name` comes from.
fn origin_of(loader: &Loader<'_, '_>, name: &str) -> Option<Origin> {
    let facts = &loader.definitions.facts;
    let fact = facts.find(loader.names.find(name)?)?;
    Some(facts.origins[fact.0].1)
}

/// Reads the curves whose product is the fact `name`.
fn define_product(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    name: &str,
    curves: &Value<'_>,
) -> Option<()> {
    let product = Score::load(reader, 0.0, None, Some(curves), loader.facts());
    let facts = &loader.definitions.facts;
    let is_worked_out = |fact: &FactId| {
        matches!(
            facts.origins[fact.0].1,
            Origin::Derived(_) | Origin::Product(_)
        )
    };
    if let Some(other) = product.facts().find(is_worked_out) {
        return reader.fail(
            curves.span(),
            format!(
                "`{}` is worked out from other facts too: use those here",
                facts.words[other.0].0
            ),
        );
    }
    let Origin::Product(place) = origin_of(loader, name)? else {
        return None;
    };
    loader.definitions.facts.products[place] = product;
    Some(())
}

/// Reads the condition that a fact `is`, or its curves, if it has either, once all facts are declared.
pub fn define_fact(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    name: &str,
    value: &Value<'_>,
) -> Option<()> {
    if let Some(curves) = value.get_ref().get("scale_by") {
        return define_product(loader, reader, name, curves);
    }
    let text = reader.read(value.get_ref().get("is")?)?;
    let facts = &loader.definitions.facts;
    let condition = reader.condition(&text, loader.facts())?;
    if let Some(other) = condition
        .facts()
        .find(|fact| matches!(facts.origins[fact.0].1, Origin::Derived(_)))
    {
        return reader.fail(
            text.span(),
            format!(
                "`{}` is a condition too: write that out here",
                facts.words[other.0].0
            ),
        );
    }
    let Origin::Derived(place) = origin_of(loader, name)? else {
        return None;
    };
    loader.definitions.facts.conditions[place] = condition;
    Some(())
}

/// Declares a motive.
pub fn declare_motive(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    rules: &mut Rules,
    name: &str,
    value: &Value<'_>,
) -> Option<()> {
    let MotiveEntry {
        default,
        of,
        rises,
        decays,
    } = reader.read(value).unwrap_or(MotiveEntry {
        default: None,
        of: Owner::Object,
        rises: None,
        decays: None,
    });
    if rises.is_some() && decays.is_some() {
        reader.fail::<()>(
            value.span(),
            "a motive either `rises` or `decays` by itself",
        );
    }
    let drift = rises
        .map(|time| (Drift::Rises, time))
        .or(decays.map(|time| (Drift::Decays, time)));
    let name = loader.names.intern(name);
    let default = default.map_or(0.0, |default| default.0);
    declare(
        loader,
        reader,
        rules,
        value.span(),
        of,
        Declared {
            name,
            kind: FactType::Number,
            default,
            is_shared: false,
            is_motive: true,
            drift,
            per_level: 0.0,
        },
    )
}
