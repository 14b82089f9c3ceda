//! `populace run`.

use populace_sandbox::Scenario;
use serde_json::Value;

use crate::Folder;

#[test]
fn the_default_run_is_the_whole_open_world_and_allocates_nothing() {
    let run = Folder::with(&[]).json(&["run", "--threads", "2", "--phases"]);
    let number = |path: &str| run.pointer(path).and_then(Value::as_f64).unwrap();
    assert!(
        (480e3..540e3).contains(&number("/counts/nodes")) && number("/counts/links") > 600e3,
        "{run}"
    );
    let exact = [
        "/frames",
        "/counts/static",
        "/counts/bulk",
        "/counts/real",
        "/tokens/combat",
    ];
    assert_eq!(exact.map(number), [7200.0, 50_000.0, 1000.0, 200.0, 40.0]);
    // Spawners add crowds and animals around the player.
    assert!(
        (12_001.0..12_500.0).contains(&number("/counts/dynamic")),
        "{run}"
    );
    assert!(
        ["routes", "cone_tests", "rays", "position_queries"]
            .iter()
            .all(|key| run["work"][key] != 0),
        "{run}"
    );
    assert_eq!(number("/allocations_after_warm_up"), 0.0);
    assert!(number("/serial_share") < 1.0, "some batches are shared");
    assert!(number("/parallelism") > 1.0, "{run}");
    for (part, most) in [("network", 100.0), ("static", 5.0), ("dynamic", 10.0)] {
        assert!(number(&format!("/memory_mb/{part}")) <= most, "{run}");
    }
}

#[test]
fn no_other_scenario_allocates_either() {
    let folder = Folder::with(&[]);
    for name in folder.json(&["run", "--list"])["scenarios"]
        .as_array()
        .unwrap()
        .iter()
        .skip(1)
    {
        assert_eq!(
            folder.json(&["run", name.as_str().unwrap(), "--threads", "3"])["allocations_after_warm_up"],
            0
        );
    }
}

