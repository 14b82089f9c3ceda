//! One walk over plain data, from which the hash, the memory figures and saves all come.

use bytemuck::NoUninit;
use bytemuck::checked::CheckedBitPattern;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Damage, Restorer};

#[cfg(target_endian = "big")]
compile_error!("hashes and saves are little-endian");

/// The most fields that lie within each other.
const MAX_DEPTH: usize = 8;

/// Anything that a later frame depends on.
pub trait State {
    /// Shows every column and value to `visitor`, always in the same order.
    fn visit(&self, visitor: &mut Visitor<'_>);
}

/// A [`State`] that a save can bring back.
pub trait Restore: State {
    /// Reads what [`State::visit`] showed. After an error it is fit only to be dropped.
    fn restore(&mut self, from: &mut Restorer<'_>) -> Result<(), Damage>;
}

/// Makes a struct a [`State`] and a [`Restore`]. Each entry is the name under which saves store a
/// field, and the path to that field. The name stays when the field is renamed or moved. Generics
/// go first, in brackets.
#[macro_export]
macro_rules! state {
    ([$($generics:tt)*] $type:ty { $($name:literal = $($field:ident).+),+ $(,)? }) => {
        impl<$($generics)*> $crate::State for $type {
            fn visit(&self, visitor: &mut $crate::Visitor<'_>) {
                $(visitor.field($name, &self.$($field).+);)+
            }
        }

        impl<$($generics)*> $crate::Restore for $type {
            fn restore(&mut self, from: &mut $crate::Restorer<'_>) -> Result<(), $crate::Damage> {
                $(from.field($name, &mut self.$($field).+)?;)+
                Ok(())
            }
        }
    };
    ($type:ty { $($entries:tt)+ }) => {
        $crate::state!([] $type { $($entries)+ });
    };
}

/// One column or value.
pub struct Piece<'a> {
    /// The fields that lead to it.
    pub path: &'a [&'static str],
    /// The rows in use.
    pub bytes: &'a [u8],
    /// The bytes in a row.
    pub row_size: usize,
    /// The bytes that are reserved for it.
    pub reserved: usize,
}

/// Receives the pieces of a [`State`].
pub struct Visitor<'a> {
    path: [&'static str; MAX_DEPTH],
    depth: usize,
    receive: &'a mut dyn FnMut(Piece<'_>),
}

impl Visitor<'_> {
    /// Shows a field.
    pub fn field(&mut self, name: &'static str, field: &dyn State) {
        self.path[self.depth] = name;
        self.depth += 1;
        field.visit(self);
        self.depth -= 1;
    }

    /// Shows the rows in use, out of room for `capacity`.
    pub fn rows<T: NoUninit>(&mut self, rows: &[T], capacity: usize) {
        let path = &self.path[..self.depth];
        let bytes = bytemuck::cast_slice(rows);
        let row_size = size_of::<T>();
        (self.receive)(Piece {
            path,
            bytes,
            row_size,
            reserved: capacity * row_size,
        });
    }
}

impl<T: NoUninit> State for Vec<T> {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        visitor.rows(self, self.capacity());
    }
}

impl<T: NoUninit + CheckedBitPattern> Restore for Vec<T> {
    fn restore(&mut self, from: &mut Restorer<'_>) -> Result<(), Damage> {
        let mut rows = from.rows()?;
        rows.reserve_exact(self.capacity().saturating_sub(rows.len()));
        *self = rows;
        Ok(())
    }
}

macro_rules! values {
    ($($type:ty),+) => {$(
        impl State for $type {
            fn visit(&self, visitor: &mut Visitor<'_>) {
                visitor.rows(std::slice::from_ref(self), 1);
            }
        }

        impl Restore for $type {
            fn restore(&mut self, from: &mut Restorer<'_>) -> Result<(), Damage> {
                from.fill(|rows| (rows == 1).then(|| std::slice::from_mut(self)))
            }
        }
    )+};
}

values!(u32, u64, f32, [f32; 2], crate::Clocks);

/// Shows each piece of `state` to `receive`.
pub fn walk(state: &dyn State, mut receive: impl FnMut(Piece<'_>)) {
    state.visit(&mut Visitor {
        path: [""; MAX_DEPTH],
        depth: 0,
        receive: &mut receive,
    });
}

/// Hashes all of `state`. The result is the same on every platform.
pub fn hash(state: &dyn State) -> u64 {
    let mut hash = 0;
    walk(state, |piece| hash = hash_bytes(piece.bytes, hash));
    hash
}

/// Hashes each table of `state` apart. A table is all that lies under the first two fields of a path.
pub fn hash_tables(state: &dyn State, mut receive: impl FnMut([&'static str; 2], u64)) {
    let mut open = None;
    walk(state, |piece| {
        let table = [0, 1].map(|depth| piece.path.get(depth).copied().unwrap_or_default());
        if let Some((before, hash)) = open.take_if(|(before, _)| *before != table) {
            receive(before, hash);
        }
        open = Some((
            table,
            hash_bytes(piece.bytes, open.map_or(0, |(_, hash)| hash)),
        ));
    });
    if let Some((table, hash)) = open {
        receive(table, hash);
    }
}

/// Hashes the names and the row sizes of the pieces of `state`, but not what they hold.
pub fn hash_layout(state: &dyn State, seed: &str) -> u64 {
    let mut hash = hash_bytes(seed.as_bytes(), 0);
    walk(state, |piece| {
        hash = piece
            .path
            .iter()
            .fold(hash ^ piece.row_size as u64, |hash, name| {
                hash_bytes(name.as_bytes(), hash)
            });
    });
    hash
}

/// Hashes `bytes` on top of an earlier hash.
pub fn hash_bytes(bytes: &[u8], earlier: u64) -> u64 {
    xxh3_64_with_seed(bytes, earlier)
}

/// What stands for a marker's key in tables. It is never zero.
pub fn hash_key(key: &str) -> u64 {
    hash_bytes(key.as_bytes(), 0) | 1
}

/// The bytes that `state` has reserved.
pub fn memory(state: &dyn State) -> usize {
    let mut total = 0;
    walk(state, |piece| total += piece.reserved);
    total
}
