//! Vision cones.

use std::ops::Range;

use glam::{Vec2, Vec3};
use populace_core::lanes::{Block, Kernel, Lanes, MAX_WIDTH, Simd, rows_of};
use populace_core::{Grid, Metres, PlayDuration, Points, SECOND, Within, flat};
use serde::Deserialize;

/// Stands for zero where a kernel needs a positive number.
const TINY: f32 = 1e-6;
/// Blocks in one turn of the kernel's loop.
const UNROLL: usize = 4;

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
        // All the way round, rounding must not hide what is straight behind.
        let cosine = if self.angle.0 < 360.0 { crate::cosine(self.angle.0 / 2.0) } else { -2.0 };
        Cone { eye: Vec3::ZERO, facing: Vec2::X, range: self.range.0, cosine, close: self.close.0 }
    }
}

/// What one NPC could see, if nothing stood in the way.
#[derive(Clone, Copy, Debug)]
pub struct Cone {
    /// The apex.
    pub eye: Vec3,
    /// X and Z of the axis, which is level and of unit length.
    pub facing: Vec2,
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
        match self.cosine >= 0.0 {
            true => simd.run(ConeTest::<false> { cone: self, points, span, inside }),
            false => simd.run(ConeTest::<true> { cone: self, points, span, inside }),
        }
    }

    /// The axis over the cosine. A point's offset along it is how far the cone's edge is, level with that point.
    #[inline]
    pub fn edge_axis(&self) -> Vec2 {
        self.facing / if self.cosine >= 0.0 { self.cosine.max(TINY) } else { self.cosine.min(-TINY) }
    }
}

/// A `WIDE` cone takes in more than a half space, so its edge bounds what is hidden.
struct ConeTest<'a, const WIDE: bool> {
    cone: &'a Cone,
    points: &'a Points,
    span: Range<usize>,
    inside: &'a mut [u16],
}

impl<const WIDE: bool> Kernel for ConeTest<'_, WIDE> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { cone, points, span, inside } = self;
        let shape = Shape::<L, WIDE> {
            lanes,
            eye: [lanes.splat(cone.eye.x), lanes.splat(cone.eye.y), lanes.splat(cone.eye.z)],
            back: [lanes.splat(-cone.edge_axis().x), lanes.splat(-cone.edge_axis().y)],
            close: lanes.splat(cone.close.max(TINY)),
            range: lanes.splat(cone.range.max(cone.close).max(TINY)),
        };
        let inside: &mut [[u8; 2]] = bytemuck::cast_slice_mut(&mut inside[..span.len().div_ceil(MAX_WIDTH)]);
        let [x, y, z] = points.axes(&span).map(|axis| axis.as_chunks::<UNROLL>());
        let (runs, rest) = inside.as_chunks_mut::<UNROLL>();
        for (((words, x), y), z) in runs.iter_mut().zip(x.0).zip(y.0).zip(z.0) {
            for block in 0..UNROLL {
                shape.test([&x[block], &y[block], &z[block]], &mut words[block]);
            }
        }
        for (((word, x), y), z) in rest.iter_mut().zip(x.1).zip(y.1).zip(z.1) {
            shape.test([x, y, z], word);
        }
    }
}

/// A cone, in every lane.
struct Shape<L: Lanes, const WIDE: bool> {
    lanes: L,
    eye: [L::F32; 3],
    /// The edge axis, turned round: offsets run from a point to the eye, so that points are read straight from memory.
    back: [L::F32; 2],
    close: L::F32,
    range: L::F32,
}

impl<L: Lanes, const WIDE: bool> Shape<L, WIDE> {
    #[inline(always)]
    fn test(&self, [x, y, z]: [&Block; 3], word: &mut [u8; 2]) {
        let &Self { lanes, eye, back, close, range } = self;
        let mut bits = 0;
        for lane in (0..MAX_WIDTH / L::WIDTH).map(|vector| vector * L::WIDTH) {
            let x = eye[0] - lanes.load(&x[lane..]);
            let y = eye[1] - lanes.load(&y[lane..]);
            let z = eye[2] - lanes.load(&z[lane..]);
            let (squared, edge) = (x * x + y * y + z * z, x * back[0] + z * back[1]);
            let seen = if WIDE {
                let hidden = lanes.clamp(edge, lanes.splat(TINY), range + range);
                lanes.le(hidden * hidden, squared) & lanes.le(squared, range * range) | lanes.le(squared, close * close)
            } else {
                // The sphere, the cone and its range are all one comparison.
                let reach = lanes.clamp(edge, close, range);
                lanes.le(squared, reach * reach)
            };
            // Joining two masks of eight lanes costs more than storing each.
            match L::WIDTH {
                8 => word[lane / 8] = lanes.bits(seen) as u8,
                _ => bits |= lanes.bits(seen) << lane,
            }
        }
        if L::WIDTH != 8 {
            *word = (bits as u16).to_le_bytes();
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
