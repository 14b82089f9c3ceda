//! The level of a random scene: a grid of rooms, joined by doorways, doors, corridors, ramps and jumps.

use fastrand::Rng;
use glam::{Vec2, Vec3};

use super::{Tables, between, pick, point};

const WALL_HEIGHT: f32 = 3.0;
const WALL_THICKNESS: f32 = 0.4;
/// Whatever is put in a room keeps this many metres from its sides, from its crates, and from other things.
const CLEARANCE: f32 = 1.3;
/// Where the player goes so that the NPCs turn bulk, and so that they turn virtual.
pub(super) const NEAR_LOOKOUT: Vec3 = Vec3::new(-160.0, 0.0, 0.0);
pub(super) const FAR_LOOKOUT: Vec3 = Vec3::new(-900.0, 0.0, 0.0);

/// A rectangle of floor.
#[derive(Clone, Copy)]
pub(super) struct Room {
    low: Vec2,
    high: Vec2,
    height: f32,
}

/// What lies between two rooms.
#[derive(Clone, Copy, PartialEq)]
enum Joint {
    Open,
    Doorway,
    Door,
    Wall,
    Corridor,
    Jump,
    Gap,
}

/// A box, a floor or a ramp.
struct Block {
    from: Vec3,
    to: Vec3,
    rises_along: Option<&'static str>,
}

pub(super) struct Layout {
    pub(super) rooms: Vec<Room>,
    blocks: Vec<Block>,
    /// The middle and the radius of each crate.
    crates: Vec<(Vec3, f32)>,
    doors: Vec<String>,
    jumps: Vec<String>,
    /// The keys of the doors and the jumps.
    pub(super) gate_keys: Vec<String>,
}

/// Where each of `count` rooms begins and ends along one axis. Neighbours share a wall, or have room for a corridor between them.
fn spans(random: &mut Rng, count: u32) -> Vec<[f32; 2]> {
    // Whole metres put walls and goals on the edges of tiles and voxels now and then.
    let is_aligned = random.bool();
    let length = |random: &mut Rng, least, most| {
        let length = between(random, least, most);
        if is_aligned { length.round() } else { length }
    };
    let mut start = length(random, -24.0, 4.0);
    let span = |_| {
        let span = [start, start + length(random, 8.0, 18.0)];
        start = span[1]
            + if random.bool() {
                WALL_THICKNESS
            } else {
                length(random, 3.0, 7.0)
            };
        span
    };
    (0..count).map(span).collect()
}

impl Layout {
    pub(super) fn new(random: &mut Rng) -> Self {
        let counts = [random.u32(2..=3), random.u32(1..=3)];
        let [columns, rows] = counts.map(|count| spans(random, count));
        let mut layout = Self {
            rooms: Vec::new(),
            blocks: Vec::new(),
            crates: Vec::new(),
            doors: Vec::new(),
            jumps: Vec::new(),
            gate_keys: Vec::new(),
        };
        let mut height = 0.0;
        for (nth, &[left, right]) in columns.iter().enumerate() {
            let run = nth
                .checked_sub(1)
                .map_or(0.0, |before| left - columns[before][1]);
            if run > WALL_THICKNESS + 1.0 && random.bool() {
                height += between(random, -0.45, 0.45) * run;
            }
            for &[top, bottom] in &rows {
                layout.add_room(
                    random,
                    Room {
                        low: Vec2::new(left, top),
                        high: Vec2::new(right, bottom),
                        height,
                    },
                );
            }
        }
        for room in 0..layout.rooms.len() {
            if room + rows.len() < layout.rooms.len() {
                layout.join(random, room, room + rows.len(), Vec2::X);
            }
            if (room + 1) % rows.len() != 0 {
                layout.join(random, room, room + 1, Vec2::Y);
            }
        }
        for lookout in [NEAR_LOOKOUT, FAR_LOOKOUT] {
            let half = Vec3::new(4.0, 0.0, 4.0);
            layout.add_block(lookout - half, lookout + half);
        }
        layout
    }

    fn add_block(&mut self, from: Vec3, to: Vec3) {
        self.blocks.push(Block {
            from,
            to,
            rises_along: None,
        });
    }

    fn add_room(&mut self, random: &mut Rng, room: Room) {
        self.add_block(at(room.low, room.height), at(room.high, room.height));
        for _ in 0..random.u32(..3) {
            let half = Vec3::new(between(random, 0.4, 1.2), 0.0, between(random, 0.4, 1.2));
            let Some(middle) = self.free_spot(random, &room, half.length(), &[]) else {
                continue;
            };
            self.add_block(
                middle - half,
                middle + half + Vec3::Y * pick(random, &[1.1, 2.5]),
            );
            self.crates.push((middle, half.length()));
        }
        self.rooms.push(room);
    }

