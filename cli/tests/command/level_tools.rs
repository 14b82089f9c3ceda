//! `populace coverage` and `populace survey`.

use serde_json::{Value, json};

use crate::Folder;

const BALCONY: &str = include_str!("balcony.toml");

#[test]
fn a_crate_in_front_of_a_balcony_turns_the_entrance_below_red_and_is_a_regression() {
    let with_crate = BALCONY.replace("# The crate: ", "");
    let folder = Folder::with(&[("before.toml", BALCONY), ("after.toml", &with_crate)]);
    let before = folder.json(&["coverage", "before.toml", "-o", "before.json"]);
    assert!(
        before["entrances"][0]["covers"].as_u64().unwrap() >= 3 && before["uncovered"] == json!([]),
        "{before}"
    );
    assert_eq!(
        folder.json(&["coverage", "before.toml", "--against", "before.json"])["worse"],
        json!([])
    );

    let (status, out, _) = folder.call(&[
        "coverage",
        "after.toml",
        "--against",
        "before.json",
        "--json",
    ]);
    let after: Value = out.parse().unwrap();
    assert_eq!(
        (status, &after["uncovered"]),
        (1, &json!(["gate"])),
        "{out}"
    );
    assert_eq!(
        (&after["worse"][0]["entrance"], &after["worse"][0]["now"]),
        (&json!("gate"), &json!(0))
    );
    assert!(after["worse"][1]["area"].as_f64().unwrap() > 50.0, "{out}");
    folder.refuses(
        &["coverage", "after.toml", "--against", "before.toml"],
        &["before.toml", "not a result"],
    );
    folder.refuses(&["coverage", "village"], &["no navmesh"]);
    folder.refuses(
        &["coverage", "gangway", "--against", "before.json"],
        &["before.json", "another level"],
    );
    folder.refuses(
        &["coverage", "before.toml", "--report", "after.toml"],
        &[".html"],
    );
}

#[test]
fn a_survey_stops_every_15_metres_and_finds_the_crowd() {
    let scenario = "seconds = 1\nlevel = { field = 450, lattice = 15 }\ncontent = 'types.statue = {}'\n\
                    object = [{ type = 'statue', at = [400, 60], count = 100, spacing = 2 }]";
    let folder = Folder::with(&[("field.toml", scenario)]);
    let survey = folder.json(&[
        "survey",
        "field.toml",
        "--area",
        "0,0,449,119",
        "--report",
        "map.html",
    ]);
    let spots = survey["spots"].as_array().unwrap();
    let worst = &survey["most_crowded"][0];
    assert_eq!(
        (spots.len(), &spots[0]["real"], &worst["real"]),
        (30 * 8, &json!(0), &json!(100))
    );
    assert!(
        worst["position"][0].as_f64().unwrap() > 320.0
            && folder.read("map.html").contains("blob-spots")
    );
    folder.refuses(
        &["survey", "field.toml", "--area", "-9,-9,-5,-5"],
        &["field.toml", "no link"],
    );
}
