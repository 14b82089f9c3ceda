//! Saving a world, and loading one. `docs/saves.md` has the format.

use std::sync::Arc;

use populace_agent::Command;
use populace_agent::lifecycle::{persistent, spawn};
use populace_agent::tactical::volume;
use populace_core::validity::Breach;
use populace_core::{
    Archive, Damage, FloatMode, Format, ObjectId, Writer, decode, encode, hash_layout,
};
use populace_meta::persist::{carry_over, glossary};
use populace_meta::{Adjustment, AdjustmentKind, Control, Ticker, object_tables};
use serde::{Deserialize, Serialize};

use crate::host::write_log;
use crate::persist::call::{Bytes, Call};
use crate::streaming::{Obstacles, Resident};
use crate::world::{Environment, Tables};
use crate::{Error, LogLevel, NewStatic, World};

const FORMAT: Format = Format {
    name: "save",
    mark: *b"POP-SAVE",
    version: 1,
};

/// What a save's numbers depend on. If all of it is the same, its tables can be taken as they are.
#[derive(PartialEq, Serialize, Deserialize)]
struct Provenance {
    layout: u64,
    content: u64,
    level: u64,
}

impl Provenance {
    fn of(tables: &Tables) -> Self {
        let content = tables.environment.content.0.fingerprint;
        let level = tables.environment.level.0.fingerprint;
        Self {
            layout: hash_layout(tables, env!("CARGO_PKG_VERSION")),
            content,
            level,
        }
    }
}

/// What came of a load.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// Whether the save had the same level, content and release. The world then goes on from where it was.
    /// Otherwise its objects were carried over by name and by key, and none is real until the next frame.
    pub exact: bool,
    /// What a host that has cleared its scene must do before the next frame: spawn each body that Populace had it
    /// spawn, and start each action under way. A host that has restored those itself leaves these alone.
    pub commands: Vec<Command>,
    /// The objects whose bodies the host brought, such as players. No command brings those back.
    pub own_bodies: Vec<ObjectId>,
    /// What had to be reset, moved or dropped.
    pub adjustments: Vec<Adjustment>,
    /// The tiles that were in memory, if the host streams those. To go on exactly, it [adds](World::add_tile) them before
    /// the next frame.
    pub tiles: Vec<u32>,
}

/// The bytes of the host's own that were [saved](World::save) with a world. No world is needed to read them, so they
/// can say which level to load.
pub fn save_attachment(save: &[u8]) -> Result<Vec<u8>, Error> {
    let _mode = FloatMode::enter();
    Archive::open(&FORMAT, save)
        .and_then(|save| save.rows("attachment"))
        .map_err(|damage| Error::damaged(&FORMAT, damage))
}

impl World {
    /// The whole world as bytes, with an `attachment` of the host's own, which may be empty.
    pub fn save(&self, attachment: &[u8]) -> Vec<u8> {
        let _mode = FloatMode::enter();
        let _zone = self.jobs.profile.zone(c"World::save");
        let tables = &self.tables;
        let mut out = Writer::new(&FORMAT);
        out.rows("attachment", attachment);
        out.value("provenance", &Provenance::of(tables));
        out.value(
            "sizes",
            &(
                tables.population.objects.ids.rows(),
                tables.environment.content.0.day,
            ),
        );
        out.value("routing", &tables.environment.routing.save());
        tables.environment.resident.write(&mut out);
        out.value(
            "keepsakes",
            &persistent::persistent_state(
                &tables.environment.scene(),
                &tables.agents.knowledge,
                &tables.agents.decisions,
                &tables.agents.postings,
                &tables.agents.standings,
                &tables.environment.content.0.names,
            ),
        );
        out.state(tables);
        glossary::write_names(
            &tables.environment.scene().setting,
            &tables.population.objects,
            &tables.population.places.slots,
            &tables.population.spawners,
            &tables.environment.content.0.names,
            &mut out,
        );
        out.finish()
    }

    /// Replaces all that is in this world with a save. The level, the content and the settings stay this world's own,
    /// and need not be those that the save was made with. After an error the world is as it was.
    pub fn load(&mut self, save: &[u8]) -> Result<Loaded, Error> {
        let _mode = FloatMode::enter();
        let damaged = |damage| Error::damaged(&FORMAT, damage);
        let archive = Archive::open(&FORMAT, save).map_err(damaged)?;
        let (rows, day): (usize, u64) = archive.value("sizes").map_err(damaged)?;
        if rows > self.settings.objects {
            return Err(Error::too_many_objects(
                "Settings::objects",
                self.settings.objects,
            ));
        }
        let exact = archive.value::<Provenance>("provenance").map_err(damaged)?
            == Provenance::of(&self.tables);
        // Tables that break a rule must not be stepped, but what they keep by name may still be whole.
        let carried_over = |damage: Damage| {
            let read = if exact {
                self.read(&archive, day, false).ok()
            } else {
                None
            };
            if read.is_some() {
                self.host.warn(&format!(
                    "{}; its objects were carried over",
                    damaged(damage.clone())
                ));
            }
            read.ok_or(damage)
        };
        let (tables, mut loaded) = self
            .read(&archive, day, exact)
            .or_else(carried_over)
            .map_err(damaged)?;
        let changes = archive.value("routing").map_err(damaged)?;
        tables
            .environment
            .routing
            .check(&changes, loaded.exact)
            .map_err(damaged)?;

        self.ticker = Ticker::new(&tables.environment.scene().setting);
        self.tables = tables;
        let lost =
            self.tables
                .environment
                .routing_mut()
                .restore(self.host.simd, &changes, loaded.exact);
        loaded.adjustments.extend(
            lost.iter()
                .map(|key| Adjustment::of_world(AdjustmentKind::ChangeLost, key)),
        );
        self.tables.follow_areas(Obstacles::Known);
        self.tables.follow_volumes(if loaded.exact {
            Obstacles::Known
        } else {
            Obstacles::New
        });
        loaded
            .tiles
            .retain(|&tile| self.tables.take_own_tile(&self.settings, tile).is_none());
        let environment = &self.tables.environment;
        self.tables.population.router.resume(
            &environment.routing,
            &environment.resident.mesh,
            self.host.simd,
        );
        self.buffers.clear();
        if !exact {
            let count = loaded.adjustments.len();
            write_log(
                self.host.log.as_deref(),
                LogLevel::Info,
                &format!("the save is of another level, content or release: {count} adjustments"),
            );
        }
        self.recorder.note(&Call::Load(Bytes(save)));
        Ok(loaded)
    }

