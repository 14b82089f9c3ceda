//! The costly tests, for the best few positions only: sight from their firing points, and the real path to each.

use bumpalo::Bump;
use glam::Vec3;
use populace_core::CHOICES;
use populace_nav::mesh::{Finder, Passage, SHUNNED};
use populace_nav::{Area, Router, Search};
use populace_tactics::{Cover, Dropped, PositionQuery};

use super::QueryContext;
use super::sight_checks::line_of_sight;
use crate::Scene;

/// The height from which one fires, and at which one who runs is seen.
pub(super) const CHEST: Vec3 = Vec3::new(0.0, 1.45, 0.0);
/// Metres from one test of a path's exposure to the next.
const STRIDE: f32 = 3.0;

/// What the way between two places keeps away from: the `target`, if it would pass within twice its clearance. The walk takes the same
/// as the query did.
pub(crate) fn to_avoid(from: Vec3, to: Vec3, target: Option<(Vec3, f32)>) -> Area {
    let Some((centre, clearance)) = target else {
        return Area::default();
    };
    let ball = |share: f32| Area {
        centre,
        radius: share * clearance,
        factor: SHUNNED,
    };
    if ball(2.0).meets(from, to) && centre.distance(from) > clearance {
        ball(1.2)
    } else {
        Area::default()
    }
}

/// Scratch memory for any number of queries, which is made when it is first needed.
pub(super) struct Walks<'a> {
    scene: &'a Scene<'a>,
    arena: &'a Bump,
    search: Option<(u8, Search<'a>)>,
    finder: Option<Finder<'a>>,
}

impl QueryContext<'_> {
    /// The points off for the exposure of the path through these `corners`, or why that is refused.
    fn vet(
        &self,
        query: &PositionQuery,
        corners: impl Iterator<Item = Vec3>,
    ) -> Result<f32, Dropped> {
        let scene = self.fact_context.scene;
        let cache = &self.tables.cache;
        let [target, aim] = self.target;
        // One who is too near already must only not come nearer.
        let near = Area {
            centre: target,
            radius: query.clearance.0.min(0.8 * target.distance(self.from)),
            factor: 1.0,
        };
        let mut last = self.from;
        let mut exposed = 0.0;
        for corner in corners {
            if near.radius > 0.0 && near.meets(last, corner) {
                return Err(Dropped::PastTarget);
            }
            let length = last.distance(corner);
            let parts = (last.distance(corner) / STRIDE).ceil();
            if query.exposure_weight.0 > 0.0 {
                for part in 0..parts as usize {
                    exposed += f32::from(cache.sees(
                        scene,
                        last.lerp(corner, (part as f32 + 0.5) / parts) + CHEST,
                        aim,
                    )) * length
                        / parts;
                }
            }
            last = corner;
        }
        Ok(exposed * query.exposure_weight.0)
    }
}

impl<'a> Walks<'a> {
    pub(super) fn new(scene: &'a Scene<'a>, arena: &'a Bump) -> Self {
        Self {
            scene,
            arena,
            search: None,
            finder: None,
        }
    }

