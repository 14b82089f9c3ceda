//! The report: one HTML file that shows what every NPC did, and why. It only reads the world, between frames.

mod analytics;
mod cast;
mod charts;
pub(crate) mod dossier;
pub(crate) mod focus;
pub(crate) mod page;
pub(crate) mod scenery;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use populace::{
    DrawCategory, DrawFilter, Event, EventKind, Host, Level, ObjectId, Presence, Replay, World,
};
use populace_sandbox::{Anomaly, Error, Run, Verdict};
use serde_json::json;

use crate::files::{Replacement, in_file};
use crate::stopwatch::Stopwatch;
use analytics::Analytics;
use cast::Cast;
use charts::Charts;
use page::{Page, parts};
use scenery::{Scenery, drawn};

/// Milliseconds from one look at zones, viewers and the cost of real NPCs to the next.
const LOOK_EVERY: i32 = 250;

#[derive(clap::Args, Default)]
#[group(skip)]
pub(crate) struct Arguments {
    /// Write a page that shows what every NPC did, and why
    #[arg(long, value_name = "FILE.html", value_parser = page_path)]
    report: Option<PathBuf>,
    #[command(flatten)]
    focus: focus::Focus,
    /// What the report's charts hold a frame against [default: 1]
    #[arg(long, value_name = "MS", requires = "report", value_parser = crate::run::positive)]
    report_budget_ms: Option<f64>,
    /// Write the planner's analytics, as .csv or .json
    #[arg(long, value_name = "FILE")]
    analytics: Option<PathBuf>,
}

impl Arguments {
    pub(crate) fn outputs(&self) -> [&Option<PathBuf>; 2] {
        [&self.report, &self.analytics]
    }
}

/// A run or a replay, between two frames.
pub(crate) struct Moment<'a> {
    pub(crate) world: &'a World,
    /// Milliseconds since the start.
    pub(crate) time: i32,
    events: &'a [Event],
    /// The share of the whole that is over.
    progress: f64,
    run: Option<&'a Run<'a>>,
    /// All that have been found so far, if they are looked for.
    anomalies: Option<&'a [Anomaly]>,
}

/// Milliseconds, as a page counts them. The limit is 23 days.
pub(crate) fn milliseconds(seconds: impl Into<f64>) -> i32 {
    (seconds.into() * 1e3).round().min(2e9) as i32
}

impl<'a> Moment<'a> {
    pub(crate) fn of_run(run: &'a Run<'a>, progress: f64) -> Self {
        Self {
            world: run.world(),
            time: milliseconds(run.time()),
            events: run.events(),
            progress,
            run: Some(run),
            anomalies: run.anomalies(),
        }
    }

    pub(crate) fn of_replay(replay: &'a Replay) -> Self {
        let world = replay.world();
        let time = milliseconds(replay.seconds());
        Self {
            world,
            time,
            events: world.output().events,
            progress: replay.progress(),
            run: None,
            anomalies: None,
        }
    }

    pub(crate) fn with_anomalies(self, anomalies: Option<&'a [Anomaly]>) -> Self {
        Self { anomalies, ..self }
    }

    /// What a scenario calls an object, or nothing.
    pub(crate) fn name_of(&self, object: ObjectId) -> &'a str {
        self.run
            .and_then(|run| run.name_of(object))
            .unwrap_or_default()
    }
}

/// Gathers a report and analytics, if either is asked for.
pub(crate) struct Collector<'a> {
    arguments: &'a Arguments,
    stopwatch: Arc<Stopwatch>,
    analytics: Analytics,
    page: Page,
    scenery: Scenery,
    cast: Option<Cast>,
    charts: Charts,
    viewers: Vec<[i32; 4]>,
    /// By heat map, and by position to the metre.
    heat: BTreeMap<[i32; 4], f32>,
    /// The microseconds of the frames since the last look, and when the next is.
    cost: f32,
    next_look: i32,
}

impl<'a> Collector<'a> {
    /// For a report, `host` gets a profiler. A file that cannot be written is found now, and not after the run.
    pub(crate) fn new(
        arguments: &'a Arguments,
        title: &str,
        host: &mut Host,
    ) -> Result<Self, Error> {
        for path in [&arguments.report, &arguments.analytics]
            .into_iter()
            .flatten()
        {
            Replacement::begin(path)?;
        }
        if let Some(path) = arguments
            .analytics
            .as_ref()
            .filter(|path| !has_ending(path, "csv") && !has_ending(path, "json"))
        {
            return Err(in_file(path)(
                "--analytics writes a file that ends in .csv or .json",
            ));
        }
        let stopwatch = Arc::new(Stopwatch::new());
        if arguments.report.is_some() {
            host.profiler = Some(stopwatch.clone());
        }
        let (analytics, scenery, cast, charts, viewers, heat, cost, next_look) = Default::default();
        Ok(Self {
            arguments,
            stopwatch,
            analytics,
            page: Page::new(title),
            scenery,
            cast,
            charts,
            viewers,
            heat,
            cost,
            next_look,
        })
    }

    /// Shows all of `level`, and not only the tiles that come into memory.
    pub(crate) fn show(&mut self, level: &Level) -> Result<(), Error> {
        if self.arguments.report.is_some() {
            self.scenery = Scenery::of(level)?;
        }
        Ok(())
    }

