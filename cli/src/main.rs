//! The `populace` command.

mod allocations;
mod anomalies;
mod bake;
mod check;
mod coverage;
mod drawing;
mod explain;
mod files;
mod machine;
mod new;
mod plan;
mod progress;
mod replay;
mod report;
mod route;
mod run;
mod scenes;
mod schema;
mod stage;
mod stopwatch;
mod suite;
mod survey;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use populace_sandbox::Error;
use serde_json::{Value, json};

/// The NPC brain for open-world games. With no command, it runs the scenario `open-world`.
#[derive(Parser)]
#[command(
    name = "populace",
    version,
    after_help = "Exit status: 0 fine, 1 a check or an expectation failed or an anomaly was found, 2 unusable input."
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print one JSON object instead of text
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run a scenario as fast as it can go
    Run(Box<run::Arguments>),
    /// Repeat a run from its recording, and check that it goes the same way
    Replay(replay::Arguments),
    /// Bake a mesh to a level: navmesh, sight, positions and the network
    Bake(Box<bake::Arguments>),
    /// Answer route queries on a .map, a .patch, a .gr file or a baked level
    Route(route::Arguments),
    /// Test lines of sight in a baked level
    Sight(route::sight::Arguments),
    /// Find the cheapest plan for one planning problem
    Plan(plan::Arguments),
    /// Write a starter project: a scenario, a small level, the stock content and schemas
    New(new::Arguments),
    /// Check the content, the levels and the scenarios of a project
    Check(check::Arguments),
    /// Run a folder of scenarios over many seeds
    Test(suite::Arguments),
    /// Write small random scenarios, for `test --anomalies`
    Scenes(scenes::Arguments),
    /// Say what one NPC does at one moment of a scenario or a recording, and why
    Explain(explain::Arguments),
    /// Map how many covers can fire on each spot of a level
    Coverage(coverage::Arguments),
    /// Move a viewer over a level, and map cost and population
    Survey(survey::Arguments),
}

/// What a command has to say, both ways.
struct Report {
    text: String,
    json: Value,
    passed: bool,
}

fn main() -> ExitCode {
    // With a handler, a write past the file-size limit fails like any other, and its draft is cleared away.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    let arguments = Arguments::parse_from(bake::join_bounds(std::env::args_os()));
    let result = match arguments
        .command
        .unwrap_or_else(|| Command::Run(Box::default()))
    {
        Command::Run(run) => run::run(&run, arguments.json),
        Command::New(arguments) => new::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Test(arguments) => suite::run(&arguments),
        Command::Scenes(arguments) => scenes::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Coverage(arguments) => coverage::run(&arguments),
        Command::Survey(arguments) => survey::run(&arguments),
        Command::Replay(arguments) => replay::run(&arguments),
        Command::Bake(arguments) => bake::run(&arguments),
        Command::Sight(arguments) => route::sight::sight(&arguments),
        Command::Plan(arguments) => plan::run(&arguments),
        Command::Route(arguments) => route::run(&arguments),
    };
    let (text, json, status) = match result {
        Ok(Report { text, json, passed }) => (text, json, u8::from(!passed)),
        Err(error) => {
            complain(&error);
            (String::new(), json!({ "error": error.to_string() }), 2)
        }
    };
    let output = if arguments.json {
        format!("{json}\n")
    } else {
        text
    };
    match std::io::stdout().write_all(output.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            complain(&Error::File("standard output".into(), error));
            ExitCode::from(2)
        }
        _ => ExitCode::from(status),
    }
}

fn complain(error: &Error) {
    // With standard error closed too, the exit status is all that is left.
    let _ = writeln!(std::io::stderr(), "error: {error}");
}
