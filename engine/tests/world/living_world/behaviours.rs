//! Virtual behaviours, schedules, density and moods.

use populace::*;

use crate::game::*;

const GOLD: &str = "[items.gold]\n";

fn station(key: &str, label: &str, x: f32) -> NewStatic {
    NewStatic::new(key)
        .label(label)
        .slot([x, 0.0, 0.5], [1.0, 0.0, 0.0])
}

fn with_stations(stations: &[(&str, &str, f32)], content: &str) -> Game {
    let mut level = street();
    stations
        .iter()
        .for_each(|&(key, label, x)| _ = level.add_static(station(key, label, x)));
    let mut game = Game::with(level, &format!("{GOLD}{content}"), &Settings::lockstep());
    game.step = 0.05;
    game
}

#[test]
fn a_static_object_that_is_disabled_is_left_and_is_not_chosen_until_it_is_enabled_again() {
    let mut game = Game::new(DINER);
    let diner = game.create("diner", 0.0);
    let inn = game.world.find_static("inn").unwrap();
    let read = |game: &Game| {
        game.world
            .static_object(inn)
            .map(|it| (it.enabled, it.claimed, it.occupied))
            .unwrap()
    };
    game.play(2.0);
    assert_eq!(
        (
            read(&game),
            game.world.static_object(inn).unwrap().type_name
        ),
        ((true, 1, 0), "table")
    );
    game.play(8.0);
    assert_eq!((read(&game), game.object(diner).place), ((true, 1, 1), inn));
    game.world.set_enabled("inn", false).unwrap();
    game.reload(&format!("{DINER}{GOLD}")).unwrap();
    game.play(30.0);
    assert_eq!(
        (
            read(&game),
            game.all(EventKind::NeedDropped).next().unwrap().reason
        ),
        ((false, 0, 0), Reason::Unavailable)
    );
    game.world.set_enabled("inn", true).unwrap();
    game.play(5.0);
    assert_eq!(read(&game), (true, 1, 1));
    assert!(
        game.world
            .set_enabled("in", true)
            .unwrap_err()
            .to_string()
            .contains("no static object or spawner")
    );
}

#[test]
fn a_schedule_orders_the_needs_by_the_hour_and_a_need_with_no_end_stops_with_its_span() {
    let content = "[types.monk]\nschedule = 'hours'\n[schedules]\n\
        hours = [{ from = 9, needs = ['idle'] }, { from = 10, needs = ['nap', 'eat', 'idle'] }, { from = 13, needs = [] }]\n\
        [needs]\nidle.behaviour = 'stand'\nnap = { label = 'bed', every = '1 game hour', lasts = '10 s' }\n\
        eat = { label = 'table', every = '1 s', lasts = '10 min' }";
    for viewer in [0.0, 900.0] {
        let mut game = with_stations(&[("cot", "bed", 20.0)], content);
        game.viewers[0][0] = viewer;
        game.create("monk", 15.0);
        game.play(59.0);
        assert_eq!(game.said(EventKind::NeedChosen), ["idle"]);
        game.play(20.0);
        assert_eq!(
            game.said(EventKind::NeedChosen),
            ["idle", "nap", "eat"],
            "{viewer}"
        );
    }
}

#[test]
fn a_target_is_the_nearest_to_the_object_or_to_its_spawner() {
    for (around, expected) in [("object", "far"), ("spawner", "home")] {
        let content = format!(
            "[types.sleeper]\nneeds = ['nap']\n[needs.nap]\nlabel = 'bed'\nlasts = '1 h'\naround = '{around}'"
        );
        let mut game = with_stations(&[("home", "bed", 510.0), ("far", "bed", 800.0)], &content);
        let sleeper = game.create("sleeper", 500.0);
        game.world
            .teleport(sleeper, [790.0, 0.0, 0.0], [1.0, 0.0, 0.0])
            .unwrap();
        game.play(16.0);
        assert_eq!(
            game.world.static_key(game.object(sleeper).place),
            Some(expected)
        );
    }
}

