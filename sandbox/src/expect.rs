//! Expectations: each counts something, and says when that count must be in which range.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use glam::Vec2;
use populace::{Condition, Event, EventKind, Name, Object, ObjectId, Presence, Reason, World};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::bodies::Bodies;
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
}

/// What expectations look at.
pub(crate) struct Sight<'a> {
    pub(crate) stage: &'a Stage,
    pub(crate) world: &'a World,
    pub(crate) bodies: &'a Bodies,
}

/// A body this many metres from the navmesh is off it. That is less than the radius by which the mesh keeps from walls.
const OFF_MESH: f32 = 0.2;
/// An aim counts within this many metres, on the map.
const AIM: f32 = 2.0;

enum Who {
    Everyone,
    Type(Name),
    Named(BTreeSet<ObjectId>),
}

/// What an object must be like to be counted.
struct Likeness {
    presence: Option<Presence>,
    doing: Option<Name>,
    fact: Option<Condition>,
    near: Option<(Vec2, f32)>,
    in_wall: bool,
    moving: Option<bool>,
    profile: Option<Name>,
    /// Opposite corners.
    inside: Option<[Vec2; 2]>,
    off_mesh: bool,
    slower_than: Option<f32>,
    going: Option<Vec2>,
    facing: Option<Vec2>,
    closer_than: Option<f32>,
    aims_at: Option<Vec2>,
}

/// What an event must be like to be counted.
struct Happening {
    kind: EventKind,
    about: Option<Name>,
    reason: Option<Reason>,
    place: Option<String>,
    other: Option<Vec<ObjectId>>,
    /// With these, the count is how many of them have come in this order, with no other between.
    order: Vec<Name>,
}

