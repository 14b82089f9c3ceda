//! Where a goal lies: on the floor, beside it or off it, and by which node.
//!
//! All of this reads only what is always in memory, so the answer is the same in every presence.

use glam::{Mat2, Vec2, Vec3};
use populace_core::lanes::prefetch;
use populace_core::{NONE, Random, flat, tile_of};

use crate::mesh::PlotPoint;
use crate::{Network, Routing};

/// A goal may lie this many metres from its node, whatever is between them.
pub(crate) const LAST_STRETCH: f32 = 25.0;
/// A goal within this many metres of the navmesh stands for the nearest point of that.
pub(crate) const BESIDE_FLOOR: f32 = 1.5;
/// A slot may lie this many metres from the navmesh, in its furniture.
pub(crate) const FURNITURE: f32 = 3.0;
/// The outline of a plot is right to within this many metres.
const ROUNDING: f32 = 0.15;
/// Where there is no navmesh, the ground may be this many metres above or below a link, and `SLOPE` more for each metre
/// to its side.
const HEADROOM: f32 = 2.0;
const SLOPE: f32 = 0.5;
/// A point within this many metres of a link lies on it.
const ON_LINK: f32 = 1.5;
/// A link that leaves the navmesh makes this many metres to each side of it passable.
const WIDEST_LANE: f32 = 5.0;
/// The nearest floor to a goal is looked for this many metres round it, or round the nearest node if that is farther off.
const SEARCH_RADIUS: f32 = 64.0;
/// A spot for a point beyond a plot lies between these shares of the way from the plot's node to its edge.
const TOWARD_EDGE: [f32; 2] = [0.3, 0.9];

/// The point of some links that is nearest to another point.
#[derive(Clone, Copy)]
pub(crate) struct LinkPoint {
    pub(crate) point: Vec3,
    /// The nearer end of that link.
    pub(crate) node: u32,
}

impl Network {
    /// The point nearest to `point` on the links that leave `nodes`, of those that `accept` takes.
    fn nearest_on_links(
        &self,
        nodes: impl Iterator<Item = u32>,
        point: Vec3,
        accept: impl Fn(usize) -> bool,
    ) -> Option<LinkPoint> {
        let links = nodes.flat_map(|node| self.links().leaving(node).map(move |link| (node, link)));
        let on_link = |(from, link): (u32, usize)| {
            let to = self.links().target(link);
            let start = self.positions()[from as usize];
            let way = self.positions()[to as usize] - start;
            let share = ((point - start).dot(way) / way.length_squared().max(1e-6)).clamp(0.0, 1.0);
            LinkPoint {
                point: start + way * share,
                node: if share <= 0.5 { from } else { to },
            }
        };
        links
            .filter(|&(_, link)| accept(link))
            .map(on_link)
            .min_by_key(|it| it.point.distance_squared(point).to_bits())
    }

    /// The same of all links near `point`, whose nearest node with such a link is `node`.
    pub(crate) fn nearest_link(
        &self,
        node: u32,
        point: Vec3,
        accept: impl Fn(usize) -> bool + Copy,
    ) -> Option<LinkPoint> {
        let own = self.nearest_on_links(std::iter::once(node), point, accept)?;
        let distance = own.point.distance(point);
        if distance <= ON_LINK || distance > 2.0 * LAST_STRETCH {
            return Some(LinkPoint { node, ..own });
        }
        let other = self.nearest_on_links(
            self.around(point, distance + LAST_STRETCH / 2.0),
            point,
            accept,
        )?;
        Some(if other.point.distance(point) + ON_LINK < distance {
            other
        } else {
            LinkPoint { node, ..own }
        })
    }

    /// The node from which a slot or an entry point at `point` is approached. Off the navmesh, that is the nearer end of the
    /// nearest link, since the nearest node may belong to another road.
    pub fn node_of_slot(&self, point: Vec3) -> Option<u32> {
        let node = self.nearest(point)?;
        if self.positions()[node as usize].distance(point) <= ON_LINK || self.is_on_mesh(point) {
            return Some(node);
        }
        let is_plain =
            |link: usize| self.ways().classes[usize::from(self.links().class[link])].gate == NONE;
        Some(
            self.nearest_link(node, point, is_plain)
                .map_or(node, |near| near.node),
        )
    }

