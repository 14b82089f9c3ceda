//! `populace run`.

mod measure;
mod summary;
mod trace;
mod watch;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use populace::{Budget, Settings};
use populace_sandbox::{Error, FRAMES_PER_SECOND, Overrides, Run, Scenario};
use serde_json::json;

use crate::files::{self, Replacement, in_file};
use crate::machine::Machine;
use crate::report::{self, Collector, Moment};
use crate::stopwatch::Stopwatch;
use crate::{Report, progress};

#[derive(clap::Args, Default)]
pub(crate) struct Arguments {
    /// A built-in scenario, a TOML file, or a folder with a scenario.toml [default: open-world]
    scenario: Option<PathBuf>,
    /// Name the built-in scenarios, and run nothing
    #[arg(long)]
    list: bool,
    /// Run at real speed, reload content on each save, and print what NPCs start to do; until Ctrl-C or --seconds
    #[arg(long)]
    watch: bool,
    /// Seconds to simulate, counted from the scenario's start, at 60 frames each [default: the scenario's]
    #[arg(long, value_parser = amount, allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// Seeds the generated world and every random stream [default: the scenario's]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    machine: Machine,
    /// The meta tick's ceiling; with --lockstep, each millisecond stands for 2,048 objects [default: 1]
    #[arg(long, value_name = "MS", value_parser = positive, allow_negative_numbers = true)]
    budget_ms: Option<f64>,
    /// Count budgets in units and not in time, so that the hash is the same on every machine
    #[arg(long)]
    lockstep: bool,
    /// Dynamic objects; the static ones scale with them [default: the scenario's]
    #[arg(long, value_name = "COUNT")]
    population: Option<usize>,
    /// Play on this .map, baked level or mesh instead of the scenario's level
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// Metres for a cell of a map; its column is X and its row is Z [default: 4]
    #[arg(long, value_name = "METRES", value_parser = positive, allow_negative_numbers = true)]
    cell_size: Option<f64>,
    /// Save the world and the sandbox at the end
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on from a save; the seed, the level and the population default to its own
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Record all input, for `populace replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Frames from one hash in the recording to the next, or 0 for none [default: 1]
    #[arg(long, value_name = "FRAMES", requires = "record")]
    check_every: Option<u32>,
    /// Write a JSON line for each event, and at each interval one for each dynamic object
    #[arg(long, value_name = "FILE.jsonl")]
    trace: Option<PathBuf>,
    /// Check the world's invariants after every frame
    #[arg(long)]
    validate: bool,
    /// List what no designer would want, such as NPCs that are stuck, idle or inside a wall
    #[arg(long)]
    anomalies: bool,
    /// Time each phase of the frame, and the share of it that only one thread can work on
    #[arg(long, conflicts_with = "report")]
    phases: bool,
    /// The trace's interval [default: 10]
    #[arg(long, value_name = "SECONDS", requires = "trace", value_parser = positive, allow_negative_numbers = true)]
    trace_every: Option<f64>,
    #[command(flatten)]
    report: report::Arguments,
}

pub(crate) fn amount(text: &str) -> Result<f64, String> {
    let number = text
        .parse()
        .ok()
        .filter(|number| (0.0..=1e9).contains(number));
    number.ok_or("expected a number from 0 to 1000000000, such as 2.5".into())
}

pub(crate) fn positive(text: &str) -> Result<f64, String> {
    amount(text)
        .ok()
        .filter(|&number| number >= 1e-6)
        .ok_or("expected a number above zero, such as 2.5".into())
}

pub(crate) fn frames(seconds: f64) -> u64 {
    (seconds * f64::from(FRAMES_PER_SECOND)).round() as u64
}

impl Arguments {
    fn budget_ms(&self) -> f64 {
        self.budget_ms.unwrap_or(1.0)
    }

    fn settings(&self) -> Settings {
        let mut settings = if self.lockstep {
            Settings::lockstep()
        } else {
            Settings::default()
        };

        settings.meta_budget = match settings.meta_budget {
            Budget::Units(units) => {
                Budget::Units((f64::from(units) * self.budget_ms()).ceil() as u32)
            }
            _ => Budget::Milliseconds(self.budget_ms() as f32),
        };
        settings
    }
}

/// If standard output `is_json`, a watch prints to standard error.
pub(crate) fn run(arguments: &Arguments, is_json: bool) -> Result<Report, Error> {
    if arguments.list {
        return list();
    }
    check_paths(arguments)?;
    let default = Path::new(
        Scenario::names()
            .next()
            .expect("there is a default scenario"),
    );
    let name = arguments.scenario.as_deref().unwrap_or(default);
    let scenario = Scenario::open(name)?;
    let settings = arguments.settings();
    let mut host = arguments.machine.host()?;
    let mut collector = Collector::new(&arguments.report, &name.display().to_string(), &mut host)?;
    let stopwatch = arguments.phases.then(|| Arc::new(Stopwatch::new()));
    if let Some(stopwatch) = &stopwatch {
        host.profiler = Some(stopwatch.clone());
    }
    let total = frames(arguments.seconds.unwrap_or(if arguments.watch {
        1e9
    } else {
        scenario.seconds().into()
    }));
    let mut overrides = overrides(arguments);
    let save = arguments
        .load
        .as_deref()
        .map(|path| files::read(path).map(|bytes| (path, bytes)))
        .transpose()?;
    if let Some((path, bytes)) = &save {
        overrides = overrides.or_those_of(bytes).map_err(in_file(path))?;
    }
    // A file that cannot be written is better found now than after the run.
    for path in [&arguments.save, &arguments.record].into_iter().flatten() {
        Replacement::begin(path)?;
    }
    let stage = crate::stage::build(scenario, &overrides, host.threads)?;
    let mut run = Run::new(&stage, &host, settings.clone())?;
    let mut loaded = None;
    if let Some((path, bytes)) = &save {
        let (resumed, report) = run.load(bytes).map_err(in_file(path))?;
        run = resumed;
        loaded = Some(report);
    }
    if total < run.world().stats().frames {
        let cause = format!(
            "it was saved at {} s, and --seconds counts from the scenario's start",
            run.time()
        );
        return Err(in_file(arguments.load.as_deref().unwrap_or(name))(cause));
    }

    let watch = arguments
        .watch
        .then(|| watch::Watch::new(name, stage.scenario(), is_json))
        .transpose()?;
    collector.show(&stage.level)?;
    if arguments.anomalies {
        run.watch_for_anomalies();
    }
    let mut measure = measure::Measure::new(stopwatch);
    play(
        arguments,
        &mut run,
        total,
        watch,
        &mut collector,
        &mut measure,
    )?;
    arguments
        .save
        .as_deref()
        .map(|path| Replacement::begin(path)?.finish(&run.save()))
        .transpose()?;
    let about = [
        stage.scenario().about().into(),
        format!("Seed {}, hash {:016x}.", stage.seed(), run.world().hash()),
    ];
    collector.finish(&Moment::of_run(&run, 1.0), &about, &run.verdicts())?;
    let name = name.display().to_string();
    let budget_ms = arguments.budget_ms();
    let mut report = summary::Summary {
        name,
        stage: &stage,
        run: &run,
        host,
        settings,
        budget_ms,
        measure,
        loaded,
    }
    .report();
    if let Some(found) = run.anomalies() {
        crate::anomalies::add_to(&mut report, found);
    }
    Ok(report)
}

/// Refuses a command line that would write over one of its inputs.
fn check_paths(arguments: &Arguments) -> Result<(), Error> {
    // A save may replace the one that it goes on from.
    let outputs = || {
        [&arguments.record, &arguments.trace]
            .into_iter()
            .chain(arguments.report.outputs())
    };
    files::keep_apart(&arguments.load, outputs())?;
    files::keep_apart(&arguments.level, outputs().chain([&arguments.save]))?;
    Ok(())
}

fn overrides(arguments: &Arguments) -> Overrides {
    Overrides {
        seed: arguments.seed,
        population: arguments.population,
        level: arguments.level.clone(),
        cell_size: arguments.cell_size.map(|size| size as f32),
    }
}

/// Runs up to frame `last`, writing the trace and the recording, and gathering the report.
fn play(
    arguments: &Arguments,
    run: &mut Run<'_>,
    last: u64,
    mut watch: Option<watch::Watch<'_>>,
    collector: &mut Collector<'_>,
    measure: &mut measure::Measure,
) -> Result<(), Error> {
    let interval = frames(arguments.trace_every.unwrap_or(10.0)).max(1);
    let mut trace = arguments
        .trace
        .as_deref()
        .map(|path| trace::Trace::create(path, interval))
        .transpose()?;
    let mut recording = None;
    if let Some(path) = arguments.record.as_deref() {
        run.start_recording(arguments.check_every.unwrap_or(1));
        recording = Some((
            path,
            Replacement::begin(path)?.finish(run.take_recording())?,
        ));
    }

    let first = run.world().stats().frames;
    let mut running = progress::bar("Running");
    for frame in first..=last {
        if frame > first {
            run.step(measure)?;
        }
        if arguments.validate {
            run.world().validate()?;
        }
        measure.take_frame(run.world(), frame - first);
        collector.take(&Moment::of_run(
            run,
            (frame - first) as f64 / (last - first).max(1) as f64,
        ))?;
        trace
            .as_mut()
            .map(|trace| trace.write(run, frame))
            .transpose()?;
        if let Some((path, file)) = &mut recording {
            file.write_all(run.take_recording())
                .map_err(files::failure(path))?;
        }
        match watch.as_mut().map(|watch| watch.follow(run, frame - first)) {
            Some(true) => {}
            Some(false) => break,
            None => running((frame - first) as f32 / (last - first) as f32),
        }
    }
    trace.map(trace::Trace::finish).transpose().map(drop)
}

fn list() -> Result<Report, Error> {
    let line = |name| {
        Ok(format!(
            "{name:16} {}\n",
            Scenario::open(Path::new(name))?.about()
        ))
    };
    let text = Scenario::names().map(line).collect::<Result<_, Error>>()?;
    Ok(Report {
        text,
        json: json!({ "scenarios": Scenario::names().collect::<Vec<_>>() }),
        passed: true,
    })
}
