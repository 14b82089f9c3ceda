//! From each body's corridor to the velocity that it wishes for, and from that to one that meets nobody.

use bumpalo::collections::Vec;
use glam::{Vec2, Vec3};
use populace_core::{Column, Grid, Jobs, Parts, flat, seconds};
use populace_nav::{Avoidance, Corridor, Disc, Finding, NEIGHBOURS, Wish};

use super::arrival::touches_arrivals;
use super::pack::{Gathering, GoalKind, SAME_CROWD, count_crowds, touched_member};
use super::queue::line_up;
use super::shuffle::{self, Footing, Stander};
use super::turns::{Signal, take_turns};
use super::{Crowd, Figure, LocomotionState, Pace};
use crate::locomotion::steer::{Intent, Motion};
use crate::{GRAIN, Gait, Scene};

/// The arena in which no job of real NPCs allocates.
pub const ARENA_BYTES: usize = GRAIN * (size_of::<Wish>() + 32) + 1024;
/// Seconds for which a velocity must meet nobody.
const HORIZON: f32 = 1.2;
/// A body that is this many metres higher or lower is on another floor.
const STOREY: f32 = 1.5;
/// The most radians a second by which a body that is under way changes its wish, unless it turns about.
const TURNING: f32 = 9.0;
/// A body that has been held up for this many seconds goes right to the next corner, since cutting it may be what holds it.
const WEDGED: f32 = 2.0;
/// A body does not turn before a corner if a wall would leave it less than this share of its speed.
const HEAD_ON: f32 = 0.15;
/// For this many seconds, a body that has lost its way goes on as it was.
const COASTING: f32 = 0.25;

/// The most seconds that count of being held up.
const LONGEST_HOLD_UP: f32 = 4.0;
/// The largest share of their two radii that two do without: as they go the same way, and as they brush past.
const SHOULDER: f32 = 0.1;
const BRUSH: f32 = 0.45;

/// The share of their two radii that one leaves between itself and a packed crowd: at least, and for each second by which it lags.
const BERTH: [f32; 2] = [0.08, 0.6];
/// A body that walks pushes out of another that is nearer than this share of their two radii, so as to be out in `PARTING` seconds.
const INSIDE: f32 = 0.85;
const PARTING: f32 = 0.4;

/// What the jobs of avoidance read.
struct Neighbourhood<'a> {
    scene: &'a Scene<'a>,
    corridors: &'a [Corridor],
    discs: &'a [Disc],
    figures: &'a [Figure],
    grid: &'a Grid,
    gatherings: &'a [Gathering],
    /// Seconds in this frame.
    step: f32,
}

