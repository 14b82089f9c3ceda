//! What the host can change about how NPCs decide: their options, their groups, and what their types have learnt.

use populace_agent::SuccessRate;
use populace_agent::decision::goap::learning;
use populace_core::{FloatMode, Name, ObjectId, unknown};
use populace_meta::{Cohesion, group, object_tables};

use crate::persist::call::Call;
use crate::world::Tables;
use crate::{Error, World};

impl World {
    pub(crate) fn option(&self, option: Name) -> Result<usize, Error> {
        let content = self.content();
        let all = self.content().0.definitions.options();
        let refusal = || {
            Error::invalid(
                "option",
                unknown(
                    "option",
                    content.text(option),
                    all.clone().map(|name| content.text(name)),
                ),
            )
        };
        all.clone()
            .position(|other| other == option)
            .ok_or_else(refusal)
    }

    /// Gives an object of any presence an option that content declares, or takes it away, whatever its type says. One
    /// that it has committed to runs to its end. This may allocate.
    pub fn set_option(&mut self, object: ObjectId, option: Name, has: bool) -> Result<(), Error> {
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
            Some(has),
            None,
        );
        self.recorder.note(&Call::SetOption(object, option, has));
        Ok(())
    }

    /// Whether an object has an option.
    pub fn has_option(&self, object: ObjectId, option: Name) -> Result<bool, Error> {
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
        .0)
    }

    /// Puts an object in the group of `other`, who leads a new one if it has none. With null, the object only leaves its
    /// group, and keeps what that knew. The members of a group that is made so share facts, and companions follow its
    /// leader. When that one leaves or is removed, another leads.
    pub fn set_group(&mut self, object: ObjectId, other: ObjectId) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.tables.row(object)?;
        let theirs = (!other.is_null())
            .then(|| self.tables.row(other))
            .transpose()?;
        let Tables {
            environment,
            population,
            events,
            ..
        } = &mut self.tables;
        match theirs {
            Some(theirs) => group::join_group(
                &environment.scene().setting,
                object_tables!(population),
                row,
                theirs,
                Cohesion::LOOSE,
                events,
            ),
            None => group::leave_group(
                &environment.scene().setting,
                object_tables!(population),
                row,
                events,
            ),
        }
        self.recorder.note(&Call::SetGroup(object, other));
        Ok(())
    }

    /// The rate of each action that `learns`, for each type that has it. These are saved with the world.
    pub fn success_rates(&self) -> impl Iterator<Item = SuccessRate> + '_ {
        let _mode = FloatMode::enter();
        let content = &self.content().0;
        let agents = &self.tables.agents;
        let mut rates = learning::success_rates(
            &content.rules,
            &content.definitions,
            &agents.decisions.learning,
        );
        std::iter::from_fn(move || {
            let _mode = FloatMode::enter();
            rates.next()
        })
    }

    /// Sets one of those, from 0 to 1: to carry it from one world to another, say.
    pub fn set_success_rate(
        &mut self,
        type_name: Name,
        action: Name,
        rate: f32,
    ) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let Tables {
            environment,
            agents,
            ..
        } = &mut self.tables;
        let place = format!(
            "the rate of `{}` for `{}`",
            environment.content.text(action),
            environment.content.text(type_name)
        );
        if !(0.0..=1.0).contains(&rate) {
            return Err(Error::invalid(
                place,
                format!("{rate} is out of range: expected 0 to 1"),
            ));
        } else if !learning::set_success_rate(
            &environment.content.0.rules,
            &environment.content.0.definitions,
            &mut agents.decisions.learning,
            type_name,
            action,
            rate,
        ) {
            return Err(Error::invalid(
                place,
                "that type has no such action that `learns`",
            ));
        }
        self.recorder
            .note(&Call::SetSuccessRate(type_name, action, rate));
        Ok(())
    }

    /// Stops outcomes from changing those rates, or lets them again.
    pub fn freeze_learning(&mut self, frozen: bool) {
        let _mode = FloatMode::enter();
        learning::freeze_learning(&mut self.tables.agents.decisions.learning, frozen);
        self.recorder.note(&Call::FreezeLearning(frozen));
    }

    /// Puts each rate back to where content starts it.
    pub fn reset_learning(&mut self) {
        let _mode = FloatMode::enter();
        learning::reset_learning(
            &self.tables.environment.content.0.definitions,
            &mut self.tables.agents.decisions.learning,
        );
        self.recorder.note(&Call::ResetLearning);
    }
}
