//! Adding pieces to the level and removing them, in the middle of a run.

use populace::internal::Spanned;
use populace::{Host, LevelBuilder, PreparedLevel, World};

use super::frame;
use crate::scenario::{Deed, PieceEntry};
use crate::stage::fixtures;
use crate::{Error, Stage};

pub(super) fn piece<'a>(stage: &'a Stage, name: &Spanned<String>) -> Option<&'a PieceEntry> {
    stage
        .scenario
        .file
        .pieces
        .iter()
        .find(|piece| piece.name == *name.get_ref())
}

/// Gives `world` the level as it is once all that is due before frame `end` has been done, if any of that is about pieces.
pub(crate) fn swap_pieces(stage: &Stage, world: &mut World, end: u64) -> Result<(), Error> {
    let scenario = &stage.scenario;
    let terrain = &stage.terrain;
    let mut parts = None;
    let mut entries: Vec<_> = scenario
        .file
        .script
        .iter()
        .map(Spanned::get_ref)
        .filter(|entry| frame(entry.at.0) < end)
        .collect();
    entries.sort_by_key(|entry| frame(entry.at.0));
    for entry in entries {
        let (Deed::AddPiece(name) | Deed::RemovePiece(name)) = &entry.deed else {
            continue;
        };
        let parts = parts.get_or_insert_with(|| stage.parts.clone());
        parts.remove_piece(name.get_ref());
        if matches!(entry.deed, Deed::AddPiece(_))
            && let Some(entry) = piece(stage, name)
        {
            let mut piece = LevelBuilder::new();
            fixtures::add_ways(
                scenario,
                Some(terrain),
                &mut piece,
                &entry.roads,
                &entry.gates,
            )?;
            for object in &entry.statics {
                piece.add_static(fixtures::static_object(scenario, terrain, object)?);
            }
            parts.set_piece(name.get_ref(), piece);
        }
    }
    if let Some(parts) = parts {
        let host = Host::default();
        world.swap_level(PreparedLevel::new(
            &host,
            &parts.build(&host, |_| {})?,
            world.content(),
        )?)?;
    }
    Ok(())
}
