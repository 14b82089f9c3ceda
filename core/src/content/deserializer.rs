//! Deserializing parsed TOML, with errors that are data and not text.

use std::cell::RefCell;
use std::fmt;
use std::ops::Range;

use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Expected, IntoDeserializer, Unexpected, Visitor,
};
use serde_spanned::de::{SpannedDeserializer, is_spanned};
use toml::de::{DeString, DeValue};

use crate::{Value, unknown};

/// Why a value could not be read.
#[derive(Debug)]
pub(super) enum Cause {
    /// A required key is not there.
    MissingKey(&'static str),
    /// The value is of another type, or out of the type's range.
    Mismatch { found: String, expected: String },
    /// Anything else, in words for the user.
    Other(String),
}

/// A [`Cause`], at the innermost value that it is about.
#[derive(Debug)]
pub(super) struct Error {
    pub(super) cause: Cause,
    /// `None` until the error has left the value that caused it.
    pub(super) span: Option<Range<usize>>,
}

impl Error {
    fn new(cause: Cause) -> Self {
        Self { cause, span: None }
    }

    fn or_at(mut self, span: Range<usize>) -> Self {
        self.span.get_or_insert(span);
        self
    }

    /// Replaces the name of a Rust type by `words`, unless the mismatch is that of an inner value.
    fn expecting(mut self, words: impl fmt::Display) -> Self {
        if self.span.is_none()
            && let Cause::Mismatch { expected, .. } = &mut self.cause
        {
            *expected = words.to_string();
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cause {
            Cause::MissingKey(key) => write!(f, "missing field `{key}`"),
            Cause::Mismatch { found, expected } => write!(f, "{found}, expected {expected}"),
            Cause::Other(text) => f.write_str(text),
        }
    }
}

impl std::error::Error for Error {}

impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(Cause::Other(message.to_string()))
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::new(Cause::Mismatch {
            found: format!("invalid type: {found}"),
            expected: expected.to_string(),
        })
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::new(Cause::Mismatch {
            found: format!("invalid value: {found}"),
            expected: expected.to_string(),
        })
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        Self::custom(unknown("word", word, known.iter().copied()))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::new(Cause::MissingKey(key))
    }
}

/// A key that its table does not take.
pub(super) struct Stray {
    pub(super) key: String,
    pub(super) span: Range<usize>,
    /// The keys that the table does take.
    pub(super) known: Vec<&'static str>,
}

/// Reads one value. An unknown key does not stop it: that goes to `strays`, and is left out.
#[derive(Clone, Copy)]
pub(super) struct Deserializer<'a, 'i> {
    pub(super) value: &'a Value<'i>,
    /// Keys of this very table that something else reads.
    pub(super) others: &'a [&'static str],
    pub(super) strays: &'a RefCell<Vec<Stray>>,
}

impl Deserializer<'_, '_> {
    /// Reads a `value` that lies within this one.
    fn read_inner<'de, S: DeserializeSeed<'de>>(
        self,
        value: &Value<'_>,
        seed: S,
    ) -> Result<S::Value, Error> {
        let inner = Deserializer {
            value,
            others: &[],
            strays: self.strays,
        };
        seed.deserialize(inner)
            .map_err(|error| error.or_at(value.span()))
    }

    /// Whether `key` is one of a struct's `fields`. If it is none of the `others` either, it is noted as a stray.
    fn admit(self, key: &toml::Spanned<DeString<'_>>, fields: &[&'static str]) -> bool {
        let text = key.get_ref().as_ref();
        if fields.contains(&text) {
            return true;
        }
        if !self.others.contains(&text) {
            self.strays.borrow_mut().push(Stray {
                key: text.into(),
                span: key.span(),
                known: [fields, self.others].concat(),
            });
        }
        false
    }

    /// Visits the value. Of a table that is read as a struct, only that struct's `fields` are visited.
    fn visit<'de, V: Visitor<'de>>(
        self,
        fields: Option<&'static [&'static str]>,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.value.get_ref() {
            DeValue::String(text) => visitor.visit_str(text),
            &DeValue::Boolean(flag) => visitor.visit_bool(flag),
            DeValue::Integer(number) => {
                let number = i128::from_str_radix(number.as_str(), number.radix())
                    .map_err(|_| too_large())?;
                match i64::try_from(number) {
                    Ok(number) => visitor.visit_i64(number),
                    Err(_) => visitor.visit_u64(number.try_into().map_err(|_| too_large())?),
                }
            }
            DeValue::Float(text) => match text.as_str().parse::<f64>() {
                Ok(number) if !number.is_infinite() || text.as_str().ends_with("inf") => {
                    visitor.visit_f64(number)
                }
                _ => Err(too_large()),
            },
            DeValue::Datetime(_) => Err(de::Error::custom(
                r#"no key takes a date or a time of day; a duration is written like "3 min""#,
            )),
            DeValue::Array(list) => visitor.visit_seq(Items {
                list: self,
                items: list.iter(),
            }),
            DeValue::Table(table) => visitor.visit_map(Entries {
                table: self,
                fields,
                entries: table.iter(),
                value: None,
            }),
        }
    }
}

fn too_large() -> Error {
    de::Error::custom("this number is too large")
}

