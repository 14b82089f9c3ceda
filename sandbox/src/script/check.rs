//! The faults of a script that can be found before it runs.

use populace::World;
use populace::internal::Spanned;

use super::pieces::piece;
use crate::scenario::{Deed, DirectiveEntry, GoalEntry, ScriptEntry};
use crate::{Error, Stage};

/// Finds the faults of the script that can be found before it runs.
pub(crate) fn check(stage: &Stage) -> Result<(), Error> {
    let scenario = &stage.scenario;
    let file = &stage.scenario.file;
    for entry in &file.script {
        let ScriptEntry {
            at,
            every,
            until,
            who,
            deed,
        } = entry.get_ref();
        let is_npc = |who: &Spanned<String>| is_npc(stage, who);
        let is_player = |who: &Spanned<String>| {
            file.players
                .iter()
                .any(|player| player.name.as_ref() == Some(who.get_ref()))
        };
        let problem = match (who, deed) {
            _ if at.0 > scenario.seconds() => {
                scenario.problem(entry, "the scenario ends before this")
            }
            _ if every.is_none() && until.is_some() => {
                scenario.problem(entry, "`until` goes with `every`")
            }
            _ if let Some(name) = unknown_name(stage, deed) => {
                scenario.problem(name, "content has no such name")
            }
            (
                _,
                Deed::Stimulus {
                    at: None,
                    source: None,
                    ..
                },
            ) => scenario.problem(entry, "give `at` or a `source`"),
            (_, Deed::Drive(other) | Deed::Board(other)) if !is_npc(other) => {
                scenario.problem(other, "no [[object]] has this name")
            }
            _ if let Some(other) = deed
                .others()
                .find(|other| !is_npc(other) && !is_player(other)) =>
            {
                scenario.problem(other, "nobody has this name")
            }
            (Some(who), _) if !(is_npc(who) || (is_player(who) && suits_a_player(deed))) => {
                scenario.problem(who, "no [[object]] has this name")
            }
            (_, Deed::Set { fact, .. }) if stage.content.name(fact.get_ref()).is_none() => {
                scenario.problem(fact, "content has no such fact")
            }
            (None, _) if needs_who(deed) => scenario.problem(entry, "this needs `who`"),
            (_, Deed::Control(_)) if file.players.is_empty() => {
                scenario.problem(entry, "there is no player")
            }
            (_, Deed::Send { to, site, .. }) if to.is_some() == site.is_some() => {
                scenario.problem(entry, "give one of `to` and `site`")
            }
            (_, Deed::AddPiece(name) | Deed::RemovePiece(name)) if piece(stage, name).is_none() => {
                scenario.problem(name, "no [[piece]] has this name")
            }
            (_, Deed::Throw { missile, .. }) => {
                crate::rules::check_missile(stage, missile)?;
                continue;
            }
            _ => continue,
        };
        return Err(problem.into());
    }
    Ok(())
}

/// Whether `who` names an object, a type, or those whom a spawner makes.
fn is_npc(stage: &Stage, who: &Spanned<String>) -> bool {
    let file = &stage.scenario.file;
    let is_its = |key: &str| {
        who.get_ref().strip_prefix(key).is_some_and(|rest| {
            rest.is_empty()
                || rest
                    .strip_prefix('.')
                    .is_some_and(|text| stage.content.type_named(text).is_ok())
        })
    };
    stage.content.type_named(who.get_ref()).is_ok()
        || file
            .objects
            .iter()
            .any(|object| object.name.as_ref() == Some(who.get_ref()))
        || file
            .spawners
            .iter()
            .any(|spawner| is_its(spawner.key.get_ref()))
        || stage
            .terrain
            .survey
            .iter()
            .flat_map(World::markers)
            .any(|marker| is_its(&marker.key))
}

/// A name that `deed` takes from content, and that content lacks.
fn unknown_name<'a>(stage: &Stage, deed: &'a Deed) -> Option<&'a Spanned<String>> {
    // Where two patterns fit one deed, the guard is tried with each.
    match deed {
        Deed::Stimulus { name, .. }
        | Deed::Option { name, .. }
        | Deed::Prefer { name, .. }
        | Deed::Order(DirectiveEntry {
            option: Some(name), ..
        })
        | Deed::Volume { kind: name, .. }
        | Deed::Label { name, .. }
        | Deed::Schedule(name)
        | Deed::Order(DirectiveEntry { kind: name, .. })
        | Deed::Objective(DirectiveEntry { kind: name, .. })
        | Deed::Hostile { faction: name, .. }
        | Deed::Hostile { to: name, .. }
        | Deed::QuestGoal(GoalEntry { need: name, .. })
            if stage.content.name(name.get_ref()).is_none() =>
        {
            Some(name)
        }
        _ => None,
    }
}

fn needs_who(deed: &Deed) -> bool {
    matches!(
        deed,
        Deed::Suspend
            | Deed::Resume
            | Deed::Remove
            | Deed::KeepReal(_)
            | Deed::Teleport(_)
            | Deed::Send { .. }
            | Deed::Option { .. }
            | Deed::Post { .. }
            | Deed::Threat { .. }
            | Deed::Join(_)
            | Deed::Drive(_)
            | Deed::Board(_)
            | Deed::Dismount
            | Deed::Acquire(_)
            | Deed::Release
            | Deed::QuestGoal(_)
            | Deed::Schedule(_)
            | Deed::Label { .. }
            | Deed::Order(_)
            | Deed::Objective(_)
            | Deed::ClearOrders
            | Deed::ClearObjectives
            | Deed::Throw { at: None, .. }
            | Deed::Shoot { .. }
            | Deed::Prefer { .. }
            | Deed::Follow(_)
            | Deed::Defend(_)
            | Deed::Push(_)
            | Deed::Scout(_)
    )
}

fn suits_a_player(deed: &Deed) -> bool {
    matches!(
        deed,
        Deed::Set { .. }
            | Deed::Label { .. }
            | Deed::Drive(_)
            | Deed::Dismount
            | Deed::Order(_)
            | Deed::Shoot { .. }
    )
}
