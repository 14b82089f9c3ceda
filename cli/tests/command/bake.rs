//! `populace bake`, and the commands that take its level.

use serde_json::json;

use crate::Folder;

/// A floor of 20 by 10 m, with a pane of glass across most of it.
const ROOM: &str = "o floor\nv 0 0 0\nv 0 0 10\nv 20 0 10\nv 20 0 0\nf 1 2 3 4\n\
                    o pane\nv 10 0 0\nv 10 0 8\nv 10 3 8\nv 10 3 0\nf 5 6 7 8\n";

fn folder() -> Folder {
    let marks = "meshes.pane = ['see_through']";
    let lines = "5 1 5 15 1 5 blocked\n\n5 1 9 15 1 9\n5 1 5 90 1 5\n";
    Folder::with(&[
        ("room.obj", ROOM),
        ("marks.toml", marks),
        ("lines", lines),
        ("paths", "5 0 5 15 0 5 12\n5 0 5 90 0 5 none\n"),
    ])
}

#[test]
fn a_baked_level_answers_sight_and_routes_and_can_be_drawn() {
    let folder = folder();
    let counts = folder.json(&["bake", "room.obj", "-o", "room.level", "--draw", "room.svg"]);
    assert!(
        counts["triangles"] == 4
            && counts["covers"].as_u64() > Some(12)
            && counts["walkable_m2"].as_f64() > Some(150.0),
        "{counts}"
    );
    assert!(folder.read("room.svg").contains("<polygon"));
    assert_eq!(
        folder.json(&["sight", "room.level", "--segments", "lines"])["clear"],
        json!([false, true, false])
    );
    let costs = &folder.json(&["route", "room.level", "--queries", "paths"])["costs"];
    assert!(
        (12.0..12.7).contains(&costs[0].as_f64().unwrap()) && costs[1].is_null(),
        "{costs}"
    );

    folder.json(&[
        "bake",
        "room.obj",
        "-o",
        "room.level",
        "--markers",
        "marks.toml",
        "--agent-radius",
        "1.2",
    ]);
    assert_eq!(
        folder.json(&["sight", "room.level", "--segments", "lines"])["clear"],
        json!([true, true, true])
    );
    assert_eq!(
        folder.json(&["sight", "room.level", "--segments", "lines", "--fire"])["clear"][0],
        false
    );
    assert!(folder.json(&["route", "room.level", "--queries", "paths"])["costs"][0].is_null());
}

#[test]
fn pieces_are_baked_apart_and_joined() {
    let folder = folder();
    folder.json(&[
        "bake",
        "room.obj",
        "-o",
        "west.piece",
        "--bounds",
        "-1,-1,7,11",
    ]);
    folder.json(&[
        "bake",
        "room.obj",
        "-o",
        "east.piece",
        "--bounds",
        "7",
        "-1",
        "21",
        "11",
    ]);
    folder.json(&["bake", "west.piece", "east.piece", "-o", "room.level"]);
    assert!(
        folder.json(&["route", "room.level", "--queries", "paths"])["costs"][0]
            .as_f64()
            .is_some_and(|cost| cost < 12.7)
    );
}

#[test]
fn a_bake_that_is_refused_names_the_cause_and_leaves_the_old_level() {
    let stray = format!("{ROOM}v 1000000 0 0\nf 1 2 9\n");
    let folder = Folder::with(&[
        ("room.obj", ROOM),
        ("stray.obj", &stray),
        ("old", "old"),
        ("lines", "1 2 3 4 5\n"),
    ]);
    folder.refuses(
        &["bake", "stray.obj", "-o", "old"],
        &["stray.obj:13", "vertex 9"],
    );
    folder.refuses(
        &["bake", "room.obj", "-o", "old", "--scale", "0.01"],
        &["room.obj", "scale"],
    );
    folder.refuses(
        &["bake", "room.obj", "-o", "old", "--bounds", "50,50,60,60"],
        &["bounds"],
    );
    folder.refuses(
        &["bake", "room.obj", "-o", "old", "--agent-height", "-1"],
        &["height"],
    );
    folder.refuses(&["bake", "room.obj", "-o", "room.obj"], &["input"]);
    folder.refuses(&["sight", "old", "--segments", "lines"], &["lines:1"]);
    assert_eq!(folder.read("old"), "old");
}

#[test]
fn every_command_that_bakes_a_mesh_shows_the_warnings_of_the_bake() {
    let room = format!("{ROOM}surf 0 1 0 1 1 2 3 4\n");
    let scenario = "seconds = 0.1\nlevel.file = 'room.obj'";
    let folder = Folder::with(&[("room.obj", &room), ("scenario.toml", scenario)]);
    for call in [
        &["bake", "room.obj", "-o", "room.level"][..],
        &["run", "scenario.toml", "--level", "room.obj"],
        &["run", "scenario.toml"],
        &["check", "."],
        &["test", ".", "--seeds", "2"],
    ] {
        let (status, _, err) = folder.call(call);
        assert!(
            status == 0 && err.matches("room.obj:13: free-form").count() == 1,
            "{call:?}: {err}"
        );
    }
}
