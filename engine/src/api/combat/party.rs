//! What a player can do with a party: take over a member, and say how each of the others is to fight.

use populace_agent::party::control;
use populace_agent::{Preference, Targeting};
use populace_core::{FloatMode, Name, ObjectId, nanoseconds, seconds};
use populace_meta::{Control, object_tables};

use crate::persist::call::Call;
use crate::world::Tables;
use crate::{Error, World};

impl World {
    /// Says that a player controls an object that has a body, so that the members of its group follow it. It is
    /// [suspended](Self::suspend), but the action that it plays is not cancelled, and needs no outcome. Its direct orders fail,
    /// and its standing order waits. This may allocate.
    pub fn hand_to_player(&mut self, object: ObjectId) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.tables.row(object)?;
        let tables = &mut self.tables;
        if !tables.population.objects.has_body(row) {
            return Err(Error::invalid(
                format!("handing {object} to a player"),
                "it has no body",
            ));
        }
        tables.set_control(row, Control::HELD, true)?;
        control::hand_to_player(
            &tables.environment.scene(),
            &tables.population.objects,
            &mut tables.agents.brains,
            &mut tables.agents.knowledge.squads,
            &mut tables.agents.standings,
            &mut tables.agents.commands,
            row,
            &mut tables.events,
        );
        tables.suspend(row)?;
        self.recorder.note(&Call::HandToPlayer(object));
        Ok(())
    }

    /// Hands it back. It decides in the next frame, or once the `busy_seconds` are over that are left of what the player had it do.
    /// If it is off the navmesh it is teleported to the nearest point on that. An order to hold a point now holds where it stands.
    pub fn hand_to_ai(&mut self, object: ObjectId, busy_seconds: f32) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.tables.row(object)?;
        let tables = &mut self.tables;
        let invalid = |cause| Err(Error::invalid(format!("handing {object} to the AI"), cause));
        if !control::is_player(&tables.agents.standings, object) {
            return invalid("no player controls it");
        } else if !(0.0..=60.0).contains(&busy_seconds) {
            return invalid("expected from 0 to 60 seconds");
        }
        tables.resume(row)?;
        let Tables {
            environment,
            population,
            agents,
            events,
            ..
        } = tables;
        control::hand_to_ai(
            &environment.scene(),
            object_tables!(population),
            &mut agents.brains,
            &mut agents.knowledge.squads,
            &mut agents.commands,
            row,
            nanoseconds(busy_seconds),
            events,
        );
        self.recorder.note(&Call::HandToAi(object, busy_seconds));
        Ok(())
    }

    /// Sets which of its party's foes a member of any presence goes for. This may allocate.
    pub fn set_targeting(&mut self, object: ObjectId, targeting: Targeting) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.tables.row(object)?;
        if let Targeting::Follow(other) | Targeting::Defend(other) = targeting {
            (!other.is_null())
                .then(|| self.tables.row(other))
                .transpose()?;
        }
        control::set_targeting(
            &self.tables.population.objects,
            &mut self.tables.agents.knowledge.squads,
            &mut self.tables.agents.standings,
            object,
            targeting,
        );
        self.recorder.note(&Call::SetTargeting(object, targeting));
        Ok(())
    }

    /// Sets what the player wants of an option, for an object of any presence. This may allocate.
    pub fn set_preference(
        &mut self,
        object: ObjectId,
        option: Name,
        preference: Preference,
    ) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.tables.row(object)?;
        let number = self.option(option)?;
        let Tables {
            environment,
            population,
            agents,
            ..
        } = &mut self.tables;
        populace_agent::decision::utility::overrides::set_option(
            &environment.scene(),
            &population.objects,
            &mut agents.brains,
            &mut agents.decisions,
            row,
            number,
            None,
            Some(preference),
        );
        self.recorder
            .note(&Call::SetPreference(object, option, preference));
        Ok(())
    }

    /// What that is.
    pub fn preference(&self, object: ObjectId, option: Name) -> Result<Preference, Error> {
        let _mode = FloatMode::enter();
        let Tables {
            environment,
            population,
            agents,
            ..
        } = &self.tables;
        Ok(populace_agent::decision::utility::overrides::option_of(
            &environment.scene(),
            &population.objects,
            &agents.decisions.grants,
            self.tables.row(object)?,
            self.option(option)?,
        )
        .1)
    }

    /// The agent index of a real object, and the number of an option.
    fn ability(&self, object: ObjectId, option: Name) -> Result<(usize, usize), Error> {
        let not_real = || {
            Error::invalid(
                format!("the option `{}` of {object}", self.content().text(option)),
                "the object is not real",
            )
        };
        Ok((
            self.tables
                .agent(self.tables.row(object)?)
                .ok_or_else(not_real)?,
            self.option(option)?,
        ))
    }

    /// Has a real object pay for an option that a player uses, and starts its cooldown, so that both hold through a change of
    /// control. Returns false, and does neither, if it lacks the option, cannot pay or must wait. A shared cooldown binds only the AI.
    pub fn use_option(&mut self, object: ObjectId, option: Name) -> Result<bool, Error> {
        let _mode = FloatMode::enter();
        let (agent, number) = self.ability(object, option)?;
        let Tables {
            environment,
            population,
            agents,
            events,
            ..
        } = &mut self.tables;
        let is_used = populace_agent::decision::utility::overrides::use_option(
            &environment.scene(),
            population,
            &mut agents.brains,
            &mut agents.knowledge,
            &mut agents.decisions.readiness,
            agent,
            number,
            events,
        );
        self.recorder.note(&Call::UseOption(object, option));
        Ok(is_used)
    }

    /// The seconds until that cooldown is over.
    pub fn cooldown(&self, object: ObjectId, option: Name) -> Result<f32, Error> {
        let _mode = FloatMode::enter();
        let (agent, number) = self.ability(object, option)?;
        Ok(seconds(
            populace_agent::decision::utility::overrides::cooldown(
                &self.tables.environment.scene(),
                &self.tables.agents.decisions.readiness,
                agent,
                number,
            ),
        ))
    }
}
