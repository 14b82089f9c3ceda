//! One world at every distance. Each scenario in `presences/` is played with its NPCs real, bulk, virtual, and each in turn.

use std::path::Path;

use crate::{complaints, files_in, open_with, play, stage_of};

/// Where the player stands so that the NPCs are real, bulk and virtual.
const PLACES: [&str; 3] = ["[35, 45]", "[35, 185]", "[35, 705]"];
/// A floor for each of those.
const FLOORS: &str = "{ from = [30, 43], to = [40, 50] }, { from = [30, 180], to = [40, 190] }, { from = [30, 700], to = [40, 710] },";
/// The expectation whose time is compared, in the scenarios that have it.
const TIMED: &str = "it arrives";

/// Plays `file` for a `player`, asserts that all holds, and returns when the timed expectation did.
fn time_of(file: &Path, player: &str, seed: u64) -> Option<f32> {
    let edit = |text: String| {
        let text = text.replace("level.blocks = [", &format!("level.blocks = [{FLOORS}"));
        format!("player = [{{ type = 'player', {player} }}]\n{text}")
    };
    let stage = stage_of(open_with(file, edit), seed);
    let run = play(&stage);
    assert_eq!(
        complaints(&run),
        [""; 0],
        "{}, seed {seed}, with the player {player:.20}",
        file.display()
    );
    let verdicts = run.verdicts();
    verdicts
        .iter()
        .find(|verdict| verdict.name == TIMED)
        .map(|verdict| verdict.time)
}

#[test]
fn outcomes_and_times_agree_whether_the_viewer_is_near_far_or_coming_and_going() {
    let [near, middling, far] = PLACES;
    let tour = [far, middling, near].map(|place| format!("{{ wait = 9 }}, {{ jump = {place} }},"));
    let touring = format!("at = {near}, steps = [{}]", tour.concat().repeat(11));
    let mut timed = 0;
    for file in files_in("presences") {
        for seed in 1..=2 {
            let real = time_of(&file, &format!("at = {near}"), seed);
            for player in [
                format!("at = {middling}"),
                format!("at = {far}"),
                touring.clone(),
            ] {
                if let Some((real, other)) = real.zip(time_of(&file, &player, seed)) {
                    assert!(
                        (other / real - 1.0).abs() < 0.15,
                        "{}: {other} s against {real} s",
                        file.display()
                    );
                    timed += 1;
                }
            }
        }
    }
    assert!(timed >= 18);
}
