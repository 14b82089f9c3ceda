//! Listing links, so as to close them.

use populace::*;

use crate::game::street;
use crate::shapes::*;

fn nodes(links: &[Link]) -> Vec<[u32; 2]> {
    links.iter().map(|link| [link.from, link.to]).collect()
}

#[test]
fn a_listed_link_can_be_closed_and_says_so() {
    let mut world = survey(&street());
    let links = world.links([12.0, 0.0, 1.0], 1.5).unwrap();
    assert_eq!(nodes(&links), [[2, 3], [3, 2]]);
    assert_eq!(links[0].ends, [[10.0, 0.0, 0.0], [15.0, 0.0, 0.0]]);
    assert!(
        links
            .iter()
            .all(|link| !link.closed && !link.one_way && link.gate.is_none())
    );

    world
        .close_link(links[0].from, links[0].to, false, None)
        .unwrap();
    let closed: Vec<_> = world
        .links([12.0, 0.0, 1.0], 1.5)
        .unwrap()
        .iter()
        .map(|link| link.closed)
        .collect();
    assert_eq!(closed, [true, false]);
    assert!(
        !world
            .connected(&Travel::default(), [0.0; 3], [50.0, 0.0, 0.0])
            .unwrap()
    );
    assert!(world.links([0.0; 3], -1.0).is_err());
}

#[test]
fn one_way_links_and_the_middle_of_a_long_gate_are_listed() {
    let mut level = street();
    let spur = level.add_node([0.0, 0.0, 10.0]);
    level.add_one_way_link(0, spur);
    let island = [
        level.add_node([500.0, 0.0, 300.0]),
        level.add_node([505.0, 0.0, 300.0]),
    ];
    level.add_link(island[0], island[1]);
    level.add_gate(Gate::new(
        "bridge",
        "door",
        [500.0, 0.0, 0.0],
        [500.0, 0.0, 300.0],
    ));
    let world = survey(&level);

    let links = world.links([0.0, 0.0, 6.0], 1.0).unwrap();
    assert!(nodes(&links) == [[0, spur]] && links[0].one_way);
    let links = world.links([500.0, 0.0, 150.0], 1.0).unwrap();
    let keys: Vec<_> = links
        .iter()
        .map(|link| world.gate_key(link.gate.unwrap()))
        .collect();
    assert_eq!(keys, [Some("bridge"); 2]);
}

#[test]
fn the_links_near_a_point_are_those_that_a_search_of_all_finds() {
    let mut level = baked(&geometry([
        floor([0.0; 2], [90.0, 70.0], 0.0),
        block([20.0, 20.0], [30.0, 24.0], 3.0),
    ]));
    level.add_road(
        &[[85.0, 0.0, 5.0], [300.0, 0.0, 5.0]],
        &Way::new(&["road"], 4.0),
    );
    let world = survey(&level);
    let all = world.links([0.0; 3], f32::INFINITY).unwrap();
    let built = level.build(&Host::default(), |_| {}).unwrap();
    assert_eq!(all.len(), 2 * built.links());

    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let centre = glam::Vec3::new(random.f32() * 150.0, 0.0, random.f32() * 70.0);
        let radius = random.f32() * 10.0;
        let is_near = |link: &&Link| {
            let [from, to] = link.ends.map(glam::Vec3::from);
            let along =
                ((centre - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
            from.lerp(to, along).distance(centre) <= radius
        };
        let expected: Vec<_> = all.iter().filter(is_near).copied().collect();
        assert_eq!(world.links(centre.into(), radius).unwrap(), expected);
    }
}
