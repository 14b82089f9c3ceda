//! Listing the links of the network.

use glam::Vec3;
use populace_core::{FloatMode, NONE};
use populace_nav::{Area, Network, Ways};

use crate::level::LONGEST_LINK;
use crate::{Error, World};

/// One direction of a link of the network.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// The node that it leaves, as [`World::close_link`] takes it.
    pub from: u32,
    /// The node that it reaches.
    pub to: u32,
    /// Where those two nodes are.
    pub ends: [[f32; 3]; 2],
    /// The number of the gate on it, which [`World::gate_key`] names.
    pub gate: Option<u32>,
    /// Whether there is no link back.
    pub one_way: bool,
    /// Whether [`World::close_link`] has closed it. Gates and areas do not count.
    pub closed: bool,
}

impl World {
    /// The links that come within `radius` of `centre`, in the order of their nodes. A two-way link is listed once for
    /// each direction. It allocates.
    pub fn links(&self, centre: [f32; 3], radius: f32) -> Result<Vec<Link>, Error> {
        let _mode = FloatMode::enter();
        let centre = self.point("the centre", centre)?;
        let ball = Area {
            centre,
            radius: self.metres("the radius", radius)?,
            factor: 1.0,
        };
        let network = self.routing().network();
        let mut found = Vec::new();
        for from in nodes_near(network, centre, ball.radius) {
            let targets = network
                .links()
                .leaving(from)
                .map(|link| network.links().target(link));
            for to in targets {
                // Both directions of a link must get the same answer.
                let [low, high] =
                    [from.min(to), from.max(to)].map(|node| network.positions()[node as usize]);
                if network.links().joins(from, to) && ball.meets(low, high) {
                    found.push(self.describe_link(from, to));
                }
            }
        }
        // Two nodes can have a link for each kind of way between them.
        found.dedup();
        Ok(found)
    }

    fn describe_link(&self, from: u32, to: u32) -> Link {
        let network = self.routing().network();
        let links = network.links();
        let classes = links
            .between(from, to)
            .map(|link| links.class(link))
            .filter(|&class| class != Ways::NO_WAY);
        let mut gates = classes.map(|class| network.ways().classes[usize::from(class)].gate);
        Link {
            from,
            to,
            ends: [from, to].map(|node| {
                self.host
                    .space
                    .position_out(network.positions()[node as usize].into())
            }),
            gate: gates.find(|&gate| gate != NONE),
            one_way: !links.joins(to, from),
            closed: links
                .between(from, to)
                .any(|link| self.routing().changes().is_closed(link)),
        }
    }
}

/// Both nodes of each link that comes within `radius` of `centre`, and some others, ascending.
fn nodes_near(network: &Network, centre: Vec3, radius: f32) -> Vec<u32> {
    // Only a gate can be longer than the longest link.
    let gate_ends = network.ways().gates.iter().flat_map(|gate| gate.ends);
    let mut nodes: Vec<_> = network
        .around(centre, radius + LONGEST_LINK)
        .chain(gate_ends)
        .collect();
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}
