//! Each built-in scenario goes the same way on any threads, through loads and in a replay.

use populace::{Budget, Host, Replay, Settings, Simd};
use populace_sandbox::{FRAMES_PER_SECOND, Run, Stage};

use crate::{play, stage_of, stages, text_of};

fn assert_one_hash(name: &str, stage: &Stage, seconds: f32) {
    let hash = |threads, simd| {
        let mut host = Host::with_threads(threads);
        host.simd = simd;
        play(stage, &host, seconds).world().hash()
    };
    let mut plain = Host::with_threads(1);
    plain.simd = Simd::PORTABLE;
    let mut first = play(stage, &plain, seconds - 1.0);
    let earlier = first.world().hash();
    (0..FRAMES_PER_SECOND).for_each(|_| first.step(&mut ()).unwrap());
    let expected = first.world().hash();
    assert_ne!(earlier, expected);
    for (simd, threads) in Simd::available().zip([3, 1, 2]).chain([(Simd::best(), 2)]) {
        assert_eq!(
            hash(threads, simd),
            expected,
            "{name} on {threads} threads with {}",
            simd.name()
        );
    }

    // Each stretch is played by a new world and a new game, from the save of the one before.
    let mut random = fastrand::Rng::with_seed(expected);
    let frames = seconds as u32 * FRAMES_PER_SECOND;
    let stops: Vec<u32> = (0..8).map(|_| random.u32(..frames)).collect();
    let mut run = play(stage, &Host::default(), 0.0);
    for frame in 0..frames {
        if stops.contains(&frame) {
            let (resumed, loaded) = play(stage, &Host::default(), 0.0)
                .load(&run.save())
                .unwrap();
            assert!(
                loaded.exact && resumed.world().hash() == run.world().hash(),
                "{name} at frame {frame}"
            );
            run = resumed;
        }
        run.step(&mut ()).unwrap();
    }
    assert_eq!(
        run.world().hash(),
        expected,
        "{name} with loads at {stops:?}"
    );
    assert_eq!(run.verdicts(), first.verdicts());
}

#[test]
fn in_lockstep_each_scenario_has_one_hash_on_any_threads_and_back_end_and_through_loads() {
    stages().for_each(|(name, stage)| assert_one_hash(name, stage, 60.0));
}

#[test]
fn a_timed_run_of_each_scenario_replays_exactly() {
    for (name, stage) in stages() {
        // Budgets so low that the clock decides what is done in which frame.
        let mut settings = Settings::default();
        [
            settings.meta_budget,
            settings.route_budget,
            settings.query_budget,
        ] = [Budget::Milliseconds(0.01); 3];
        let mut run = Run::new(stage, &Host::with_threads(2), settings).unwrap();
        run.start_recording(7);
        (0..60 * FRAMES_PER_SECOND).for_each(|_| run.step(&mut ()).unwrap());
        let mut replay = Replay::open(run.take_recording().to_vec(), &Host::default()).unwrap();
        while replay.step().unwrap() {}
        assert_eq!(replay.world().hash(), run.world().hash(), "{name}");
    }
}

#[test]
fn a_crowd_that_every_phase_splits_between_jobs_has_one_hash_too() {
    let rows = format!("{}\n", ".".repeat(150)).repeat(150);
    let caps =
        "presence = { real_cap = 3000, bulk_cap = 6000, real_range = 200, spawns_at_once = 500 }";
    let level = format!("content = '{caps}'\n[level]\nrows = '''\n{rows}'''");
    let text = text_of("open-world")
        .replace("pre_roll = 10", "")
        .replace("density = 16", "density = 1000");
    let stage = stage_of(&text.replace("[level]\ngenerate = true", &level), 1).unwrap();
    let stats = play(&stage, &Host::default(), 5.0).world().stats();
    assert!(
        stats.real == 3000 && stats.bulk > 2048 && stats.position_queries > 0,
        "{stats:?}"
    );
    assert_one_hash("the crowd", &stage, 5.0);
}
