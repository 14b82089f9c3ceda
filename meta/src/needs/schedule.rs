//! Schedules: which needs an object has, and in what order at each time of day.

use populace_core::{Clocks, Name, Reader, Spanned, Time, Value, Within};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Need;

/// The most needs that one schedule has.
pub const MAX_NEEDS: usize = 8;

/// The needs of a type, or those that a quest gives in their place.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// The schedule's name in content, unless it is a type's plain list.
    pub name: Name,
    /// The schedule's needs, as indices into [`Rules::needs`](crate::Rules::needs).
    pub needs: Vec<usize>,
    /// The hours at which the order changes, ascending, each with indices into `needs`. With no
    /// spans, the most urgent need comes first.
    spans: Vec<(f32, Vec<u8>)>,
}

/// One span of hours in a schedule, as content gives it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "hours", deny_unknown_fields)]
pub struct SpanEntry {
    /// The hour at which it begins.
    from: Spanned<Within<0, 24>>,
    /// The needs, in their order.
    needs: Vec<Spanned<String>>,
}

impl Schedule {
    /// A schedule that has the `written` needs all day. Each must be among the `known` needs.
    pub fn plain<'k>(
        reader: &mut Reader<'_>,
        written: &[Spanned<String>],
        known: impl Iterator<Item = &'k str> + Clone,
    ) -> Option<Self> {
        let mut schedule = Self::default();
        schedule.list(reader, written, known).map(|_| schedule)
    }

    /// Reads a list of spans.
    pub fn load<'k>(
        reader: &mut Reader<'_>,
        name: Name,
        value: &Value<'_>,
        known: impl Iterator<Item = &'k str> + Clone,
    ) -> Option<Self> {
        let mut schedule = Self {
            name,
            ..Self::default()
        };
        for SpanEntry { from, needs } in reader.read::<Vec<SpanEntry>>(value)? {
            let hour = from.get_ref().0 % 24.0;
            let order = schedule.list(reader, &needs, known.clone())?;
            match schedule
                .spans
                .binary_search_by(|span| span.0.total_cmp(&hour))
            {
                Ok(_) => return reader.fail(from.span(), "another span begins at this hour"),
                Err(place) => schedule.spans.insert(place, (hour, order)),
            }
        }
        if schedule.spans.is_empty() {
            reader.fail(value.span(), "a schedule needs at least one span")
        } else {
            Some(schedule)
        }
    }

    /// Adds a list of needs to the schedule, and returns their indices in it.
    fn list<'k>(
        &mut self,
        reader: &mut Reader<'_>,
        written: &[Spanned<String>],
        known: impl Iterator<Item = &'k str> + Clone,
    ) -> Option<Vec<u8>> {
        let mut order = Vec::new();
        for (need, text) in reader
            .find_all("need", written, known)?
            .into_iter()
            .zip(written)
        {
            let nth = self.nth(need).unwrap_or(self.needs.len());
            if nth == MAX_NEEDS {
                return reader.fail(
                    text.span(),
                    format!("a type or a schedule has at most {MAX_NEEDS} needs"),
                );
            } else if order.contains(&(nth as u8)) {
                return reader.fail(text.span(), "this need is listed twice");
            }
            self.needs.extend((nth == self.needs.len()).then_some(need));
            order.push(nth as u8);
        }
        Some(order)
    }

    /// The index in this schedule of `need`, which is an index into [`Rules::needs`].
    #[inline]
    pub(crate) fn nth(&self, need: usize) -> Option<usize> {
        self.needs.iter().position(|&other| other == need)
    }

    /// The present span and the next.
    fn span(&self, clocks: &Clocks) -> Option<[&(f32, Vec<u8>); 2]> {
        let count = self.spans.len();
        let begun = self.spans.partition_point(|span| span.0 <= clocks.hour());
        (count > 0).then(|| [begun + count - 1, begun].map(|place| &self.spans[place % count]))
    }

    /// When the order of the needs next changes, on the game clock.
    pub(crate) fn next_change(&self, clocks: &Clocks) -> Option<Time> {
        self.span(clocks).map(|[_, next]| clocks.next(next.0))
    }

    /// The needs to try now, as indices into `all`. Those that are due come as they are listed for
    /// this hour, and then the others by urgency.
    #[inline]
    pub(crate) fn ranked(
        &self,
        all: &[Need],
        met_at: &[u32; MAX_NEEDS],
        clocks: &Clocks,
    ) -> impl Iterator<Item = usize> {
        let span = self.span(clocks);
        let mut ranked = [(0.0, 0); MAX_NEEDS];
        let order = span.map_or(&[0, 1, 2, 3, 4, 5, 6, 7][..self.needs.len()], |[now, _]| {
            &now.1
        });
        for ((entry, &nth), place) in ranked.iter_mut().zip(order).zip(0..) {
            let urgency =
                all[self.needs[usize::from(nth)]].urgency(met_at[usize::from(nth)], clocks);
            *entry = (
                if span.is_some() {
                    urgency.min(1.0)
                } else {
                    urgency
                },
                place,
            );
        }
        ranked[..order.len()].sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        ranked
            .into_iter()
            .take(order.len())
            .map(|(_, place)| self.needs[usize::from(order[place])])
    }
}
