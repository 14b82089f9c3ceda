//! Intents: where each real body should go and look.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::{Name, ObjectId, flat, flat_direction, seconds};
use populace_meta::{Objects, Setting};
use populace_nav::{Journey, Stage};
use populace_planner::tree::Status;
use populace_tactics::{Cover, CoverHeight, FiringPoints};

use crate::facts::values::{FactContext, View};
use crate::locomotion::drive::Mover;
use crate::locomotion::overrides::MovementOverrides;
use crate::locomotion::steering::Steering;
use crate::locomotion::walker::Walker;
use crate::tasks::kinds::{Act, TakeCover, TaskKind};
use crate::tasks::task::{Step, Tasks};
use crate::{AlertLevel, Scene};

/// The most corners in an intent.
pub const CORNERS: usize = 4;

/// A body turns for the next node when it is this many metres from one, plus what it covers in `LEAD` seconds.
const CORNER: f32 = 0.25;
const LEAD: f32 = 0.1;
/// A flier looks for navmesh to land on within this many metres of its goal.
const LANDING_RANGE: f32 = 10.0;
/// A body runs if its task sets a speed that is this many times its walking speed.
const RUNS_ABOVE: f32 = 1.5;

/// Whether a body at `speed` turns for the next waypoint, `metres` from the one that it has.
#[inline]
pub(crate) fn reaches_corner(metres: f32, speed: f32) -> bool {
    metres <= CORNER + speed * LEAD
}

/// How fast a body should go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u32)]
#[non_exhaustive]
pub enum Gait {
    /// Not at all.
    #[default]
    Stand,
    /// At its walking speed.
    Walk,
    /// At its running speed.
    Run,
    /// At its strafing speed, facing its target whichever way it goes.
    Strafe,
}

/// What a real NPC wants of its body in this frame. The pose that the host gives back is the truth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct Intent {
    /// Whose body.
    pub object: ObjectId,
    /// That object's user data.
    pub user_data: u64,
    /// Whom it is watching, or null.
    pub target: ObjectId,
    /// Distance a second.
    pub velocity: [f32; 3],
    /// A level unit vector.
    pub facing: [f32; 3],
    /// The point to turn its head to: what it is told to look at, its aim, what it has noticed, or else along its way.
    pub look: [f32; 3],
    /// The point to aim at: its target's eyes, or where those would show over or beside its last known cover. With no target,
    /// straight ahead.
    pub aim: [f32; 3],
    /// The next points of its route. Those from `corner_count` on repeat the last, or are where it stands.
    pub corners: [[f32; 3]; CORNERS],
    /// How many of those it knows.
    pub corner_count: u32,
    /// Where it means to stop.
    pub stop_position: [f32; 3],
    /// Which way it means to face there, or zero if it does not care.
    pub stop_facing: [f32; 3],
    /// The stance that it means to take there.
    pub stop_stance: Name,
    /// Its stance now: a word from content, such as `crouch`. The empty name is upright.
    pub stance: Name,
    /// How fast to go.
    pub gait: Gait,
    /// The profile in which it travels, which on a ferry is the ferry's.
    pub profile: Name,
    /// How high the cover is that it holds. It is `Open` if it holds none.
    pub cover_height: CoverHeight,
    /// How it can fire from there.
    pub firing_points: FiringPoints,
    /// Whether it is in the air, or taking off. The height of its velocity then matters too.
    pub flying: bool,
    /// How alert it is, from 0 to 100: for a detection meter.
    pub alertness: f32,
    /// The level that this has led to.
    pub alert: AlertLevel,
    /// Whom it looks at: its target, or else whoever it is noticing or has heard; or null.
    pub attention: ObjectId,
}

/// How a body moves in this frame.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Motion {
    pub(crate) velocity: Vec3,
    /// Which way it is making for, or zero.
    pub(crate) heading: Vec2,
}

/// What it takes to finish an intent once the body's motion is known.
#[derive(Clone, Copy, Default)]
pub(crate) struct Draft {
    position: Vec3,
    eye_height: f32,
    /// Its gait if it moves, and whether it has that even if it stands, because the host moves it.
    gait: Gait,
    is_hosted: bool,
    /// Whether the intent has a facing, a point to look at and a point to aim at that its motion does not change.
    has_facing: bool,
    has_look: bool,
    has_aim: bool,
}

