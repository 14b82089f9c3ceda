//! How virtual and bulk objects move: exactly along their links, at their own pace.

use glam::Vec3;
use populace_core::{Jobs, Parts, Time, flat_direction, nanoseconds, seconds};
use populace_nav::{Journey, Stage};

use crate::{ObjectsPart, Population, Presence, Routine, Setting};

/// Bulk objects in one job.
const GRAIN: usize = 2048;

/// Metres a second for an object with this `pace`.
#[inline]
fn speed(setting: &Setting<'_>, kind: u16, routine: &Routine, pace: f32) -> f32 {
    if routine.runs() { setting.rules.lifestyles[usize::from(kind)].run_speed } else { pace }
}

/// Moves an object on to where it is by now. Returns how long ago it arrived, if it has. A virtual one that has come to
/// the end of the route that it holds keeps the time that is left, up to a period, so that it is no slower for being unseen.
#[inline]
pub(crate) fn catch_up(objects: &mut ObjectsPart<'_>, row: usize, setting: &Setting<'_>) -> Time {
    let elapsed = setting.clocks.play - std::mem::replace(&mut objects.moved_at[row], setting.clocks.play);
    if !objects.journey[row].is_moving() {
        return 0;
    }
    let (from, routine) = (objects.position(row), objects.routine[row]);
    let (pace, had_route) =
        (speed(setting, objects.kind[row], &routine, objects.pace[row]), objects.journey[row].has_route());
    let leg = objects.journey[row].travel(setting.routing, &objects.window[row], from, pace, seconds(elapsed));
    objects.set_position(row, leg.position);
    if objects.journey[row].stage == Stage::ARRIVED && routine.circuit == 0 && routine.claim.thing().is_some() {
        objects.facing[row] = setting.statics.slots()[routine.slot as usize].facing();
    } else if let Some(heading) = flat_direction(objects.journey[row].waypoint - leg.position) {
        objects.facing[row] = heading;
    }
    let unused = nanoseconds(leg.unused).min(elapsed);
    if had_route && objects.journey[row].is_moving() && objects.presence[row] == Presence::VIRTUAL {
        objects.moved_at[row] -= unused.min(setting.rules.presence.far_period.0);
    }
    unused
}

impl Population {
    /// Moves the bulk objects, whose `rows` ascend, and wakes those that have something to decide. `due` is scratch
    /// memory with a place for each.
    pub fn move_bulk(&mut self, setting: &Setting<'_>, rows: &[u32], due: &mut [bool], jobs: &mut Jobs) {
        let runs = self.objects.part().deal(rows, GRAIN).zip(due.chunks_mut(GRAIN));
        jobs.for_each(c"bulk motion", runs, |((rows, mut objects), due), _| {
            for (&row, due) in rows.iter().zip(due) {
                let row = row as usize;
                catch_up(&mut objects, row, setting);
                *due = objects.routine[row].is_due(&objects.journey[row], setting.clocks);
            }
        });
        for (&row, _) in rows.iter().zip(due).filter(|(_, due)| **due) {
            self.schedule.wake(row as usize, setting.clocks.play);
        }
    }

    /// Where an object is now, even if it is virtual and was last ticked long ago.
    pub fn position_now(&self, setting: &Setting<'_>, row: usize) -> Vec3 {
        self.standing(setting, row).0
    }

    /// The same, with its journey as of then.
    #[inline]
    pub fn standing(&self, setting: &Setting<'_>, row: usize) -> (Vec3, Journey) {
        let (objects, position, mut journey) = (&self.objects, self.objects.position(row), self.objects.journey[row]);
        if objects.presence[row] != Presence::VIRTUAL {
            return (position, journey);
        }
        let elapsed = seconds(setting.clocks.play - objects.moved_at[row]);
        (
            journey
                .travel(setting.routing, &objects.window[row], position, self.own_speed(setting, row), elapsed)
                .position,
            journey,
        )
    }

    /// Metres a second at which an object goes when it moves, unless its profile says otherwise.
    #[inline]
    pub fn own_speed(&self, setting: &Setting<'_>, row: usize) -> f32 {
        speed(setting, self.objects.kind[row], &self.objects.routine[row], self.objects.pace[row])
    }
}
