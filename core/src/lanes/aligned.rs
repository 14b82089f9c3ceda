//! Storage that starts on a cache line.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// A boxed slice of `T` whose first value is aligned to 64 bytes.
#[derive(Clone)]
pub(crate) struct Aligned<T> {
    /// At least `len * size_of::<T>()` bytes.
    lines: Box<[Line]>,
    len: usize,
    values: PhantomData<T>,
}

impl<T: Pod> Aligned<T> {
    pub(crate) fn zeroed(len: usize) -> Self {
        const { assert!(align_of::<T>() <= align_of::<Line>()) };
        let bytes = len
            .checked_mul(size_of::<T>())
            .expect("a column fits in memory");
        Self {
            lines: vec![Line::zeroed(); bytes.div_ceil(size_of::<Line>())].into(),
            len,
            values: PhantomData,
        }
    }
}

impl<T: Pod> Deref for Aligned<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: `lines` is large and aligned enough for `len` values, and any bytes are a valid `Pod`.
        unsafe { std::slice::from_raw_parts(self.lines.as_ptr().cast(), self.len) }
    }
}

impl<T: Pod> DerefMut for Aligned<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and a `Pod` has no padding that a write could leave undefined.
        unsafe { std::slice::from_raw_parts_mut(self.lines.as_mut_ptr().cast(), self.len) }
    }
}
