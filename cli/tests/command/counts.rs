//! Counts of work and of bytes, which do not depend on the clock. `counts.toml` has what they were.

use std::collections::BTreeMap;

use crate::Folder;

/// A count may be this many times what it was. One that falls to half has most likely stopped counting.
const RANGE: std::ops::RangeInclusive<f64> = 0.5..=1.1;

#[test]
fn no_count_has_got_clearly_worse() {
    let folder = Folder::with(&[]);
    let mut fresh = BTreeMap::<&str, BTreeMap<String, u64>>::new();
    for scenario in [
        "open-world",
        "archer",
        "dinner",
        "four-way-fight",
        "doorway",
        "walled-compound",
    ] {
        let run = folder.json(&[
            "run",
            scenario,
            "--lockstep",
            "--seconds",
            "40",
            "--save",
            "save",
        ]);
        let counts = fresh.entry(scenario).or_default();
        let table = |name: &str| run[name].as_object().unwrap().clone().into_iter();
        counts.extend(table("work").map(|(key, count)| (key, count.as_u64().unwrap())));
        counts.extend(
            table("memory_mb")
                .map(|(key, mb)| (key + "_kb", (mb.as_f64().unwrap() * 1e3).round() as u64)),
        );
        counts.insert(
            "allocations".into(),
            run["allocations_after_warm_up"].as_u64().unwrap(),
        );
        counts.insert(
            "save_bytes".into(),
            std::fs::metadata(folder.0.path().join("save"))
                .unwrap()
                .len(),
        );
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command/counts.toml");
    if std::env::var_os("POPULACE_BLESS").is_some() {
        std::fs::write(path, toml::to_string(&fresh).unwrap()).unwrap();
    }
    let kept: BTreeMap<String, BTreeMap<String, u64>> =
        toml::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    let mut changed = Vec::new();
    for (scenario, counts) in &kept {
        for (key, &was) in counts {
            let is = fresh[scenario.as_str()][key];
            // A small count swings with any change of behaviour.
            let slack = if key == "allocations" { 0 } else { 10 };
            if is.abs_diff(was) > slack && !RANGE.contains(&(is as f64 / was as f64)) {
                changed.push(format!("{scenario}: {key} was {was}, and is {is}"));
            }
        }
    }
    assert!(
        kept.len() == fresh.len() && changed.is_empty(),
        "if that is meant, use POPULACE_BLESS=1: {changed:#?}"
    );
}
