//! Setting a scenario up: its content and its level, from which any number of runs can start.

use std::path::PathBuf;

use fastrand::Rng;
use glam::Vec2;
use populace::{Content, Direction, Gate, GridMap, Host, Level, LevelBuilder, Source, StaticObject, Way};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::scenario::{GateEntry, Pair, RoadEntry, StaticEntry};
use crate::{Error, Scenario, Terrain, on_ground, populate, read};

/// The most objects that a scenario can be populated with.
const MAX_POPULATION: usize = 8_000_000;
/// The side of the largest level, in metres.
const MAX_EXTENT: f32 = 16_384.0;

/// What the command line changes about a scenario.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Overrides {
    /// Another seed.
    pub seed: Option<u64>,
    /// Another number of dynamic objects. The static ones scale with it.
    pub population: Option<usize>,
    /// A `.map` to play on instead.
    pub level: Option<PathBuf>,
    /// Metres for a cell of a map.
    pub cell_size: Option<f32>,
}

/// A scenario with its content compiled and its level built.
pub struct Stage {
    pub(crate) scenario: Scenario,
    pub(crate) terrain: Terrain,
    pub(crate) seed: u64,
    /// The number of dynamic objects to populate it with.
    pub(crate) population: usize,
    /// Whether its level and population are the scenario's own.
    pub(crate) as_written: bool,
    pub(crate) overrides: Overrides,
    /// What the level was built from, if it has pieces to add.
    pub(crate) parts: LevelBuilder,
    /// The content.
    pub content: Content,
    /// The level.
    pub level: Level,
}

impl Stage {
    /// Sets `scenario` up, on this many threads. `progress` hears of the share that is done.
    pub fn new(
        scenario: Scenario,
        overrides: &Overrides,
        threads: usize,
        mut progress: impl FnMut(f32),
    ) -> Result<Self, Error> {
        let seed = overrides.seed.or(scenario.file.seed).unwrap_or(1);
        let content = scenario.content()?;
        let (population, statics) = scenario.population(overrides)?;
        let terrain = scenario.terrain(overrides, seed)?;
        progress(0.15);

        let mut level = terrain.to_level();
        scenario.place(&terrain, &mut level)?;
        if let Some(populate) = &scenario.file.populate {
            let random = &mut Rng::with_seed(!seed);
            populate::add_covers(&mut level, &terrain, random);
            populate::add_statics(&mut level, &terrain, &populate.get_ref().labels, statics, random);
        }
        let parts = if scenario.file.pieces.is_empty() { LevelBuilder::new() } else { level.clone() };
        let level = level.build(&Host::with_threads(threads), |share| progress(0.2 + 0.8 * share))?;
        let as_written = overrides.level.is_none() && overrides.population.is_none() && overrides.cell_size.is_none();
        let stage = Self {
            scenario,
            terrain,
            seed,
            population,
            as_written,
            overrides: overrides.clone(),
            parts,
            content,
            level,
        };
        crate::script::check(&stage).map(|()| stage)
    }

    /// The scenario.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }
}

impl Scenario {
    /// The stock content, then the scenario's files, and then its own text.
    fn content(&self) -> Result<Content, Error> {
        let mut sources = Content::stock_sources();
        for path in &self.file.content_files {
            sources.push(self.read_beside(path)?);
        }
        if let Some(text) = &self.file.content {
            // Blank lines stand for what comes before it, so that problems have the scenario's own line numbers.
            let (written, before) = (&self.source.text()[text.span()], &self.source.text()[..text.span().start]);
            let opening = usize::from(written.lines().next().is_some_and(|line| ["'''", "\"\"\""].contains(&line)));
            let blank = "\n".repeat(before.matches('\n').count() + opening);
            sources.push(Source::new(self.source.name(), blank + text.get_ref()));
        }
        Ok(Content::parse(&sources)?)
    }

    fn read_beside(&self, path: &Spanned<String>) -> Result<Source, Error> {
        read(&self.folder.join(path.get_ref())).map_err(|error| match error {
            Error::File(..) => self.problem(path, error).into(),
            other => other,
        })
    }

    /// How many dynamic and static objects to populate it with.
    fn population(&self, overrides: &Overrides) -> Result<(usize, usize), Error> {
        let Some(populate) = &self.file.populate else {
            let refusal = || Error::Request(format!("--population: {} has no [populate] table", self.source.name()));
            return overrides.population.map_or(Ok((0, 0)), |_| Err(refusal()));
        };
        let (dynamic, statics) = (populate.get_ref().dynamic as usize, populate.get_ref().statics as usize);
        let wanted = overrides.population.unwrap_or(dynamic);
        let statics = overrides.population.map_or(statics, |_| statics.saturating_mul(wanted) / dynamic.max(1));
        let limit = format!("the limits are {MAX_POPULATION} dynamic objects, and five times as many static ones");
        match overrides.population {
            _ if wanted <= MAX_POPULATION && statics <= 5 * MAX_POPULATION => Ok((wanted, statics)),
            Some(_) => Err(Error::Request(format!("--population {wanted}: {limit}"))),
            None => Err(self.problem(populate, limit).into()),
        }
    }

