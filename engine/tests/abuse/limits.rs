//! The limits that only a host's calls can reach, from both sides.

use populace::*;

use crate::arena;

const FAR: [f32; 3] = [200.0, 0.0, 5.0];

fn world_on(host: &Host) -> Result<World, Error> {
    World::new(host, &arena::levels()[0], arena::content(0), &arena::settings(0))
}

#[test]
fn a_world_takes_as_many_as_the_manual_says_and_goes_on() {
    type Add = fn(&mut World) -> Result<(), Error>;
    let kinds: [(usize, Add); 3] = [
        (1024, |world| world.add_prop(&Prop::new(FAR, [1.0; 3])).map(drop)),
        (256, |world| world.add_area(Area::new(FAR, 1.0, 2.0), None).map(drop)),
        (1024, |world| {
            let kind = world.content().name("smoke").unwrap();
            world.add_volume(&Volume::new(kind, FAR, [1.0; 3]), None).map(drop)
        }),
    ];
    for (nth, (limit, add)) in kinds.into_iter().enumerate() {
        let mut world = world_on(&Host::default()).unwrap();
        let before = if nth == 2 { world.volumes().count() } else { 0 };
        (before..limit).for_each(|_| add(&mut world).unwrap());
        let (hash, refusal) = (world.hash(), add(&mut world).unwrap_err().to_string());
        assert!(refusal.contains(&format!("limit is {limit}")) && world.hash() == hash, "{refusal}");
        world.step(&Input::new(0.1)).unwrap();
        world.validate().unwrap();
    }
}

#[test]
fn there_can_be_256_threads() {
    assert_eq!([256, 257].map(|threads| world_on(&Host::with_threads(threads)).is_ok()), [true, false]);
}

#[test]
fn a_clock_runs_to_its_end_and_no_further() {
    let content = Content::parse(&arena::sources("clock.day = '86400 s'")).unwrap();
    let mut empty = LevelBuilder::new();
    empty.add_road(&[[0.0; 3], FAR], &Way::new(&["road"], 4.0));
    let level = empty.build(&Host::default(), |_| {}).unwrap();
    let mut world = World::new(&Host::default(), &level, &content, &arena::settings(0)).unwrap();
    let days = (0..6000).take_while(|_| world.skip(86_400.0).is_ok()).count();
    assert!((16 * 365 - 1..=16 * 365).contains(&days), "{days}");
    assert!(world.skip(86_400.0).unwrap_err().to_string().contains("16 years"));
    world.validate().unwrap();
}

#[test]
fn explosions_that_destroy_nothing_are_not_kept() {
    let (mut world, level) = (world_on(&Host::default()).unwrap(), &arena::levels()[0]);
    (0..level.tiles() as u32).for_each(|tile| _ = world.add_tile(level.tile(tile).unwrap()).unwrap());
    let mut hash_after = |radius| {
        (0..100).for_each(|nth| world.destroy_covers([10.0, 0.0, 10.0 + nth as f32 / 50.0], radius).unwrap());
        world.hash()
    };
    let [none, some, again] = [0.0, 5.0, 4.0].map(&mut hash_after);
    assert!(none != some && some == again);
}
