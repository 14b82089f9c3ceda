//! Routes while the world changes: gates, closures, penalties and the queue.

use populace::*;

use crate::game::*;

pub fn at(x: f32, z: f32) -> [f32; 3] {
    [x, 0.0, z]
}

/// A lattice of nodes 5 m apart, numbered row by row, but for the links that `keep` refuses.
pub fn field(columns: u32, rows: u32, keep: impl Fn(u32, u32) -> bool) -> LevelBuilder {
    let mut level = LevelBuilder::new();
    for node in 0..columns * rows {
        level.add_node(at(
            (node % columns) as f32 * 5.0,
            (node / columns) as f32 * 5.0,
        ));
        let earlier = [
            (node % columns > 0).then(|| node - 1),
            node.checked_sub(columns),
        ];
        earlier
            .into_iter()
            .flatten()
            .filter(|&other| keep(other, node))
            .for_each(|other| level.add_link(other, node));
    }
    level
}

pub const COURIER: &str = "[types.courier]\nfaction = 'garrison'\n";

pub fn sent(game: &mut Game, from: [f32; 3], errand: Errand) -> ObjectId {
    let object = game.world.create(&NewObject::new("courier", from)).unwrap();
    game.world.send(object, &errand).unwrap();
    object
}

/// The street, with a gate at 20 m whose panel is off to the side.
fn gated(extra: &str) -> Game {
    let mut level = street();
    let mut gate = Gate::new("gate", "gate", at(20.0, 0.0), at(25.0, 0.0));
    gate.panels[0] = Some(at(19.0, 3.0));
    level.add_gate(gate);
    Game::with(level, &format!("{COURIER}{extra}"), &Settings::lockstep())
}

#[test]
fn a_calm_guard_walks_to_the_panel_and_one_in_combat_has_the_gate_opened_at_once() {
    for (in_combat, action, z) in [(false, "work_panel", 3.0), (true, "rush_gate", 0.0)] {
        let mut game = gated("sight = {}");
        if in_combat {
            game.create("player", 38.0);
        }
        let guard = sent(&mut game, at(10.0, 0.0), Errand::new(at(35.0, 0.0)));
        game.play(12.0);
        let cross = *game.commands.last().unwrap();
        assert_eq!(
            (cross.kind, cross.name, game.world.gate_key(cross.place)),
            (CommandKind::Cross, game.name(action), Some("gate"))
        );
        assert_eq!(
            (
                cross.position,
                cross.destination,
                game.object(guard).position[2].round()
            ),
            (at(20.0, 0.0), at(25.0, 0.0), z)
        );
        game.bodies.get_mut(&guard).unwrap().position = cross.destination;
        game.outcomes
            .push(Outcome::new(cross.id, OutcomeKind::Done));
        game.play(10.0);
        assert_eq!(game.count(EventKind::Arrived), 1);
    }
}

#[test]
fn a_crossing_that_fails_times_out_or_is_locked_ends_the_errand() {
    for ending in 0..3 {
        let mut game = gated("");
        sent(&mut game, at(15.0, 0.0), Errand::new(at(35.0, 0.0)));
        game.play(8.0);
        match ending {
            0 => game
                .outcomes
                .push(Outcome::new(game.commands[1].id, OutcomeKind::Failed)),
            1 => game.play(10.0),
            _ => game
                .world
                .set_gate("gate", GateState::Locked, None)
                .unwrap(),
        }
        game.play(0.2);
        let ends: Vec<_> = game
            .events
            .iter()
            .map(|event| (event.kind, event.reason))
            .filter(|end| end.1 != Reason::None)
            .collect();
        let expected = if ending < 2 {
            (EventKind::ErrandDropped, Reason::Gate)
        } else {
            (EventKind::NoRoute, Reason::NoRoute)
        };
        assert_eq!(
            (ends, game.world.stats().tickets),
            (vec![expected], 0),
            "{ending}"
        );
        assert_eq!(
            game.kinds().contains(&CommandKind::CancelAction),
            ending > 0
        );
    }
}

