//! `populace scenes`.

use std::path::PathBuf;

use populace_sandbox::{Error, random_scene};
use serde_json::json;

use crate::Report;
use crate::files::write_new;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Where to write them. It is made if need be, and no file in it is replaced
    folder: PathBuf,
    /// How many
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,
    /// The seed of the first
    #[arg(long, value_name = "SEED", default_value_t = 1)]
    first_seed: u32,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Report, Error> {
    let first = u64::from(arguments.first_seed);
    let seeds = first..first + u64::from(arguments.count);
    let files: Vec<_> = seeds
        .map(|seed| (format!("scene-{seed:06}.toml"), random_scene(seed)))
        .collect();
    write_new(&arguments.folder, &files)?;
    let folder = arguments.folder.display();
    let text = format!(
        "Wrote {} scenes into {folder}. Play them with `populace test --anomalies --seeds 1`.\n",
        files.len()
    );
    let names: Vec<_> = files.iter().map(|(name, _)| name).collect();
    Ok(Report {
        text,
        json: json!({ "files": names }),
        passed: true,
    })
}
