//! Generational ids.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::{Column, state};

macro_rules! generational_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
        #[repr(transparent)]
        pub struct $name(u64);

        impl $name {
            /// Refers to nothing. Its bits are zero.
            pub const NULL: Self = Self(0);

            /// Whether this is [`Self::NULL`].
            #[inline]
            pub fn is_null(self) -> bool {
                self.0 == 0
            }

            /// A small number that no two live ids share, for indexing arrays. A later id may use it again.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as u32 as usize
            }
        }

        impl From<u64> for $name {
            #[inline]
            fn from(bits: u64) -> Self {
                Self(bits)
            }
        }

        impl From<$name> for u64 {
            #[inline]
            fn from(id: $name) -> u64 {
                id.0
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({self})", stringify!($name))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}v{}", self.index(), self.0 >> 32)
            }
        }
    };
}

generational_id! {
    /// Names a dynamic object. It goes stale when the object is removed.
    ObjectId
}

generational_id! {
    /// Names a question that is answered in a later frame. It goes stale when it is answered or cancelled.
    Ticket
}

generational_id! {
    /// Names a command to the host. It goes stale when the command has an outcome, is cancelled or times out.
    CommandId
}

generational_id! {
    /// Names an area that was made costlier. It goes stale when that is undone or runs out.
    AreaId
}

generational_id! {
    /// Names a prop. It goes stale when the prop is removed.
    PropId
}

generational_id! {
    /// Names a volume. It goes stale when the volume is removed or runs out.
    VolumeId
}

/// Hands out ids of type `I`, and knows which are live.
#[derive(Clone)]
pub struct IdPool<I> {
    /// Odd while the row is live, so a live id is never zero.
    generation: Column<u32>,
    free: Column<u32>,
    id: std::marker::PhantomData<I>,
}

impl<I: From<u64> + Into<u64>> IdPool<I> {
    /// A pool of at most `capacity` live ids.
    pub fn with_capacity(capacity: usize) -> Self {
        let generation = Column::with_capacity(capacity);
        let free = Column::with_capacity(capacity);
        Self {
            generation,
            free,
            id: std::marker::PhantomData,
        }
    }

    /// A new id, or `None` if the pool is full. Its row is a freed one, or else the next unused one.
    pub fn allocate(&mut self) -> Option<I> {
        let row = match self.free.pop() {
            Some(row) => row as usize,
            None if self.generation.is_full() => return None,
            None => {
                self.generation.push(0);
                self.generation.len() - 1
            }
        };
        self.generation[row] = self.generation[row].wrapping_add(1);
        self.id(row)
    }

    /// Makes `id` stale. Returns its row, or `None` if it already was.
    pub fn release(&mut self, id: I) -> Option<usize> {
        let row = self.row(id)?;
        self.generation[row] = self.generation[row].wrapping_add(1);
        self.free.push(row as u32);
        Some(row)
    }

    /// The row of `id`, if it is live.
    #[inline]
    pub fn row(&self, id: I) -> Option<usize> {
        let bits: u64 = id.into();
        let row = bits as u32 as usize;
        let generation = (bits >> 32) as u32;
        (generation & 1 == 1 && self.generation.get(row) == Some(&generation)).then_some(row)
    }

    /// The live id in `row`, if any.
    #[inline]
    pub fn id(&self, row: usize) -> Option<I> {
        let generation = *self.generation.get(row)?;
        (generation & 1 == 1).then(|| I::from(u64::from(generation) << 32 | row as u64))
    }

    /// Hints that the id in `row` will be read soon.
    #[inline]
    pub fn prefetch(&self, row: usize) {
        crate::lanes::prefetch(&self.generation, row);
    }

    /// Every live id, in row order.
    pub fn iter(&self) -> impl Iterator<Item = I> + '_ {
        (0..self.generation.len()).filter_map(|row| self.id(row))
    }

    /// How many rows have ever been used.
    pub fn rows(&self) -> usize {
        self.generation.len()
    }

    /// Whether its list of free rows has just those that are not live, as it must.
    pub fn is_valid(&self) -> bool {
        let mut free = self.free.to_vec();
        free.sort_unstable();
        free.into_iter()
            .eq((0..self.rows() as u32).filter(|&row| self.id(row as usize).is_none()))
    }

    /// How many ids are live.
    pub fn live(&self) -> usize {
        self.generation.len() - self.free.len()
    }

    /// The most ids that can be live.
    pub fn capacity(&self) -> usize {
        self.generation.capacity()
    }
}

state!([I] IdPool<I> { "generation" = generation, "free" = free });
