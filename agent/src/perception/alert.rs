//! Alertness: a value that sight and sound raise and time lowers, and the levels that it leads through.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::validity::{is_point, is_tame};
use populace_core::{
    Cause, Event, EventKind, Events, NONE, ObjectId, Reason, Time, seconds, worded,
};
use populace_meta::Objects;

use crate::perception::rules::Temper;
use crate::tactical::post::Script;
use crate::{Brains, Scene};

/// The alertness at which combat starts.
pub(crate) const FULL: f32 = 100.0;
/// The most that what cannot start combat raises it to. A search starts from here too.
const WARY: f32 = 90.0;
/// The least that it falls to while the NPC plays a role in a disturbance.
const LEAST_ON_DUTY: f32 = 1.0;
/// A point of interest this many metres from the last is a new one.
const ELSEWHERE: f32 = 4.0;

worded! {
    /// How alert an NPC is.
    #[derive(Default, PartialOrd, Ord)]
    pub enum AlertLevel {
        /// It suspects nothing.
        #[default]
        Idle = "idle",
        /// Something has caught its attention.
        Investigating = "investigating",
        /// It knows that there are hostiles.
        Combat = "combat",
        /// It has lost them, and goes back either to combat or to idle.
        Searching = "searching",
    }
}

/// One NPC's alertness.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Alert {
    /// When its level began, when its value was last raised, and when it last looked.
    pub(crate) since: Time,
    pub(crate) raised_at: Time,
    pub(crate) looked_at: Time,
    /// How much sooner than its memory a fight is over, unless it is raised again.
    cut: Time,
    /// When it last told its allies what it knows, and last took another target.
    pub(crate) told_at: Time,
    pub(crate) switched_at: Time,
    /// When its point of interest last became another.
    pub(crate) moved_at: Time,
    /// Who caught its attention last, and where, if it `has_interest`.
    pub(crate) attention: ObjectId,
    interest: Vec3,
    pub(crate) value: f32,
    /// What its sight adds in a second.
    pub(crate) rate: f32,
    level: u8,
    /// Its level as of the last event about that.
    announced: u8,
    has_interest: u16,
}

impl Alert {
    #[inline]
    pub(crate) fn level(&self) -> AlertLevel {
        AlertLevel::ALL[usize::from(self.level) % 4]
    }

    pub(crate) fn is_valid(&self, now: Time) -> bool {
        let times = [
            self.since,
            self.raised_at,
            self.looked_at,
            self.told_at,
            self.switched_at,
            self.moved_at,
        ];
        times.iter().all(|&time| time <= now)
            && self.cut < populace_core::validity::MOST_COUNT
            && usize::from(self.level) < AlertLevel::ALL.len()
            && (0.0..=FULL).contains(&self.value)
            && is_tame(self.rate)
            && is_point(self.interest)
    }

    fn set_level(&mut self, level: AlertLevel, now: Time) {
        if self.level() != level {
            self.level = level as u8;
            self.since = now;
        }
    }

    /// The place that it suspects, or where it last knew its target to be.
    #[inline]
    pub(crate) fn interest(&self) -> Option<Vec3> {
        (self.has_interest == 1).then_some(self.interest)
    }

    pub(crate) fn attend_to(&mut self, object: ObjectId, place: Vec3, now: Time) {
        if self
            .interest()
            .is_none_or(|old| old.distance(place) > ELSEWHERE)
        {
            self.moved_at = now;
        }
        self.attention = object;
        self.interest = place;
        self.has_interest = 1;
    }

    /// Raises its value, as far as the level `cap` allows.
    pub(crate) fn raise(&mut self, temper: &Temper, amount: f32, cap: AlertLevel, now: Time) {
        let most = match cap {
            AlertLevel::Idle => temper.investigates_at.next_down(),
            AlertLevel::Combat => FULL,
            _ => WARY,
        };
        self.value = (self.value + amount).min(most).max(self.value);
        if self.level() != AlertLevel::Combat || cap == AlertLevel::Combat {
            self.raised_at = now;
            self.cut = 0;
        }
        if self.value >= FULL {
            self.set_level(AlertLevel::Combat, now);
        } else if self.value >= temper.investigates_at && self.level() == AlertLevel::Idle {
            self.set_level(AlertLevel::Investigating, now);
        }
    }

    /// Puts it in combat, for something that was sensed at `time`.
    pub(crate) fn fight(&mut self, time: Time, now: Time) {
        if time + self.cut > self.raised_at {
            self.raised_at = time;
            self.cut = 0;
        }
        self.value = FULL;
        self.set_level(AlertLevel::Combat, now);
    }

    /// Has its fight be over by `end`, unless something new comes.
    pub(crate) fn end_fight_by(&mut self, temper: &Temper, end: Time) {
        self.cut = self
            .cut
            .max((self.raised_at + temper.memory).saturating_sub(end));
    }

    /// Makes it idle at once.
    pub(crate) fn calm(&mut self, now: Time) {
        self.value = 0.0;
        self.attention = ObjectId::NULL;
        self.has_interest = 0;
        self.set_level(AlertLevel::Idle, now);
    }

