//! `populace plan`.

use std::path::PathBuf;

use populace::Plan;
use populace_sandbox::{Error, read};
use serde_json::{Value, json};

use crate::Report;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Facts, a goal and actions, in TOML
    file: PathBuf,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Report, Error> {
    let Some(Plan { steps, cost, .. }) = Plan::solve(&read(&arguments.file)?)? else {
        return Ok(Report {
            text: "no plan\n".into(),
            json: json!({ "cost": null, "steps": [] }),
            passed: true,
        });
    };
    let text = steps
        .iter()
        .map(|step| format!("{step}\n"))
        .chain([format!("cost {cost}\n")])
        .collect();
    let cost: Value = if cost.fract() == 0.0 {
        (cost as u64).into()
    } else {
        cost.into()
    };
    Ok(Report {
        text,
        json: json!({ "cost": cost, "steps": steps }),
        passed: true,
    })
}
