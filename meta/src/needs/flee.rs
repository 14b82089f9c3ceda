//! Fleeing. A fright is kept with the object, so it outlasts a change of presence and whatever a tree does meanwhile.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{
    EventKind, Events, Name, ObjectId, Random, SECOND, Time, flat, flat_direction,
};

use crate::needs::routine::Motive;
use crate::{Need, Phase, Population, Setting};

/// A fright among more objects than this spreads over several frames. In each frame, about half
/// this many take fright.
const THRONG: usize = 1024;
/// The most frights that spread over several frames at a time. Any further fright takes effect at
/// once.
pub(crate) const MOST_ALARMS: usize = 16;

/// How long a fright that has finished spreading still stands for others like it. This keeps a
/// burst of fire from sweeping the crowd in every frame.
const ECHO: Time = SECOND / 2;

/// How long after a further fright a fleeing object checks whether its refuge still serves.
const SECOND_THOUGHTS: Time = SECOND / 2;
/// Another refuge must be farther from the danger by this share of the need's distance.
const CLEARLY_SAFER: f32 = 0.15;

/// A fright that is spreading through a dense crowd, or has just done so.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Alarm {
    source: ObjectId,
    from: Vec3,
    radius: f32,
    stimulus: Name,
    cells_done: u32,
    /// When the alarm stops standing for others like it. Zero while it spreads.
    echoes_until: Time,
}

impl Alarm {
    pub(crate) fn is_valid(&self) -> bool {
        populace_core::validity::is_point(self.from) && self.radius >= 0.0
    }
}

/// What an object is fleeing from.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(2))]
pub struct Fright {
    /// When the fright is over, in eighths of a second of play.
    until: u32,
    from: [f32; 2],
    /// The need that the object flees by, as an index into `Rules::needs`.
    pub(crate) need: u16,
}

impl Fright {
    pub(crate) fn new(until: Time, from: Vec3, need: usize) -> Self {
        Self {
            until: (until / (SECOND / 8)).min(u32::MAX.into()) as u32,
            from: flat(from).into(),
            need: need as u16,
        }
    }

    #[inline]
    pub(crate) fn until(&self) -> Time {
        Time::from(self.until) * (SECOND / 8)
    }

    /// Where the danger was, at the height of `position`.
    pub(crate) fn place(&self, position: Vec3) -> Vec3 {
        Vec3::new(self.from[0], position.y, self.from[1])
    }
}

impl Population {
    /// Makes the object in `row` flee `from` a place, if its type has a reaction to `stimulus`.
    pub fn frighten(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        (stimulus, from): (Name, Vec3),
        events: &mut Events,
    ) {
        let rules = setting.rules;
        let clocks = setting.clocks;
        let reaction = self
            .object_type(rules, row)
            .reactions
            .iter()
            .find(|&&need| rules.needs[need].on.contains(&stimulus));
        let Some(&number) = reaction else {
            return;
        };
        if !self.objects.decides(row) {
            return;
        }
        let need = &rules.needs[number];
        let routine = self.objects.routine[row];
        let lasts = need
            .lasts
            .map_or(0, |lasts| clocks.in_play(lasts.clock, lasts.length));
        let lasts = (lasts as f32 * self.objects.random[row].between(0.85, 1.15)) as Time;
        let before = self.objects.fright[row].place(from);
        let is_fleeing = routine.motive == Motive::FRIGHT;
        // The object runs from the middle of a gunfight, and not from each shooter in turn.
        let danger = if is_fleeing && before.distance(from) < need.distance {
            before.midpoint(from)
        } else {
            from
        };
        self.objects.fright[row] = Fright::new(clocks.play + lasts, danger, number);
        if is_fleeing {
            self.look_in(row, clocks.play + SECOND_THOUGHTS);
            if self.objects.presence[row] == crate::Presence::VIRTUAL {
                self.wake(row, clocks.play);
            }
        } else {
            self.end_errand(setting, row, EventKind::ErrandDropped, events);
            self.rethink(setting, row, events);
        }
    }

    /// Sends a fleeing object on to another refuge, if the danger has come near its present refuge
    /// and the other is clearly safer. Its need goes on.
    pub(crate) fn flee_farther(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        need: &Need,
        events: &mut Events,
    ) {
        let routine = self.objects.routine[row];
        let danger = self.objects.fright[row].place(routine.goal);
        let safety = routine.goal.distance(danger);
        if safety >= need.distance / 2.0 {
            return;
        }
        let refuge = self.refuge(
            setting,
            row,
            danger,
            need.distance,
            &mut self.lots(setting, row),
        );
        if let Some(refuge) =
            refuge.filter(|refuge| refuge.distance(danger) > safety + CLEARLY_SAFER * need.distance)
        {
            self.objects.routine[row].phase = Phase::GOING;
            self.claim_room(row, Some(refuge));
            self.set_off(setting, row, refuge, events);
        }
    }

