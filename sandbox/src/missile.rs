//! Grenades, which fly to a place and go off, and mines, which roll after someone.

use glam::Vec3;
use populace::{ObjectId, Volume};
use serde::{Deserialize, Serialize};

use crate::gunfire::Field;
use crate::scenario::MissileEntry;
use crate::{Error, on_ground, on_map};

/// A mine that comes this many metres near its quarry stops, and goes off within this many seconds.
const TRIGGER: (f32, f32) = (1.0, 0.5);
/// How near one must be to kick a missile, or to hack it.
const REACH: [f32; 2] = [3.0, 10.0];
/// The seconds for which a status effect keeps a player from firing.
const DAZE: f32 = 1.5;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Missile {
    kind: String,
    source: ObjectId,
    /// Whom it rolls after, or null.
    quarry: ObjectId,
    /// Where it is, or will land.
    place: Vec3,
    goes_off_at: f32,
}

impl<'a> Field<'a> {
    fn missile(&self, kind: &str) -> Option<&'a MissileEntry> {
        self.stage
            .scenario
            .missiles()
            .find(|(name, _)| *name == kind)
            .map(|(_, entry)| entry)
    }

    /// Throws a grenade to a place, or sets a mine rolling after a `quarry`.
    pub(crate) fn throw(&mut self, kind: &str, source: ObjectId, quarry: ObjectId, to: Vec3) {
        let Some((entry, from)) = self.missile(kind).zip(self.place(source)) else {
            return;
        };
        let flight = from.distance(to) / entry.speed.map_or(18.0, |speed| speed.0.max(0.1));
        let (place, quarry, flight) = if entry.rolls.is_some() {
            (from, quarry, 0.0)
        } else {
            (to, ObjectId::NULL, flight)
        };
        let goes_off_at = self.time + flight + entry.fuse.0;
        self.fight.missiles.push(Missile {
            kind: kind.into(),
            source,
            quarry,
            place,
            goes_off_at,
        });
    }

    /// Has one at `place` kick the nearest missile some `metres` away, or else send it back to whom it came from.
    pub(crate) fn deflect(&mut self, object: ObjectId, place: Vec3, metres: Option<f32>) {
        let distance = |nth: &usize| self.fight.missiles[*nth].place.distance(place);
        let near = (0..self.fight.missiles.len())
            .filter(|nth| distance(nth) <= REACH[usize::from(metres.is_none())]);
        let Some(nth) = near.min_by_key(|nth| distance(nth).to_bits()) else {
            return;
        };
        let fuse = self
            .missile(&self.fight.missiles[nth].kind)
            .map_or(0.0, |entry| entry.fuse.0);
        let missile = &mut self.fight.missiles[nth];
        (missile.quarry, missile.goes_off_at) = match metres {
            Some(metres) => {
                missile.place +=
                    Vec3::from(on_ground(on_map(missile.place - place).normalize_or_zero()))
                        * metres;
                (ObjectId::NULL, self.time + TRIGGER.1)
            }
            None => (missile.source, self.time + fuse),
        };
        missile.source = object;
    }

    /// Moves each missile on by `seconds`, and sets off those whose time has come.
    pub(crate) fn fly(&mut self, seconds: f32, is_reported: bool) -> Result<(), Error> {
        for mut missile in std::mem::take(&mut self.fight.missiles) {
            let Some(entry) = self.missile(&missile.kind) else {
                continue;
            };
            if let Some((speed, goal)) = entry.rolls.zip(self.place(missile.quarry)) {
                let by = on_map(goal - missile.place).clamp_length_max(speed.0 * seconds);
                missile.place = self.stage.terrain.slide(missile.place, by);
                if missile.place.distance(goal) < TRIGGER.0 {
                    missile.quarry = ObjectId::NULL;
                    missile.goes_off_at = missile.goes_off_at.min(self.time + TRIGGER.1);
                }
            }
            if self.time >= missile.goes_off_at {
                self.explode(&missile, entry)?;
                continue;
            } else if let Some(stimulus) = is_reported
                .then(|| self.report("grenade", missile.place, missile.source))
                .flatten()
            {
                stimulus.parameters = entry.rolls.map(|_| [1.0, 0.0, 0.0, 0.0]);
            }
            self.fight.missiles.push(missile);
        }
        Ok(())
    }

    fn explode(&mut self, missile: &Missile, entry: &MissileEntry) -> Result<(), Error> {
        let &Missile {
            source,
            place: middle,
            ..
        } = missile;
        let radius = entry.radius.0.max(0.1);
        for victim in self.everyone() {
            let Some(place) = self
                .place(victim)
                .filter(|place| place.distance(middle) <= radius)
            else {
                continue;
            };
            if !self.stage.terrain.is_clear(
                (middle + Vec3::Y * 0.5).into(),
                (place + Vec3::Y * 0.5).into(),
            ) {
                continue;
            } else if let Some(status) = &entry.status {
                self.afflict(status.get_ref(), victim, place, source, None);
                self.fighter(victim).fires_at = self.time + DAZE;
            }
            if entry.hurts.0 > 0.0 {
                self.wound(
                    victim,
                    source,
                    middle,
                    entry.hurts.0 * (1.0 - 0.5 * place.distance(middle) / radius),
                )?;
            }
        }
        if let Some((remains, kind)) = entry
            .leaves
            .as_ref()
            .and_then(|it| Some((it, self.world.content().name(it.volume.get_ref())?)))
        {
            let volume = Volume::new(
                kind,
                (middle - Vec3::Y * 0.5).into(),
                [1.5 * radius, 2.5, 1.5 * radius],
            );
            self.world.add_volume(&volume, Some(remains.seconds.0))?;
        }
        Ok(())
    }
}
