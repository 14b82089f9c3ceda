//! A body holds its motion between the frames in which it steers.

use populace::*;

use crate::game::{Game, on_field};
use crate::shapes::*;

fn walker_with(keys: &str) -> (Game, ObjectId) {
    let types = format!("types.walker = {{ faction = 'townsfolk', {keys} }}");
    let mut game = on_field(&types, [block([10.0, -5.0], [14.0, 5.0], 3.0)]);
    game.step = 1.0 / 60.0;
    let walker = game.place("walker", 0.0, 0.0);
    game.play(0.5);
    game.world
        .send(walker, &Errand::new([24.0, 0.0, 1.0]))
        .unwrap();
    (game, walker)
}

/// Where a walker is in each frame of its way round a house, and in how many frames its velocity changes.
fn track(keys: &str) -> (Vec<[f32; 3]>, usize) {
    let (mut game, walker) = walker_with(keys);
    let mut places = Vec::new();
    let mut velocities = Vec::new();
    while game.count(EventKind::Arrived) == 0 {
        assert!(places.len() < 3000, "it arrives");
        game.play(game.step);
        places.push(game.object(walker).position);
        velocities.push(game.intent(walker).unwrap().velocity);
    }
    velocities.dedup();
    (places, velocities.len())
}

#[test]
fn holding_a_motion_gives_the_same_track_as_steering_in_every_frame() {
    let (held, held_changes) = track("");
    let (fresh, fresh_changes) = track("steer_period = '0.001 s'");
    assert!(
        2 * held_changes < fresh_changes,
        "{held_changes} of {fresh_changes}"
    );
    assert!(held.len().abs_diff(fresh.len()) < 15);
    for (held, fresh) in held.into_iter().zip(fresh) {
        assert!(distance(held, fresh) < 0.25, "{held:?} and {fresh:?}");
    }
}

#[test]
fn a_body_that_dies_stops_in_the_next_frame_whenever_it_last_steered() {
    for frames in 0..16 {
        let (mut game, walker) = walker_with("");
        game.play(1.0 + frames as f32 * game.step);
        assert_eq!(game.intent(walker).unwrap().gait, Gait::Walk);
        game.set(walker, "health", 0.0);
        game.play(game.step);
        assert!(
            game.intent(walker)
                .is_none_or(|intent| intent.velocity == [0.0; 3])
        );
    }
}
