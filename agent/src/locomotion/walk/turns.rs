//! Taking turns through a place that is one body wide. A body goes in only while nobody from the other side has the turn.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::{code, flat};
use populace_nav::SingleFile;

use super::queue::Turn;

/// A body is given the turn within this many metres of the entry, and waits for it within `WAITS_WITHIN`.
const GIVEN_WITHIN: f32 = 5.0;
const WAITS_WITHIN: f32 = 9.0;
/// Once someone has waited this many seconds, no more from the other side go in.
const FAIR_WAIT: f32 = 5.0;
/// While anyone waits on the other side, at most this many have the turn at once.
const MOST_AT_ONCE: u32 = 5;
/// Two portals are of one gap if their middles lie within this many metres. The border of a tile can split a doorway into several.
const SAME_GAP: f32 = 1.0;
/// Two ways through it are the same, or opposed, if the cosine between them is beyond this.
const ALONG: f32 = 0.3;
/// The first who waits stands as far back as the one with this rank in a line.
const FIRST_RANK: u32 = 2;

/// A body's hold on the next such place of its way.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RightOfWay {
    /// The middle of that place's exit.
    exit: Vec3,
    has_turn: u32,
    /// Seconds for which it has waited for the turn.
    waited: f32,
}

/// One body that is in such a place, or near its entry.
#[derive(Clone, Copy)]
pub(crate) struct Passer {
    /// Its agent index.
    pub(super) agent: usize,
    position: Vec3,
    place: SingleFile,
    /// The number of its side, once that is known.
    side: usize,
    /// Metres to the entry.
    distance: f32,
    has_turn: bool,
    waited: f32,
}

/// All who go one way through one place.
pub(crate) struct Side {
    exit: Mouth,
    has_turn: bool,
    /// The longest that any has waited who could be given the turn.
    longest_wait: Option<f32>,
}

/// One end of such a place.
#[derive(Clone, Copy)]
struct Mouth {
    middle: Vec3,
    /// The unit vector to the right of one who passes.
    right: Vec2,
}

impl Mouth {
    /// That at the portal with these `ends`.
    #[inline]
    fn at(ends: [Vec3; 2]) -> Self {
        Self {
            middle: ends[0].midpoint(ends[1]),
            right: flat(ends[1] - ends[0]).normalize_or_zero(),
        }
    }

    /// The cosine between the ways through it and through the `other`, or zero if that is elsewhere.
    #[inline]
    fn agreement(&self, other: &Self) -> f32 {
        let is_here = self.middle.distance_squared(other.middle) < SAME_GAP * SAME_GAP;
        self.right.dot(other.right) * f32::from(is_here)
    }
}

code! {
    /// What a body is told.
    pub struct Signal {
        /// Nothing.
        NONE = 0,
        /// It has the turn.
        GO = 1,
        /// The other side has the turn, or is given it.
        WAIT = 2,
        /// Its own side has the turn, but no more may go in.
        WAIT_BEHIND = 3,
    }
}

impl Signal {
    pub(super) fn is_red(self) -> bool {
        matches!(self, Self::WAIT | Self::WAIT_BEHIND)
    }
}

impl RightOfWay {
    /// Its body at `position` as a passer, if the `place` ahead is near. One that `fights` waits for nobody.
    #[inline]
    pub(crate) fn passer(
        &mut self,
        agent: usize,
        position: Vec3,
        place: Option<SingleFile>,
        fights: bool,
    ) -> Option<Passer> {
        let place = place?;
        let exit = place.exit[0].midpoint(place.exit[1]);
        if std::mem::replace(&mut self.exit, exit).distance(exit) > SAME_GAP {
            self.has_turn = 0;
            self.waited = 0.0;
        }
        let distance = place
            .entry
            .map_or(0.0, |[a, b]| position.distance(a.midpoint(b)));
        if distance > if fights { GIVEN_WITHIN } else { WAITS_WITHIN } {
            self.has_turn = 0;
            return None;
        }
        self.has_turn |= u32::from(place.entry.is_none() || fights);
        Some(Passer {
            agent,
            position,
            place,
            side: 0,
            distance,
            has_turn: self.has_turn == 1,
            waited: self.waited,
        })
    }

