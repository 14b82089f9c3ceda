//! `populace new`.

use std::path::PathBuf;

use populace::Content;
use populace_sandbox::Error;
use serde_json::json;

use crate::files::write_new;
use crate::{Report, schema};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Where to write it. It is made if need be, and no file in it is replaced
    folder: PathBuf,
}

/// The line by which editors find the schema of a file of content.
const SCHEMA: &str = "#:schema ../schemas/content.json\n";

pub(crate) fn run(Arguments { folder }: &Arguments) -> Result<Report, Error> {
    let mut files: Vec<(String, String)> = vec![
        (
            "scenario.toml".into(),
            include_str!("../starter/scenario.toml").into(),
        ),
        (
            "level.map".into(),
            include_str!("../starter/level.map").into(),
        ),
        (
            "content/npcs.toml".into(),
            format!("{SCHEMA}{}", include_str!("../starter/npcs.toml")),
        ),
    ];
    files.extend(
        Content::stock_sources()
            .iter()
            .map(|source| (source.name().into(), format!("{SCHEMA}{}", source.text()))),
    );
    files.extend(schema::all().map(|(name, schema)| {
        (
            format!("schemas/{name}.json"),
            format!("{:#}\n", schema.as_value()),
        )
    }));
    write_new(folder, &files)?;
    let [content, scenario] =
        ["content/npcs.toml", "scenario.toml"].map(|name| folder.join(name).display().to_string());
    let text = format!(
        "Wrote {} files. Edit {content} while this runs:\n  populace run --watch {scenario}\n",
        files.len()
    );
    Ok(Report {
        text,
        json: json!({ "files": files.iter().map(|(name, _)| name).collect::<Vec<_>>() }),
        passed: true,
    })
}
