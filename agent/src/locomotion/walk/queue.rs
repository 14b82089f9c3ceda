//! Where two streams meet in a narrow place, each lines up on its own right, and leaves the way out clear for the other.
//!
//! Avoidance alone cannot do that: those behind press on, until nobody has room to step aside.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::flat;

use super::LocomotionState;
use super::turns::Signal;

/// A narrow place bears on a body within this many metres.
const RANGE: f32 = 14.0;
/// Metres from one to the next at the head of a line. Farther back they fan out.
const GAP: f32 = 0.9;
/// There the square of their distance grows by this many square metres for each.
const FAN: f32 = 3.2;
/// At the head of a line, a body takes the rank of the one before it only when it is this many metres nearer. Without that, one who comes
/// round the doorpost is passed by all who come straight on.
const KEEPS_RANK: f32 = 0.4;
/// Those who wait stand this many metres to the right of the middle.
const ASIDE: f32 = 0.9;
/// Nobody waits within this many metres of the middle.
const MOUTH: f32 = 1.2;
/// One who is within this many metres of the middle goes on, whatever its rank. To stop there would block those who come before it.
const IN_THE_GAP: f32 = 0.7;
/// In a wide place, so does one who is within this many metres of either end.
const BY_THE_POST: f32 = 0.15;
/// One who is this many metres short of where it would stop joins the line only if the cosine between its way and that to the place is
/// above `ON_COURSE`.
const FAR_BACK: f32 = 1.0;
const ON_COURSE: f32 = 0.5;
const CROWD: usize = 4;
/// This many would wedge each other in a gap that is one body wide, so they line up even if nobody comes the other way.
const CRUSH: usize = 6;

/// One body's place in the line for a narrow place.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Turn {
    /// The middle of that place, and the unit vector to the right there.
    pub(super) middle: Vec3,
    pub(super) right: Vec2,
    /// Metres from the middle to either end.
    pub(super) half_width: f32,
    /// How many come before it.
    pub(super) rank: u32,
}

/// One body that is making for a narrow place.
#[derive(Clone, Copy)]
pub(crate) struct QueueEntry {
    /// The place, rounded since each body measures it for itself, and in the lowest 32 bits its distance, as bits that sort.
    key: u128,
    /// Its agent index.
    agent: u32,
    /// Whether it has met someone coming the other way.
    is_wary: bool,
    /// Whether a gap that is one body wide lies ahead of it.
    is_single_file: bool,
    ends: [Vec3; 2],
}

impl QueueEntry {
    /// One at `place`, if it was last making for a narrow place that is near.
    #[inline]
    pub(crate) fn new(
        agent: usize,
        place: Vec3,
        locomotion: &LocomotionState,
        is_single_file: bool,
    ) -> Option<Self> {
        let ends = locomotion.narrow;
        let square = place.distance_squared(ends[0].lerp(ends[1], 0.8));
        let is_near = flat(ends[0]) != flat(ends[1]) && square < RANGE * RANGE;
        let handicap = square.sqrt() + KEEPS_RANK * locomotion.rank.min(3) as f32;
        is_near.then(|| Self {
            key: [
                nearest(8.0 * ends[1].x),
                nearest(ends[1].y),
                nearest(8.0 * ends[1].z),
                handicap,
            ]
            .into_iter()
            .fold(0, |key, part| key << 32 | u128::from(part.to_bits())),
            agent: agent as u32,
            is_wary: locomotion.wary > 0.0,
            is_single_file,
            ends,
        })
    }
}

/// The nearest whole number. It makes no call into the maths library, which `round` needs on processors before SSE4.
#[inline]
fn nearest(value: f32) -> f32 {
    (value + 0.5_f32.copysign(value)) as i32 as f32
}

/// The turn of each agent that is in a line.
pub(super) fn line_up(queue_entries: &mut [QueueEntry]) -> impl Iterator<Item = (usize, Turn)> {
    queue_entries.sort_unstable_by_key(|entry| (entry.key, entry.agent));
    let lines = || queue_entries.chunk_by(|a, b| a.key >> 32 == b.key >> 32);
    // Two crowds see each other coming through the gap, before any two of them meet.
    let face = |a: &QueueEntry, b: &QueueEntry| {
        let [a, b] = [a, b].map(|entry| Turn::before(entry.ends, 0));
        a.right.dot(b.right) < -0.5
            && ((a.middle - b.middle) * Vec3::new(1.0, 2.5, 1.0)).length() < 5.0
    };
    let is_contested = move |line: &&[QueueEntry]| {
        line.iter().any(|entry| entry.is_wary)
            || line.iter().filter(|entry| entry.is_single_file).count() >= CRUSH
            || (line.len() >= CROWD
                && lines().any(|other| other.len() >= CROWD && face(&line[0], &other[0])))
    };
    lines().filter(is_contested).flat_map(|line| {
        line.iter()
            .zip(0..)
            .map(|(entry, rank)| (entry.agent as usize, Turn::before(entry.ends, rank)))
    })
}