#[test]
fn who_may_pass_depends_on_the_state_the_faction_and_the_items() {
    let mut game = gated(
        "[items.pass]\n[crossings.gate]\nfactions = ['garrison']\nitem = 'pass'\ncalm = { action = 'climb', cost = 7 }",
    );
    let objects = ["courier", "villager", "villager"].map(|name| game.create(name, 0.0));
    game.world
        .set_fact(objects[2], game.name("inventory.pass"), 1.0)
        .unwrap();
    let costs = |game: &Game| {
        objects.map(|object| {
            let mut travel = Travel::default();
            travel.object = object;
            let cost = game
                .world
                .travel_costs(&travel, at(0.0, 0.0), &[at(50.0, 0.0)])
                .unwrap()[0];
            assert_eq!(
                game.world
                    .connected(&travel, at(0.0, 0.0), at(50.0, 0.0))
                    .unwrap(),
                cost.is_some()
            );
            cost
        })
    };
    assert_eq!(costs(&game), [Some(57.0), None, Some(57.0)]);
    for (state, expected) in [(GateState::Open, Some(50.0)), (GateState::Locked, None)] {
        game.world.set_gate("gate", state, Some(1.0)).unwrap();
        assert_eq!(costs(&game), [expected; 3], "before the repair");
        game.play(0.5);
        assert_eq!(costs(&game), [expected; 3]);
        game.play(0.6);
        assert_eq!(
            costs(&game),
            [Some(57.0), None, Some(57.0)],
            "its time is up"
        );
    }
}

#[test]
fn only_routes_that_cross_a_closure_are_found_again_and_nobody_crosses_it() {
    let mut game = Game::with(field(100, 30, |_, _| true), COURIER, &Settings::lockstep());
    game.viewers = vec![at(250.0, 120.0)];
    // One has the link among the nodes that it holds, one far beyond them, and the others never come to it.
    let couriers = [(390.0, 0.0), (100.0, 0.0), (100.0, 50.0), (450.0, 0.0)]
        .map(|(x, z)| sent(&mut game, at(x, z), Errand::new(at(495.0, z))));
    game.play(1.0);
    let routes = game.world.stats().routes;
    game.world.close_link(80, 81, true, None).unwrap();
    game.play(0.5);
    assert_eq!(game.world.stats().routes - routes, 2);
    for _ in 0..400 {
        game.play(1.0);
        assert!(
            couriers
                .iter()
                .map(|&courier| game.object(courier).position)
                .all(|[x, _, z]| !(400.5..404.5).contains(&x) || z > 4.0)
        );
    }
    assert_eq!(game.count(EventKind::Arrived), 4);
}

#[test]
fn an_errand_keeps_away_from_its_own_threat_and_makes_do_with_the_nearest_place() {
    // A wall parts the last column from the rest.
    let mut game = Game::with(
        field(41, 21, |_, node| node % 41 < 40),
        COURIER,
        &Settings::lockstep(),
    );
    game.viewers = vec![at(100.0, 200.0)];
    let mut wary = Errand::new(at(195.0, 50.0));
    let mut content = Errand::new(at(200.0, 50.0));
    wary.avoid = Some(Area::new(at(100.0, 50.0), 30.0, 10.0));
    content.or_nearest = true;
    let [wary, content, _] = [wary, content, Errand::new(at(200.0, 50.0))]
        .map(|errand| sent(&mut game, at(0.0, 50.0), errand));
    game.play(3.0 * STEP);
    assert_eq!(game.count(EventKind::NoRoute), 1, "it comes at once");
    let mut nearest = [f32::MAX; 2];
    for _ in 0..240 {
        game.play(1.0);
        for (least, [x, _, z]) in nearest
            .iter_mut()
            .zip([wary, content].map(|object| game.object(object).position))
        {
            *least = least.min(((x - 100.0) * (x - 100.0) + (z - 50.0) * (z - 50.0)).sqrt());
        }
    }
    assert!(nearest[0] > 30.0 && nearest[1] < 1.0, "{nearest:?}");
    assert_eq!(
        (
            game.object(content).position,
            game.count(EventKind::Arrived),
            game.count(EventKind::NoRoute)
        ),
        (at(195.0, 50.0), 1, 2)
    );
}

