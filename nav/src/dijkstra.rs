//! Dijkstra's search in 64 bits, for the rare route that is too dear for the hierarchy's 31.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Links;

/// The cost of the cheapest route.
pub(crate) fn cost(links: &Links, from: u32, to: u32) -> Option<u64> {
    let mut best = vec![u64::MAX; links.nodes()];
    let mut open = BinaryHeap::from([Reverse((0, from))]);
    best[from as usize] = 0;
    while let Some(Reverse((cost, node))) = open.pop() {
        if node == to {
            return Some(cost);
        } else if cost > best[node as usize] {
            continue;
        }
        for link in links.leaving(node) {
            let onward = cost + u64::from(link.cost);
            if onward < best[link.to as usize] {
                best[link.to as usize] = onward;
                open.push(Reverse((onward, link.to)));
            }
        }
    }
    None
}
