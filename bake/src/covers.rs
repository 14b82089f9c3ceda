//! Finding the tactical positions of a tile: covers along the walls of its navmesh, and a grid in the open.

use glam::{Vec2, Vec3};
use populace_core::{NONE, flat, flat_direction, nearest_in_ring, sides};
use populace_nav::mesh::{Outline, Polygon, Tile, weave};
use populace_tactics::{Cover, CoverHeight, FiringPoints};

use crate::navmesh::Site;
use crate::tiles::Triangle;

/// Metres from one open position to the next, and the direction of their rows, which no street is likely to have.
const SPACING: f32 = 4.0;
const ROWS: Vec2 = Vec2::new(0.920_504_9, 0.390_731_13);
/// The heights at which a wall is probed. Those that decide its class are among them.
const LADDER: [f32; 8] = [0.3, 0.56, 0.75, 0.96, 1.12, 1.26, 1.5, 1.76];
/// Metres to each side that must be shielded.
const SHOULDER: f32 = 0.3;
/// Metres that an arm reaches round a cover.
const ARM: f32 = 0.7;
/// The most that is measured of a cover's depth.
const DEEPEST: f32 = 3.0;

/// The positions of a tile whose navmesh has these `outlines`.
pub(crate) fn generate(site: &Site<'_>, outlines: &[Outline]) -> Vec<Cover> {
    let smallest = outlines
        .iter()
        .filter(|outline| outline.size == 0)
        .cloned()
        .collect();
    let tile = &weave(&[(site.cell, smallest)], 1.0)[0];
    let mut covers = Vec::<Cover>::new();
    let reach = site.plan.sizes[0].radius + 0.75;
    for polygon in tile
        .polygons()
        .iter()
        .filter(|polygon| polygon.gate == NONE)
    {
        let corners: Vec<_> = tile.corners(polygon).collect();
        for (&(a, _), &(b, _)) in sides(&corners).filter(|((_, is_wall), _)| *is_wall) {
            let on_line = |line: Vec2| {
                ((flat(a) - line).abs().max((flat(b) - line).abs())).min_element() < 0.01
            };
            let (along, length) = flat(b - a).normalize_and_length();
            if site.area.into_iter().any(on_line) || length < 0.25 {
                continue;
            }
            let margin = Vec3::new(DEEPEST + reach, 2.5, DEEPEST + reach);
            let is_near = |triangle: &&Triangle| {
                triangle.bounds()[0].cmple(a.max(b) + margin).all()
                    && triangle.bounds()[1].cmpge(a.min(b) - margin).all()
            };
            let near = Near {
                triangles: site.triangles.iter().copied().filter(is_near).collect(),
                reach,
            };
            let count = length.round().max(1.0);
            for nth in 0..count as usize {
                // One at the end of a wall moves along until it is shielded.
                let at = |shift: f32| {
                    let place = flat(a)
                        + along * ((nth as f32 + 0.5) / count * length + shift).clamp(0.0, length)
                        + along.perp() * 0.06;
                    near.cover(
                        standing(tile, polygon, place),
                        Vec3::new(along.y, 0.0, -along.x),
                    )
                };
                let Some(first) = at(0.0) else { continue };
                let cover = [first]
                    .into_iter()
                    .chain([0.25, -0.25, 0.5, -0.5].into_iter().filter_map(at))
                    .find(|cover| !cover.player_only)
                    .unwrap_or(first);
                let is_same = |other: &Cover| {
                    other.position.distance_squared(cover.position) < 0.45
                        && other.facing.dot(cover.facing) > 0.7
                };
                match covers.iter_mut().rev().find(|other| is_same(other)) {
                    Some(other) if other.player_only => *other = cover,
                    Some(_) => {}
                    None => covers.push(cover),
                }
            }
        }
    }
    let open = open_ground(tile, &covers);
    [covers, open].concat()
}

/// The point of a polygon that is nearest to `place`.
fn standing(tile: &Tile, polygon: &Polygon, place: Vec2) -> Vec3 {
    let corners: Vec<_> = tile
        .corners(polygon)
        .map(|(corner, _)| flat(corner))
        .collect();
    let place = nearest_in_ring(sides(&corners).map(|(&a, &b)| (a, b)), place);
    Vec3::new(place.x, tile.height(polygon, place), place.y)
}

/// The points of one grid over the whole world that lie on the navmesh, and not by a cover.
fn open_ground(tile: &Tile, covers: &[Cover]) -> Vec<Cover> {
    let mut found = Vec::new();
    for polygon in tile
        .polygons()
        .iter()
        .filter(|polygon| polygon.gate == NONE)
    {
        let turned = || {
            tile.corners(polygon)
                .map(|(corner, _)| Vec2::new(ROWS.x, -ROWS.y).rotate(flat(corner)) / SPACING)
        };
        let low = turned().fold(Vec2::MAX, Vec2::min).ceil().as_ivec2();
        let high = turned().fold(Vec2::MIN, Vec2::max).floor().as_ivec2();
        for at in (low.y..=high.y).flat_map(|row| {
            (low.x..=high.x).map(move |column| Vec2::new(column as f32, row as f32))
        }) {
            let position = standing(tile, polygon, ROWS.rotate(at * SPACING));
            let is_taken = covers
                .iter()
                .chain(&found)
                .any(|other| other.position.distance_squared(position) < 0.5);
            found.extend(
                (flat(position) == ROWS.rotate(at * SPACING) && !is_taken).then_some(Cover {
                    position,
                    ..Cover::default()
                }),
            );
        }
    }
    found
}

