//! Shares of the caps, bulk ranges and motion, levels of detail and the lists of viewers.

use populace::*;

use crate::game::*;

const STATUE: &str = "[types.statue]\n";

fn camera(x: f32, facing: f32, id: u64) -> Viewer {
    let mut viewer = Viewer::new([x, 0.0, 0.0]);
    viewer.facing[0] = facing;
    viewer.id = id;
    viewer
}

#[test]
fn the_most_important_are_real_first_and_a_quest_adds_to_that() {
    let mut game = Game::new(&format!(
        "{STATUE}[types.king]\nimportance = 5\n[presence]\nreal_cap = 2"
    ));
    let all = [
        ("statue", 5.0),
        ("statue", 10.0),
        ("king", 70.0),
        ("statue", 75.0),
        ("king", 100.0),
    ]
    .map(|(name, x)| game.create(name, x));
    let real = |game: &mut Game| {
        game.play(0.2);
        all.map(|id| u8::from(game.presence(id) == Presence::Real))
    };
    assert_eq!(real(&mut game), [1, 0, 1, 0, 0]);
    game.world.quest_acquire(all[3], 1).unwrap();
    assert_eq!(real(&mut game), [0, 0, 1, 1, 0]);
}

#[test]
fn each_viewer_has_an_equal_share_of_each_cap_and_what_one_cannot_use_goes_to_the_others() {
    let mut game = Game::new(&format!(
        "{STATUE}[presence]\nreal_cap = 12\nbulk_cap = 10\nbulk_range = 100"
    ));
    game.viewers = [0.0, 400.0, 800.0].map(|x| [x, 0.0, 0.0]).into();
    let crowds = [(1.0, 40), (460.0, 40), (870.0, 2)].map(|(x, count)| {
        (0..count)
            .map(|nth| game.create("statue", x + 0.1 * nth as f32))
            .collect::<Vec<_>>()
    });
    game.play(0.5);
    let counts = |presence| {
        crowds.each_ref().map(|crowd| {
            crowd
                .iter()
                .filter(|&&id| game.presence(id) == presence)
                .count()
        })
    };
    assert_eq!(
        [counts(Presence::Real), counts(Presence::Bulk)],
        [[5, 5, 2], [5, 5, 0]]
    );
}

/// The steps to the side take the squared distance through each `f32` from that of 88 m on.
#[test]
fn one_at_the_very_edge_of_the_real_range_is_real_or_bulk_and_never_both() {
    let mut game = Game::new(STATUE);
    let statue = game.create("statue", 0.0);
    game.play(0.2);
    let presences = [0.0, 0.022, 0.031, 0.038].map(|aside| {
        game.viewers = vec![[88.0, 0.0, aside]];
        game.play(0.2);
        game.world.validate().unwrap();
        game.presence(statue)
    });
    assert_eq!(
        [presences[0], presences[3]],
        [Presence::Real, Presence::Bulk]
    );
}

#[test]
fn each_viewer_with_an_id_hears_who_enters_and_leaves_its_range() {
    let mut game = Game::new(STATUE);
    game.viewers = Vec::new();
    game.cameras = vec![camera(900.0, 0.0, 9), camera(0.0, 0.0, 4)];
    let [west, east] = [100.0, 800.0].map(|x| game.create("statue", x));
    let news = |game: &mut Game| {
        game.play(0.2);
        game.sightings
            .drain(..)
            .map(|it| (it.viewer, it.object, it.entered))
            .collect::<Vec<_>>()
    };
    assert_eq!(news(&mut game), [(4, west, true), (9, east, true)]);
    game.cameras[1].position[0] = 360.0;
    assert_eq!(news(&mut game), []);
    game.cameras[1].position[0] = 600.0;
    assert_eq!(news(&mut game), [(4, west, false), (4, east, true)]);
    game.world.remove(east).unwrap();
    assert_eq!(news(&mut game), [(4, east, false), (9, east, false)]);
}

#[test]
fn the_bulk_range_grows_with_size_from_250_metres_to_2_kilometres() {
    for (size, range) in [(1.2, 250.0), (4.0, 800.0), (30.0, 2000.0)] {
        for (x, presence) in [
            (range - 1.0, Presence::Bulk),
            (range + 1.0, Presence::Virtual),
        ] {
            let mut game = Game::new(&format!("[types.thing]\nsize = {size}"));
            game.viewers[0][0] = -x;
            let thing = game.create("thing", 0.0);
            game.play(0.2);
            assert_eq!(game.presence(thing), presence, "{size} at {x}");
        }
    }
}

