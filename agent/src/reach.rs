//! Whether an NPC could walk to its target.

use populace_core::{EventKind, Events, ObjectId, flat};
use populace_meta::Population;

use crate::{Agents, Scene};

/// The NPCs take turns, in this many rounds of the coordinator.
const TURNS: u64 = 4;
/// A target is off the ground if it is this many metres above the nearest node, and the slope to it is steep.
const ABOVE: f32 = 2.0;

impl Agents {
    /// Tells the host, and the tree, of each target that has got out of reach or come back into it.
    pub(crate) fn review_reach(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        seats: &[u32],
        events: &mut Events,
    ) {
        let (routing, turn) = (scene.setting.routing, scene.setting.clocks.frame / 6);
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
            let node = routing.nearest(journey.own_profile, target.position);
            let offset = target.position - scene.setting.network.positions()[node as usize];
            let is_cut_off = offset.y > ABOVE.max(flat(offset).length() / 2.0)
                || !routing.may_visit(&population.traveller(&scene.setting, object.index()), journey.shore(), node);
            if is_cut_off != (*known == target.object) {
                *known = if is_cut_off { target.object } else { ObjectId::NULL };
                let kind = if is_cut_off { EventKind::TargetUnreachable } else { EventKind::TargetReachable };
                events.note_with(kind, object, target.object);
            }
        }
    }
}
