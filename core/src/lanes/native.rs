//! AVX2 and AVX-512, picked at run time. `wide` cannot serve here, because it picks its instructions when compiled.

use fearless_simd::prelude::*;

use super::{Kernel, Lanes};

#[derive(Clone, Copy)]
struct Native<S>(S);

#[inline]
pub(super) fn run<S: Simd, K: Kernel>(token: S, kernel: K) -> K::Output {
    token.vectorize(
        #[inline(always)]
        || kernel.run(Native(token)),
    )
}

impl<S: Simd> Lanes for Native<S> {
    const WIDTH: usize = S::f32s::LEN;
    type F32 = S::f32s;
    type U32 = S::u32s;
    type Mask = S::mask32s;

    #[inline(always)]
    fn splat(self, value: f32) -> Self::F32 {
        S::f32s::splat(self.0, value)
    }

    #[inline(always)]
    fn load(self, from: &[f32]) -> Self::F32 {
        S::f32s::from_slice(self.0, &from[..Self::WIDTH])
    }

    #[inline(always)]
    fn store(self, value: Self::F32, to: &mut [f32]) {
        value.store_slice(&mut to[..Self::WIDTH]);
    }

    #[inline(always)]
    fn sqrt(self, value: Self::F32) -> Self::F32 {
        value.sqrt()
    }

    #[inline(always)]
    fn abs(self, value: Self::F32) -> Self::F32 {
        value.abs()
    }

    #[inline(always)]
    fn clamp(self, value: Self::F32, low: Self::F32, high: Self::F32) -> Self::F32 {
        // Positive floats sort as their bits do, and more of a core's pipes take integers.
        let value: S::i32s = value.bitcast();
        let low: S::i32s = low.bitcast();
        let high: S::i32s = high.bitcast();
        value.max(low).min(high).bitcast()
    }

    #[inline(always)]
    fn min(self, a: Self::F32, b: Self::F32) -> Self::F32 {
        a.min(b)
    }

    #[inline(always)]
    fn max(self, a: Self::F32, b: Self::F32) -> Self::F32 {
        a.max(b)
    }

    #[inline(always)]
    fn lt(self, a: Self::F32, b: Self::F32) -> Self::Mask {
        a.simd_lt(b)
    }

    #[inline(always)]
    fn le(self, a: Self::F32, b: Self::F32) -> Self::Mask {
        a.simd_le(b)
    }

    #[inline(always)]
    fn select(self, mask: Self::Mask, yes: Self::F32, no: Self::F32) -> Self::F32 {
        mask.select(yes, no)
    }

    #[inline(always)]
    fn bits(self, mask: Self::Mask) -> u32 {
        mask.to_bitmask() as u32
    }

    #[inline(always)]
    fn splat_u32(self, value: u32) -> Self::U32 {
        S::u32s::splat(self.0, value)
    }

    #[inline(always)]
    fn load_u32(self, from: &[u32]) -> Self::U32 {
        S::u32s::from_slice(self.0, &from[..Self::WIDTH])
    }

    #[inline(always)]
    fn store_u32(self, value: Self::U32, to: &mut [u32]) {
        value.store_slice(&mut to[..Self::WIDTH]);
    }

    #[inline(always)]
    fn min_u32(self, a: Self::U32, b: Self::U32) -> Self::U32 {
        a.min(b)
    }

    #[inline(always)]
    fn lt_u32(self, a: Self::U32, b: Self::U32) -> Self::Mask {
        a.simd_lt(b)
    }

    #[inline(always)]
    fn select_u32(self, mask: Self::Mask, yes: Self::U32, no: Self::U32) -> Self::U32 {
        mask.select(yes, no)
    }
}
