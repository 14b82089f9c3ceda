//! Scenarios: a level, who is placed where, what the players do, and what is expected.

mod blocks;
mod format;
mod pair;
mod places;
mod rulebook;
mod sources;
mod written;

use std::path::{Path, PathBuf};

pub use format::File as ScenarioFile;
pub(crate) use format::*;
pub(crate) use pair::Pair;
use populace::internal::Spanned;
use populace::{Problem, Source};
pub(crate) use rulebook::*;
pub(crate) use written::Written;

use crate::{Error, read};

macro_rules! built_in {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../scenarios/", $name, ".toml")))),+]
    };
}

const BUILT_IN: &[(&str, &str)] = built_in!(
    "open-world",
    "guard-post",
    "village",
    "full-house",
    "passer-by",
    "cutscene",
    "walled-compound",
    "stampede",
    "ferry",
    "new-bridge",
    "doorway",
    "long-walk",
    "own-engine",
    "dinner",
    "melee-or-ranged",
    "two-rocks",
    "flip-the-table",
    "learning",
    "sneak",
    "last-known-position",
    "rooftop",
    "gangway",
    "room-search",
    "adjoining-rooms",
    "fort-day",
    "hippo",
    "escort",
    "bounty-hunter",
    "market",
    "caravan",
    "looted-camp",
    "pyramid",
    "server",
    "funeral",
    "archetypes",
    "rolling-mine",
    "tiers",
    "scissor-lift",
    "four-way-fight",
    "dead-body",
    "ordered-grenade",
    "defend-the-prop",
    "getaway",
    "archer",
    "tether",
    "ground-fire",
    "bear-at-camp",
    "wolves-and-prey",
    "cliff-jump",
    "strangers-fighting",
    "shield-wall",
    "party-orders",
    "dragon"
);

/// A scenario, read but not yet set up.
pub struct Scenario {
    pub(crate) source: Source,
    /// What the paths in it are relative to.
    pub(crate) folder: PathBuf,
    pub(crate) file: File,
    /// The population that the command line asks for.
    pub(crate) population: Option<usize>,
    /// Whether slots and spawners that are off the ground are left for the check to list.
    pub(crate) is_for_check: bool,
}

impl Scenario {
    /// The names of the built-in scenarios. The first is the default.
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// The text of a built-in scenario.
    pub fn text_of(name: &str) -> Option<&'static str> {
        BUILT_IN
            .iter()
            .find(|(other, _)| *other == name)
            .map(|(_, text)| *text)
    }

    /// The built-in scenario with this name, or else the file at this path, or the `scenario.toml` of this folder.
    pub fn open(name: &Path) -> Result<Self, Error> {
        if let Some(text) = name.to_str().and_then(Self::text_of) {
            return Self::parse(
                Source::new(format!("{}.toml", name.display()), text),
                Path::new(""),
            );
        } else if name.is_dir() {
            return Self::open(&name.join("scenario.toml"));
        } else if !name.exists() && name.extension().is_none() {
            let names = Self::names().collect::<Vec<_>>().join(", ");
            return Err(Error::Request(format!(
                "{}: no such file or scenario; there are: {names}",
                name.display()
            )));
        }
        Self::parse(read(name)?, name.parent().unwrap_or(Path::new("")))
    }

    /// Reads a scenario whose paths are relative to `folder`.
    pub fn parse(source: Source, folder: &Path) -> Result<Self, Error> {
        let file = toml::from_str(source.text())
            .map_err(|e| source.problem(e.span().unwrap_or(0..0), e.message()))?;
        if let Some(list) = pair::ambiguous_list(source.text()) {
            let cause = "some commas here have a space after them and some do not, so one may be a decimal comma";
            return Err(source.problem_in(list, cause).into());
        }
        Ok(Self {
            source,
            folder: folder.to_owned(),
            file,
            population: None,
            is_for_check: false,
        })
    }

    /// The same, but a slot or a spawner that is off the ground is one flaw of many, and no error.
    #[must_use]
    pub fn for_check(self) -> Self {
        Self {
            is_for_check: true,
            ..self
        }
    }

    /// What it shows, in a sentence.
    pub fn about(&self) -> &str {
        &self.file.about
    }

    /// How long it runs.
    pub fn seconds(&self) -> f32 {
        self.file.seconds.0
    }

    pub(crate) fn problem<T>(&self, at: &Spanned<T>, cause: impl ToString) -> Problem {
        self.source.problem(at.span(), cause.to_string())
    }

    /// Turns what Populace refused into a problem at the place that asked for it.
    pub(crate) fn refused<T>(&self, at: &Spanned<T>, error: populace::Error) -> Problem {
        match error {
            populace::Error::Invalid { cause, .. } => self.problem(at, cause),
            other => self.problem(at, other),
        }
    }
}
