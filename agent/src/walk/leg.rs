//! Choosing each body's next waypoint, and asking for the way there.

use glam::Vec3;
use populace_core::flat;
use populace_meta::{Phase, Population};
use populace_nav::{Finding, Rank, Stage};

use super::{ARRIVED, Pace};
use crate::steer::reaches_corner;
use crate::{Agents, Scene};

/// A body takes a waypoint this many metres farther on when it is within `NEAR` of the one that it has.
const LEG: f32 = 40.0;
const NEAR: f32 = 14.0;
/// A goal within this many metres of the navmesh is walked to over it. A waypoint that is only passed may lie under an
/// obstacle, so the way can end farther from that.
const BESIDE: f32 = 1.5;
const PASSING: f32 = 8.0;

impl Agents {
    /// Moves the journey of the NPC in `seat` on, if it walks over the navmesh.
    pub(super) fn lead(&mut self, scene: &Scene<'_>, population: &mut Population, seat: usize, step: f32) -> Pace {
        let (setting, routing, row) = (&scene.setting, scene.setting.routing, self.brains.object[seat].index());
        let own_speed = self.own_speed(scene, population, seat);
        let (stride, corridor, journey) =
            (&mut self.brains.stride[seat], &population.router.corridors[seat], &population.objects.journey[row]);
        let has_legs = routing.profile(journey.traveller.profile).turn_radius.is_none()
            && !journey.is_flying()
            && !scene.host_moves(journey);
        stride.is_direct &= u32::from(stride.direct_to == journey.waypoint);
        if !(journey.is_moving()
            && has_legs
            && corridor.is_on_mesh()
            && stride.is_direct == 0
            && !stride.trouble.keeps_to_links())
        {
            (stride.hindered, stride.waited) = (0.0, 0.0);
            if journey.has_leapt()
                && journey.is_moving()
                && has_legs
                && stride.is_direct == 0
                && journey.stage != Stage::TO_PANEL
            {
                population.regain(setting, row);
            }
            population.router.drop_way(seat);
            return Pace::default();
        }

        let (speed, position) = (journey.speed(routing, own_speed), population.objects.position(row));
        let (pace, is_answer) = (
            Pace { is_walking: true, speed, ..Pace::default() },
            corridor.ticket.is_null() && corridor.target == journey.waypoint,
        );
        match corridor.finding {
            _ if !journey.has_route() => {
                stride.waited += step;
                population.router.drop_way(seat);
                return pace;
            }
            Finding::BLOCKED | Finding::UNKNOWN if is_answer => {
                self.take_setback(scene, population, seat);
                return pace;
            }
            _ => stride.waited = if corridor.finding == Finding::WAY { 0.0 } else { stride.waited + step },
        }

        let radius = scene.radius(&population.objects, row);
        let (gates, window) = (routing.open_gates(), &population.objects.window[row]);
        let (passage, journey) = (routing.passage(&journey.traveller, 0, &gates), &mut population.objects.journey[row]);
        let is_on_mesh = |point: Vec3| setting.mesh.nearest_uncut(&passage, point, BESIDE).is_some();
        let (mut is_new, mut leaves_mesh) = (corridor.target != journey.waypoint || !journey.has_leapt(), false);
        if is_answer && corridor.finding == Finding::WAY && !is_new {
            let (metres, is_gate) =
                (flat(corridor.end - corridor.at.point).length(), journey.has_gate_ahead(routing, window));
            // One that is held up makes do with being near. A crowd that was sent to one point needs room.
            let is_held_up = stride.hindered > if stride.is_barred == 1 { 0.4 } else { 3.0 };
            let leeway = match population.objects.routine[row].phase {
                _ if !is_held_up => 0.0,
                Phase::SENT if !is_gate => 3.0 + 2.0 * stride.hindered,
                _ => 1.2,
            };
            let is_there = if journey.stops_at_waypoint() { metres <= ARRIVED } else { reaches_corner(metres, speed) };
            if (is_there || metres < leeway) && corridor.ahead(false).length <= metres + 0.5 {
                journey.reach_waypoint(routing, window);
                (is_new, leaves_mesh) = (true, is_gate);
            }
        }
        if !journey.is_moving() {
            return Pace::default();
        } else if is_new && (leaves_mesh || !is_on_mesh(journey.waypoint)) {
            (stride.is_direct, stride.direct_to) = (1, journey.waypoint);
            return Pace::default();
        } else if is_new || position.distance(journey.waypoint) < NEAR {
            journey.leap(routing, window, LEG, is_on_mesh);
        }

        let (stops, corridor) = (
            journey.stops_at_waypoint() || journey.has_gate_ahead(routing, window),
            &mut population.router.corridors[seat],
        );
        if corridor.target != journey.waypoint || corridor.runs_short() {
            let is_end = matches!(journey.stage, Stage::APPROACHING | Stage::TO_PANEL)
                || journey.has_gate_ahead(routing, window);
            (corridor.target, corridor.reach) = (journey.waypoint, if is_end { BESIDE + radius } else { PASSING });
            let rank =
                Rank { repeat: corridor.finding == Finding::WAY, civilian: journey.traveller.combat == 0, far: false };
            population.router.ask_way(seat, rank, scene.now());
        }
        Pace { stops, ..pace }
    }
}
