//! The part of its route that a traveller holds.

use bytemuck::{Pod, Zeroable};

/// How many nodes of its route a traveller holds. It asks for the next ones before they run out, so a route of any
/// length takes the same small memory, and what is far ahead is never unpacked.
pub const WINDOW: usize = 32;

/// The next nodes of a route.
pub type Window = [Hop; WINDOW];

/// A node of a route. Its top byte has the class of the link that leads there, if that is the only link and fits:
/// looking it up at each step would miss the cache three times in a row.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Hop(u32);

impl Hop {
    #[inline]
    pub(crate) fn new(node: u32, class: Option<u16>) -> Self {
        Self(
            node | u32::from(
                class
                    .and_then(|class| u8::try_from(class).ok())
                    .unwrap_or(u8::MAX),
            ) << 24,
        )
    }

    #[inline]
    pub(crate) fn node(self) -> u32 {
        self.0 % crate::MAX_NODES as u32
    }

    #[inline]
    pub(crate) fn class(self) -> Option<u16> {
        let class = (self.0 >> 24) as u16;
        (class < u8::MAX.into()).then_some(class)
    }
}
