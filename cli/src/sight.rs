//! `populace sight`, and `populace route` on a baked level.

use std::path::{Path, PathBuf};

use populace::{Host, Level, Line, Problem, Source, Travel, World};
use populace_sandbox::{Error, read};
use serde_json::json;

use crate::files::{self, in_file};
use crate::machine::Machine;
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
    bullets: bool,
    #[command(flatten)]
    machine: Machine,
}

fn open(path: &Path, host: &Host) -> Result<World, Error> {
    let is_mesh = path
        .extension()
        .is_some_and(|ending| ["obj", "gltf", "glb", "piece"].iter().any(|mesh| ending.eq_ignore_ascii_case(mesh)));
    if is_mesh {
        return Err(in_file(path)("this is not a level: make one of it with `populace bake`"));
    }
    World::survey(host, &Level::from_bytes(&files::read(path)?).map_err(in_file(path))?).map_err(in_file(path))
}

/// Reads lines of `X Y Z X Y Z`, each perhaps with an answer that `is_answer` takes.
fn pairs(source: &Source, is_answer: impl Fn(&str) -> bool) -> Result<Vec<[[f32; 3]; 2]>, Problem> {
    let pair = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        let number = |place: usize| {
            let word = words.get(place).ok_or_else(|| source.problem_in(line, "expected `X Y Z X Y Z`"))?;
            let number = word.replace(',', ".").parse().ok().filter(|number: &f32| number.abs() <= 16_384.0);
            number.ok_or_else(|| {
                source.problem_in(word, format!("expected a number from -16384 to 16384, found `{word}`"))
            })
        };
        let ends = [[number(0)?, number(1)?, number(2)?], [number(3)?, number(4)?, number(5)?]];
        match words[6..] {
            [word] if !is_answer(&word.to_ascii_lowercase()) => {
                Err(source.problem_in(word, format!("`{word}` is not an answer")))
            }
            [_, extra, ..] => Err(source.problem_in(extra, "the line has too many columns")),
            _ => Ok(ends),
        }
    };
    source.text().lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).map(pair).collect()
}

pub(crate) fn sight(arguments: &Arguments) -> Result<Report, Error> {
    let segments = pairs(&read(&arguments.segments)?, |word| ["clear", "blocked"].contains(&word))?;
    let line = if arguments.bullets { Line::Fire } else { Line::Sight };
    let clear = open(&arguments.level, &arguments.machine.host()?)?.test_lines(line, &segments)?;
    let text = clear.iter().map(|&clear| if clear { "clear\n" } else { "blocked\n" }).collect();
    Ok(Report { text, json: json!({ "clear": clear }), passed: true })
}

pub(crate) fn paths(level: &Path, queries: &Source, host: &Host, radius: f32) -> Result<Report, Error> {
    let queries = pairs(queries, |word| word == "none" || word.replace(',', ".").parse::<f32>().is_ok())?;
    let (survey, mut travel) = (open(level, host)?, Travel::default());
    travel.radius = radius;
    let paths = queries.into_iter().map(|[from, to]| survey.path(&travel, from, to)).collect::<Result<Vec<_>, _>>()?;
    let mut report = route::report(paths.iter().map(|path| path.as_ref().map(|path| path.cost.into())).collect());
    let rounded = |point: &[f32; 3]| point.map(|axis| (f64::from(axis) * 1e4).round() / 1e4);
    report.json["paths"] = json!(
        paths
            .iter()
            .map(|path| Some(path.as_ref()?.points.iter().map(rounded).collect::<Vec<_>>()))
            .collect::<Vec<_>>()
    );
    Ok(report)
}
