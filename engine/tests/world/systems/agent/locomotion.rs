//! Leading bodies, and the intents that come of it.

use populace::{Errand, NewObject, Viewer};
use populace_agent::locomotion::lead;
use populace_agent::{Gait, Intent};
use populace_core::Jobs;
use populace_meta::Control;

use crate::systems::fixture::*;

fn lead(f: &mut Fixture) -> Vec<Intent> {
    let mut all = Vec::new();
    let intents = &mut all;
    let jobs = &mut Jobs::new(1, 0).unwrap();
    run!(
        f,
        lead::lead(
            scene, objects, places, corridors, brains, knowledge, commands, crowd, active, intents,
            jobs
        )
    );
    all
}

/// A real NPC at the start of the street, which has its route to `x`.
fn on_errand(x: f32) -> (Fixture, usize) {
    let mut world = world();
    let id = world.create(&NewObject::new("horse", [0.0; 3])).unwrap();
    world.send(id, &Errand::new(at(x).into())).unwrap();
    (
        after_some_frames(world, &[Viewer::new([0.0; 3])]),
        id.index(),
    )
}

#[test]
fn each_body_that_is_not_suspended_gets_an_intent() {
    let mut f = fixture();
    let [first, suspended, last] = [0.0, 5.0, 10.0].map(|x| f.npc("guard", x));
    f.population.objects.control[suspended.row].set(Control::SUSPENDED, true);
    let intents = lead(&mut f);
    let objects: Vec<_> = intents.iter().map(|intent| intent.object).collect();
    assert_eq!(objects, [first.id, last.id]);
    assert!(intents.iter().all(|intent| intent.gait == Gait::Stand));
}

#[test]
fn a_body_off_the_navmesh_heads_along_its_links() {
    let (mut f, _) = on_errand(50.0);
    let intent = lead(&mut f)[0];
    assert_eq!(intent.facing, [1.0, 0.0, 0.0]);
    assert_eq!(intent.stop_position, [50.0, 0.0, 0.0]);
    assert!(
        intent.velocity[0] > 1.0 && intent.gait == Gait::Walk,
        "{intent:?}"
    );
}

#[test]
fn a_journey_changes_only_when_it_is_committed() {
    let (mut f, row) = on_errand(50.0);
    let waypoint = f.population.objects.journey[row].waypoint;
    f.put(row, waypoint);
    lead(&mut f);
    assert_eq!(f.population.objects.journey[row].waypoint, waypoint);
    run!(
        f,
        lead::commit_journeys(scene, objects, router, corridors, turns, crowd)
    );
    assert_eq!(
        f.population.objects.journey[row].waypoint,
        waypoint + at(10.0)
    );
}
