//! Who and what is in a random scene, and what the game does to them.

use fastrand::Rng;
use glam::Vec3;

use super::layout::{FAR_LOOKOUT, Layout, NEAR_LOOKOUT};
use super::{SECONDS, Tables, between, pick, point};

/// A player who outlives any fight, and a type that only runs errands.
pub(super) const CONTENT: &str =
    r#"types = { hero = { extends = "player", health = 1e9 }, porter = { size = 1.8 } }"#;

const LABELS: [&str; 5] = ["table", "bench", "bed", "workplace", "market"];
/// Those who take errands.
const CIVILIANS: [&str; 6] = [
    "porter", "porter", "villager", "villager", "trader", "merchant",
];
/// Those who are left to themselves.
const OTHERS: [&str; 9] = [
    "guard", "soldier", "outlaw", "child", "deer", "wolf", "wolf", "bear", "elk",
];
/// Those who take the orders of a squad.
const ARCHETYPES: [&str; 8] = [
    "assault",
    "rusher",
    "sniper",
    "thrower",
    "heavy_gunner",
    "tank",
    "leader",
    "medic",
];
const TIERS: [&str; 5] = ["rabble", "raider", "zealot", "mercenary", "legion"];
/// Each companion, with the options that it can be ordered to use.
const COMPANIONS: [(&str, [&str; 3]); 3] = [
    ("defender", ["whirl", "close_in", "keep_close"]),
    ("archer", ["arrow_storm", "stay_at_range", "spread_out"]),
    ("mage", ["mend_wounds", "stay_at_range", "keep_close"]),
];

struct Director<'a> {
    layout: &'a Layout,
    random: &'a mut Rng,
    tables: &'a mut Tables,
    /// The middle and the radius of each thing that has been put down.
    taken: Vec<(Vec3, f32)>,
    /// The keys of the static objects that have one slot.
    stations: Vec<String>,
}

pub(super) fn write(layout: &Layout, random: &mut Rng, tables: &mut Tables) {
    let mut director = Director {
        layout,
        random,
        tables,
        taken: Vec::new(),
        stations: Vec::new(),
    };
    director.add_player();
    director.add_furniture();
    director.add_props();
    director.work_gates();
    for nth in 0..director.random.u32(1..=4) {
        director.add_civilian(&format!("civilian_{nth}"));
    }
    for nth in 0..director.random.u32(..=3) {
        let kind = pick(director.random, &OTHERS);
        director.add_object(&format!("other_{nth}"), kind);
    }
    for nth in 0..director.random.u32(..=3) {
        director.add_combatant(&format!("combatant_{nth}"));
    }
    if director.random.u32(..3) == 0 {
        director.add_companion();
    }
}

