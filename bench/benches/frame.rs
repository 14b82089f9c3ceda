//! `World::step` in the scenario `open-world`, without the sandbox's own time.

use std::path::Path;
use std::time::{Duration, Instant};

use criterion::Criterion;
use populace::{Host, Level, PreparedLevel, Settings, World};
use populace_sandbox::{Overrides, Probe, Run, Scenario, Stage};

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
    let mut hashes = Vec::new();
    for threads in [1, 2] {
        let mut run = Run::new(&stage, &Host::with_threads(threads), Settings::lockstep()).unwrap();
        (0..600).for_each(|_| run.step(&mut ()).unwrap());
        hashes.push(run.world().hash());
        criterion.bench_function(&format!("frame/open-world/threads={threads}"), |bencher| {
            bencher.iter_custom(|frames| {
                let mut stopwatch = Stopwatch {
                    entered: Instant::now(),
                    total: Duration::ZERO,
                };
                (0..frames).for_each(|_| run.step(&mut stopwatch).unwrap());
                stopwatch.total
            });
        });
    }
    saves(&mut criterion, &stage);
    levels(&mut criterion, &stage);
    assert_eq!(hashes[0], hashes[1], "the threads changed the result");
    criterion.final_summary();
}