impl Happening {
    fn fits(&self, world: &World, event: &Event) -> bool {
        event.kind == self.kind
            && self.about.is_none_or(|name| name == event.name)
            && self.reason.is_none_or(|reason| reason == event.reason)
            && self.place.as_deref().is_none_or(|key| world.static_key(event.place) == Some(key))
            && self.other.as_ref().is_none_or(|others| others.contains(&event.other))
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
    Objects(Likeness),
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
    window: RangeInclusive<f32>,
    /// Whether one moment in the window is enough. Otherwise it must hold all through it.
    once: bool,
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
        let (scenario, content, entry) = (&stage.scenario, world.content(), spanned.get_ref());
        let name = |text: &Spanned<String>| {
            let unknown = || scenario.problem(text, format!("nothing in content is called `{}`", text.get_ref()));
            content.name(text.get_ref()).ok_or_else(unknown)
        };
        let who = match &entry.who {
            None => Who::Everyone,
            Some(who) => match named.get(who.get_ref().as_str()) {
                Some(ids) => Who::Named(ids.iter().copied().collect()),
                None => Who::Type(content.type_named(who.get_ref()).map_err(|_| {
                    scenario.problem(who, format!("no object, player or type is called `{}`", who.get_ref()))
                })?),
            },
        };

        let presences = [Presence::VIRTUAL, Presence::BULK, Presence::REAL].map(|presence| (presence.name(), presence));
        let condition =
            |text: &Spanned<String>| content.condition(text.get_ref()).map_err(|e| scenario.refused(text, e));
        let likeness = Likeness {
            presence: entry.presence.as_ref().map(|text| one_of(stage, text, presences)).transpose()?,
            doing: entry.doing.as_ref().map(name).transpose()?,
            fact: entry.fact.as_ref().map(condition).transpose()?,
            near: entry.near.map(|near| (near.0, entry.radius.map_or(1.0, |radius| radius.0))),
            in_wall: entry.in_wall,
            moving: entry.moving,
            profile: entry.profile.as_ref().map(name).transpose()?,
            inside: entry.inside.map(|corners| corners.map(|corner| corner.0)),
            off_mesh: entry.off_mesh,
            slower_than: entry.slower_than.map(|speed| speed.0),
            going: entry.going.map(|way| way.0.normalize_or_zero()),
            facing: entry.facing.map(|way| way.0.normalize_or_zero()),
            closer_than: entry.closer_than.map(|metres| metres.0),
            aims_at: entry.aims_at.map(|place| place.0),
        };
        let is_plain = matches!(
            likeness,
            Likeness {
                presence: None,
                doing: None,
                fact: None,
                near: None,
                in_wall: false,
                moving: None,
                profile: None,
                inside: None,
                off_mesh: false,
                slower_than: None,
                going: None,
                facing: None,
                closer_than: None,
                aims_at: None
            }
        );
        let subject = match (&entry.event, &entry.about, &entry.token) {
            (None, ..)
                if entry.reason.is_some()
                    || entry.order.is_some()
                    || entry.place.is_some()
                    || entry.other.is_some() =>
            {
                return Err(scenario.problem(spanned, "`reason`, `order`, `place` and `other` go with `event`").into());
            }
            (None, None, None) if entry.evicted_tiles && is_plain && entry.who.is_none() => Subject::EvictedTiles,
            _ if entry.evicted_tiles => {
                return Err(scenario.problem(spanned, "`evicted_tiles` counts nothing else").into());
            }
            (None, None, None) if entry.radius.is_none() || entry.near.is_some() => Subject::Objects(likeness),
            (Some(event), about, None) if is_plain => {
                let kind = one_of(stage, event, EventKind::ALL.iter().map(|&kind| (kind.name(), kind)))?;
                let reason = |text| one_of(stage, text, Reason::ALL[1..].iter().map(|&reason| (reason.name(), reason)));
                let other = |other: &Spanned<String>| {
                    named.get(other.get_ref()).cloned().ok_or_else(|| scenario.problem(other, "nobody has this name"))
                };
                let happening = Happening {
                    kind,
                    about: about.as_ref().map(name).transpose()?,
                    reason: entry.reason.as_ref().map(reason).transpose()?,
                    place: entry.place.clone(),
                    other: entry.other.as_ref().map(other).transpose()?,
                    order: entry.order.iter().flatten().map(name).collect::<Result<_, _>>()?,
                };
                Subject::Events(happening, 0)
            }
            (None, None, Some(token)) if is_plain && entry.who.is_none() => {
                Subject::Tokens(one_of(stage, token, world.tokens().map(|(name, _)| (content.text(name), name)))?)
            }
            _ => {
                let cause = "an expectation counts objects (`who`, `presence`, `doing`, `fact`, `near` with `radius`, \
                             `inside`, `in_wall`, `moving`, `profile` and so on), or events (`who`, `event`, `about`, `reason`), or holders of a `token`";
                return Err(scenario.problem(spanned, cause).into());
            }
        };

        let range = entry.at_least.or(entry.order.as_ref().map(Vec::len)).unwrap_or(entry.at_most.is_none().into())
            ..=entry.at_most.unwrap_or(usize::MAX);
        let window = entry.from.0..=entry.by.or(entry.until).map_or(f32::INFINITY, |end| end.0);
        let fault = if entry.by.is_some() && entry.until.is_some() {
            "give `by` for what must happen once, or `until` for what must hold all along, and not both"
        } else if entry.by.or(entry.until).unwrap_or(entry.from).0 > scenario.seconds() {
            "this would never be settled, because the scenario ends before it"
        } else if window.is_empty() {
            "this ends before `from`"
        } else if range.is_empty() {
            "`at_least` is above `at_most`"
        } else {
            let (name, once) = (entry.name.clone(), entry.by.is_some());
            return Ok(Self { name, who, subject, range, window, once, last: None, settled: false });
        };
        Err(scenario.problem(spanned, fault).into())
    }

    /// How far it has come, if it has begun: its last verdict, and whether that is final.
    pub(crate) fn progress(&self) -> Option<(Verdict, bool)> {
        Some((self.last.clone()?, self.settled))
    }

    /// Goes on from the [`Self::progress`] of an expectation of the same name, in a save made at `time`. One with none
    /// whose time has passed is left out.
    pub(crate) fn resume(&mut self, saved: &mut Vec<(Verdict, bool)>, time: f32) {
        let Some(place) = saved.iter().position(|(verdict, _)| verdict.name == self.name) else {
            return self.settled = self.is_closing(time);
        };
        let (verdict, settled) = saved.remove(place);
        if let Subject::Events(_, count) = &mut self.subject {
            *count = verdict.count;
        }
        (self.last, self.settled) = (Some(verdict), settled);
    }

