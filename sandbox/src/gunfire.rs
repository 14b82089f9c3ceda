//! Bullets and wounds. Nothing here is left to chance: the shares of a hit that a shooter earns add up until one lands.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use populace::{ObjectId, Stimulus, World};
use serde::{Deserialize, Serialize};

use crate::bodies::Bodies;
use crate::missile::Missile;
use crate::player::Player;
use crate::{Error, Stage, on_ground, on_map};

const EYE: f32 = 1.5;
/// How far one leans out of a cover, and how much of one shows then.
const LEAN: f32 = 0.9;
const PEEKING: f32 = 0.5;
/// The heights at which a body can be hit, upright and down.
const HEIGHTS: [[f32; 3]; 2] = [[0.3, 0.9, 1.5], [0.3, 0.55, 0.8]];
/// What the chance of a hit is multiplied by against one who runs.
const RUNNING: f32 = 0.7;

/// What the game knows of one who has fought.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Fighter {
    /// The share of a hit that it has earned.
    earned: f32,
    /// The most health that it is known to have had.
    most_health: f32,
    pub(crate) cloaked_until: f32,
    /// The rest is for players. Each round that is fired at one adds to the pressure on it.
    pub(crate) pressure: f32,
    pub(crate) is_hiding: bool,
    pub(crate) mark: ObjectId,
    pub(crate) fires_at: f32,
    pub(crate) skill_at: f32,
    pub(crate) jammed_until: f32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Fight {
    fighters: BTreeMap<ObjectId, Fighter>,
    pub(crate) missiles: Vec<Missile>,
}

/// Some rounds from one weapon.
pub(crate) struct Burst {
    pub(crate) rounds: f32,
    pub(crate) accuracy: f32,
    pub(crate) damage: f32,
    /// Beyond this the chance of a hit falls, to nothing at twice as far.
    pub(crate) range: f32,
}

/// All that a fight can change, between two frames.
pub(crate) struct Field<'a> {
    pub(crate) stage: &'a Stage,
    pub(crate) world: &'a mut World,
    pub(crate) bodies: &'a mut Bodies,
    pub(crate) players: &'a [Player],
    pub(crate) fight: &'a mut Fight,
    /// For the next frame.
    pub(crate) stimuli: Vec<Stimulus>,
    pub(crate) time: f32,
}

