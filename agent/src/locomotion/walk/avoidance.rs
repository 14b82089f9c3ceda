//! From each body's corridor to the velocity that it wishes for, and from that to one that meets nobody.

use bumpalo::collections::Vec;
use glam::{Vec2, Vec3};
use populace_core::{Column, Jobs, Parts, flat, seconds};
use populace_nav::mesh::Passage;
use populace_nav::{Avoidance, Corridor, Disc, NEIGHBOURS, ProximityGrid, Wish};

use super::arrival::{stops_short, touches_arrivals};
use super::figure::Figure;
use super::give_way::PINNED;
use super::lane::Lane;
use super::lines;
use super::neighbours::{PARTING, is_opposed, keep_berth, keep_headway, push_out, size_up};
use super::pack::{Gathering, GoalKind, count_crowds, touched_member};
use super::standers::settle_stander;
use super::touch;
use super::turns::Signal;
use super::wish::{keep_leaving_hazard, left, wish};
use super::{Crowd, LocomotionState, Pace};
use crate::locomotion::steer::Intent;
use crate::locomotion::steering::{self, Steering};
use crate::{GRAIN, Scene};

/// The arena in which no job of real NPCs allocates.
pub const ARENA_BYTES: usize = GRAIN * (size_of::<Wish>() + 32) + 1024;
/// Seconds for which a velocity must meet nobody.
const HORIZON: f32 = 1.2;
/// The most seconds that a wall is sure to be away.
pub(super) const CLEAR_OF_WALLS: f32 = 0.1;
/// The seconds for which a body holds a motion where there is little room: by a wall, in a line, or in a crush.
pub(super) const CRAMPED: f32 = 0.07;

/// What the jobs of avoidance read.
pub(super) struct Neighbourhood<'a> {
    pub(super) scene: &'a Scene<'a>,
    pub(super) corridors: &'a [Corridor],
    pub(super) discs: &'a [Disc],
    pub(super) figures: &'a [Figure],
    pub(super) positions: &'a [Vec3],
    grid: &'a ProximityGrid,
    gatherings: &'a [Gathering],
    /// Seconds in this frame.
    pub(super) step: f32,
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
                for other in touch::endangered(discs, wish, flat(motion.velocity)) {
                    chunk.endangered.push(other);
                }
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

impl Neighbourhood<'_> {
    /// The nearest bodies within `range` of that of the NPC `agent`, on its floor.
    #[inline]
    pub(super) fn neighbours(&self, agent: usize, range: f32) -> ([u32; NEIGHBOURS], usize) {
        let simd = self.scene.setting.simd;
        self.grid
            .neighbours(simd, agent as u32, self.positions[agent], range)
    }

    /// The seconds for which a velocity must meet no wall. A body that lags needs half as long again as its lag to stop.
    #[inline]
    pub(super) fn wall_seconds(&self, locomotion: &LocomotionState) -> f32 {
        self.step.max(CLEAR_OF_WALLS) + 1.5 * locomotion.lag()
    }

    /// The frames for which the body that has this `pace` holds a motion that serves for some `seconds`.
    #[inline]
    pub(super) fn period(&self, pace: &Pace, seconds: f32) -> u32 {
        steering::period(seconds.min(pace.longest_hold), self.step)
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
        let walls = corridor.walls(mesh, &passage, pace.speed, self.wall_seconds(locomotion));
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
        if pace.turn.rank > 0 && locomotion.touches_arrivals == 0 {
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
            corridor,
            goal_kind,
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
                && locomotion.pack.is_pushing == 0
                && ((is_packed && goal_kind == GoalKind::Loose)
                    || touches_arrivals(discs, figures, agent, neighbours, corridor.target)),
        );
        let pinned = locomotion.trouble.pinned();
        locomotion.is_in_hazard = is_in_hazard.into();
        locomotion.stops_short = u32::from(
            goal_kind == GoalKind::Loose
                && locomotion.hindered > 0.0
                && stops_short(pinned, left(corridor, pace), is_in_hazard),
        );
        wish
    }
}
