//! The part of its route that a traveller holds.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};

use crate::Network;

/// How many hops of its route a traveller holds. It asks for the next ones before they run out, so a route of any
/// length takes the same small memory, and what is far ahead is never unpacked.
pub const WINDOW: usize = 32;

/// How many of those hops can be corners, each of which takes the room of two.
pub(super) const MOST_CORNERS: usize = WINDOW / 2;

/// The next hops of a route. Any corners come first.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Window {
    /// The node of each hop, from the front, and the offset of each corner, from the back.
    words: [u32; WINDOW],
}

impl Window {
    #[inline]
    pub(crate) fn hop(&self, nth: u8) -> Hop {
        let nth = usize::from(nth);
        Hop {
            node: self.words[nth],
            offset: self.words[WINDOW - 1 - nth],
        }
    }

    #[inline]
    pub(crate) fn hops(&self, range: Range<u8>) -> impl Iterator<Item = Hop> {
        range.map(|nth| self.hop(nth))
    }

    /// Makes `hop` the `nth`, after so many `corners`. Returns whether there was room.
    pub(super) fn put(&mut self, nth: usize, corners: usize, hop: Hop) -> bool {
        let has_room = nth + corners + usize::from(hop.is_corner()) < WINDOW;
        if has_room {
            self.words[nth] = hop.node;
            if hop.is_corner() {
                self.words[WINDOW - 1 - nth] = hop.offset;
            }
        }
        has_room
    }
}

/// The top bytes that are no class: that of a corner, and that of a link whose class must be looked up.
const CORNER: u8 = u8::MAX - 1;
const UNKNOWN_CLASS: u8 = u8::MAX;
/// A corner lies a whole number of these metres from its node, in so many bits for each axis.
const STEP: f32 = 1.0 / 32.0;
const BITS: IVec3 = IVec3::new(11, 10, 11);
const SHIFTS: IVec3 = IVec3::new(0, 11, 21);

/// A step of a route: along a link to a node, or straight over the navmesh to a corner.
#[derive(Clone, Copy, Default)]
pub struct Hop {
    /// The top byte has the class of the link, if that is the only link and fits: looking it up at each step would miss the cache three
    /// times in a row.
    node: u32,
    /// Where a corner lies from its node. For a link, this means nothing.
    offset: u32,
}

impl Hop {
    #[inline]
    pub(crate) fn new(node: u32, class: Option<u16>) -> Self {
        let class = class.filter(|&class| class < CORNER.into());
        Self {
            node: node | u32::from(class.unwrap_or(UNKNOWN_CLASS.into())) << 24,
            offset: 0,
        }
    }

    /// The corner at `point`, which lies by `node`. `None` if that is too far off.
    pub(crate) fn corner(network: &Network, node: u32, point: Vec3) -> Option<Self> {
        let half = IVec3::ONE << (BITS - 1);
        let offset = (point - network.positions()[node as usize]) / STEP;
        let steps = (offset + half.as_vec3() + 0.5).floor().as_ivec3();
        let fits = steps.cmpge(IVec3::ZERO).all() && steps.cmplt(2 * half).all();
        fits.then(|| Self {
            node: node | u32::from(CORNER) << 24,
            offset: (steps << SHIFTS).element_sum() as u32,
        })
    }

    #[inline]
    pub(crate) fn node(self) -> u32 {
        self.node % crate::MAX_NODES as u32
    }

    #[inline]
    pub(crate) fn is_corner(self) -> bool {
        self.node >> 24 == u32::from(CORNER)
    }

    /// Where it leads, but for the side of a lane.
    #[inline]
    pub(crate) fn point(self, network: &Network) -> Vec3 {
        let position = network.positions()[self.node() as usize];
        if !self.is_corner() {
            return position;
        }
        let steps = (IVec3::splat(self.offset as i32) >> SHIFTS) & ((IVec3::ONE << BITS) - 1);
        position + (steps - (IVec3::ONE << (BITS - 1))).as_vec3() * STEP
    }

    /// The class of its link, if that is known. A corner is as a link that anyone may use.
    #[inline]
    pub(crate) fn class(self) -> Option<u16> {
        match (self.node >> 24) as u8 {
            CORNER => Some(crate::Ways::ANY),
            UNKNOWN_CLASS => None,
            class => Some(class.into()),
        }
    }
}
