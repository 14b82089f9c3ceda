//! How a body that walks deals with each of its neighbours: whom it keeps clear of, brushes past, or pushes out of.

use glam::{Vec2, Vec3};
use populace_nav::{Disc, Wish};

use super::figure::Figure;
use super::foes::Foes;
use super::pack::SAME_CROWD;
use super::wish::slide;

/// The largest share of their two radii that two do without, as they brush past.
const BRUSH: f32 = 0.45;

/// The share of their two radii that one leaves between itself and a packed crowd: at least, and for each second by which it lags.
const BERTH: [f32; 2] = [0.08, 0.6];
/// A body that walks pushes out of another that is nearer than this share of their two radii, so as to be out in `PARTING` seconds.
const INSIDE: f32 = 0.97;
pub(super) const PARTING: f32 = 0.4;

/// One who stands ahead of a body bars its way within this many metres of touching it.
const BARS_WITHIN: f32 = 0.5;

/// The cosine and the sine of the turn by which a body bears right.
const BEARS_RIGHT: Vec2 = Vec2::new(0.94, 0.34);
/// Two ways cross if the cosine between them is below this. That counts within `CROSSED_WITHIN` metres of touching.
const CROSSING: f32 = 0.8;
const CROSSED_WITHIN: f32 = 1.0;
/// One that is held up by those who cross its way bears right. The tangent of that turn grows by `SWIRL` a second, up to a limit.
const SWIRL: f32 = 3.0;
const WIDEST_SWIRL: f32 = 3.0;
/// A body that lags by more than `PROMPT` seconds keeps behind those ahead by this share of what it covers in the rest.
const HEADWAY: f32 = 0.7;
const PROMPT: f32 = 0.12;

/// Has the body of `wish` leave room to stop in behind those ahead of it, if it lags. A crowd that runs would else pile up when its
/// front stops.
#[inline]
pub(super) fn keep_headway(discs: &[Disc], wish: &mut Wish, lag: f32) {
    if lag <= PROMPT {
        return;
    }
    let own = &discs[wish.disc as usize];
    let overrun = own.velocity * (HEADWAY * (lag - PROMPT));
    for (&other, squeeze) in wish.neighbours.0[..wish.neighbours.1]
        .iter()
        .zip(&mut wish.squeeze)
    {
        let other = &discs[other as usize];
        let metres = overrun.dot((other.place - own.place).normalize_or_zero());
        *squeeze -= metres.max(0.0) / (own.radius + other.radius).max(0.1);
    }
}

/// Has the body of `wish` stop a little short of those who are packed round its `goal`, and the more so the more it `lags`.
#[inline]
pub(super) fn keep_berth(figures: &[Figure], wish: &mut Wish, goal: Vec3, lag: f32) {
    for (&other, squeeze) in wish.neighbours.0[..wish.neighbours.1]
        .iter()
        .zip(&mut wish.squeeze)
    {
        if figures[other as usize]
            .packs_toward()
            .is_some_and(|its| its.distance_squared(goal) < SAME_CROWD * SAME_CROWD)
        {
            *squeeze = -(BERTH[0] + BERTH[1] * lag);
        }
    }
}

/// The velocity, of up to `speed`, that takes the body of `wish` out of those that it is deeper inside than it means to be.
#[inline]
pub(super) fn push_out(discs: &[Disc], wish: &Wish, speed: f32) -> Vec2 {
    let own = &discs[wish.disc as usize];
    let mut push = Vec2::ZERO;
    for (&other, squeeze) in wish.neighbours.0[..wish.neighbours.1]
        .iter()
        .zip(wish.squeeze)
    {
        let other = &discs[other as usize];
        let offset = own.place - other.place;
        let least = (own.radius + other.radius) * (1.0 - squeeze.max(0.0));
        if offset.length_squared() < (INSIDE * least) * (INSIDE * least) {
            push += offset.normalize_or_zero() * (least - offset.length()) / PARTING;
        }
    }
    if push == Vec2::ZERO {
        return push;
    }
    slide(push.clamp_length_max(speed), &wish.walls.0[..wish.walls.1])
}

/// Whether `other` stands too far off to be in the way of one who has only so many metres `left`.
#[inline]
pub(super) fn stands_beyond(own: &Disc, other: &Disc, left: f32) -> bool {
    other.yields == 0.0 && other.place.distance(own.place) > left + own.radius + other.radius
}

