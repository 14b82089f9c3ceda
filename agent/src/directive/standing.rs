//! Standing orders, which bend an NPC's choices for as long as it has no other order, and what a change of control does to both.

use glam::Vec3;
use populace_core::{Events, NONE, ObjectId, Reason};
use populace_meta::Population;

use super::{DirectiveRules, Layer, Needs};
use crate::{Agents, Scene};

impl DirectiveRules {
    /// Whether it may take or keep its NPC far from the player.
    pub(crate) fn takes_away(&self) -> bool {
        self.tethers || !self.standing
    }
}

impl Agents {
    /// The place among all of each directive that `object` has in `layer`, in the order in which it takes them up.
    fn queue(&self, object: ObjectId, layer: Layer) -> impl Iterator<Item = usize> + '_ {
        let directives = &self.squads.directives;
        let key = (object, layer as u32);
        let members = directives.members[directives
            .members
            .partition_point(|it| (it.object, it.layer) < key)..]
            .iter();
        members
            .take_while(move |it| (it.object, it.layer) == key)
            .filter_map(|it| directives.place(it.id))
    }

    /// Has each of those fail whose rules a test takes, for a reason.
    pub(super) fn end_those(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        object: ObjectId,
        layer: Layer,
        test: fn(&DirectiveRules) -> bool,
        reason: Reason,
        events: &mut Events,
    ) {
        let next = |agents: &Self| {
            let mut queue = agents
                .queue(object, layer)
                .map(|place| &agents.squads.directives.all[place]);
            queue
                .find(|it| test(&it.kind(scene.definitions).rules))
                .map(|it| it.id)
        };
        while let Some(id) = next(self) {
            self.end_directive(scene, population, id, object, reason, events);
        }
    }

    pub(crate) fn drop_direct_orders(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        object: ObjectId,
        events: &mut Events,
    ) {
        self.end_those(
            scene,
            population,
            object,
            Layer::Order,
            |rules| !rules.standing,
            Reason::Suspended,
            events,
        );
    }

    /// Has `object` hold `place` from now on, if it has an order to hold some point.
    pub(crate) fn move_held_spot(&mut self, scene: &Scene<'_>, object: ObjectId, place: Vec3) {
        let last = self.queue(object, Layer::Order).last();
        if let Some(order) = last.map(|last| &mut self.squads.directives.all[last])
            && order.kind(scene.definitions).rules.tethers
            && order.brief.place == NONE
        {
            order.brief.position = place;
        }
    }

    /// Whom the order that `object` has in hand is against, and whom it has it defend.
    pub(crate) fn ordered_target(
        &self,
        scene: &Scene<'_>,
        object: ObjectId,
    ) -> (Option<ObjectId>, Option<ObjectId>) {
        let Some(order) = self
            .queue(object, Layer::Order)
            .next()
            .map(|place| &self.squads.directives.all[place])
        else {
            return (None, None);
        };
        let rules = &order.kind(scene.definitions).rules;
        let target = Some(order.brief.target).filter(|it| !it.is_null());
        let is_foe = rules.reveals || rules.needs == Needs::Option;
        let foe = if is_foe { target } else { None };
        let ward = if rules.defends { target } else { None };
        (foe, ward)
    }
}
