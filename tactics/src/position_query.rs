//! Position queries: what a preset asks for, and what it makes of one position.

use glam::{Vec2, Vec3};
use populace_core::schema::ByHand;
use populace_core::{Cuboid, Metres, Within, flat, worded};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Cover, CoverHeight, FiringPoints};

type Weight = Within<0, 1000>;

/// A way to choose a position, as content gives it.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename = "position_query", default, deny_unknown_fields)]
pub struct PositionQuery {
    /// Drops covers farther from the NPC (30).
    pub reach: Metres,
    /// Drops covers nearer to the NPC (0).
    pub least_travel: Metres,
    /// Drops covers that cost more metres to get to (60).
    pub longest_walk: Metres,
    /// Drops covers nearer to the target (5).
    pub keep_away: Metres,
    /// Drops covers farther from the target.
    pub longest_range: Metres,
    /// Drops covers within this many degrees of straight behind the target (45).
    pub behind: Within<0, 180>,
    /// Drops covers this near to one that an ally holds (1.5).
    pub ally_gap: Metres,
    /// Drops covers whose path passes this near to the target (4).
    pub clearance: Metres,
    /// Drops covers that face more degrees from the target (60).
    pub protects_within: Within<0, 180>,
    /// Drops lower covers. With `open`, places in the open count too, as if they faced sideways (low).
    pub lowest: CoverHeight,
    /// Drops higher covers.
    pub highest: CoverHeight,
    /// Drops covers with no aimed firing point (true).
    pub must_aim: bool,
    /// Drops covers from whose firing point the target is out of sight.
    pub must_see: bool,
    /// An NPC farther than this from its target closes in first (30).
    pub close_in: Metres,
    /// The distance to the target that scores best (18).
    pub best_range: Metres,
    /// Points for facing the target squarely (10).
    pub protection_weight: Weight,
    /// Points for facing the other threats, shared between those (5).
    pub others_weight: Weight,
    /// Points for lying to the side of the target (0).
    pub flank_weight: Weight,
    /// Points for lying by a corner (0).
    pub corner_weight: Weight,
    /// What the scores of volumes are multiplied by (1).
    pub volume_weight: Weight,
    /// Points off for each metre from the best range (0.5).
    pub range_weight: Weight,
    /// Points off for each metre of the way there (1).
    pub travel_weight: Weight,
    /// Points off for each metre of the way in the target's sight (0).
    pub exposure_weight: Weight,
    /// Drops covers within this many degrees of straight toward the target, as seen from the NPC (0).
    pub sideways: Within<0, 180>,
    /// Drops covers that lie more metres below the NPC.
    pub longest_drop: Metres,
    /// Drops covers that are not this many metres farther from the target than the NPC is, unless it is zero (0).
    pub least_retreat: Metres,
    /// Whether the NPC goes there from cover to cover.
    pub hops: bool,
    /// The preset that is tried if this finds nothing.
    pub otherwise: ByHand<String>,
}

impl Default for PositionQuery {
    fn default() -> Self {
        Self {
            reach: Within(30.0),
            least_travel: Within(0.0),
            longest_walk: Within(60.0),
            keep_away: Within(5.0),
            longest_range: Within(50_000.0),
            behind: Within(45.0),
            ally_gap: Within(1.5),
            clearance: Within(4.0),
            protects_within: Within(60.0),
            lowest: CoverHeight::Low,
            highest: CoverHeight::High,
            must_aim: true,
            must_see: false,
            close_in: Within(30.0),
            best_range: Within(18.0),
            protection_weight: Within(10.0),
            others_weight: Within(5.0),
            flank_weight: Within(0.0),
            corner_weight: Within(0.0),
            volume_weight: Within(1.0),
            range_weight: Within(0.5),
            travel_weight: Within(1.0),
            exposure_weight: Within(0.0),
            sideways: Within(0.0),
            longest_drop: Within(50_000.0),
            least_retreat: Within(0.0),
            hops: false,
            otherwise: None,
        }
    }
}

/// A volume in and near which positions score higher, or lower.
#[derive(Clone, Copy, Debug)]
pub struct Lure {
    /// Its box.
    pub cuboid: Cuboid,
    /// The points for lying inside.
    pub score: f32,
    /// The metres over which those fall to nothing. It is above zero.
    pub falloff: f32,
}

/// Who asks, and against whom.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'a> {
    /// Where the NPC stands.
    pub from: Vec3,
    /// Where its target stands.
    pub target: Vec3,
    /// The unit vector on the map from there toward the NPC's side of the fight, or zero.
    pub front: Vec2,
    /// Where the other threats stand.
    pub others: &'a [Vec3],
    /// The volumes that count.
    pub lures: &'a [Lure],
}

impl Situation<'_> {
    /// One NPC against one target.
    pub fn duel(from: Vec3, target: Vec3) -> Self {
        Self {
            from,
            target,
            front: flat(from - target).normalize_or_zero(),
            others: &[],
            lures: &[],
        }
    }
}

/// The parts of a position's score.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct Terms {
    /// For its distance from the best range.
    pub range: f32,
    /// For the straight distance to it.
    pub travel: f32,
    /// For how it faces each threat.
    pub protection: f32,
    /// For lying to the side of the target.
    pub flank: f32,
    /// For the volumes that it lies in or near.
    pub volumes: f32,
    /// For lying by a corner.
    pub corner: f32,
    /// For what its path costs beyond that straight distance. Only the best few have this.
    pub path: f32,
    /// The game's own.
    pub own: f32,
}

