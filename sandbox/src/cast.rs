//! Making a scenario's world, and placing everyone in it.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use fastrand::Rng;
use glam::Vec3;
use populace::internal::Spanned;
use populace::{
    Host, Marker, MarkerKind, NewObject, ObjectFilter, ObjectId, Settings, Volume, VolumeId, World,
};

use crate::player::Player;
use crate::run::Named;
use crate::scenario::Amount;
use crate::{Error, Stage, on_ground, populate};

/// Room for more objects than a scenario has, and so for a save from before some were struck from it.
const SPARE_ROWS: usize = 256;

pub(crate) struct Cast {
    pub(crate) world: World,
    pub(crate) named: Named,
    /// The keys of the spawners whose objects are named after them.
    pub(crate) spawners: Vec<String>,
    pub(crate) players: Vec<Player>,
    /// The volumes of the scenario that are not in its level, since that was baked already.
    pub(crate) volumes: BTreeMap<String, VolumeId>,
}

/// Where each of `count` stands in a square, from its first corner.
pub(crate) fn square(count: Option<u16>, spacing: Option<Amount>) -> impl Iterator<Item = Vec3> {
    let count = count.unwrap_or(1);
    let spacing = spacing.map_or(0.0, |spacing| spacing.0);
    let side = f32::from(count).sqrt().ceil() as u16;
    (0..count).map(move |nth| Vec3::new((nth % side).into(), 0.0, (nth / side).into()) * spacing)
}

/// Names whatever `spawners` have made: by the key, and by that with a dot and the type.
pub(crate) fn name_spawned(world: &World, spawners: &[String], named: &mut Named) {
    for key in spawners {
        let mut search = ObjectFilter::default();
        search.spawner = Some(key.as_str());
        search.with_dead = true;
        for (id, object) in world
            .find_objects(&search)
            .into_iter()
            .flatten()
            .filter_map(|id| Some((id, world.object(id)?)))
        {
            for name in [
                key.clone(),
                format!("{key}.{}", world.content().text(object.type_name)),
            ] {
                let all = named.entry(name).or_default();
                all.extend((!all.contains(&id)).then_some(id));
            }
        }
    }
}

/// Adds each volume of the scenario that its level lacks.
fn add_volumes(stage: &Stage, world: &mut World) -> Result<BTreeMap<String, VolumeId>, Error> {
    let entries = &stage.scenario.file.volumes;
    let markers = if entries.is_empty() {
        Vec::new()
    } else {
        world.markers()
    };
    let mut added = BTreeMap::new();
    for entry in entries
        .iter()
        .filter(|entry| markers.iter().all(|marker| marker.key != entry.key))
    {
        let volume = Volume::new(
            stage.name(&stage.content, &entry.kind)?,
            entry.at.point().into(),
            entry.size.map(|side| side.0),
        );
        let id = world
            .add_volume(&volume, None)
            .map_err(|error| stage.scenario.refused(&entry.kind, error))?;
        added.insert(entry.key.clone(), id);
    }
    Ok(added)
}

impl Stage {
    /// The spawners to add, each with the text that asks for it. Those that the scenario lists come first.
    pub(crate) fn spawners(&self) -> Result<Vec<(&Spanned<String>, Marker)>, Error> {
        let scenario = &self.scenario;
        let mut all = Vec::new();
        for entry in &scenario.file.spawners {
            let place = scenario.station_place(&self.terrain, &entry.at)?;
            let mut marker = Marker::new(
                entry.key.get_ref(),
                MarkerKind::Spawner,
                entry.what.get_ref(),
                place.into(),
            );
            marker.count = entry.count.map_or(1, u32::from);
            marker.size[0] = 2.0 * entry.radius.0;
            all.push((&entry.what, marker));
        }
        if let Some(populate) = scenario.file.populate.as_ref().map(Spanned::get_ref) {
            let scale = self.population as f32 / populate.dynamic.max(1) as f32;
            let random = &mut Rng::with_seed(self.seed ^ 2);
            all.extend(
                populate::markers(
                    &self.terrain,
                    &populate.spawners,
                    MarkerKind::Spawner,
                    scale,
                    random,
                )
                .into_iter()
                .map(|(row, marker)| (&row.what, marker)),
            );
        }
        Ok(all)
    }
}

impl Cast {
    /// The seed, the hour and the capacities of `settings` are replaced.
    pub(crate) fn new(stage: &Stage, host: &Host, mut settings: Settings) -> Result<Self, Error> {
        let scenario = &stage.scenario;
        let file = &stage.scenario.file;
        let added = stage.spawners()?;
        let of_level: Vec<_> = stage
            .terrain
            .survey
            .iter()
            .flat_map(World::markers)
            .filter(|marker| marker.kind == MarkerKind::Spawner)
            .collect();
        fit_settings(stage, &added, &of_level, &mut settings)?;
        let mut world = World::new(
            host,
            &stage.level.without_tiles(),
            &stage.content,
            &settings,
        )?;
        if let Some(days) = &file.uptime {
            (0..*days.get_ref())
                .try_for_each(|_| world.skip(86_400.0))
                .map_err(|error| scenario.refused(days, error))?;
        }
        stage
            .statics
            .iter()
            .try_for_each(|object| world.add_static(object).map(drop))?;
        added.iter().try_for_each(|(text, marker)| {
            world
                .add_spawner(marker)
                .map_err(|error| scenario.refused(text, error))
        })?;
        let spawners = file
            .spawners
            .iter()
            .map(|entry| entry.key.get_ref().clone())
            .chain(of_level.into_iter().map(|marker| marker.key));
        let volumes = add_volumes(stage, &mut world)?;
        let mut cast = Self {
            volumes,
            world,
            named: Named::new(),
            spawners: spawners.collect(),
            players: Vec::new(),
        };
        let content = &stage.content;
        let texts = content.names().map(|name| content.text(name));
        let is_type = |text: &&str| content.type_named(text).is_ok();
        let types = LazyCell::new(|| Vec::from_iter(texts.filter(is_type)));
        for key in &cast.spawners {
            cast.named.extend(
                types
                    .iter()
                    .map(|text| format!("{key}.{text}"))
                    .chain([key.clone()])
                    .map(|name| (name, Vec::new())),
            );
        }
        cast.place(stage)?;
        if let Some(steps) = &file.pre_roll {
            cast.world
                .pre_roll(*steps.get_ref())
                .map_err(|error| scenario.refused(steps, error))?;
        }
        Ok(cast)
    }

