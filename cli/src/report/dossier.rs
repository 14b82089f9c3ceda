//! What one NPC thought: its notes and its drawing over time, and its position queries.

use std::collections::BTreeMap;

use populace::{
    Candidate, DrawCategory, DrawFilter, DrawnLine, Name, ObjectId, PositionQuery, ShapeKind,
    Terms, Topic, World,
};
use populace_sandbox::Error;
use serde_json::{Value, json};

use super::page::{colour, parts, short};
use super::scenery::drawn;

/// Frames from the answer to a query until its claim is sure to be settled.
const SETTLING: u8 = 4;

/// A position query that has been answered.
pub(crate) struct Answer {
    pub(crate) time: i32,
    pub(crate) preset: String,
    pub(crate) candidates: Vec<Candidate>,
    /// The place in those of the one that the NPC got.
    pub(crate) taken: Option<usize>,
    waited: u8,
}

impl Answer {
    /// The one that `object` got in the last frame, with every candidate.
    pub(crate) fn of(world: &World, object: ObjectId, time: i32) -> Option<Self> {
        let candidates = world
            .query_positions(&PositionQuery::of(Name::default(), object))
            .ok()?;
        let preset = world.content().text(candidates.first()?.preset).into();
        Some(Self {
            time,
            preset,
            candidates,
            taken: None,
            waited: 0,
        })
    }

    /// Takes in one more frame. Returns whether it is known by now which candidate the NPC got.
    pub(crate) fn settle(&mut self, world: &World, object: ObjectId) -> bool {
        self.waited = self.waited.saturating_add(1);
        if self.waited == SETTLING {
            let held = drawn(world, &DrawFilter::new(&[DrawCategory::Covers]).of(object))
                .unwrap_or_default()
                .shapes;
            self.taken = self.candidates.iter().position(|it| {
                held.iter()
                    .any(|ball| ball.position == it.position.position)
            });
        }
        self.waited >= SETTLING
    }

    fn packed(&self) -> String {
        let rows = self.candidates.iter().map(
            |Candidate {
                 position,
                 terms,
                 dropped,
                 ..
             }| {
                let terms = named_terms(terms).map(|term| (term.1 * 10.0).round() as i32);
                [
                    &parts(position.position)[..],
                    &[position.height as i32, *dropped as i32],
                    &terms,
                ]
                .concat()
            },
        );
        json!([
            self.time,
            self.preset,
            self.taken.map_or(-1, |taken| taken as i64),
            rows.collect::<Vec<_>>()
        ])
        .to_string()
    }
}

pub(crate) fn named_terms(
    &Terms {
        range,
        travel,
        protection,
        flank,
        volumes,
        corner,
        path,
        own,
        ..
    }: &Terms,
) -> [(&'static str, f32); 8] {
    [
        ("range", range),
        ("travel", travel),
        ("protection", protection),
        ("flank", flank),
        ("volumes", volumes),
        ("corner", corner),
        ("path", path),
        ("own", own),
    ]
}

/// Two lists of JSON, without their brackets.
#[derive(Default)]
pub(super) struct Dossier {
    minds: String,
    queries: String,
    /// The lines of the last mind.
    last: Vec<String>,
}

fn append(list: &mut String, item: &str) -> usize {
    list.extend([if list.is_empty() { "" } else { "," }, item]);
    item.len()
}

impl Dossier {
    /// Notes the mind of `object`, as what differs from the last. Returns the bytes that this took.
    pub(super) fn take_mind(
        &mut self,
        world: &World,
        object: ObjectId,
        time: i32,
    ) -> Result<usize, Error> {
        // The first note says where it is, which the page knows better.
        let notes = world
            .notes(object)
            .into_iter()
            .flatten()
            .skip(1)
            .filter(|note| note.topic != Topic::History);
        let lines = notes.map(|note| {
            let marks = [note.topic as u32, note.verdict as u32, note.depth.min(40)]
                .map(|mark| char::from(48 + mark as u8));
            let value = if note.topic == Topic::Option {
                short(note.value)
            } else {
                0.0
            };
            format!("{}{value} {}", String::from_iter(marks), note.text)
        });
        let lines: Vec<_> = lines
            .chain(strokes(world, object)?.iter().map(Value::to_string))
            .collect();
        if lines == self.last {
            return Ok(0);
        }
        let places: BTreeMap<_, _> = self
            .last
            .iter()
            .enumerate()
            .rev()
            .map(|(place, line)| (line, place))
            .collect();
        let mut edits = vec![json!(time)];
        let mut next = 0;
        while let Some(line) = lines.get(next) {
            let run = places.get(line).map(|&start| {
                [
                    start,
                    self.last[start..]
                        .iter()
                        .zip(&lines[next..])
                        .take_while(|pair| pair.0 == pair.1)
                        .count(),
                ]
            });
            edits.push(run.map_or_else(|| json!(line), |run| json!(run)));
            next += run.map_or(1, |run| run[1]);
        }
        self.last = lines;
        Ok(append(&mut self.minds, &Value::from(edits).to_string()))
    }

    /// Likewise for a query.
    pub(super) fn take_answer(&mut self, answer: &Answer) -> usize {
        append(&mut self.queries, &answer.packed())
    }

    pub(super) fn packed(&self) -> String {
        format!(
            "{{\"minds\":[{}],\"queries\":[{}]}}",
            self.minds, self.queries
        )
    }
}

/// Its drawing. Lines are lists of X and Z. Cones, and lines that start at it, leave out its position, so that they
/// follow it on the map.
fn strokes(world: &World, object: ObjectId) -> Result<Vec<Value>, Error> {
    let wanted = [
        DrawCategory::Routes,
        DrawCategory::Cones,
        DrawCategory::Contacts,
        DrawCategory::Covers,
        DrawCategory::Volumes,
    ];
    let drawing = drawn(world, &DrawFilter::new(&wanted).of(object))?;
    let here = world.object(object).map(|it| it.position);
    let stroke = |kind: &str, tint, numbers: &[f32]| {
        let numbers = numbers
            .iter()
            .map(|&number| json!((f64::from(number) * 10.0).round() / 10.0));
        [json!(kind), json!(colour(tint))]
            .into_iter()
            .chain(numbers)
            .collect::<Value>()
    };
    let mut paths = Vec::<(&str, _, Vec<f32>)>::new();
    for DrawnLine {
        colour, from, to, ..
    } in drawing.lines.iter().copied()
    {
        match paths.last_mut() {
            Some((_, tint, points)) if *tint == colour && points.ends_with(&[from[0], from[2]]) => {
                points.extend([to[0], to[2]])
            }
            _ if here.map(parts) == Some(parts(from)) => {
                paths.push(("ray", colour, vec![to[0], to[2]]))
            }
            _ => paths.push(("line", colour, vec![from[0], from[2], to[0], to[2]])),
        }
    }
    let lines = paths
        .iter()
        .map(|(kind, tint, points)| stroke(kind, *tint, points));
    let shapes = drawing.shapes.iter().map(|shape| match shape.kind {
        ShapeKind::Sector => stroke(
            "cone",
            shape.colour,
            &[shape.size[0], shape.angle.to_radians()],
        ),
        _ => stroke(
            "ball",
            shape.colour,
            &[&shape.position[..], &shape.size[..1]].concat(),
        ),
    });
    let labels = drawing.labels.iter().map(|label| {
        stroke(
            &format!(" {}", drawing.text_of(label)),
            label.colour,
            &label.position,
        )
    });
    Ok(lines.chain(shapes).chain(labels).collect())
}
