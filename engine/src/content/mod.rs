//! Content: the types, needs and trees that designers write in TOML.

mod clashes;
mod file;
mod inherit;
mod load;
mod sections;
mod society;
mod travel;
mod types;
mod variants;

use std::sync::Arc;

pub use clashes::FIRST_NAMES;
pub use file::ContentFile;
use populace_agent::AgentDefinitions;
use populace_core::{FloatMode, Name, Names, Source, Time, seconds, unknown};
use populace_meta::Rules;
pub(crate) use sections::Sections;

use crate::Error;

pub(crate) struct Parts {
    pub(crate) names: Names,
    /// How long a day lasts on the play clock.
    pub(crate) day: Time,
    pub(crate) rules: Rules,
    pub(crate) definitions: AgentDefinitions,
    /// What it was compiled from, for recordings.
    pub(crate) sources: Vec<Source>,
    /// Two contents with the same fingerprint behave alike, and number their parts alike.
    pub(crate) fingerprint: u64,
}

/// Compiled content. It is cheap to clone, and worlds can share it.
#[derive(Clone)]
pub struct Content(pub(crate) Arc<Parts>);

impl Content {
    /// Compiles `sources` as one whole, and reports all of their problems at once. An entry replaces one of the same
    /// name in an earlier source. A name that Populace has added since release 0.1 goes to the game that declares it, and
    /// Populace's own is then called `std_NAME`.
    pub fn parse(sources: &[Source]) -> Result<Self, Error> {
        let _mode = FloatMode::enter();
        Self::parse_with(sources, &[])
    }

    /// The same, with the first names as they are given.
    pub(crate) fn parse_with(sources: &[Source], texts: &[String]) -> Result<Self, Error> {
        let mut names = Names::default();
        texts.iter().for_each(|text| _ = names.intern(text));
        Ok(Self(load::load(sources, FIRST_NAMES, names)?))
    }

    /// Compiles `sources` as if the first release had had only `first_names`, so that tests can treat any name as a new one.
    #[doc(hidden)]
    pub fn parse_as_of(first_names: &str, sources: &[Source]) -> Result<Self, Error> {
        let _mode = FloatMode::enter();
        Ok(Self(load::load(sources, first_names, Names::default())?))
    }

    /// The files of the stock content, to build on.
    pub fn stock_sources() -> Vec<Source> {
        vec![
            Source::new("stock/town.toml", include_str!("../../stock/town.toml")),
            Source::new("stock/travel.toml", include_str!("../../stock/travel.toml")),
            Source::new(
                "stock/country.toml",
                include_str!("../../stock/country.toml"),
            ),
            Source::new("stock/guard.toml", include_str!("../../stock/guard.toml")),
            Source::new(
                "stock/tactics.toml",
                include_str!("../../stock/tactics.toml"),
            ),
            Source::new("stock/combat.toml", include_str!("../../stock/combat.toml")),
            Source::new(
                "stock/gunfight.toml",
                include_str!("../../stock/gunfight.toml"),
            ),
            Source::new(
                "stock/directives.toml",
                include_str!("../../stock/directives.toml"),
            ),
            Source::new(
                "stock/archetypes.toml",
                include_str!("../../stock/archetypes.toml"),
            ),
            Source::new(
                "stock/factions.toml",
                include_str!("../../stock/factions.toml"),
            ),
            Source::new(
                "stock/abilities.toml",
                include_str!("../../stock/abilities.toml"),
            ),
            Source::new("stock/party.toml", include_str!("../../stock/party.toml")),
            Source::new(
                "stock/creatures.toml",
                include_str!("../../stock/creatures.toml"),
            ),
        ]
    }

    /// Compiles `sources` on top of the stock content.
    pub fn parse_with_stock(sources: &[Source]) -> Result<Self, Error> {
        let _mode = FloatMode::enter();
        Self::parse(&[&Self::stock_sources(), sources].concat())
    }

    /// The stock content.
    pub fn stock() -> Self {
        Self::parse(&Self::stock_sources()).expect("the stock content has no problems")
    }

    /// The name with this text, if content has it: a type, a need, an action, a fact, a parameter and so on.
    pub fn name(&self, text: &str) -> Option<Name> {
        self.0.names.find(text)
    }

    /// Every name but the empty one.
    pub fn names(&self) -> impl Iterator<Item = Name> + use<> {
        (1..self.0.names.end() as u32).map(Name::from)
    }

    /// The text of `name`.
    pub fn text(&self, name: Name) -> &str {
        self.0.names.text(name)
    }

    /// The seconds that `action` takes in a game that has no animation for it, if content says.
    pub fn stand_in(&self, action: Name) -> Option<f32> {
        let _mode = FloatMode::enter();
        self.0.definitions.action(action)?.stand_in.map(seconds)
    }

    /// The place of a parameter in [`Stimulus::parameters`](crate::Stimulus::parameters), if that stimulus has it. It changes
    /// when content adds another.
    pub fn stimulus_parameter(&self, stimulus: Name, parameter: Name) -> Option<usize> {
        self.0.definitions.stimulus_parameter(stimulus, parameter)
    }

    /// Compiles a condition over facts, such as `target.distance < 10 and not in_cover`, for
    /// [`World::holds`](crate::World::holds).
    pub fn condition(&self, text: &str) -> Result<Condition, Error> {
        let _mode = FloatMode::enter();
        match populace_core::Condition::compile(text, self.0.definitions.facts.words()) {
            Ok(compiled) => Ok(Condition {
                compiled,
                content: self.0.fingerprint,
            }),
            Err((_, cause)) => Err(Error::invalid(format!("condition `{text}`"), cause)),
        }
    }

    /// The name of the type with this text, or an error that offers the nearest.
    pub fn type_named(&self, text: &str) -> Result<Name, Error> {
        Ok(self.0.rules.object_types[usize::from(self.kind(text)?)].name)
    }

    /// How many objects a spawner of this kind or type makes for each of its `count`. [`Settings::objects`](crate::Settings::objects)
    /// needs room for those.
    pub fn spawner_size(&self, what: &str) -> Result<usize, Error> {
        let kinds = &self.0.rules.spawners;
        let refusal = || {
            Error::invalid(
                "spawner",
                unknown(
                    "spawner or type",
                    what,
                    kinds.iter().map(|kind| self.text(kind.name)),
                ),
            )
        };
        kinds
            .iter()
            .find(|kind| self.text(kind.name) == what)
            .map(populace_meta::SpawnerKind::size)
            .ok_or_else(refusal)
    }

    pub(crate) fn kind(&self, text: &str) -> Result<u16, Error> {
        let mut types = self
            .0
            .rules
            .object_types
            .iter()
            .map(|kind| self.text(kind.name));
        let all = types.clone();
        let kind = types.position(|other| other == text);
        kind.map(|kind| kind as u16)
            .ok_or_else(|| Error::invalid("type", unknown("type", text, all)))
    }
}

/// A compiled condition over the facts of an NPC.
#[derive(Clone, Debug)]
pub struct Condition {
    pub(crate) compiled: populace_core::Condition,

    /// The fingerprint of the content whose facts it reads.
    pub(crate) content: u64,
}