    /// Gives up any turn, since its body does not walk.
    #[inline]
    pub(crate) fn give_up(&mut self) {
        self.has_turn = 0;
        self.waited = 0.0;
    }

    pub(super) fn has_turn(&self) -> bool {
        self.has_turn == 1
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.waited > 0.0
    }

    #[inline]
    pub(super) fn heed(&mut self, signal: Signal, step: f32) {
        self.has_turn |= u32::from(signal == Signal::GO);
        self.waited = match signal {
            Signal::WAIT => self.waited + step,
            // So the other side has waited longer, and goes next.
            Signal::WAIT_BEHIND => step,
            _ => 0.0,
        };
    }
}

/// Gives each of `passers` its side, and lists those in `sides`.
fn form_sides(passers: &mut [Passer], sides: &mut Vec<Side>) {
    sides.clear();
    for passer in passers {
        let exit = Mouth::at(passer.place.exit);
        let known = sides
            .iter()
            .position(|side| side.exit.agreement(&exit) > ALONG);
        passer.side = known.unwrap_or(sides.len());
        if known.is_none() {
            sides.push(Side {
                exit,
                has_turn: false,
                longest_wait: None,
            });
        }
        let side = &mut sides[passer.side];
        side.has_turn |= passer.has_turn;
        if !passer.has_turn && passer.distance < GIVEN_WITHIN {
            side.longest_wait = Some(side.longest_wait.unwrap_or(0.0).max(passer.waited));
        }
    }
}

/// Has those of one `side` who enter by one gap line up for the same portal. The border of a tile can split a doorway into several,
/// and ranks by the distance to those would not be in the order in which the bodies stand.
fn share_entry(side: &mut [Passer]) {
    let Some(first) = side.iter().find_map(|passer| passer.place.entry) else {
        return;
    };
    let is_same_gap = |ends: &[Vec3; 2]| Mouth::at(*ends).agreement(&Mouth::at(first)) > 0.0;
    let mut sum = [Vec3::ZERO; 2];
    let mut count = 0.0;
    for ends in side
        .iter()
        .filter_map(|it| it.place.entry)
        .filter(is_same_gap)
    {
        sum[0] += ends[0];
        sum[1] += ends[1];
        count += 1.0;
    }
    let mean = sum.map(|end| end / count);
    for passer in side {
        if passer.place.entry.as_ref().is_some_and(is_same_gap) {
            passer.place.entry = Some(mean);
            passer.distance = passer.position.distance(mean[0].midpoint(mean[1]));
        }
    }
}

impl Side {
    /// Whether those of it who have no turn yet must wait for the `other`.
    fn yields_to(&self, other: &Self) -> bool {
        match other.longest_wait {
            _ if other.has_turn => true,
            None => false,
            Some(theirs) if self.has_turn => theirs >= FAIR_WAIT,
            Some(theirs) => {
                let [own, its] = [self, other].map(|side| side.exit.right.to_array());
                (self.longest_wait, own) < (Some(theirs), its)
            }
        }
    }
}

