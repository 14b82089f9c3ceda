//! Hosts that are written in C.

#![cfg(unix)]

use std::path::Path;

use populace::*;

mod compile;

use compile::{FOLDER, compile, run};

fn output_of(source: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    run(&mut compile(&folder, &Path::new(FOLDER).join(source)))
}

/// The game of `c/game.h`, in Rust.
fn hash_in_rust(seed: u64) -> u64 {
    let host = Host::default();
    let content = Content::stock();
    let mut level = LevelBuilder::new();
    (0..40).for_each(|node| _ = level.add_node([node as f32 * 5.0, 0.0, 0.0]));
    (0..39).for_each(|node| level.add_link(node, node + 1));
    level.add_static(
        NewStatic::new("inn")
            .label("table")
            .slot([10.0, 0.0, 1.0], [0.0, 0.0, 1.0])
            .entry([9.0, 0.0, 1.0]),
    );
    level.add_cover([15.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
    let mut settings = Settings::lockstep();
    settings.seed = seed;
    let mut world = World::new(
        &host,
        &level.build(&host, |_| {}).unwrap(),
        &content,
        &settings,
    )
    .unwrap();
    let [guard, ..] = [("guard", 0.0), ("villager", 20.0), ("villager", 150.0)]
        .map(|(name, x)| world.create(&NewObject::new(name, [x, 0.0, 0.0])).unwrap());
    world
        .create(&NewObject::player("player", [35.0, 0.0, 0.0]))
        .unwrap();

    let mut bodies = Vec::<Pose>::new();
    let mut outcomes = Vec::new();
    let mut answers = Vec::new();
    let viewers = [Viewer::new([0.0; 3])];
    for frame in 0..600 {
        let mut input = Input::new(1.0 / 64.0);
        let facts = [FactValue::new(
            guard,
            content.name("health").unwrap(),
            frame as f32,
        )];
        input.viewers = &viewers;
        input.poses = &bodies;
        input.outcomes = &outcomes;
        input.ray_answers = &answers;
        input.facts = &facts;
        input.hour = (frame == 100).then_some(20.0);
        input.day_seconds = (frame == 200).then_some(60.0);
        let output = world.step(&input).unwrap();
        let spawns = output
            .commands
            .iter()
            .filter(|command| command.kind == CommandKind::Spawn);
        bodies.extend(spawns.map(|spawn| Pose::new(spawn.object, spawn.position, spawn.facing)));
        let aimed = output.commands.iter().filter(|command| {
            command.kind == CommandKind::StartAction && !command.target.is_null()
        });
        outcomes = aimed
            .map(|command| Outcome::new(command.id, OutcomeKind::Done))
            .collect();
        answers = output
            .rays
            .iter()
            .map(|ray| RayAnswer::new(ray.ticket, true))
            .collect();
        for intent in output.intents {
            let body = bodies
                .iter_mut()
                .find(|body| body.object == intent.object)
                .unwrap();
            (0..3).for_each(|axis| body.position[axis] += intent.velocity[axis] / 64.0);
            body.facing = intent.facing;
        }
    }
    assert_eq!(
        world
            .fact(guard, content.name("in_cover").unwrap())
            .unwrap(),
        1.0
    );
    world.hash()
}

#[test]
fn a_c_host_gets_the_hashes_of_a_rust_host_alone_and_on_two_threads_at_once() {
    let one = hash_in_rust(1);
    let two = hash_in_rust(2);
    assert_ne!(one, two);
    assert_eq!(
        output_of("tests/c/two_worlds.c"),
        format!("{one:016x} {two:016x}\n").repeat(2)
    );
}

#[test]
fn the_float_mode_of_a_c_host_changes_nothing_and_is_given_back() {
    assert_eq!(output_of("tests/c/float_mode.c"), "ok\n");
}

/// The limits are those of the table in `docs/integration.md`.
#[test]
fn each_kind_of_call_takes_no_more_stack_than_the_manual_says() {
    let output = output_of("tests/stack.c");
    assert_eq!(output.lines().count(), 12);
    for (calls, bytes) in output.lines().map(|line| line.split_once(' ').unwrap()) {
        let most = match calls {
            "step" | "questions" | "save" => 32_000,
            "deep_content" => 256_000,
            _ => 64_000,
        };
        assert!((1000..most).contains(&bytes.parse().unwrap()), "{output}");
    }
}

#[test]
fn misuse_is_refused_and_changes_nothing() {
    assert_eq!(output_of("tests/c/misuse.c"), "ok\n");
}

#[test]
fn a_c_host_can_take_charge_save_record_and_read_everything() {
    assert_eq!(output_of("tests/c/tour.c"), "ok\n");
}

#[test]
fn a_c_host_can_bake_stream_ask_and_find_its_own_paths() {
    assert_eq!(output_of("tests/c/ground.c"), "ok\n");
}

#[test]
fn a_c_host_can_reload_send_stimuli_and_read_why() {
    assert_eq!(output_of("tests/c/brain.c"), "ok\n");
}

#[test]
fn c_reaches_alertness_volumes_posts_and_position_queries() {
    assert_eq!(output_of("tests/c/tactics.c"), "ok\n");
}

#[test]
fn c_reaches_spawners_parents_quests_and_skips() {
    assert_eq!(output_of("tests/c/society.c"), "ok\n");
}

#[test]
fn c_reaches_orders_objectives_and_relations() {
    assert_eq!(output_of("tests/c/squads.c"), "ok\n");
}

#[test]
fn a_panic_stops_one_world_and_no_other() {
    assert!(output_of("tests/c/panic.c").ends_with("the host asked for this\nok\n"));
}

#[test]
fn the_manual_shows_the_minimal_example_whole_and_it_runs() {
    let read = |path: &str| std::fs::read_to_string(format!("{FOLDER}/{path}")).unwrap();
    assert!(
        read("examples/minimal.c").lines().count() < 100
            && read("../docs/integration.md").contains(&read("examples/minimal.c"))
    );
    assert!(output_of("examples/minimal.c").contains("starts to eat"));
}

/// It includes the header that lies beside it.
#[test]
fn the_game_of_the_first_release_builds_with_its_own_header_and_plays() {
    let folder = tempfile::tempdir().unwrap();
    let release = Path::new(FOLDER).join("../releases/0.1");
    assert!(release.join("populace.h").exists());
    let output = run(compile(&folder, &release.join("game.c"))
        .arg(&release)
        .arg(folder.path()));
    assert!(output.contains("ok: the stored save went on"), "{output}");
}

#[test]
fn c_reaches_the_party() {
    assert_eq!(output_of("tests/c/party.c"), "ok\n");
}

#[test]
fn c_reaches_debug_drawing() {
    assert_eq!(output_of("tests/c/draw.c"), "ok\n");
}
