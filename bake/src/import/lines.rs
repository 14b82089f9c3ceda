//! The order of the points of a line. Tools store its vertices and its edges in any order, so the edges are followed.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

/// The points of a line, from one end to the other.
pub(super) struct Line {
    pub(super) points: Vec<Vec3>,
    /// Whether an edge leads from the last point back to the first.
    pub(super) is_closed: bool,
}

/// Joins `edges` into one line. It runs the way that they all point, or else from the end that is stored first.
pub(super) fn follow(vertices: &[[f32; 3]], edges: &[[u32; 2]]) -> Result<Line, String> {
    // A line may cross itself, so vertices at one place are taken for one only if it is in pieces otherwise.
    let order = chain(vertices, edges).or_else(|_| chain(vertices, &welded(vertices, edges)))?;
    let mut points: Vec<Vec3> = order
        .into_iter()
        .map(|vertex| vertices[vertex as usize].into())
        .collect();
    points.dedup();
    let is_closed = points.len() > 1 && points.first() == points.last();
    points.truncate(points.len() - usize::from(is_closed));
    Ok(Line { points, is_closed })
}

/// The same edges, between the first of the vertices at each place.
fn welded(vertices: &[[f32; 3]], edges: &[[u32; 2]]) -> Vec<[u32; 2]> {
    let mut firsts = BTreeMap::new();
    let first_of = |(place, vertex): (&[f32; 3], u32)| {
        *firsts
            .entry(place.map(|metres| (metres * 1000.0).round() as i64))
            .or_insert(vertex)
    };
    let first: Vec<u32> = vertices.iter().zip(0..).map(first_of).collect();
    edges
        .iter()
        .map(|edge| edge.map(|end| first[end as usize]))
        .collect()
}

/// The vertices along `edges`, of which there is at least one. A loop ends with its first vertex again.
fn chain(vertices: &[[f32; 3]], edges: &[[u32; 2]]) -> Result<Vec<u32>, String> {
    if edges.windows(2).all(|pair| pair[0][1] == pair[1][0]) {
        return Ok(edges
            .iter()
            .map(|edge| edge[0])
            .chain([edges[edges.len() - 1][1]])
            .collect());
    }
    let mut neighbours = BTreeMap::<u32, BTreeSet<u32>>::new();
    for &[from, to] in edges.iter().filter(|[from, to]| from != to) {
        neighbours.entry(from).or_default().insert(to);
        neighbours.entry(to).or_default().insert(from);
    }
    let place = |vertex: u32| Vec3::from(vertices[vertex as usize]);
    if let Some((&fork, _)) = neighbours.iter().find(|(_, others)| others.len() > 2) {
        return Err(format!(
            "its line forks at {:.2}: draw one line with no branches",
            place(fork)
        ));
    }
    let end = neighbours.iter().find(|(_, others)| others.len() == 1);
    let (&start, _) = end
        .or(neighbours.first_key_value())
        .ok_or("its line has no length")?;
    let mut order = vec![start];
    let mut at = start;
    while let Some(next) = neighbours
        .remove(&at)
        .and_then(|others| others.first().copied())
    {
        if let Some(others) = neighbours.get_mut(&next) {
            others.remove(&at);
        }
        order.push(next);
        at = next;
    }
    if let Some((&stray, _)) = neighbours.first_key_value() {
        return Err(format!(
            "its line is in pieces, and {:.2} is not joined to {:.2}",
            place(stray),
            place(start)
        ));
    }
    let directed: BTreeSet<&[u32; 2]> = edges.iter().collect();
    if order
        .windows(2)
        .all(|pair| !directed.contains(&[pair[0], pair[1]]))
    {
        order.reverse();
    }
    Ok(order)
}
