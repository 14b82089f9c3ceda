//! Seeing that what a designer has placed can be got to.

use glam::Vec3;
use populace_core::{MarkerKind, flat};
use populace_nav::mesh::Passage;

use super::floors::Floors;
use super::join::Joined;
use crate::Host;

/// A slot is entered from up to this many metres away, but not from an island of under `ROOM` square metres.
const REACH: f32 = 3.0;
const ROOM: f32 = 8.0;

impl Floors {
    /// Gives an entry point to each slot that has none, and that lies in or on its furniture. It warns of what is out of
    /// reach, unless that lies beyond the navmesh in a level that `has_links` of its own.
    pub(super) fn give_access(&mut self, joined: &mut Joined, has_links: bool, host: &Host) {
        if self.is_empty() {
            return;
        }
        let mesh = &self.mesh;
        let areas = self.areas();
        let mut anchors = Vec::new();
        let room = areas
            .values()
            .fold(0.0, |most: f32, &area| most.max(area))
            .min(ROOM);
        let floor =
            |point: Vec3| mesh.nearest_with_node(point, REACH, |island| areas[&island] >= room);
        let warn = |text: String| host.warn(&text);
        let out_of_reach = |key: &str, point: Vec3| {
            if !has_links || self.is_over_geometry(point) {
                warn(format!(
                    "`{key}` at {:.1} is more than {REACH} m from the navmesh",
                    Vec3::from(host.space.position_out(point.into()))
                ));
            }
        };
        for object in &mut joined.statics {
            for slot in 0..object.slots.len() {
                let given = object
                    .entries
                    .iter()
                    .find(|entry| entry.0 as usize == slot + 1)
                    .map(|entry| entry.1);
                let point = Vec3::from(given.unwrap_or(object.slots[slot].0));
                let Some(near) = floor(point).map(|spot| spot.point) else {
                    out_of_reach(&object.key, point);
                    continue;
                };
                anchors.push(near);
                if given.is_none()
                    && !object.circuit
                    && flat(near - point).length() > 0.1
                    && self.is_over_geometry(point)
                {
                    object.entries.push((slot as u32 + 1, near.into()));
                }
            }
            object.entries.sort_by_key(|entry| entry.0);
        }
        let spawners = joined
            .markers
            .iter()
            .filter(|marker| marker.kind == MarkerKind::Spawner);
        spawners
            .filter(|marker| floor(marker.position.into()).is_none())
            .for_each(|marker| out_of_reach(&marker.key, marker.position.into()));
        for door in joined
            .ways
            .gates
            .iter()
            .filter(|gate| gate.doorway.is_some())
        {
            let ends = door
                .ends
                .map(|end| mesh.nearest(&Passage::free(0), joined.nodes[end as usize], 0.1));
            if let [Some(from), Some(to)] = ends
                && !mesh.is_straight(&Passage::free(0), from, to)
            {
                warn(format!(
                    "door `{}`: its middle cannot be walked through: it is too narrow, or something solid is there",
                    door.key
                ));
            }
        }
        self.anchors.extend(anchors);
    }
}
