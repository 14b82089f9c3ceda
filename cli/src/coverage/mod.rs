//! `populace coverage`.

mod result;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use populace::{DrawCategory, DrawFilter, Host, MarkerKind, Settings, Source, World};
use populace_sandbox::{Error, Overrides, Run, Scenario, Stage};
use serde_json::{Value, json};

use crate::files::{Replacement, in_file};
use crate::report::has_ending;
use crate::report::page::{Page, parts, short};
use crate::report::scenery::{Scenery, drawn, floor_of};
use crate::{Report, drawing, progress, run};
use result::{Coverage, Entrance, Regression, Spot};

/// What volume markers and static objects are called or labelled, so as to count as entrances.
const ENTRANCE: &str = "entrance";
/// An island of fewer square metres, such as the top of a crate, is not counted as walkable.
const LEAST_ISLAND: f64 = 8.0;
const MOST_SPOTS: usize = 4_000_000;
/// The most lines of each list in the text and on the map. The JSON has all.
const LISTED: usize = 30;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A baked level, a mesh, or a scenario that has either
    level: PathBuf,
    /// Write the map
    #[arg(long, value_name = "FILE.html", value_parser = crate::report::page_path)]
    report: Option<PathBuf>,
    /// Store the result, for a later --against
    #[arg(long, short, value_name = "FILE.json")]
    output: Option<PathBuf>,
    /// List what got worse since this result, and fail if anything did
    #[arg(long, value_name = "FILE.json")]
    against: Option<PathBuf>,
    /// Metres from one spot to the next [default: 1, or that of --against]
    #[arg(long, value_name = "METRES", value_parser = run::positive, allow_negative_numbers = true, conflicts_with = "against")]
    step: Option<f64>,
    /// How far a cover can fire [default: 40, or that of --against]
    #[arg(long, value_name = "METRES", value_parser = run::positive, allow_negative_numbers = true, conflicts_with = "against")]
    range: Option<f64>,
    /// A spot with this many covers is green
    #[arg(long, value_name = "COVERS", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    enough: u32,
}

fn stage(path: &Path) -> Result<Stage, Error> {
    if has_ending(path, "toml") || !path.exists() {
        return crate::stage::build(Scenario::open(path)?, &Overrides::default(), 1);
    }
    let bare = Scenario::parse(
        Source::new("coverage", "seconds = 0\nlevel.field = 1"),
        Path::new(""),
    )?;
    crate::stage::build(
        bare,
        &Overrides {
            level: Some(path.into()),
            ..Overrides::default()
        },
        1,
    )
}

/// The middle of each square of the map, on each floor that is there.
fn places(survey: &World, step: f32) -> Result<Vec<[f32; 3]>, Error> {
    let polygons = floor_of(survey)?;
    let mut islands = BTreeMap::<u32, f64>::new();
    let mut places = BTreeMap::new();
    polygons
        .iter()
        .for_each(|polygon| *islands.entry(polygon.island).or_default() += drawing::area(polygon));
    if islands.values().sum::<f64>() > MOST_SPOTS as f64 * f64::from(step * step) || step < 0.1 {
        return Err(Error::Request(format!(
            "a step of {step} m is too fine: the limits are 0.1 m and {MOST_SPOTS} spots"
        )));
    }
    for corners in polygons
        .iter()
        .filter(|polygon| islands[&polygon.island] >= LEAST_ISLAND)
        .map(|polygon| &polygon.corners)
    {
        for [a, b, c] in corners[1..]
            .windows(2)
            .map(|pair| [corners[0], pair[0], pair[1]])
        {
            let span = |axis: usize| {
                let [low, high] = [f32::min, f32::max]
                    .map(|pick| (pick(pick(a[axis], b[axis]), c[axis]) / step).floor() as i32);
                low..=high
            };
            for (column, row) in span(0).flat_map(|column| span(2).map(move |row| (column, row))) {
                let [x, z] = [column, row].map(|square| (square as f32 + 0.5) * step);
                let side =
                    |p: [f32; 3], q: [f32; 3]| (p[0] - x) * (q[2] - z) - (q[0] - x) * (p[2] - z);
                let weights = [side(b, c), side(c, a), side(a, b)];
                let [u, v, w] = weights.map(|weight| weight / weights.iter().sum::<f32>());
                if u >= -1e-4 && v >= -1e-4 && w >= -1e-4 {
                    let y = short(u * a[1] + v * b[1] + w * c[1]) as f32;
                    let floors: &mut Vec<[f32; 3]> = places.entry([row, column]).or_default();
                    floors.extend(
                        floors
                            .iter()
                            .all(|other| (other[1] - y).abs() > 1.0)
                            .then_some([x, y, z]),
                    );
                }
            }
        }
    }
    Ok(places.into_values().flatten().collect())
}

