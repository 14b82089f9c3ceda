//! Checking all that must hold of a world. Each crate states the rules of its own tables.

use populace_core::validity::{Breach, Validity, within};
use populace_core::{FloatMode, ensure};

use crate::world::Tables;
use crate::{Error, Intent, Output, World};

impl Tables {
    pub(crate) fn validate(&self) -> Validity {
        let scene = self.environment.scene();
        let population = &self.population;
        within("clocks", self.validate_clocks())?;
        populace_meta::debug::validate::validate(
            &scene.setting,
            &population.objects,
            &population.places.cells,
            &population.viewers,
            &population.router,
            &population.corridors,
            &population.turns,
            &population.spawners,
            &population.alarms,
        )?;
        within("presence", self.presences.validate(&population.objects))?;
        populace_agent::debug::validate::validate(
            &scene,
            &population.objects,
            &population.places.slots,
            &population.corridors,
            &self.agents,
            &self.presences,
        )
    }

    fn validate_clocks(&self) -> Validity {
        ensure! { "neither has run past its end": self.environment.clocks.is_valid(), }
        Ok(())
    }
}

fn validate_output(output: &Output<'_>) -> Validity {
    let are_finite = |points: &[[f32; 3]]| {
        points
            .as_flattened()
            .iter()
            .all(|number| number.is_finite())
    };
    let is_intent = |it: &Intent| {
        are_finite(&[
            it.velocity,
            it.facing,
            it.look,
            it.aim,
            it.stop_position,
            it.stop_facing,
            [it.alertness; 3],
        ]) && are_finite(&it.corners)
    };
    ensure! {
        "each intent is finite": output.intents.iter().all(is_intent),
        "each command is finite":
            output.commands.iter().all(|it| are_finite(&[it.position, it.facing, it.destination, [it.elapsed, it.remaining, it.angle]])),
        "each bulk pose is finite": output.bulk.iter().all(|it| are_finite(&[it.position, it.facing, [it.speed, it.age, 0.0]])),
        "each question is finite": output.rays.iter().all(|it| are_finite(&[it.from, it.to]))
            && output.path_questions.iter().all(|it| are_finite(&[it.from]) && are_finite(&it.goals)),
        "each event is finite": output.events.iter().all(|it| it.seconds.is_finite()),
    }
    Ok(())
}

#[doc(hidden)]
impl From<Breach> for Error {
    fn from(Breach { place, rule }: Breach) -> Self {
        Self::Unsound {
            place: if place.is_empty() {
                "its lists".into()
            } else {
                place
            },
            rule,
        }
    }
}

impl World {
    /// Checks all that must hold between two frames: each claim, ticket and command has a live owner, parents and
    /// groups are whole, caps hold, and every number is finite, in the tables and in the last output.
    ///
    /// No call or input should be able to make this fail, so [`Error::Unsound`] is a fault of Populace's own, or of
    /// something else that has written over its memory. It reads every table and allocates.
    pub fn validate(&self) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.tables.validate()?;
        Ok(within("the output", validate_output(&self.output()))?)
    }
}
