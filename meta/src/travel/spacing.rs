//! Objects that have no body keep out of each other: they stop beside those who stand, and in view they pass beside those who walk.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};
use populace_core::{Grid, flat};
use populace_nav::mesh::Spot;

use crate::travel::{self, motion};
use crate::{Cells, Objects, Presence, Setting, density};

/// A body that is this many metres higher or lower is on another floor.
const STOREY: f32 = 1.5;
/// Two that stand are too near within this share of their two radii.
const TOO_NEAR: f32 = 0.85;
/// The most spots that one looks at to stand on, and the most others that it looks at round those.
const MOST_SPOTS: usize = 256;
/// The turn from one of those spots to the next, which is the golden angle.
const SPIRAL: Vec2 = Vec2::new(-0.737_368_9, 0.675_490_3);
/// Where there is no navmesh, the ground is taken to reach this many metres to each side of a link.
const BY_LINK: f32 = 0.8;
/// A walker looks this many seconds ahead, and for others within this many metres.
const HORIZON: f32 = 2.0;
const RANGE: f32 = 5.0;
/// The metres that two leave between them as they pass, and the farthest that one steps aside.
const ELBOW_ROOM: f32 = 0.15;
const WIDEST_STEP: f32 = 1.5;
/// The farthest that those who stand together move one from its place.
const WIDEST_CROWD: f32 = 12.0;
/// The share of its speed that one gives up behind another, where there is no room to pass.
const QUEUEING: f32 = 0.5;

fn radius(setting: &Setting<'_>, objects: &Objects, row: usize) -> f32 {
    objects.object_type(setting.rules, objects.root(row)).radius
}

/// As far as the object in `row` can go straight from `from` toward `to`. Where there is no navmesh, one that is on a link stays by that.
fn reach(setting: &Setting<'_>, objects: &Objects, row: usize, from: Vec3, to: Vec2) -> Vec3 {
    let traveller = travel::traveller(setting, objects, row);
    let gates = setting.routing.open_gates();
    let passage = setting.routing.passage(&traveller, traveller.size, &gates);
    let trace = |start: Spot| setting.mesh.trace(&passage, start, to).end.point;
    match setting.mesh.nearest(&passage, from, 0.5) {
        Some(start) => trace(start),
        None if setting.network.is_on_mesh(from) => from,
        None => {
            let to = Vec3::new(to.x, from.y, to.y);
            let is_by_link = |point| {
                setting
                    .routing
                    .is_on_link(traveller.profile, point, BY_LINK)
            };
            if is_by_link(to) || !is_by_link(from) {
                to
            } else {
                from
            }
        }
    }
}

/// Moves the object in `row`, which stands and has no body yet, to the nearest free spot if another stands on its own.
pub fn stand_clear(setting: &Setting<'_>, objects: &mut Objects, cells: &Cells, row: usize) {
    let here = objects.position(row);
    let own = radius(setting, objects, row);
    let is_free_to_move = objects.mover(row) == row
        && !objects.riding[row].has_kin()
        && objects.decides(row)
        && !objects.routine[row].is_settled()
        && !objects.journey[row].is_under_way()
        && setting
            .routing
            .profile(objects.journey[row].traveller.profile)
            .turn_radius
            .is_none();
    if !is_free_to_move || own == 0.0 {
        return;
    }
    // The nth spot of the spiral lies about this many metres times its root from the middle.
    let spacing = 0.8 * own;
    let farthest = spacing * (MOST_SPOTS as f32).sqrt() + 2.0 * own;
    let mut others = [(Vec2::ZERO, 0.0); MOST_SPOTS];
    let mut count = 0;
    let is_near = |&other: &usize| {
        Vec2::new(objects.x[other], objects.z[other]).distance_squared(flat(here))
            < farthest * farthest
            && (objects.y[other] - here.y).abs() < STOREY
            && other != row
            && objects.health[other] > 0.0
            && objects.mover(other) == other
            && (objects.presence[other] == Presence::REAL || !objects.journey[other].is_moving())
    };
    for other in density::around(objects, cells, here, 0.0)
        .filter(is_near)
        .take(MOST_SPOTS)
    {
        others[count] = (
            flat(motion::shown(objects, other)),
            own + radius(setting, objects, other),
        );
        count += 1;
    }
    let is_free = |place: Vec2, share: f32| {
        others[..count]
            .iter()
            .all(|&(other, touching)| other.distance(place) >= share * touching)
    };
    if is_free(flat(motion::shown(objects, row)), TOO_NEAR) {
        return;
    }
    // The first spots lie on the side that it has come from.
    let mut direction = -flat(objects.facing[row]);
    for nth in 1..MOST_SPOTS {
        let place = flat(here) + direction * spacing * (nth as f32).sqrt();
        direction = direction.rotate(SPIRAL);
        if is_free(place, 1.0) {
            let spot = reach(setting, objects, row, here, place);
            if flat(spot) == place && !travel::obstacles::is_barred(setting, objects, row, spot) {
                objects.dodge[row] = Zeroable::zeroed();
                return objects.part().set_position(row, spot);
            }
        }
    }
}

/// A body, or a bulk object in view.
#[derive(Clone, Copy)]
struct Pedestrian {
    row: usize,
    /// Where it would be if it did not step aside.
    position: Vec3,
    offset: Vec2,
    velocity: Vec2,
    radius: f32,
    /// The seconds that it looks ahead, which end when it stops.
    horizon: f32,
    /// Whether it is bulk, and so steps aside here.
    steps_aside: bool,
}

