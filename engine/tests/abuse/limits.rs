//! The limits that only a host's calls can reach, from both sides.

use populace::*;

use crate::arena;

const FAR: [f32; 3] = [200.0, 0.0, 5.0];

fn empty_road() -> Level {
    let mut level = LevelBuilder::new();
    level.add_road(&[[0.0; 3], FAR], &Way::new(&["road"], 4.0));
    level.build(&Host::default(), |_| {}).unwrap()
}

fn world_on(host: &Host) -> Result<World, Error> {
    World::new(
        host,
        &arena::levels()[0],
        arena::content(0),
        &arena::settings(0),
    )
}

#[test]
fn a_world_takes_as_many_as_the_manual_says_and_goes_on() {
    type Add = fn(&mut World) -> Result<(), Error>;
    let kinds: [(usize, Add); 3] = [
        (1024, |world| {
            world.add_prop(&Prop::new(FAR, [1.0; 3])).map(drop)
        }),
        (256, |world| {
            world.add_area(Area::new(FAR, 1.0, 2.0), None).map(drop)
        }),
        (1024, |world| {
            let kind = world.content().name("smoke").unwrap();
            world
                .add_volume(&Volume::new(kind, FAR, [1.0; 3]), None)
                .map(drop)
        }),
    ];
    for (nth, (limit, add)) in kinds.into_iter().enumerate() {
        let mut world = world_on(&Host::default()).unwrap();
        let before = if nth == 2 { world.volumes().count() } else { 0 };
        (before..limit).for_each(|_| add(&mut world).unwrap());
        let hash = world.hash();
        let refusal = add(&mut world).unwrap_err().to_string();
        assert!(
            refusal.contains(&format!("limit is {limit}")) && world.hash() == hash,
            "{refusal}"
        );
        world.step(&Input::new(0.1)).unwrap();
        world.validate().unwrap();
    }
}

#[test]
fn there_can_be_256_threads() {
    assert_eq!(
        [256, 257].map(|threads| world_on(&Host::with_threads(threads)).is_ok()),
        [true, false]
    );
}

#[test]
fn a_clock_runs_to_its_end_and_no_further() {
    let content = Content::parse(&arena::sources("clock.day = '86400 s'")).unwrap();
    let mut world = World::new(
        &Host::default(),
        &empty_road(),
        &content,
        &arena::settings(0),
    )
    .unwrap();
    let days = (0..6000)
        .take_while(|_| world.skip(86_400.0).is_ok())
        .count();
    assert!((16 * 365 - 1..=16 * 365).contains(&days), "{days}");
    assert!(
        world
            .skip(86_400.0)
            .unwrap_err()
            .to_string()
            .contains("16 years")
    );
    world.validate().unwrap();
}

#[test]
fn explosions_that_destroy_nothing_are_not_kept() {
    let mut world = world_on(&Host::default()).unwrap();
    let level = &arena::levels()[0];
    (0..level.tiles() as u32)
        .for_each(|tile| _ = world.add_tile(level.tile(tile).unwrap()).unwrap());
    let mut hash_after = |radius| {
        (0..100).for_each(|nth| {
            world
                .destroy_covers([10.0, 0.0, 10.0 + nth as f32 / 50.0], radius)
                .unwrap()
        });
        world.hash()
    };
    let [none, some, again] = [0.0, 5.0, 4.0].map(&mut hash_after);
    assert!(none != some && some == again);
}