/// The gates and the volumes of `survey`, and the static objects of `world`, that are entrances. Of a gate, the better
/// end counts.
fn entrances(survey: &World, world: &World, range: f32) -> Result<Vec<Entrance>, Error> {
    let entrance = |key: &str, position, ends: &[[f32; 3]]| {
        let covers = ends
            .iter()
            .map(|&end| survey.covers_firing_on(end, range) as u32)
            .max()
            .unwrap_or(0);
        Entrance {
            key: key.into(),
            position,
            covers,
        }
    };
    let gates = drawn(survey, &DrawFilter::new(&[DrawCategory::Gates]))?;
    let markers = survey.markers();
    let of_gates = gates
        .shapes
        .iter()
        .zip(&gates.labels)
        .map(|(shape, label)| {
            let end = |way: f32| {
                std::array::from_fn(|axis| {
                    shape.position[axis] + shape.facing[axis] * way * shape.size[0] / 2.0
                })
            };
            entrance(
                gates.text_of(label),
                shape.position,
                &[end(-1.0), shape.position, end(1.0)],
            )
        });
    let volumes = markers
        .iter()
        .filter(|marker| marker.kind == MarkerKind::Volume && marker.what == ENTRANCE);
    let statics = (0..).map_while(|number| world.static_object(number));
    let statics = statics
        .filter(|it| it.type_name == ENTRANCE || it.labels.iter().any(|label| label == ENTRANCE));
    let points = volumes
        .map(|it| (it.key.as_str(), it.position))
        .chain(statics.filter_map(|it| Some((it.key, it.position?))));
    Ok(of_gates
        .chain(points.map(|(key, position)| entrance(key, position, &[position])))
        .collect())
}

pub(crate) fn run(arguments: &Arguments) -> Result<Report, Error> {
    let path = &arguments.level;
    let earlier = arguments
        .against
        .as_deref()
        .map(Coverage::open)
        .transpose()?;
    crate::files::keep_apart([path], [&arguments.report, &arguments.output])?;
    for path in [&arguments.report, &arguments.output].into_iter().flatten() {
        Replacement::begin(path)?;
    }
    let step = earlier
        .as_ref()
        .map_or(arguments.step.unwrap_or(1.0) as f32, |it| it.step);
    let range = earlier
        .as_ref()
        .map_or(arguments.range.unwrap_or(40.0) as f32, |it| it.range);
    let stage = stage(path)?;
    if stage.level.tiles() == 0 {
        return Err(in_file(path)(
            "it has no navmesh: give a mesh, a baked level, or a scenario whose map has `navmesh = 'baked'`",
        ));
    }
    let survey = &World::for_tools(&Host::default(), &stage.level)?;
    // A level's own spawners need content that only a scenario has.
    let run = (stage.statics() > stage.level.statics())
        .then(|| Run::new(&stage, &Host::default(), Settings::default()))
        .transpose()?;
    let places = places(survey, step)?;
    let mut counting = progress::bar("Counting covers");
    let spots = places.iter().enumerate().map(|(nth, &place)| {
        counting(nth as f32 / places.len() as f32);
        Spot(place, survey.covers_firing_on(place, range) as u32)
    });
    let spots = spots.collect();
    let entrances = entrances(survey, run.as_ref().map_or(survey, Run::world), range)?;
    let coverage = Coverage {
        format: result::FORMAT,
        step,
        range,
        entrances,
        spots,
    };
    if let Some((earlier, file)) = earlier.as_ref().zip(arguments.against.as_deref()) {
        check_same_level(&coverage, earlier, file)?;
    }
    let worse = earlier
        .as_ref()
        .map(|earlier| coverage.regressions(earlier, arguments.enough));

    let count = coverage.spots.len();
    let bare = coverage.spots.iter().filter(|spot| spot.1 == 0).count();
    let uncovered: Vec<_> = coverage
        .entrances
        .iter()
        .filter(|entrance| entrance.covers == 0)
        .collect();
    let about = format!(
        "Covers within {range} m can fire on {} of {count} spots. Entrances that none covers: {} of {}.",
        count - bare,
        uncovered.len(),
        coverage.entrances.len()
    );
    if let Some(file) = &arguments.report {
        let mut page = page(arguments, &coverage, earlier.as_ref().zip(worse.as_deref()));
        let mut scenery = Scenery::default();
        scenery.look(survey, 0)?;
        scenery.finish(survey, &mut page)?;
        page.push("about", about.as_str());
        page.write(file)?;
    }
    if let Some(file) = &arguments.output {
        Replacement::begin(file)?.finish(&serde_json::to_vec(&coverage).map_err(in_file(file))?)?;
    }
    let text = listing(about, &uncovered, worse.as_deref());
    let keys: Vec<_> = uncovered.iter().map(|entrance| &entrance.key).collect();
    let json = json!({ "spots": count, "uncovered_spots": bare, "entrances": coverage.entrances, "uncovered": keys, "worse": worse });
    Ok(Report {
        text,
        json,
        passed: worse.is_none_or(|worse| worse.is_empty()),
    })
}