impl Turn {
    /// That of the one with this `rank` before the portal that has these `ends`.
    pub(super) fn before(ends: [Vec3; 2], rank: u32) -> Self {
        Self {
            middle: ends[0].midpoint(ends[1]),
            right: flat(ends[1] - ends[0]).normalize_or(Vec2::X),
            half_width: flat(ends[1] - ends[0]).length() / 2.0,
            rank,
        }
    }

    /// Whether it is in a line at all.
    #[inline]
    pub(super) fn is_in_line(&self) -> bool {
        self.right != Vec2::ZERO
    }

    /// The metres from the middle at which a body of its rank waits.
    #[inline]
    fn stops_at(&self) -> f32 {
        let rank = self.rank as f32;
        (GAP * rank).min((FAN * rank).sqrt()) - 0.5
    }

    /// The metres that a body at `place` has left to where it would wait. That is endless if it is in no line.
    #[inline]
    pub(super) fn room(&self, place: Vec2) -> f32 {
        if self.is_in_line() {
            place.distance(flat(self.middle)) - self.stops_at().max(0.0)
        } else {
            f32::INFINITY
        }
    }

    /// What becomes of the `wish` of a body at `place`, which takes `lag` seconds to stop. One whose `signal` is red backs
    /// off if it has come too near.
    #[inline]
    pub(super) fn heed(
        &self,
        place: Vec2,
        wish: Vec2,
        speed: f32,
        lag: f32,
        signal: Signal,
    ) -> Vec2 {
        let waits = signal.is_red();
        let offset = place - flat(self.middle);
        if self.rank == 0
            || (!waits && offset.length() < IN_THE_GAP.max(self.half_width + BY_THE_POST))
        {
            return wish;
        }
        let mut stops_at = self.stops_at();
        if signal == Signal::NONE {
            // The second keeps out of the lane until the first is in it. Where sides take turns, that would cost too much time.
            stops_at = stops_at.max(GAP);
        }
        let room = (offset - self.right * 0.4).length() - stops_at;
        if waits && offset.length() < MOUTH {
            let back = self.right.perp();
            let spot = back * MOUTH + self.right * ASIDE;
            return (spot - offset).clamp_length_max(0.7) * speed;
        }
        if room > FAR_BACK && wish.dot(offset) > -ON_COURSE * wish.length() * offset.length() {
            // Its way there bends. Edging to the right could undo each step along that.
            return wish;
        }
        let lack = ASIDE.min(0.25 * offset.length()) - offset.dot(self.right);
        let onward = wish.clamp_length_max((room / (0.4 + lag)).max(0.0));
        (onward + self.right * (2.0 * lack).clamp(0.0, speed)).clamp_length_max(speed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A body that makes for a door at the origin from `x`. The ends of the door are its left and its right.
    fn entry(agent: usize, x: f32, is_wary: bool) -> Option<QueueEntry> {
        let right = Vec3::Z * -x.signum();
        let locomotion = LocomotionState {
            narrow: [-right, right],
            wary: is_wary.into(),
            ..LocomotionState::at(Vec3::ZERO)
        };
        QueueEntry::new(agent, Vec3::X * x, &locomotion, false)
    }

    /// Each body that is in a line, with its rank. All are wary, or none.
    fn ranks(places: &[f32], is_wary: bool) -> Vec<(usize, u32)> {
        let queue_entries = places.iter().enumerate();
        let mut queue_entries: Vec<_> = queue_entries
            .filter_map(|(agent, &x)| entry(agent, x, is_wary))
            .collect();
        line_up(&mut queue_entries)
            .map(|(agent, turn)| (agent, turn.rank))
            .collect()
    }

    #[test]
    fn those_in_range_line_up_by_distance() {
        assert_eq!(
            ranks(&[-6.0, -2.0, -15.0, -4.0], true),
            [(1, 0), (3, 1), (0, 2)]
        );
    }

    #[test]
    fn a_crowd_lines_up_unwarned_only_if_another_faces_it() {
        let places = [-2.0, -3.0, -4.0, -5.0, 2.0, 3.0, 4.0, 5.0];
        assert_eq!(ranks(&places[..7], false).len(), 0);
        assert_eq!(ranks(&places, false).len(), 8);
    }

    #[test]
    fn the_first_goes_on_while_the_others_wait_on_their_right() {
        let turn = Turn::before(entry(0, -1.0, true).unwrap().ends, 0);
        let velocity =
            |rank| Turn { rank, ..turn }.heed(-1.2 * Vec2::X, Vec2::X, 1.0, 0.2, Signal::NONE);
        assert_eq!(velocity(0), Vec2::X);
        assert_eq!(velocity(3), Vec2::new(0.0, 0.6));
    }

    #[test]
    fn one_who_waits_in_the_mouth_backs_off_to_its_right() {
        let turn = Turn::before(entry(0, -1.0, true).unwrap().ends, 2);
        let velocity = turn.heed(-0.5 * Vec2::X, Vec2::X, 1.0, 0.2, Signal::WAIT);
        assert!(velocity.x < 0.0 && velocity.y > 0.0);
    }
}
