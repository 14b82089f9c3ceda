//! Blender's "object groups" names each object `OBJECT_MESH`, and so did its older exporter. The name of the mesh must
//! not become part of a mark.

use populace_core::Source;

use super::statements::Part;
use crate::import::marks::word_starts;
use crate::import::names::split_copy;

/// What Blender calls a new mesh.
const PRIMITIVES: [&str; 15] = [
    "Plane",
    "Cube",
    "Circle",
    "Sphere",
    "Icosphere",
    "Cylinder",
    "Cone",
    "Torus",
    "Grid",
    "Suzanne",
    "Mesh",
    "Vert",
    "NurbsPath",
    "BezierCurve",
    "BézierCurve",
];
/// The marks that are not whole without a label after them.
const NEED_A_LABEL: [&str; 3] = ["station", "spawner", "floor"];
/// The marks that take no label, so that it does not matter where they end.
const TAKE_NO_LABEL: [&str; 6] = [
    "bed",
    "cover",
    "ignore",
    "unwalkable",
    "see_through",
    "shoot_through",
];

/// The part of a name that is the object's own.
pub(super) struct Cut<'a> {
    pub(super) name: &'a str,
    /// Whether another cut would give another mark, and nothing tells which is right.
    pub(super) is_guess: bool,
}

/// Whether the file was exported with object groups: it has no `o`, and a `g OBJECT_MESH` leads the vertices of each object.
pub(super) fn are_in_groups(source: &Source, parts: &[Part<'_>]) -> bool {
    let named = parts.get(1..).unwrap_or_default();
    let leaders = || named.iter().filter(|part| part.leads_vertices);
    let is_blenders = |part: &Part<'_>| {
        let (stem, copy) = split_copy(&part.name);
        part.elements.is_empty()
            || !copy.is_empty()
            || before_primitive(stem)
                .or(before_repeat(&part.name))
                .is_some()
    };
    named.first().is_some_and(|part| part.leads_vertices)
        && named.iter().all(|part| part.is_group)
        && leaders().all(|part| part.name.contains('_'))
        && (source.text().starts_with("# Blender") || leaders().any(is_blenders))
}

/// Cuts the name of the mesh from a marked `name`. With object groups it is sure to have one. `stem` is what a group
/// within it is called without its material, which is the object's name if the file has material groups too.
pub(super) fn object_name<'a>(name: &'a str, has_mesh_name: bool, stem: Option<&str>) -> Cut<'a> {
    let sure = |name| Cut {
        name,
        is_guess: false,
    };
    if let Some(stem) = stem.filter(|stem| {
        name.strip_prefix(stem)
            .is_some_and(|it| it.starts_with('_'))
    }) {
        return sure(&name[..stem.len()]);
    } else if let Some(own) = before_repeat(name) {
        return sure(own);
    }
    let mark = word_starts(name).last().unwrap_or(0);
    let word = &name[mark..];
    let plain = TAKE_NO_LABEL.iter().find(|plain| word.starts_with(**plain));
    let labelled = NEED_A_LABEL.iter().find(|head| word.starts_with(**head));
    let shortest = mark
        + plain
            .map(|plain| plain.len())
            .or(labelled.map(|head| head.len() + 1))
            .unwrap_or(0);
    let cuts: Vec<usize> = name
        .match_indices('_')
        .map(|(at, _)| at)
        .filter(|&at| at >= shortest)
        .collect();
    let Some(&last) = cuts.last() else {
        return sure(name);
    };
    let capital = cuts
        .iter()
        .copied()
        .find(|&at| name[at + 1..].starts_with(char::is_uppercase));
    let after_copy = cuts
        .iter()
        .copied()
        .find(|&at| !split_copy(&name[..at]).1.is_empty());
    let is_primitive = before_primitive(split_copy(name).0).is_some();
    let cut = match after_copy {
        _ if !has_mesh_name && !is_primitive => return sure(name),
        Some(cut) => return sure(&name[..cut]),
        None if is_primitive => last,
        None if plain.is_some() => capital.unwrap_or(cuts[0]),
        // Labels are in lower case as a rule, and the names of meshes are not.
        None => capital.unwrap_or(last),
    };
    Cut {
        name: &name[..cut],
        is_guess: plain.is_none() && cuts.len() > 1 && capital != Some(last),
    }
}

/// What comes before the name of one of Blender's primitives.
fn before_primitive(name: &str) -> Option<&str> {
    name.rsplit_once('_')
        .filter(|(_, mesh)| PRIMITIVES.contains(mesh))
        .map(|(object, _)| object)
}

/// The first half of a name whose mesh is called as its object is, but for the number of a copy.
fn before_repeat(name: &str) -> Option<&str> {
    let mut halves = name
        .match_indices('_')
        .map(|(at, _)| (&name[..at], &name[at + 1..]));
    halves
        .find(|(object, mesh)| split_copy(object).0 == split_copy(mesh).0)
        .map(|(object, _)| object)
}
