//! The features of `agent` call each other one way.

use std::path::Path;

/// A feature may call those before it. It may name the types of any, since all share the same tables.
const LAYERS: [&str; 13] = [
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

#[test]
fn no_feature_calls_one_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../agent/src");
    let mut count = 0;
    for (place, feature) in LAYERS.into_iter().enumerate() {
        for path in calls(&source_of(&root.join(feature))) {
            let callee = path.split("::").next().unwrap();
            assert!(
                !LAYERS[place + 1..].contains(&callee),
                "{feature} calls {path}"
            );
            count += 1;
        }
    }
    assert!(count > 50, "only {count} calls were found");
}
