//! Flaws of a level: what is off the navmesh or too wide for it, what is out of range, and zones that are too bare to fight in.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};
use populace_core::{FloatMode, Marker, MarkerKind, Problems, flat, hash_key};

use super::Flaw;
use super::reach::Reach;
use crate::content::{FIRST_NAMES, Sections};
use crate::{Error, Level, Travel, World};

/// A slot or a spawner may lie this many metres beside the navmesh, which keeps a body's radius from every wall.
const SLACK: f32 = 1.0;
/// A hard zone needs at least this many positions, so that one NPC can move on.
const LEAST_POSITIONS: usize = 2;

/// Where objects of some type start, and the key or the words that it is known by.
pub(super) struct Origin {
    pub(super) name: String,
    pub(super) position: Vec3,
    pub(super) kind: usize,
    /// The type that they drive, if they do.
    pub(super) mount: Option<usize>,
}

/// The static objects with slots, by each of their labels.
pub(super) type Labelled<'a> = BTreeMap<&'a str, Vec<usize>>;

pub(super) fn flaw(
    kind: &'static str,
    subject: &str,
    position: Vec3,
    cause: String,
    remedy: &str,
) -> Flaw {
    Flaw {
        kind,
        subject: subject.into(),
        written: None,
        position: Some(position.into()),
        cause,
        remedy: remedy.into(),
    }
}

impl World {
    /// The flaws of its content and its level, for a world in the default space that has yet to run. `level` is its
    /// own, with the tiles, and `added` has the spawners that the host added. `is_foreseen` says which labels and facts the host may yet add or set.
    #[doc(hidden)]
    pub fn flaws(
        &mut self,
        level: &Level,
        added: &[Marker],
        is_foreseen: impl Fn(&str) -> bool,
    ) -> Result<Vec<Flaw>, Error> {
        let _mode = FloatMode::enter();
        // The caller may have opened gates.
        self.tables
            .environment
            .routing_mut()
            .repair(self.host.simd, usize::MAX);
        let survey = (level.tiles() > 0)
            .then(|| Self::for_tools(&self.host, level))
            .transpose()?;
        let spawners: Vec<_> = level
            .0
            .markers
            .iter()
            .chain(added)
            .filter(|it| it.kind == MarkerKind::Spawner)
            .collect();
        let origins = self.origins(&spawners);
        let statics = &self.tables.environment.statics;
        let present = origins.iter().map(|origin| origin.kind).collect();
        let mut labelled = Labelled::new();
        for object in (0..statics.count()).filter(|&object| !statics.slots_of(object).is_empty()) {
            statics
                .sort(object)
                .1
                .iter()
                .for_each(|label| labelled.entry(label).or_default().push(object));
        }
        let mut flaws = self.content().flaws_with(
            &present,
            |label| labelled.contains_key(label) || is_foreseen(label),
            &is_foreseen,
        );
        flaws.extend(self.out_of_range(&origins, &labelled));
        flaws.extend(
            survey
                .iter()
                .flat_map(|survey| self.strays(survey, &spawners)),
        );
        flaws.extend(self.too_wide(&origins));
        let cut_off = Reach::new(self, survey.as_ref(), &is_foreseen).flaws(&origins, &labelled);
        let strays: BTreeSet<_> = flaws
            .iter()
            .filter(|it| it.kind == "off_navmesh")
            .map(|it| it.subject.clone())
            .collect();
        flaws.extend(
            cut_off
                .into_iter()
                .filter(|it| !strays.contains(&it.subject)),
        );
        flaws.extend(self.bare_zones(survey.as_ref().unwrap_or(self), &origins));
        Ok(flaws)
    }

