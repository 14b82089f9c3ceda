//! glTF and GLB. Only shapes and the scene are read, so textures may be missing, and every number that refers to
//! something is checked here.

mod accessors;
mod file;
mod nodes;
mod shapes;

use glam::{Affine3A, Vec3};
use gltf::json::Node;
use populace_core::MarkerKind;

use super::marks::{Extras, Marks, is_marked};
use super::object::{Object, Shape};
use super::scene;
use crate::{Geometry, Refusal, Surface};
use file::File;

/// The most triangles, and the most vertices, that a file can come to with its instances.
const MOST: usize = 100_000_000;

/// Reads the default scene of a glTF or GLB file called `name`, and moves it by `transform`. `beside` gives the bytes of
/// a file that it refers to.
pub fn read_gltf(
    name: &str,
    bytes: &[u8],
    transform: Affine3A,
    beside: &dyn Fn(&str) -> std::io::Result<Vec<u8>>,
) -> Result<Geometry, Refusal> {
    let file = File::open(name, bytes, beside).map_err(|cause| Refusal::new(name, cause))?;
    if nodes::claimed_size(&file) > MOST {
        return Err(Refusal::new(name, format!("the limit is {MOST} triangles")));
    }
    let place = |object: &str| format!("{name}: object `{object}`");
    let mut walk = Walk {
        file: &file,
        placed: nodes::place(&file, transform),
        is_reached: vec![false; file.root.nodes.len()],
        open: nodes::tops(&file)
            .into_iter()
            .rev()
            .map(|node| (node, Surface::default()))
            .collect(),
        size: 0,
        objects: Vec::new(),
        warnings: Vec::new(),
    };
    let mut warnings = Vec::new();
    while let Some((number, surface)) = walk.open.pop() {
        let node = file
            .root
            .nodes
            .get(number)
            .ok_or_else(|| Refusal::new(name, format!("node {number} does not exist")))?;
        let own_name = node
            .name
            .clone()
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| format!("node {number}"));
        walk.visit(number, &own_name, &surface)
            .map_err(|cause| Refusal::new(place(&own_name), cause))?;
        warnings.extend(
            walk.warnings
                .drain(..)
                .map(|cause| format!("{}: {cause}", place(&own_name))),
        );
    }
    let names: Vec<String> = walk
        .objects
        .iter()
        .map(|object| object.name.clone())
        .collect();
    let geometry = scene::assemble(walk.objects, |number, cause| {
        Refusal::new(place(&names[number]), cause)
    })?;
    Ok(Geometry {
        warnings,
        ..geometry
    })
}

/// Goes down the scene, and makes an object of each instance of each node.
struct Walk<'a> {
    file: &'a File<'a>,
    /// For each node, the transform from its own space to metres.
    placed: Vec<Affine3A>,
    is_reached: Vec<bool>,
    /// The nodes to visit, each with the surface of its parent.
    open: Vec<(usize, Surface)>,
    /// The triangles or vertices so far.
    size: usize,
    objects: Vec<Object>,
    /// About the node that was visited last.
    warnings: Vec<String>,
}

/// A node whose mesh is part of an object's shape, with the transform from its space to the object's.
type Piece = (usize, Affine3A);

