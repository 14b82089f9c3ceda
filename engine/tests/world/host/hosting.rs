//! Living by the host's rules: its space, its jobs, its log and its profiler.

use std::ffi::CStr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use populace::*;

use crate::game::*;

type Turn = fn([f32; 3]) -> [f32; 3];

/// Plays a fight in `space`, which `turn` takes a direction of ours to. Gives the hash, and every vector of output.
/// Bodies move in steps of 1/64 m, so that each space can say exactly where they are.
fn fight_in(space: Space, turn: Turn) -> (u64, Vec<[f32; 3]>, Vec<[f32; 3]>) {
    let scale = space.units_per_metre as f32;
    let point =
        |ours: [f32; 3]| [0, 1, 2].map(|axis| turn(ours)[axis] * scale + space.origin[axis] as f32);
    let mut host = Host::default();
    let mut level = LevelBuilder::new();
    host.space = space;
    (0..60).for_each(|node| {
        _ = level.add_node(point([
            node as f32 * 4.0,
            node as f32 / 4.0,
            node as f32 * 3.0,
        ]))
    });
    (0..59).for_each(|node| level.add_way(node, node + 1, &Way::new(&["road"], 0.5 * scale)));
    level.add_cover(point([12.0, 0.75, 9.0]), turn([4.0, 0.0, 3.0]));
    level.add_static(
        NewStatic::new("inn")
            .label("table")
            .slot(point([8.0, 1.0, 7.0]), turn([0.0, 0.0, 1.0])),
    );
    let level = level.build(&host, |_| {}).unwrap();
    let mut world = World::new(&host, &level, &Content::stock(), &Settings::lockstep()).unwrap();
    let mut points = world
        .route(&Travel::default(), point([0.0; 3]), point([8.0, 0.5, 6.0]))
        .unwrap()
        .unwrap()
        .points;
    let [guard, _, villager] =
        [("guard", 0.0), ("player", 7.0), ("villager", 40.0)].map(|(name, node)| {
            let new = if name == "player" {
                NewObject::player
            } else {
                NewObject::new
            };
            let mut object = new(name, point([node * 4.0, node / 4.0, node * 3.0]));
            object.facing = turn([4.0, 0.0, 3.0]);
            world.create(&object).unwrap()
        });

    let mut directions = Vec::new();
    for frame in 0..300 {
        let along = frame.min(192) as f32 / 64.0;
        let mut input = Input::new(STEP);
        let viewers = [Viewer::new(point([0.0; 3]))];
        let poses = [Pose::new(
            guard,
            point([along * 4.0, along / 4.0, along * 3.0]),
            turn([4.0, 0.0, 3.0]),
        )];
        input.viewers = &viewers;
        input.poses = &poses[..frame.min(1)];
        let answers: Vec<_> = world
            .output()
            .rays
            .iter()
            .map(|ray| RayAnswer::new(ray.ticket, true))
            .collect();
        input.ray_answers = &answers;
        let output = world.step(&input).unwrap();
        let intent = output.intents[0];
        let bulk = output.bulk[0];
        points.extend([
            intent.look,
            intent.aim,
            intent.stop_position,
            intent.corners[3],
            bulk.position,
        ]);
        points.extend(
            output
                .rays
                .iter()
                .flat_map(|ray| [ray.from, ray.to])
                .chain(output.commands.iter().map(|c| c.position)),
        );
        directions.extend([
            intent.facing,
            intent.stop_facing,
            intent.velocity.map(|axis| axis / scale),
            bulk.facing,
        ]);
        directions.extend(output.commands.iter().map(|command| command.facing));
        points.push(world.object(villager).unwrap().position);
    }
    assert_eq!(
        world.content().text(world.object(guard).unwrap().doing),
        "shoot"
    );
    let from_origin =
        |point: [f32; 3]| [0, 1, 2].map(|axis| (point[axis] - space.origin[axis] as f32) / scale);
    (
        world.hash(),
        points.into_iter().map(from_origin).collect(),
        directions,
    )
}

