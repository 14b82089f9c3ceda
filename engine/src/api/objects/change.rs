//! What the host can do to a world between frames.

use std::sync::Arc;

use populace_agent::facts::write;
use populace_agent::lifecycle::{persistent, spawn};
use populace_agent::locomotion::teleport;
use populace_agent::party::control;
use populace_core::{Fault, FloatMode, Name, ObjectId, Reason, encode};
use populace_meta::objects::{self, lifecycle};
use populace_meta::routine::relocation;
use populace_meta::{Control, Property, Ticker, mortality, object_tables, takeover};
use serde::{Deserialize, Serialize};

use crate::persist::call::Call;
use crate::world::Tables;
use crate::{Error, FactValue, NewStatic, World};

/// A dynamic object to [create](World::create).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NewObject<'a> {
    /// Its type, by its name in content.
    pub type_name: &'a str,
    /// Where its feet are. The straight line from here to the nearest node must be clear.
    pub position: [f32; 3],
    /// Which way it faces.
    pub facing: [f32; 3],
    /// 64 bits of the host's own, such as an entity or a pointer. Every row of output about the object has them.
    pub user_data: u64,
    /// Whether Populace adopts a body that the host has already. The object is then real from the next frame, with no
    /// command to spawn it. It is released like any other when no viewer is near, unless it is kept real.
    pub own_body: bool,
    /// Whether it starts [suspended](World::suspend).
    pub suspended: bool,
    /// Whether it starts [kept real](World::keep_real).
    pub kept_real: bool,
}

impl<'a> NewObject<'a> {
    /// An NPC that faces along X. It is virtual until a viewer is near.
    pub fn new(type_name: &'a str, position: [f32; 3]) -> Self {
        let facing = [1.0, 0.0, 0.0];
        Self {
            type_name,
            position,
            facing,
            user_data: 0,
            own_body: false,
            suspended: false,
            kept_real: false,
        }
    }

    /// A player: the host has its body, and decides for it.
    pub fn player(type_name: &'a str, position: [f32; 3]) -> Self {
        Self {
            own_body: true,
            suspended: true,
            ..Self::new(type_name, position)
        }
    }
}

impl Tables {
    pub(crate) fn row(&self, object: ObjectId) -> Result<usize, Error> {
        self.population
            .objects
            .ids
            .row(object)
            .ok_or(Error::Stale(object))
    }

    /// The agent index of a real object.
    pub(crate) fn agent(&self, row: usize) -> Option<usize> {
        self.population.objects.agent_of(row)
    }

    fn real_cap_error(&self) -> Error {
        Error::too_many_objects("presence.real_cap", self.presences.agent_rows().len())
    }

    pub(crate) fn set_control(&mut self, row: usize, bit: Control, on: bool) -> Result<(), Error> {
        let mut control = self.population.objects.control[row];
        control.set(bit, on);
        self.presences
            .set_control(&mut self.population.objects, row, control)
            .then_some(())
            .ok_or_else(|| self.real_cap_error())
    }

    pub(crate) fn remove(&mut self, object: ObjectId) -> Result<(), Error> {
        let row = self.row(object)?;
        let scene = self.environment.scene();
        match self.agent(row) {
            Some(agent) => spawn::leave(
                &scene,
                &mut self.population,
                &mut self.agents,
                agent,
                &mut self.events,
            ),
            None if self.population.objects.has_body(row) => spawn::release_body(
                &scene,
                &mut self.population.objects,
                &mut self.agents.commands,
                row,
            ),
            None => {}
        }
        mortality::detach(
            &scene.setting,
            object_tables!(self.population),
            &mut self.population.spawners,
            row,
            &mut self.events,
        );
        self.fill_user_data();
        self.drop_row(object);
        Ok(())
    }

    fn drop_row(&mut self, object: ObjectId) {
        persistent::forget(
            &mut self.agents.decisions.grants,
            &mut self.agents.postings,
            &mut self.agents.standings,
            object,
        );
        self.presences
            .forget(&self.population.objects, object.index());
        lifecycle::remove(object_tables!(self.population), object);
    }

    /// Removes the virtual objects that have vanished, or that their spawners have replaced.
    pub(crate) fn remove_doomed(&mut self) {
        if self.population.objects.doomed.is_empty() {
            return;
        }
        for place in 0..self.population.objects.doomed.len() {
            let row = self.population.objects.doomed[place].index();
            mortality::detach(
                &self.environment.scene().setting,
                object_tables!(self.population),
                &mut self.population.spawners,
                row,
                &mut self.events,
            );
        }
        self.fill_user_data();
        while let Some(object) = self.population.objects.doomed.pop() {
            self.drop_row(object);
        }
    }

