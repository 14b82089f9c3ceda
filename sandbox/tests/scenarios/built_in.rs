//! The expectations of the built-in scenarios hold.

use populace::Host;
use populace_sandbox::Scenario;

use crate::{failures, play, stage_of, stages, text_of};

#[test]
fn every_expectation_of_every_scenario_holds_on_three_seeds() {
    for (name, stage) in stages() {
        let verdicts = play(stage, &Host::default(), stage.scenario().seconds()).verdicts();
        assert!(
            verdicts.iter().all(|verdict| verdict.held),
            "{name}: {verdicts:?}"
        );
        assert_eq!(
            verdicts.len(),
            text_of(name).matches("[[expect]]").count(),
            "{name} leaves one unsettled"
        );
        for seed in [2, 3] {
            assert_eq!(
                failures(&stage_of(text_of(name), seed).unwrap()),
                [""; 0],
                "{name}, seed {seed}"
            );
        }
    }
}

/// `.ci/seeds` runs this.
#[test]
#[ignore = "it takes some minutes"]
fn every_expectation_holds_on_twenty_seeds() {
    let runs = Scenario::names().flat_map(|name| (4..=20).map(move |seed| (name, seed)));
    let runs = runs.map(|(name, seed)| {
        (
            name,
            seed,
            failures(&stage_of(text_of(name), seed).unwrap()),
        )
    });
    assert_eq!(runs.filter(|run| !run.2.is_empty()).collect::<Vec<_>>(), []);
}

#[test]
fn those_about_walking_hold_with_bodies_that_lag_and_turn_slowly() {
    for (name, seed) in ["doorway", "long-walk", "own-engine"]
        .into_iter()
        .flat_map(|name| [1, 2, 3].map(|seed| (name, seed)))
    {
        let text = text_of(name).replace(
            "[level]",
            "bodies = { lag = 0.35, turn_rate = 170, root_motion = true }\n[level]",
        );
        assert_eq!(
            failures(&stage_of(&text, seed).unwrap()),
            [""; 0],
            "{name}, seed {seed}"
        );
    }
}
