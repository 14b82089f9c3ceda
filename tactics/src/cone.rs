//! Vision cones.

use std::ops::Range;

use glam::{Vec2, Vec3};
use populace_core::lanes::{Block, Kernel, Lanes, MAX_WIDTH, Simd, rows_of};
use populace_core::{Grid, Points, flat};

/// Stands for zero where a kernel needs a positive number.
const TINY: f32 = 1e-6;
/// Blocks in one turn of the kernel's loop.
const UNROLL: usize = 4;

/// A cone round the way that one faces.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cone {
    /// How far it reaches.
    pub range: f32,
    /// The cosine of the angle between its axis and its edge.
    pub cosine: f32,
}

impl Cone {
    /// One whose whole opening is `angle` degrees.
    pub fn new(range: f32, angle: f32) -> Self {
        // All the way round, rounding must not hide what is straight behind.
        Self {
            range,
            cosine: if angle < 360.0 {
                crate::cosine(angle / 2.0)
            } else {
                -2.0
            },
        }
    }
}

/// The shapes with which an NPC sees, in one state of mind.
#[derive(Clone, Copy, Debug, Default)]
pub struct Eyes {
    /// Where it notices well.
    pub forward: Cone,
    /// Where it notices slowly.
    pub peripheral: Cone,
    /// The part of those in which a hostile starts combat at once.
    pub instant: Cone,
    /// The radius of the sphere in which it notices all round.
    pub close: f32,
}

/// Which of the shapes holds a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    /// Only the peripheral cone.
    Peripheral,
    /// The forward cone, or the sphere.
    Forward,
    /// The cone that starts combat.
    Instant,
}

/// What one NPC could see, if nothing stood in the way.
#[derive(Clone, Copy, Debug)]
pub struct Gaze {
    /// The apex of its cones.
    pub eye: Vec3,
    /// X and Z of their axis, which is level and of unit length.
    pub facing: Vec2,
    /// Its shapes.
    pub eyes: Eyes,
}

impl Gaze {
    /// How far it sees at most.
    #[inline]
    pub fn reach(&self) -> f32 {
        self.eyes
            .forward
            .range
            .max(self.eyes.peripheral.range)
            .max(self.eyes.close)
    }

    /// The zone of `point`, if every range is multiplied by `scale`.
    #[inline]
    pub fn zone(&self, point: Vec3, scale: f32) -> Option<Zone> {
        let distance = point.distance(self.eye);
        let along = flat(point - self.eye).dot(self.facing);
        let eyes = &self.eyes;
        let holds = |cone: Cone| distance <= cone.range * scale && along >= cone.cosine * distance;
        let zone = if holds(eyes.forward) || distance <= eyes.close * scale {
            Zone::Forward
        } else {
            holds(eyes.peripheral).then_some(Zone::Peripheral)?
        };
        Some(if holds(eyes.instant) {
            Zone::Instant
        } else {
            zone
        })
    }

    /// Sets bit `n % 16` of `inside[n / 16]` to whether any of its shapes holds point number `n` of `span`. Bits past the
    /// span's end are unspecified.
    #[inline]
    pub fn test(&self, simd: Simd, points: &Points, span: Range<usize>, inside: &mut [u16]) {
        let Eyes {
            forward,
            peripheral,
            ..
        } = self.eyes;
        // The cosine of a right angle is rounded to just below zero.
        match forward.cosine.min(peripheral.cosine) >= -TINY {
            true => simd.run(ConeTest::<false> {
                gaze: self,
                points,
                span,
                inside,
            }),
            false => simd.run(ConeTest::<true> {
                gaze: self,
                points,
                span,
                inside,
            }),
        }
    }

    /// For cones that are not wide: the axis over the forward cosine, along which a point's offset is how far that cone's
    /// edge is, level with the point; and what that is multiplied by for the peripheral cone.
    #[inline]
    pub fn edges(&self) -> (Vec2, f32) {
        let [forward, peripheral] =
            [self.eyes.forward, self.eyes.peripheral].map(|cone| cone.cosine.max(TINY));
        (self.facing / forward, forward / peripheral)
    }
}

/// A `WIDE` cone takes in more than a half space.
struct ConeTest<'a, const WIDE: bool> {
    gaze: &'a Gaze,
    points: &'a Points,
    span: Range<usize>,
    inside: &'a mut [u16],
}

