//! Quests, searches and labels.

use populace::*;

use crate::game::*;
use crate::living_world::spawners::spawner;

fn to(game: &Game, x: f32) -> QuestGoal {
    let mut goal = QuestGoal::new(game.name("travel"));
    goal.position = Some([x, 0.0, 0.0]);
    goal
}

/// What a quest has heard of its goals and of deaths.
fn heard(game: &Game, quest: u64) -> Vec<(&'static str, &'static str)> {
    let kinds = [
        EventKind::Arrived,
        EventKind::QuestGoalDone,
        EventKind::QuestGoalFailed,
        EventKind::Died,
    ];
    game.events
        .iter()
        .filter(|event| event.quest == quest && kinds.contains(&event.kind))
        .map(|event| (event.kind.name(), event.reason.name()))
        .collect()
}

#[test]
fn a_search_goes_by_label_type_and_where_each_is_in_this_frame() {
    let mut game = Game::new(
        "[labels.wanted]\n[types]\nstatue = {}\nsleeper.needs = ['doze']\n[needs.doze]\nbehaviour = 'stand'\nlabels = ['asleep']",
    );
    let [walker, statue, sleeper] = [("statue", 700.0), ("statue", 760.0), ("sleeper", 900.0)]
        .map(|(name, x)| game.create(name, x));
    game.play(16.0);
    game.world
        .set_label(walker, game.name("wanted"), true)
        .unwrap();
    game.world
        .send(walker, &Errand::new([990.0, 0.0, 0.0]))
        .unwrap();
    let mut search = ObjectFilter::default();
    search.centre = [722.0, 0.0, 0.0];
    search.radius = 40.0;
    for second in 1..=20 {
        game.play(1.0);
        let x = game.object(walker).position[0];
        assert!((1.2..1.6).contains(&((x - 700.0) / second as f32)), "{x}");
        assert_eq!(game.world.find_objects(&search).unwrap(), [walker, statue]);
    }
    let by = |label: &str, type_name: &str| {
        let mut search = ObjectFilter::default();
        [search.label, search.type_name] =
            [label, type_name].map(|text| game.content.name(text).unwrap_or_default());
        game.world.find_objects(&search)
    };
    assert_eq!(
        [by("wanted", ""), by("asleep", ""), by("", "sleeper")].map(Result::unwrap),
        [[walker], [sleeper], [sleeper]]
    );
    assert!(
        by("eat", "")
            .unwrap_err()
            .to_string()
            .contains("unknown label")
    );
}

#[test]
fn two_quests_never_hold_one_object_and_a_named_one_is_made_for_its_quest() {
    let mut game = Game::new("");
    game.world
        .add_spawner(&spawner("lost child", "child", 900.0))
        .unwrap();
    let [far, near] = [600.0, 500.0].map(|x| game.create("trader", x));
    game.play(2.0);
    let mut search = ObjectFilter::default();
    search.type_name = game.name("trader");
    search.centre = [0.0; 3];
    search.radius = 1e4;
    assert_eq!(
        [1, 2, 3].map(|quest| game.world.quest_acquire_any(&search, quest).unwrap()),
        [Some(near), Some(far), None]
    );
    assert!(
        game.world
            .quest_acquire(near, 2)
            .unwrap_err()
            .to_string()
            .contains("quest 1 holds it")
    );
    game.world.quest_release(near).unwrap();
    game.world.quest_acquire(near, 2).unwrap();
    assert_eq!(game.world.quest_held(2).collect::<Vec<_>>(), [far, near]);

    let mut search = ObjectFilter::default();
    search.spawner = Some("lost child");
    let child = game.world.quest_acquire_any(&search, 3).unwrap().unwrap();
    game.play(40.0);
    game.world.quest_release(child).unwrap();
    game.play(16.0);
    assert_eq!(game.world.object(child), None);
}

#[test]
fn goals_go_by_rank_and_then_in_order_and_their_quest_hears_of_them_at_any_distance() {
    let mut game = Game::new("[types.page]");
    game.viewers.clear();
    let [page, quarry] = [500.0, 600.0].map(|x| game.create("page", x));
    game.world.quest_acquire(page, 7).unwrap();
    let mut urgent = to(&game, 480.0);
    let mut hunt = QuestGoal::new(game.name("pursue"));
    urgent.rank = 1;
    hunt.target = quarry;
    for goal in [to(&game, 520.0), hunt, to(&game, 900.0)] {
        game.world.quest_push_goal(page, &goal).unwrap();
    }
    game.play(2.0);
    game.world.quest_push_goal(page, &urgent).unwrap();
    game.play(19.0);
    assert_eq!(heard(&game, 7), [("arrived", ""), ("quest_goal_done", "")]);
    game.reload("[types.page]\n[needs.abide]\nbehaviour = 'stand'")
        .unwrap();
    let mut other = Game::new("[types.page]\n[items.letter]");
    other.world.load(&game.world.save(&[])).unwrap();
    for game in [&mut game, &mut other] {
        game.events.clear();
        game.play(35.0);
        game.world.remove(quarry).unwrap();
        game.play(10.0);
        game.set(page, "health", 0.0);
        game.play(STEP);
        let expected = [
            ("arrived", ""),
            ("quest_goal_done", ""),
            ("quest_goal_failed", "target_lost"),
            ("died", ""),
            ("quest_goal_failed", "died"),
        ];
        assert_eq!(heard(game, 7), expected);
    }
}

