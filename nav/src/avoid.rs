//! Local avoidance, after van den Berg, Guy, Lin and Manocha, "Reciprocal n-body collision avoidance" (2011).
//!
//! Each neighbour and each wall rules out a half-plane of velocities, and an agent takes the one that is left and is
//! nearest to its wish. Each lane is one agent, so even the linear programs run side by side.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use populace_core::lanes::{Kernel, Lanes, MAX_WIDTH, Simd};

/// The most neighbours that one agent heeds.
pub const NEIGHBOURS: usize = 10;
/// The most walls that it heeds.
pub const WALLS: usize = 4;

/// Something to steer round.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Disc {
    /// Where it is on the map.
    pub place: Vec2,
    /// Metres a second.
    pub velocity: Vec2,
    /// Metres.
    pub radius: f32,
    /// How much of the effort it takes on itself, against that of the other. Zero for one that does not give way.
    pub yields: f32,
}

/// What one agent wants, and what is in its way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wish {
    /// Its own disc.
    pub disc: u32,
    /// The velocity that it would take alone.
    pub velocity: Vec2,
    /// The fastest that it goes.
    pub speed: f32,
    /// The discs of its neighbours, the nearest first, and how many there are.
    pub neighbours: ([u32; NEIGHBOURS], usize),
    /// For each of those, the share of their two radii that it would do without.
    pub squeeze: [f32; NEIGHBOURS],
    /// For each wall, the unit vector away from it and the least speed along that, which is not above zero; and how many.
    pub walls: ([(Vec2, f32); WALLS], usize),
}

/// One batch of agents.
pub struct Avoidance<'a> {
    /// Every agent, and all else that they steer round.
    pub discs: &'a [Disc],
    /// Those to find a velocity for.
    pub wishes: &'a [Wish],
    /// Seconds for which a velocity must meet nobody.
    pub horizon: f32,
    /// Seconds in which two that overlap should part.
    pub parting: f32,
}

impl Avoidance<'_> {
    /// Writes a velocity for each wish. One that is hemmed in gives up moving out of the way, and only keeps from
    /// closing in. Walls hold in any case.
    pub fn run(&self, simd: Simd, velocities: &mut [Vec2]) {
        simd.run(Solver(self, velocities));
    }
}

struct Solver<'a>(&'a Avoidance<'a>, &'a mut [Vec2]);

/// Up to six numbers for each lane.
type Rows = [[f32; MAX_WIDTH]; 6];

/// The velocities `v` with `v · normal ≥ least`, as X and Y of the normal and then `least`.
type HalfPlane<L> = [<L as Lanes>::F32; 3];

