//! Pauses on a patrol.

use populace::*;

use crate::game::{Game, content};
use crate::shapes::*;

const CONTENT: &str = "actions.scan.stand_in = '10 s'
    types.sentry = { faction = 'garrison', size = 1.8, needs = ['beat'] }
    [needs.beat]
    label = 'beat'
    lasts = '1 hour'
    pauses = [{ label = 'lookout', lasts = '4 s', action = 'scan' }]";
const LOOKOUT: [f32; 3] = [20.0, 0.0, 0.0];
const SOUTH: [f32; 3] = [0.0, 0.0, -1.0];

/// A sentry on a round of three points, of which the second is by a lookout.
fn sentry_seen_from(viewer: f32) -> (Game, ObjectId) {
    let mut level = baked(&geometry([floor([-10.0; 2], [30.0; 2], 0.0)]));
    let round = NewStatic::new("round").label("beat").circuit();
    let points = [[0.0; 3], LOOKOUT, [20.0, 0.0, 10.0]];
    level.add_static(
        points
            .into_iter()
            .fold(round, |round, point| round.slot(point, [1.0, 0.0, 0.0])),
    );
    level.add_static(
        NewStatic::new("corner")
            .label("lookout")
            .slot([20.5, 0.0, 0.0], SOUTH),
    );
    let mut game = Game::with(level, CONTENT, &Settings::lockstep());
    game.viewers = vec![[0.0, 0.0, viewer]];
    let sentry = game.place("sentry", 0.0, 0.0);
    (game, sentry)
}

/// Plays until `sentry` has passed the lookout. Returns the seconds for which it stood there and faced south.
fn seconds_at_lookout(game: &mut Game, sentry: ObjectId) -> f32 {
    let mut seconds = 0.0;
    let mut is_explained = false;
    for _ in 0..250 {
        game.play(0.1);
        let object = game.object(sentry);
        if distance(object.position, LOOKOUT) < 0.3 && distance(object.facing, SOUTH) < 0.01 {
            seconds += 0.1;
            is_explained |= game
                .world
                .explain(sentry)
                .unwrap()
                .contains("pauses by the lookout");
        }
    }
    assert!(game.object(sentry).position[2] > 2.0, "it walks on");
    assert!(is_explained);
    seconds
}

#[test]
fn a_sentry_stands_faces_and_plays_an_action_only_at_the_point_that_has_a_pause() {
    let (mut game, sentry) = sentry_seen_from(0.0);
    assert_near(seconds_at_lookout(&mut game, sentry), 4.0, 0.3);
    let [scan] = game.starts("scan")[..] else {
        panic!("it scans once");
    };
    assert!(distance(scan.facing, SOUTH) < 0.01);
    assert_near(scan.remaining, 4.0, 0.2);
    let is_cancelled = |it: &Command| it.kind == CommandKind::CancelAction && it.id == scan.id;
    assert!(game.commands.iter().any(is_cancelled));
}

#[test]
fn a_bulk_sentry_pauses_as_long() {
    let (mut game, sentry) = sentry_seen_from(140.0);
    assert_near(seconds_at_lookout(&mut game, sentry), 4.0, 0.5);
    assert_eq!(game.presence(sentry), Presence::Bulk);
}

#[test]
fn a_pause_needs_a_known_action_and_a_patrol() {
    let error = |text: String| content(&text).err().unwrap().to_string();
    assert!(error(CONTENT.replace("action = 'scan'", "action = 'scam'")).contains("scam"));
    assert!(error(CONTENT.replace("label = 'beat'", "behaviour = 'wander'")).contains("pauses"));
}
