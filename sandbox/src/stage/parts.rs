//! The content, the terrain and the static objects that a scenario stands for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};
use populace::internal::{GridMap, Spanned};
use populace::{
    Bake, Content, Direction, Gate, Geometry, Host, Import, Level, LevelBuilder, Marker,
    MarkerKind, NewStatic, Source, Travel, Way,
};

use super::Overrides;
use crate::scenario::{DoorEntry, GateEntry, Pair, RoadEntry, StaticEntry};
use crate::{Error, Scenario, Terrain, on_ground, read};

/// The most objects that a scenario can be populated with.
const MAX_POPULATION: usize = 8_000_000;
/// The side of the largest level, in metres.
const MAX_EXTENT: f32 = 16_384.0;

/// The height and the thickness of a door, in metres.
const DOOR: [f32; 2] = [2.2, 0.2];

fn ending(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase()
}

fn is_mesh(path: &Path) -> bool {
    ["obj", "gltf", "glb"].contains(&ending(path).as_str())
}

impl Scenario {
    /// The stock content, then the scenario's files, and then its own text.
    pub fn sources(&self) -> Result<Vec<Source>, Error> {
        let mut sources = if self.file.stock == Some(false) {
            Vec::new()
        } else {
            Content::stock_sources()
        };
        let mut named = BTreeSet::new();
        for path in &self.file.content_files {
            if !named.insert(self.beside(path)?) {
                return Err(self.problem(path, "this is in the list already").into());
            }
            match self.folder.join(path.get_ref()) {
                folder if folder.is_dir() => {
                    sources.extend(
                        crate::toml_files(&folder)?
                            .iter()
                            .map(|path| read(path))
                            .collect::<Result<Vec<_>, _>>()?,
                    );
                }
                _ => sources.push(self.read_beside(path)?),
            }
        }
        if let Some(text) = &self.file.content {
            // Blank lines stand for what comes before it, so that problems have the scenario's own line numbers.
            let written = &self.source.text()[text.span()];
            let before = &self.source.text()[..text.span().start];
            let opening = usize::from(
                written
                    .lines()
                    .next()
                    .is_some_and(|line| ["'''", "\"\"\""].contains(&line)),
            );
            let blank = "\n".repeat(before.matches('\n').count() + opening);
            sources.push(Source::new(self.source.name(), blank + text.get_ref()));
        }
        if let Some((populate, cap)) = self
            .file
            .populate
            .as_ref()
            .and_then(|populate| Some((populate.get_ref(), populate.get_ref().density?)))
        {
            let scaled = self.population.map_or(cap.into(), |wanted| {
                u64::from(cap).saturating_mul(wanted as u64) / u64::from(populate.dynamic.max(1))
            });
            sources.push(Source::new(
                "populate.density",
                format!("density.cap = {}", scaled.clamp(1, u32::MAX.into())),
            ));
        }
        Ok(sources)
    }

    /// The one name of a file or a folder that the scenario refers to. A device or a pipe could be read for ever.
    fn beside(&self, path: &Spanned<String>) -> Result<PathBuf, Error> {
        let whole = self.folder.join(path.get_ref());
        if whole
            .metadata()
            .is_ok_and(|it| !it.is_file() && !it.is_dir())
        {
            return Err(self.problem(path, "this is not a plain file").into());
        }
        Ok(whole.canonicalize().unwrap_or(whole))
    }

    fn read_beside(&self, path: &Spanned<String>) -> Result<Source, Error> {
        self.beside(path)?;
        read(&self.folder.join(path.get_ref())).map_err(|error| match error {
            Error::File(..) => self.problem(path, error).into(),
            other => other,
        })
    }

    /// How many dynamic and static objects to populate it with.
    pub(super) fn population(&self, overrides: &Overrides) -> Result<(usize, usize), Error> {
        let Some(populate) = &self.file.populate else {
            let refusal = || {
                Error::Request(format!(
                    "--population: {} has no [populate] table",
                    self.source.name()
                ))
            };
            return overrides.population.map_or(Ok((0, 0)), |_| Err(refusal()));
        };
        let dynamic = populate.get_ref().dynamic as usize;
        let statics = populate.get_ref().statics as usize;
        let wanted = overrides.population.unwrap_or(dynamic);
        let statics = overrides
            .population
            .map_or(statics, |_| statics.saturating_mul(wanted) / dynamic.max(1));
        let limit = format!(
            "the limits are {MAX_POPULATION} dynamic objects, and five times as many static ones"
        );
        match overrides.population {
            _ if wanted <= MAX_POPULATION && statics <= 5 * MAX_POPULATION => Ok((wanted, statics)),
            Some(_) => Err(Error::Request(format!("--population {wanted}: {limit}"))),
            None => Err(self.problem(populate, limit).into()),
        }
    }