impl Director<'_> {
    /// A place in any room that nothing else takes. A scene that is too full has none.
    fn free_spot(&mut self, radius: f32) -> Option<Vec3> {
        let in_some_room = |_| {
            let room = pick(self.random, &self.layout.rooms);
            self.layout
                .free_spot(self.random, &room, radius, &self.taken)
        };
        (0..5).find_map(in_some_room)
    }

    fn take_spot(&mut self, radius: f32) -> Option<String> {
        let spot = self.free_spot(radius)?;
        self.taken.push((spot, radius));
        Some(point(spot))
    }

    /// Some moments at which the game does something, early enough for that to come to an end.
    fn moments(&mut self, most: u32) -> Vec<f32> {
        (0..self.random.u32(..=most))
            .map(|_| between(self.random, 0.5, 0.7 * SECONDS))
            .collect()
    }

    fn script(&mut self, time: f32, who: &str, deed: &str) {
        let who = if who.is_empty() {
            String::new()
        } else {
            format!("who = \"{who}\", ")
        };
        self.tables
            .push("script", format!("at = {time:.1}, {who}do.{deed}"));
    }

    /// The player stands about in the rooms, and now and then goes far enough for the NPCs to turn bulk or virtual.
    fn add_player(&mut self) {
        let start = self.take_spot(0.0).unwrap_or_else(|| point(NEAR_LOOKOUT));
        let mut steps = Vec::new();
        for _ in 0..self.random.u32(..=5) {
            let place = match self.random.u32(..4) {
                0 => None,
                1 => Some(point(FAR_LOOKOUT)),
                _ => self.take_spot(0.0),
            };
            let wait = between(self.random, 3.0, 35.0);
            steps.push(format!(
                "{{ wait = {wait:.1} }}, {{ jump = {} }}",
                place.unwrap_or_else(|| point(NEAR_LOOKOUT))
            ));
        }
        let gun = if self.random.bool() {
            ", gun = { damage = 0.2, every = 1.5, range = 30, accuracy = 1 }"
        } else {
            ""
        };
        self.tables.push(
            "player",
            format!(
                "name = \"player\", type = \"hero\", at = {start}, steps = [{}]{gun}",
                steps.join(", ")
            ),
        );
    }

    fn add_furniture(&mut self) {
        for nth in 0..self.random.u32(1..=6) {
            let Some(slot) = self.take_spot(0.0) else {
                continue;
            };
            let label = pick(self.random, &LABELS);
            self.tables.push(
                "static",
                format!("key = \"{label}_{nth}\", labels = [\"{label}\"], slots = [{slot}]"),
            );
            self.stations.push(format!("{label}_{nth}"));
        }
        for nth in 0..self.random.u32(..=2) {
            let slots: Vec<_> = (0..self.random.u32(2..=4))
                .filter_map(|_| self.take_spot(0.0))
                .collect();
            if slots.len() > 1 {
                let slots = slots.join(", ");
                self.tables.push(
                    "static",
                    format!("key = \"round_{nth}\", labels = [\"patrol\"], slots = [{slots}], circuit = true"),
                );
            }
        }
    }

    fn add_props(&mut self) {
        for nth in 0..self.random.u32(..=3) {
            let size = Vec3::new(
                between(self.random, 0.8, 3.0),
                between(self.random, 1.0, 2.5),
                between(self.random, 0.8, 2.0),
            );
            let Some(place) = self.take_spot(size.with_y(0.0).length() / 2.0) else {
                continue;
            };
            let facing = point(crate::on_ground(crate::any_direction(self.random)).into());
            self.script(
                0.0,
                "",
                &format!("prop = {{ name = \"prop_{nth}\", at = {place}, size = {}, facing = {facing} }}", point(size)),
            );
            for time in self.moments(1) {
                self.script(time, "", &format!("remove_prop = \"prop_{nth}\""));
            }
        }
    }

    fn work_gates(&mut self) {
        for key in &self.layout.gate_keys {
            for time in self.moments(2) {
                let state = pick(self.random, &["open", "open", "shut", "locked"]);
                self.script(
                    time,
                    "",
                    &format!("gate = {{ key = \"{key}\", state = \"{state}\" }}"),
                );
            }
        }
    }

    /// Returns whether there was room for it.
    fn add_object(&mut self, name: &str, kind: &str) -> bool {
        let Some(place) = self.take_spot(0.0) else {
            return false;
        };
        self.tables.push(
            "object",
            format!("name = \"{name}\", type = \"{kind}\", at = {place}"),
        );
        true
    }

    /// The dead take no orders and no errands.
    fn make_immortal(&mut self, name: &str) {
        self.script(0.0, name, "set = { fact = \"health\", value = 1e6 }");
    }

    fn add_civilian(&mut self, name: &str) {
        let kind = pick(self.random, &CIVILIANS);
        if !self.add_object(name, kind) {
            return;
        }
        self.make_immortal(name);
        for time in self.moments(3) {
            let on_floor = if self.random.u32(..3) == 0 {
                None
            } else {
                self.free_spot(0.0)
            };
            let goal = point(on_floor.unwrap_or_else(|| self.layout.any_point(self.random)));
            let run = self.random.bool();
            let or_nearest = self.random.bool();
            self.script(
                time,
                name,
                &format!("send = {{ to = {goal}, run = {run}, or_nearest = {or_nearest} }}"),
            );
        }
    }

    fn add_combatant(&mut self, name: &str) {
        let kind = match self.random.u32(..4) {
            0 => "assault_militia".to_owned(),
            _ => format!(
                "{}_{}",
                pick(self.random, &ARCHETYPES),
                pick(self.random, &TIERS)
            ),
        };
        if !self.add_object(name, &kind) {
            return;
        }
        self.make_immortal(name);
        for time in self.moments(2) {
            let Some(goal) = self.free_spot(0.0).map(point) else {
                continue;
            };
            let order = match self.random.u32(..7) {
                0 | 1 => format!("kind = \"move\", to = {goal}"),
                2 => format!("kind = \"hold\", to = {goal}, seconds = 45"),
                3 => format!("kind = \"take_cover\", to = {goal}"),
                4 => "kind = \"follow\", target = \"player\", seconds = 20".to_owned(),
                _ if self.stations.is_empty() => continue,
                _ => format!(
                    "kind = \"use\", place = \"{}\"",
                    self.stations[crate::any_index(self.random, self.stations.len())]
                ),
            };
            self.script(time, name, &format!("order = {{ {order} }}"));
        }
    }

    fn add_companion(&mut self) {
        let (kind, options) = pick(self.random, &COMPANIONS);
        if !self.add_object("companion", kind) {
            return;
        }
        self.make_immortal("companion");
        self.script(0.0, "companion", "join = \"player\"");
        for time in self.moments(3) {
            let Some(goal) = self.free_spot(0.0).map(point) else {
                continue;
            };
            let order = match self.random.u32(..4) {
                0 => format!("kind = \"move\", to = {goal}"),
                1 => format!("kind = \"hold_position\", to = {goal}, seconds = 45"),
                _ => format!(
                    "kind = \"use_ability\", option = \"{}\"",
                    pick(self.random, &options)
                ),
            };
            self.script(time, "companion", &format!("order = {{ {order} }}"));
        }
    }
}