impl Draft {
    /// Has a body walk that would run, since it only steps aside.
    #[inline]
    pub(crate) fn stroll(&mut self) {
        if self.gait == Gait::Run {
            self.gait = Gait::Walk;
        }
    }

    /// Finishes the intent of a body that walks over the navmesh, whose next `corners` there come before those of its route.
    #[inline]
    pub(crate) fn finish_walking(&self, intent: &mut Intent, motion: Motion, corners: &[Vec3]) {
        let by_links = intent.corners.map(Vec3::from);
        let count = if corners.is_empty() {
            0
        } else {
            intent.corner_count as usize
        };
        let all = corners.iter().chain(&by_links[..count]).copied();
        set_corners(intent, self.position, all);
        self.finish(intent, motion);
    }

    #[inline]
    fn finish(&self, intent: &mut Intent, motion: Motion) {
        let Motion { velocity, heading } = motion;
        intent.velocity = velocity.into();
        intent.gait = if velocity == Vec3::ZERO && !self.is_hosted {
            Gait::Stand
        } else {
            self.gait
        };
        if !self.has_facing && heading != Vec2::ZERO {
            intent.facing = [heading.x, 0.0, heading.y];
        } else if !self.has_facing
            && let Some(facing) = flat_direction(velocity)
        {
            intent.facing = facing.into();
        }
        let eye_level = Vec3::Y * self.eye_height;
        let ahead = self.position + Vec3::from(intent.facing);
        if !self.has_look {
            let way = if intent.corner_count > 1 {
                intent.corners[1].into()
            } else {
                ahead
            };
            intent.look = (way + eye_level).into();
        }
        if !self.has_aim {
            intent.aim = (ahead + eye_level).into();
        }
    }
}

#[inline]
fn set_corners(intent: &mut Intent, position: Vec3, corners: impl Iterator<Item = Vec3>) {
    intent.corners = [position.into(); CORNERS];
    intent.corner_count = 0;
    for corner in corners.take(CORNERS) {
        intent.corners[intent.corner_count as usize..].fill(corner.into());
        intent.corner_count += 1;
    }
}

/// Writes a body's `intent`. That of one which `is_walking` over the navmesh is still to be finished, with the draft.
#[inline]
pub(crate) fn steer(
    view: &View<'_>,
    overrides: &MovementOverrides,
    walker: &mut Walker<'_>,
    is_walking: bool,
    is_exiting: bool,
    intent: &mut Intent,
) -> Draft {
    prepare_landing(walker, overrides);
    let is_halted = is_exiting || overrides.halts == 1 || walker.scene.host_moves(&walker.journey);
    let mut motion = if is_halted || is_walking {
        Motion::default()
    } else {
        move_along_links(walker)
    };
    if overrides.hovers == 1 && walker.journey.stop_short_of_landing() {
        motion.velocity = Vec3::ZERO;
    }
    let stays_aloft = walker.locomotion.is_aloft == 1 && overrides.hovers == 1;
    walker.locomotion.is_aloft = u32::from(walker.journey.is_flying() || stays_aloft);

    let draft = draft_intent(view, overrides, &walker.journey, is_exiting, false, intent);
    intent.flying = walker.locomotion.is_aloft == 1;
    let routing = walker.scene.setting.routing;
    let corners = walker
        .journey
        .corners(routing, &walker.objects.window[walker.row]);
    if is_walking {
        // Its corridor leads to the first.
        set_corners(intent, walker.position, corners.take(CORNERS).skip(1));
    } else {
        set_corners(intent, walker.position, corners);
        walker.locomotion.asked = flat(motion.velocity);
        draft.finish(intent, motion);
    }
    draft
}

/// Writes the `intent` of a body that holds its `steering`.
#[inline]
pub(crate) fn hold(
    view: &View<'_>,
    overrides: &MovementOverrides,
    steering: &Steering,
    is_exiting: bool,
    intent: &mut Intent,
) {
    let journey = &view.fact_context.objects.journey[view.row];
    let has_heading = steering.motion.heading != Vec2::ZERO;
    let mut draft = draft_intent(view, overrides, journey, is_exiting, has_heading, intent);
    if steering.is_walking + steering.follows_links == 0 {
        draft.stroll();
    }
    steering.show_corners(intent, draft.position);
    draft.finish(intent, steering.motion);
}

