//! What must hold of the population between two frames.

use populace_core::validity::{Validity, are_tame, ascend, is_point, within};
use populace_core::{Claim, Claims, NONE, ensure};
use populace_nav::{Corridor, Router};

use crate::objects::family;
use crate::routine::{Motive, Stretch, goal};
use crate::spawning::spawner;
use crate::travel::trail;
use crate::{
    Alarms, Cells, Declared, Detail, Eye, Objects, Phase, Presence, Setting, Spawners, Turns, group,
};

/// No object goes at this many metres a second.
const FASTEST: f32 = 1e3;

impl Setting<'_> {
    /// Whether `place` is `NONE`, or the number of a static object.
    pub fn is_place(&self, place: u32) -> bool {
        place == NONE || (place as usize) < self.statics.count()
    }
}

/// Checks all its tables but for the claims on slots, some of which tasks hold.
pub fn validate(
    setting: &Setting<'_>,
    objects: &Objects,
    cells: &Cells,
    viewers: &[Eye],
    router: &Router,
    corridors: &[Corridor],
    turns: &Turns,
    spawners: &Spawners,
    alarms: &Alarms,
) -> Validity {
    let rows = objects.ids.rows();
    ensure! {
        "each object has one row in each column":
            objects.ids.is_valid() && objects.has_rows(rows) && objects.sought.len() == rows.div_ceil(64),
    }
    for row in 0..rows {
        match objects.ids.id(row) {
            Some(id) => within(
                format_args!("object {id}"),
                validate_object(setting, objects, row),
            )?,
            None => within(format_args!("row {row}"), validate_free_row(objects, row))?,
        }
    }
    within("facts", validate_facts(setting, objects))?;
    within("groups", group::validate_groups(setting, objects))?;
    within("parents", family::validate_families(objects))?;
    within("cells", cells.validate(&objects.grid_entry))?;
    within(
        "spawners",
        spawner::validate_spawners(setting, objects, spawners),
    )?;
    within("trails", trail::validate_trails(objects))?;
    within(
        "routes",
        router.validate(
            setting.routing,
            &objects.journey,
            corridors,
            setting.clocks.play,
        ),
    )?;
    validate_lists(setting, objects, viewers, turns, alarms)
}

/// Checks that the slots which are claimed are those of routines, and the `others`.
pub fn validate_slots(
    setting: &Setting<'_>,
    objects: &Objects,
    slots: &Claims,
    others: impl Iterator<Item = Claim>,
) -> Validity {
    let claims = objects
        .routine
        .iter()
        .map(|routine| routine.claim)
        .chain(others);
    within(
        "slots",
        slots.validate(
            Claims::new(setting.statics.slots().iter().map(|_| 1)),
            claims,
        ),
    )
}

fn validate_free_row(objects: &Objects, row: usize) -> Validity {
    ensure! {
        "a free row holds nothing": objects.x[row] == f32::INFINITY && objects.is_blank(row, &["x", "moved_at"]),
    }
    Ok(())
}

fn validate_object(setting: &Setting<'_>, objects: &Objects, row: usize) -> Validity {
    let rules = setting.rules;
    ensure! {
        "it has a type, a presence and a schedule": usize::from(objects.kind[row]) < rules.object_types.len()
            && objects.presence[row] <= Presence::REAL
            && objects.detail[row] <= Detail::High as u8
            && usize::from(objects.schedule[row]) <= rules.schedules.len(),
        "its pose is finite":
            is_point(objects.position(row))
                && is_point(objects.home[row])
                && objects.facing[row].length() < 1.1,
        "it was not moved in the future": objects.moved_at[row] <= setting.clocks.play,
        "its health, paces and range are finite": (0.0..=f32::MAX).contains(&objects.health[row])
            && objects.paces[row].iter().all(|pace| (0.0..=FASTEST).contains(pace))
            && (0.0..=1e10).contains(&objects.reach[row])
            && objects.dodge[row].throttle() >= 0.0,
        "it carries items": objects.inventory[row].is_valid(rules),
        "its fright is a need": (objects.fright[row].need as usize) < rules.needs.len()
            && is_point(objects.fright[row].place(objects.position(row))),
    }
    objects.journey[row].validate(setting.routing, &objects.window[row])?;
    validate_routine(setting, objects, row)
}

