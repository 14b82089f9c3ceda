//! The lane abstraction: write a kernel once, and run it on the best instructions that the processor has.
//!
//! It offers only operations that give the same bits on every back end. There is no fused multiply-add, no
//! reciprocal and no horizontal sum, and the minimum of two floats is a comparison and a selection.

#![expect(unsafe_code, reason = "aligned storage and prefetching")]

mod aligned;
#[cfg(target_arch = "x86_64")]
mod native;
mod portable;

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Range, Sub};

pub(crate) use aligned::Aligned;

/// The most lanes that any back end has.
pub const MAX_WIDTH: usize = 16;

/// A back end. Loads and stores use the first [`Self::WIDTH`] values of their slice, and panic on a shorter one.
pub trait Lanes: Copy {
    /// Lanes in a vector. It divides [`MAX_WIDTH`].
    const WIDTH: usize;
    /// A vector of `f32`.
    type F32: Copy
        + Add<Output = Self::F32>
        + Sub<Output = Self::F32>
        + Mul<Output = Self::F32>
        + Div<Output = Self::F32>;
    /// A vector of `u32`. Addition wraps.
    type U32: Copy + Add<Output = Self::U32>;
    /// A truth value for each lane.
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask>;

    /// `value` in every lane.
    fn splat(self, value: f32) -> Self::F32;
    /// Reads a vector.
    fn load(self, from: &[f32]) -> Self::F32;
    /// The same for whole numbers.
    #[inline(always)]
    fn load_u16(self, from: &[u16]) -> Self::F32 {
        let mut floats = [0.0; MAX_WIDTH];
        floats
            .iter_mut()
            .zip(&from[..Self::WIDTH])
            .for_each(|(float, &whole)| *float = whole.into());
        self.load(&floats)
    }
    /// Writes a vector.
    fn store(self, value: Self::F32, to: &mut [f32]);
    /// The square root.
    fn sqrt(self, value: Self::F32) -> Self::F32;
    /// The magnitude.
    fn abs(self, value: Self::F32) -> Self::F32;
    /// `value`, but no less than `low` and no more than `high`. None may be a NaN, and `low` must be above zero.
    fn clamp(self, value: Self::F32, low: Self::F32, high: Self::F32) -> Self::F32;
    /// The lesser. Neither may be a NaN, and the sign of a zero that comes out differs between back ends.
    fn min(self, a: Self::F32, b: Self::F32) -> Self::F32;
    /// The greater, likewise.
    fn max(self, a: Self::F32, b: Self::F32) -> Self::F32;
    /// `a < b`.
    fn lt(self, a: Self::F32, b: Self::F32) -> Self::Mask;
    /// `a <= b`.
    fn le(self, a: Self::F32, b: Self::F32) -> Self::Mask;
    /// `yes` where `mask` holds, and `no` elsewhere.
    fn select(self, mask: Self::Mask, yes: Self::F32, no: Self::F32) -> Self::F32;
    /// Bit `n` is lane `n`.
    fn bits(self, mask: Self::Mask) -> u32;

    /// `value` in every lane.
    fn splat_u32(self, value: u32) -> Self::U32;
    /// Reads a vector.
    fn load_u32(self, from: &[u32]) -> Self::U32;
    /// Writes a vector.
    fn store_u32(self, value: Self::U32, to: &mut [u32]);
    /// The lesser.
    fn min_u32(self, a: Self::U32, b: Self::U32) -> Self::U32;
    /// `a < b`.
    fn lt_u32(self, a: Self::U32, b: Self::U32) -> Self::Mask;
    /// `yes` where `mask` holds, and `no` elsewhere.
    fn select_u32(self, mask: Self::Mask, yes: Self::U32, no: Self::U32) -> Self::U32;
}

/// A batch of work, written once for all back ends.
pub trait Kernel {
    /// What it returns.
    type Output;

    /// Does the work. Mark it, and all that it calls with `lanes`, `#[inline(always)]`: only inlined code is
    /// compiled with the back end's instructions.
    fn run<L: Lanes>(self, lanes: L) -> Self::Output;
}

/// A back end that this processor can run.
#[derive(Clone, Copy, Debug)]
pub struct Simd(Backend);

#[derive(Clone, Copy, Debug)]
enum Backend {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
}

impl Simd {
    /// The instructions that the build was compiled for: SSE2 or NEON by default.
    pub const PORTABLE: Self = Self(Backend::Portable);

    /// Every back end that this processor has, from the narrowest to the widest.
    pub fn available() -> impl Iterator<Item = Self> + Clone {
        #[cfg(target_arch = "x86_64")]
        let native = {
            let level = fearless_simd::Level::new();
            [
                level.as_avx2().map(Backend::Avx2),
                level.as_avx512().map(Backend::Avx512),
            ]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let native = [None];
        std::iter::once(Backend::Portable)
            .chain(native.into_iter().flatten())
            .map(Self)
    }

    /// The widest back end that this processor has.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::PORTABLE)
    }

    /// `portable`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Backend::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Backend::Avx512(_) => "avx512",
        }
    }

    /// Runs a `kernel` whose data is eight wide, on this back end or else on the widest that fits.
    #[doc(hidden)]
    #[inline]
    pub fn run_by_eight<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Backend::Portable => run_portably(kernel),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2(_) | Backend::Avx512(_) => native::run(
                fearless_simd::Level::new()
                    .as_avx2()
                    .expect("AVX-512 comes with AVX2"),
                kernel,
            ),
        }
    }

    /// Runs `kernel` on this back end.
    #[doc(hidden)]
    #[inline]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Backend::Portable => run_portably(kernel),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2(token) => native::run(token, kernel),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx512(token) => native::run(token, kernel),
        }
    }
}

/// Never inlined, or its locals would take room on the stack below those of another back end's copy of the kernel.
#[inline(never)]
fn run_portably<K: Kernel>(kernel: K) -> K::Output {
    kernel.run(portable::Portable)
}

/// `span` of a padded column, lengthened to whole vectors, one slice for each vector.
#[inline(always)]
pub fn vectors<'a, L: Lanes, T>(
    padded: &'a [T],
    span: &Range<usize>,
) -> std::slice::ChunksExact<'a, T> {
    padded[span.start..][..span.len().next_multiple_of(L::WIDTH)].chunks_exact(L::WIDTH)
}

/// One vector of the widest back end, or several of a narrower one.
pub type Block = [f32; MAX_WIDTH];

/// `span` of a padded column, lengthened to whole blocks.
#[inline(always)]
pub fn blocks<'a>(padded: &'a [f32], span: &Range<usize>) -> &'a [Block] {
    &padded[span.start..].as_chunks().0[..span.len().div_ceil(MAX_WIDTH)]
}

/// The rows that the set `bits` of a vector starting at row `first` stand for, leaving out those from `end` on.
#[inline(always)]
pub fn rows_of(mut bits: u32, first: usize, end: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let row = first + bits.trailing_zeros() as usize;
        let found = bits != 0 && row < end;
        bits &= bits.wrapping_sub(1);
        found.then_some(row)
    })
}

/// Hints that `values[index]` will be read soon. Any index is harmless.
#[inline(always)]
pub fn prefetch<T>(values: &[T], index: usize) {
    let address = values.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and SSE is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch reads nothing and cannot fault.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, preserves_flags, readonly));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

/// The same for each line of memory that `values` lie in.
#[inline(always)]
pub fn prefetch_all<T>(values: &[T]) {
    (0..values.len())
        .step_by((64 / size_of::<T>()).max(1))
        .for_each(|index| prefetch(values, index));
}
