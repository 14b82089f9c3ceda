//! From convex faces to columns of solid voxels.

use glam::Vec3;
use populace_core::sides;
use rerecast::{AreaType, Heightfield, Span};

/// The area of a level face that nobody may stand on. One that is only too steep has none, and can be stepped onto.
pub(super) const BARRED: u8 = u8::MAX;

/// Fills a heightfield.
pub(super) struct Filler {
    pub(super) solid: Heightfield,
    /// In layers: the highest step, and the top of the field.
    climb: u16,
    top: f32,
    /// Scratch memory: the part of a face in one row, and how low and how high that is in each column.
    strip: Vec<Vec3>,
    ranges: Vec<[f32; 2]>,
}

/// Those of `count` voxels that a stretch touches. One that ends on a line between two stays out of the farther.
fn touched(low: f32, high: f32, count: u16) -> std::ops::Range<usize> {
    let first = (low + 1e-3).floor();
    first.max(0.0) as usize
        ..((high - 1e-3).floor().max(first) + 1.0).clamp(0.0, count.into()) as usize
}

/// The part of a segment that lies from `low` to one more on an axis.
#[inline]
fn within(a: Vec3, b: Vec3, axis: usize, low: f32) -> Option<[Vec3; 2]> {
    let end = |point: Vec3| match point[axis].clamp(low - 2e-3, low + 1.002) {
        same if same == point[axis] => point,
        edge => a + (b - a) * ((edge - a[axis]) / (b[axis] - a[axis])),
    };
    (a[axis].max(b[axis]) >= low - 2e-3 && a[axis].min(b[axis]) <= low + 1.002)
        .then(|| [end(a), end(b)])
}

impl Filler {
    pub(super) fn new(solid: Heightfield, climb: u16, top: f32) -> Self {
        Self {
            ranges: vec![[0.0; 2]; solid.width.into()],
            solid,
            climb,
            top,
            strip: Vec::new(),
        }
    }

    /// Adds a face whose corners are in voxels.
    pub(super) fn add(&mut self, ring: &[Vec3], area: u8) {
        let extent = |ring: &[Vec3], axis: usize| {
            ring.iter().fold((f32::MAX, f32::MIN), |(low, high), at| {
                (low.min(at[axis]), high.max(at[axis]))
            })
        };
        let (near, far) = extent(ring, 2);
        let width = self.solid.width;
        for row in touched(near, far, self.solid.height) {
            self.strip.clear();
            self.strip.extend(
                sides(ring)
                    .filter_map(|(&a, &b)| within(a, b, 2, row as f32))
                    .flatten(),
            );
            let (left, right) = extent(&self.strip, 0);
            let columns = touched(left, right, width);
            if self.strip.is_empty() || columns.is_empty() {
                continue;
            }
            // In each column, the face is lowest and highest somewhere on the outline of the strip.
            self.ranges[columns.clone()].fill([f32::MAX, f32::MIN]);
            for (&a, &b) in sides(&self.strip) {
                let own = touched(a.x.min(b.x) - 3e-3, a.x.max(b.x) + 3e-3, width);
                for column in own.start.max(columns.start)..own.end.min(columns.end) {
                    if let Some([a, b]) = within(a, b, 0, column as f32) {
                        let [low, high] = &mut self.ranges[column];
                        *low = low.min(a.y.min(b.y));
                        *high = high.max(a.y.max(b.y));
                    }
                }
            }
            for column in columns {
                let [low, high] = self.ranges[column];
                if high >= 0.0 && low <= self.top {
                    let min = low as u16;
                    let max = high.min(self.top) as u16 + 1;
                    self.insert(
                        row * usize::from(width) + column,
                        Span {
                            min,
                            max,
                            area: AreaType(area),
                            next: None,
                        },
                    );
                }
            }
        }
    }

    /// Puts a span in its column, and makes one of it and all that it touches.
    fn insert(&mut self, column: usize, mut new: Span) {
        let solid = &mut self.solid;
        let mut below = None;
        new.next = solid.spans[column];
        while let Some((key, old)) = new
            .next
            .map(|key| (key, solid.span(key).clone()))
            .filter(|(_, old)| old.min <= new.max)
        {
            new.next = old.next;
            if old.max < new.min {
                below = Some(key);
                continue;
            }
            let (upper, lower) = if old.max > new.max {
                (&old, &new)
            } else {
                (&new, &old)
            };
            let shows_through =
                upper.max - lower.max <= if upper.area.0 == 0 { self.climb } else { 0 };
            let area = AreaType(upper.area.0.max(lower.area.0 * u8::from(shows_through)));
            new.max = upper.max;
            new.min = old.min.min(new.min);
            new.area = area;
            solid.allocated_spans.remove(key);
        }
        let key = Some(solid.allocated_spans.insert(new));
        *below.map_or(&mut solid.spans[column], |below| {
            &mut solid.allocated_spans[below].next
        }) = key;
    }
}
