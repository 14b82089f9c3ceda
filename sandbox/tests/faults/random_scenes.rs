//! The generator of scenes. `.ci/scenes` plays thousands more.

use populace_sandbox::random_scene;

use crate::{complaints, parse, play, stage_of};

const SEEDS: std::ops::RangeInclusive<u64> = 1..=40;

#[test]
fn none_has_an_anomaly() {
    let complaints_of = |seed| {
        let stage = stage_of(parse(&random_scene(seed)), seed);
        complaints(&play(&stage))
            .into_iter()
            .map(move |complaint| format!("scene {seed}: {complaint}"))
    };
    let all: Vec<_> = SEEDS.flat_map(complaints_of).collect();
    assert!(all.is_empty(), "{}", all.join("\n"));
}

#[test]
fn they_differ_and_between_them_have_every_kind_of_thing() {
    let scenes: std::collections::BTreeSet<_> = SEEDS.map(random_scene).collect();
    assert_eq!(scenes.len(), SEEDS.count());
    assert!(scenes.contains(&random_scene(7)));
    for part in [
        "rises_along",
        "door = [",
        "\"jump\"",
        "do.prop",
        "do.send",
        "do.order",
        "do.gate",
        "jump = [-900",
    ] {
        assert!(scenes.iter().any(|scene| scene.contains(part)), "{part}");
    }
}
