//! `World::step` in the scenario `open-world`, without the sandbox's own time.

use std::path::Path;
use std::time::{Duration, Instant};

use criterion::Criterion;
use populace::Settings;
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

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let scenario = Scenario::open(Path::new("open-world")).unwrap();
    let stage = Stage::new(scenario, &Overrides::default(), 2, |_| {}).unwrap();
    let mut hashes = Vec::new();
    for threads in [1, 2] {
        let mut settings = Settings::lockstep();
        settings.threads = threads;
        let mut run = Run::new(&stage, settings).unwrap();
        (0..600).for_each(|_| run.step(&mut ()).unwrap());
        hashes.push(run.world().hash());
        criterion.bench_function(&format!("frame/open-world/threads={threads}"), |bencher| {
            bencher.iter_custom(|frames| {
                let mut stopwatch = Stopwatch { entered: Instant::now(), total: Duration::ZERO };
                (0..frames).for_each(|_| run.step(&mut stopwatch).unwrap());
                stopwatch.total
            });
        });
    }
    assert_eq!(hashes[0], hashes[1], "the threads changed the result");
    criterion.final_summary();
}
