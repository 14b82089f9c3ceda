//! `pop_level_builder` and `pop_level`.

pub mod authoring;
#[cfg(feature = "bake")]
pub mod bake;
pub mod furnishing;

use std::ffi::{c_char, c_void};

use populace::{Level, LevelBuilder, NewStatic};

use crate::ffi::pointer::{
    borrow, borrow_mut, bytes, destroy, growing, handle, optional_out, out, pop_bool, pop_bytes,
    pop_column, read_sized, sized_out, text,
};
use crate::ffi::status::{Failure, guard, pop_status};
use crate::host::{pop_host, pop_progress_fn, progress, read_host};

/// Gathers the parts of a level, which are checked when it is built. It may also be a piece or a template.
/// Use it from one thread at a time. A link longer than 25 m is cut by more nodes.
pub struct pop_level_builder(pub(crate) LevelBuilder);

/// A network, static objects, covers, and tiles of navmesh, sight and positions. It never changes, and worlds can share
/// it.
pub struct pop_level(pub(crate) Level);

/// Something that NPCs use to meet a need, such as a bed, a stall or a patrol route.
#[repr(C)]
pub struct pop_new_static {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// Whether each user walks from slot to slot in a loop, instead of staying in one.
    pub circuit: pop_bool,
    /// A name or a GUID that no other has. Saves know the object by it.
    pub key: *const c_char,
    /// How many labels it has. A need is met at any object that has its label.
    pub label_count: usize,
    /// A `const char *` for each.
    pub labels: pop_column,
    /// How many slots it has, each with room for one user.
    pub slot_count: usize,
    /// Three floats for each. The line to the nearest node must be clear, unless the slot has entry points.
    pub slot_positions: pop_column,
    /// Three floats for each.
    pub slot_facings: pop_column,
    /// How many entry points its slots have. A user walks to the nearest, and its action takes it into the slot.
    pub entry_count: usize,
    /// A `uint32_t` for each: the number of its slot.
    pub entry_slots: pop_column,
    /// Three floats for each. The line to the nearest node must be clear.
    pub entry_positions: pop_column,
    /// Its type, for you to tell it by. With null, that is its first label.
    pub type_name: *const c_char,
}
growing!(pop_new_static, type_name: *const c_char);

pub(crate) unsafe fn read_static(object: *const pop_new_static) -> Result<NewStatic, Failure> {
    let given = read_sized(object)?;
    let mut object = NewStatic::new(text(given.key, "pop_new_static.key")?).type_name(
        crate::ffi::pointer::optional_text(given.type_name, "pop_new_static.type_name")?,
    );
    for label in given
        .labels
        .read(given.label_count, "pop_new_static.labels")?
    {
        object = object.label(text(label, "pop_new_static.labels")?);
    }
    let slots = given
        .entry_slots
        .read::<u32>(given.entry_count, "pop_new_static.entry_slots")?;
    let entries: Vec<_> = slots
        .zip(
            given
                .entry_positions
                .read(given.entry_count, "pop_new_static.entry_positions")?,
        )
        .collect();
    if let Some((slot, _)) = entries
        .iter()
        .find(|(slot, _)| *slot as usize >= given.slot_count)
    {
        return Err(Failure::invalid(
            "pop_new_static.entry_slots",
            format!("there is no slot {slot}"),
        ));
    }
    let positions = given
        .slot_positions
        .read(given.slot_count, "pop_new_static.slot_positions")?;
    for ((position, facing), slot) in positions
        .zip(
            given
                .slot_facings
                .read(given.slot_count, "pop_new_static.slot_facings")?,
        )
        .zip(0..)
    {
        let own = entries.iter().filter(|entry| entry.0 == slot);
        object = own.fold(object.slot(position, facing), |object, entry| {
            object.entry(entry.1)
        });
    }
    Ok(if given.circuit != 0 {
        object.circuit()
    } else {
        object
    })
}

/// Makes a builder with nothing in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_create(
    builder: *mut *mut pop_level_builder,
) -> pop_status {
    guard(|| {
        out(builder, "builder")
            .map(|builder| _ = builder.write(handle(pop_level_builder(LevelBuilder::new()))))
    })
}

/// Destroys `builder`, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_destroy(builder: *mut pop_level_builder) -> pop_status {
    destroy(builder)
}

