//! Finding the nearest other object, by where each is now.

use glam::Vec3;
use populace_core::{Name, flat};

use crate::objects::label;
use crate::travel::{self, motion};
use crate::{Cells, Objects, Setting, density};

/// A search over this many metres goes through the rows marked as sought, and not through cells.
const WIDE: f32 = 150.0;

/// The living object nearest to `centre` whose distance is in `range`, of those `rows` that `accept` takes.
#[inline]
pub(crate) fn nearest(
    setting: &Setting<'_>,
    objects: &Objects,
    centre: Vec3,
    range: [f32; 2],
    rows: impl Iterator<Item = usize>,
    accept: impl Fn(usize) -> bool,
) -> Option<usize> {
    let mut best = (range[1], usize::MAX);
    for row in rows.filter(|&row| objects.health[row] > 0.0) {
        let other = (
            flat(motion::position_now(setting, objects, row) - centre).length(),
            row,
        );
        if other.0 >= range[0] && other < best && accept(row) {
            best = other;
        }
    }
    (best.1 != usize::MAX).then_some(best.1)
}

/// The nearest object with `label` that the object in `row` can get to, and is not riding with.
pub(crate) fn nearest_labelled(
    setting: &Setting<'_>,
    objects: &Objects,
    cells: &Cells,
    row: usize,
    label: Name,
    centre: Vec3,
    range: [f32; 2],
) -> Option<usize> {
    let fits = |&other: &usize| {
        label::labels(setting.rules, objects, other).any(|own| own == label)
            && objects.mover(other) != row
    };
    let node = |other| {
        setting.routing.nearest(
            objects.journey[row].own_profile,
            motion::position_now(setting, objects, other),
        )
    };
    let accept = |other| travel::may_visit(setting, objects, row, node(other));
    let is_sought = |&other: &usize| objects.sought[other / 64] >> (other % 64) & 1 == 1;
    if range[1] < WIDE {
        let near = density::glance(objects, cells, centre, range[1]).filter(is_sought);
        return nearest(setting, objects, centre, range, near.filter(fits), accept);
    }
    let words = objects
        .sought
        .iter()
        .enumerate()
        .filter(|(_, bits)| **bits != 0);
    let sought = words
        .flat_map(|(word, _)| word * 64..word * 64 + 64)
        .filter(is_sought);
    nearest(setting, objects, centre, range, sought.filter(fits), accept)
}
