//! Volumes: boxes with rules for some NPCs. Zones, hazards, smoke, and the ground where too many have died.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{Column, Cuboid, Metres, Name, Time, VolumeId, Within, flat, nearest_on_segment, state};
use populace_meta::{Ambience, Population};
use populace_nav::Area;
use populace_tactics::Lure;
use serde::Deserialize;

use crate::{Agents, Library, Scene};

/// The most volumes at once.
pub const MAX_VOLUMES: usize = 1024;
/// The deaths that are remembered.
const DEATHS: usize = 64;
/// How many times dearer a way through what an NPC shuns is.
pub(crate) const SHUNNED: f32 = 30.0;
/// A point counts as inside a volume by its place this many metres above the floor.
const KNEE: Vec3 = Vec3::new(0.0, 0.5, 0.0);

/// What a kind of volume does, as content gives it.
#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct VolumeRules {
    hard: bool,
    hazard: bool,
    score: Within<-1000, 1000>,
    falloff: Metres,
    sight: Within<0, 1>,
}

impl Default for VolumeRules {
    fn default() -> Self {
        Self { hard: false, hazard: false, score: Within(0.0), falloff: Within(5.0), sight: Within(1.0) }
    }
}

pub(crate) struct VolumeKind {
    pub(crate) name: Name,
    pub(crate) rules: VolumeRules,
    /// The factions that it is for, unless it is for all.
    pub(crate) sides: Option<Vec<Name>>,
    /// A place in `Rules::moods`.
    pub(crate) mood: Option<usize>,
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
struct Death {
    until: Time,
    place: Vec3,
    side: Name,
}

/// All volumes of a world.
pub struct Volumes {
    /// In the order of their ids.
    pub(crate) all: Column<Volume>,
    pub(crate) last_id: u64,
    deaths: Column<Death>,
}

state!(Volumes { all, last_id, deaths });

impl Volume {
    /// How far one who stands at `place` is from it.
    #[inline]
    pub(crate) fn distance(&self, place: Vec3) -> f32 {
        self.cuboid.distance(place + KNEE)
    }

    /// Whether it, as a hard zone, lets one go from one place to another: those inside stay, and others only come closer.
    pub(crate) fn allows(&self, from: Vec3, to: Vec3) -> bool {
        self.distance(to) == 0.0 || self.distance(to) < self.distance(from)
    }

    /// Whether a walk in a straight line from outside leads into it.
    pub(crate) fn is_entered(&self, from: Vec3, to: Vec3) -> bool {
        self.distance(from) > 0.0 && self.cuboid.stops(from + KNEE, to + KNEE)
    }

    /// Its rules, if it has any for the faction `side`.
    #[inline]
    fn rules(&self, library: &Library, side: Name) -> Option<VolumeRules> {
        if self.is_closed_ground == 1 {
            return (self.name == side).then(|| VolumeRules { hazard: true, ..VolumeRules::default() });
        }
        let kind = library.volumes.iter().find(|kind| kind.name == self.name)?;
        kind.sides.as_ref().is_none_or(|sides| sides.contains(&side)).then_some(kind.rules)
    }
}

impl Volumes {
    pub(crate) fn new() -> Self {
        Self { all: Column::with_capacity(MAX_VOLUMES), last_id: 0, deaths: Column::zeroed(DEATHS) }
    }

    /// Each of them, in the order in which they came.
    pub fn all(&self) -> &[Volume] {
        &self.all
    }

    /// Adds one, unless there is no room.
    pub fn add(&mut self, volume: Volume) -> Option<VolumeId> {
        (!self.all.is_full()).then(|| {
            self.last_id += 1;
            self.all.push(Volume { id: self.last_id.into(), ..volume });
            self.last_id.into()
        })
    }

    /// The one with this id, if that is still there.
    pub fn get(&self, id: VolumeId) -> Option<&Volume> {
        Some(&self.all[self.all.binary_search_by_key(&id, |volume| volume.id).ok()?])
    }

    /// Keeps those that `keep` takes, as it leaves them.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut Volume) -> bool) {
        self.all.iter_mut().for_each(|volume| volume.until *= u64::from(keep(volume)));
        self.expire(0);
    }

    pub(crate) fn expire(&mut self, now: Time) {
        if self.all.iter().any(|volume| volume.until <= now) {
            self.all.retain(|volume| volume.until > now);
        }
    }

