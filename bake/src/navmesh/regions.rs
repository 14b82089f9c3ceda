//! Mending the regions that the watershed makes.

use std::collections::BTreeSet;

use rerecast::{CompactHeightfield, RegionId};

use super::gaps::Cell;

/// Gives a region to the floor among `cells` that has none, but leads to one. The watershed begins no region beside
/// the border, so it leaves out the few voxels of a gap that cuts the corner of a tile.
pub(super) fn cover(open: &mut CompactHeightfield, cells: &[Cell]) {
    let is_bare = |open: &CompactHeightfield, cell: Cell| {
        open.areas[cell.span].is_walkable() && open.spans[cell.span].region == RegionId::NONE
    };
    for &first in cells {
        let leads_on = || {
            first
                .neighbours(open)
                .any(|other| open.spans[other.span].region != RegionId::NONE)
        };
        if !is_bare(open, first)
            || !leads_on()
            || open.max_region.bits() + 1 == RegionId::BORDER_REGION.bits()
        {
            continue;
        }
        open.max_region = RegionId::from(open.max_region.bits() + 1);
        let mut front = vec![first];
        while let Some(cell) = front.pop() {
            if is_bare(open, cell) && open.areas[cell.span] == open.areas[first.span] {
                open.spans[cell.span].region = open.max_region;
                front.extend(cell.neighbours(open));
            }
        }
    }
}

/// Cuts each region that comes over itself, or nearly, into parts that are too low to do so. A region is drawn flat,
/// but the watershed lets one wind up a spiral.
pub(super) fn unwind(open: &mut CompactHeightfield) {
    let width = open.width;
    let depth = open.height;
    let headroom = open.walkable_height;
    let columns = || (0..depth).flat_map(|row| (0..width).map(move |column| (column, row)));
    let spans = |(column, row)| &open.spans[open.cell_at(column, row).index_range()];
    let mut wound = BTreeSet::new();
    for (column, row) in columns().filter(|&at| spans(at).len() > 1) {
        for near in [(column, row), (column + 3, row), (column, row + 3)]
            .into_iter()
            .filter(|near| near.0 < width && near.1 < depth)
        {
            for own in spans((column, row))
                .iter()
                .filter(|own| (1..RegionId::BORDER_REGION.bits()).contains(&own.region.bits()))
            {
                wound.extend(
                    spans(near)
                        .iter()
                        .any(|other| {
                            other.region == own.region && other.y.abs_diff(own.y) >= headroom
                        })
                        .then_some(own.region.bits()),
                );
            }
        }
    }
    if wound.is_empty() {
        return;
    }
    let band = (headroom * 3 / 4).max(1);
    for (column, row) in columns() {
        for first in open.cell_at(column, row).index_range() {
            let old = open.spans[first].region;
            let level = open.spans[first].y / band;
            if !wound.contains(&old.bits())
                || open.max_region.bits() + 1 == RegionId::BORDER_REGION.bits()
            {
                continue;
            }
            open.max_region = RegionId::from(open.max_region.bits() + 1);
            let mut front = vec![(column.into(), row.into(), first)];
            while let Some((column, row, span)) = front.pop() {
                if open.spans[span].region == old && open.spans[span].y / band == level {
                    open.spans[span].region = open.max_region;
                    front.extend((0..4).filter_map(|way| {
                        Some(open.con_indices(column, row, way, open.spans[span].con(way)?))
                    }));
                }
            }
        }
    }
}
