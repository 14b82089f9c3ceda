//! `populace survey`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use populace::{DrawCategory, DrawFilter, Settings, World};
use populace_sandbox::{Error, Overrides, Probe, Run, Scenario};
use serde_json::{Value, json};

use crate::files::{Replacement, in_file};
use crate::machine::Machine;
use crate::report::focus::numbers;
use crate::report::page::{Page, parts, short};
use crate::report::scenery::{Scenery, drawn};
use crate::{Report, progress, run};

/// Frames before the first stop counts, and the most that the viewer waits at any for the counts to settle.
const WARM_UP: usize = 300;
const PATIENCE: usize = 90;
/// How many spots each list has, and how many steps they are apart at least.
const WORST: usize = 10;
const APART: f32 = 4.0;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A built-in scenario or a TOML file, which gives the level and who lives in it
    #[arg(default_value = "open-world")]
    scenario: PathBuf,
    /// Fill this .map, baked level or mesh instead of the scenario's level
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// Metres from one stop to the next
    #[arg(long, value_name = "METRES", default_value = "15", value_parser = run::positive, allow_negative_numbers = true)]
    step: f64,
    /// Only between these corners
    #[arg(long, value_name = "X,Z,X,Z", value_parser = numbers::<4>, allow_hyphen_values = true)]
    area: Option<[f32; 4]>,
    /// Frames that are timed at each stop, once its counts have held for that long
    #[arg(long, default_value_t = 6, value_parser = clap::value_parser!(u16).range(1..))]
    frames: u16,
    /// As in `run`
    #[arg(long)]
    seed: Option<u64>,
    /// Write the map
    #[arg(long, value_name = "FILE.html", value_parser = crate::report::page_path)]
    report: Option<PathBuf>,
    #[command(flatten)]
    machine: Machine,
}

/// What was measured at one stop: microseconds a frame, real objects and bulk objects.
struct Spot([f32; 3], [i32; 3]);

struct Timer(Instant, f32);

impl Probe for Timer {
    fn enter(&mut self) {
        self.0 = Instant::now();
    }

    fn leave(&mut self) {
        self.1 = self.0.elapsed().as_secs_f32() * 1e6;
    }
}

/// The column and the row of a square, and a point in it.
type Stop = ([i32; 2], [f32; 3]);

/// The squares that the network passes through, row by row and to and fro. Each has the point of that nearest to its middle.
fn stops(world: &World, step: f32, area: Option<[f32; 4]>) -> Result<Vec<Stop>, Error> {
    let is_between = |value: f32, a: f32, b: f32| (a.min(b)..=a.max(b)).contains(&value);
    let mut squares = BTreeMap::new();
    for line in drawn(world, &DrawFilter::new(&[DrawCategory::Network]))?.lines {
        let pieces = ((line.to[0] - line.from[0])
            .abs()
            .max((line.to[2] - line.from[2]).abs())
            * 3.0
            / step)
            .ceil()
            .max(1.0);
        for along in (0..=pieces as u32).map(|piece| piece as f32 / pieces) {
            let point @ [x, _, z] = std::array::from_fn(|axis| {
                line.from[axis] + (line.to[axis] - line.from[axis]) * along
            });
            if area.is_none_or(|area| {
                is_between(x, area[0], area[2]) && is_between(z, area[1], area[3])
            }) {
                let [column, row] = [x, z].map(|axis| (axis / step).floor() as i32);
                let gap =
                    (x / step - column as f32 - 0.5).abs() + (z / step - row as f32 - 0.5).abs();
                let best = squares
                    .entry([row, if row % 2 == 0 { column } else { -column }])
                    .or_insert((gap, [column, row], point));
                *best = if gap < best.0 {
                    (gap, [column, row], point)
                } else {
                    *best
                };
            }
        }
    }
    Ok(squares
        .into_values()
        .map(|(_, square, point)| (square, point))
        .collect())
}

/// Stays at a place until the counts have held for `frames`. The cost is the median of those, which a stall does not move.
fn measure(run: &mut Run<'_>, place: [f32; 3], frames: usize) -> Result<Spot, Error> {
    let mut timer = Timer(Instant::now(), 0.0);
    let mut times = Vec::new();
    let mut counts = [0; 2];
    let mut held = 0;
    run.roam(place);
    while held < frames && times.len() < PATIENCE + frames {
        run.step(&mut timer)?;
        let stats = run.world().stats();
        let before = counts;
        counts = [stats.real as i32, stats.bulk as i32];
        held = if (counts[0] - before[0]).abs() <= counts[0] / 50 && !times.is_empty() {
            held + 1
        } else {
            0
        };
        times.push(timer.1);
    }
    let mut last = times.split_off(times.len() - frames);
    last.sort_by(f32::total_cmp);
    Ok(Spot(
        place,
        [last[frames / 2].round() as i32, counts[0], counts[1]],
    ))
}

