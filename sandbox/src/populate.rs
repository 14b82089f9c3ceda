//! Filling the sites of a terrain with static objects, covers and people.

use fastrand::Rng;
use glam::{Vec2, Vec3};
use populace::{LevelBuilder, Marker, MarkerKind, NewStatic};

use crate::scenario::{LabelShare, Scatter, TypeShare};
use crate::sites::{Site, SiteKind};
use crate::{Terrain, any_direction, any_index, on_ground};

/// The share of a town's spots, and of a fort's, that have a cover.
const COVER_SHARES: [f32; 2] = [0.05, 0.6];
/// The most metres from one slot of a circuit to the next, and from one slot of any other object to the next.
const CIRCUIT_LEG: f32 = 30.0;
const SLOT_GAP: f32 = 0.6;

/// Deals `total` things out to rows that each have a share and a kind of site, and within a row to the sites of that
/// kind by their weight. Gives the row and the site of each thing.
fn deal(
    total: usize,
    rows: Vec<(f32, SiteKind)>,
    sites: &[Site],
) -> impl Iterator<Item = (usize, &Site)> {
    let weight_of = |kind| {
        sites
            .iter()
            .filter(|site| site.kind == kind)
            .map(|site| f64::from(site.weight))
            .sum::<f64>()
    };
    let mut parts = Vec::new();
    for (row, (share, kind)) in rows.into_iter().enumerate() {
        let matching = sites.iter().filter(|site| site.kind == kind);
        parts.extend(
            matching.map(|site| (row, site, f64::from(share * site.weight) / weight_of(kind))),
        );
    }
    // Rounding the running sum makes the counts add up to the total.
    let whole = parts.iter().map(|part| part.2).sum::<f64>();
    let mut so_far = 0.0;
    let mut dealt = 0;
    parts.into_iter().flat_map(move |(row, site, part)| {
        so_far += part;
        let before =
            std::mem::replace(&mut dealt, (so_far / whole * total as f64).round() as usize);
        std::iter::repeat_n((row, site), dealt - before)
    })
}

/// A random spot of a site. A town is busier toward its centre.
fn any_spot(site: &Site, random: &mut Rng) -> Vec3 {
    let place = any_index(random, site.spots.len());
    site.spots[if site.kind == SiteKind::Town {
        place * place / site.spots.len()
    } else {
        place
    }]
}

pub(crate) fn statics(
    terrain: &Terrain,
    labels: &[LabelShare],
    total: usize,
    random: &mut Rng,
) -> Vec<NewStatic> {
    let mut objects = Vec::new();
    let rows = labels.iter().map(|row| (row.share.0, row.sites)).collect();
    for (number, (row, site)) in deal(total, rows, &terrain.sites).enumerate() {
        let LabelShare {
            label,
            slots,
            circuit,
            ..
        } = &labels[row];
        let mut object = NewStatic::new(format!("{label}-{number}")).label(label);
        let mut spot = any_spot(site, random);
        for _ in 0..slots.map_or(1, |slots| slots.get()) {
            if *circuit {
                let near =
                    |other: &Vec3| (CIRCUIT_LEG / 2.0..CIRCUIT_LEG).contains(&other.distance(spot));
                spot = (0..2000)
                    .map(|_| any_spot(site, random))
                    .find(near)
                    .unwrap_or(spot);
            }
            // A slot stays nearer to its own node than to any other, so the way from there is clear.
            let outward = any_direction(random);
            let place = terrain.slide(spot, outward * SLOT_GAP.min(terrain.spacing * 0.3));
            object = object.slot(place.into(), on_ground(-outward));
        }
        objects.push(if *circuit { object.circuit() } else { object });
    }
    objects
}

/// Where nothing is baked, covers stand for low crates, which stop neither bodies nor sight.
pub(crate) fn add_covers(level: &mut LevelBuilder, terrain: &Terrain, random: &mut Rng) {
    for site in terrain
        .sites
        .iter()
        .filter(|site| (site.kind as usize) < COVER_SHARES.len())
    {
        for &spot in &site.spots {
            if random.f32() < COVER_SHARES[site.kind as usize]
                && !terrain.is_baked_at(crate::on_map(spot))
            {
                level.add_cover(spot.into(), on_ground(any_direction(random)));
            }
        }
    }
}

/// The markers of one `kind` that `rows` ask for, times `scale`, each with its row.
pub(crate) fn markers<'a>(
    terrain: &Terrain,
    rows: &'a [Scatter],
    kind: MarkerKind,
    scale: f32,
    random: &mut Rng,
) -> Vec<(&'a Scatter, Marker)> {
    let mut markers = Vec::new();
    for row in rows {
        for (_, site) in deal(
            (f32::from(row.count) * scale).round() as usize,
            vec![(1.0, row.sites)],
            &terrain.sites,
        ) {
            let what = row.what.get_ref();
            let place = site.spots[any_index(random, site.spots.len())];
            let mut marker = Marker::new(
                format!("{what}-{}-{}", kind.name(), markers.len()),
                kind,
                what,
                place.into(),
            );
            marker.size = row.size.map(|side| side.0);
            markers.push((row, marker));
        }
    }
    markers
}

/// The row of `types`, the place and the facing of each of `total` people.
///
/// A type whose share comes to less than one person gets one, so that a small level has its guards too. That is left
/// out if it would take more than half of all.
pub(crate) fn people(
    terrain: &Terrain,
    types: &[TypeShare],
    total: usize,
    random: &mut Rng,
) -> Vec<(usize, Vec3, Vec2)> {
    let share = |row: &TypeShare| {
        if terrain.sites.iter().any(|site| site.kind == row.sites) {
            row.share.0
        } else {
            0.0
        }
    };
    let whole = types.iter().map(share).sum::<f32>();
    let is_few = |row: &TypeShare| share(row) > 0.0 && share(row) * (total as f32) < whole;
    let few = types.iter().filter(|row| is_few(row)).count();
    let rare = if 2 * few <= total { few } else { 0 };
    let rows = |share: &dyn Fn(&TypeShare) -> f32| {
        types.iter().map(|row| (share(row), row.sites)).collect()
    };
    let common = deal(
        total - rare,
        rows(&|row| {
            if rare > 0 && is_few(row) {
                0.0
            } else {
                row.share.0
            }
        }),
        &terrain.sites,
    );
    let dealt = common.chain(deal(rare, rows(&|row| is_few(row).into()), &terrain.sites));
    dealt
        .map(|(row, site)| (row, any_spot(site, random), any_direction(random)))
        .collect()
}
