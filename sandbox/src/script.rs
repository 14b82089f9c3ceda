//! What the game does to the world at set times.

use populace::{ObjectId, World};
use toml::Spanned;

use crate::run::Named;
use crate::scenario::{Deed, ScriptEntry};
use crate::{Error, FRAMES_PER_SECOND, Stage, on_ground};

/// Finds the faults of the script that can be found before it runs.
pub(crate) fn check(stage: &Stage) -> Result<(), Error> {
    let (scenario, file) = (&stage.scenario, &stage.scenario.file);
    for entry in &file.script {
        let ScriptEntry { at, who, deed } = entry.get_ref();
        let is_npc =
            |who: &Spanned<String>| file.objects.iter().any(|object| object.name.as_ref() == Some(who.get_ref()));
        match (who, deed) {
            _ if at.0 > scenario.seconds() => {
                return Err(scenario.problem(entry, "the scenario ends before this").into());
            }
            (Some(who), _) if !is_npc(who) => return Err(scenario.problem(who, "no [[object]] has this name").into()),
            (_, Deed::Set { fact, .. }) if stage.content.name(fact.get_ref()).is_none() => {
                return Err(scenario.problem(fact, "content has no such fact").into());
            }
            (None, Deed::Suspend | Deed::Resume | Deed::Remove | Deed::KeepReal(_) | Deed::Teleport(_)) => {
                return Err(scenario.problem(entry, "this needs `who`").into());
            }
            _ => {}
        }
    }
    Ok(())
}

/// Does what is due after this many `frames`.
pub(crate) fn play(stage: &Stage, world: &mut World, named: &Named, frames: u64) -> Result<(), Error> {
    let scenario = &stage.scenario;
    let is_due =
        |entry: &&Spanned<ScriptEntry>| (entry.get_ref().at.0 * FRAMES_PER_SECOND as f32).round() as u64 == frames;
    for entry in scenario.file.script.iter().filter(is_due) {
        let ScriptEntry { who, deed, .. } = entry.get_ref();
        let objects =
            who.as_ref().map_or(&[ObjectId::NULL][..], |who| named.get(who.get_ref()).map_or(&[], Vec::as_slice));
        for &object in objects {
            let done = match deed {
                Deed::Suspend => world.suspend(object),
                Deed::Resume => world.resume(object),
                Deed::Remove => world.remove(object),
                Deed::KeepReal(keep) => world.keep_real(object, *keep),
                Deed::Teleport(to) => {
                    world.teleport(object, on_ground(scenario.open_place(&stage.terrain, to)?), scenario.facing(None)?)
                }
                Deed::Set { fact, value } => {
                    world.set_fact(object, stage.content.name(fact.get_ref()).unwrap_or_default(), *value)
                }
                Deed::AddStatic(entry) => world.add_static(&scenario.static_object(&stage.terrain, entry)?).map(drop),
            };
            done.map_err(|error| scenario.refused(entry, error))?;
        }
    }
    Ok(())
}
