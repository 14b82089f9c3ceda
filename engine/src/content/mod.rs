//! Content: the types, needs and trees that designers write in TOML.

mod load;
mod sections;

use std::sync::Arc;

use populace_agent::{FACTS, Library};
use populace_core::{Name, Names, Source, Test, Time, seconds, unknown};
use populace_meta::Rules;

use crate::Error;

pub(crate) struct Parts {
    pub(crate) names: Names,
    /// How long a day lasts on the play clock.
    pub(crate) day: Time,
    pub(crate) rules: Rules,
    pub(crate) library: Library,
}

/// Compiled content. It is cheap to clone, and worlds can share it.
#[derive(Clone)]
pub struct Content(pub(crate) Arc<Parts>);

impl Content {
    /// Compiles `sources` as one whole, and reports all of their problems at once. An entry replaces one of the same
    /// name in an earlier source.
    pub fn parse(sources: &[Source]) -> Result<Self, Error> {
        Ok(Self(Arc::new(load::load(sources)?)))
    }

    /// The files of the stock content, to build on.
    pub fn stock_sources() -> Vec<Source> {
        vec![
            Source::new("stock/town.toml", include_str!("../../stock/town.toml")),
            Source::new("stock/guard.toml", include_str!("../../stock/guard.toml")),
        ]
    }

    /// The stock content.
    pub fn stock() -> Self {
        Self::parse(&Self::stock_sources()).expect("the stock content has no problems")
    }

    /// The name with this text, if a type, a need, an action, a token, a position query or a task has it.
    pub fn name(&self, text: &str) -> Option<Name> {
        self.0.names.find(text)
    }

    /// The text of `name`.
    pub fn text(&self, name: Name) -> &str {
        self.0.names.text(name)
    }

    /// The seconds that `action` takes in a game that has no animation for it, if it ends by itself.
    pub fn stand_in(&self, action: Name) -> Option<f32> {
        let (_, action) = self.0.library.actions.iter().find(|(name, _)| *name == action)?;
        action.stand_in.map(|time| seconds(time.0))
    }

    /// Compiles a condition over facts, such as `target.distance < 10 and not in_cover`, for
    /// [`World::holds`](crate::World::holds).
    pub fn condition(&self, text: &str) -> Result<Condition, Error> {
        let mut tests = Vec::new();
        match populace_core::Condition::compile(text, &FACTS, &mut tests) {
            Ok(compiled) => Ok(Condition { compiled, tests }),
            Err((_, cause)) => Err(Error::invalid(format!("condition `{text}`"), cause)),
        }
    }

    /// The name of the type with this text, or an error that offers the nearest.
    pub fn type_named(&self, text: &str) -> Result<Name, Error> {
        Ok(self.0.library.minds[usize::from(self.kind(text)?)].name)
    }

    pub(crate) fn kind(&self, text: &str) -> Result<u16, Error> {
        let mut types = self.0.library.minds.iter().map(|mind| self.text(mind.name));
        let all = types.clone();
        let kind = types.position(|other| other == text);
        kind.map(|kind| kind as u16).ok_or_else(|| Error::invalid("type", unknown("type", text, all)))
    }
}

/// A compiled condition over the facts of an NPC.
#[derive(Clone, Debug)]
pub struct Condition {
    pub(crate) compiled: populace_core::Condition,
    pub(crate) tests: Vec<Test>,
}
