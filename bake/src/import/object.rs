//! One object of a file, and where its marker is.

use glam::{Affine3A, Vec3};
use populace_core::{Marker, MarkerKind, flat_direction};

use super::lines;
use super::marks::Marks;

/// The vertices, faces and loose edges of an object.
#[derive(Clone, Default)]
pub(super) struct Shape {
    pub(super) vertices: Vec<[f32; 3]>,
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) edges: Vec<[u32; 2]>,
}

impl Shape {
    /// Adds a copy of `other`, moved by `transform`. A mirrored face keeps its top.
    pub(super) fn add(&mut self, other: &Self, transform: Affine3A) {
        let first = self.vertices.len() as u32;
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        let wound = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
        self.vertices.extend(
            other
                .vertices
                .iter()
                .map(|&vertex| transform.transform_point3(vertex.into()).to_array()),
        );
        self.triangles.extend(
            other
                .triangles
                .iter()
                .map(|triangle| wound(triangle).map(|corner| first + corner)),
        );
        self.edges
            .extend(other.edges.iter().map(|edge| edge.map(|end| first + end)));
    }

    /// The number of its vertices, triangles or edges, whichever is largest.
    pub(super) fn size(&self) -> usize {
        self.vertices
            .len()
            .max(self.triangles.len())
            .max(self.edges.len())
    }
}

pub(super) struct Object {
    pub(super) name: String,
    pub(super) marks: Marks,
    /// From its own space to metres with Y up.
    pub(super) transform: Affine3A,
    /// In metres with Y up.
    pub(super) shape: Shape,
    /// Whether the origin of its own space is the designer's, and not just that of the file.
    pub(super) has_origin: bool,
    /// Where its children are, in metres, in the order of their names.
    pub(super) children: Vec<Vec3>,
}

impl Object {
    /// Gives `marker` the place, the facing, the size and the points that this object shows.
    pub(super) fn place(&self, marker: &mut Marker) -> Result<(), String> {
        let extent = Extent(self.corners());
        // An object faces along its own Z, which is -Y in Blender: the side that its front view shows.
        let front = [Vec3::Z, Vec3::NEG_Y]
            .into_iter()
            .find_map(|axis| flat_direction(self.transform.transform_vector3(axis)));
        let mut facing = front.unwrap_or(Vec3::Z);
        if marker.kind == MarkerKind::Door {
            facing = self.thinnest(&extent, facing);
        }
        let across = facing.cross(Vec3::Y);
        let base = facing * extent.middle(facing)
            + Vec3::Y * extent.along(Vec3::Y)[0]
            + across * extent.middle(across);
        let is_box = matches!(marker.kind, MarkerKind::Volume | MarkerKind::Door);
        marker.position = if is_box || !self.has_origin {
            base.into()
        } else {
            self.transform.translation.into()
        };
        marker.facing = facing.into();
        if is_box {
            marker.size = [facing, Vec3::Y, across].map(|axis| extent.length(axis));
        }
        marker.points = self.children.iter().map(|&child| child.into()).collect();
        if self.children.is_empty() && matches!(marker.kind, MarkerKind::Patrol | MarkerKind::Jump)
        {
            self.place_on_line(marker)?;
        }
        marker.fault().map_or(Ok(()), |fault| Err(fault.into()))
    }

    /// Its vertices. An empty stands for the cube that Blender draws for it.
    fn corners(&self) -> Vec<Vec3> {
        if !self.shape.vertices.is_empty() {
            return self
                .shape
                .vertices
                .iter()
                .map(|&vertex| vertex.into())
                .collect();
        }
        let corner = |number: u8| {
            Vec3::from([1, 2, 4].map(|bit| if number & bit == 0 { -1.0 } else { 1.0 }))
        };
        (0..8)
            .map(|number| self.transform.transform_point3(corner(number)))
            .collect()
    }

    /// The level direction in which it is thinnest, which is how a door is passed.
    fn thinnest(&self, extent: &Extent, facing: Vec3) -> Vec3 {
        let side =
            |&[a, b, _]: &[u32; 3]| flat_direction(extent.0[b as usize] - extent.0[a as usize]);
        let sides = self.shape.triangles.iter().filter_map(side).take(64);
        let axes = [facing]
            .into_iter()
            .chain(sides)
            .flat_map(|axis| [axis, axis.cross(Vec3::Y)]);
        axes.fold(facing, |best, axis| {
            if extent.length(axis) < extent.length(best) - 1e-3 {
                axis
            } else {
                best
            }
        })
    }

    /// Takes the points of a patrol, or the ends of a jump, from its line or else its loose vertices.
    fn place_on_line(&self, marker: &mut Marker) -> Result<(), String> {
        let Shape {
            vertices,
            triangles,
            edges,
        } = &self.shape;
        let kind = marker.kind.name();
        let line = if !edges.is_empty() {
            lines::follow(vertices, edges)?
        } else if !vertices.is_empty() && triangles.is_empty() {
            lines::Line {
                points: self.corners(),
                is_closed: false,
            }
        } else {
            let needs = if marker.kind == MarkerKind::Jump {
                "two ends"
            } else {
                "at least two points"
            };
            return Err(format!(
                "a {kind} needs {needs}, but it has no line and no children. If it is drawn as a line, export loose \
                 edges: in Blender's glTF settings, that is Data > Mesh > Loose Edges"
            ));
        };
        match (marker.kind, &line.points[..]) {
            (MarkerKind::Jump, _) if line.is_closed => {
                return Err("a jump needs two ends, but its line is a loop".into());
            }
            (MarkerKind::Jump, &[first, .., last]) => {
                marker.position = first.into();
                marker.points = vec![last.into()];
            }
            (_, points) => marker.points = points.iter().map(|&point| point.into()).collect(),
        }
        Ok(())
    }
}

/// Points, to be measured along any axis.
struct Extent(Vec<Vec3>);

impl Extent {
    fn along(&self, axis: Vec3) -> [f32; 2] {
        let distances = self.0.iter().map(|point| point.dot(axis));
        distances.fold([f32::MAX, f32::MIN], |[low, high], distance| {
            [low.min(distance), high.max(distance)]
        })
    }

    fn middle(&self, axis: Vec3) -> f32 {
        let [low, high] = self.along(axis);
        low.midpoint(high)
    }

    fn length(&self, axis: Vec3) -> f32 {
        let [low, high] = self.along(axis);
        high - low
    }
}
