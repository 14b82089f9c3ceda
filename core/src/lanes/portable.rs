//! The portable back end: `wide`, on whatever instructions the build targets.

use bytemuck::cast;
use wide::{f32x4, u32x4};

use super::Lanes;

#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Lanes for Portable {
    const WIDTH: usize = 4;
    type F32 = f32x4;
    type U32 = u32x4;
    type Mask = f32x4;

    #[inline(always)]
    fn splat(self, value: f32) -> Self::F32 {
        f32x4::splat(value)
    }

    #[inline(always)]
    fn load(self, from: &[f32]) -> Self::F32 {
        f32x4::from_array(*from.first_chunk().expect("a whole vector"))
    }

    #[inline(always)]
    fn store(self, value: Self::F32, to: &mut [f32]) {
        to[..4].copy_from_slice(&value.to_array());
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
        value.fast_max(low).fast_min(high)
    }

    #[inline(always)]
    fn min(self, a: Self::F32, b: Self::F32) -> Self::F32 {
        a.fast_min(b)
    }

    #[inline(always)]
    fn max(self, a: Self::F32, b: Self::F32) -> Self::F32 {
        a.fast_max(b)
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
        mask.to_bitmask()
    }

    #[inline(always)]
    fn splat_u32(self, value: u32) -> Self::U32 {
        u32x4::splat(value)
    }

    #[inline(always)]
    fn load_u32(self, from: &[u32]) -> Self::U32 {
        u32x4::from_array(*from.first_chunk().expect("a whole vector"))
    }

    #[inline(always)]
    fn store_u32(self, value: Self::U32, to: &mut [u32]) {
        to[..4].copy_from_slice(&value.to_array());
    }

    #[inline(always)]
    fn min_u32(self, a: Self::U32, b: Self::U32) -> Self::U32 {
        a.min(b)
    }

    #[inline(always)]
    fn lt_u32(self, a: Self::U32, b: Self::U32) -> Self::Mask {
        cast(a.simd_lt(b))
    }

    #[inline(always)]
    fn select_u32(self, mask: Self::Mask, yes: Self::U32, no: Self::U32) -> Self::U32 {
        cast::<f32x4, u32x4>(mask).select(yes, no)
    }
}
