//! A routine as text.

use std::fmt::{Result, Write};

use populace_core::{Names, Time, seconds};
use populace_nav::Stage;

use crate::needs::mood;
use crate::objects::label;
use crate::routine::{self, Motive, Stretch, goal};
use crate::travel::{motion, trail};
use crate::{Cohesion, Objects, Phase, Places, Setting, density, group};

/// Writes what the object in `row` is doing about its needs, and how urgent each is.
pub fn explain(
    setting: &Setting<'_>,
    objects: &Objects,
    places: &Places,
    names: &Names,
    row: usize,
    out: &mut impl Write,
) -> Result {
    let rules = setting.rules;
    let clocks = setting.clocks;
    let routine = objects.routine[row];
    let here = motion::position_now(setting, objects, row);
    let need = routine.need(rules).map_or("", |need| names.text(need.name));
    let place = match setting
        .statics
        .key(routine::place(setting, objects, row) as usize)
    {
        Some(key) => key.to_owned(),
        None if routine.target.is_null() => format!("{:.1}", routine.goal),
        None => format!("object {}", routine.target),
    };
    let why = match routine.motive {
        Motive::GROUP => ", with its leader",
        Motive::MOOD => ", because of the mood",
        Motive::GOAL => ", for its quest",
        Motive::FRIGHT => ", in a fright",
        _ => "",
    };
    match routine.phase {
        Phase::GOING => {
            let how = match routine.stretch {
                Stretch::FETCHING => "; it fetches its mount first",
                Stretch::WAITING => "; it waits for its companion",
                _ => "",
            };
            let goal = routine
                .station()
                .map_or(routine.goal, |slot| setting.statics.slots()[slot].position);
            writeln!(
                out,
                "routine: going to {place}, {:.0} m away, for {need}{why}{how}",
                goal.distance(here)
            )?;
        }
        Phase::USING if let Some(pause) = routine.pause(setting.rules) => {
            let left = routine.look_at.saturating_sub(setting.clocks.play);
            let left = populace_core::seconds(left);
            writeln!(
                out,
                "routine: {need} at {place}; it pauses by the {} for {left:.0} s more{why}",
                pause.label
            )?
        }
        Phase::USING if routine.until == Time::MAX => {
            writeln!(out, "routine: {need} at {place}{why}")?
        }
        Phase::USING => {
            let left = clocks.in_play(
                routine.clock(),
                routine.until.saturating_sub(clocks.now(routine.clock())),
            );
            writeln!(
                out,
                "routine: {need} at {place}, for {:.0} s more{why}",
                seconds(left)
            )?;
        }
        _ if objects.hibernates[row] == 1 => {
            writeln!(out, "routine: hibernating, far from all viewers")?
        }
        Phase::IDLE if objects.is_steed[row] == 1 => writeln!(
            out,
            "routine: waiting for its rider, {}",
            objects.riding[row].bond
        )?,
        _ if objects.is_suspended(row) => writeln!(out, "routine: suspended by the host")?,
        _ if objects.health[row] == 0.0 => writeln!(out, "routine: dead")?,
        Phase::SENT => writeln!(
            out,
            "routine: sent by the host to {:.1}",
            objects.journey[row].goal
        )?,
        _ if objects.mover(row) != row => writeln!(
            out,
            "routine: carried along by {}",
            objects.id(objects.mover(row))
        )?,
        Phase::SUSPENDED => writeln!(out, "routine: set aside")?,
        _ if objects.journey[row].is_under_way() => {
            writeln!(out, "routine: getting out of a hazard or a prop")?
        }
        _ => writeln!(
            out,
            "routine: idle, until a need has a free target in range and in reach, with room there"
        )?,
    }
    let journey = &objects.journey[row];
    let gate = || &setting.network.ways().gates[objects.journey[row].gate() as usize].key;
    let profile = names.text(setting.routing.profile(journey.traveller.profile).name);
    match journey.stage {
        Stage::AT_GATE | Stage::TO_PANEL | Stage::CROSSING => {
            writeln!(out, "route ({profile}): crossing {}", gate())?
        }
        Stage::NO_ROUTE => writeln!(
            out,
            "route ({profile}): failed to reach {:.1}: {}",
            journey.goal,
            journey.reason().name()
        )?,
        Stage::HOSTED => writeln!(
            out,
            "route ({profile}): the host is taking it to {:.1}",
            journey.goal
        )?,
        _ if journey.is_flying() => writeln!(
            out,
            "route ({profile}): flying by {:.1} to {:.1}",
            journey.waypoint, journey.goal
        )?,
        _ if journey.has_route() => writeln!(
            out,
            "route ({profile}): by {:.1} to {:.1}",
            journey.waypoint, journey.goal
        )?,
        _ if journey.is_moving() => writeln!(
            out,
            "route ({profile}): waiting for one to {:.1}",
            journey.goal
        )?,
        _ => {}
    }
    explain_references(setting, objects, places, names, row, out)?;
    write!(
        out,
        "health: {}",
        (objects.health[row] * 10.0).round() / 10.0
    )?;
    for (item, count) in objects.inventory[row].iter() {
        write!(
            out,
            ", {count} {}",
            names.text(setting.rules.items[usize::from(item)])
        )?;
    }
    writeln!(out)?;
    let schedule = routine::schedule(rules, objects, row);
    let listed: Vec<_> = schedule
        .ranked(&rules.needs, &objects.met_at[row], clocks)
        .collect();
    for (&number, met_at) in schedule.needs.iter().zip(objects.met_at[row]) {
        let need = &rules.needs[number];
        write!(
            out,
            "need {}: urgency {:.2}",
            names.text(need.name),
            need.urgency(met_at, clocks)
        )?;
        if !listed.contains(&number) {
            write!(
                out,
                ", but the schedule {} leaves it out at this hour",
                names.text(schedule.name)
            )?;
        } else if !need.label.is_empty() && setting.statics.find_label(&need.label).is_none() {
            write!(
                out,
                ", but nothing in the level has the label {}",
                need.label
            )?;
        } else if let Some(label) = setting.statics.find_label(&need.label) {
            let centre = if need.is_around_home {
                objects.home[row]
            } else {
                motion::position_now(setting, objects, row)
            };
            let mut slots = setting.statics.labelled(label).nearest::<1>(
                setting.simd,
                populace_core::flat(centre),
                need.range,
                |_| true,
            );
            if slots.next().is_none() {
                write!(
                    out,
                    ", but no {} is {} to {} m away",
                    need.label, need.range[0], need.range[1]
                )?;
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

/// Writes a line for each thing that bears on it: its parent, group, quest, labels, trail, mood and cell.
fn explain_references(
    setting: &Setting<'_>,
    objects: &Objects,
    places: &Places,
    names: &Names,
    row: usize,
    out: &mut impl Write,
) -> Result {
    let rules = setting.rules;
    let here = motion::position_now(setting, objects, row);
    if !objects.riding[row].parent.is_null() {
        writeln!(
            out,
            "{}: {}",
            if objects.drives(row) {
                "drives"
            } else {
                "rides on"
            },
            objects.riding[row].parent
        )?;
    }
    if !objects.leader[row].is_null() {
        let kind = match objects.membership[row].cohesion {
            Cohesion::HARD => "hard ",
            Cohesion::SOFT => "soft ",
            _ => "",
        };
        writeln!(
            out,
            "{kind}group of {}, led by {}",
            group::group_mates(objects, row).count() + 1,
            objects.leader[row]
        )?;
    }
    if objects.quest[row] != 0 {
        let goals: Vec<_> = goal::goals(objects, row)
            .iter()
            .map(|goal| names.text(rules.needs[goal.need as usize].name))
            .collect();
        writeln!(
            out,
            "quest {}: goals [{}]",
            objects.quest[row],
            goals.join(", ")
        )?;
    }
    let labels: Vec<_> = label::labels(rules, objects, row)
        .map(|label| names.text(label))
        .collect();
    if !labels.is_empty() {
        writeln!(out, "labels: {}", labels.join(", "))?;
    }
    if trail::has_strayed(objects, row) {
        writeln!(
            out,
            "trail: {} corners back to {:.1}",
            objects.stray[row].crumbs,
            trail::foothold(objects, row)
        )?;
    }
    if let Some(ambience) = mood::mood_at(rules, objects, &places.ambiences, row, here) {
        writeln!(out, "mood: {}", names.text(rules.moods[ambience.mood].name))?;
    }
    match density::density(&places.cells, here) {
        [crowd, cap] if crowd >= cap => {
            writeln!(
                out,
                "density: {crowd} are in or heading for this cell, which takes {cap}"
            )
        }
        _ => Ok(()),
    }
}
