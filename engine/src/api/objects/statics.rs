//! Reading static objects, and switching those and spawners on and off.

use populace_agent::lifecycle::spawn;
use populace_core::{FloatMode, Marker, MarkerKind, unknown};
use populace_meta::object_tables;
use populace_meta::routine::ending;
use populace_meta::spawning::{spawner, upkeep};

use crate::level::Placing;
use crate::persist::call::Call;
use crate::world::Tables;
use crate::{Error, World};

/// A static object, as of now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StaticObject<'a> {
    /// Its key.
    pub key: &'a str,
    /// Its type.
    pub type_name: &'a str,
    /// Its labels.
    pub labels: &'a [String],
    /// Where its first slot is, if it has one.
    pub position: Option<[f32; 3]>,
    /// Whether its slots can be claimed.
    pub enabled: bool,
    /// How many slots it has.
    pub slots: usize,
    /// How many of those are claimed, for a need or by a task.
    pub claimed: usize,
    /// How many of those who have one for a need have arrived.
    pub occupied: usize,
}

impl World {
    /// The key of the static object with this number, if there is one.
    pub fn static_key(&self, place: u32) -> Option<&str> {
        self.tables.environment.statics.key(place as usize)
    }

    /// The number of the static object with this key, if there is one.
    pub fn find_static(&self, key: &str) -> Option<u32> {
        self.tables
            .environment
            .statics
            .find(key)
            .map(|place| place as u32)
    }

    /// Reads the static object with this number, if there is one. If it is claimed, that takes a look at every dynamic object.
    pub fn static_object(&self, place: u32) -> Option<StaticObject<'_>> {
        let _mode = FloatMode::enter();
        let statics = &self.tables.environment.statics;
        let population = &self.tables.population;
        let key = statics.key(place as usize)?;
        let slots = statics.slots_of(place as usize);
        let (type_name, labels) = statics.sort(place as usize);
        let claimed = slots
            .clone()
            .filter(|&slot| population.places.slots.is_taken(slot))
            .count();
        let users = self.objects().filter(|id| {
            population.objects.routine[id.index()]
                .claim
                .thing()
                .is_some_and(|slot| slots.contains(&slot))
        });
        Some(StaticObject {
            key,
            type_name,
            labels,
            position: slots.clone().next().map(|slot| {
                self.host
                    .space
                    .position_out(statics.slots()[slot].position.into())
            }),
            enabled: !slots
                .clone()
                .any(|slot| population.places.slots.is_closed(slot)),
            slots: slots.len(),
            claimed,
            occupied: users
                .take(claimed)
                .filter_map(|id| self.object(id))
                .filter(|user| !user.on_its_way)
                .count(),
        })
    }

    /// Switches the static object or the spawner with this key on or off. Whoever uses a static object that is switched
    /// off leaves it. What a spawner has made stays.
    pub fn set_enabled(&mut self, key: &str, enabled: bool) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let Tables {
            environment,
            population,
            presences,
            agents,
            events,
            ..
        } = &mut self.tables;
        let object = environment.statics.find(key);
        let spawner = spawner::find_spawner(&population.spawners, key);
        object.or(spawner).ok_or_else(|| {
            Error::invalid(format!("key `{key}`"), "no static object or spawner has it")
        })?;
        spawner.into_iter().for_each(|spawner| {
            spawner::enable_spawner(&mut population.spawners, spawner, enabled)
        });
        if let Some(object) = object {
            ending::enable_static(
                &environment.scene().setting,
                object_tables!(population),
                object,
                enabled,
                events,
            );
            spawn::heed_closed_slots(
                &population.places.slots,
                &mut agents.brains,
                presences.taken(),
            );
        }
        self.recorder.note(&Call::SetEnabled(key, enabled));
        Ok(())
    }

    /// Adds a spawner to this world alone. It is saved with the world.
    pub fn add_spawner(&mut self, marker: &Marker) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let Tables {
            environment,
            population,
            ..
        } = &mut self.tables;
        let invalid = |cause| Error::invalid(format!("spawner `{}`", marker.key), cause);
        let ours =
            crate::level::marker::placed(marker, &Placing::of(self.host.space)).map_err(invalid)?;
        if marker.kind != MarkerKind::Spawner {
            return Err(invalid(unknown(
                "kind of marker",
                marker.kind.name(),
                [MarkerKind::Spawner.name()],
            )));
        } else if spawner::find_spawner(&population.spawners, &marker.key).is_some() {
            return Err(invalid("another has the same key".into()));
        }
        spawner::add_spawner(
            &environment.scene().setting,
            &mut population.spawners,
            &ours,
        )
        .map_err(invalid)?;
        self.recorder.note(&Call::AddSpawner(marker.clone()));
        Ok(())
    }

    pub(crate) fn spawner(&self, key: &str) -> Result<usize, Error> {
        spawner::find_spawner(&self.tables.population.spawners, key).ok_or_else(|| {
            Error::invalid(
                format!("spawner `{key}`"),
                "there is none, or it makes nothing",
            )
        })
    }

    /// Has a spawner make what it lacks at once, however far the viewers are and however full its cell is. Its dead stay dead
    /// until their time. What vanishes does so again soon, unless a quest holds it.
    pub fn wake_spawner(&mut self, key: &str) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let spawner = self.spawner(key)?;
        let Tables {
            environment,
            population,
            events,
            ..
        } = &mut self.tables;
        upkeep::tend(
            &environment.scene().setting,
            object_tables!(population),
            &population.viewers,
            &mut population.spawners,
            spawner,
            true,
            events,
        );
        self.tables.remove_doomed();
        self.recorder.note(&Call::WakeSpawner(key));
        Ok(())
    }
}
