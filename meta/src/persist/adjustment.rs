//! What a load could not keep as it was.

use populace_core::ObjectId;

/// The kinds of [`Adjustment`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
#[non_exhaustive]
pub enum AdjustmentKind {
    /// The object is gone, because content no longer has its type, `name`.
    Removed,
    /// The object was moved: with the static object `name` that it was using, or, if `name` is empty, to the nearest
    /// node, because the one that it stood by is gone.
    Moved,
    /// The object dropped the need in hand, because `name`, that need or the static object, is gone or no longer fits.
    NeedDropped,
    /// The object, or the world if that is null, lost its value of the fact, the item, the option or the profile `name`.
    ValueLost,
    /// The object was real, and its tree starts afresh. After a load it will be spawned again, unless the host has its
    /// own body for it.
    Restarted,
    /// The host wanted the object real, but `presence.real_cap` has no room for that.
    NotKept,
    /// The static object `name` had been added to the running world. The level now has that key, and its own is used.
    StaticReplaced,
    /// The level no longer has the gate `name`, whose state had been changed; or, if `name` is empty, a link that had been
    /// closed.
    ChangeLost,
}

/// Something that a load could not keep as it was.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Adjustment {
    /// What happened.
    pub kind: AdjustmentKind,
    /// The object that was adjusted, or null.
    pub object: ObjectId,
    /// The adjusted object's user data.
    pub user_data: u64,
    /// The name or the key that `kind` speaks of.
    pub name: String,
}

impl Adjustment {
    /// An adjustment that is about a live object, or about none if the id is null.
    #[doc(hidden)]
    pub fn of(
        objects: &crate::Objects,
        kind: AdjustmentKind,
        object: ObjectId,
        name: &str,
    ) -> Self {
        Self {
            object,
            user_data: objects.user_data_of(object),
            ..Self::of_world(kind, name)
        }
    }

    /// An adjustment that is about no object.
    #[doc(hidden)]
    pub fn of_world(kind: AdjustmentKind, name: &str) -> Self {
        Self {
            kind,
            object: ObjectId::NULL,
            user_data: 0,
            name: name.to_owned(),
        }
    }
}

impl std::fmt::Display for Adjustment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { object, name, .. } = self;
        match self.kind {
            AdjustmentKind::Removed => {
                write!(f, "object {object} was removed: there is no type `{name}`")
            }
            AdjustmentKind::Moved if name.is_empty() => {
                write!(f, "object {object} was moved to the nearest node")
            }
            AdjustmentKind::Moved => write!(f, "object {object} was moved with `{name}`"),
            AdjustmentKind::NeedDropped => write!(
                f,
                "object {object} dropped its need: `{name}` no longer fits"
            ),
            AdjustmentKind::ValueLost if object.is_null() => {
                write!(f, "the world lost its value of `{name}`")
            }
            AdjustmentKind::ValueLost => write!(f, "object {object} lost its value of `{name}`"),
            AdjustmentKind::Restarted => {
                write!(f, "object {object} was real, and its tree starts afresh")
            }
            AdjustmentKind::NotKept => {
                write!(
                    f,
                    "object {object} is no longer kept real: `presence.real_cap` is too low"
                )
            }
            AdjustmentKind::ChangeLost if name.is_empty() => {
                write!(f, "a link that had been closed is gone")
            }
            AdjustmentKind::ChangeLost => write!(f, "the gate `{name}` is gone, with its state"),
            AdjustmentKind::StaticReplaced => write!(
                f,
                "the level's `{name}` replaces the one that had been added"
            ),
        }
    }
}
