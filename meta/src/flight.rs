//! Fleeing. A fright is kept with the object, so it outlasts a change of presence and whatever a tree does meanwhile.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{EventKind, Events, Name, ObjectId, Random, SECOND, Time, flat, flat_direction};

use crate::routine::Motive;
use crate::{Population, Setting};

/// What an object is fleeing from.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Fright {
    /// When it is over, in eighths of a second of play.
    until: u32,
    from: [f32; 2],
    /// A place in `Rules::needs`.
    pub(crate) need: u32,
}

impl Fright {
    pub(crate) fn new(until: Time, from: Vec3, need: usize) -> Self {
        Self { until: (until / (SECOND / 8)).min(u32::MAX.into()) as u32, from: flat(from).into(), need: need as u32 }
    }

    #[inline]
    pub(crate) fn until(&self) -> Time {
        Time::from(self.until) * (SECOND / 8)
    }

    /// Where it was, at the height of `position`.
    pub(crate) fn place(&self, position: Vec3) -> Vec3 {
        Vec3::new(self.from[0], position.y, self.from[1])
    }
}

impl Population {
    /// Has the object in `row` flee `from` a place, if its type reacts so to `stimulus`.
    pub fn frighten(&mut self, setting: &Setting<'_>, row: usize, (stimulus, from): (Name, Vec3), events: &mut Events) {
        let (rules, clocks) = (setting.rules, setting.clocks);
        let reaction =
            self.lifestyle(rules, row).reactions.iter().find(|&&need| rules.needs[need].on.contains(&stimulus));
        let Some(&number) = reaction.filter(|_| self.objects.decides(row)) else { return };
        let (need, routine) = (&rules.needs[number], self.objects.routine[row]);
        let lasts = need.lasts.map_or(0, |lasts| clocks.in_play(lasts.clock, lasts.length));
        let lasts = (lasts as f32 * self.objects.random[row].between(0.85, 1.15)) as Time;
        self.objects.fright[row] = Fright::new(clocks.play + lasts, from, number);
        if routine.motive != Motive::FRIGHT || routine.goal.distance(from) < need.distance / 2.0 {
            self.end_errand(setting, row, EventKind::ErrandDropped, events);
            self.rethink(setting, row, events);
        }
    }

    /// Whether it has only just been frightened by the like, from about there. A burst of fire so costs no more than a shot.
    fn is_fresh_from(&self, setting: &Setting<'_>, row: usize, (stimulus, from): (Name, Vec3)) -> bool {
        let (fright, clocks) = (&self.objects.fright[row], setting.clocks);
        fright.until() > clocks.play && {
            let need = &setting.rules.needs[fright.need as usize];
            let lasts = need.lasts.map_or(0, |lasts| clocks.in_play(lasts.clock, lasts.length));
            fright.until() > clocks.play + lasts / 4 * 3
                && need.on.contains(&stimulus)
                && fright.place(from).distance(from) < need.distance / 4.0
        }
    }

    /// The same for all within `radius` of the place, in any presence, but for the one who caused it.
    pub fn spread_fright(
        &mut self,
        setting: &Setting<'_>,
        cause: (Name, Vec3),
        radius: f32,
        source: ObjectId,
        events: &mut Events,
    ) {
        if setting.rules.needs.iter().any(|need| need.on.contains(&cause.0)) {
            let mut rows = std::mem::take(&mut self.scratch);
            let is_near = |&row: &usize| {
                !self.lifestyle(setting.rules, row).reactions.is_empty()
                    && !self.is_fresh_from(setting, row, cause)
                    && self.position_now(setting, row).distance(cause.1) <= radius
            };
            rows.extend(self.around(cause.1, radius).map(|row| row as u32));
            rows.iter().for_each(|&row| self.objects.prefetch_fright(row as usize));
            rows.retain(|&row| is_near(&(row as usize)));
            for row in rows.drain(..).map(|row| row as usize) {
                if self.id(row) != source {
                    self.frighten(setting, row, cause, events);
                }
            }
            self.scratch = rows;
        }
    }

    /// Where to get to, so as to be `distance` metres `from` a place: of a few spots, the farthest that does not lie past it.
    pub fn refuge(
        &self,
        setting: &Setting<'_>,
        row: usize,
        (from, distance): (Vec3, f32),
        random: &mut Random,
    ) -> Option<Vec3> {
        let (position, traveller) = (self.objects.position(row), self.traveller(setting, row));
        let away = flat_direction(position - from).unwrap_or(self.objects.facing[row]);
        let (left, node) = (distance - flat(position - from).length(), self.objects.journey[row].shore());
        let centre = position + away * left.max(distance / 3.0);
        let spots = [0.3, 0.3, 0.6, 1.0]
            .map(|share| setting.routing.spot_near((&traveller, node), centre, distance * share, random));
        let merit = |spot: &Vec3| spot.distance(from).min(1.2 * distance) - 0.2 * spot.distance(centre);
        let is_away = |spot: &Vec3| (*spot - position).dot(away) > 0.0;
        spots.into_iter().flatten().map(|(spot, _)| spot).filter(is_away).max_by(|a, b| merit(a).total_cmp(&merit(b)))
    }
}
