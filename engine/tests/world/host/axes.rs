//! Hosts that name all three of their axes.

use populace::Axis::*;
use populace::*;

use crate::shapes::*;

const UNITY: [Axis; 3] = [MinusX, PlusY, PlusZ];
const DIRECTIONS: [(Axis, [f32; 3]); 6] = [
    (PlusX, [1.0, 0.0, 0.0]),
    (MinusX, [-1.0, 0.0, 0.0]),
    (PlusY, [0.0, 1.0, 0.0]),
    (MinusY, [0.0, -1.0, 0.0]),
    (PlusZ, [0.0, 0.0, 1.0]),
    (MinusZ, [0.0, 0.0, -1.0]),
];

fn host_in(space: Space) -> Host {
    let mut host = Host::default();
    host.space = space;
    host
}

fn direction(axis: Axis) -> glam::Vec3 {
    DIRECTIONS
        .into_iter()
        .find(|&(other, _)| other == axis)
        .unwrap()
        .1
        .into()
}

/// What takes a vector of a glTF file to a space with these `axes`.
fn matrix(axes: [Axis; 3]) -> glam::Mat3 {
    glam::Mat3::from_cols(direction(axes[0]), direction(axes[1]), direction(axes[2]))
}

fn every_choice() -> impl Iterator<Item = [Axis; 3]> {
    (0..6 * 6 * 6)
        .map(|number| [number / 36, number / 6 % 6, number % 6].map(|place| DIRECTIONS[place].0))
}

fn is_usable(axes: [Axis; 3]) -> bool {
    matrix(axes).determinant() != 0.0 && direction(axes[1]).x == 0.0
}

#[test]
fn a_baked_file_lies_where_each_engine_draws_it() {
    let file = include_bytes!("../files/unity-half-turn.glb");
    let geometry = Import::default()
        .parse("level.glb", file, &|_| unreachable!())
        .unwrap();
    let level = baked(&geometry).build(&Host::default(), |_| {}).unwrap();
    for (space, spawner) in [
        (Space::default(), [5.0, 0.0, 2.0]),
        (Space::with_axes(1.0, UNITY), [-5.0, 0.0, 2.0]),
        (
            Space::with_axes(100.0, [PlusX, PlusZ, PlusY]),
            [500.0, 200.0, 0.0],
        ),
        (
            Space::with_axes(1.0, [PlusX, PlusZ, MinusY]),
            [5.0, -2.0, 0.0],
        ),
        (Space::new(1.0, Up::Y, true), [5.0, 0.0, -2.0]),
    ] {
        assert_eq!(
            World::for_tools(&host_in(space), &level).unwrap().markers()[0].position,
            spawner,
            "{space:?}"
        );
    }
}

#[test]
fn geometry_in_any_axes_bakes_to_the_same_level() {
    let ours = geometry([
        floor([1.0, 2.0], [7.0, 6.0], 0.0),
        block([3.0, 3.0], [4.0, 5.0], 1.0),
    ]);
    let expected = baked(&ours)
        .build(&Host::default(), |_| {})
        .unwrap()
        .to_bytes();
    for axes in every_choice().filter(|&axes| is_usable(axes)) {
        let host = host_in(Space::with_axes(1.0, axes));
        let mut theirs = ours.clone();
        for vertex in theirs.meshes.iter_mut().flat_map(|mesh| &mut mesh.vertices) {
            *vertex = (matrix(axes) * glam::Vec3::from(*vertex)).into();
        }
        if matrix(axes).determinant() < 0.0 {
            theirs.flip();
        }
        let level = Bake::default()
            .run(&host, &theirs, |_| {})
            .unwrap()
            .build(&host, |_| {})
            .unwrap();
        assert!(level.to_bytes() == expected, "{axes:?}");
    }
}

#[test]
fn a_template_turns_about_the_x_axis_of_the_host() {
    let mut template = LevelBuilder::new();
    template.add_node([2.0, 0.0, 1.0]);
    let mut level = LevelBuilder::new();
    level.add_template(&template, "same/", [10.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
    level.add_template(&template, "turned/", [10.0, 0.0, 0.0], [0.0, 0.0, 1.0]);
    for axes in every_choice().filter(|&axes| is_usable(axes) && axes[1] == PlusY) {
        let host = host_in(Space::with_axes(1.0, axes));
        let world = World::for_tools(&host, &level.build(&host, |_| {}).unwrap()).unwrap();
        let nodes = [0, 1].map(|node| world.node_position(node).unwrap());
        assert_eq!(nodes, [[12.0, 0.0, 1.0], [9.0, 0.0, 2.0]], "{axes:?}");
    }
}

#[test]
fn a_recording_keeps_the_axes() {
    let host = host_in(Space::with_axes(1.0, UNITY));
    let level = crate::game::street().build(&host, |_| {}).unwrap();
    let mut world = World::new(&host, &level, &Content::stock(), &Settings::lockstep()).unwrap();
    world.start_recording(1);
    let villager = world
        .create(&NewObject::new("villager", [20.0, 0.0, 0.0]))
        .unwrap();
    world.step(&Input::new(0.0)).unwrap();
    let mut replay = Replay::open(world.take_recording().to_vec(), &Host::default()).unwrap();
    assert!(replay.step().unwrap());
    assert_eq!(
        replay.world().object(villager).unwrap().position,
        [20.0, 0.0, 0.0]
    );
}

#[test]
fn axes_that_repeat_or_contradict_the_other_fields_are_refused() {
    let refusal = |space| {
        crate::game::street()
            .build(&host_in(space), |_| {})
            .err()
            .map(|error| error.to_string())
    };
    for axes in every_choice().filter(|&axes| !is_usable(axes)) {
        assert!(
            refusal(Space::with_axes(1.0, axes))
                .unwrap()
                .starts_with("Space::axes: "),
            "{axes:?}"
        );
    }
    let with = |up, left_handed, axes| {
        let mut space = Space::new(1.0, up, left_handed);
        space.axes = Some(axes);
        refusal(space)
    };
    assert_eq!(with(Up::Y, true, UNITY), None);
    assert!(with(Up::Z, true, UNITY).unwrap().contains("`up` is Z"));
    assert!(
        with(Up::Y, true, [MinusX, PlusY, MinusZ])
            .unwrap()
            .contains("right-handed")
    );
}
