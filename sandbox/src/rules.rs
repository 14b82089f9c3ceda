//! The game's rules: what comes of an action that has been played to its end.

use std::collections::BTreeMap;

use glam::Vec3;
use populace::{Command, CommandId, CommandKind, ObjectId, Outcome, OutcomeKind, Prop, Stimulus, World};
use serde::{Deserialize, Serialize};

use crate::scenario::RuleEntry;
use crate::{Error, Stage};

/// The actions under way that some rule is about: who plays each, which it is, and at whom.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Plays(BTreeMap<CommandId, (ObjectId, String, ObjectId)>);

/// Finds the faults of the rules.
pub(crate) fn check(stage: &Stage) -> Result<(), Error> {
    let (scenario, content) = (&stage.scenario, &stage.content);
    for RuleEntry { action, condition, stimulus, .. } in &scenario.file.rules {
        stimulus.iter().try_for_each(|name| stage.name(content, name).map(drop))?;
        if content.name(action.get_ref()).and_then(|name| content.stand_in(name)).is_none() {
            return Err(scenario.problem(action, "content has no such action with a `stand_in`").into());
        }
        condition.iter().try_for_each(|text| {
            content.condition(text.get_ref()).map(drop).map_err(|error| scenario.refused(text, error))
        })?;
    }
    Ok(())
}

impl Plays {
    pub(crate) fn note(&mut self, stage: &Stage, command: &Command, action: &str) {
        match command.kind {
            CommandKind::StartAction
                if stage.scenario.file.rules.iter().any(|rule| rule.action.get_ref() == action) =>
            {
                self.0.insert(command.id, (command.object, action.into(), command.target));
            }
            CommandKind::CancelAction => _ = self.0.remove(&command.id),
            CommandKind::Release => self.0.retain(|_, (object, ..)| *object != command.object),
            _ => {}
        }
    }

    /// Applies the first rule that holds to each of the `outcomes` that Populace is about to get.
    pub(crate) fn settle(
        &mut self,
        stage: &Stage,
        world: &mut World,
        outcomes: &mut [Outcome],
        stimuli: &mut Vec<Stimulus>,
    ) -> Result<(), Error> {
        for outcome in outcomes {
            let Some((object, action, target)) = self.0.remove(&outcome.command) else { continue };
            let holds = |text: &str| {
                world.content().condition(text).is_ok_and(|condition| world.holds(object, &condition) == Some(true))
            };
            let applies = |rule: &&RuleEntry| {
                *rule.action.get_ref() == action && rule.condition.as_ref().is_none_or(|text| holds(text.get_ref()))
            };
            let Some(RuleEntry { fails, hurts, prop, stimulus, .. }) = stage.scenario.file.rules.iter().find(applies)
            else {
                continue;
            };
            if *fails {
                outcome.kind = OutcomeKind::Failed;
            }
            if let Some((damage, victim)) = hurts.zip(world.object(target)) {
                world.set_fact(
                    target,
                    world.content().name("health").unwrap_or_default(),
                    (victim.health - damage.0).max(0.0),
                )?;
            }
            if let Some((name, actor)) = stimulus.as_ref().zip(world.object(object)) {
                let mut stimulus = Stimulus::new(stage.name(world.content(), name)?, actor.position);
                stimulus.source = object;
                stimuli.push(stimulus);
            }
            if let Some((entry, actor)) = prop.as_ref().zip(world.object(object)) {
                let place = Vec3::from(actor.position) + Vec3::from(actor.facing) * entry.ahead.0;
                let mut prop = Prop::new(place.into(), entry.size.map(|side| side.0));
                prop.facing = actor.facing;
                world.add_prop(&prop)?;
            }
        }
        Ok(())
    }
}
