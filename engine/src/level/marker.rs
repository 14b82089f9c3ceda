//! Turning markers into the parts of a level.

use glam::Vec3;
use populace_core::{Cuboid, Fault, Marker, MarkerKind};
use populace_tactics::Cover;

use super::join::{Joined, Placing};
use super::{Gate, NewStatic};

/// The floor that a door stands on is at least this many metres deep, and its ends lie `PORCH` beyond that.
const THRESHOLD: f32 = 0.7;
const PORCH: f32 = 0.45;

/// A copy of `marker` in our space.
pub(crate) fn placed(marker: &Marker, placing: &Placing) -> Result<Marker, String> {
    let mut ours = marker.clone();
    let text = |fault: Fault| fault.to_string();
    marker.fault().map_or(Ok(()), Err)?;
    (ours.position, ours.facing) = placing
        .placement(marker.position, marker.facing)
        .map_err(text)?;
    ours.points
        .iter_mut()
        .try_for_each(|point| {
            placing
                .position(*point)
                .map(|placed| *point = placed.into())
        })
        .map_err(text)?;
    ours.key = format!("{}{}", placing.prefix, marker.key);
    ours.size = marker.size.map(|side| placing.space.length_in(side));
    if ours.kind == MarkerKind::Door && ours.size.iter().any(|&side| side > WIDEST_DOOR) {
        return Err(format!(
            "the limit for each side of a door is {WIDEST_DOOR} m"
        ));
    }
    Ok(ours)
}

/// The most metres for a side of a door, whose corners are then within what a level allows.
const WIDEST_DOOR: f32 = populace_nav::Ways::WIDEST_DOOR / 2.0;

/// The box of a marker in our space.
pub(crate) fn cuboid(marker: &Marker) -> Cuboid {
    Cuboid {
        base: marker.position.into(),
        facing: marker.facing.into(),
        size: marker.size.into(),
    }
}

/// The floor that a door stands on, a little into the wall on each side.
pub(crate) fn threshold(door: &Marker) -> Cuboid {
    Cuboid {
        size: Vec3::new(
            door.size[0].max(THRESHOLD),
            door.size[1],
            door.size[2] + 0.3,
        ),
        ..cuboid(door)
    }
}

/// Where the gate of a door or a jump in our space begins and ends.
pub(crate) fn gate_ends(marker: &Marker) -> Option<[Vec3; 2]> {
    match marker.kind {
        MarkerKind::Door => Some([-1.0, 1.0].map(|side| {
            threshold(marker).point(side * (threshold(marker).size.x / 2.0 + PORCH), 0.0)
        })),
        MarkerKind::Jump => Some([marker.position, marker.points[0]].map(Vec3::from)),
        _ => None,
    }
}

impl Joined {
    /// Adds what a marker in our space stands for.
    pub(super) fn take_marker(&mut self, marker: Marker) {
        let Marker {
            key,
            kind,
            position,
            facing,
            points,
            ..
        } = &marker;
        let what = if marker.what.is_empty() {
            kind.name()
        } else {
            &marker.what
        };
        let object = NewStatic::new(key).label(what);
        match kind {
            MarkerKind::Station => self.statics.push(
                points
                    .iter()
                    .copied()
                    .fold(object.slot(*position, *facing), NewStatic::entry),
            ),
            MarkerKind::Patrol => {
                let onward = |(&from, &to): (&[f32; 3], &[f32; 3])| {
                    (
                        from,
                        populace_core::flat_direction(Vec3::from(to) - Vec3::from(from))
                            .map_or(*facing, Into::into),
                    )
                };
                self.statics.push(
                    populace_core::sides(points)
                        .map(onward)
                        .fold(object.circuit(), |object, (point, facing)| {
                            object.slot(point, facing)
                        }),
                );
            }
            MarkerKind::Door | MarkerKind::Jump => {
                let [from, to] = gate_ends(&marker).expect("it is a gate").map(Into::into);
                let gate = Gate {
                    one_way: marker.one_way,
                    ..Gate::new(key, what, from, to)
                };
                self.gates
                    .push((gate, (*kind == MarkerKind::Door).then(|| cuboid(&marker))));
            }
            MarkerKind::Cover => self
                .covers
                .push(Cover::plain((*position).into(), (*facing).into())),
            _ => self.markers.push(marker),
        }
    }
}
