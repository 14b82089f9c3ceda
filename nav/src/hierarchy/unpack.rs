//! From the arcs of a route to its nodes.
//!
//! Each shortcut splits into two arcs, and nearly every split misses the cache. So all shortcuts of a route are
//! split side by side, a generation at a time, and each is prefetched a generation before it is read.

use bumpalo::Bump;
use bumpalo::collections::Vec;
use populace_core::NONE;
use populace_core::lanes::prefetch;

use super::costs::Splits;
use super::{DOWN, UP};

/// Marks a piece that is a link. The other bits are the exclusive or of its two nodes.
const LINK: u32 = 1 << 31;

/// A stretch of the route. The first of the list is piece 0.
#[derive(Clone, Copy, Default)]
struct Piece {
    /// A link, or `arc << 1 | way`.
    what: u32,
    next: u32,
}

pub(super) struct Unpacker<'a> {
    splits: Splits<'a>,
    limit: usize,
    /// The route in order: arcs at first, and nodes at last.
    route: Vec<'a, u32>,
    pieces: Vec<'a, Piece>,
    /// The pieces that this generation splits, and those that the next does.
    generations: [Vec<'a, u32>; 2],
}

impl<'a> Unpacker<'a> {
    /// An unpacker that gives at most `limit` nodes, for routes of at most `arcs` arcs.
    pub(super) fn new(splits: Splits<'a>, limit: usize, arcs: usize, arena: &'a Bump) -> Self {
        let room = Self::room(limit);
        let route = Vec::with_capacity_in(arcs.max(room), arena);
        let pieces = Vec::with_capacity_in(room, arena);
        Self {
            splits,
            limit,
            route,
            pieces,
            generations: [(); 2].map(|()| Vec::with_capacity_in(room, arena)),
        }
    }

    /// The most pieces: up to twice the limit are kept, and each can split once more.
    fn room(limit: usize) -> usize {
        4 * limit.min(512) + 2
    }

    pub(super) fn bytes(limit: usize, arcs: usize) -> usize {
        (arcs + 6 * Self::room(limit)) * size_of::<u32>()
    }

    pub(super) fn clear(&mut self) {
        self.route.clear();
    }

    /// Adds an arc to the end of the route.
    #[inline]
    pub(super) fn push(&mut self, way: usize, arc: usize) {
        prefetch(self.splits.ways[way], arc * self.splits.bytes);
        self.route.push((arc << 1 | way) as u32);
    }

    /// Turns round the order of the arcs so far.
    pub(super) fn reverse(&mut self) {
        self.route.reverse();
    }

    /// The nodes that follow `from` along the arcs.
    pub(super) fn nodes(&mut self, from: u32) -> &[u32] {
        self.route.truncate(self.limit);
        while self.link_up() {
            // Past the limit, the far end is cut off now and then, so that it is not unpacked in vain.
            while !self.generations[0].is_empty()
                && self.pieces.len() <= self.limit.saturating_mul(2)
            {
                self.split_generation();
            }
            self.route.clear();
            let pieces = &self.pieces[..];
            let mut piece = 0;
            self.route
                .extend((0..pieces.len().min(self.limit)).map(|_| {
                    let Piece { what, next } = pieces[piece];
                    piece = next as usize;
                    what
                }));
            if self.generations[0].is_empty() {
                break;
            }
        }
        let mut node = from;
        for link in &mut self.route {
            node ^= *link & !LINK;
            *link = node;
        }
        &self.route
    }

    /// Makes a list of pieces from `route`. Returns whether any is not yet known to be a link.
    fn link_up(&mut self) -> bool {
        self.pieces.clear();
        self.pieces.extend(
            self.route
                .iter()
                .zip(1..)
                .map(|(&what, next)| Piece { what, next }),
        );
        self.generations[0].clear();
        self.generations[0]
            .extend((0..self.route.len() as u32).filter(|&n| self.route[n as usize] & LINK == 0));
        !self.generations[0].is_empty()
    }

    /// Splits each piece of this generation. Whether one is a link cannot be predicted, so nothing branches on it:
    /// both halves are always written, and are kept only for a shortcut.
    fn split_generation(&mut self) {
        let [this, next] = &mut self.generations;
        let mut count = self.pieces.len();
        let mut queued = 0;
        let splits = self.splits;
        self.pieces.resize(
            count + this.len(),
            Piece {
                what: 0,
                next: NONE,
            },
        );
        next.resize(2 * this.len(), 0);
        let pieces = &mut self.pieces[..];
        let queue = &mut next[..];
        for &index in this.iter() {
            let piece = pieces[index as usize];
            let way = piece.what & 1;
            let (arc, gap) = splits.get(way as usize, (piece.what >> 1) as usize);
            // Down to the middle node from the end that the route comes from, and then up to the other.
            let first = arc + gap * way;
            let second = arc + gap * (1 - way);
            let shortcut = gap != 0;
            prefetch(
                splits.ways[DOWN],
                first as usize * splits.bytes * usize::from(shortcut),
            );
            prefetch(
                splits.ways[UP],
                second as usize * splits.bytes * usize::from(shortcut),
            );
            let pick = |if_shortcut: u32, if_link: u32| {
                std::hint::select_unpredictable(shortcut, if_shortcut, if_link)
            };
            pieces[index as usize] = Piece {
                what: pick(first << 1 | DOWN as u32, LINK | arc),
                next: pick(count as u32, piece.next),
            };
            pieces[count] = Piece {
                what: second << 1 | UP as u32,
                next: piece.next,
            };
            queue[queued] = index;
            queue[queued + 1] = count as u32;
            count += usize::from(shortcut);
            queued += 2 * usize::from(shortcut);
        }
        self.pieces.truncate(count);
        next.truncate(queued);
        std::mem::swap(this, next);
    }
}