impl Terms {
    /// Their sum.
    pub fn sum(&self) -> f32 {
        self.range
            + self.travel
            + self.protection
            + self.flank
            + self.volumes
            + self.corner
            + self.path
            + self.own
    }
}

worded! {
    /// Why a position was dropped.
    pub enum Dropped {
        /// It was not.
        No = "",
        /// It is too low, too high, for players only, or has no firing point.
        Kind = "kind",
        /// It is too far from the NPC, or too near.
        Reach = "reach",
        /// It is too near to the target, or too far.
        Range = "range",
        /// It is behind the target.
        Behind = "behind",
        /// It does not protect against the target.
        Exposed = "exposed",
        /// Another holds it, or a hostile holds one close by.
        Taken = "taken",
        /// An ally holds one that is too near.
        Ally = "ally",
        /// It lies in a hazard or on closed ground, or its path leads through such.
        Hazard = "hazard",
        /// A hard zone forbids it, or it is outside the area of a search.
        Zone = "zone",
        /// It has been seen in a search.
        Searched = "searched",
        /// There is no way there within the longest walk.
        NoRoute = "no_route",
        /// The target cannot be seen from it.
        NoSight = "no_sight",
        /// Its path passes close to the target.
        PastTarget = "past_target",
        /// It was not among the best few, so its sight and its path were not tested.
        Outscored = "outscored",
        /// It lies too straight toward the target.
        Straight = "straight",
    }
}

impl PositionQuery {
    /// The cosine below which a cover does not protect.
    pub fn least_protection(&self) -> f32 {
        if self.protects_within.0 < 180.0 {
            crate::cosine(self.protects_within.0)
        } else {
            -2.0
        }
    }

    /// The cosine, between the front and the way from the target to a position, below which that is behind.
    pub fn least_frontness(&self) -> f32 {
        if self.behind.0 > 0.0 {
            -crate::cosine(self.behind.0)
        } else {
            -2.0
        }
    }

    /// Whether going from one place to another leads too straight at the `target`.
    #[inline]
    pub fn is_straight(&self, from: Vec3, to: Vec3, target: Vec3) -> bool {
        let way = flat(to - from);
        let ahead = flat(target - from);
        self.sideways.0 > 0.0
            && way.length() > 1.5
            && way.dot(ahead) > crate::cosine(self.sideways.0) * way.length() * ahead.length()
    }

    /// Whether going from one place to another gives up too much height.
    #[inline]
    pub fn is_too_low(&self, from: Vec3, to: Vec3) -> bool {
        from.y - to.y > self.longest_drop.0
    }

    /// Whether going from one place to another gains too little distance from the `target`.
    #[inline]
    pub fn is_short_retreat(&self, from: Vec3, to: Vec3, target: Vec3) -> bool {
        self.least_retreat.0 > 0.0
            && to.distance(target) < from.distance(target) + self.least_retreat.0
    }

    /// Whether a position is of the kind that it wants.
    #[inline]
    pub(crate) fn suits(&self, cover: &Cover) -> bool {
        let can_aim = cover.height == CoverHeight::Open
            || cover
                .fires
                .has(FiringPoints::LEFT | FiringPoints::OVER | FiringPoints::RIGHT);
        !cover.player_only
            && (self.lowest as u32..=self.highest as u32).contains(&(cover.height as u32))
            && (can_aim || !self.must_aim)
    }

    /// Whether `cover` is still worth holding against `target`.
    pub fn still_holds(&self, cover: Cover, target: Vec3) -> bool {
        let offset = target - cover.position;
        let distance = offset.length();
        distance >= self.keep_away.0
            && (cover.height == CoverHeight::Open
                || offset.dot(cover.facing) >= self.least_protection() * distance)
    }

    /// The terms that the kernel gives one position, and why it drops that.
    pub fn judge(&self, situation: &Situation<'_>, cover: &Cover) -> (Terms, Dropped) {
        let offset = situation.target - cover.position;
        let travel = cover.position.distance(situation.from);
        let range = offset.length();
        let toward = |threat: &Vec3| {
            (*threat - cover.position)
                .normalize_or_zero()
                .dot(cover.facing)
        };
        let way = -flat(offset) / range.max(1e-6);
        let others = situation.others.iter().map(toward).sum::<f32>();
        let lured = |lure: &Lure| {
            lure.score * (1.0 - lure.cuboid.distance(cover.position) / lure.falloff).max(0.0)
        };
        let terms = Terms {
            range: -(range - self.best_range.0).abs() * self.range_weight.0,
            travel: -travel * self.travel_weight.0,
            protection: toward(&situation.target) * self.protection_weight.0
                + others * self.others_weight.0 / situation.others.len().max(1) as f32,
            flank: situation.front.perp_dot(way).abs() * self.flank_weight.0,
            volumes: situation.lures.iter().map(lured).sum::<f32>() * self.volume_weight.0,
            ..Terms::default()
        };
        let dropped = match () {
            () if !self.suits(cover) => Dropped::Kind,
            () if travel < self.least_travel.0 || travel > self.reach.0 => Dropped::Reach,
            () if range < self.keep_away.0 || range > self.longest_range.0 => Dropped::Range,
            () if situation.front.dot(way) < self.least_frontness() => Dropped::Behind,
            () if !self.still_holds(*cover, situation.target) => Dropped::Exposed,
            () => Dropped::No,
        };
        (terms, dropped)
    }
}
