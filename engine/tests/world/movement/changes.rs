//! Travellers that a change catches on their way.

use populace::*;

use crate::game::*;
use crate::movement::routes::{COURIER, at, field, sent};

/// Two shores 200 m apart with a ferry between them, and a bridge 300 m off if asked for. Node 1 is mid-water.
fn strait(bridge: bool) -> LevelBuilder {
    let mut level = LevelBuilder::new();
    let nodes = [0.0, 100.0, 200.0].map(|x| level.add_node(at(x, 0.0)));
    let water = Way::new(&["water"], 0.0);
    nodes
        .windows(2)
        .for_each(|pair| level.add_way(pair[0], pair[1], &water));
    for (node, x) in [(0, -60.0), (2, 260.0)] {
        let inland = level.add_node(at(x, 0.0));
        level.add_link(node, inland);
    }
    if bridge {
        let [west, east] = [0.0, 200.0].map(|x| level.add_node(at(x, 300.0)));
        [(0, west), (west, east), (east, 2)]
            .into_iter()
            .for_each(|(a, b)| level.add_link(a, b));
    }
    level.add_gate(Gate::new("ferry", "ferry", at(0.0, 0.0), at(200.0, 0.0)));
    level
}

fn unseen(level: LevelBuilder) -> Game {
    let mut game = Game::with(
        level,
        &format!("{COURIER}run_speed = 10"),
        &Settings::lockstep(),
    );
    game.viewers = vec![at(100.0, -130.0)];
    game
}

fn run_to(x: f32) -> Errand {
    let mut errand = Errand::new(at(x, 0.0));
    errand.run = true;
    errand
}

#[test]
fn a_ferry_whose_water_is_closed_turns_back_and_is_not_taken() {
    for seconds_before in [0.0, 15.0] {
        let mut game = unseen(strait(true));
        let courier = sent(&mut game, at(-60.0, 0.0), run_to(260.0));
        game.play(seconds_before);
        game.world.close_link(1, 2, true, None).unwrap();
        game.play(140.0);
        assert_eq!(
            (
                game.object(courier).position,
                game.count(EventKind::Arrived)
            ),
            (at(260.0, 0.0), 1)
        );
        assert_eq!(game.world.gate_state("ferry").unwrap(), GateState::Locked);
        game.world.open_link(1, 2, true).unwrap();
        game.world.set_gate("ferry", GateState::Open, None).unwrap();
        game.play(0.1);
        assert_eq!(
            game.world.gate_state("ferry").unwrap(),
            GateState::Shut,
            "nobody walks on water"
        );
    }
}

#[test]
fn a_passenger_that_is_suspended_stays_aboard() {
    let mut game = unseen(strait(false));
    let courier = sent(&mut game, at(-60.0, 0.0), run_to(260.0));
    game.play(30.0);
    game.world.suspend(courier).unwrap();
    game.world.resume(courier).unwrap();
    assert_eq!(game.object(courier).profile, game.name("boat"));
}

#[test]
fn a_boat_does_not_go_inland() {
    let mut game = unseen(strait(false));
    let boat = game.create("boat", 100.0);
    let mut errand = Errand::new(at(260.0, 0.0));
    for (or_nearest, x) in [(false, 100.0), (true, 200.0)] {
        errand.or_nearest = or_nearest;
        game.world.send(boat, &errand).unwrap();
        assert!((0..600).any(|_| {
            game.events.clear();
            game.play(0.1);
            game.count(EventKind::NoRoute) == 1
        }));
        assert_eq!(game.object(boat).position, at(x, 0.0));
    }
}

#[test]
fn one_that_makes_do_remembers_its_goal_in_another_level() {
    let mut game = unseen(strait(false));
    game.world
        .set_gate("ferry", GateState::Locked, None)
        .unwrap();
    let mut errand = run_to(260.0);
    errand.or_nearest = true;
    let courier = sent(&mut game, at(-60.0, 0.0), errand);
    game.play(2.0);
    let level = strait(true).build(&Host::default(), |_| {}).unwrap();
    game.world
        .swap_level(PreparedLevel::new(&Host::default(), &level, &game.content).unwrap())
        .unwrap();
    game.play(100.0);
    assert_eq!(
        (
            game.object(courier).position,
            game.count(EventKind::Arrived)
        ),
        (at(260.0, 0.0), 1)
    );
}

#[test]
fn one_on_a_link_that_closes_leaves_by_the_nearer_end_and_the_longer_closure_holds() {
    // The part from 40 to 60 m is the one that closes.
    for (metres, arrivals) in [(28.0, 0), (42.0, 0), (55.0, 1), (70.0, 1)] {
        let mut level = LevelBuilder::new();
        let [a, b] = [0.0, 101.0].map(|x| level.add_node(at(x, 0.0)));
        level.add_link(a, b);
        let mut game = unseen(level);
        let courier = sent(&mut game, at(0.0, 0.0), run_to(101.0));
        game.play(metres / 10.0);
        game.world.close_link(b, a, true, None).unwrap();
        game.world.close_link(a, b, true, Some(1.0)).unwrap();
        game.play(10.0);
        assert_eq!(
            (
                game.count(EventKind::Arrived),
                game.count(EventKind::NoRoute)
            ),
            (arrivals, 1 - arrivals),
            "{metres}"
        );
        game.world.send(courier, &run_to(0.0)).unwrap();
        game.play(15.0);
        assert_eq!(game.count(EventKind::Arrived), 1, "{metres}");
    }
}

#[test]
fn a_door_that_keeps_slamming_elsewhere_starves_nobody() {
    // The last column is cut off, and node 0 is a dead end.
    let level = field(200, 200, |other, node| {
        node % 200 < 199 && (other, node) != (0, 200)
    });
    let mut settings = Settings::lockstep();
    settings.repair_budget = Budget::Units(16);
    let mut game = Game::with(level, COURIER, &settings);
    let mut wary = Errand::new(at(800.0, 500.0));
    let mut content = Errand::new(at(995.0, 500.0));
    wary.avoid = Some(Area::new(at(700.0, 500.0), 10.0, 10.0));
    content.or_nearest = true;
    let couriers = [wary, content, Errand::new(at(995.0, 500.0))]
        .map(|errand| sent(&mut game, at(600.0, 500.0), errand));
    for _ in 0..5 {
        game.world.close_link(0, 1, true, Some(3.0 * STEP)).unwrap();
        game.play(6.0 * STEP);
    }
    assert_eq!(
        (
            couriers.map(|courier| game.object(courier).moving),
            game.count(EventKind::NoRoute)
        ),
        ([true, true, false], 1)
    );
}
