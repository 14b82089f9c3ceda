//! The fuzz targets. `TARGET` names the one to run; `fuzz/run` sets it.

#![no_main]

// These are the modules of tests, so that what is found here can be replayed there.
#[path = "../../engine/tests/abuse/arena.rs"]
mod arena;
#[path = "../../planner/tests/plans/case.rs"]
mod case;
#[path = "../../engine/tests/abuse/forge.rs"]
mod forge;
#[path = "../../engine/tests/abuse/forged.rs"]
mod forged;
#[path = "../../engine/tests/abuse/game.rs"]
mod game;

#[path = "../../engine/tests/abuse/meddling.rs"]
mod meddling;
#[path = "../../nav/tests/routes/model.rs"]
mod model;
#[path = "../../engine/tests/abuse/written.rs"]
mod written;

// The command has no library, so its readers are taken as they are.
#[path = "../../cli/src/patches.rs"]
mod patches;
#[path = "../../cli/src/queries.rs"]
mod queries;

mod calls;
mod references;
mod texts;

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

/// Whether a target takes text, and the target.
type Target = (bool, fn(&[u8]));

static TARGET: LazyLock<Target> = LazyLock::new(|| match std::env::var("TARGET").unwrap_or_default().as_str() {
    "content" => (true, |data| _ = written::content(data)),
    "conditions" => (true, texts::condition),
    "scenarios" => (true, |data| _ = texts::scenario(data)),
    "meshes" => (true, |data| _ = written::mesh(data)),
    "maps" => (true, |data| _ = texts::map(data)),
    "graphs" => (true, |data| _ = texts::graph(data)),
    "queries" => (true, |data| _ = texts::queries(data)),
    "problems" => (true, texts::problem),
    "levels" => (false, |data| _ = forged::level(first(data), &changes(data))),
    "pieces" => (false, |data| _ = forged::piece(&changes(data))),
    "saves" => (false, |data| _ = forged::save(first(data), &changes(data))),
    "recordings" => (false, |data| _ = forged::recording(&changes(data))),
    "calls" => (false, calls::run),
    "routes" => (false, references::routes),
    "plans" => (false, references::plans),
    "sight" => (false, references::sight),
    other => panic!("there is no target `{other}`"),
});

fn first(data: &[u8]) -> u8 {
    data.first().copied().unwrap_or(0)
}

/// Each eight bytes after the first are one change to a file.
fn changes(data: &[u8]) -> Vec<forged::Change> {
    let all = data.get(1..).unwrap_or_default().as_chunks().0.iter().take(6);
    all.map(|&[low, high, how @ ..]: &[u8; 8]| (u16::from_le_bytes([low, high]).into(), how)).collect()
}

fuzz_target!(|data: &[u8]| TARGET.1(data));

// Changes to single bytes seldom leave a text that parses, so most are to whole numbers, words and lines.
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let text = str::from_utf8(&data[..size]).ok().filter(|_| TARGET.0 && !seed.is_multiple_of(4));
    match text.map(|text| written::misedit(text, seed.into())).filter(|edited| edited.len() <= most) {
        Some(edited) => {
            data[..edited.len()].copy_from_slice(edited.as_bytes());
            edited.len()
        }
        None => fuzzer_mutate(data, size, most),
    }
});
