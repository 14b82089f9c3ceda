//! What each release stored, and what was written against it, still opens and runs.

use std::fs;

use populace::{Content, Host, Input, Level, Replay, Settings, Source, World};

use crate::Folder;

#[expect(dead_code, reason = "it is a whole program")]
#[rustfmt::skip]
#[path = "../../../releases/0.1/game.rs"]
mod game;

const FIRST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../releases/0.1");

fn path(name: &str) -> String {
    format!("{FIRST}/{name}")
}

fn read(name: &str) -> Vec<u8> {
    fs::read(path(name)).unwrap()
}

/// The content of the C game, and then `patch`.
fn content(patch: &str) -> Content {
    let source = |name| {
        Source::new(
            name,
            String::from_utf8(read(&format!("content/{name}"))).unwrap(),
        )
    };
    let sources = [
        source("farm.toml"),
        source("party.toml"),
        source("watch.toml"),
        Source::new("patch", patch),
    ];
    Content::parse_with_stock(&sources).unwrap()
}

fn all_held(summary: &serde_json::Value) -> bool {
    let expectations = summary["expectations"].as_array().unwrap();
    expectations.len() == 3
        && expectations
            .iter()
            .all(|expectation| expectation["held"] == true)
}

#[test]
fn the_rust_game_plays_and_its_recording_makes_a_report() {
    let folder = Folder::with(&[]);
    game::play(folder.0.path()).unwrap();
    folder.json(&["replay", "game.recording", "--report", "game.html"]);
    assert!(folder.read("game.html").contains("</html>"));
    // The fourth object, as an explanation and as a trace spell its id.
    for id in ["3v1", "4294967299"] {
        let (_, out, err) = folder.call(&["explain", "game.recording", "--npc", id, "--at", "1"]);
        assert!(out.contains("ring_bell"), "{out}{err}");
    }
}

#[test]
fn the_project_is_checked_and_runs_on_its_level_its_piece_and_its_mesh() {
    let folder = Folder::with(&[]);
    let scenario = path("scenario.toml");
    assert_eq!(
        folder.json(&["check", FIRST])["problems"],
        serde_json::json!([])
    );
    folder.json(&["bake", &path("yard.piece"), "-o", "joined.level"]);
    folder.json(&[
        "bake",
        &path("yard.obj"),
        "--markers",
        &path("markers.toml"),
        "-o",
        "baked.level",
    ]);
    for level in [&path("yard.level"), "joined.level", "baked.level"] {
        assert!(
            all_held(&folder.json(&["run", &scenario, "--lockstep", "--level", level])),
            "{level}"
        );
    }
}

#[test]
fn the_save_of_the_command_goes_on() {
    let arguments = [
        "run",
        &path("scenario.toml"),
        "--lockstep",
        "--validate",
        "--load",
        &path("run.save"),
    ];
    assert!(all_held(&Folder::with(&[]).json(&arguments)));
}

/// The patch forces the way of loading that each later release takes.
#[test]
fn the_save_of_the_game_keeps_its_objects_with_and_without_a_patch_and_takes_its_tile() {
    let level = Level::from_bytes(&read("yard.level")).unwrap();
    for patch in ["", "facts.muddy = false"] {
        let mut world = World::new(
            &Host::default(),
            &level,
            &content(patch),
            &Settings::lockstep(),
        )
        .unwrap();
        let loaded = world.load(&read("game.save")).unwrap();
        assert!(patch.is_empty() || !loaded.exact);
        let objects: Vec<_> = world
            .objects()
            .map(|id| world.object(id).unwrap())
            .map(|object| (object.user_data, object.leader))
            .collect();
        let player = loaded.own_bodies[0];
        let roles = Vec::from_iter(objects.iter().map(|object| object.0));
        assert_eq!(
            (loaded.own_bodies.len(), roles, objects[1].1),
            (1, vec![1, 2, 3, 4], player)
        );
        let [x, _, z] = world.object(player).unwrap().position;
        assert_eq!([x.round(), z.round()], [20.0, 30.0]);
        world.step(&Input::new(0.1)).unwrap();
        world.validate().unwrap();
    }
    let mut world = World::new(
        &Host::default(),
        &level.without_tiles(),
        &content(""),
        &Settings::lockstep(),
    )
    .unwrap();
    assert!(world.add_tile(&read("yard.tile")).unwrap());
}

#[test]
fn the_recording_plays_to_its_end() {
    let mut replay = Replay::open(read("game.recording"), &Host::default()).unwrap();
    let mut frames = 0;
    assert_eq!(replay.world().objects().count(), 4);
    while replay.step().unwrap() {
        frames += 1;
    }
    assert_eq!((frames, replay.release()), (900, "0.1.0"));
}

/// With other content in the opening, the load is not exact and the run goes another way, as in a later release.
#[test]
fn a_recording_of_another_release_plays_to_its_end_unchecked() {
    let replace = |bytes: &mut [u8], old: &[u8], new: &[u8]| {
        let at = bytes
            .windows(old.len())
            .position(|window| window == old)
            .unwrap();
        bytes[at..][..new.len()].copy_from_slice(new);
    };
    for (release, status) in [(env!("CARGO_PKG_VERSION"), 1), ("0.0.1", 0)] {
        let folder = Folder::with(&[]);
        let mut bytes = read("game.recording");
        let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let (header, opening) = bytes[20..28 + length].split_at_mut(8);
        replace(opening, b"0.1.0", release.as_bytes());
        replace(opening, b"blasts = 3", b"blasts = 2");
        header.copy_from_slice(&populace_core::hash_bytes(opening, 0).to_le_bytes());
        fs::write(folder.0.path().join("other"), bytes).unwrap();
        let (found, out, err) = folder.call(&["replay", "other"]);
        assert_eq!(found, status, "{out}{err}");
        assert_eq!(
            out.contains("frame 900,") && out.contains("Populace 0.0.1 recorded it"),
            status == 0,
            "{out}"
        );
    }
}
