//! Flaws of a level: what is off the navmesh, what is cut off, and zones that are too bare to fight in.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};
use populace_core::{FloatMode, Marker, MarkerKind, flat, hash_key};
use populace_nav::Traveller;

use super::Flaw;
use crate::{Error, Level, Travel, World};

/// A slot or a spawner may lie this many metres beside the navmesh, which keeps a body's radius from every wall.
const SLACK: f32 = 1.0;
/// A hard zone needs at least this many positions, so that one NPC can move on.
const LEAST_POSITIONS: usize = 2;

/// Where objects of some type start, and the key or the words that it is known by.
struct Origin {
    name: String,
    position: Vec3,
    kind: usize,
}

/// The static objects with slots, by each of their labels.
type Labelled<'a> = BTreeMap<&'a str, Vec<usize>>;

fn flaw(kind: &'static str, (subject, position): (&str, Vec3), cause: String, remedy: &str) -> Flaw {
    Flaw { kind, subject: subject.into(), written: None, position: Some(position.into()), cause, remedy: remedy.into() }
}

impl World {
    /// The flaws of its content and its level, for a world in the default space that has yet to run. `level` is its
    /// own, with the tiles, and `added` has the spawners that the host added. `is_foreseen` says which labels and facts the host may yet add or set.
    #[doc(hidden)]
    pub fn flaws(
        &self,
        level: &Level,
        added: &[Marker],
        is_foreseen: impl Fn(&str) -> bool,
    ) -> Result<Vec<Flaw>, Error> {
        let _mode = FloatMode::enter();
        let survey = (level.tiles() > 0).then(|| Self::for_tools(&self.host, level)).transpose()?;
        let spawners: Vec<_> =
            level.0.markers.iter().chain(added).filter(|it| it.kind == MarkerKind::Spawner).collect();
        let (origins, statics) = (self.origins(&spawners), &self.tables.stage.statics);
        let present = origins.iter().map(|origin| origin.kind).collect();
        let mut labelled = Labelled::new();
        for object in (0..statics.count()).filter(|&object| !statics.slots_of(object).is_empty()) {
            statics.sort(object).1.iter().for_each(|label| labelled.entry(label).or_default().push(object));
        }
        let mut flaws = self.content().flaws_with(
            &present,
            |label| labelled.contains_key(label) || is_foreseen(label),
            &is_foreseen,
        );
        flaws.extend(self.out_of_range(&origins, &labelled));
        flaws.extend(survey.iter().flat_map(|survey| self.strays(survey, &spawners)));
        flaws.extend(self.cut_off(&origins, &labelled));
        flaws.extend(self.bare_zones(survey.as_ref().unwrap_or(self), &origins));
        Ok(flaws)
    }

    fn origins(&self, spawners: &[&Marker]) -> Vec<Origin> {
        let (content, population) = (self.content(), &self.tables.population);
        let of_spawners = spawners.iter().flat_map(|marker| {
            let kinds = content.0.rules.spawners.iter().find(|kind| content.text(kind.name) == marker.what);
            let kinds = kinds
                .into_iter()
                .flat_map(|kind| kind.types())
                .flat_map(|kind| std::iter::repeat_n(kind, marker.count as usize));
            kinds.map(|kind| Origin { name: marker.key.clone(), position: marker.position.into(), kind })
        });
        let placed = self.objects().filter_map(|id| Some((id, self.object(id)?)));
        let placed = placed.filter(|(id, object)| !object.suspended && population.objects.berth[id.index()] == 0).map(
            |(id, object)| Origin {
                name: format!("{} {id}", content.text(object.type_name)),
                position: object.position.into(),
                kind: population.objects.kind[id.index()].into(),
            },
        );
        of_spawners.chain(placed).collect()
    }

