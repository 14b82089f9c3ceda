//! Vision cones.

use std::ops::Range;

use glam::Vec3;
use populace_core::lanes::{Kernel, Lanes, MAX_WIDTH, Simd, rows_of};
use populace_core::{Grid, Metres, PlayDuration, Points, SECOND, Within, flat};
use serde::Deserialize;

/// How a type of NPC sees, as content gives it.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sight {
    /// How far the cone reaches.
    pub range: Metres,
    /// The cone's whole opening, in degrees.
    pub angle: Within<0, 360>,
    /// The radius within which it notices all round.
    pub close: Metres,
    /// How long it remembers a target that it no longer sees.
    pub memory: PlayDuration,
}

impl Default for Sight {
    fn default() -> Self {
        Self { range: Within(40.0), angle: Within(120.0), close: Within(3.0), memory: PlayDuration(10 * SECOND) }
    }
}

impl Sight {
    /// Its cone, for an eye at the origin that looks along X.
    pub fn cone(&self) -> Cone {
        let cosine = crate::cosine(self.angle.0 / 2.0);
        Cone { eye: Vec3::ZERO, facing: Vec3::X, range: self.range.0, cosine, close: self.close.0 }
    }
}

/// What one NPC could see, if nothing stood in the way.
#[derive(Clone, Copy, Debug)]
pub struct Cone {
    /// The apex.
    pub eye: Vec3,
    /// The axis, of unit length.
    pub facing: Vec3,
    /// How far it reaches.
    pub range: f32,
    /// The cosine of the angle between its axis and its edge.
    pub cosine: f32,
    /// The radius of the sphere that it has as well.
    pub close: f32,
}

impl Cone {
    /// Sets bit `n % 16` of `inside[n / 16]` to whether it holds point number `n` of `span`. Bits past the span's end
    /// are unspecified.
    #[inline]
    pub fn test(&self, simd: Simd, points: &Points, span: Range<usize>, inside: &mut [u16]) {
        simd.run(ConeTest { cone: self, points, span, inside });
    }
}

struct ConeTest<'a> {
    cone: &'a Cone,
    points: &'a Points,
    span: Range<usize>,
    inside: &'a mut [u16],
}

impl Kernel for ConeTest<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { cone, points, span, inside } = self;
        let (eye_x, eye_y, eye_z) = (lanes.splat(cone.eye.x), lanes.splat(cone.eye.y), lanes.splat(cone.eye.z));
        let facing = cone.facing;
        let (axis_x, axis_y, axis_z) = (lanes.splat(facing.x), lanes.splat(facing.y), lanes.splat(facing.z));
        let (range, close) = (lanes.splat(cone.range * cone.range), lanes.splat(cone.close * cone.close));
        // Squaring with the sign kept needs no square root, and holds for cones wider than a half space.
        let edge = lanes.splat(cone.cosine * cone.cosine.abs());
        let inside = &mut inside[..span.len().div_ceil(MAX_WIDTH)];
        for (word, ((x, y), z)) in inside.iter_mut().zip(points.blocks(&span)) {
            let mut bits = 0;
            for lane in (0..MAX_WIDTH / L::WIDTH).map(|vector| vector * L::WIDTH) {
                let x = lanes.load(&x[lane..]) - eye_x;
                let y = lanes.load(&y[lane..]) - eye_y;
                let z = lanes.load(&z[lane..]) - eye_z;
                let squared = x * x + y * y + z * z;
                let along = x * axis_x + y * axis_y + z * axis_z;
                let ahead = lanes.le(edge * squared, along * lanes.abs(along)) & lanes.le(squared, range);
                bits |= lanes.bits(ahead | lanes.le(squared, close)) << lane;
            }
            *word = bits as u16;
        }
    }
}

/// Everyone who can be seen in this frame, behind a grid.
pub struct Targets {
    grid: Grid,
    points: Points,
}

impl Targets {
    /// Room for `capacity` targets.
    pub fn with_capacity(capacity: usize) -> Self {
        Self { grid: Grid::with_capacity(capacity, 8), points: Points::with_capacity(capacity) }
    }

    /// Replaces the targets with `count` others.
    pub fn set(&mut self, count: usize, point: impl Fn(usize) -> Vec3) {
        self.grid.sort(count, |target| flat(point(target)));
        self.points.set(self.grid.order().iter().map(|&target| point(target as usize)));
    }

    /// Gives `found` the number and the point of each target in `cone`. Returns how many were tested.
    pub fn look(&self, simd: Simd, cone: &Cone, mut found: impl FnMut(usize, Vec3)) -> usize {
        const BATCH: usize = 32 * MAX_WIDTH;
        let (mut inside, mut tested) = ([0; BATCH / MAX_WIDTH], 0);
        for span in self.grid.spans(flat(cone.eye), cone.range.max(cone.close)) {
            tested += span.len();
            for start in span.clone().step_by(BATCH) {
                let batch = start..span.end.min(start + BATCH);
                cone.test(simd, &self.points, batch.clone(), &mut inside);
                for (&bits, first) in inside.iter().zip(batch.step_by(MAX_WIDTH)) {
                    for row in rows_of(bits.into(), first, span.end) {
                        found(self.grid.order()[row] as usize, self.points.get(row));
                    }
                }
            }
        }
        tested
    }
}
