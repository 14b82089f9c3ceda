//! Position queries: what they drop, how they score, and how a task's question is answered.

use populace_agent::tactical::positions::{self, survey};
use populace_agent::{GOALS, Inquiry, Judged, PathAnswer};
use populace_tactics::{Cover, Dropped};

use crate::systems::fixture::*;

/// Content in which the preset `asked` has these `keys`, and two types take cover by it. The host moves a `puppet`.
fn with_preset(keys: &str) -> Fixture {
    fixture_with(&format!(
        "position_queries = {{ asked = {{ {keys} }}, lenient = {{}} }}
         profiles.hosted = {{ costs.'*' = 1, host_moves = true }}
         types.hider = {{ faction = 'watch', tree = {{ task = 'take_cover', query = 'asked' }} }}
         types.puppet = {{ extends = 'hider', profile = 'hosted' }}"
    ))
}

/// The preset that answers a new guard at the start of the street, and what it makes of each candidate. The level's cover is
/// at 10 m, and there are more at the `points`. All face down the street.
fn ask(f: &mut Fixture, target: f32, points: &[f32]) -> (&'static str, Vec<Judged>) {
    let names = f.scene.setting.names;
    let inquiry = &Inquiry {
        preset: f.name("asked"),
        origin: Ok(f.npc("guard", 0.0).agent),
        threats: &[at(target)],
        points: &Vec::from_iter(points.iter().map(|&x| Cover::plain(at(x), Vec3::X))),
        term: &|_| 0.0,
    };
    let answer = run!(
        f,
        survey::survey(
            scene, objects, places, brains, knowledge, struck, queries, claims, inquiry
        )
    );
    let (preset, all) = answer.unwrap();
    (names.text(preset), all)
}

/// An NPC at the start of the street, which knows of a bandit 30 m off.
fn threatened(f: &mut Fixture, type_name: &str) -> Npc {
    let npc = f.npc(type_name, 0.0);
    let bandit = f.npc("bandit", 30.0);
    assert!(f.threaten(npc, bandit, 1.0));
    npc
}

#[test]
fn each_key_of_a_preset_drops_a_position_for_its_own_reason() {
    for (keys, target, dropped) in [
        ("", 30.0, Dropped::No),
        ("lowest = 'high'", 30.0, Dropped::Kind),
        ("least_travel = 11", 30.0, Dropped::Reach),
        ("keep_away = 21", 30.0, Dropped::Range),
        ("longest_range = 19", 30.0, Dropped::Range),
        ("least_retreat = 1", 30.0, Dropped::Range),
        ("sideways = 30", 30.0, Dropped::Straight),
        ("longest_walk = 9", 30.0, Dropped::NoRoute),
        ("", -20.0, Dropped::Exposed),
        ("protects_within = 180", -20.0, Dropped::No),
        ("protects_within = 180", 4.0, Dropped::Behind),
    ] {
        let (_, all) = ask(&mut with_preset(keys), target, &[]);
        assert_eq!(all[0].2, dropped, "{keys}, against {target}");
    }
}

#[test]
fn a_hazard_or_a_hard_zone_drops_a_position() {
    for (volume, x, dropped) in [
        ("fire", 14.0, Dropped::Hazard),
        ("holy", 14.0, Dropped::No),
        ("pen", 0.0, Dropped::Zone),
    ] {
        let mut f = with_preset("");
        f.add_volume(volume, x);
        assert_eq!(ask(&mut f, 30.0, &[]).1[0].2, dropped, "{volume}");
    }
}

#[test]
fn a_position_loses_points_for_range_and_travel_and_gains_them_for_protection() {
    let mut f = with_preset("best_range = 14, range_weight = 2, travel_weight = 3");
    let terms = ask(&mut f, 30.0, &[]).1[0].1;
    assert_eq!(
        [terms.range, terms.travel, terms.protection],
        [-12.0, -30.0, 10.0]
    );
    assert_eq!(terms.sum(), -32.0);
}

#[test]
fn the_best_position_comes_first_and_those_that_are_dropped_last() {
    let mut f = with_preset("best_range = 10, range_weight = 2");
    let (_, all) = ask(&mut f, 30.0, &[28.0, 0.0, 20.0]);
    let places = Vec::from_iter(all.iter().map(|it| it.0.position.x));
    assert_eq!(places, [20.0, 10.0, 0.0, 28.0]);
}

#[test]
fn the_next_preset_is_tried_only_if_the_first_keeps_nothing() {
    for (metres, preset) in [(19, "asked"), (21, "lenient")] {
        let mut f = with_preset(&format!("keep_away = {metres}, otherwise = 'lenient'"));
        assert_eq!(ask(&mut f, 30.0, &[]).0, preset);
    }
}

#[test]
fn a_position_that_an_ally_holds_is_taken_and_those_beside_it_are_crowded() {
    let mut f = with_preset("");
    threatened(&mut f, "hider");
    f.think(3);
    let (_, mut all) = ask(&mut f, 30.0, &[11.0, 12.0]);
    all.sort_by_key(|it| it.0.position.x as u32);
    let reasons = Vec::from_iter(all.iter().map(|it| it.2));
    assert_eq!(reasons, [Dropped::Taken, Dropped::Ally, Dropped::No]);
}

#[test]
fn a_query_that_finds_nothing_fails_its_task() {
    let mut f = with_preset("reach = 9");
    threatened(&mut f, "hider");
    f.think(3);
    let failure = f.said(EventKind::TaskFailed)[0];
    assert_eq!(failure, ("take_cover", Reason::Unavailable));
}

#[test]
fn a_host_that_moves_the_body_says_which_positions_can_be_reached() {
    for (cost, taken, held) in [
        (12.0, Ok(()), 1),
        (61.0, Ok(()), 0),
        (-1.0, Ok(()), 0),
        (f32::NAN, Err(Fault::NotFinite), 0),
    ] {
        let mut f = with_preset("");
        threatened(&mut f, "puppet");
        let question = f.think(1)[0];
        assert_eq!(question.goal_count, 1);
        assert_eq!(question.goals[0], [10.0, 0.0, 0.0]);
        let answer = PathAnswer::new(question.ticket, [cost; GOALS]);
        let result = run!(f, positions::take_costs(scene, brains, queries, answer));
        assert_eq!(result, taken, "{cost}");
        f.think(1);
        assert_eq!(f.agents.claims.held(), held, "{cost}");
    }
}

#[test]
fn after_a_second_straight_lines_answer_for_the_host_whose_answer_is_then_refused() {
    let mut f = with_preset("");
    threatened(&mut f, "puppet");
    let answer = PathAnswer::new(f.think(1)[0].ticket, [-1.0; GOALS]);
    let held = [9, 3].map(|frames| {
        f.think(frames);
        f.agents.claims.held()
    });
    assert_eq!(held, [0, 1]);
    let late = run!(f, positions::take_costs(scene, brains, queries, answer));
    assert_eq!(late, Err(Fault::NotOpen));
}
