//! The game's rules: what comes of an action that has been played to its end.

use std::collections::BTreeMap;

use glam::Vec3;
use populace::internal::Spanned;
use populace::{
    Command, CommandId, CommandKind, Content, ObjectId, Outcome, OutcomeKind, Prop, Stimulus,
};
use serde::{Deserialize, Serialize};

use crate::expect::one_of;
use crate::gunfire::{Burst, Field};
use crate::melee::{Guard, Sweep};
use crate::scenario::RuleEntry;
use crate::{Error, Stage};

/// An action under way that some rule is about.
#[derive(Clone, Serialize, Deserialize)]
struct Play {
    object: ObjectId,
    action: String,
    target: ObjectId,
    destination: Vec3,
    /// Its parameters `rounds`, `accuracy` and `damage`.
    fire: [f32; 3],
    /// What its telegraph has announced.
    sweep: Option<Sweep>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Plays(BTreeMap<CommandId, Play>);

/// Finds a fault in the name of a missile.
pub(crate) fn check_missile(stage: &Stage, name: &Spanned<String>) -> Result<(), Error> {
    one_of(stage, name, stage.scenario.missiles()).map(drop)
}

/// Finds the faults of the rules.
pub(crate) fn check(stage: &Stage) -> Result<(), Error> {
    let scenario = &stage.scenario;
    let file = &stage.scenario.file;
    let content = &stage.content;
    for RuleEntry {
        action,
        condition,
        stimulus,
        throws,
        ..
    } in &file.rules
    {
        if let Some(name) = stimulus {
            stage.name(content, name)?;
        }
        if let Some(name) = throws {
            check_missile(stage, name)?;
        }
        if content
            .name(action.get_ref())
            .and_then(|name| content.stand_in(name))
            .is_none()
        {
            return Err(scenario
                .problem(action, "content has no such action with a `stand_in`")
                .into());
        }
        condition.iter().try_for_each(|text| {
            content
                .condition(text.get_ref())
                .map(drop)
                .map_err(|error| scenario.refused(text, error))
        })?;
    }
    file.players
        .iter()
        .flat_map(|player| &player.counters)
        .try_for_each(|name| stage.name(content, name).map(drop))?;
    let names = file.missiles.values().flat_map(|it| {
        it.status
            .iter()
            .chain(it.leaves.as_ref().map(|it| &it.volume))
    });
    names
        .into_iter()
        .try_for_each(|name| stage.name(content, name).map(drop))?;
    file.players
        .iter()
        .flat_map(|player| &player.skill)
        .try_for_each(|skill| check_missile(stage, &skill.throws))
}

impl Plays {
    pub(crate) fn note(&mut self, stage: &Stage, content: &Content, command: &Command) {
        let action = content.text(command.name);
        match command.kind {
            CommandKind::StartAction if stage.scenario.rules(action).next().is_some() => {
                let fire =
                    [("rounds", 1.0), ("accuracy", 1.0), ("damage", 0.0)].map(|(text, default)| {
                        let given = command
                            .parameters
                            .iter()
                            .find(|parameter| content.text(parameter.name) == text);
                        given.map_or(default, |parameter| parameter.number)
                    });
                let &Command {
                    object,
                    target,
                    destination,
                    ..
                } = command;
                self.0.insert(
                    command.id,
                    Play {
                        object,
                        action: action.into(),
                        target,
                        destination: destination.into(),
                        fire,
                        sweep: None,
                    },
                );
            }
            CommandKind::Telegraph => {
                if let Some(play) = self.0.get_mut(&command.id) {
                    play.sweep = Some(Sweep::of(content, command));
                }
            }
            CommandKind::CancelAction => _ = self.0.remove(&command.id),
            CommandKind::Release => self.0.retain(|_, play| play.object != command.object),
            _ => {}
        }
    }

    /// The counter that `object` plays, if any.
    fn guard<'a>(&'a self, stage: &'a Stage, object: ObjectId) -> Option<Guard<'a>> {
        let mut rules = self
            .0
            .values()
            .filter(|play| play.object == object)
            .flat_map(|play| stage.scenario.rules(&play.action));
        rules.find_map(|rule| Some((rule.counters.as_deref()?, rule.leaps)))
    }

    /// Applies the first rule that holds to each of the `outcomes` that Populace is about to get.
    pub(crate) fn settle(
        &mut self,
        field: &mut Field<'_>,
        outcomes: &mut [Outcome],
    ) -> Result<(), Error> {
        for outcome in outcomes {
            let Some(play) = self.0.remove(&outcome.command) else {
                continue;
            };
            let stage = field.stage;
            let world = &*field.world;
            let holds = |text: &Spanned<String>| {
                world
                    .content()
                    .condition(text.get_ref())
                    .is_ok_and(|it| world.holds(play.object, &it) == Some(true))
            };
            if let Some(rule) = stage
                .scenario
                .rules(&play.action)
                .find(|rule| rule.condition.as_ref().is_none_or(holds))
            {
                outcome.kind = if rule.fails {
                    OutcomeKind::Failed
                } else {
                    outcome.kind
                };
                play.apply(field, rule)?;
                match (rule.strikes, &play.sweep) {
                    (Some(damage), Some(sweep)) => {
                        field.strike(play.object, sweep, damage.0, |victim| {
                            self.guard(stage, victim)
                        })?
                    }
                    (Some(damage), None) => field.wound(
                        play.target,
                        play.object,
                        field.place(play.object).unwrap_or_default(),
                        damage.0,
                    )?,
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

impl Play {
    fn apply(&self, field: &mut Field<'_>, rule: &RuleEntry) -> Result<(), Error> {
        let &Self {
            object,
            target,
            destination,
            fire: [rounds, accuracy, damage],
            ..
        } = self;
        if let Some(damage) = rule.hurts {
            field.add_health(target, -damage.0)?;
        }
        let Some(actor) = field.world.object(object) else {
            return Ok(());
        };
        let place = Vec3::from(actor.position);
        let facing = Vec3::from(actor.facing);
        if let Some(amount) = rule.heals {
            field.heal(target, amount.0)?;
        }
        if let Some(amount) = rule.restores {
            field.heal(object, amount.0)?;
        }
        if let Some(name) = &rule.stimulus {
            let mut stimulus = Stimulus::new(
                field.stage.name(field.world.content(), name)?,
                actor.position,
            );
            stimulus.source = object;
            field.stimuli.push(stimulus);
        }
        if let Some(entry) = &rule.prop {
            let mut prop = Prop::new(
                (place + facing * entry.ahead.0).into(),
                entry.size.map(|side| side.0),
            );
            prop.facing = actor.facing;
            field.world.add_prop(&prop)?;
        }
        if let Some(range) = rule.shoots {
            field.shoot(
                object,
                target,
                &Burst {
                    rounds,
                    accuracy,
                    damage,
                    range: range.0,
                },
            )?;
        }
        if let Some(kind) = &rule.throws {
            field.throw(kind.get_ref(), object, target, destination);
        }
        if rule.returns || rule.kicks.is_some() {
            field.deflect(object, place, rule.kicks.map(|metres| metres.0));
        }
        if let Some(seconds) = rule.cloaks {
            field.fighter(object).cloaked_until = field.time + seconds.0;
        }
        if let Some(seconds) = rule.jams {
            field.fighter(target).jammed_until = field.time + seconds.0;
        }
        Ok(())
    }
}
