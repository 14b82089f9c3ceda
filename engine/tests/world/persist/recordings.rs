//! Recording and replay.

use populace::*;

use crate::game::*;

/// A recording that begins in the middle of a fight and has each kind of call, with the hash after each frame.
fn recording() -> (Vec<u8>, Vec<u64>) {
    let (mut game, guard, _) = fight();
    // Each replay compiles the content, so that is only as much of the stock as is needed.
    game.world.reload(&Content::stock_sources()[..5]).unwrap();
    let early = game.world.save(b"");
    let mut hashes = Vec::new();
    game.world.start_recording(1);
    let villager = game.create("villager", 20.0);
    for frame in 0..40 {
        let health = game.name("health");
        match frame {
            3 => game.world.suspend(guard),
            6 => game
                .world
                .teleport(guard, [50.0, 0.0, 0.0], [1.0, 0.0, 0.0]),
            9 => game.world.resume(guard),
            12 => game.world.keep_real(villager, true),
            15 => game.world.set_user_data(villager, 0x0123_4567),
            18 => game.world.set_fact(villager, health, 3.0),
            21 => game.world.add_static(&NewStatic::new("camp")).map(drop),
            24 => game.world.remove(villager),
            27 => game.world.remove(villager).or(Ok(())),
            28 => game
                .world
                .close_link(1, 2, false, Some(0.1))
                .and(game.world.open_link(1, 2, true)),
            29 => game
                .world
                .add_area(Area::new([0.0; 3], 9.0, 2.0), None)
                .and_then(|area| game.world.remove_area(area)),
            30 => game.world.load(&early).map(drop),
            _ => Ok(()),
        }
        .unwrap();
        game.play(STEP);
        hashes.push(game.world.hash());
    }
    game.world.stop_recording();
    game.play(STEP);
    (game.world.take_recording().to_vec(), hashes)
}

fn replay(bytes: &[u8]) -> Result<Vec<u64>, Error> {
    let mut replay = Replay::open(bytes.to_vec(), &Host::default())?;
    let mut hashes = Vec::new();
    while replay.step()? {
        hashes.push(replay.world().hash());
    }
    Ok(hashes)
}

#[test]
fn a_replay_repeats_each_kind_of_call_and_one_that_is_cut_short_plays_up_to_the_cut() {
    let (bytes, hashes) = recording();
    assert_eq!(replay(&bytes).unwrap(), hashes);
    let counts: Vec<_> = (1..1500)
        .step_by(37)
        .map(|cut| replay(&bytes[..bytes.len() - cut]).unwrap())
        .collect();
    assert!(
        counts.iter().all(|played| hashes.starts_with(played)) && counts.last().unwrap().len() < 38
    );
}

#[test]
fn a_damaged_recording_is_refused() {
    let (mut bytes, _) = recording();
    for place in (0..bytes.len()).step_by(41) {
        bytes[place] ^= 4;
        assert!(
            matches!(
                replay(&bytes),
                Err(Error::Damaged { .. } | Error::Newer { .. })
            ),
            "byte {place}"
        );
        bytes[place] ^= 4;
    }
}

#[test]
fn a_replay_that_parts_names_the_first_frame_and_table() {
    // The call that is left out is as something that the game did behind the recording's back.
    let (mut game, guard, _) = fight();
    game.world.start_recording(1);
    game.play(10.0 * STEP);
    let mut bytes = game.world.take_recording().to_vec();
    game.world.set_user_data(guard, 5).unwrap();
    game.world.take_recording();
    game.play(10.0 * STEP);
    bytes.extend(game.world.take_recording());
    let error = replay(&bytes).unwrap_err();
    assert!(
        matches!(&error, Error::Diverged { frame: 281, table, .. } if table == "population.objects"),
        "{error}"
    );
}

#[test]
fn the_recordings_of_two_worlds_replay_end_to_end_and_up_to_any_cut() {
    let record = |frames: u32, hour: f32| {
        let mut settings = Settings::lockstep();
        settings.hour = hour;
        let mut game = Game::with(street(), "", &settings);
        game.world.start_recording(1);
        (0..frames).for_each(|_| _ = game.world.step(&Input::new(0.1)).unwrap());
        (game.world.take_recording().to_vec(), game.world.hash())
    };
    let play = |bytes: &[u8]| {
        let mut replay = Replay::open(bytes.to_vec(), &Host::default()).unwrap();
        (
            std::iter::from_fn(|| replay.step().unwrap().then_some(())).count(),
            replay.world().hash(),
        )
    };
    let (first, before) = record(3, 9.0);
    let (second, after) = record(5, 20.0);
    let both = [&first[..], &second].concat();
    assert_eq!(play(&both), (8, after));
    [1, 8, 10, 12, 30, 500]
        .into_iter()
        .for_each(|more| assert_eq!(play(&both[..first.len() + more]), (3, before)));
}