    fn create(
        &mut self,
        stage: &Stage,
        type_name: &Spanned<String>,
        name: Option<&String>,
        object: &NewObject<'_>,
    ) -> Result<ObjectId, Error> {
        let id = self
            .world
            .create(object)
            .map_err(|error| stage.scenario.refused(type_name, error))?;
        if let Some(name) = name {
            self.named.entry(name.clone()).or_default().push(id);
        }
        Ok(id)
    }

    fn place(&mut self, stage: &Stage) -> Result<(), Error> {
        let scenario = &stage.scenario;
        let file = &stage.scenario.file;
        for (entry, offset) in file
            .players
            .iter()
            .flat_map(|entry| square(entry.count, entry.spacing).map(move |offset| (entry, offset)))
        {
            let mut player = Player::new(stage, &self.world, entry, offset)?;
            player.id = self.create(
                stage,
                &entry.type_name,
                entry.name.as_ref(),
                &NewObject::player(entry.type_name.get_ref(), player.place.into()),
            )?;
            self.world.hand_to_player(player.id)?;
            self.players.push(player);
        }
        let npc = |type_name, place: Vec3, facing| {
            let mut object = NewObject::new(type_name, place.into());
            object.facing = facing;
            object
        };
        let mut random = Rng::with_seed(stage.seed ^ 2);
        for entry in &file.objects {
            let offsets = square(entry.count, entry.spacing);
            let facing = scenario.facing(entry.facing.as_ref())?;
            let places: Vec<_> = match (&entry.at, &entry.site) {
                (Some(at), None) => scenario
                    .open_place(&stage.terrain, at)
                    .map(|corner| offsets.map(|offset| corner + offset).collect())?,
                (None, Some(site)) => scenario
                    .spots(&stage.terrain, site)?
                    .iter()
                    .copied()
                    .cycle()
                    .take(offsets.count())
                    .collect(),
                _ => {
                    return Err(scenario
                        .problem(&entry.type_name, "give one of `at` and `site`")
                        .into());
                }
            };
            if let Some(name) = &entry.name {
                self.named.entry(name.clone()).or_default();
            }
            for mut place in places {
                if let Some(metres) = file.scatter {
                    place = stage.terrain.slide(
                        place,
                        (glam::Vec2::new(random.f32(), random.f32()) * 2.0 - 1.0) * metres.0,
                    );
                }
                self.create(
                    stage,
                    &entry.type_name,
                    entry.name.as_ref(),
                    &npc(entry.type_name.get_ref(), place, facing),
                )?;
            }
        }
        if let Some(types) = file
            .populate
            .as_ref()
            .map(|populate| &populate.get_ref().types)
        {
            let random = &mut Rng::with_seed(stage.seed.rotate_left(32) ^ 1);
            for (row, place, facing) in
                populate::people(&stage.terrain, types, stage.population, random)
            {
                let type_name = &types[row].type_name;
                self.create(
                    stage,
                    type_name,
                    None,
                    &npc(type_name.get_ref(), place, on_ground(facing)),
                )?;
            }
        }
        Ok(())
    }
}

/// Sets the seed, the hour and the capacities. `added` are the spawners of the scenario, and `of_level` those of its level.
fn fit_settings(
    stage: &Stage,
    added: &[(&Spanned<String>, Marker)],
    of_level: &[Marker],
    settings: &mut Settings,
) -> Result<(), Error> {
    let scenario = &stage.scenario;
    let file = &scenario.file;
    let counts = file
        .objects
        .iter()
        .map(|entry| entry.count)
        .chain(file.players.iter().map(|entry| entry.count));
    settings.objects = stage.population
        + counts
            .map(|count| usize::from(count.unwrap_or(1)))
            .sum::<usize>()
        + SPARE_ROWS;
    for (text, marker) in added
        .iter()
        .map(|(text, marker)| (Some(*text), marker))
        .chain(of_level.iter().map(|marker| (None, marker)))
    {
        let refusal = |error| match text {
            Some(text) => scenario.refused(text, error).into(),
            None => Error::Request(format!("spawner `{}`: {error}", marker.key)),
        };
        settings.objects +=
            stage.content.spawner_size(&marker.what).map_err(refusal)? * marker.count as usize;
    }
    settings.seed = stage.seed;
    settings.navmesh_memory = file.navmesh_memory.unwrap_or(settings.navmesh_memory);
    // Only the viewers of a server have lists of who is in range.
    if file
        .players
        .iter()
        .map(|entry| usize::from(entry.count.unwrap_or(1)))
        .sum::<usize>()
        < 2
    {
        settings.sightings = 1;
    }
    if let Some(hour) = &file.hour {
        if !(0.0..=24.0).contains(hour.get_ref()) {
            return Err(scenario
                .problem(hour, "expected an hour from 0 to 24")
                .into());
        }
        settings.hour = *hour.get_ref();
    }
    Ok(())
}
