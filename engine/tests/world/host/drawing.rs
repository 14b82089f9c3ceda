//! Debug drawing.

use populace::*;

use crate::game::*;
use crate::shapes::*;

fn draw(world: &World, filter: DrawFilter) -> Drawing {
    let mut drawing = Drawing::default();
    world.draw(&filter, &mut drawing).unwrap();
    drawing
}

fn categories(drawing: &Drawing) -> Vec<DrawCategory> {
    let has = |category: &DrawCategory| {
        drawing.lines.iter().any(|it| it.category == *category)
            || drawing.shapes.iter().any(|it| it.category == *category)
    };
    DrawCategory::ALL.iter().copied().filter(has).collect()
}

#[test]
fn a_fight_is_drawn_by_category_npc_and_distance_and_that_changes_nothing() {
    use DrawCategory::*;
    let mut game = Game::new("");
    let [guard, _, far] = [("guard", 0.0), ("player", 35.0), ("villager", 300.0)]
        .map(|(name, x)| game.create(name, x));
    game.world
        .add_prop(&Prop::new([60.0, 0.0, 9.0], [2.0, 1.0, 3.0]))
        .unwrap();
    game.play(10.0);
    let world = &game.world;
    let hash = game.world.hash();
    let all = DrawFilter::new(DrawCategory::ALL);
    let whole = draw(world, all);
    assert_eq!(
        categories(&whole),
        [
            Network, Covers, Volumes, Statics, Viewers, Objects, Routes, Cones, Contacts, Queries
        ]
    );
    assert!(
        whole
            .labels
            .iter()
            .any(|label| whole.text_of(label) == format!("villager {far}"))
    );
    assert_eq!(draw(world, DrawFilter::new(&[Network])).lines.len(), 200);
    assert_eq!(
        draw(
            world,
            DrawFilter::new(&[Network]).near([502.0, 0.0, 0.0], 11.0)
        )
        .lines
        .len(),
        5
    );
    assert!(
        draw(world, all.near([0.0; 3], 50.0))
            .shapes
            .iter()
            .all(|shape| shape.object != far)
    );

    let own = draw(world, all.of(guard));
    let place = |category| {
        own.shapes
            .iter()
            .find(|shape| shape.category == category)
            .unwrap()
            .position
    };
    assert!(own.shapes.iter().all(|shape| shape.object == guard));
    assert_eq!(
        [Covers, Contacts, Queries].map(|category| place(category)[0]),
        [15.0, 35.0, 15.0]
    );
    assert!(
        world
            .draw(&all.near([0.0; 3], f32::NAN), &mut Drawing::default())
            .is_err()
    );
    assert_eq!(world.hash(), hash);
}

#[test]
fn the_navmesh_and_its_doors_are_drawn_in_the_space_of_the_host() {
    let mut yard = yard();
    yard.markers.push(door());
    let level = baked(&yard).build(&Host::default(), |_| {}).unwrap();
    let mut host = Host::default();
    host.space.units_per_metre = 100.0;
    host.space.up = Up::Z;
    host.space.left_handed = true;
    let filter = DrawFilter::new(&[DrawCategory::Navmesh, DrawCategory::Gates]);
    let [ours, theirs] =
        [Host::default(), host].map(|host| draw(&World::for_tools(&host, &level).unwrap(), filter));
    assert_eq!(
        categories(&ours),
        [DrawCategory::Navmesh, DrawCategory::Gates]
    );
    let turned = |[x, y, z]: [f32; 3]| [x, z, y].map(|axis| axis * 100.0);
    assert!(
        ours.lines
            .iter()
            .zip(&theirs.lines)
            .all(|(a, b)| distance(turned(a.to), b.to) < 0.01)
    );
    assert!(distance(turned(ours.labels[0].position), theirs.shapes[0].position) < 0.01);
    assert_near(
        theirs.shapes[0].size[1],
        ours.shapes[0].size[1] * 100.0,
        0.01,
    );
}