    /// The tables in `save`, whose content had a day of this length.
    fn read(&self, save: &Archive<'_>, day: u64, exact: bool) -> Result<(Tables, Loaded), Damage> {
        let mut environment = self.tables.environment.clone();
        save.restore("clocks", &mut environment.clocks)?;
        Damage::check(environment.clocks.is_valid(), "clocks")?;
        if day != environment.content.0.day {
            environment.clocks.set_day(environment.content.0.day);
        }
        environment.resident = Arc::new(Resident::read(&environment.level, save)?);
        let mut adjustments = add_statics(&mut environment, &save.rows::<u8>("added")?)?;
        let mut tables = Tables::new(environment, &self.settings);
        let Tables {
            environment,
            population,
            presences,
            agents,
            events,
            streamer,
        } = &mut tables;
        let scene = environment.scene();
        let mut commands = Vec::new();
        let mut tiles = Vec::new();
        if exact {
            save.restore("population", &mut **population)?;
            save.restore("presences", presences)?;
            save.restore("agents", &mut **agents)?;
            save.restore("events", events)?;
            save.restore("streamer", streamer)?;
            tiles = save.rows("resident.held")?;
            Damage::check(
                tiles
                    .iter()
                    .chain(&streamer.wanted)
                    .all(|&tile| (tile as usize) < environment.level.tiles()),
                "streamer",
            )?;
        } else {
            adjustments.extend(carry_over::carry_over(
                &scene.setting,
                object_tables!(population),
                &mut population.spawners,
                &environment.content.0.names,
                presences,
                save,
                events,
            )?);
            adjustments.extend(persistent::inherit(
                &scene,
                &population.objects,
                &mut agents.brains,
                &mut agents.knowledge,
                &mut agents.decisions,
                &mut agents.postings,
                &mut agents.standings,
                &environment.content.0.names,
                &save.value("keepsakes")?,
                events,
            ));
        }
        tables.validate().map_err(|Breach { place, rule }| {
            Damage::new(format!("in {place}, this does not hold: {rule}"))
        })?;
        if exact {
            volume::review_volumes(
                &tables.environment.scene(),
                &mut tables.population.places.ambiences,
                &mut tables.agents.knowledge.volumes,
            );
            commands = spawn::recap(
                &tables.environment.scene(),
                &tables.population.objects,
                &tables.agents.brains,
                &tables.agents.commands,
                tables.presences.taken(),
            );
            crate::frame::mark_corpses(&tables.population.objects, &mut commands);
            commands
                .iter_mut()
                .for_each(|command| crate::frame::convert_command(&self.host.space, command));
        } else {
            tables.follow_markers();
        }
        let has_own =
            |id: &ObjectId| tables.population.objects.control[id.index()].has(Control::OWN_BODY);
        let own_bodies = tables
            .population
            .objects
            .ids
            .iter()
            .filter(has_own)
            .collect();
        Ok((
            tables,
            Loaded {
                exact,
                commands,
                own_bodies,
                adjustments,
                tiles,
            },
        ))
    }
}

/// Gives `environment` the level's static objects, and those that are encoded in `added`.
pub(crate) fn add_statics(
    environment: &mut Environment,
    mut added: &[u8],
) -> Result<Vec<Adjustment>, Damage> {
    environment.statics = Arc::clone(&environment.level.0.statics);
    environment.added = Vec::new();
    let mut objects = Vec::new();
    let mut adjustments = Vec::new();
    while !added.is_empty() {
        let object: NewStatic = decode(&mut added, "added")?;
        if environment.statics.find(&object.key).is_some() {
            adjustments.push(Adjustment::of_world(
                AdjustmentKind::StaticReplaced,
                &object.key,
            ));
        } else {
            objects.push(
                object
                    .checked()
                    .map_err(|error| Damage::new(error.to_string()))?,
            );
            encode(&object, &mut environment.added);
        }
    }
    if !objects.is_empty() {
        Arc::make_mut(&mut environment.statics).extend(&objects, &environment.level.0.network);
    }
    Ok(adjustments)
}
