//! `populace sight`, and `populace route` on a baked level.

use std::path::{Path, PathBuf};

use populace::{Host, Level, LineKind, Source, Travel, World};
use populace_sandbox::{Error, read};
use serde_json::json;

use crate::files::{self, in_file};
use crate::machine::Machine;
use crate::route::queries::pairs;
use crate::{Report, route};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A baked level
    level: PathBuf,
    /// One segment a line: `X Y Z X Y Z`, in metres with Y up
    #[arg(long, value_name = "FILE")]
    segments: PathBuf,
    /// Test what stops bullets, and not what stops sight
    #[arg(long)]
    fire: bool,
    #[command(flatten)]
    machine: Machine,
}

fn open(path: &Path, host: &Host) -> Result<World, Error> {
    let is_mesh = path.extension().is_some_and(|ending| {
        ["obj", "gltf", "glb", "piece"]
            .iter()
            .any(|mesh| ending.eq_ignore_ascii_case(mesh))
    });
    if is_mesh {
        return Err(in_file(path)(
            "this is not a level: make one of it with `populace bake`",
        ));
    }
    World::for_tools(
        host,
        &Level::from_bytes(&files::read(path)?).map_err(in_file(path))?,
    )
    .map_err(in_file(path))
}

pub(crate) fn sight(arguments: &Arguments) -> Result<Report, Error> {
    let segments = pairs(&read(&arguments.segments)?, |word| {
        ["clear", "blocked"].contains(&word)
    })?;
    let line = if arguments.fire {
        LineKind::Fire
    } else {
        LineKind::Sight
    };
    let clear = open(&arguments.level, &arguments.machine.host()?)?.test_lines(line, &segments)?;
    let text = clear
        .iter()
        .map(|&clear| if clear { "clear\n" } else { "blocked\n" })
        .collect();
    Ok(Report {
        text,
        json: json!({ "clear": clear }),
        passed: true,
    })
}

pub(crate) fn paths(
    level: &Path,
    queries: &Source,
    host: &Host,
    radius: f32,
) -> Result<Report, Error> {
    let queries = pairs(queries, |word| {
        word == "none" || word.replace(',', ".").parse::<f32>().is_ok()
    })?;
    let survey = open(level, host)?;
    let mut travel = Travel::default();
    travel.radius = radius;
    let paths = queries
        .into_iter()
        .map(|[from, to]| survey.path(&travel, from, to))
        .collect::<Result<Vec<_>, _>>()?;
    let mut report = route::report(
        paths
            .iter()
            .map(|path| path.as_ref().map(|path| path.cost.into()))
            .collect(),
    );
    let rounded = |point: &[f32; 3]| point.map(|axis| (f64::from(axis) * 1e4).round() / 1e4);
    report.json["paths"] = json!(
        paths
            .iter()
            .map(|path| Some(
                path.as_ref()?
                    .points
                    .iter()
                    .map(rounded)
                    .collect::<Vec<_>>()
            ))
            .collect::<Vec<_>>()
    );
    Ok(report)
}