#[test]
fn a_failed_expectation_exits_with_1_and_one_whose_time_has_not_come_is_left_out() {
    let folder = Folder::with(&[(
        "late.toml",
        &Scenario::text_of("village")
            .unwrap()
            .replace("by = 65", "by = 5"),
    )]);
    let (status, out, _) = folder.call(&["run", "late.toml"]);
    assert!(
        status == 1 && out.contains("FAILED    it eats at the nearest table"),
        "{out}"
    );
    assert_eq!(
        folder.json(&["run", "late.toml", "--seconds", "4"])["expectations"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
}

#[test]
fn the_seed_changes_the_hash_and_the_back_end_does_not() {
    let folder = Folder::with(&[]);
    let hash = |more: [&str; 2]| {
        folder.json(&[&["run", "full-house", "--lockstep"], &more[..]].concat())["hash"].clone()
    };
    assert_eq!(hash(["--simd", "portable"]), hash(["--simd", "auto"]));
    assert_ne!(hash(["--seed", "1"]), hash(["--seed", "2"]));
}

#[test]
fn a_trace_has_each_event_and_each_object_at_each_interval() {
    let folder = Folder::with(&[]);
    folder.json(&[
        "run",
        "guard-post",
        "--seconds",
        "30",
        "--trace",
        "trace.jsonl",
        "--trace-every",
        "15",
    ]);
    let lines: Vec<Value> = folder
        .read("trace.jsonl")
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    let guard: Vec<_> = lines
        .iter()
        .filter(|line| line["type"] == "guard")
        .map(|line| (&line["t"], &line["doing"]))
        .collect();
    assert_eq!(
        serde_json::json!(guard).to_string(),
        r#"[[0.0,"idle"],[15.0,"patrol"],[30.0,"shoot"]]"#
    );
    assert!(
        lines
            .iter()
            .any(|line| line["event"] == "need_chosen" && line["place"] == "wall-walk")
    );
}

#[test]
fn unusable_arguments_exit_with_2_and_say_why() {
    let folder = Folder::with(&[
        ("solid.map", "type octile\nheight 1\nwidth 2\nmap\n@@\n"),
        ("bad.toml", "seconds = 'x'"),
    ]);
    folder.refuses(
        &["run", "guardpost"],
        &["no such file or scenario", "guard-post"],
    );
    folder.refuses(&["run", "bad.toml"], &["bad.toml:1:11"]);
    folder.refuses(&["run", "--seconds", "-1"], &["--seconds"]);
    folder.refuses(&["run", "--budget-ms", "nan"], &["--budget-ms"]);
    folder.refuses(
        &["run", "--population", "99999999999"],
        &["--population", "8000000"],
    );
    folder.refuses(
        &["run", "--level", "solid.map"],
        &["solid.map", "no open cell"],
    );
    folder.refuses(&["run", "--level", "absent.map"], &["absent.map"]);
    folder.refuses(
        &["run", "village", "--trace", "absent/trace.jsonl"],
        &["absent/trace.jsonl"],
    );
}

#[test]
fn a_run_that_is_saved_and_loaded_ends_as_one_that_never_stopped() {
    let folder = Folder::with(&[]);
    let whole = folder.json(&["run", "guard-post", "--lockstep", "--seed", "5"]);
    folder.json(&[
        "run",
        "guard-post",
        "--lockstep",
        "--seed",
        "5",
        "--seconds",
        "17",
        "--save",
        "a.save",
    ]);
    let resumed = folder.json(&[
        "run",
        "guard-post",
        "--lockstep",
        "--load",
        "a.save",
        "--save",
        "a.save",
    ]);
    assert!(
        ["hash", "frames", "expectations"]
            .iter()
            .all(|key| whole[key] == resumed[key]),
        "{whole} {resumed}"
    );
    assert_eq!(
        (
            &resumed["loaded"]["exact"],
            &resumed["allocations_after_warm_up"]
        ),
        (&true.into(), &0.into())
    );
    assert_eq!(
        std::fs::read_dir(&folder.0).unwrap().count(),
        1,
        "no draft is left"
    );
    folder.refuses(
        &["run", "guard-post", "--load", "a.save", "--seconds", "5"],
        &["a.save", "saved at 70 s"],
    );
}

#[test]
fn a_save_loads_into_an_edited_scenario_and_says_what_changed() {
    let text = Scenario::text_of("full-house").unwrap();
    let folder = Folder::with(&[
        ("edited.toml", &text.replace("\"cot\"", "\"sofa\"")),
        ("junk", "POP-SAVE"),
    ]);
    folder.json(&["run", "full-house", "--seconds", "15", "--save", "a.save"]);
    let (status, out, _) = folder.call(&["run", "edited.toml", "--load", "a.save"]);
    assert!(status == 0 && out.contains("by name and by key"), "{out}");
    let run = folder.json(&["run", "edited.toml", "--load", "a.save"]);
    assert!(
        run["loaded"]["adjustments"]
            .to_string()
            .contains("`cot` no longer fits"),
        "{run}"
    );
    folder.refuses(
        &["run", "village", "--load", "junk"],
        &["junk: the save is damaged: it is cut short"],
    );
    folder.refuses(
        &["run", "village", "--save", "absent/a.save"],
        &["absent/a.save"],
    );
}

#[test]
fn a_recording_replays_without_its_scenario_and_allocates_nothing() {
    let folder = Folder::with(&[]);
    let run = folder.json(&["run", "cutscene", "--record", "a.tape"]);
    let replay = folder.json(&["replay", "a.tape", "--simd", "portable"]);
    assert!(
        replay["hash"] == run["hash"]
            && replay["cut_short"] == false
            && run["allocations_after_warm_up"] == 0
    );
    let bytes = std::fs::read(folder.0.path().join("a.tape")).unwrap();
    std::fs::write(folder.0.path().join("cut.tape"), &bytes[..bytes.len() - 20]).unwrap();
    assert_eq!(folder.json(&["replay", "cut.tape"])["cut_short"], true);
    folder.refuses(&["replay", "absent.tape"], &["absent.tape"]);
}

#[test]
fn phases_add_up_to_the_frame_and_a_small_world_is_all_serial() {
    let folder = Folder::with(&[]);
    let run = folder.json(&["run", "village", "--phases"]);
    let phases = run["phase_ms"].as_object().unwrap();
    let sum: f64 = phases.values().filter_map(Value::as_f64).sum();
    assert!(
        phases.len() == 12 && sum > 0.0 && sum <= run["frame_ms"]["mean"].as_f64().unwrap() + 1e-3,
        "{run}"
    );
    assert_eq!(run["serial_share"], 1.0);
    assert_eq!(run["parallelism"], 1.0);
    assert!(folder.json(&["run", "village"])["phase_ms"].is_null());
}
