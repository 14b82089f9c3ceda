//! Moods: places where those who pass by do only some things.

use glam::Vec3;
use populace_core::{Cuboid, Name, Random, Spanned, Within};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::routine::Motive;
use crate::{Objects, Phase, Rules};

/// A mood, as content gives it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "mood", deny_unknown_fields)]
pub struct MoodEntry {
    /// The needs that may be met within the mood.
    #[serde(default)]
    pub needs: Vec<Spanned<String>>,
    /// The options that may be chosen within the mood, out of combat.
    #[serde(default)]
    pub options: Vec<Spanned<String>>,
    /// The need that passers-by take up.
    pub joins: Option<Spanned<String>>,
    /// The share of passers-by that take up the `joins` need (1).
    pub share: Option<Within<0, 1>>,
    /// The factions that the mood applies to (all).
    pub factions: Option<Vec<Spanned<String>>>,
}

/// What may be done in some volumes.
#[derive(Clone, Debug)]
pub struct Mood {
    /// The mood's name in content.
    pub name: Name,
    /// The needs that may be met, as indices into [`Rules::needs`].
    pub needs: Vec<usize>,
    /// The names of the options that may be chosen.
    pub options: Vec<Name>,
    /// The need that passers-by take up, and the share of them that do.
    pub joins: Option<(usize, f32)>,
    /// The factions that the mood applies to, or `None` for all.
    pub factions: Option<Vec<Name>>,
}

/// A volume that has a mood.
#[derive(Clone, Copy)]
pub struct Ambience {
    /// The low bits of the volume's id.
    pub id: u32,
    /// The volume's box.
    pub cuboid: Cuboid,
    /// The volume's mood, as an index into [`Rules::moods`].
    pub mood: usize,
}

/// The mood that would apply to the object in `row` at `position`. Where two overlap, the newer
/// wins.
#[inline]
pub fn mood_at<'a>(
    rules: &Rules,
    objects: &'a Objects,
    ambiences: &'a [Ambience],
    row: usize,
    position: Vec3,
) -> Option<&'a Ambience> {
    ambiences.iter().rev().find(|ambience| {
        let own = objects.object_type(rules, row);
        let factions = rules.moods[ambience.mood].factions.as_ref();
        ambience.cuboid.holds(position)
            && !own.is_mandatory
            && factions.is_none_or(|all| all.contains(&own.faction))
    })
}

/// Whether moods let the object in `row` meet the need with this number at a position.
#[inline]
pub(crate) fn mood_allows(
    rules: &Rules,
    objects: &Objects,
    ambiences: &[Ambience],
    row: usize,
    need: usize,
    position: Vec3,
) -> bool {
    mood_at(rules, objects, ambiences, row, position)
        .is_none_or(|ambience| rules.moods[ambience.mood].needs.contains(&need))
}

/// The mood that the object has come into and has yet to join, with the need by which it joins.
#[inline]
pub(crate) fn mood_to_join<'a>(
    rules: &Rules,
    objects: &'a Objects,
    ambiences: &'a [Ambience],
    row: usize,
) -> Option<(&'a Ambience, usize)> {
    let ambience = mood_at(rules, objects, ambiences, row, objects.position(row))?;
    let (need, share) = rules.moods[ambience.mood].joins?;
    let is_drawn = Random::new(
        objects.seed ^ u64::from(ambience.id),
        objects.id(row).into(),
    )
    .chance(share);
    (is_drawn && objects.attended[row] != ambience.id as u16).then_some((ambience, need))
}

/// Whether a mood that has begun or ended makes the object drop its current need.
#[inline]
pub fn mood_overrules(
    rules: &Rules,
    objects: &Objects,
    ambiences: &[Ambience],
    row: usize,
) -> bool {
    let routine = &objects.routine[row];
    match routine.motive {
        Motive::MOOD => ambiences
            .iter()
            .all(|ambience| ambience.id as u16 != objects.attended[row]),
        _ if ambiences.is_empty()
            || routine.motive > Motive::GROUP
            || routine.phase >= Phase::SUSPENDED =>
        {
            false
        }
        _ => {
            mood_to_join(rules, objects, ambiences, row).is_some()
                || (routine.target.is_null()
                    && routine.number().is_some_and(|need| {
                        !mood_allows(rules, objects, ambiences, row, need, routine.goal)
                    }))
        }
    }
}
