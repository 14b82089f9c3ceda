//! `populace check`.

use std::path::{Path, PathBuf};

use populace::{Content, Host, Settings};
use populace_sandbox::{Error, Overrides, Run, Scenario, Stage, read, toml_files};
use serde_json::json;

use crate::{Report, progress};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A project: each scenario in it is set up, with its content and its level. With none, its files are content
    folder: PathBuf,
}

/// Whether a file sets `seconds` or a `level`, as no content does. It need not be well-formed.
fn is_scenario(path: &Path) -> bool {
    let is_key = |line: &str, key| {
        line.trim_start().strip_prefix(key).is_some_and(|rest: &str| rest.trim_start().starts_with(['=', '.']))
    };
    path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("scenario"))
        || read(path).is_ok_and(|source| {
            let mut head = source.text().lines().take_while(|line| !line.trim_start().starts_with('['));
            source.text().lines().any(|line| line.trim() == "[level]")
                || head.any(|line| is_key(line, "seconds") || is_key(line, "level"))
        })
}

fn set_up(path: &Path) -> Result<(), Error> {
    let stage = Stage::new(Scenario::open(path)?, &Overrides::default(), 1, progress::bar("Building the level"))?;
    Run::new(&stage, &Host::default(), Settings::default()).map(drop)
}

pub(crate) fn run(arguments: &Arguments) -> Result<Report, Error> {
    let files = toml_files(&arguments.folder)?;
    let scenarios: Vec<_> = files.iter().filter(|path| is_scenario(path)).collect();
    let mut results: Vec<_> = scenarios.iter().map(|path| (path.as_path(), set_up(path))).collect();
    if files.is_empty() {
        return Err(Error::Request(format!("{}: there is no TOML file in it", arguments.folder.display())));
    } else if scenarios.is_empty() {
        let sources = files.iter().map(|path| read(path)).collect::<Result<Vec<_>, _>>();
        let parsed = sources.and_then(|sources| Ok(Content::parse(&[Content::stock_sources(), sources].concat())?));
        results.push((&arguments.folder, parsed.map(drop)));
    }

    let (mut problems, mut text) = (Vec::new(), String::new());
    let mut note = |problem, words: String| {
        if !problems.contains(&problem) {
            text += &format!("{words}\n");
            problems.push(problem);
        }
    };
    for (path, error) in results.into_iter().filter_map(|(path, result)| Some((path, result.err()?))) {
        match error {
            Error::Populace(populace::Error::Problems(all)) => all.list().iter().for_each(|one| {
                note(
                    json!({ "file": one.file(), "line": one.line(), "column": one.column(), "cause": one.cause() }),
                    one.to_string(),
                );
            }),
            other => note(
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
    Ok(Report { text, passed: problems.is_empty(), json: json!({ "problems": problems }) })
}
