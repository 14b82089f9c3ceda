//! Each scenario in `mended/` and `movement/` once failed. Its `about` says what should happen.

use std::ops::RangeInclusive;

use crate::{SLOW_BODIES, complaints, files_in, open_with, play, stage_of};

/// Plays each scenario of a `folder` on some `seeds`, with a `prelude` of keys before its own.
fn assert_all_hold(folder: &str, prelude: &str, seeds: RangeInclusive<u64>) {
    let files = files_in(folder);
    assert!(files.len() >= 18);
    let mut all = Vec::new();
    for file in files {
        for seed in seeds.clone() {
            let stage = stage_of(open_with(&file, |text| format!("{prelude}{text}")), seed);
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
    assert_all_hold("mended", "", 1..=3);
}

#[test]
fn those_about_movement_hold_with_quick_bodies_and_with_slow_ones() {
    assert_all_hold("movement", "", 1..=2);
    assert_all_hold("movement", SLOW_BODIES, 3..=3);
}

/// `.ci/seeds` runs this.
#[test]
#[ignore = "it takes minutes"]
fn each_holds_on_twenty_seeds_with_no_anomaly() {
    assert_all_hold("mended", "", 4..=20);
    assert_all_hold("movement", "", 3..=20);
    assert_all_hold("movement", SLOW_BODIES, 1..=20);
}
