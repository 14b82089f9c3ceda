//! Volumes: boxes with rules for some NPCs. Zones, hazards, smoke, and the ground where too many have died.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::schema::ByHand;
use populace_core::validity::{MOST_COUNT, Validity, ascend, is_point};
use populace_core::{
    CircleIndex, Column, Cuboid, Metres, Name, Time, VolumeId, Within, ensure, flat, state,
};
use populace_meta::Ambience;
use populace_meta::needs::bounds::{Bounds, ZoneVolume};
use populace_tactics::Lure;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{AgentDefinitions, Posting, Scene};

/// The most volumes at once.
pub const MAX_VOLUMES: usize = CircleIndex::MOST_LISTED;
/// The deaths that are remembered.
const DEATHS: usize = 64;
/// A point counts as inside a volume by its place this many metres above the floor.
pub(crate) const KNEE: Vec3 = Cuboid::KNEE;

/// What a kind of volume does, as content gives it.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename = "volume", default, deny_unknown_fields)]
pub struct VolumeRules {
    /// Whether those inside stay, and those posted to it only come closer.
    hard: bool,
    /// Whether NPCs keep out.
    hazard: bool,
    /// Whether NPCs keep out, and see nobody inside.
    feared: bool,
    /// Whether it is the tether of those who are posted to it.
    tether: bool,
    /// What a party's leash is multiplied by inside (1).
    leash_factor: Within<0, 1000>,
    /// Whether there is no leash inside.
    unleashes: bool,
    /// Points for positions inside (0).
    score: Within<-1000, 1000>,
    /// The metres over which its `score` falls to nothing (5).
    falloff: Metres,
    /// What the range of sight through it is multiplied by (1).
    sight: Within<0, 1>,
    /// Whom it is for (all).
    factions: ByHand<Vec<String>>,
    /// It is only for types that have one of these.
    labels: ByHand<Vec<String>>,
    /// The mood inside.
    mood: ByHand<String>,
}

impl Default for VolumeRules {
    fn default() -> Self {
        Self {
            hard: false,
            hazard: false,
            feared: false,
            tether: false,
            leash_factor: Within(1.0),
            unleashes: false,
            score: Within(0.0),
            falloff: Within(5.0),
            sight: Within(1.0),
            factions: None,
            labels: None,
            mood: None,
        }
    }
}

pub(crate) struct VolumeKind {
    pub(crate) name: Name,
    pub(crate) rules: VolumeRules,
    /// The factions that it is for, unless it is for all.
    pub(crate) sides: Option<Vec<Name>>,
    /// The same for labels, of which a type must have one.
    pub(crate) labels: Option<Vec<Name>>,
    /// A place in `Rules::moods`.
    pub(crate) mood: Option<usize>,
}

/// What decides which volumes are for an NPC. The default is nobody.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sort {
    pub(crate) side: Name,
    /// Its type.
    pub(crate) kind: Option<u16>,
}

/// One volume.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Volume {
    /// Its id, which is given when it is added.
    pub id: VolumeId,
    /// When it runs out.
    pub until: Time,
    /// A hash of the key of its marker, or zero.
    pub key: u64,
    /// Its box.
    pub cuboid: Cuboid,
    /// Its kind; or else, for ground that is closed, the faction that it is closed to.
    pub name: Name,
    /// 1 for such ground.
    pub is_closed_ground: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Death {
    pub(crate) until: Time,
    pub(crate) place: Vec3,
    pub(crate) side: Name,
}

/// All volumes of a world.
pub struct Volumes {
    /// In the order of their ids.
    pub(crate) all: Column<Volume>,
    pub(crate) last_id: u64,
    pub(crate) deaths: Column<Death>,
    /// Whether any has come or gone, that the navmesh has yet to hear of.
    has_news: bool,
    /// The circle round each, by its place in `all`.
    index: CircleIndex,
    /// Each name that any of them has, once.
    names: Vec<Name>,
}

state!(Volumes { "all" = all, "last_id" = last_id, "deaths" = deaths });

impl Volume {
    /// How far one who stands at `place` is from it.
    #[inline]
    pub(crate) fn distance(&self, place: Vec3) -> f32 {
        self.cuboid.distance(place + KNEE)
    }

    /// Whether a walk in a straight line from outside leads into it.
    pub(crate) fn is_entered(&self, from: Vec3, to: Vec3) -> bool {
        self.distance(from) > 0.0 && self.cuboid.stops(from + KNEE, to + KNEE)
    }

