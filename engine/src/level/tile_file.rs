//! One tile, as it is streamed. `docs/saves.md` has the format.

use glam::Vec2;
use populace_core::{Archive, Damage, Format, Writer, hash_bytes, tile_corner};
use populace_nav::mesh::{Atlas, Tile};
use populace_tactics::CoverBlock;
use populace_tactics::sight::Tree;

use crate::Error;

const FORMAT: Format = Format {
    name: "tile",
    mark: *b"POP-TILE",
    version: 1,
};

/// Navmesh, sight and positions.
pub(crate) struct TileParts {
    pub(crate) mesh: Tile,
    pub(crate) tree: Tree,
    pub(crate) covers: Vec<CoverBlock>,
}

impl TileParts {
    /// The memory that its navmesh takes, and the rest.
    pub(crate) fn bytes(&self) -> [u32; 2] {
        [
            self.mesh.bytes(),
            self.tree.bytes() + size_of_val(&self.covers[..]),
        ]
        .map(|bytes| bytes as u32)
    }

    /// The file of the tile with this number.
    pub(crate) fn write(&self, number: usize) -> Vec<u8> {
        let mut out = Writer::new(&FORMAT);
        out.value("number", &number);
        self.mesh.write(&mut out);
        self.tree.write(&mut out);
        out.rows("positions", &self.covers);
        let mut file = out.finish();
        file.shrink_to_fit();
        file
    }

    /// Reads only what blocks lines, from the file of one of a level's own tiles.
    pub(crate) fn read_tree(bytes: &[u8]) -> Result<Tree, Error> {
        Archive::open(&FORMAT, bytes)
            .and_then(|file| Tree::read(&file))
            .map_err(|damage| Error::damaged(&FORMAT, damage))
    }

    /// Reads only the navmesh of a tile of `atlas`.
    pub(crate) fn read_mesh(bytes: &[u8], atlas: &Atlas) -> Result<Tile, Damage> {
        let (file, _, corner) = open(bytes, atlas)?;
        Tile::read(&file, corner)
    }

    /// Reads a tile of `atlas`, and gives its number.
    pub(crate) fn read(bytes: &[u8], atlas: &Atlas) -> Result<(usize, Self), Error> {
        let read = || {
            let (file, number, corner) = open(bytes, atlas)?;
            let parts = Self {
                mesh: Tile::read(&file, corner)?,
                tree: Tree::read(&file)?,
                covers: file.rows("positions")?,
            };
            Ok((number, parts))
        };
        read().map_err(|damage| Error::damaged(&FORMAT, damage))
    }
}

/// Opens the file of a tile of `atlas`, and gives its number and its corner.
fn open<'a>(bytes: &'a [u8], atlas: &Atlas) -> Result<(Archive<'a>, usize, Vec2), Damage> {
    let file = Archive::open(&FORMAT, bytes)?;
    let number: usize = file.value("number")?;
    let sheet = atlas
        .sheets()
        .get(number)
        .filter(|sheet| sheet.checksum == hash_bytes(bytes, 0));
    let sheet = sheet.ok_or(Damage::new("it belongs to another level"))?;
    Ok((file, number, tile_corner(sheet.cell)))
}