#[test]
fn first_requests_go_before_repeats_fighters_before_civilians_and_near_before_far_and_none_starves()
{
    let mut settings = Settings::lockstep();
    settings.route_budget = Budget::Units(1);
    let mut game = Game::with(
        street(),
        &format!("{COURIER}sight = {{ close = 9 }}"),
        &settings,
    );
    let [nag, far, near, fighter] = [60.0, 900.0, 50.0, 0.0].map(|x| game.create("courier", x));
    game.create("player", 5.0);
    game.world.send(nag, &Errand::new(at(500.0, 0.0))).unwrap();
    game.play(0.5);
    [nag, far, near, fighter].iter().for_each(|&object| {
        game.world
            .send(object, &Errand::new(at(600.0, 0.0)))
            .unwrap()
    });
    for served in [fighter, near, far, nag] {
        assert!(!game.object(served).moving);
        game.play(STEP);
        assert!(game.object(served).moving);
    }

    // A repeat gets its turn though new first requests never stop, and asking again does not cost it its place.
    let waited = (0..100).position(|_| {
        game.world.send(nag, &Errand::new(at(700.0, 0.0))).unwrap();
        sent(&mut game, at(900.0, 0.0), Errand::new(at(600.0, 0.0)));
        game.play(STEP);
        game.object(nag).moving
    });
    assert!(waited.is_some_and(|frames| frames > 30), "{waited:?}");
}

#[test]
fn a_save_in_the_middle_of_a_repair_or_a_hard_search_goes_on_to_the_same_hashes() {
    let mut settings = Settings::lockstep();
    settings.repair_budget = Budget::Units(3);
    settings.route_budget = Budget::Units(1);
    let [mut game, mut other] =
        [(); 2].map(|()| Game::with(field(40, 40, |_, _| true), COURIER, &settings));
    let mut errand = Errand::new(at(195.0, 195.0));
    errand.avoid = Some(Area::new(at(190.0, 190.0), 20.0, 9.0));
    game.viewers.clear();
    other.viewers.clear();
    let courier = sent(&mut game, at(0.0, 0.0), errand);
    let mut stalled = 0;
    for frame in 0..400 {
        match frame {
            10 => drop(
                game.world
                    .add_area(Area::new(at(100.0, 100.0), 8.0, f32::INFINITY), Some(2.0)),
            ),
            14 => game.world.close_link(0, 1, false, None).unwrap(),
            _ => {}
        }
        assert!(other.world.load(&game.world.save(b"")).unwrap().exact);
        [&mut game, &mut other]
            .into_iter()
            .for_each(|game| game.play(STEP));
        assert!(
            game.world.save(b"") == other.world.save(b""),
            "frame {frame}"
        );
        stalled += usize::from(!game.object(courier).moving);
    }
    assert!(
        stalled > 40 && game.object(courier).moving && game.world.stats().repairs > 60,
        "{stalled} {:?}",
        game.world.stats()
    );
}

#[test]
fn a_cover_is_chosen_by_the_walk_to_it() {
    // A long wall lies between the first two rows.
    let mut level = field(30, 2, |other, node| node - other == 1 || node == 59);
    [at(5.0, 5.0), at(20.0, 0.0)]
        .into_iter()
        .for_each(|cover| level.add_cover(cover, at(1.0, 0.0)));
    let mut game = Game::with(level, "", &Settings::lockstep());
    let guard = game.create("guard", 0.0);
    let _ = game.create("player", 30.0);
    game.play(0.5);
    assert_eq!(game.intent(guard).unwrap().stop_position, at(20.0, 0.0));
    assert_eq!(
        game.world
            .nearest_by_travel(
                &Travel::default(),
                at(0.0, 0.0),
                &[at(5.0, 5.0), at(20.0, 0.0)]
            )
            .unwrap(),
        Some((1, 20.0))
    );
}

#[test]
fn a_fast_traveller_is_no_slower_for_being_unseen() {
    let mut game = Game::new(&format!("{COURIER}run_speed = 20"));
    game.viewers.clear();
    let mut errand = Errand::new(at(1000.0, 0.0));
    errand.run = true;
    let courier = sent(&mut game, at(0.0, 0.0), errand);
    game.play(52.0);
    assert_eq!(game.object(courier).position, at(1000.0, 0.0));
}
