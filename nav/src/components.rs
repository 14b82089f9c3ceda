//! Strongly connected components, after Tarjan, "Depth-first search and linear graph algorithms" (1972).

use populace_core::NONE;

use crate::Links;

/// A number for each node. Two nodes share one exactly if each can be reached from the other.
pub(crate) fn components(links: &Links) -> Vec<u32> {
    let nodes = links.nodes();
    let mut component = vec![NONE; nodes];
    // When each node was first seen, and the earliest unfinished node that it reaches.
    let (mut seen, mut low) = (vec![NONE; nodes], vec![0; nodes]);
    let (mut unfinished, mut path) = (Vec::new(), Vec::<(usize, usize)>::new());
    let mut clock = 0;
    for root in 0..nodes {
        if seen[root] == NONE {
            path.push((root, 0));
        }
        while let Some((node, tried)) = path.pop() {
            if tried == 0 {
                (seen[node], low[node]) = (clock, clock);
                clock += 1;
                unfinished.push(node);
            }
            if let Some(&next) = links.targets(node as u32).get(tried) {
                path.push((node, tried + 1));
                if seen[next as usize] == NONE {
                    path.push((next as usize, 0));
                } else if component[next as usize] == NONE {
                    low[node] = low[node].min(seen[next as usize]);
                }
                continue;
            }
            if let Some(&(parent, _)) = path.last() {
                low[parent] = low[parent].min(low[node]);
            }
            if low[node] == seen[node] {
                while let Some(member) = unfinished.pop_if(|&mut member| seen[member] >= seen[node]) {
                    component[member] = node as u32;
                }
            }
        }
    }
    component
}