impl Kernel for Solver<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self(
            &Avoidance {
                discs,
                wishes,
                horizon,
                parting,
            },
            velocities,
        ) = self;
        let zero = lanes.splat(0.0);
        let mut rows = [[0.0; MAX_WIDTH]; 6];
        let mut others = [rows; NEIGHBOURS];
        for (wishes, velocities) in wishes.chunks(L::WIDTH).zip(velocities.chunks_mut(L::WIDTH)) {
            let columns = |disc: &Disc| {
                [
                    disc.place.x,
                    disc.place.y,
                    disc.velocity.x,
                    disc.velocity.y,
                    disc.radius,
                    disc.yields,
                ]
            };
            let mut planes = [[zero; 3]; WALLS + NEIGHBOURS];
            let mut count = 0;
            for nth in 0..wishes.iter().map(|wish| wish.walls.1).max().unwrap_or(0) {
                planes[count] = gather(lanes, &mut rows, wishes, |wish| match wish.walls.0[nth] {
                    (normal, least) if nth < wish.walls.1 => [normal.x, normal.y, least],
                    _ => [1.0, 0.0, -1e9],
                });
                count += 1;
            }
            let own = gather(lanes, &mut rows, wishes, |wish| {
                columns(&discs[wish.disc as usize])
            });
            let [wish_x, wish_y, speed, heeded] = gather(lanes, &mut rows, wishes, |wish| {
                [
                    wish.velocity.x,
                    wish.velocity.y,
                    wish.speed,
                    wish.neighbours.1 as f32,
                ]
            });
            // A vector that is loaded right after its lanes were stored has to wait, so all are stored first.
            let others = &mut others[..wishes
                .iter()
                .map(|wish| wish.neighbours.1)
                .max()
                .unwrap_or(0)];
            for (nth, rows) in others.iter_mut().enumerate() {
                spread::<L, 6>(rows, wishes, |wish| {
                    let own = &discs[wish.disc as usize];
                    let other = &discs[wish.neighbours.0[nth] as usize];
                    // Two on the very same spot have no way to part in, so their order gives them one.
                    let aside = if wish.disc < wish.neighbours.0[nth] {
                        0.01
                    } else {
                        -0.01
                    };
                    let place =
                        other.place + Vec2::X * if other.place == own.place { aside } else { 0.0 };
                    columns(&Disc {
                        place,
                        radius: (own.radius + other.radius) * (1.0 - wish.squeeze[nth]),
                        ..*other
                    })
                });
            }
            for (nth, rows) in others.iter().enumerate() {
                let [x, y, least] = half_plane(lanes, own, load(lanes, rows), horizon, parting);
                planes[count] = [
                    x,
                    y,
                    lanes.select(
                        lanes.lt(lanes.splat(nth as f32), heeded),
                        least,
                        lanes.splat(-1e9),
                    ),
                ];
                count += 1;
            }

            let (mut best, failed) = solve(lanes, &planes[..count], [wish_x, wish_y], speed);
            if lanes.bits(failed) & ((1 << wishes.len()) - 1) != 0 {
                for plane in &mut planes[..count] {
                    plane[2] = lanes.select(lanes.lt(plane[2], zero), plane[2], zero);
                }
                // Standing still now meets them all, so that is the answer if rounding finds no other.
                let (again, still) = solve(lanes, &planes[..count], [wish_x, wish_y], speed);
                for axis in 0..2 {
                    best[axis] =
                        lanes.select(failed, lanes.select(still, zero, again[axis]), best[axis]);
                }
            }
            lanes.store(best[0], &mut rows[0]);
            lanes.store(best[1], &mut rows[1]);
            velocities
                .iter_mut()
                .enumerate()
                .for_each(|(lane, velocity)| *velocity = Vec2::new(rows[0][lane], rows[1][lane]));
        }
    }
}

/// Turns `N` numbers for each wish into `N` vectors. Lanes past the last wish keep what they had.
#[inline(always)]
fn gather<L: Lanes, const N: usize>(
    lanes: L,
    rows: &mut Rows,
    wishes: &[Wish],
    numbers: impl Fn(&Wish) -> [f32; N],
) -> [L::F32; N] {
    spread::<L, N>(rows, wishes, numbers);
    load(lanes, rows)
}

#[inline(always)]
fn spread<L: Lanes, const N: usize>(
    rows: &mut Rows,
    wishes: &[Wish],
    numbers: impl Fn(&Wish) -> [f32; N],
) {
    for (lane, wish) in (0..L::WIDTH).zip(wishes) {
        for (row, number) in rows.iter_mut().zip(numbers(wish)) {
            row[lane] = number;
        }
    }
}

#[inline(always)]
fn load<L: Lanes, const N: usize>(lanes: L, rows: &Rows) -> [L::F32; N] {
    let mut vectors = [lanes.splat(0.0); N];
    for (vector, row) in vectors.iter_mut().zip(rows) {
        *vector = lanes.load(row);
    }
    vectors
}

