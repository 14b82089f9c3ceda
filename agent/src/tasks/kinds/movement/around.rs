//! Picking a point round a subject: to keep a range from it, to circle it, or to follow it.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use populace_core::{Reason, flat, nearest_on_segment};

use super::{DIRECTIONS, Picker, Style, cheapest, turned};
use crate::facts::reachability;
use crate::facts::subject::Spot;
use crate::tactical::evade;

/// The allies that it keeps apart from.
const ALLIES: usize = 8;
/// A follower makes for where its subject will be in this many seconds.
const LEAD: f32 = 0.8;
/// The metres of a step aside, and those by which one who circles makes for a point ahead.
const SHUFFLE: f32 = 2.5;
const STRIDE: f32 = 4.0;
/// The metres beyond its range at which it may still stay where it is.
const SLACK: f32 = 2.0;
/// A subject that is slower than this many metres a second stands.
const CREEP: f32 = 0.5;
/// What it costs, as metres of walking: each metre out of range or too near to an ally, and being in the subject's way.
const MISS: f32 = 5.0;
const IN_THE_WAY: f32 = 40.0;

/// The subject, and those that the NPC shares it with.
struct Ring {
    place: Vec3,
    /// Where the points lie round.
    centre: Vec3,
    /// Which way the subject goes or else faces, and how fast.
    heading: Vec2,
    speed: f32,
    /// What it costs to be in front of that.
    flank: f32,
    /// Where each ally is, or is going.
    allies: [Option<Vec3>; ALLIES],
}

