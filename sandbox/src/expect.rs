//! Expectations: each counts something, and says when that count must be in which range.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use populace::internal::Spanned;
use populace::{Content, Event, EventKind, Name, Object, ObjectId, Reason, Topic, Viewer, World};
use serde::{Deserialize, Serialize};

use crate::bodies::Bodies;
use crate::likeness::Likeness;
use crate::run::Named;
use crate::scenario::ExpectEntry;
use crate::{Error, Stage, on_map};

/// How an expectation turned out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// Its name.
    pub name: String,
    /// Whether it held.
    pub held: bool,
    /// The second at which that was settled.
    pub time: f32,
    /// What it counted then.
    pub count: usize,
    /// If it failed, the object to look at first: one that it counted too many, or one that it missed. It may be null.
    pub object: ObjectId,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let see = if self.object.is_null() {
            String::new()
        } else {
            format!("; see {}", self.object)
        };
        write!(
            out,
            "{} (counted {} at {:.2} s{see})",
            self.name, self.count, self.time
        )
    }
}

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

/// Whom something is about.
pub(crate) enum Who {
    Everyone,
    Type(Name),
    Named(String, BTreeSet<ObjectId>),
}

impl Who {
    pub(crate) fn new(
        stage: &Stage,
        content: &Content,
        named: &Named,
        who: &Spanned<String>,
    ) -> Result<Self, Error> {
        let text = who.get_ref();
        let unknown = |_| {
            stage
                .scenario
                .problem(
                    who,
                    format!("no object, player, spawner or type is called `{text}`"),
                )
                .into()
        };
        match named.get(text) {
            Some(ids) => Ok(Self::Named(text.clone(), ids.iter().copied().collect())),
            None => content.type_named(text).map(Self::Type).map_err(unknown),
        }
    }

    pub(crate) fn has(&self, id: ObjectId, type_name: impl FnOnce() -> Option<Name>) -> bool {
        match self {
            Self::Everyone => true,
            Self::Type(name) => type_name() == Some(*name),
            Self::Named(_, ids) => ids.contains(&id),
        }
    }

    /// Takes in those whom spawners have made since.
    pub(crate) fn refresh(&mut self, named: &Named) {
        if let Self::Named(name, ids) = self {
            ids.extend(named.get(name).into_iter().flatten());
        }
    }
}

/// What is made of the objects that fit.
enum Tally {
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

/// What an event must be like to be counted.
struct Happening {
    kind: EventKind,
    about: Option<Name>,
    reason: Option<Reason>,
    place: Option<String>,
    other: Option<Who>,
    /// With these, the count is how many of them have come in this order, with no other between.
    order: Vec<Name>,
    /// With these, nothing counts once one of them has come.
    before: Vec<Name>,
    /// Whether the count is that of the object with the fewest.
    each: bool,
}

impl Happening {
    fn fits(&self, world: &World, event: &Event) -> bool {
        event.kind == self.kind
            && self.about.is_none_or(|name| name == event.name)
            && self.reason.is_none_or(|reason| reason == event.reason)
            && self
                .place
                .as_deref()
                .is_none_or(|key| world.static_key(event.place) == Some(key))
            && self.other.as_ref().is_none_or(|who| {
                who.has(event.other, || Some(world.object(event.other)?.type_name))
            })
    }

