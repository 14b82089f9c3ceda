//! One walk over plain data, from which the state hash and the memory figures both come.

use bytemuck::Pod;
use xxhash_rust::xxh3::Xxh3;

/// Anything that a later frame depends on.
pub trait State {
    /// Shows every column and value to `visitor`, always in the same order.
    fn visit(&self, visitor: &mut Visitor<'_>);
}

/// Receives the bytes of a [`State`].
pub struct Visitor<'a> {
    /// Gets the bytes in use, and the number of bytes reserved for them.
    receive: &'a mut dyn FnMut(&[u8], usize),
}

impl Visitor<'_> {
    /// Shows one value.
    pub fn value<T: Pod>(&mut self, value: &T) {
        (self.receive)(bytemuck::bytes_of(value), size_of::<T>());
    }

    /// Shows the rows in use, out of room for `capacity`.
    pub fn rows<T: Pod>(&mut self, rows: &[T], capacity: usize) {
        (self.receive)(bytemuck::cast_slice(rows), capacity * size_of::<T>());
    }
}

impl<T: Pod> State for Vec<T> {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        visitor.rows(self, self.capacity());
    }
}

/// Hashes all of `state`. The result is the same on every little-endian platform.
pub fn hash(state: &dyn State) -> u64 {
    let mut hasher = Xxh3::new();
    let mut receive = |bytes: &[u8], _| {
        hasher.update(&(bytes.len() as u64).to_le_bytes());
        hasher.update(bytes);
    };
    state.visit(&mut Visitor { receive: &mut receive });
    hasher.digest()
}

/// The bytes that `state` has reserved.
pub fn memory(state: &dyn State) -> usize {
    let mut total = 0;
    state.visit(&mut Visitor { receive: &mut |_, reserved| total += reserved });
    total
}