    /// The level that is played, if that comes from a file which is no `.map`. A mesh is baked with the defaults.
    pub(super) fn baked_level(
        &self,
        overrides: &Overrides,
        host: &Host,
        progress: impl FnMut(f32),
    ) -> Result<Option<Level>, Error> {
        let file = &self.file;
        let own = self.file.level.get_ref();

        own.file
            .as_ref()
            .map(|path| self.beside(path))
            .transpose()?;
        let path = overrides.level.clone().or(own
            .file
            .as_ref()
            .map(|path| self.folder.join(path.get_ref())));
        let has_blocks = overrides.level.is_none() && !own.blocks.is_empty();
        let path = path.filter(|path| ending(path) != "map");
        if path.is_none() && !has_blocks {
            let refusal = |door: &DoorEntry| {
                self.problem(
                    &door.key,
                    "a door needs a level of blocks or a mesh: use a gate",
                )
                .into()
            };
            return file
                .doors
                .first()
                .map_or(Ok(None), |door| Err(refusal(door)));
        }
        let has_other = overrides.level.is_none()
            && (own.generate
                || own.map.is_some()
                || own.rows.is_some()
                || own.field.is_some()
                || (has_blocks && own.file.is_some()));
        let is_baked_here = path.as_deref().is_none_or(is_mesh);
        let has_parts =
            file.roads.len() + file.gates.len() + file.doors.len() + file.covers.len() > 0;
        if has_other || !file.pieces.is_empty() {
            return Err(self
                .problem(
                    &file.level,
                    "a baked level takes no other level, and no piece",
                )
                .into());
        } else if has_parts && !is_baked_here {
            let cause = "a level that is baked already takes no road, gate, door or cover: give its mesh, or bake it with those";
            return Err(self.problem(&file.level, cause).into());
        } else if overrides.cell_size.is_some() {
            return Err(Error::Request("--cell-size needs a map".into()));
        }
        let bake = |mut geometry: Geometry| {
            geometry.markers.extend(self.doors()?);
            let mut builder = Bake::default().run(host, &geometry, progress)?;
            self.place(None, &mut builder)?;
            Ok(Some(builder.build(host, |_| {})?))
        };
        let Some(path) = path else {
            return bake(self.blocks()?);
        };
        if is_baked_here {
            return bake(Import::default().read(&path)?);
        }
        let bytes =
            std::fs::read(&path).map_err(|error| Error::File(path.display().to_string(), error))?;
        Level::from_bytes(&bytes)
            .map(Some)
            .map_err(|error| Error::Request(format!("{}: {error}", path.display())))
    }