#[test]
fn a_wanderer_keeps_moving_about_its_spawner_in_every_presence() {
    for x in [50.0, 200.0, 800.0] {
        let mut game = with_stations(&[], "[types.tramp]\nneeds = ['loiter']");
        let tramp = game.create("tramp", x);
        let mut places = Vec::new();
        for _ in 0..60 {
            game.play(10.0);
            places.push(game.object(tramp).position[0] - x);
        }
        let (least, most) = places.iter().fold((0.0_f32, 0.0_f32), |(least, most), &x| {
            (least.min(x), most.max(x))
        });
        assert!(
            (-30.5..-12.0).contains(&least) && (12.0..30.5).contains(&most),
            "{x}: {places:?}"
        );
    }
}

#[test]
fn a_follower_keeps_near_one_with_a_label_in_every_presence() {
    for viewer in [400.0, 550.0, 9000.0] {
        let mut game = with_stations(
            &[],
            "[types]\nmaster.labels = ['master']\ndog.needs = ['heel']\n[needs.heel]\nbehaviour = 'follow'\ntarget = 'master'",
        );
        game.viewers[0][0] = viewer;
        let master = game.create("master", 370.0);
        let dog = game.create("dog", 330.0);
        game.play(45.0);
        game.world
            .send(master, &Errand::new([600.0, 0.0, 0.0]))
            .unwrap();
        game.play(25.0);
        for _ in 0..180 {
            game.play(1.0);
            let gap = game.object(master).position[0] - game.object(dog).position[0];
            assert!((-6.0..13.0).contains(&gap), "{viewer}: {gap}");
        }
        assert!(game.object(dog).need_target == master && game.object(dog).position[0] > 594.0);
    }
}

#[test]
fn an_ambush_waits_until_prey_comes_and_the_fight_out_of_sight_goes_to_the_stronger() {
    let outcome = |content: &str, level: f32| {
        let mut game = with_stations(
            &[],
            &format!(
                "[types]\nwalker = {{ faction = 'travellers', labels = ['traveller'] }}\n\
            lurker = {{ faction = 'outlaws', needs = ['waylay'], level = 3 }}{NEXT_FILE}{content}"
            ),
        );
        let lurker = game.create("lurker", 800.0);
        let walker = game.create("walker", 650.0);
        game.set(walker, "level", level);
        game.play(30.0);
        assert_eq!(
            (game.doing(lurker), game.object(lurker).position[0]),
            ("waylay", 800.0)
        );
        game.world
            .send(walker, &Errand::new([950.0, 0.0, 0.0]))
            .unwrap();
        game.play(130.0);
        let deaths: Vec<_> = game
            .all(EventKind::Died)
            .map(|event| (event.object == walker, event.other == lurker))
            .collect();
        let struck = game
            .all(EventKind::NeedMet)
            .any(|event| event.other == walker);
        (
            deaths,
            struck,
            game.object(lurker).health.max(game.object(walker).health),
        )
    };
    assert!(matches!(outcome("", 1.0), (deaths, _, 40.0..90.0) if deaths == [(true, true)]));
    assert!(matches!(outcome("", 9.0), (deaths, _, 40.0..90.0) if deaths == [(false, false)]));
    assert_eq!(outcome("[factions.outlaws]", 1.0), (vec![], true, 100.0));
}

