//! A routine as text.

use std::fmt::{Result, Write};

use populace_core::{Names, seconds};
use populace_nav::Stage;

use crate::routine::urgency;
use crate::{Phase, Population, Setting};

impl Population {
    /// Writes what the object in `row` is doing about its needs, and how urgent each is.
    pub fn explain(&self, setting: &Setting<'_>, names: &Names, row: usize, out: &mut impl Write) -> Result {
        let (routine, kind, clocks) = (self.objects.routine[row], self.objects.kind[row], setting.clocks);
        let need = || names.text(setting.rules.need(kind, routine.need).name);
        let slot = || setting.statics.slots()[routine.slot as usize];
        let place = || setting.statics.key(slot().owner as usize).unwrap_or_default();
        match routine.phase {
            Phase::GOING => {
                let away = slot().position.distance(self.position_now(setting, row));
                writeln!(out, "routine: going to {}, {away:.0} m away, for {}", place(), need())?;
            }
            Phase::USING => {
                let left = clocks.in_play(routine.clock(), routine.until.saturating_sub(clocks.now(routine.clock())));
                writeln!(out, "routine: {} at {}, for {:.0} s more", need(), place(), seconds(left))?;
            }
            _ if self.objects.is_suspended(row) => writeln!(out, "routine: suspended by the host")?,
            _ if self.objects.health[row] == 0.0 => writeln!(out, "routine: dead")?,
            Phase::SENT => writeln!(out, "routine: sent by the host to {:.1}", self.objects.journey[row].goal)?,
            Phase::SUSPENDED => writeln!(out, "routine: set aside")?,
            _ => writeln!(out, "routine: idle, until a need has a free slot in range and in reach")?,
        }
        let (journey, gate) = (&self.objects.journey[row], || {
            &setting.network.ways().gates[self.objects.journey[row].gate() as usize].key
        });
        let profile = names.text(setting.routing.profile(journey.traveller.profile).name);
        match journey.stage {
            Stage::AT_GATE | Stage::TO_PANEL | Stage::CROSSING => {
                writeln!(out, "route ({profile}): crossing {}", gate())?
            }
            Stage::NO_ROUTE => {
                writeln!(out, "route ({profile}): failed to reach {:.1}: {}", journey.goal, journey.reason().name())?
            }
            Stage::HOSTED => writeln!(out, "route ({profile}): the host is taking it to {:.1}", journey.goal)?,
            _ if journey.is_flying() => {
                writeln!(out, "route ({profile}): flying by {:.1} to {:.1}", journey.waypoint, journey.goal)?
            }
            _ if journey.has_route() => {
                writeln!(out, "route ({profile}): by {:.1} to {:.1}", journey.waypoint, journey.goal)?
            }
            _ if journey.is_moving() => writeln!(out, "route ({profile}): waiting for one to {:.1}", journey.goal)?,
            _ => {}
        }
        write!(out, "health: {}", self.objects.health[row])?;
        for (item, count) in self.objects.inventory[row].iter() {
            write!(out, ", {count} {}", names.text(setting.rules.items[usize::from(item)]))?;
        }
        writeln!(out)?;
        for (&need, met_at) in setting.rules.lifestyles[usize::from(kind)].needs.iter().zip(self.objects.met_at[row]) {
            let need = &setting.rules.needs[need];
            write!(out, "need {}: urgency {:.2}", names.text(need.name), urgency(need, met_at, clocks))?;
            if setting.statics.find_label(&need.label).is_none() {
                write!(out, ", but nothing in the level has the label {}", need.label)?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
