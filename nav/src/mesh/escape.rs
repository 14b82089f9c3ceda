//! The shortest way out of a hazard. A straightened path knows no costs, so it would cut across the hazard toward its goal.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};
use populace_core::{flat, nearest_on_segment};

use super::{Navmesh, Passage, Portal, Spot};
use crate::Area;

/// The most polygons that a search for the way out comes to.
const MOST_STEPS: usize = 64;
/// A way out crosses the edge within this many metres of the nearest point. Any less would count as a narrow place.
const LEEWAY: f32 = 1.6;
/// A way out counts as this many metres longer if it leads through a place where its body has been held up.
const JAM: f32 = 20.0;

/// How a search has come to a polygon.
#[derive(Clone, Copy)]
struct Step {
    portal: Portal,
    /// Where it crosses that, and the metres to there.
    place: Vec2,
    metres: f32,
    parent: u8,
    is_closed: bool,
}

/// A way to the nearest edge of a hazard, by the walk.
pub struct Escape {
    /// Where it comes out.
    pub exit: Spot,
    /// How long it is.
    pub(super) metres: f32,
    steps: [Step; MOST_STEPS],
    last: usize,
}

impl Escape {
    /// The way out `from` a spot in a hazard that `passage` shuns. It takes no jump.
    pub fn find(mesh: &Navmesh, passage: &Passage<'_>, from: Spot) -> Option<Self> {
        if !mesh.is_in_hazard(passage, from) {
            return None;
        }
        let start = Step {
            portal: Portal {
                into: from.polygon,
                ..Portal::zeroed()
            },
            place: flat(from.point),
            metres: 0.0,
            parent: 0,
            is_closed: false,
        };
        let mut steps = [start; MOST_STEPS];
        let mut count = 1;
        loop {
            let open = (0..count).filter(|&nth| !steps[nth].is_closed);
            let last = open.min_by_key(|&nth| steps[nth].metres.to_bits())?;
            steps[last].is_closed = true;
            let step = steps[last];
            let spot = mesh.spot(step.portal.into, step.place);
            if !mesh.is_in_hazard(passage, spot) {
                return Some(Self {
                    exit: spot,
                    metres: step.metres,
                    steps,
                    last,
                });
            }
            mesh.neighbours(spot.polygon, |other, portal| {
                let [a, b] = portal.ends.map(flat);
                let place = nearest_on_segment(a, b, step.place);
                let [from, to] = [step.place, place].map(|it| Vec3::new(it.x, spot.point.y, it.y));
                let is_jammed =
                    passage.avoid.factor == Area::DETOUR && passage.avoid.meets(from, to);
                let metres = step.metres + step.place.distance(place) + JAM * f32::from(is_jammed);
                let known = steps[..count]
                    .iter()
                    .position(|step| step.portal.into == portal.into);
                let is_better = known.map_or(count < MOST_STEPS, |nth| metres < steps[nth].metres);
                if is_better && other.is_some_and(|other| passage.may_enter(other)) {
                    steps[known.unwrap_or(count)] = Step {
                        portal,
                        place,
                        metres,
                        parent: last as u8,
                        is_closed: false,
                    };
                    count += usize::from(known.is_none());
                }
            });
        }
    }

    /// Its portals, the last first. That one is narrowed to the stretch round the exit.
    pub(super) fn portals_backward(&self) -> impl Iterator<Item = Portal> {
        let parent = |&nth: &usize| Some(usize::from(self.steps[nth].parent));
        let earlier = std::iter::successors(parent(&self.last), parent).take_while(|&nth| nth != 0);
        let mut edge = self.steps[self.last].portal;
        let [a, b] = edge.ends;
        let width = flat(b - a).length().max(1e-6);
        // The gap keeps its width where the exit is by an end of the edge.
        let along = flat(self.exit.point - a).length();
        let middle = along.min(width - LEEWAY).max(LEEWAY);
        edge.ends = [-LEEWAY, LEEWAY].map(|by| a.lerp(b, ((middle + by) / width).clamp(0.0, 1.0)));
        std::iter::once(edge).chain(earlier.map(|nth| self.steps[nth].portal))
    }

    /// The unit vector that leads straight out over the edge.
    pub fn outward(&self) -> Vec2 {
        let [a, b] = self.steps[self.last].portal.ends.map(flat);
        -(b - a).perp().normalize_or_zero()
    }

    /// The place that lies up to some `metres` beyond the exit, straight out from the edge.
    pub fn beyond(&self, mesh: &Navmesh, passage: &Passage<'_>, metres: f32) -> Vec3 {
        let goal = flat(self.exit.point) + self.outward() * metres;
        mesh.trace(passage, self.exit, goal).end.point
    }
}
