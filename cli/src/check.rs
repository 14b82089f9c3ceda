//! `populace check`.

use std::path::{Path, PathBuf};

use populace::internal::Flaw;
use populace::{Content, Host, Problem, Settings};
use populace_sandbox::{Error, Overrides, Run, Scenario, read, toml_files};
use serde_json::{Value, json};

use crate::Report;
use crate::report::page::short;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A project, or one file of it: each scenario in it is set up, with its content and its level. With none, its files are content
    folder: PathBuf,
}

/// Whether a file sets `seconds` or a `level`, as no content does. It need not be well-formed.
pub(crate) fn is_scenario(path: &Path) -> bool {
    let is_key = |line: &str, key| {
        line.trim_start()
            .strip_prefix(key)
            .is_some_and(|rest: &str| rest.trim_start().starts_with(['=', '.']))
    };
    path.file_stem()
        .is_some_and(|stem| stem.eq_ignore_ascii_case("scenario"))
        || read(path).is_ok_and(|source| {
            let mut head = source
                .text()
                .lines()
                .take_while(|line| !line.trim_start().starts_with('['));
            source.text().lines().any(|line| line.trim() == "[level]")
                || head.any(|line| is_key(line, "seconds") || is_key(line, "level"))
        })
}

/// The TOML files of a folder, or the one file that is named.
pub(crate) fn files_at(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_file() {
        return toml_files(path);
    }
    match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("toml") => Ok(vec![path.into()]),
        _ => Err(Error::Request(format!(
            "{}: this is no TOML file; to try a level, name it in a scenario as `level.file`",
            path.display()
        ))),
    }
}

fn set_up(path: &Path) -> Result<Vec<Flaw>, Error> {
    let stage = crate::stage::build(Scenario::open(path)?.for_check(), &Overrides::default(), 1)?;
    Run::new(&stage, &Host::default(), Settings::default())?.flaws()
}

/// A flaw as JSON and in words. One of a level has the file of its scenario, at `path`.
fn describe(
    path: &Path,
    Flaw {
        kind,
        subject,
        written,
        position,
        cause,
        remedy,
    }: &Flaw,
) -> (Value, String) {
    let file = written.as_ref().map_or_else(
        || path.display().to_string(),
        |problem| problem.file().into(),
    );
    let place = position
        .map(|position| format!("\n  at {position:.1?}"))
        .unwrap_or_default();
    let words = written
        .as_ref()
        .map_or_else(|| format!("{file}: {cause}"), ToString::to_string);
    // Content is shared, and it is the level of one scenario that lacks the object or the navmesh.
    let names_scenario = ["unmet_need", "too_wide"].contains(kind);
    let place = if names_scenario {
        format!("{place}\n  in {}", path.display())
    } else {
        place
    };
    let mut problem = json!({
        "file": file, "line": written.as_ref().map(Problem::line), "column": written.as_ref().map(Problem::column),
        "position": position.map(|position| position.map(short)), "kind": kind, "subject": subject, "cause": cause, "remedy": remedy,
    });
    if names_scenario {
        problem["scenario"] = path.display().to_string().into();
    }
    (problem, format!("{words}{place}\n  remedy: {remedy}\n"))
}

pub(crate) fn run(arguments: &Arguments) -> Result<Report, Error> {
    let files = files_at(&arguments.folder)?;
    let scenarios: Vec<_> = files.iter().filter(|path| is_scenario(path)).collect();
    let mut results: Vec<_> = scenarios
        .iter()
        .map(|path| (path.as_path(), set_up(path)))
        .collect();
    if files.is_empty() {
        return Err(Error::Request(format!(
            "{}: there is no TOML file in it",
            arguments.folder.display()
        )));
    } else if scenarios.is_empty() {
        let sources = files
            .iter()
            .map(|path| read(path))
            .collect::<Result<Vec<_>, _>>();
        let parsed = sources.and_then(|sources| {
            Ok(Content::parse(
                &[Content::stock_sources(), sources].concat(),
            )?)
        });
        results.push((&arguments.folder, parsed.map(|content| content.flaws())));
    }

    let mut problems = Vec::new();
    let mut text = String::new();
    let mut note = |problem, words: String| {
        if !problems.contains(&problem) {
            text += &format!("{words}\n");
            problems.push(problem);
        }
    };
    for (path, result) in results {
        match result {
            Ok(flaws) => {
                flaws.iter().map(|flaw| describe(path, flaw)).for_each(|(problem, words)| note(problem, words))
            }
            Err(Error::Populace(populace::Error::Problems(all))) => all.list().iter().for_each(|one| {
                note(
                    json!({ "file": one.file(), "line": one.line(), "column": one.column(), "cause": one.cause() }),
                    one.to_string(),
                );
            }),
            Err(other) => note(
                json!({ "file": path.display().to_string(), "cause": other.to_string() }),
                format!("{}: {other}", path.display()),
            ),
        }
    }
    text += &match problems.len() {
        0 => "no problems\n".into(),
        1 => "1 problem\n".into(),
        count => format!("{count} problems\n"),
    };
    Ok(Report {
        text,
        passed: problems.is_empty(),
        json: json!({ "problems": problems }),
    })
}
