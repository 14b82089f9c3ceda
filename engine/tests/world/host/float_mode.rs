//! The float mode of the host's threads. `capi/tests/c/float_mode.c` tries more modes.

use std::path::{Path, PathBuf};

/// Public functions that neither compute with floats nor compare them, or that leave that to one that has the guard.
const WITHOUT_FLOATS: &str = "
    answered content find_static find_volume gate_key inventory is_done is_exact links name names nodes objects output
    quest_held queues read_in_metres recognises release repertoire spawner_size static_key statics stimulus_parameter
    stock_sources stop_recording take_recording text tile tiles tokens type_named world
    add_cover add_gate add_link add_marker add_node add_one_way_link add_polygon add_position add_road add_static
    add_template add_way mark_seam remove_piece set_piece to_bytes";

fn source_files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                source_files(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// A function that returns `Self` is taken to be a plain constructor. One that can fail always needs the guard.
#[test]
fn each_public_function_enters_the_default_float_mode_and_only_one_calls_the_log() {
    let mut faults = Vec::new();
    for path in source_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        let text = std::fs::read_to_string(&path).unwrap();
        for function in text.split("pub fn ").skip(1) {
            let (signature, body) = function.split_once(" {\n").unwrap();
            let name = signature.split(['(', '<']).next().unwrap();
            let is_listed = WITHOUT_FLOATS
                .split_whitespace()
                .any(|listed| listed == name);
            let is_plain =
                signature.ends_with("-> Self") || (is_listed && !signature.contains("&mut self, "));
            let is_builder = is_listed && path.ends_with("level/builder.rs");
            let has_guard = body
                .lines()
                .take(3)
                .any(|line| line.trim() == "let _mode = FloatMode::enter();");
            if !(is_plain || is_builder || has_guard) {
                faults.push(format!(
                    "{}: begin `{name}` with `let _mode = FloatMode::enter();`",
                    path.display()
                ));
            }
        }
        if text.contains("log.write(") && !path.ends_with("src/host/mod.rs") {
            faults.push(format!(
                "{}: reach the log through `Host::warn` or `write_log`",
                path.display()
            ));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[cfg(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the C library sets the mode")]
mod with_traps {
    use std::ffi::c_int;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use populace::*;

    use crate::shapes::yard;

    const ALL_EXCEPTIONS: c_int = 0x3d;
    const TO_NEAREST: c_int = 0;
    const UPWARD: c_int = 0x800;

    // SAFETY: these are glibc's declarations, and they touch only the calling thread's registers.
    unsafe extern "C" {
        safe fn fesetround(rounding: c_int) -> c_int;
        safe fn fegetround() -> c_int;
        safe fn feclearexcept(exceptions: c_int) -> c_int;
        safe fn fetestexcept(exceptions: c_int) -> c_int;
        safe fn feenableexcept(exceptions: c_int) -> c_int;
        safe fn fedisableexcept(exceptions: c_int) -> c_int;
    }

    /// Bakes, plays, asks, loads and replays, with no arithmetic of its own. Gives the hash and the answers.
    fn play(host: &Host, geometry: &Geometry) -> (u64, impl PartialEq + std::fmt::Debug + use<>) {
        let mut builder = Bake::default().run(host, geometry, |_| {}).unwrap();
        builder.add_road(
            &[[1.1, 0.0, 1.3], [-70.7, 0.0, 3.3]],
            &Way::new(&["road"], 3.3),
        );
        let level = builder.build(host, |_| {}).unwrap();
        let content = Content::stock();
        let mut world = World::new(host, &level, &content, &Settings::lockstep()).unwrap();
        world.start_recording(1);
        let guard = world
            .create(&NewObject::new("guard", [1.1, 0.0, 1.3]))
            .unwrap();
        world
            .create(&NewObject::player("player", [7.7, 0.0, 1.9]))
            .unwrap();
        world
            .add_volume(
                &Volume::new(content.name("funeral").unwrap(), [3.3; 3], [1.7; 3]),
                Some(9.9),
            )
            .unwrap();
        let viewers = [Viewer::new([0.3; 3])];
        let mut input = Input::new(0.017);
        input.viewers = &viewers;
        for _ in 0..20 {
            world.step(&input).unwrap();
            world = world.start_step(&input).finish().0;
        }
        assert!(world.step(&Input::new(f32::NAN)).is_err());
        world.load(&world.save(&[])).unwrap();
        let mut replay = Replay::open(world.take_recording().to_vec(), host).unwrap();
        while replay.step().unwrap() {}
        let path = world
            .path(&Travel::default(), [1.1, 0.0, 1.3], [7.7, 0.0, 1.9])
            .unwrap();
        let volumes: Vec<_> = world.volumes().collect();
        let rates: Vec<_> = world.success_rates().collect();
        (
            replay.world().hash(),
            (
                path,
                volumes,
                rates,
                world.explain(guard),
                replay.progress(),
            ),
        )
    }

    #[test]
    fn a_rust_host_that_rounds_up_and_traps_on_everything_gets_the_same_results() {
        let geometry = yard();
        let jobs_in_the_hosts_mode = Arc::new(AtomicUsize::new(0));
        let count = Arc::clone(&jobs_in_the_hosts_mode);
        let mut host = Host::with_threads(2);
        host.executor = Some(Arc::new(move |job: Job| {
            count.fetch_add(
                usize::from(fegetround() == UPWARD && fetestexcept(ALL_EXCEPTIONS) == 0),
                Ordering::Relaxed,
            );
            job.run();
        }));
        let expected = play(&host, &geometry);

        feclearexcept(ALL_EXCEPTIONS);
        fesetround(UPWARD);
        feenableexcept(ALL_EXCEPTIONS);
        let found = play(&host, &geometry);
        let raised = fetestexcept(ALL_EXCEPTIONS);
        let trapped = fedisableexcept(ALL_EXCEPTIONS);
        fesetround(TO_NEAREST);

        assert_eq!(found, expected);
        assert_eq!((raised, trapped), (0, ALL_EXCEPTIONS));
        assert!(jobs_in_the_hosts_mode.load(Ordering::Relaxed) > 0);
    }
}
