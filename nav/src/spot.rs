//! Places that a traveller can use: how it reaches a given point, and picking one at random that can surely be walked to.

use glam::{Vec2, Vec3};
use populace_core::{NONE, Random, flat};

use crate::floor::{BESIDE_FLOOR, FURNITURE, LAST_STRETCH, LinkPoint, footing};
use crate::{Routing, Traveller};

/// The way of a stroll keeps within twice the radius of its circle, and this many metres more.
const STROLL_SLACK: f32 = 20.0;
/// A search for that way which has met this many nodes takes it that there is one.
const MOST_STROLL_NODES: usize = 64;

impl Routing {
    /// Where there is no navmesh, the ground is taken to reach this many metres to each side of a link.
    pub const BY_LINK: f32 = 0.8;

    /// The offset of `point` from each link of its nearest node for `profile`.
    fn offsets_from_links(&self, profile: u8, point: Vec3) -> impl Iterator<Item = Vec3> {
        let node = self.nearest(profile, point);
        let links = self.network.links();
        let positions = self.network.positions();
        let offset = point - positions[node as usize];
        links.leaving(node).map(move |link| {
            let way = positions[links.target(link) as usize] - positions[node as usize];
            offset - way * (offset.dot(way) / way.length_squared().max(1e-6)).clamp(0.0, 0.5)
        })
    }

    /// Whether `point` lies on a link of its nearest node for `profile`, to within some `metres`.
    pub fn is_on_link(&self, profile: u8, point: Vec3, metres: f32) -> bool {
        let mut offsets = self.offsets_from_links(profile, point);
        offsets.any(|offset| offset.length() < metres)
    }

    /// What keeps a body at `point` by its link for some `seconds`, as a wall of a [`Wish`](crate::Wish). One that is well away has none.
    pub fn verge(&self, profile: u8, point: Vec3, seconds: f32) -> Option<(Vec2, f32)> {
        let offsets = self.offsets_from_links(profile, point).map(flat);
        let offset = offsets.min_by_key(|offset| offset.length_squared().to_bits())?;
        let (outward, metres) = offset.normalize_and_length();
        let room = (Self::BY_LINK - metres).max(0.0);
        (metres < 1.5 * Self::BY_LINK).then_some((-outward, -room / seconds))
    }

    /// The node from which one of `profile` approaches a slot at `point` that hangs from `node`. If the profile has no link
    /// there, it joins at the nearest of its own links.
    #[inline]
    pub fn node_for_slot(&self, profile: u8, point: Vec3, node: u32) -> u32 {
        if self.has_link(profile, node) {
            return node;
        }
        let network = self.network();
        let own = self.nearest(profile, point);
        if network
            .plots()
            .nearest(network.atlas(), point, BESIDE_FLOOR, |other| other == own)
            .is_some()
        {
            return own;
        }
        // On the navmesh, the floor between is known to be barred to it.
        let reach = if network.is_on_mesh(point) {
            FURNITURE
        } else {
            LAST_STRETCH
        };
        let nearest = network.nearest_link(own, point, |link| self.may_use(profile, link));
        let is_in_reach = |near: &LinkPoint| {
            near.point.distance(point) <= reach
                && footing(self, profile, point, near.node).is_some()
        };
        nearest.filter(is_in_reach).map_or(node, |near| near.node)
    }

    /// `point`, if it lies on a level part of the navmesh that `traveller` can visit `from` a node; at the height of that.
    pub fn floor_spot(&self, traveller: &Traveller, from: u32, point: Vec3) -> Option<Vec3> {
        let network = self.network();
        let near = network
            .plots()
            .nearest(network.atlas(), point, BESIDE_FLOOR, |_| true)?;
        let is_fit = near.is_level
            && near.place.distance(flat(point)) < 0.01
            && self.has_link(traveller.profile, near.node)
            && self.may_visit(traveller, from, near.node);
        is_fit.then(|| network.on_plot(&near, point))
    }

