//! `populace new`, `populace check` and `populace run --watch`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use populace_sandbox::Scenario;
use serde_json::{Value, json};

use crate::Folder;
use crate::manual::blocks;

fn project() -> Folder {
    let folder = Folder::with(&[]);
    folder.json(&["new", "."]);
    folder
}

impl Folder {
    pub(crate) fn append(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), self.read(name) + text).unwrap();
    }
}

#[test]
fn the_example_in_the_manual_uses_all_three_ways_in_under_40_lines() {
    let folder = project();
    let blocks = blocks(include_str!("../../../docs/content.md"), "toml");
    assert!(blocks[0].lines().count() + blocks[1].lines().count() < 40);
    folder.append("content/npcs.toml", blocks[0]);
    folder.append("scenario.toml", blocks[1]);
    for (event, about) in [
        ("plan_done", "dine"),
        ("option_done", "throw"),
        ("option_done", "stab"),
        ("task_started", "routine"),
    ] {
        folder.append(
            "scenario.toml",
            &format!("[[expect]]\nname = '{about}'\nwho = 'bandit'\nevent = '{event}'\nabout = '{about}'\nby = 60\n"),
        );
    }
    assert_eq!(folder.json(&["check", "."]), json!({ "problems": [] }));
    assert_eq!(
        folder.json(&["run", "scenario.toml"])["expectations"]
            .as_array()
            .unwrap()
            .len(),
        5
    );
    folder.refuses(&["new", "."], &["scenario.toml", "there already"]);
}

#[test]
fn check_lists_each_problem_with_its_place() {
    let folder = project();
    folder.append(
        "content/npcs.toml",
        "[types.a]\ntree = 'gaurd'\nhelth = 1\n",
    );
    let (status, out, _) = folder.call(&["check", ".", "--json"]);
    let problems = out.parse::<Value>().unwrap()["problems"].clone();
    assert_eq!(
        (
            status,
            &problems[0]["line"],
            &problems[1]["line"],
            &problems[1]["column"]
        ),
        (1, &json!(17), &json!(16), &json!(8)),
        "{out}"
    );
    assert!(
        folder
            .call(&["check", "content"])
            .1
            .contains("did you mean `guard`")
    );
    folder.refuses(&["check", "nowhere"], &["nowhere"]);
}

