//! `World::step` in the scenario `open-world`, without the sandbox's own time.

use std::hint::black_box;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use criterion::Criterion;
use populace::{Host, Level, PreparedLevel, Settings, Source, World};
use populace_sandbox::{Overrides, Probe, Run, Scenario, Stage};

/// Content that makes 2,000 NPCs of the open world real.
const CROWDED: &str = "content = 'presence = { real_cap = 2000, real_range = 600, bulk_range = 800, spawns_at_once = 240 }'";

struct Stopwatch {
    entered: Instant,
    total: Duration,
}

impl Probe for Stopwatch {
    fn enter(&mut self) {
        self.entered = Instant::now();
    }

    fn leave(&mut self) {
        self.total += self.entered.elapsed();
    }
}

/// The time that the library takes for the next `frames` of `run`.
fn time_frames(run: &mut Run<'_>, frames: u64) -> Duration {
    let mut stopwatch = Stopwatch {
        entered: Instant::now(),
        total: Duration::ZERO,
    };
    (0..frames).for_each(|_| run.step(&mut stopwatch).unwrap());
    stopwatch.total
}

/// Prints how many times as fast two threads are as one, for each ten seconds of play. Two worlds play the same
/// frames in turn, half a second each, so a change in the machine's speed falls on both.
fn compare_threads(name: &str, stage: &Stage) {
    let start =
        |threads| Run::new(stage, &Host::with_threads(threads), Settings::lockstep()).unwrap();
    let mut runs = [1, 2].map(start);
    runs.iter_mut().for_each(|run| _ = time_frames(run, 600));
    for _ in 0..10 {
        let mut totals = [Duration::ZERO; 2];
        for turn in 0..40 {
            totals[turn % 2] += time_frames(&mut runs[turn % 2], 30);
        }
        let ratio = totals[0].div_duration_f64(totals[1]);
        let latency = latency_between_cores();
        let cores = whole_cores();
        println!(
            "threads/{name}: two are {ratio:.2} times as fast as one, on {cores:.1} cores that are {latency:?} apart"
        );
    }
}

/// How many times as much arithmetic two threads do as one. A virtual machine's two cores can be the two threads of a single core.
fn whole_cores() -> f64 {
    let work = || {
        let mut lanes = [1_u64, 2, 3, 4, 5, 6, 7, 8];
        for _ in 0..4_000_000 {
            lanes = black_box(lanes).map(|lane| lane.wrapping_mul(lane) ^ lane >> 7);
        }
    };
    let start = Instant::now();
    work();
    let alone = start.elapsed();
    std::thread::scope(|scope| {
        scope.spawn(work);
        work();
    });
    2.0 * alone.div_duration_f64(start.elapsed() - alone)
}

/// How long a write takes to reach another thread. A virtual machine's cores can be moved to parts of the processor that share no cache.
fn latency_between_cores() -> Duration {
    const TRIPS: u32 = 20_000;
    let count = AtomicU32::new(0);
    let answer = |side: u32| {
        for trip in 0..TRIPS {
            while count.load(Ordering::Acquire) != 2 * trip + side {
                std::hint::spin_loop();
            }
            count.store(2 * trip + side + 1, Ordering::Release);
        }
    };
    let start = Instant::now();
    std::thread::scope(|scope| {
        scope.spawn(|| answer(1));
        answer(0);
    });
    start.elapsed() / (2 * TRIPS)
}

/// Saving and loading, a minute into the run.
fn saves(criterion: &mut Criterion, stage: &Stage) {
    let mut run = Run::new(stage, &Host::default(), Settings::lockstep()).unwrap();
    (0..3600).for_each(|_| run.step(&mut ()).unwrap());
    let save = run.world().save(&[]);
    let mut other = World::new(
        &Host::default(),
        &stage.level,
        &stage.content,
        &Settings::lockstep(),
    )
    .unwrap();
    println!("A save of the open world has {} bytes.", save.len());
    criterion.bench_function("save/write", |bencher| {
        bencher.iter(|| run.world().save(&[]))
    });
    criterion.bench_function("save/load", |bencher| {
        bencher.iter(|| other.load(&save).unwrap())
    });
    criterion.bench_function("save/hash", |bencher| bencher.iter(|| run.world().hash()));
    other.load(&save).unwrap();
    assert_eq!(
        other.hash(),
        run.world().hash(),
        "the load changed the world"
    );
}

/// Reading the level, making a world of it, and giving a running world a level.
fn levels(criterion: &mut Criterion, stage: &Stage) {
    let bytes = stage.level.to_bytes();
    let host = Host::default();
    let mut group = criterion.benchmark_group("level");
    println!("The level of the open world has {} bytes.", bytes.len());
    let new_world =
        || World::new(&host, &stage.level, &stage.content, &Settings::lockstep()).unwrap();
    group.sample_size(10).bench_function("read", |bencher| {
        bencher.iter(|| Level::from_bytes(&bytes).unwrap())
    });
    group.bench_function("new world", |bencher| bencher.iter(new_world));
    let mut run = Run::new(stage, &host, Settings::lockstep()).unwrap();
    let mut world = new_world();
    (0..1200).for_each(|_| run.step(&mut ()).unwrap());
    world.load(&run.save()).unwrap();
    let prepare = || PreparedLevel::new(&host, &stage.level, &stage.content).unwrap();
    group.bench_function("swap", |bencher| {
        bencher.iter_batched(
            prepare,
            |level| assert_eq!(world.swap_level(level).unwrap(), []),
            criterion::BatchSize::PerIteration,
        );
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let scenario = Scenario::open(Path::new("open-world")).unwrap();
    let stage = Stage::new(scenario, &Overrides::default(), 2, |_| {}).unwrap();
    if std::env::args().any(|argument| argument == "threads/") {
        compare_threads("200 real", &stage);
        let text = format!("{CROWDED}\n{}", Scenario::text_of("open-world").unwrap());
        let scenario = Scenario::parse(Source::new("crowded", text), Path::new("")).unwrap();
        let crowded = Stage::new(scenario, &Overrides::default(), 2, |_| {}).unwrap();
        return compare_threads("2,000 real", &crowded);
    }
    let mut hashes = Vec::new();
    for threads in [1, 2] {
        let mut run = Run::new(&stage, &Host::with_threads(threads), Settings::lockstep()).unwrap();
        (0..600).for_each(|_| run.step(&mut ()).unwrap());
        hashes.push(run.world().hash());
        criterion.bench_function(&format!("frame/open-world/threads={threads}"), |bencher| {
            bencher.iter_custom(|frames| time_frames(&mut run, frames));
        });
    }
    saves(&mut criterion, &stage);
    levels(&mut criterion, &stage);
    assert_eq!(hashes[0], hashes[1], "the threads changed the result");
    criterion.final_summary();
}
