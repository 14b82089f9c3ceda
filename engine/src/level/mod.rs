//! Levels, and building one.

mod access;
#[cfg(feature = "bake")]
pub(crate) mod bake;
mod builder;
mod floors;
mod join;
pub(crate) mod marker;
mod new_static;
mod position;
mod tile_file;
mod tiling;
mod way;

use std::sync::Arc;

use populace_core::{
    Archive, Damage, FloatMode, Format, Marker, Writer, check_position, encode, hash, hash_bytes,
};
use populace_meta::Statics;
use populace_nav::{Links, Network};
use populace_tactics::{Cover, Placed};

use crate::host::hosted_progress;
use crate::{Error, Host};
pub use builder::LevelBuilder;
use floors::Floors;
use join::Joined;
pub(crate) use join::{LONGEST_LINK, Placing};
pub(crate) use marker::cuboid;
pub use new_static::NewStatic;
pub use position::Position;
pub(crate) use tile_file::TileParts;
#[cfg(feature = "bake")]
pub(crate) use tiling::Tiling;
pub use way::{Direction, Gate, Way};

const FORMAT: Format = Format {
    name: "level",
    mark: *b"POP-LEVL",
    version: 1,
};

pub(crate) struct Parts {
    pub(crate) network: Arc<Network>,
    pub(crate) statics: Arc<Statics>,
    pub(crate) covers: Arc<Placed>,
    /// Its spawners and volumes.
    pub(crate) markers: Vec<Marker>,
    /// Whether it has links that were authored.
    pub(crate) has_links: bool,
    /// The file of each tile, unless the host streams those.
    tiles: Vec<Vec<u8>>,
    /// The static objects, the covers and the markers as they were given, encoded.
    things: Arc<[u8]>,
    /// Two levels with the same fingerprint number their parts alike.
    pub(crate) fingerprint: u64,
}

/// A network with its hierarchy, static objects, covers, and tiles of navmesh, sight and positions. It never changes, so
/// it is cheap to clone and worlds can share it.
#[derive(Clone)]
pub struct Level(pub(crate) Arc<Parts>);

impl LevelBuilder {
    /// Checks the parts, which are in the space of `host`, and builds the level on its threads. Half a million nodes
    /// take a few seconds, during which `progress` hears of the share that is done.
    pub fn build(&self, host: &Host, progress: impl FnMut(f32)) -> Result<Level, Error> {
        let _mode = FloatMode::enter();
        let jobs = &mut host.start_jobs(0)?;
        let mut joined = Joined::default();
        let mut things = Vec::new();
        joined.take(self, &Placing::of(host.space))?;
        joined.gates.sort_by(|a, b| a.0.key.cmp(&b.0.key));
        let mut floors = Floors::new(&mut joined)?;
        if joined.nodes.is_empty() && floors.is_empty() {
            return Err(Error::invalid(
                "the level",
                "it has no nodes, and no navmesh",
            ));
        }
        let mut links = joined.links()?;
        let has_links = links
            .iter()
            .any(|link| joined.ways.classes[usize::from(link.class)].gate == populace_core::NONE);
        floors.join(&mut joined, &mut links)?;
        floors.give_access(&mut joined, has_links, host);
        let links = Links::straight(joined.nodes.len(), links);
        let (atlas, plots, tiles) = floors.pack(jobs);
        let mut keys: Vec<_> = joined.markers.iter().map(|marker| &marker.key).collect();
        keys.sort_unstable();
        if let Some(pair) = keys.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::invalid(
                format!("marker `{}`", pair[0]),
                "another has the same key",
            ));
        }
        let mut sorted = joined.statics.iter().collect::<Vec<_>>();
        sorted.sort_unstable_by_key(|object| &object.key);
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0].key == pair[1].key) {
            return Err(pair[0].invalid("another has the same key"));
        }
        encode(
            &(&joined.statics, &joined.covers, &joined.markers, has_links),
            &mut things,
        );
        let network = Network::build(
            joined.nodes,
            links,
            joined.ways,
            jobs,
            &mut hosted_progress(progress),
        );
        Level::new(
            network
                .map_err(|error| Error::invalid("the level", error))?
                .with_tiles(atlas, plots),
            things,
            tiles,
        )
    }
}

