//! The keys that say what comes of actions, and what players fight with.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::format::exactly;
use toml::Spanned;

use super::{Amount, Scenario};

/// What the game makes of an action that has been played to its end.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RuleEntry {
    pub(crate) action: Spanned<String>,
    #[serde(rename = "if")]
    pub(crate) condition: Option<Spanned<String>>,
    #[serde(default)]
    pub(crate) fails: bool,
    pub(crate) hurts: Option<Amount>,
    pub(crate) heals: Option<Amount>,
    pub(crate) restores: Option<Amount>,
    pub(crate) prop: Option<PropAhead>,
    pub(crate) stimulus: Option<Spanned<String>>,
    pub(crate) shoots: Option<Amount>,
    pub(crate) strikes: Option<Amount>,
    pub(crate) counters: Option<String>,
    pub(crate) throws: Option<Spanned<String>>,
    pub(crate) kicks: Option<Amount>,
    #[serde(default)]
    pub(crate) returns: bool,
    #[serde(default)]
    pub(crate) leaps: bool,
    pub(crate) cloaks: Option<Amount>,
    pub(crate) jams: Option<Amount>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PropAhead {
    #[serde(deserialize_with = "exactly")]
    pub(crate) size: [Amount; 3],
    pub(crate) ahead: Amount,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MissileEntry {
    pub(crate) speed: Option<Amount>,
    pub(crate) rolls: Option<Amount>,
    pub(crate) fuse: Amount,
    pub(crate) radius: Amount,
    #[serde(default)]
    pub(crate) hurts: Amount,
    pub(crate) status: Option<Spanned<String>>,
    pub(crate) leaves: Option<Remains>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Remains {
    pub(crate) volume: Spanned<String>,
    pub(crate) seconds: Amount,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GunEntry {
    pub(crate) damage: Amount,
    pub(crate) every: Amount,
    pub(crate) range: Amount,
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

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SkillEntry {
    pub(crate) throws: Spanned<String>,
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