    /// Slots and spawners that lie off the navmesh of `survey`. Where that has no tile, the network serves.
    fn strays(&self, survey: &Self, spawners: &[&Marker]) -> Vec<Flaw> {
        let statics = &self.tables.stage.statics;
        let slots = statics.slots().iter().zip(0..).map(|(slot, number)| {
            (
                "a slot of",
                statics.key(slot.owner as usize).unwrap_or_default(),
                statics.approach(number, slot.position).0,
            )
        });
        let all =
            slots.chain(spawners.iter().map(|marker| ("the spawner", marker.key.as_str(), marker.position.into())));
        let is_meshed = |point: Vec3| {
            !survey.tables.stage.level.0.has_links || survey.tables.stage.resident.scenery.knows([point; 2])
        };
        let stray = |(what, key, point): (&str, &str, Vec3)| {
            let nearest = survey.nearest_point(&Travel::default(), point.into(), 30.0).ok()?.map(Vec3::from);
            let remedy = match nearest {
                Some(spot) if flat(spot - point).length() <= SLACK && (spot.y - point.y).abs() <= SLACK => return None,
                Some(spot) => {
                    format!("move it to {spot:.1}, the nearest point on that, or give a slot an entry point there")
                }
                None => "move it onto walkable ground, or bake the ground under it".into(),
            };
            Some(flaw("off_navmesh", (key, point), format!("{what} `{key}` is off the navmesh"), &remedy))
        };
        all.filter(|it| is_meshed(it.2)).filter_map(stray).collect()
    }

    /// Needs whose objects are all too near to, or too far from, everywhere that their type starts or has a need to go.
    fn out_of_range(&self, origins: &[Origin], labelled: &Labelled<'_>) -> Vec<Flaw> {
        let (content, statics, mut flaws) = (self.content(), &self.tables.stage.statics, Vec::<Flaw>::new());
        let places = |label: &str| {
            let objects = labelled.get(label).into_iter().flatten();
            objects.flat_map(|&object| statics.slots_of(object)).map(|slot| statics.slots()[slot].position)
        };
        for kind in origins.iter().map(|origin| origin.kind).collect::<BTreeSet<_>>() {
            let lifestyle = &content.0.rules.lifestyles[kind];
            let needs = || lifestyle.schedule.needs.iter().map(|&need| &content.0.rules.needs[need]);
            // A need with no label may take it anywhere.
            for need in needs().filter(|need| need.is_around_home || needs().all(|other| !other.label.is_empty())) {
                let others = needs().filter(|other| !need.is_around_home && other.label != need.label);
                let starts = origins.iter().filter(|origin| origin.kind == kind).map(|origin| origin.position);
                let haunts = starts.chain(others.flat_map(|other| places(&other.label))).map(flat);
                let (low, high) = haunts.fold((Vec2::MAX, Vec2::MIN), |(low, high), it| (low.min(it), high.max(it)));
                let ([beyond, within], name) = (need.range, content.text(need.name));
                let may_serve = |place: Vec2| {
                    (place - low).max(high - place).length() >= beyond
                        && place.clamp(low, high).distance(place) <= within
                };
                if let Some(place) = places(&need.label).next()
                    && !places(&need.label).map(flat).any(may_serve)
                    && flaws.iter().all(|other| other.subject != name)
                {
                    let (who, label) = (content.text(lifestyle.name), &need.label);
                    let cause = format!(
                        "`{who}` has the need `{name}`, and no `{label}` is {beyond} to {within} m from anywhere that it goes"
                    );
                    flaws.push(flaw(
                        "unmet_need",
                        (name, place),
                        cause,
                        "change the need's `beyond` or `within`, or place one in that range",
                    ));
                }
            }
        }
        flaws
    }

