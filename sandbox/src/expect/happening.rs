//! Counting the events that fit an expectation.

use populace::internal::Spanned;
use populace::{Content, Event, EventKind, Name, ObjectId, Reason, World};

use super::who::Who;
use super::{Sums, one_of};
use crate::run::Named;
use crate::scenario::ExpectEntry;
use crate::{Error, Stage};

/// What an event must be like to be counted.
pub(super) struct Happening {
    kind: EventKind,
    about: Option<Name>,
    reason: Option<Reason>,
    place: Option<String>,
    pub(super) other: Option<Who>,
    /// With these, the count is how many of them have come in this order, with no other between.
    order: Vec<Name>,
    /// With these, nothing counts once one of them has come.
    before: Vec<Name>,
    /// Whether the count is that of the object with the fewest.
    each: bool,
}

impl Happening {
    /// What `entry` asks of events of the kind `event`.
    pub(super) fn new(
        stage: &Stage,
        content: &Content,
        named: &Named,
        entry: &ExpectEntry,
        event: &Spanned<String>,
    ) -> Result<Self, Error> {
        let name = |text| stage.name(content, text);
        let other = |other| Who::new(stage, content, named, other);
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
        Ok(Self {
            each: entry.each,
            kind,
            about: entry.about.as_ref().map(name).transpose()?,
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
        })
    }

    /// Brings `count` up to date with the `events` of `who` in one frame. Returns the object of the last one that fitted.
    pub(super) fn take_in(
        &self,
        world: &World,
        events: &[Event],
        who: &Who,
        sums: &mut Sums,
        count: &mut usize,
    ) -> Option<ObjectId> {
        let mut counted = None;
        let own = events
            .iter()
            .filter(|event| who.has(event.object, || Some(world.object(event.object)?.type_name)));
        let is_over = &mut sums.sides[0];
        let fitting = own.filter(|event| {
            *is_over |= usize::from(event.kind == self.kind && self.before.contains(&event.name));
            *is_over == 0 && self.fits(world, event)
        });
        let fitting = fitting.inspect(|event| counted = Some(event.object));
        *count = match who {
            Who::Named(_, ids) if self.each => {
                fitting.for_each(|event| *sums.events.entry(event.object).or_default() += 1);
                ids.iter()
                    .map(|id| sums.events.get(id).copied().unwrap_or(0))
                    .min()
                    .unwrap_or(0)
            }
            _ => fitting.fold(*count, |count, event| self.count(count, event)),
        };
        counted
    }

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