impl Level {
    fn new(network: Network, things: Vec<u8>, tiles: Vec<Vec<u8>>) -> Result<Self, Error> {
        let damaged = |damage| Error::damaged(&FORMAT, damage);
        let (statics, covers, markers, has_links): (Vec<NewStatic>, Vec<Cover>, _, _) =
            populace_core::decode(&mut &things[..], "things").map_err(damaged)?;
        let is_valid = |cover: &Cover| {
            check_position(cover.position.into()).is_ok() && cover.facing.is_finite()
        };
        Damage::check(covers.iter().all(is_valid), "things").map_err(damaged)?;
        let statics = statics
            .iter()
            .map(NewStatic::checked)
            .collect::<Result<Vec<_>, _>>()?;
        let statics = Arc::new(Statics::new(&statics, &network));
        let covers = Arc::new(Placed::new(&covers));

        let mut ways = Vec::new();
        encode(network.ways(), &mut ways);
        let fingerprint = hash_bytes(&things, hash_bytes(&ways, hash(&network)));
        Ok(Self(Arc::new(Parts {
            network: Arc::new(network),
            statics,
            covers,
            markers,
            has_links,
            tiles,
            things: things.into(),
            fingerprint,
        })))
    }

    /// Reads what [`Self::to_bytes`] gave, on any platform and in any space. The hierarchy is not built again.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let _mode = FloatMode::enter();
        let read = Archive::open(&FORMAT, bytes).and_then(|file| {
            let mut network = Network::read(&file)?;
            let count: usize = file.value("tiles")?;
            let sheets = network.atlas().sheets();
            let tiles = (0..count.min(sheets.len()))
                .map(|tile| file.nth_rows::<u8>("tile", tile))
                .collect::<Result<Vec<_>, _>>()?;
            let fits = tiles
                .iter()
                .zip(sheets)
                .all(|(tile, sheet)| hash_bytes(tile, 0) == sheet.checksum);
            Damage::check(fits && (count == 0 || count == sheets.len()), "tiles")?;
            if network.outlines().is_empty() && !tiles.is_empty() {
                // Release 0.1 stored no outlines.
                let read = |tile: &Vec<u8>| TileParts::read_mesh(tile, network.atlas());
                let meshes = tiles.iter().map(read).collect::<Result<Vec<_>, _>>()?;
                network.add_outlines(&meshes)?;
            }
            Ok((network, file.rows("things")?, tiles))
        });
        let (network, things, tiles) = read.map_err(|damage| Error::damaged(&FORMAT, damage))?;
        Self::new(network, things, tiles)
    }

    /// The level as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let _mode = FloatMode::enter();
        let mut out = Writer::new(&FORMAT);
        self.0.network.write(&mut out);
        out.rows("things", &self.0.things);
        out.value("tiles", &self.0.tiles.len());
        self.0.tiles.iter().for_each(|tile| out.rows("tile", tile));
        out.finish()
    }

    /// The same level without the bytes of its tiles. A world then [asks](crate::Output::tiles) the host for each.
    #[must_use]
    pub fn without_tiles(&self) -> Self {
        let Parts {
            network,
            statics,
            covers,
            markers,
            has_links,
            things,
            fingerprint,
            ..
        } = &*self.0;
        let network = Arc::clone(network);
        let statics = Arc::clone(statics);
        let covers = Arc::clone(covers);
        let things = Arc::clone(things);
        Self(Arc::new(Parts {
            network,
            statics,
            covers,
            markers: markers.clone(),
            has_links: *has_links,
            tiles: Vec::new(),
            things,
            fingerprint: *fingerprint,
        }))
    }

    /// The number of tiles.
    pub fn tiles(&self) -> usize {
        self.0.network.atlas().sheets().len()
    }

    /// The tile with this number as a file, which a world can [take](crate::World::add_tile), if the level has its bytes.
    pub fn tile(&self, number: u32) -> Option<&[u8]> {
        self.0.tiles.get(number as usize).map(Vec::as_slice)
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

    /// The bytes that it keeps only so as to be written again, or to be streamed from.
    pub(crate) fn source_bytes(&self) -> usize {
        self.0.things.len() + self.0.tiles.iter().map(Vec::len).sum::<usize>()
    }
}
