//! Spawners, their upkeep, what they keep of the vanished, and the density cap.

use populace_core::{Marker, MarkerKind};
use populace_meta::density;
use populace_meta::objects::label;
use populace_meta::spawning::{spawner, upkeep};

use crate::systems::fixture::*;

/// Tables with one spawner, 100 m along the street.
fn with_spawner(what: &str, count: u32) -> Fixture {
    let f = fixture();
    let mut marker = Marker::new("camp", MarkerKind::Spawner, what, at(100.0).into());
    marker.count = count;
    run!(f, spawner::add_spawner(setting, spawners, &marker)).unwrap();
    f
}

/// Gives the spawner its turn, and returns its objects.
fn tend(f: &mut Fixture) -> Vec<ObjectId> {
    run!(
        f,
        upkeep::tend(setting, tables, viewers, spawners, 0, false, events)
    );
    run!(f, spawner::spawned(spawners, 0)).collect()
}

#[test]
fn a_spawner_makes_its_members_once_and_the_first_leads() {
    let mut f = with_spawner("band", 1);
    let band = tend(&mut f);
    let objects = &f.population.objects;
    let members = band
        .iter()
        .map(|id| (objects.level[id.index()], objects.leader[id.index()]));
    assert_eq!(
        members.collect::<Vec<_>>(),
        [(4, band[0]), (1, band[0]), (1, band[0])]
    );
    assert_eq!(tend(&mut f), band);
}

#[test]
fn a_disabled_spawner_makes_nothing() {
    let mut f = with_spawner("deer", 2);
    run!(f, spawner::enable_spawner(spawners, 0, false));
    assert_eq!(tend(&mut f).len(), 0);
    run!(f, spawner::enable_spawner(spawners, 0, true));
    assert_eq!(tend(&mut f).len(), 2);
}

#[test]
fn upkeep_reports_a_population_with_no_room() {
    let mut f = with_spawner("deer", 33);
    assert!(!run!(
        f,
        upkeep::spawn(setting, tables, viewers, spawners, events)
    ));
    assert_eq!(f.who(EventKind::Created).len(), 32);
}

#[test]
fn the_dead_return_after_their_time_once_no_viewer_is_near() {
    let mut f = with_spawner("band", 1);
    let dead = tend(&mut f)[1];
    f.kill(dead.index());
    f.pass(9.0);
    assert_eq!(tend(&mut f)[1], dead);
    f.pass(2.0);
    f.view_from(190.0);
    assert_eq!(tend(&mut f)[1], dead);
    f.view_from(210.0);
    assert_ne!(tend(&mut f)[1], dead);
    assert_eq!(f.population.objects.doomed, [dead]);
}

#[test]
fn a_type_that_vanishes_is_made_only_near_a_viewer() {
    let mut f = with_spawner("child", 1);
    f.view_from(900.0);
    assert_eq!(tend(&mut f).len(), 0);
    f.view_from(500.0);
    assert_eq!(tend(&mut f).len(), 1);
}

#[test]
fn a_vanished_object_comes_back_as_it_was() {
    let mut f = with_spawner("child", 1);
    f.view_from(0.0);
    let before = tend(&mut f)[0].index();
    let facts = [
        ("health", 0.5),
        ("level", 3.0),
        ("inventory.coin", 7.0),
        ("renown", 9.0),
    ];
    for (fact, value) in facts {
        f.set(before, fact, value).unwrap();
    }
    run!(
        f,
        label::set_label(rules, objects, spawners, before, name("wanted"), true)
    );
    run!(
        f,
        spawner::vanish(setting, objects, spawners, before, events)
    );
    let after = tend(&mut f)[0].index();
    assert_ne!(after, before);
    assert_eq!(facts.map(|(fact, _)| (fact, f.get(after, fact))), facts);
    assert!(run!(f, label::labels(rules, objects, after)).eq([name("wanted")]));
}

#[test]
fn an_object_counts_where_it_is_and_where_it_is_heading() {
    let mut f = fixture();
    let deer = f.object("deer", 10.0);
    run!(f, density::claim_room(objects, cells, deer, Some(at(90.0))));
    let counts = [10.0, 50.0, 90.0].map(|x| run!(f, density::density(cells, at(x)))[0]);
    assert_eq!(counts, [1, 0, 1]);
}

#[test]
fn a_full_cell_refuses_only_those_from_outside() {
    let mut f = fixture();
    let crowd = [10.0; 5].map(|x| f.object("deer", x));
    let outsider = f.object("deer", 50.0);
    assert!(run!(
        f,
        density::has_room(objects, cells, crowd[0], at(20.0))
    ));
    assert!(!run!(
        f,
        density::has_room(objects, cells, outsider, at(20.0))
    ));
}

#[test]
fn mandatory_types_and_the_dead_take_no_room() {
    let mut f = fixture();
    let [_, _, dead] = ["mayor", "deer", "deer"].map(|it| f.object(it, 10.0));
    f.kill(dead);
    assert_eq!(run!(f, density::density(cells, at(10.0))), [1, 4]);
}
