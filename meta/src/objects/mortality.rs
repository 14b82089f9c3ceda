//! What can befall an object apart from its day: death, a fight out of sight, and being far from all viewers.

use bytemuck::Zeroable;
use populace_core::{Event, EventKind, Events, Name, ObjectId, Reason};

use crate::needs::ending;
use crate::objects::{family, label, relation};
use crate::spawning::{density, spawner};
use crate::travel::motion;
use crate::{
    Cohesion, Eye, Far, ObjectTables, Objects, Phase, Presence, Setting, Spawners, group, quest,
    travel,
};

/// Sets the routine of an object of any presence aside if the object has died, and takes it up
/// again if the object lives. `killer` may be null.
pub fn heed_health(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,

    spawners: &mut Spawners,
    row: usize,
    killer: ObjectId,
    events: &mut Events,
) {
    let is_dead = tables.objects.health[row] == 0.0;
    travel::catch_up(setting, tables.objects, row);
    ending::set_suspended(
        setting,
        tables.objects,
        tables.places,
        tables.router,
        row,
        is_dead,
        events,
    );
    travel::halt(tables.objects, tables.router, row);
    if is_dead {
        events.note_with(EventKind::Died, tables.objects.id(row), killer);
        quest::fail_goals(setting, tables, row, Reason::Died, events);
        family::leave_family(setting, tables, row, events);
        if tables.objects.membership[row].cohesion != Cohesion::LOOSE {
            group::leave_group(setting, tables, row, events);
        }
        tables.objects.fright[row] = Zeroable::zeroed();
        tables.objects.hibernates[row] = 0;
    }
    tables.objects.control[row].set(crate::Control::FOUND, false);
    spawner::note_fate(setting, tables.objects, spawners, row, is_dead);
    density::enter_grid(setting.rules, tables.objects, &mut tables.places.cells, row);
}

/// Settles a fight between a virtual object and the nearest virtual foe, if one is near. Each takes the other's health
/// at its own rate, give or take a quarter, until one is dead.
pub fn skirmish(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,

    spawners: &mut Spawners,
    row: usize,
    events: &mut Events,
) {
    let rules = setting.rules;
    let may_fight = |row: usize| {
        tables.objects.presence[row] == Presence::VIRTUAL
            && tables.objects.decides(row)
            && tables.objects.hibernates[row] == 0
            && !tables.objects.object_type(rules, row).is_mandatory
    };
    let foes = &tables.objects.object_type(rules, row).foes;
    let fits = |&other: &usize| {
        let [own, theirs] = [row, other].map(|row| tables.objects.object_type(rules, row).faction);
        other != row
            && foes.contains(&theirs)
            && may_fight(other)
            && !relation::are_at_peace(tables.objects, own, theirs)
    };
    let can_meet = |other: usize| {
        let there = motion::position_now(setting, tables.objects, other);
        (there.y - tables.objects.y[row]).abs() < rules.presence.fight_range.0
            && travel::may_visit(
                setting,
                tables.objects,
                tables.objects.mover(row),
                motion::standing(setting, tables.objects, other).1.shore(),
            )
    };
    if !may_fight(row) {
        return;
    }
    let here = tables.objects.position(row);
    let range = rules.presence.fight_range.0;
    let candidates =
        density::glance(tables.objects, &tables.places.cells, here, range).filter(fits);
    let Some(other) = label::nearest(
        setting,
        tables.objects,
        here,
        [0.0, range],
        candidates,
        can_meet,
    ) else {
        return;
    };
    let sides = [row, other].map(|row| {
        let rate =
            tables.objects.object_type(rules, row).strength * f32::from(tables.objects.level[row]);
        (
            row,
            tables.objects.health[row],
            rate * tables.objects.random[row].between(0.75, 1.25),
        )
    });
    let [winner, loser] = if sides[0].1 * sides[0].2 >= sides[1].1 * sides[1].2 {
        sides
    } else {
        [sides[1], sides[0]]
    };
    if winner.2 > 0.0 {
        tables.objects.health[winner.0] =
            (winner.1 - loser.2 * (loser.1 / winner.2)).max(winner.1.min(1.0));
        tables.objects.health[loser.0] = 0.0;
        heed_health(
            setting,
            tables,
            spawners,
            loser.0,
            tables.objects.id(winner.0),
            events,
        );
    }
}

