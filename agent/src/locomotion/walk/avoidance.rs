//! From each body's corridor to the velocity that it wishes for, and from that to one that meets nobody.

use bumpalo::collections::Vec;
use glam::{Vec2, Vec3};
use populace_core::{Column, Jobs, Parts, flat, seconds};
use populace_nav::mesh::Passage;
use populace_nav::{Avoidance, Corridor, Disc, Finding, NEIGHBOURS, ProximityGrid, WALLS, Wish};

use super::arrival::touches_arrivals;
use super::figure::Figure;
use super::give_way::PINNED;
use super::lane::Lane;
use super::lines;
use super::neighbours::{
    PARTING, is_opposed, keep_berth, keep_headway, push_out, size_up, stands_beyond,
};
use super::pack::{Gathering, GoalKind, count_crowds, touched_member};
use super::shuffle::{self, Stander};
use super::touch;
use super::turns::Signal;
use super::wish::{keep_leaving_hazard, left, slide, straight_metres, wish};
use super::{Crowd, LocomotionState, Pace};
use crate::locomotion::steer::{Intent, Motion};
use crate::locomotion::steering::{self, Steering};
use crate::{GRAIN, Scene};

/// The arena in which no job of real NPCs allocates.
pub const ARENA_BYTES: usize = GRAIN * (size_of::<Wish>() + 32) + 1024;
/// Seconds for which a velocity must meet nobody.
const HORIZON: f32 = 1.2;
/// The most seconds that a wall is sure to be away.
const CLEAR_OF_WALLS: f32 = 0.1;
/// The seconds for which a body holds a motion where there is little room: by a wall, in a line, or in a crush if it lags by over `SLUGGISH`.
const CRAMPED: f32 = 0.07;
const SLUGGISH: f32 = 0.2;
/// A body goes as it wishes if others change its velocity by less than this share of its speed, and if its pose shows a velocity that
/// is within `FOLLOWS` of that.
const UNHINDERED: f32 = 0.1;
const FOLLOWS: f32 = 0.25;
/// The most seconds that count of being held up.
const LONGEST_HOLD_UP: f32 = 4.0;
/// A body that others have kept on the spot for this many seconds presses past them, and does so fully after `PRESSING` more.
const DEADLOCK: f32 = 9.0;
const PRESSING: f32 = 1.5;
/// A body that waits in a crowd looks for a gap once in this many seconds.
const LOOKS_FOR_GAP: f32 = 0.14;

/// What the jobs of avoidance read.
struct Neighbourhood<'a> {
    scene: &'a Scene<'a>,
    corridors: &'a [Corridor],
    discs: &'a [Disc],
    figures: &'a [Figure],
    positions: &'a [Vec3],
    grid: &'a ProximityGrid,
    gatherings: &'a [Gathering],
    /// Seconds in this frame.
    step: f32,
}

