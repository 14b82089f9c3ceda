//! Files that people write, with slips in them: each is refused, or else it loads and is played.

use std::ops::Range;

use fastrand::Rng;
use populace::*;

use crate::game::Game;
use crate::{arena, forged};

const NUMBERS: [&str; 18] = [
    "0",
    "0",
    "1",
    "2",
    "-1",
    "0.001",
    "1e-30",
    "33",
    "255",
    "256",
    "360",
    "1000",
    "65535",
    "1e9",
    "4294967295",
    "3e38",
    "inf",
    "nan",
];

/// Where each run of characters that `belong` is, if its first one `begins`.
fn runs(text: &str, belong: fn(char) -> bool, begins: fn(char) -> bool) -> Vec<Range<usize>> {
    let start = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    text.split(|c| !belong(c))
        .filter(|part| part.starts_with(begins))
        .map(|it| start(it)..start(it) + it.len())
        .collect()
}

/// `text` with an odd number for one of its own, or with one word or line in the place of another, or gone.
pub fn misedit(text: &str, seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut edited = text.to_owned();
    let kind = random.u8(..6);
    let is_word = |c: char| c.is_alphanumeric() || "_.".contains(c);
    let all = match kind {
        0..3 => runs(text, is_word, char::is_numeric),
        3 => runs(text, is_word, char::is_alphabetic),
        _ => runs(text, |c| c != '\n', |_| true),
    };
    if let [Some(place), Some(other)] = [(); 2].map(|()| random.choice(&all).cloned()) {
        let new = match kind {
            0..3 => random.choice(NUMBERS).unwrap(),
            3 | 4 => &text[other],
            _ => "",
        };
        edited.replace_range(place, new);
    }
    edited
}

/// The file is laid over the stock content.
pub fn content(file: &[u8]) -> Result<(), Error> {
    let source = Source::decode("file.toml", file)?;
    let is_toml = source.text().parse::<toml::Table>().is_ok();
    let sources = [
        if is_toml {
            arena::sources("")
        } else {
            Vec::new()
        },
        vec![source],
    ]
    .concat();
    let content = Content::parse(&sources)?;
    let mut game = Game::new(
        &Host::default(),
        &arena::levels()[0],
        &content,
        file.len() as u64,
    )?;
    game.is_patched = false;
    for _ in 0..8 {
        game.play(15);
        _ = game.meddle();
        game.world.validate().unwrap();
    }
    assert!(game.world.load(&game.world.save(b"")).unwrap().exact);
    Ok(())
}

/// An OBJ, glTF or GLB file, a map, or markers in TOML, as its first bytes suggest.
pub fn mesh(file: &[u8]) -> Result<(), Error> {
    let import = |name, file| {
        Import::default().parse(name, file, &|_| Err(std::io::ErrorKind::NotFound.into()))
    };
    let geometry = match file {
        [b'{', ..] | [b'g', b'l', ..] => import("file.gltf", file)?,
        [b't', ..] => import("file.map", file)?,
        [b'[', ..] => {
            let mut floor = import(
                "floor.obj",
                b"v 0 0 0\nv 0 0 20\nv 20 0 20\nv 20 0 0\nf 1 2 3 4",
            )?;
            Import::add_markers(&mut floor, &Source::decode("file.toml", file)?)?;
            floor
        }
        _ => import("file.obj", file)?,
    };
    // A large mesh rightly takes long.
    let mut vertices = geometry
        .meshes
        .iter()
        .flat_map(|mesh| mesh.vertices.as_flattened());
    if vertices.any(|axis| (70.0..=16_384.0).contains(&axis.abs())) {
        return Ok(());
    }
    let mut bake = Bake::default();
    bake.voxel = Some(0.4);
    let level = bake
        .run(&Host::default(), &geometry, |_| {})?
        .build(&Host::default(), |_| {})?;
    forged::play_on(&Level::from_bytes(&level.to_bytes()).unwrap())
}
