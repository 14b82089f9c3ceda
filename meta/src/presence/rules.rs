//! The ranges, caps and periods that content gives.

use std::num::NonZeroU8;

use populace_core::{Metres, PlayDuration, SECOND, Within};
use schemars::JsonSchema;
use serde::Deserialize;

/// The most real objects that content may ask for. Each takes about 20 KB from the start, and
/// content must not be able to ask a host for gigabytes.
const MOST_SEATS: u16 = 8192;

fn real_cap<'de, D: serde::Deserializer<'de>>(given: D) -> Result<u16, D::Error> {
    let count = u16::try_from(u64::deserialize(given)?)
        .ok()
        .filter(|&count| count <= MOST_SEATS);
    count.ok_or_else(|| serde::de::Error::custom(format!("the limit is {MOST_SEATS} real objects")))
}

/// The `[presence]` table of content.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename = "presence", default, deny_unknown_fields)]
pub struct PresenceRules {
    /// Objects this near to a viewer are real (80).
    pub real_range: Metres,
    /// The most real objects (200).
    #[serde(deserialize_with = "real_cap")]
    pub real_cap: u16,
    /// The most objects that turn real at one review (24).
    pub spawns_at_once: std::num::NonZeroU16,
    /// What a quest's hold adds to an object's importance (100).
    pub quest_importance: u8,
    /// What a fight adds to an object's importance (20).
    pub combat_importance: u8,
    /// Other objects this near to a viewer are bulk, however small (250).
    pub bulk_range: Metres,
    /// The bulk range for each metre of an object's size (200).
    pub bulk_range_per_metre: Metres,
    /// The longest bulk range that an object's size can give it (2000).
    pub longest_bulk_range: Metres,
    /// Beyond this range, objects hibernate or vanish if their type does (600).
    pub far_range: Metres,
    /// Virtual foes this near to each other fight (30).
    pub fight_range: Within<0, 200>,
    /// Whether those whom the host has taken away from the network go back by the way that they came (true).
    pub retrace: bool,
    /// How long a quest's goal may find nothing to go to, before it fails (60 s).
    pub goal_patience: PlayDuration,
    /// The most bulk objects (1000).
    pub bulk_cap: u16,
    /// Virtual objects this near to a viewer are ticked on the near period (500).
    pub near_range: Metres,
    /// The time between ticks, near a viewer (5 s).
    pub near_period: PlayDuration,
    /// The time between ticks, elsewhere (15 s).
    pub far_period: PlayDuration,
    /// Real NPCs with no target that are farther than this from every viewer think less often (40).
    pub think_range: Metres,
    /// How many times less often NPCs beyond `think_range` think (2).
    pub far_thinking: NonZeroU8,
    /// How many times less often NPCs think when the host says that they are unseen (2).
    pub unseen_thinking: NonZeroU8,
}

impl Default for PresenceRules {
    fn default() -> Self {
        Self {
            real_range: Within(80.0),
            real_cap: 200,
            spawns_at_once: const { std::num::NonZeroU16::new(24).unwrap() },
            bulk_range: Within(250.0),
            bulk_cap: 1000,
            quest_importance: 100,
            combat_importance: 20,
            bulk_range_per_metre: Within(200.0),
            longest_bulk_range: Within(2000.0),
            far_range: Within(600.0),
            fight_range: Within(30.0),
            retrace: true,
            goal_patience: PlayDuration(60 * SECOND),
            near_range: Within(500.0),
            near_period: PlayDuration(5 * SECOND),
            far_period: PlayDuration(15 * SECOND),
            think_range: Within(40.0),
            far_thinking: const { NonZeroU8::new(2).unwrap() },
            unseen_thinking: const { NonZeroU8::new(2).unwrap() },
        }
    }
}

impl PresenceRules {
    /// The square of the range within which an object of this `size` is bulk.
    pub(crate) fn reach(&self, size: f32) -> f32 {
        let range = (size * self.bulk_range_per_metre.0)
            .min(self.longest_bulk_range.0)
            .max(self.bulk_range.0);
        range * range
    }
}

/// Who may have one level of detail. A limit that is left out does not apply.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename = "detail_limits", deny_unknown_fields)]
pub struct DetailLimits {
    /// How near to a viewer an object must be to have this level.
    pub within: Option<Metres>,
    /// The most objects that have this level.
    pub cap: Option<u16>,
}

/// The `[detail]` table of content.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename = "detail", default, deny_unknown_fields)]
pub struct DetailRules {
    /// The limits of the highest level (16 within 20 m).
    pub high: DetailLimits,
    /// The limits of the middle level. All other real objects have the lowest (48 within 50 m).
    pub medium: DetailLimits,
}

impl Default for DetailRules {
    fn default() -> Self {
        let limits = |within, cap| DetailLimits {
            within: Some(Within(within)),
            cap: Some(cap),
        };
        Self {
            high: limits(20.0, 16),
            medium: limits(50.0, 48),
        }
    }
}