/// Has a flier that has nowhere to go come down, and one in the air pick its spot on the navmesh, once that is in memory.
#[inline]
fn prepare_landing(walker: &mut Walker<'_>, overrides: &MovementOverrides) {
    let Setting { routing, mesh, .. } = walker.scene.setting;
    let journey = &mut walker.journey;
    if walker.locomotion.is_aloft == 1 && overrides.hovers == 0 && !journey.is_under_way() {
        journey.descend(routing, walker.position);
    }
    if journey.is_flying() && journey.stage != Stage::LANDING {
        let radius = walker.scene.agent_type(walker.objects, walker.row).radius;
        let gates = routing.open_gates();
        let passage = routing.passage(&journey.traveller, mesh.atlas().size_for(radius), &gates);
        let spot = mesh.nearest(&passage, journey.goal, LANDING_RANGE);
        journey.land_at(spot.map_or(journey.goal, |spot| spot.point));
    }
}

/// How a vehicle, a flier or a body off the navmesh moves.
#[inline]
fn move_along_links(walker: &mut Walker<'_>) -> Motion {
    let setting = &walker.scene.setting;
    let profile = setting.routing.profile(walker.journey.traveller.profile);
    let is_flying = walker.journey.is_flying();
    let mut mover = Mover {
        routing: setting.routing,
        journey: &mut walker.journey,
        window: &walker.objects.window[walker.row],
        locomotion: walker.locomotion,
        position: walker.position,
        pace: walker.own_speed,
        step: seconds(setting.clocks.step),
    };
    match profile.turn_radius {
        Some(radius) if !is_flying => Motion {
            velocity: mover.drive(walker.objects.facing[walker.row], radius),
            heading: walker.locomotion.heading,
        },
        _ => Motion {
            velocity: mover.follow_links(),
            heading: Vec2::ZERO,
        },
    }
}

/// The gait of a body while it moves.
#[inline]
fn gait(objects: &Objects, row: usize, overrides: &MovementOverrides) -> Gait {
    let runs = if overrides.speed > 0.0 {
        overrides.speed > RUNS_ABOVE * objects.paces[row][0]
    } else {
        objects.routine[row].runs()
    };
    match (overrides.strafes == 1, runs) {
        (true, _) => Gait::Strafe,
        (false, true) => Gait::Run,
        (false, false) => Gait::Walk,
    }
}

/// Writes all of `intent` that does not depend on the body's motion. The facing is the one that it has if it stands still, and is
/// left out if it `has_heading`.
#[inline(always)]
fn draft_intent(
    view: &View<'_>,
    overrides: &MovementOverrides,
    journey: &Journey,
    is_exiting: bool,
    has_heading: bool,
    intent: &mut Intent,
) -> Draft {
    let FactContext { scene, objects, .. } = *view.fact_context;
    let row = view.row;
    let position = objects.position(row);
    let routine = &objects.routine[row];
    let slot_facing = routine
        .station()
        .map(|_| scene.setting.statics.slots()[routine.slot as usize].facing());
    let mut bearing = bearing(scene, view.tasks, overrides);
    if let Some(need) = routine.number()
        && (slot_facing.is_some() || routine.is_still())
    {
        bearing.stop_stance = scene.definitions.need_stances[need];
        bearing.stance = if routine.is_still() {
            bearing.stop_stance
        } else {
            Name::default()
        };
    }
    if let Some(pause) = routine.pause(scene.setting.rules)
        && let Some(action) = scene.definitions.action(pause.action)
    {
        bearing.stance = action.stance;
    }
    let target = view.target;
    let strafe_facing = match target {
        Some(target) if overrides.strafes == 1 => flat_direction(target.position - position),
        _ => None,
    };
    let facing = match strafe_facing {
        Some(facing) => facing,
        None if has_heading => Vec3::ZERO,
        None => standing_facing(view, overrides, &bearing, slot_facing, is_exiting),
    };
    let alert = view.alert;
    let eye_height = scene.agent_type(objects, row).eye_height;
    let interest = if alert.level() == AlertLevel::Searching {
        None
    } else {
        alert.interest()
    };
    let aim = target.map(|target| target.aim);
    let look = bearing
        .look
        .or(aim)
        .or(interest.map(|place| place + Vec3::Y * eye_height));
    let if_there = |other: ObjectId| objects.ids.row(other).map_or(ObjectId::NULL, |_| other);
    let stop_facing = bearing
        .cover
        .and_then(|cover| flat_direction(cover.facing))
        .or(slot_facing)
        .or(bearing.slot_facing);
    let stop_position = if journey.is_under_way() {
        journey.end
    } else {
        position
    };
    *intent = Intent {
        object: objects.id(row),
        user_data: objects.user_data[row],
        target: if_there(view.target_id()),
        facing: facing.into(),
        look: look.unwrap_or_default().into(),
        aim: aim.unwrap_or_default().into(),
        profile: scene
            .setting
            .routing
            .profile(journey.traveller.profile)
            .name,
        stop_position: stop_position.into(),
        stop_facing: stop_facing.unwrap_or_default().into(),
        stop_stance: bearing.stop_stance,
        stance: bearing.stance,
        cover_height: bearing.cover.unwrap_or_default().height,
        firing_points: bearing.cover.unwrap_or_default().fires,
        alertness: alert.value,
        alert: alert.level(),
        attention: if_there(alert.attention),
        ..Intent::default()
    };
    Draft {
        position,
        eye_height,
        gait: gait(objects, row, overrides),
        is_hosted: journey.stage == Stage::HOSTED,
        has_facing: strafe_facing.is_some(),
        has_look: look.is_some(),
        has_aim: aim.is_some(),
    }
}

