//! Small random scenes, for finding faults that no written scenario shows.
//!
//! A scene is the text of an ordinary scenario, so one that goes wrong can be run, edited and kept like any other.

mod cast;
mod layout;

use std::fmt::Write;

use fastrand::Rng;

use layout::Layout;

/// How long a scene runs.
const SECONDS: f32 = 120.0;

/// The anomalies that Populace is known to have, and that every scene therefore allows. Mending one takes it off this list.
pub const KNOWN_ANOMALIES: &[&str] = &[
    // In about one scene in a hundred, a body waits for over 15 s behind another.
    "held_up",
    // An order is carried out only while its NPC is real.
    "endless_order.bulk",
    "endless_order.virtual",
];

/// The scenario that `seed` stands for. It is the same on every platform.
pub fn random_scene(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let layout = Layout::new(random);
    let mut text =
        format!("about = \"Random scene {seed}.\"\nseconds = {SECONDS}\nseed = {seed}\n");
    text += &format!(
        "hour = {}\ncontent = '{}'\n",
        random.u32(..24),
        cast::CONTENT
    );
    let mut tables = Tables::default();
    layout.write(&mut tables);
    cast::write(&layout, random, &mut tables);
    for (name, rows) in tables.0 {
        let rows: String = rows.iter().map(|row| format!("  {{ {row} }},\n")).collect();
        write!(text, "{name} = [\n{rows}]\n").expect("writing to a string cannot fail");
    }
    text + &format!("check.allow = {KNOWN_ANOMALIES:?}\n")
}

/// The rows of each list of a scenario, as the insides of inline tables.
#[derive(Default)]
struct Tables(std::collections::BTreeMap<&'static str, Vec<String>>);

impl Tables {
    fn push(&mut self, list: &'static str, row: String) {
        self.0.entry(list).or_default().push(row);
    }
}

/// A point as a scenario writes it.
fn point(point: glam::Vec3) -> String {
    format!("[{:.2}, {:.2}, {:.2}]", point.x, point.y, point.z)
}

fn between(random: &mut Rng, least: f32, most: f32) -> f32 {
    least + (most - least) * random.f32()
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[crate::any_index(random, choices.len())]
}