impl Walk<'_> {
    fn visit(&mut self, number: usize, name: &str, surface: &Surface) -> Result<(), String> {
        self.reach(number)?;
        let node = &self.file.root.nodes[number];
        let mut holders = self.mesh_holders(number);
        let marks = Marks::read(name, &self.extras(number, &holders)?, surface)?;
        let kind = marks.marker.as_ref().map(|marker| marker.kind);
        let is_route = matches!(kind, Some(MarkerKind::Patrol | MarkerKind::Jump));
        // Children that are all bare meshes show the points of a round or a jump, unless they are its line.
        if is_route && holders.len() == nodes::children(node).count() {
            holders.retain(|&holder| self.is_line(holder));
        }
        let mut pieces = vec![(number, Affine3A::IDENTITY)];
        for &holder in &holders {
            self.reach(holder)?;
            pieces.push((holder, nodes::local(&self.file.root.nodes[holder])));
        }
        let children: Vec<usize> = nodes::children(node)
            .filter(|child| holders.binary_search(child).is_err())
            .collect();
        let plain: Vec<usize> = children
            .iter()
            .copied()
            .filter(|&child| self.is_plain(child))
            .collect();

        // The plain children of a door are its leaf and its handle. Those of a round or a jump only show where its points are.
        let has_parts = is_route || kind == Some(MarkerKind::Door);
        for &child in children.iter().rev() {
            let ignored = marks.surface.ignored || (has_parts && self.is_plain(child));
            self.open.push((
                child,
                Surface {
                    ignored,
                    ..marks.surface.clone()
                },
            ));
        }
        if marks.surface.ignored {
            return Ok(());
        } else if kind == Some(MarkerKind::Door) {
            pieces.extend(self.leaves(&plain));
        } else if kind == Some(MarkerKind::Volume)
            && node.mesh.is_none()
            && holders.is_empty()
            && plain.iter().any(|&child| self.has_mesh(child))
        {
            let cause = "it has no mesh, so the volume is the cube of an empty, and the meshes of its children are solid";
            self.warnings.push(cause.into());
        }
        let points = self.points(
            plain
                .into_iter()
                .filter(|&child| has_parts || !self.has_mesh(child))
                .collect(),
        );
        self.add_instances(number, name, &marks, &pieces, &points)
    }

    fn reach(&mut self, number: usize) -> Result<(), String> {
        match std::mem::replace(&mut self.is_reached[number], true) {
            true => Err("it has two parents, or is its own".into()),
            false => Ok(()),
        }
    }

    /// The children that only hold the mesh of a node, in ascending order. Packers move a mesh to a child with no name,
    /// and converters to one that is named after its parent.
    fn mesh_holders(&self, number: usize) -> Vec<usize> {
        let nodes = &self.file.root.nodes;
        let parent = &nodes[number];
        let name = parent.name.as_deref().unwrap_or("");
        if parent.mesh.is_some() || (name.is_empty() && parent.extras.is_none()) {
            return Vec::new();
        }
        let is_holder = |&number: &usize| {
            let Some(child) = nodes.get(number) else {
                return false;
            };
            let own = child.name.as_deref().unwrap_or("");
            let is_named_after = is_marked(name)
                && own.strip_prefix(name).is_some_and(|rest| {
                    rest.is_empty() || rest.starts_with('_') && !is_marked(rest)
                });
            (own.is_empty() || is_named_after)
                && child.mesh.is_some()
                && nodes::children(child).next().is_none()
                && !has_properties(child)
                && nodes::instancing(self.file, number).is_null()
        };
        let mut holders: Vec<usize> = nodes::children(parent).filter(is_holder).collect();
        holders.sort_unstable();
        holders
    }

    /// The custom properties of a node and of its mesh, which one of the `holders` may have.
    fn extras(&self, number: usize, holders: &[usize]) -> Result<Extras, String> {
        let nodes = &self.file.root.nodes;
        let mut texts = Vec::new();
        for &holder in holders.iter().chain([&number]) {
            texts.extend(
                shapes::mesh_of(self.file, &nodes[holder])?.and_then(|mesh| mesh.extras.as_ref()),
            );
        }
        texts.extend(&nodes[number].extras);
        Ok(texts
            .into_iter()
            .filter_map(|text| serde_json::from_str::<Extras>(text.get()).ok())
            .flatten()
            .collect())
    }

    /// Whether a node exists and has no mark of its own.
    fn is_plain(&self, number: usize) -> bool {
        let node = self.file.root.nodes.get(number);
        node.is_some_and(|node| {
            !is_marked(node.name.as_deref().unwrap_or("")) && !has_properties(node)
        })
    }

    fn has_mesh(&self, number: usize) -> bool {
        self.file.root.nodes[number].mesh.is_some() || !self.mesh_holders(number).is_empty()
    }

    fn is_line(&self, number: usize) -> bool {
        let mesh = shapes::mesh_of(self.file, &self.file.root.nodes[number])
            .ok()
            .flatten();
        mesh.is_some_and(|mesh| mesh.primitives.iter().all(shapes::is_line_or_points))
    }

    /// The plain `children` of a door, and the plain nodes under those.
    fn leaves(&self, children: &[usize]) -> Vec<Piece> {
        let nodes = &self.file.root.nodes;
        let mut leaves: Vec<Piece> = children
            .iter()
            .map(|&child| (child, nodes::local(&nodes[child])))
            .collect();
        let mut done = 0;
        // Nodes in a cycle are refused when they are visited.
        while done < leaves.len() && leaves.len() <= nodes.len() {
            let (leaf, transform) = leaves[done];
            let below = nodes::children(&nodes[leaf]).filter(|&child| self.is_plain(child));
            leaves.extend(below.map(|child| (child, transform * nodes::local(&nodes[child]))));
            done += 1;
        }
        leaves
    }

    /// Where some `children` are, in the order of their names.
    fn points(&self, mut children: Vec<usize>) -> Vec<Vec3> {
        children.sort_by_key(|&child| {
            natural(self.file.root.nodes[child].name.as_deref().unwrap_or(""))
        });
        children
            .into_iter()
            .map(|child| self.placed[child].translation.into())
            .collect()
    }

    fn add_instances(
        &mut self,
        number: usize,
        name: &str,
        marks: &Marks,
        pieces: &[Piece],
        points: &[Vec3],
    ) -> Result<(), String> {
        let mut own = Shape::default();
        let mut posed = Shape::default();
        for &(piece, transform) in pieces {
            let node = &self.file.root.nodes[piece];
            let shape = shapes::read(self.file, node, &self.placed)?;
            if shapes::is_skinned(self.file, node) {
                posed.add(&shape, Affine3A::IDENTITY);
            } else {
                own.add(&shape, transform);
            }
        }
        let instances = nodes::instances(self.file, number)?;
        self.size = self
            .size
            .saturating_add((own.size() + posed.size()).saturating_mul(instances.len()));
        if self.size > MOST {
            return Err(format!("the limit is {MOST} triangles"));
        }
        for instance in instances {
            let transform = self.placed[number] * instance;
            let mut shape = posed.clone();
            shape.add(&own, transform);
            let children = points.to_vec();
            self.objects.push(Object {
                name: name.into(),
                marks: marks.clone(),
                transform,
                shape,
                has_origin: true,
                children,
            });
        }
        Ok(())
    }
}

/// Whether a node has custom properties of ours.
fn has_properties(node: &Node) -> bool {
    node.extras
        .as_ref()
        .is_some_and(|extras| extras.get().contains("\"pop"))
}

/// A key by which `p2` comes before `p10`.
fn natural(name: &str) -> (&str, u64) {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (stem, name[stem.len()..].parse().unwrap_or(0))
}
