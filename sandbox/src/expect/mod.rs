//! Expectations: each counts something, and says when that count must be in which range.

mod happening;
mod likeness;
mod load;
mod tally;
mod verdict;
mod who;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use populace::internal::Spanned;
use populace::{Event, Name, Object, ObjectId, Viewer, World};
use serde::{Deserialize, Serialize};

use crate::bodies::Bodies;
use crate::run::Named;
use crate::{Error, Stage};
use happening::Happening;
use likeness::Likeness;
use tally::{Sample, Tally};
pub use verdict::Verdict;
use who::Who;

/// An expectation's last verdict, whether that is final, and its sums.
pub(crate) type Progress = (Verdict, bool, Sums);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sums {
    /// The counts so far of its own objects, and of those that it compares them with.
    sides: [usize; 2],
    /// The events of each object, if it counts those apart.
    events: BTreeMap<ObjectId, usize>,
    /// Since when each object has fitted, if that counts.
    since: BTreeMap<ObjectId, f32>,
}

/// What expectations look at.
pub(crate) struct Sight<'a> {
    pub(crate) stage: &'a Stage,
    pub(crate) world: &'a World,
    pub(crate) bodies: &'a Bodies,
    pub(crate) viewers: &'a [Viewer],
}

enum Subject {
    Objects(Box<Likeness>, Tally),
    /// Events, and how many there have been.
    Events(Happening, usize),
    EvictedTiles,
    Tokens(Name),
}

pub(crate) struct Expectation {
    name: String,
    who: Who,
    subject: Subject,
    range: RangeInclusive<usize>,
    /// When it begins to count, and when it is judged.
    begins: f32,
    window: RangeInclusive<f32>,
    /// Whether one moment in the window is enough. Otherwise it must hold all through it.
    once: bool,
    sums: Sums,
    last: Option<Verdict>,
    settled: bool,
}

impl Expectation {
    /// How far it has come, if it has begun.
    pub(crate) fn progress(&self) -> Option<Progress> {
        Some((self.last.clone()?, self.settled, self.sums.clone()))
    }

    /// Goes on from the [`Self::progress`] of an expectation of the same name, in a save made at `time`. One with none
    /// whose time has passed is left out.
    pub(crate) fn resume(&mut self, saved: &mut Vec<Progress>, time: f32) {
        let Some(place) = saved
            .iter()
            .position(|(verdict, ..)| verdict.name == self.name)
        else {
            return self.settled = self.is_closing(time);
        };
        let (verdict, settled, sums) = saved.remove(place);
        if let Subject::Events(_, count) = &mut self.subject {
            *count = verdict.count;
        }
        self.last = Some(verdict);
        self.settled = settled;
        self.sums = sums;
    }

    /// Whether it wants to see the objects at `time`.
    pub(crate) fn needs_objects(&self, time: f32) -> bool {
        !self.settled && time >= self.begins && matches!(self.subject, Subject::Objects(..))
    }

    /// Takes in those whom spawners have made since.
    pub(crate) fn refresh(&mut self, named: &Named) {
        self.who.refresh(named);
        match &mut self.subject {
            Subject::Objects(likeness, tally) => {
                likeness.refresh(named);
                if let Tally::Versus(who) | Tally::Total(_, Some(who)) = tally {
                    who.refresh(named);
                }
            }
            Subject::Events(happening, _) => {
                if let Some(who) = &mut happening.other {
                    who.refresh(named);
                }
            }
            _ => {}
        }
    }

    /// Takes in the frame that ended at `time`. In a large world, only some frames come with `objects`.
    pub(crate) fn observe(
        &mut self,
        sight: &Sight<'_>,
        time: f32,
        events: &[Event],
        objects: Option<&[(ObjectId, Object)]>,
    ) {
        let world = sight.world;
        let is_early = time < *self.window.start();
        if self.settled || time < self.begins {
            return;
        }
        let mut counted = None;
        let mut missed = None;
        let count = match (&mut self.subject, objects) {
            (Subject::Objects(..), None) => return,
            (Subject::Objects(likeness, tally), Some(objects)) => {
                let sample = Sample {
                    likeness,
                    sight,
                    objects,
                    time,
                };
                let count = tally.count(&sample, &self.who, &mut self.sums);
                if !self.range.contains(&count) && (!self.once || time >= *self.window.end()) {
                    let fit: BTreeSet<_> = sample.fitting(&self.who).map(|(id, _)| *id).collect();
                    let mut own = objects
                        .iter()
                        .filter(|(id, object)| self.who.has(*id, || Some(object.type_name)));
                    // With `lasting`, it is the one that has fitted for longest.
                    let since = |id: &&ObjectId| self.sums.since.get(id).map(|time| time.to_bits());
                    counted = fit.iter().min_by_key(since).copied();
                    missed = own
                        .find(|(id, _)| !fit.contains(id) && !matches!(self.who, Who::Everyone))
                        .map(|(id, _)| *id);
                }
                likeness.remember(objects, time);
                count
            }
            (Subject::EvictedTiles, _) => world.stats().tiles_evicted as usize,
            (Subject::Events(happening, count), _) => {
                counted = happening.take_in(world, events, &self.who, &mut self.sums, count);
                *count
            }
            (Subject::Tokens(token), _) => world
                .tokens()
                .find(|(name, _)| name == token)
                .map_or(0, |(_, held)| held),
        };
        let held = self.range.contains(&count);
        self.settled = !is_early && (held == self.once || time >= *self.window.end());
        let object = match held || !self.settled {
            true => None,
            false if count > *self.range.end() => counted.or_else(|| self.anyone(world)),
            false => missed.or_else(|| self.anyone(world)),
        };
        let object = object.unwrap_or(ObjectId::NULL);
        let verdict = self.last.get_or_insert_with(|| Verdict {
            name: self.name.clone(),
            held,
            time,
            count,
            object,
        });
        verdict.held = held;
        verdict.time = time;
        verdict.count = count;
        verdict.object = object;
    }

    /// Of those whom it is about, the first with the fewest events.
    fn anyone(&self, world: &World) -> Option<ObjectId> {
        if matches!(self.who, Who::Everyone) {
            return None;
        }
        let is_own = |&id: &ObjectId| self.who.has(id, || Some(world.object(id)?.type_name));
        let own = world.objects().filter(is_own);
        own.min_by_key(|id| self.sums.events.get(id))
    }

    /// Whether its window ends in the frame that ended at `time`, or has ended.
    pub(crate) fn is_closing(&self, time: f32) -> bool {
        time >= *self.window.end()
    }

    /// How it turned out, unless its time has not come. One with no end stands as it is.
    pub(crate) fn verdict(&self) -> Option<&Verdict> {
        self.last.as_ref().filter(|last| {
            self.settled || (self.window.end().is_infinite() && last.time >= *self.window.start())
        })
    }
}

/// The value that goes with the word `text`.
pub(crate) fn one_of<'a, T>(
    stage: &Stage,
    text: &Spanned<String>,
    choices: impl IntoIterator<Item = (&'a str, T)>,
) -> Result<T, Error> {
    let mut words = Vec::new();
    for (word, value) in choices {
        if word == text.get_ref() {
            return Ok(value);
        }
        words.push(word);
    }
    Err(stage
        .scenario
        .problem(text, format!("expected one of: {}", words.join(", ")))
        .into())
}
