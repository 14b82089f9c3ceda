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

/// Scenes that show a rare case, when they are played with the seed 1.
const RARE_CASES: &[(u64, &str)] = &[
    (128, "a patrol's legs are not pacing"),
    (219, "one fire bars a bear's ways to two targets"),
    (342, "a fighter of a third faction stands in a bear's way"),
    (417, "no path starts through a locked door"),
    (418, "an enemy holds a companion from its target"),
    (481, "a sharp corner is not cut into its wall"),
    (648, "a standing order ends during another"),
    (690, "a cover does not stop the hits"),
    (826, "the same, against a target out of reach"),
    (1061, "a gate opens during an errand with `or_nearest`"),
    (1086, "a wolf is shot from across a gap"),
    (1166, "a search cannot get to its place"),
    (1213, "a body cuts a corner into a crate"),
    (1371, "a door is locked on an elk that stands in it"),
    (1421, "two stops of a patrol lie close together"),
    (1518, "a door is locked in front of a porter"),
    (2065, "a guard's cover has no line of fire"),
    (2383, "an order waits while its NPC is bulk"),
    (2398, "a wolf loses sight of its target on the way there"),
    (2432, "an enemy holds the door that an order leads through"),
    (2523, "a wolf is hemmed in by others against a wall"),
    (2665, "a bear has two targets, both out of reach"),
    (2758, "a need begins as an errand fails"),
    (2882, "each new shot frightens a sleeper from its bed"),
    (3057, "a companion chases a wolf through a shut door"),
    (3162, "a body strays from a sliver of the navmesh"),
    (3859, "an archer's many options have no route"),
    (4107, "a dodge with no safe way out stops at a wall"),
    (5003, "a deer can reach little of its range"),
    (
        5645,
        "a rusher stands where its target was, and another shoots it",
    ),
    (6191, "a party's attacker keeps losing sight of it"),
    (6639, "an attacker turns virtual right after its blow"),
    (6783, "one polygon spans a ramp and the room above it"),
    (6850, "the same, with the goal in the room below"),
    (7075, "a sniper is hit on its way to a cover"),
    (8467, "an archer's greatest threat is cut off behind a wall"),
    (
        8471,
        "a patrol gives up behind one who stands in a corridor",
    ),
    (9294, "a wolf stands nearer to a corner than its margin"),
    (9372, "a body is pushed off its way beside a corner"),
    (9518, "an errand calls a trader away from its meal"),
    (9585, "a sniper cuts a corner on the wall's side"),
];

#[test]
fn rare_cases_have_no_anomaly() {
    for &(scene, case) in RARE_CASES {
        let stage = stage_of(parse(&random_scene(scene)), 1);
        let complaints = complaints(&play(&stage));
        assert!(complaints.is_empty(), "{case}: {complaints:#?}");
    }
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
