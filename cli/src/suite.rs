//! `populace test`.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use populace::{Host, Settings};
use populace_sandbox::{Anomaly, Error, Overrides, Run, Scenario, Stage, Verdict};
use serde_json::{Value, json};
use walkdir::{DirEntry, WalkDir};

use crate::check::{files_at, is_scenario};
use crate::files::{Replacement, in_file};
use crate::machine::Machine;
use crate::{Report, progress, run};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Each scenario in this folder, and in those below it, is run in lockstep
    folder: PathBuf,
    /// How many seeds to run each with
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    seeds: u32,
    /// The first of those
    #[arg(long, value_name = "SEED", default_value_t = 1)]
    first_seed: u32,
    /// Write JUnit XML, with a suite for each scenario and a case for each seed
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    /// List what no designer would want, such as NPCs that are stuck, idle or inside a wall
    #[arg(long)]
    anomalies: bool,
    #[command(flatten)]
    machine: Machine,
}

/// One scenario with one seed.
struct Case<'a> {
    path: &'a Path,
    seed: u64,
    seconds: f64,
    /// The expectations that failed, or else why it could not run.
    outcome: Result<Vec<Verdict>, String>,
    /// `None` unless they were looked for.
    anomalies: Option<Vec<Anomaly>>,
    /// What baking its level warned of.
    warnings: Vec<String>,
}

impl<'a> Case<'a> {
    fn run(path: &'a Path, seed: u64, host: &Host, finds_anomalies: bool) -> Self {
        let start = Instant::now();
        let overrides = Overrides {
            seed: Some(seed),
            ..Overrides::default()
        };
        let mut anomalies = None;
        let mut warnings = Vec::new();
        let mut play = || {
            let stage = Stage::new(Scenario::open(path)?, &overrides, 1, |_| {})?;
            warnings = stage
                .warnings
                .iter()
                .map(|warning| format!("{}: {warning}", path.display()))
                .collect();
            let mut run = Run::new(&stage, host, Settings::lockstep())?;
            if finds_anomalies {
                run.watch_for_anomalies();
            }
            (0..run::frames(stage.scenario().seconds().into()))
                .try_for_each(|_| run.step(&mut ()))?;
            anomalies = run.anomalies().map(<[Anomaly]>::to_vec);
            Ok(run
                .verdicts()
                .into_iter()
                .filter(|verdict| !verdict.held)
                .collect())
        };
        let outcome = play().map_err(|error: Error| error.to_string());
        Self {
            path,
            seed,
            seconds: start.elapsed().as_secs_f64(),
            outcome,
            anomalies,
            warnings,
        }
    }

    fn failures(&self) -> &[Verdict] {
        self.outcome.as_deref().unwrap_or_default()
    }

    fn anomalies(&self) -> &[Anomaly] {
        self.anomalies.as_deref().unwrap_or_default()
    }

    fn has_failed(&self) -> bool {
        !self.failures().is_empty() || !self.anomalies().is_empty()
    }

    /// A line for each expectation that failed, and then for each anomaly.
    fn complaints(&self) -> Vec<String> {
        self.failures()
            .iter()
            .map(Verdict::to_string)
            .chain(self.anomalies().iter().map(Anomaly::to_string))
            .collect()
    }

    fn command(&self) -> String {
        let path = self.path.display().to_string();
        let is_plain = path
            .chars()
            .all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
        let path = if is_plain {
            path
        } else {
            format!("'{}'", path.replace('\'', r"'\''"))
        };
        let anomalies = if self.anomalies.is_some() {
            " --anomalies"
        } else {
            ""
        };
        format!(
            "populace run {path} --seed {} --lockstep{anomalies} --report report.html",
            self.seed
        )
    }
}

/// The scenarios at `path`, and in the folders below it that are not hidden.
fn scenarios_below(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = files_at(path)?;
    let walk = WalkDir::new(path).min_depth(1).sort_by_file_name();
    let is_shown = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    for entry in walk.into_iter().filter_entry(is_shown) {
        let entry = entry.map_err(|error| Error::Request(error.to_string()))?;
        if entry.file_type().is_dir() {
            files.extend(files_at(entry.path())?);
        }
    }
    files.retain(|path| is_scenario(path));
    Ok(files)
}

pub(crate) fn run(arguments: &Arguments) -> Result<Report, Error> {
    let scenarios = scenarios_below(&arguments.folder)?;
    if scenarios.is_empty() {
        return Err(in_file(&arguments.folder)("there is no scenario in it"));
    }
    let junit = arguments
        .junit
        .as_deref()
        .map(Replacement::begin)
        .transpose()?;
    let mut host = arguments.machine.host()?;
    let seeds = arguments.seeds as usize;
    let threads = std::mem::replace(&mut host.threads, 1);
    let total = scenarios.len() * seeds;
    let cases = run_all(arguments, &scenarios, &host, threads);
    let warnings: BTreeSet<&String> = cases.iter().flat_map(|case| &case.warnings).collect();
    warnings
        .into_iter()
        .for_each(|warning| crate::machine::warn(warning));
    let suites: Vec<_> = cases.chunks(seeds).collect();
    junit
        .map(|file| {
            file.finish(
                xml(&suites)
                    .expect("writing to a string cannot fail")
                    .as_bytes(),
            )
        })
        .transpose()?;

    let mut text = listing(&suites, seeds)?;
    let failures = cases.iter().flat_map(|case| {
        case.failures().iter().map(|verdict| {
            let npc = (!verdict.object.is_null()).then(|| verdict.object.to_string());
            json!({ "scenario": case.path.display().to_string(), "seed": case.seed, "name": verdict.name, "t": crate::report::page::short(verdict.time), "npc": npc })
        })
    });
    let failed = cases.iter().filter(|case| case.has_failed()).count();
    text += &format!("{} of {total} runs passed\n", total - failed);
    let mut json =
        json!({ "runs": total, "failed": failed, "failures": failures.collect::<Value>() });
    if arguments.anomalies {
        json["anomalies"] = cases.iter().flat_map(anomalies_json).collect();
    }
    Ok(Report {
        text,
        json,
        passed: failed == 0,
    })
}

