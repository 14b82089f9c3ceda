//! The statements of an OBJ file, sorted under the `o` and `g` lines that they follow.

use std::collections::BTreeMap;
use std::iter::Peekable;

use glam::Vec3;
use populace_core::{Problem, Source};

/// Statements that say nothing of the shape of a level: materials, normals, and the details of free-form shapes.
const HARMLESS: [&str; 31] = [
    "vt",
    "vn",
    "vp",
    "vc",
    "mtllib",
    "maplib",
    "usemap",
    "mg",
    "lod",
    "bevel",
    "c_interp",
    "d_interp",
    "shadow_obj",
    "trace_obj",
    "ctech",
    "stech",
    "cstype",
    "deg",
    "bmat",
    "step",
    "parm",
    "trim",
    "hole",
    "scrv",
    "sp",
    "end",
    "con",
    "curv",
    "curv2",
    "cdc",
    "res",
];
/// Statements that make a free-form surface.
const FREE_FORM: [&str; 4] = ["surf", "bsp", "bzp", "cdp"];
/// A line that begins with one of these never continues the one before, whose `\` is then the end of a path.
const OPENERS: [&str; 7] = ["v", "f", "l", "p", "o", "g", "usemtl"];
/// The most kinds of statement that are warned of.
const MOST_WARNINGS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ElementKind {
    Face,
    Line,
    Points,
}

pub(super) struct Element<'a> {
    pub(super) line: &'a str,
    pub(super) kind: ElementKind,
    /// Among all the vertices of the file. They are not checked yet.
    pub(super) places: Vec<i64>,
}

/// The elements under one `o` or `g` line.
#[derive(Default)]
pub(super) struct Part<'a> {
    /// The line that names it, if any does.
    pub(super) line: Option<&'a str>,
    pub(super) name: String,
    /// Whether that line is a `g`.
    pub(super) is_group: bool,
    /// Whether a vertex follows that line at once.
    pub(super) leads_vertices: bool,
    /// The material of its first element.
    pub(super) material: &'a str,
    pub(super) elements: Vec<Element<'a>>,
}

#[derive(Default)]
pub(super) struct Statements<'a> {
    /// Each with its line.
    pub(super) vertices: Vec<(Vec3, &'a str)>,
    /// The first holds what comes before any name.
    pub(super) parts: Vec<Part<'a>>,
    /// Whether a smoothing group is given by number, as Blender gives one for each object with faces.
    pub(super) has_smoothing: bool,
    pub(super) warnings: Vec<String>,
}

impl<'a> Statements<'a> {
    pub(super) fn read(source: &'a Source) -> Result<Self, Problem> {
        let mut file = Self::default();
        let mut part = Part {
            name: source.name().into(),
            ..Part::default()
        };
        let mut material = "";
        let mut is_after_name = false;
        let mut unread = BTreeMap::<&str, (&str, usize)>::new();
        let mut lines = source
            .text()
            .lines()
            .map(without_comment)
            .filter(|line| !line.is_empty())
            .peekable();
        while let Some(line) = lines.next() {
            let pieces = continued(line, &mut lines);
            let words: Vec<&str> = pieces
                .iter()
                .flat_map(|piece| piece.split_ascii_whitespace())
                .collect();
            match words[..] {
                ["v", ref numbers @ ..] => {
                    file.vertices.push((vertex(source, line, numbers)?, line));
                    part.leads_vertices |= is_after_name;
                }
                [kind @ ("f" | "l" | "p"), ref corners @ ..] => {
                    if part.elements.is_empty() {
                        part.material = material;
                    }
                    part.elements
                        .push(file.element(source, line, kind, corners)?);
                }
                [kind @ ("o" | "g"), ..] => {
                    let name = pieces.join(" ").trim()[kind.len()..].trim().to_owned();
                    let next = Part {
                        line: Some(line),
                        name,
                        is_group: kind == "g",
                        ..Part::default()
                    };
                    file.parts.push(std::mem::replace(&mut part, next));
                }
                ["usemtl", ref name @ ..] => material = name.first().copied().unwrap_or(""),
                ["s", ref group @ ..] => file.has_smoothing |= group != ["off"],
                [word, ..] if HARMLESS.contains(&word) => {}
                [word, ..] if is_keyword(word) => unread.entry(word).or_insert((line, 0)).1 += 1,
                [word, ..] => {
                    return Err(source.problem_in(
                        word,
                        format!("expected `v` or `f` and then spaces, found `{word}`"),
                    ));
                }
                [] => {}
            }
            is_after_name = words.first() == Some(&"g");
        }
        file.parts.push(part);
        for (word, (line, count)) in unread.into_iter().take(MOST_WARNINGS) {
            let cause = if FREE_FORM.contains(&word) {
                format!(
                    "free-form surfaces are left out, and there are {count} (`{word}`): export them as meshes"
                )
            } else {
                format!("`{word}` statements are left out, and there are {count}")
            };
            file.warn(source, line, &cause);
        }
        Ok(file)
    }

