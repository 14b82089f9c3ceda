//! The manual's reference, which is made from the code.

use std::collections::BTreeSet;
use std::fmt::Write;

use populace::internal::Glossary;
use populace::{Content, EventKind, Reason};
use serde_json::{Map, Value};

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

/// A shape of an outline, in words.
fn shape(text: &str, file: &str) -> String {
    let inner = text.get(1..text.len() - 1).unwrap_or_default();
    match text {
        _ if text.contains(" | ") => {
            let shapes = text
                .split(" | ")
                .filter(|&it| it != "parameter" && it != "step");
            shapes
                .map(|it| shape(it, file))
                .collect::<Vec<_>>()
                .join(" or ")
        }
        "text" | "number" | "whole" | "flag" | "duration" | "step" | "any" => text.into(),
        _ if text.starts_with('=') => code(&text[1..]),
        _ if text.starts_with('[') => format!("list of {}", shape(inner, file)),
        _ if text.starts_with('{') => {
            format!("table of {}", shape(&inner.replace('/', " | "), file))
        }
        _ => format!("[{text}](#{file}-{text})"),
    }
}

fn keys(page: &mut String, file: &str, outline: &str) {
    for (name, keys) in toml::from_str::<Map<String, Value>>(outline).unwrap() {
        writeln!(page, "\n### {file}: {name}").unwrap();
        let rows = keys.as_object().unwrap().iter().map(|(key, entry)| {
            let key = key
                .strip_suffix('!')
                .map_or(code(key), |key| code(key) + ", required");
            [
                key,
                shape(entry[0].as_str().unwrap(), file),
                entry[1].as_str().unwrap().into(),
            ]
        });
        match rows.len() {
            0 => page.push_str("\nIt has no keys.\n"),
            _ => table(page, ["Key", "Takes", "Meaning (default)"], rows),
        }
    }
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
         [Content](content.md) says how the\nparts fit together. Distances are metres.\n\n\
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
    page.push_str(
        "\n## Tasks\n\nEach action is a task too, which takes its own parameters and `subject`.\n",
    );
    let rows = tasks
        .iter()
        .map(|&[name, takes, does]| [code(name), takes.into(), does.into()]);
    table(page, ["Task", "Parameters", "Does"], rows);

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
    keys(page, "content", include_str!("../../schemas/content.toml"));
    page.push_str("\n## Keys of a scenario\n");
    keys(
        page,
        "scenario",
        include_str!("../../schemas/scenario.toml"),
    );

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
