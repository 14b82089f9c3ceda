//! The flaws that `populace check` finds.

use populace_sandbox::Scenario;
use serde_json::{Value, json};

use crate::Folder;

/// Two floors with nothing between them, of which the first is large.
const YARD: &str =
    "v 0 0 0\nv 0 0 20\nv 20 0 20\nv 20 0 0\nf 1 2 3 4\nv 40 0 0\nv 40 0 10\nv 50 0 10\nv 50 0 0\nf 5 6 7 8\n";
const MARKERS: &str = "marker = [
  { key = 'near_couch', kind = 'station', what = 'couch', at = [3, 0, 3] },
  { key = 'island_couch', kind = 'station', what = 'couch', at = [45, 0, 5] },
  { key = 'well', kind = 'station', what = 'well', at = [47, 0, 7] },
  { key = 'floating_stool', kind = 'station', what = 'stool', at = [10, 6, 10] },
  { key = 'den', kind = 'spawner', what = 'horse', at = [10, 0, 27] },
  { key = 'closet', kind = 'volume', what = 'hard_zone', at = [10, 0, 10], size = [0.3, 2, 0.3] },
]";

#[test]
fn each_kind_of_flaw_is_found_with_a_place_and_a_remedy() {
    let folder =
        Folder::with(&[("yard.obj", YARD), ("markers.txt", MARKERS), ("flawed.toml", include_str!("flawed.toml"))]);
    folder.json(&["bake", "yard.obj", "--markers", "markers.txt", "-o", "yard.level"]);
    let found = || {
        let (status, out, _) = folder.call(&["check", ".", "--json"]);
        assert_eq!(status, 1, "{out}");
        let describe = |problem: &Value| {
            assert!(
                problem["remedy"].is_string() && (problem["line"].is_u64() || problem["position"].is_array()),
                "{problem}"
            );
            format!("{} {} {}", problem["kind"], problem["subject"], problem["line"]).replace('"', "")
        };
        out.parse::<Value>().unwrap()["problems"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>()
    };
    let all = [
        "dead_branch monk 16",
        "dead_branch monk 13",
        "unreachable_goal prosper 6",
        "unmet_need pray 7",
        "off_navmesh floating_stool null",
        "off_navmesh den null",
        "not_connected island_couch null",
        "few_positions closet null",
        "not_connected well 29",
    ];
    assert_eq!(found(), all);
    folder.append("flawed.toml", "ignore = ['monk', 'prosper']");
    assert_eq!(found(), all[3..]);
}

#[test]
fn the_mistakes_of_a_scenario_are_listed_together() {
    let scenario = r##"seconds = 1
level.rows = "......\n..@@..\n......"
static = [{ key = "sunk", labels = ["couch"], slots = [[8, 4]] }, { key = "shop", labels = ["stall"], slots = [[0, 0]] }]
spawner = [{ key = "den", what = "bear_den", at = [12, 4] }]
object = [{ type = "hunter", at = [0, 8] }]
content = """
items.bow = {}
facts.fed = false
goals.dine.wants.fed = true
actions.hunt = { requires.inventory.bow = ">= 1", effects.fed = true, stand_in = "1 s" }
[types.hunter]
needs = ["shop"]
actions = ["hunt"]
tree.select = [{ plan = "dine" }, { tree = "guard" }, { if = "health < 30", task = "wait", time = "1 s" }]
""""##;
    let found = |scenario: &str| {
        let out: Value = Folder::with(&[("a.toml", scenario)]).call(&["check", ".", "--json"]).1.parse().unwrap();
        let all = out["problems"].as_array().unwrap().iter();
        all.map(|it| format!("{} {}", it["kind"], it["subject"]).replace('"', "")).collect::<Vec<_>>()
    };
    let all = ["dead_branch hunter", "unreachable_goal dine", "unmet_need shop", "off_navmesh sunk", "off_navmesh den"];
    assert_eq!(found(scenario), all);
    assert!(!found(&scenario.replace("needs = [", "inventory.bow = 1\nneeds = [")).contains(&all[1].into()));
    let text = Folder::with(&[("a.toml", &scenario.replace(", 4]", ", 0]"))])
        .call(&["explain", "a.toml", "--npc", "hunter", "--at", "1"])
        .1;
    assert!(text.contains("but no stall is 50 to 500 m away"), "{text}");
}

#[test]
fn the_stock_content_the_starter_and_the_small_scenarios_have_none() {
    let names = Scenario::names().filter(|&name| !Scenario::text_of(name).unwrap().contains("generate = true"));
    let files: Vec<_> = names.map(|name| (format!("{name}.toml"), Scenario::text_of(name).unwrap())).collect();
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), *text)).collect();
    let (scenarios, starter) = (Folder::with(&files), Folder::with(&[]));
    starter.json(&["new", "."]);
    assert_eq!(starter.json(&["test", ".", "--seeds", "10"])["failed"], 0);
    for folder in [Folder::with(&[("empty.toml", "")]), scenarios, starter] {
        assert_eq!(folder.json(&["check", "."]), json!({ "problems": [] }));
    }
}
