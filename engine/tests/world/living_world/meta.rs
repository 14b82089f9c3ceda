//! Presence, the meta tick and needs.

use populace::*;

use crate::game::*;

#[test]
fn a_virtual_object_is_ticked_every_15_seconds_or_every_5_near_a_viewer() {
    for (x, expected) in [(900.0, 10), (400.0, 30)] {
        let mut game = Game::new("[types.statue]");
        (0..100).for_each(|_| _ = game.create("statue", x));
        game.play(30.0);
        let before = game.world.stats().meta_ticks;
        game.play(150.0);
        assert!(
            (game.world.stats().meta_ticks - before).abs_diff(expected * 100) <= 10,
            "{:?}",
            game.world.stats()
        );
    }
}

#[test]
fn a_large_population_is_ticked_early_which_leaves_time_for_a_burst_of_work() {
    let mut settings = Settings::lockstep();
    settings.objects = 32_000;
    let mut game = Game::with(street(), "[types.statue]", &settings);
    (0..32_000).for_each(|_| _ = game.create("statue", 900.0));
    game.play(50.0);
    assert!(
        (14.7..14.8).contains(&game.world.stats().oldest_update),
        "{:?}",
        game.world.stats()
    );
}

#[test]
fn an_overloaded_meta_tick_keeps_its_budget_and_stretches_every_period_alike() {
    let mut settings = Settings::lockstep();
    settings.meta_budget = Budget::Units(2);
    let mut game = Game::with(street(), "[types.statue]", &settings);
    (0..3600).for_each(|_| _ = game.create("statue", 900.0));
    game.play(100.0);
    let stats = game.world.stats();
    assert_eq!(stats.meta_ticks, 2 * 6000);
    assert!(
        (29.9..30.1).contains(&stats.oldest_update) && (stats.stretch - 2.0).abs() < 0.01,
        "{stats:?}"
    );
}

#[test]
fn the_nearest_are_real_and_the_next_are_bulk_up_to_each_cap() {
    let mut game = Game::new("[types.statue]\n[presence]\nreal_cap = 3\nbulk_cap = 4");
    let objects = [70, 10, 60, 20, 50, 30, 40, 75, 200].map(|x| game.create("statue", x as f32));
    game.play(0.5);
    let names = objects.map(|object| game.presence(object).name());
    assert_eq!(
        names,
        [
            "bulk", "real", "bulk", "real", "bulk", "real", "bulk", "virtual", "virtual"
        ]
    );
}

#[test]
fn a_viewer_that_wavers_at_a_boundary_makes_nobody_flicker() {
    let mut game = Game::new("[types.statue]");
    game.create("statue", 80.0);
    for turn in 0..20 {
        game.viewers[0][0] = if turn % 2 == 0 { 3.0 } else { -3.0 };
        game.play(0.2);
    }
    assert_eq!(game.kinds(), [CommandKind::Spawn]);
}

#[test]
fn an_object_that_turns_real_in_the_middle_of_an_action_is_told_how_far_in_it_is() {
    let mut game = Game::new(DINER);
    game.viewers = vec![[200.0, 0.0, 0.0]];
    game.create("diner", 10.0);
    game.play(11.0);
    game.viewers = vec![[0.0; 3]];
    game.play(0.2);
    assert_eq!(game.kinds(), [CommandKind::Spawn, CommandKind::StartAction]);
    let action = game.commands[1];
    assert_eq!(
        (game.content.text(action.name), action.position),
        ("eat", [10.0, 0.0, 1.0])
    );
    assert!((10.0..10.5).contains(&action.elapsed), "{action:?}");
}

#[test]
fn a_slot_behind_a_one_way_link_is_not_chosen() {
    let mut level = street();
    let pit = level.add_node([900.0, 0.0, 5.0]);
    level.add_one_way_link(180, pit);
    level.add_static(
        NewStatic::new("pit")
            .label("table")
            .slot([900.0, 0.0, 6.0], [1.0, 0.0, 0.0]),
    );
    let mut game = Game::with(level, DINER, &Settings::lockstep());
    game.create("diner", 900.0);
    game.play(40.0);
    assert_eq!(
        (game.count(EventKind::NeedChosen), game.world.stats().claims),
        (0, 0)
    );
}

#[test]
fn a_need_whose_circuit_has_no_route_does_not_starve_the_others() {
    let mut level = street();
    level.add_node([0.0, 0.0, 50.0]);
    let round = NewStatic::new("round").label("patrol").circuit();
    level.add_static(
        round
            .slot([5.0, 0.0, 0.0], [1.0, 0.0, 0.0])
            .slot([0.0, 0.0, 50.0], [1.0, 0.0, 0.0]),
    );
    let mut game = Game::with(level, "", &Settings::lockstep());
    game.create("guard", 0.0);
    game.play(600.0);
    let meals = game
        .events
        .iter()
        .filter(|event| event.kind == EventKind::NeedMet && event.name == game.name("eat"));
    assert!(meals.count() >= 3);
}
