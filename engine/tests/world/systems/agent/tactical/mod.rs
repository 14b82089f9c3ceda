//! Volumes, posts and searches.

mod positions;

use populace_agent::tactical::{post, search, volume};
use populace_agent::{Posting, Script};
use populace_core::VolumeId;
use populace_nav::Stage;

use crate::systems::fixture::*;

fn post(f: &mut Fixture, row: usize, script: Script) {
    let posting = Posting::new(f.id(row), VolumeId::NULL, script, Vec3::X);
    run!(f, post::post(objects, brains, postings, posting));
}

/// Runs a whole round of looks, and returns how many positions are struck off after that.
fn look_round(f: &mut Fixture) -> usize {
    for _ in 0..12 {
        f.change_clocks(|clocks| clocks.frame += 1);
        run!(
            f,
            search::look_round(scene, objects, places, brains, knowledge, struck, active)
        );
    }
    f.agents.struck.len()
}

#[test]
fn a_volume_and_its_mood_run_out_together() {
    let mut f = fixture();
    f.add_volume("quiet", 0.0);
    f.add_volume("fire", 0.0);
    let counts = [59.0, 1.0].map(|seconds| {
        f.pass(seconds);
        run!(f, volume::review_volumes(scene, ambiences, volumes));
        (
            f.agents.knowledge.volumes.all().len(),
            f.population.places.ambiences.len(),
        )
    });
    assert_eq!(counts, [(2, 1), (0, 0)]);
}

#[test]
fn a_hazard_is_only_for_its_factions() {
    let mut f = fixture();
    let npcs = ["guard", "bandit"].map(|it| f.npc(it, 0.0));
    f.add_volume("holy", 0.0);
    assert_eq!(npcs.map(|npc| f.fact(npc, "in_hazard")), [0.0, 1.0]);
}

#[test]
fn a_post_waits_until_its_object_is_real() {
    let mut f = fixture();
    let row = f.object("guard", 0.0);
    post(&mut f, row, Script::Hold);
    let guard = f.make_real(row);
    assert_eq!(f.fact(guard, "alert.script"), Script::Hold as u8 as f32);
}

#[test]
fn a_post_replaces_the_last_and_an_empty_one_is_not_kept() {
    let mut f = fixture();
    let guard = f.npc("guard", 0.0);
    post(&mut f, guard.row, Script::Hold);
    post(&mut f, guard.row, Script::Search);
    assert_eq!(f.agents.postings.len(), 1);
    assert_eq!(f.fact(guard, "alert.script"), Script::Search as u8 as f32);
    post(&mut f, guard.row, Script::None);
    assert_eq!(f.agents.postings.len(), 0);
}

#[test]
fn a_searcher_strikes_off_the_position_that_it_has_reached_for_two_minutes() {
    let (mut f, searcher) = running("searcher");
    assert_eq!(look_round(&mut f), 0);
    f.population.objects.journey[searcher.row].stage = Stage::ARRIVED;
    assert_eq!(look_round(&mut f), 1);
    f.population.objects.journey[searcher.row].stage = Stage::STILL;
    f.pass(119.0);
    assert_eq!(look_round(&mut f), 1);
    f.pass(2.0);
    assert_eq!(look_round(&mut f), 0);
}
