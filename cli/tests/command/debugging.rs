//! Reports, analytics, `populace explain` and `populace test`. `cli/report/test` drives the page itself.

use populace_sandbox::Scenario;
use serde_json::{Value, json};

use crate::Folder;

#[test]
fn a_report_changes_no_hash_and_a_replay_gives_the_same_analytics() {
    let folder = Folder::with(&[]);
    let run = ["run", "flip-the-table", "--lockstep"];
    let reported = [
        &run[..],
        &[
            "--report",
            "run.html",
            "--analytics",
            "run.json",
            "--record",
            "tape",
        ],
    ]
    .concat();
    let plain = folder.json(&run);
    let reported = folder.json(&reported);
    let replayed = folder.json(&[
        "replay",
        "tape",
        "--report",
        "replay.html",
        "--analytics",
        "replay.json",
    ]);
    assert_eq!([&reported["hash"], &replayed["hash"]], [&plain["hash"]; 2]);
    assert_eq!(folder.read("run.json"), folder.read("replay.json"));
    folder.refuses(
        &["run", "village", "--report", "no/such/folder.html"],
        &["folder.html"],
    );
    folder.refuses(
        &[
            "run",
            "village",
            "--report",
            "a.html",
            "--report-time",
            "9,3",
        ],
        &["ends before"],
    );
    assert!(
        folder
            .call(&[
                "run",
                "village",
                "--report",
                "a.html",
                "--report-npc",
                "nobody"
            ])
            .2
            .contains("no object")
    );
}

#[test]
fn analytics_count_plans_and_keep_names_as_text() {
    let scenario = r#"seconds = 5
level = { field = 20, lattice = 4 }
object = [{ type = "cook", at = [5, 5], count = 2, spacing = 2 }]
player = [{ name = "player", type = "player", at = [15, 15] }]
content = """
facts = { lit = false, fed = false, rich = false }
goals = { dine.wants.fed = true, prosper.wants.rich = true }
actions.'=light(1,2)' = { effects.lit = true, stand_in = "1 s" }
actions.stew = { requires.lit = true, effects.fed = true, stand_in = "1 s" }
actions.order_in = { cost = 50, effects.fed = true, stand_in = "1 s" }
actions.rob = { effects.rich = true, stand_in = "1 s" }
types.cook = { tree.plan = ["prosper", "dine"], actions = ["=light(1,2)", "stew", "order_in"] }
""""#;
    let folder = Folder::with(&[("cooks.toml", scenario)]);
    ["all.json", "all.csv"]
        .into_iter()
        .for_each(|file| _ = folder.json(&["run", "cooks.toml", "--analytics", file]));
    let all: Value = folder.read("all.json").parse().unwrap();
    assert_eq!(
        (&all["lengths"], &all["unused_actions"]),
        (&json!([{ "steps": 2, "plans": 2 }]), &json!(["order_in"]))
    );
    assert_eq!(
        all["actions"][1],
        json!({ "name": "stew", "count": 2, "share": 0.5, "cumulative": 1.0 })
    );
    assert_eq!(
        (&all["failures"][0]["goal"], &all["npcs"][1]["done"]),
        (&json!("prosper"), &json!(1)),
        "{all}"
    );
    assert_eq!(all["busiest"][1]["npcs"], 2);
    assert!(
        folder
            .read("all.csv")
            .contains("actions,0,name,\"'=light(1,2)\"\r\n")
    );
}

#[test]
fn explain_answers_alike_for_a_scenario_and_for_its_recording() {
    let folder = Folder::with(&[]);
    let ask = ["--npc", "guard", "--at", "20"];
    folder.json(&["run", "guard-post", "--lockstep", "--record", "tape"]);
    let answer = folder.json(&[&["explain", "guard-post", "--lockstep"][..], &ask].concat());
    assert_eq!(
        answer,
        folder.json(&[&["explain", "tape"][..], &ask].concat())
    );
    let text = folder.call(&[&["explain", "tape"][..], &ask].concat()).1;
    assert!(
        answer["query"]["taken"] == 0 && text.contains(": taken, ") && text.contains("\n> "),
        "{text}"
    );
    folder.refuses(
        &["explain", "tape", "--npc", "gaurd", "--at", "1"],
        &["gaurd", "there are: guard"],
    );
    folder.refuses(
        &["explain", "tape", "--npc", "guard", "--at", "999"],
        &["tape", "ends at"],
    );
}

#[test]
fn scenarios_in_the_folders_below_are_tested_too_unless_those_are_hidden() {
    let scenario = Scenario::text_of("guard-post").unwrap();
    let folder = Folder::with(&[
        ("forts/gate.toml", scenario),
        ("forts/north/tower.toml", scenario),
        (".backup/gate.toml", scenario),
    ]);
    let (status, out, _) = folder.call(&["test", ".", "--seeds", "1", "--json"]);
    let result: Value = out.parse().unwrap();
    assert_eq!((status, &result["runs"]), (0, &json!(2)));
}

#[test]
fn a_folder_is_tested_over_seeds_and_a_failure_names_its_seed_its_moment_and_its_npc() {
    let good = Scenario::text_of("guard-post").unwrap();
    let bad = format!(
        "{good}\n[[expect]]\nname = 'a <b> & c'\nwho = 'guard'\ndoing = 'shoot'\nat_most = 0\n"
    );
    let folder = Folder::with(&[("good.toml", good), ("bad.toml", &bad)]);
    let (status, out, _) =
        folder.call(&["test", ".", "--seeds", "3", "--junit", "out.xml", "--json"]);
    let result: Value = out.parse().unwrap();
    let xml = folder.read("out.xml");
    assert_eq!(
        (status, &result["runs"], &result["failed"]),
        (1, &json!(6), &json!(3))
    );
    assert!(
        xml.contains(r#"name="populace" tests="6" failures="3" errors="0""#)
            && xml.contains("a &#60;b&#62; &#38; c")
    );
    let failure = &result["failures"][2];
    let [npc, at] = [
        failure["npc"].as_str().unwrap().into(),
        (failure["t"].as_f64().unwrap() + 0.02).to_string(),
    ];
    let text = folder
        .call(&[
            "explain",
            "bad.toml",
            "--seed",
            "3",
            "--lockstep",
            "--npc",
            &npc,
            "--at",
            &at,
        ])
        .1;
    assert!(
        text.lines()
            .any(|line| line.starts_with('>') && line.contains("shoot")),
        "{text}"
    );

    let folder = Folder::with(&[("broken.toml", "seconds = -1")]);
    folder.refuses(
        &["test", ".", "--seeds", "2", "--junit", "out.xml"],
        &["broken.toml"],
    );
    assert!(folder.read("out.xml").contains(r#"errors="2""#));
}
