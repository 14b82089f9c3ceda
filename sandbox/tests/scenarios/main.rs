//! Scenarios, played whole.

mod behaviour;
mod built_in;
mod determinism;
mod mistakes;
mod stack;
mod switched_off;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use populace::{Host, Settings, Source};
use populace_sandbox::{Error, FRAMES_PER_SECOND, Overrides, Run, Scenario, Stage};

fn stage_of(text: &str, seed: u64) -> Result<Stage, Error> {
    let scenario = Scenario::parse(Source::new("scenario.toml", text), Path::new(""))?;
    Stage::new(
        scenario,
        &Overrides {
            seed: Some(seed),
            ..Overrides::default()
        },
        1,
        |_| {},
    )
}

/// A built-in scenario on its first seed. The first test to ask sets it up for all.
fn built_in_stage(name: &str) -> &'static Stage {
    static STAGES: LazyLock<BTreeMap<&str, OnceLock<Stage>>> = LazyLock::new(|| {
        Scenario::names()
            .map(|name| (name, OnceLock::new()))
            .collect()
    });
    STAGES[name].get_or_init(|| stage_of(text_of(name), 1).unwrap())
}

fn stages() -> impl Iterator<Item = (&'static str, &'static Stage)> {
    Scenario::names().map(|name| (name, built_in_stage(name)))
}

fn text_of(name: &str) -> &'static str {
    Scenario::text_of(name).unwrap()
}

fn play<'a>(stage: &'a Stage, host: &Host, seconds: f32) -> Run<'a> {
    let mut run = Run::new(stage, host, Settings::lockstep()).unwrap();
    for frame in 0..seconds as u32 * FRAMES_PER_SECOND {
        run.step(&mut ()).unwrap();
        if frame.is_multiple_of(97) {
            run.world().validate().unwrap();
        }
    }
    run
}

/// The names of the expectations that fail.
fn failures(stage: &Stage) -> Vec<String> {
    let verdicts = play(stage, &Host::default(), stage.scenario().seconds()).verdicts();
    verdicts
        .into_iter()
        .filter(|verdict| !verdict.held)
        .map(|verdict| verdict.name)
        .collect()
}
