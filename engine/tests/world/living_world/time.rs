//! Pre-roll, waiting, skips, pauses and fast travel.

use populace::*;

use crate::game::*;

/// Forty villagers, who begin in one place, on a street with room for all of their needs.
fn town() -> Game {
    let mut level = street();
    for (nth, label) in ["bed", "table", "workplace", "stall", "bench"]
        .repeat(45)
        .into_iter()
        .enumerate()
    {
        level.add_static(
            NewStatic::new(nth.to_string())
                .label(label)
                .slot([50.0 + 4.0 * nth as f32, 0.0, 1.0], [1.0, 0.0, 0.0]),
        );
    }
    let mut game = Game::with(level, "", &Settings::lockstep());
    (0..40).for_each(|_| _ = game.create("villager", 500.0));
    game
}

fn all(game: &Game) -> Vec<Object> {
    game.world.objects().map(|id| game.object(id)).collect()
}

/// Each claim has its holder, all are on the street, and they go on meeting needs.
fn assert_sound(game: &mut Game) {
    assert_eq!(
        game.world.stats().claims,
        all(game)
            .iter()
            .filter(|object| object.place != u32::MAX)
            .count()
    );
    assert!(all(game).iter().all(
        |object| (0.0..=1000.0).contains(&object.position[0]) && object.position[2].abs() < 1.5
    ));
    game.step = 0.05;
    game.events = Vec::new();
    // The farthest bed is a walk of 320 s, and the longest sleep takes 483 s.
    game.play(810.0);
    let busy: std::collections::BTreeSet<_> = game
        .all(EventKind::NeedMet)
        .map(|event| event.object)
        .collect();
    assert_eq!(
        (
            busy.len(),
            game.count(EventKind::NeedDropped),
            game.world.stats().events_dropped
        ),
        (40, 0, 0)
    );
}

#[test]
fn a_pre_roll_spreads_everyone_over_their_day_and_keeps_the_hour() {
    let mut game = town();
    game.world.pre_roll(10).unwrap();
    let states: Vec<_> = all(&game).iter().map(|object| object.state).collect();
    let count = |state| states.iter().filter(|&&other| other == state).count();
    assert!(
        count(ObjectState::Busy) >= 5
            && count(ObjectState::Travelling) >= 5
            && count(ObjectState::Idle) <= 2,
        "{states:?}"
    );
    assert!(
        (game.world.stats().hour - 9.0).abs() < 0.001
            && all(&game)
                .iter()
                .filter(|it| (it.position[0] - 500.0).abs() > 40.0)
                .count()
                > 15
    );
    assert_sound(&mut game);
}

#[test]
fn a_skip_of_hours_releases_the_bodies_and_finds_everyone_in_bed() {
    let mut game = town();
    game.viewers[0][0] = 500.0;
    game.play(5.0);
    game.commands.clear();
    game.world.skip(17.0 * 60.0).unwrap();
    game.play(STEP);
    assert_eq!(game.kinds()[..40], [CommandKind::Release; 40]);
    assert!((game.world.stats().hour - 2.08).abs() < 0.01);
    assert!(
        all(&game)
            .iter()
            .filter(|object| object.doing == game.name("turn_in"))
            .count()
            >= 30
    );
    assert_sound(&mut game);
}

#[test]
fn a_skip_takes_a_traveller_as_far_as_it_would_have_come_and_tells_its_quest() {
    let mut game = Game::new("[types.page]");
    let page = game.create("page", 0.0);
    let mut goal = QuestGoal::new(game.name("travel"));
    goal.position = Some([990.0, 0.0, 0.0]);
    game.world.quest_acquire(page, 1).unwrap();
    game.world.quest_push_goal(page, &goal).unwrap();
    game.play(1.0);
    game.world.start_recording(1);
    game.world.skip(400.0).unwrap();
    assert!(
        (500.0..620.0).contains(&game.object(page).position[0]),
        "{:?}",
        game.object(page)
    );
    game.world.skip(500.0).unwrap();
    game.play(0.1);
    assert_eq!(
        (
            game.count(EventKind::QuestGoalDone),
            game.object(page).position[0]
        ),
        (1, 990.0)
    );
    let mut replay = Replay::open(game.world.take_recording().to_vec(), &Host::default()).unwrap();
    while replay.step().unwrap() {}
    assert_eq!(replay.world().hash(), game.world.hash());
    assert!(game.world.skip(f32::NAN).is_err() && game.world.pre_roll(101).is_err());
}

#[test]
fn waiting_at_25_times_the_speed_meets_as_many_needs() {
    let [plain, fast] = [STEP, 25.0 * STEP].map(|step| {
        let mut game = town();
        game.viewers[0][0] = 500.0;
        game.step = step;
        game.play(600.0);
        let met = game.count(EventKind::NeedMet);
        assert_sound(&mut game);
        met as f32
    });
    assert!((0.9..1.1).contains(&(fast / plain)), "{plain} and {fast}");
}

#[test]
fn nothing_moves_in_a_pause_and_fast_travel_fills_the_new_place_within_a_second() {
    let mut game = town();
    game.world.pre_roll(10).unwrap();
    game.play(20.0);
    let places = |game: &Game| {
        all(game)
            .iter()
            .map(|object| object.position)
            .collect::<Vec<_>>()
    };
    let before = places(&game);
    let viewers = [Viewer::new([0.0; 3])];
    let mut input = Input::new(0.0);
    input.viewers = &viewers;
    (0..300).for_each(|_| _ = game.world.step(&input).unwrap());
    assert!(
        before
            .iter()
            .zip(places(&game))
            .all(|(a, b)| (a[0] - b[0]).abs() < 1e-3)
    );
    let company = |x: &f32| {
        before
            .iter()
            .filter(|place| (place[0] - x).abs() < 70.0)
            .count()
    };
    let busiest = before
        .iter()
        .map(|place| place[0])
        .filter(|&x| x > 300.0)
        .max_by_key(company)
        .unwrap();
    game.viewers[0][0] = busiest;
    game.play(1.0);
    let near: Vec<_> = all(&game)
        .into_iter()
        .filter(|object| (object.position[0] - busiest).abs() < 79.0)
        .collect();
    assert!(near.len() > 5 && near.iter().all(|object| object.presence == Presence::Real));
    assert_sound(&mut game);
}
