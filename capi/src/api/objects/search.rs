//! Finding dynamic objects at any distance, and their labels and belongings.

use std::ffi::c_char;

use populace::ObjectFilter;

use crate::api::objects::change::pop_object_id;
use crate::content::pop_name;
use crate::ffi::pointer::{growing, list_out, optional_text, out, pop_bool, read_sized, vector};
use crate::ffi::status::{Failure, pop_status};
use crate::world::{change, pop_world, read};

/// Which objects to find. The default is every living object.
#[repr(C)]
pub struct pop_object_filter {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// A label that they have, or zero.
    pub label: pop_name,
    /// Their type, or zero.
    pub type_name: pop_name,
    /// Their faction, or zero.
    pub faction: pop_name,
    /// The key of the spawner that has made them, or null.
    pub spawner: *const c_char,
    /// A place.
    pub centre: [f32; 3],
    /// The most distance from that on the map, which may be infinite. With zero, the place does not count.
    pub radius: f32,
    /// Whether the dead count too.
    pub with_dead: pop_bool,
}
growing!(pop_object_filter, with_dead: pop_bool);

pub(crate) unsafe fn read_filter<'a>(
    filter: *const pop_object_filter,
) -> Result<ObjectFilter<'a>, Failure> {
    let given = read_sized(filter)?;
    let mut ours = ObjectFilter::default();
    [ours.label, ours.type_name, ours.faction] =
        [given.label, given.type_name, given.faction].map(Into::into);
    ours.spawner = Some(optional_text(given.spawner, "pop_object_filter.spawner")?)
        .filter(|key| !key.is_empty());
    ours.centre = given.centre;
    ours.radius = given.radius;
    ours.with_dead = given.with_dead != 0;
    Ok(ours)
}

/// `count` gets the number of objects of any presence that fit, by where they are in this frame. `objects` gets up to
/// `capacity` of them, the nearest first, and may be null if that is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_find_objects(
    world: *const pop_world,
    filter: *const pop_object_filter,
    objects: *mut pop_object_id,
    capacity: usize,
    count: *mut usize,
) -> pop_status {
    read(world, |world| {
        list_out(objects, capacity, count)?(
            world
                .find_objects(&read_filter(filter)?)?
                .into_iter()
                .map(u64::from),
        );
        Ok(())
    })
}

/// `count` gets the number of labels that an object has: from its type, from its need and from you. `labels` gets up to
/// `capacity` of them, and may be null if that is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_labels(
    world: *const pop_world,
    object: pop_object_id,
    labels: *mut pop_name,
    capacity: usize,
    count: *mut usize,
) -> pop_status {
    read(world, |world| {
        list_out(labels, capacity, count)?(
            world
                .labels(object.into())?
                .into_iter()
                .map(|label| label.into()),
        );
        Ok(())
    })
}

/// Gives an object a label that content has, or takes away one that was given so. This may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_set_label(
    world: *mut pop_world,
    object: pop_object_id,
    label: pop_name,
    has: pop_bool,
) -> pop_status {
    change(world, |world| {
        Ok(world.set_label(object.into(), label.into(), has != 0)?)
    })
}

/// Some of one item.
#[repr(C)]
pub struct pop_item {
    /// Its name in content.
    pub name: pop_name,
    /// How many.
    pub count: u32,
}

/// `count` gets the number of kinds of item that an object has. `items` gets up to `capacity` of them, and may be null if
/// that is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_inventory(
    world: *const pop_world,
    object: pop_object_id,
    items: *mut pop_item,
    capacity: usize,
    count: *mut usize,
) -> pop_status {
    read(world, |world| {
        list_out(items, capacity, count)?(world.inventory(object.into())?.map(|(name, count)| {
            pop_item {
                name: name.into(),
                count,
            }
        }));
        Ok(())
    })
}

/// How many objects are in or heading for the cell or the interior at `position`, and how many may be.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_density(
    world: *const pop_world,
    position: *const f32,
    count: *mut u32,
    cap: *mut u32,
) -> pop_status {
    read(world, |world| {
        let places = [out(count, "count")?, out(cap, "cap")?];
        let density = world.density(vector(position, "position")?)?;
        places
            .into_iter()
            .zip([density.count, density.cap])
            .for_each(|(place, number)| _ = place.write(number));
        Ok(())
    })
}
