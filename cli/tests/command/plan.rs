//! `populace plan`.

use serde_json::json;

use crate::Folder;

#[test]
fn the_example_in_the_manual_has_its_plan_and_a_fault_in_it_names_its_line() {
    let example = include_str!("../../../docs/planning.md")
        .rsplit("```")
        .nth(1)
        .unwrap()
        .trim_start_matches("toml\n");
    let [none, wrong] = [
        ("\"+3\"", "0"),
        ("at = \"ridge\" }\nload", "at = \"rigde\" }\nload"),
    ]
    .map(|(old, new)| example.replace(old, new));
    let folder = Folder::with(&[("plan", example), ("none", &none), ("wrong", &wrong)]);
    let plan = folder.json(&["plan", "plan"]);
    assert!(
        plan["cost"] == 10.5
            && plan["steps"].as_array().unwrap().len() == 6
            && plan["steps"][5] == "shoot",
        "{plan}"
    );
    assert_eq!(
        folder.json(&["plan", "none"]),
        json!({ "cost": null, "steps": [] })
    );
    folder.refuses(&["plan", "wrong"], &["wrong:12:", "did you mean `ridge`"]);
}