/// Calls `tell` with each of `passers` that has the turn or must wait, and with its place in the line if anyone comes the other way.
/// `sides` is scratch memory.
pub(super) fn take_turns(
    passers: &mut [Passer],
    sides: &mut Vec<Side>,
    mut tell: impl FnMut(usize, Signal, Option<Turn>),
) {
    form_sides(passers, sides);
    passers.sort_unstable_by_key(|it| (it.side, it.agent));
    passers
        .chunk_by_mut(|a, b| a.side == b.side)
        .for_each(share_entry);
    passers.sort_unstable_by_key(|it| (it.side, it.distance.to_bits(), it.agent));
    for (group, side) in passers.chunk_by(|a, b| a.side == b.side).zip(&*sides) {
        // Those who have the turn come first in the line, or they would wait behind those who wait.
        let mut ranks = 0..;
        let mut holders = group.iter().filter(|it| it.has_turn).count() as u32;
        let mut waiting_ranks = FIRST_RANK.max(holders)..;
        for passer in group {
            let Some(entry) = passer.place.entry else {
                tell(passer.agent, Signal::GO, Some(Turn::default()));
                continue;
            };
            let mouth = Mouth::at(entry);
            let mut opposed = sides
                .iter()
                .filter(|other| other.exit.agreement(&mouth) < -ALONG);
            let is_contested = opposed.clone().next().is_some();
            let is_full = holders >= MOST_AT_ONCE;
            let must_wait =
                |other: &Side| side.yields_to(other) || (is_full && other.longest_wait.is_some());
            let turn = |rank| Turn::before(entry, rank);
            if !passer.has_turn && opposed.any(must_wait) {
                let signal = if side.has_turn {
                    Signal::WAIT_BEHIND
                } else {
                    Signal::WAIT
                };
                tell(passer.agent, signal, waiting_ranks.next().map(turn));
            } else if passer.has_turn || passer.distance < GIVEN_WITHIN {
                holders += u32::from(!passer.has_turn);
                let rank = if is_contested { ranks.next() } else { None };
                tell(passer.agent, Signal::GO, rank.map(turn));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What each is told, of bodies at some `x` that make for the far end of a corridor from -6 to 6. Each has waited some seconds.
    fn signals(bodies: &[(f32, f32)]) -> Vec<(usize, bool)> {
        let passer = |(agent, &(x, waited)): (usize, &(f32, f32))| {
            let right = Vec3::Z * -0.2 * x.signum();
            let portal = |along: f32| [-right, right].map(|end| end + Vec3::X * along * x.signum());
            let place = SingleFile {
                entry: (x.abs() > 6.0).then(|| portal(6.0)),
                exit: portal(-6.0),
            };
            let mut right_of_way = RightOfWay {
                exit: Mouth::at(place.exit).middle,
                has_turn: 0,
                waited,
            };
            right_of_way.passer(agent, Vec3::X * x, Some(place), false)
        };
        let mut passers: Vec<_> = bodies.iter().enumerate().filter_map(passer).collect();
        let mut told = Vec::new();
        take_turns(&mut passers, &mut Vec::new(), |agent, signal, _| {
            told.push((agent, signal == Signal::GO))
        });
        told.sort_unstable();
        told
    }

    #[test]
    fn nobody_goes_in_against_one_who_is_inside() {
        assert_eq!(
            signals(&[(-2.0, 0.0), (8.0, 1.0), (-8.0, 0.0)]),
            [(0, true), (1, false), (2, true)]
        );
    }

    #[test]
    fn a_long_wait_closes_the_other_entry_and_then_wins() {
        assert_eq!(
            signals(&[(-2.0, 0.0), (8.0, 6.0), (-8.0, 0.0)]),
            [(0, true), (1, false), (2, false)]
        );
        assert_eq!(signals(&[(8.0, 6.0), (-8.0, 2.0)]), [(0, true), (1, false)]);
    }

    #[test]
    fn only_the_nearest_few_go_while_the_other_side_waits() {
        let mut bodies = [8.0, 8.5, 9.0, 9.5, 10.0, 10.5].map(|x| (x, 1.0)).to_vec();
        let going = |bodies: &[(f32, f32)]| signals(bodies).iter().filter(|told| told.1).count();
        assert_eq!(going(&bodies), 6);
        bodies.push((-8.0, 0.0));
        assert_eq!(going(&bodies), MOST_AT_ONCE as usize);
    }

    #[test]
    fn of_two_that_come_at_once_just_one_goes() {
        let told = signals(&[(8.0, 0.0), (-8.0, 0.0)]);
        assert_ne!(told[0].1, told[1].1);
    }
}
