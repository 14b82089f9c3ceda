//! Points as three columns.

use std::ops::Range;

use glam::Vec3;

use crate::lanes::{Block, blocks};
use crate::{Column, State, Visitor};

/// Points in the form that kernels read.
pub struct Points {
    axes: [Column<f32>; 3],
}

impl Points {
    /// No points, and room for `capacity`.
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            axes: [(); 3].map(|()| Column::with_capacity(capacity)),
        }
    }

    /// Replaces the points. They must fit.
    pub fn set(&mut self, points: impl IntoIterator<Item = Vec3>) {
        self.axes.iter_mut().for_each(Column::clear);
        for point in points {
            self.axes
                .iter_mut()
                .zip(point.to_array())
                .for_each(|(axis, value)| axis.push(value));
        }
    }

    /// The point in `row`.
    #[inline]
    pub fn get(&self, row: usize) -> Vec3 {
        Vec3::from(self.axes.each_ref().map(|axis| axis[row]))
    }

    /// X, Y and Z of `span`, in blocks. The last may run past the end of the span.
    #[inline(always)]
    pub fn axes(&self, span: &Range<usize>) -> [&[Block]; 3] {
        let [x, y, z] = &self.axes;
        [
            blocks(x.padded(), span),
            blocks(y.padded(), span),
            blocks(z.padded(), span),
        ]
    }
}

impl FromIterator<Vec3> for Points {
    fn from_iter<I: IntoIterator<Item = Vec3>>(points: I) -> Self {
        let list: Vec<Vec3> = points.into_iter().collect();
        let mut points = Self::with_capacity(list.len());
        points.set(list);
        points
    }
}

impl State for Points {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        self.axes.iter().for_each(|axis| axis.visit(visitor));
    }
}