/// Whether the body of `wish` has come up against one of its `foes`, who stands.
#[inline]
pub(super) fn is_opposed(discs: &[Disc], figures: &[Figure], wish: &Wish, foes: &Foes) -> bool {
    let own = &discs[wish.disc as usize];
    let opposes = |&other: &u32| {
        let disc = &discs[other as usize];
        foes.contains(other)
            && figures[other as usize].is_still()
            && (disc.place - own.place).dot(wish.velocity) > 0.0
            && disc.place.distance(own.place) < own.radius + disc.radius + BARS_WITHIN
    };
    wish.neighbours.0[..wish.neighbours.1].iter().any(opposes)
}

/// What a body has found among its neighbours.
#[derive(Default)]
pub(super) struct Company {
    /// Whether any comes the other way.
    pub(super) is_met: bool,
    /// Whether any stands still right in front of it.
    pub(super) is_barred: bool,
    /// Whether any insists on its way.
    pub(super) is_asked: bool,
}

/// Works out how a body deals with its neighbours.
///
/// It bears right if someone is dead ahead, or comes head on where it has no lane. That breaks ties and sorts two crowds into lanes.
/// Where ways cross from all sides, it bears farther the longer it is held up, so the crowd turns like a roundabout.
/// Two that still make no headway turn sideways and brush past, so no crowd locks for good. Those that have the same goal queue instead, and one
/// that `is_packed` round its goal presses on nobody.
#[inline]
pub(super) fn size_up(
    discs: &[Disc],
    figures: &[Figure],
    wish: &mut Wish,
    has_lane: bool,
    is_packed: bool,
    left: f32,
    hindered: f32,
) -> Company {
    let own = &discs[wish.disc as usize];
    let own_figure = &figures[wish.disc as usize];
    let direction = wish.velocity.normalize_or_zero();
    let mut company = Company::default();
    let mut bears_right = false;
    let mut is_crossed = false;
    for (&other, squeeze) in wish.neighbours.0[..wish.neighbours.1]
        .iter()
        .zip(&mut wish.squeeze)
    {
        let figure = &figures[other as usize];
        let other = &discs[other as usize];
        let offset = other.place - own.place;
        let agreement = figure.bearing.dot(direction);
        let is_ahead = offset.dot(direction) > 0.0;
        let is_within = |gap: f32| {
            let metres = own.radius + other.radius + gap;
            offset.length_squared() < metres * metres
        };
        let aside = direction.perp_dot(offset).abs();
        let is_oncoming = (agreement < -0.3) | (other.velocity.dot(direction) < -0.5);
        company.is_asked |= figure.priority > 0;
        company.is_met |= is_oncoming;
        company.is_barred |= figure.is_still() & is_ahead & is_within(BARS_WITHIN);
        let is_head_on = is_oncoming & !has_lane & (aside < 1.0 + own.radius);
        let is_dead_ahead = !is_oncoming & (aside < 0.05) & figure.is_still();
        bears_right |=
            is_ahead & (is_head_on | (is_dead_ahead && !stands_beyond(own, other, left)));
        let pressing = own_figure.pressing.max(figure.pressing);
        // The rest matters only in a jam. The tests above take no branches, which could not be predicted.
        if hindered + pressing == 0.0 {
            continue;
        }
        let goal = own_figure.goal();
        let is_same_crowd = goal
            .zip(figure.goal())
            .is_some_and(|(own, its)| own.distance_squared(its) < SAME_CROWD * SAME_CROWD);
        is_crossed |= figure.is_walking()
            && !is_same_crowd
            && agreement < CROSSING
            && is_ahead
            && is_within(CROSSED_WITHIN);
        let may_brush = !is_packed
            && figure.packs_toward().is_none()
            && !(is_same_crowd && figure.is_walking());
        *squeeze = if may_brush { BRUSH * pressing } else { 0.0 };
    }
    // One who insists on its way keeps to that, since the others make room there.
    let insists = own_figure.priority > 0;
    if is_crossed && hindered > 0.0 && !has_lane && !is_packed && !insists {
        let turn = Vec2::new(
            1.0,
            (BEARS_RIGHT.y / BEARS_RIGHT.x + SWIRL * hindered).min(WIDEST_SWIRL),
        );
        bear_right(wish, turn.normalize());
    } else if bears_right && !is_packed {
        bear_right(wish, BEARS_RIGHT);
    }
    company
}

/// Turns the velocity of `wish` by `turn`, unless that leads into a wall. A body would stand there, and take itself to be held up.
#[inline]
fn bear_right(wish: &mut Wish, turn: Vec2) {
    let turned = turn.rotate(wish.velocity);
    let along_walls = slide(turned, &wish.walls.0[..wish.walls.1]);
    if along_walls.dot(turned) >= 0.5 * turned.length_squared() {
        wish.velocity = turned;
    }
}
