//! Why a scenario cannot run.

use std::path::Path;

use populace::{Problem, Source};

/// Why a scenario cannot run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Populace refused something, or a file has problems.
    #[error(transparent)]
    Populace(#[from] populace::Error),
    /// A file could not be read.
    #[error("{0}: {1}")]
    File(String, std::io::Error),
    /// What was asked for makes no sense.
    #[error("{0}")]
    Request(String),
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Populace(problem.into())
    }
}

/// Reads a text file.
pub fn read(path: &Path) -> Result<Source, Error> {
    let name = path.display().to_string();
    match std::fs::read(path) {
        Ok(bytes) => Ok(Source::decode(name, &bytes)?),
        Err(error) => Err(Error::File(name, error)),
    }
}

/// The TOML files in a folder, in the order of their names. Hidden ones, such as an editor's, are left out.
pub fn toml_files(folder: &Path) -> Result<Vec<std::path::PathBuf>, Error> {
    let entries = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<std::path::PathBuf> =
        entries.map_err(|error| Error::File(folder.display().to_string(), error))?;
    paths.retain(|path| {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        name.ends_with(".toml") && !name.starts_with('.') && !path.is_dir()
    });
    paths.sort();
    Ok(paths)
}