#[test]
fn a_goal_with_no_route_or_nothing_free_fails_and_one_that_makes_no_sense_is_refused() {
    let mut level = street();
    level.add_node([500.0, 0.0, 90.0]);
    let mut game = Game::with(level, "[types.page]", &Settings::lockstep());
    let page = game.create("page", 500.0);
    let mut island = to(&game, 0.0);
    assert!(
        game.world
            .quest_push_goal(page, &island)
            .unwrap_err()
            .to_string()
            .contains("no quest holds it")
    );
    game.world.quest_acquire(page, 1).unwrap();
    for (need, cause) in [
        ("travel", "needs a position"),
        ("pursue", "needs a target"),
        ("guard", "unknown need"),
    ] {
        assert!(
            game.world
                .quest_push_goal(page, &QuestGoal::new(game.name(need)))
                .unwrap_err()
                .to_string()
                .contains(cause)
        );
    }
    island.position = Some([500.0, 0.0, 90.0]);
    game.world.quest_push_goal(page, &island).unwrap();
    game.world
        .quest_push_goal(page, &QuestGoal::new(game.name("sleep")))
        .unwrap();
    game.play(75.0);
    assert_eq!(
        heard(&game, 1),
        [
            ("quest_goal_failed", "no_route"),
            ("quest_goal_failed", "unavailable")
        ]
    );
}

#[test]
fn an_npc_fights_and_then_takes_up_its_goal_again() {
    let (mut game, guard, player) = fight();
    game.world.quest_acquire(guard, 1).unwrap();
    game.world.quest_push_goal(guard, &to(&game, 30.0)).unwrap();
    game.play(2.0);
    assert_eq!((game.doing(guard), heard(&game, 1)), ("shoot", vec![]));
    game.world.remove(player).unwrap();
    game.play(15.0);
    assert_eq!(heard(&game, 1), [("arrived", ""), ("quest_goal_done", "")]);
}

#[test]
fn a_quests_schedule_stands_in_for_an_objects_own_until_it_is_released() {
    let mut game = Game::new(&format!(
        "{DINER}[schedules]\nvigil = [{{ from = 0, needs = ['stay'] }}]"
    ));
    let diner = game.create("diner", 5.0);
    game.play(1.0);
    game.world.quest_acquire(diner, 1).unwrap();
    game.world
        .quest_set_schedule(diner, game.name("vigil"))
        .unwrap();
    game.play(20.0);
    assert_eq!((game.doing(diner), game.world.stats().claims), ("stay", 0));
    game.world.quest_release(diner).unwrap();
    game.play(1.0);
    assert_eq!(game.doing(diner), "eat");
}

#[test]
fn a_timed_goal_goes_on_through_reloads_and_takes_its_bed_from_whoever_is_in_it() {
    let content = "[types.sleeper]\nneeds = ['doze']\n[needs]\ndoze = { label = 'table', lasts = '1 h' }\nnap = { label = 'table', lasts = '30 s' }";
    let mut game = Game::new(content);
    let [_, guest] = [10.0, 14.0].map(|x| game.create("sleeper", x));
    game.play(5.0);
    let mut goal = QuestGoal::new(game.name("nap"));
    goal.place = game.world.find_static("inn");
    game.world.quest_acquire(guest, 1).unwrap();
    game.world.quest_push_goal(guest, &goal).unwrap();
    for _ in 0..5 {
        game.play(10.0);
        game.reload(content).unwrap();
    }
    assert_eq!(heard(&game, 1), [("arrived", ""), ("quest_goal_done", "")]);
}

#[test]
fn a_reload_keeps_an_errand_that_came_after_a_goal() {
    let mut game = Game::new("[types.page]");
    let page = game.create("page", 500.0);
    game.world.quest_acquire(page, 1).unwrap();
    game.world
        .quest_push_goal(page, &QuestGoal::new(game.name("stay")))
        .unwrap();
    game.world
        .send(page, &Errand::new([520.0, 0.0, 0.0]))
        .unwrap();
    game.reload("[types.page]\n[items.letter]").unwrap();
    game.play(20.0);
    assert_eq!(game.object(page).position[0], 520.0);
}

#[test]
fn following_fails_where_there_is_no_route_and_a_hunt_does_not_end_through_a_wall() {
    let mut level = street();
    let island = level.add_node([500.0, 0.0, 90.0]);
    let beyond = level.add_node([500.0, 0.0, 2.0]);
    let corner = level.add_node([520.0, 0.0, 2.0]);
    [[beyond, corner], [corner, 104]]
        .into_iter()
        .for_each(|[a, b]| level.add_link(a, b));
    for (need, node, seconds, expected) in [
        ("accompany", island, 55.0, ("quest_goal_failed", "no_route")),
        ("pursue", beyond, 5.0, ("arrived", "")),
    ] {
        let mut game = Game::with(level.clone(), "[types.page]", &Settings::lockstep());
        let page = game.create("page", 500.0);
        let mut goal = QuestGoal::new(game.name(need));
        goal.target = game
            .world
            .create(&NewObject::new(
                "page",
                game.world.node_position(node).unwrap(),
            ))
            .unwrap();
        game.world.quest_acquire(page, 1).unwrap();
        game.world.quest_push_goal(page, &goal).unwrap();
        game.play(seconds);
        assert_eq!(heard(&game, 1), []);
        game.play(25.0);
        assert_eq!(heard(&game, 1)[0], expected);
    }
}

#[test]
fn a_skip_does_not_take_an_escort_away_from_its_companion() {
    let mut game = Game::new("[types.page]");
    let player = game.create("player", 0.0);
    let page = game.create("page", 5.0);
    let mut goal = to(&game, 900.0);
    goal.waits_for = player;
    game.world.quest_acquire(page, 1).unwrap();
    game.world.quest_push_goal(page, &goal).unwrap();
    game.play(2.0);
    game.world.skip(3600.0).unwrap();
    game.play(30.0);
    assert!(
        (25.0..27.0).contains(&game.object(page).position[0]),
        "{:?}",
        game.object(page)
    );
}
