//! What the search for anomalies reads of needs.

use glam::Vec3;
use populace_core::{Name, flat};

use crate::{Behaviour, Population, Setting};

/// How many of the nearest free slots are listed for each need.
const PLACES_PER_NEED: usize = 4;

impl Population {
    /// The free slots at which the object in `row` could meet a need of its schedule now, each with that need. A need to
    /// wander is listed at the place where the object is.
    ///
    /// It shares no code with the choice of needs, since it is there to catch the faults of that.
    pub fn free_places(&self, setting: &Setting<'_>, row: usize) -> Vec<(Name, Vec3)> {
        let objects = &self.objects;
        let rules = setting.rules;
        let here = objects.position(row);
        let mut places = Vec::new();
        if objects.is_steed[row] == 1 || !self.goals(row).is_empty() {
            return places;
        }
        for number in
            self.schedule(rules, row)
                .ranked(&rules.needs, &objects.met_at[row], setting.clocks)
        {
            let need = &rules.needs[number];
            let centre = if need.is_around_home {
                objects.home[row]
            } else {
                here
            };
            let is_allowed = |place: Vec3| {
                let [count, cap] = self.density(place);
                (count < cap || self.cells.are_in_one_room(here, place))
                    && self.mood_allows(rules, row, number, place)
            };
            let is_at_centre = flat(here - centre).length() <= need.range[1];
            if need.behaviour == Behaviour::Wander
                && is_at_centre
                && need.range[0] == 0.0
                && is_allowed(here)
            {
                places.push((need.name, here));
            }
            let Some(label) = setting.statics.find_label(&need.label) else {
                continue;
            };
            let position = |slot: u32| setting.statics.slots()[slot as usize].position;
            let is_free =
                |slot: u32| self.slots.has_room(slot as usize) && is_allowed(position(slot));
            let index = setting.statics.labelled(label);
            let slots =
                index.nearest::<PLACES_PER_NEED>(setting.simd, flat(centre), need.range, is_free);
            places.extend(slots.map(|slot| (need.name, position(slot))));
        }
        places
    }
}
