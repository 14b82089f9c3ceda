//! What the name and the custom properties of an object say that it is.

use std::collections::BTreeMap;

use populace_core::{Marker, MarkerKind, unknown};
use serde_json::Value;

use super::names::{Name, VEHICLE_HINTS};
use crate::Surface;

pub(super) const SURFACES: [&str; 5] = [
    "ignore",
    "unwalkable",
    "see_through",
    "shoot_through",
    "floor",
];
const PROPERTIES: [&str; 5] = ["pop", "pop_key", "pop_what", "pop_count", "pop_one_way"];

/// Custom properties.
pub(super) type Extras = BTreeMap<String, Value>;

/// What an object is marked as.
#[derive(Clone)]
pub(super) struct Marks {
    pub(super) surface: Surface,
    /// With no place yet.
    pub(super) marker: Option<Marker>,
}

impl Marks {
    /// Reads each `pop_WORD` in `name`, and the properties. An object has the `surface` of its parent to begin with.
    pub(super) fn read(name: &str, extras: &Extras, surface: &Surface) -> Result<Self, String> {
        let mut marks = Self {
            surface: surface.clone(),
            marker: None,
        };
        if let Some(key) = extras
            .keys()
            .find(|key| key.starts_with("pop_") && !PROPERTIES.contains(&key.as_str()))
        {
            return Err(unknown("property", key, PROPERTIES));
        }
        let text = |key: &str| {
            extras
                .get(key)
                .map(|value| value.as_str().ok_or(format!("`{key}` must be text")))
                .transpose()
        };
        // Blender puts `.001` after the name of a copy, and its OBJ exporter turns spaces into `_`.
        let bare = Name::read(name).bare;
        for start in word_starts(&bare) {
            let word = bare[start..]
                .split([' ', '.'])
                .next()
                .and_then(|word| word.split("_pop_").next())
                .unwrap_or("");
            if let Err(cause) = marks.add(name, word) {
                let shorter = VEHICLE_HINTS
                    .iter()
                    .find_map(|hint| word.strip_suffix(hint));
                marks.add(name, shorter.ok_or(cause)?)?;
            }
        }
        for word in text("pop")?
            .unwrap_or("")
            .split([' ', ','])
            .filter(|word| !word.is_empty())
        {
            marks.add(name, word)?;
        }
        let Some(marker) = &mut marks.marker else {
            let stray = PROPERTIES[1..]
                .iter()
                .find(|&&key| extras.contains_key(key));
            return stray.map_or(Ok(marks), |key| {
                Err(format!(
                    "it has `{key}`, but is no marker: give it `pop` too"
                ))
            });
        };
        if let Some(key) = text("pop_key")? {
            marker.key = key.into();
        }
        if let Some(what) = text("pop_what")? {
            marker.what = what.into();
        }
        if let Some(count) = extras.get("pop_count") {
            let whole = count
                .as_f64()
                .filter(|count| count.fract() == 0.0 && (0.0..=1e6).contains(count));
            marker.count =
                whole.ok_or("`pop_count` must be a whole number up to a million")? as u32;
        }
        if let Some(flag) = extras.get("pop_one_way") {
            marker.one_way = flag
                .as_bool()
                .or(flag.as_f64().map(|number| number != 0.0))
                .ok_or("`pop_one_way` must be true or false")?;
        }
        Ok(marks)
    }

    /// Takes the marks of the object that this one is a proxy of.
    pub(super) fn inherit(&mut self, owner: Self) {
        self.surface.unwalkable |= owner.surface.unwalkable;
        self.surface.see_through |= owner.surface.see_through;
        self.surface.shoot_through |= owner.surface.shoot_through;
        if self.surface.property.is_empty() {
            self.surface.property = owner.surface.property;
        }
        self.marker = owner.marker.or(self.marker.take());
    }

    /// Takes a word such as `unwalkable`, `bed` or `spawner_guard`.
    fn add(&mut self, name: &str, word: &str) -> Result<(), String> {
        let rest = |head: &str| {
            word.strip_prefix(head)
                .and_then(|rest| rest.strip_prefix('_').or(rest.is_empty().then_some("")))
        };
        let kinds = MarkerKind::ALL
            .iter()
            .find_map(|&kind| Some((kind, rest(kind.name())?)));
        match kinds.or(rest("bed").map(|_| (MarkerKind::Station, "bed"))) {
            Some(_) if self.marker.is_some() => Err("it is marked as two things".into()),
            Some((kind, what)) => {
                self.marker = Some(Marker::new(name, kind, what, [0.0; 3]));
                Ok(())
            }
            None if set_surface(&mut self.surface, word) => Ok(()),
            None => Err(unknown(
                "mark",
                word,
                MarkerKind::ALL
                    .iter()
                    .map(|kind| kind.name())
                    .chain(SURFACES)
                    .chain(["bed"]),
            )),
        }
    }
}

/// Where each word that follows `pop_` begins in `name`.
pub(super) fn word_starts(name: &str) -> impl Iterator<Item = usize> {
    let marks = name
        .match_indices("pop_")
        .filter(|&(at, _)| !name[..at].ends_with(char::is_alphanumeric));
    marks.map(|(at, mark)| at + mark.len())
}

pub(super) fn is_marked(name: &str) -> bool {
    word_starts(name).next().is_some()
}

/// Changes `surface` as `word` says. Returns false if it says nothing of surfaces.
pub(super) fn set_surface(surface: &mut Surface, word: &str) -> bool {
    let is = |head: &&str| {
        word.strip_prefix(head)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    };
    match (SURFACES.into_iter().find(is), word.strip_prefix("floor_")) {
        (Some("ignore"), _) => surface.ignored = true,
        (Some("unwalkable"), _) => surface.unwalkable = true,
        (Some("see_through"), _) => surface.see_through = true,
        (Some("shoot_through"), _) => surface.shoot_through = true,
        (_, Some(property)) if !property.is_empty() => surface.property = property.into(),
        _ => return false,
    }
    true
}
