//! Counting the objects that fit an expectation.

use std::collections::BTreeMap;

use populace::internal::Spanned;
use populace::{Content, Name, Object, ObjectId, Topic};

use super::likeness::Likeness;
use super::who::Who;
use super::{Sight, Sums};
use crate::run::Named;
use crate::scenario::ExpectEntry;
use crate::{Error, Stage, on_map};

/// What is made of the objects that fit.
pub(super) enum Tally {
    All,
    /// The most in one square of this side.
    Busiest(f32),
    /// By how many percent the time that they have fitted so far differs from that of others.
    Versus(Who),
    /// Those that have fitted for this many seconds without a break.
    Lasting(f32),
    /// The percentage of the time so far for which the living have fitted.
    Share,
    /// How often one has begun to fit.
    Times,
    /// The sum of what this option scores for them, where it could be chosen.
    Score(Name),
    /// The sum of a fact over them, less that over any others.
    Total(Name, Option<Who>),
}

/// The objects of one frame, and what they must be like.
pub(super) struct Sample<'a> {
    pub(super) likeness: &'a Likeness,
    pub(super) sight: &'a Sight<'a>,
    pub(super) objects: &'a [(ObjectId, Object)],
    pub(super) time: f32,
}

impl Sample<'_> {
    /// Those of `who` that fit.
    pub(super) fn fitting(&self, who: &Who) -> impl Iterator<Item = &(ObjectId, Object)> {
        let Self {
            likeness,
            sight,
            objects,
            time,
        } = *self;
        let fits = move |(id, object): &&(ObjectId, Object)| {
            who.has(*id, || Some(object.type_name))
                && likeness.fits(sight, *id, object, objects, time)
        };
        objects.iter().filter(fits)
    }
}

impl Tally {
    pub(super) fn new(
        stage: &Stage,
        content: &Content,
        named: &Named,
        spanned: &Spanned<ExpectEntry>,
    ) -> Result<Self, Error> {
        let entry = spanned.get_ref();
        let name = |text| stage.name(content, text);
        let other = |other| Who::new(stage, content, named, other);
        let mut tallies = [
            entry.cell.map(|side| Ok(Self::Busiest(side.0))),
            entry
                .versus
                .as_ref()
                .map(|others| other(others).map(Self::Versus)),
            entry.lasting.map(|seconds| Ok(Self::Lasting(seconds.0))),
            entry.share.then_some(Ok(Self::Share)),
            entry.times.then_some(Ok(Self::Times)),
            entry
                .score
                .as_ref()
                .map(|option| name(option).map(Self::Score)),
            entry.total.as_ref().map(|fact| {
                Ok(Self::Total(
                    name(fact)?,
                    entry.minus.as_ref().map(other).transpose()?,
                ))
            }),
        ]
        .into_iter()
        .flatten();
        let tally = tallies.next().unwrap_or(Ok(Self::All))?;
        if tallies.next().is_some()
            || (entry.minus.is_some() && entry.total.is_none())
            || entry.cell.is_some_and(|side| side.0 == 0.0)
        {
            let cause = "give at most one of a `cell` above zero, `versus`, `lasting`, `share`, `times`, `score` and `total`, with which `minus` goes";
            return Err(stage.scenario.problem(spanned, cause).into());
        }
        Ok(tally)
    }

    /// The count for `who` in this `sample`. What it must remember of earlier ones is in `sums`.
    pub(super) fn count(&self, sample: &Sample<'_>, who: &Who, sums: &mut Sums) -> usize {
        let Sample { objects, time, .. } = *sample;
        let world = sample.sight.world;
        match self {
            Self::All => sample.fitting(who).count(),
            Self::Busiest(side) => {
                let mut cells = BTreeMap::new();
                sample.fitting(who).for_each(|(_, object)| {
                    *cells
                        .entry(
                            (on_map(object.position) / *side)
                                .floor()
                                .as_ivec2()
                                .to_array(),
                        )
                        .or_insert(0) += 1
                });
                cells.into_values().max().unwrap_or(0)
            }
            Self::Lasting(seconds) => {
                let before = std::mem::take(&mut sums.since);
                sums.since = sample
                    .fitting(who)
                    .map(|(id, _)| (*id, before.get(id).copied().unwrap_or(time)))
                    .collect();
                sums.since
                    .values()
                    .filter(|&since| time - since >= *seconds)
                    .count()
            }
            Self::Times => {
                let before = std::mem::replace(
                    &mut sums.since,
                    sample.fitting(who).map(|(id, _)| (*id, time)).collect(),
                );
                sums.sides[0] += sums
                    .since
                    .keys()
                    .filter(|id| !before.contains_key(id))
                    .count();
                sums.sides[0]
            }
            Self::Score(option) => {
                use populace::Verdict::{Outranked, Running, Waiting};
                let notes = sample
                    .fitting(who)
                    .flat_map(|(id, _)| world.notes(*id).unwrap_or_default());
                let own = notes.filter(|it| {
                    (it.topic, it.name) == (Topic::Option, *option)
                        && [Running, Waiting, Outranked].contains(&it.verdict)
                });
                own.map(|note| note.value).sum::<f32>().round() as usize
            }
            Self::Share => {
                let is_alive = |(id, object): &&(ObjectId, Object)| {
                    object.health > 0.0 && who.has(*id, || Some(object.type_name))
                };
                let [own, all] = &mut sums.sides;
                *own += sample.fitting(who).filter(is_alive).count();
                *all += objects.iter().filter(is_alive).count();
                (100 * *own).checked_div(*all).unwrap_or(0)
            }
            Self::Total(fact, minus) => {
                let total = |who| {
                    sample
                        .fitting(who)
                        .filter_map(|(id, _)| world.fact(*id, *fact).ok())
                        .sum::<f32>()
                };
                (total(who) - minus.as_ref().map_or(0.0, total)).round() as usize
            }
            Self::Versus(other) => {
                let [own, theirs] = &mut sums.sides;
                *own += sample.fitting(who).count();
                *theirs += sample.fitting(other).count();
                (100 * own.abs_diff(*theirs))
                    .checked_div(*own.min(theirs))
                    .unwrap_or(100)
            }
        }
    }
}
