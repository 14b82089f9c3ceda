//! What the name and the custom properties of an object say that it is.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};
use populace_core::{Marker, MarkerKind, flat_direction, unknown};
use serde_json::Value;

use crate::{Geometry, Mesh, Surface};

pub(super) const SURFACES: [&str; 5] = ["ignore", "unwalkable", "see_through", "shoot_through", "floor"];
const PROPERTIES: [&str; 5] = ["pop", "pop_key", "pop_what", "pop_count", "pop_one_way"];

/// Custom properties.
pub(super) type Extras = BTreeMap<String, Value>;

/// What an object is marked as.
pub(super) struct Marks {
    pub(super) surface: Surface,
    /// With no place yet.
    pub(super) marker: Option<Marker>,
}

impl Marks {
    /// Reads each `pop_WORD` in `name`, and the properties. An object has the `surface` of its parent to begin with.
    pub(super) fn read(name: &str, extras: &Extras, surface: &Surface) -> Result<Self, String> {
        let mut marks = Self { surface: surface.clone(), marker: None };
        if let Some(key) = extras.keys().find(|key| key.starts_with("pop_") && !PROPERTIES.contains(&key.as_str())) {
            return Err(unknown("property", key, PROPERTIES));
        }
        let text =
            |key: &str| extras.get(key).map(|value| value.as_str().ok_or(format!("`{key}` must be text"))).transpose();
        // Blender puts `.001` after the name of a copy, and its OBJ exporter turns spaces into `_`.
        let starts = name.match_indices("pop_").filter(|&(at, _)| !name[..at].ends_with(char::is_alphanumeric));
        let in_name = starts.map(|(at, _)| {
            name[at + 4..].split([' ', '.']).next().and_then(|word| word.split("_pop_").next()).unwrap_or("")
        });
        for word in in_name.chain(text("pop")?.unwrap_or("").split([' ', ',']).filter(|word| !word.is_empty())) {
            marks.add(name, word)?;
        }
        let Some(marker) = &mut marks.marker else {
            let stray = PROPERTIES[1..].iter().find(|&&key| extras.contains_key(key));
            return stray.map_or(Ok(marks), |key| Err(format!("it has `{key}`, but is no marker: give it `pop` too")));
        };
        text("pop_key")?.into_iter().for_each(|key| marker.key = key.into());
        text("pop_what")?.into_iter().for_each(|what| marker.what = what.into());
        if let Some(count) = extras.get("pop_count") {
            let whole = count.as_f64().filter(|count| count.fract() == 0.0 && (0.0..=1e6).contains(count));
            marker.count = whole.ok_or("`pop_count` must be a whole number up to a million")? as u32;
        }
        if let Some(flag) = extras.get("pop_one_way") {
            marker.one_way = flag
                .as_bool()
                .or(flag.as_f64().map(|number| number != 0.0))
                .ok_or("`pop_one_way` must be true or false")?;
        }
        Ok(marks)
    }

    /// Takes a word such as `unwalkable`, `bed` or `spawner_guard`.
    fn add(&mut self, name: &str, word: &str) -> Result<(), String> {
        let rest = |head: &str| {
            word.strip_prefix(head).and_then(|rest| rest.strip_prefix('_').or(rest.is_empty().then_some("")))
        };
        let kinds = MarkerKind::ALL.iter().find_map(|&kind| Some((kind, rest(kind.name())?)));
        match kinds.or(rest("bed").map(|_| (MarkerKind::Station, "bed"))) {
            Some(_) if self.marker.is_some() => Err("it is marked as two things".into()),
            Some((kind, what)) => {
                self.marker = Some(Marker::new(name, kind, what, [0.0; 3]));
                Ok(())
            }
            None if set_surface(&mut self.surface, word) => Ok(()),
            None => Err(unknown(
                "mark",
                word,
                MarkerKind::ALL.iter().map(|kind| kind.name()).chain(SURFACES).chain(["bed"]),
            )),
        }
    }
}

/// Changes `surface` as `word` says. Returns false if it says nothing of surfaces.
pub(super) fn set_surface(surface: &mut Surface, word: &str) -> bool {
    let is = |head: &&str| word.strip_prefix(head).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'));
    match (SURFACES.into_iter().find(is), word.strip_prefix("floor_")) {
        (Some("ignore"), _) => surface.ignored = true,
        (Some("unwalkable"), _) => surface.unwalkable = true,
        (Some("see_through"), _) => surface.see_through = true,
        (Some("shoot_through"), _) => surface.shoot_through = true,
        (_, Some(property)) if !property.is_empty() => surface.property = property.into(),
        _ => return false,
    }
    true
}

