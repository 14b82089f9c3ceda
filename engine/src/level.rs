//! Levels, and building one.

use std::sync::Arc;

use bumpalo::Bump;
use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{Archive, Format, Jobs, Writer, check_position, hash_bytes};
use populace_meta::Statics;
use populace_nav::{Links, MAX_NODES, Network};
use populace_tactics::{Cover, Covers};

use crate::static_object::{Placement, check_placement, convert_placement};
use crate::{Error, Host, Space, StaticObject};

const FORMAT: Format = Format { name: "level", mark: *b"POP-LEVL", version: 1 };

/// Gathers the parts of a [`Level`]. They are checked when it is built.
#[derive(Clone, Debug, Default)]
pub struct LevelBuilder {
    nodes: Vec<[f32; 3]>,
    links: Vec<[u32; 2]>,
    statics: Vec<StaticObject>,
    covers: Vec<Placement>,
}

impl LevelBuilder {
    /// An empty level.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a node to the network, and returns its number. Numbers count up from 0.
    pub fn add_node(&mut self, position: [f32; 3]) -> u32 {
        self.nodes.push(position);
        (self.nodes.len() - 1) as u32
    }

    /// Says that one can walk straight between two nodes, either way.
    pub fn add_link(&mut self, a: u32, b: u32) {
        self.links.extend([[a, b], [b, a]]);
    }

    /// Says that one can walk straight from one node to another.
    pub fn add_one_way_link(&mut self, from: u32, to: u32) {
        self.links.push([from, to]);
    }

    /// Adds a static object, and returns the number by which events refer to it. Numbers count up from 0.
    pub fn add_static(&mut self, object: StaticObject) -> u32 {
        self.statics.push(object);
        (self.statics.len() - 1) as u32
    }

    /// Adds a cover: where to stand, and the direction of what one stands behind. The straight line from there to
    /// the nearest node must be clear.
    pub fn add_cover(&mut self, position: [f32; 3], facing: [f32; 3]) {
        self.covers.push((position, facing));
    }

    /// Checks the parts, which are in the space of `host`, and builds the level on its threads. Half a million nodes
    /// take a few seconds, during which `progress` hears of the share that is done.
    pub fn build(mut self, host: &Host, progress: impl FnMut(f32)) -> Result<Level, Error> {
        let (jobs, space) = (&mut host.start_jobs(0)?, &host.space);
        for (number, node) in self.nodes.iter_mut().enumerate() {
            *node = space.position_in(*node).map_err(|e| Error::invalid(format!("node {number}"), e))?.into();
        }
        for (number, cover) in self.covers.iter_mut().enumerate() {
            *cover = convert_placement(space, *cover).map_err(|e| Error::invalid(format!("cover {number}"), e))?;
        }
        self.statics.iter_mut().try_for_each(|object| object.convert(space))?;

        let mut out = Writer::new(&FORMAT);
        out.rows("nodes", &self.nodes);
        out.rows("links", &self.links);
        out.value("statics", &self.statics);
        out.value("covers", &self.covers);
        self.assemble(out.finish(), *space, jobs, progress)
    }

    /// Builds the level from parts that are in our space, and that `bytes` hold.
    fn assemble(
        self,
        mut bytes: Vec<u8>,
        space: Space,
        jobs: &mut Jobs,
        mut progress: impl FnMut(f32),
    ) -> Result<Level, Error> {
        let positions = self.checked_nodes()?;
        let statics = self.checked_statics()?;
        let cover = |(number, &placement)| {
            let (position, facing) =
                check_placement(placement).map_err(|e| Error::invalid(format!("cover {number}"), e))?;
            Ok(Cover { position, facing })
        };
        let covers = self.covers.iter().enumerate().map(cover).collect::<Result<Vec<_>, Error>>()?;

        let links = Links::by_length(&positions, self.links);
        let network = Network::build(positions, links, jobs, &mut progress)
            .map_err(|error| Error::invalid("the level", error))?;
        let (statics, covers) = (Arc::new(Statics::new(&statics, &network)), Covers::new(&covers, &network));
        bytes.shrink_to_fit();
        let (links, fingerprint) = (network.links().pairs(), hash_bytes(&bytes, 0));
        Ok(Level(Arc::new(Parts { network, statics, covers, links, space, bytes, fingerprint })))
    }

