//! Building blocks for the JSON Schemas of content, which editors and the manual's reference use.
//!
//! A key is declared once, as a field of the struct that reads its table. The field's doc comment is the description that
//! designers see, with the default in parentheses at its end. Where a schema has a `title`, the reference calls the type that.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

/// Declares a key that the loader reads from the raw [`Value`](crate::Value), and that has the schema of `T`.
pub type ByHand<T> = Option<Skipped<T>>;

/// Takes any value, and keeps nothing of it.
#[derive(Debug, JsonSchema)]
#[schemars(inline, description = "")]
pub struct Skipped<T>(#[schemars(with = "T")] PhantomData<fn() -> T>);

// Deriving these would ask the same of `T`.
impl<T> Copy for Skipped<T> {}

impl<T> Clone for Skipped<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'de, T> Deserialize<'de> for Skipped<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        IgnoredAny::deserialize(deserializer).map(|_| Self(PhantomData))
    }
}

/// The schema of a value that is an `A` or a `B`.
#[derive(JsonSchema)]
#[schemars(untagged, inline, rename = "{A}_or_{B}", description = "")]
#[expect(missing_docs, reason = "a variant's comment would show in editors")]
pub enum Either<A, B> {
    First(A),
    Second(B),
}

/// The schema of what [`one_or_more`](crate::one_or_more) reads.
pub type OneOrMore<T> = Either<T, Vec<T>>;

/// The schema of a table with any keys.
pub type Table<T> = BTreeMap<String, T>;

/// The schema of a flag or a number.
pub type FlagOrNumber = Either<bool, f32>;

/// The schema of a fact's value, and of a step or a comparison in its place.
pub type FactValue = Either<FlagOrNumber, String>;

/// The schema of what [`Reader::by_fact`](crate::Reader::by_fact) reads. A dot in a fact's name nests another table.
#[derive(JsonSchema)]
#[schemars(rename = "{T}_by_fact")]
pub struct ByFact<T>(pub Table<Either<T, ByFact<T>>>);

/// The schema of a key that really takes a value of any type.
pub struct Anything;

impl JsonSchema for Anything {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "any".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "title": "any", "type": ["boolean", "number", "string", "array", "object"] })
    }
}

/// Lets `schema` take what `other` takes too.
pub fn widen(schema: &mut Schema, other: &Schema) {
    let description = schema.remove("description");
    *schema = json_schema!({ "anyOf": [schema, other] });
    if let Some(description) = description {
        schema.insert("description".into(), description);
    }
}

/// Whether `schema` lists the JSON type `name`.
fn has_type(schema: &Schema, name: &str) -> bool {
    schema
        .get("type")
        .is_some_and(|types| match types.as_array() {
            Some(types) => types.iter().any(|other| other == name),
            None => types == name,
        })
}

/// Calls `visit` for the schema of each value that a table or a list directly holds.
fn for_each_inner(schema: &mut Schema, visit: impl FnMut(&mut Schema)) {
    let mut inner = Vec::new();
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        match keyword.as_str() {
            "properties" => inner.extend(
                value
                    .as_object_mut()
                    .into_iter()
                    .flat_map(|keys| keys.values_mut()),
            ),
            "additionalProperties" | "items" if value.is_object() => inner.push(value),
            _ => {}
        }
    }
    inner
        .into_iter()
        .flat_map(<&mut Schema>::try_from)
        .for_each(visit);
}

/// Lets each number of a table be a step such as `"*1.5"`, which changes what a type inherits.
pub fn allow_steps(table: &mut Schema) {
    let step = json_schema!({ "title": "step", "type": "string", "pattern": "^ *[-+*]" });
    for_each_inner(table, |value| {
        allow_steps(value);
        if has_type(value, "number") || has_type(value, "integer") {
            widen(value, &step);
        }
    });
}

/// Lets each value in a table be a `"$parameter"` of a named tree.
pub fn allow_parameters(table: &mut Schema) {
    let parameter = json_schema!({ "title": "parameter", "type": "string", "pattern": "\\$" });
    for_each_inner(table, |value| {
        allow_parameters(value);
        if !has_type(value, "string") || value.get("enum").is_some() {
            widen(value, &parameter);
        }
    });
}