    /// Its rules, for whomever those are. Closed ground has none.
    fn kind_rules(&self, definitions: &AgentDefinitions) -> Option<VolumeRules> {
        definitions
            .volumes
            .iter()
            .find(|kind| self.is_closed_ground == 0 && kind.name == self.name)
            .map(|kind| kind.rules)
    }

    pub(crate) fn is_tether(&self, definitions: &AgentDefinitions) -> bool {
        self.kind_rules(definitions)
            .is_some_and(|rules| rules.tether)
    }

    /// Whether it is a hard zone for anyone.
    pub fn is_hard(&self, definitions: &AgentDefinitions) -> bool {
        self.kind_rules(definitions).is_some_and(|rules| rules.hard)
    }

    pub(crate) fn is_dangerous(&self, definitions: &AgentDefinitions) -> bool {
        self.kind_rules(definitions)
            .is_none_or(|rules| rules.hazard || rules.feared)
    }

    /// Whether those of this `sort` keep out of it.
    #[inline]
    pub(crate) fn is_hazard_to(&self, definitions: &AgentDefinitions, sort: Sort) -> bool {
        self.rules(definitions, sort)
            .is_some_and(|rules| rules.hazard || rules.feared)
    }

    /// Its rules, if it has any for those of this `sort`.
    #[inline]
    fn rules(&self, definitions: &AgentDefinitions, sort: Sort) -> Option<VolumeRules> {
        if self.is_closed_ground == 1 {
            return (self.name == sort.side).then(|| VolumeRules {
                hazard: true,
                ..VolumeRules::default()
            });
        }
        let kind = definitions
            .volumes
            .iter()
            .find(|kind| kind.name == self.name)?;
        let has = |label: &Name| {
            sort.kind.is_some_and(|own| {
                definitions.agent_types[usize::from(own)]
                    .labels
                    .contains(label)
            })
        };
        let is_for_side = kind
            .sides
            .as_ref()
            .is_none_or(|sides| sides.contains(&sort.side));
        (is_for_side
            && kind
                .labels
                .as_ref()
                .is_none_or(|labels| labels.iter().any(has)))
        .then_some(kind.rules)
    }
}

impl Volumes {
    pub(crate) fn new() -> Self {
        Self {
            all: Column::with_capacity(MAX_VOLUMES),
            last_id: 0,
            deaths: Column::zeroed(DEATHS),
            has_news: true,
            index: CircleIndex::new(MAX_VOLUMES),
            names: Vec::with_capacity(MAX_VOLUMES),
        }
    }

    pub(crate) fn validate(&self) -> Validity {
        ensure! {
            "each has an id of its own": self.last_id < MOST_COUNT
                && ascend(&self.all, |it| it.id)
                && self.all.iter().all(|it| u64::from(it.id) <= self.last_id),
            "each is finite": self.all.iter().all(|it| it.cuboid.is_valid()) && self.deaths.iter().all(|it| is_point(it.place)),
        }
        Ok(())
    }

    /// Each of them, in the order in which they came.
    pub fn all(&self) -> &[Volume] {
        &self.all
    }

    /// Adds one, unless there is no room.
    pub fn add(&mut self, volume: Volume) -> Option<VolumeId> {
        (!self.all.is_full()).then(|| {
            self.last_id += 1;
            self.has_news = true;
            self.all.push(Volume {
                id: self.last_id.into(),
                ..volume
            });
            self.index_one(self.all.len() - 1);
            self.last_id.into()
        })
    }

    /// The one with this id, if that is still there.
    pub fn get(&self, id: VolumeId) -> Option<&Volume> {
        Some(
            &self.all[self
                .all
                .binary_search_by_key(&id, |volume| volume.id)
                .ok()?],
        )
    }

