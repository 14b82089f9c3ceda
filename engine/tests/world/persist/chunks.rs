//! The names of a save's chunks are part of its format, and do not follow the names in the code.

use populace_core::{Archive, Format};

use crate::game::*;

#[test]
fn a_save_has_the_chunks_that_are_listed() {
    let (game, ..) = fight();
    let save = game.world.save(b"");
    let format = Format {
        name: "save",
        mark: *b"POP-SAVE",
        version: 1,
    };
    let chunks = Archive::open(&format, &save).unwrap().unpack().unwrap();
    let mut names: Vec<_> = chunks.into_iter().map(|(name, ..)| name + "\n").collect();
    names.dedup();

    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/world/persist/chunks.txt"
    );
    if std::env::var_os("POPULACE_BLESS").is_some() {
        std::fs::write(path, names.concat()).unwrap();
    }
    assert_eq!(
        names.concat(),
        std::fs::read_to_string(path).unwrap(),
        "docs/saves.md says which chunks may change. If these may, use POPULACE_BLESS=1"
    );
}