#[test]
fn a_bulk_object_moves_in_every_second_frame_when_visible_and_once_a_second_when_not() {
    for (facing, expected) in [(1.0, 90), (-1.0, 3)] {
        let mut game = Game::new(STATUE);
        game.viewers = Vec::new();
        game.cameras = vec![camera(0.0, facing, 0)];
        let walker = game.create("statue", 150.0);
        game.world
            .send(walker, &Errand::new([300.0, 0.0, 0.0]))
            .unwrap();
        game.play(2.0);
        let frame = |_| {
            let before = game.world.output().bulk[0];
            game.play(STEP);
            let now = game.world.output().bulk[0];
            assert!(
                (now.position[0] + now.speed * now.age - game.object(walker).position[0]).abs()
                    < 0.01
                    && now.visible == (facing > 0.0)
            );
            usize::from(before.position != now.position)
        };
        assert_eq!((0..180).map(frame).sum::<usize>(), expected);
    }
}

#[test]
fn no_change_of_presence_makes_a_position_jump() {
    let mut game = Game::new(STATUE);
    let walker = game.create("statue", 100.0);
    game.world
        .send(walker, &Errand::new([900.0, 0.0, 0.0]))
        .unwrap();
    for frame in 0..6000 {
        let before = game.object(walker).position[0];
        game.viewers[0][0] = before + [10.0, 150.0, 700.0][frame * 7 / 331 % 5 % 3];
        game.play(STEP);
        assert!(
            (0.0..0.06).contains(&(game.object(walker).position[0] - before + 1e-3)),
            "{frame}"
        );
    }
    assert!(game.count(EventKind::Real) > 20 && game.object(walker).position[0] > 215.0);
}

#[test]
fn levels_of_detail_go_by_distance_or_by_cap_and_each_change_is_told_once() {
    for (rules, expected) in [
        (
            "high.within = 12\nmedium.within = 32",
            ["high", "medium", "medium", "low", "high"],
        ),
        (
            "high.cap = 2\nmedium.cap = 1",
            ["high", "high", "medium", "low", "low"],
        ),
        (
            "high = { within = 12, cap = 1 }\nmedium.within = 25",
            ["high", "medium", "low", "low", "medium"],
        ),
    ] {
        let mut game = Game::new(&format!("{STATUE}[detail]\n{rules}"));
        game.viewers = Vec::new();
        game.cameras = vec![camera(100.0, 1.0, 0)];
        let all = [110.0, 120.0, 130.0, 140.0, 91.0].map(|x| game.create("statue", x));
        game.play(1.0);
        assert_eq!(
            (
                all.map(|id| game.object(id).detail.name()),
                game.details.len()
            ),
            (expected, 5)
        );
        assert_eq!(
            game.details
                .drain(..)
                .filter(|change| !change.visible)
                .map(|change| change.object)
                .collect::<Vec<_>>(),
            [all[4]]
        );
        game.cameras[0].facing[0] = -1.0;
        game.play(1.0);
        assert!(
            game.details.len() == 5
                && game
                    .details
                    .iter()
                    .all(|change| change.visible == (change.object == all[4]))
        );
    }
}

#[test]
fn bulk_vehicles_keep_clear_of_one_that_comes_stands_goes_slower_or_crosses() {
    let east = [[100.0, 0.0], [300.0, 0.0]];
    let west = [[300.0, 0.0], [100.0, 0.0]];
    let north = [[200.0, -100.0], [200.0, 100.0]];
    for (other, [from, to]) in [
        ("wain", west),
        ("wain", [[200.0, 0.0]; 2]),
        ("dray", [[130.0, 0.0], [330.0, 0.0]]),
        ("wain", north),
    ] {
        let gap = |turns: &str| {
            let mut level = LevelBuilder::new();
            let way = Way::new(&["road"], 0.0);
            level.add_road(&[[0.0; 3], [200.0, 0.0, 0.0], [400.0, 0.0, 0.0]], &way);
            level.add_road(
                &[[200.0, 0.0, -100.0], [200.0, 0.0, 0.0], [200.0, 0.0, 100.0]],
                &way,
            );
            let content = format!(
                "[profiles.wheels]\ncosts.road = 1\n{turns}\n[types]\nwain = {{ profile = 'wheels', size = 4, walk_speed = 3 }}\n\
                dray = {{ extends = 'wain', walk_speed = 1.7 }}"
            );
            let mut game = Game::with(level, &content, &Settings::lockstep());
            game.viewers[0] = [200.0, 0.0, 400.0];
            let both = [("wain", east), (other, [from, to])].map(|(name, [from, to])| {
                let id = game
                    .world
                    .create(&NewObject::new(name, [from[0], 0.0, from[1]]))
                    .unwrap();
                game.world
                    .send(id, &Errand::new([to[0], 0.0, to[1]]))
                    .unwrap();
                id
            });
            let frame = |_| {
                game.play(0.1);
                let [a, b] = both.map(|id| glam::Vec3::from(game.object(id).position));
                a.distance(b)
            };
            let least = (0..1500).map(frame).fold(f32::MAX, f32::min);
            assert_eq!(game.count(EventKind::Arrived), 2);
            least
        };
        let minding = gap("turn_radius = 2");
        let heedless = gap("");
        assert!(
            minding > 2.0 && (heedless < 1.0 || to == north[1] && heedless < minding),
            "{from:?}: {minding} and {heedless}"
        );
    }
}
