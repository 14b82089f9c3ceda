//! Each scenario in `mended/` once failed. Its `about` says what should happen.

use std::ops::RangeInclusive;
use std::path::Path;

use populace_sandbox::{Scenario, toml_files};

use crate::{complaints, play, stage_of};

fn assert_all_hold(seeds: RangeInclusive<u64>) {
    let files =
        toml_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/faults/mended")).unwrap();
    assert!(files.len() >= 20);
    let mut all = Vec::new();
    for file in files {
        for seed in seeds.clone() {
            let stage = stage_of(Scenario::open(&file).unwrap(), seed);
            let name = file.file_name().unwrap().display();
            all.extend(
                complaints(&play(&stage))
                    .iter()
                    .map(|complaint| format!("{name}, seed {seed}: {complaint}")),
            );
        }
    }
    assert!(all.is_empty(), "{}", all.join("\n"));
}

#[test]
fn each_holds_on_three_seeds_with_no_anomaly() {
    assert_all_hold(1..=3);
}

/// `.ci/seeds` runs this.
#[test]
#[ignore = "it takes a minute"]
fn each_holds_on_twenty_seeds_with_no_anomaly() {
    assert_all_hold(4..=20);
}
