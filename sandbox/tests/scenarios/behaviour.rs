//! Behaviour that takes more than an expectation to judge.

use populace::Host;
use populace_sandbox::FRAMES_PER_SECOND;

use crate::{built_in_stage, failures, play, stage_of, text_of};

#[test]
fn the_dragons_explanation_has_each_of_its_58_options_with_its_score() {
    let run = play(built_in_stage("dragon"), &Host::default(), 20.0);
    let world = run.world();
    let dragon = run.world().content().name("dragon");
    let notes = world
        .notes(
            world
                .objects()
                .find(|&it| world.object(it).map(|it| it.type_name) == dragon)
                .unwrap(),
        )
        .unwrap();
    let options = notes
        .iter()
        .filter(|note| note.topic == populace::Topic::Option);
    assert_eq!(
        options
            .clone()
            .map(|note| note.name)
            .collect::<std::collections::BTreeSet<_>>()
            .len(),
        58
    );
    assert!(options.clone().all(|note| note.value > 0.0));
    assert!(options.clone().any(|note| note.verdict == populace::Verdict::Gated && note.text.contains("by flying")));
}

#[test]
fn a_path_can_go_from_cover_to_cover() {
    let text = include_str!("hops.toml");
    assert_eq!(failures(&stage_of(text, 1).unwrap()), [""; 0]);
    assert_eq!(
        failures(&stage_of(&text.replace("hops = true", "hops = false"), 1).unwrap()),
        ["by way of the first"]
    );
}

#[test]
fn a_body_goes_round_hazards_on_open_ground() {
    assert_eq!(
        failures(&stage_of(include_str!("fires.toml"), 1).unwrap()),
        [""; 0]
    );
}

#[test]
fn a_wanderer_whose_time_runs_out_in_a_full_house_walks_on_through_it() {
    assert_eq!(failures(&stage_of(text_of("market"), 6).unwrap()), [""; 0]);
}

#[test]
fn what_is_behind_a_fence_is_investigated_from_the_fence() {
    assert_eq!(
        failures(
            &stage_of(
                &text_of("sneak").replace("[31.5, 1, 23.5]", "[33, 1, 23.5]"),
                1
            )
            .unwrap()
        ),
        [""; 0]
    );
}

#[test]
fn searchers_see_every_position_and_none_sets_out_for_one_that_was_seen() {
    let stage = built_in_stage("room-search");
    let mut run = play(stage, &Host::default(), 1.0);
    let point = glam::Vec3::from;
    let all = run
        .world()
        .positions([15.0, 0.0, 10.0], 30.0)
        .unwrap()
        .into_iter()
        .filter(|position| !position.player_only);
    let inside = all
        .map(|position| point(position.position))
        .filter(|place| place.x < 30.0 && place.y < 1.0);
    // Each with the frames for which it has been in someone's view.
    let mut positions: Vec<_> = inside.map(|place| (place, 0)).collect();
    let mut goals: Vec<_> = Vec::new();
    for _ in 0..49 * FRAMES_PER_SECOND {
        run.step(&mut ()).unwrap();
        let world = run.world();
        let mut in_view = vec![false; positions.len()];
        for intent in world
            .output()
            .intents
            .iter()
            .filter(|intent| intent.alert == populace::AlertLevel::Searching)
        {
            let body = world.object(intent.object).unwrap();
            let goal = point(intent.stop_position);
            let eye = point(body.position) + glam::Vec3::Y * 1.6;
            let lines: Vec<_> = positions
                .iter()
                .map(|(place, _)| [eye.into(), (*place + glam::Vec3::Y * 0.8).into()])
                .collect();
            for ((seen, clear), [_, to]) in in_view
                .iter_mut()
                .zip(world.test_lines(populace::LineKind::Sight, &lines).unwrap())
                .zip(lines)
            {
                *seen |= clear
                    && (eye.distance(point(to)) <= 5.0
                        || (point(to) - eye).angle_between(point(body.facing))
                            <= 90_f32.to_radians());
            }
            let sets_out = body.moving && world.content().text(body.doing) == "search";
            if let Some(nth) = positions
                .iter()
                .position(|(place, _)| sets_out && place.distance(goal) < 0.05)
            {
                goals.extend(
                    (!goals
                        .iter()
                        .any(|&(who, old, _)| (who, old) == (intent.object, nth)))
                    .then_some((intent.object, nth, positions[nth].1)),
                );
            }
        }
        positions
            .iter_mut()
            .zip(in_view)
            .for_each(|(position, seen)| position.1 += u32::from(seen));
    }
    assert!(
        positions.len() > 200 && goals.len() > 12,
        "{} positions, {} goals",
        positions.len(),
        goals.len()
    );
    assert_eq!(
        positions
            .iter()
            .filter(|position| position.1 == 0)
            .collect::<Vec<_>>(),
        [&(glam::Vec3::ZERO, 0); 0]
    );
    // The test's view is a little wider than a searcher's, and a searcher looks five times a second.
    assert_eq!(
        goals
            .iter()
            .filter(|goal| goal.2 > 2 * FRAMES_PER_SECOND)
            .count(),
        0,
        "{goals:?}"
    );
}

#[test]
fn a_failed_expectation_with_lasting_names_the_one_who_has_fitted_for_longest() {
    let text = r#"
        seconds = 8
        content = "types.walker = {}"
        level.blocks = [{ from = [0, 0], to = [30, 30] }]
        object = [{ name = "first", type = "walker", at = [5, 5] }, { name = "second", type = "walker", at = [20, 20] }]
        player = [{ type = "player", at = [1, 1] }]
        script = [{ at = 0, who = "first", do.send = { to = [8, 5] } }]
        expect = [{ name = "none stands for long", who = "walker", idle = true, lasting = 6, at_most = 0 }]
    "#;
    let stage = stage_of(text, 1).unwrap();
    let run = play(&stage, &Host::default(), 8.0);
    let [verdict] = &run.verdicts()[..] else {
        panic!("there is one expectation")
    };
    let named = run.world().object(verdict.object).unwrap();
    assert!(!verdict.held && named.position[0] > 19.0, "{verdict:?}");
}