/// A limit, what its refusal says, and how to put that many in a level.
type LevelLimit = (usize, &'static str, fn(&mut LevelBuilder, usize));

fn square(level: &mut LevelBuilder, [x, z]: [f32; 2], side: f32, radius: f32) {
    let corners = [
        [x, 0.0, z],
        [x, 0.0, z + side],
        [x + side, 0.0, z + side],
        [x + side, 0.0, z],
    ];
    level.add_polygon(&corners, "ground", radius);
}

/// Where the `nth` place of a grid is, which has `across` in a row.
fn spot(nth: usize, across: usize, gap: f32) -> [f32; 2] {
    [nth % across, nth / across].map(|number| number as f32 * gap + 0.1)
}

fn try_both_sides(limits: &[LevelLimit]) {
    for &(limit, word, fill) in limits {
        let [at, past] = [limit, limit + 1].map(|count| {
            let mut level = LevelBuilder::new();
            fill(&mut level, count);
            level
                .build(&Host::default(), |_| {})
                .err()
                .map(|error| error.to_string())
        });
        assert!(
            at.is_none() && past.as_ref().is_some_and(|it| it.contains(word)),
            "{word}: {at:?}, {past:?}"
        );
    }
}

#[test]
fn a_level_takes_as_many_as_the_manual_says() {
    try_both_sides(&[
        (4, "4 lanes", |level, count| {
            let way = (0..count).fold(Way::default(), |way, _| {
                way.lane(&["road"], 0.0, 1.0, Direction::Forward)
            });
            level.add_road(&[[0.0; 3], FAR], &way);
        }),
        (8, "8 sizes", |level, count| {
            (0..count).for_each(|nth| square(level, [1.0; 2], 9.0, 0.1 * nth as f32))
        }),
        (12_000, "12000 polygons", |level, count| {
            (0..count).for_each(|nth| square(level, spot(nth, 110, 0.28), 0.28, 0.4));
        }),
        // Plain ground is one way, and each direction of the road is another.
        (65_533, "65,536 gates", |level, count| {
            let way = Way::default().lane(&["road"], 0.0, 1.0, Direction::Forward);
            level.add_road(&[[0.0; 3], FAR], &way);
            for (nth, [x, z]) in (0..count).map(|nth| spot(nth, 256, 9.0)).enumerate() {
                let ends = [[x, 0.0, z], [x + 2.0, 0.0, z]];
                ends.into_iter().for_each(|end| _ = level.add_node(end));
                level.add_gate(Gate::new(format!("{nth}"), "door", ends[0], ends[1]));
            }
        }),
    ]);
}

#[test]
#[ignore = "it takes gigabytes: `.ci/scaling` runs it"]
fn the_largest_limits_can_be_reached() {
    try_both_sides(&[
        (1 << 24, "16777216 nodes", |level, count| {
            (0..count)
                .map(|nth| spot(nth, 4096, 3.0))
                .for_each(|[x, z]| _ = level.add_node([x, 0.0, z]));
        }),
        (262_143, "262143 tiles", |level, count| {
            (0..count)
                .map(|nth| spot(nth, 512, 32.0))
                .for_each(|place| square(level, place, 4.0, 0.4));
        }),
    ]);
    let mut settings = arena::settings(0);
    let [at, past] = [1 << 24, (1 << 24) + 1].map(|objects| {
        settings.objects = objects;
        World::new(
            &Host::default(),
            &arena::levels()[0],
            arena::content(0),
            &settings,
        )
    });
    assert!(past.is_err_and(|error| error.to_string().contains("16777216")));
    let mut world = at.unwrap();
    let cart = NewObject::new("cart", FAR);
    while world.create(&cart).is_ok() {}
    assert_eq!(world.objects().count(), 1 << 24);
}

#[test]
fn one_whose_lane_lies_past_the_edge_of_the_world_outlasts_a_patch() {
    let mut road = LevelBuilder::new();
    let ends = [0.0, 400.0].map(|z| [16_384.0, 0.0, z]);
    road.add_road(&ends, &Way::new(&["road"], 8.0));
    let level = road.build(&Host::default(), |_| {}).unwrap();
    let [mut old, mut new] = [0, 1].map(|patch| {
        World::new(
            &Host::default(),
            &level,
            arena::content(patch),
            &arena::settings(0),
        )
        .unwrap()
    });
    for [from, to] in [ends, [ends[1], ends[0]]] {
        let walker = old.create(&NewObject::new("villager", from)).unwrap();
        old.send(walker, &Errand::new(to)).unwrap();
    }
    let mut input = Input::new(0.1);
    let viewers = [Viewer::new([16_300.0, 0.0, 200.0])];
    input.viewers = &viewers;
    (0..600).for_each(|_| _ = old.step(&input).unwrap());
    assert!(
        old.objects()
            .any(|walker| old.object(walker).unwrap().position[0] > 16_384.0)
    );
    new.load(&old.save(b"")).unwrap();
    assert_eq!(new.objects().count(), 2);
}

#[test]
fn the_game_clock_runs_for_580_years() {
    let content = Content::parse(&arena::sources("clock.day = '1 s'")).unwrap();
    let mut world = World::new(
        &Host::default(),
        &empty_road(),
        &content,
        &arena::settings(0),
    )
    .unwrap();
    // It starts some hours into its first day.
    assert_eq!(
        (0..600).take_while(|_| world.skip(365.0).is_ok()).count(),
        579
    );
}
