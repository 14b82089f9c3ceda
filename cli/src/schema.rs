//! JSON Schemas for the files that designers write, derived from the types that read those files.

use populace::internal::ContentFile;
use populace_sandbox::ScenarioFile;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

/// Each schema, with its name.
pub(crate) fn all() -> [(&'static str, Schema); 2] {
    [
        named::<ContentFile>("content"),
        named::<ScenarioFile>("scenario"),
    ]
}

fn named<T: JsonSchema>(name: &'static str) -> (&'static str, Schema) {
    // Draft 7 is the last that Taplo reads.
    let mut settings = SchemaSettings::draft07();
    settings
        .transforms
        .insert(0, Box::new(RecursiveTransform(tidy)));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.insert("title".into(), format!("Populace {name}").into());

    // The comment of a type is for programmers. Designers see that of the key.
    schema.remove("description");
    let definitions = schema.get_mut("definitions").and_then(Value::as_object_mut);
    for definition in definitions.into_iter().flat_map(Map::values_mut) {
        definition
            .as_object_mut()
            .map(|keywords| keywords.shift_remove("description"));
    }
    (name, schema)
}

/// Takes out of one schema what is about Rust or JSON, and not about TOML.
fn tidy(schema: &mut Schema) {
    schema.remove("format");
    remove_null(schema);
    merge_variants(schema);
}

/// TOML has no null: a key that is an `Option` is left out.
fn remove_null(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    keywords.retain(|_, value| !value.is_null());
    for (keyword, null) in [
        ("type", json!("null")),
        ("enum", Value::Null),
        ("anyOf", json!({ "type": "null" })),
    ] {
        if let Some(Value::Array(list)) = keywords.get_mut(keyword) {
            list.retain(|item| *item != null);
        }
    }
    if let Some(types) = keywords.get_mut("type")
        && let Some([only]) = types.as_array().map(Vec::as_slice)
    {
        *types = only.clone();
    }
}

/// Turns the variants of an enum that hold data into one table that takes any one of their keys, so that editors complete those.
fn merge_variants(schema: &mut Schema) {
    let Some(Value::Array(variants)) = schema.get_mut("oneOf") else {
        return;
    };
    let mut keys = Map::new();
    for variant in variants.extract_if(.., |variant| variant["properties"].is_object()) {
        for (key, value) in variant["properties"].as_object().into_iter().flatten() {
            let mut value = value.clone();
            value["description"] = variant["description"].clone();
            keys.insert(key.clone(), value);
        }
    }
    if !keys.is_empty() {
        variants.push(json!({
            "type": "object",
            "properties": keys,
            "additionalProperties": false,
            "minProperties": 1,
            "maxProperties": 1,
        }));
    }
}
