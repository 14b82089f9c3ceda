//! The labels of dynamic objects.

use bytemuck::{Pod, Zeroable};
use populace_core::Name;

use crate::{Objects, Rules, Spawners};

/// A label that the host has given.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Given {
    pub(crate) row: u32,
    pub(crate) label: Name,
}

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
    reserve_labels(objects, spawners);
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

/// Makes room for each label to pass between an object and its spawn slot, so that no frame allocates for that.
pub(crate) fn reserve_labels(objects: &mut Objects, spawners: &mut Spawners) {
    let kept = &mut spawners.vanished.labels;
    kept.reserve(objects.given.len());
    objects.given.reserve(kept.len());
}
