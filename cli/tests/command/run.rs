//! `populace run`.

use populace_sandbox::Scenario;
use serde_json::Value;

use crate::Folder;

#[test]
fn the_default_run_is_the_whole_open_world_and_allocates_nothing() {
    let run = Folder::with(&[]).json(&["run", "--threads", "2"]);
    let number = |path: &str| run.pointer(path).and_then(Value::as_f64).unwrap();
    assert!((480e3..540e3).contains(&number("/counts/nodes")) && number("/counts/links") > 600e3, "{run}");
    let exact = ["/frames", "/counts/static", "/counts/dynamic", "/counts/bulk", "/counts/real", "/tokens/combat"];
    assert_eq!(exact.map(number), [7200.0, 50_000.0, 12_001.0, 1000.0, 200.0, 40.0]);
    assert!(["routes", "cone_tests", "rays", "position_queries"].iter().all(|key| run["work"][key] != 0), "{run}");
    assert_eq!(number("/allocations_after_warm_up"), 0.0);
    for (part, most) in [("network", 100.0), ("static", 5.0), ("dynamic", 10.0)] {
        assert!(number(&format!("/memory_mb/{part}")) <= most, "{run}");
    }
}

#[test]
fn no_other_scenario_allocates_either() {
    let folder = Folder::with(&[]);
    for name in folder.json(&["run", "--list"])["scenarios"].as_array().unwrap().iter().skip(1) {
        assert_eq!(folder.json(&["run", name.as_str().unwrap(), "--threads", "3"])["allocations_after_warm_up"], 0);
    }
}

#[test]
fn a_failed_expectation_exits_with_1_and_one_whose_time_has_not_come_is_left_out() {
    let folder = Folder::with(&[("late.toml", &Scenario::text_of("village").unwrap().replace("by = 65", "by = 5"))]);
    let (status, out, _) = folder.call(&["run", "late.toml"]);
    assert!(status == 1 && out.contains("FAILED    it eats at the nearest table"), "{out}");
    assert_eq!(folder.json(&["run", "late.toml", "--seconds", "4"])["expectations"].as_array().unwrap().len(), 3);
}

#[test]
fn the_seed_changes_the_hash_and_the_back_end_does_not() {
    let folder = Folder::with(&[]);
    let hash =
        |more: [&str; 2]| folder.json(&[&["run", "full-house", "--lockstep"], &more[..]].concat())["hash"].clone();
    assert_eq!(hash(["--simd", "portable"]), hash(["--simd", "auto"]));
    assert_ne!(hash(["--seed", "1"]), hash(["--seed", "2"]));
}

#[test]
fn a_trace_has_each_event_and_each_object_at_each_interval() {
    let folder = Folder::with(&[]);
    folder.json(&["run", "guard-post", "--seconds", "30", "--trace", "trace.jsonl", "--trace-every", "15"]);
    let lines: Vec<Value> = folder.read("trace.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    let guard: Vec<_> =
        lines.iter().filter(|line| line["type"] == "guard").map(|line| (&line["t"], &line["doing"])).collect();
    assert_eq!(serde_json::json!(guard).to_string(), r#"[[0.0,"idle"],[15.0,"patrol"],[30.0,"shoot"]]"#);
    assert!(lines.iter().any(|line| line["event"] == "need_chosen" && line["place"] == "wall-walk"));
}

#[test]
fn unusable_arguments_exit_with_2_and_say_why() {
    let folder =
        Folder::with(&[("solid.map", "type octile\nheight 1\nwidth 2\nmap\n@@\n"), ("bad.toml", "seconds = 'x'")]);
    folder.refuses(&["run", "guardpost"], &["no such file or scenario", "guard-post"]);
    folder.refuses(&["run", "bad.toml"], &["bad.toml:1:11"]);
    folder.refuses(&["run", "--seconds", "-1"], &["--seconds"]);
    folder.refuses(&["run", "--budget-ms", "nan"], &["--budget-ms"]);
    folder.refuses(&["run", "--population", "99999999999"], &["--population", "8000000"]);
    folder.refuses(&["run", "--level", "solid.map"], &["solid.map", "no open cell"]);
    folder.refuses(&["run", "--level", "absent.map"], &["absent.map"]);
    folder.refuses(&["run", "village", "--trace", "absent/trace.jsonl"], &["absent/trace.jsonl"]);
}