/// Runs each scenario with each seed, on this many `threads`. The cases come sorted by both.
fn run_all<'a>(
    arguments: &Arguments,
    scenarios: &'a [PathBuf],
    host: &Host,
    threads: usize,
) -> Vec<Case<'a>> {
    let seeds = arguments.seeds as usize;
    let next = AtomicUsize::new(0);
    let total = scenarios.len() * seeds;
    let mut cases = Vec::new();
    let mut running = progress::bar("Running");
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::scope(|scope| {
        for sender in vec![sender; threads] {
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(move |&nth| nth < total);
            let seed = move |nth| u64::from(arguments.first_seed) + (nth % seeds) as u64;
            scope.spawn(move || {
                numbers.for_each(|nth| {
                    _ = sender.send(Case::run(
                        &scenarios[nth / seeds],
                        seed(nth),
                        host,
                        arguments.anomalies,
                    ))
                })
            });
        }
        for case in receiver {
            cases.push(case);
            running(cases.len() as f32 / total as f32);
        }
    });
    cases.sort_by_key(|case| (case.path, case.seed));
    cases
}

/// A line for each scenario. If any could not run, this is an error that has those lines too.
fn listing(suites: &[&[Case<'_>]], seeds: usize) -> Result<String, Error> {
    let mut text = String::new();
    let mut errors = Vec::new();
    for suite in suites {
        let path = suite[0].path.display();
        let failed = suite
            .iter()
            .filter(|case| case.has_failed())
            .collect::<Vec<_>>();
        errors.extend(suite.iter().find_map(|case| {
            Some(format!(
                "{path}, seed {}: {}",
                case.seed,
                case.outcome.as_ref().err()?
            ))
        }));
        text += &match failed.first() {
            Some(case) => format!(
                "FAILED  {path}: {} of {seeds} seeds, first {}\n        {}\n",
                failed.len(),
                case.complaints()[0],
                case.command()
            ),
            None if suite.iter().any(|case| case.outcome.is_err()) => format!("ERROR   {path}\n"),
            None => format!("ok      {path}\n"),
        };
    }
    if !errors.is_empty() {
        return Err(Error::Request(format!(
            "{}\n{}",
            errors.join("\n"),
            text.trim_end()
        )));
    }
    Ok(text)
}

fn anomalies_json<'a>(case: &'a Case<'_>) -> impl Iterator<Item = Value> + 'a {
    case.anomalies().iter().map(|anomaly| {
        let mut json = crate::anomalies::json(anomaly);
        json["scenario"] = case.path.display().to_string().into();
        json["seed"] = case.seed.into();
        json
    })
}

/// Text for an attribute or an element. What XML cannot hold at all is replaced.
fn escaped(text: &str) -> String {
    let letters = text.chars().map(|letter| match letter {
        '&' | '<' | '>' | '"' | '\n' | '\t' => format!("&#{};", u32::from(letter)),
        '\0'..' ' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.into(),
        _ => letter.into(),
    });
    letters.collect()
}

fn xml(suites: &[&[Case<'_>]]) -> Result<String, std::fmt::Error> {
    let totals = |cases: Vec<&Case<'_>>| {
        let failures = cases.iter().filter(|case| case.has_failed()).count();
        let errors = cases.iter().filter(|case| case.outcome.is_err()).count();
        let time = cases.iter().map(|case| case.seconds).sum::<f64>();
        format!(
            r#"tests="{}" failures="{failures}" errors="{errors}" time="{time:.3}""#,
            cases.len()
        )
    };
    let mut out = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    writeln!(
        out,
        r#"<testsuites name="populace" {}>"#,
        totals(suites.iter().copied().flatten().collect())
    )?;
    for suite in suites {
        let name = escaped(&suite[0].path.display().to_string());
        writeln!(
            out,
            r#"  <testsuite name="{name}" {}>"#,
            totals(suite.iter().collect())
        )?;
        for case in *suite {
            write!(
                out,
                r#"    <testcase classname="{name}" name="seed {}" time="{:.3}">"#,
                case.seed, case.seconds
            )?;
            if let Err(error) = &case.outcome {
                write!(out, r#"<error message="{}"/>"#, escaped(error))?;
            } else if case.has_failed() {
                let mut lines = case.complaints();
                let message = escaped(
                    case.failures()
                        .first()
                        .map_or(&lines[0], |first| &first.name),
                );
                lines.push(case.command());
                write!(
                    out,
                    r#"<failure message="{message}">{}</failure>"#,
                    escaped(&lines.join("\n"))
                )?;
            }
            writeln!(out, "</testcase>")?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    Ok(out + "</testsuites>\n")
}
