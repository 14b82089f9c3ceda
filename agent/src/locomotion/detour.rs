//! Going round a hazard that lies inside the polygons of a path, which no price on those polygons can avoid.

use glam::Vec3;
use populace_core::{Cuboid, flat};
use populace_nav::mesh::Passage;

use crate::Scene;
use crate::tactical::volume::{Sort, Volume, Volumes};

/// A detour turns this many metres from a hazard's sides, and keeps at least a third of that from it.
const BERTH: f32 = 1.2;

impl Volumes {
    /// Where one of this `sort` heads first so as to get from one place to another round the hazard between them, and how much
    /// longer that is. The way is by one corner of that hazard or two, and straight over the navmesh from each to the next.
    pub(crate) fn detour(
        &self,
        scene: &Scene<'_>,
        sort: Sort,
        passage: &Passage<'_>,
        from: Vec3,
        to: Vec3,
    ) -> Option<(Vec3, f32)> {
        let mesh = scene.setting.mesh;
        let hazards = self.hazards(scene.definitions, sort);
        let widened = |hazard: &Volume, by: f32| Volume {
            cuboid: Cuboid {
                size: hazard.cuboid.size + Vec3::new(2.0 * by, 0.0, 2.0 * by),
                ..hazard.cuboid
            },
            ..*hazard
        };
        let is_barred = |hazard: &Volume, from: Vec3, to: Vec3| {
            let wide = widened(hazard, BERTH / 3.0);
            hazard.is_entered(from, to) || (wide.distance(to) > 0.0 && wide.is_entered(from, to))
        };
        let in_the_way = hazards.clone().filter(|hazard| is_barred(hazard, from, to));
        let first = in_the_way.min_by_key(|hazard| hazard.distance(from).to_bits())?;
        let Cuboid { base, facing, size } = widened(first, BERTH).cuboid;
        let corners =
            [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]].map(|[along, across]| {
                base + (facing * along * size.x + facing.cross(Vec3::Y) * across * size.z) / 2.0
            });
        let start = mesh.nearest(passage, from, 1.0)?;
        let mut best = None::<(Vec3, f32)>;
        for (nth, turn) in (0..4).flat_map(|nth| [0, 1, 3].map(|turn| (nth, turn))) {
            let points = [corners[nth], corners[(nth + turn) % 4], to];
            let mut here = start;
            let mut length = 0.0;
            let is_walkable = points.into_iter().enumerate().all(|(leg, point)| {
                let trace = mesh.trace(passage, here, flat(point));
                // The last leg may lead into the next hazard, which gets a detour of its own.
                let mut others = hazards
                    .clone()
                    .filter(|hazard| leg < 2 || hazard.id == first.id);
                let is_clear = trace.is_clear
                    && !others.any(|hazard| is_barred(hazard, here.point, trace.end.point));
                length += here.point.distance(trace.end.point);
                here = trace.end;
                is_clear
            });
            let extra = length - from.distance(to);
            if is_walkable
                && (here.point.y - to.y).abs() < 1.5
                && best.is_none_or(|(_, least)| extra < least)
            {
                best = Some((corners[nth], extra));
            }
        }
        best
    }
}
