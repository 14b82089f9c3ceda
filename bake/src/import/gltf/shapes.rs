//! The shape of a node as it is drawn at rest: with its morph targets at their default weights, and posed by its skin.

use glam::{Affine3A, DVec3, Mat4, Vec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Index, Mesh, Node, Skin};

use super::file::File;
use crate::import::object::Shape;

pub(super) fn mesh_of<'a>(file: &'a File<'_>, node: &Node) -> Result<Option<&'a Mesh>, String> {
    node.mesh
        .map(|mesh| {
            file.root
                .meshes
                .get(mesh.value())
                .ok_or("its mesh does not exist".into())
        })
        .transpose()
}

pub(super) fn is_line_or_points(primitive: &Primitive) -> bool {
    matches!(
        primitive.mode,
        Checked::Valid(Mode::Points | Mode::Lines | Mode::LineStrip | Mode::LineLoop)
    )
}

/// The shape of `node` in its own space. One with a skin is in metres already, since only its joints move it. `placed`
/// has the transform of each node.
pub(super) fn read(file: &File<'_>, node: &Node, placed: &[Affine3A]) -> Result<Shape, String> {
    let mut shape = Shape::default();
    let Some(mesh) = mesh_of(file, node)? else {
        return Ok(shape);
    };
    let weights = node
        .weights
        .as_deref()
        .or(mesh.weights.as_deref())
        .unwrap_or_default();
    let joints = match node.skin {
        Some(skin) if is_skinned(file, node) => Some(joint_matrices(file, skin, placed)?),
        _ => None,
    };
    for primitive in &mesh.primitives {
        let Some(positions) = attribute(primitive, Semantic::Positions) else {
            continue;
        };
        let mut vertices = file.numbers::<3>(positions)?;
        morph(file, primitive, weights, &mut vertices)?;
        let mut part = elements(file, primitive, vertices.len())?;
        part.vertices = vertices
            .into_iter()
            .map(|vertex| vertex.map(|axis| axis as f32))
            .collect();
        if let Some(joints) = &joints {
            pose(file, primitive, joints, &mut part)?;
        }
        shape.add(&part, Affine3A::IDENTITY);
    }
    Ok(shape)
}

pub(super) fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<usize> {
    primitive
        .attributes
        .get(&Checked::Valid(semantic))
        .map(Index::value)
}

/// The triangles or the edges of a primitive that has this many `vertices`.
fn elements(file: &File<'_>, primitive: &Primitive, vertices: usize) -> Result<Shape, String> {
    let places: Vec<u32> = match primitive.indices {
        Some(indices) => file
            .numbers::<1>(indices.value())?
            .into_iter()
            .map(|[place]| place as u32)
            .collect(),
        None => (0..vertices as u32).collect(),
    };
    if let Some(place) = places.iter().find(|&&place| place as usize >= vertices) {
        return Err(format!("it uses vertex {place}, but has {vertices}"));
    }
    let mut shape = Shape::default();
    let lasts = 2..places.len();
    match primitive.mode {
        Checked::Valid(Mode::Triangles) => shape.triangles = places.as_chunks().0.to_vec(),
        Checked::Valid(Mode::TriangleStrip) => {
            let triangle = |last: usize| {
                [
                    places[last - 2 + last % 2],
                    places[last - 1 - last % 2],
                    places[last],
                ]
            };
            shape.triangles = lasts.map(triangle).collect();
        }
        Checked::Valid(Mode::TriangleFan) => {
            shape.triangles = lasts
                .map(|last| [places[0], places[last - 1], places[last]])
                .collect();
        }
        // A loose edge has no direction of its own, so the order of the vertices gives it one.
        Checked::Valid(Mode::Lines) => {
            shape.edges = places
                .as_chunks()
                .0
                .iter()
                .map(|&[a, b]| [a.min(b), a.max(b)])
                .collect();
        }
        Checked::Valid(Mode::LineStrip) => {
            shape.edges = places.windows(2).map(|ends| [ends[0], ends[1]]).collect()
        }
        Checked::Valid(Mode::LineLoop) => {
            shape.edges = populace_core::sides(&places)
                .map(|(&a, &b)| [a, b])
                .collect()
        }
        Checked::Valid(Mode::Points) => {}
        Checked::Invalid => return Err("a primitive of its mesh has an unknown mode".into()),
    }
    Ok(shape)
}

