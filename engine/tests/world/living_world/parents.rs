//! Riders and passengers.

use populace::*;

use crate::game::*;

const RIDERS: &str = "[types.rider]\n[types.diner]\nneeds = ['eat']\n[types.barge]\nseats = 2\n";

#[test]
fn a_riders_goal_moves_its_mount_and_a_passenger_in_every_presence() {
    for (viewer, presence) in [
        (330.0, Presence::Real),
        (550.0, Presence::Bulk),
        (9000.0, Presence::Virtual),
    ] {
        let mut game = Game::new(RIDERS);
        game.viewers[0][0] = viewer;
        let [horse, rider, guest] = [("horse", 300.0), ("rider", 295.0), ("diner", 10.0)]
            .map(|(name, x)| game.create(name, x));
        game.play(1.0);
        game.world.mount(rider, horse, true).unwrap();
        game.world.mount(guest, horse, false).unwrap();
        game.world
            .send(rider, &Errand::new([360.0, 0.0, 0.0]))
            .unwrap();
        game.play(7.0);
        let place = game.object(horse).position;
        assert!(
            (333.0..344.0).contains(&place[0]),
            "{presence:?}: {place:?}"
        );
        assert_eq!(
            [horse, rider, guest].map(|id| (game.presence(id), game.object(id).position)),
            [(presence, place); 3]
        );
        assert_eq!(
            (game.world.stats().claims, game.object(guest).state),
            (0, ObjectState::Carried)
        );
        if presence == Presence::Real {
            assert_eq!(
                [horse, rider, guest].map(|id| game.intent(id).unwrap().velocity[0] > 3.0),
                [true, false, false]
            );
            let mounts = game
                .commands
                .iter()
                .filter(|command| command.kind == CommandKind::Mount);
            assert_eq!(
                mounts
                    .map(|it| (it.object, it.target, it.place))
                    .collect::<Vec<_>>(),
                [(rider, horse, 0), (guest, horse, 1)]
            );
        }
        game.world.dismount(guest).unwrap();
        game.play(15.0);
        assert!(
            game.object(guest).position[0] < place[0] - 5.0
                && (game.object(horse).position[0] - 360.0).abs() < 0.3,
            "{presence:?}"
        );
    }
}

#[test]
fn a_rider_gets_off_to_use_a_slot_and_fetches_its_mount_for_a_long_way() {
    for viewer in [0.0, 200.0, 9000.0] {
        let mut level = street();
        level.add_static(
            NewStatic::new("far inn")
                .label("table")
                .slot([70.0, 0.0, 3.0], [1.0, 0.0, 0.0]),
        );
        let mut game = Game::with(level, RIDERS, &Settings::lockstep());
        game.viewers[0][0] = viewer;
        game.step = 0.05;
        let [horse, diner] = ["horse", "diner"].map(|name| game.create(name, 30.0));
        game.world.mount(diner, horse, true).unwrap();
        game.play(110.0);
        let kinds = [
            EventKind::Mounted,
            EventKind::Dismounted,
            EventKind::NeedStarted,
        ];
        let story: Vec<_> = game
            .events
            .iter()
            .map(|event| event.kind)
            .filter(|kind| kinds.contains(kind))
            .take(6)
            .collect();
        assert_eq!(story, kinds.repeat(2), "{viewer}");
    }
}

#[test]
fn the_player_and_its_mount_stay_real_while_a_camera_roams() {
    let mut game = Game::new("");
    let player = game.create("player", 0.0);
    let horse = game.create("horse", 2.0);
    game.play(0.2);
    game.world.mount(player, horse, true).unwrap();
    game.viewers[0][0] = 900.0;
    game.bodies.get_mut(&horse).unwrap().position[0] = 3.0;
    game.play(1.0);
    assert_eq!(
        (
            game.presence(horse),
            game.intent(horse),
            game.object(player).position[0]
        ),
        (Presence::Real, None, 3.0)
    );
    game.world.dismount(player).unwrap();
    game.play(0.2);
    assert_eq!(game.presence(horse), Presence::Virtual);
}

