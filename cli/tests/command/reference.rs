//! The manual's reference, which is made from the code.

use std::collections::BTreeSet;
use std::fmt::Write;

use populace::internal::Glossary;
use populace::{Content, EventKind, Reason};
use serde_json::Value;

use crate::project::{choices, schemas};

fn table<const N: usize>(
    page: &mut String,
    head: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) {
    writeln!(page, "\n| {} |\n{}|", head.join(" | "), "|---".repeat(N)).unwrap();
    rows.into_iter()
        .for_each(|row| writeln!(page, "| {} |", row.join(" | ")).unwrap());
}

fn code(names: &str) -> String {
    format!("`{}`", names.replace(", ", "`, `"))
}

/// A key's description, as a cell of a table.
fn meaning(key: &Value) -> String {
    let text = key["description"].as_str().unwrap();
    text.trim_end_matches('.').replace('\n', " ")
}

/// Each key of a table's `schema`, with its own schema.
fn keys(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

/// The rules of the schema of a node, each of which has the keys of one task, by the name of that task.
fn task_rules(content: &Value) -> Vec<(&str, &Value)> {
    let rules = content["definitions"]["node"]["allOf"].as_array().unwrap();
    rules
        .iter()
        .map(|rule| {
            (
                rule["if"]["properties"]["task"]["const"].as_str().unwrap(),
                &rule["then"],
            )
        })
        .collect()
}

/// Describes the tables of one schema.
struct Describer<'a> {
    /// The name of the schema.
    file: &'a str,
    root: &'a Value,
    /// The tables that have been linked to, each of which gets a section.
    linked: Vec<(String, &'a Value)>,
}

impl<'a> Describer<'a> {
    fn new(file: &'a str, root: &'a Value) -> Self {
        Self {
            file,
            root,
            linked: vec![("file".into(), root)],
        }
    }

    /// What `schema` takes, in words. A table that is written out in it is called `name`.
    fn shape(&mut self, schema: &'a Value, name: &str) -> String {
        let mut shapes = Vec::new();
        self.add_shapes(schema, name, &mut shapes);
        let words = shapes.join(" or ");
        words
            .replace("flag or number or text", "value")
            .replace("(value)", "value")
    }

    fn add_shapes(&mut self, schema: &'a Value, name: &str, shapes: &mut Vec<String>) {
        if let Some(path) = schema["$ref"].as_str() {
            let own = path.rsplit('/').next().unwrap();
            // A table by fact holds itself, for the dots in names.
            if own != name || !own.ends_with("_by_fact") {
                self.add_shapes(&self.root["definitions"][own], own, shapes);
            }
            return;
        }
        if schema["properties"].is_object() || schema["additionalProperties"] == false {
            return shapes.push(self.link(schema, name));
        }
        for choice in choices(schema) {
            // The manual says once where these may stand, and lists the tasks.
            if !["step", "parameter", "argument", "task"]
                .iter()
                .any(|&it| choice["title"] == it)
            {
                self.add_shapes(choice, name, shapes);
            }
        }
        let words = schema["enum"]
            .as_array()
            .into_iter()
            .flatten()
            .chain(schema.get("const"));
        let words: Vec<_> = words.filter_map(Value::as_str).map(code).collect();
        if !words.is_empty() {
            return shapes.extend(words);
        }
        shapes.extend(match schema["type"].as_str() {
            _ if schema["title"] == "duration" || schema["title"] == "any" => {
                schema["title"].as_str().map(Into::into)
            }
            Some("string") => Some("text".into()),
            Some("integer") => Some("whole".into()),
            Some("boolean") => Some("flag".into()),
            Some("array") => Some(format!("list of {}", self.inner(&schema["items"], name))),
            Some("object") => Some(format!(
                "table of {}",
                self.inner(&schema["additionalProperties"], name)
            )),
            other => other.map(Into::into),
        });
    }

    /// The shape of what a list or a table holds, in brackets if it has several.
    fn inner(&mut self, schema: &'a Value, name: &str) -> String {
        let mut shapes = Vec::new();
        self.add_shapes(schema, name, &mut shapes);
        match &shapes[..] {
            [only] => only.clone(),
            _ => format!("({})", shapes.join(" or ")),
        }
    }

    fn link(&mut self, table: &'a Value, name: &str) -> String {
        if self.linked.iter().all(|(other, _)| other != name) {
            self.linked.push((name.into(), table));
        }
        format!("[{name}](#{}-{})", self.file, name.replace(' ', "-"))
    }

    /// The row of one `key` of the `table` that is called `name`.
    fn row(&mut self, table: &'a Value, name: &str, key: &str) -> [String; 3] {
        let schema = &table["properties"][key];
        let is_required = table["required"]
            .as_array()
            .is_some_and(|all| all.contains(&key.into()));
        [
            code(key) + if is_required { ", required" } else { "" },
            self.shape(schema, &format!("{name} {key}")),
            meaning(schema),
        ]
    }

    /// Writes a section for each table that is linked to. The keys of tasks are left out, since those have their own.
    fn write_sections(mut self, page: &mut String) {
        let mut next = 0;
        while let Some((name, schema)) = self.linked.get(next).cloned() {
            next += 1;
            writeln!(page, "\n### {}: {name}", self.file).unwrap();
            let tasks = if name == "node" {
                task_rules(self.root)
            } else {
                Vec::new()
            };
            let mut rows: Vec<_> = keys(schema)
                .filter(|(key, _)| {
                    tasks
                        .iter()
                        .all(|(_, rule)| rule["properties"].get(key).is_none())
                })
                .map(|(key, _)| self.row(schema, &name, key))
                .collect();
            let others = &schema["additionalProperties"];
            if others.is_object() {
                rows.push([code("*"), self.shape(others, &name), meaning(others)]);
            }
            match rows.len() {
                0 => page.push_str("\nIt has no keys.\n"),
                _ => table(page, ["Key", "Takes", "Meaning (default)"], rows),
            }
            if !tasks.is_empty() {
                page.push_str("\nA node that runs a built-in task takes [the keys of that task](#tasks) too.\n");
            }
        }
    }
}

/// Writes what each of the `tasks` does, and the keys that it takes.
fn write_tasks(page: &mut String, tasks: &[[&str; 2]], content: &mut Describer<'_>) {
    page.push_str(
        "\n## Tasks\n\nEach action is a task too, which takes its own parameters and `subject`.\n",
    );
    let rules = task_rules(content.root);
    let allowed = |rule: &Value| rule["propertyNames"]["enum"].as_array().unwrap().clone();
    let is_common = |key: &Value| rules.iter().all(|(_, rule)| allowed(rule).contains(key));
    let rows = tasks.iter().zip(&rules).map(|(&[name, does], (_, rule))| {
        let mut own = allowed(rule);
        own.retain(|key| !is_common(key));
        // What a task does is told with its subject as "that".
        own.sort_by_key(|key| key != "subject");
        let own: Vec<_> = own.iter().filter_map(Value::as_str).map(code).collect();
        [code(name), own.join(", "), does.into()]
    });
    table(page, ["Task", "Keys", "Does"], rows);

    page.push_str("\n`subject`, `run` and `strafe` are [keys of a node](#content-node). These are the others.\n");
    let mut rows = Vec::new();
    for &(task, rule) in &rules {
        for (key, _) in keys(rule) {
            let [key, takes, meaning] = content.row(rule, task, key);
            rows.push([code(task), key, takes, meaning]);
        }
    }
    table(page, ["Task", "Key", "Takes", "Meaning (default)"], rows);
}

#[test]
fn the_reference_is_what_the_code_says() {
    let Glossary {
        facts,
        families,
        subjects,
        tasks,
        ..
    } = Glossary::default();
    let page = &mut String::from(
        "# Reference\n\nThis page is made from the code, by `POPULACE_BLESS=1 cargo test -p populace-cli reference`. \
         [Content](content.md) says how the\nparts fit together. Distances are metres. Where a key takes a *value*, that is a flag, a number or a text.\n\n\
         [Facts](#facts) · [Subjects](#subjects) · [Tasks](#tasks) · [Events](#events) · [Stock content](#stock-content) · \
         [Keys of content](#keys-of-content) · [Keys of a scenario](#keys-of-a-scenario)\n\n\
         ## Facts\n\nA number about a target, a stimulus or an ally is infinite when there is none.\n",
    );
    table(
        page,
        ["Fact", "Type", "Is"],
        facts
            .into_iter()
            .map(|(name, kind, is)| [code(name), kind, is.into()]),
    );
    page.push_str("\nThese follow from what content declares.\n");
    table(
        page,
        ["Facts", "Are"],
        families
            .iter()
            .map(|&[names, are]| [code(names), are.into()]),
    );
    page.push_str("\n## Subjects\n\nEach stimulus and each entry of `[subjects]` is one too.\n");
    table(
        page,
        ["Subject", "Is"],
        subjects
            .into_iter()
            .map(|[name, is]| [code(name), is.into()]),
    );
    let [content, scenario] = schemas();
    let mut content = Describer::new("content", &content);
    write_tasks(page, &tasks, &mut content);

    let events = EventKind::ALL
        .iter()
        .map(|it| it.name())
        .collect::<Vec<_>>()
        .join(", ");
    let reasons = Reason::ALL[1..]
        .iter()
        .map(|it| it.name())
        .collect::<Vec<_>>()
        .join(", ");
    writeln!(
        page,
        "\n## Events\n\nTraces and scenarios use these names. `populace.h` has the meaning of each."
    )
    .unwrap();
    writeln!(
        page,
        "\nKinds: {}.\n\nReasons: {}.\n\n## Stock content",
        code(&events),
        code(&reasons)
    )
    .unwrap();
    let mut rows: Vec<[String; 2]> = Vec::new();
    for entries in stock_names()
        .iter()
        .collect::<Vec<_>>()
        .chunk_by(|a, b| a.0 == b.0)
    {
        rows.push([
            code(&entries[0].0),
            entries
                .iter()
                .map(|it| code(&it.1))
                .collect::<Vec<_>>()
                .join(", "),
        ]);
    }
    table(page, ["Table", "Entries"], rows);

    page.push_str("\n## Keys of content\n");
    content.write_sections(page);
    page.push_str("\n## Keys of a scenario\n");
    Describer::new("scenario", &scenario).write_sections(page);

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/reference.md");
    if std::env::var_os("POPULACE_BLESS").is_some() {
        std::fs::write(path, &*page).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == *page,
        "{path} is stale: run this test with POPULACE_BLESS=1"
    );
}

/// The table and the name of each entry of the stock content.
fn stock_names() -> BTreeSet<(String, String)> {
    let files = Content::stock_sources()
        .into_iter()
        .flat_map(|it| toml::from_str::<toml::Table>(it.text()).unwrap());
    let entries = |(table, entries): (String, toml::Value)| {
        entries
            .as_table()
            .into_iter()
            .flatten()
            .map(|(name, _)| (table.clone(), name.clone()))
            .collect::<Vec<_>>()
    };
    files.flat_map(entries).collect()
}

#[test]
fn no_name_of_the_first_release_is_gone() {
    let Glossary {
        facts,
        families,
        subjects,
        tasks,
        ..
    } = Glossary::default();
    let built_in = (facts.iter().map(|it| ("fact", it.0)))
        .chain(
            families
                .iter()
                .flat_map(|it| it[0].split(", "))
                .map(|name| ("fact", name)),
        )
        .chain(subjects.iter().map(|it| ("subject", it[0])))
        .chain(tasks.iter().map(|it| ("task", it[0])))
        .map(|(what, name)| format!("{what} {name}"));
    let names = built_in.chain(
        stock_names()
            .into_iter()
            .map(|(table, name)| format!("stock {table}.{name}")),
    );
    let now: BTreeSet<_> = names.collect();
    for name in include_str!("../../../releases/0.1/names.txt").lines() {
        assert!(now.contains(name), "{name} is gone");
    }
}
