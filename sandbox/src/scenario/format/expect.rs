//! The keys of `[[expect]]`.

use populace::internal::Spanned;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Amount, some_exactly};
use crate::scenario::Pair;

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "expect", deny_unknown_fields)]
pub(crate) struct ExpectEntry {
    /// What is expected, in words.
    pub(crate) name: String,
    /// A name or a type.
    pub(crate) who: Option<Spanned<String>>,
    /// Counts objects with this presence.
    #[schemars(extend("enum" = ["virtual", "bulk", "real"]))]
    pub(crate) presence: Option<Spanned<String>>,
    /// Counts objects with this task or need.
    pub(crate) doing: Option<Spanned<String>>,
    /// Counts NPCs for whom this condition holds.
    #[serde(rename = "if")]
    pub(crate) condition: Option<Spanned<String>>,
    /// Counts objects near here.
    pub(crate) near: Option<Pair>,
    /// How near (1).
    pub(crate) radius: Option<Amount>,
    /// Counts objects in a wall.
    #[serde(default)]
    pub(crate) in_wall: bool,
    /// Counts objects that move, or do not.
    pub(crate) moving: Option<bool>,
    /// Counts objects that travel in this.
    pub(crate) profile: Option<Spanned<String>>,
    /// Counts objects between two corners.
    #[serde(default, deserialize_with = "some_exactly")]
    pub(crate) inside: Option<[Pair; 2]>,
    /// Counts objects off the navmesh.
    #[serde(default)]
    pub(crate) off_navmesh: bool,
    /// Counts slower bodies.
    pub(crate) slower_than: Option<Amount>,
    /// Counts bodies that go this way.
    pub(crate) going: Option<Pair>,
    /// Counts objects that face this way.
    pub(crate) facing: Option<Pair>,
    /// Counts bodies this near to another.
    pub(crate) closer_than: Option<Amount>,
    /// Counts NPCs that aim within 2 m of here.
    pub(crate) aims_at: Option<Pair>,
    /// Counts objects in this state.
    pub(crate) state: Option<Spanned<String>>,
    /// Counts objects with this label.
    pub(crate) label: Option<Spanned<String>>,
    /// Counts real objects with this level of detail.
    #[schemars(extend("enum" = ["low", "medium", "high"]))]
    pub(crate) detail: Option<Spanned<String>>,
    /// Counts objects that are on another, or are not.
    pub(crate) mounted: Option<bool>,
    /// Counts leaders, or all others.
    pub(crate) leads: Option<bool>,
    /// Counts members that do not lead, or all others.
    pub(crate) follows: Option<bool>,
    /// Counts objects within `radius` of one of these.
    pub(crate) beside: Option<Spanned<String>>,
    /// Counts objects with so many real NPCs within `radius`.
    pub(crate) company: Option<usize>,
    /// Counts objects whose place has changed faster.
    pub(crate) faster_than: Option<Amount>,
    /// Takes the count of the busiest square with this side.
    pub(crate) cell: Option<Amount>,
    /// Takes the percentage by which the time of these differs.
    pub(crate) versus: Option<Spanned<String>>,
    /// Counts only those that have fitted for so many seconds on end.
    pub(crate) lasting: Option<Amount>,
    /// Counts how often one has begun to fit.
    #[serde(default)]
    pub(crate) times: bool,
    /// Takes what this option scores, where it could be chosen.
    pub(crate) score: Option<Spanned<String>>,
    /// Counts those whom a player's camera has in view.
    #[serde(default)]
    pub(crate) in_view: bool,
    /// Counts those who are higher than this.
    pub(crate) above: Option<f32>,
    /// Takes the percentage of their time for which the living have fitted.
    #[serde(default)]
    pub(crate) share: bool,
    /// Takes the sum of this fact over them.
    pub(crate) total: Option<Spanned<String>>,
    /// Takes off the `total` over the objects with this name.
    pub(crate) minus: Option<Spanned<String>>,
    /// Counts living bodies that neither move nor play an action.
    #[serde(default)]
    pub(crate) idle: bool,
    /// Counts bodies that go straight toward here.
    pub(crate) heading_for: Option<Pair>,
    /// Counts only until one of these names has come.
    pub(crate) before: Option<Vec<Spanned<String>>>,
    /// It must hold at just that moment.
    pub(crate) at: Option<Amount>,
    /// Takes the events of the object that has the fewest.
    #[serde(default)]
    pub(crate) each: bool,
    /// Counts tiles that made room for others.
    #[serde(default)]
    pub(crate) evicted_tiles: bool,
    /// Counts only events for this reason.
    pub(crate) reason: Option<Spanned<String>>,
    /// Counts events of this kind.
    pub(crate) event: Option<Spanned<String>>,
    /// Counts only events with this name.
    pub(crate) about: Option<Spanned<String>>,
    /// Counts how many of these names have come in order.
    pub(crate) order: Option<Vec<Spanned<String>>>,
    /// Counts only events at this static object.
    pub(crate) place: Option<String>,
    /// Counts only events with this other object.
    pub(crate) other: Option<Spanned<String>>,
    /// Counts holders of this token.
    pub(crate) token: Option<Spanned<String>>,
    /// The least count.
    pub(crate) at_least: Option<usize>,
    /// The greatest count.
    pub(crate) at_most: Option<usize>,
    /// When it begins (0).
    #[serde(default)]
    pub(crate) from: Amount,
    /// It must hold at some moment up to then.
    pub(crate) by: Option<Amount>,
    /// It must hold all along up to then.
    pub(crate) until: Option<Amount>,
    /// Whether it is left out on another level or population.
    #[serde(default)]
    pub(crate) as_written: bool,
}
