//! Choosing each body's next waypoint, and asking for the way there.

use glam::Vec3;
use populace_core::flat;
use populace_meta::Phase;
use populace_nav::{Finding, PASSING_REACH, Rank, Stage};

use super::arrival::AT_GOAL;
use super::{ARRIVED, Pace};
use crate::locomotion::gate;
use crate::locomotion::steer::reaches_corner;
use crate::locomotion::walk::trouble;
use crate::locomotion::walker::Walker;

/// A body takes a waypoint up to this many metres farther on when it is within `NEAR` of the one that it has, and holds all the way to that.
const LEG: f32 = 400.0;
const NEAR: f32 = 40.0;
/// A goal within this many metres of the navmesh is walked to over it.
const BESIDE: f32 = 1.5;
/// One that makes do with the nearest place looks for floor this many metres round its goal.
const MAKING_DO: f32 = 32.0;
/// One that others hold up has come to a waypoint, a slot or a cover within this many metres.
const LEEWAY: f32 = 1.2;
/// A way ends at the floor point of its journey if it is within these metres of that on the map, and in height.
const END_WITHIN: f32 = 0.3;
const END_HEIGHT: f32 = 0.5;
/// One that touches those who have arrived presses on for this many seconds for each metre to the goal, up to a limit.
const PRESS: f32 = 0.3;
const LONGEST_PRESS: f32 = 3.0;
/// It has not joined them while it goes faster than this many metres a second, since it would run on past.
const STOPPED: f32 = 1.0;