    pub(super) fn terrain(&self, overrides: &Overrides, seed: u64) -> Result<Terrain, Error> {
        let level = self.file.level.get_ref();
        if let Some(side) = level.field
            && overrides.level.is_none()
            && !level.generate
            && level.map.is_none()
            && level.rows.is_none()
        {
            let side = side.0.min(MAX_EXTENT);
            return match level.lattice {
                Some(step) if step.0 * 1000.0 < side || step.0 > side => Err(self
                    .problem(
                        &self.file.level,
                        "a `lattice` has from 1 to 1,000 nodes along its side",
                    )
                    .into()),
                None if self.file.roads.len() + self.file.gates.len() + self.file.pieces.len()
                    == 0 =>
                {
                    let cause =
                        "this `field` has nowhere to walk: give it a `lattice`, a road or a piece";
                    Err(self.problem(&self.file.level, cause).into())
                }
                step => Ok(step.map_or_else(
                    || Terrain::field(side),
                    |step| Terrain::lattice(side, step.0),
                )),
            };
        }
        let (map, name) = match (
            &overrides.level,
            level.generate,
            level.map.as_ref().or(level.file.as_ref()),
            &level.rows,
        ) {
            (Some(path), ..) => (GridMap::parse(&read(path)?)?, path.display().to_string()),
            (None, true, None, None) if overrides.cell_size.is_none() => {
                return Ok(Terrain::open_world(seed));
            }
            (None, true, None, None) => {
                return Err(Error::Request(
                    "--cell-size needs a map: give --level too".into(),
                ));
            }
            (None, false, Some(path), None) => (
                GridMap::parse(&self.read_beside(path)?)?,
                path.get_ref().clone(),
            ),
            (None, false, None, Some(rows)) => {
                let written = self.source.text()[rows.span()].trim_matches(['\'', '"']);
                // Rows stay slices of the file, so that an error has their place.
                let rows = || {
                    written
                        .lines()
                        .flat_map(|line| line.split("\\n"))
                        .map(str::trim)
                        .filter(|row| !row.is_empty())
                };
                (
                    GridMap::from_rows(&self.source, rows().next().map_or(0, str::len), rows())?,
                    self.source.name().into(),
                )
            }
            _ => {
                return Err(self
                        .problem(
                            &self.file.level,
                            "give one of `generate = true`, `map`, `rows`, `field`, `blocks` and `file`",
                        )
                        .into());
            }
        };
        let map = level
            .repeat
            .map_or(Some(map.clone()), |times| map.repeated(times.get().into()));
        let map =
            map.ok_or_else(|| self.problem(&self.file.level, "the map would have too many cells"))?;
        let cell = overrides
            .cell_size
            .or(level.cell_size.map(|size| size.0))
            .unwrap_or(4.0);
        let largest = MAX_EXTENT / map.size()[0].max(map.size()[1]) as f32;
        if map.open_cells().next().is_none() {
            return Err(Error::Request(format!("{name}: the map has no open cell")));
        } else if !(0.25..=largest).contains(&cell) {
            let range =
                format!("expected 0.25 to {largest}, so that the map fits in {MAX_EXTENT} m");
            return Err(Error::Request(format!(
                "{name}: the cell size {cell} is out of range: {range}"
            )));
        }
        let terrain = Terrain::from_map(&map, cell, level.navmesh, seed);
        Ok(if level.network == Some(false) {
            terrain.without_network()
        } else {
            terrain
        })
    }

    /// The static objects that the scenario lists.
    pub(super) fn statics(&self, terrain: &Terrain) -> Result<Vec<NewStatic>, Error> {
        let mut keys = std::collections::BTreeSet::new();
        let object = |entry: &StaticEntry| match keys.insert(entry.key.get_ref().clone()) {
            true => self.static_object(terrain, entry),
            false => Err(self
                .problem(&entry.key, "another static object has this key")
                .into()),
        };
        self.file.statics.iter().map(object).collect()
    }

    /// The doors that the scenario lists.
    fn doors(&self) -> Result<Vec<Marker>, Error> {
        let door = |entry: &DoorEntry| {
            let mut marker = Marker::new(
                entry.key.get_ref(),
                MarkerKind::Door,
                &entry.kind,
                entry.at.point().into(),
            );
            marker.facing = self.facing(entry.facing.as_ref())?;
            marker.size = [DOOR[1], DOOR[0], entry.width.0];
            Ok(marker)
        };
        self.file.doors.iter().map(door).collect()
    }

    /// A place of the scenario, put on the ground if there is a `terrain` yet.
    fn on_terrain(
        &self,
        terrain: Option<&Terrain>,
        place: &Spanned<Pair>,
    ) -> Result<[f32; 3], Error> {
        Ok(terrain
            .map_or(Ok(place.get_ref().point()), |terrain| {
                self.open_place(terrain, place)
            })?
            .into())
    }

    /// Adds the roads, gates, volumes and covers that the scenario lists.
    pub(super) fn place(
        &self,
        terrain: Option<&Terrain>,
        level: &mut LevelBuilder,
    ) -> Result<(), Error> {
        self.lay(terrain, level, &self.file.roads, &self.file.gates)?;
        for entry in &self.file.volumes {
            let mut marker = Marker::new(
                &entry.key,
                MarkerKind::Volume,
                entry.kind.get_ref(),
                entry.at.point().into(),
            );
            marker.size = entry.size.map(|side| side.0);
            level.add_marker(marker);
        }
        for cover in &self.file.covers {
            level.add_cover(
                self.on_terrain(terrain, &cover.at)?,
                self.facing(Some(&cover.facing))?,
            );
        }
        Ok(())
    }