/// Refuses an `earlier` result, from `file`, that shares under half of its spots with `coverage`.
fn check_same_level(coverage: &Coverage, earlier: &Coverage, file: &Path) -> Result<(), Error> {
    let shared = coverage.counts_in(earlier).iter().flatten().count();
    if 2 * shared < earlier.spots.len().max(coverage.spots.len()) {
        return Err(in_file(file)(format!(
            "it seems to be of another level: it has {} spots and this has {}, of which they share {shared}",
            earlier.spots.len(),
            coverage.spots.len()
        )));
    }
    Ok(())
}

/// `about`, and then the first few entrances that are `uncovered` and places that got `worse`.
fn listing(about: String, uncovered: &[&Entrance], worse: Option<&[Regression]>) -> String {
    let mut text = uncovered
        .iter()
        .take(LISTED)
        .fold(about + "\n", |text, it| {
            format!("{text}  uncovered  {} at {:.1?}\n", it.key, it.position)
        });
    if let Some(worse) = worse {
        text = worse.iter().take(LISTED).fold(text, |text, it| {
            format!("{text}  WORSE      {}\n", it.text())
        });
        text += &format!("Places that got worse: {}\n", worse.len());
    }
    text
}

fn page(
    arguments: &Arguments,
    coverage: &Coverage,
    comparison: Option<(&Coverage, &[Regression])>,
) -> Page {
    let mut page = Page::new(&format!("Coverage of {}", arguments.level.display()));
    let before = comparison
        .map(|(earlier, _)| coverage.counts_in(earlier))
        .unwrap_or_default();
    let rows = coverage
        .spots
        .iter()
        .enumerate()
        .map(|(nth, &Spot(place, now))| {
            let [x, y, z] = parts(place);
            let before = before.get(nth).copied().flatten().unwrap_or(now);
            [
                x,
                y,
                z,
                now as i32,
                before as i32,
                before.min(arguments.enough).saturating_sub(now) as i32,
            ]
        });
    page.table("spots", &rows.collect::<Vec<_>>());
    page.set("spot_size", coverage.step);
    let measures = [
        ("covers", "covers can fire on it", true),
        ("before", "could before", true),
        ("lost", "covers lost", false),
    ];
    for (name, unit, is_good) in measures
        .into_iter()
        .take(if comparison.is_some() { 3 } else { 1 })
    {
        page.push(
            "measures",
            json!({ "name": name, "unit": unit, "factor": 1, "most": arguments.enough, "more_is_good": is_good }),
        );
    }
    if let Some((_, worse)) = comparison {
        let places = worse
            .iter()
            .take(LISTED)
            .map(|it| json!({ "text": it.text(), "position": it.position, "bad": true }));
        page.push(
            "lists",
            json!({ "title": "What got worse", "places": places.collect::<Value>() }),
        );
    }
    let mut entrances: Vec<_> = coverage.entrances.iter().collect();
    entrances.sort_by_key(|entrance| entrance.covers);
    let places = entrances.into_iter().map(|Entrance { key, position, covers }| {
        json!({ "text": format!("{key}: covered by {covers}"), "position": position, "bad": *covers == 0 })
    });
    page.push(
        "lists",
        json!({ "title": "Entrances", "places": places.collect::<Value>() }),
    );
    page
}
