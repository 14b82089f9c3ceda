//! The keys of `[populate]`, which fills a level at random.

use populace::internal::Spanned;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Amount, exactly};
use crate::sites::SiteKind;

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "populate", deny_unknown_fields)]
pub(crate) struct Populate {
    /// How many dynamic objects.
    pub(crate) dynamic: u32,
    /// How many static objects.
    #[serde(rename = "static")]
    pub(crate) statics: u32,
    /// Their types.
    pub(crate) types: Vec<TypeShare>,
    /// Their labels.
    pub(crate) labels: Vec<LabelShare>,
    /// The density cap, which scales with the population.
    pub(crate) density: Option<u32>,
    /// Spawners to deal out.
    #[serde(default)]
    pub(crate) spawners: Vec<Scatter>,
    /// Volumes to deal out.
    #[serde(default)]
    pub(crate) volumes: Vec<Scatter>,
}

/// So many spawners or volumes of one kind.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "scatter", deny_unknown_fields)]
pub(crate) struct Scatter {
    /// Their kind.
    pub(crate) what: Spanned<String>,
    /// Where.
    #[serde(rename = "in")]
    pub(crate) sites: SiteKind,
    /// How many.
    pub(crate) count: u16,
    /// Their length, height and width.
    #[serde(default, deserialize_with = "exactly")]
    pub(crate) size: [Amount; 3],
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "type_share", deny_unknown_fields)]
pub(crate) struct TypeShare {
    /// A type.
    #[serde(rename = "type")]
    pub(crate) type_name: Spanned<String>,
    /// Where.
    #[serde(rename = "in")]
    pub(crate) sites: SiteKind,
    /// Its share.
    pub(crate) share: Amount,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "label_share", deny_unknown_fields)]
pub(crate) struct LabelShare {
    /// A label.
    pub(crate) label: String,
    /// Where.
    #[serde(rename = "in")]
    pub(crate) sites: SiteKind,
    /// Its share.
    pub(crate) share: Amount,
    /// Slots for each.
    pub(crate) slots: Option<std::num::NonZeroU8>,
    /// Whether those are walked in a loop.
    #[serde(default)]
    pub(crate) circuit: bool,
}