#[test]
fn a_world_in_another_space_is_the_same_world() {
    let (hash, points, directions) = fight_in(Space::default(), |ours| ours);
    let spaces: [(_, Turn); 5] = [
        (Space::new(100.0, Up::Z, true), |[x, y, z]| [x, z, y]),
        (Space::new(1.0, Up::Y, true), |[x, y, z]| [x, y, -z]),
        (Space::new(2.0, Up::Z, false), |[x, y, z]| [x, -z, y]),
        (
            Space::with_axes(1.0, [Axis::MinusX, Axis::PlusY, Axis::PlusZ]),
            |[x, y, z]| [-x, y, z],
        ),
        (
            Space::with_axes(4.0, [Axis::PlusY, Axis::MinusZ, Axis::MinusX]),
            |[x, y, z]| [-z, x, -y],
        ),
    ];
    for (mut space, turn) in spaces {
        space.origin = [512.0, -64.0, 8.0];
        let theirs = fight_in(space, turn);
        assert_eq!(theirs.0, hash, "{space:?}");
        for (ours, theirs) in points
            .iter()
            .zip(theirs.1)
            .chain(directions.iter().zip(theirs.2))
        {
            assert!(
                (0..3).all(|axis| (turn(*ours)[axis] - theirs[axis]).abs() < 1e-3),
                "{ours:?} {theirs:?} {space:?}"
            );
        }
    }
}

/// A crowd that is large enough for its batches to be shared.
fn crowd(host: &Host) -> World {
    crowd_of(900, host).world
}

fn crowd_of(count: usize, host: &Host) -> Game {
    let mut game = Game::on(
        host,
        street(),
        "[presence]\nreal_cap = 900\nspawns_at_once = 900",
        &Settings::lockstep(),
    );
    (0..count).for_each(|nth| {
        _ = game.create(
            if nth % 3 == 0 { "guard" } else { "villager" },
            nth as f32 / 12.0,
        )
    });
    game
}

fn hash_after_a_second(mut world: World, in_background: bool) -> u64 {
    let mut input = Input::new(STEP);
    let viewers = [Viewer::new([0.0; 3])];
    input.viewers = &viewers;
    for _ in 0..60 {
        if in_background {
            let (back, result) = world.start_step(&input).finish();
            world = result.map(|()| back).unwrap();
        } else {
            world.step(&input).unwrap();
        }
    }
    assert_eq!(world.output().intents.len(), 900);
    world.hash()
}

#[test]
fn the_hosts_jobs_may_run_at_once_on_other_threads_late_or_never() {
    let expected = hash_after_a_second(crowd(&Host::default()), false);
    let late = Arc::new(Mutex::new(Vec::new()));
    let shelf = Arc::clone(&late);
    // It never runs the first job, which is the whole frame of an overlapped step, and runs all others at once.
    let first = Arc::new(Mutex::new(None));
    let held = Arc::clone(&first);
    let first_late = move |job: Job| {
        let mut first = held.lock().unwrap();
        if first.is_none() {
            return *first = Some(job);
        }
        drop(first);
        job.run();
    };
    let mut host = Host::with_threads(3);
    host.executor = Some(Arc::new(first_late));
    let world = crowd(&host);
    // Making the world has had jobs of its own.
    *first.lock().unwrap() = None;
    assert_eq!(hash_after_a_second(world, true), expected);
    let executors: [Arc<dyn Executor>; 4] = [
        Arc::new(Job::run),
        Arc::new(|job: Job| drop(std::thread::spawn(|| job.run()))),
        Arc::new(move |job| shelf.lock().unwrap().push(job)),
        Arc::new(drop::<Job>),
    ];
    for executor in executors.map(Some).into_iter().chain([None]) {
        let mut host = Host::with_threads(3);
        host.executor = executor;
        assert_eq!(
            [false, true].map(|in_background| hash_after_a_second(crowd(&host), in_background)),
            [expected; 2]
        );
    }
    let late = std::mem::take(&mut *late.lock().unwrap());
    assert!(
        (5..12).contains(&late.len()),
        "each helper is asked for once"
    );
    late.into_iter().for_each(Job::run);
}