impl Picker<'_> {
    fn ring(&self, Spot { place, object }: Spot, active: &[u32]) -> Ring {
        let view = self.view;
        let movement = self.movement;
        let brains = self.brains;
        let scene = view.fact_context.scene;
        let objects = view.fact_context.objects;
        let row = objects.ids.row(object);
        let agent = row.and_then(|row| objects.agent_of(row));
        let velocity = agent
            .map(|agent| brains.locomotion[agent].velocity)
            .filter(|it| it.length() > CREEP)
            .unwrap_or_default();
        let heading = velocity
            .try_normalize()
            .or(row.map(|row| flat(objects.facing[row])))
            .unwrap_or_default();
        // There is no getting behind one who watches it, and a follower does not dance round one who only turns.
        let is_watched = agent.is_some_and(|agent| {
            brains.contacts[agent][0]
                .if_known()
                .is_some_and(|it| it.object.index() == view.row)
        });
        let flanks = if movement.style == Style::Follow {
            velocity != Vec2::ZERO
        } else {
            !is_watched
        };

        let near = movement.range[1] + movement.apart + 2.0 * SHUFFLE;
        let candidates = if movement.apart > 0.0 { active } else { &[] };
        let others = candidates
            .iter()
            .map(|&agent| brains.object[agent as usize].index());
        let mut allies = others
            .filter(|&other| {
                Some(other) != row && objects.position(other).distance_squared(place) < near * near
            })
            .filter(|&other| {
                objects.health[other] > 0.0 && scene.are_allies(objects, view.row, other)
            })
            .map(|other| match &objects.journey[other] {
                journey if journey.is_under_way() && movement.style != Style::Circle => {
                    journey.goal
                }
                _ => objects.position(other),
            });
        let ahead = if movement.style == Style::Follow {
            velocity * LEAD
        } else {
            Vec2::ZERO
        };
        let centre = (ahead != Vec2::ZERO)
            .then(|| {
                self.trace_ends(place, [Vec3::new(ahead.x, 0.0, ahead.y)].into_iter())?
                    .next()
            })
            .flatten();
        Ring {
            place,
            centre: centre.unwrap_or(place),
            heading,
            speed: velocity.length(),
            flank: movement.flank * f32::from(flanks),
            allies: std::array::from_fn(|_| allies.next()),
        }
    }

    /// What it costs to stand at `point`.
    fn cost(&self, ring: &Ring, point: Vec3) -> f32 {
        let movement = self.movement;
        let here = self.view.position();
        let offset = flat(point - ring.centre);
        let miss =
            (offset.length() - offset.length().clamp(movement.range[0], movement.range[1])).abs();
        let crowding: f32 = ring
            .allies
            .iter()
            .flatten()
            .map(|ally| (movement.apart - ally.distance(point)).max(0.0))
            .sum();
        let in_lane = |point: Vec3| {
            Vec2::new(
                flat(point - ring.place).dot(ring.heading),
                flat(point - ring.place).perp_dot(ring.heading),
            )
        };
        let from = in_lane(here);
        let to = in_lane(point);
        let length = 2.0 + 2.0 * ring.speed;
        let is_ahead = |it: Vec2| (0.0..length).contains(&it.x);
        let stands_in_lane = is_ahead(to) && to.y.abs() < movement.lane;
        let crosses_lane = movement.lane > 0.0
            && from.y * to.y < 0.0
            && is_ahead(from.lerp(to, from.y / (from.y - to.y)));
        let gap = nearest_on_segment(flat(here), flat(point), flat(ring.place))
            .distance(flat(ring.place));
        let runs_past = gap < 0.7 * movement.range[0].min(here.distance(ring.place));
        MISS * (miss + crowding)
            + ring.flank * (1.0 + offset.normalize_or_zero().dot(ring.heading)) / 2.0
            + IN_THE_WAY * (f32::from(stands_in_lane) + 0.25 * f32::from(crosses_lane || runs_past))
    }

    pub(super) fn go_round(&mut self, active: &[u32]) -> Result<Option<Vec3>, Reason> {
        let view = self.view;
        let movement = self.movement;
        let here = self.view.position();
        let ring = &self.ring(
            view.locate(movement.subject).ok_or(Reason::TargetLost)?,
            active,
        );
        let objects = view.fact_context.objects;
        let [least, most] = movement.range;
        let journey = &objects.journey[view.row];
        let [_, run] = objects.paces[view.row];
        let side = flat(evade::away_from(&view, ring.place));
        let distance = flat(here - ring.place).length();
        let is_cut_off = reachability::is_cut_off(&view, ring.place);
        if self
            .trace_ends(
                if is_cut_off { here } else { ring.centre },
                std::iter::empty(),
            )
            .is_none()
        {
            return Ok(self.go_without_mesh(ring, is_cut_off));
        }
        let radius = distance
            .clamp(least + 0.25 * (most - least), most - 0.25 * (most - least))
            .max(0.5);
        if movement.style == Style::Circle
            && !is_cut_off
            && let Some(goal) = self.circle(ring, side, radius, run)
        {
            return Ok(goal);
        }

        let is_restless = self.is_restless();
        // A follower whose subject is on the move keeps its place beside that, and not its place on the ground.
        let kept = if journey.is_under_way() {
            journey.goal
        } else {
            here
        };
        let from = here + (ring.centre - ring.place);
        // Across a gap every point may cost more than staying, but only setting out shows whether there is a way.
        let is_left_behind = !is_cut_off && flat(kept - ring.centre).length() > most + SLACK;
        let may_stay = !is_restless
            && !is_left_behind
            && (from == here || !journey.is_under_way())
            && self.may_stand(kept);
        let stay = may_stay.then(|| (kept, self.cost(ring, kept) + kept.distance(here) - 1.0));
        let aside = SHUFFLE.copysign(self.random.between(-1.0, 1.0)) / radius;
        let turns = [aside, -aside]
            .into_iter()
            .chain((0..DIRECTIONS).map(|nth| TAU * nth as f32 / DIRECTIONS as f32));
        let is_content = stay.is_some_and(|(_, cost)| cost <= 0.0);
        // One with no way to its subject does the best that it can on its own side.
        let (origin, length) = if is_cut_off {
            (here, (distance - radius).abs().max(SHUFFLE))
        } else {
            (ring.centre, radius)
        };
        let points = self.trace_ends(
            origin,
            turns
                .take(if is_content { 0 } else { usize::MAX })
                .map(|turn| turned(side, turn) * length),
        );
        let points = points.into_iter().flatten().filter(|&it| {
            self.may_stand(it)
                && (!is_restless || it.distance(here) > SHUFFLE / 2.0)
                && !(is_cut_off && self.crosses_hazard(it))
        });
        let best = cheapest(
            stay.into_iter()
                .chain(points.map(|it| (it, self.cost(ring, it) + it.distance(from)))),
        );
        let goal = best.map(|best| best.0).filter(|&goal| goal != here);
        if let Some(goal) = goal
            && movement.style == Style::Follow
        {
            self.keep_pace(ring, goal.distance(here) - ring.speed * LEAD);
        }
        Ok(goal)
    }

    /// Off the navmesh, only where the subject stands and the network are known to be safe to stand on.
    fn go_without_mesh(&mut self, ring: &Ring, is_cut_off: bool) -> Option<Vec3> {
        let objects = self.view.fact_context.objects;
        let [least, most] = self.movement.range;
        let middle = least.midpoint(most);
        let distance = flat(self.view.position() - ring.place).length();
        let follows = self.movement.style == Style::Follow;
        let farthest = match objects.journey[self.view.row].is_under_way() {
            // It goes on for as long as its subject does, and holds its distance by its speed.
            true if follows && ring.speed > 0.0 => least,
            true => middle,
            false => most,
        };
        if distance > farthest {
            if follows {
                // The last of a file is always behind, and must not rush at those before it.
                self.keep_pace(ring, (distance - middle) / 2.0);
            }
            Some(ring.place).filter(|&it| !is_cut_off && self.may_stand(it))
        } else if distance < least && !follows {
            self.refuge(ring.place, most)
        } else {
            None
        }
    }

    /// Has a follower that is some metres `behind` its place keep pace with its subject, and so not run up and stop again and again.
    fn keep_pace(&mut self, ring: &Ring, behind: f32) {
        let [walk, run] = self.view.fact_context.objects.paces[self.view.row];
        let slowest = if ring.speed > 0.0 {
            walk.min(ring.speed)
        } else {
            walk
        };
        self.speed = (ring.speed + behind.max(-1.0)).max(slowest).min(run);
    }

    /// A point some way on round the ring. Where that is barred it turns about, and behind an ally it slows down. With both
    /// ways barred there is no answer, and the NPC only keeps its range.
    fn circle(&mut self, ring: &Ring, side: Vec2, radius: f32, run: f32) -> Option<Option<Vec3>> {
        let way = if self.is_reversed { -1.0 } else { 1.0 };
        let open = |way: f32| {
            let point = self
                .trace_ends(
                    ring.centre,
                    [turned(side, way * (STRIDE / radius).min(1.0)) * radius].into_iter(),
                )?
                .next()?;
            (self.may_stand(point)
                && flat(point - ring.centre).length() >= 0.7 * self.movement.range[0])
                .then_some(point)
        };
        let Some(point) = open(way) else {
            open(-way)?;
            self.is_reversed ^= true;
            return Some(None);
        };
        let here = self.view.position();
        let onward = side.perp() * way;
        let is_just_ahead = |ally: &Vec3| {
            ally.distance(here) < self.movement.apart && flat(*ally - here).dot(onward) > 0.0
        };
        self.speed = if ring.allies.iter().flatten().any(is_just_ahead) {
            0.3 * run
        } else {
            0.0
        };
        Some(Some(point))
    }
}
