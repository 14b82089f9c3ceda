//! What a world has in memory of its level's tiles, with the props and areas that bear on those.

mod obstacles;
mod props;
mod streamer;

use std::sync::Arc;

use glam::Vec3;
use populace_core::{
    Archive, Damage, IdPool, PropId, State, TILE, Visitor, Writer, check_position, flat,
    tile_corner,
};
use populace_nav::Corridor;
use populace_nav::mesh::{Navmesh, ObstacleKey, Sheet};
use populace_tactics::{Covers, Scenery};

use crate::Level;
use crate::level::TileParts;
pub(crate) use obstacles::Obstacles;
pub use props::Prop;
use props::{MAX_PROPS, Standing};
pub(crate) use streamer::Streamer;

/// The tiles that are in memory, and all that has changed them.
#[derive(Clone)]
pub(crate) struct Resident {
    pub(crate) mesh: Navmesh,
    pub(crate) covers: Covers,
    pub(crate) scenery: Scenery,
    /// The numbers of those tiles, ascending, and the memory that their navmesh and the rest take.
    pub(crate) held: Vec<u32>,
    bytes: [usize; 2],
    ids: IdPool<PropId>,
    /// By the index of their ids.
    props: Vec<Standing>,
    /// The middle and the radius of each ball in which covers were destroyed.
    blasts: Vec<[f32; 4]>,
}

impl State for Resident {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        visitor.field("held", &self.held);
        visitor.field("ids", &self.ids);
        visitor.field("props", &self.props);
        visitor.field("blasts", &self.blasts);
    }
}

impl Resident {
    /// One with no tile, no prop and no area.
    pub(crate) fn new(level: &Level) -> Self {
        let network = &level.0.network;
        let atlas = level.0.network.atlas();
        Self {
            mesh: Navmesh::new(Arc::clone(atlas), Arc::clone(network.outlines())),
            covers: Covers::new(Arc::clone(&level.0.covers), Arc::clone(atlas)),
            scenery: Scenery::new(network),
            held: Vec::with_capacity(atlas.sheets().len()),
            bytes: [0; 2],
            ids: IdPool::with_capacity(MAX_PROPS),
            props: Vec::with_capacity(MAX_PROPS),
            blasts: Vec::new(),
        }
    }

    /// One for another level, with the same props and blasts.
    pub(crate) fn carried_to(&self, level: &Level) -> Self {
        Self {
            ids: self.ids.clone(),
            props: self.props.clone(),
            blasts: self.blasts.clone(),
            ..Self::new(level)
        }
        .settled()
    }

    /// Adds to a save what outlasts a change of layout.
    pub(crate) fn write(&self, out: &mut Writer) {
        out.value("props", &(&self.props, &self.blasts));
    }

    /// The props and blasts of a save, with no tile.
    pub(crate) fn read(level: &Level, save: &Archive<'_>) -> Result<Self, Damage> {
        let mut resident = Self::new(level);
        (resident.props, resident.blasts) = save.value("props")?;
        save.restore("resident.ids", &mut resident.ids)?;
        let is_ball = |&[x, y, z, radius]: &[f32; 4]| {
            check_position([x, y, z]).is_ok() && (0.0..=1e3).contains(&radius)
        };
        let has_props = resident.ids.is_valid()
            && resident.ids.rows() == resident.props.len()
            && resident.props.iter().all(Standing::is_valid);
        Damage::check(has_props && resident.blasts.iter().all(is_ball), "props")
            .map(|()| resident.settled())
    }

    fn settled(mut self) -> Self {
        for row in 0..self.props.len() {
            self.show(row);
            self.mesh
                .set_obstacle(ObstacleKey::Prop(row as u32), self.props[row].obstacle());
        }
        self.blasts
            .iter()
            .for_each(|&[x, y, z, radius]| _ = self.covers.destroy(Vec3::new(x, y, z), radius));
        self
    }

    /// Destroys covers. It is remembered only if it hit some or may yet, so that weeks of explosions take no memory.
    fn blast(&mut self, centre: Vec3, radius: f32) {
        let is_absent =
            |(tile, sheet): (u32, &Sheet)| reaches(centre, radius, sheet) && !self.holds(tile);
        let may_hit = (0..).zip(self.mesh.atlas().sheets()).any(is_absent);
        let is_within =
            |&[x, y, z, other]: &[f32; 4]| centre.distance(Vec3::new(x, y, z)) + radius <= other;
        if self.covers.destroy(centre, radius) > 0 || may_hit && !self.blasts.iter().any(is_within)
        {
            self.blasts.push(centre.extend(radius).into());
        }
    }

    pub(crate) fn holds(&self, tile: u32) -> bool {
        self.held.binary_search(&tile).is_ok()
    }

    /// Takes in a tile that it does not hold.
    pub(crate) fn add(&mut self, number: usize, TileParts { mesh, tree, covers }: TileParts) {
        let sheet = self.mesh.atlas().sheets()[number];
        self.held.insert(
            self.held
                .partition_point(|&other| (other as usize) < number),
            number as u32,
        );
        self.bytes = [0, 1].map(|part| self.bytes[part] + sheet.bytes[part] as usize);
        self.mesh.set_tile(number, Some(mesh));
        self.scenery.set_tile(number, Some(tree));
        self.covers.set_tile(number, covers);
        for &[x, y, z, radius] in &self.blasts {
            if reaches(Vec3::new(x, y, z), radius, &sheet) {
                self.covers.destroy(Vec3::new(x, y, z), radius);
            }
        }
    }

    /// Lets go of a tile that it holds.
    fn evict(&mut self, number: usize, corridors: &mut [Corridor]) {
        let sheet = self.mesh.atlas().sheets()[number];
        self.held.retain(|&other| other as usize != number);
        self.bytes = [0, 1].map(|part| self.bytes[part] - sheet.bytes[part] as usize);
        self.scenery.set_tile(number, None);
        self.covers.set_tile(number, Vec::new());
        if self.mesh.set_tile(number, None) {
            corridors
                .iter_mut()
                .for_each(|corridor| corridor.leave_tile(number));
        }
    }

    /// The file of a tile that it holds.
    pub(crate) fn file(&self, number: usize) -> Vec<u8> {
        let mut mesh = self.mesh.tiles()[number].clone();
        mesh.restore();
        TileParts {
            mesh,
            tree: self.scenery.tile(number).clone(),
            covers: self.covers.tile(number).to_vec(),
        }
        .write(number)
    }

    /// The memory of the navmesh, the sight and the positions of the tiles that it holds.
    pub(crate) fn memory(&self) -> [usize; 3] {
        let tiles = self.mesh.tiles();
        let held: usize = self
            .held
            .iter()
            .map(|&tile| tiles[tile as usize].bytes())
            .sum();
        [held, self.scenery.bytes(), self.covers.bytes()]
    }
}

/// Whether a ball may hold a position of a tile.
fn reaches(centre: Vec3, radius: f32, sheet: &Sheet) -> bool {
    flat(centre).distance(tile_corner(sheet.cell) + TILE / 2.0) < TILE + radius
}