#[test]
fn a_watch_reloads_on_each_save_and_goes_on_after_an_error() {
    let folder = project();
    let mut command = Command::new(env!("CARGO_BIN_EXE_populace"));
    let mut child = command
        .current_dir(&folder.0)
        .args(["run", "--watch", "scenario.toml", "--seconds", "60"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let mut await_line = |part: &str| assert!(lines.any(|line| line.contains(part)), "{part}");
    await_line("starts routine");
    folder.append("content/npcs.toml", "[trees.guard]\ntask = 'dance'\n");
    await_line("unknown task `dance`");
    folder.append("content/npcs.toml", "[actions.dance]\n");
    await_line("starts dance");
    child.kill().and_then(|()| child.wait()).unwrap();
}

/// The schemas of content and of a scenario, as a new project has them.
pub(crate) fn schemas() -> [Value; 2] {
    let folder = project();
    ["content", "scenario"].map(|name| {
        folder
            .read(&format!("schemas/{name}.json"))
            .parse()
            .unwrap()
    })
}

/// The schemas that `schema` is made of.
pub(crate) fn choices(schema: &Value) -> impl Iterator<Item = &Value> {
    ["allOf", "anyOf", "oneOf"]
        .into_iter()
        .flat_map(|key| schema[key].as_array())
        .flatten()
}

/// Adds to `faults` each place within `schema` at which a value has no type, or a key has no description.
fn find_undeclared(schema: &Value, path: &str, faults: &mut Vec<String>) {
    let is_typed = ["$ref", "anyOf", "oneOf", "allOf", "enum"]
        .iter()
        .any(|key| schema.get(key).is_some())
        || match schema["type"].as_str() {
            Some("array") => schema["items"].is_object(),
            Some("object") => schema
                .get("additionalProperties")
                .is_some_and(|it| it != true),
            Some(_) => true,
            // Only an argument of a tree can be anything.
            None => {
                schema["title"] == "any"
                    && (path.ends_with(".with.*") || path == "node.parameters.*")
            }
        };
    if !is_typed {
        faults.push(format!("{path} has no type"));
    }
    for (key, inner) in schema["properties"].as_object().into_iter().flatten() {
        if inner["description"]
            .as_str()
            .is_none_or(|text| text.is_empty())
        {
            faults.push(format!("{path}.{key} has no description"));
        }
        find_undeclared(inner, &format!("{path}.{key}"), faults);
    }
    for inner in [&schema["items"], &schema["additionalProperties"]]
        .into_iter()
        .filter(|it| it.is_object())
    {
        find_undeclared(inner, &format!("{path}.*"), faults);
    }
    for choice in choices(schema) {
        match choice.get("then").cloned() {
            // A task's rule closes its table by the names of its keys.
            Some(mut rule) => {
                rule["additionalProperties"] = false.into();
                find_undeclared(
                    &rule,
                    &format!("{path}.{}", choice["if"]["properties"]["task"]["const"]),
                    faults,
                );
            }
            None => find_undeclared(choice, path, faults),
        }
    }
}

#[test]
fn each_key_of_the_schemas_has_a_type_and_a_description() {
    let mut faults = Vec::new();
    for schema in schemas() {
        find_undeclared(&schema, "file", &mut faults);
        for (name, definition) in schema["definitions"].as_object().unwrap() {
            find_undeclared(definition, name, &mut faults);
        }
    }
    assert_eq!(faults, [""; 0]);

    let bare =
        json!({ "type": "object", "properties": { "a": {} }, "additionalProperties": false });
    find_undeclared(&bare, "bare", &mut faults);
    assert_eq!(faults, ["bare.a has no description", "bare.a has no type"]);
}

/// Each table of `schema` that takes only some keys, as the TOML before and after its keys, with those keys.
fn tables(
    root: &Value,
    schema: &Value,
    [before, after]: [String; 2],
    found: &mut Vec<([String; 2], Vec<String>)>,
) {
    // These hold themselves, or have their own words for an unknown key.
    let is_probed = |name: &&str| {
        !["/node", "_by_fact", "/fact_argument"]
            .iter()
            .any(|end| name.ends_with(end))
    };
    if let Some(name) = schema["$ref"].as_str().filter(is_probed) {
        return tables(
            root,
            root.pointer(&name[1..]).unwrap(),
            [before, after],
            found,
        );
    }
    for inner in choices(schema) {
        tables(root, inner, [before.clone(), after.clone()], found);
    }
    let keys = schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, inner)| (key.as_str(), inner));
    found.extend((schema["additionalProperties"] == false).then(|| {
        (
            [before.clone(), after.clone()],
            keys.clone().map(|key| key.0.into()).collect(),
        )
    }));
    for (key, inner) in keys
        .chain([("x", &schema["additionalProperties"])])
        .filter(|(_, inner)| inner.is_object())
    {
        tables(
            root,
            inner,
            [format!("{before}{{ {key} = "), format!(" }}{after}")],
            found,
        );
    }
    if schema["items"].is_object() {
        tables(
            root,
            &schema["items"],
            [format!("{before}["), format!("]{after}")],
            found,
        );
    }
}

