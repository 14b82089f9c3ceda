//! Markers and surfaces in TOML, for meshes whose names cannot say it.

use std::collections::BTreeMap;

use populace_core::{Marker, MarkerKind, Problem, Source, check_position, flat_direction, unknown};
use serde::Deserialize;
use toml::Spanned;

use super::marks::{SURFACES, set_surface};
use crate::Geometry;

/// Three numbers. An array would pass over a fourth.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<f32>")]
struct Triple([f32; 3]);

impl TryFrom<Vec<f32>> for Triple {
    type Error = String;

    fn try_from(numbers: Vec<f32>) -> Result<Self, String> {
        let numbers = numbers.try_into().map_err(|_| "expected three numbers")?;
        check_position(numbers)
            .map(|_| Self(numbers))
            .map_err(|fault| fault.to_string())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    meshes: BTreeMap<Spanned<String>, Vec<Spanned<String>>>,
    #[serde(default)]
    marker: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    key: Spanned<String>,
    kind: MarkerKind,
    #[serde(default)]
    what: String,
    at: Option<Triple>,
    facing: Option<Spanned<Triple>>,
    size: Option<Triple>,
    #[serde(default)]
    points: Vec<Triple>,
    count: Option<u16>,
    #[serde(default)]
    one_way: bool,
}

/// Adds the markers of a TOML file to `geometry`, and marks its meshes. After an error, `geometry` is as it was.
pub fn read_markers(source: &Source, geometry: &mut Geometry) -> Result<(), Problem> {
    let file: File = toml::from_str(source.text())
        .map_err(|error| source.problem(error.span().unwrap_or(0..0), error.message()))?;
    let mut surfaces: Vec<_> = geometry
        .meshes
        .iter()
        .map(|mesh| mesh.surface.clone())
        .collect();
    let mut markers = geometry.markers.clone();
    for (pattern, words) in &file.meshes {
        let names = || geometry.meshes.iter().map(|mesh| mesh.name.as_str());
        let fits = |name: &str| {
            pattern
                .get_ref()
                .strip_suffix('*')
                .map_or(name == pattern.get_ref(), |start| name.starts_with(start))
        };
        if !names().any(fits) {
            return Err(source.problem(pattern.span(), unknown("mesh", pattern.get_ref(), names())));
        }
        for (_, surface) in names().zip(&mut surfaces).filter(|(name, _)| fits(name)) {
            if let Some(word) = words
                .iter()
                .find(|word| !set_surface(surface, word.get_ref()))
            {
                return Err(source.problem(word.span(), unknown("mark", word.get_ref(), SURFACES)));
            }
        }
    }
    for Entry {
        key,
        kind,
        what,
        at,
        facing,
        size,
        points,
        count,
        one_way,
    } in file.marker
    {
        let problem = |cause: &str| {
            source.problem(key.span(), format!("marker `{}`: {cause}", key.get_ref()))
        };
        let position = match (at, points.first()) {
            (Some(at), _) => at,
            (None, Some(&first)) if kind == MarkerKind::Patrol => first,
            (None, _) => return Err(problem("it needs `at`")),
        };
        let mut marker = Marker::new(key.get_ref(), kind, what, position.0);
        if let Some(facing) = facing {
            let unit = flat_direction(facing.get_ref().0.into());
            marker.facing = unit
                .ok_or_else(|| {
                    source.problem(facing.span(), "a facing needs a direction on the ground")
                })?
                .into();
        }
        marker.size = size.map_or([0.0; 3], |size| size.0);
        marker.points = points.into_iter().map(|point| point.0).collect();
        marker.count = count.map_or(1, u32::from);
        marker.one_way = one_way;
        let is_taken = markers.iter().any(|other| other.key == marker.key);
        marker
            .fault()
            .or(is_taken.then_some("another has the same key"))
            .map_or(Ok(()), |cause| Err(problem(cause)))?;
        markers.push(marker);
    }
    geometry
        .meshes
        .iter_mut()
        .zip(surfaces)
        .for_each(|(mesh, surface)| mesh.surface = surface);
    geometry.markers = markers;
    Ok(())
}
