//! Where the nodes of a glTF file and their instances are.

use glam::{Affine3A, DVec3, Mat4, Quat, Vec3};
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::{Index, Node};
use serde_json::Value;

use super::file::File;
use super::shapes::attribute;

pub(super) fn children(node: &Node) -> impl DoubleEndedIterator<Item = usize> + Clone {
    node.children.iter().flatten().map(Index::value)
}

/// The nodes that are no other's child.
fn roots(nodes: &[Node]) -> Vec<usize> {
    let mut is_child = vec![false; nodes.len()];
    for child in nodes
        .iter()
        .flat_map(children)
        .filter(|&child| child < nodes.len())
    {
        is_child[child] = true;
    }
    (0..nodes.len()).filter(|&node| !is_child[node]).collect()
}

/// The nodes at the top of the default scene.
pub(super) fn tops(file: &File<'_>) -> Vec<usize> {
    match file
        .root
        .scenes
        .get(file.root.scene.map_or(0, |scene| scene.value()))
    {
        Some(scene) => scene.nodes.iter().map(Index::value).collect(),
        None => roots(&file.root.nodes),
    }
}

/// For each node, the transform from its own space to metres. The joints of a skin may lie outside the scene.
pub(super) fn place(file: &File<'_>, transform: Affine3A) -> Vec<Affine3A> {
    let nodes = &file.root.nodes;
    let mut placed = vec![None; nodes.len()];
    let mut open: Vec<_> = roots(nodes)
        .into_iter()
        .chain(tops(file))
        .map(|node| (node, transform))
        .collect();
    while let Some((number, parent)) = open.pop() {
        if let Some(slot @ None) = placed.get_mut(number) {
            let own = parent * local(&nodes[number]);
            *slot = Some(own);
            open.extend(children(&nodes[number]).map(|child| (child, own)));
        }
    }
    placed
        .into_iter()
        .map(|own| own.unwrap_or(transform))
        .collect()
}

pub(super) fn local(node: &Node) -> Affine3A {
    match node.matrix {
        Some(matrix) => Affine3A::from_mat4(Mat4::from_cols_array(&matrix)),
        None => Affine3A::from_scale_rotation_translation(
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation
                .map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    }
}

/// The accessors of a node's GPU instances, by name. It is null if the node has none.
pub(super) fn instancing<'a>(file: &'a File<'_>, node: usize) -> &'a Value {
    &file.json["nodes"][node]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
}

/// The transform of each instance of a node, within its own space. Without instancing there is one.
pub(super) fn instances(file: &File<'_>, node: usize) -> Result<Vec<Affine3A>, String> {
    let accessor = |name: &str| {
        instancing(file, node)[name]
            .as_u64()
            .map(|accessor| accessor as usize)
    };
    let vectors =
        |name| accessor(name).map_or(Ok(Vec::new()), |accessor| file.numbers::<3>(accessor));
    let moves = vectors("TRANSLATION")?;
    let scales = vectors("SCALE")?;
    let turns =
        accessor("ROTATION").map_or(Ok(Vec::new()), |accessor| file.numbers::<4>(accessor))?;
    let vector = |&vector: &[f64; 3]| DVec3::from(vector).as_vec3();
    let instance = |nth: usize| {
        Affine3A::from_scale_rotation_translation(
            scales.get(nth).map_or(Vec3::ONE, vector),
            turns.get(nth).map_or(Quat::IDENTITY, |turn| {
                Quat::from_array(turn.map(|part| part as f32))
            }),
            moves.get(nth).map_or(Vec3::ZERO, vector),
        )
    };
    Ok((0..moves.len().max(scales.len()).max(turns.len()).max(1))
        .map(instance)
        .collect())
}

/// The triangles or the vertices that the default scene claims, with its instances. No data is read.
pub(super) fn claimed_size(file: &File<'_>) -> usize {
    let count = |accessor: usize| {
        file.root
            .accessors
            .get(accessor)
            .map_or(0, |it| it.count.0 as usize)
    };
    let of_primitive = |it: &Primitive| {
        let vertices = attribute(it, Semantic::Positions).map_or(0, count);
        vertices
            .max(it.indices.map_or(0, |it| count(it.value()) / 3))
            .max(1)
    };
    let meshes = file.root.meshes.iter();
    let meshes = Vec::from_iter(meshes.map(|it| {
        it.primitives
            .iter()
            .map(of_primitive)
            .fold(0, usize::saturating_add)
    }));
    let mut open = tops(file);
    let mut is_reached = vec![false; file.root.nodes.len()];
    let mut size = 0_usize;
    while let Some(number) = open.pop() {
        if is_reached
            .get_mut(number)
            .is_none_or(|is_reached| std::mem::replace(is_reached, true))
        {
            continue;
        }
        let node = &file.root.nodes[number];
        let accessors = instancing(file, number).as_object().into_iter().flatten();
        let instances = accessors
            .filter_map(|(_, accessor)| Some(count(accessor.as_u64()? as usize)))
            .max();
        let own = node
            .mesh
            .and_then(|mesh| meshes.get(mesh.value()))
            .map_or(1, |&size| size.max(1));
        size = size.saturating_add(own.saturating_mul(instances.unwrap_or(1).max(1)));
        open.extend(children(node));
    }
    size
}
