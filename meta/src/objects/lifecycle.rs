//! Making and removing dynamic objects.

use glam::Vec3;
use populace_core::{ObjectId, Random};
use populace_nav::Journey;

use crate::objects::label;
use crate::{Cells, ObjectTables, Objects, Setting, Turns, density};

/// Adds a virtual object, unless the population is full.
pub fn create(
    setting: &Setting<'_>,
    objects: &mut Objects,
    cells: &mut Cells,
    turns: &mut Turns,
    kind: u16,
    position: Vec3,
    facing: Vec3,
) -> Option<ObjectId> {
    let id = objects.ids.allocate()?;
    fill_row(setting, objects, turns, id, kind, position, facing);
    density::enter_grid(setting.rules, objects, cells, id.index());
    Some(id)
}

/// Makes the row of `id` that of a new object.
pub(crate) fn fill_row(
    setting: &Setting<'_>,
    objects: &mut Objects,
    turns: &mut Turns,
    id: ObjectId,
    kind: u16,
    position: Vec3,
    facing: Vec3,
) {
    let row = id.index();
    let object_type = &setting.rules.object_types[usize::from(kind)];

    empty_row(objects, turns, row);
    objects.part().set_position(row, position);
    objects.facing[row] = facing;
    objects.kind[row] = kind;
    objects.moved_at[row] = setting.clocks.play;
    objects.health[row] = object_type.health;
    objects.inventory[row] = object_type.inventory;
    objects.journey[row] = Journey::new(
        setting.routing.nearest(object_type.profile, position),
        object_type.profile,
        Random::new(!objects.seed, id.into()).between(-1.0, 1.0),
    );
    objects.home[row] = position;
    objects.level[row] = object_type.level;
    objects.random[row] = Random::new(objects.seed, id.into());
    objects.home_facing[row] = facing.into();
    objects.reach[row] = setting.rules.presence.reach(object_type.size);
    draw_paces(setting, objects, row);
    label::note_labels(setting.rules, objects, row, &object_type.labels);
    for (met_at, &need) in objects.met_at[row]
        .iter_mut()
        .zip(&object_type.schedule.needs)
    {
        let need = &setting.rules.needs[need];
        *met_at = need
            .stamp(setting.clocks)
            .wrapping_sub(objects.random[row].below(need.period() as usize) as u32);
    }
    objects.facts.reset(setting, row, kind);
    turns.book_first(row, setting.clocks.play);
}

/// Gives an object the paces of its type. Each object walks a little faster or slower than
/// others.
pub(crate) fn draw_paces(setting: &Setting<'_>, objects: &mut Objects, row: usize) {
    let object_type = objects.object_type(setting.rules, row);
    objects.paces[row] = [
        object_type.walk_speed * objects.random[row].between(0.9, 1.1),
        object_type.run_speed,
    ];
}

/// Resets `row` to a free row.
pub(crate) fn empty_row(objects: &mut Objects, turns: &mut Turns, row: usize) {
    turns.remove(row);
    objects.zero_row(row);
    objects.x[row] = f32::INFINITY;
    let bits = objects
        .sought
        .get(row / 64)
        .map_or(0, |bits| bits & !(1 << (row % 64)));
    objects.sought.set(row / 64, bits, 0);
    objects.facts.clear(row);
}

/// Removes an object that is detached and is not bulk or real, and frees all that it holds.
pub fn remove(tables: &mut ObjectTables<'_>, id: ObjectId) {
    let objects = &mut *tables.objects;
    let row = objects.ids.release(id).expect("the object is live");
    tables.places.slots.release(&mut objects.routine[row].claim);
    tables.router.cancel(&mut objects.journey[row]);
    objects.given.retain(|given| given.row as usize != row);
    density::leave_grid(objects, &mut tables.places.cells, row);
    empty_row(objects, tables.turns, row);
}
