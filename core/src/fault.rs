//! What can be wrong with one value from the host.

use std::ffi::CStr;
use std::fmt;

/// Why a value, or a row of input, was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
#[non_exhaustive]
pub enum Fault {
    /// The object has been removed, or never existed.
    NoObject,
    /// The command or the ticket is not open. That is harmless for one that was cancelled or timed out meanwhile.
    NotOpen,
    /// A number is a NaN or infinite.
    NotFinite,
    /// A position is more than 16,384 m from the origin on some axis.
    TooFar,
    /// A facing is zero or vertical.
    NoDirection,
    /// Only a real object has a body.
    NotReal,
    /// Content has no fact of that name.
    NoFact,
    /// Populace works the fact out itself.
    ReadOnly,
    /// The value is not one that the fact or the enum has.
    OutOfRange,
    /// The object carries as many kinds of item as it can.
    InventoryFull,
    /// Content has no stimulus of that name.
    NoStimulus,
}

impl Fault {
    /// What it means, for a person.
    #[doc(hidden)]
    pub fn text(self) -> &'static CStr {
        match self {
            Self::NoObject => c"the object does not exist",
            Self::NotOpen => c"the command or the ticket is not open",
            Self::NotFinite => c"a number is not finite",
            Self::TooFar => c"the position is more than 16,384 m from the origin",
            Self::NoDirection => c"the facing is not a direction on the ground",
            Self::NotReal => c"the object is not real",
            Self::NoFact => c"content has no such fact",
            Self::ReadOnly => c"the fact is worked out by Populace, and cannot be written",
            Self::OutOfRange => c"the value is out of range",
            Self::InventoryFull => c"an object carries at most 8 kinds of item",
            Self::NoStimulus => c"content has no such stimulus",
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text().to_string_lossy())
    }
}
