//! Presence, the meta tick and needs.

use populace::*;

use crate::host::*;

#[test]
fn a_virtual_object_is_ticked_every_15_seconds_or_every_5_near_a_viewer() {
    for (x, expected) in [(900.0, 10), (400.0, 30)] {
        let mut host = Host::new("[types.statue]");
        (0..100).for_each(|_| _ = host.create("statue", x));
        host.play(30.0);
        let before = host.world.stats().meta_ticks;
        host.play(150.0);
        assert!((host.world.stats().meta_ticks - before).abs_diff(expected * 100) <= 10, "{:?}", host.world.stats());
    }
}

#[test]
fn an_overloaded_meta_tick_keeps_its_budget_and_stretches_every_period_alike() {
    let mut settings = Settings::lockstep();
    settings.meta_budget = Budget::Units(2);
    let mut host = Host::with(street(), "[types.statue]", &settings);
    (0..3600).for_each(|_| _ = host.create("statue", 900.0));
    host.play(100.0);
    let stats = host.world.stats();
    assert_eq!(stats.meta_ticks, 2 * 6000);
    assert!((29.9..30.1).contains(&stats.oldest_update), "{stats:?}");
}

#[test]
fn the_nearest_are_real_and_the_next_are_bulk_up_to_each_cap() {
    let mut host = Host::new("[types.statue]\n[presence]\nreal_cap = 3\nbulk_cap = 4");
    let objects = [70, 10, 60, 20, 50, 30, 40, 75, 200].map(|x| host.create("statue", x as f32));
    host.play(0.5);
    let names = objects.map(|object| host.presence(object).name());
    assert_eq!(names, ["bulk", "real", "bulk", "real", "bulk", "real", "bulk", "virtual", "virtual"]);
}

#[test]
fn a_viewer_that_wavers_at_a_boundary_makes_nobody_flicker() {
    let mut host = Host::new("[types.statue]");
    host.create("statue", 80.0);
    for turn in 0..20 {
        host.viewers[0][0] = if turn % 2 == 0 { 3.0 } else { -3.0 };
        host.play(0.2);
    }
    assert_eq!(host.kinds(), [CommandKind::Spawn]);
}

#[test]
fn an_object_that_turns_real_in_the_middle_of_an_action_is_told_how_far_in_it_is() {
    let mut host = Host::new(DINER);
    host.viewers = vec![[200.0, 0.0, 0.0]];
    host.create("diner", 10.0);
    host.play(11.0);
    host.viewers = vec![[0.0; 3]];
    host.play(0.2);
    assert_eq!(host.kinds(), [CommandKind::Spawn, CommandKind::StartAction]);
    let action = host.commands[1];
    assert_eq!((host.content.text(action.name), action.position), ("eat", [10.0, 0.0, 1.0]));
    assert!((10.0..10.5).contains(&action.elapsed), "{action:?}");
}

#[test]
fn a_slot_behind_a_one_way_link_is_not_chosen() {
    let mut level = street();
    let pit = level.add_node([900.0, 0.0, 5.0]);
    level.add_one_way_link(180, pit);
    level.add_static(StaticObject::new("pit").label("table").slot([900.0, 0.0, 6.0], [1.0, 0.0, 0.0]));
    let mut host = Host::with(level, DINER, &Settings::lockstep());
    host.create("diner", 900.0);
    host.play(40.0);
    assert_eq!((host.count(EventKind::NeedChosen), host.world.stats().claims), (0, 0));
}
