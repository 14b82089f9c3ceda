//! The order in which nodes are contracted: chains and dead ends first, and then by nested dissection, in which the
//! separator of a cell comes after all else in that cell.

use glam::Vec3;
use populace_core::{Jobs, NONE};

use super::cut::{Cut, cut, least_bad};
use super::fronts::{MAX_FRONT, TooDense};
use super::graph::Graph;

/// The lines along which each cell is cut.
const LINES: usize = 4;
/// A cell of at most this many nodes is ordered by least degree, and not cut.
const SMALL: usize = 48;
/// A cell of more nodes than this gets a job for each line; any other is finished by one job.
const LARGE: usize = 20_000;

/// Every node, from the first contracted to the last.
pub(super) fn order(
    graph: &Graph,
    positions: &[Vec3],
    jobs: &mut Jobs,
    progress: &mut dyn FnMut(f32),
) -> Result<Vec<u32>, TooDense> {
    let mut order = Vec::with_capacity(graph.len());
    let core = fold(graph, &mut order);
    let dissection = Dissection {
        core: &core,
        positions,
    };
    let everything = Cell {
        graph: core.graph.clone(),
        nodes: (0..core.nodes.len() as u32).collect(),
    };
    let total = everything.nodes.len().max(1) as f32;

    // Built from the last node to the first, so that a separator is in place before what it parts.
    let mut reversed = Vec::with_capacity(core.nodes.len());
    let (mut large, mut rest): (Vec<_>, Vec<_>) = everything
        .without(&[])
        .into_iter()
        .partition(Cell::is_large);
    let mut rounds = 0.0;
    let mut share = 0.0;
    while !large.is_empty() {
        let mut cuts: Vec<[Option<Cut>; LINES]> =
            large.iter().map(|_| Default::default()).collect();
        let lines = large.iter().zip(&mut cuts).flat_map(|(cell, cuts)| {
            cuts.iter_mut()
                .enumerate()
                .map(move |(line, found)| (cell, line, found))
        });
        jobs.for_each(c"cut", lines, |(cell, line, found), _| {
            *found = Some(dissection.cut_along(cell, line))
        });
        for (cell, cuts) in std::mem::take(&mut large).into_iter().zip(cuts) {
            for part in cell.split(least_bad(cuts.into_iter().flatten()), &mut reversed)? {
                if part.is_large() {
                    &mut large
                } else {
                    &mut rest
                }
                .push(part);
            }
        }
        rounds += 1.0;
        share = 0.6 * rounds / (rounds + 3.0);
        progress(share);
    }

    let mut finished: Vec<_> = rest
        .into_iter()
        .map(|cell| (Some(cell), Ok(Vec::new())))
        .collect();
    let batch_size = (finished.len() / 8).max(8);
    for batch in finished.chunks_mut(batch_size) {
        jobs.for_each(
            c"dissect",
            batch.chunks_mut(batch_size / 64 + 1),
            |cells, _| {
                for (cell, result) in cells {
                    *result = dissection.finish(cell.take().expect("a cell is finished once"));
                }
            },
        );
        for (_, result) in batch {
            reversed.append(result.as_mut().map_err(|error| *error)?);
        }
        progress(share + (1.0 - share) * reversed.len() as f32 / total);
    }
    order.extend(reversed.iter().rev().map(|&node| core.nodes[node as usize]));
    Ok(order)
}

/// Some nodes, and the graph among them. Node `n` of the graph is `nodes[n]`.
struct Cell {
    graph: Graph,
    nodes: Vec<u32>,
}

impl Cell {
    fn is_large(&self) -> bool {
        self.nodes.len() > LARGE
    }

    /// Appends the nodes of `cut` to `reversed`, and returns the cells that it leaves.
    fn split(&self, cut: Cut, reversed: &mut Vec<u32>) -> Result<Vec<Cell>, TooDense> {
        if cut.nodes.len() > MAX_FRONT {
            return Err(TooDense);
        }
        reversed.extend(cut.nodes.iter().map(|&node| self.nodes[node as usize]));
        Ok(self.without(&cut.nodes))
    }

    /// The connected cells that are left without `removed`.
    fn without(&self, removed: &[u32]) -> Vec<Cell> {
        let mut hops = vec![NONE; self.nodes.len()];
        let mut renumbered = vec![NONE; self.nodes.len()];
        removed.iter().for_each(|&node| hops[node as usize] = 0);
        let mut cells = Vec::new();
        for start in 0..self.nodes.len() {
            if hops[start] != NONE {
                continue;
            }
            let mut members = Vec::new();
            self.graph.flood(start, &mut hops, &mut members);
            members
                .iter()
                .zip(0..)
                .for_each(|(&node, number)| renumbered[node as usize] = number);
            let graph = Graph::from_lists(members.len(), |member, list| {
                let neighbours = self.graph.neighbours(members[member] as usize).iter();
                list.extend(
                    neighbours
                        .map(|&other| renumbered[other as usize])
                        .filter(|&other| other != NONE),
                );
            });
            cells.push(Cell {
                graph,
                nodes: members
                    .iter()
                    .map(|&node| self.nodes[node as usize])
                    .collect(),
            });
        }
        cells
    }
}