    /// Adds roads and gates.
    pub(crate) fn lay(
        &self,
        terrain: Option<&Terrain>,
        level: &mut LevelBuilder,
        roads: &[RoadEntry],
        gates: &[GateEntry],
    ) -> Result<(), Error> {
        let place = |point| self.on_terrain(terrain, point);
        for RoadEntry {
            points,
            properties,
            width,
            one_way,
        } in roads
        {
            if points.get_ref().len() < 2 {
                return Err(self.problem(points, "a road needs two points").into());
            }
            let properties: Vec<_> = properties.iter().map(String::as_str).collect();
            let way = if *one_way {
                Way::default().lane(&properties, 0.0, width.0, Direction::Forward)
            } else {
                Way::new(&properties, width.0)
            };
            level.add_road(
                &points
                    .get_ref()
                    .iter()
                    .map(place)
                    .collect::<Result<Vec<_>, _>>()?,
                &way,
            );
        }
        for entry in gates {
            let mut gate = Gate::new(
                &entry.key,
                &entry.kind,
                place(&entry.from)?,
                place(&entry.to)?,
            );
            gate.panels[0] = entry.panel.as_ref().map(place).transpose()?;
            gate.state = entry.state.unwrap_or(gate.state);
            gate.one_way = entry.one_way;
            level.add_gate(gate);
        }
        Ok(())
    }

    /// The spots of the town or fort that is number `site` on the tour.
    pub(crate) fn spots<'a>(
        &self,
        terrain: &'a Terrain,
        site: &Spanned<usize>,
    ) -> Result<&'a [Vec3], Error> {
        let tour = crate::sites::tour(&terrain.sites);
        Ok(&tour
            .get(*site.get_ref())
            .ok_or_else(|| {
                self.problem(
                    site,
                    format!("the level has {} sites, counted from 0", tour.len()),
                )
            })?
            .spots)
    }

    pub(crate) fn static_object(
        &self,
        terrain: &Terrain,
        entry: &StaticEntry,
    ) -> Result<NewStatic, Error> {
        let mut object = entry
            .labels
            .iter()
            .fold(NewStatic::new(entry.key.get_ref()), NewStatic::label);
        for slot in &entry.slots {
            object = object.slot(
                self.station_place(terrain, slot)?.into(),
                self.facing(entry.facing.as_ref())?,
            );
            for point in &entry.entries {
                object = object.entry(self.open_place(terrain, point)?.into());
            }
        }
        Ok(if entry.circuit {
            object.circuit()
        } else {
            object
        })
    }

    pub(crate) fn station_place(
        &self,
        terrain: &Terrain,
        place: &Spanned<Pair>,
    ) -> Result<Vec3, Error> {
        self.open_place(terrain, place).or_else(|error| {
            if self.is_for_check {
                Ok(place.get_ref().point())
            } else {
                Err(error)
            }
        })
    }

    pub(crate) fn open_place(
        &self,
        terrain: &Terrain,
        place: &Spanned<Pair>,
    ) -> Result<Vec3, Error> {
        let point = place.get_ref().point();
        match &terrain.survey {
            Some(survey) if survey.stats().tiles > 0 => {
                let floor = survey
                    .nearest_point(&Travel::default(), point.into(), 2.0)
                    .ok()
                    .flatten();
                floor.map(|floor| point.with_y(floor[1])).ok_or_else(|| {
                    self.problem(
                        place,
                        "this is over 2 m from the navmesh: move it, or give the height of its floor as y in [x, y, z]",
                    )
                    .into()
                })
            }
            _ if terrain.is_in_wall(place.get_ref().0) => Err(self
                .problem(place, "this is in a wall, or off the map")
                .into()),
            _ => Ok(point),
        }
    }

    pub(crate) fn facing(&self, facing: Option<&Spanned<Pair>>) -> Result<[f32; 3], Error> {
        let Some(facing) = facing else {
            return Ok(on_ground(Vec2::X));
        };
        let unit = facing.get_ref().0.try_normalize();
        Ok(on_ground(unit.ok_or_else(|| {
            self.problem(facing, "a facing needs a direction, such as [1, 0]")
        })?))
    }
}
