//! The labels of dynamic objects, and finding an object by label.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{Name, flat};

use crate::spawning::{density, vanished};
use crate::travel::motion;
use crate::{Cells, Objects, Rules, Setting, Spawners, travel};

/// A label that the host has given.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Given {
    pub(crate) row: u32,
    pub(crate) label: Name,
}

/// A search over this many metres goes through the rows marked as sought, and not through cells.
const WIDE: f32 = 150.0;

/// The labels of the object in `row`: those of its type, of its need, and from the host. A
/// label may come twice.
#[inline]
pub fn labels<'a>(
    rules: &'a Rules,
    objects: &'a Objects,
    row: usize,
) -> impl Iterator<Item = Name> + 'a {
    let given = objects.given[objects
        .given
        .partition_point(|given| (given.row as usize) < row)..]
        .iter();
    let of_need = objects.routine[row]
        .need(rules)
        .map_or(&[][..], |need| &need.labels);
    (objects
        .object_type(rules, row)
        .labels
        .iter()
        .chain(of_need)
        .copied())
    .chain(
        given
            .take_while(move |given| given.row as usize == row)
            .map(|given| given.label),
    )
}

/// Gives an object a label, or takes away one that was given.
pub fn set_label(
    rules: &Rules,
    objects: &mut Objects,
    spawners: &mut Spawners,
    row: usize,
    label: Name,
    has: bool,
) {
    note_labels(rules, objects, row, &[label]);
    let given = Given {
        row: row as u32,
        label,
    };
    match objects.given.binary_search(&given) {
        Ok(place) if !has => _ = objects.given.remove(place),
        Err(place) if has => objects.given.insert(place, given),
        _ => {}
    }
    vanished::reserve_labels(objects, spawners);
}

/// Marks an object as one that a search may be after, if any need is after one of these `labels`.
#[inline]
pub(crate) fn note_labels(rules: &Rules, objects: &mut Objects, row: usize, labels: &[Name]) {
    if labels
        .iter()
        .any(|label| rules.needs.iter().any(|need| need.target == *label))
    {
        objects.sought[row / 64] |= 1 << (row % 64);
    }
}

/// Works out anew which objects a search may be after.
pub(crate) fn find_the_sought(rules: &Rules, objects: &mut Objects) {
    objects.sought.fill(0);
    for row in objects.ids.iter().map(|id| id.index()).collect::<Vec<_>>() {
        note_labels(
            rules,
            objects,
            row,
            &labels(rules, objects, row).collect::<Vec<_>>(),
        );
    }
}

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
        labels(setting.rules, objects, other).any(|own| own == label) && objects.mover(other) != row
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