/// The second half of Move: gives each body of `active` that steers a velocity which meets nobody, and finishes its intent.
pub fn avoid_neighbours(
    scene: &Scene<'_>,
    corridors: &[Corridor],
    figures: &[Figure],
    locomotion: &mut Column<LocomotionState>,
    steering: &mut Column<Steering>,
    crowd: &mut Crowd,
    active: &[u32],
    mut intents: &mut [Intent],
    jobs: &mut Jobs,
) {
    if lines::are_due(scene.setting.clocks) {
        lines::form_lines(crowd, locomotion, steering);
    }
    if crowd.chunks.iter().all(|chunk| chunk.paces.is_empty()) {
        return;
    }
    let discs = &crowd.bodies.disc[..];
    crowd.gatherings.clear();
    if crowd.chunks.iter().any(|chunk| chunk.has_packed) {
        count_crowds(discs, figures, active, &mut crowd.gatherings);
    }
    crowd.grid.set(active, &crowd.bodies.position);

    let neighbourhood = Neighbourhood {
        scene,
        corridors,
        discs,
        figures,
        positions: &crowd.bodies.position,
        grid: &crowd.grid,
        gatherings: &crowd.gatherings,
        step: seconds(scene.setting.clocks.step),
    };
    let chunks = crowd.chunks.iter_mut();
    let chunks = chunks.map(|chunk| (chunk.take_intents(&mut intents), chunk));
    let rows = locomotion.part().deal(active, GRAIN);
    let shares = rows.zip(steering.part().deal(active, GRAIN)).zip(chunks);
    jobs.for_each(
        c"avoidance",
        shares,
        |(((_, mut locomotion), (_, mut steering)), (intents, chunk)), arena| {
            let mut wishes = Vec::with_capacity_in(chunk.paces.len(), arena);
            chunk.paces.retain_mut(|pace| {
                let locomotion = &mut locomotion[pace.agent];
                let count = wishes.len();
                if pace.is_walking {
                    wishes.push(neighbourhood.wish_of(locomotion, pace));
                } else if pace.follows_links {
                    let intent = pace.intent.map(|place| &mut intents[place]);
                    neighbourhood.keep_in_file(pace, locomotion, &mut steering[pace.agent], intent);
                } else {
                    wishes.extend(neighbourhood.wish_of_stander(locomotion, pace));
                }
                wishes.len() > count
            });
            let velocities = arena.alloc_slice_fill_copy(wishes.len(), Vec2::ZERO);
            let avoidance = Avoidance {
                discs,
                wishes: &wishes,
                horizon: HORIZON.max(neighbourhood.step),
                parting: neighbourhood.step.max(PARTING),
            };
            avoidance.run(scene.setting.simd, velocities);
            let mut unused = Intent::default();
            for ((wish, &velocity), pace) in wishes.iter().zip(&*velocities).zip(&mut chunk.paces) {
                let locomotion = &mut locomotion[pace.agent];
                let (motion, period) = if pace.is_walking {
                    neighbourhood.settle(wish, velocity, locomotion, pace)
                } else {
                    pace.draft.stroll();
                    let period = neighbourhood.period(pace, CRAMPED);
                    (settle_stander(wish, velocity, locomotion), period)
                };
                let endangered = touch::endangered(discs, wish, flat(motion.velocity));
                chunk.endangered.extend(endangered);
                let intent = pace.intent.map_or(&mut unused, |place| &mut intents[place]);
                let corners = &pace.ahead.corners[..pace.ahead.count];
                pace.draft.finish_walking(intent, motion, corners);
                steering[pace.agent].hold(motion, intent, period, neighbourhood.step);
            }
        },
    );
    for &agent in crowd.chunks.iter().flat_map(|chunk| &chunk.endangered) {
        steering[agent as usize].expire();
    }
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
    /// The nearest bodies within `range` of that of the NPC `agent`, on its floor.
    #[inline]
    fn neighbours(&self, agent: usize, range: f32) -> ([u32; NEIGHBOURS], usize) {
        let simd = self.scene.setting.simd;
        self.grid
            .neighbours(simd, agent as u32, self.positions[agent], range)
    }

    /// The frames for which the body that has this `pace` holds a motion that serves for some `seconds`.
    #[inline]
    fn period(&self, pace: &Pace, seconds: f32) -> u32 {
        steering::period(seconds.min(pace.longest_hold), self.step)
    }

    /// Slows a body that follows links, if it would walk into one ahead.
    fn keep_in_file(
        &self,
        pace: &Pace,
        locomotion: &mut LocomotionState,
        steering: &mut Steering,
        intent: Option<&mut Intent>,
    ) {
        let agent = pace.agent;
        let velocity = flat(steering.motion.velocity);
        let range = 1.0 + self.discs[agent].radius + 0.3 * velocity.length();
        let (neighbours, count) = self.neighbours(agent, range);
        // A leader and a follower would else slow each other down.
        let others = neighbours[..count].iter().map(|&other| other as usize);
        let others = others.filter(|&other| !self.figures[other].keeps_place());
        let others = others.map(|other| &self.discs[other]);
        let share = touch::keep_behind(&self.discs[agent], others, velocity);
        steering.motion.velocity *= share;
        locomotion.asked = velocity * share;
        if let Some(intent) = intent {
            intent.velocity = steering.motion.velocity.into();
        }
    }

    /// What a body that stands asks of the avoidance kernel, if it should step aside.
    fn wish_of_stander(&self, locomotion: &mut LocomotionState, pace: &Pace) -> Option<Wish> {
        let agent = pace.agent;
        let neighbours = self.neighbours(agent, shuffle::RANGE + self.discs[agent].radius);
        let stander = Stander {
            discs: self.discs,
            figures: self.figures,
            own: agent,
            neighbours: &neighbours.0[..neighbours.1],
            foes: pace.foes,
            footing: pace.footing,
            speed: pace.speed,
        };
        let step = locomotion.shuffle.review(&stander, pace.elapsed)?;
        let routing = self.scene.setting.routing;
        let gates = routing.open_gates();
        let corridor = &self.corridors[agent];
        let seconds = self.step.max(CLEAR_OF_WALLS) + 1.5 * locomotion.lag();
        let walls = if corridor.is_on_mesh() {
            let passage = corridor.passage(routing, &gates);
            corridor.walls(self.scene.setting.mesh, &passage, pace.speed, seconds)
        } else {
            let verge = routing.verge(corridor.traveller.profile, self.positions[agent], seconds);
            ([verge.unwrap_or_default(); WALLS], verge.iter().count())
        };
        // In a long frame, it must not go farther than a step.
        let speed = pace.speed.min(0.4 / self.step.max(1e-3));
        Some(Wish {
            disc: agent as u32,
            velocity: step
                .velocity(speed, &walls.0[..walls.1])
                .clamp_length_max(speed),
            speed,
            neighbours,
            walls,
            ..Wish::default()
        })
    }

    /// The lane of a body that is in line for a narrow place, unless it is in a jam that it must get out of.
    #[inline]
    fn lane(
        &self,
        locomotion: &LocomotionState,
        pace: &Pace,
        passage: &Passage<'_>,
    ) -> Option<Lane> {
        let insists = locomotion.give_way.priority() > 0 && locomotion.trouble.pinned() > PINNED;
        let is_in_jam =
            insists || locomotion.give_way.is_giving_way() || locomotion.trouble.dodge().is_some();
        if !pace.turn.is_in_line() || pace.signal != Signal::NONE || is_in_jam {
            return None;
        }
        let disc = &self.discs[pace.agent];
        let spot = self.corridors[pace.agent].at;
        let meets_wall = |to| !self.scene.setting.mesh.trace(passage, spot, to).is_clear;
        let corner = flat(pace.ahead.corners[0]);
        Lane::of(&pace.turn, disc.place, disc.radius, corner, meets_wall)
    }

    /// What a body that walks asks of the avoidance kernel.
    #[inline]
    fn wish_of(&self, locomotion: &mut LocomotionState, pace: &mut Pace) -> Wish {
        let agent = pace.agent;
        let Self {
            discs,
            figures,
            step,
            ..
        } = *self;
        pace.turn = locomotion.line.turn;
        pace.signal = locomotion.line.signal;
        let routing = self.scene.setting.routing;
        let mesh = self.scene.setting.mesh;
        let gates = routing.open_gates();
        let corridor = &self.corridors[agent];
        let passage = corridor.passage(routing, &gates);
        let walls = corridor.walls(
            mesh,
            &passage,
            pace.speed,
            step.max(CLEAR_OF_WALLS) + 1.5 * locomotion.lag(),
        );
        let mut wish = Wish {
            disc: agent as u32,
            velocity: wish(
                mesh,
                &passage,
                corridor,
                locomotion,
                &walls.0[..walls.1],
                pace,
                step,
            ),
            speed: pace.speed,
            walls,
            ..Wish::default()
        };
        let is_in_hazard = keep_leaving_hazard(mesh, &passage, corridor, &mut wish);
        let range = if discs[agent].yields > 0.0 {
            2.0 + discs[agent].radius + pace.speed * HORIZON
        } else {
            0.0
        };
        wish.neighbours = self.neighbours(agent, range);
        locomotion.bearing = wish.velocity.normalize_or_zero();
        locomotion.is_in_crush = touch::is_in_crush(discs, &wish).into();
        locomotion.narrow = pace.ahead.narrow.unwrap_or_default();
        let lane = self.lane(locomotion, pace, &passage);
        if let Some(direction) = lane.as_ref().and_then(|lane| lane.direction) {
            wish.velocity = direction * wish.velocity.length();
            locomotion.bearing = direction;
        }
        if !lane.as_ref().is_some_and(|lane| lane.is_inside) {
            wish.velocity = pace.turn.heed(
                discs[agent].place,
                wish.velocity,
                pace.speed,
                locomotion.lag(),
                pace.signal,
            );
        }
        if let Some(lane) = &lane {
            lane.keep(&mut wish, discs[agent].radius, locomotion.lag());
        }
        if std::mem::replace(&mut locomotion.rank, pace.turn.rank) > pace.turn.rank {
            locomotion
                .trouble
                .move_up_in_line(locomotion.hindered > 0.0);
        }
        locomotion.right_of_way.heed(pace.signal, pace.elapsed);
        if pace.signal.is_red() {
            locomotion.trouble.move_up();
        }
        if pace.turn.rank > 0 {
            locomotion.hindered = locomotion.hindered.min(0.5);
        }
        let has_lane = pace.turn.rank > 0
            || lane.is_some()
            || pace
                .ahead
                .narrow
                .is_some_and(|ends| ends[1].distance(corridor.at.point) < 3.0);
        let goal_kind = if pace.stops {
            pace.goal_kind
        } else {
            GoalKind::Own
        };
        let member = touched_member(
            discs,
            figures,
            &wish,
            corridor.target,
            goal_kind,
            &locomotion.pack,
        );
        wish.velocity = locomotion.pack.steer(
            member,
            &discs[agent],
            corridor.target,
            self.gatherings,
            wish.velocity,
            pace.elapsed,
        );
        let is_packed = member.is_some();
        let company = size_up(
            discs,
            figures,
            &mut wish,
            has_lane,
            is_packed,
            left(corridor, pace),
            locomotion.hindered,
        );
        if is_packed || discs[agent].yields == 0.0 {
            locomotion.give_way = bytemuck::Zeroable::zeroed();
        } else {
            let has_turn = locomotion.right_of_way.has_turn() || is_in_hazard;
            let pinned = match (locomotion.hindered > 0.0, is_in_hazard) {
                (false, _) => 0.0,
                (true, false) => locomotion.trouble.pinned(),
                (true, true) => f32::INFINITY,
            };
            locomotion.give_way.steer(
                discs,
                figures,
                &mut wish,
                company.is_asked,
                has_turn,
                pinned,
                pace.elapsed,
            );
        }
        if locomotion.give_way.is_giving_way() {
            locomotion.bearing = wish.velocity.normalize_or_zero();
        }
        if goal_kind != GoalKind::Own || locomotion.hindered == 0.0 {
            keep_berth(figures, &mut wish, corridor.target, locomotion.lag());
        }
        pace.push = push_out(discs, &wish, pace.speed);
        keep_headway(discs, &mut wish, locomotion.lag());
        locomotion.wary = if company.is_met {
            3.0
        } else {
            (locomotion.wary - pace.elapsed).max(0.0)
        };
        locomotion.is_barred = company.is_barred.into();
        locomotion.is_opposed =
            u32::from(company.is_barred && is_opposed(discs, figures, &wish, &pace.foes));
        let neighbours = &wish.neighbours.0[..wish.neighbours.1];
        locomotion.touches_arrivals = u32::from(
            locomotion.hindered > 0.0
                && locomotion.pack.is_circling == 0
                && ((is_packed && goal_kind == GoalKind::Loose)
                    || touches_arrivals(discs, figures, agent, neighbours, corridor.target)),
        );
        wish
    }

    /// How a body moves, now that the kernel has answered its `wish` with a `velocity`, and for how many frames.
    #[inline]
    fn settle(
        &self,
        wish: &Wish,
        velocity: Vec2,
        locomotion: &mut LocomotionState,
        pace: &Pace,
    ) -> (Motion, u32) {
        let corridor = &self.corridors[pace.agent];
        let own = &self.discs[pace.agent];
        // With nobody ahead, it is the walls that hold it, and waiting would not help.
        let is_ahead = |&other: &u32| {
            let other = &self.discs[other as usize];
            (other.place - own.place).dot(wish.velocity) > 0.0
                && !stands_beyond(own, other, left(corridor, pace))
        };
        let is_held_up = velocity.dot(wish.velocity) < 0.4 * wish.velocity.length_squared()
            && wish.neighbours.0[..wish.neighbours.1].iter().any(is_ahead);
        let change = if is_held_up {
            pace.elapsed
        } else {
            -pace.elapsed
        };
        locomotion.hindered = (locomotion.hindered + change).clamp(0.0, LONGEST_HOLD_UP);
        let presses = locomotion.hindered > 0.0 && locomotion.trouble.pinned() > DEADLOCK;
        let change = if presses { pace.elapsed } else { -pace.elapsed };
        locomotion.pressing = (locomotion.pressing + change / PRESSING).clamp(0.0, 1.0);
        if locomotion
            .pack
            .holds_back(wish.velocity, velocity, locomotion.hindered, pace.elapsed)
        {
            locomotion.hindered = locomotion.hindered.max(1.0);
            locomotion.asked = pace.push;
            let motion = Motion {
                velocity: Vec3::new(pace.push.x, 0.0, pace.push.y),
                heading: pace.push.normalize_or_zero(),
            };
            return (motion, self.period(pace, LOOKS_FOR_GAP));
        }
        let velocity = (velocity + pace.push).clamp_length_max(pace.speed);
        let velocity = touch::keep_clear(self.discs, wish, velocity, locomotion.lag());
        let (floor, period) = self.look_ahead(wish, velocity, locomotion, pace);
        // It is drawn back onto the mesh and to the floor, if it has strayed from either.
        let seconds = Vec3::new(0.3, 0.1, 0.3).max(Vec3::splat(period as f32 * self.step));
        let back = (floor - self.positions[pace.agent]) / seconds;
        let drawn_back = Vec3::new(velocity.x, 0.0, velocity.y) + back.clamp_length_max(pace.speed);
        locomotion.asked = flat(drawn_back);
        // One that is only jostled keeps facing where it is making for. An animation may take it that way, so that is
        // never into a wall.
        let walls = &wish.walls.0[..wish.walls.1];
        let heading = slide(velocity + wish.velocity * 0.25, walls).normalize_or_zero();
        let motion = Motion {
            velocity: drawn_back,
            heading: (heading + flat(back) * 2.0).normalize_or_zero(),
        };
        (motion, period)
    }

    /// A body's point on the navmesh, at the height to which this `velocity` takes it, and the frames for which it can hold that.
    #[inline]
    fn look_ahead(
        &self,
        wish: &Wish,
        velocity: Vec2,
        locomotion: &LocomotionState,
        pace: &Pace,
    ) -> (Vec3, u32) {
        let corridor = &self.corridors[pace.agent];
        let is_within = |other: Vec2, share: f32| {
            velocity.distance_squared(other) < (share * pace.speed) * (share * pace.speed)
        };
        let is_clear = is_within(wish.velocity, UNHINDERED)
            && is_within(locomotion.velocity, FOLLOWS)
            && locomotion.hindered == 0.0
            && locomotion.give_way.priority() == 0
            && pace.turn.rank == 0;
        // One that does not steer, such as a player, gives no warning of a change.
        let is_unsteered = |&other: &u32| {
            let other = &self.discs[other as usize];
            other.yields == 0.0 && other.velocity != Vec2::ZERO
        };
        let is_clear = is_clear
            && !wish.neighbours.0[..wish.neighbours.1]
                .iter()
                .any(is_unsteered);
        let is_cramped =
            pace.turn.is_in_line() || (locomotion.is_in_crush == 1 && locomotion.lag() > SLUGGISH);
        let busy = steering::busy_seconds(pace.speed);
        let seconds = match corridor.finding {
            _ if pace.is_turning && locomotion.hindered == 0.0 => 0.0,
            _ if is_cramped => CRAMPED.min(busy),
            Finding::WAY if is_clear => {
                steering::clear_seconds(pace.speed, straight_metres(corridor, locomotion, pace))
            }
            Finding::WAY => {
                let speed = velocity.length().max(locomotion.velocity.length());
                let metres = straight_metres(corridor, locomotion, pace);
                steering::avoiding_seconds(speed, metres).max(busy)
            }
            _ => busy,
        };
        let period = self.period(pace, seconds);
        let seconds = period as f32 * self.step;
        let floor = corridor.at.point;
        if seconds <= CLEAR_OF_WALLS {
            return (floor, period);
        }
        let setting = &self.scene.setting;
        let gates = setting.routing.open_gates();
        let passage = corridor.passage(setting.routing, &gates);
        let trace = setting
            .mesh
            .trace(&passage, corridor.at, flat(floor) + velocity * seconds);
        let period = if trace.is_clear {
            period
        } else {
            self.period(pace, CRAMPED.min(busy))
        };
        (floor.with_y(trace.end.point.y), period)
    }
}
