//! What can befall an object apart from its day: death, a fight out of sight, and being far from all viewers.

use bytemuck::Zeroable;
use populace_core::{Event, EventKind, Events, Name, ObjectId, Reason};
use populace_nav::Router;

use crate::needs::ending;
use crate::objects::{family, label, relation};
use crate::spawning::{density, spawner};
use crate::travel::motion;
use crate::{
    Cohesion, Eye, Far, Objects, Phase, Places, Presence, Setting, Spawners, Turns, group, quest,
    travel,
};

/// Sets the routine of an object of any presence aside if the object has died, and takes it up
/// again if the object lives. `killer` may be null.
pub fn heed_health(
    setting: &Setting<'_>,
    objects: &mut Objects,
    places: &mut Places,
    router: &mut Router,
    turns: &mut Turns,
    spawners: &mut Spawners,
    row: usize,
    killer: ObjectId,
    events: &mut Events,
) {
    let is_dead = objects.health[row] == 0.0;
    travel::catch_up(setting, objects, row);
    ending::set_suspended(setting, objects, places, router, row, is_dead, events);
    travel::halt(objects, router, row);
    if is_dead {
        events.note_with(EventKind::Died, objects.id(row), killer);
        quest::fail_goals(
            setting,
            objects,
            places,
            router,
            turns,
            row,
            Reason::Died,
            events,
        );
        family::leave_family(setting, objects, places, router, turns, row, events);
        if objects.membership[row].cohesion != Cohesion::LOOSE {
            group::leave_group(setting, objects, places, router, turns, row, events);
        }
        objects.fright[row] = Zeroable::zeroed();
        objects.hibernates[row] = 0;
    }
    objects.control[row].set(crate::Control::FOUND, false);
    spawner::note_fate(setting, objects, spawners, row, is_dead);
    density::enter_grid(setting.rules, objects, &mut places.cells, row);
}

/// Settles a fight between a virtual object and the nearest virtual foe, if one is near. Each takes the other's health
/// at its own rate, give or take a quarter, until one is dead.
pub fn skirmish(
    setting: &Setting<'_>,
    objects: &mut Objects,
    places: &mut Places,
    router: &mut Router,
    turns: &mut Turns,
    spawners: &mut Spawners,
    row: usize,
    events: &mut Events,
) {
    let rules = setting.rules;
    let may_fight = |row: usize| {
        objects.presence[row] == Presence::VIRTUAL
            && objects.decides(row)
            && objects.hibernates[row] == 0
            && !objects.object_type(rules, row).is_mandatory
    };
    let foes = &objects.object_type(rules, row).foes;
    let fits = |&other: &usize| {
        let [own, theirs] = [row, other].map(|row| objects.object_type(rules, row).faction);
        other != row
            && foes.contains(&theirs)
            && may_fight(other)
            && !relation::are_at_peace(objects, own, theirs)
    };
    let can_meet = |other: usize| {
        let there = motion::position_now(setting, objects, other);
        (there.y - objects.y[row]).abs() < rules.presence.fight_range.0
            && travel::may_visit(
                setting,
                objects,
                objects.mover(row),
                motion::standing(setting, objects, other).1.shore(),
            )
    };
    if !may_fight(row) {
        return;
    }
    let here = objects.position(row);
    let range = rules.presence.fight_range.0;
    let candidates = density::glance(objects, &places.cells, here, range).filter(fits);
    let Some(other) = label::nearest(setting, objects, here, [0.0, range], candidates, can_meet)
    else {
        return;
    };
    let sides = [row, other].map(|row| {
        let rate = objects.object_type(rules, row).strength * f32::from(objects.level[row]);
        (
            row,
            objects.health[row],
            rate * objects.random[row].between(0.75, 1.25),
        )
    });
    let [winner, loser] = if sides[0].1 * sides[0].2 >= sides[1].1 * sides[1].2 {
        sides
    } else {
        [sides[1], sides[0]]
    };
    if winner.2 > 0.0 {
        objects.health[winner.0] =
            (winner.1 - loser.2 * (loser.1 / winner.2)).max(winner.1.min(1.0));
        objects.health[loser.0] = 0.0;
        heed_health(
            setting,
            objects,
            places,
            router,
            turns,
            spawners,
            loser.0,
            objects.id(winner.0),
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
    objects: &mut Objects,
    places: &mut Places,
    viewers: &[Eye],
    router: &mut Router,
    turns: &mut Turns,
    row: usize,
    distance: f32,
    events: &mut Events,
) -> bool {
    let far = objects.object_type(setting.rules, row).far;
    if far == Far::Lives && objects.hibernates[row] == 0 {
        return false;
    }
    let range = far_range(setting, objects.reach[row]);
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
        rouse(setting, objects, places, router, turns, row, events);
    } else if may_vanish {
        // Near home, the object's spawner would only make it again. A mount goes with its
        // rider.
        let is_at_home = objects.spawn_slot[row] != 0
            && crate::presence::viewer::distance(viewers, objects.home[row]) <= range;
        let is_needed = objects.is_steed[row] == 1
            || family::kin(objects, row).any(|other| other != objects.riding[row].bond.index());
        return !is_at_home && !is_needed;
    } else if objects.hibernates[row] == 0 && objects.decides(row) && objects.mover(row) == row {
        if objects.membership[row].cohesion == Cohesion::SOFT {
            group::leave_group(setting, objects, places, router, turns, row, events);
        }
        group::rally(setting, objects, places, router, turns, row, events);
        ending::drop_need(
            setting,
            objects,
            places,
            router,
            row,
            Reason::Presence,
            events,
        );
        objects.hibernates[row] = 1;
        events.note(EventKind::Hibernated, objects.id(row), Name::default());
    }
    false
}

/// Wakes an object, if it hibernates.
#[inline]
pub(crate) fn rouse(
    setting: &Setting<'_>,
    objects: &mut Objects,
    places: &mut Places,
    router: &mut Router,
    turns: &mut Turns,
    row: usize,
    events: &mut Events,
) {
    if std::mem::take(&mut objects.hibernates[row]) == 1 {
        events.note(EventKind::Woke, objects.id(row), Name::default());
        ending::rethink(setting, objects, places, router, turns, row, events);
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
