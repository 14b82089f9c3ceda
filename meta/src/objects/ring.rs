//! Rows that are linked in a circle, as those of a group or a family are. A link is one more than the next row, or zero
//! for a row that is alone.

/// The other rows in the circle of `row`.
pub(crate) fn others(row: usize, link: impl Fn(usize) -> u32) -> impl Iterator<Item = usize> {
    let mut at = row;
    std::iter::from_fn(move || {
        at = link(at).checked_sub(1)? as usize;
        (at != row).then_some(at)
    })
    .fuse()
}

/// The row after `at`, unless the circle has come round to `first`. For walks that change the rows.
pub(crate) fn after(first: usize, link: u32) -> Option<usize> {
    link.checked_sub(1)
        .map(|next| next as usize)
        .filter(|&next| next != first)
}

/// Joins the circles of `a` and `b`, which must be different circles.
pub(crate) fn join<T>(column: &mut [T], link: impl Fn(&mut T) -> &mut u32, a: usize, b: usize) {
    let [after_a, after_b] = [a, b].map(|row| {
        let next = *link(&mut column[row]);
        if next == 0 { row as u32 + 1 } else { next }
    });
    *link(&mut column[a]) = after_b;
    *link(&mut column[b]) = after_a;
}

/// Takes `row` out of its circle.
pub(crate) fn leave<T>(column: &mut [T], link: impl Fn(&mut T) -> &mut u32, row: usize) {
    let Some(next) = (std::mem::take(link(&mut column[row])) as usize).checked_sub(1) else {
        return;
    };
    let mut before = next;
    while *link(&mut column[before]) as usize != row + 1 {
        before = *link(&mut column[before]) as usize - 1;
    }
    *link(&mut column[before]) = if before == next { 0 } else { next as u32 + 1 };
}

/// Whether the circles are just the sets of `rows` that have one `head`, which is among those rows and is its own.
pub(crate) fn are_valid(
    rows: impl Iterator<Item = usize> + Clone,
    links: &[u32],
    head: impl Fn(usize) -> Option<usize>,
) -> bool {
    let mut is_met = vec![false; links.len()];
    for first in rows.clone().filter(|&row| head(row) == Some(row)) {
        let mut at = first;
        while let Some(row) = after(first, links[at]) {
            if row >= links.len()
                || head(row) != Some(first)
                || std::mem::replace(&mut is_met[row], true)
            {
                return false;
            }
            at = row;
        }
        is_met[first] = (at == first) == (links[at] == 0);
    }
    rows.into_iter().all(|row| is_met[row])
}