    /// Takes in the start, and then each frame.
    pub(crate) fn take(&mut self, moment: &Moment<'_>) -> Result<(), Error> {
        let &Moment {
            world,
            time,
            events,
            ..
        } = moment;
        if self.arguments.report.is_some() || self.arguments.analytics.is_some() {
            events
                .iter()
                .for_each(|event| self.analytics.take(world, time, event));
        }
        if self.arguments.report.is_none() {
            return Ok(());
        }
        let phases = self.stopwatch.take().phases.map(|ms| ms as f32);
        if self.cast.is_some() {
            self.charts.take(world, time, phases);
            self.cost += phases.iter().sum::<f32>() * 1e3;
        } else {
            self.page.set("start", time);
        }
        let cast = self
            .cast
            .get_or_insert_with(|| Cast::new(self.arguments.focus.clone(), world.stats().dynamic));
        cast.take(moment, &mut self.page, false)?;
        for event in events {
            match event.kind {
                EventKind::Died => self.warm(0, world, event.object, 1.0),
                EventKind::PlanStarted | EventKind::NoPlan => {
                    self.warm(1, world, event.object, 1.0)
                }
                _ => {}
            }
        }
        if time >= self.next_look {
            self.next_look = time + LOOK_EVERY;
            self.look(world, time)?;
        }
        Ok(())
    }

    fn warm(&mut self, map: i32, world: &World, object: ObjectId, weight: f32) {
        if let Some(object) = world.object(object) {
            let [x, y, z] = parts(object.position.map(f32::round));
            *self.heat.entry([map, x, y, z]).or_default() += weight;
        }
    }

    fn look(&mut self, world: &World, time: i32) -> Result<(), Error> {
        self.scenery.look(world, time)?;
        for ball in drawn(world, &DrawFilter::new(&[DrawCategory::Viewers]))?.shapes {
            let [x, y, z] = parts(ball.position);
            self.viewers.push([time, x, y, z]);
        }
        let real = world.output().intents.iter().map(|intent| intent.object);
        let real: Vec<_> = real
            .filter(|&id| {
                world
                    .object(id)
                    .is_some_and(|it| it.presence == Presence::Real)
            })
            .collect();
        let share = std::mem::take(&mut self.cost) / real.len() as f32;
        real.into_iter()
            .for_each(|object| self.warm(2, world, object, share));
        Ok(())
    }

    /// Writes the files. `about` has a paragraph in each entry.
    pub(crate) fn finish(
        mut self,
        moment: &Moment<'_>,
        about: &[String],
        verdicts: &[Verdict],
    ) -> Result<(), Error> {
        let analytics = self.analytics.json(moment.time);
        if let Some(path) = &self.arguments.analytics {
            let text = if has_ending(path, "csv") {
                analytics::csv(&analytics)
            } else {
                format!("{analytics:#}\n")
            };
            Replacement::begin(path)?.finish(text.as_bytes())?;
        }
        let Some(path) = &self.arguments.report else {
            return Ok(());
        };
        let Some(mut cast) = self.cast else {
            return Ok(());
        };
        let page = &mut self.page;
        cast.take(
            &Moment {
                events: &[],
                ..*moment
            },
            page,
            true,
        )?;
        for Verdict {
            name,
            held,
            time,
            count,
            object,
        } in verdicts
        {
            let time = milliseconds(*time);
            let npc = cast.number(*object);
            page.push(
                "checks",
                json!({ "name": name, "held": held, "time": time, "count": count, "npc": npc }),
            );
        }
        let marks = moment.anomalies.map(|all| {
            all.iter()
                .map(|anomaly| mark(anomaly, &cast))
                .collect::<Vec<_>>()
        });
        page.set("anomalies", marks);
        if let Some(warning) = cast.finish(page, moment.time as f32 / 1000.0) {
            // With standard error closed, there is nobody to tell.
            let _ = writeln!(std::io::stderr(), "warning: {warning}");
        }
        self.scenery.finish(moment.world, page)?;
        self.charts
            .finish(page, self.arguments.report_budget_ms.unwrap_or(1.0));
        let heat = self
            .heat
            .into_iter()
            .map(|([map, x, y, z], weight)| [map, x, y, z, weight.round() as i32]);
        page.table("heat", &heat.collect::<Vec<_>>());
        page.table("viewers", &self.viewers);
        page.set("end", moment.time);
        page.set("about", about);
        page.set("csv", analytics::csv(&analytics));
        page.set("analytics", analytics);
        self.page.write(path)
    }
}

/// An anomaly, as a page has it.
fn mark(anomaly: &Anomaly, cast: &Cast) -> serde_json::Value {
    json!({
        "kind": anomaly.kind.name(),
        "time": milliseconds(anomaly.time),
        "npc": cast.number(anomaly.object),
        "position": anomaly.position.map(page::short),
        "detail": anomaly.detail,
    })
}

/// The ending keeps a slip from writing a page over a recording or a level.
pub(crate) fn page_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if has_ending(&path, "html") || has_ending(&path, "htm") {
        Ok(path)
    } else {
        Err("the name of a page ends in .html")
    }
}

pub(crate) fn has_ending(path: &std::path::Path, ending: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(ending))
}
