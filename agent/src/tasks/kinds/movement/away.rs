//! Picking a point round the NPC itself: to flee to, or to stroll to.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use populace_core::{Reason, flat};
use populace_meta::needs::flee;
use populace_meta::travel;

use super::{DIRECTIONS, Picker, cheapest, turned};
use crate::facts::subject::Subject;
use crate::perception::contact::CONTACTS;
use crate::tactical::evade;

/// The points of a way that are weighed against each threat, as shares of it.
const SAMPLES: [f32; 4] = [0.15, 0.35, 0.65, 1.0];
/// One that is cornered slips past a threat only if that is within this many metres.
const NEAR_THREAT: f32 = 10.0;
/// From farther threats, a way must gain this share of its full length.
const LEAST_GAIN: f32 = 0.25;
/// The metres of a step aside in a corner.
const STEP_ASIDE: f32 = 4.0;
/// What each metre by which a wall cuts that step short costs, as metres of safety.
const SHORT_STEP: f32 = 4.0;

/// The metres from `point` to the nearest of `threats`.
fn safety(threats: &[Option<Vec3>], point: Vec3) -> f32 {
    let distances = threats.iter().flatten().map(|it| it.distance(point));
    distances.fold(f32::INFINITY, f32::min)
}

impl Picker<'_> {
    /// The end of the straight way that keeps farthest from all threats, from start to end. So it runs between them if it must.
    /// `None` if it is cornered far from them, and stands.
    pub(super) fn flee(&mut self) -> Result<Option<Vec3>, Reason> {
        let view = self.view;
        let here = self.view.position();
        let length = self.movement.range[1];
        let mut threats = [None; CONTACTS];
        match self.movement.subject {
            Subject::Target => {
                threats =
                    std::array::from_fn(|nth| view.contacts[nth].if_known().map(|it| it.position))
            }
            subject => threats[0] = view.locate(subject).map(|spot| spot.place),
        }
        let nearest = cheapest(
            threats
                .into_iter()
                .flatten()
                .map(|it| (it, it.distance(here))),
        )
        .ok_or(Reason::TargetLost)?;
        let away = flat(evade::away_from(&view, nearest.0));
        let heading = self.brains.locomotion[view.agent]
            .velocity
            .normalize_or_zero();
        let cost = |end: Vec3| {
            let danger = |threat: Vec3| {
                SAMPLES
                    .iter()
                    .map(|&share| 10.0 / (1.0 + here.lerp(end, share).distance(threat)))
                    .sum::<f32>()
            };
            // A way that a wall cuts short leads into a corner, and one that it has taken is worth keeping to.
            threats.into_iter().flatten().map(danger).sum::<f32>()
                + 6.0 * (1.0 - end.distance(here) / length)
                - 0.3 * heading.dot(flat(end - here).normalize_or_zero())
        };
        let is_pressed = nearest.1 < NEAR_THREAT;
        let is_worthwhile =
            |&end: &Vec3| is_pressed || safety(&threats, end) >= nearest.1 + LEAST_GAIN * length;
        // The short ways are for one who is near the edge of its tether.
        let offsets = (0..2 * DIRECTIONS).map(|nth| {
            turned(away, TAU * nth as f32 / DIRECTIONS as f32)
                * if nth < DIRECTIONS {
                    length
                } else {
                    0.3 * length
                }
        });
        let on_mesh = self.trace_ends(
            here,
            offsets.take(if self.zone.is_some() {
                2 * DIRECTIONS
            } else {
                DIRECTIONS
            }),
        );
        let best = on_mesh.map(|ends| {
            let ends = ends
                .filter(|&end| self.may_run_to(end))
                .filter(is_worthwhile);
            cheapest(ends.map(|end| (end, cost(end))))
        });
        match best {
            Some(Some((end, _))) => Ok(Some(end)),
            Some(None) if is_pressed => Err(Reason::NoRoute),
            Some(None) => self.keep_to_corner(&threats, away),
            None => self
                .refuge(nearest.0, nearest.1 + length)
                .map(Some)
                .ok_or(Reason::NoRoute),
        }
    }

    /// Whether a straight run to `end` is allowed, and is more than a step.
    fn may_run_to(&self, end: Vec3) -> bool {
        end.distance(self.view.position()) > 1.0 && self.may_stand(end) && !self.crosses_hazard(end)
    }

    /// Where one goes that can get no farther from its `threats`. It ends its run and stands, but for a step aside.
    fn keep_to_corner(&self, threats: &[Option<Vec3>], away: Vec2) -> Result<Option<Vec3>, Reason> {
        let view = self.view;
        let here = view.position();
        let journey = &view.fact_context.objects.journey[view.row];
        if journey.is_under_way() {
            let keeps_away = safety(threats, journey.goal) >= safety(threats, here) - STEP_ASIDE;
            return Ok(Some(journey.goal).filter(|&goal| keeps_away && self.may_stand(goal)));
        }
        if !self.is_restless() {
            return Ok(None);
        }
        let offsets = (0..DIRECTIONS)
            .map(|nth| turned(away, TAU * nth as f32 / DIRECTIONS as f32) * STEP_ASIDE);
        let ends = self.trace_ends(here, offsets).into_iter().flatten();
        let ends = ends.filter(|&end| self.may_run_to(end));
        let cost =
            |end: Vec3| SHORT_STEP * (STEP_ASIDE - end.distance(here)) - safety(threats, end);
        cheapest(ends.map(|end| (end, cost(end))))
            .map(|(end, _)| Some(end))
            .ok_or(Reason::NoRoute)
    }

    /// A point of the network that is about `distance` from a `threat`. One that it is making for will do, until it is near.
    pub(super) fn refuge(&mut self, threat: Vec3, distance: f32) -> Option<Vec3> {
        let view = self.view;
        let objects = self.view.fact_context.objects;
        let journey = &objects.journey[view.row];
        let is_away = journey.is_under_way()
            && journey.goal.distance(threat) > view.position().distance(threat) + 2.0;
        let other = || {
            flee::refuge(
                &view.fact_context.scene.setting,
                objects,
                view.row,
                threat,
                distance,
                None,
                &mut self.random,
            )
        };
        is_away
            .then_some(journey.goal)
            .or_else(other)
            .filter(|&goal| self.may_stand(goal))
    }

    /// Any point that it may stand on.
    pub(super) fn roam(&mut self) -> Result<Vec3, Reason> {
        let view = self.view;
        let [least, most] = self.movement.range;
        let setting = &view.fact_context.scene.setting;
        let objects = view.fact_context.objects;
        let here = view.position();
        let first = self.random.between(0.0, TAU);
        let length = self.random.between(least, most);
        let offsets = (0..DIRECTIONS).map(|nth| {
            turned(Vec2::X, first + TAU * (nth * 7) as f32 / DIRECTIONS as f32) * length
        });
        let is_fit =
            |picker: &Self, end: Vec3| end.distance(here) > least / 2.0 && picker.may_stand(end);
        if let Some(mut ends) = self.trace_ends(here, offsets) {
            return ends
                .find(|&end| is_fit(self, end))
                .ok_or(Reason::Unavailable);
        }
        let traveller = &travel::traveller(setting, objects, view.row);
        let from = objects.journey[view.row].shore();
        let spots = [(); 4].map(|()| {
            setting
                .routing
                .stroll_spot(traveller, from, here, most, &mut self.random)
        });
        spots
            .into_iter()
            .flatten()
            .find(|&end| is_fit(self, end))
            .ok_or(Reason::Unavailable)
    }
}