/// The methods of a deserializer for whole numbers, each with the range that a mismatch states.
macro_rules! whole_numbers {
    ($($method:ident: $least:expr, $most:expr;)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            // Of the whole numbers, only a `NonZero` leaves room for `None`.
            let is_non_zero = size_of::<Option<V::Value>>() == size_of::<V::Value>();
            let least = if is_non_zero { 1 } else { $least };
            self.deserialize_any(visitor).map_err(|error| {
                error.expecting(format_args!("a whole number from {least} to {}", $most))
            })
        }
    )+};
}

impl<'de> de::Deserializer<'de> for Deserializer<'_, '_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.visit(None, visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if is_spanned(name) {
            return visitor.visit_map(SpannedDeserializer::new(self, self.value.span()));
        }
        self.visit(Some(fields), visitor)
            .map_err(|error| error.expecting("a table"))
    }

    /// Each enum of content is a choice among words.
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.value.get_ref().as_str() {
            Some(word) => visitor.visit_enum(word.into_deserializer()),
            None => Err(de::Error::custom(format_args!(
                "expected one of: {}",
                words.join(", ")
            ))),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_any(visitor)
            .map_err(|error| error.expecting("a number"))
    }

    whole_numbers! {
        deserialize_u8: 0, u8::MAX;
        deserialize_u16: 0, u16::MAX;
        deserialize_u32: 0, u32::MAX;
        deserialize_u64: 0, i64::MAX;
        deserialize_i32: i32::MIN, i32::MAX;
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map identifier
    }
}

impl IntoDeserializer<'_, Error> for Deserializer<'_, '_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// The items of a list that have not been read yet.
struct Items<'a, 'i> {
    list: Deserializer<'a, 'i>,
    items: std::slice::Iter<'a, Value<'i>>,
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let item = self.items.next();
        item.map(|item| self.list.read_inner(item, seed))
            .transpose()
    }
}

/// The entries of a table that have not been read yet.
struct Entries<'a, 'i> {
    table: Deserializer<'a, 'i>,
    /// The keys of the struct that is being read. A map takes any key.
    fields: Option<&'static [&'static str]>,
    entries: toml::map::Iter<'a, toml::Spanned<DeString<'i>>, Value<'i>>,
    /// The value of the key that was read last.
    value: Option<&'a Value<'i>>,
}

impl<'de> de::MapAccess<'de> for Entries<'_, '_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let Some((key, value)) = self.entries.find(|(key, _)| {
            self.fields
                .is_none_or(|fields| self.table.admit(key, fields))
        }) else {
            return Ok(None);
        };
        self.value = Some(value);
        let key = Value::new(key.span(), DeValue::String(key.get_ref().clone()));
        self.table.read_inner(&key, seed).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let value = self.value.take().expect("serde reads a key first");
        self.table.read_inner(value, seed)
    }
}

/// The keys that the struct `T` takes.
pub fn keys_of<T: DeserializeOwned>() -> &'static [&'static str] {
    let mut keys: &[&str] = &[];
    _ = T::deserialize(KeyProbe(&mut keys));
    keys
}

/// A deserializer with no data, which notes the keys that a struct asks for.
struct KeyProbe<'a>(&'a mut &'static [&'static str]);

impl<'de> de::Deserializer<'de> for KeyProbe<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::new(Cause::Other(String::new())))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        *self.0 = fields;
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU8;

    use serde::Deserialize;

    use crate::{Metres, Problems, Reader, Source};

    #[derive(Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Gait {
        Walk,
    }

    #[derive(Deserialize)]
    #[expect(dead_code, reason = "only its problems are looked at")]
    struct Entry {
        range: Metres,
        count: Option<NonZeroU8>,
        gait: Option<Gait>,
        inner: Option<Vec<Entry>>,
    }

    /// Each problem of `text`, after its column.
    fn problems(text: &str) -> String {
        let source = &Source::new("test", text);
        let problems = &mut Problems::default();
        let mut reader = Reader { source, problems };
        let file = reader.parse().unwrap();
        reader.read_but::<Entry>(&file, &["other"]);
        let all = problems.list().iter();
        let all = all.map(|problem| format!("{}: {}", problem.column(), problem.cause()));
        all.collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn each_problem_has_its_place_and_names_no_rust_type() {
        for (text, expected) in [
            ("range = 1\nother = 2", ""),
            ("", "1: missing field `range`"),
            ("rnage = 1", "1: unknown key `rnage`; did you mean `range`?"),
            (
                "range = 1\nothr = 1\ninner = [{ range = 1, other = 1 }]",
                "1: unknown key `othr`; did you mean `other`?\n\
                 23: unknown key `other`; there are: range, count, gait, inner",
            ),
            (
                "range = 1\n'a`b' = 1",
                "1: unknown key `a`b`; there are: range, count, gait, inner, other",
            ),
            (
                "gait = 'wakl'",
                "8: unknown word `wakl`; did you mean `walk`?",
            ),
            ("gait = 1", "8: expected one of: walk"),
            (
                "count = 0",
                "9: invalid value: integer `0`, expected a whole number from 1 to 255",
            ),
            (
                "inner = [{ range = true }]",
                "20: invalid type: boolean `true`, expected a number",
            ),
            (
                "inner = [1]",
                "10: invalid type: integer `1`, expected a table",
            ),
            ("range = 1e999", "9: this number is too large"),
            (
                "range = 12:00:00",
                r#"9: no key takes a date or a time of day; a duration is written like "3 min""#,
            ),
        ] {
            assert_eq!(problems(text), expected, "{text}");
        }
    }
}
