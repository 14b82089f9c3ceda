//! The built-in scenarios.

use std::path::Path;
use std::sync::OnceLock;

use populace::{Settings, Simd, Source};
use populace_sandbox::{Error, FRAMES_PER_SECOND, Overrides, Run, Scenario, Stage};

fn stage_of(text: &str, seed: u64) -> Result<Stage, Error> {
    let scenario = Scenario::parse(Source::new("scenario.toml", text), Path::new(""))?;
    Stage::new(scenario, &Overrides { seed: Some(seed), ..Overrides::default() }, 2, |_| {})
}

/// Each built-in scenario, set up once for all tests.
fn stages() -> &'static [(&'static str, Stage)] {
    static STAGES: OnceLock<Vec<(&str, Stage)>> = OnceLock::new();
    STAGES.get_or_init(|| Scenario::names().map(|name| (name, stage_of(text_of(name), 1).unwrap())).collect())
}

fn text_of(name: &str) -> &'static str {
    Scenario::text_of(name).unwrap()
}

fn play(stage: &Stage, settings: Settings, seconds: f32) -> Run<'_> {
    let mut run = Run::new(stage, settings).unwrap();
    (0..seconds as u32 * FRAMES_PER_SECOND).for_each(|_| run.step(&mut ()).unwrap());
    run
}

/// The names of the expectations that fail.
fn failures(stage: &Stage) -> Vec<String> {
    let verdicts = play(stage, Settings::lockstep(), stage.scenario().seconds()).verdicts();
    verdicts.into_iter().filter(|verdict| !verdict.held).map(|verdict| verdict.name).collect()
}

#[test]
fn every_expectation_of_every_scenario_holds_on_three_seeds() {
    for (name, stage) in stages() {
        let verdicts = play(stage, Settings::lockstep(), stage.scenario().seconds()).verdicts();
        assert!(verdicts.iter().all(|verdict| verdict.held), "{name}: {verdicts:?}");
        assert_eq!(verdicts.len(), text_of(name).matches("[[expect]]").count(), "{name} leaves one unsettled");
        for seed in [2, 3] {
            assert_eq!(failures(&stage_of(text_of(name), seed).unwrap()), [""; 0], "{name}, seed {seed}");
        }
    }
}

fn assert_one_hash(name: &str, stage: &Stage, seconds: f32) {
    let hash = |threads, simd| {
        let mut settings = Settings::lockstep();
        (settings.threads, settings.simd) = (threads, simd);
        play(stage, settings, seconds).world().hash()
    };
    let expected = hash(1, Simd::PORTABLE);
    for (simd, threads) in Simd::available().zip([3, 1, 2]).chain([(Simd::best(), 2)]) {
        assert_eq!(hash(threads, simd), expected, "{name} on {threads} threads with {}", simd.name());
    }
    assert_ne!(play(stage, Settings::lockstep(), seconds - 1.0).world().hash(), expected);
}

#[test]
fn in_lockstep_each_scenario_has_one_hash_on_any_threads_and_back_end() {
    stages().iter().for_each(|(name, stage)| assert_one_hash(name, stage, 60.0));
}

#[test]
fn a_crowd_that_every_phase_splits_between_jobs_has_one_hash_too() {
    let rows = format!("{}\n", ".".repeat(150)).repeat(150);
    let caps = "presence = { real_cap = 3000, bulk_cap = 6000, real_range = 200, spawns_at_once = 500 }";
    let level = format!("content = '{caps}'\n[level]\nrows = '''\n{rows}'''");
    let stage = stage_of(&text_of("open-world").replace("[level]\ngenerate = true", &level), 1).unwrap();
    let stats = play(&stage, Settings::lockstep(), 5.0).world().stats();
    assert!(stats.real == 3000 && stats.bulk > 2048 && stats.position_queries > 0, "{stats:?}");
    assert_one_hash("the crowd", &stage, 5.0);
}

#[test]
fn a_scenario_fails_when_its_behaviour_is_switched_off() {
    let guard = |keys: &str| {
        format!("content = \"[types.guard]\\nfaction = 'garrison'\\nneeds = ['patrol']\\n{keys}\"\n[level]")
    };
    let query = |keys: &str| format!("content = \"[position_queries.firing_cover]\\n{keys}\"\n[level]");
    for (name, old, new, failure) in [
        ("guard-post", "[level]", guard("tree = 'guard'"), "it sees the player within 1 s"),
        ("guard-post", "[level]", guard("sight = {}"), "it shoots again and again"),
        ("guard-post", "[level]", query("reach = 0"), "it is in the best cover within 7 s"),
        (
            "guard-post",
            "[level]",
            query("protects_within = 180\\nprotection_weight = 0"),
            "it is in the best cover within 7 s",
        ),
        ("guard-post", "circuit = true", String::new(), "the guard walks its route"),
        ("village", "needs = [\"eat\"]", String::new(), "it walks round the wall"),
        (
            "village",
            "@@@.....@.....\n........@",
            "@.@.....@.....\n........@".into(),
            "it eats at the nearest table that it can reach",
        ),
        ("full-house", "[[7, 5]]", "[[7, 5], [7, 5]]".into(), "the cot never has two"),
        ("full-house", "\"20 s\"", "\"20 min\"".into(), "beds are handed on"),
        ("passer-by", "[types.walker]", "[presence]\nbulk_cap = 0\n[types.walker]".into(), "it turns bulk at 250 m"),
        ("open-world", "[level]", "content = 'tokens.combat = 5'\n[level]".into(), "40 guards are in combat at once"),
    ] {
        let failures = failures(&stage_of(&text_of(name).replace(old, &new), 1).unwrap());
        assert!(failures.iter().any(|other| other == failure), "{name} with {new}: {failures:?}");
    }
}

#[test]
fn a_fault_in_a_scenario_names_its_line() {
    for (name, old, new, cause) in [
        ("guard-post", "at = [21, 15]", "at = [49, 3]", "in a wall"),
        ("guard-post", "type = \"guard\"", "type = \"gaurd\"", "did you mean `guard`"),
        ("guard-post", "radius = 0.5", "radios = 0.5", "unknown field `radios`"),
        ("guard-post", "doing = \"shoot\"", "doing = \"shout\"", "`shout`"),
        ("guard-post", "fact = \"target.visible\"", "fact = \"visible\"", "unknown fact"),
        ("village", "needs = [\"eat\"]", "needs = [\"dine\"]", "unknown need `dine`"),
        ("village", "@.@.....@.....", "@.@.....@....", "13 cells"),
    ] {
        let (text, line) =
            (text_of(name).replace(old, new), text_of(name).lines().position(|line| line == old).unwrap() + 1);
        let error = stage_of(&text, 1).and_then(|stage| Run::new(&stage, Settings::default()).map(drop)).unwrap_err();
        let error = error.to_string();
        assert!(error.starts_with(&format!("scenario.toml:{line}:")) && error.contains(cause), "{error}");
    }
}
