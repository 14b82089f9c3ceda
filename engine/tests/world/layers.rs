//! The features of `agent` call each other one way, and so do those of `meta`.

use std::path::Path;

const AGENT: [&str; 14] = [
    "facts",
    "tactical",
    "perception",
    "directive",
    "squad",
    "tasks",
    "locomotion",
    "party",
    "decision",
    "coordinator",
    "resolve",
    "lifecycle",
    "load",
    "debug",
];

const META: [&str; 15] = [
    "density",
    "objects",
    "travel",
    "routine",
    "riding",
    "takeover",
    "group",
    "quest",
    "needs",
    "presence",
    "spawning",
    "mortality",
    "scheduler",
    "persist",
    "debug",
];

/// The text of a module and of all below it.
fn source_of(path: &Path) -> String {
    match std::fs::read_dir(path) {
        Ok(entries) => entries
            .map(|entry| source_of(&entry.unwrap().path()))
            .collect(),
        Err(_) => std::fs::read_to_string(path.with_extension("rs")).unwrap(),
    }
}

/// The paths from `crate` by which `source` reaches a module or a function.
fn calls(source: &str) -> Vec<String> {
    let is_in_path = |it: char| it.is_alphanumeric() || it == '_' || it == ':';
    let mut paths = Vec::new();
    for rest in source.split("crate::").skip(1) {
        let (stem, after) = rest.split_at(rest.find(|it| !is_in_path(it)).unwrap());
        let list = after
            .strip_prefix('{')
            .map_or("", |list| &list[..list.find('}').unwrap()]);
        paths.extend(list.split(',').map(|name| format!("{stem}{}", name.trim())));
    }
    paths.retain(|path| !path.ends_with(':') && !path.contains(char::is_uppercase));
    paths
}

/// A feature may call those before it. It may name the types of any, since all share the same tables.
fn assert_calls_run_one_way(folder: &str, layers: &[&str]) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../{folder}/src"));
    let mut count = 0;
    for (place, feature) in layers.iter().enumerate() {
        for path in calls(&source_of(&root.join(feature))) {
            let callee = path.split("::").next().unwrap();
            assert!(
                !layers[place + 1..].contains(&callee),
                "{feature} calls {path}"
            );
            count += 1;
        }
    }
    assert!(count > 50, "only {count} calls were found");
}

#[test]
fn no_feature_of_agent_calls_a_later_one() {
    assert_calls_run_one_way("agent", &AGENT);
}

#[test]
fn no_feature_of_meta_calls_a_later_one() {
    assert_calls_run_one_way("meta", &META);
}
