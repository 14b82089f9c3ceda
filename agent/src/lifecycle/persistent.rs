//! What outlasts being real: the options, posts, volumes and directives that the host has given, and what the types have learnt.

use populace_core::{Cuboid, Events, Names, ObjectId, VolumeId, stored_position};
use populace_meta::{Adjustment, AdjustmentKind, Population};
use serde::{Deserialize, Serialize};

use crate::directive::KeptDirectives;
use crate::lifecycle::creations::Creation;
use crate::party::Standing;
use crate::{Agents, Posting, Preference, Scene, Volume};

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

impl Agents {
    /// Forgets an object that is being removed.
    pub fn forget(&mut self, object: ObjectId) {
        self.postings.retain(|posting| posting.object != object);
        self.standings.retain(|standing| standing.object != object);
        let first = self.grants.partition_point(|grant| grant.object < object);
        self.grants
            .drain(first..self.grants.partition_point(|grant| grant.object <= object));
    }

    /// All of that, by name.
    pub fn persistent_state(&self, scene: &Scene<'_>, names: &Names) -> PersistentState {
        let text = |name| names.text(name).to_owned();
        let rates = self.success_rates(scene.setting.rules, scene.definitions);
        PersistentState {
            grants: self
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
            standings: self.standings.clone(),
            rates: rates
                .map(|rate| (text(rate.type_name), text(rate.action), rate.rate))
                .collect(),
            is_frozen: self.learning.is_frozen == 1,
            postings: self.postings.clone(),
            directives: self.kept_directives(scene),
            creations: self.squads.creations.to_vec(),
            volumes: (
                self.volumes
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
                self.volumes.last_id,
            ),
        }
    }

    /// Takes what still fits of some `persistent_state`, into tables that have none.
    pub fn inherit(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        names: &Names,
        persistent_state: &PersistentState,
        events: &mut Events,
    ) -> Vec<Adjustment> {
        self.freeze_learning(persistent_state.is_frozen);
        for (type_name, action, rate) in persistent_state
            .rates
            .iter()
            .filter(|(.., rate)| (0.0..=1.0).contains(rate))
        {
            let pair = [type_name, action].map(|text| names.find(text).unwrap_or_default());
            self.set_success_rate(scene.setting.rules, scene.definitions, pair, *rate);
        }
        let mut lost =
            self.restore_directives(scene, population, &persistent_state.directives, events);
        let creations = persistent_state
            .creations
            .iter()
            .copied()
            .take(self.squads.creations.capacity());
        self.squads.creations.replace(creations);
        persistent_state
            .postings
            .iter()
            .filter(|posting| {
                population.ids.row(posting.object).is_some() && posting.facing.is_finite()
            })
            .for_each(|&posting| self.post(population, posting));
        self.volumes.all.clear();
        self.volumes.last_id = persistent_state.volumes.1;
        for &(id, until, key, cuboid, ref text, is_closed) in
            persistent_state.volumes.0.iter().take(crate::MAX_VOLUMES)
        {
            let is_valid = stored_position(cuboid.base).is_some()
                && cuboid.facing.is_finite()
                && cuboid.size.is_finite();
            match names.find(text).filter(|&name| {
                is_valid && (is_closed || scene.definitions.volumes().any(|kind| kind == name))
            }) {
                Some(name) => self.volumes.all.push(Volume {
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
            .filter(|standing| population.ids.row(standing.object).is_some())
        {
            self.set_standing(population, standing);
        }
        for (object, text, is_owned, preference) in &persistent_state.grants {
            match (
                population.ids.row(*object),
                scene
                    .definitions
                    .options()
                    .position(|name| names.text(name) == text),
            ) {
                (Some(row), Some(number)) => {
                    self.set_option(scene, population, row, number, *is_owned, Some(*preference))
                }
                (Some(_), None) if *is_owned == Some(true) => lost.push(Adjustment::of(
                    population,
                    AdjustmentKind::ValueLost,
                    *object,
                    text,
                )),
                _ => {}
            }
        }
        lost
    }
}