/// The velocities of one disc that do its share of keeping clear of another, whose radius stands for both.
#[inline(always)]
fn half_plane<L: Lanes>(
    lanes: L,
    own: [L::F32; 6],
    other: [L::F32; 6],
    horizon: f32,
    parting: f32,
) -> HalfPlane<L> {
    let zero = lanes.splat(0.0);
    let one = lanes.splat(1.0);
    let tiny = lanes.splat(1e-12);
    let x = other[0] - own[0];
    let y = other[1] - own[1];
    let speed_x = own[2] - other[2];
    let speed_y = own[3] - other[3];
    let radius = other[4];
    let squared = x * x + y * y;
    let touching = radius * radius;
    let overlaps = lanes.le(squared, touching);
    let rate = lanes.select(
        overlaps,
        lanes.splat(1.0 / parting),
        lanes.splat(1.0 / horizon),
    );

    // The velocities that collide form a cone with a round tip. This is from the middle of that tip.
    let tip_x = speed_x - x * rate;
    let tip_y = speed_y - y * rate;
    let tip_squared = tip_x * tip_x + tip_y * tip_y;
    let toward = tip_x * x + tip_y * y;
    let by_tip =
        overlaps | (lanes.lt(toward, zero) & lanes.lt(touching * tip_squared, toward * toward));
    let root = lanes.sqrt(lanes.select(by_tip, tip_squared, squared - touching));
    let leg = lanes.select(lanes.lt(x * tip_y - y * tip_x, zero), zero - root, root);
    let scale = one / (lanes.select(by_tip, root, squared) + tiny);
    let normal_x = lanes.select(by_tip, tip_x, zero - y * leg - x * radius) * scale;
    let normal_y = lanes.select(by_tip, tip_y, x * leg - y * radius) * scale;

    let depth = lanes.select(
        by_tip,
        radius * rate - root,
        zero - speed_x * normal_x - speed_y * normal_y,
    );
    let share = lanes.select(
        lanes.lt(zero, depth),
        own[5] / (own[5] + other[5] + tiny),
        one,
    );
    [
        normal_x,
        normal_y,
        own[2] * normal_x + own[3] * normal_y + depth * share,
    ]
}

/// The velocity up to `speed` that is in all `planes` and nearest to `wish`, and the lanes that have none.
#[inline(always)]
fn solve<L: Lanes>(
    lanes: L,
    planes: &[HalfPlane<L>],
    wish: [L::F32; 2],
    speed: L::F32,
) -> ([L::F32; 2], L::Mask) {
    let zero = lanes.splat(0.0);
    let flat = lanes.splat(1e-5);
    let slack = lanes.splat(1e-4);
    let mut best = wish;
    let mut failed = lanes.lt(zero, zero);
    for (nth, &[x, y, least]) in planes.iter().enumerate() {
        let breaks = lanes.lt(best[0] * x + best[1] * y + slack, least);
        if lanes.bits(breaks) == 0 {
            continue;
        }
        // The best is now on this plane's edge: `least` along its normal, and between two bounds across that.
        let room = speed * speed - least * least;
        let mut high = lanes.sqrt(lanes.abs(room));
        let mut low = zero - high;
        let mut is_out = lanes.lt(room, zero);
        for &[other_x, other_y, other_least] in &planes[..nth] {
            let slope = x * other_y - y * other_x;
            let lack = other_least - least * (x * other_x + y * other_y);
            let bound = lack / slope;
            low = lanes.select(lanes.lt(flat, slope) & lanes.lt(low, bound), bound, low);
            high = lanes.select(
                lanes.lt(slope, zero - flat) & lanes.lt(bound, high),
                bound,
                high,
            );
            is_out = is_out | (lanes.le(lanes.abs(slope), flat) & lanes.lt(slack, lack));
        }
        failed = failed | (breaks & (is_out | lanes.lt(high + slack, low)));
        let across = x * wish[1] - y * wish[0];
        let across = lanes.select(
            lanes.lt(across, low),
            low,
            lanes.select(lanes.lt(high, across), high, across),
        );
        best = [
            lanes.select(breaks, x * least - y * across, best[0]),
            lanes.select(breaks, y * least + x * across, best[1]),
        ];
    }
    (best, failed)
}
