//! Move: where each real body should go and look.

use glam::{Vec2, Vec3};
use populace_core::{Jobs, Name, ObjectId, Parts, flat, flat_direction, seconds};
use populace_meta::{Objects, ObjectsPart, Places, Turns};
use populace_nav::Stage;
use populace_planner::tree::Status;
use populace_tactics::{Cover, CoverHeight, FiringPoints};

use crate::locomotion::drive::Mover;
use crate::locomotion::walk::{Crowd, LocomotionState, Pace};
use crate::tables::{Brains, GRAIN};
use crate::tasks::command::Commands;
use crate::tasks::course;
use crate::tasks::kinds::{Act, TakeCover, TaskKind};
use crate::tasks::task::Step;
use crate::{AlertLevel, Knowledge, Scene};

/// The most corners in an intent.
pub const CORNERS: usize = 4;

/// A body turns for the next node when it is this many metres from one, plus what it covers in `LEAD` seconds.
const CORNER: f32 = 0.25;
const LEAD: f32 = 0.1;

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

/// Works out the intent of each real object, whose `rows` ascend, and wakes the routines that are due.
pub fn steer(
    scene: &Scene<'_>,
    objects: &mut Objects,
    places: &Places,
    turns: &mut Turns,
    brains: &mut Brains,
    knowledge: &Knowledge,
    commands: &Commands,
    crowd: &mut Crowd,
    rows: &[u32],
    intents: &mut Vec<Intent>,
    jobs: &mut Jobs,
) {
    intents.resize(rows.len(), Intent::default());
    // Rows and agents are in different orders, so each job works on copies of its locomotion states.
    crowd.locomotion_states.clear();
    crowd.locomotion_states.extend(
        rows.iter()
            .map(|&row| brains.locomotion[objects.agent[row as usize] as usize]),
    );
    let paces = &crowd.paces;
    let order = &crowd.places;
    let runs = objects
        .part()
        .deal(rows, GRAIN)
        .zip(intents.chunks_mut(GRAIN))
        .zip(crowd.locomotion_states.chunks_mut(GRAIN));
    jobs.for_each(
        c"steer",
        runs,
        |(((rows, mut objects), intents), locomotion_states), _| {
            for ((&row, intent), locomotion) in rows.iter().zip(intents).zip(locomotion_states) {
                let agent = objects.agent[row as usize] as usize;
                let pace = &paces[order[agent] as usize];
                let is_exiting = commands.is_exiting(agent, scene.now());
                *intent = intent_of(
                    scene,
                    brains,
                    &mut objects,
                    row as usize,
                    locomotion,
                    pace,
                    is_exiting,
                );
            }
        },
    );
    for (&row, locomotion) in rows.iter().zip(&crowd.locomotion_states) {
        brains.locomotion[objects.agent[row as usize] as usize] = *locomotion;
    }
    intents.retain(|intent| !objects.is_suspended(intent.object.index()));
    course::keep_in_bounds(scene, objects, places, brains, knowledge, intents);
    crate::locomotion::ride::hand_over_intents(objects, intents);
    for other in intents
        .iter_mut()
        .flat_map(|intent| [&mut intent.target, &mut intent.attention])
    {
        *other = objects.ids.row(*other).map_or(ObjectId::NULL, |_| *other);
    }
    for row in rows.iter().map(|&row| row as usize) {
        if objects.routine[row].is_due(&objects.journey[row], scene.setting.clocks) {
            turns.wake(row, scene.now());
        }
    }
}