    pub(crate) fn resume(&mut self, row: usize) -> Result<(), Error> {
        if self.population.objects.is_suspended(row) {
            self.set_control(row, Control::HELD, false)?;
            control::set_player(
                &self.population.objects,
                &mut self.agents.knowledge.squads,
                &mut self.agents.standings,
                self.population.objects.id(row),
                false,
            );
            takeover::resume(
                &self.environment.scene().setting,
                object_tables!(self.population),
                row,
                &mut self.events,
            );
            self.agent(row)
                .into_iter()
                .for_each(|agent| self.agents.brains.wake(agent));
        }
        Ok(())
    }

    pub(crate) fn suspend(&mut self, row: usize) -> Result<(), Error> {
        self.set_control(row, Control::HELD, self.population.objects.has_body(row))?;
        if self.population.objects.is_suspended(row) {
            return Ok(());
        }
        let scene = self.environment.scene();
        if let Some(agent) = self.agent(row) {
            spawn::interrupt(
                &scene,
                &mut self.population,
                &mut self.agents,
                agent,
                Reason::Suspended,
                &mut self.events,
            );
        }
        takeover::suspend(
            &scene.setting,
            object_tables!(self.population),
            row,
            &mut self.events,
        );
        Ok(())
    }

    /// Where a fact that the host can write is kept, and the row for it.
    pub(crate) fn property(
        &self,
        object: ObjectId,
        fact: Name,
    ) -> Result<(usize, Property), Fault> {
        let facts = &self.environment.content.0.definitions.facts;
        match facts
            .property(facts.find(fact).ok_or(Fault::NoFact)?)
            .ok_or(Fault::ReadOnly)?
        {
            property @ Property::World(_) => Ok((0, property)),
            property => Ok((
                self.population
                    .objects
                    .ids
                    .row(object)
                    .ok_or(Fault::NoObject)?,
                property,
            )),
        }
    }

    /// Writes a fact. An NPC whose own fact changes thinks in the coming frame.
    pub(crate) fn write_fact(
        &mut self,
        FactValue {
            object,
            fact,
            value,
        }: FactValue,
    ) -> Result<(), Fault> {
        let (row, property) = self.property(object, fact)?;
        write::write(
            &self.environment.scene(),
            &mut self.population,
            &mut self.agents.brains,
            &mut self.agents.knowledge,
            row,
            property,
            value,
            &mut self.events,
        )
    }

    /// Gives the commands and events that the host has yet to get their user data and quests. Those of objects that are gone
    /// keep what they have.
    pub(crate) fn fill_user_data(&mut self) {
        let population = &self.population;
        let fill = |object, data: &mut u64| {
            *data = population
                .objects
                .ids
                .row(object)
                .map_or(*data, |row| population.objects.user_data[row])
        };
        self.agents
            .commands
            .list
            .iter_mut()
            .for_each(|command| fill(command.object, &mut command.user_data));
        self.events
            .pending()
            .iter_mut()
            .for_each(|event| *event = objects::signed(&population.objects, *event));
    }
}

impl World {
    /// Adds a dynamic object.
    pub fn create(&mut self, object: &NewObject<'_>) -> Result<ObjectId, Error> {
        let _mode = FloatMode::enter();
        let tables = &mut self.tables;
        let kind = tables.environment.content.kind(object.type_name)?;
        let (position, facing) = self
            .host
            .space
            .placement_in(object.position, object.facing)
            .map_err(|cause| Error::invalid(format!("the new {}", object.type_name), cause))?;
        if (object.own_body || object.kept_real) && !tables.presences.can_pin() {
            return Err(tables.real_cap_error());
        }
        let id = lifecycle::create(
            &tables.environment.scene().setting,
            &mut tables.population.objects,
            &mut tables.population.places.cells,
            &mut tables.population.turns,
            kind,
            position,
            facing,
        );
        let id = id.ok_or(Error::too_many_objects(
            "Settings::objects",
            self.settings.objects,
        ))?;
        tables.population.objects.user_data[id.index()] = object.user_data;
        for (bit, _) in [
            (Control::OWN_BODY, object.own_body),
            (Control::KEPT, object.kept_real),
        ]
        .into_iter()
        .filter(|bit| bit.1)
        {
            tables.set_control(id.index(), bit, true)?;
        }
        if object.suspended {
            tables.suspend(id.index())?;
        }
        self.recorder.note(&Call::Create(*object));
        Ok(id)
    }