    fn checked_nodes(&self) -> Result<Vec<Vec3>, Error> {
        let count = self.nodes.len();
        if !(1..=MAX_NODES).contains(&count) {
            return Err(Error::invalid("the level", format!("it has {count} nodes, and needs 1 to {MAX_NODES}")));
        }
        if let Some([from, to]) = self.links.iter().find(|link| link.iter().any(|&node| node as usize >= count)) {
            let cause = format!("the last node is {}", count - 1);
            return Err(Error::invalid(format!("the link from node {from} to node {to}"), cause));
        }
        let mut positions = Vec::with_capacity(count);
        for (node, &position) in self.nodes.iter().enumerate() {
            positions.push(check_position(position).map_err(|cause| Error::invalid(format!("node {node}"), cause))?);
        }
        Ok(positions)
    }

    fn checked_statics(&self) -> Result<Vec<populace_meta::StaticObject>, Error> {
        let mut sorted: Vec<&StaticObject> = self.statics.iter().collect();
        sorted.sort_unstable_by_key(|object| &object.key);
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0].key == pair[1].key) {
            return Err(pair[0].invalid("another has the same key"));
        }
        self.statics.iter().map(StaticObject::checked).collect()
    }
}

pub(crate) struct Parts {
    pub(crate) network: Network,
    pub(crate) statics: Arc<Statics>,
    pub(crate) covers: Covers,
    links: usize,
    space: Space,
    bytes: Vec<u8>,
    /// Two levels with the same fingerprint number their parts alike.
    pub(crate) fingerprint: u64,
}

/// A network, static objects and covers. It never changes, so it is cheap to clone and worlds can share it.
#[derive(Clone)]
pub struct Level(pub(crate) Arc<Parts>);

impl Level {
    /// Reads what [`Self::to_bytes`] gave, on any platform and in any space.
    pub fn from_bytes(bytes: &[u8], host: &Host, progress: impl FnMut(f32)) -> Result<Self, Error> {
        let read = || {
            let archive = Archive::open(&FORMAT, bytes)?;
            let (nodes, links) = (archive.rows("nodes")?, archive.rows("links")?);
            Ok(LevelBuilder { nodes, links, statics: archive.value("statics")?, covers: archive.value("covers")? })
        };
        let parts = read().map_err(|damage| Error::damaged(&FORMAT, damage))?;
        parts.assemble(bytes.to_vec(), host.space, &mut host.start_jobs(0)?, progress)
    }

    /// The level as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.bytes.clone()
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.0.network.positions().len()
    }

    /// The number of links. A two-way link counts once.
    pub fn links(&self) -> usize {
        self.0.links
    }

    /// The number of static objects.
    pub fn statics(&self) -> usize {
        self.0.statics.count()
    }

    /// The shortest route between the nodes nearest to two points, as the position of each node on it; or `None` if
    /// there is no route. It answers at once and allocates, so it suits tools and scripts. NPCs use a queue instead.
    pub fn route(&self, from: [f32; 3], to: [f32; 3]) -> Result<Option<Vec<[f32; 3]>>, Error> {
        let network = &self.0.network;
        let node = |name, point| match self.0.space.position_in(point) {
            Ok(point) => Ok(network.nearest(point).expect("a level has nodes")),
            Err(cause) => Err(Error::invalid(name, cause)),
        };
        let (from, to, arena) = (node("from", from)?, node("to", to)?, Bump::new());
        let mut search = network.search(Simd::best(), usize::MAX, &arena);
        let position = |&node: &u32| self.0.space.position_out(network.positions()[node as usize].into());
        Ok(search.route(from, to).map(|(_, nodes)| std::iter::once(&from).chain(nodes).map(position).collect()))
    }
}
