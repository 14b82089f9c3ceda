//! How a scripted player fights: it fires at the nearest hostile that shows, and uses its skill on the nearest of all.

use glam::Vec3;
use populace::ObjectId;

use crate::Error;
use crate::gunfire::{Burst, Field};
use crate::player::Player;

/// The seconds that it takes to bring its gun to bear on another.
const SWING: f32 = 0.4;
/// The share of the pressure on it that is gone in a second, and the pressure that halves its accuracy.
const RECOVERY: f32 = 0.7;
const HALVES: f32 = 15.0;
/// How far its skill reaches.
const SKILL_RANGE: f32 = 35.0;

impl Field<'_> {
    /// The living NPCs within `range` that are hostile to `player` and not cloaked, the nearest first.
    fn foes(&self, player: &Player, range: f32) -> Vec<(ObjectId, Vec3)> {
        let side = self
            .world
            .object(player.id)
            .map(|object| object.faction)
            .unwrap_or_default();
        let foe = |id: ObjectId| {
            let object = self
                .world
                .object(id)
                .filter(|object| object.health > 0.0 && !self.is_cloaked(id))?;
            let place = Vec3::from(object.position);
            (place.distance(player.place) <= range
                && self.world.is_hostile(object.faction, side).ok()?)
            .then_some((id, place))
        };
        let mut foes: Vec<_> = self.bodies.all().filter_map(foe).collect();
        foes.sort_by_key(|foe| foe.1.distance(player.place).to_bits());
        foes
    }

    /// Plays `seconds` of a player's side of the fight. What goes on for a while is told if it `is_reported`.
    pub(crate) fn play_gunner(
        &mut self,
        player: &Player,
        seconds: f32,
        is_reported: bool,
    ) -> Result<(), Error> {
        let id = player.id;
        let time = self.time;
        let is_hiding = player.is_hiding();
        if std::mem::replace(&mut self.fighter(id).is_hiding, is_hiding) != is_hiding {
            self.set_fact(id, "in_low_cover", is_hiding.into())?;
        }
        self.fighter(id).pressure *= 1.0 - RECOVERY * seconds;
        if is_reported
            && self
                .world
                .object(id)
                .is_some_and(|object| !object.parent.is_null())
        {
            self.report("engine", player.place, id);
        }
        if is_hiding || self.place(id).is_none() {
            return Ok(());
        }
        if let Some(skill) = player.skill.as_ref().filter(|skill| {
            let fighter = self.fighter(id);
            is_reported && time >= (fighter.skill_at + skill.every.0).max(fighter.jammed_until)
        }) && let Some(&(foe, place)) = self.foes(player, SKILL_RANGE).first()
        {
            self.fighter(id).skill_at = time;
            self.throw(skill.throws.get_ref(), id, foe, place);
            self.report("skill", player.place, id);
        }
        let mark = self.fighter(id).mark;
        if is_reported
            && let Some(place) = self.place(mark)
            && !self.is_cloaked(mark)
        {
            self.report("aimed", place, id);
        }
        let Some(gun) = player.gun else {
            return Ok(());
        };
        let is_ready = time >= self.fighter(id).fires_at;
        if !is_ready {
            return Ok(());
        }
        let foes = self.foes(player, 2.0 * gun.range.0);
        let last = self.fighter(id).mark;
        let own = foes.iter().find(|foe| foe.0 == last);
        let shown = own
            .into_iter()
            .chain(&foes)
            .find(|&&(foe, place)| self.exposure(id, player.place, foe, place) > 0.0);
        // With nobody in sight it watches the cover of the last.
        let Some(&(mark, _)) = shown.or(own).or(foes.first()) else {
            self.fighter(id).mark = ObjectId::NULL;
            self.fighter(id).fires_at = time + SWING;
            return Ok(());
        };
        let fighter = self.fighter(id);
        fighter.mark = mark;
        fighter.fires_at = time + if mark == last { gun.every.0 } else { SWING };
        let accuracy = gun.accuracy.0 * HALVES / (HALVES + fighter.pressure);
        let damage = gun.damage.0;
        let range = gun.range.0;
        if mark == last && shown.is_some() {
            self.shoot(
                id,
                mark,
                &Burst {
                    rounds: 1.0,
                    accuracy,
                    damage,
                    range,
                },
            )
        } else {
            Ok(())
        }
    }
}