#[test]
fn a_flight_outlasts_a_change_of_presence_and_then_the_day_goes_on() {
    let mut game =
        Game::new("[types.diner]\nneeds = ['eat']\nreactions = ['panic']\n[types.statue]");
    let [near, unseen, calm] =
        [("diner", 10.0), ("diner", 700.0), ("statue", 12.0)].map(|(name, x)| game.create(name, x));
    game.play(3.0);
    game.stimuli = [5.0, 720.0]
        .map(|x| Stimulus::new(game.name("shot"), [x, 0.0, 0.0]))
        .into();
    game.play(2.0);
    assert_eq!(
        [near, unseen, calm].map(|id| game.object(id).state),
        [
            ObjectState::Fleeing,
            ObjectState::Fleeing,
            ObjectState::Idle
        ]
    );
    assert_eq!(game.intent(near).unwrap().gait, Gait::Run);
    game.viewers[0][0] = 690.0;
    game.play(15.0);
    assert_eq!(
        [near, unseen].map(|id| (game.presence(id), game.object(id).state)),
        [Presence::Virtual, Presence::Real].map(|it| (it, ObjectState::Fleeing))
    );
    assert!(game.object(near).position[0] > 40.0 && game.object(unseen).position[0] < 685.0);
    assert_eq!(game.intent(unseen).unwrap().stance, game.name("crouch"));
    game.play(14.0);
    assert_eq!(game.doing(near), "eat");
}

#[test]
fn a_cell_takes_sixteen_who_are_in_it_or_heading_for_it_and_any_number_who_are_mandatory() {
    let stalls: Vec<_> = (0..30)
        .map(|nth| (format!("stall {nth}"), 405.0 + nth as f32))
        .collect();
    let stations: Vec<_> = stalls
        .iter()
        .map(|(key, x)| (key.as_str(), "stall", *x))
        .collect();
    let content = "[types]\nbuyer.needs = ['buy']\nseller = { needs = ['buy'], mandatory = true }\n[needs.buy]\nlabel = 'stall'\nlasts = '1 h'";
    let mut game = with_stations(&stations, content);
    (0..25).for_each(|nth| _ = game.create("buyer", 450.0 + 10.0 * nth as f32));
    game.play(16.0);
    assert_eq!(
        (
            game.world.stats().claims,
            game.world
                .density([410.0, 0.0, 0.0])
                .map(|it| [it.count, it.cap])
                .unwrap()
        ),
        (16, [16, 16])
    );
    (0..5).for_each(|_| _ = game.create("seller", 300.0));
    game.play(300.0);
    assert_eq!(
        (
            game.world.stats().claims,
            game.world
                .density([410.0, 0.0, 0.0])
                .map(|it| [it.count, it.cap])
                .unwrap()
        ),
        (21, [16, 16])
    );
    assert_eq!(game.world.density([600.0, 0.0, 0.0]).unwrap().count, 3);
}

#[test]
fn a_mood_that_a_volume_sets_reaches_those_out_of_sight_and_says_so() {
    let mut game = with_stations(
        &[("booth", "table", 800.0)],
        "[types.diner]\nfaction = 'townsfolk'\nneeds = ['eat']\n[moods.funeral]",
    );
    let diner = game.create("diner", 800.0);
    game.play(16.0);
    assert_eq!(game.doing(diner), "eat");
    let volume = game
        .world
        .add_volume(
            &Volume::new(game.name("funeral"), [800.0, 0.0, 0.0], [20.0; 3]),
            None,
        )
        .unwrap();
    game.play(60.0);
    assert!(
        game.count(EventKind::NeedChosen) == 1
            && game.world.explain(diner).unwrap().contains("mood: funeral")
    );
    game.world.remove_volume(volume).unwrap();
    game.play(16.0);
    assert_eq!(game.doing(diner), "eat");
}