    /// Whether it wants to see the objects at `time`.
    pub(crate) fn needs_objects(&self, time: f32) -> bool {
        !self.settled && time >= *self.window.start() && matches!(self.subject, Subject::Objects(_))
    }

    /// Takes in the frame that ended at `time`. In a large world, only some frames come with `objects`.
    pub(crate) fn observe(
        &mut self,
        sight: &Sight<'_>,
        time: f32,
        events: &[Event],
        objects: Option<&[(ObjectId, Object)]>,
    ) {
        if self.settled || time < *self.window.start() {
            return;
        }
        let world = sight.world;
        let is_who = |id: ObjectId, type_name: &dyn Fn() -> Option<Name>| match &self.who {
            Who::Everyone => true,
            Who::Type(name) => type_name() == Some(*name),
            Who::Named(ids) => ids.contains(&id),
        };
        let count = match (&mut self.subject, objects) {
            (Subject::Objects(_), None) => return,
            (Subject::Objects(likeness), Some(objects)) => {
                let chosen = objects.iter().filter(|(id, object)| is_who(*id, &|| Some(object.type_name)));
                chosen.filter(|(id, object)| likeness.fits(sight, *id, object)).count()
            }
            (Subject::EvictedTiles, _) => world.stats().tiles_evicted as usize,
            (Subject::Events(happening, count), _) => {
                let fitting = events.iter().filter(|event| happening.fits(world, event));
                let fitting =
                    fitting.filter(|event| is_who(event.object, &|| Some(world.object(event.object)?.type_name)));
                *count = fitting.fold(*count, |count, event| happening.count(count, event));
                *count
            }
            (Subject::Tokens(token), _) => world.tokens().find(|(name, _)| name == token).map_or(0, |(_, held)| held),
        };
        let held = self.range.contains(&count);
        self.settled = held == self.once || time >= *self.window.end();
        let verdict = self.last.get_or_insert_with(|| Verdict { name: self.name.clone(), held, time, count });
        (verdict.held, verdict.time, verdict.count) = (held, time, count);
    }

    /// Whether its window ends in the frame that ended at `time`, or has ended.
    pub(crate) fn is_closing(&self, time: f32) -> bool {
        time >= *self.window.end()
    }

    /// How it turned out, unless its time has not come. One with no end stands as it is.
    pub(crate) fn verdict(&self) -> Option<&Verdict> {
        self.last.as_ref().filter(|_| self.settled || self.window.end().is_infinite())
    }
}

impl Likeness {
    fn fits(&self, &Sight { stage, world, bodies }: &Sight<'_>, id: ObjectId, object: &Object) -> bool {
        let place = on_map(object.position);
        self.presence.is_none_or(|presence| presence == object.presence)
            && self.doing.is_none_or(|doing| doing == object.doing && !object.on_its_way)
            && self.fact.as_ref().is_none_or(|fact| world.holds(id, fact) == Some(true))
            && self.near.is_none_or(|(centre, radius)| centre.distance(place) <= radius)
            && self.moving.is_none_or(|moving| moving == object.moving)
            && self.profile.is_none_or(|profile| profile == object.profile)
            && self.inside.is_none_or(|[a, b]| place.clamp(a.min(b), a.max(b)) == place)
            && (!self.in_wall || stage.terrain.is_in_wall(place))
            && self
                .slower_than
                .is_none_or(|speed| bodies.velocity(id).is_some_and(|velocity| velocity.length() < speed))
            && self.going.is_none_or(|way| bodies.velocity(id).is_some_and(|velocity| velocity.dot(way) > 0.01))
            && self.facing.is_none_or(|way| on_map(object.facing).dot(way) > 0.99)
            && self.closer_than.is_none_or(|metres| bodies.room(id).is_some_and(|room| room < metres))
            && self.aims_at.is_none_or(|spot| {
                world
                    .output()
                    .intents
                    .iter()
                    .any(|intent| intent.object == id && on_map(intent.aim).distance(spot) < AIM)
            })
            && (!self.off_mesh || {
                crate::terrain::floor_by(world, object.position.into())
                    .is_none_or(|floor| on_map(floor).distance(place) > OFF_MESH)
            })
    }
}

/// The value that goes with the word `text`.
fn one_of<'a, T>(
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
    Err(stage.scenario.problem(text, format!("expected one of: {}", words.join(", "))).into())
}
