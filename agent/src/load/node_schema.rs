//! The schema of a node of a tree: the planner's keys, with those of each task.

use std::borrow::Cow;
use std::collections::BTreeMap;

use populace_core::schema::{allow_parameters, widen};
use populace_planner::tree::NodeKeys;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::tasks::action::Argument;
use crate::tasks::kinds::{BUILT_IN, BuiltInTask, key_schemas};

/// The keys that many kinds of task take. [`BuiltInTask::shared_keys`] says which kind takes which.
#[derive(JsonSchema)]
#[schemars(transform = allow_parameters)]
#[expect(dead_code, reason = "only its schema is used")]
struct SharedKeys {
    /// What it says as the task starts.
    bark: Option<String>,
    /// What the task is about.
    subject: Option<String>,
    /// For tasks that move: whether it runs.
    run: Option<bool>,
    /// For tasks that move: whether it faces its target meanwhile.
    strafe: Option<bool>,
}

/// The schema of a node.
pub struct Node;

impl JsonSchema for Node {
    fn schema_name() -> Cow<'static, str> {
        "node".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut keys = properties(&NodeKeys::<Self>::json_schema(generator));
        let tasks = key_schemas(generator);
        let rules: Vec<_> = BUILT_IN
            .iter()
            .zip(&tasks)
            .map(|(task, own)| task_rule(task, own, &keys))
            .collect();

        let names: Vec<_> = BUILT_IN.iter().map(|task| task.name).collect();
        for (_, task) in keys.iter_mut().filter(|(key, _)| key == "task") {
            widen(task, &json_schema!({ "title": "task", "enum": names }));
        }

        // An action's parameter may have the name of any task's key.
        let mut argument = generator.subschema_for::<Argument>();
        argument.insert("title".into(), "argument".into());
        let shared = properties(&SharedKeys::json_schema(generator));
        for (key, mut schema) in shared.into_iter().chain(merged_keys(&tasks)) {
            widen(&mut schema, &argument);
            keys.push((key, schema));
        }
        argument.insert("description".into(), "A parameter of an action.".into());

        let mut all = Schema::default();
        for (key, schema) in keys {
            all.insert(key, schema.into());
        }
        json_schema!({ "type": "object", "properties": all, "additionalProperties": argument, "allOf": rules })
    }
}

/// Each key of a `table`, with its schema.
fn properties(table: &Schema) -> Vec<(String, Schema)> {
    let keys = table.get("properties").and_then(|keys| keys.as_object());
    keys.into_iter()
        .flatten()
        .filter_map(|(key, schema)| Some((key.clone(), schema.clone().try_into().ok()?)))
        .collect()
}

/// The rule that a node which runs `task` has that task's `own` keys, and no others but shared ones and `node_keys`.
fn task_rule(task: &BuiltInTask, own: &Schema, node_keys: &[(String, Schema)]) -> Schema {
    let own_keys = properties(own);
    let own_names = own_keys.iter().map(|(key, _)| key.as_str());
    let node_names = node_keys.iter().map(|(key, _)| key.as_str());
    let shared_names = BuiltInTask::shared_keys(Some(task));
    let names: Vec<_> = own_names.chain(shared_names).chain(node_names).collect();

    let mut then = own.clone();
    allow_parameters(&mut then);
    then.remove("additionalProperties");
    then.remove("description");
    then.insert(
        "propertyNames".into(),
        json_schema!({ "enum": names }).into(),
    );
    json_schema!({
        "if": { "properties": { "task": { "const": task.name } }, "required": ["task"] },
        "then": then,
    })
}

/// Each key of any of the `tasks`, with what it takes and means in each. Editors complete keys from these, and not from rules.
fn merged_keys(tasks: &[Schema]) -> impl Iterator<Item = (String, Schema)> {
    let mut uses = BTreeMap::<String, (Vec<Schema>, Vec<String>)>::new();
    for (task, own) in BUILT_IN.iter().zip(tasks) {
        let mut own = own.clone();
        allow_parameters(&mut own);
        for (key, mut schema) in properties(&own) {
            let meaning = schema.remove("description").unwrap_or_default();
            let (schemas, meanings) = uses.entry(key).or_default();
            meanings.extend(
                meaning
                    .as_str()
                    .map(|text| format!("For `{}`: {text}", task.name)),
            );
            schemas.push(schema);
        }
    }
    uses.into_iter().map(|(key, (schemas, meanings))| {
        (
            key,
            json_schema!({ "anyOf": schemas, "description": meanings.join("\n\n") }),
        )
    })
}