/// The second half of Move: gives each body of `active` that walks a velocity which meets nobody, and finishes its intent.
pub fn avoid_neighbours(
    scene: &Scene<'_>,
    corridors: &[Corridor],
    locomotion: &mut Column<LocomotionState>,
    crowd: &mut Crowd,
    active: &[u32],
    mut intents: &mut [Intent],
    jobs: &mut Jobs,
) {
    if !crowd.chunks.iter().any(|chunk| chunk.has_mover) {
        return;
    }
    crowd.queue_entries.clear();
    crowd
        .queue_entries
        .extend(crowd.chunks.iter().flat_map(|chunk| &chunk.queue_entries));
    for (place, turn) in line_up(&mut crowd.queue_entries) {
        // Those at the head of a line have the right of way.
        crowd.chunks[place / GRAIN].paces[place % GRAIN].turn = turn;
        crowd.discs[place].yields = (0.2 + 0.4 * turn.rank as f32).min(1.0);
    }
    crowd.passers.clear();
    crowd
        .passers
        .extend(crowd.chunks.iter().flat_map(|chunk| &chunk.passers));
    take_turns(&mut crowd.passers, &mut crowd.sides, |place, wait| {
        let pace = &mut crowd.chunks[place / GRAIN].paces[place % GRAIN];
        pace.signal = if wait.is_some() {
            Signal::Wait
        } else {
            Signal::Go
        };
        if let Some(turn) = wait {
            pace.turn = turn;
            crowd.discs[place].yields = 1.0;
        }
    });
    let discs = &crowd.discs[..];
    count_crowds(discs, &crowd.figures, &mut crowd.gatherings);
    crowd.grid.sort(discs.len(), |disc| discs[disc].place);

    let neighbourhood = Neighbourhood {
        scene,
        corridors,
        discs,
        figures: &crowd.figures,
        grid: &crowd.grid,
        gatherings: &crowd.gatherings,
        step: seconds(scene.setting.clocks.step),
    };
    let chunks = crowd.chunks.iter_mut();
    let chunks = chunks.map(|chunk| (chunk.take_intents(&mut intents), chunk));
    let shares = locomotion.part().deal(active, GRAIN).zip(chunks);
    jobs.for_each(
        c"avoidance",
        shares,
        |((active, mut locomotion), (intents, chunk)), arena| {
            let mut wishes = Vec::with_capacity_in(active.len(), arena);
            for (nth, pace) in chunk.paces.iter_mut().enumerate() {
                let agent = active[nth] as usize;
                let disc = chunk.first_place + nth;
                if pace.is_walking {
                    wishes.push(neighbourhood.wish_of(disc, agent, &mut locomotion[agent], pace));
                } else if pace.footing != Footing::Fixed {
                    wishes.extend(neighbourhood.wish_of_stander(
                        disc,
                        agent,
                        &mut locomotion[agent],
                        pace,
                    ));
                }
            }
            let velocities = arena.alloc_slice_fill_copy(wishes.len(), Vec2::ZERO);
            let avoidance = Avoidance {
                discs,
                wishes: &wishes,
                horizon: HORIZON.max(neighbourhood.step),
                parting: neighbourhood.step.max(PARTING),
            };
            avoidance.run(scene.setting.simd, velocities);
            for (wish, &velocity) in wishes.iter().zip(&*velocities) {
                let nth = wish.disc as usize - chunk.first_place;
                let agent = active[nth] as usize;
                let pace = &chunk.paces[nth];
                let locomotion = &mut locomotion[agent];
                let motion = if pace.is_walking {
                    neighbourhood.settle(wish, velocity, agent, locomotion, pace)
                } else {
                    settle_stander(wish, velocity, locomotion)
                };
                if let Some(place) = pace.intent {
                    let corners = &pace.ahead.corners[..pace.ahead.count];
                    pace.draft
                        .finish_walking(&mut intents[place], motion, corners);
                    if !pace.is_walking && intents[place].gait == Gait::Run {
                        intents[place].gait = Gait::Walk;
                    }
                }
            }
        },
    );
}

/// How a body that stood moves, now that the kernel has answered its `wish` with a `velocity`.
#[inline]
fn settle_stander(wish: &Wish, velocity: Vec2, locomotion: &mut LocomotionState) -> Motion {
    // It pushes its way out, and those whom it then enters part from it in turn. So a heap spreads from within.
    let velocity = if locomotion.shuffle.is_parting() {
        slide(wish.velocity, &wish.walls.0[..wish.walls.1])
    } else {
        velocity
    };
    locomotion.asked = velocity;
    locomotion.bearing = wish.velocity.normalize_or_zero();
    locomotion.is_barred =
        u32::from(velocity.dot(wish.velocity) < 0.4 * wish.velocity.length_squared());
    Motion {
        velocity: Vec3::new(velocity.x, 0.0, velocity.y),
        heading: velocity.normalize_or_zero(),
    }
}

