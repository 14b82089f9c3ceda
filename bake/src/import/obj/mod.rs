//! Wavefront OBJ. It is read here, and not by a crate, so that an error has its line and a concave face its shape.

mod groups;
mod mesh_names;
mod statements;

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};
use populace_core::{Problem, Source, WORLD_RADIUS, sides};

use super::marks::{Extras, Marks, is_marked};
use super::object::{Object, Shape};
use super::scene;
use crate::{Geometry, Surface, advice};
use statements::{ElementKind, Part, Statements};

/// Reads the objects of an OBJ file, and moves them by `transform`.
pub fn read_obj(source: &Source, transform: Affine3A) -> Result<Geometry, Problem> {
    let mut file = Statements::read(source)?;
    let mut parts = groups::into_objects(source, &mut file);
    parts.retain(|part| !part.elements.is_empty() || is_marked(&part.name));
    let mut objects = Vec::new();
    for part in &parts {
        let marked_name = if part.line.is_some() { &part.name } else { "" };
        let marks = Marks::read(marked_name, &Extras::new(), &Surface::default())
            .map_err(|cause| problem(source, part, cause))?;
        if part.elements.is_empty() && marks.marker.is_some() {
            let cause = "in OBJ, a marker needs a face or a line to say where it is. Export a curve as a mesh";
            return Err(problem(source, part, cause.into()));
        }
        let checked = (!marks.surface.ignored).then_some(transform);
        let mut shape = Shape::default();
        shape.add(&shape_of(source, &file, part, checked)?, transform);
        let name = part.name.clone();
        objects.push(Object {
            name,
            marks,
            transform,
            shape,
            has_origin: false,
            children: Vec::new(),
        });
    }
    let mut geometry = scene::assemble(objects, |number, cause| {
        problem(source, &parts[number], cause)
    })?;
    geometry.warnings = file.warnings;
    Ok(geometry)
}

fn problem(source: &Source, part: &Part<'_>, cause: String) -> Problem {
    source.problem_in(
        part.line.unwrap_or(&source.text()[..0]),
        format!("object `{}`: {cause}", part.name),
    )
}

/// The shape of a part, in the file's space. Its vertices must be within the world after the `checked` transform.
fn shape_of(
    source: &Source,
    file: &Statements<'_>,
    part: &Part<'_>,
    checked: Option<Affine3A>,
) -> Result<Shape, Problem> {
    let mut shape = Shape::default();
    let mut numbers = BTreeMap::new();
    // The vertices of lines keep the order of the file, which says at which end a line begins.
    let lines = part
        .elements
        .iter()
        .filter(|element| element.kind == ElementKind::Line);
    let mut of_lines: Vec<_> = lines
        .flat_map(|it| it.places.iter().map(|&place| (place, it.line)))
        .collect();
    of_lines.sort_by_key(|&(place, _)| place);
    let of_all = part
        .elements
        .iter()
        .flat_map(|it| it.places.iter().map(|&place| (place, it.line)));
    for (place, line) in of_lines.into_iter().chain(of_all) {
        let Some(&(vertex, at)) = file.vertex(place) else {
            let cause = format!(
                "a vertex of this does not exist: the file has {}",
                file.vertices.len()
            );
            return Err(source.problem_in(line, cause));
        };
        let moved = checked.map_or(Vec3::ZERO, |transform| transform.transform_point3(vertex));
        if moved.abs().max_element() > WORLD_RADIUS {
            let cause = advice::stray(place as usize + 1, moved);
            return Err(source.problem_in(at, format!("object `{}`: {cause}", part.name)));
        }
        numbers.entry(place).or_insert_with(|| {
            shape.vertices.push(vertex.into());
            shape.vertices.len() as u32 - 1
        });
    }
    for element in &part.elements {
        let corners: Vec<u32> = element.places.iter().map(|place| numbers[place]).collect();
        match element.kind {
            ElementKind::Face => triangulate(&corners, &mut shape),
            ElementKind::Line => shape
                .edges
                .extend(corners.windows(2).map(|ends| [ends[0], ends[1]])),
            ElementKind::Points => {}
        }
    }
    Ok(shape)
}

/// Adds a face as triangles that keep its winding, though it be concave.
fn triangulate(corners: &[u32], shape: &mut Shape) {
    let points: Vec<Vec3> = corners
        .iter()
        .map(|&corner| {
            Vec3::from(shape.vertices[corner as usize])
                - Vec3::from(shape.vertices[corners[0] as usize])
        })
        .collect();
    let normal: Vec3 = sides(&points).map(|(a, b)| a.cross(*b)).sum();
    let facing = |[a, b, c]: [usize; 3]| {
        (points[b] - points[a])
            .cross(points[c] - points[a])
            .dot(normal)
    };
    let mut triangles: Vec<_> = (2..corners.len()).map(|last| [0, last - 1, last]).collect();
    if triangles.iter().any(|&triangle| facing(triangle) < 0.0) {
        let (across, up) = normal.normalize_or(Vec3::Y).any_orthonormal_pair();
        let mut places = Vec::<u32>::new();
        earcut::Earcut::new().earcut(
            points
                .iter()
                .map(|point| [point.dot(across), point.dot(up)].map(f64::from)),
            &[],
            &mut places,
        );
        let turned = |[a, b, c]: [usize; 3]| {
            if facing([a, b, c]) < 0.0 {
                [a, c, b]
            } else {
                [a, b, c]
            }
        };
        triangles = places
            .as_chunks()
            .0
            .iter()
            .map(|triangle: &[u32; 3]| turned(triangle.map(|place| place as usize)))
            .collect();
    }
    shape.triangles.extend(
        triangles
            .into_iter()
            .map(|triangle| triangle.map(|place| corners[place])),
    );
}
