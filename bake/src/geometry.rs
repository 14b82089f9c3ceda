//! The triangles and the markers that a level is baked from.

use glam::Vec3;
use populace_core::{FloatMode, Marker};

use crate::GridMap;

/// Why something cannot be imported or baked.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// The object or the setting.
    pub place: String,
    /// What is wrong with it.
    pub cause: String,
}

impl Refusal {
    pub(crate) fn new(place: impl ToString, cause: impl ToString) -> Self {
        Self {
            place: place.to_string(),
            cause: cause.to_string(),
        }
    }
}

/// What a mesh is to NPCs. By default they walk on it where it is level enough, and it stops bodies, sight and bullets.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// It is left out altogether.
    pub ignored: bool,
    /// Nobody stands on it.
    pub unwalkable: bool,
    /// Sight passes, as through glass.
    pub see_through: bool,
    /// Bullets pass, as through a bush.
    pub shoot_through: bool,
    /// The property of its floor, which profiles put a cost on. If it is empty, that is `ground`.
    pub property: String,
}

/// Triangles with one surface.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mesh {
    /// What errors call it.
    pub name: String,
    /// Its vertices.
    pub vertices: Vec<[f32; 3]>,
    /// Three places in `vertices` each. The top of a floor is where `(b - a) × (c - a)` points.
    pub triangles: Vec<[u32; 3]>,
    /// What it is to NPCs.
    pub surface: Surface,
}

impl Mesh {
    /// One with the default surface.
    pub fn new(name: impl Into<String>, vertices: Vec<[f32; 3]>, triangles: Vec<[u32; 3]>) -> Self {
        Self {
            name: name.into(),
            vertices,
            triangles,
            surface: Surface::default(),
        }
    }

    /// Adds a flat shape with four corners, in the order that gives its top.
    pub fn add_quad(&mut self, corners: [[f32; 3]; 4]) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        self.triangles
            .extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }

    /// Adds the sides and the top of a block that stands on such a shape, and is raised by `rise`.
    pub fn add_block(&mut self, corners: [[f32; 3]; 4], rise: [f32; 3]) {
        let _mode = FloatMode::enter();
        let top = corners.map(|corner| (Vec3::from(corner) + Vec3::from(rise)).into());
        (0..4).for_each(|side| {
            self.add_quad([
                corners[side],
                corners[(side + 1) % 4],
                top[(side + 1) % 4],
                top[side],
            ])
        });
        self.add_quad(top);
    }
}

/// What a level, or a piece of one, is baked from.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Geometry {
    /// Its meshes.
    pub meshes: Vec<Mesh>,
    /// What the designer placed.
    pub markers: Vec<Marker>,
    /// What was left out of its files, or guessed, each with its place. A bake writes them to the log.
    pub warnings: Vec<String>,
}

impl Geometry {
    /// Adds the meshes, markers and warnings of `other`.
    pub fn append(&mut self, other: Self) {
        self.meshes.extend(other.meshes);
        self.markers.extend(other.markers);
        self.warnings.extend(other.warnings);
    }

    /// The floor and the 3 m walls of a map whose cells are `cell` wide. A column is X and a row is Z, with Y up.
    #[doc(hidden)]
    pub fn from_map(map: &GridMap, cell: f32) -> Self {
        let [mut floor, mut walls] =
            ["floor", "walls"].map(|name| Mesh::new(name, Vec::new(), Vec::new()));
        let [width, height] = map.size();
        for row in 0..height {
            let columns: Vec<_> = (0..width)
                .map(|column| (column, map.node([column, row]).is_some()))
                .collect();
            for run in columns.chunk_by(|a, b| a.1 == b.1) {
                let [left, right, near, far] =
                    [run[0].0, run[0].0 + run.len(), row, row + 1].map(|line| line as f32 * cell);
                let corners = [
                    [left, 0.0, near],
                    [left, 0.0, far],
                    [right, 0.0, far],
                    [right, 0.0, near],
                ];
                if run[0].1 {
                    floor.add_quad(corners)
                } else {
                    walls.add_block(corners, [0.0, 3.0, 0.0])
                }
            }
        }
        walls.surface.unwalkable = true;
        Self {
            meshes: vec![floor, walls],
            ..Self::default()
        }
    }

    /// Turns every triangle over.
    pub fn flip(&mut self) {
        self.meshes
            .iter_mut()
            .flat_map(|mesh| &mut mesh.triangles)
            .for_each(|triangle| triangle.swap(1, 2));
    }
}
