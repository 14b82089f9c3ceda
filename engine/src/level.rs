//! Levels, and building one.

use std::sync::Arc;

use bumpalo::Bump;
use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{check_position, flat_direction};
use populace_meta::Statics;
use populace_nav::{Links, MAX_NODES, Network};
use populace_tactics::{Cover, Covers};

use crate::Error;
use crate::settings::start_jobs;

/// A position and a facing, as the host gave them.
type Placement = ([f32; 3], [f32; 3]);

/// Something that NPCs use to meet a need, such as a bed, a stall or a patrol route.
#[derive(Clone, Debug)]
pub struct StaticObject {
    key: String,
    labels: Vec<String>,
    slots: Vec<Placement>,
    circuit: bool,
}

impl StaticObject {
    /// An object with no labels and no slots. `key` is a name or a GUID that no other in the level has.
    pub fn new(key: impl Into<String>) -> Self {
        Self { key: key.into(), labels: Vec::new(), slots: Vec::new(), circuit: false }
    }

    /// Adds a label. A need is met at any object that has its label.
    #[must_use]
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.labels.push(label.into());
        self
    }

    /// Adds room for one user. The straight line from here to the nearest node must be clear.
    #[must_use]
    pub fn slot(mut self, position: [f32; 3], facing: [f32; 3]) -> Self {
        self.slots.push((position, facing));
        self
    }

    /// Makes each user walk from slot to slot in a loop, instead of staying in one.
    #[must_use]
    pub fn circuit(mut self) -> Self {
        self.circuit = true;
        self
    }
}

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

    /// Checks the parts and builds the level, on this many `threads`. Half a million nodes take a few seconds, during
    /// which `progress` hears of the share that is done.
    pub fn build(self, threads: usize, mut progress: impl FnMut(f32)) -> Result<Level, Error> {
        let positions = self.checked_nodes()?;
        let statics = self.checked_statics()?;
        let cover = |(number, &placement)| {
            let (position, facing) =
                check_placement(placement).map_err(|e| Error::invalid(format!("cover {number}"), e))?;
            Ok(Cover { position, facing })
        };
        let covers = self.covers.iter().enumerate().map(cover).collect::<Result<Vec<_>, Error>>()?;

        let links = Links::by_length(&positions, self.links);
        let network = Network::build(positions, links, &mut start_jobs(threads, 0)?, &mut progress)
            .map_err(|error| Error::invalid("the level", error))?;
        let (statics, covers) = (Statics::new(&statics, &network), Covers::new(&covers, &network));
        Ok(Level(Arc::new(Parts { links: network.links().pairs(), network, statics, covers })))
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
        let invalid = |key: &str, cause: &str| Error::invalid(format!("static object `{key}`"), cause);
        let mut keys: Vec<&str> = self.statics.iter().map(|object| object.key.as_str()).collect();
        keys.sort_unstable();
        if let Some(pair) = keys.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(invalid(pair[0], "another has the same key"));
        }
        let check = |object: &StaticObject| {
            let StaticObject { key, labels, slots, circuit } = object.clone();
            let slots =
                slots.into_iter().map(check_placement).collect::<Result<_, _>>().map_err(|e| invalid(&key, e))?;
            Ok(populace_meta::StaticObject { key, labels, slots, circuit })
        };
        self.statics.iter().map(check).collect()
    }
}

pub(crate) fn check_placement((position, facing): Placement) -> Result<(Vec3, Vec3), &'static str> {
    let facing = flat_direction(facing.into()).ok_or("the facing is not a direction on the ground")?;
    Ok((check_position(position)?, facing))
}

pub(crate) struct Parts {
    pub(crate) network: Network,
    pub(crate) statics: Statics,
    pub(crate) covers: Covers,
    links: usize,
}

/// A network, static objects and covers. It never changes, so it is cheap to clone and worlds can share it.
#[derive(Clone)]
pub struct Level(pub(crate) Arc<Parts>);

impl Level {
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

    /// The key of the static object with this number, if there is one.
    pub fn key(&self, place: u32) -> Option<&str> {
        self.0.statics.key(place as usize)
    }

    /// The shortest route between the nodes nearest to two points, as the position of each node on it; or `None` if
    /// there is no route. It answers at once and allocates, so it suits tools and scripts. NPCs use a queue instead.
    pub fn route(&self, from: [f32; 3], to: [f32; 3]) -> Result<Option<Vec<[f32; 3]>>, Error> {
        let network = &self.0.network;
        let node = |name, point| match check_position(point) {
            Ok(point) => Ok(network.nearest(point).expect("a level has nodes")),
            Err(cause) => Err(Error::invalid(name, cause)),
        };
        let (from, to, arena) = (node("from", from)?, node("to", to)?, Bump::new());
        let mut search = network.search(Simd::best(), usize::MAX, &arena);
        let position = |&node: &u32| network.positions()[node as usize].into();
        Ok(search.route(from, to).map(|(_, nodes)| std::iter::once(&from).chain(nodes).map(position).collect()))
    }
}