    /// Removes a dynamic object, and frees all that it holds. If it has a body, the next frame has the command to
    /// release that. Its spawner takes it to have died.
    pub fn remove(&mut self, object: ObjectId) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.tables.remove(object)?;
        self.recorder.note(&Call::Remove(object));
        Ok(())
    }

    /// Puts an object of any presence somewhere else, with all that it is on or carries. It goes on from there with what
    /// it was doing. If the root has a body, the next frame has the command to move that, and takes no pose for it.
    pub fn teleport(
        &mut self,
        object: ObjectId,
        position: [f32; 3],
        facing: [f32; 3],
    ) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.tables.row(object)?;
        let tables = &mut self.tables;
        let to = self
            .host
            .space
            .placement_in(position, facing)
            .map_err(|cause| Error::invalid("the teleport", cause))?;
        let scene = tables.environment.scene();
        let mover = tables.population.objects.mover(row);
        let root = tables.population.objects.root(row);
        relocation::teleport(
            &scene.setting,
            object_tables!(tables.population),
            mover,
            to.0,
            to.1,
            &mut tables.events,
        );
        tables.population.objects.facing[root] = to.1;
        if tables.population.objects.has_body(root) {
            teleport::teleport_body(
                &scene,
                &tables.population.objects,
                &mut tables.agents.brains,
                &mut tables.agents.commands,
                root,
            );
        }
        tables.presences.hurry();
        self.recorder
            .note(&Call::Teleport(object, position, facing));
        Ok(())
    }

    /// Makes an object real however far it is from any viewer, or lets it go again. It takes one of the places of
    /// `presence.real_cap`, ahead of all others.
    pub fn keep_real(&mut self, object: ObjectId, keep: bool) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.tables
            .set_control(self.tables.row(object)?, Control::KEPT, keep)?;
        self.recorder.note(&Call::KeepReal(object, keep));
        Ok(())
    }

    /// Takes charge of an object, for a cutscene, a dialogue or a ragdoll. Its tasks end, its actions are cancelled and
    /// it gives back all that it holds. It gets no intents, its poses are still taken, and others still see it. If it
    /// has a body now, it keeps that until it is [handed back](Self::resume), and for that takes one of the places
    /// of `presence.real_cap` as one that is kept real does.
    pub fn suspend(&mut self, object: ObjectId) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.tables.suspend(self.tables.row(object)?)?;
        self.recorder.note(&Call::Suspend(object));
        Ok(())
    }

    /// Hands a suspended object back. It decides afresh, from wherever its last pose left it.
    pub fn resume(&mut self, object: ObjectId) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.tables.resume(self.tables.row(object)?)?;
        self.recorder.note(&Call::Resume(object));
        Ok(())
    }

    /// Replaces the 64 bits of the host's own that an object carries. They are saved and hashed with it.
    pub fn set_user_data(&mut self, object: ObjectId, user_data: u64) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.tables.row(object)?;
        self.tables.population.objects.user_data[row] = user_data;
        self.tables.presences.hurry();
        self.recorder.note(&Call::SetUserData(object, user_data));
        Ok(())
    }

    /// Writes `health`, `level`, `unseen`, `inventory.ITEM`, or a fact or a motive that content declares, for an object of any presence. For a fact of
    /// the world, `object` is not read. [`Input::facts`](crate::Input::facts) does the same for many at once.
    pub fn set_fact(&mut self, object: ObjectId, fact: Name, value: f32) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let write = FactValue::new(object, fact, value);
        self.tables
            .write_fact(write)
            .map_err(|fault| self.fact_error(object, fact, fault))?;
        self.recorder.note(&Call::SetFact(write));
        Ok(())
    }

    pub(crate) fn fact_error(&self, object: ObjectId, fact: Name, fault: Fault) -> Error {
        match fault {
            Fault::NoObject => Error::Stale(object),
            fault => Error::invalid(format!("fact `{}`", self.content().text(fact)), fault),
        }
    }

    /// Adds a static object to this world alone, and returns the number by which events refer to it. It is saved with
    /// the world. The first call copies the level's static objects, and each sorts those that share a label again.
    pub fn add_static(&mut self, object: &NewStatic) -> Result<u32, Error> {
        let _mode = FloatMode::enter();
        let environment = &mut self.tables.environment;
        let ours = object.converted(self.host.space)?;
        let checked = ours.checked()?;
        if environment.statics.find(&ours.key).is_some() {
            return Err(ours.invalid("another has the same key"));
        }
        self.tables
            .population
            .places
            .slots
            .extend(checked.slots.iter().map(|_| 1));
        Arc::make_mut(&mut environment.statics).extend(&[checked], &environment.level.0.network);
        encode(&ours, &mut environment.added);
        self.ticker = Ticker::new(&environment.scene().setting);
        self.recorder.note(&Call::AddStatic(object.clone()));
        Ok(environment.statics.count() as u32 - 1)
    }
}
