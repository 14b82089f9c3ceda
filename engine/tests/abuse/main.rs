//! A bad host, and forged files. The fuzz targets share these modules.
//!
//! `POPULACE_SEEDS=FROM..TO` runs other seeds, and says of each that fails why it does.

mod arena;
mod forge;
mod forged;
mod game;
mod limits;
mod meddling;
mod written;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use populace::*;

use forged::Change;
use game::Game;

fn each_seed(usual: impl Iterator<Item = u64>, mut test: impl FnMut(u64)) {
    let given = std::env::var("POPULACE_SEEDS").ok();
    let given: Option<Range<u64>> = given.and_then(|text| {
        text.split_once("..")
            .and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?))
    });
    let seeds: Vec<_> = given.map_or_else(|| usual.collect(), Iterator::collect);
    let fails = |&seed: &u64| {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| test(seed)))
            .inspect_err(|_| eprintln!("on seed {seed}"))
            .is_err()
    };
    assert_eq!(seeds.into_iter().filter(fails).collect::<Vec<_>>(), [0; 0]);
}

fn game(seed: u64) -> Game {
    Game::new(
        &Host::default(),
        &arena::levels()[0],
        arena::content(0),
        seed,
    )
    .unwrap()
}

/// Loads a save of `game` into its own world, and into one with other content and another level.
fn save_and_load(game: &mut Game) {
    let save = game.world.save(b"");
    let hash = game.world.hash();
    let loaded = game.world.load(&save).unwrap();
    loaded
        .tiles
        .iter()
        .for_each(|&tile| _ = game.world.add_tile(game.level.tile(tile).unwrap()).unwrap());
    assert!(loaded.exact && game.world.hash() == hash);
    let content = arena::content(game.random.usize(..arena::PATCHES.len()));
    let world = World::new(
        &Host::default(),
        &arena::levels()[1],
        content,
        &arena::settings(0),
    )
    .unwrap();
    let mut other = Game::of(world, &arena::levels()[1], 0);
    other.world.load(&save).unwrap();
    other.play(10);
    other.world.validate().unwrap();
}

#[test]
fn whatever_a_host_does_the_world_stays_sound_and_can_be_saved_and_replayed() {
    let mut seen = BTreeMap::<_, usize>::new();
    // On 122, a spawner replaces an object in the frame in which that would turn real. On 245, a passenger sets off.
    each_seed((0..24).chain([122, 245]), |seed| {
        let mut game = game(seed);
        game.spite = [0.01, 0.05, 0.3][(seed / 6 % 3) as usize];
        game.world.start_recording(50);
        for frame in 0..600 {
            game.frame().unwrap();
            game.world
                .validate()
                .unwrap_or_else(|error| panic!("after frame {frame}: {error}"));
            game.world
                .output()
                .events
                .iter()
                .for_each(|event| *seen.entry(event.kind.name()).or_default() += 1);
            while game.random.u8(..4) == 0 {
                let result = if seed % 3 == 0 && game.random.u8(..6) == 0 {
                    game.retouch()
                } else {
                    game.meddle()
                };
                game.world.validate().unwrap_or_else(|error| {
                    panic!("after {result:?} before frame {frame}: {error}")
                });
            }
            if game.random.u8(..150) == 0 {
                save_and_load(&mut game);
            }
        }
        game.play(1);
        let mut replay =
            Replay::open(game.world.take_recording().to_vec(), &Host::default()).unwrap();
        while replay.step().unwrap() {}
        assert_eq!(replay.world().hash(), game.world.hash());
    });
    for kind in [
        "target_chosen",
        "option_committed",
        "plan_started",
        "task_interrupted",
        "died",
        "mounted",
        "need_met",
    ] {
        assert!(
            seen.get(kind) > Some(&20),
            "there was too little to go wrong: {seen:?}"
        );
    }
}

#[test]
fn a_bad_row_changes_nothing_and_spoils_no_other() {
    each_seed(0..3, |seed| {
        let mut clean = game(seed);
        let mut dirty = game(seed);
        let [health, shot] = ["health", "shot"].map(|text| arena::content(0).name(text).unwrap());
        for frame in 0..200 {
            [&mut clean, &mut dirty].into_iter().for_each(Game::gather);
            let rows = &mut dirty.rows;
            let bad = [f32::NAN, f32::INFINITY, -1e9][frame % 3];
            let object = rows
                .poses
                .first()
                .map_or(ObjectId::NULL, |pose| pose.object);
            let stale = u64::MAX;
            let mut stimulus = Stimulus::new(shot, [20.0; 3]);
            stimulus.radius = bad;
            rows.viewers.insert(0, Viewer::new([bad; 3]));
            rows.poses.splice(
                ..0,
                [
                    Pose::new(object, [bad; 3], [1.0; 3]),
                    Pose::new(stale.into(), [0.0; 3], [1.0; 3]),
                ],
            );
            rows.outcomes
                .insert(0, Outcome::new(stale.into(), OutcomeKind::Failed));
            rows.answers.insert(0, RayAnswer::new(stale.into(), true));
            rows.path_answers
                .insert(0, PathAnswer::new(stale.into(), [bad; 8]));
            rows.facts.insert(0, FactValue::new(object, health, bad));
            rows.stimuli.splice(
                ..0,
                [
                    stimulus,
                    Stimulus::new(shot, [bad; 3]),
                    Stimulus::new(health, [0.0; 3]),
                ],
            );
            [&mut clean, &mut dirty]
                .into_iter()
                .for_each(|game| game.finish_frame().unwrap());
            assert_eq!(
                dirty.world.output().bad_rows.len(),
                clean.world.output().bad_rows.len() + 10
            );
            assert_eq!(dirty.world.hash(), clean.world.hash(), "frame {frame}");
        }
    });
}

