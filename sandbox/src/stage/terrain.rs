//! The terrain of a scenario that plays on an open field, a grid map or the generated world.

use populace::internal::GridMap;

use super::Overrides;
use crate::{Error, Scenario, Terrain, read};

/// The side of the largest level, in metres.
const MAX_EXTENT: f32 = 16_384.0;

/// The terrain that `scenario` and `overrides` ask for.
pub(super) fn of(scenario: &Scenario, overrides: &Overrides, seed: u64) -> Result<Terrain, Error> {
    let level = scenario.file.level.get_ref();
    if let Some(side) = level.field
        && overrides.level.is_none()
        && !level.generate
        && level.map.is_none()
        && level.rows.is_none()
    {
        return field(scenario, side.0);
    }
    let (map, name) = match (
        &overrides.level,
        level.generate,
        level.map.as_ref().or(level.file.as_ref()),
        &level.rows,
    ) {
        (Some(path), ..) => (GridMap::parse(&read(path)?)?, path.display().to_string()),
        (None, true, None, None) if overrides.cell_size.is_none() => {
            return Ok(Terrain::open_world(seed));
        }
        (None, true, None, None) => {
            return Err(Error::Request(
                "--cell-size needs a map: give --level too".into(),
            ));
        }
        (None, false, Some(path), None) => (
            GridMap::parse(&scenario.read_beside(path)?)?,
            path.get_ref().clone(),
        ),
        (None, false, None, Some(rows)) => {
            let written = scenario.source.text()[rows.span()].trim_matches(['\'', '"']);
            // Rows stay slices of the file, so that an error has their place.
            let rows = || {
                written
                    .lines()
                    .flat_map(|line| line.split("\\n"))
                    .map(str::trim)
                    .filter(|row| !row.is_empty())
            };
            (
                GridMap::from_rows(&scenario.source, rows().next().map_or(0, str::len), rows())?,
                scenario.source.name().into(),
            )
        }
        _ => {
            return Err(scenario
                .problem(
                    &scenario.file.level,
                    "give one of `generate = true`, `map`, `rows`, `field`, `blocks` and `file`",
                )
                .into());
        }
    };
    from_map(scenario, overrides, &map, &name, seed)
}

/// An open square of this `side`, with its lattice if it has one.
fn field(scenario: &Scenario, side: f32) -> Result<Terrain, Error> {
    let side = side.min(MAX_EXTENT);
    match scenario.file.level.get_ref().lattice {
        Some(step) if step.0 * 1000.0 < side || step.0 > side => Err(scenario
            .problem(
                &scenario.file.level,
                "a `lattice` has from 1 to 1,000 nodes along its side",
            )
            .into()),
        None if scenario.file.roads.len()
            + scenario.file.gates.len()
            + scenario.file.pieces.len()
            == 0 =>
        {
            let cause = "this `field` has nowhere to walk: give it a `lattice`, a road or a piece";
            Err(scenario.problem(&scenario.file.level, cause).into())
        }
        step => Ok(step.map_or_else(
            || Terrain::field(side),
            |step| Terrain::lattice(side, step.0),
        )),
    }
}

/// The terrain of `map`, repeated and scaled. Errors call it `name`.
fn from_map(
    scenario: &Scenario,
    overrides: &Overrides,
    map: &GridMap,
    name: &str,
    seed: u64,
) -> Result<Terrain, Error> {
    let level = scenario.file.level.get_ref();
    let map = level
        .repeat
        .map_or(Some(map.clone()), |times| map.repeated(times.get().into()));
    let map = map.ok_or_else(|| {
        scenario.problem(&scenario.file.level, "the map would have too many cells")
    })?;
    let cell = overrides
        .cell_size
        .or(level.cell_size.map(|size| size.0))
        .unwrap_or(4.0);
    let largest = MAX_EXTENT / map.size()[0].max(map.size()[1]) as f32;
    if map.open_cells().next().is_none() {
        return Err(Error::Request(format!("{name}: the map has no open cell")));
    } else if !(0.25..=largest).contains(&cell) {
        let range = format!("expected 0.25 to {largest}, so that the map fits in {MAX_EXTENT} m");
        return Err(Error::Request(format!(
            "{name}: the cell size {cell} is out of range: {range}"
        )));
    }
    let terrain = Terrain::from_map(&map, cell, level.navmesh, seed);
    Ok(if level.network == Some(false) {
        terrain.without_network()
    } else {
        terrain
    })
}
