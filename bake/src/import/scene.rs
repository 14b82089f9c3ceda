//! From the objects of one file to its meshes and markers.

use std::collections::BTreeMap;

use populace_core::MarkerKind;

use super::names::{Name, split_copy};
use super::object::Object;
use crate::{Geometry, Mesh};

/// Makes the geometry of `objects`. `refusal` makes the error for the one with some number, from a cause.
pub(super) fn assemble<E>(
    mut objects: Vec<Object>,
    refusal: impl Fn(usize, String) -> E,
) -> Result<Geometry, E> {
    let is_proxy = join_proxies(&mut objects);
    let mut geometry = Geometry::default();
    let mut copies = BTreeMap::<(String, String), usize>::new();
    for (number, mut object) in objects.into_iter().enumerate() {
        let marker = object.marks.marker.take();
        let mut surface = object.marks.surface.clone();
        // A marker's own mesh only shows where that is, unless it is a station's, which is furniture.
        let is_solid = marker
            .as_ref()
            .is_none_or(|marker| marker.kind == MarkerKind::Station);
        surface.unwalkable |= marker.is_some() && surface.property.is_empty();
        if let Some(mut marker) = marker
            && !surface.ignored
            && !is_proxy[number]
        {
            object
                .place(&mut marker)
                .map_err(|cause| refusal(number, cause))?;
            // Instances share a name. Two objects that differ in name but share a `pop_key` stay an error.
            let earlier = copies
                .entry((object.name.clone(), marker.key.clone()))
                .or_default();
            if *earlier > 0 {
                marker.key += &format!("#{earlier}");
            }
            *earlier += 1;
            geometry.markers.push(marker);
        }
        if is_solid && !object.shape.triangles.is_empty() {
            geometry.meshes.push(Mesh {
                surface,
                ..Mesh::new(object.name, object.shape.vertices, object.shape.triangles)
            });
        }
    }
    Ok(geometry)
}

/// Gives each collision mesh and level of detail the marks of its owner. Returns, for each object, whether it is a proxy
/// whose owner makes the marker.
fn join_proxies(objects: &mut [Object]) -> Vec<bool> {
    let names: Vec<Name> = objects
        .iter()
        .map(|object| Name::read(&object.name))
        .collect();
    let kept = (0..objects.len()).filter(|&number| !objects[number].marks.surface.ignored);
    let (owners, proxies): (Vec<_>, Vec<_>) =
        kept.partition(|&number| names[number].owners.is_empty());
    let owners: BTreeMap<&str, usize> = owners
        .into_iter()
        .rev()
        .map(|number| (&*names[number].bare, number))
        .collect();
    // Where no owner has a marker, the first proxy that has one stands for the rest.
    let mut stand_ins = BTreeMap::<&str, usize>::new();
    let mut is_joined = vec![false; objects.len()];
    for proxy in proxies {
        let exact = names[proxy].owners.iter().map(String::as_str);
        let owner = exact
            .clone()
            .chain(exact.map(|name| split_copy(name).0))
            .find_map(|name| owners.get(name));
        if let Some(&owner) = owner {
            let marks = objects[owner].marks.clone();
            is_joined[proxy] = marks.marker.is_some();
            objects[proxy].marks.inherit(marks);
        }
        if !is_joined[proxy] && objects[proxy].marks.marker.is_some() {
            let first = *stand_ins.entry(&names[proxy].bare).or_insert(proxy);
            is_joined[proxy] = objects[first].name != objects[proxy].name;
        }
    }
    is_joined
}
