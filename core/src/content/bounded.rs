//! Numbers in content that must lie in a range.

use schemars::JsonSchema;
use serde::Deserialize;

/// A number from `LOW` to `HIGH`. Content that gives any other is refused at that place.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "f32")]
#[schemars(inline, description = "", extend("minimum" = LOW, "maximum" = HIGH))]
pub struct Within<const LOW: i32, const HIGH: i32>(pub f32);

impl<const LOW: i32, const HIGH: i32> TryFrom<f32> for Within<LOW, HIGH> {
    type Error = String;

    fn try_from(number: f32) -> Result<Self, String> {
        match (LOW as f32..=HIGH as f32).contains(&number) {
            true => Ok(Self(number)),
            false => Err(format!(
                "{number} is out of range: expected a number from {LOW} to {HIGH}"
            )),
        }
    }
}

/// A distance in metres, up to the diagonal of the world.
pub type Metres = Within<0, 50_000>;
