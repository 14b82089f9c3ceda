//! Levels, and building one.

mod builder;
mod join;
mod static_object;
mod way;

use std::sync::Arc;

use populace_core::{Archive, Format, Writer, encode, hash, hash_bytes};
use populace_meta::Statics;
use populace_nav::Network;
use populace_tactics::{Cover, Covers};

use crate::{Error, Host};
pub use builder::LevelBuilder;
pub(crate) use join::LONGEST_LINK;
use join::{Joined, Placing};
pub use static_object::StaticObject;
use static_object::{Placement, check_placement};
pub use way::{Direction, Gate, Way};

const FORMAT: Format = Format { name: "level", mark: *b"POP-LEVL", version: 1 };

pub(crate) struct Parts {
    pub(crate) network: Arc<Network>,
    pub(crate) statics: Arc<Statics>,
    pub(crate) covers: Covers,
    /// The static objects and the covers as they were given, encoded.
    things: Vec<u8>,
    /// Two levels with the same fingerprint number their parts alike.
    pub(crate) fingerprint: u64,
}

/// A network with its hierarchy, static objects and covers. It never changes, so it is cheap to clone and worlds can
/// share it.
#[derive(Clone)]
pub struct Level(pub(crate) Arc<Parts>);

impl LevelBuilder {
    /// Checks the parts, which are in the space of `host`, and builds the level on its threads. Half a million nodes
    /// take a few seconds, during which `progress` hears of the share that is done.
    pub fn build(&self, host: &Host, mut progress: impl FnMut(f32)) -> Result<Level, Error> {
        let (jobs, mut joined, mut things) = (&mut host.start_jobs(0)?, Joined::default(), Vec::new());
        joined.take(self, &Placing::of(host.space))?;
        let (links, mut sorted) = (joined.links()?, joined.statics.iter().collect::<Vec<_>>());
        sorted.sort_unstable_by_key(|object| &object.key);
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0].key == pair[1].key) {
            return Err(pair[0].invalid("another has the same key"));
        }
        encode(&(&joined.statics, &joined.covers), &mut things);
        let network = Network::build(joined.nodes, links, joined.ways, jobs, &mut progress);
        Level::new(network.map_err(|error| Error::invalid("the level", error))?, things)
    }
}

impl Level {
    fn new(network: Network, mut things: Vec<u8>) -> Result<Self, Error> {
        let (statics, covers): (Vec<StaticObject>, Vec<Placement>) =
            populace_core::decode(&mut &things[..], "things").map_err(|damage| Error::damaged(&FORMAT, damage))?;
        let statics = statics.iter().map(StaticObject::checked).collect::<Result<Vec<_>, _>>()?;
        let covers =
            covers.into_iter().map(|cover| check_placement(cover).map(|(position, facing)| Cover { position, facing }));
        let covers = covers.collect::<Result<Vec<_>, _>>().map_err(|fault| Error::invalid("a cover", fault))?;
        let (statics, covers) = (Arc::new(Statics::new(&statics, &network)), Covers::new(&covers, &network));

        let mut ways = Vec::new();
        encode(network.ways(), &mut ways);
        things.shrink_to_fit();
        let fingerprint = hash_bytes(&things, hash_bytes(&ways, hash(&network)));
        Ok(Self(Arc::new(Parts { network: Arc::new(network), statics, covers, things, fingerprint })))
    }

    /// Reads what [`Self::to_bytes`] gave, on any platform and in any space. The hierarchy is not built again.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let read = Archive::open(&FORMAT, bytes).and_then(|file| Ok((Network::read(&file)?, file.rows("things")?)));
        let (network, things) = read.map_err(|damage| Error::damaged(&FORMAT, damage))?;
        Self::new(network, things)
    }

    /// The level as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Writer::new(&FORMAT);
        self.0.network.write(&mut out);
        out.rows("things", &self.0.things);
        out.finish()
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.0.network.positions().len()
    }

    /// The number of links. A two-way link counts once.
    pub fn links(&self) -> usize {
        self.0.network.links().pairs()
    }

    /// The number of static objects.
    pub fn statics(&self) -> usize {
        self.0.statics.count()
    }

    /// The bytes that it keeps only so as to be written again.
    pub(crate) fn source_bytes(&self) -> usize {
        self.0.things.len()
    }
}