/// Appends to `order` the nodes of chains and dead ends, and returns what is left. Each round takes every second
/// node of a chain, so a chain adds only the logarithm of its length to the height of the hierarchy.
fn fold(graph: &Graph, order: &mut Vec<u32>) -> Cell {
    let mut cell = Cell {
        graph: graph.clone(),
        nodes: (0..graph.len() as u32).collect(),
    };
    loop {
        let graph = &cell.graph;
        let mut kept = Vec::new();
        let mut folded = Vec::new();
        let mut renumbered = vec![0; graph.len()];
        for node in 0..graph.len() {
            let neighbours = graph.neighbours(node);
            if neighbours.len() <= 2
                && neighbours
                    .iter()
                    .all(|&other| renumbered[other as usize] != NONE)
            {
                renumbered[node] = NONE;
                folded.push(cell.nodes[node]);
            } else {
                renumbered[node] = kept.len() as u32;
                kept.push(node);
            }
        }
        if folded.len() <= graph.len() / 200 {
            return cell;
        }
        order.append(&mut folded);
        let mut listed_for = vec![usize::MAX; kept.len()];
        let rest = Graph::from_lists(kept.len(), |number, list| {
            let node = kept[number] as u32;
            let beyond = |&other: &u32| match renumbered[other as usize] {
                NONE => graph
                    .neighbours(other as usize)
                    .iter()
                    .copied()
                    .find(|&far| far != node),
                _ => Some(other),
            };
            let neighbours = graph.neighbours(node as usize).iter().filter_map(beyond);
            let fresh =
                |&other: &u32| std::mem::replace(&mut listed_for[other as usize], number) != number;
            list.extend(
                neighbours
                    .map(|other| renumbered[other as usize])
                    .filter(fresh),
            );
        });
        cell = Cell {
            graph: rest,
            nodes: kept.iter().map(|&node| cell.nodes[node]).collect(),
        };
    }
}

/// Cells of the folded graph. Their `nodes` are nodes of `core.graph`.
struct Dissection<'a> {
    core: &'a Cell,
    positions: &'a [Vec3],
}

impl Dissection<'_> {
    /// The nodes of `cell`, from the last contracted to the first.
    fn finish(&self, cell: Cell) -> Result<Vec<u32>, TooDense> {
        let mut reversed = Vec::with_capacity(cell.nodes.len());
        let mut cells = vec![cell];
        while let Some(cell) = cells.pop() {
            if cell.nodes.len() <= SMALL {
                reversed.extend(self.by_least_degree(&cell).into_iter().rev());
            } else {
                let cut = least_bad((0..LINES).map(|line| self.cut_along(&cell, line)));
                cells.append(&mut cell.split(cut, &mut reversed)?);
            }
        }
        Ok(reversed)
    }

    fn cut_along(&self, cell: &Cell, line: usize) -> Cut {
        let [along_x, along_z] = [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, -1.0]][line];
        let key: Vec<f32> = if self.positions.is_empty() {
            hop_coordinates(&cell.graph)
                .map(|[x, z]| x * along_x + z * along_z)
                .collect()
        } else {
            let positions = cell
                .nodes
                .iter()
                .map(|&node| self.positions[self.core.nodes[node as usize] as usize]);
            positions
                .map(|position| position.x * along_x + position.z * along_z)
                .collect()
        };
        cut(&cell.graph, &key)
    }

    /// Contracts the node with the fewest neighbours, again and again. The separators round the cell count as
    /// neighbours too, as far as they fit in the word.
    fn by_least_degree(&self, cell: &Cell) -> Vec<u32> {
        let mut known = cell.nodes.clone();
        let mut bit = |node: u32| match known.iter().position(|&other| other == node) {
            Some(place) => 1u128 << place,
            None if known.len() == u128::BITS as usize => 0,
            None => {
                known.push(node);
                1 << (known.len() - 1)
            }
        };
        let mut around = |&node: &u32| {
            self.core
                .graph
                .neighbours(node as usize)
                .iter()
                .fold(0, |all, &n| all | bit(n))
        };
        let mut neighbours: Vec<u128> = cell.nodes.iter().map(&mut around).collect();
        let mut left: Vec<usize> = (0..cell.nodes.len()).collect();
        let mut order = Vec::with_capacity(left.len());
        while let Some(place) =
            (0..left.len()).min_by_key(|&place| neighbours[left[place]].count_ones())
        {
            let node = left.swap_remove(place);
            let joined = neighbours[node];
            for &other in left.iter().filter(|&&other| joined >> other & 1 == 1) {
                neighbours[other] = (neighbours[other] | joined) & !(1 << node | 1 << other);
            }
            order.push(cell.nodes[node]);
        }
        order
    }
}

/// Stand-ins for map coordinates: each is the difference of the hops from two nodes that lie far apart.
fn hop_coordinates(graph: &Graph) -> impl Iterator<Item = [f32; 2]> {
    let from_farthest = |away: &dyn Fn(usize) -> u32| {
        let mut hops = vec![NONE; graph.len()];
        graph.flood(
            (0..graph.len()).max_by_key(|&node| away(node)).unwrap_or(0),
            &mut hops,
            &mut Vec::new(),
        );
        hops
    };
    let any = from_farthest(&|_| 0);
    let west = from_farthest(&|node| any[node]);
    let east = from_farthest(&|node| west[node]);
    let north = from_farthest(&|node| west[node].min(east[node]));
    let south = from_farthest(&|node| west[node].min(east[node]) + north[node]);
    (0..graph.len()).map(move |node| {
        [
            west[node] as f32 - east[node] as f32,
            north[node] as f32 - south[node] as f32,
        ]
    })
}