    fn terrain(&self, overrides: &Overrides, seed: u64) -> Result<Terrain, Error> {
        let level = self.file.level.get_ref();
        if let (None, Some(side), false, None, None) =
            (&overrides.level, level.field, level.generate, &level.map, &level.rows)
        {
            return Ok(Terrain::field(side.0.min(MAX_EXTENT)));
        }
        let (map, name) = match (&overrides.level, level.generate, &level.map, &level.rows) {
            (Some(path), ..) => (GridMap::parse(&read(path)?)?, path.display().to_string()),
            (None, true, None, None) if overrides.cell_size.is_none() => return Ok(Terrain::open_world(seed)),
            (None, true, None, None) => return Err(Error::Request("--cell-size needs a map: give --level too".into())),
            (None, false, Some(path), None) => (GridMap::parse(&self.read_beside(path)?)?, path.get_ref().clone()),
            (None, false, None, Some(rows)) => {
                let written = self.source.text()[rows.span()].trim_matches(['\'', '"']);
                let rows = || written.lines().map(str::trim).filter(|row| !row.is_empty());
                (
                    GridMap::from_rows(&self.source, rows().next().map_or(0, str::len), rows())?,
                    self.source.name().into(),
                )
            }
            _ => {
                return Err(self
                    .problem(&self.file.level, "give one of `generate = true`, `map`, `rows` and `field`")
                    .into());
            }
        };
        let cell = overrides.cell_size.or(level.cell_size.map(|size| size.0)).unwrap_or(4.0);
        let largest = MAX_EXTENT / map.size()[0].max(map.size()[1]) as f32;
        if map.open_cells().next().is_none() {
            return Err(Error::Request(format!("{name}: the map has no open cell")));
        } else if !(0.25..=largest).contains(&cell) {
            let range = format!("expected 0.25 to {largest}, so that the map fits in {MAX_EXTENT} m");
            return Err(Error::Request(format!("{name}: the cell size {cell} is out of range: {range}")));
        }
        Ok(Terrain::from_map(&map, cell, seed))
    }

    /// Adds the static objects and covers that the scenario lists.
    fn place(&self, terrain: &Terrain, level: &mut LevelBuilder) -> Result<(), Error> {
        let mut keys = std::collections::BTreeSet::new();
        for entry in &self.file.statics {
            if !keys.insert(entry.key.get_ref()) {
                return Err(self.problem(&entry.key, "another static object has this key").into());
            }
            level.add_static(self.static_object(terrain, entry)?);
        }
        self.lay(terrain, level, &self.file.roads, &self.file.gates)?;
        for cover in &self.file.covers {
            level.add_cover(on_ground(self.open_place(terrain, &cover.at)?), self.facing(Some(&cover.facing))?);
        }
        Ok(())
    }

    /// Adds roads and gates.
    pub(crate) fn lay(
        &self,
        terrain: &Terrain,
        level: &mut LevelBuilder,
        roads: &[RoadEntry],
        gates: &[GateEntry],
    ) -> Result<(), Error> {
        let place = |point| self.open_place(terrain, point).map(on_ground);
        for RoadEntry { points, properties, width, one_way } in roads {
            if points.get_ref().len() < 2 {
                return Err(self.problem(points, "a road needs two points").into());
            }
            let properties: Vec<_> = properties.iter().map(String::as_str).collect();
            let way = if *one_way {
                Way::default().lane(&properties, 0.0, width.0, Direction::Forward)
            } else {
                Way::new(&properties, width.0)
            };
            level.add_road(&points.get_ref().iter().map(place).collect::<Result<Vec<_>, _>>()?, &way);
        }
        for entry in gates {
            let mut gate = Gate::new(&entry.key, &entry.kind, place(&entry.from)?, place(&entry.to)?);
            (gate.panels[0], gate.state, gate.one_way) =
                (entry.panel.as_ref().map(place).transpose()?, entry.state.unwrap_or(gate.state), entry.one_way);
            level.add_gate(gate);
        }
        Ok(())
    }

    /// The spots of the town or fort that is number `site` on the tour.
    pub(crate) fn spots<'a>(&self, terrain: &'a Terrain, site: &Spanned<usize>) -> Result<&'a [Vec2], Error> {
        let tour = crate::sites::tour(&terrain.sites);
        Ok(&tour
            .get(*site.get_ref())
            .ok_or_else(|| self.problem(site, format!("the level has {} sites, counted from 0", tour.len())))?
            .spots)
    }

    pub(crate) fn static_object(&self, terrain: &Terrain, entry: &StaticEntry) -> Result<StaticObject, Error> {
        let mut object = entry.labels.iter().fold(StaticObject::new(entry.key.get_ref()), StaticObject::label);
        for slot in &entry.slots {
            object = object.slot(on_ground(self.open_place(terrain, slot)?), self.facing(entry.facing.as_ref())?);
            for point in &entry.entries {
                object = object.entry(on_ground(self.open_place(terrain, point)?));
            }
        }
        Ok(if entry.circuit { object.circuit() } else { object })
    }

    pub(crate) fn open_place(&self, terrain: &Terrain, place: &Spanned<Pair>) -> Result<Vec2, Error> {
        match terrain.walls.contains(place.get_ref().0) {
            true => Err(self.problem(place, "this is in a wall, or off the map").into()),
            false => Ok(place.get_ref().0),
        }
    }

    pub(crate) fn facing(&self, facing: Option<&Spanned<Pair>>) -> Result<[f32; 3], Error> {
        let Some(facing) = facing else { return Ok(on_ground(Vec2::X)) };
        let unit = facing.get_ref().0.try_normalize();
        Ok(on_ground(unit.ok_or_else(|| self.problem(facing, "a facing needs a direction, such as [1, 0]"))?))
    }
}
