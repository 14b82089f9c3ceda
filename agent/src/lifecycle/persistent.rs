//! What outlasts being real: the options, posts, volumes and directives that the host has given, and what the types have learnt.

use populace_core::{Cuboid, Events, Names, ObjectId, VolumeId, stored_position};
use populace_meta::{Adjustment, AdjustmentKind, Objects};
use serde::{Deserialize, Serialize};

use crate::decision::goap::learning;
use crate::decision::utility::overrides;
use crate::decision::utility::overrides::Grant;
use crate::directive::{KeptDirectives, kept};
use crate::party::{Standing, control};
use crate::squad::creations::Creation;
use crate::tactical::post;
use crate::{Brains, Decisions, Knowledge, Posting, Preference, Scene, Volume};

/// All of that by name, for other content. Saves hold this, so its layout never changes.
#[derive(Serialize, Deserialize)]
pub struct PersistentState {
    grants: Vec<(ObjectId, String, Option<bool>, Preference)>,
    standings: Vec<Standing>,
    /// A type, an action and its rate of success.
    rates: Vec<(String, String, f32)>,
    is_frozen: bool,
    postings: Vec<Posting>,
    /// With the last id.
    volumes: (Vec<KeptVolume>, u64),
    directives: KeptDirectives,
    creations: Vec<Creation>,
}

/// Its id, its end, its key, its box, its name and whether it is closed ground.
type KeptVolume = (VolumeId, u64, u64, Cuboid, String, bool);

/// Forgets an object that is being removed.
pub fn forget(
    grants: &mut Vec<Grant>,
    postings: &mut Vec<Posting>,
    standings: &mut Vec<Standing>,
    object: ObjectId,
) {
    postings.retain(|posting| posting.object != object);
    standings.retain(|standing| standing.object != object);
    let first = grants.partition_point(|grant| grant.object < object);
    grants.drain(first..grants.partition_point(|grant| grant.object <= object));
}

/// All of that, by name.
pub fn persistent_state(
    scene: &Scene<'_>,
    knowledge: &Knowledge,
    decisions: &Decisions,
    postings: &[Posting],
    standings: &[Standing],
    names: &Names,
) -> PersistentState {
    let text = |name| names.text(name).to_owned();
    let rates =
        learning::success_rates(scene.setting.rules, scene.definitions, &decisions.learning);
    PersistentState {
        grants: decisions
            .grants
            .iter()
            .map(|grant| {
                (
                    grant.object,
                    text(grant.option),
                    grant.is_owned(),
                    grant.preference(),
                )
            })
            .collect(),
        standings: standings.to_vec(),
        rates: rates
            .map(|rate| (text(rate.type_name), text(rate.action), rate.rate))
            .collect(),
        is_frozen: decisions.learning.is_frozen == 1,
        postings: postings.to_vec(),
        directives: kept::kept_directives(scene, &knowledge.squads),
        creations: knowledge.squads.creations.to_vec(),
        volumes: (
            knowledge
                .volumes
                .all
                .iter()
                .map(|it| {
                    (
                        it.id,
                        it.until,
                        it.key,
                        it.cuboid,
                        text(it.name),
                        it.is_closed_ground == 1,
                    )
                })
                .collect(),
            knowledge.volumes.last_id,
        ),
    }
}

/// Takes what still fits of some `persistent_state`, into tables that have none.
pub fn inherit(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    decisions: &mut Decisions,
    postings: &mut Vec<Posting>,
    standings: &mut Vec<Standing>,
    names: &Names,
    persistent_state: &PersistentState,
    events: &mut Events,
) -> Vec<Adjustment> {
    learning::freeze_learning(&mut decisions.learning, persistent_state.is_frozen);
    for (type_name, action, rate) in persistent_state
        .rates
        .iter()
        .filter(|(.., rate)| (0.0..=1.0).contains(rate))
    {
        learning::set_success_rate(
            scene.setting.rules,
            scene.definitions,
            &mut decisions.learning,
            names.find(type_name).unwrap_or_default(),
            names.find(action).unwrap_or_default(),
            *rate,
        );
    }
    let mut lost = kept::restore_directives(
        scene,
        objects,
        &mut knowledge.squads,
        &persistent_state.directives,
        events,
    );
    let creations = persistent_state
        .creations
        .iter()
        .copied()
        .take(knowledge.squads.creations.capacity());
    knowledge.squads.creations.replace(creations);
    persistent_state
        .postings
        .iter()
        .filter(|posting| objects.ids.row(posting.object).is_some() && posting.facing.is_finite())
        .for_each(|&posting| post::post(objects, brains, postings, posting));
    knowledge.volumes.all.clear();
    knowledge.volumes.last_id = persistent_state.volumes.1;
    for &(id, until, key, cuboid, ref text, is_closed) in
        persistent_state.volumes.0.iter().take(crate::MAX_VOLUMES)
    {
        let is_valid = stored_position(cuboid.base).is_some()
            && cuboid.facing.is_finite()
            && cuboid.size.is_finite();
        match names.find(text).filter(|&name| {
            is_valid && (is_closed || scene.definitions.volumes().any(|kind| kind == name))
        }) {
            Some(name) => knowledge.volumes.all.push(Volume {
                id,
                until,
                key,
                cuboid,
                name,
                is_closed_ground: is_closed.into(),
            }),
            None => lost.push(Adjustment::of_world(AdjustmentKind::ValueLost, text)),
        }
    }
    for &standing in persistent_state
        .standings
        .iter()
        .filter(|standing| objects.ids.row(standing.object).is_some())
    {
        control::set_standing(objects, &mut knowledge.squads, standings, standing);
    }
    for (object, text, is_owned, preference) in &persistent_state.grants {
        match (
            objects.ids.row(*object),
            scene
                .definitions
                .options()
                .position(|name| names.text(name) == text),
        ) {
            (Some(row), Some(number)) => overrides::set_option(
                scene,
                objects,
                brains,
                decisions,
                row,
                number,
                *is_owned,
                Some(*preference),
            ),
            (Some(_), None) if *is_owned == Some(true) => lost.push(Adjustment::of(
                objects,
                AdjustmentKind::ValueLost,
                *object,
                text,
            )),
            _ => {}
        }
    }
    lost
}
