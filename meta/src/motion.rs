//! How virtual and bulk objects move: exactly along their links, at their own pace.

use glam::Vec3;
use populace_core::{Jobs, Parts, Time, flat_direction, nanoseconds, seconds};
use populace_nav::Stage;

use crate::{ObjectsPart, Population, Presence, Setting};

/// Bulk objects in one job.
const GRAIN: usize = 2048;

/// Moves an object on to where it is by now. Returns how long ago it stopped, if it has.
#[inline]
pub(crate) fn catch_up(objects: &mut ObjectsPart<'_>, row: usize, setting: &Setting<'_>) -> Time {
    let elapsed = setting.clocks.play - std::mem::replace(&mut objects.moved_at[row], setting.clocks.play);
    if !objects.journey[row].is_moving() {
        return 0;
    }
    let (from, pace) = (objects.position(row), objects.pace[row]);
    let leg = objects.journey[row].travel(setting.network, &objects.window[row], from, pace * seconds(elapsed));
    objects.set_position(row, leg.position);
    if objects.journey[row].stage == Stage::ARRIVED && objects.routine[row].circuit == 0 {
        objects.facing[row] = setting.statics.slots()[objects.routine[row].slot as usize].facing();
    } else if let Some(heading) = flat_direction(objects.journey[row].waypoint - leg.position) {
        objects.facing[row] = heading;
    }
    if leg.unused > 0.0 { nanoseconds(leg.unused / pace) } else { 0 }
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

    /// The same, with the node to which it has a clear line from there.
    #[inline]
    pub(crate) fn standing(&self, setting: &Setting<'_>, row: usize) -> (Vec3, u32) {
        let (objects, position, mut journey) = (&self.objects, self.objects.position(row), self.objects.journey[row]);
        if objects.presence[row] != Presence::VIRTUAL {
            return (position, journey.node);
        }
        let metres = objects.pace[row] * seconds(setting.clocks.play - objects.moved_at[row]);
        (journey.travel(setting.network, &objects.window[row], position, metres).position, journey.node)
    }
}