    /// Origins with no route to anything that meets one of their needs, static objects that nobody who needs them can get
    /// to, and circuits that are broken.
    fn cut_off(&self, origins: &[Origin], labelled: &Labelled<'_>) -> Vec<Flaw> {
        const REMEDY: &str = "join the two by a link, a door or a jump, or move one of them";
        let (content, routing, statics) = (self.content(), self.routing(), &self.tables.stage.statics);
        let (rules, mut flaws) = (&content.0.rules, Vec::new());
        let connects = |kind: usize, from: Vec3, slot: usize| {
            let traveller = Traveller::new(rules.lifestyles[kind].profile, u32::MAX);
            let ends =
                [from, statics.approach(slot as u32, from).0].map(|point| routing.nearest(traveller.profile, point));
            routing.connects(self.host.simd, &traveller, ends[0], ends[1])
        };

        let mut users = BTreeMap::<&str, Vec<&Origin>>::new();
        for origin in origins {
            for need in rules.lifestyles[origin.kind].schedule.needs.iter().map(|&need| &rules.needs[need]) {
                let Some(objects) = labelled.get(need.label.as_str()) else { continue };
                let users = users.entry(&need.label).or_default();
                users.push(origin);
                let is_served = objects
                    .iter()
                    .any(|&object| connects(origin.kind, origin.position, statics.slots_of(object).start));
                if !is_served && flaws.last().is_none_or(|last: &Flaw| last.subject != origin.name) {
                    let cause = format!(
                        "`{}` has no route to any `{}`, for the need `{}`",
                        origin.name,
                        need.label,
                        content.text(need.name)
                    );
                    flaws.push(flaw("not_connected", (&origin.name, origin.position), cause, REMEDY));
                }
            }
        }
        let mut reported = BTreeSet::new();
        for (label, users) in users {
            for &object in &labelled[label] {
                let (key, slots) = (statics.key(object).unwrap_or_default(), statics.slots_of(object));
                let is_lost = |&slot: &usize| !users.iter().any(|user| connects(user.kind, user.position, slot));
                let place = |slot: usize| statics.slots()[slot].position;
                let is_parted = |&slot: &usize| {
                    statics
                        .next_in_circuit(slot)
                        .is_some_and(|next| !users.iter().any(|user| connects(user.kind, place(slot), next)))
                };
                let found = (slots
                    .clone()
                    .find(is_parted)
                    .map(|slot| (slot, format!("the circuit `{key}` has no route from here to its next point"))))
                .or_else(|| {
                    Some((slots.clone().find(is_lost)?, format!("nobody who needs a `{label}` has a route to `{key}`")))
                });
                if let Some((slot, cause)) = found.filter(|_| reported.insert(object)) {
                    flaws.push(flaw("not_connected", (key, place(slot)), cause, REMEDY));
                }
            }
        }
        flaws
    }

    /// Hard zones with fewer positions in `survey` than the NPCs that start in them.
    fn bare_zones(&self, survey: &Self, origins: &[Origin]) -> Vec<Flaw> {
        let (library, covers) = (&self.content().0.library, &survey.tables.stage.resident.covers);
        let keys: BTreeMap<_, _> =
            self.tables.stage.level.0.markers.iter().map(|it| (hash_key(&it.key), it.key.as_str())).collect();
        let zones = self.tables.agents.volumes().all().iter().filter(|volume| volume.is_hard(library));
        let bare = zones.filter_map(|zone| {
            let (cuboid, key) = (zone.cuboid, *keys.get(&zone.key)?);
            let near = covers.within(cuboid.base, cuboid.size.length());
            let count = near.filter(|(_, cover)| !cover.player_only && cuboid.holds(cover.position)).count();
            let inside = origins.iter().filter(|origin| cuboid.holds(origin.position)).count();
            let cause = format!("the zone `{key}` has too few positions: {count}, for {inside} NPCs that start in it");
            let remedy = format!("add covers, or enlarge it, until it has {}", inside.max(LEAST_POSITIONS));
            (count < inside.max(LEAST_POSITIONS)).then(|| flaw("few_positions", (key, cuboid.base), cause, &remedy))
        });
        bare.collect()
    }
}