/// The spots with the most of some measure, with none close to a worse one.
fn worst(spots: &[Spot], measure: usize, step: f32) -> Vec<&Spot> {
    let mut sorted: Vec<_> = spots.iter().filter(|spot| spot.1[measure] > 0).collect();
    let mut listed: Vec<&Spot> = Vec::new();
    sorted.sort_by_key(|spot| (-spot.1[measure], -spot.1[2]));
    for spot in sorted {
        let is_apart = |other: &&Spot| {
            [0, 2]
                .iter()
                .any(|&axis| (spot.0[axis] - other.0[axis]).abs() >= APART * step)
        };
        listed.extend((listed.len() < WORST && listed.iter().all(is_apart)).then_some(spot));
    }
    listed
}

impl Spot {
    fn text(&self) -> String {
        let Self([x, _, z], [cost, real, bulk]) = *self;
        format!(
            "{:.3} ms: {real} real and {bulk} bulk, at {x:.0}, {z:.0}",
            cost as f32 / 1e3
        )
    }

    fn json(&self) -> Value {
        json!({ "position": self.0.map(short), "frame_ms": f64::from(self.1[0]) / 1e3, "real": self.1[1], "bulk": self.1[2] })
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<Report, Error> {
    let path: &Path = &arguments.scenario;
    let host = arguments.machine.host()?;
    let step = arguments.step as f32;
    if step < 1.0 {
        return Err(Error::Request(format!("--step {step}: the least is 1 m")));
    }
    arguments
        .report
        .as_deref()
        .map(Replacement::begin)
        .transpose()?;
    if path.is_file() && !crate::report::has_ending(path, "toml") {
        return Err(in_file(path)(
            "this is no scenario: give a level with --level",
        ));
    }
    let overrides = Overrides {
        seed: arguments.seed,
        level: arguments.level.clone(),
        ..Overrides::default()
    };
    let stage = crate::stage::build(Scenario::open(path)?, &overrides, host.threads)?;
    let mut run = Run::new(&stage, &host, Settings::default())?;
    let stops = stops(run.world(), step, arguments.area)?;
    run.roam(
        stops
            .first()
            .ok_or_else(|| {
                in_file(path)(if arguments.area.is_some() {
                    "no link of its network lies in the area"
                } else {
                    "its network has no link to follow"
                })
            })?
            .1,
    );
    (0..WARM_UP).try_for_each(|_| run.step(&mut ()))?;
    let mut spots = Vec::new();
    let mut surveying = progress::bar("Surveying");
    for &(_, place) in &stops {
        spots.push(measure(&mut run, place, arguments.frames.into())?);
        surveying(spots.len() as f32 / stops.len() as f32);
    }

    let lists = [
        ("The dearest spots", worst(&spots, 0, step)),
        ("The most crowded spots", worst(&spots, 1, step)),
    ];
    let about = format!("A viewer stopped at {} spots, {step} m apart.", spots.len());
    if let Some(file) = &arguments.report {
        let mut page = Page::new(&format!("Survey of {}", path.display()));
        let mut scenery = Scenery::of(&stage.level)?;
        scenery.look(run.world(), 0)?;
        scenery.finish(run.world(), &mut page)?;
        fill_page(&mut page, &stops, &spots, step, &about, &lists);
        page.write(file)?;
    }
    let text = lists.iter().fold(about + "\n", |text, (title, spots)| {
        spots
            .iter()
            .fold(format!("{text}\n{title}:\n"), |text, spot| {
                format!("{text}  {}\n", spot.text())
            })
    });
    let [dearest, most_crowded] =
        lists.map(|list| list.1.into_iter().map(Spot::json).collect::<Value>());
    let spots: Value = spots.iter().map(Spot::json).collect();
    Ok(Report {
        text,
        json: json!({ "dearest": dearest, "most_crowded": most_crowded, "spots": spots }),
        passed: true,
    })
}

/// Gives the report its map of `spots`, its scales and its `lists` of the worst.
fn fill_page(
    page: &mut Page,
    stops: &[Stop],
    spots: &[Spot],
    step: f32,
    about: &str,
    lists: &[(&str, Vec<&Spot>)],
) {
    let rows =
        stops
            .iter()
            .zip(spots)
            .map(|(([column, row], _), Spot(place, [cost, real, bulk]))| {
                let [x, y, z] = parts([
                    (*column as f32 + 0.5) * step,
                    place[1],
                    (*row as f32 + 0.5) * step,
                ]);
                [x, y, z, *cost, *real, *bulk]
            });
    page.table("spots", &rows.collect::<Vec<_>>());
    page.set("spot_size", step);
    page.push("about", about);
    let measures = [
        ("cost", "ms a frame", 1e-3),
        ("real", "real objects", 1.0),
        ("bulk", "bulk objects", 1.0),
    ];
    for (nth, (name, unit, factor)) in measures.into_iter().enumerate() {
        let most = f64::from(spots.iter().map(|spot| spot.1[nth]).fold(1, i32::max)) * factor;
        page.push(
                "measures",
                json!({ "name": name, "unit": unit, "factor": factor, "most": most, "more_is_good": false }),
            );
    }
    for (title, spots) in lists {
        let places = spots
            .iter()
            .map(|spot| json!({ "text": spot.text(), "position": spot.0.map(short), "bad": true }));
        page.push(
            "lists",
            json!({ "title": title, "places": places.collect::<Value>() }),
        );
    }
}