#[test]
fn the_validator_names_what_is_broken_and_a_save_with_that_is_carried_over() {
    for (chunk, rule) in [
        ("presences.seats", "an agent index of its own"),
        ("agents.brains.alert", "this does not hold"),
    ] {
        let mut host = Host::default();
        let lines = Arc::new(Mutex::new(String::new()));
        let log = Arc::clone(&lines);
        host.log = Some(Arc::new(move |_, line: &str| {
            log.lock().unwrap().push_str(line)
        }));
        let mut game = Game::new(&host, &arena::levels()[0], arena::content(0), 0).unwrap();
        game.play(20);
        let mut save = forge::Forgery::of(&game.world.save(b""));
        save.chunks
            .iter_mut()
            .find(|it| it.0 == chunk)
            .unwrap()
            .2
            .fill(0xff);
        assert!(!game.world.load(&save.bytes()).unwrap().exact);
        let lines = lines.lock().unwrap();
        assert!(
            lines.contains(rule) && lines.contains("carried over"),
            "{lines}"
        );
    }
}

fn any_changes(seed: u64) -> (u8, Vec<Change>) {
    let mut random = Rng::with_seed(seed);
    let changes =
        (0..random.u8(1..3)).map(|_| (random.u16(..).into(), [(); 6].map(|()| random.u8(..))));
    (seed as u8, changes.collect())
}

/// Some must be refused and some played, or the changes never got past a checksum.
fn forge_each(seeds: Range<u64>, test: impl Fn(u8, &[Change]) -> bool) {
    let mut counts = [0; 2];
    each_seed(seeds, |seed| {
        let (which, changes) = any_changes(seed);
        counts[usize::from(test(which, &changes))] += 1;
    });
    assert!(counts[0] > 5 && counts[1] > 5, "{counts:?}");
}

#[test]
fn a_forged_save_is_refused_or_plays() {
    forge_each(0..2000, |which, changes| {
        forged::save(which, changes).is_ok()
    });
}

#[test]
fn a_forged_level_or_tile_is_refused_or_plays() {
    forge_each(0..1000, |which, changes| {
        forged::level(which, changes).is_ok()
    });
}

#[test]
fn a_forged_piece_is_refused_or_plays() {
    forge_each(0..300, |_, changes| forged::piece(changes).is_ok());
}

#[test]
fn a_piece_with_a_corner_that_is_no_number_is_refused() {
    let changes = [
        (24948, [110, 107, 0, 0, 0, 0]),
        (0, [0, 0, 109, 0, 0, 0]),
        (12032, [0, 0, 0, 0, 91, 0]),
        (196, [0, 0, 0, 0, 0, 0]),
        (221, [255, 115, 110, 105, 112, 101]),
        (29298, [98, 95, 97, 98, 108, 101]),
    ];
    assert!(
        forged::piece(&changes)
            .unwrap_err()
            .to_string()
            .contains("damaged")
    );
}

#[test]
fn a_forged_recording_is_refused_or_plays() {
    forge_each(0..60, |_, changes| forged::recording(changes).is_ok());
}

/// Some must be refused and some played.
fn misedit_each(seeds: Range<u64>, files: &[&str], test: fn(&[u8]) -> Result<(), Error>) {
    let mut counts = [0; 2];
    each_seed(seeds, |seed| {
        let file = files[seed as usize % files.len()].to_owned();
        let edited = (0..=seed % 2).fold(file, |text, nth| written::misedit(&text, 2 * seed + nth));
        counts[usize::from(test(edited.as_bytes()).is_ok())] += 1;
    });
    assert!(counts[0] > 5 && counts[1] > 5, "{counts:?}");
}

#[test]
fn content_with_slips_is_refused_or_plays() {
    misedit_each(
        0..100,
        &Vec::from_iter(Content::stock_sources().iter().map(Source::text)),
        written::content,
    );
}

#[test]
fn a_mesh_with_slips_is_refused_or_plays() {
    let files = [
        include_str!("yard.obj"),
        include_str!("yard.gltf"),
        include_str!("yard.toml"),
    ];
    misedit_each(0..300, &files, written::mesh);
}
