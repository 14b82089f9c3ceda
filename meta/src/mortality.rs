//! What can befall an object apart from its day: death, a fight out of sight, being far from all viewers, and removal.

use bytemuck::Zeroable;
use populace_core::{EventKind, Events, Name, ObjectId, Reason};

use crate::objects::{family, relation};
use crate::presence::viewer;
use crate::routine::ending;
use crate::spawning::spawner;
use crate::travel::{self, motion, nearby};
use crate::{
    Cells, Cohesion, Eye, Far, ObjectTables, Objects, Phase, Presence, Setting, Spawners, density,
    group, quest, riding,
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
    ending::set_suspended(setting, tables, row, is_dead, events);
    travel::halt(tables.objects, tables.router, row);
    if is_dead {
        events.note_with(EventKind::Died, tables.objects.id(row), killer);
        quest::fail_goals(setting, tables, row, Reason::Died, events);
        riding::leave_family(setting, tables, row, events);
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
    let objects = &mut *tables.objects;
    let Some(other) = nearest_foe(setting, objects, &tables.places.cells, row) else {
        return;
    };
    let own_rate = draw_damage_rate(setting, objects, row);
    let other_rate = draw_damage_rate(setting, objects, other);
    let wins = objects.health[row] * own_rate >= objects.health[other] * other_rate;
    let winner = if wins { row } else { other };
    let loser = if wins { other } else { row };
    let winner_rate = if wins { own_rate } else { other_rate };
    let loser_rate = if wins { other_rate } else { own_rate };
    if winner_rate > 0.0 {
        let health = objects.health[winner];
        let seconds = objects.health[loser] / winner_rate;
        objects.health[winner] = (health - loser_rate * seconds).max(health.min(1.0));
        objects.health[loser] = 0.0;
        let killer = objects.id(winner);
        heed_health(setting, tables, spawners, loser, killer, events);
    }
}

/// The nearest foe that the object in `row` can fight out of sight.
fn nearest_foe(
    setting: &Setting<'_>,
    objects: &Objects,
    cells: &Cells,
    row: usize,
) -> Option<usize> {
    let rules = setting.rules;
    let may_fight = |row: usize| {
        objects.presence[row] == Presence::VIRTUAL
            && objects.decides(row)
            && objects.hibernates[row] == 0
            && !objects.object_type(rules, row).is_mandatory
    };
    if !may_fight(row) {
        return None;
    }
    let own = objects.object_type(rules, row);
    let fits = |&other: &usize| {
        let theirs = objects.object_type(rules, other).faction;
        other != row
            && own.foes.contains(&theirs)
            && may_fight(other)
            && !relation::are_at_peace(objects, own.faction, theirs)
    };
    let range = rules.presence.fight_range.0;
    let can_meet = |other: usize| {
        let there = motion::position_now(setting, objects, other);
        let node = || motion::standing(setting, objects, other).1.shore();
        (there.y - objects.y[row]).abs() < range
            && travel::may_visit(setting, objects, objects.mover(row), node())
    };
    let here = objects.position(row);
    let candidates = density::glance(objects, cells, here, range).filter(fits);
    nearby::nearest(setting, objects, here, [0.0, range], candidates, can_meet)
}

/// The rate at which the object in `row` takes a foe's health in one fight.
fn draw_damage_rate(setting: &Setting<'_>, objects: &mut Objects, row: usize) -> f32 {
    let rate = objects.object_type(setting.rules, row).strength * f32::from(objects.level[row]);
    rate * objects.random[row].between(0.75, 1.25)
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
    let objects = &*tables.objects;
    let far = objects.object_type(setting.rules, row).far;
    if far == Far::Lives && objects.hibernates[row] == 0 {
        return false;
    }
    let range = viewer::far_range(setting, objects.reach[row]);
    let is_wanted = objects.quest[row] != 0
        || objects.is_suspended(row)
        || objects.routine[row].phase == Phase::SENT;
    let is_far = distance
        > range
            * if objects.hibernates[row] == 1 {
                0.9
            } else {
                1.0
            }
        && !is_wanted
        && !viewers.is_empty();
    // Only a spawner could bring an object back, so an object with no spawner hibernates
    // instead.
    let may_vanish =
        far == Far::Vanishes && (objects.spawn_slot[row] != 0 || objects.health[row] == 0.0);
    if !is_far || far == Far::Lives {
        ending::rouse(setting, tables, row, events);
    } else if may_vanish {
        // Near home, the object's spawner would only make it again. A mount goes with its
        // rider.
        let is_at_home = tables.objects.spawn_slot[row] != 0
            && viewer::distance(viewers, tables.objects.home[row]) <= range;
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
        ending::drop_need(setting, tables, row, Reason::Presence, events);
        tables.objects.hibernates[row] = 1;
        events.note(
            EventKind::Hibernated,
            tables.objects.id(row),
            Name::default(),
        );
    }
    false
}

/// Ends all that ties a live object to others, before it is removed.
pub fn detach(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    spawners: &mut Spawners,
    row: usize,
    events: &mut Events,
) {
    quest::fail_goals(setting, tables, row, Reason::Presence, events);
    riding::leave_family(setting, tables, row, events);
    group::leave_group(setting, tables, row, events);
    spawner::note_fate(setting, tables.objects, spawners, row, true);
    spawner::leave_spawn_slot(tables.objects, spawners, row);
}