    /// Whether the object has only just been frightened by a like stimulus, from about the same
    /// place. This makes a burst of fire cost no more than a shot.
    fn is_fresh_from(&self, setting: &Setting<'_>, row: usize, stimulus: Name, from: Vec3) -> bool {
        let fright = &self.objects.fright[row];
        let clocks = setting.clocks;
        fright.until() > clocks.play && {
            let need = &setting.rules.needs[fright.need as usize];
            let lasts = need
                .lasts
                .map_or(0, |lasts| clocks.in_play(lasts.clock, lasts.length));
            fright.until() > clocks.play + lasts / 4 * 3
                && need.on.contains(&stimulus)
                && fright.place(from).distance(from) < need.distance / 4.0
        }
    }

    /// Frightens every object within `radius` of the place in `cause`, in any presence, except
    /// `source`. Through a dense crowd the fright takes some frames to spread.
    pub fn spread_fright(
        &mut self,
        setting: &Setting<'_>,
        cause: (Name, Vec3),
        radius: f32,
        source: ObjectId,
        events: &mut Events,
    ) {
        let alarm = Alarm {
            source,
            from: cause.1,
            radius,
            stimulus: cause.0,
            cells_done: 0,
            echoes_until: 0,
        };
        let is_alike = |other: &Alarm| {
            other.stimulus == alarm.stimulus
                && other.radius >= radius
                && other.from.distance(alarm.from) < radius / 4.0
        };
        if !setting
            .rules
            .needs
            .iter()
            .any(|need| need.on.contains(&cause.0))
            || self.alarms.iter().any(is_alike)
        {
        } else if !self.alarms.is_full()
            && self
                .cells_around(alarm.from, radius)
                .map(|it| it.1)
                .sum::<usize>()
                > THRONG
        {
            self.alarms.push(alarm);
        } else {
            let mut rows = std::mem::take(&mut self.scratch);
            rows.extend(self.around(alarm.from, radius).map(|row| row as u32));
            self.scratch = self.frighten_those(setting, &alarm, rows, events);
        }
    }

    /// Advances the oldest fright that is spreading through a dense crowd by some cells of the map.
    pub fn spread_alarms(&mut self, setting: &Setting<'_>, events: &mut Events) {
        if self
            .alarms
            .first()
            .is_some_and(|alarm| (1..=setting.clocks.play).contains(&alarm.echoes_until))
        {
            self.alarms.rotate_left(1);
            self.alarms.pop();
        }
        let Some(place) = self.alarms.iter().position(|alarm| alarm.echoes_until == 0) else {
            return;
        };
        let alarm = self.alarms[place];
        let mut rows = std::mem::take(&mut self.scratch);
        let mut cells = self
            .cells_around(alarm.from, alarm.radius)
            .skip(alarm.cells_done as usize);
        let mut done = alarm.cells_done;
        let is_over = loop {
            let Some((cell, _)) = cells.next() else {
                break true;
            };
            rows.extend(self.occupants(cell).map(|row| row as u32));
            done += 1;
            if rows.len() >= THRONG / 2 {
                break false;
            }
        };
        drop(cells);
        self.alarms[place].cells_done = done;
        if is_over {
            self.alarms[place].echoes_until = setting.clocks.play + ECHO;
        }
        self.scratch = self.frighten_those(setting, &alarm, rows, events);
    }

    /// Frightens those of `rows` that `alarm` reaches. Returns `rows` empty, for reuse.
    fn frighten_those(
        &mut self,
        setting: &Setting<'_>,
        alarm: &Alarm,
        mut rows: Vec<u32>,
        events: &mut Events,
    ) -> Vec<u32> {
        let cause = (alarm.stimulus, alarm.from);
        rows.iter()
            .for_each(|&row| self.objects.prefetch_fright(row as usize));
        rows.retain(|&row| {
            let row = row as usize;
            !self.object_type(setting.rules, row).reactions.is_empty()
                && !self.is_fresh_from(setting, row, alarm.stimulus, alarm.from)
        });
        rows.iter()
            .for_each(|&row| self.objects.prefetch_motion(row as usize));
        rows.retain(|&row| {
            self.position_now(setting, row as usize)
                .distance(alarm.from)
                <= alarm.radius
                && self.id(row as usize) != alarm.source
        });
        rows.drain(..)
            .for_each(|row| self.frighten(setting, row as usize, cause, events));
        rows
    }

    /// A refuge `distance` metres `from` a danger. Of a few spots, it is the farthest that does not
    /// lie past the danger.
    pub fn refuge(
        &self,
        setting: &Setting<'_>,
        row: usize,
        from: Vec3,
        distance: f32,
        random: &mut Random,
    ) -> Option<Vec3> {
        let position = self.objects.position(row);
        let traveller = self.traveller(setting, row);
        let away = flat_direction(position - from).unwrap_or(self.objects.facing[row]);
        let left = distance - flat(position - from).length();
        let node = self.objects.journey[row].shore();
        let centre = position + away * left.max(distance / 3.0);
        let spots = [0.3, 0.3, 0.6, 1.0].map(|share| {
            setting
                .routing
                .spot_near(&traveller, node, centre, distance * share, random)
        });
        let merit =
            |spot: &Vec3| spot.distance(from).min(1.2 * distance) - 0.2 * spot.distance(centre);
        let is_away = |spot: &Vec3| (*spot - position).dot(away) > 0.0;
        spots
            .into_iter()
            .flatten()
            .filter(is_away)
            .max_by(|a, b| merit(a).total_cmp(&merit(b)))
    }
}