/// The metres from all viewers beyond which an object is far. `reach` is the square of its bulk
/// range.
#[inline]
pub(crate) fn far_range(setting: &Setting<'_>, reach: f32) -> f32 {
    setting.rules.presence.far_range.0.max(1.5 * reach.sqrt())
}

/// Hibernates or wakes a virtual object that is this many metres from the nearest viewer, as
/// its type says. Returns true if it is to vanish instead.
#[inline]
pub fn heed_distance(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,

    viewers: &[Eye],

    row: usize,
    distance: f32,
    events: &mut Events,
) -> bool {
    let far = tables.objects.object_type(setting.rules, row).far;
    if far == Far::Lives && tables.objects.hibernates[row] == 0 {
        return false;
    }
    let range = far_range(setting, tables.objects.reach[row]);
    let is_wanted = tables.objects.quest[row] != 0
        || tables.objects.is_suspended(row)
        || tables.objects.routine[row].phase == Phase::SENT;
    let is_far = distance
        > range
            * if tables.objects.hibernates[row] == 1 {
                0.9
            } else {
                1.0
            }
        && !is_wanted
        && !viewers.is_empty();
    // Only a spawner could bring an object back, so an object with no spawner hibernates
    // instead.
    let may_vanish = far == Far::Vanishes
        && (tables.objects.spawn_slot[row] != 0 || tables.objects.health[row] == 0.0);
    if !is_far || far == Far::Lives {
        rouse(setting, tables, row, events);
    } else if may_vanish {
        // Near home, the object's spawner would only make it again. A mount goes with its
        // rider.
        let is_at_home = tables.objects.spawn_slot[row] != 0
            && crate::presence::viewer::distance(viewers, tables.objects.home[row]) <= range;
        let is_needed = tables.objects.is_steed[row] == 1
            || family::kin(tables.objects, row)
                .any(|other| other != tables.objects.riding[row].bond.index());
        return !is_at_home && !is_needed;
    } else if tables.objects.hibernates[row] == 0
        && tables.objects.decides(row)
        && tables.objects.mover(row) == row
    {
        if tables.objects.membership[row].cohesion == Cohesion::SOFT {
            group::leave_group(setting, tables, row, events);
        }
        group::rally(setting, tables, row, events);
        ending::drop_need(
            setting,
            tables.objects,
            tables.places,
            tables.router,
            row,
            Reason::Presence,
            events,
        );
        tables.objects.hibernates[row] = 1;
        events.note(
            EventKind::Hibernated,
            tables.objects.id(row),
            Name::default(),
        );
    }
    false
}

/// Wakes an object, if it hibernates.
#[inline]
pub(crate) fn rouse(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,

    row: usize,
    events: &mut Events,
) {
    if std::mem::take(&mut tables.objects.hibernates[row]) == 1 {
        events.note(EventKind::Woke, tables.objects.id(row), Name::default());
        ending::rethink(setting, tables, row, events);
    }
}

/// Lists a virtual object for the engine to remove. Returns false if the list has no room.
pub(crate) fn doom(objects: &mut Objects, row: usize, events: &mut Events) -> bool {
    let id = objects.id(row);
    let has_room = objects.doomed.len() < objects.doomed.capacity();
    if has_room && !objects.doomed.contains(&id) {
        events.push(quest::signed(
            objects,
            Event::new(EventKind::Removed, id, Name::default(), Default::default()),
        ));
        objects.doomed.push(id);
    }
    has_room
}
