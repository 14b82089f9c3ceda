//! glTF and GLB. Only positions, indices and the scene are read, so textures may be missing, and every number that
//! refers to something is checked here.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use base64::Engine;
use glam::{Affine3A, Mat4, Quat, Vec3};
use gltf::json::accessor::{ComponentType, Type};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Index, Node, Root};

use populace_core::MarkerKind;

use super::marks::{Extras, Marks, Object};
use crate::{Geometry, Mesh, Refusal, Surface};

/// The most triangles, and the most vertices, that a file can come to with its instances.
const MOST: usize = 100_000_000;
/// The most items that the accessors of a file can claim with no data behind them.
const MOST_ZEROS: usize = 1 << 20;
/// Extensions that change what a mesh's numbers are.
const UNREAD: [&str; 3] = ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];

struct File<'a> {
    root: Root,
    /// For each buffer, its bytes or why there are none.
    buffers: Vec<Rc<Result<std::borrow::Cow<'a, [u8]>, String>>>,
    /// Items read so far that had no data.
    zeros: Cell<usize>,
}

/// Reads the default scene of a glTF or GLB file called `name`, and moves it by `transform`. `beside` gives the bytes of
/// a file that it refers to.
pub fn read_gltf(
    name: &str,
    bytes: &[u8],
    transform: Affine3A,
    beside: &dyn Fn(&str) -> std::io::Result<Vec<u8>>,
) -> Result<Geometry, Refusal> {
    let refusal = |cause: String| Refusal::new(name, cause);
    let (json, binary) = match bytes.strip_prefix(b"glTF").and_then(|rest| rest.get(4..8)) {
        Some(length)
            if !(20..=bytes.len()).contains(&(u32::from_le_bytes(length.try_into().unwrap_or_default()) as usize)) =>
        {
            return Err(refusal("the GLB is cut short, or its header is damaged".into()));
        }
        Some(_) => gltf::Glb::from_slice(bytes)
            .map(|glb| (glb.json, glb.bin))
            .map_err(|error| refusal(format!("the GLB is damaged: {error}")))?,
        None => (bytes.into(), None),
    };
    let text = populace_core::Source::decode(name, &json)
        .map_err(|problem| refusal(format!("it is not glTF: {}", problem.cause())))?;
    let json: serde_json::Value = serde_json::from_str(text.text().trim_end_matches('\0'))
        .map_err(|error| refusal(format!("it is not glTF: {error}")))?;
    let root = scene_only(&json).map_err(|error| refusal(format!("it is not glTF: {error}")))?;
    if let Some(extension) = root.extensions_required.iter().find(|extension| UNREAD.contains(&extension.as_str())) {
        return Err(refusal(format!("its meshes are packed by {extension}: export it without compression")));
    }
    let buffer = |buffer: &gltf::json::Buffer| match buffer
        .uri
        .as_deref()
        .map(|uri| (uri, uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,"))))
    {
        None => binary.clone().ok_or("a buffer has no data".to_owned()),
        Some((_, Some((_, data)))) => base64::prelude::BASE64_STANDARD
            .decode(data)
            .map(Into::into)
            .map_err(|error| format!("a buffer is damaged: {error}")),
        Some((uri, None)) => {
            let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
            beside(&path).map(Into::into).map_err(|error| format!("{path}: {error}"))
        }
    };
    let mut by_uri = BTreeMap::new();
    let once = |it: &gltf::json::Buffer| Rc::clone(by_uri.entry(it.uri.clone()).or_insert_with(|| Rc::new(buffer(it))));
    let file = File { buffers: root.buffers.iter().map(once).collect(), root, zeros: Cell::new(0) };

    let (nodes, mut geometry) = (&file.root.nodes, Geometry::default());
    let mut is_reached = vec![false; nodes.len()];
    let mut is_child = is_reached.clone();
    nodes
        .iter()
        .flat_map(|node| node.children.iter().flatten())
        .for_each(|child| is_child.get_mut(child.value()).into_iter().for_each(|is| *is = true));
    let tops: Vec<usize> = match file.root.scenes.get(file.root.scene.map_or(0, |scene| scene.value())) {
        Some(scene) => scene.nodes.iter().map(Index::value).collect(),
        None => (0..nodes.len()).filter(|&node| !is_child[node]).collect(),
    };
    if file.size(&json, &tops) > MOST {
        return Err(refusal(format!("the limit is {MOST} triangles")));
    }
    let (mut open, mut size): (Vec<_>, usize) =
        (tops.into_iter().rev().map(|node| (node, transform, Surface::default())).collect(), 0);
    while let Some((number, parent, surface)) = open.pop() {
        let node = nodes.get(number).ok_or_else(|| refusal(format!("node {number} does not exist")))?;
        let own_name = node.name.clone().unwrap_or_else(|| format!("node {number}"));
        let refusal = |cause: String| Refusal::new(format!("{name}: object `{own_name}`"), cause);
        if std::mem::replace(&mut is_reached[number], true) {
            return Err(refusal("it has two parents, or is its own".into()));
        }
        let mesh = node
            .mesh
            .map(|mesh| file.root.meshes.get(mesh.value()).ok_or_else(|| refusal("its mesh does not exist".into())))
            .transpose()?;
        let extras = [mesh.and_then(|mesh| mesh.extras.as_ref()), node.extras.as_ref()].into_iter().flatten();
        let extras: Extras =
            extras.filter_map(|extras| serde_json::from_str::<Extras>(extras.get()).ok()).flatten().collect();
        let (marks, transform) = (Marks::read(&own_name, &extras, &surface).map_err(refusal)?, parent * local(node));
        let mut children: Vec<_> = node.children.iter().flatten().map(Index::value).collect();
        let kind = marks.marker.as_ref().map(|marker| marker.kind);
        let is_plain = |child: &Node| {
            !child.name.as_deref().unwrap_or("").contains("pop_")
                && child.extras.as_ref().is_none_or(|extras| !extras.get().contains("\"pop"))
        };
        // The plain children of a door are its leaf and its handle. Those of a round or a jump only show where its points are.
        let has_parts = matches!(kind, Some(MarkerKind::Door | MarkerKind::Patrol | MarkerKind::Jump));
        open.extend(children.iter().rev().map(|&child| {
            let mut surface = marks.surface.clone();
            surface.ignored |= has_parts && nodes.get(child).is_some_and(is_plain);
            (child, transform, surface)
        }));

        let mut own = Mesh::new(&own_name, Vec::new(), Vec::new());
        for primitive in mesh.iter().flat_map(|mesh| &mesh.primitives).filter(|_| !marks.surface.ignored) {
            file.add(primitive, &mut own).map_err(refusal)?;
        }
        let leaves = children
            .iter()
            .filter_map(|&child| nodes.get(child))
            .filter(|child| kind == Some(MarkerKind::Door) && is_plain(child));
        for (leaf, mesh) in leaves.filter_map(|leaf| Some((leaf, file.root.meshes.get(leaf.mesh?.value())?))) {
            let first = own.vertices.len();
            mesh.primitives.iter().try_for_each(|primitive| file.add(primitive, &mut own)).map_err(refusal)?;
            own.vertices[first..]
                .iter_mut()
                .for_each(|vertex| *vertex = local(leaf).transform_point3((*vertex).into()).into());
        }
        let instances = file
            .instances(&json["nodes"][number]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"])
            .map_err(refusal)?;
        size = size.saturating_add(own.triangles.len().max(own.vertices.len()).saturating_mul(instances.len()));
        if size > MOST {
            return Err(refusal(format!("the limit is {MOST} triangles")));
        }
        children.retain(|&child| {
            nodes.get(child).is_some_and(|child| is_plain(child) && (has_parts || child.mesh.is_none()))
        });
        children.sort_by_key(|&child| natural(nodes[child].name.as_deref().unwrap_or("")));
        let children: Vec<_> =
            children.into_iter().map(|child| (transform * local(&nodes[child])).translation.into()).collect();
        for (nth, instance) in instances.into_iter().enumerate() {
            let mut marks = Marks { surface: marks.surface.clone(), marker: marks.marker.clone() };
            marks.marker.iter_mut().filter(|_| nth > 0).for_each(|marker| marker.key += &format!("#{nth}"));
            let object = Object {
                marks,
                transform: transform * instance,
                mesh: own.clone(),
                has_origin: true,
                children: children.clone(),
            };
            object.add_to(&mut geometry).map_err(refusal)?;
        }
    }
    Ok(geometry)
}

/// The parts of a file that shapes depend on, so that nothing in a material or an animation can fail it.
fn scene_only(json: &serde_json::Value) -> Result<Root, serde_json::Error> {
    let keys =
        ["asset", "extensionsRequired", "scene", "scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers"];
    let mut kept: serde_json::Value = keys.into_iter().filter_map(|key| Some((key, json.get(key)?.clone()))).collect();
    for scene in kept
        .get_mut("scenes")
        .and_then(|scenes| scenes.as_array_mut())
        .into_iter()
        .flatten()
        .filter_map(|scene| scene.as_object_mut())
    {
        scene.entry("nodes").or_insert(serde_json::json!([]));
    }
    // Custom properties are read as raw text, which only a parser of text can give.
    serde_json::from_str(&kept.to_string())
}

/// A key by which `p2` comes before `p10`.
fn natural(name: &str) -> (&str, u64) {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (stem, name[stem.len()..].parse().unwrap_or(0))
}

fn local(node: &Node) -> Affine3A {
    let rotation = node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0));
    let parts = || {
        Affine3A::from_scale_rotation_translation(
            node.scale.map_or(Vec3::ONE, Vec3::from),
            rotation,
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        )
    };
    node.matrix.map_or_else(parts, |matrix| Affine3A::from_mat4(Mat4::from_cols_array(&matrix)))
}

impl File<'_> {
    /// The triangles or the vertices, and the instances, that the nodes under `tops` claim. No data is read.
    fn size(&self, json: &serde_json::Value, tops: &[usize]) -> usize {
        let count = |accessor: usize| self.root.accessors.get(accessor).map_or(0, |it| it.count.0 as usize);
        let of_primitive = |it: &gltf::json::mesh::Primitive| {
            let vertices = it.attributes.get(&Checked::Valid(Semantic::Positions)).map_or(0, |it| count(it.value()));
            vertices.max(it.indices.map_or(0, |it| count(it.value()) / 3)).max(1)
        };
        let meshes = self.root.meshes.iter();
        let meshes =
            Vec::from_iter(meshes.map(|it| it.primitives.iter().map(of_primitive).fold(0, usize::saturating_add)));
        let (mut open, mut is_reached, mut size) = (tops.to_vec(), vec![false; self.root.nodes.len()], 0_usize);
        while let Some(number) = open.pop() {
            let Some(node) = self.root.nodes.get(number).filter(|_| !std::mem::replace(&mut is_reached[number], true))
            else {
                continue;
            };
            let instancing = json["nodes"][number]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"].as_object();
            let instances =
                instancing.into_iter().flatten().filter_map(|it| Some(count(it.1.as_u64()? as usize))).max();
            let own = node.mesh.and_then(|mesh| meshes.get(mesh.value())).map_or(1, |&size| size.max(1));
            size = size.saturating_add(own.saturating_mul(instances.unwrap_or(1).max(1)));
            open.extend(node.children.iter().flatten().map(Index::value));
        }
        size
    }

    fn add(&self, primitive: &gltf::json::mesh::Primitive, mesh: &mut Mesh) -> Result<(), String> {
        let Some(positions) = primitive.attributes.get(&Checked::Valid(Semantic::Positions)) else { return Ok(()) };
        let (vertices, first) = (self.numbers::<3>(positions.value())?, mesh.vertices.len() as u32);
        let places: Vec<u32> = match primitive.indices {
            Some(indices) => self.numbers::<1>(indices.value())?.into_iter().map(|[place]| place as u32).collect(),
            None => (0..vertices.len() as u32).collect(),
        };
        if let Some(place) = places.iter().find(|&&place| place as usize >= vertices.len()) {
            return Err(format!("it uses vertex {place}, but has {}", vertices.len()));
        }
        let triangles: Vec<[u32; 3]> = match primitive.mode {
            Checked::Valid(Mode::Triangles) => places.as_chunks().0.to_vec(),
            Checked::Valid(Mode::TriangleStrip) => (2..places.len())
                .map(|last| [places[last - 2 + last % 2], places[last - 1 - last % 2], places[last]])
                .collect(),
            Checked::Valid(Mode::TriangleFan) => {
                (2..places.len()).map(|last| [places[0], places[last - 1], places[last]]).collect()
            }
            _ => Vec::new(),
        };
        mesh.vertices.extend(vertices.into_iter().map(|vertex| vertex.map(|axis| axis as f32)));
        mesh.triangles.extend(triangles.into_iter().map(|triangle| triangle.map(|place| first + place)));
        Ok(())
    }

    /// The transform of each instance, given the attributes of a node's instancing. Without those there is one.
    fn instances(&self, attributes: &serde_json::Value) -> Result<Vec<Affine3A>, String> {
        let accessor = |name: &str| attributes[name].as_u64().map(|accessor| accessor as usize);
        let vectors = |name| accessor(name).map_or(Ok(Vec::new()), |accessor| self.numbers::<3>(accessor));
        let (moves, scales, turns) = (
            vectors("TRANSLATION")?,
            vectors("SCALE")?,
            accessor("ROTATION").map_or(Ok(Vec::new()), |accessor| self.numbers::<4>(accessor))?,
        );
        let vector = |list: &[[f64; 3]], nth: usize, default| {
            list.get(nth).map_or(default, |&vector| glam::DVec3::from(vector).as_vec3())
        };
        let turn =
            |nth: usize| turns.get(nth).map_or(Quat::IDENTITY, |turn| Quat::from_array(turn.map(|part| part as f32)));
        let instance = |nth| {
            Affine3A::from_scale_rotation_translation(
                vector(&scales, nth, Vec3::ONE),
                turn(nth),
                vector(&moves, nth, Vec3::ZERO),
            )
        };
        Ok((0..moves.len().max(scales.len()).max(turns.len()).max(1)).map(instance).collect())
    }

    /// The items of an accessor, which must have `N` numbers each.
    fn numbers<const N: usize>(&self, number: usize) -> Result<Vec<[f64; N]>, String> {
        let damaged = || format!("accessor {number} is damaged");
        let accessor = self.root.accessors.get(number).ok_or_else(damaged)?;
        let (Checked::Valid(component), Checked::Valid(shape @ (Type::Scalar | Type::Vec3 | Type::Vec4))) =
            (accessor.component_type, accessor.type_)
        else {
            return Err(damaged());
        };
        let count = usize::try_from(accessor.count.0)
            .ok()
            .filter(|&count| count <= 3 * MOST && shape.multiplicity() == N)
            .ok_or_else(damaged)?;
        let (kind, offset) = ((component.0, accessor.normalized), accessor.byte_offset.map_or(0, |offset| offset.0));
        let mut items = match accessor.buffer_view {
            Some(view) => self.read(view.value(), offset, kind, count)?,
            None => {
                self.zeros.set(self.zeros.get() + count);
                if self.zeros.get() > MOST_ZEROS {
                    return Err(format!("accessor {number} has no data: the limit is {MOST_ZEROS} such items"));
                }
                vec![[0.0; N]; count]
            }
        };
        if let Some(sparse) = &accessor.sparse {
            let (Checked::Valid(index), changed) = (sparse.indices.component_type, sparse.count.0 as usize) else {
                return Err(damaged());
            };
            let places = self.read::<1>(
                sparse.indices.buffer_view.value(),
                sparse.indices.byte_offset.0,
                (index.0, false),
                changed,
            )?;
            for ([place], item) in places.into_iter().zip(self.read(
                sparse.values.buffer_view.value(),
                sparse.values.byte_offset.0,
                kind,
                changed,
            )?) {
                *items.get_mut(place as usize).ok_or_else(damaged)? = item;
            }
        }
        Ok(items)
    }

    fn read<const N: usize>(
        &self,
        number: usize,
        offset: u64,
        (component, is_share): (ComponentType, bool),
        count: usize,
    ) -> Result<Vec<[f64; N]>, String> {
        let short = || format!("buffer view {number} does not exist, or runs past the end of its data");
        let view = self.root.buffer_views.get(number).ok_or_else(short)?;
        let buffer = self.buffers.get(view.buffer.value()).ok_or_else(short)?.as_deref().map_err(String::clone)?;
        let bytes = buffer
            .get(view.byte_offset.map_or(0, |offset| offset.0) as usize..)
            .and_then(|rest| rest.get(..view.byte_length.0 as usize)?.get(offset as usize..));
        let (bytes, size) = (bytes.ok_or_else(short)?, component.size());
        let stride = view.byte_stride.map_or(0, |stride| stride.0).max(N * size);
        let number = |bytes: &[u8]| {
            let (value, most) = match (component, bytes) {
                (ComponentType::F32, &[a, b, c, d]) => return f32::from_le_bytes([a, b, c, d]).into(),
                (ComponentType::I16, &[a, b]) => (i16::from_le_bytes([a, b]).into(), 32_767.0),
                (ComponentType::I8, &[a]) => (f64::from(a as i8), 127.0),
                _ => bytes
                    .iter()
                    .rev()
                    .fold((0.0, 0.0), |(value, most), &byte| (value * 256.0 + f64::from(byte), most * 256.0 + 255.0)),
            };
            if is_share { (value / most).max(-1.0) } else { value }
        };
        let item = |nth: usize| {
            bytes
                .get(nth.checked_mul(stride)?..)?
                .get(..N * size)
                .map(|item| std::array::from_fn(|axis| number(&item[axis * size..][..size])))
        };
        (0..count).map(item).collect::<Option<_>>().ok_or_else(short)
    }
}
