//! Reading and writing binary files.

use std::io::Write;
use std::path::{Path, PathBuf};

use populace_sandbox::Error;
use tempfile::NamedTempFile;

use crate::report::has_ending;

pub(crate) fn failure(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| Error::File(path.display().to_string(), error)
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(failure(path))
}

/// Puts the name of the file in front of what is wrong with it.
pub(crate) fn in_file<E: std::fmt::Display>(path: &Path) -> impl Fn(E) -> Error {
    move |error| Error::Request(format!("{}: {error}", path.display()))
}

/// The endings of what the command only ever reads.
const SOURCES: [&str; 8] = ["toml", "obj", "gltf", "glb", "map", "gr", "scen", "patch"];

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// The one name of the file that `path` leads to, which need not be there yet.
fn resolve(path: &Path) -> PathBuf {
    let follow = |path: &PathBuf| Some(folder_of(path).join(path.read_link().ok()?));
    let end = std::iter::successors(Some(path.to_owned()), follow)
        .take(40)
        .last()
        .unwrap_or_default();
    folder_of(&end)
        .canonicalize()
        .ok()
        .zip(end.file_name())
        .map_or(end.clone(), |(folder, name)| folder.join(name))
}

/// Refuses `outputs` that would replace one of the `inputs`, or each other.
pub(crate) fn keep_apart<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    outputs: impl IntoIterator<Item = &'a Option<PathBuf>>,
) -> Result<(), Error> {
    let mut taken = Vec::from_iter(inputs.into_iter().map(|path| (resolve(path), "an input")));
    for path in outputs.into_iter().flatten() {
        let own = resolve(path);
        if let Some((_, what)) = taken.iter().find(|other| other.0 == own) {
            return Err(in_file(path)(format!(
                "this is {what} too, so it is not replaced"
            )));
        }
        taken.push((own, "another output"));
    }
    Ok(())
}

/// A file that takes the place of any old one all at once, or not at all.
pub(crate) struct Replacement<'a> {
    path: &'a Path,
    target: PathBuf,
    draft: NamedTempFile,
}

impl<'a> Replacement<'a> {
    /// Makes an empty draft beside `path`.
    pub(crate) fn begin(path: &'a Path) -> Result<Self, Error> {
        if path.exists() && !path.is_file() {
            return Err(in_file(path)(
                "this is not a plain file, so it is not replaced",
            ));
        } else if path.exists() && SOURCES.iter().any(|ending| has_ending(path, ending)) {
            return Err(in_file(path)(
                "this is a file that people write, so it is not replaced",
            ));
        }
        // A link stays, and what it points to is replaced.
        let target = resolve(path);
        // Unlike the default, this gives the permissions of any other new file.
        let draft = tempfile::Builder::new()
            .prefix(".populace-")
            .make_in(folder_of(&target), |path| std::fs::File::create_new(path));
        let draft = draft.map_err(failure(path))?;
        if let Ok(old) = path.metadata() {
            draft
                .as_file()
                .set_permissions(old.permissions())
                .map_err(failure(path))?;
        }
        Ok(Self {
            path,
            target,
            draft,
        })
    }

    /// The draft, for what is written bit by bit.
    pub(crate) fn file(&self) -> Result<std::fs::File, Error> {
        self.draft.as_file().try_clone().map_err(failure(self.path))
    }

    /// Writes `bytes` to the disk, and puts the draft in place. The file that it returns can take more.
    pub(crate) fn finish(mut self, bytes: &[u8]) -> Result<std::fs::File, Error> {
        let fail = failure(self.path);
        self.draft
            .write_all(bytes)
            .and_then(|()| self.draft.as_file().sync_all())
            .map_err(&fail)?;
        self.draft
            .persist(self.target)
            .map_err(|error| fail(error.error))
    }
}

/// Writes each of `files`, a name and a text, into `folder`. If any is there already, it writes none.
pub(crate) fn write_new(folder: &Path, files: &[(String, String)]) -> Result<(), Error> {
    if let Some(path) = files
        .iter()
        .map(|(name, _)| folder.join(name))
        .find(|path| path.symlink_metadata().is_ok())
    {
        return Err(in_file(&path)(
            "this is there already, so nothing was written",
        ));
    }
    for (name, text) in files {
        let path = folder.join(name);
        path.parent()
            .map(std::fs::create_dir_all)
            .transpose()
            .map_err(failure(&path))?;
        Replacement::begin(&path)?.finish(text.as_bytes())?;
    }
    Ok(())
}