    /// For each of `covers`, what its path adds to its score, or why it is dropped.
    pub(super) fn test(
        &mut self,
        query_context: &QueryContext<'_>,
        query: &PositionQuery,
        covers: [Option<Cover>; CHOICES],
    ) -> [Result<f32, Dropped>; CHOICES] {
        let scene = self.scene;
        let setting = &self.scene.setting;
        let from = query_context.from;
        let sees = |cover: &Cover| {
            !query.must_see
                || match line_of_sight(cover, query_context.target) {
                    [from, to] if scene.scenery.knows(from, to) => {
                        query_context.tables.cache.sees(scene, from, to)
                    }
                    _ => query_context
                        .sight_checks
                        .and_then(|checks| checks.has_view(cover))
                        .unwrap_or(true),
                }
        };
        let places = covers.map(|cover| {
            cover
                .filter(sees)
                .map(|cover| cover.position)
                .ok_or(Dropped::NoSight)
        });
        if query_context.host_moves() {
            return places.map(|place| place.map(|_| 0.0));
        }
        let gates = setting.routing.gate_tolls(query_context.traveller);
        let passage = Passage {
            jumps: true,
            ..setting
                .routing
                .passage(&query_context.traveller, query_context.size, &gates)
        };
        let start = setting.mesh.nearest(&passage, from, 1.0);
        let is_on_mesh = |place: Vec3| {
            start.is_some() && setting.mesh.nearest_uncut(&passage, place, 1.0).is_some()
        };
        let score = |place: Vec3, walk: f32, exposure: f32| match walk <= query.longest_walk.0 {
            true => Ok(-(walk - place.distance(from)).max(0.0) * query.travel_weight.0 - exposure),
            false => Err(Dropped::NoRoute),
        };

        // Off the navmesh, one sweep of the network gives the costs of all.
        let nodes = places.map(|place| {
            place.ok().filter(|&place| !is_on_mesh(place)).map(|place| {
                setting
                    .routing
                    .nearest(query_context.traveller.profile, place)
            })
        });
        let mut costs = [None; CHOICES];
        if nodes.iter().any(Option::is_some) {
            self.search
                .take_if(|(profile, _)| *profile != query_context.traveller.profile);
            let new = || {
                (
                    query_context.traveller.profile,
                    setting.routing.search(
                        query_context.traveller.profile,
                        setting.simd,
                        usize::MAX,
                        self.arena,
                    ),
                )
            };
            let mut sweep = self
                .search
                .get_or_insert_with(new)
                .1
                .costs_from(query_context.node);
            costs = nodes.map(|node| Some(sweep.cost(node?)? as f32 / 100.0));
        }
        std::array::from_fn(|nth| {
            let place = places[nth]?;
            if let Some(node) = nodes[nth]
                && let Some((_, search)) = &mut self.search
            {
                let walk = costs[nth]
                    .filter(|&walk| walk <= query.longest_walk.0)
                    .ok_or(Dropped::NoRoute)?;
                let (cost, nodes) = search
                    .route(query_context.node, node)
                    .ok_or(Dropped::NoRoute)?;
                let routing = setting.routing;
                if !routing.is_priced()
                    && !routing.suits(&query_context.traveller, query_context.node, cost, nodes)
                {
                    return Err(Dropped::NoRoute);
                }
                let route = nodes
                    .iter()
                    .map(|&node| setting.network.positions()[node as usize]);
                let corners = route.chain([place]);
                let mut links = std::iter::once(from)
                    .chain(corners.clone())
                    .zip(corners.clone());
                if links.any(|(a, b)| setting.mesh.obstacles().enters_hazard(a, b, passage.shuns)) {
                    return Err(Dropped::Hazard);
                }
                return score(place, walk, query_context.vet(query, corners)?);
            }
            let avoid = to_avoid(
                from,
                place,
                Some((query_context.target[0], query.clearance.0)),
            );
            let (start, goal) = start
                .zip(setting.mesh.nearest(&passage, place, 0.7))
                .ok_or(Dropped::NoRoute)?;
            let finder = self.finder.get_or_insert_with(|| {
                Finder::new(setting.mesh, Router::MOST_POLYGONS, self.arena)
            });
            // The way out of a hazard is priced so as to be short, and no longer for that.
            let is_surcharged = avoid.factor > 0.0 || setting.mesh.is_in_hazard(&passage, start);
            let most = if is_surcharged {
                f32::INFINITY
            } else {
                query.longest_walk.0
            };
            let Some(path) = finder.path_within(&Passage { avoid, ..passage }, start, goal, most)
            else {
                return Err(if finder.has_met_hazard() {
                    Dropped::Hazard
                } else {
                    Dropped::NoRoute
                });
            };
            let exposure = query_context.vet(query, path.corners(start.point, goal.point))?;
            // Its polygons may touch what it shuns though it keeps well clear, so only its length counts then.
            let extra = if is_surcharged { path.extra } else { 0.0 };
            score(place, path.cost(start.point, goal.point) - extra, exposure)
        })
    }
}
