//! The content of a scenario, and the other files that it refers to.

use std::collections::BTreeSet;
use std::path::PathBuf;

use populace::internal::Spanned;
use populace::{Content, Source};

use crate::{Error, Scenario, read};

impl Scenario {
    /// The stock content, then the scenario's files, and then its own text.
    pub fn sources(&self) -> Result<Vec<Source>, Error> {
        let mut sources = if self.file.stock == Some(false) {
            Vec::new()
        } else {
            Content::stock_sources()
        };
        let mut named = BTreeSet::new();
        for path in &self.file.content_files {
            if !named.insert(self.beside(path)?) {
                return Err(self.problem(path, "this is in the list already").into());
            }
            match self.folder.join(path.get_ref()) {
                folder if folder.is_dir() => {
                    sources.extend(
                        crate::toml_files(&folder)?
                            .iter()
                            .map(|path| read(path))
                            .collect::<Result<Vec<_>, _>>()?,
                    );
                }
                _ => sources.push(self.read_beside(path)?),
            }
        }
        if let Some(text) = &self.file.content {
            // Blank lines stand for what comes before it, so that problems have the scenario's own line numbers.
            let written = &self.source.text()[text.span()];
            let before = &self.source.text()[..text.span().start];
            let opening = usize::from(
                written
                    .lines()
                    .next()
                    .is_some_and(|line| ["'''", "\"\"\""].contains(&line)),
            );
            let blank = "\n".repeat(before.matches('\n').count() + opening);
            sources.push(Source::new(self.source.name(), blank + text.get_ref()));
        }
        if let Some((populate, cap)) = self
            .file
            .populate
            .as_ref()
            .and_then(|populate| Some((populate.get_ref(), populate.get_ref().density?)))
        {
            let scaled = self.population.map_or(cap.into(), |wanted| {
                u64::from(cap).saturating_mul(wanted as u64) / u64::from(populate.dynamic.max(1))
            });
            sources.push(Source::new(
                "populate.density",
                format!("density.cap = {}", scaled.clamp(1, u32::MAX.into())),
            ));
        }
        Ok(sources)
    }

    /// The one name of a file or a folder that the scenario refers to. A device or a pipe could be read for ever.
    pub(crate) fn beside(&self, path: &Spanned<String>) -> Result<PathBuf, Error> {
        let whole = self.folder.join(path.get_ref());
        if whole
            .metadata()
            .is_ok_and(|it| !it.is_file() && !it.is_dir())
        {
            return Err(self.problem(path, "this is not a plain file").into());
        }
        Ok(whole.canonicalize().unwrap_or(whole))
    }

    pub(crate) fn read_beside(&self, path: &Spanned<String>) -> Result<Source, Error> {
        self.beside(path)?;
        read(&self.folder.join(path.get_ref())).map_err(|error| match error {
            Error::File(..) => self.problem(path, error).into(),
            other => other,
        })
    }
}
