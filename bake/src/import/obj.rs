//! Wavefront OBJ. It is read here, and not by a crate, so that an error has its line and a concave face its shape.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};
use populace_core::{Problem, Source, WORLD_RADIUS, sides};

use super::marks::{Extras, Marks, Object};
use crate::{Geometry, Mesh, Surface};

/// The faces and lines under one name.
struct Part<'a> {
    /// The line that names it, if any does.
    line: Option<&'a str>,
    name: String,
    /// Each with its line, as places among all vertices, and whether it is a face.
    elements: Vec<(&'a str, Vec<i64>, bool)>,
}

/// A name may have a `#` in it, as in `Roof #2`.
fn without_comment(line: &str) -> &str {
    let is_name = matches!(line.split_ascii_whitespace().next(), Some("o" | "g"));
    let (before, _) = line.split_once(if is_name { " # " } else { "#" }).unwrap_or((line, ""));
    before.trim_matches(|c: char| c.is_whitespace() || c == '\0' || c == '\x1a')
}

/// Whether `word` could begin one of the statements that say nothing of a level, and is no slip for one that does.
fn is_other_keyword(word: &str) -> bool {
    let is_word = word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    word == "curv2" || is_word && !["V", "F"].contains(&word)
}

/// Reads the objects of an OBJ file, and moves them by `transform`.
pub fn read_obj(source: &Source, transform: Affine3A) -> Result<Geometry, Problem> {
    let (mut vertices, mut object) = (Vec::<(Vec3, &str)>::new(), "");
    let mut parts = vec![Part { line: None, name: source.name().into(), elements: Vec::new() }];
    let mut lines = source.text().lines().filter(|line| !line.is_empty()).map(without_comment);
    while let Some(line) = lines.next() {
        let mut words: Vec<&str> = line.split_ascii_whitespace().collect();
        while words.pop_if(|word| *word == "\\").is_some() {
            words.extend(lines.next().unwrap_or("").split_ascii_whitespace());
        }
        match words[..] {
            ["v", ref numbers @ ..] => {
                let number = |word: &&str| {
                    let value = word.parse::<f32>().ok().filter(|number| number.is_finite());
                    value.ok_or_else(|| source.problem_in(word, format!("expected a finite number, found `{word}`")))
                };
                let axes = numbers.iter().take(3).map(number).collect::<Result<Vec<_>, _>>()?;
                let axes: [f32; 3] =
                    axes.try_into().map_err(|_| source.problem_in(line, "a vertex needs three numbers"))?;
                vertices.push((axes.into(), line));
            }
            [kind @ ("f" | "l" | "p"), ref corners @ ..] => {
                let place = |word: &&str| match word.split('/').next().unwrap_or("").parse::<i64>() {
                    Ok(back @ ..=-1) => Ok((vertices.len() as i64).saturating_add(back)),
                    Ok(number @ 1..) => Ok(number - 1),
                    _ => Err(source
                        .problem_in(word, format!("expected the number of a vertex, counted from 1, found `{word}`"))),
                };
                if kind == "f" && corners.len() < 3 {
                    return Err(source.problem_in(line, "a face needs three vertices"));
                }
                let element = (line, corners.iter().map(place).collect::<Result<_, _>>()?, kind == "f");
                parts.last_mut().expect("there is a part").elements.push(element);
            }
            [kind @ ("o" | "g"), ..] => {
                let name = line[1..].trim();
                object = if kind == "o" { name } else { object };
                // A group within a marked object is a part of that.
                if kind == "o" || !object.contains("pop_") {
                    parts.push(Part {
                        line: Some(line),
                        name: if name.is_empty() { object } else { name }.into(),
                        elements: Vec::new(),
                    });
                }
            }
            [word, ..] if !is_other_keyword(word) => {
                return Err(source.problem_in(word, format!("expected `v` or `f` and then spaces, found `{word}`")));
            }
            _ => {}
        }
    }

    let mut geometry = Geometry::default();
    for Part { line, name, elements } in
        parts.into_iter().filter(|part| !part.elements.is_empty() || part.name.contains("pop_"))
    {
        let problem =
            |cause: String| source.problem_in(line.unwrap_or(&source.text()[..0]), format!("object `{name}`: {cause}"));
        let marks = Marks::read(if line.is_some() { &name } else { "" }, &Extras::new(), &Surface::default())
            .map_err(problem)?;
        if elements.is_empty() && marks.marker.is_some() {
            return Err(problem("in OBJ, a marker needs a face or a line to say where it is".into()));
        }
        let (mut mesh, mut numbers) = (Mesh::new(&name, Vec::new(), Vec::new()), BTreeMap::new());
        for (line, places, is_face) in elements {
            let own = |place: i64| {
                let missing = || {
                    source.problem_in(line, format!("a vertex of this does not exist: the file has {}", vertices.len()))
                };
                let &(vertex, at) =
                    usize::try_from(place).ok().and_then(|place| vertices.get(place)).ok_or_else(missing)?;
                if transform.transform_point3(vertex).abs().max_element() > WORLD_RADIUS && !marks.surface.ignored {
                    return Err(source.problem_in(
                        at,
                        format!(
                            "object `{name}`: {}",
                            crate::advice::stray(place as usize + 1, transform.transform_point3(vertex))
                        ),
                    ));
                }
                Ok(*numbers.entry(place).or_insert_with(|| {
                    mesh.vertices.push(vertex.into());
                    mesh.vertices.len() as u32 - 1
                }))
            };
            let corners = places.into_iter().map(own).collect::<Result<Vec<_>, Problem>>()?;
            if is_face {
                triangulate(&corners, &mut mesh);
            }
        }
        Object { marks, transform, mesh, has_origin: false, children: Vec::new() }
            .add_to(&mut geometry)
            .map_err(problem)?;
    }
    Ok(geometry)
}

/// Adds a face as triangles that keep its winding, though it be concave.
fn triangulate(corners: &[u32], mesh: &mut Mesh) {
    let points: Vec<Vec3> = corners
        .iter()
        .map(|&corner| Vec3::from(mesh.vertices[corner as usize]) - Vec3::from(mesh.vertices[corners[0] as usize]))
        .collect();
    let normal: Vec3 = sides(&points).map(|(a, b)| a.cross(*b)).sum();
    let facing = |[a, b, c]: [usize; 3]| (points[b] - points[a]).cross(points[c] - points[a]).dot(normal);
    let mut triangles: Vec<_> = (2..corners.len()).map(|last| [0, last - 1, last]).collect();
    if triangles.iter().any(|&triangle| facing(triangle) < 0.0) {
        let ((across, up), mut places) = (normal.normalize_or(Vec3::Y).any_orthonormal_pair(), Vec::<u32>::new());
        earcut::Earcut::new().earcut(
            points.iter().map(|point| [point.dot(across), point.dot(up)].map(f64::from)),
            &[],
            &mut places,
        );
        let turned = |[a, b, c]: [usize; 3]| if facing([a, b, c]) < 0.0 { [a, c, b] } else { [a, b, c] };
        triangles = places
            .as_chunks()
            .0
            .iter()
            .map(|triangle: &[u32; 3]| turned(triangle.map(|place| place as usize)))
            .collect();
    }
    mesh.triangles.extend(triangles.into_iter().map(|triangle| triangle.map(|place| corners[place])));
}
