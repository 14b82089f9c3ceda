//! Picking a place at random that can surely be walked to.

use glam::Vec3;
use populace_core::{NONE, Random, flat};

use crate::{Routing, Traveller};

/// The way of a stroll keeps within twice the radius of its circle, and this many metres more.
const STROLL_SLACK: f32 = 20.0;
/// A search for that way which has met this many nodes takes it that there is one.
const MOST_STROLL_NODES: usize = 64;

impl Routing {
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