fn validate_routine(setting: &Setting<'_>, objects: &Objects, row: usize) -> Validity {
    let routine = &objects.routine[row];
    let slots = setting.statics.slots();
    let owner = |slot: usize| slots.get(slot).map(|slot| slot.owner);
    let heads_for = owner(routine.slot as usize);
    ensure! {
        "its routine has a phase": routine.phase <= Phase::SENT
            && routine.motive <= Motive::FRIGHT
            && routine.stretch <= Stretch::WAITING,
        "it has a need in hand while it goes to one or meets one, and only then":
            usize::from(routine.need) <= setting.rules.needs.len()
                && (routine.need != 0) == matches!(routine.phase, Phase::GOING | Phase::USING),
        "its routine's numbers are finite": is_point(routine.goal)
            && (0.0..=1e11).contains(&routine.length)
            && (0.0..=FASTEST).contains(&routine.pace),
        "it holds a slot only for a need, and heads for one of that object": match routine.claim.thing() {
            Some(held) => routine.need != 0 && heads_for.is_some() && owner(held) == heads_for,
            None => routine.stretch != Stretch::RIDING || heads_for.is_some(),
        },
    }
    Ok(())
}

fn validate_facts(setting: &Setting<'_>, objects: &Objects) -> Validity {
    let rules = setting.rules;
    let rows = objects.ids.rows();
    let is_value = |fact: &Declared, value: f32| value.is_finite() && fact.has(value);
    let is_column = |(number, fact): (usize, &Declared)| {
        let values = objects.facts.own.column(number);
        (values.len(), objects.facts.own_times.column(number).len())
            == (rows, fact.drift.map_or(0, |_| rows))
            && values.iter().all(|&value| is_value(fact, value))
    };
    let is_body = |agent: usize| {
        rules
            .body_facts
            .iter()
            .zip(&objects.facts.body[agent])
            .all(|(fact, it)| is_value(fact, it.value))
    };
    ensure! {
        "each fact has one of its values": rules.own_facts.iter().enumerate().all(is_column)
            && (0..rules.presence.real_cap.into()).all(is_body)
            && rules.world_facts.iter().zip(&*objects.facts.world).all(|(fact, &value)| is_value(fact, value)),
    }
    Ok(())
}

fn validate_lists(
    setting: &Setting<'_>,
    objects: &Objects,
    viewers: &[Eye],
    turns: &Turns,
    alarms: &Alarms,
) -> Validity {
    let is_live = |row: usize| objects.ids.id(row).is_some();
    let is_goal = |goal: &crate::QuestDirective| {
        objects
            .ids
            .row(goal.object)
            .is_some_and(|row| objects.quest[row] != 0)
            && (goal.need as usize) < setting.rules.needs.len()
            && setting.is_place(goal.place)
            && is_point(goal.position)
            && (0.0..=1.0).contains(&goal.left)
    };
    let rows = || objects.ids.iter().map(|id| id.index());
    ensure! {
        "each goal is a need of an object that a quest holds":
            objects.directives.is_sorted_by_key(|goal| goal.object.index()) && objects.directives.iter().all(is_goal),
        "one that works on a goal has one":
            rows().all(|row| objects.routine[row].motive != Motive::GOAL || !goal::goals(objects, row).is_empty()),
        "labels are given to live objects":
            ascend(&objects.given, |given| *given) && objects.given.iter().all(|given| is_live(given.row as usize)),
        "each pair of factions has one relation": ascend(&objects.relations, |relation| relation.pair),
        "viewers are finite":
            viewers.iter().all(|eye| is_point(eye.position) && are_tame(&[eye.facing.x, eye.facing.y, eye.cosine])),
        "each fright that spreads has a place": alarms.spreading.iter().all(|alarm| alarm.is_valid()),
        "only live objects wait for a tick": turns.is_valid(is_live),
        "each virtual object waits for a tick":
            rows().all(|row| objects.presence[row] != Presence::VIRTUAL || turns.has(row)),
    }
    Ok(())
}