    /// The point of the floor from which a slot at `point` is entered, if that lies deep in its furniture.
    pub fn entry_of_slot(&self, point: Vec3) -> Option<Vec3> {
        let near = self
            .plots()
            .nearest(self.atlas(), point, FURNITURE, |_| true)?;
        (near.distance >= BESIDE_FLOOR && self.is_off_floor(point, near.node))
            .then(|| self.on_plot(&near, point))
    }

    /// The floor at a point of a plot. A plot knows only how low and how high that may be, so on a slope the height comes from
    /// `goal` if that lies over the plot, and otherwise from the links of its node.
    pub(crate) fn on_plot(&self, near: &PlotPoint, goal: Vec3) -> Vec3 {
        let middle = self.positions()[near.node as usize];
        let [lowest, highest] = near.heights;
        let height = if near.is_level {
            middle.y
        } else if near.place.distance(flat(goal)) <= ROUNDING
            && (lowest..=highest).contains(&goal.y)
        {
            goal.y
        } else {
            (middle.y + self.slope_at(near.node).dot(near.place - flat(middle)))
                .max(lowest)
                .min(highest)
        };
        Vec3::new(near.place.x, height, near.place.y)
    }

    /// The rise for each metre along X and Z that fits the links of `node` best.
    fn slope_at(&self, node: u32) -> Vec2 {
        // The small start makes the slope zero across links that are all in line.
        let mut spread = Mat2::IDENTITY * 0.01;
        let mut rise = Vec2::ZERO;
        for link in self.links().leaving(node) {
            let way = self.positions()[self.links().target(link) as usize]
                - self.positions()[node as usize];
            spread += Mat2::from_cols(flat(way) * way.x, flat(way) * way.z);
            rise += flat(way) * way.y;
        }
        if spread.determinant() > 0.0 {
            spread.inverse() * rise
        } else {
            Vec2::ZERO
        }
    }

    /// Whether `point`, which lies by `node` and not by the navmesh, is in the air, in a wall or beyond an edge.
    fn is_off_floor(&self, point: Vec3, node: u32) -> bool {
        let distance_to_links = |node: u32| {
            let nearest = self.nearest_on_links(std::iter::once(node), point, |_| true);
            point - nearest.map_or(self.positions()[node as usize], |near| near.point)
        };
        if self.is_mesh_node(node) {
            let sheet = self
                .atlas()
                .find(tile_of(flat(point)))
                .map(|tile| self.atlas().sheets()[tile].seen);
            let is_baked = sheet
                .is_some_and(|[low, high]| flat(point).clamp(low.min(high), high) == flat(point));
            let leads_there = |other: u32| {
                self.positions()[other as usize].distance(point) <= LAST_STRETCH
                    && !self.is_mesh_node(other)
                    && (!is_baked || distance_to_links(other).length() <= WIDEST_LANE)
            };
            return !self.around(point, LAST_STRETCH).any(leads_there);
        }
        (point.y - self.positions()[node as usize].y).abs() > HEADROOM && {
            let offset = distance_to_links(node);
            offset.y.abs() > HEADROOM + SLOPE * flat(offset).length()
        }
    }

    /// Whether `point` lies within the outline of the plot that `node` stands for, and not merely by it.
    pub(crate) fn is_inside_plot(&self, node: u32, point: Vec3) -> bool {
        self.plots()
            .nearest_in(self.atlas(), point, ROUNDING, flat(point), 0.0, |other| {
                other == node
            })
            .is_some()
    }

    /// Prefetches what tells whether `point`, which lies by `node`, is on the floor.
    #[inline]
    pub fn prefetch_place(&self, point: Vec3, node: u32) {
        prefetch(self.positions(), node as usize);
        if let Some(tile) = self.atlas().find(tile_of(flat(point))) {
            self.plots().prefetch_tile(tile);
        }
    }