    /// Fills the space between a room and its neighbour in the direction `along`.
    fn join(&mut self, random: &mut Rng, near: usize, far: usize, along: Vec2) {
        use Joint::{Corridor, Door, Doorway, Gap, Jump, Open, Wall};
        let [near, far] = [near, far].map(|room| self.rooms[room]);
        let across = Vec2::ONE - along;
        let start = near.high.dot(along);
        let end = far.low.dot(along);
        let left = near.low.dot(across);
        let right = near.high.dot(across);
        let corner = |depth: f32, side: f32, height: f32| at(along * depth + across * side, height);
        let joint = if end - start < WALL_THICKNESS + 1.0 {
            pick(random, &[Open, Doorway, Doorway, Door, Door, Wall])
        } else {
            pick(random, &[Open, Corridor, Corridor, Corridor, Jump, Gap])
        };
        let width = between(random, if joint == Corridor { 1.4 } else { 1.0 }, 3.0);
        let middle = between(random, left + 2.0, right - 2.0);
        let bottom = near.height.min(far.height);
        let top = near.height.max(far.height) + WALL_HEIGHT;
        let key = format!("gate_{}", self.gate_keys.len());
        if !matches!(joint, Jump | Gap) {
            let rises_along = (near.height != far.height).then_some("x");
            self.blocks.push(Block {
                from: corner(start, left, near.height),
                to: corner(end, right, far.height),
                rises_along,
            });
        }
        match joint {
            Open | Gap => {}
            Wall => self.add_block(corner(start, left, bottom), corner(end, right, top)),
            Doorway | Door | Corridor => {
                self.add_block(
                    corner(start, left, bottom),
                    corner(end, middle - width / 2.0, top),
                );
                self.add_block(
                    corner(start, middle + width / 2.0, bottom),
                    corner(end, right, top),
                );
            }
            Jump => {
                let [from, to] = [
                    corner(start - 0.6, middle, near.height),
                    corner(end + 0.6, middle, far.height),
                ]
                .map(point);
                self.jumps.push(format!(
                    "key = \"{key}\", kind = \"jump\", from = {from}, to = {to}"
                ));
            }
        }
        if joint == Door {
            let place = point(corner(start.midpoint(end), middle, bottom));
            self.doors.push(format!(
                "key = \"{key}\", at = {place}, facing = {}, width = {width:.2}",
                point(at(along, 0.0))
            ));
        }
        if matches!(joint, Door | Jump) {
            self.gate_keys.push(key);
        }
    }

    /// A place in `room` for something of this `radius`, clear of its crates and of what is `taken`, unless none is found.
    pub(super) fn free_spot(
        &self,
        random: &mut Rng,
        room: &Room,
        radius: f32,
        taken: &[(Vec3, f32)],
    ) -> Option<Vec3> {
        let low = room.low + CLEARANCE + radius;
        let high = room.high - CLEARANCE - radius;
        let is_free = |spot: &Vec3| {
            self.crates
                .iter()
                .chain(taken)
                .all(|&(middle, its)| middle.distance(*spot) >= its + radius + CLEARANCE)
        };
        let spot = |_| {
            let place = Vec2::new(
                between(random, low.x, high.x),
                between(random, low.y, high.y),
            );
            // Designers like round numbers, and tiles meet at those.
            let round = (place / 8.0).round() * 8.0;
            at(
                if random.u32(..4) == 0 && round.clamp(low, high) == round {
                    round
                } else {
                    place
                },
                room.height,
            )
        };
        (0..20).map(spot).find(is_free)
    }

    /// Any point over the level or a little beyond it, at the height of some room or above that.
    pub(super) fn any_point(&self, random: &mut Rng) -> Vec3 {
        let room = pick(random, &self.rooms);
        let low = room.low - 8.0;
        let high = room.high + 8.0;
        let place = Vec2::new(
            between(random, low.x, high.x),
            between(random, low.y, high.y),
        );
        at(
            place,
            room.height + pick(random, &[0.0, 0.0, 0.0, 1.0, 6.0]),
        )
    }

    pub(super) fn write(&self, tables: &mut Tables) {
        for Block {
            from,
            to,
            rises_along,
        } in &self.blocks
        {
            let ramp =
                rises_along.map_or(String::new(), |axis| format!(", rises_along = \"{axis}\""));
            tables.push(
                "level.blocks",
                format!("from = {}, to = {}{ramp}", point(*from), point(*to)),
            );
        }
        self.doors
            .iter()
            .for_each(|door| tables.push("door", door.clone()));
        self.jumps
            .iter()
            .for_each(|jump| tables.push("gate", jump.clone()));
    }
}

fn at(place: Vec2, height: f32) -> Vec3 {
    Vec3::new(place.x, height, place.y)
}