impl Field<'_> {
    pub(crate) fn fighter(&mut self, object: ObjectId) -> &mut Fighter {
        self.fight.fighters.entry(object).or_default()
    }

    pub(crate) fn is_cloaked(&self, object: ObjectId) -> bool {
        self.fight
            .fighters
            .get(&object)
            .is_some_and(|fighter| self.time < fighter.cloaked_until)
    }

    /// All bodies and players.
    pub(crate) fn everyone(&self) -> BTreeSet<ObjectId> {
        self.bodies
            .all()
            .chain(self.players.iter().map(|player| player.id))
            .collect()
    }

    /// Where an object is, if it is alive.
    pub(crate) fn place(&self, object: ObjectId) -> Option<Vec3> {
        self.world
            .object(object)
            .filter(|object| object.health > 0.0)
            .map(|object| object.position.into())
    }

    /// Reports a stimulus, if content has its kind.
    pub(crate) fn report(
        &mut self,
        kind: &str,
        place: Vec3,
        source: ObjectId,
    ) -> Option<&mut Stimulus> {
        let content = self.world.content();
        let name = content.name(kind)?;
        // A name is that of a stimulus only if content has this fact for it.
        content.name(&format!("{kind}.sensed"))?;
        self.stimuli.push(Stimulus::new(name, place.into()));
        let stimulus = self.stimuli.last_mut()?;
        stimulus.source = source;
        Some(stimulus)
    }

    /// The same for one object, with its first parameter.
    pub(crate) fn afflict(
        &mut self,
        kind: &str,
        victim: ObjectId,
        place: Vec3,
        source: ObjectId,
        first: Option<f32>,
    ) {
        if let Some(stimulus) = self.report(kind, place, source) {
            stimulus.target = victim;
            stimulus.parameters = first.map(|first| [first, 0.0, 0.0, 0.0]);
        }
    }

    /// The name of a fact of Populace or its stock content, even if the game has taken that for one of its own.
    fn stock_name(&self, fact: &str) -> Option<populace::Name> {
        let content = self.world.content();
        content
            .name(&format!("std_{fact}"))
            .or_else(|| content.name(fact))
    }

    fn fact(&self, object: ObjectId, fact: &str) -> Option<f32> {
        self.world.fact(object, self.stock_name(fact)?).ok()
    }

    pub(crate) fn set_fact(
        &mut self,
        object: ObjectId,
        fact: &str,
        value: f32,
    ) -> Result<(), Error> {
        Ok(self
            .world
            .set_fact(object, self.stock_name(fact).unwrap_or_default(), value)?)
    }

    /// Changes the health of a living object. Returns whether that has killed it.
    pub(crate) fn add_health(&mut self, object: ObjectId, amount: f32) -> Result<bool, Error> {
        let Some(health) = self.fact(object, "health").filter(|&health| health > 0.0) else {
            return Ok(false);
        };
        let fighter = self.fighter(object);
        fighter.most_health = fighter.most_health.max(health);
        self.set_fact(object, "health", (health + amount).max(0.0))
            .map(|()| health + amount <= 0.0)
    }

    /// Gives back some of the health that an object has lost.
    pub(crate) fn heal(&mut self, object: ObjectId, amount: f32) -> Result<(), Error> {
        let health = self.fact(object, "health").unwrap_or(0.0);
        let whole = self
            .fact(object, "health_share")
            .map_or(self.fighter(object).most_health, |share| health / share);
        self.add_health(object, amount.min(whole - health).max(0.0))
            .map(drop)
    }

    /// Does damage that comes `from` a place. From behind, it bursts a weak point, which nothing protects.
    pub(crate) fn wound(
        &mut self,
        victim: ObjectId,
        source: ObjectId,
        from: Vec3,
        damage: f32,
    ) -> Result<(), Error> {
        let Some(object) = self
            .world
            .object(victim)
            .filter(|object| object.health > 0.0)
        else {
            return Ok(());
        };
        let place = Vec3::from(object.position);
        let weak_points = self.fact(victim, "weak_points").unwrap_or(0.0);
        let mut damage = damage / self.fact(victim, "toughness").unwrap_or(1.0).max(0.01);
        if weak_points >= 1.0
            && on_map(from - place).dot(on_map(object.facing)) < 0.0
            && self.bodies.has(victim)
        {
            self.set_fact(victim, "weak_points", weak_points - 1.0)?;
            self.afflict("weak_point", victim, place, source, None);
            damage += 0.3 * object.health;
        }
        self.afflict("hit", victim, place, source, Some(damage));
        if self.add_health(victim, -damage)? {
            self.report("kill", place, victim);
        }
        Ok(())
    }

    /// Where one at `place` can look or fire from: its eyes, and in a cover to either side of those.
    fn outlooks(
        &self,
        object: ObjectId,
        place: Vec3,
    ) -> impl Iterator<Item = Vec3> + Clone + use<> {
        let aside = self
            .bodies
            .cover(object)
            .map(|(facing, _)| Vec3::from(on_ground(facing.perp())) * LEAN);
        [Some(Vec3::ZERO), aside, aside.map(|aside| -aside)]
            .into_iter()
            .flatten()
            .map(move |by| place + by + Vec3::Y * EYE)
    }

    /// Whether neither the ground nor a prop stops a shot.
    fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        let passes_props = || {
            self.world.solid_props().next().is_none()
                || self
                    .world
                    .test_lines(populace::LineKind::Fire, &[[from, to]])
                    .is_ok_and(|clear| clear[0])
        };
        self.stage.terrain.is_clear(from, to) && passes_props()
    }

    /// How much of one object shows to another, from 0 to 1.
    pub(crate) fn exposure(
        &self,
        shooter: ObjectId,
        from: Vec3,
        victim: ObjectId,
        place: Vec3,
    ) -> f32 {
        let eyes = self.outlooks(shooter, from);
        let shows = |point: Vec3| {
            eyes.clone()
                .any(|eye| self.is_clear(eye.into(), point.into()))
        };
        match self.bodies.cover(victim) {
            Some((facing, is_down))
                if facing.dot(on_map(from - place).normalize_or_zero()) > 0.5 =>
            {
                PEEKING * f32::from(!is_down && self.outlooks(victim, place).any(shows))
            }
            _ => {
                let is_down = self
                    .fight
                    .fighters
                    .get(&victim)
                    .is_some_and(|fighter| fighter.is_hiding);
                HEIGHTS[usize::from(is_down)]
                    .iter()
                    .filter(|&&height| shows(place + Vec3::Y * height))
                    .count() as f32
                    / 3.0
            }
        }
    }

    /// Fires a burst at `victim`, who may be null or dead by now.
    pub(crate) fn shoot(
        &mut self,
        shooter: ObjectId,
        victim: ObjectId,
        burst: &Burst,
    ) -> Result<(), Error> {
        let Some(from) = self.place(shooter) else {
            return Ok(());
        };
        self.report("shot", from, shooter);
        let Some(place) = self.place(victim) else {
            return Ok(());
        };
        let runs = self
            .bodies
            .velocity(victim)
            .is_some_and(|velocity| velocity.length() > 2.0);
        let chance = burst.accuracy.clamp(0.0, 1.0)
            * (2.0 - from.distance(place) / burst.range.max(0.1)).clamp(0.0, 1.0)
            * self.exposure(shooter, from, victim, place)
            * if runs { RUNNING } else { 1.0 };
        self.fighter(victim).pressure += burst.rounds;
        let earned = &mut self.fighter(shooter).earned;
        *earned += burst.rounds.max(0.0) * chance;
        let hits = earned.floor();
        *earned -= hits;
        if hits < burst.rounds {
            self.report("near_miss", place, shooter);
        }
        if hits > 0.0 {
            self.wound(victim, shooter, from, hits * burst.damage.max(0.0))
        } else {
            Ok(())
        }
    }

    /// Forgets those who are gone.
    pub(crate) fn tidy(&mut self) {
        self.fight
            .fighters
            .retain(|&object, _| self.world.object(object).is_some());
    }
}