#[test]
fn a_horse_with_its_rider_can_be_shipped_and_a_death_or_a_removal_parts_them() {
    let mut game = Game::new(RIDERS);
    let [barge, horse, rider] = ["barge", "horse", "rider"].map(|name| game.create(name, 700.0));
    game.world.mount(rider, horse, true).unwrap();
    game.world.mount(horse, barge, false).unwrap();
    for (object, parent, cause) in [
        (barge, rider, "carry itself"),
        (rider, barge, "on something already"),
        (game.create("rider", 0.0), rider, "no `seats`"),
    ] {
        assert!(
            game.world
                .mount(object, parent, false)
                .unwrap_err()
                .to_string()
                .contains(cause)
        );
    }
    game.world
        .send(barge, &Errand::new([720.0, 0.0, 0.0]))
        .unwrap();
    game.play(20.0);
    let mut other = Game::new(&format!("{RIDERS}[items.oats]"));
    other.world.load(&game.world.save(&[])).unwrap();
    for game in [&mut game, &mut other] {
        assert_eq!(
            [rider, horse].map(|id| (game.object(id).parent, game.object(id).position[0])),
            [(horse, 720.0), (barge, 720.0)]
        );
        game.world.remove(barge).unwrap();
        game.world
            .send(rider, &Errand::new([750.0, 0.0, 0.0]))
            .unwrap();
        game.play(10.0);
        game.set(horse, "health", 0.0);
        assert_eq!(
            (game.object(rider).parent, game.object(horse).position[0]),
            (ObjectId::NULL, 750.0)
        );
    }
}

#[test]
fn a_family_is_real_as_a_whole_or_not_at_all() {
    let mut game = Game::new(&format!("{RIDERS}[presence]\nreal_cap = 2"));
    let [near, horse, rider] =
        [("rider", 5.0), ("horse", 20.0), ("rider", 20.0)].map(|(name, x)| game.create(name, x));
    game.world.mount(rider, horse, true).unwrap();
    game.play(0.5);
    assert_eq!(
        [near, horse, rider].map(|id| game.presence(id).name()),
        ["real", "bulk", "bulk"]
    );
}

#[test]
fn a_mount_that_is_suspended_stays_where_it_is_and_its_rider_goes_on_afterwards() {
    let mut game = Game::new(RIDERS);
    let [horse, rider] = ["horse", "rider"].map(|name| game.create(name, 700.0));
    let mut goal = QuestGoal::new(game.name("travel"));
    goal.position = Some([900.0, 0.0, 0.0]);
    game.world.mount(rider, horse, true).unwrap();
    game.world.quest_acquire(rider, 1).unwrap();
    game.world.quest_push_goal(rider, &goal).unwrap();
    game.play(4.0);
    game.world.suspend(horse).unwrap();
    let place = game.object(horse).position;
    game.play(30.0);
    assert!(place[0] > 715.0 && game.object(rider).position == place);
    game.world.resume(horse).unwrap();
    game.play(45.0);
    assert_eq!(
        (
            game.count(EventKind::QuestGoalDone),
            game.object(horse).position[0]
        ),
        (1, 900.0)
    );
}

#[test]
fn the_passenger_of_a_boat_that_sinks_is_put_ashore() {
    let mut level = street();
    level.add_road(
        &[[500.0, 0.0, 200.0], [600.0, 0.0, 200.0]],
        &Way::new(&["water"], 0.0),
    );
    let mut game = Game::with(level, RIDERS, &Settings::lockstep());
    let boat = game
        .world
        .create(&NewObject::new("boat", [550.0, 0.0, 200.0]))
        .unwrap();
    let rider = game.create("rider", 0.0);
    game.world.mount(rider, boat, false).unwrap();
    game.set(boat, "health", 0.0);
    assert_eq!(game.object(rider).position, [550.0, 0.0, 0.0]);
}
