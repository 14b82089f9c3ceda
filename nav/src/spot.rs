//! Picking a place at random that can surely be walked to.

use glam::Vec3;
use populace_core::{NONE, Random, flat};

use crate::{Routing, Traveller};

impl Routing {
    /// One try for a place within `radius` of `centre` that `traveller` can visit `from` a node. It lies on a link, so it
    /// is in no wall, and comes with the nearer end of that.
    pub fn spot_near(
        &self,
        (traveller, from): (&Traveller, u32),
        centre: Vec3,
        radius: f32,
        random: &mut Random,
    ) -> Option<(Vec3, u32)> {
        let offset = Vec3::new(random.between(-radius, radius), 0.0, random.between(-radius, radius));
        let (node, links) = (self.nearest(traveller.profile, centre + offset), self.network.links());
        let (prices, positions) = (self.prices(traveller.profile), self.network.positions());
        let usable = || {
            links
                .leaving(node)
                .filter(|&link| prices.toll(link).gate == NONE && prices.cost(node, link, Some(traveller)).is_some())
        };
        let other = usable().nth(random.below(usable().count())).map_or(node, |link| links.target(link));
        let spot = positions[node as usize].lerp(positions[other as usize], random.between(0.0, 0.5));
        (flat(spot - centre).length() <= radius && self.may_visit(traveller, from, node)).then_some((spot, node))
    }
}
