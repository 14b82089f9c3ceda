//! An object that has no body stops beside those who stand, and not inside them.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};
use populace_core::{Random, flat};
use populace_nav::Routing;

use crate::travel;
use crate::{Cells, Objects, Presence, Setting, density};

/// A body that is this many metres higher or lower is on another floor.
pub(super) const STOREY: f32 = 1.5;
/// Two that stand are too near within this share of their two radii.
const TOO_NEAR: f32 = 0.85;
/// The most spots that one looks at to stand on, and the most others that it looks at round those.
const MOST_SPOTS: usize = 256;
/// The turn from one of those spots to the next, which is the golden angle.
const SPIRAL: Vec2 = Vec2::new(-0.737_368_9, 0.675_490_3);
/// The spots lie the farther apart the farther out they are, by this share, so that they reach beyond a crowd in a corner.
const THINNING: f32 = 0.07;
/// The farthest that those who stand together move one from its place, in metres.
const WIDEST_CROWD: f32 = 12.0;
/// One for whom no spot is left looks along this many lines for a way out of the room, such as a door.
const LINES: usize = 64;
/// It looks again from the end of the longest, up to this many times.
const MOST_CORNERS: usize = 2;
/// The turn from one line to the next.
const FAN: Vec2 = Vec2::new(0.995_184_7, 0.098_017_14);
/// The metres within which floor is looked for round one who walks, and round one who stands.
const ON_FLOOR: f32 = 0.5;
const IN_FURNITURE: f32 = 1.2;

pub(super) fn radius(setting: &Setting<'_>, objects: &Objects, row: usize) -> f32 {
    objects.object_type(setting.rules, objects.root(row)).radius
}

/// As far as the object in `row` can go straight from `from` toward each of `goals`. One that stands in furniture goes from the nearest floor.
/// Where there is no navmesh, one that is on a link stays by that.
pub(super) fn reach<const N: usize>(
    setting: &Setting<'_>,
    objects: &Objects,
    row: usize,
    from: Vec3,
    goals: [Vec2; N],
) -> [Vec3; N] {
    let traveller = travel::traveller(setting, objects, row);
    let gates = setting.routing.open_gates();
    let passage = setting.routing.passage(&traveller, traveller.size, &gates);
    let stands = !objects.journey[row].is_moving();
    let range = if stands { IN_FURNITURE } else { ON_FLOOR };
    let is_by_link = |point| {
        setting
            .routing
            .is_on_link(traveller.profile, point, Routing::BY_LINK)
    };
    let safe = setting.mesh.nearest_safe(&passage, from, range);
    match safe.or_else(|| setting.mesh.nearest(&passage, from, range)) {
        Some(start) => goals.map(|to| setting.mesh.trace(&passage, start, to).end.point),
        None if setting.network.is_on_mesh(from) => [from; N],
        None => goals.map(|to| {
            let to = Vec3::new(to.x, from.y, to.y);
            if is_by_link(to) || !is_by_link(from) {
                to
            } else {
                from
            }
        }),
    }
}

/// Puts the object in `row`, which nobody sees yet, on the nearest free spot if another stands on its own.
pub fn stand_clear(setting: &Setting<'_>, objects: &mut Objects, cells: &Cells, row: usize) {
    if let Some(spot) = free_spot(setting, objects, cells, row) {
        objects.dodge[row] = Zeroable::zeroed();
        objects.part().set_position(row, spot);
    }
}

/// Has the bulk object in `row` get out of any other that stands on its spot. In view, it walks.
pub(crate) fn step_clear(setting: &Setting<'_>, objects: &mut Objects, cells: &Cells, row: usize) {
    if objects.visible[row] == 0 {
        stand_clear(setting, objects, cells, row);
    } else if let Some(spot) = free_spot(setting, objects, cells, row) {
        let offset = flat(spot - objects.position(row));
        objects.dodge[row].aim(offset, 0.0);
    }
}

/// Where the object in `row` stands, once it has stepped aside.
fn place_of(objects: &Objects, row: usize) -> Vec2 {
    flat(objects.position(row)) + objects.dodge[row].wanted()
}

/// The nearest free spot for the object in `row`, if it stands, may be moved, and has another on its own.
fn free_spot(setting: &Setting<'_>, objects: &Objects, cells: &Cells, row: usize) -> Option<Vec3> {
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
        return None;
    }
    let spread = |nth: usize| 0.8 * own * ((nth as f32).sqrt() + THINNING * nth as f32);
    let farthest = WIDEST_CROWD + 2.0 * own;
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
            place_of(objects, other),
            own + radius(setting, objects, other),
        );
        count += 1;
    }
    let is_free = |place: Vec2, share: f32| {
        others[..count]
            .iter()
            .all(|&(other, touching)| other.distance(place) >= share * touching)
    };
    if is_free(place_of(objects, row), TOO_NEAR) {
        return None;
    }
    // The first free spot on the straight way to `end`. So those who stand out of a door form a queue.
    let first_free = |from: Vec3, end: Vec3| {
        let steps = (from.distance(end) / own).ceil().max(1.0) as usize;
        let places = (1..=steps).map(|step| from.lerp(end, step as f32 / steps as f32));
        let place = places
            .into_iter()
            .find(|&place| is_free(flat(place), 1.0))?;
        let [spot] = if place == end {
            [end]
        } else {
            reach(setting, objects, row, from, [flat(place)])
        };
        (!travel::obstacles::is_barred(setting, objects, row, spot)).then_some(spot)
    };
    // The first spots lie on the side that it has come from.
    let mut direction = -flat(objects.facing[row]);
    for metres in (1..MOST_SPOTS)
        .map(spread)
        .take_while(|&metres| metres < WIDEST_CROWD)
    {
        let place = flat(here) + direction * metres;
        direction = direction.rotate(SPIRAL);
        if is_free(place, 1.0) {
            let [spot] = reach(setting, objects, row, here, [place]);
            // On a ledge or in a passage, few lines end where they are meant to.
            if is_free(flat(spot), 1.0)
                && let Some(spot) = first_free(here, spot)
            {
                return Some(spot);
            }
        }
    }
    // Each try has other lines, since few lead through a door.
    let lot = Random::new(setting.clocks.frame, row as u64).between(0.0, FAN.y);
    direction = direction.rotate(Vec2::new(1.0, lot).normalize());
    let mut from = here;
    // One that is in view walks straight to its spot. Any other may go round corners.
    let corners = if objects.presence[row] == Presence::BULK && objects.visible[row] == 1 {
        0
    } else {
        MOST_CORNERS
    };
    for _ in 0..=corners {
        let goals: [Vec2; LINES] = std::array::from_fn(|_| {
            direction = direction.rotate(FAN);
            flat(from) + direction * WIDEST_CROWD
        });
        let ends = reach(setting, objects, row, from, goals);
        let remoteness = |spot: &Vec3| spot.distance_squared(here).to_bits();
        let spots = ends.into_iter().filter_map(|end| first_free(from, end));
        if let Some(spot) = spots.min_by_key(remoteness) {
            return (spot.distance(here) <= WIDEST_CROWD).then_some(spot);
        }
        from = ends.into_iter().max_by_key(remoteness)?;
    }
    None
}