#[test]
fn faults_in_needs_schedules_spawners_and_moods_name_their_cause() {
    for (text, cause) in [
        ("[needs.a]\nbehaviour = 'wonder'", "did you mean `wander`"),
        ("[needs.a]\nlabel = 'bed'", "missing field `lasts`"),
        (
            "[needs.a]\nbehaviour = 'hunt'\ntarget = 'playr'",
            "did you mean `player`",
        ),
        (
            "[needs.a]\nbehaviour = 'stand'\non = ['shot']",
            "only `flee`",
        ),
        ("[needs.keep_up]\nbehaviour = 'stand'", "built in"),
        ("[types.a]\nreactions = ['eat']", "no stimulus"),
        (
            "[types.a]\nneeds = ['eat']\nschedule = 'workaday'",
            "not both",
        ),
        (
            "[schedules]\na = [{ from = 0, needs = [] }, { from = 24, needs = [] }]",
            "another span",
        ),
        (
            "[spawners.a]\nmembers = [{ type = 'guard', rides = 'deer' }]",
            "no `seats`",
        ),
        ("[spawners.a]\nmembers = []", "at least one"),
        ("[volumes.a]\nmood = 'funerl'", "did you mean `funeral`"),
        ("[moods.a]\njoins = 'morn'", "did you mean `mourn`"),
        ("[density]\ncap = 0", "a whole number from 1 to"),
    ] {
        let error = content(text).map(drop).unwrap_err().to_string();
        assert!(
            error.starts_with("extra.toml:") && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_rider_does_not_pass_a_foe_between_two_ticks() {
    for start in (0..100).step_by(10) {
        let mut game = with_stations(
            &[],
            "[types]\nrunner = { faction = 'travellers', walk_speed = 9 }\nlurker = { faction = 'outlaws' }",
        );
        game.viewers[0][0] = 9000.0;
        let runner = game.create("runner", start as f32);
        let _ = game.create("lurker", 600.0);
        game.world
            .send(runner, &Errand::new([990.0, 0.0, 0.0]))
            .unwrap();
        game.play(120.0);
        assert_eq!(game.count(EventKind::Died), 1, "{start}");
    }
}

/// Villagers who stand close together on a field, round the viewer.
fn throng(count: u32) -> (Game, Vec<ObjectId>) {
    let mut settings = Settings::lockstep();
    settings.objects = 2 * count as usize;
    let content = "density.cap = 9999\npresence = { real_cap = 20, bulk_cap = 100 }\n\
        types.notable = { extends = 'villager', importance = 50 }";
    let mut game = Game::with(
        crate::movement::routes::field(40, 40, |_, _| true),
        content,
        &settings,
    );
    game.viewers = vec![[100.0, 0.0, 100.0]];
    let place = |nth: u32| [70.0 + (nth % 60) as f32, 0.0, 70.0 + (nth / 60) as f32];
    let all = (0..count)
        .map(|nth| {
            game.world
                .create(&NewObject::new("villager", place(nth)))
                .unwrap()
        })
        .collect();
    (game, all)
}

#[test]
fn a_fright_spreads_through_a_throng_over_some_frames_and_through_a_load() {
    let (mut game, all) = throng(3600);
    game.play(1.0);
    let mut shot = Stimulus::new(game.name("shot"), [100.0, 0.0, 100.0]);
    shot.radius = 45.0;
    game.stimuli.push(shot);
    game.play(2.0 / 60.0);
    let mut loaded = throng(3600).0;
    assert!(loaded.world.load(&game.world.save(&[])).unwrap().exact);
    let fleeing = |game: &Game| {
        all.iter()
            .filter(|&&id| game.object(id).state == ObjectState::Fleeing)
            .count()
    };
    assert!((1..3000).contains(&fleeing(&game)), "{}", fleeing(&game));
    loaded.viewers.clear();
    for game in [&mut game, &mut loaded] {
        game.play(0.5);
        assert_eq!(fleeing(game), 3600);
    }
}

#[test]
fn in_a_throng_the_nearest_are_real_and_so_is_one_who_is_important_and_far_off() {
    let (mut game, all) = throng(3600);
    game.play(1.0);
    let notable = game
        .world
        .create(&NewObject::new("notable", [170.0, 0.0, 100.0]))
        .unwrap();
    game.play(1.0);
    let real: Vec<_> = all
        .iter()
        .map(|&id| game.object(id))
        .filter(|it| it.presence == Presence::Real)
        .collect();
    assert_eq!((game.presence(notable), real.len()), (Presence::Real, 19));
    assert!(real.iter().all(|it| {
        (it.position[0] - 100.0)
            .abs()
            .max((it.position[2] - 100.0).abs())
            < 6.0
    }));
}