    fn count(&self, count: usize, event: &Event) -> usize {
        match self.order.get(count) {
            Some(&next) if next != event.name => (self.order[0] == event.name).into(),
            None if !self.order.is_empty() => count,
            _ => count + 1,
        }
    }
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
    pub(crate) fn new(
        stage: &Stage,
        world: &World,
        named: &Named,
        spanned: &Spanned<ExpectEntry>,
    ) -> Result<Self, Error> {
        let scenario = &stage.scenario;
        let content = world.content();
        let entry = spanned.get_ref();
        let name = |text| stage.name(content, text);
        let who = entry.who.as_ref().map_or(Ok(Who::Everyone), |who| {
            Who::new(stage, content, named, who)
        })?;
        let likeness = Likeness::new(stage, content, named, entry)?;
        let other = |other| Who::new(stage, content, named, other);
        let mut tallies = [
            entry.cell.map(|side| Ok(Tally::Busiest(side.0))),
            entry
                .versus
                .as_ref()
                .map(|others| other(others).map(Tally::Versus)),
            entry.lasting.map(|seconds| Ok(Tally::Lasting(seconds.0))),
            entry.share.then_some(Ok(Tally::Share)),
            entry.times.then_some(Ok(Tally::Times)),
            entry
                .score
                .as_ref()
                .map(|option| name(option).map(Tally::Score)),
            entry.total.as_ref().map(|fact| {
                Ok(Tally::Total(
                    name(fact)?,
                    entry.minus.as_ref().map(other).transpose()?,
                ))
            }),
        ]
        .into_iter()
        .flatten();
        let tally = tallies.next().unwrap_or(Ok(Tally::All))?;
        if tallies.next().is_some()
            || (entry.minus.is_some() && entry.total.is_none())
            || entry.cell.is_some_and(|side| side.0 == 0.0)
        {
            let cause = "give at most one of a `cell` above zero, `versus`, `lasting`, `share`, `times`, `score` and `total`, with which `minus` goes";
            return Err(scenario.problem(spanned, cause).into());
        }
        let is_plain = likeness.is_plain() && matches!(tally, Tally::All);
        let begins = if matches!(tally, Tally::Versus(_)) {
            0.0
        } else {
            entry.from.0
        };
        let subject = match (&entry.event, &entry.about, &entry.token) {
            (event, ..)
                if entry.each
                    && (event.is_none()
                        || entry.order.is_some()
                        || !matches!(who, Who::Named(..))) =>
            {
                return Err(scenario
                    .problem(spanned, "`each` goes with `event`, and a name as `who`")
                    .into());
            }
            (None, ..)
                if entry.reason.is_some()
                    || entry.before.is_some()
                    || entry.order.is_some()
                    || entry.place.is_some()
                    || entry.other.is_some() =>
            {
                return Err(scenario
                    .problem(
                        spanned,
                        "`reason`, `order`, `before`, `place` and `other` go with `event`",
                    )
                    .into());
            }
            (None, None, None) if entry.evicted_tiles && is_plain && entry.who.is_none() => {
                Subject::EvictedTiles
            }
            _ if entry.evicted_tiles => {
                return Err(scenario
                    .problem(spanned, "`evicted_tiles` counts nothing else")
                    .into());
            }
            (None, None, None)
                if entry.radius.is_none()
                    || entry.near.is_some()
                    || entry.beside.is_some()
                    || entry.company.is_some() =>
            {
                Subject::Objects(likeness.into(), tally)
            }
            (Some(event), about, None) if is_plain => {
                let kind = one_of(
                    stage,
                    event,
                    EventKind::ALL.iter().map(|&kind| (kind.name(), kind)),
                )?;
                let reason = |text| {
                    one_of(
                        stage,
                        text,
                        Reason::ALL[1..]
                            .iter()
                            .map(|&reason| (reason.name(), reason)),
                    )
                };
                let happening = Happening {
                    each: entry.each,
                    kind,
                    about: about.as_ref().map(name).transpose()?,
                    reason: entry.reason.as_ref().map(reason).transpose()?,
                    place: entry.place.clone(),
                    other: entry.other.as_ref().map(other).transpose()?,
                    order: entry
                        .order
                        .iter()
                        .flatten()
                        .map(name)
                        .collect::<Result<_, _>>()?,
                    before: entry
                        .before
                        .iter()
                        .flatten()
                        .map(name)
                        .collect::<Result<_, _>>()?,
                };
                Subject::Events(happening, 0)
            }
            (None, None, Some(token)) if is_plain && entry.who.is_none() => {
                Subject::Tokens(one_of(
                    stage,
                    token,
                    world.tokens().map(|(name, _)| (content.text(name), name)),
                )?)
            }
            _ => {
                let cause = "an expectation counts objects (`who`, `presence`, `doing`, `if`, `near` with `radius`, \
                             `inside`, `in_wall`, `moving`, `profile` and so on), or events (`who`, `event`, `about`, `reason`), or holders of a `token`";
                return Err(scenario.problem(spanned, cause).into());
            }
        };

        let range = entry
            .at_least
            .or(entry.order.as_ref().map(Vec::len))
            .unwrap_or(entry.at_most.is_none().into())
            ..=entry.at_most.unwrap_or(usize::MAX);
        let end = entry.at.or(entry.by).or(entry.until);
        let window = entry.at.unwrap_or(entry.from).0..=end.map_or(f32::INFINITY, |end| end.0);
        let fault = if [entry.by, entry.until, entry.at].iter().flatten().count() > 1 {
            "give one of `by` for what must happen once, `until` for what must hold all along, and `at` for one moment"
        } else if end.unwrap_or(entry.from).0 > scenario.seconds() {
            "this would never be settled, because the scenario ends before it"
        } else if *window.end() < entry.from.0 {
            "this ends before `from`"
        } else if range.is_empty() {
            "`at_least` is above `at_most`"
        } else {
            let name = entry.name.clone();
            let once = entry.by.is_some();
            return Ok(Self {
                name,
                who,
                subject,
                range,
                begins,
                window,
                once,
                sums: Sums::default(),
                last: None,
                settled: false,
            });
        };
        Err(scenario.problem(spanned, fault).into())
    }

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
                let fitting = |who| fitting(likeness, sight, who, objects, time);
                let count = match tally {
                    Tally::All => fitting(&self.who).count(),
                    Tally::Busiest(side) => {
                        let mut cells = BTreeMap::new();
                        fitting(&self.who).for_each(|(_, object)| {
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
                    Tally::Lasting(seconds) => {
                        let before = std::mem::take(&mut self.sums.since);
                        self.sums.since = fitting(&self.who)
                            .map(|(id, _)| (*id, before.get(id).copied().unwrap_or(time)))
                            .collect();
                        self.sums
                            .since
                            .values()
                            .filter(|&since| time - since >= *seconds)
                            .count()
                    }
                    Tally::Times => {
                        let before = std::mem::replace(
                            &mut self.sums.since,
                            fitting(&self.who).map(|(id, _)| (*id, time)).collect(),
                        );
                        self.sums.sides[0] += self
                            .sums
                            .since
                            .keys()
                            .filter(|id| !before.contains_key(id))
                            .count();
                        self.sums.sides[0]
                    }
                    Tally::Score(option) => {
                        use populace::Verdict::{Outranked, Running, Waiting};
                        let notes = fitting(&self.who)
                            .flat_map(|(id, _)| world.notes(*id).unwrap_or_default());
                        let own = notes.filter(|it| {
                            (it.topic, it.name) == (Topic::Option, *option)
                                && [Running, Waiting, Outranked].contains(&it.verdict)
                        });
                        own.map(|note| note.value).sum::<f32>().round() as usize
                    }
                    Tally::Share => {
                        let is_alive = |(id, object): &&(ObjectId, Object)| {
                            object.health > 0.0 && self.who.has(*id, || Some(object.type_name))
                        };
                        let [own, all] = &mut self.sums.sides;
                        *own += fitting(&self.who).filter(is_alive).count();
                        *all += objects.iter().filter(is_alive).count();
                        (100 * *own).checked_div(*all).unwrap_or(0)
                    }
                    Tally::Total(fact, minus) => {
                        let total = |who| {
                            fitting(who)
                                .filter_map(|(id, _)| world.fact(*id, *fact).ok())
                                .sum::<f32>()
                        };
                        (total(&self.who) - minus.as_ref().map_or(0.0, total)).round() as usize
                    }
                    Tally::Versus(other) => {
                        let [own, theirs] = &mut self.sums.sides;
                        *own += fitting(&self.who).count();
                        *theirs += fitting(other).count();
                        (100 * own.abs_diff(*theirs))
                            .checked_div(*own.min(theirs))
                            .unwrap_or(100)
                    }
                };
                if !self.range.contains(&count) && (!self.once || time >= *self.window.end()) {
                    let fit: BTreeSet<_> = fitting(&self.who).map(|(id, _)| *id).collect();
                    let mut own = objects
                        .iter()
                        .filter(|(id, object)| self.who.has(*id, || Some(object.type_name)));
                    counted = fit.first().copied();
                    missed = own
                        .find(|(id, _)| !fit.contains(id) && !matches!(self.who, Who::Everyone))
                        .map(|(id, _)| *id);
                }
                likeness.remember(objects, time);
                count
            }
            (Subject::EvictedTiles, _) => world.stats().tiles_evicted as usize,
            (Subject::Events(happening, count), _) => {
                let own = events.iter().filter(|event| {
                    self.who
                        .has(event.object, || Some(world.object(event.object)?.type_name))
                });
                let is_over = &mut self.sums.sides[0];
                let fitting = own.filter(|event| {
                    *is_over |= usize::from(
                        event.kind == happening.kind && happening.before.contains(&event.name),
                    );
                    *is_over == 0 && happening.fits(world, event)
                });
                let fitting = fitting.inspect(|event| counted = Some(event.object));
                *count = match &self.who {
                    Who::Named(_, ids) if happening.each => {
                        fitting.for_each(|event| {
                            *self.sums.events.entry(event.object).or_default() += 1
                        });
                        ids.iter()
                            .map(|id| self.sums.events.get(id).copied().unwrap_or(0))
                            .min()
                            .unwrap_or(0)
                    }
                    _ => fitting.fold(*count, |count, event| happening.count(count, event)),
                };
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

fn fitting<'a>(
    likeness: &'a Likeness,
    sight: &'a Sight<'_>,
    who: &'a Who,
    objects: &'a [(ObjectId, Object)],
    time: f32,
) -> impl Iterator<Item = &'a (ObjectId, Object)> {
    let fits = move |(id, object): &&(ObjectId, Object)| {
        who.has(*id, || Some(object.type_name)) && likeness.fits(sight, *id, object, objects, time)
    };
    objects.iter().filter(fits)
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
