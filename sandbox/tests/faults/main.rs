//! Faults that users have met, and the means of finding more.

mod anomalies;
mod mended;
mod presences;
mod random_scenes;

use std::path::{Path, PathBuf};

use populace::{Host, Settings, Source};
use populace_sandbox::{FRAMES_PER_SECOND, Overrides, Run, Scenario, Stage, toml_files};

fn stage_of(scenario: Scenario, seed: u64) -> Stage {
    Stage::new(
        scenario,
        &Overrides {
            seed: Some(seed),
            ..Overrides::default()
        },
        1,
        |_| {},
    )
    .unwrap()
}

/// The key that gives a scenario bodies which lag, turn slowly, and go only where they face.
const SLOW_BODIES: &str = "bodies = { lag = 0.35, turn_rate = 170, root_motion = true }\n";

/// The scenarios in a `folder` beside this file.
fn files_in(folder: &str) -> Vec<PathBuf> {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/faults");
    toml_files(&tests.join(folder)).unwrap()
}

/// The scenario in `file`, as `edit` changes its text.
fn open_with(file: &Path, edit: impl Fn(String) -> String) -> Scenario {
    let text = edit(std::fs::read_to_string(file).unwrap());
    let source = Source::new(file.display().to_string(), text);
    Scenario::parse(source, file.parent().unwrap()).unwrap()
}

fn parse(text: &str) -> Scenario {
    Scenario::parse(Source::new("scenario.toml", text), Path::new("")).unwrap()
}

/// A whole run of `stage`, which has been watched for anomalies.
fn play(stage: &Stage) -> Run<'_> {
    let mut run = Run::new(stage, &Host::default(), Settings::lockstep()).unwrap();
    run.watch_for_anomalies();
    for frame in 0..stage.scenario().seconds() as u32 * FRAMES_PER_SECOND {
        run.step(&mut ()).unwrap();
        if frame.is_multiple_of(97) {
            run.world().validate().unwrap();
        }
    }
    run
}

/// Each expectation that has failed, and each anomaly.
fn complaints(run: &Run<'_>) -> Vec<String> {
    let failures = run
        .verdicts()
        .into_iter()
        .filter(|verdict| !verdict.held)
        .map(|verdict| format!("{verdict:?}"));
    failures
        .chain(run.anomalies().unwrap().iter().map(ToString::to_string))
        .collect()
}
