//! Saving and loading.

use std::ffi::{CString, c_char, c_void};

use populace::{Adjustment, AdjustmentKind, Command};

use crate::api::objects::change::pop_object_id;
use crate::ffi::pointer::{bytes, c_text, growing, out, pop_array, pop_bool, pop_bytes, sized_out};
use crate::ffi::status::{guard, pop_status};
use crate::frame::output::same_values;
use crate::world::{hold, pop_world, read};

/// The kinds of `pop_adjustment`.
#[repr(u32)]
pub enum pop_adjustment_kind {
    /// The object is gone, because content no longer has its type, `name`.
    POP_ADJUSTMENT_REMOVED = 0,
    /// The object was moved: with the static object `name` that it was using, or, if `name` is empty, to the nearest
    /// node, because the one that it stood by is gone.
    POP_ADJUSTMENT_MOVED = 1,
    /// The object dropped the need in hand, because `name`, that need or the static object, is gone or no longer fits.
    POP_ADJUSTMENT_NEED_DROPPED = 2,
    /// The object, or the world if that is zero, lost its value of the fact, the item, the option or the profile `name`.
    POP_ADJUSTMENT_VALUE_LOST = 3,
    /// The object was real, and its tree starts afresh. After a load it will be spawned again, unless
    /// `pop_object.own_body` is set.
    POP_ADJUSTMENT_RESTARTED = 4,
    /// You wanted the object real, but `presence.real_cap` has no room for that.
    POP_ADJUSTMENT_NOT_KEPT = 5,
    /// The static object `name` had been added to the running world. The level now has that key, and its own is used.
    POP_ADJUSTMENT_STATIC_REPLACED = 6,
    /// The level no longer has the gate `name`, whose state had been changed; or, if `name` is empty, a link that had been
    /// closed.
    POP_ADJUSTMENT_CHANGE_LOST = 7,
}
same_values!(pop_adjustment_kind, AdjustmentKind: POP_ADJUSTMENT_REMOVED = Removed, POP_ADJUSTMENT_MOVED = Moved,
    POP_ADJUSTMENT_NEED_DROPPED = NeedDropped, POP_ADJUSTMENT_VALUE_LOST = ValueLost,
    POP_ADJUSTMENT_RESTARTED = Restarted, POP_ADJUSTMENT_NOT_KEPT = NotKept,
    POP_ADJUSTMENT_STATIC_REPLACED = StaticReplaced, POP_ADJUSTMENT_CHANGE_LOST = ChangeLost);

/// Something that a load could not keep as it was.
#[repr(C)]
pub struct pop_adjustment {
    /// To whom it happened, or zero.
    pub object: pop_object_id,
    /// That object's user data.
    pub user_data: u64,
    /// A `pop_adjustment_kind`.
    pub kind: u32,
    /// The name or the key that its kind speaks of.
    pub name: *const c_char,
    /// All of that, for a person.
    pub message: *const c_char,
}

/// What came of a load. Its rows last until the world's next load, reload or swap, or its end.
#[repr(C)]
pub struct pop_loaded {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// Whether the save had the same level, content and release. The world then goes on from where it was.
    /// Otherwise its objects were carried over by name and by key, and none is real until the next frame.
    pub exact: pop_bool,
    /// Of `pop_command`: what you must do before the next frame, if you have cleared your scene. They spawn each body
    /// that Populace had you spawn, and start each action under way. A spawn whose `id` is zero takes no outcome.
    pub commands: pop_array,
    /// Of `pop_adjustment`: what had to be reset, moved or dropped.
    pub adjustments: pop_array,
    /// Of `uint32_t`: the tiles that were in memory, if you stream those. To go on exactly, add them before the next frame.
    pub tiles: pop_array,
    /// Of `pop_object_id`: those whose bodies you brought, such as players. No command brings those back.
    pub own_bodies: pop_array,
}
growing!(pop_loaded, own_bodies: pop_array);

/// What a `pop_loaded` points to.
#[derive(Default)]
pub(crate) struct Report {
    commands: Vec<Command>,
    pub(crate) adjustments: Vec<pop_adjustment>,
    _texts: Vec<[CString; 2]>,
    tiles: Vec<u32>,
    own_bodies: Vec<populace::ObjectId>,
}

impl Report {
    pub(crate) fn new(commands: Vec<Command>, adjustments: &[Adjustment]) -> Self {
        let texts: Vec<_> = adjustments
            .iter()
            .map(|ours| [c_text(&ours.name), c_text(&ours.to_string())])
            .collect();
        let rows = adjustments
            .iter()
            .zip(&texts)
            .map(|(ours, [name, message])| pop_adjustment {
                object: ours.object.into(),
                user_data: ours.user_data,
                kind: ours.kind as u32,
                name: name.as_ptr(),
                message: message.as_ptr(),
            });
        Self {
            commands,
            adjustments: rows.collect(),
            _texts: texts,
            ..Self::default()
        }
    }
}

/// The whole world as bytes, with `length` bytes of your own attached. `attachment` may be null if that is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_save(
    world: *const pop_world,
    attachment: *const c_void,
    length: usize,
    save: *mut pop_bytes,
) -> pop_status {
    read(world, |world| {
        out(save, "save")?.write(pop_bytes::of(world.save(bytes(
            attachment,
            length,
            "attachment",
        )?)));
        Ok(())
    })
}

/// Replaces all that is in `world` with a save. The level, the content and the settings stay the world's own, and need
/// not be those that the save was made with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_load(
    world: *mut pop_world,
    save: *const c_void,
    length: usize,
    loaded: *mut pop_loaded,
) -> pop_status {
    hold(world, |inner| {
        let give = sized_out(loaded)?;
        let loaded = inner
            .state
            .world_mut()?
            .load(bytes(save, length, "save")?)?;
        let exact = loaded.exact.into();
        inner.report = Report {
            tiles: loaded.tiles,
            own_bodies: loaded.own_bodies,
            ..Report::new(loaded.commands, &loaded.adjustments)
        };
        give(pop_loaded {
            struct_size: 0,
            exact,
            commands: pop_array::of(&inner.report.commands),
            adjustments: pop_array::of(&inner.report.adjustments),
            tiles: pop_array::of(&inner.report.tiles),
            own_bodies: pop_array::of(&inner.report.own_bodies),
        });
        Ok(())
    })
}

/// The bytes of your own that were attached to a save. No world is needed, so they can say which level to load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_save_attachment(
    save: *const c_void,
    length: usize,
    attachment: *mut pop_bytes,
) -> pop_status {
    guard(|| {
        out(attachment, "attachment")?.write(pop_bytes::of(populace::save_attachment(bytes(
            save, length, "save",
        )?)?));
        Ok(())
    })
}
