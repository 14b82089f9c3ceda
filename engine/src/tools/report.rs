//! What the command's report and level tools read. It is all in metres with Y up, and may change in any release.

use glam::Vec3;
use populace_agent::tactical::positions::survey;
use populace_core::{FactType, FloatMode, Name, ObjectId, flat, unknown};
use populace_nav::GateState;
use populace_tactics::sight::LineKind;

use crate::{Content, World};

/// A shot is aimed this many metres above a spot.
const CHEST: f32 = 1.2;
/// The cosine of the widest angle between the way that a cover faces and a shot from it, which is 75 degrees.
const WIDEST: f32 = 0.26;

#[doc(hidden)]
impl World {
    /// The side of a tile.
    pub const TILE: f32 = populace_core::TILE;

    /// The real NPCs whose position queries were answered in the last frame.
    pub fn answered(&self) -> impl Iterator<Item = ObjectId> + '_ {
        let tables = &self.tables;
        let scene = self.tables.environment.scene();
        let has_answer = move |&row: &usize| {
            self.thinker(row)
                .is_some_and(|agent| survey::has_answer(&scene, &tables.agents.brains, agent))
        };
        tables
            .presences
            .real()
            .iter()
            .map(|&row| row as usize)
            .filter(has_answer)
            .map(|row| tables.population.objects.id(row))
    }

    /// How many routes, rays, position queries, plans and commands await an answer.
    pub fn queues(&self) -> [usize; 5] {
        let [rays, queries, plans, commands] = self.tables.agents.queues();
        [
            self.tables.population.router.waiting(),
            rays,
            queries,
            plans,
            commands,
        ]
    }

    /// The share of its budget that each of the meta tick, routes, position queries, repairs and plans last used.
    pub fn budgets_used(&self) -> [f32; 5] {
        let _mode = FloatMode::enter();
        self.meters.each_ref().map(|meter| meter.used())
    }

    /// How many covers within `range` an NPC could use to fire on one who stands at `spot`. Doors count as open unless
    /// they are locked.
    pub fn covers_firing_on(&self, spot: [f32; 3], range: f32) -> usize {
        let _mode = FloatMode::enter();
        let environment = &self.tables.environment;
        let spot = Vec3::from(spot);
        let mut shots = Vec::new();
        let mut owners = Vec::new();
        for (number, cover) in environment.resident.covers.within(spot, range) {
            let way = flat(spot - cover.position);
            if !cover.player_only
                && way.length() > 1.0
                && way.normalize().dot(flat(cover.facing)) >= WIDEST
            {
                shots.extend(
                    cover
                        .muzzles()
                        .map(|muzzle| [muzzle, spot + Vec3::Y * CHEST]),
                );
                owners.resize(shots.len(), number);
            }
        }
        let mut clear = vec![false; shots.len()];
        let is_locked = |gate| environment.routing.changes().gate(gate) == GateState::Locked;
        environment.resident.scenery.test(
            self.host.simd,
            LineKind::Fire,
            is_locked,
            &shots,
            &mut clear,
        );
        let mut firing: Vec<_> = owners
            .into_iter()
            .zip(clear)
            .filter(|shot| shot.1)
            .collect();
        firing.dedup();
        firing.len()
    }
}

#[doc(hidden)]
impl Content {
    /// The value that stands for `word`, among those of a fact that content declares.
    pub fn value_of_word(&self, fact: Name, word: &str) -> Result<f32, crate::Error> {
        let _mode = FloatMode::enter();
        let rules = &self.0.rules;
        let mut declared = rules
            .own_facts
            .iter()
            .chain(&rules.body_facts)
            .chain(&rules.world_facts);
        let invalid =
            |cause: String| crate::Error::invalid(format!("fact `{}`", self.text(fact)), cause);
        let Some(FactType::Choice(words)) = declared.find(|it| it.name == fact).map(|it| &it.kind)
        else {
            return Err(invalid(format!(
                "it has no words, so `{word}` is no value of it"
            )));
        };
        let place = words.iter().position(|other| other == word);
        place
            .map(|place| place as f32)
            .ok_or_else(|| invalid(unknown("word", word, words.iter().map(String::as_str))))
    }

    /// The actions that a type plans with, and its options.
    pub fn repertoire(&self, type_name: Name) -> [Vec<Name>; 2] {
        self.kind(self.text(type_name))
            .map(|kind| self.0.definitions.repertoire(kind.into()))
            .unwrap_or_default()
    }
}