#[test]
fn short_steps_are_tried_both_shared_and_alone_and_a_large_crowd_is_always_shared() {
    // For each step, whether it has asked the host for help.
    let steps = |count: usize| {
        let asked = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&asked);
        let mut host = Host::with_threads(2);
        host.executor = Some(Arc::new(move |job: Job| {
            flag.store(true, Ordering::Relaxed);
            job.run();
        }));
        let mut game = crowd_of(count, &host);
        game.viewers = vec![[0.0; 3]];
        let step = move || {
            game.play(STEP);
            assert_eq!(game.world.stats().real, count);
            asked.swap(false, Ordering::Relaxed)
        };
        std::iter::repeat_with(step).skip(10)
    };
    let mut few = steps(80).take(10_000);
    assert!(few.any(|is_shared| is_shared));
    assert!(few.any(|is_shared| !is_shared));
    assert!(few.any(|is_shared| is_shared));
    assert!(steps(450).take(500).all(|is_shared| is_shared));
}

#[test]
fn a_started_step_ends_on_another_thread_and_bad_input_gives_the_world_back() {
    let stepping = crowd(&Host::with_threads(2)).start_step(&Input::new(STEP));
    while !stepping.is_done() {
        std::thread::yield_now();
    }
    let (world, result) = stepping.finish().0.start_step(&Input::new(-1.0)).finish();
    assert!(result.is_err() && world.stats().frames == 1);
    assert!(
        !crowd(&Host::default())
            .start_step(&Input::new(STEP))
            .is_done()
    );
}

#[derive(Default)]
struct Notes(Mutex<(Vec<&'static CStr>, u64, Vec<Plot>)>);

type Plot = (&'static CStr, f64);

impl Profiler for Notes {
    fn begin(&self, name: &'static CStr) -> u64 {
        let (names, depth, _) = &mut *self.0.lock().unwrap();
        names.push(name);
        *depth += 1;
        *depth
    }

    fn end(&self, zone: u64) {
        let depth = &mut self.0.lock().unwrap().1;
        assert_eq!(std::mem::replace(depth, zone - 1), zone);
    }

    fn plot(&self, name: &'static CStr, value: f64) {
        self.0.lock().unwrap().2.push((name, value));
    }
}

#[test]
fn the_hosts_profiler_gets_nested_zones_and_plots() {
    let mut host = Host::default();
    let notes = Arc::new(Notes::default());
    host.profiler = Some(notes.clone());
    hash_after_a_second(crowd(&host), false);
    let (names, depth, plots) = &*notes.0.lock().unwrap();
    assert!(
        [
            c"World::step",
            c"Input",
            c"Sense",
            c"lead",
            c"meta tick",
            c"Output"
        ]
        .iter()
        .all(|name| names.contains(name))
    );
    assert!(*depth == 0 && plots.contains(&(c"Populace: real objects", 900.0)));
}

#[test]
fn a_fault_that_recurs_in_each_frame_is_logged_every_ten_seconds() {
    let mut host = Host::default();
    let lines = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&lines);
    host.log = Some(Arc::new(move |_, line: &str| {
        log.lock().unwrap().push(line.to_owned())
    }));
    let mut game = Game::on(&host, street(), "", &Settings::lockstep());
    game.viewers.push([f32::NAN; 3]);
    game.play(15.0);
    let expected = [1, 601].map(|frame| {
        format!("frame {frame}: row 1 of Viewers was skipped: a number is not finite")
    });
    assert_eq!(*lines.lock().unwrap(), expected);
}
