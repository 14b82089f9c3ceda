//! Standing orders, which bend an NPC's choices for as long as it has no other order, and what a change of control does to both.

use glam::Vec3;
use populace_core::{Events, NONE, ObjectId, Reason};
use populace_meta::Objects;

use super::{DirectiveRules, Layer, Needs};
use crate::directive::queue;
use crate::squad::Squads;
use crate::{Brains, Scene};

impl DirectiveRules {
    /// Whether it may take or keep its NPC far from the player.
    pub(crate) fn takes_away(&self) -> bool {
        self.tethers || !self.standing
    }
}

/// The index of each directive that `object` has in `layer`, in the order in which it takes them up.
fn directive_indices(
    squads: &Squads,
    object: ObjectId,
    layer: Layer,
) -> impl Iterator<Item = usize> + '_ {
    let directives = &squads.directives;
    let key = (object, layer as u32);
    let members = directives.members[directives
        .members
        .partition_point(|it| (it.object, it.layer) < key)..]
        .iter();
    members
        .take_while(move |it| (it.object, it.layer) == key)
        .filter_map(|it| directives.place(it.id))
}

/// Fails each directive of `object` in `layer` whose rules pass `test`.
pub(super) fn fail_directives_where<'a>(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &'a mut Brains,
    squads: &'a mut Squads,
    object: ObjectId,
    layer: Layer,
    test: fn(&DirectiveRules) -> bool,
    reason: Reason,
    events: &'a mut Events,
) {
    let next = |squads: &Squads| {
        let mut directives =
            directive_indices(squads, object, layer).map(|index| &squads.directives.all[index]);
        directives
            .find(|it| test(&it.kind(scene.definitions).rules))
            .map(|it| it.id)
    };
    while let Some(id) = next(squads) {
        queue::end_directive(scene, objects, brains, squads, id, object, reason, events);
    }
}

pub(crate) fn drop_direct_orders(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    squads: &mut Squads,
    object: ObjectId,
    events: &mut Events,
) {
    fail_directives_where(
        scene,
        objects,
        brains,
        squads,
        object,
        Layer::Order,
        |rules| !rules.standing,
        Reason::Suspended,
        events,
    );
}

/// Has `object` hold `position` from now on, if it has an order to hold some point.
pub(crate) fn move_held_spot(
    scene: &Scene<'_>,
    squads: &mut Squads,
    object: ObjectId,
    position: Vec3,
) {
    let last = directive_indices(squads, object, Layer::Order).last();
    if let Some(order) = last.map(|last| &mut squads.directives.all[last])
        && order.kind(scene.definitions).rules.tethers
        && order.brief.place == NONE
    {
        order.brief.position = position;
    }
}

/// Whom the order that `object` has in hand is against, and whom it has it defend.
pub(crate) fn ordered_target(
    scene: &Scene<'_>,
    squads: &Squads,
    object: ObjectId,
) -> (Option<ObjectId>, Option<ObjectId>) {
    let Some(order) = directive_indices(squads, object, Layer::Order)
        .next()
        .map(|index| &squads.directives.all[index])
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