fn intent_of(
    scene: &Scene<'_>,
    brains: &Brains,
    objects: &mut ObjectsPart<'_>,
    row: usize,
    locomotion: &mut LocomotionState,
    pace: &Pace,
    is_exiting: bool,
) -> Intent {
    let agent = objects.agent[row] as usize;
    let position = objects.position(row);
    let routine = objects.routine[row];
    let agent_type = &scene.definitions.agent_types[usize::from(objects.kind[row])];
    let step = seconds(scene.setting.clocks.step);
    let overrides = &brains.overrides[agent];
    let (gait, speed) = match overrides.strafes {
        1 => (
            Gait::Strafe,
            if overrides.speed > 0.0 {
                overrides.speed
            } else {
                agent_type.strafe_speed
            },
        ),
        _ if overrides.speed > 0.0 => (
            if overrides.speed > 1.5 * objects.paces[row][0] {
                Gait::Run
            } else {
                Gait::Walk
            },
            overrides.speed,
        ),
        _ => (
            if routine.runs() {
                Gait::Run
            } else {
                Gait::Walk
            },
            routine.speed(objects.paces[row]),
        ),
    };
    let journey = &mut objects.journey[row];
    let routing = scene.setting.routing;
    if locomotion.is_aloft == 1 && overrides.hovers == 0 && !journey.is_under_way() {
        journey.descend(routing, position);
    }
    if journey.is_flying() && journey.stage != Stage::LANDING {
        // It comes down on the navmesh, once that is in memory.
        let gates = routing.open_gates();
        let passage = routing.passage(
            &journey.traveller,
            scene.setting.mesh.atlas().size_for(agent_type.radius),
            &gates,
        );
        journey.land_at(
            scene
                .setting
                .mesh
                .nearest(&passage, journey.goal, 10.0)
                .map_or(journey.goal, |spot| spot.point),
        );
    }
    let turn_radius = routing
        .profile(journey.traveller.profile)
        .turn_radius
        .filter(|_| !journey.is_flying());
    let mut mover = Mover {
        routing,
        journey,
        window: &objects.window[row],
        locomotion,
        position,
        pace: speed,
        step,
    };
    let level = |heading: Vec2| {
        Some(Vec3::new(heading.x, 0.0, heading.y)).filter(|_| heading != Vec2::ZERO)
    };
    let (velocity, heading) = match turn_radius {
        _ if is_exiting || overrides.halts == 1 || scene.host_moves(mover.journey) => {
            (Vec3::ZERO, None)
        }
        _ if pace.is_walking => (pace.velocity, level(pace.heading)),
        Some(radius) => (
            mover.drive(objects.facing[row], radius),
            level(locomotion.heading),
        ),
        None => (mover.follow_links(), None),
    };
    let velocity = if overrides.hovers == 1 && journey.stop_short_of_landing() {
        Vec3::ZERO
    } else {
        velocity
    };
    locomotion.is_aloft =
        u32::from(journey.is_flying() || (locomotion.is_aloft == 1 && overrides.hovers == 1));
    locomotion.asked = flat(velocity);

    let mut corners = [position; CORNERS];
    let mut corner_count = 0;
    let on_mesh = &pace.ahead.corners[..pace.ahead.count];
    let passed = usize::from(pace.is_walking);
    let by_links = journey
        .corners(routing, &objects.window[row])
        .skip(passed)
        .take_while(|_| !on_mesh.is_empty() || passed == 0);
    for corner in on_mesh.iter().copied().chain(by_links).take(CORNERS) {
        corners[corner_count..].fill(corner);
        corner_count += 1;
    }
    let in_slot = routine.station();
    let slot_facing =
        in_slot.map(|_| scene.setting.statics.slots()[routine.slot as usize].facing());
    let mut bearing = bearing(scene, brains, agent);
    if let Some(need) = routine
        .number()
        .filter(|_| in_slot.is_some() || routine.is_still())
    {
        bearing.stop_stance = scene.definitions.need_stances[need];
        bearing.stance = if routine.is_still() {
            bearing.stop_stance
        } else {
            Name::default()
        };
    }
    let target = brains.contacts[agent][0].if_known();
    let alert = &brains.alert[agent];
    let is_at_post = routine.is_at_post(scene.setting.rules);
    let interest = alert
        .interest()
        .filter(|_| alert.level() != AlertLevel::Searching);
    let facing = target
        .filter(|_| overrides.strafes == 1)
        .and_then(|target| flat_direction(target.position - position))
        .or(heading)
        .or_else(|| flat_direction(velocity))
        .or((overrides.keeps_facing == 1).then(|| objects.facing[row]))
        .or(slot_facing.filter(|_| routine.is_settled()))
        .or_else(|| flat_direction(bearing.look? - position))
        .or(bearing.slot_facing.filter(|_| bearing.is_in_slot))
        .or_else(|| flat_direction(target?.position - position).filter(|_| !is_exiting))
        .or_else(|| flat_direction(bearing.cover?.facing))
        .unwrap_or_else(|| {
            if is_at_post {
                objects.home_facing[row].into()
            } else {
                objects.facing[row]
            }
        });
    let eye_level = Vec3::Y * agent_type.eye_height;
    let ahead = position + facing;
    let way = if corner_count > 1 { corners[1] } else { ahead };
    Intent {
        object: brains.object[agent],
        user_data: objects.user_data[row],
        target: target.map_or(ObjectId::NULL, |target| target.object),
        velocity: velocity.into(),
        facing: facing.into(),
        look: bearing
            .look
            .or(target.map(|target| target.aim))
            .or(interest.map(|place| place + eye_level))
            .unwrap_or(way + eye_level)
            .into(),
        aim: target.map_or(ahead + eye_level, |target| target.aim).into(),
        corners: corners.map(Into::into),
        corner_count: corner_count as u32,
        profile: routing.profile(journey.traveller.profile).name,
        stop_position: if journey.is_under_way() {
            journey.end
        } else {
            position
        }
        .into(),
        stop_facing: bearing
            .cover
            .and_then(|cover| flat_direction(cover.facing))
            .or(slot_facing)
            .or(bearing.slot_facing)
            .unwrap_or_default()
            .into(),
        stop_stance: bearing.stop_stance,
        stance: bearing.stance,
        gait: if velocity == Vec3::ZERO && journey.stage != Stage::HOSTED {
            Gait::Stand
        } else {
            gait
        },
        cover_height: bearing.cover.unwrap_or_default().height,
        firing_points: bearing.cover.unwrap_or_default().fires,
        flying: locomotion.is_aloft == 1,
        alertness: alert.value,
        alert: alert.level(),
        attention: alert.attention,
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
#[inline]
fn bearing(scene: &Scene<'_>, brains: &Brains, agent: usize) -> Bearing {
    let mut bearing = Bearing {
        look: brains.overrides[agent].look(),
        ..Bearing::default()
    };
    for task in brains.tasks[agent].iter() {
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
