//! What a scenario builds into its level: roads, gates, doors, volumes, covers and static objects.

use populace::internal::Spanned;
use populace::{Direction, Gate, LevelBuilder, Marker, MarkerKind, NewStatic, Way};

use crate::scenario::{DoorEntry, GateEntry, Pair, RoadEntry, StaticEntry};
use crate::{Error, Scenario, Terrain};

/// The height and the thickness of a door, in metres.
const DOOR: [f32; 2] = [2.2, 0.2];

/// Adds the roads, gates, volumes and covers that the scenario lists.
pub(super) fn add_all(
    scenario: &Scenario,
    terrain: Option<&Terrain>,
    level: &mut LevelBuilder,
) -> Result<(), Error> {
    add_ways(
        scenario,
        terrain,
        level,
        &scenario.file.roads,
        &scenario.file.gates,
    )?;
    for entry in &scenario.file.volumes {
        let mut marker = Marker::new(
            &entry.key,
            MarkerKind::Volume,
            entry.kind.get_ref(),
            entry.at.point().into(),
        );
        marker.size = entry.size.map(|side| side.0);
        level.add_marker(marker);
    }
    for cover in &scenario.file.covers {
        level.add_cover(
            on_terrain(scenario, terrain, &cover.at)?,
            scenario.facing(Some(&cover.facing))?,
        );
    }
    Ok(())
}

/// Adds roads and gates.
pub(crate) fn add_ways(
    scenario: &Scenario,
    terrain: Option<&Terrain>,
    level: &mut LevelBuilder,
    roads: &[RoadEntry],
    gates: &[GateEntry],
) -> Result<(), Error> {
    let place = |point| on_terrain(scenario, terrain, point);
    for RoadEntry {
        points,
        properties,
        width,
        one_way,
    } in roads
    {
        if points.get_ref().len() < 2 {
            return Err(scenario.problem(points, "a road needs two points").into());
        }
        let properties: Vec<_> = properties.iter().map(String::as_str).collect();
        let way = if *one_way {
            Way::default().lane(&properties, 0.0, width.0, Direction::Forward)
        } else {
            Way::new(&properties, width.0)
        };
        level.add_road(
            &points
                .get_ref()
                .iter()
                .map(place)
                .collect::<Result<Vec<_>, _>>()?,
            &way,
        );
    }
    for entry in gates {
        let mut gate = Gate::new(
            &entry.key,
            &entry.kind,
            place(&entry.from)?,
            place(&entry.to)?,
        );
        gate.panels[0] = entry.panel.as_ref().map(place).transpose()?;
        gate.state = entry.state.unwrap_or(gate.state);
        gate.one_way = entry.one_way;
        level.add_gate(gate);
    }
    Ok(())
}

/// A place of the scenario, put on the ground if there is a `terrain` yet.
fn on_terrain(
    scenario: &Scenario,
    terrain: Option<&Terrain>,
    place: &Spanned<Pair>,
) -> Result<[f32; 3], Error> {
    Ok(terrain
        .map_or(Ok(place.get_ref().point()), |terrain| {
            scenario.open_place(terrain, place)
        })?
        .into())
}

/// The doors that the scenario lists.
pub(super) fn doors(scenario: &Scenario) -> Result<Vec<Marker>, Error> {
    let door = |entry: &DoorEntry| {
        let mut marker = Marker::new(
            entry.key.get_ref(),
            MarkerKind::Door,
            &entry.kind,
            entry.at.point().into(),
        );
        marker.facing = scenario.facing(entry.facing.as_ref())?;
        marker.size = [DOOR[1], DOOR[0], entry.width.0];
        Ok(marker)
    };
    scenario.file.doors.iter().map(door).collect()
}

/// The static objects that the scenario lists.
pub(super) fn statics(scenario: &Scenario, terrain: &Terrain) -> Result<Vec<NewStatic>, Error> {
    let mut keys = std::collections::BTreeSet::new();
    let object = |entry: &StaticEntry| match keys.insert(entry.key.get_ref().clone()) {
        true => static_object(scenario, terrain, entry),
        false => Err(scenario
            .problem(&entry.key, "another static object has this key")
            .into()),
    };
    scenario.file.statics.iter().map(object).collect()
}

pub(crate) fn static_object(
    scenario: &Scenario,
    terrain: &Terrain,
    entry: &StaticEntry,
) -> Result<NewStatic, Error> {
    let mut object = entry
        .labels
        .iter()
        .fold(NewStatic::new(entry.key.get_ref()), NewStatic::label);
    for slot in &entry.slots {
        object = object.slot(
            scenario.station_place(terrain, slot)?.into(),
            scenario.facing(entry.facing.as_ref())?,
        );
        for point in &entry.entries {
            object = object.entry(scenario.open_place(terrain, point)?.into());
        }
    }
    Ok(if entry.circuit {
        object.circuit()
    } else {
        object
    })
}
