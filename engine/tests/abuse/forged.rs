//! Each kind of binary file with some changes: it is refused, or else it loads and is played.

use std::sync::OnceLock;

use populace::*;
use populace_core::hash_bytes;

use crate::arena;
use crate::forge::{self, Forgery};
use crate::game::Game;

/// Which chunk or record to change, and how.
pub type Change = (usize, [u8; 6]);

const FRAMES: u32 = 25;

/// A game in which much has happened.
fn game_after(seed: u64, frames: u32) -> Game {
    let mut game = Game::new(
        &Host::default(),
        &arena::levels()[0],
        arena::content(0),
        seed,
    )
    .unwrap();
    game.is_patched = false;
    for _ in 0..frames {
        game.frame().unwrap();
        if game.random.u8(..4) == 0 {
            _ = game.meddle();
        }
    }
    game
}

fn changed(file: &Forgery, changes: &[Change]) -> Forgery {
    let mut file = file.clone();
    changes
        .iter()
        .for_each(|&(chunk, how)| file.change(chunk, how));
    file
}

pub fn saves() -> &'static [Forgery] {
    static ALL: OnceLock<Vec<Forgery>> = OnceLock::new();
    ALL.get_or_init(|| {
        (0..8)
            .map(|seed| Forgery::of(&game_after(seed, 20 + 40 * seed as u32).world.save(b"")))
            .collect()
    })
}

/// `which` picks the save, and whether the content and the level have been patched since.
pub fn save(which: u8, changes: &[Change]) -> Result<Loaded, Error> {
    let seed = u64::from(which % 8);
    let patch = usize::from(which / 8).saturating_sub(24) % 4;
    let level = &arena::levels()[usize::from(which >= 224)];
    let world = World::new(
        &Host::default(),
        level,
        arena::content(patch),
        &arena::settings(seed),
    )
    .unwrap();
    let mut game = Game::of(world, level, seed);
    game.is_patched = false;
    let loaded = game
        .world
        .load(&changed(&saves()[seed as usize], changes).bytes())?;
    game.world.validate().unwrap();
    game.known.extend(game.world.objects());
    loaded
        .commands
        .iter()
        .for_each(|command| game.obey(command));
    game.play(FRAMES);
    _ = (game.meddle(), game.retouch());
    game.world.save(b"");
    Ok(loaded)
}

pub fn play_on(level: &Level) -> Result<(), Error> {
    let mut game = Game::new(&Host::default(), level, arena::content(0), 0)?;
    let from = game.place();
    let to = game.place();
    let travel = Travel::default();
    _ = game.world.add_prop(&Prop::new([22.0, 0.0, 20.0], [2.0; 3]));
    _ = game
        .world
        .add_area(Area::new([30.0, 0.0, 20.0], 6.0, f32::INFINITY), Some(0.5));
    game.play(FRAMES);
    _ = (
        game.world.path(&travel, from, to),
        game.world.route(&travel, from, to),
        game.world.polygons(from, 100.0),
    );
    Ok(())
}

/// With an odd `which`, the changes are to a tile, and the level is made to take that.
pub fn level(which: u8, changes: &[Change]) -> Result<(), Error> {
    static LEVEL: OnceLock<Forgery> = OnceLock::new();
    let is_tile = which % 2 == 1;
    let mut file = changed(
        LEVEL.get_or_init(|| Forgery::of(&arena::levels()[0].to_bytes())),
        if is_tile { &[] } else { changes },
    );
    if is_tile {
        let mut tiles = file.chunks.iter_mut().filter(|chunk| chunk.0 == "tile");
        let (_, _, tile) = tiles.nth(usize::from(which / 2 % 4)).unwrap();
        let before = hash_bytes(tile, 0).to_le_bytes();
        *tile = changed(&Forgery::of(tile), changes).bytes();
        let after = hash_bytes(tile, 0).to_le_bytes();
        let (_, row_size, sheets) = file
            .chunks
            .iter_mut()
            .find(|chunk| chunk.0 == "sheets")
            .unwrap();
        sheets
            .chunks_mut(*row_size)
            .find(|sheet| sheet.starts_with(&before))
            .unwrap()[..8]
            .copy_from_slice(&after);
    }
    play_on(&Level::from_bytes(&file.bytes())?)
}

pub fn piece(changes: &[Change]) -> Result<(), Error> {
    static PIECE: OnceLock<Forgery> = OnceLock::new();
    let file = changed(
        PIECE.get_or_init(|| Forgery::of(&arena::parts(0.0).to_bytes())),
        changes,
    );
    play_on(&LevelBuilder::from_bytes(&file.bytes())?.build(&Host::default(), |_| {})?)
}

pub fn recording(changes: &[Change]) -> Result<(), Error> {
    static TAPE: OnceLock<Vec<u8>> = OnceLock::new();
    let tape = TAPE.get_or_init(|| {
        let mut game = game_after(3, 30);
        game.world.start_recording(0);
        (0..60).for_each(|nth| {
            _ = (
                game.meddle(),
                game.meddle(),
                (nth % 2 == 0).then(|| game.frame()),
            )
        });
        game.world.take_recording().to_vec()
    });
    let (opening, mut bodies) = forge::records(tape);
    for &(record, mut how) in changes {
        let record = record % bodies.len();
        // Most of the first record is content, a level and a save, which are forged by themselves.
        (how[2], how[3]) = if record == 0 {
            (0, 0)
        } else {
            (how[2], how[3])
        };
        forge::change(&mut bodies[record], 1, how);
    }
    let mut replay = Replay::open(forge::recording(opening, &bodies), &Host::default())?;
    while replay.step()? {}
    replay.world().validate().unwrap();
    Ok(())
}
