//! Picking the spot to which an object strolls.

use glam::Vec3;
use populace_core::{Random, flat};

use crate::{Cells, Objects, Setting, density, travel};

const SPOT_TRIES: usize = 4;

/// The metres within which a wanderer strolls when full cells hem it in.
const FEW_STEPS: f32 = 8.0;

/// A spot for the object in `row` whose distance from `centre` is in `range`, and that `accept`
/// takes.
pub(crate) fn stroll(
    setting: &Setting<'_>,
    objects: &Objects,
    cells: &Cells,
    row: usize,
    centre: Vec3,
    range: [f32; 2],
    random: &mut Random,
    accept: impl Fn(Vec3) -> bool,
) -> Option<Vec3> {
    let traveller = &travel::traveller(setting, objects, row);
    let from = objects.journey[row].shore();
    // One who is out of its range takes any way back to it.
    let is_in_range = flat(objects.position(row) - centre).length() <= range[1];
    let mut radius = range[1];
    let mut has_met_floor = false;
    for attempt in 0..2 * SPOT_TRIES {
        if attempt >= SPOT_TRIES {
            if has_met_floor {
                break;
            }
            // Little of the range is in reach, as in a pen, so it looks nearer to the centre.
            radius = radius.midpoint(range[0]);
        }
        let routing = setting.routing;
        let spot = if is_in_range {
            routing.stroll_spot(traveller, from, centre, radius, random)
        } else {
            routing.spot_near(traveller, from, centre, radius, random)
        };
        let Some(spot) = spot else { continue };
        has_met_floor = true;
        if flat(spot - centre).length() >= range[0]
            && density::is_under_one_roof(cells, centre, spot)
            && !travel::obstacles::is_barred(setting, objects, row, spot)
            && accept(spot)
        {
            return Some(spot);
        }
    }
    None
}

/// A spot a few steps away, for a wanderer whose own cell is full, as the cells round it may
/// be. The spot is no farther outside `range` from `centre` than the wanderer is now.
pub(crate) fn stroll_near_by(
    setting: &Setting<'_>,
    objects: &Objects,
    cells: &Cells,
    row: usize,
    centre: Vec3,
    range: [f32; 2],
    random: &mut Random,
    accept: impl Fn(Vec3) -> bool,
) -> Option<Vec3> {
    let here = objects.position(row);
    let [crowd, cap] = cells.count(here);
    if crowd < cap {
        return None;
    }
    let miss = |point: Vec3| {
        let distance = flat(point - centre).length();
        (range[0] - distance).max(distance - range[1]).max(0.0)
    };
    let is_fit = |spot| miss(spot) <= miss(here) && accept(spot);
    stroll(
        setting,
        objects,
        cells,
        row,
        here,
        [0.0, FEW_STEPS],
        random,
        is_fit,
    )
}
