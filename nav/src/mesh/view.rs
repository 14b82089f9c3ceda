//! What a path that is being searched for can see from its last turn.
//!
//! Points are whole vector registers here. One of 12 bytes is stored in pieces, and a load that spans those stalls.

use std::hint::select_unpredictable;

use glam::{Vec2, Vec3A};

/// The last turn of a path, and what can be seen from there.
#[derive(Clone, Copy)]
pub(super) struct View {
    apex: Vec3A,
    /// The corners that bound it, as a portal's ends do. Both are the apex while nothing does.
    sides: [Vec3A; 2],
    /// Metres from the start to the apex.
    length: f32,
}

impl View {
    pub(super) fn at(apex: Vec3A, length: f32) -> Self {
        Self {
            apex,
            length,
            sides: [apex; 2],
        }
    }

    /// For each side, whether `point` is hidden behind the corner there.
    #[inline(always)]
    fn hides(&self, point: Vec3A) -> [bool; 2] {
        let turn = |side: Vec3A| flat(side - self.apex).perp_dot(flat(point - self.apex));
        [turn(self.sides[0]) < 0.0, turn(self.sides[1]) > 0.0]
    }

    #[inline(always)]
    fn round(&self, is_first_side: bool) -> Self {
        let corner = select_unpredictable(is_first_side, self.sides[0], self.sides[1]);
        Self::at(corner, self.length + metres(self.apex, corner))
    }

    /// The view beyond a portal, the point at which the way to `goal` crosses that, and the metres to that point.
    #[inline(always)]
    pub(super) fn through(mut self, ends: [Vec3A; 2], goal: Option<Vec3A>) -> (Self, Vec3A, f32) {
        let mut first = self.hides(ends[0]);
        let mut second = self.hides(ends[1]);
        if (first[0] & second[0]) | (first[1] & second[1]) {
            self = self.round(first[0] & second[0]);
            first = [false; 2];
            second = [false; 2];
        }
        let cross = |from: Vec3A| crossing(ends[0], ends[1], from, goal.unwrap_or(from));
        let mut last = self;
        let mut point = cross(self.apex);
        let hidden = self.hides(point);
        if hidden[0] | hidden[1] {
            last = self.round(hidden[0]);
            point = cross(last.apex);
        }
        let sides = [
            select_unpredictable(first[0], self.sides[0], ends[0]),
            select_unpredictable(second[1], self.sides[1], ends[1]),
        ];
        (
            Self { sides, ..self },
            point,
            last.length + metres(last.apex, point),
        )
    }
}

#[inline(always)]
fn flat(point: Vec3A) -> Vec2 {
    Vec2::new(point.x, point.z)
}

/// The distance between two points, summed in the same order on every platform.
#[inline(always)]
pub(super) fn metres(a: Vec3A, b: Vec3A) -> f32 {
    let squares = (a - b) * (a - b);
    (squares.x + squares.y + squares.z).sqrt()
}

/// The point of a portal by which the way between two places is shortest.
#[inline(always)]
fn crossing(a: Vec3A, b: Vec3A, from: Vec3A, to: Vec3A) -> Vec3A {
    let along = flat(b - a);
    let from = flat(from - a);
    let to = flat(to - a);
    let near = along.perp_dot(from).abs() + 1e-6;
    let far = along.perp_dot(to).abs() + 1e-6;
    let share = (along.dot(from) * far + along.dot(to) * near)
        / ((near + far) * along.length_squared()).max(1e-20);
    a + (b - a) * share.clamp(0.0, 1.0)
}
