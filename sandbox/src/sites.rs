//! Where towns and forts are.

use fastrand::Rng;
use glam::{Vec2, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;

const TOWNS: usize = 40;
const FORTS: usize = 20;
/// Places that are tried for each site.
const TRIES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub(crate) enum SiteKind {
    #[serde(rename = "towns")]
    Town,
    #[serde(rename = "forts")]
    Fort,
    #[serde(rename = "roads")]
    Road,
    #[serde(rename = "waters")]
    Water,
}

/// A town, a fort, or all roads or all water together.
pub(crate) struct Site {
    pub(crate) kind: SiteKind,
    pub(crate) centre: Vec2,
    pub(crate) radius: f32,
    /// Its part of all that lives in sites of its kind.
    pub(crate) weight: f32,
    /// Places to stand, the nearest to the centre first. Each can be reached from every other.
    pub(crate) spots: Vec<Vec3>,
}

/// Spreads sites, with no spots yet, over the places that `pick` gives for a radius.
///
/// The first three are a capital, a large fort and a town, close together, so that a tour sees all kinds of place in
/// its first two minutes. Each other site is as far from the rest as a few tries can find.
pub(crate) fn plan(
    random: &mut Rng,
    middle: Vec2,
    mut pick: impl FnMut(&mut Rng, f32) -> Vec2,
) -> Vec<Site> {
    let mut sites = Vec::<Site>::new();
    for number in 0..TOWNS + FORTS {
        let (kind, radius, weight) = match number {
            0 => (SiteKind::Town, 360.0, 10.0),
            1 => (SiteKind::Fort, 50.0, 3.5),
            _ if number <= TOWNS => {
                let size = 0.75 + 0.5 * random.f32();
                (SiteKind::Town, 228.0 * size, size * size)
            }
            _ => (SiteKind::Fort, 42.0, 1.0),
        };
        let gap = |place: Vec2, site: &Site| place.distance(site.centre) - site.radius - radius;
        let merit = |place: Vec2| {
            let room = sites
                .iter()
                .map(|site| gap(place, site))
                .fold(f32::MAX, f32::min);
            match number {
                0 => -place.distance(middle),
                1 | 2 => {
                    -(gap(place, &sites[number - 1]) - 60.0).abs() + (room - 60.0).min(0.0) * 1000.0
                }
                _ => room,
            }
        };
        let tries = if number < 3 { TRIES * 100 } else { TRIES };
        let places = (0..tries)
            .map(|_| pick(random, radius))
            .map(|place| (merit(place), place));
        let (_, centre) = places
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .expect("some places were tried");
        sites.push(Site {
            kind,
            centre,
            radius,
            weight,
            spots: Vec::new(),
        });
    }
    sites
}

/// The order in which a player tours `sites`: from the first, to the nearest that is left, a town and a fort in turn.
pub(crate) fn tour(sites: &[Site]) -> Vec<&Site> {
    let settled = || {
        sites
            .iter()
            .filter(|site| matches!(site.kind, SiteKind::Town | SiteKind::Fort))
    };
    let mut left: Vec<&Site> = settled().skip(1).collect();
    let mut order: Vec<&Site> = settled().take(1).collect();
    while !left.is_empty()
        && let Some(&last) = order.last()
    {
        let cost = |place: usize| {
            (
                left[place].kind == last.kind,
                left[place].centre.distance(last.centre).to_bits(),
            )
        };
        order.push(
            left.swap_remove(
                (0..left.len())
                    .min_by_key(|&place| cost(place))
                    .unwrap_or(0),
            ),
        );
    }
    order
}