impl Neighbourhood<'_> {
    /// The nearest bodies within `range` of the one that has this `disc`, on its floor.
    #[inline]
    fn neighbours(&self, disc: usize, range: f32) -> ([u32; NEIGHBOURS], usize) {
        let height = self.figures[disc].height;
        let spans = self.grid.spans(self.discs[disc].place, range);
        let near = spans.flat_map(|span| &self.grid.order()[span]).copied();
        let on_floor =
            near.filter(|&other| (self.figures[other as usize].height - height).abs() < STOREY);
        nearest(self.discs, disc, range, on_floor)
    }

    /// What the NPC `agent`, which stands, asks of the avoidance kernel if it should step aside.
    fn wish_of_stander(
        &self,
        disc: usize,
        agent: usize,
        locomotion: &mut LocomotionState,
        pace: &Pace,
    ) -> Option<Wish> {
        let neighbours = self.neighbours(disc, shuffle::RANGE + self.discs[disc].radius);
        let stander = Stander {
            discs: self.discs,
            figures: self.figures,
            own: disc,
            neighbours: &neighbours.0[..neighbours.1],
            footing: pace.footing,
            speed: pace.speed,
        };
        let frames = if locomotion.shuffle.is_at_rest() {
            shuffle::frames_to_look(self.scene)
        } else {
            1
        };
        let step = locomotion
            .shuffle
            .review(&stander, self.step * frames as f32)?;
        let routing = self.scene.setting.routing;
        let gates = routing.open_gates();
        let corridor = &self.corridors[agent];
        let seconds = self.step.max(0.1) + 1.5 * locomotion.lag();
        let walls = corridor.walls(
            self.scene.setting.mesh,
            &corridor.passage(routing, &gates),
            pace.speed,
            seconds,
        );
        // In a long frame, it must not go farther than a step.
        let speed = pace.speed.min(0.4 / self.step.max(1e-3));
        Some(Wish {
            disc: disc as u32,
            velocity: step
                .velocity(speed, &walls.0[..walls.1])
                .clamp_length_max(speed),
            speed,
            neighbours,
            walls,
            ..Wish::default()
        })
    }

    /// What the NPC `agent`, which has this `disc`, asks of the avoidance kernel.
    #[inline]
    fn wish_of(
        &self,
        disc: usize,
        agent: usize,
        locomotion: &mut LocomotionState,
        pace: &mut Pace,
    ) -> Wish {
        let Self {
            discs,
            figures,
            step,
            ..
        } = *self;
        let routing = self.scene.setting.routing;
        let mesh = self.scene.setting.mesh;
        let gates = routing.open_gates();
        let corridor = &self.corridors[agent];
        let passage = corridor.passage(routing, &gates);
        let walls = corridor.walls(
            mesh,
            &passage,
            pace.speed,
            step.max(0.1) + 1.5 * locomotion.lag(),
        );
        let mut wish = Wish {
            disc: disc as u32,
            velocity: wish(corridor, locomotion, &walls.0[..walls.1], pace, step),
            speed: pace.speed,
            walls,
            ..Wish::default()
        };
        let range = if discs[disc].yields > 0.0 {
            2.0 + discs[disc].radius + pace.speed * HORIZON
        } else {
            0.0
        };
        wish.neighbours = self.neighbours(disc, range);
        locomotion.bearing = wish.velocity.normalize_or_zero();
        locomotion.narrow = pace.ahead.narrow.unwrap_or_default();
        wish.velocity = pace.turn.heed(
            discs[disc].place,
            wish.velocity,
            pace.speed,
            locomotion.lag(),
        );
        if std::mem::replace(&mut locomotion.rank, pace.turn.rank) > pace.turn.rank {
            locomotion.trouble.move_up();
        }
        locomotion.right_of_way.heed(pace.signal, step);
        if pace.signal == Signal::Wait {
            locomotion.trouble.move_up();
        }
        if pace.turn.rank > 0 {
            locomotion.hindered = locomotion.hindered.min(0.5);
        }
        let has_lane = pace.turn.rank > 0
            || pace
                .ahead
                .narrow
                .is_some_and(|ends| ends[1].distance(corridor.at.point) < 3.0);
        let goal_kind = if pace.stops {
            pace.goal_kind
        } else {
            GoalKind::Own
        };
        let member = touched_member(discs, figures, &wish, corridor.target, goal_kind);
        wish.velocity = locomotion.pack.steer(
            member,
            &discs[disc],
            corridor.target,
            self.gatherings,
            wish.velocity,
            step,
        );
        let is_packed = member.is_some();
        let [is_met, is_barred] = size_up(
            discs,
            figures,
            &mut wish,
            has_lane,
            is_packed,
            left(corridor, pace),
        );
        if goal_kind != GoalKind::Own || locomotion.hindered == 0.0 {
            keep_berth(figures, &mut wish, corridor.target, locomotion.lag());
        }
        pace.push = push_out(discs, &wish, pace.speed);
        locomotion.wary = if is_met {
            3.0
        } else {
            (locomotion.wary - step).max(0.0)
        };
        locomotion.is_barred = is_barred.into();
        let neighbours = &wish.neighbours.0[..wish.neighbours.1];
        locomotion.touches_arrivals = u32::from(
            locomotion.hindered > 0.0
                && locomotion.pack.is_circling == 0
                && ((is_packed && goal_kind == GoalKind::Loose)
                    || touches_arrivals(discs, figures, disc, neighbours, corridor.target)),
        );
        wish
    }

    /// How the NPC `agent` moves, now that the kernel has answered its `wish` with a `velocity`.
    #[inline]
    fn settle(
        &self,
        wish: &Wish,
        velocity: Vec2,
        agent: usize,
        locomotion: &mut LocomotionState,
        pace: &Pace,
    ) -> Motion {
        let Self {
            discs,
            figures,
            step,
            ..
        } = *self;
        let routing = self.scene.setting.routing;
        let mesh = self.scene.setting.mesh;
        let gates = routing.open_gates();
        let corridor = &self.corridors[agent];
        let mut floor = corridor.at.point;
        if step > 0.1 {
            let passage = corridor.passage(routing, &gates);
            floor.y = mesh
                .trace(&passage, corridor.at, flat(floor) + velocity * step)
                .end
                .point
                .y;
        }
        // With nobody ahead, it is the walls that hold it, and waiting would not help.
        let is_ahead = |&other: &u32| {
            let own = &discs[wish.disc as usize];
            let other = &discs[other as usize];
            (other.place - own.place).dot(wish.velocity) > 0.0
                && !stands_beyond(own, other, left(corridor, pace))
        };
        let is_held_up = velocity.dot(wish.velocity) < 0.4 * wish.velocity.length_squared()
            && wish.neighbours.0[..wish.neighbours.1].iter().any(is_ahead);
        locomotion.hindered = (locomotion.hindered + if is_held_up { step } else { -step })
            .clamp(0.0, LONGEST_HOLD_UP);
        if locomotion
            .pack
            .holds_back(wish.velocity, velocity, locomotion.hindered, step)
        {
            locomotion.hindered = locomotion.hindered.max(1.0);
            locomotion.asked = pace.push;
            return Motion {
                velocity: Vec3::new(pace.push.x, 0.0, pace.push.y),
                heading: pace.push.normalize_or_zero(),
            };
        }
        let velocity = (velocity + pace.push).clamp_length_max(pace.speed);
        // It is drawn back onto the mesh and to the floor, if it has strayed from either.
        let place = discs[wish.disc as usize].place;
        let back = (floor - Vec3::new(place.x, figures[wish.disc as usize].height, place.y))
            / Vec3::new(0.3, 0.1, 0.3).max(Vec3::splat(step));
        let drawn_back = Vec3::new(velocity.x, 0.0, velocity.y) + back.clamp_length_max(pace.speed);
        locomotion.asked = flat(drawn_back);
        // One that is only jostled keeps facing where it is making for. An animation may take it that way, so that is
        // never into a wall.
        let walls = &wish.walls.0[..wish.walls.1];
        let heading = slide(velocity + wish.velocity * 0.25, walls).normalize_or_zero();
        Motion {
            velocity: drawn_back,
            heading: (heading + flat(back) * 2.0).normalize_or_zero(),
        }
    }
}