#[test]
fn the_schemas_take_all_our_files_and_have_only_keys_that_are_read() {
    let folder = project();
    let mut schemas = boon::Schemas::new();
    let mut compiler = boon::Compiler::new();
    let [(content, for_content), (scenario, for_scenario)] = ["content", "scenario"].map(|name| {
        let schema: Value = folder
            .read(&format!("schemas/{name}.json"))
            .parse()
            .unwrap();
        compiler
            .add_resource(&format!("file:///{name}.json"), schema.clone())
            .unwrap();
        (
            schema,
            compiler
                .compile(&format!("file:///{name}.json"), &mut schemas)
                .unwrap(),
        )
    });
    let validate = |text: &str, schema| {
        schemas
            .validate(&toml::from_str(text).unwrap(), schema)
            .map_err(|error| format!("{error:#}"))
    };
    let mut contents: Vec<String> = populace::Content::stock_sources()
        .iter()
        .map(|source| source.text().into())
        .collect();
    for text in Scenario::names()
        .flat_map(Scenario::text_of)
        .map(String::from)
        .chain([
            folder.read("scenario.toml"),
            include_str!("../../../releases/0.1/scenario.toml").into(),
        ])
    {
        validate(&text, for_scenario).unwrap();
        contents.extend(
            toml::from_str::<Value>(&text).unwrap()["content"]
                .as_str()
                .map(String::from),
        );
    }
    for page in [
        include_str!("../../../docs/trees.md"),
        include_str!("../../../docs/options.md"),
        include_str!("../../../docs/planning.md"),
        include_str!("../../../docs/combat.md"),
        include_str!("../../../docs/squads.md"),
        include_str!("../../../docs/detection.md"),
        include_str!("../../../docs/positions.md"),
        include_str!("../../../docs/needs.md"),
        include_str!("../../../docs/world.md"),
        include_str!("../../../docs/presence.md"),
        include_str!("../../../docs/party.md"),
    ] {
        let text = blocks(page, "toml")
            .into_iter()
            .filter(|block| !block.contains("[goal]"))
            .collect::<String>();
        populace::Content::parse(
            &[
                populace::Content::stock_sources(),
                vec![populace::Source::new("page", &text)],
            ]
            .concat(),
        )
        .map_err(|error| error.to_string())
        .unwrap();
        contents.push(text);
    }
    contents.extend(
        [
            include_str!("../../../releases/0.1/content/farm.toml"),
            include_str!("../../../releases/0.1/content/party.toml"),
            include_str!("../../../releases/0.1/content/watch.toml"),
            "types.a = { extends = 'b', needs = ['...'], health = '*2', sight.range = '+5', inventory.knife = '-1' }",
            "trees.a = { task = 'movement', kind = '$kind', range = ['$near', 9], run = '$run', then = '$next' }",
            "trees.a = { task = 'shoot', time = 3, query.fact = 'health' }",
            "options.a.score_by.target.distance = [[0, 1], [9, 0]]",
            "needs.a.behaviour = 'patrol'",
        ]
        .map(String::from),
    );
    contents
        .iter()
        .for_each(|text| validate(text, for_content).unwrap());
    for mistake in [
        "types.a.helth = 1",
        "types.a.sight.rnage = 1",
        "types.a.health = 'much'",
        "actions.a.efects = {}",
        "goals.a = {}",
        "options.a.score_by.health = 1",
        "trees.a.select = 1",
        "trees.a = { task = 'wait', time = 1 }",
        "trees.a = { task = 'go_to', lable = 'bed' }",
        "trees.a = { task = 'movement', kind = 'cirle', range = [1, 2] }",
    ] {
        assert!(validate(mistake, for_content).is_err(), "{mistake}");
    }
    let script = |deed| {
        format!(
            "seconds = 1\nlevel = {{}}\nscript = [{{ at = 0, do.gate = {{ key = 'a', {deed} }} }}]"
        )
    };
    validate(&script("state = 'open'"), for_scenario).unwrap();
    assert!(validate(&script("state = 'open', secnds = 1"), for_scenario).is_err());

    for (schema, is_content) in [(content, true), (scenario, false)] {
        let mut found = Vec::new();
        tables(&schema, &schema, Default::default(), &mut found);
        assert!(found.len() > 15);
        for ([before, after], keys) in found.iter().filter(|(around, _)| !around[0].is_empty()) {
            for key in keys.iter().map(String::as_str).chain(["zzz"]) {
                let whole = format!("{before}{{ {key} = 0 }}{after}");
                let source = populace::Source::new("probe", &whole[1..whole.len() - 1]);
                let error = match is_content {
                    true => populace::Content::parse(&[source])
                        .err()
                        .map(|error| error.to_string()),
                    false => Scenario::parse(source, ".".as_ref())
                        .err()
                        .map(|error| error.to_string()),
                };
                let is_unknown = error.is_some_and(|error| {
                    ["key", "field", "variant"]
                        .iter()
                        .any(|what| error.contains(&format!("unknown {what} `{key}`")))
                        || error.contains(&format!("unexpected keys in table: {key}"))
                });
                assert_eq!(is_unknown, key == "zzz", "{whole}");
            }
        }
    }
}

/// Editors read TOML 1.0, in which an inline table has no line break and no comma at its end.
#[test]
fn a_new_project_the_manual_and_the_scenarios_are_toml_1_0() {
    let parse = |name: &str, text: &str| {
        toml_edit::ImDocument::parse(text.to_owned())
            .unwrap_or_else(|error| panic!("{name}: {error}"))
    };
    assert!(toml_edit::ImDocument::parse("a = { b = 1,\n c = 2 }").is_err());
    let folder = Folder::with(&[]);
    let written = folder.json(&["new", "."]);
    let names = written["files"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(Value::as_str);
    for name in names.filter(|name| name.ends_with(".toml")) {
        parse(name, &folder.read(name));
    }
    for name in Scenario::names() {
        let scenario = parse(name, Scenario::text_of(name).unwrap());
        parse(
            name,
            scenario
                .get("content")
                .and_then(|content| content.as_str())
                .unwrap_or_default(),
        );
    }
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let pages = std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for page in pages
        .chain([root.join("README.md")])
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
    {
        for block in blocks(&std::fs::read_to_string(&page).unwrap(), "toml") {
            parse(&page.display().to_string(), block);
        }
    }
}