    fn origins(&self, spawners: &[&Marker]) -> Vec<Origin> {
        let content = self.content();
        let population = &self.tables.population;
        let mut of_spawners = Vec::new();
        for marker in spawners.iter().filter(|marker| marker.count > 0) {
            let spawner = content
                .0
                .rules
                .spawners
                .iter()
                .find(|kind| content.text(kind.name) == marker.what);
            let Some(spawner) = spawner else { continue };
            for (nth, kind) in spawner.types().enumerate() {
                let mount = spawner.mount_of(nth);
                let origin = |_| Origin {
                    name: marker.key.clone(),
                    position: marker.position.into(),
                    kind,
                    mount,
                };
                of_spawners.extend((0..marker.count).map(origin));
            }
        }
        let objects = &population.objects;
        let placed = self.objects().filter_map(|id| Some((id, self.object(id)?)));
        let placed = placed
            .filter(|(id, object)| {
                !object.suspended && population.objects.spawn_slot[id.index()] == 0
            })
            .map(|(id, object)| Origin {
                name: format!("{} {id}", content.text(object.type_name)),
                position: object.position.into(),
                kind: objects.kind[id.index()].into(),
                mount: objects
                    .drives(id.index())
                    .then(|| objects.kind[objects.root(id.index())].into()),
            });
        of_spawners.into_iter().chain(placed).collect()
    }

    /// Types that walk on the navmesh and are wider than each of its sizes, of those that are present or that those make.
    fn too_wide(&self, origins: &[Origin]) -> Vec<Flaw> {
        let content = self.content();
        let agent_types = &content.0.definitions.agent_types;
        let atlas = self.routing().network().atlas();
        let Some(&widest) = atlas.radii().last() else {
            return Vec::new();
        };
        let mut starts = BTreeMap::new();
        for origin in origins {
            let mut next = Some(origin.kind);
            while let Some(kind) = next.filter(|kind| !starts.contains_key(kind)) {
                starts.insert(kind, origin.position);
                next = agent_types[kind].makes.map(usize::from);
            }
        }
        starts.retain(|&kind, _| {
            self.walks_on_navmesh(kind) && !atlas.fits(agent_types[kind].radius)
        });

        let sections = Sections::merge(&content.0.sources, FIRST_NAMES, &mut Problems::default());
        let describe = |(kind, position): (usize, Vec3)| {
            let name = content.text(content.0.rules.object_types[kind].name);
            let radius = agent_types[kind].radius;
            let cause = format!(
                "`{name}` has a radius of {radius} m, and the widest navmesh of the level is for {widest} m, so it will clip walls and enter gaps that it does not fit"
            );
            let remedy = format!(
                "bake the level with `--agent-radius {},{radius}` and give it as `level.file`, or lower the type's `radius`",
                atlas
                    .radii()
                    .iter()
                    .map(f32::to_string)
                    .collect::<Vec<_>>()
                    .join(",")
            );
            // A variant has no entry. Its name begins with that of the type which it comes from.
            let mut stems =
                std::iter::successors(Some(name), |name| Some(name.rsplit_once('_')?.0));
            let written = stems.find_map(|stem| sections.problem("types", stem, &cause));
            Flaw {
                written,
                ..flaw("too_wide", name, position, cause, &remedy)
            }
        };
        starts.into_iter().map(describe).collect()
    }

    /// Whether Populace ever leads a body of this type over the navmesh.
    pub(super) fn walks_on_navmesh(&self, kind: usize) -> bool {
        let object_type = &self.content().0.rules.object_types[kind];
        let profile = self.routing().profile(object_type.profile);
        let speed = profile
            .speed
            .unwrap_or(object_type.walk_speed.max(object_type.run_speed));
        speed > 0.0 && profile.turn_radius.is_none() && !profile.host_moves
    }

    /// Slots and spawners that lie off the navmesh of `survey`. Where that has no tile, the network serves.
    fn strays(&self, survey: &Self, spawners: &[&Marker]) -> Vec<Flaw> {
        let statics = &self.tables.environment.statics;
        let slots = statics.slots().iter().zip(0..).map(|(slot, number)| {
            (
                "a slot of",
                statics.key(slot.owner as usize).unwrap_or_default(),
                statics.approach(number, slot.position).0,
            )
        });
        let all = slots.chain(
            spawners
                .iter()
                .map(|marker| ("the spawner", marker.key.as_str(), marker.position.into())),
        );
        let is_meshed = |point: Vec3| {
            !survey.tables.environment.level.0.has_links
                || survey
                    .tables
                    .environment
                    .resident
                    .scenery
                    .knows(point, point)
        };
        let stray = |(what, key, point): (&str, &str, Vec3)| {
            let nearest = survey
                .nearest_point(&Travel::default(), point.into(), 30.0)
                .ok()?
                .map(Vec3::from);
            let remedy = match nearest {
                Some(spot)
                    if flat(spot - point).length() <= SLACK
                        && (spot.y - point.y).abs() <= SLACK =>
                {
                    return None;
                }
                Some(spot) => {
                    format!(
                        "move it to {spot:.1}, the nearest point on that, or give a slot an entry point there"
                    )
                }
                None => "move it onto walkable ground, or bake the ground under it".into(),
            };
            Some(flaw(
                "off_navmesh",
                key,
                point,
                format!("{what} `{key}` is off the navmesh"),
                &remedy,
            ))
        };
        all.filter(|it| is_meshed(it.2)).filter_map(stray).collect()
    }

