//! `.gr` files: directed links with costs, and no coordinates.

use populace_core::{Problem, Source};
use populace_nav::{Link, MAX_NODES};

/// The contents of a `.gr` file.
pub struct RoadGraph {
    /// The file's number for node 0: 1 under a DIMACS `p` line, and otherwise 0.
    pub first: u32,
    /// How many nodes there are.
    pub nodes: usize,
    /// The links, counting nodes from 0.
    pub links: Vec<Link>,
}

impl RoadGraph {
    /// Reads `a FROM TO COST` lines, `c` comments, and at most one `p sp NODES LINKS` line before any link.
    pub fn parse(source: &Source) -> Result<Self, Problem> {
        let number = |word: &str, what: &str, least: usize, most: usize| match word.parse() {
            Ok(number) if (least..=most).contains(&number) => Ok(number),
            Ok(_) => Err(source.problem_in(
                word,
                format!("{what} {word} is out of range: expected {least} to {most}"),
            )),
            Err(_) => Err(source.problem_in(
                word,
                format!("expected a whole number for the {what}, found `{word}`"),
            )),
        };
        let mut graph = Self {
            first: 0,
            nodes: 0,
            links: Vec::new(),
        };
        let mut promised = None;
        let mut words = Vec::new();
        for line in source.text().lines() {
            words.clear();
            words.extend(line.split_ascii_whitespace());
            match words[..] {
                [] => {}
                [first, ..] if first.starts_with('c') => {}
                ["p", _, nodes, links] if promised.is_none() && graph.links.is_empty() => {
                    graph.first = 1;
                    graph.nodes = number(nodes, "node count", 1, MAX_NODES)?;
                    promised = Some((line, number(links, "link count", 0, u32::MAX as usize)?));
                }
                ["a", from, to, cost] => {
                    let (first, last) = if promised.is_some() {
                        (1, graph.nodes)
                    } else {
                        (0, MAX_NODES - 1)
                    };
                    let from = number(from, "node", first, last)? - first;
                    let to = number(to, "node", first, last)? - first;
                    let cost = number(cost, "cost", 0, u32::MAX as usize)? as u32;
                    graph.nodes = graph.nodes.max(from.max(to) + 1);
                    graph.links.push(Link::plain(from as u32, to as u32, cost));
                }
                ["p", ..] => {
                    return Err(source.problem_in(
                        line,
                        "expected one `p sp NODES LINKS` line, before any link",
                    ));
                }
                _ => return Err(source.problem_in(line, "expected `a FROM TO COST`")),
            }
        }
        match promised {
            Some((line, count)) if count != graph.links.len() => Err(source.problem_in(
                line,
                format!(
                    "this promises {count} links, but there are {}",
                    graph.links.len()
                ),
            )),
            None if graph.links.is_empty() => {
                Err(source.problem_at_end("there are no links: expected `a FROM TO COST`"))
            }
            _ => Ok(graph),
        }
    }

    /// If most nodes have no link, leaves those out and numbers the rest anew. Returns what their numbers were.
    pub fn compact(&mut self) -> Option<Vec<u32>> {
        (self.nodes > 2 * self.links.len().max(1)).then(|| {
            let mut linked = Vec::from_iter(
                self.links
                    .iter()
                    .flat_map(|link| [link.from, link.to])
                    .chain([0]),
            );
            linked.sort_unstable();
            linked.dedup();
            for end in self
                .links
                .iter_mut()
                .flat_map(|link| [&mut link.from, &mut link.to])
            {
                *end = linked.partition_point(|node| node < end) as u32;
            }
            self.nodes = linked.len();
            linked
        })
    }
}
