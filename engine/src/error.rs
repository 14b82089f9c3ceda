//! Why a call was refused.

use populace_core::{ObjectId, Problem, Problems};

/// Why a call was refused. A call that fails changes nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file has problems.
    #[error(transparent)]
    Problems(#[from] Problems),
    /// A value cannot be used.
    #[error("{place}: {cause}")]
    Invalid {
        /// The setting, the argument or the part of a level.
        place: String,
        /// What is wrong with it.
        cause: String,
    },
    /// There is no room for another object.
    #[error("there is no room for another object: raise `{capacity}`, which is {size}")]
    Full {
        /// The setting or the content key to raise.
        capacity: &'static str,
        /// Its value.
        size: usize,
    },
    /// The object has been removed, or never existed.
    #[error("object {0} does not exist")]
    Stale(ObjectId),
    /// The system would not start a worker thread.
    #[error("cannot start a worker thread: {0}")]
    Thread(#[source] std::io::Error),
}

impl Error {
    pub(crate) fn invalid(place: impl ToString, cause: impl ToString) -> Self {
        Self::Invalid { place: place.to_string(), cause: cause.to_string() }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Problems(problem.into())
    }
}