/// One object of a file.
pub(super) struct Object {
    pub(super) marks: Marks,
    /// From its own space to metres with Y up.
    pub(super) transform: Affine3A,
    /// In its own space. Loose vertices and lines count too.
    pub(super) mesh: Mesh,
    /// Whether the origin of its own space is the designer's, and not just that of the file.
    pub(super) has_origin: bool,
    /// Where its children are, in metres, in the order of their names.
    pub(super) children: Vec<Vec3>,
}

impl Object {
    /// Adds it to `geometry`. A marker's own mesh only shows where that is, unless it is a station's, which
    /// is furniture.
    pub(super) fn add_to(self, geometry: &mut Geometry) -> Result<(), String> {
        let Self { marks: Marks { mut surface, marker }, transform, mut mesh, has_origin, children } = self;
        let own: Vec<Vec3> = mesh.vertices.iter().map(|&vertex| vertex.into()).collect();
        mesh.vertices = own.iter().map(|&vertex| transform.transform_point3(vertex).into()).collect();
        if transform.matrix3.determinant() < 0.0 {
            mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        let is_solid = marker.as_ref().is_none_or(|marker| marker.kind == MarkerKind::Station);
        surface.unwalkable |= marker.is_some() && surface.property.is_empty();
        if let Some(mut marker) = marker.filter(|_| !surface.ignored) {
            let is_box = matches!(marker.kind, MarkerKind::Volume | MarkerKind::Door);
            // An empty stands for the cube that Blender draws for it.
            let cube = (0..8).map(|corner| {
                transform.transform_point3(Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 })))
            });
            let vertices: Vec<Vec3> = mesh.vertices.iter().map(|&vertex| vertex.into()).collect();
            let shape: Vec<Vec3> = if own.is_empty() { cube.collect() } else { vertices.clone() };
            // An object faces along its own Z, which is -Y in Blender: the side that its front view shows.
            let mut facing = [Vec3::Z, Vec3::NEG_Y]
                .into_iter()
                .find_map(|axis| flat_direction(transform.transform_vector3(axis)))
                .unwrap_or(Vec3::Z);
            let span = |axis: Vec3| {
                shape.iter().fold([f32::MAX, f32::MIN], |[low, high], point| {
                    [low.min(point.dot(axis)), high.max(point.dot(axis))]
                })
            };
            let length = |axis: Vec3| span(axis)[1] - span(axis)[0];
            if marker.kind == MarkerKind::Door {
                // It is passed through where it is thinnest.
                let sides = mesh.triangles.iter().filter_map(|triangle| {
                    flat_direction(vertices[triangle[1] as usize] - vertices[triangle[0] as usize])
                });
                let axes = [facing].into_iter().chain(sides.take(64)).flat_map(|axis| [axis, axis.cross(Vec3::Y)]);
                facing = axes.fold(facing, |best, axis| if length(axis) < length(best) - 1e-3 { axis } else { best });
            }
            let axes = [facing, Vec3::Y, facing.cross(Vec3::Y)];
            let base = axes[0] * span(axes[0])[0].midpoint(span(axes[0])[1])
                + Vec3::Y * span(Vec3::Y)[0]
                + axes[2] * span(axes[2])[0].midpoint(span(axes[2])[1]);
            let mut position = if is_box || !has_origin { base } else { transform.translation.into() };
            let mut points = children;
            if points.is_empty()
                && matches!(marker.kind, MarkerKind::Patrol | MarkerKind::Jump)
                && mesh.triangles.is_empty()
            {
                points = vertices;
                if let (MarkerKind::Jump, [first, .., last]) = (marker.kind, &points[..]) {
                    (position, points) = (*first, vec![*last]);
                }
            }
            (marker.position, marker.facing) = (position.into(), facing.into());
            (marker.size, marker.points) =
                (if is_box { axes.map(length) } else { [0.0; 3] }, points.into_iter().map(Into::into).collect());
            marker.fault().map_or(Ok(()), Err)?;
            geometry.markers.push(marker);
        }
        geometry.meshes.extend((is_solid && !mesh.triangles.is_empty()).then_some(Mesh { surface, ..mesh }));
        Ok(())
    }
}
