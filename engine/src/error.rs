//! Why a call was refused.

use populace_core::{Damage, Format, ObjectId, Problem, Problems};

/// Why a call was refused. A call that fails changes nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file has problems.
    #[error(transparent)]
    Problems(#[from] Problems),
    /// A value cannot be used.
    #[error("{place}: {cause}")]
    #[non_exhaustive]
    Invalid {
        /// The setting, the argument or the part of a level.
        place: String,
        /// What is wrong with it.
        cause: String,
    },
    /// There is no room for another of something.
    #[error("there is no room for another {what}: {}", remedy(*capacity, *size))]
    #[non_exhaustive]
    Full {
        /// Such as "object" or "prop".
        what: &'static str,
        /// The setting or the content key to raise, unless the limit is fixed.
        capacity: Option<&'static str>,
        /// How many there is room for.
        size: usize,
    },
    /// The object has been removed, or never existed.
    #[error("object {0} does not exist")]
    Stale(ObjectId),
    /// A save, a level or a recording is not what was written.
    #[error("the {what} is damaged: {cause}")]
    #[non_exhaustive]
    Damaged {
        /// What it was meant to be.
        what: &'static str,
        /// What is wrong with it.
        cause: String,
    },
    /// A save, a level or a recording is from a later release.
    #[error(
        "the {what} is from a newer Populace: its format is version {version}, and this reads up to {newest}"
    )]
    #[non_exhaustive]
    Newer {
        /// What it is.
        what: &'static str,
        /// The version of its format.
        version: u32,
        /// The newest that this release reads.
        newest: u32,
    },
    /// A replay has parted from its recording.
    #[error("the replay parts from its recording in frame {frame}, in the table `{table}`{note}")]
    #[non_exhaustive]
    Diverged {
        /// The first frame after which they differ.
        frame: u64,
        /// The first table that differs.
        table: String,
        /// What else is known, if anything.
        note: String,
    },
    /// [`World::validate`](crate::World::validate) has found a fault.
    #[error("the world is unsound, in {place}: this does not hold: {rule}")]
    #[non_exhaustive]
    Unsound {
        /// The table, and the object or the row.
        place: String,
        /// What should hold.
        rule: &'static str,
    },
    /// The system would not start a worker thread.
    #[error("cannot start a worker thread: {0}")]
    System(#[source] std::io::Error),
}

fn remedy(capacity: Option<&str>, size: usize) -> String {
    capacity.map_or_else(
        || format!("the limit is {size} at once"),
        |capacity| format!("raise `{capacity}`, which is {size}"),
    )
}

impl Error {
    pub(crate) fn too_many_objects(capacity: &'static str, size: usize) -> Self {
        Self::Full {
            what: "object",
            capacity: Some(capacity),
            size,
        }
    }

    pub(crate) fn too_many(what: &'static str, size: usize) -> Self {
        Self::Full {
            what,
            capacity: None,
            size,
        }
    }

    pub(crate) fn invalid(place: impl ToString, cause: impl ToString) -> Self {
        Self::Invalid {
            place: place.to_string(),
            cause: cause.to_string(),
        }
    }

    /// What `damage` means for a file of this `format`.
    pub(crate) fn damaged(format: &Format, damage: Damage) -> Self {
        match damage {
            Damage::Broken(cause) => Self::Damaged {
                what: format.name,
                cause,
            },
            Damage::Newer(version) => Self::Newer {
                what: format.name,
                version,
                newest: format.version,
            },
        }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Problems(problem.into())
    }
}