impl<const WIDE: bool> Kernel for ConeTest<'_, WIDE> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self {
            gaze:
                gaze @ Gaze {
                    eye,
                    eyes:
                        Eyes {
                            forward,
                            peripheral,
                            close,
                            ..
                        },
                    ..
                },
            points,
            span,
            inside,
        } = self;
        let (axis, ratio) = if WIDE {
            (gaze.facing, 0.0)
        } else {
            gaze.edges()
        };
        let signed = |cone: &Cone| cone.cosine * cone.cosine.abs();
        let shape = Shape::<L, WIDE> {
            lanes,
            eye: [lanes.splat(eye.x), lanes.splat(eye.y), lanes.splat(eye.z)],
            back: [lanes.splat(-axis.x), lanes.splat(-axis.y)],
            close: lanes.splat(close.max(TINY)),
            ranges: [
                lanes.splat(forward.range.max(*close).max(TINY)),
                lanes.splat(peripheral.range),
            ],
            ratios: [
                lanes.splat(signed(forward)),
                lanes.splat(if WIDE { signed(peripheral) } else { ratio }),
            ],
        };
        let inside: &mut [[u8; 2]] =
            bytemuck::cast_slice_mut(&mut inside[..span.len().div_ceil(MAX_WIDTH)]);
        let [x, y, z] = points.axes(&span).map(|axis| axis.as_chunks::<UNROLL>());
        let (runs, rest) = inside.as_chunks_mut::<UNROLL>();
        for (((words, x), y), z) in runs.iter_mut().zip(x.0).zip(y.0).zip(z.0) {
            // Each block is measured one ahead, so that a core has two short chains to work on and not one long one.
            let mut next = shape.measure([&x[0], &y[0], &z[0]]);
            for block in 0..UNROLL {
                let now = next;
                if block + 1 < UNROLL {
                    next = shape.measure([&x[block + 1], &y[block + 1], &z[block + 1]]);
                }
                shape.judge(now, &mut words[block]);
            }
        }
        for (((word, x), y), z) in rest.iter_mut().zip(x.1).zip(y.1).zip(z.1) {
            shape.judge(shape.measure([x, y, z]), word);
        }
    }
}

/// A gaze, in every lane.
struct Shape<L: Lanes, const WIDE: bool> {
    lanes: L,
    eye: [L::F32; 3],
    /// The axis, turned round: offsets run from a point to the eye, so that points are read straight from memory.
    back: [L::F32; 2],
    close: L::F32,
    ranges: [L::F32; 2],
    ratios: [L::F32; 2],
}

impl<L: Lanes, const WIDE: bool> Shape<L, WIDE> {
    /// For each vector of a block, the squared distances of its points, and their offsets along the axis.
    #[inline(always)]
    fn measure(&self, [x, y, z]: [&Block; 3]) -> [(L::F32, L::F32); 4] {
        let &Self {
            lanes,
            eye,
            back,
            close,
            ..
        } = self;
        let mut all = [(close, close); 4];
        for (vector, pair) in all[..MAX_WIDTH / L::WIDTH].iter_mut().enumerate() {
            let lane = vector * L::WIDTH;
            let x = eye[0] - lanes.load(&x[lane..]);
            let y = eye[1] - lanes.load(&y[lane..]);
            let z = eye[2] - lanes.load(&z[lane..]);
            *pair = (x * x + y * y + z * z, x * back[0] + z * back[1]);
        }
        all
    }

    #[inline(always)]
    fn judge(&self, all: [(L::F32, L::F32); 4], word: &mut [u8; 2]) {
        let &Self {
            lanes,
            close,
            ranges,
            ratios,
            ..
        } = self;
        let mut bits = 0;
        for (vector, &(squared, edge)) in all[..MAX_WIDTH / L::WIDTH].iter().enumerate() {
            let lane = vector * L::WIDTH;
            let seen = if WIDE {
                let signed = edge * lanes.abs(edge);
                lanes.le(ratios[0] * squared, signed) & lanes.le(squared, ranges[0] * ranges[0])
                    | lanes.le(ratios[1] * squared, signed)
                        & lanes.le(squared, ranges[1] * ranges[1])
                    | lanes.le(squared, close * close)
            } else {
                // The sphere, both cones and their ranges are all one comparison.
                let reach = lanes.max(
                    lanes.clamp(edge, close, ranges[0]),
                    lanes.min(edge * ratios[1], ranges[1]),
                );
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
        Self {
            grid: Grid::with_capacity(capacity, 8),
            points: Points::with_capacity(capacity),
        }
    }

    /// Replaces the targets with `count` others.
    pub fn set(&mut self, count: usize, point: impl Fn(usize) -> Vec3) {
        self.grid.sort(count, |target| flat(point(target)));
        self.points.set(
            self.grid
                .order()
                .iter()
                .map(|&target| point(target as usize)),
        );
    }

    /// Gives `found` the number and the point of each target in `gaze`. Returns how many were tested.
    pub fn look(&self, simd: Simd, gaze: &Gaze, mut found: impl FnMut(usize, Vec3)) -> usize {
        const BATCH: usize = 32 * MAX_WIDTH;
        let mut inside = [0; BATCH / MAX_WIDTH];
        let mut tested = 0;
        for span in self.grid.spans(flat(gaze.eye), gaze.reach()) {
            tested += span.len();
            for start in span.clone().step_by(BATCH) {
                let batch = start..span.end.min(start + BATCH);
                gaze.test(simd, &self.points, batch.clone(), &mut inside);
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
