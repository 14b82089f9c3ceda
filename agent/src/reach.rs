//! Whether an NPC could walk to its target.

use glam::Vec3;
use populace_core::{EventKind, Events, ObjectId, flat};
use populace_meta::Population;

use crate::{Agents, Scene};

/// The NPCs take turns, in this many rounds of the coordinator.
const TURNS: u64 = 4;
/// A target is off the ground if it is this many metres above the nearest node, and the slope to it is steep.
const ABOVE: f32 = 2.0;

impl Scene<'_> {
    /// Whether the object in `row` could walk to one who is at `place`, and back.
    pub(crate) fn can_visit(&self, population: &Population, row: usize, place: Vec3) -> bool {
        let routing = self.setting.routing;
        let journey = &population.objects.journey[row];
        let node = routing.nearest(journey.own_profile, place);
        let offset = place - self.setting.network.positions()[node as usize];
        offset.y <= ABOVE.max(flat(offset).length() / 2.0)
            && routing.may_visit(&population.traveller(&self.setting, row), journey.shore(), node)
    }

    /// Whether the object in `row` surely has no route to `place`, not even one with no way back.
    pub(crate) fn is_cut_off(&self, population: &Population, row: usize, place: Vec3) -> bool {
        let routing = self.setting.routing;
        let journey = &population.objects.journey[row];
        let node = routing.nearest(journey.own_profile, place);
        routing.reaches(&population.traveller(&self.setting, row), journey.shore(), node) == Some(false)
            && routing.profile(journey.own_profile).flight.is_none()
            && !self.host_moves(journey)
    }
}

impl Agents {
    /// Tells the host, and the tree, of each target that has got out of reach or come back into it.
    pub(crate) fn review_reach(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        seats: &[u32],
        events: &mut Events,
    ) {
        let turn = scene.setting.clocks.frame / 6;
        for seat in
            seats.iter().filter(|&&seat| (u64::from(seat) + turn).is_multiple_of(TURNS)).map(|&seat| seat as usize)
        {
            let (object, known) = (self.brains.object[seat], &mut self.squads.duties[seat].unreachable);
            let Some(target) = self.brains.contacts[seat][0].if_known() else {
                *known = ObjectId::NULL;
                continue;
            };
            let journey = &population.objects.journey[object.index()];
            if scene.host_moves(journey) || !population.objects.riding[object.index()].parent.is_null() {
                continue;
            }
            let is_cut_off = !scene.can_visit(population, object.index(), target.position);
            if is_cut_off != (*known == target.object) {
                *known = if is_cut_off { target.object } else { ObjectId::NULL };
                let kind = if is_cut_off { EventKind::TargetUnreachable } else { EventKind::TargetReachable };
                events.note_with(kind, object, target.object);
            }
        }
    }
}