    /// Keeps those that `keep` takes, as it leaves them.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut Volume) -> bool) {
        self.all
            .iter_mut()
            .for_each(|volume| volume.until *= u64::from(keep(volume)));
        self.expire(0);
        self.index_all();
        self.has_news = true;
    }

    /// Notes that a post has changed.
    pub fn note_post(&mut self) {
        self.has_news = true;
    }

    /// Whether any has come, changed or gone since the last call.
    pub fn take_news(&mut self) -> bool {
        if self.has_news {
            // They may have been loaded.
            self.index_all();
        }
        std::mem::take(&mut self.has_news)
    }

    fn index_one(&mut self, place: usize) {
        let Volume { cuboid, name, .. } = self.all[place];
        self.index.insert(place, flat(cuboid.base), cuboid.radius());
        if !self.names.contains(&name) {
            self.names.push(name);
        }
    }

    fn index_all(&mut self) {
        self.names.clear();
        (0..self.all.len()).for_each(|place| self.index_one(place));
        (self.all.len()..MAX_VOLUMES).for_each(|place| self.index.remove(place));
    }

    /// Whether any may be of a kind that `accept` takes. That spares most questions a search.
    #[inline]
    fn has_kind(
        &self,
        definitions: &AgentDefinitions,
        accept: impl Fn(&VolumeKind) -> bool,
    ) -> bool {
        let is_there = |kind: &VolumeKind| accept(kind) && self.names.contains(&kind.name);
        !self.names.is_empty() && definitions.volumes.iter().any(is_there)
    }

    /// Those that come within `metres` of the line between two `ends`, and some others, in the order in which they came.
    #[inline]
    fn near(&self, ends: [Vec3; 2], metres: f32) -> impl Iterator<Item = &Volume> + Clone {
        /// Metres that cover rounding.
        const SLACK: f32 = 0.05;
        let [a, b] = ends.map(flat);
        let places = self
            .index
            .near(a.min(b) - (metres + SLACK), a.max(b) + (metres + SLACK));
        places.filter_map(|place| self.all.get(place))
    }

    pub(crate) fn expire(&mut self, now: Time) {
        if self.all.iter().any(|volume| volume.until <= now) {
            self.all.retain(|volume| volume.until > now);
            self.index_all();
            self.has_news = true;
        }
    }

    #[inline]
    fn bearing_on<'a>(
        &'a self,
        definitions: &'a AgentDefinitions,
        sort: Sort,
    ) -> impl Iterator<Item = (&'a Volume, VolumeRules)> + Clone {
        self.all
            .iter()
            .filter_map(move |volume| Some((volume, volume.rules(definitions, sort)?)))
    }

    /// Those that one of this `sort` keeps out of, and that may come within `metres` of the line between two `ends`.
    #[inline]
    fn hazards<'a>(
        &'a self,
        definitions: &'a AgentDefinitions,
        sort: Sort,
        ends: [Vec3; 2],
        metres: f32,
    ) -> impl Iterator<Item = &'a Volume> {
        self.near(ends, metres)
            .filter(move |volume| volume.is_hazard_to(definitions, sort))
    }

    /// The first hazard to one of this `sort` that lies within `metres` of `place`.
    pub(crate) fn hazard_within<'a>(
        &'a self,
        definitions: &'a AgentDefinitions,
        sort: Sort,
        place: Vec3,
        metres: f32,
    ) -> Option<&'a Volume> {
        self.hazards(definitions, sort, [place; 2], metres)
            .find(|hazard| hazard.distance(place) <= metres)
    }

    /// Whether one of this `sort` would enter a hazard on a straight walk.
    pub(crate) fn leads_into_hazard(
        &self,
        definitions: &AgentDefinitions,
        sort: Sort,
        from: Vec3,
        to: Vec3,
    ) -> bool {
        self.hazards(definitions, sort, [from, to], 0.0)
            .any(|hazard| hazard.is_entered(from, to))
    }

    /// Whether `place` is where those of this `sort` do not even see anyone.
    #[inline]
    pub(crate) fn is_feared(
        &self,
        definitions: &AgentDefinitions,
        sort: Sort,
        place: Vec3,
    ) -> bool {
        if !self.has_kind(definitions, |kind| kind.rules.feared) {
            return false;
        }
        let mut near = self
            .near([place; 2], 0.0)
            .filter(|volume| volume.distance(place) == 0.0);
        near.any(|volume| {
            volume
                .rules(definitions, sort)
                .is_some_and(|rules| rules.feared)
        })
    }

    /// What a leash between these `ends` is multiplied by: the most that a volume round either says.
    pub(crate) fn leash_factor(
        &self,
        definitions: &AgentDefinitions,
        sort: Sort,
        ends: [Vec3; 2],
    ) -> f32 {
        let factor = |(volume, rules): (&Volume, VolumeRules)| {
            let factor = if rules.unleashes {
                f32::INFINITY
            } else {
                rules.leash_factor.0
            };
            (factor != 1.0 && ends.iter().any(|&end| volume.distance(end) == 0.0)).then_some(factor)
        };
        self.bearing_on(definitions, sort)
            .filter_map(factor)
            .reduce(f32::max)
            .unwrap_or(1.0)
    }

    /// The hard zone that binds one of this `sort` at `place`: the one that it is `posted` to, or else one that it is in.
    pub(crate) fn zone<'a>(
        &'a self,
        definitions: &'a AgentDefinitions,
        sort: Sort,
        posted: VolumeId,
        place: Vec3,
    ) -> Option<&'a Volume> {
        if !self.has_kind(definitions, |kind| kind.rules.hard) {
            return None;
        }
        let is_zone = |volume: &&Volume| {
            volume
                .rules(definitions, sort)
                .is_some_and(|rules| rules.hard)
        };
        self.get(posted).filter(is_zone).or_else(|| {
            self.near([place; 2], 0.0)
                .filter(is_zone)
                .find(|zone| zone.distance(place) == 0.0)
        })
    }

    /// Those that bear on the scores of positions within `reach` of `place`.
    pub(crate) fn lures<'a>(
        &'a self,
        definitions: &'a AgentDefinitions,
        sort: Sort,
        place: Vec3,
        reach: f32,
    ) -> impl Iterator<Item = Lure> + 'a {
        let near = self
            .bearing_on(definitions, sort)
            .filter(move |(volume, rules)| {
                rules.score.0 != 0.0 && volume.distance(place) <= reach + rules.falloff.0
            });
        near.map(|(volume, rules)| Lure {
            cuboid: Cuboid {
                base: volume.cuboid.base - KNEE,
                ..volume.cuboid
            },
            score: rules.score.0,
            falloff: rules.falloff.0.max(0.01),
        })
    }

    /// What smoke multiplies the range of sight by, between two points.
    #[inline]
    pub(crate) fn clarity(&self, definitions: &AgentDefinitions, from: Vec3, to: Vec3) -> f32 {
        if !self.has_kind(definitions, |kind| kind.rules.sight.0 < 1.0) {
            return 1.0;
        }
        let factor = |volume: &Volume| {
            definitions
                .volumes
                .iter()
                .find(|kind| kind.name == volume.name && volume.is_closed_ground == 0)
                .map(|kind| kind.rules.sight.0)
        };
        let is_met =
            |volume: &Volume| volume.cuboid.distance(from) == 0.0 || volume.cuboid.stops(from, to);
        self.near([from, to], 0.0)
            .filter_map(|volume| factor(volume).filter(|&factor| factor < 1.0 && is_met(volume)))
            .product()
    }
}