    /// Whether anyone can stand at or beside `point`.
    pub fn is_by_floor(&self, point: Vec3) -> bool {
        self.is_on_mesh(point)
            || self
                .nearest(point)
                .is_some_and(|node| !self.is_off_floor(point, node))
    }

    /// The point nearest to `goal` of the plot that `node` stands for, or else that node.
    pub(crate) fn floor_by(&self, node: u32, goal: Vec3) -> Vec3 {
        let position = self.positions()[node as usize];
        let near =
            self.plots()
                .nearest_in(self.atlas(), goal, f32::MAX, flat(position), 0.0, |other| {
                    other == node
                });
        near.map_or(position, |near| self.on_plot(&near, goal))
    }

    /// A place on the plot that `node` stands for, if it has one: at `point`, or else at random on the side toward that.
    pub(crate) fn spot_on_plot(&self, node: u32, point: Vec3, random: &mut Random) -> Option<Vec3> {
        let middle = self.positions()[node as usize];
        let nearest = |point: Vec3| {
            self.plots()
                .nearest_in(self.atlas(), point, f32::MAX, flat(middle), 0.0, |other| {
                    other == node
                })
        };
        let near = nearest(point)?;
        // The outline is rough, so the spot keeps a little inside it.
        let share = if near.place == flat(point) {
            1.0 - ROUNDING / near.place.distance(flat(middle)).max(ROUNDING)
        } else {
            random.between(TOWARD_EDGE[0], TOWARD_EDGE[1])
        };
        let spot = middle.lerp(self.on_plot(&near, point), share);
        Some(self.on_plot(&nearest(spot)?, spot))
    }

    /// The point nearest to `goal` of the floor whose nodes `accept` takes, with the node that it lies by. Where there is no
    /// navmesh, the floor is the nodes.
    pub(crate) fn nearest_floor(
        &self,
        goal: Vec3,
        accept: impl Fn(u32) -> bool,
    ) -> Option<(u32, Vec3)> {
        let node = self.nearest_where(goal, &accept)?;
        let position = self.positions()[node as usize];
        let distance = position.distance(goal);
        let centre = if distance <= SEARCH_RADIUS {
            goal
        } else {
            position
        };
        let radius = distance.min(SEARCH_RADIUS);
        let near =
            self.plots()
                .nearest_in(self.atlas(), goal, distance, flat(centre), radius, accept);
        Some(near.map_or((node, position), |near| {
            (near.node, self.on_plot(&near, goal))
        }))
    }
}

/// Where one of `profile` stands so as to be at `goal`, which lies by `node`. `None` if the goal is off the floor, or
/// far out on ground that the profile has no links on.
#[inline]
pub(crate) fn footing(routing: &Routing, profile: u8, goal: Vec3, node: u32) -> Option<Vec3> {
    let network = routing.network();
    let distance = |node: u32| network.positions()[node as usize].distance(goal);
    let near = network
        .plots()
        .nearest(network.atlas(), goal, BESIDE_FLOOR, |_| true);
    if let Some(near) = near.filter(|near| near.node == node) {
        let floor = network.on_plot(&near, goal);
        let is_over_plot = flat(floor - goal).length() <= ROUNDING;
        let is_on_floor = (floor.y - goal.y).abs() <= PlotPoint::LEVEL_WITHIN;
        return Some(if !is_over_plot {
            floor
        } else if is_on_floor {
            goal
        } else {
            goal.with_y(floor.y)
        });
    }
    let is_inland = distance(node) > LAST_STRETCH
        && network
            .nearest(goal)
            .is_some_and(|other| 2.0 * distance(other) < distance(node));
    let is_off_floor = near.is_none()
        && routing.profile(profile).flight.is_none()
        && network.is_off_floor(goal, node);
    (!is_inland && !is_off_floor).then_some(goal)
}
