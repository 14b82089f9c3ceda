//! JSON Schemas for the files that designers write, expanded from the outlines in `cli/schemas`.
//!
//! An outline has a table for each kind of table, and `file` for the whole. Each key there has its shape and its meaning,
//! and ends in `!` if it is required. A shape is one of these, or several joined by ` | `:
//!
//! - `text`, `number`, `whole`, `flag`, `duration`, `step` or `any`
//! - `=word`, for just that word
//! - `[shape]` for a list, and `{shape}` for a table with any keys, in which `/` joins shapes
//! - the name of a table of the outline

use serde_json::{Map, Value, json};

/// The name of each schema, and its outline.
pub(crate) const ALL: [(&str, &str); 2] = [
    ("content", include_str!("../schemas/content.toml")),
    ("scenario", include_str!("../schemas/scenario.toml")),
];

fn shape(text: &str) -> Value {
    let inner = text.get(1..text.len() - 1).unwrap_or_default();
    match text {
        _ if text.contains(" | ") && text.split(" | ").all(|word| word.starts_with('=')) => {
            json!({ "enum": text.split(" | ").map(|word| &word[1..]).collect::<Vec<_>>() })
        }
        _ if text.contains(" | ") => {
            json!({ "anyOf": text.split(" | ").map(shape).collect::<Vec<_>>() })
        }
        "any" => json!({}),
        "text" => json!({ "type": "string" }),
        "number" => json!({ "type": "number" }),
        "whole" => json!({ "type": "integer", "minimum": 0 }),
        "flag" => json!({ "type": "boolean" }),
        "duration" => json!({ "type": "string", "examples": ["2.5 s", "3 min", "8 game hours"] }),
        // Within a named tree, a `$parameter` can stand for any value.
        "parameter" => json!({ "type": "string", "pattern": "^\\$" }),
        "step" => json!({ "type": "string", "pattern": "^[-+*]" }),
        _ if text.starts_with('=') => json!({ "enum": [&text[1..]] }),
        _ if text.starts_with('[') => json!({ "type": "array", "items": shape(inner) }),
        _ if text.starts_with('{') => {
            json!({ "type": "object", "additionalProperties": shape(&inner.replace('/', " | ")) })
        }
        _ => json!({ "$ref": format!("#/definitions/{text}") }),
    }
}

/// The schema that an `outline` stands for.
pub(crate) fn expand(name: &str, outline: &str) -> Value {
    let outline: Map<String, Value> = toml::from_str(outline).expect("the outline is TOML");
    let mut definitions = Map::new();
    for (table, keys) in outline {
        let mut properties = Map::new();
        let mut required = Vec::new();
        let mut others = json!(false);
        for (key, entry) in keys.as_object().into_iter().flatten() {
            let own = shape(entry[0].as_str().expect("each key has a shape"));
            // Beside a `$ref`, a description would not count.
            let mut own = if own.get("$ref").is_some() {
                json!({ "allOf": [own] })
            } else {
                own
            };
            own["description"] = entry[1].clone();
            required.extend(key.strip_suffix('!'));
            match key.trim_end_matches('!') {
                "*" => others = own,
                key => _ = properties.insert(key.into(), own),
            }
        }
        let mut definition = json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": others });
        if table == "node" {
            definition = json!({ "anyOf": [definition, shape("parameter")] });
        }
        definitions.insert(table, definition);
    }
    let mut schema = definitions
        .remove("file")
        .expect("the outline has a `file`");
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = format!("Populace {name}").into();
    schema["definitions"] = definitions.into();
    schema
}
