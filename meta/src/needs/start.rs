//! Starting the need that an object has chosen. This claims its slot, so it runs on one thread.

use bytemuck::Zeroable;
use populace_core::{EventKind, Events, Reason};
use populace_nav::Stage;

use crate::needs::choice::Choice;
use crate::needs::{conduct, mood, pursuit, retry};
use crate::objects::label;
use crate::routine::{self, Motive, goal, obstruction};
use crate::{Behaviour, Cohesion, ObjectTables, Phase, Routine, Setting, density, group, quest};

/// Starts an idle object on its `choice`, unless another object has just got there first.
pub fn begin(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    choice: Option<&Choice>,
    events: &mut Events,
) {
    let rules = setting.rules;
    let slots = setting.statics.slots();
    let objects = &mut *tables.objects;
    let before = objects.routine[row];
    // All but a quest's goal waits until it is out of a hazard.
    let must_escape = obstruction::must_escape(setting, objects, row);
    let choice = choice.filter(|choice| choice.motive == Motive::GOAL || !must_escape);
    if choice.is_none_or(|choice| choice.motive <= Motive::MOOD) {
        objects.attended[row] = mood::mood_to_join(rules, objects, &tables.places.ambiences, row)
            .map_or(objects.attended[row], |(ambience, _)| ambience.id as u16);
    }
    let Some(&Choice {
        need: number,
        motive,
        slots: wanted,
        goal,
        target,
    }) = choice
    else {
        tables.objects.routine[row] = before.over(setting.clocks, false);
        obstruction::escape(setting, tables, row);
        return if goal::goals(tables.objects, row).is_empty() {
        } else {
            quest::goal_finds_nothing(setting, tables, row, events)
        };
    };
    let need = &rules.needs[number];
    let is_refusable = motive < Motive::GOAL && target.is_null();
    let is_open = |&&slot: &&u32| {
        tables.places.slots.has_room(slot as usize)
            && (!is_refusable
                || density::has_room(
                    tables.objects,
                    &tables.places.cells,
                    row,
                    slots[slot as usize].position,
                ))
    };
    let slot = wanted
        .choices()
        .iter()
        .find(is_open)
        .map(|&slot| slot as usize);
    if slot.is_none()
        && (!wanted.choices().is_empty()
            || (is_refusable
                && motive != Motive::MOOD
                && !density::has_room(tables.objects, &tables.places.cells, row, goal)))
    {
        return;
    }
    if motive == Motive::OWN
        && group::followed(tables.objects, row).is_some()
        && tables.objects.membership[row].cohesion == Cohesion::SOFT
    {
        group::leave_group(setting, tables, row, events);
    }
    let is_circuit = slot.is_some_and(|slot| setting.statics.next_in_circuit(slot).is_some());
    let routine = &mut tables.objects.routine[row];
    *routine = Routine::zeroed();
    routine.phase = Phase::GOING;
    routine.motive = motive;
    routine.need = number as u16 + 1;
    routine.previous = before.previous;
    if retry::pending(&before).is_some_and(|(need, _)| need == number) {
        routine.has_retried = before.has_retried;
    }
    routine.claim = slot
        .and_then(|slot| tables.places.slots.take(slot))
        .unwrap_or_default();
    routine.target = target;
    routine.roams =
        (is_circuit || matches!(need.behaviour, Behaviour::Wander | Behaviour::Follow)).into();
    routine.hurries = need.runs.into();
    label::note_labels(rules, tables.objects, row, &need.labels);
    routine::tell(
        setting,
        tables.objects,
        row,
        EventKind::NeedChosen,
        Reason::None,
        events,
    );
    if motive == Motive::GOAL {
        goal::goal_finds_something(tables.objects, row);
    } else if motive == Motive::OWN && tables.objects.membership[row].cohesion == Cohesion::SOFT {
        tables.objects.membership[row].place = routine::place(setting, tables.objects, row);
        tables.objects.membership[row].need = number as u16 + 1;
    }
    if target.is_null() {
        density::claim_room(
            tables.objects,
            &mut tables.places.cells,
            row,
            Some(slot.map_or(goal, |slot| slots[slot].position)),
        );
        match slot {
            Some(slot) => pursuit::head_for(setting, tables, row, slot as u32, events),
            None => pursuit::set_off(setting, tables, row, goal, events),
        }
    }
    group::rally(setting, tables, row, events);
    if !target.is_null()
        || motive != Motive::OWN
        || need.together > 0.0
        || tables.objects.journey[row].stage == Stage::ARRIVED
    {
        conduct::advance(setting, tables, row, 0, events);
    }
}
