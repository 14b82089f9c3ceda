//! What the search for anomalies reads of needs.

use glam::Vec3;
use populace_core::{Name, flat};

use crate::needs::{mood, retry};
use crate::routine::{self, goal};
use crate::travel::obstacles;
use crate::{Behaviour, Objects, Places, Setting, density};

/// How many of the nearest free slots are listed for each need.
const PLACES_PER_NEED: usize = 4;

/// The free slots at which the object in `row` could meet a need of its schedule now, each with that need. A need to
/// wander is listed at the place where the object is.
///
/// It shares no code with the choice of needs, since it is there to catch the faults of that.
pub fn free_places(
    setting: &Setting<'_>,
    objects: &Objects,
    places: &Places,
    row: usize,
) -> Vec<(Name, Vec3)> {
    let rules = setting.rules;
    let here = objects.position(row);
    let mut free = Vec::new();
    if objects.is_steed[row] == 1 || !goal::goals(objects, row).is_empty() {
        return free;
    }
    let zone = places.bounds.zone(rules, objects, row);
    for number in routine::schedule(rules, objects, row).ranked(
        &rules.needs,
        &objects.met_at[row],
        setting.clocks,
    ) {
        let need = &rules.needs[number];
        let centre = retry::centre(objects, row, need);
        let is_allowed = |place: Vec3| {
            let [count, cap] = density::density(&places.cells, place);
            (count < cap || places.cells.are_in_one_room(here, place))
                && zone.is_none_or(|zone| zone.allows(here, place))
                && !obstacles::is_in_hazard(setting, objects, row, place)
                && mood::mood_allows(rules, objects, &places.ambiences, row, number, place)
        };
        let is_at_centre = flat(here - centre).length() <= need.range[1];
        if need.behaviour == Behaviour::Wander
            && is_at_centre
            && need.range[0] == 0.0
            && is_allowed(here)
        {
            free.push((need.name, here));
        }
        let Some(label) = setting.statics.find_label(&need.label) else {
            continue;
        };
        let position = |slot: u32| setting.statics.slots()[slot as usize].position;
        let is_free = |slot: u32| {
            places.slots.has_room(slot as usize)
                && is_allowed(position(slot))
                && !obstacles::is_buried(setting, slot, here)
        };
        let index = setting.statics.labelled(label);
        let slots =
            index.nearest::<PLACES_PER_NEED>(setting.simd, flat(centre), need.range, is_free);
        free.extend(slots.map(|slot| (need.name, position(slot))));
    }
    free
}