    #[inline]
    fn bearing_on<'a>(
        &'a self,
        library: &'a Library,
        side: Name,
    ) -> impl Iterator<Item = (&'a Volume, VolumeRules)> + Clone {
        self.all.iter().filter_map(move |volume| Some((volume, volume.rules(library, side)?)))
    }

    /// Those that `side` keeps out of.
    #[inline]
    pub(crate) fn hazards<'a>(&'a self, library: &'a Library, side: Name) -> impl Iterator<Item = &'a Volume> + Clone {
        self.bearing_on(library, side).filter(|(_, rules)| rules.hazard).map(|(volume, _)| volume)
    }

    /// What one of `side` keeps away from on its way between two places: the hazard that is nearest to that line.
    pub(crate) fn shunned(&self, library: &Library, side: Name, from: Vec3, to: Vec3) -> Option<Area> {
        let gap = |volume: &Volume| {
            let middle = flat(volume.cuboid.base);
            nearest_on_segment(flat(from), flat(to), middle).distance(middle) - volume.cuboid.radius()
        };
        let hazards = self.hazards(library, side).filter(|volume| volume.distance(from) > 0.0 && gap(volume) < 30.0);
        let Cuboid { base, size, .. } = hazards.min_by(|a, b| gap(a).total_cmp(&gap(b)))?.cuboid;
        Some(Area { centre: base + Vec3::Y * size.y / 2.0, radius: size.length() / 2.0, factor: SHUNNED })
    }

    /// The hard zone that binds one of `side` at `place`: the one that it is `posted` to, or else one that it is in.
    pub(crate) fn zone<'a>(
        &'a self,
        library: &'a Library,
        side: Name,
        posted: VolumeId,
        place: Vec3,
    ) -> Option<&'a Volume> {
        let mut zones = self.bearing_on(library, side).filter(|(_, rules)| rules.hard).map(|(volume, _)| volume);
        zones.clone().find(|zone| zone.id == posted).or_else(|| zones.find(|zone| zone.distance(place) == 0.0))
    }

    /// Those that bear on the scores of positions within `reach` of `place`.
    pub(crate) fn lures<'a>(
        &'a self,
        library: &'a Library,
        side: Name,
        place: Vec3,
        reach: f32,
    ) -> impl Iterator<Item = Lure> + 'a {
        let near = self
            .bearing_on(library, side)
            .filter(move |(volume, rules)| rules.score.0 != 0.0 && volume.distance(place) <= reach + rules.falloff.0);
        near.map(|(volume, rules)| Lure {
            cuboid: Cuboid { base: volume.cuboid.base - KNEE, ..volume.cuboid },
            score: rules.score.0,
            falloff: rules.falloff.0.max(0.01),
        })
    }

    /// What smoke multiplies the range of sight by, between two points.
    #[inline]
    pub(crate) fn clarity(&self, library: &Library, from: Vec3, to: Vec3) -> f32 {
        let factor = |volume: &Volume| {
            library
                .volumes
                .iter()
                .find(|kind| kind.name == volume.name && volume.is_closed_ground == 0)
                .map(|kind| kind.rules.sight.0)
        };
        let is_met = |volume: &Volume| volume.cuboid.distance(from) == 0.0 || volume.cuboid.stops(from, to);
        self.all.iter().filter_map(|volume| factor(volume).filter(|&factor| factor < 1.0 && is_met(volume))).product()
    }
}

impl Agents {
    /// The volumes.
    pub fn volumes(&self) -> &Volumes {
        &self.volumes
    }

    /// The same, for changing.
    pub fn volumes_mut(&mut self) -> &mut Volumes {
        &mut self.volumes
    }

    /// Ends the volumes that have run out, and tells the meta AI of those that have a mood.
    pub fn review_volumes(&mut self, scene: &Scene<'_>, population: &mut Population) {
        self.volumes.expire(scene.now());
        let ambience = |volume: &Volume| {
            let kind =
                scene.library.volumes.iter().find(|kind| kind.name == volume.name && volume.is_closed_ground == 0)?;
            Some(Ambience { id: u64::from(volume.id) as u32, cuboid: volume.cuboid, mood: kind.mood? })
        };
        population.ambiences.clear();
        population.ambiences.extend(self.volumes.all.iter().filter_map(ambience));
    }

    /// Has the allies in earshot of the real object in `row`, which has just died, take up the fight, unless the host had taken charge of it. Where another of its
    /// side has died lately, that ground is closed to them.
    pub(crate) fn mourn(&mut self, scene: &Scene<'_>, population: &mut Population, row: usize) {
        let mut is_heard = false;
        let (objects, now) = (&population.objects, scene.now());
        let (mind, place) = (scene.mind(objects, row), objects.position(row));
        for (&object, alert) in
            self.brains.object.iter().zip(self.brains.alert.iter_mut()).filter(|(object, _)| !object.is_null())
        {
            if !objects.is_suspended(row)
                && objects.decides(object.index())
                && scene.is_in_earshot(population, row, object.index())
            {
                is_heard = true;
                if alert.level() != crate::AlertLevel::Combat {
                    alert.attend_to(population.id(row), place, now);
                }
                alert.fight(now, now);
            }
        }
        self.brains.alert[objects.seat[row] as usize] = Zeroable::zeroed();
        population.objects.control[row].set(populace_meta::Control::FOUND, is_heard);

        let (temper, deaths) = (&mind.senses.temper, &mut self.volumes.deaths);
        let death = Death { until: now + temper.closes_for, place, side: mind.side };
        let is_near = |other: &&Death| {
            other.side == death.side && other.until > now && other.place.distance(place) < temper.deaths_within
        };
        let other = deaths.iter().filter(is_near).max_by_key(|other| other.until).map(|other| other.place);
        deaths.iter_mut().min_by_key(|other| other.until).into_iter().for_each(|oldest| *oldest = death);
        if let Some(other) = other.filter(|_| mind.faction.is_some()) {
            let (span, margin) = ((other - place).abs(), temper.deaths_within);
            let base = ((other + place) / 2.0).with_y(other.y.min(place.y) - 1.0);
            let cuboid = Cuboid { base, facing: Vec3::X, size: span + Vec3::new(margin, 3.0, margin) };
            self.volumes.add(Volume {
                until: death.until,
                cuboid,
                name: death.side,
                is_closed_ground: 1,
                ..Volume::zeroed()
            });
        }
    }
}
