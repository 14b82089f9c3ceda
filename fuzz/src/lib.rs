//! The fuzz targets. `bench` builds this file as a test too, which runs each briefly with no sanitizer.

#![allow(unsafe_code, reason = "it calls the C ABI")]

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
#[path = "../../cli/src/route/patches.rs"]
mod patches;
#[path = "../../cli/src/route/queries.rs"]
mod queries;

// The engine keeps its table of calls private.
#[path = "../../engine/src/api/calls.rs"]
mod call_table;

mod calls;
mod references;
mod texts;

pub use written::misedit;

/// A name, whether it takes text, and the target.
pub type Target = (&'static str, bool, fn(&[u8]));

/// Each of them.
pub const TARGETS: [Target; 16] = [
    ("content", true, |data| _ = written::content(data)),
    ("conditions", true, texts::condition),
    ("scenarios", true, |data| _ = texts::scenario(data)),
    ("meshes", true, |data| _ = written::mesh(data)),
    ("maps", true, |data| _ = texts::map(data)),
    ("graphs", true, |data| _ = texts::graph(data)),
    ("queries", true, |data| _ = texts::queries(data)),
    ("problems", true, texts::problem),
    ("levels", false, |data| {
        _ = forged::level(first(data), &changes(data))
    }),
    ("pieces", false, |data| _ = forged::piece(&changes(data))),
    ("saves", false, |data| {
        _ = forged::save(first(data), &changes(data))
    }),
    ("recordings", false, |data| {
        _ = forged::recording(&changes(data))
    }),
    ("calls", false, calls::run),
    ("routes", false, references::routes),
    ("plans", false, references::plans),
    ("sight", false, references::sight),
];

fn first(data: &[u8]) -> u8 {
    data.first().copied().unwrap_or(0)
}

/// Each eight bytes after the first are one change to a file.
fn changes(data: &[u8]) -> Vec<forged::Change> {
    let all = data
        .get(1..)
        .unwrap_or_default()
        .as_chunks()
        .0
        .iter()
        .take(6);
    all.map(|&[low, high, how @ ..]: &[u8; 8]| (u16::from_le_bytes([low, high]).into(), how))
        .collect()
}

#[test]
fn each_target_takes_some_inputs() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for (name, is_text, target) in TARGETS {
        let (folder, start) = match name {
            "content" => ("engine/stock".into(), ""),
            "scenarios" => ("sandbox/scenarios".into(), ""),
            "meshes" => ("engine/tests/abuse".into(), "yard."),
            "maps" => ("cli/starter".into(), "level.map"),
            _ => (format!("fuzz/seeds/{name}"), ""),
        };
        let files = std::fs::read_dir(root.join(folder))
            .into_iter()
            .flatten()
            .flatten()
            .filter(|file| file.file_name().to_string_lossy().starts_with(start));
        let mut texts =
            Vec::from_iter(files.filter_map(|file| std::fs::read_to_string(file.path()).ok()));
        texts.sort();
        assert_eq!(texts.is_empty(), !is_text, "{name}");
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            println!("{name}, seed {seed}");
            match random.choice(&texts) {
                Some(text) => target(misedit(text, seed).as_bytes()),
                None => target(&Vec::from_iter((0..10 * seed).map(|_| random.u8(..)))),
            }
        }
    }
}
