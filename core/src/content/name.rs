//! Names from content, as small numbers.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A word from content, such as a type, a need or an action. The default is the empty name.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Pod,
    Zeroable,
    Serialize,
    Deserialize,
)]
#[repr(transparent)]
pub struct Name(u32);

impl Name {
    /// Stands for no name.
    pub const EMPTY: Self = Self(0);

    /// Whether this is [`Self::EMPTY`].
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// A small number, for indexing arrays. Only the empty name has 0.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<u32> for Name {
    fn from(index: u32) -> Self {
        Self(index)
    }
}

impl From<Name> for u32 {
    fn from(name: Name) -> Self {
        name.0
    }
}

/// Turns words into [`Name`]s and back.
#[derive(Clone, Debug, Default)]
pub struct Names {
    texts: Vec<String>,
    by_text: BTreeMap<String, Name>,
}

impl Names {
    /// The name for `text`, which is added if it is new.
    pub fn intern(&mut self, text: &str) -> Name {
        self.find(text)
            .or(text.is_empty().then(Name::default))
            .unwrap_or_else(|| {
                self.texts.push(text.to_owned());
                let name = Name(self.texts.len() as u32);
                self.by_text.insert(text.to_owned(), name);
                name
            })
    }

    /// The name for `text`, if it has one.
    pub fn find(&self, text: &str) -> Option<Name> {
        self.by_text.get(text).copied()
    }

    /// The text of each name but the empty one, in order.
    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    /// One more than the highest index of any name.
    pub fn end(&self) -> usize {
        self.texts.len() + 1
    }

    /// The text of `name`. It is empty for a name from elsewhere.
    pub fn text(&self, name: Name) -> &str {
        self.texts
            .get((name.0 as usize).wrapping_sub(1))
            .map_or("", String::as_str)
    }
}

/// Names that have given way to a game's own, each with what it is called instead. A scope is a table of content, or the form
/// of a fact.
#[derive(Clone, Debug, Default)]
pub struct Renamed(BTreeMap<String, BTreeMap<String, String>>);

impl Renamed {
    /// Notes that `name` is called `new_name` in `scope`.
    pub fn insert(&mut self, scope: &str, name: &str, new_name: &str) {
        self.0
            .entry(scope.into())
            .or_default()
            .insert(name.into(), new_name.into());
    }

    /// What `name` is called in `scope`.
    pub fn get<'a>(&'a self, scope: &str, name: &'a str) -> &'a str {
        self.0
            .get(scope)
            .and_then(|names| names.get(name))
            .map_or(name, String::as_str)
    }

    /// The name that is called `new_name` in `scope`.
    pub fn original<'a>(&'a self, scope: &str, new_name: &'a str) -> &'a str {
        let mut names = self.0.get(scope).into_iter().flatten();
        names
            .find(|(_, other)| *other == new_name)
            .map_or(new_name, |(name, _)| name)
    }

    /// What the fact with this `form` and these `names` in it is called.
    pub fn fact(&self, form: &str, names: &[&str]) -> String {
        self.get(form, &fill_form(form, names)).to_owned()
    }
}

/// The name of a fact: a `form` such as `STIMULUS.sensed`, with `names` in the places of its parts in capitals.
pub fn fill_form(form: &str, names: &[&str]) -> String {
    let mut names = names.iter().copied();
    let filled = form
        .split('.')
        .map(|part| match part.contains(char::is_uppercase) {
            true => names.next().unwrap_or(part),
            false => part,
        });
    filled.collect::<Vec<_>>().join(".")
}

/// Whether this is a letter or a digit of any script. Many write theirs with marks and joiners, so all that is neither
/// ASCII nor a space counts.
pub fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || !c.is_ascii() && !c.is_whitespace()
}
