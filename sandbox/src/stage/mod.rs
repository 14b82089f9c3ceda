//! Setting a scenario up: its content and its level, from which any number of runs can start.

mod baked;
pub(crate) mod fixtures;
mod terrain;

use std::path::PathBuf;
use std::sync::Arc;

use fastrand::Rng;
use populace::internal::Spanned;
use populace::{Content, Host, Level, LevelBuilder, LogLevel, MarkerKind, Name, NewStatic};
use serde::{Deserialize, Serialize};

use crate::scenario::Populate;
use crate::{Error, Scenario, Terrain, populate};

/// The most objects that a scenario can be populated with.
const MAX_POPULATION: usize = 8_000_000;

/// What the command line changes about a scenario.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Overrides {
    /// Another seed.
    pub seed: Option<u64>,
    /// Another number of dynamic objects. The static ones scale with it.
    pub population: Option<usize>,
    /// A `.map`, a mesh or a baked level to play on instead.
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
    /// The static objects to add to each world, if the level was baked already.
    pub(crate) statics: Vec<NewStatic>,
    /// The content.
    pub content: Content,
    /// The level.
    pub level: Level,
    /// What baking the level warned of.
    pub warnings: Vec<String>,
}

impl Stage {
    /// Sets `scenario` up, on this many threads. `progress` hears of the share that is done.
    pub fn new(
        mut scenario: Scenario,
        overrides: &Overrides,
        threads: usize,
        mut progress: impl FnMut(f32),
    ) -> Result<Self, Error> {
        let seed = overrides.seed.or(scenario.file.seed).unwrap_or(1);
        scenario.population = overrides.population;
        let content = Content::parse(&scenario.sources()?)?;
        let (mut population, mut statics) = population(&scenario, overrides)?;
        let host = &Host::with_threads(threads);
        let (log, warnings) = std::sync::mpsc::channel();
        let mut baker = host.clone();
        baker.log = Some(Arc::new(move |level, line: &str| {
            if level >= LogLevel::Warning {
                log.send(line.to_owned()).ok();
            }
        }));
        let baked = baked::level(&scenario, overrides, &baker, |share| progress(0.9 * share))?;
        let terrain = baked.as_ref().map_or_else(
            || terrain::of(&scenario, overrides, seed),
            |level| Terrain::of_level(level, seed),
        )?;
        if baked.is_some() && overrides.population.is_none() && terrain.room() < population {
            statics = statics * terrain.room() / population;
            population = terrain.room();
        }

        let mut parts = terrain.to_level(&baker, |share| progress(0.05 + 0.5 * share))?;
        let mut objects = fixtures::statics(&scenario, &terrain)?;
        fixtures::add_all(&scenario, Some(&terrain), &mut parts)?;
        if let Some(populate) = &scenario.file.populate {
            scatter(
                populate.get_ref(),
                &terrain,
                statics,
                &mut parts,
                &mut objects,
                seed,
            );
        }
        let later = if baked.is_some() {
            std::mem::take(&mut objects)
        } else {
            Vec::new()
        };
        objects
            .into_iter()
            .for_each(|object| _ = parts.add_static(object));
        let level = baked.map_or_else(
            || parts.build(host, |share| progress(0.55 + 0.45 * share)),
            Ok,
        )?;
        let parts = if scenario.file.pieces.is_empty() {
            LevelBuilder::new()
        } else {
            parts
        };
        let as_written = overrides.level.is_none()
            && overrides.population.is_none()
            && overrides.cell_size.is_none();
        let stage = Self {
            scenario,
            terrain,
            seed,
            population,
            as_written,
            overrides: overrides.clone(),
            parts,
            statics: later,
            content,
            level,
            warnings: warnings.try_iter().collect(),
        };
        let volumes = &stage.scenario.file.volumes;
        volumes
            .iter()
            .try_for_each(|volume| stage.name(&stage.content, &volume.kind).map(drop))?;
        crate::script::check(&stage)
            .and(crate::rules::check(&stage))
            .map(|()| stage)
    }

    /// How many static objects a run starts with.
    pub fn statics(&self) -> usize {
        self.level.statics() + self.statics.len()
    }

    /// The name that `content` has for some text of the scenario.
    pub(crate) fn name(&self, content: &Content, text: &Spanned<String>) -> Result<Name, Error> {
        let unknown = || {
            self.scenario
                .problem(
                    text,
                    format!("nothing in content is called `{}`", text.get_ref()),
                )
                .into()
        };
        content.name(text.get_ref()).ok_or_else(unknown)
    }

    /// The seed of its runs.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The scenario.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }
}

/// How many dynamic and static objects to populate it with.
fn population(scenario: &Scenario, overrides: &Overrides) -> Result<(usize, usize), Error> {
    let Some(populate) = &scenario.file.populate else {
        let refusal = || {
            Error::Request(format!(
                "--population: {} has no [populate] table",
                scenario.source.name()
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
        None => Err(scenario.problem(populate, limit).into()),
    }
}

/// Adds the covers and volumes of `populate` to `parts`, and this many `statics` to `objects`.
fn scatter(
    populate: &Populate,
    terrain: &Terrain,
    statics: usize,
    parts: &mut LevelBuilder,
    objects: &mut Vec<NewStatic>,
    seed: u64,
) {
    let random = &mut Rng::with_seed(!seed);
    populate::add_covers(parts, terrain, random);
    objects.extend(populate::statics(
        terrain,
        &populate.labels,
        statics,
        random,
    ));
    let volumes = populate::markers(terrain, &populate.volumes, MarkerKind::Volume, 1.0, random);
    volumes
        .into_iter()
        .for_each(|(_, marker)| parts.add_marker(marker));
}