/// Which way a body faces while it stands. `slot_facing` is that of the slot that its routine holds.
#[inline]
fn standing_facing(
    view: &View<'_>,
    overrides: &MovementOverrides,
    bearing: &Bearing,
    slot_facing: Option<Vec3>,
    is_exiting: bool,
) -> Vec3 {
    let FactContext { scene, objects, .. } = *view.fact_context;
    let row = view.row;
    let position = objects.position(row);
    let routine = &objects.routine[row];
    if overrides.keeps_facing == 1 {
        objects.facing[row]
    } else if let Some(facing) = slot_facing
        && routine.is_settled()
    {
        facing
    } else if let Some(look) = bearing.look
        && let Some(facing) = flat_direction(look - position)
    {
        facing
    } else if bearing.is_in_slot
        && let Some(facing) = bearing.slot_facing
    {
        facing
    } else if !is_exiting
        && let Some(target) = view.target
        && let Some(facing) = flat_direction(target.position - position)
    {
        facing
    } else if let Some(cover) = bearing.cover
        && let Some(facing) = flat_direction(cover.facing)
    {
        facing
    } else if let Some(pause) = routine.pause(scene.setting.rules)
        && let Some(marker) = pause.marker(&scene.setting, routine)
    {
        marker.facing()
    } else if routine.is_at_post(scene.setting.rules) {
        objects.home_facing[row].into()
    } else {
        objects.facing[row]
    }
}

/// What an NPC's tasks say of how it holds itself.
#[derive(Default)]
struct Bearing {
    stance: Name,
    stop_stance: Name,
    cover: Option<Cover>,
    look: Option<Vec3>,
    slot_facing: Option<Vec3>,
    is_in_slot: bool,
}

/// The innermost task that has a say in a thing decides it.
#[inline(always)]
fn bearing(scene: &Scene<'_>, tasks: &Tasks, overrides: &MovementOverrides) -> Bearing {
    let mut bearing = Bearing {
        look: overrides.look(),
        ..Bearing::default()
    };
    for task in tasks.iter() {
        match scene.definitions.kind(task) {
            TaskKind::Visit(_) => {
                bearing.slot_facing = task
                    .slot
                    .thing()
                    .map(|slot| scene.setting.statics.slots()[slot].facing());
                bearing.is_in_slot = task.status == Status::DONE;
            }
            TaskKind::TakeCover(TakeCover { stance, .. }) => {
                bearing.cover = scene.cover_of(task);
                bearing.stop_stance = stance;
                bearing.stance = if task.status == Status::DONE {
                    stance
                } else {
                    Name::default()
                };
            }
            TaskKind::Act(Act(action)) if task.step == Step::WAITING => {
                let stance = scene.definitions.performances[action].stance;
                bearing.stance = if stance == Name::default() {
                    bearing.stance
                } else {
                    stance
                };
            }
            _ => {}
        }
    }
    bearing
}