/// The triangles near one stretch of wall.
struct Near<'a> {
    triangles: Vec<&'a Triangle>,
    /// How many metres from the navmesh a wall can be.
    reach: f32,
}

impl Near<'_> {
    /// Each triangle that lies within `length` of `from` along a unit vector, with how far that is. After Möller and
    /// Trumbore (1997).
    fn hits(&self, from: Vec3, along: Vec3, length: f32) -> impl Iterator<Item = (f32, &Triangle)> {
        let low = from.min(from + along * length);
        let high = from.max(from + along * length);
        self.triangles.iter().filter_map(move |&triangle| {
            let [a, b, c] = triangle.corners;
            let bounds = triangle.bounds();
            let overlaps = bounds[0].cmple(high).all() && bounds[1].cmpge(low).all();
            if !overlaps {
                return None;
            }
            let across = along.cross(c - a);
            let turned = (from - a).cross(b - a);
            let [u, v, distance] = [
                (from - a).dot(across),
                along.dot(turned),
                (c - a).dot(turned),
            ]
            .map(|part| part / (b - a).dot(across));
            (u >= -1e-4 && v >= -1e-4 && u + v <= 1.0001 && (0.0..=length).contains(&distance))
                .then_some((distance, triangle))
        })
    }

    fn stops_bullets(&self, from: Vec3, along: Vec3, length: f32) -> bool {
        self.hits(from, along, length)
            .any(|(_, triangle)| triangle.stops[1])
    }

    /// Whether there is a floor at about the height of `point`.
    fn has_floor(&self, point: Vec3) -> bool {
        self.hits(point + Vec3::Y * 0.6, Vec3::NEG_Y, 1.2)
            .any(|(_, triangle)| triangle.property.is_some())
    }

    /// The cover at `position`, if something steep and at least as high as a desk is near that, along `outward`.
    fn cover(&self, position: Vec3, outward: Vec3) -> Option<Cover> {
        let at = |height: f32| position + Vec3::Y * height;
        let (distance, wall) = self
            .hits(at(LADDER[1]), outward, self.reach)
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        let normal = wall.normal().normalize();
        let is_upright = normal.y.abs() < 0.6;
        if !is_upright {
            return None;
        }
        let normal = flat_direction(normal)?;
        let into_wall = normal * normal.dot(outward).signum();
        let facing = if into_wall.dot(outward) > 0.6 {
            into_wall
        } else {
            outward
        };
        let near = distance + 0.35;
        let right = facing.cross(Vec3::Y);

        let rungs = 1 + LADDER[1..]
            .iter()
            .take_while(|&&height| self.hits(at(height), facing, near).next().is_some())
            .count();
        let (height, is_low) = CoverHeight::of(LADDER[rungs.max(2) - 1]);
        let is_shielded = |aside: f32| {
            LADDER[..rungs.min(4)]
                .iter()
                .all(|&height| self.stops_bullets(at(height) + right * aside, facing, near + 0.2))
        };
        let behind = self
            .hits(at(LADDER[1]), facing, near + DEEPEST)
            .map(|(other, _)| other - distance)
            .filter(|&depth| depth > 0.03);
        let depth = behind.fold(DEEPEST, f32::min);

        let is_clear = |from: Vec3, length: f32| !self.stops_bullets(from, facing, length);
        let shoulder = at(if height == CoverHeight::High {
            1.4
        } else {
            LADDER[rungs - 1].min(1.0)
        });
        let round = |side: f32, metres: f32, length: f32| {
            self.hits(shoulder, right * side, metres + 0.1)
                .next()
                .is_none()
                && is_clear(shoulder + right * side * metres, length)
        };
        let aims = |side: f32| {
            round(side, Cover::STEP_OUT, near + 2.0)
                && self.has_floor(position + right * side * Cover::STEP_OUT)
        };
        let over = |length: f32| is_low && is_clear(at(1.45), length);
        let points = [
            aims(-1.0),
            over(near + 2.0),
            aims(1.0),
            round(-1.0, ARM, near + 0.5),
            over(near + 0.5),
            round(1.0, ARM, near + 0.5),
        ];
        let fires = FiringPoints(
            points
                .iter()
                .rev()
                .fold(0, |all, &has| all << 1 | u32::from(has)),
        );
        Some(Cover {
            position,
            facing,
            height,
            depth,
            fires,
            player_only: ![0.0, -SHOULDER, SHOULDER].into_iter().all(is_shielded),
        })
    }
}
