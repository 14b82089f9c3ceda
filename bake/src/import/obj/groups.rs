//! Which `o` and `g` lines of an OBJ file make one object. Exporters open a group again for each material, and give
//! the instances of an object one name.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use populace_core::Source;

use super::mesh_names;
use super::statements::{Part, Statements};
use crate::import::marks::is_marked;

/// Metres, or units of the file, within which two parts touch.
const TOUCH: f32 = 0.01;

/// Takes the parts of `file`, and makes one of all those of each marked object.
pub(super) fn into_objects<'a>(source: &Source, file: &mut Statements<'a>) -> Vec<Part<'a>> {
    let mut parts = std::mem::take(&mut file.parts);
    let has_object_groups = file.has_smoothing && mesh_names::are_in_groups(source, &parts);
    let stems = material_stems(&parts);
    if has_object_groups {
        // The line before each object's vertices stands where its `o` would.
        parts
            .iter_mut()
            .for_each(|part| part.is_group = !part.leads_vertices);
    }
    let are_groups: Vec<bool> = parts.iter().map(|part| part.is_group).collect();
    let mut objects: Vec<Part<'a>> = Vec::new();
    let mut latest = BTreeMap::<String, Opened<'a>>::new();
    let mut enclosing = String::new();
    let mut enclosing_number = 0;
    let mut doubts = Vec::new();
    for (number, mut part) in parts.into_iter().enumerate() {
        if part.is_group && is_marked(&enclosing) {
            objects[enclosing_number]
                .elements
                .append(&mut part.elements);
            continue;
        } else if !part.is_group && part.line.is_some() {
            enclosing.clone_from(&part.name);
            enclosing_number = objects.len();
        } else if part.name.is_empty() {
            part.name.clone_from(&enclosing);
        }
        if part.line.is_none() || !is_marked(&part.name) {
            objects.push(part);
            continue;
        }
        if let Some(stem) = &stems[number]
            && part.is_group
            && shares_stem(&stems, number)
        {
            part.name.clone_from(stem);
        }
        let opened = Opened::new(file, &part, objects.len(), enclosing_number);
        if let Some(earlier) = latest
            .get_mut(&part.name)
            .filter(|earlier| earlier.goes_on_in(&opened))
        {
            if !part.is_group {
                enclosing_number = earlier.number;
            }
            objects[earlier.number].elements.append(&mut part.elements);
            earlier.grow(opened);
            continue;
        }
        latest.insert(part.name.clone(), opened);
        let has_mesh_name = has_object_groups && !part.is_group;
        let mut inner =
            (number + 1..stems.len()).take_while(|&next| has_mesh_name && are_groups[next]);
        let cut = mesh_names::object_name(
            &part.name,
            has_mesh_name,
            inner.find_map(|next| stems[next].as_deref()),
        );
        if cut.is_guess {
            doubts.push((
                part.line.unwrap_or(""),
                part.name.clone(),
                cut.name.to_owned(),
            ));
        }
        part.name = cut.name.to_owned();
        objects.push(part);
    }
    if let Some((line, group, object)) = doubts.first() {
        let cause = format!(
            "group `{group}` is taken for object `{object}` and the name of its mesh, which is a guess in {} of the \
             groups: export without object groups",
            doubts.len()
        );
        file.warn(source, line, &cause);
    }
    objects
}

/// For each part that is a group named `STEM_MATERIAL`, that stem.
fn material_stems(parts: &[Part<'_>]) -> Vec<Option<String>> {
    let stem = |part: &Part<'_>| {
        let stem = part.name.strip_suffix(part.material)?.strip_suffix('_')?;
        (part.is_group && !part.material.is_empty()).then(|| stem.to_owned())
    };
    parts.iter().map(stem).collect()
}

/// Whether the part with this number has the stem of a neighbour. One alone may be a mark, as in `pop_floor_mud`.
fn shares_stem(stems: &[Option<String>], number: usize) -> bool {
    [number.wrapping_sub(1), number + 1]
        .iter()
        .any(|&other| stems.get(other) == Some(&stems[number]))
}

/// What is known of the latest object with some name.
struct Opened<'a> {
    /// Its place among the objects, and that of the `o` that it lies in.
    number: usize,
    enclosing: usize,
    is_group: bool,
    /// The material and the number of elements that it was opened with.
    material: &'a str,
    elements: usize,
    places: BTreeSet<i64>,
    low: Vec3,
    high: Vec3,
}

impl<'a> Opened<'a> {
    fn new(file: &Statements<'a>, part: &Part<'a>, number: usize, enclosing: usize) -> Self {
        let places: BTreeSet<i64> = part
            .elements
            .iter()
            .flat_map(|element| &element.places)
            .copied()
            .collect();
        let vertices = || {
            places
                .iter()
                .filter_map(|&place| file.vertex(place))
                .map(|vertex| vertex.0)
        };
        Self {
            number,
            enclosing,
            is_group: part.is_group,
            material: part.material,
            elements: part.elements.len(),
            low: vertices().fold(Vec3::MAX, Vec3::min),
            high: vertices().fold(Vec3::MIN, Vec3::max),
            places,
        }
    }

    /// Whether a `later` part of the same name is more of this object, and not another instance.
    fn goes_on_in(&self, later: &Self) -> bool {
        let touches = (self.low - TOUCH).cmple(later.high).all()
            && (later.low - TOUCH).cmple(self.high).all();
        let is_alike = self.material == later.material && self.elements == later.elements;
        if later.places.iter().any(|place| self.places.contains(place)) {
            true
        } else if later.is_group {
            self.enclosing == later.enclosing && (touches || !is_alike)
        } else {
            (self.is_group && self.places.is_empty())
                || (touches && self.material != later.material)
        }
    }

    fn grow(&mut self, later: Self) {
        self.low = self.low.min(later.low);
        self.high = self.high.max(later.high);
        self.places.extend(later.places);
    }
}
