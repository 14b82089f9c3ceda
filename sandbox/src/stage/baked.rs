//! The level of a scenario that plays on blocks, a mesh or a baked file.

use std::path::Path;

use populace::{Bake, Geometry, Host, Import, Level};

use super::{Overrides, fixtures};
use crate::scenario::DoorEntry;
use crate::{Error, Scenario};

fn ending(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase()
}

fn is_mesh(path: &Path) -> bool {
    ["obj", "gltf", "glb"].contains(&ending(path).as_str())
}

/// The level that is played, if that comes from a file which is no `.map`. A mesh is baked with the defaults.
pub(super) fn level(
    scenario: &Scenario,
    overrides: &Overrides,
    host: &Host,
    progress: impl FnMut(f32),
) -> Result<Option<Level>, Error> {
    let file = &scenario.file;
    let own = scenario.file.level.get_ref();

    own.file
        .as_ref()
        .map(|path| scenario.beside(path))
        .transpose()?;
    let path = overrides.level.clone().or(own
        .file
        .as_ref()
        .map(|path| scenario.folder.join(path.get_ref())));
    let has_blocks = overrides.level.is_none() && !own.blocks.is_empty();
    let path = path.filter(|path| ending(path) != "map");
    if path.is_none() && !has_blocks {
        let refusal = |door: &DoorEntry| {
            scenario
                .problem(
                    &door.key,
                    "a door needs a level of blocks or a mesh: use a gate",
                )
                .into()
        };
        return file
            .doors
            .first()
            .map_or(Ok(None), |door| Err(refusal(door)));
    }
    let has_other = overrides.level.is_none()
        && (own.generate
            || own.map.is_some()
            || own.rows.is_some()
            || own.field.is_some()
            || (has_blocks && own.file.is_some()));
    let is_baked_here = path.as_deref().is_none_or(is_mesh);
    let has_parts = file.roads.len() + file.gates.len() + file.doors.len() + file.covers.len() > 0;
    if has_other || !file.pieces.is_empty() {
        return Err(scenario
            .problem(
                &file.level,
                "a baked level takes no other level, and no piece",
            )
            .into());
    } else if has_parts && !is_baked_here {
        let cause = "a level that is baked already takes no road, gate, door or cover: give its mesh, or bake it with those";
        return Err(scenario.problem(&file.level, cause).into());
    } else if overrides.cell_size.is_some() {
        return Err(Error::Request("--cell-size needs a map".into()));
    }
    let bake = |mut geometry: Geometry| {
        geometry.markers.extend(fixtures::doors(scenario)?);
        let mut builder = Bake::default().run(host, &geometry, progress)?;
        fixtures::add_all(scenario, None, &mut builder)?;
        Ok(Some(builder.build(host, |_| {})?))
    };
    let Some(path) = path else {
        return bake(scenario.blocks()?);
    };
    if is_baked_here {
        return bake(Import::default().read(&path)?);
    }
    let bytes =
        std::fs::read(&path).map_err(|error| Error::File(path.display().to_string(), error))?;
    Level::from_bytes(&bytes)
        .map(Some)
        .map_err(|error| Error::Request(format!("{}: {error}", path.display())))
}
