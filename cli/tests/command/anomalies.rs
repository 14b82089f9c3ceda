//! `--anomalies`, and `populace scenes`. The sandbox's tests have each kind of anomaly.

use serde_json::{Value, json};

use crate::Folder;

const DUMMY: &str = r#"seconds = 20
content = 'types.dummy = { faction = "predators", sight = {}, tree = { task = "wait", time = "5 s" } }'
level.blocks = [{ from = [0, 0], to = [30, 30] }]
object = [{ type = "dummy", at = [5, 6], facing = [1, 0] }]
player = [{ name = "player", type = "player", at = [15, 6] }]
script = [{ at = 1, every = 4, who = "dummy", do.shoot = { source = "player", damage = 0.1 } }]
"#;

#[test]
fn run_replay_and_test_list_the_same_anomaly_and_fail() {
    let folder = Folder::with(&[("dummy.toml", DUMMY)]);
    let plain = folder.json(&["run", "dummy.toml", "--lockstep", "--record", "tape"]);
    assert!(plain.get("anomalies").is_none());
    for call in [
        &["run", "dummy.toml", "--lockstep"][..],
        &["replay", "tape"],
        &["test", ".", "--seeds", "1"],
    ] {
        let (status, out, err) = folder.call(&[call, &["--anomalies", "--json"]].concat());
        assert_eq!(status, 1, "{out}{err}");
        let answer: Value = out.parse().unwrap();
        assert!(answer.get("hash").is_none_or(|hash| *hash == plain["hash"]));
        let [anomaly] = &answer["anomalies"].as_array().unwrap()[..] else {
            panic!("{answer}")
        };
        assert_eq!([&anomaly["kind"], &anomaly["type"]], ["passive", "dummy"]);
        assert_eq!(anomaly["position"], json!([5.0, 0.0, 6.0]));
        assert!(
            (11.0..11.5).contains(&anomaly["t"].as_f64().unwrap()) && anomaly["npc"].is_string(),
            "{anomaly}"
        );
        assert!(
            folder
                .call(&[call, &["--anomalies"]].concat())
                .1
                .contains("passive at 11.")
        );
    }
}

#[test]
fn an_unknown_kind_cannot_be_allowed() {
    let folder = Folder::with(&[("dummy.toml", &format!("{DUMMY}check.allow = ['pasive']"))]);
    folder.refuses(
        &["run", "dummy.toml"],
        &["dummy.toml:7:", "`pasive`", "passive"],
    );
}

#[test]
fn random_scenes_are_written_once_and_can_be_tested() {
    let folder = Folder::with(&[]);
    let call = ["scenes", "many", "--count", "2", "--first-seed", "8"];
    assert_eq!(
        folder.json(&call)["files"],
        json!(["scene-000008.toml", "scene-000009.toml"])
    );
    assert_eq!(
        folder.json(&["test", "many", "--anomalies", "--seeds", "1"])["anomalies"],
        json!([])
    );
    folder.refuses(&call, &["scene-000008.toml"]);
}
