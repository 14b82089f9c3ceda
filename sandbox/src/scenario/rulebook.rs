//! The keys that say what comes of actions, and what players fight with.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use populace::internal::Spanned;
use schemars::JsonSchema;
use serde::Deserialize;

use super::format::exactly;
use super::{Amount, Scenario};

/// What the game makes of an action that has been played to its end.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "rule", deny_unknown_fields)]
pub(crate) struct RuleEntry {
    /// An action with a stand-in.
    pub(crate) action: Spanned<String>,
    /// A condition on whoever played it.
    #[serde(rename = "if")]
    pub(crate) condition: Option<Spanned<String>>,
    /// Whether its outcome is a failure.
    #[serde(default)]
    pub(crate) fails: bool,
    /// The health that its target loses.
    pub(crate) hurts: Option<Amount>,
    /// The health that its target regains.
    pub(crate) heals: Option<Amount>,
    /// The health that its player regains.
    pub(crate) restores: Option<Amount>,
    /// A prop that appears.
    pub(crate) prop: Option<PropAhead>,
    /// A stimulus that it causes.
    pub(crate) stimulus: Option<Spanned<String>>,
    /// Fires its `rounds`, with full accuracy up to this range.
    pub(crate) shoots: Option<Amount>,
    /// The damage to all in its telegraph, or else to its target.
    pub(crate) strikes: Option<Amount>,
    /// The parameter of a telegraph by which it counters that blow.
    pub(crate) counters: Option<String>,
    /// A missile that it throws.
    pub(crate) throws: Option<Spanned<String>>,
    /// How far it kicks the nearest missile.
    pub(crate) kicks: Option<Amount>,
    /// Whether it sends the nearest missile back.
    #[serde(default)]
    pub(crate) returns: bool,
    /// Whether it carries the body to its destination.
    #[serde(default)]
    pub(crate) leaps: bool,
    /// The seconds for which players then overlook it.
    pub(crate) cloaks: Option<Amount>,
    /// The seconds for which its target then has no skill.
    pub(crate) jams: Option<Amount>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "prop", deny_unknown_fields)]
pub(crate) struct PropAhead {
    /// Its length, height and width.
    #[serde(deserialize_with = "exactly")]
    pub(crate) size: [Amount; 3],
    /// How far ahead of the body it appears.
    pub(crate) ahead: Amount,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "missile", deny_unknown_fields)]
pub(crate) struct MissileEntry {
    /// Metres a second in the air (18).
    pub(crate) speed: Option<Amount>,
    /// Makes it roll after its target, at this speed.
    pub(crate) rolls: Option<Amount>,
    /// The seconds from its landing until it goes off.
    pub(crate) fuse: Amount,
    /// How far its blast reaches.
    pub(crate) radius: Amount,
    /// The damage at its middle.
    #[serde(default)]
    pub(crate) hurts: Amount,
    /// A stimulus for those whom it reaches.
    pub(crate) status: Option<Spanned<String>>,
    /// A volume that it leaves where it goes off.
    pub(crate) leaves: Option<Remains>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "leaves", deny_unknown_fields)]
pub(crate) struct Remains {
    /// A kind of volume.
    pub(crate) volume: Spanned<String>,
    /// How long it lasts.
    pub(crate) seconds: Amount,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename = "gun", default, deny_unknown_fields)]
pub(crate) struct GunEntry {
    /// The health that a hit takes (10).
    pub(crate) damage: Amount,
    /// The seconds between rounds (0.25).
    pub(crate) every: Amount,
    /// How far it fires with full accuracy (40).
    pub(crate) range: Amount,
    /// The share of its rounds that hit (0.7).
    pub(crate) accuracy: Amount,
}

impl Default for GunEntry {
    fn default() -> Self {
        Self {
            damage: Amount(10.0),
            every: Amount(0.25),
            range: Amount(40.0),
            accuracy: Amount(0.7),
        }
    }
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename = "skill", deny_unknown_fields)]
pub(crate) struct SkillEntry {
    /// The missile that it throws.
    pub(crate) throws: Spanned<String>,
    /// The seconds between throws.
    pub(crate) every: Amount,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rulebook {
    rule: Vec<RuleEntry>,
    missiles: BTreeMap<String, MissileEntry>,
}

static STOCK: LazyLock<Rulebook> = LazyLock::new(|| {
    toml::from_str(include_str!("../../rules.toml")).expect("the stock rules have no problems")
});

impl Scenario {
    /// Its own rules for `action`, and then those for the stock content.
    pub(crate) fn rules<'a>(&'a self, action: &'a str) -> impl Iterator<Item = &'a RuleEntry> {
        let stock: &[RuleEntry] = if self.file.stock == Some(false) {
            &[]
        } else {
            &STOCK.rule
        };
        self.file
            .rules
            .iter()
            .chain(stock)
            .filter(move |rule| rule.action.get_ref() == action)
    }

    /// Each kind of missile, by name. Its own come first.
    pub(crate) fn missiles(&self) -> impl Iterator<Item = (&str, &MissileEntry)> + Clone {
        self.file
            .missiles
            .iter()
            .chain(&STOCK.missiles)
            .map(|(name, entry)| (name.as_str(), entry))
    }
}