/// Has the body of `wish` stop a little short of those who are packed round its `goal`, and the more so the more it `lags`.
#[inline]
fn keep_berth(figures: &[Figure], wish: &mut Wish, goal: Vec3, lag: f32) {
    for (&other, squeeze) in wish.neighbours.0[..wish.neighbours.1]
        .iter()
        .zip(&mut wish.squeeze)
    {
        if figures[other as usize]
            .packs_toward
            .is_some_and(|its| its.distance(goal) < SAME_CROWD)
        {
            *squeeze = -(BERTH[0] + BERTH[1] * lag);
        }
    }
}

/// The velocity, of up to `speed`, that takes the body of `wish` out of those that it is deeper inside than it means to be.
#[inline]
fn push_out(discs: &[Disc], wish: &Wish, speed: f32) -> Vec2 {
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

/// What is left of `velocity` along `walls`. Each is a normal, and the least speed along that.
#[inline]
pub(super) fn slide(velocity: Vec2, walls: &[(Vec2, f32)]) -> Vec2 {
    walls.iter().fold(velocity, |way, &(normal, least)| {
        way + normal * (least - way.dot(normal)).max(0.0)
    })
}

/// The velocity that a body would take if it were alone. It notes the way ahead in `pace`.
#[inline]
fn wish(
    corridor: &Corridor,
    locomotion: &LocomotionState,
    walls: &[(Vec2, f32)],
    pace: &mut Pace,
    step: f32,
) -> Vec2 {
    if let Some(dodge) = locomotion.trouble.dodge() {
        return dodge * pace.speed;
    } else if corridor.finding != Finding::WAY {
        return if locomotion.waited < COASTING {
            locomotion.asked.clamp_length_max(pace.speed)
        } else {
            Vec2::ZERO
        };
    }
    pace.ahead = corridor.ahead(locomotion.wary > 0.0 || pace.turn.is_in_line());
    let [first, second, ..] = pace.ahead.corners.map(flat);
    let place = flat(corridor.at.point);
    let (mut direction, distance) = (first - place).normalize_and_length();
    let mut speed = pace.speed.min(distance / step.max(1e-6));
    if pace.ahead.count > 1 && locomotion.hindered < WEDGED {
        // It begins to turn before the corner, and the sooner the more it lags.
        let share = (1.0 - distance / (0.5 + pace.speed * (0.2 + locomotion.lag()))).max(0.0);
        let early_turn = direction
            .lerp((second - first).normalize_or_zero(), share)
            .normalize_or(direction);
        if slide(early_turn * pace.speed, walls).length() > HEAD_ON * pace.speed {
            direction = early_turn;
        }
        speed = pace.speed.min(distance.max(0.5) / step.max(1e-6));
    }
    direction = corridor.aim_through_portal(direction);
    if pace.stops {
        speed = speed.min(locomotion.braking(pace.ahead.length, step));
    }
    // One that is going the wrong way slows while it turns, and most of all near its goal, which it would circle.
    let alignment = if locomotion.velocity.length_squared() > 0.04 && step < 0.2 {
        locomotion.velocity.normalize().dot(direction)
    } else {
        1.0
    };
    let before = if locomotion.wary + locomotion.hindered > 0.0 {
        locomotion.bearing
    } else {
        locomotion.asked.normalize_or_zero()
    };
    if locomotion.asked.length_squared() > 0.04 && before.dot(direction) > -0.5 {
        direction = before
            .move_towards(direction, TURNING * step)
            .normalize_or(direction);
    }
    direction
        * speed
        * if pace.stops && pace.ahead.length < 2.0 {
            alignment.max(0.1)
        } else {
            (0.7 + 0.4 * alignment).min(1.0)
        }
}

/// Metres from a body to where it stops, as the crow flies.
#[inline]
fn left(corridor: &Corridor, pace: &Pace) -> f32 {
    if pace.stops {
        flat(corridor.end - corridor.at.point).length()
    } else {
        f32::INFINITY
    }
}

/// Whether `other` stands too far off to be in the way of one who has only so many metres `left`.
#[inline]
fn stands_beyond(own: &Disc, other: &Disc, left: f32) -> bool {
    other.yields == 0.0 && other.place.distance(own.place) > left + own.radius + other.radius
}

/// The nearest of `others` within `range` of a disc.
#[inline]
fn nearest(
    discs: &[Disc],
    own: usize,
    range: f32,
    others: impl Iterator<Item = u32>,
) -> ([u32; NEIGHBOURS], usize) {
    let mut found = [0; NEIGHBOURS];
    let mut squares = [range * range; NEIGHBOURS];
    let mut count = 0;
    for other in others.filter(|&other| other as usize != own) {
        let square = discs[other as usize]
            .place
            .distance_squared(discs[own].place);
        if square < squares[NEIGHBOURS - 1] {
            let mut place = count.min(NEIGHBOURS - 1);
            while place > 0 && squares[place - 1] > square {
                found[place] = found[place - 1];
                squares[place] = squares[place - 1];
                place -= 1;
            }
            found[place] = other;
            squares[place] = square;
            count = NEIGHBOURS.min(count + 1);
        }
    }
    (found, count)
}

/// Works out how a body deals with its neighbours, and returns whether any comes the other way, and whether
/// any stands still right in front of it.
///
/// It bears right if someone is dead ahead, or comes head on where it has no lane. That breaks ties and sorts two crowds into lanes. Two that
/// still hold each other up turn sideways and brush past, so no crowd locks for good. Those that go the same way queue instead, and one
/// that `is_packed` round its goal presses on nobody.
#[inline]
fn size_up(
    discs: &[Disc],
    figures: &[Figure],
    wish: &mut Wish,
    has_lane: bool,
    is_packed: bool,
    left: f32,
) -> [bool; 2] {
    let own = &discs[wish.disc as usize];
    let hindered = figures[wish.disc as usize].hindered;
    let direction = wish.velocity.normalize_or_zero();
    let mut is_met = false;
    let mut is_barred = false;
    let mut bears_right = false;
    for (&other, squeeze) in wish.neighbours.0[..wish.neighbours.1]
        .iter()
        .zip(&mut wish.squeeze)
    {
        let figure = &figures[other as usize];
        let other = &discs[other as usize];
        let offset = other.place - own.place;
        let agreement = figure.bearing.dot(direction);
        let aside = direction.perp_dot(offset).abs();
        let is_oncoming = agreement < -0.3 || other.velocity.dot(direction) < -0.5;
        is_met |= is_oncoming;
        is_barred |= figure.is_still
            && offset.dot(direction) > 0.0
            && offset.length() < own.radius + other.radius + 0.5;
        bears_right |= !is_packed
            && offset.dot(direction) > 0.0
            && if is_oncoming {
                !has_lane && aside < 1.0 + own.radius
            } else {
                aside < 0.05 && figure.is_still && !stands_beyond(own, other, left)
            };
        let goal = figures[wish.disc as usize].goal;
        let is_same_crowd = goal
            .zip(figure.goal)
            .is_some_and(|(own, its)| own.distance(its) < SAME_CROWD);
        let (after, most) = match (figure.is_walking, agreement > 0.3 || is_same_crowd) {
            _ if is_packed || figure.packs_toward.is_some() => (0.0, 0.0),
            (true, true) => (0.5, SHOULDER),
            (true, false) => (1.0, BRUSH),
            (false, _) => (2.5, BRUSH),
        };
        let rate = BRUSH / (LONGEST_HOLD_UP - after);
        *squeeze = ((hindered.max(figure.hindered) - after) * rate).clamp(0.0, most);
    }
    if bears_right {
        wish.velocity = Vec2::new(0.94, 0.34).rotate(wish.velocity);
    }
    [is_met, is_barred]
}
