//! Places and directions, as a scenario writes them.

use glam::{Vec2, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;

/// X and Z: a place on the map in metres, or a direction. A height may come between them, and is zero otherwise.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<f32>")]
#[schemars(!try_from, with = "Vec<f32>", inline, description = "")]
#[schemars(extend("minItems" = 2, "maxItems" = 3))]
pub(crate) struct Pair(pub(crate) Vec2, f32);

impl Pair {
    pub(crate) fn point(self) -> Vec3 {
        Vec3::new(self.0.x, self.1, self.0.y)
    }
}

/// The first list such as `[12,5, 7]`, which could be a [`Pair`] with a height, or one with a decimal comma.
pub(crate) fn ambiguous_list(text: &str) -> Option<&str> {
    let lines = text
        .lines()
        .map(|line| line.split_once('#').map_or(line, |(before, _)| before));
    let mut lists = lines
        .flat_map(|line| line.split('[').skip(1))
        .filter_map(|rest| Some(rest.split_once(']')?.0));
    lists.find(|list| {
        list.matches(',').count() == 2
            && list.contains(", ")
            && list.bytes().all(|byte| b"0123456789-., ".contains(&byte))
            && list
                .as_bytes()
                .array_windows()
                .any(|[a, b, c]| a.is_ascii_digit() && *b == b',' && c.is_ascii_digit())
    })
}

impl TryFrom<Vec<f32>> for Pair {
    type Error = &'static str;

    fn try_from(numbers: Vec<f32>) -> Result<Self, Self::Error> {
        match numbers[..] {
            _ if !numbers.iter().all(|number| number.is_finite()) => Err("expected finite numbers"),
            [x, z] => Ok(Self(Vec2::new(x, z), 0.0)),
            [x, y, z] => Ok(Self(Vec2::new(x, z), y)),
            _ => Err("expected two finite numbers, [x, z], or three, [x, y, z]"),
        }
    }
}