/// Adds nodes to the network, with three floats for each. Nodes are numbered from 0, in the order of their adding.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_add_nodes(
    builder: *mut pop_level_builder,
    count: usize,
    positions: pop_column,
) -> pop_status {
    guard(|| {
        let builder = &mut borrow_mut(builder, "builder")?.0;
        positions
            .read(count, "positions")?
            .for_each(|position| _ = builder.add_node(position));
        Ok(())
    })
}

/// Says that one can walk straight between pairs of nodes, with a `uint32_t` for each end. The links have the
/// property "ground" and no width.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_add_links(
    builder: *mut pop_level_builder,
    count: usize,
    from: pop_column,
    to: pop_column,
    one_way: pop_bool,
) -> pop_status {
    guard(|| {
        let builder = &mut borrow_mut(builder, "builder")?.0;
        let add = if one_way != 0 {
            LevelBuilder::add_one_way_link
        } else {
            LevelBuilder::add_link
        };
        from.read(count, "from")?
            .zip(to.read(count, "to")?)
            .for_each(|(from, to)| add(builder, from, to));
        Ok(())
    })
}

/// Adds a static object. `place`, which may be null, gets the number by which events and commands refer to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_add_static(
    builder: *mut pop_level_builder,
    object: *const pop_new_static,
    place: *mut u32,
) -> pop_status {
    guard(|| {
        optional_out(place, "place")?(
            borrow_mut(builder, "builder")?
                .0
                .add_static(read_static(object)?),
        );
        Ok(())
    })
}

/// Adds covers, with three floats for where to stand, and three for the direction of what one stands behind. They
/// are of normal height, and can be fired over. Each must be on the navmesh, or else have a clear line to its nearest node.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_add_covers(
    builder: *mut pop_level_builder,
    count: usize,
    positions: pop_column,
    facings: pop_column,
) -> pop_status {
    guard(|| {
        let builder = &mut borrow_mut(builder, "builder")?.0;
        let covers = positions
            .read(count, "positions")?
            .zip(facings.read(count, "facings")?);
        covers.for_each(|(position, facing)| builder.add_cover(position, facing));
        Ok(())
    })
}

/// Checks the parts in `builder`, and builds a level from them. Half a million nodes take a few seconds. `host` and
/// `on_progress` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_builder_build(
    builder: *const pop_level_builder,
    host: *const pop_host,
    on_progress: pop_progress_fn,
    user: *mut c_void,
    level: *mut *mut pop_level,
) -> pop_status {
    guard(|| {
        let level = out(level, "level")?;
        let parts = &borrow(builder, "builder")?.0;
        level.write(handle(pop_level(
            parts.build(&read_host(host)?, progress(on_progress, user))?,
        )));
        Ok(())
    })
}

/// Reads what `pop_level_to_bytes` gave, on any platform and in any space. The hierarchy is not built again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_from_bytes(
    data: *const c_void,
    length: usize,
    level: *mut *mut pop_level,
) -> pop_status {
    guard(|| {
        out(level, "level")?.write(handle(pop_level(Level::from_bytes(bytes(
            data, length, "data",
        )?)?)));
        Ok(())
    })
}

/// The level as a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_to_bytes(
    level: *const pop_level,
    file: *mut pop_bytes,
) -> pop_status {
    guard(|| {
        out(file, "file")?.write(pop_bytes::of(borrow(level, "level")?.0.to_bytes()));
        Ok(())
    })
}

/// Destroys `level`, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_destroy(level: *mut pop_level) -> pop_status {
    destroy(level)
}

/// How much a level has.
#[repr(C)]
pub struct pop_level_counts {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// Nodes.
    pub nodes: u32,
    /// Links. One that runs both ways counts once.
    pub links: u32,
    /// Static objects.
    pub statics: u32,
    /// Tiles of navmesh, sight and positions.
    pub tiles: u32,
}
growing!(pop_level_counts, tiles: u32);

/// Counts the parts of a level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_level_count(
    level: *const pop_level,
    counts: *mut pop_level_counts,
) -> pop_status {
    guard(|| {
        let level = &borrow(level, "level")?.0;
        let [nodes, links, statics, tiles] =
            [level.nodes(), level.links(), level.statics(), level.tiles()]
                .map(|count| count as u32);
        sized_out(counts)?(pop_level_counts {
            struct_size: 0,
            nodes,
            links,
            statics,
            tiles,
        });
        Ok(())
    })
}
