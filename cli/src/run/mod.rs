//! `populace run`.

mod measure;
mod summary;
mod trace;

use std::path::{Path, PathBuf};

use populace::{Budget, Settings, Simd};
use populace_sandbox::{Error, FRAMES_PER_SECOND, Overrides, Run, Scenario, Stage};
use serde_json::json;

use crate::{Report, default_threads, progress};

#[derive(clap::Args, Default)]
pub(crate) struct Arguments {
    /// A built-in scenario or a TOML file [default: open-world]
    scenario: Option<PathBuf>,
    /// Name the built-in scenarios, and run nothing
    #[arg(long)]
    list: bool,
    /// Seconds to simulate, at 60 frames each [default: the scenario's]
    #[arg(long, value_parser = amount, allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// Seeds the generated world and every random stream [default: the scenario's]
    #[arg(long)]
    seed: Option<u64>,
    /// Threads, the main one included [default: the cores, up to 4]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// The instructions for kernels [default: auto]
    #[arg(long, value_parser = ["auto", "portable", "avx2", "avx512"])]
    simd: Option<String>,
    /// The meta tick's ceiling; with --lockstep, each millisecond stands for 2,048 objects [default: 1]
    #[arg(long, value_name = "MS", value_parser = positive, allow_negative_numbers = true)]
    budget_ms: Option<f64>,
    /// Count budgets in units and not in time, so that the hash is the same on every machine
    #[arg(long)]
    lockstep: bool,
    /// Dynamic objects; the static ones scale with them [default: the scenario's]
    #[arg(long, value_name = "COUNT")]
    population: Option<usize>,
    /// Play on this .map instead of the scenario's level
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// Metres for a cell of a map; its column is X and its row is Z [default: 4]
    #[arg(long, value_name = "METRES", value_parser = positive, allow_negative_numbers = true)]
    cell_size: Option<f64>,
    /// Write a JSON line for each event, and at each interval one for each dynamic object
    #[arg(long, value_name = "FILE.jsonl")]
    trace: Option<PathBuf>,
    /// The trace's interval [default: 10]
    #[arg(long, value_name = "SECONDS", requires = "trace", value_parser = positive, allow_negative_numbers = true)]
    trace_every: Option<f64>,
}

fn amount(text: &str) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| (0.0..=1e9).contains(number));
    number.ok_or("expected a number from 0 to 1000000000, such as 2.5".into())
}

fn positive(text: &str) -> Result<f64, String> {
    amount(text).ok().filter(|&number| number >= 1e-6).ok_or("expected a number above zero, such as 2.5".into())
}

fn frames(seconds: f64) -> u64 {
    (seconds * f64::from(FRAMES_PER_SECOND)).round() as u64
}

impl Arguments {
    fn budget_ms(&self) -> f64 {
        self.budget_ms.unwrap_or(1.0)
    }

    fn settings(&self) -> Result<Settings, Error> {
        let mut settings = if self.lockstep { Settings::lockstep() } else { Settings::default() };
        settings.threads = self.threads.map_or_else(default_threads, usize::from);
        settings.meta_budget = match settings.meta_budget {
            Budget::Units(units) => Budget::Units((f64::from(units) * self.budget_ms()).ceil() as u32),
            _ => Budget::Milliseconds(self.budget_ms() as f32),
        };
        if let Some(name) = self.simd.as_deref().filter(|&name| name != "auto") {
            settings.simd = Simd::available().find(|simd| simd.name() == name).ok_or_else(|| {
                let names = Simd::available().map(Simd::name).collect::<Vec<_>>().join(", ");
                Error::Request(format!("--simd {name}: this processor has only: {names}"))
            })?;
        }
        Ok(settings)
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<Report, Error> {
    if arguments.list {
        return list();
    }
    let default = Path::new(Scenario::names().next().expect("there is a default scenario"));
    let name = arguments.scenario.as_deref().unwrap_or(default);
    let (scenario, settings) = (Scenario::open(name)?, arguments.settings()?);
    let total = frames(arguments.seconds.unwrap_or(scenario.seconds().into()));
    let overrides = Overrides {
        seed: arguments.seed,
        population: arguments.population,
        level: arguments.level.clone(),
        cell_size: arguments.cell_size.map(|size| size as f32),
    };
    let stage = Stage::new(scenario, &overrides, settings.threads, progress::bar("Building the level"))?;
    let mut run = Run::new(&stage, settings.clone())?;

    let interval = frames(arguments.trace_every.unwrap_or(10.0)).max(1);
    let mut trace = arguments.trace.as_deref().map(|path| trace::Trace::create(path, interval)).transpose()?;
    let (mut measure, mut running) = (measure::Measure::default(), progress::bar("Running"));
    for frame in 0..=total {
        if frame > 0 {
            run.step(&mut measure)?;
        }
        measure.take_frame(run.world());
        trace.as_mut().map(|trace| trace.write(&stage, &run, frame)).transpose()?;
        running(frame as f32 / total as f32);
    }
    trace.map(trace::Trace::finish).transpose()?;

    let name = name.display().to_string();
    Ok(summary::Summary { name, stage: &stage, run: &run, settings, budget_ms: arguments.budget_ms(), measure }
        .report())
}

fn list() -> Result<Report, Error> {
    let line = |name| Ok(format!("{name:12} {}\n", Scenario::open(Path::new(name))?.about()));
    let text = Scenario::names().map(line).collect::<Result<_, Error>>()?;
    Ok(Report { text, json: json!({ "scenarios": Scenario::names().collect::<Vec<_>>() }), passed: true })
}