    pub(super) fn warn(&mut self, source: &Source, line: &str, cause: &str) {
        self.warnings.push(format!(
            "{}:{}: {cause}",
            source.name(),
            source.problem_in(line, "").line()
        ));
    }

    /// The vertex at `place`, with its line.
    pub(super) fn vertex(&self, place: i64) -> Option<&(Vec3, &'a str)> {
        self.vertices.get(usize::try_from(place).ok()?)
    }

    fn element(
        &self,
        source: &Source,
        line: &'a str,
        kind: &str,
        corners: &[&str],
    ) -> Result<Element<'a>, Problem> {
        let place = |word: &&str| match word.split('/').next().unwrap_or("").parse::<i64>() {
            Ok(back @ ..=-1) => Ok((self.vertices.len() as i64).saturating_add(back)),
            Ok(number @ 1..) => Ok(number - 1),
            _ => Err(source.problem_in(
                word,
                format!("expected the number of a vertex, counted from 1, found `{word}`"),
            )),
        };
        let kind = match kind {
            "f" if corners.len() < 3 => {
                return Err(source.problem_in(line, "a face needs three vertices"));
            }
            "f" => ElementKind::Face,
            "l" => ElementKind::Line,
            _ => ElementKind::Points,
        };
        Ok(Element {
            line,
            kind,
            places: corners.iter().map(place).collect::<Result<_, _>>()?,
        })
    }
}

/// The pieces of the statement that begins with `line`. It goes on to the next of the `lines` after each `\`.
fn continued<'a>(
    line: &'a str,
    lines: &mut Peekable<impl Iterator<Item = &'a str>>,
) -> Vec<&'a str> {
    let mut pieces = Vec::new();
    let mut next = Some(line);
    while let Some(line) = next {
        pieces.push(line.strip_suffix('\\').unwrap_or(line).trim_end());
        next = lines.next_if(|next| line.ends_with('\\') && !OPENERS.contains(&keyword(next)));
    }
    pieces
}

fn vertex(source: &Source, line: &str, numbers: &[&str]) -> Result<Vec3, Problem> {
    let number = |word: &&str| {
        let value = word.parse::<f32>().ok().filter(|number| number.is_finite());
        value.ok_or_else(|| {
            source.problem_in(word, format!("expected a finite number, found `{word}`"))
        })
    };
    let axes = numbers
        .iter()
        .take(3)
        .map(number)
        .collect::<Result<Vec<_>, _>>()?;
    let axes: [f32; 3] = axes
        .try_into()
        .map_err(|_| source.problem_in(line, "a vertex needs three numbers"))?;
    Ok(axes.into())
}

fn keyword(line: &str) -> &str {
    line.split_ascii_whitespace().next().unwrap_or("")
}

/// A name may have a `#` in it, as in `Roof #2`.
fn without_comment(line: &str) -> &str {
    let is_name = matches!(keyword(line), "o" | "g");
    let (before, _) = line
        .split_once(if is_name { " # " } else { "#" })
        .unwrap_or((line, ""));
    before.trim_matches(|c: char| c.is_whitespace() || c == '\0' || c == '\x1a')
}

/// Whether `word` could begin some statement, and is no slip for a vertex or a face.
fn is_keyword(word: &str) -> bool {
    word.bytes()
        .all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
        && !["V", "F"].contains(&word)
}
