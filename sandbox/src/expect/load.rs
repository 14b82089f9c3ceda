//! Making an expectation from its keys, and refusing keys that do not go together.

use populace::World;
use populace::internal::Spanned;

use super::happening::Happening;
use super::likeness::Likeness;
use super::tally::Tally;
use super::who::Who;
use super::{Expectation, Subject, Sums, one_of};
use crate::run::Named;
use crate::scenario::ExpectEntry;
use crate::{Error, Stage};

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
        let who = entry.who.as_ref().map_or(Ok(Who::Everyone), |who| {
            Who::new(stage, content, named, who)
        })?;
        let likeness = Likeness::new(stage, content, named, entry)?;
        let tally = Tally::new(stage, content, named, spanned)?;
        let begins = if matches!(tally, Tally::Versus(_)) {
            0.0
        } else {
            entry.from.0
        };
        let subject = subject(stage, world, named, spanned, &who, likeness, tally)?;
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
}

/// What `spanned` counts.
fn subject(
    stage: &Stage,
    world: &World,
    named: &Named,
    spanned: &Spanned<ExpectEntry>,
    who: &Who,
    likeness: Likeness,
    tally: Tally,
) -> Result<Subject, Error> {
    let content = world.content();
    let entry = spanned.get_ref();
    let refuse = |cause: &str| Err(stage.scenario.problem(spanned, cause).into());
    let is_plain = likeness.is_plain() && matches!(tally, Tally::All);
    match (&entry.event, &entry.about, &entry.token) {
        (event, ..)
            if entry.each
                && (event.is_none() || entry.order.is_some() || !matches!(who, Who::Named(..))) =>
        {
            refuse("`each` goes with `event`, and a name as `who`")
        }
        (None, ..)
            if entry.reason.is_some()
                || entry.before.is_some()
                || entry.order.is_some()
                || entry.place.is_some()
                || entry.other.is_some() =>
        {
            refuse("`reason`, `order`, `before`, `place` and `other` go with `event`")
        }
        (None, None, None) if entry.evicted_tiles && is_plain && entry.who.is_none() => {
            Ok(Subject::EvictedTiles)
        }
        _ if entry.evicted_tiles => refuse("`evicted_tiles` counts nothing else"),
        (None, None, None)
            if entry.radius.is_none()
                || entry.near.is_some()
                || entry.beside.is_some()
                || entry.company.is_some() =>
        {
            Ok(Subject::Objects(likeness.into(), tally))
        }
        (Some(event), _, None) if is_plain => {
            let happening = Happening::new(stage, content, named, entry, event)?;
            Ok(Subject::Events(happening, 0))
        }
        (None, None, Some(token)) if is_plain && entry.who.is_none() => {
            let tokens = world.tokens().map(|(name, _)| (content.text(name), name));
            Ok(Subject::Tokens(one_of(stage, token, tokens)?))
        }
        _ => {
            let cause = "an expectation counts objects (`who`, `presence`, `doing`, `if`, `near` with `radius`, \
                             `inside`, `in_wall`, `moving`, `profile` and so on), or events (`who`, `event`, `about`, `reason`), or holders of a `token`";
            refuse(cause)
        }
    }
}