    /// Lets the frame that ends `now` pass. It works by the clock alone, so no rate of frames or of thoughts changes it.
    /// One that `is_on_duty` in a disturbance stays at its level. Returns whether there is a level to announce.
    #[inline]
    pub(crate) fn advance(
        &mut self,
        temper: &Temper,
        has_target: bool,
        is_on_duty: bool,
        script: Script,
        now: Time,
        step: Time,
    ) -> bool {
        match (self.level(), script) {
            _ if self.is_calm(script) => {}
            (_, Script::Hold) => self.fight(now, now),
            (AlertLevel::Combat, _)
                if has_target || now - self.raised_at + self.cut < temper.memory => {}
            (AlertLevel::Combat, _)
            | (AlertLevel::Idle | AlertLevel::Investigating, Script::Search) => {
                self.value = WARY;
                self.raised_at = now;
                self.cut = 0;
                self.set_level(AlertLevel::Searching, now);
            }
            _ if self.rate > 0.0 => {
                self.raise(temper, self.rate * seconds(step), AlertLevel::Combat, now)
            }
            (_, Script::Search) => {}
            (level, _) => {
                let (whole, time, lingers) = if level == AlertLevel::Searching {
                    (WARY, temper.searches, 0)
                } else {
                    (FULL, temper.calms, temper.lingers)
                };
                let falling = (now - self.raised_at).saturating_sub(lingers).min(step);
                let least = if is_on_duty {
                    LEAST_ON_DUTY.min(self.value)
                } else {
                    0.0
                };
                self.value = (self.value - whole * (falling as f32 / time as f32)).max(least);
                if self.value == 0.0 {
                    self.attention = ObjectId::NULL;
                    self.has_interest = 0;
                    self.set_level(AlertLevel::Idle, now);
                }
            }
        }
        self.level != self.announced
    }

    #[inline]
    fn is_calm(&self, script: Script) -> bool {
        self.level() == AlertLevel::Idle && script == Script::None && self.value + self.rate == 0.0
    }

    /// Whether [`Self::advance`] would do nothing, as for most NPCs.
    #[inline]
    pub(crate) fn is_at_rest(&self, script: Script) -> bool {
        self.is_calm(script) && self.level == self.announced
    }
}

/// How alert the NPC `agent` is, from 0 to 100, and its level.
pub fn alertness(brains: &Brains, agent: usize) -> (f32, AlertLevel) {
    (brains.alert[agent].value, brains.alert[agent].level())
}

pub(crate) fn announce_alert(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    agent: usize,
    events: &mut Events,
) {
    let alert = &mut brains.alert[agent];
    let script = brains.post[agent].script();
    if std::mem::replace(&mut alert.announced, alert.level) != alert.level {
        let is_scripted = matches!(
            (alert.level(), script),
            (AlertLevel::Combat, Script::Hold) | (AlertLevel::Searching, Script::Search)
        );
        let cause = if is_scripted {
            Reason::Host.into()
        } else {
            Cause::default()
        };
        let other = objects
            .ids
            .row(alert.attention)
            .map_or(ObjectId::NULL, |_| alert.attention);
        let event = Event::new(
            EventKind::AlertChanged,
            brains.object[agent],
            scene.definitions.levels[usize::from(alert.level)],
            cause,
        );
        events.push(event.with(other, NONE, 0.0));
    }
}

#[cfg(test)]
mod tests {
    use populace_core::SECOND;

    use super::*;

    const TEMPER: Temper = Temper {
        investigates_at: 35.0,
        lingers: 5 * SECOND,
        calms: 20 * SECOND,
        memory: 10 * SECOND,
        searches: 20 * SECOND,
        earshot: 20.0,
        deaths_within: 6.0,
        closes_for: 60 * SECOND,
    };

    /// The alert of an NPC with no target, this many `seconds` after it was raised by `amount`.
    fn after(amount: f32, seconds: Time, is_on_duty: bool, script: Script) -> Alert {
        let mut alert = Alert::zeroed();
        alert.raise(&TEMPER, amount, AlertLevel::Combat, 0);
        for second in 1..=seconds {
            alert.advance(&TEMPER, false, is_on_duty, script, second * SECOND, SECOND);
        }
        alert
    }

    #[test]
    fn alertness_lingers_and_then_falls() {
        let values = [5, 7, 15].map(|seconds| after(50.0, seconds, false, Script::None).value);
        assert_eq!(values, [50.0, 40.0, 0.0]);
    }

    #[test]
    fn combat_with_no_target_turns_into_a_search_and_then_ends() {
        let levels =
            [9, 10, 29, 31].map(|seconds| after(FULL, seconds, false, Script::None).level());
        assert_eq!(
            levels,
            [
                AlertLevel::Combat,
                AlertLevel::Searching,
                AlertLevel::Searching,
                AlertLevel::Idle
            ]
        );
    }

    #[test]
    fn a_role_or_a_script_keeps_an_npc_at_its_level() {
        assert_eq!(
            after(50.0, 60, true, Script::None).level(),
            AlertLevel::Investigating
        );
        assert_eq!(
            after(0.0, 60, false, Script::Search).level(),
            AlertLevel::Searching
        );
        assert_eq!(
            after(0.0, 60, false, Script::Hold).level(),
            AlertLevel::Combat
        );
    }
}