    /// One try for a place within `radius` of `centre` that `traveller` can visit `from` a node. It lies on the
    /// navmesh or on a link, so it is in no wall.
    pub fn spot_near(
        &self,
        traveller: &Traveller,
        from: u32,
        centre: Vec3,
        radius: f32,
        random: &mut Random,
    ) -> Option<Vec3> {
        let (spot, _) = self.try_spot(traveller, from, centre, radius, random)?;
        Some(spot)
    }

    /// The same for a stroll, whose way to that place must not lead far out of the circle.
    pub fn stroll_spot(
        &self,
        traveller: &Traveller,
        from: u32,
        centre: Vec3,
        radius: f32,
        random: &mut Random,
    ) -> Option<Vec3> {
        let (spot, node) = self.try_spot(traveller, from, centre, radius, random)?;
        let distance = |node: u32| flat(self.network.positions()[node as usize] - centre).length();
        let bound = distance(from).max(2.0 * radius) + STROLL_SLACK;
        self.may_join_within(traveller, from, node, |node| distance(node) <= bound)
            .then_some(spot)
    }

    /// False only if each way from one node to another passes a node that is not `near`.
    fn may_join_within(
        &self,
        traveller: &Traveller,
        from: u32,
        to: u32,
        is_near: impl Fn(u32) -> bool,
    ) -> bool {
        if from == to {
            return true;
        }
        let links = self.network.links();
        let positions = self.network.positions();
        let prices = self.prices(traveller.profile);
        let left = |node: u32| {
            positions[node as usize]
                .distance_squared(positions[to as usize])
                .to_bits()
        };
        // The nodes before `done` have been searched from. The nearest to the goal goes next.
        let mut found = [from; MOST_STROLL_NODES];
        let mut count = 1;
        let mut done = 0;
        while let Some(next) = (done..count).min_by_key(|&place| left(found[place])) {
            found.swap(done, next);
            let node = found[done];
            done += 1;
            for link in links.leaving(node) {
                let other = links.target(link);
                if found[..count].contains(&other)
                    || prices.cost(node, link, Some(traveller)).is_none()
                {
                    continue;
                }
                if other == to || count == found.len() {
                    return true;
                }
                if is_near(other) {
                    found[count] = other;
                    count += 1;
                }
            }
        }
        false
    }

    /// One try for such a place, with its node.
    fn try_spot(
        &self,
        traveller: &Traveller,
        from: u32,
        centre: Vec3,
        radius: f32,
        random: &mut Random,
    ) -> Option<(Vec3, u32)> {
        let offset = Vec3::new(
            random.between(-radius, radius),
            0.0,
            random.between(-radius, radius),
        );
        let point = centre + offset;
        let node = self.nearest(traveller.profile, point);
        let spot = self
            .network
            .spot_on_plot(node, point, random)
            .unwrap_or_else(|| self.spot_by_node(traveller, node, random));
        (flat(spot - centre).length() <= radius && self.may_visit(traveller, from, node))
            .then_some((spot, node))
    }

    /// A place on a link of the node nearest to `point`, if `traveller` can visit that `from` a node.
    pub fn spot_on_link(
        &self,
        traveller: &Traveller,
        from: u32,
        point: Vec3,
        random: &mut Random,
    ) -> Option<Vec3> {
        let node = self.nearest(traveller.profile, point);
        let spot = self.spot_by_node(traveller, node, random);
        self.may_visit(traveller, from, node).then_some(spot)
    }

    /// A place on the nearer half of a link of `node` that `traveller` can use, or else that node.
    fn spot_by_node(&self, traveller: &Traveller, node: u32, random: &mut Random) -> Vec3 {
        let links = self.network.links();
        let prices = self.prices(traveller.profile);
        let positions = self.network.positions();
        let usable = || {
            links.leaving(node).filter(|&link| {
                prices.toll(link).gate == NONE && prices.cost(node, link, Some(traveller)).is_some()
            })
        };
        let other = usable()
            .nth(random.below(usable().count()))
            .map_or(node, |link| links.target(link));
        positions[node as usize].lerp(positions[other as usize], random.between(0.0, 0.5))
    }
}
