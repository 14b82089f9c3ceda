//! The value that a script gives a fact, written as content writes it.

use std::fmt;

use populace::internal::FactValue;
use schemars::JsonSchema;
use serde::de::{Deserialize, Deserializer, Error, Visitor};

/// A number, a flag as 1 or 0, or one of a fact's words.
#[derive(JsonSchema)]
#[schemars(with = "FactValue", inline)]
pub(crate) enum Written {
    Number(f32),
    Word(String),
}

impl<'de> Deserialize<'de> for Written {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WrittenVisitor)
    }
}

struct WrittenVisitor;

impl Visitor<'_> for WrittenVisitor {
    type Value = Written;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, true, false, or one of the fact's words")
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<Written, E> {
        Ok(Written::Number(flag.into()))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Written, E> {
        Ok(Written::Number(number as f32))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Written, E> {
        Ok(Written::Number(number as f32))
    }

    fn visit_str<E: Error>(self, word: &str) -> Result<Written, E> {
        Ok(Written::Word(word.to_owned()))
    }
}