fn morph(
    file: &File<'_>,
    primitive: &Primitive,
    weights: &[f32],
    vertices: &mut [[f64; 3]],
) -> Result<(), String> {
    for (target, &weight) in primitive.targets.iter().flatten().zip(weights) {
        if weight == 0.0 {
            continue;
        }
        let Some(moves) = target.positions else {
            continue;
        };
        let moves = per_vertex::<3>(file, moves.value(), vertices.len())?;
        for (vertex, step) in vertices.iter_mut().zip(moves) {
            *vertex = (DVec3::from(*vertex) + DVec3::from(step) * f64::from(weight)).into();
        }
    }
    Ok(())
}

/// The items of an accessor that must have one for each of this many `vertices`.
fn per_vertex<const N: usize>(
    file: &File<'_>,
    accessor: usize,
    vertices: usize,
) -> Result<Vec<[f64; N]>, String> {
    let items = file.numbers(accessor)?;
    if items.len() != vertices {
        return Err(format!(
            "accessor {accessor} has {} items, for {vertices} vertices",
            items.len()
        ));
    }
    Ok(items)
}

/// For each joint of a skin, the transform from the space of its mesh to metres.
fn joint_matrices(
    file: &File<'_>,
    skin: Index<Skin>,
    placed: &[Affine3A],
) -> Result<Vec<Mat4>, String> {
    let skin = file
        .root
        .skins
        .get(skin.value())
        .ok_or("its skin does not exist")?;
    let binds = skin
        .inverse_bind_matrices
        .map(|binds| file.numbers::<16>(binds.value()))
        .transpose()?;
    let matrix = |(nth, joint): (usize, &Index<Node>)| {
        let joint = placed
            .get(joint.value())
            .ok_or("a joint of its skin does not exist")?;
        let Some(binds) = &binds else {
            return Ok(Mat4::from(*joint));
        };
        let bind = binds
            .get(nth)
            .ok_or("its skin has more joints than bind matrices")?;
        Ok(Mat4::from(*joint) * Mat4::from_cols_array(&bind.map(|number| number as f32)))
    };
    skin.joints.iter().enumerate().map(matrix).collect()
}

/// Moves each vertex of `part` by the blend of its `joints`.
fn pose(
    file: &File<'_>,
    primitive: &Primitive,
    joints: &[Mat4],
    part: &mut Shape,
) -> Result<(), String> {
    let count = part.vertices.len();
    let mut blends = vec![Mat4::ZERO; count];
    let set = |set| {
        attribute(primitive, Semantic::Joints(set))
            .zip(attribute(primitive, Semantic::Weights(set)))
    };
    for (numbers, weights) in (0..).map_while(set) {
        let influences = per_vertex::<4>(file, numbers, count)?
            .into_iter()
            .zip(per_vertex::<4>(file, weights, count)?);
        for (blend, (numbers, weights)) in blends.iter_mut().zip(influences) {
            for (number, weight) in numbers
                .into_iter()
                .zip(weights)
                .filter(|&(_, weight)| weight != 0.0)
            {
                let missing =
                    || format!("it uses joint {number}, but its skin has {}", joints.len());
                *blend += *joints.get(number as usize).ok_or_else(missing)? * weight as f32;
            }
        }
    }
    for (number, (vertex, blend)) in part.vertices.iter_mut().zip(&blends).enumerate() {
        // The fourth coordinate is the sum of the weights, which rounding leaves a little off one.
        let moved = *blend * Vec3::from(*vertex).extend(1.0);
        if moved.w <= 0.0 {
            return Err(format!("it has a skin, but no joint moves vertex {number}"));
        }
        *vertex = (moved.truncate() / moved.w).into();
    }
    let is_mirrored = |triangle: &&mut [u32; 3]| blends[triangle[0] as usize].determinant() < 0.0;
    part.triangles
        .iter_mut()
        .filter(is_mirrored)
        .for_each(|triangle| triangle.swap(1, 2));
    Ok(())
}

/// Whether the joints of a skin move `node`. Some exporters leave a skin on a mesh that has no weights.
pub(super) fn is_skinned(file: &File<'_>, node: &Node) -> bool {
    let mesh = node
        .skin
        .and(node.mesh)
        .and_then(|mesh| file.root.meshes.get(mesh.value()));
    mesh.is_some_and(|mesh| {
        mesh.primitives
            .iter()
            .any(|it| attribute(it, Semantic::Joints(0)).is_some())
    })
}