/// Scratch memory for working out who steps aside.
pub struct Pedestrians {
    all: Vec<Pedestrian>,
    grid: Grid,
}

impl Pedestrians {
    /// Room for this many real and bulk objects.
    pub fn new(most: usize) -> Self {
        Self {
            all: Vec::with_capacity(most),
            grid: Grid::with_capacity(most, 1),
        }
    }

    /// Works out the dodge of each of the `bulk` objects that is in view and is no vehicle.
    pub(crate) fn direct(&mut self, objects: &mut Objects, setting: &Setting<'_>, bulk: &[u32]) {
        self.all.clear();
        for row in bulk.iter().map(|&row| row as usize) {
            if objects.visible[row] == 0 && objects.dodge[row].is_zero() {
                continue;
            }
            let journey = &objects.journey[row];
            let is_vehicle = setting
                .routing
                .profile(journey.traveller.profile)
                .turn_radius
                .is_some();
            if is_vehicle || objects.mover(row) != row || objects.health[row] <= 0.0 {
                continue;
            }
            let speed = if journey.has_route() {
                journey.speed(setting.routing, motion::own_speed(objects, row))
            } else {
                0.0
            };
            self.all.push(Pedestrian {
                row,
                position: objects.position(row),
                offset: flat(objects.dodge[row].offset()),
                velocity: flat(objects.facing[row]) * speed,
                radius: radius(setting, objects, row),
                horizon: if speed > 0.0 {
                    HORIZON.min(objects.position(row).distance(journey.end) / speed)
                } else {
                    HORIZON
                },
                steps_aside: !objects.routine[row].is_settled(),
            });
        }
        let all = &self.all;
        self.grid.sort(all.len(), |nth| flat(all[nth].position));
        for own in all {
            let spans = self.grid.spans(flat(own.position), RANGE);
            let near = spans
                .flat_map(|span| &self.grid.order()[span])
                .map(|&other| &all[other as usize]);
            let others = near.filter(|other| {
                other.row != own.row && (other.position.y - own.position.y).abs() < STOREY
            });
            let (mut wanted, is_behind) = if own.steps_aside {
                own.step_aside(others)
            } else {
                (Vec2::ZERO, false)
            };
            let mut brake = 0.0;
            if wanted != Vec2::ZERO {
                // It must still be on the floor a moment later.
                let ahead = reach(
                    setting,
                    objects,
                    own.row,
                    own.position,
                    flat(own.position) + own.velocity * 0.5,
                );
                let room = |from: Vec3| {
                    flat(reach(setting, objects, own.row, from, flat(from) + wanted) - from)
                        .length()
                };
                let keeps_to_lane = objects.journey[own.row].is_in_lane(setting.routing);
                let share = if keeps_to_lane {
                    0.0
                } else {
                    (room(own.position).min(room(ahead)) / wanted.length()).min(1.0)
                };
                brake = if is_behind && share < 0.7 {
                    QUEUEING
                } else {
                    0.0
                };
                wanted *= share;
            }
            objects.dodge[own.row].aim(wanted, brake);
        }
    }
}

impl Pedestrian {
    /// How far it wants to be from its way so as to miss the `others`, and whether it is right behind one of them.
    fn step_aside<'a>(&self, others: impl Iterator<Item = &'a Self>) -> (Vec2, bool) {
        let is_walking = self.velocity != Vec2::ZERO;
        let mut push = Vec2::ZERO;
        let mut is_behind = false;
        // The metres by which it misses the nearest, beyond what it must.
        let mut slack = f32::INFINITY;
        for other in others {
            let apart = flat(other.position - self.position) + other.offset - self.offset;
            let closing = self.velocity - other.velocity;
            let seconds =
                (apart.dot(closing) / closing.length_squared().max(1e-3)).clamp(0.0, self.horizon);
            let miss = apart - closing * seconds;
            let touching = self.radius + other.radius;
            let wanted = touching + ELBOW_ROOM * f32::from(is_walking);
            slack = slack.min(miss.length() - wanted);
            let other_walks = other.velocity != Vec2::ZERO;
            if miss.length() >= wanted || (other_walks && !is_walking) {
                continue;
            }
            // Of two that would meet dead on, each bears right. Two on one spot part by their order.
            let order = if self.row < other.row { 1.0 } else { -1.0 };
            let tie = closing
                .perp()
                .normalize_or(self.velocity.perp().normalize_or(Vec2::X) * order);
            let away = if miss.length() < 0.02 {
                tie
            } else {
                -miss.normalize()
            };
            let share = if other_walks == is_walking && other.steps_aside {
                0.5
            } else {
                1.0
            };
            push += away * (wanted - miss.length()) * share;
            is_behind |= apart.dot(self.velocity) > 0.0
                && apart.length() < wanted
                && other.velocity.dot(self.velocity) > 0.0;
        }
        // One that stands keeps its place. One that walks drifts back to its way, as far as the others leave it room.
        let wanted = if is_walking {
            (self.offset.move_towards(Vec2::ZERO, slack.max(0.0) / 2.0) + push)
                .clamp_length_max(WIDEST_STEP)
        } else {
            (self.offset + push).clamp_length_max(WIDEST_CROWD)
        };
        (wanted, is_behind)
    }
}