/// Ends the volumes that have run out, and tells the meta AI of those that have a mood.
pub fn review_volumes(scene: &Scene<'_>, ambiences: &mut Vec<Ambience>, volumes: &mut Volumes) {
    volumes.expire(scene.now());
    let ambience = |volume: &Volume| {
        let kind = scene
            .definitions
            .volumes
            .iter()
            .find(|kind| kind.name == volume.name && volume.is_closed_ground == 0)?;
        Some(Ambience {
            id: u64::from(volume.id) as u32,
            cuboid: volume.cuboid,
            mood: kind.mood?,
        })
    };
    ambiences.clear();
    if volumes.has_kind(scene.definitions, |kind| kind.mood.is_some()) {
        ambiences.extend(volumes.all.iter().filter_map(ambience));
    }
}

/// Tells the meta AI of the tethers and the hard zones among `volumes`, and of who is posted to any.
pub fn list_bounds(
    definitions: &AgentDefinitions,
    volumes: &Volumes,
    postings: &[Posting],
    bounds: &mut Bounds,
) {
    bounds.zones.clear();
    for volume in volumes.all() {
        if let Some(rules) = volume
            .kind_rules(definitions)
            .filter(|rules| rules.hard || rules.tether)
        {
            bounds.zones.push(ZoneVolume {
                id: volume.id,
                name: volume.name,
                cuboid: volume.cuboid,
                is_tether: rules.tether,
            });
        }
    }
    bounds.posts.clear();
    bounds.posts.extend(
        postings
            .iter()
            .map(|posting| (posting.object, posting.zone)),
    );
}

/// The kinds of volume that are hard zones for the object type with the number `kind`.
pub fn hard_zones(definitions: &AgentDefinitions, kind: u16) -> Vec<Name> {
    let sort = Sort {
        side: definitions.agent_types[usize::from(kind)].side,
        kind: Some(kind),
    };
    let is_hard = |&name: &Name| {
        let volume = Volume {
            name,
            ..Volume::zeroed()
        };
        volume
            .rules(definitions, sort)
            .is_some_and(|rules| rules.hard)
    };
    definitions
        .volumes
        .iter()
        .map(|kind| kind.name)
        .filter(is_hard)
        .collect()
}