/// Moves a body's journey on, if it walks over the navmesh. It `joins_group` if it touches others who have arrived at a goal
/// that they can share.
pub(crate) fn follow(walker: &mut Walker<'_>, joins_group: bool) -> Pace {
    let scene = walker.scene;
    let objects = walker.objects;
    let row = walker.row;
    let setting = &scene.setting;
    let routing = setting.routing;
    let elapsed = walker.elapsed;
    let locomotion = &mut *walker.locomotion;
    let corridor = &*walker.corridor;
    let journey = &walker.journey;
    let has_legs = routing
        .profile(journey.traveller.profile)
        .turn_radius
        .is_none()
        && !journey.is_flying()
        && !scene.host_moves(journey);
    locomotion.has_arrived &= u32::from(!journey.is_under_way());
    locomotion.is_direct &= u32::from(locomotion.direct_to == journey.waypoint);
    if !(journey.is_moving()
        && has_legs
        && corridor.is_on_mesh()
        && locomotion.is_direct == 0
        && !locomotion.trouble.keeps_to_links())
    {
        locomotion.hindered = 0.0;
        locomotion.pressing = 0.0;
        locomotion.waited = 0.0;
        if journey.has_leapt()
            && journey.is_moving()
            && has_legs
            && locomotion.is_direct == 0
            && journey.stage != Stage::TO_PANEL
        {
            walker.rejoin();
        }
        walker.drop_way();
        return Pace::default();
    }

    let speed = journey.speed(routing, walker.own_speed);
    let position = walker.position;
    let pace = Pace {
        is_walking: true,
        speed,
        ..Pace::default()
    };
    let is_answer = corridor.ticket.is_null() && corridor.target == journey.waypoint;
    match corridor.finding {
        _ if !journey.has_route() => {
            locomotion.waited += elapsed;
            walker.drop_way();
            return pace;
        }
        Finding::BLOCKED | Finding::UNKNOWN if is_answer => {
            trouble::take_setback(walker);
            return pace;
        }
        _ => {
            locomotion.waited = if corridor.finding == Finding::WAY {
                0.0
            } else {
                locomotion.waited + elapsed
            }
        }
    }

    let radius = scene.radius(objects, row);
    let gates = routing.open_gates();
    let window = &objects.window[row];
    let passage = routing.passage(&journey.traveller, 0, &gates);
    let journey = &mut walker.journey;
    let is_on_mesh = |point: Vec3| {
        setting
            .mesh
            .nearest_uncut(&passage, point, BESIDE)
            .is_some()
    };
    let mut is_new = corridor.target != journey.waypoint || !journey.has_leapt();
    let mut leaves_mesh = false;
    if is_answer && corridor.finding == Finding::WAY && !is_new {
        let metres = flat(corridor.end - corridor.at.point).length();
        let is_gate = journey.has_gate_ahead(routing, window);
        let is_last = journey.stage == Stage::APPROACHING;
        let is_errand = is_last && objects.routine[row].phase == Phase::SENT;
        let from_goal = |point: Vec3| flat(point - journey.goal).length();
        let patience = if locomotion.is_barred == 1 { 0.4 } else { 3.0 };
        let is_held_up = locomotion.hindered > patience && locomotion.is_in_hazard == 0;
        let is_there = if journey.stops_at_waypoint() {
            metres <= ARRIVED
        } else {
            reaches_corner(metres, speed)
        };
        // One that is held up makes do with being near.
        let is_near = is_held_up
            && if is_errand {
                from_goal(position) <= AT_GOAL + radius
            } else {
                metres < LEEWAY
            };
        // The farther out it is, the longer it looks for a gap, so that the group packs and grows no tail.
        let has_tried = locomotion.hindered > (PRESS * from_goal(position)).min(LONGEST_PRESS);
        let has_stopped = locomotion.velocity.length_squared() < STOPPED * STOPPED;
        let has_waited = (is_held_up && has_tried) || locomotion.stops_short == 1;
        let is_in_group = has_waited && has_stopped && is_last && joins_group;
        if is_in_group || ((is_there || is_near) && corridor.ahead(None).length <= metres + 0.5) {
            if is_last {
                // A prop, or its own size, may keep it from the goal.
                let is_short = from_goal(corridor.end) > AT_GOAL + radius
                    || (corridor.end.y - journey.goal.y).abs() > BESIDE;
                // At the floor point that the journey has chosen, the meta tick judges, as in every presence.
                let is_at_end = flat(corridor.end - journey.end).length() <= radius.max(END_WITHIN)
                    && (corridor.end.y - journey.end.y).abs() <= END_HEIGHT;
                journey.fell_short |= u8::from(is_errand && is_short && !is_at_end);
                locomotion.arrived_at = corridor.target;
                locomotion.has_arrived = 1;
                locomotion.stops_short = 0;
                locomotion.trouble.move_up();
            }
            match journey
                .gate_ahead(routing, window)
                .filter(|&gate| gate::spans_gap(scene, gate))
            {
                Some(gate) => journey.stop_at_gate(gate),
                None => journey.reach_waypoint(routing, window),
            }
            is_new = true;
            leaves_mesh = is_gate;
        }
    }
    if !journey.is_moving() {
        return Pace::default();
    } else if is_new && (leaves_mesh || !is_on_mesh(journey.waypoint)) {
        locomotion.is_direct = 1;
        locomotion.direct_to = journey.waypoint;
        return Pace::default();
    } else if is_new || (corridor.is_whole() && position.distance(journey.waypoint) < NEAR) {
        journey.leap(routing, window, LEG, is_on_mesh);
    }

    let stops = journey.stops_at_waypoint() || journey.has_gate_ahead(routing, window);
    let corridor = &mut *walker.corridor;
    if corridor.target != journey.waypoint || corridor.runs_short() {
        let is_end = matches!(journey.stage, Stage::APPROACHING | Stage::TO_PANEL)
            || journey.has_gate_ahead(routing, window);
        let makes_do = journey.stage == Stage::APPROACHING && journey.fell_short == 1;
        corridor.target = journey.waypoint;
        corridor.or_nearest = makes_do.into();
        corridor.reach = match (makes_do, is_end) {
            (true, _) => MAKING_DO,
            (false, true) => BESIDE + radius,
            (false, false) => PASSING_REACH,
        };
        let rank = Rank {
            repeat: corridor.finding == Finding::WAY,
            civilian: journey.traveller.combat == 0,
            far: false,
        };
        walker.requests.asks_way = Some(rank);
    }
    Pace { stops, ..pace }
}
