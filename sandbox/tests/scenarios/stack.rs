//! How much stack a step takes, measured by painting the stack before it and looking afterwards.

#![expect(unsafe_code, reason = "it reads the stack below its own frame")]

use std::hint::black_box;
use std::sync::Arc;

use populace::{Host, Job, Settings, Simd};
use populace_sandbox::{FRAMES_PER_SECOND, Probe, Run, Stage};

use crate::{built_in_stage, stage_of};

/// What the manual promises, less room for the frames of an overlapped step in C.
const MOST_BYTES: usize = 27_000;
const PAINT: u64 = 0x5a5a_a5a5_5a5a_a5a5;
const PAINTED_WORDS: usize = 12 * 1024;

/// Notes the most stack that any step has taken.
#[derive(Default)]
struct Gauge {
    /// The address of the lowest painted word.
    bottom: usize,
    most_bytes: usize,
}

impl Probe for Gauge {
    #[inline(never)]
    fn enter(&mut self) {
        let mut words = [PAINT; PAINTED_WORDS];
        self.bottom = black_box(&mut words).as_ptr().expose_provenance();
    }

    #[inline(never)]
    fn leave(&mut self) {
        let bottom = std::ptr::with_exposed_provenance::<u64>(self.bottom);
        // SAFETY: `enter` had these words in its frame, so they are mapped, and only this thread uses them.
        let is_painted = |&word: &usize| unsafe { bottom.add(word).read_volatile() } == PAINT;
        let untouched = (0..PAINTED_WORDS).take_while(is_painted).count();
        self.most_bytes = self
            .most_bytes
            .max((PAINTED_WORDS - untouched) * size_of::<u64>());
    }
}

/// Plays and records a scenario, and gives the most stack that a step took. Jobs run inside `submit`, so the figure has
/// the stack of a job on top of that of the step.
fn measure(stage: &Stage, simd: Simd) -> (usize, Run<'_>) {
    let mut host = Host::with_threads(2);
    host.simd = simd;
    host.executor = Some(Arc::new(Job::run));
    host.log = Some(Arc::new(|_, _: &str| {}));
    let mut run = Run::new(stage, &host, Settings::lockstep()).unwrap();
    run.start_recording(600);
    let mut gauge = Gauge::default();
    for _ in 0..stage.scenario().seconds() as u32 * FRAMES_PER_SECOND {
        run.step(&mut gauge).unwrap();
        run.take_recording();
    }
    (gauge.most_bytes, run)
}

#[test]
fn a_step_with_its_jobs_takes_less_than_32_kb_of_stack() {
    // Between them these have fights, plans, position queries, searches, routes, repairs, crowds and streaming.
    let names = [
        "four-way-fight",
        "archetypes",
        "last-known-position",
        "room-search",
        "ordered-grenade",
        "party-orders",
        "dragon",
        "dinner",
        "flip-the-table",
        "long-walk",
        "new-bridge",
        "ferry",
        "caravan",
        "own-engine",
        "server",
    ];
    for (name, simd) in names
        .into_iter()
        .zip(Simd::available().collect::<Vec<_>>().into_iter().cycle())
    {
        let (bytes, _) = measure(built_in_stage(name), simd);
        assert!(
            (4096..MOST_BYTES).contains(&bytes),
            "{name} takes {bytes} bytes with {simd:?}"
        );
    }
}

/// Content for the tree `{name}0`, which has every kind of node round `innermost`, nearly as deep as a tree may be.
fn deep_tree(name: &str, innermost: &str) -> String {
    const LAYERS: usize = 60;
    let mut text = String::new();
    for layer in 0..LAYERS {
        let child = format!(
            "{{ tree = '{name}{}', retry = 1, timeout = '9 s', cooldown = '0.01 s' }}",
            layer + 1
        );
        let node = match layer % 6 {
            4 => format!("repeat = {child}"),
            5 => format!("start = 'only'\nstates.only = {child}"),
            kind => format!(
                "{} = [{child}]",
                ["select", "sequence", "parallel", "random"][kind]
            ),
        };
        text += &format!("[trees.{name}{layer}]\n{node}\n");
    }
    text + &format!("[trees.{name}{LAYERS}]\n{innermost}\n")
}

#[test]
fn so_does_one_with_the_deepest_trees_inside_each_other() {
    let content = deep_tree("outer", "choose = 'all'")
        + &deep_tree(
            "inner",
            "start = 'bottom'\nstates.bottom = { task = 'wait', time = '1 s' }",
        )
        + "[options.dig]\nscore = 10\ndo.tree = 'inner0'\n"
        + "[types.digger]\noptions = ['dig']\ntree.select = [{ tree = 'outer0' }, { task = 'routine' }]\n";
    let stage = stage_of(
        &format!(
            r#"
        seconds = 12
        content = """{content}"""
        level = {{ cell_size = 2, rows = "........" }}
        object = [{{ type = "digger", at = [4, 1] }}]
        player = [{{ type = "player", at = [1, 1] }}]
        "#
        ),
        1,
    )
    .unwrap();
    let (bytes, run) = measure(&stage, Simd::best());
    let digger = run.world().objects().find_map(|object| {
        run.world()
            .explain(object)
            .filter(|text| text.contains("digger"))
    });
    assert!(digger.unwrap().contains("bottom"));
    assert!(bytes < MOST_BYTES, "{bytes} bytes");
}