    /// Needs whose objects are all too near to, or too far from, everywhere that their type starts or has a need to go.
    fn out_of_range(&self, origins: &[Origin], labelled: &Labelled<'_>) -> Vec<Flaw> {
        let content = self.content();
        let statics = &self.tables.environment.statics;
        let mut flaws = Vec::<Flaw>::new();
        let places = |label: &str| {
            let objects = labelled.get(label).into_iter().flatten();
            objects
                .flat_map(|&object| statics.slots_of(object))
                .map(|slot| statics.slots()[slot].position)
        };
        for kind in origins
            .iter()
            .map(|origin| origin.kind)
            .collect::<BTreeSet<_>>()
        {
            let object_type = &content.0.rules.object_types[kind];
            let needs = || {
                object_type
                    .schedule
                    .needs
                    .iter()
                    .map(|&need| &content.0.rules.needs[need])
            };
            // A need with no label may take it anywhere.
            for need in needs()
                .filter(|need| need.is_around_home || needs().all(|other| !other.label.is_empty()))
            {
                let others =
                    needs().filter(|other| !need.is_around_home && other.label != need.label);
                let starts = origins
                    .iter()
                    .filter(|origin| origin.kind == kind)
                    .map(|origin| origin.position);
                let haunts = starts
                    .chain(others.flat_map(|other| places(&other.label)))
                    .map(flat);
                let (low, high) = haunts.fold((Vec2::MAX, Vec2::MIN), |(low, high), it| {
                    (low.min(it), high.max(it))
                });
                let [beyond, within] = need.range;
                let name = content.text(need.name);
                let may_serve = |place: Vec2| {
                    (place - low).max(high - place).length() >= beyond
                        && place.clamp(low, high).distance(place) <= within
                };
                if let Some(place) = places(&need.label).next()
                    && !places(&need.label).map(flat).any(may_serve)
                    && flaws.iter().all(|other| other.subject != name)
                {
                    let who = content.text(object_type.name);
                    let label = &need.label;
                    let cause = format!(
                        "`{who}` has the need `{name}`, and no `{label}` is {beyond} to {within} m from anywhere that it goes"
                    );
                    flaws.push(flaw(
                        "unmet_need",
                        name,
                        place,
                        cause,
                        "change the need's `beyond` or `within`, or place one in that range",
                    ));
                }
            }
        }
        flaws
    }

    /// Hard zones with fewer positions in `survey` than the NPCs that start in them.
    fn bare_zones(&self, survey: &Self, origins: &[Origin]) -> Vec<Flaw> {
        let definitions = &self.content().0.definitions;
        let covers = &survey.tables.environment.resident.covers;
        let keys: BTreeMap<_, _> = self
            .tables
            .environment
            .level
            .0
            .markers
            .iter()
            .map(|it| (hash_key(&it.key), it.key.as_str()))
            .collect();
        let zones = self
            .tables
            .agents
            .knowledge
            .volumes
            .all()
            .iter()
            .filter(|volume| volume.is_hard(definitions));
        let bare = zones.filter_map(|zone| {
            let cuboid = zone.cuboid;
let key = *keys.get(&zone.key)?;
            let near = covers.within(cuboid.base, cuboid.size.length());
            let count = near.filter(|(_, cover)| !cover.player_only && cuboid.holds(cover.position)).count();
            let inside = origins.iter().filter(|origin| cuboid.holds(origin.position)).count();
            let cause = format!("the zone `{key}` has too few positions: {count}, for {inside} NPCs that start in it");
            let remedy = format!("add covers, or enlarge it, until it has {}", inside.max(LEAST_POSITIONS));
            (count < inside.max(LEAST_POSITIONS)).then(|| flaw("few_positions", key, cuboid.base, cause, &remedy))
        });
        bare.collect()
    }
}
