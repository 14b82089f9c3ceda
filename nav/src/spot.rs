//! Picking a place at random that can surely be walked to.

use glam::Vec3;
use populace_core::{NONE, Random, flat};

use crate::{Routing, Traveller};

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
            .then_some(spot)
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
