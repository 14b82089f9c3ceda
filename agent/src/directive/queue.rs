//! The queue of directives of each NPC and group: adding one, showing it to a tree, and ending it.

use bytemuck::Zeroable;
use populace_core::{Claims, Events, Name, ObjectId, Reason};
use populace_meta::{Objects, group, objects};

use crate::directive::{Brief, Directive, Layer, Member, Needs, standing};
use crate::squad::Squads;
use crate::{AgentDefinitions, Brains, Scene, directive};

/// Gives a directive to the object in `row`, or an objective to all of its group. This may allocate.
pub fn direct(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    squads: &mut Squads,
    row: usize,
    layer: Layer,
    mut brief: Brief,
    events: &mut Events,
) {
    if scene.definitions.directives[layer as usize][brief.kind as usize]
        .rules
        .standing
    {
        standing::fail_directives_where(
            scene,
            objects,
            brains,
            squads,
            objects.id(row),
            layer,
            |rules| rules.standing,
            Reason::Outranked,
            events,
        );
        brief.rank = i32::MIN;
    }
    let directives = &mut squads.directives;
    let id = directives.last_id + 1;
    let group_mates = (layer == Layer::Objective).then(|| group::group_mates(objects, row));
    let members = [row]
        .into_iter()
        .chain(group_mates.into_iter().flatten())
        .map(|row| objects.id(row));
    directives.last_id = id;
    directives.add(
        Directive {
            id,
            brief,
            layer: layer as u64,
            ..Directive::zeroed()
        },
        members.filter(|&member| member != brief.target || layer == Layer::Order),
    );
    hide_stale(objects, brains, squads, id);
}

/// Has each directive of `object` in `layer` fail, for all who share it.
pub fn clear_directives(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    squads: &mut Squads,
    object: ObjectId,
    layer: Layer,
    events: &mut Events,
) {
    standing::fail_directives_where(
        scene,
        objects,
        brains,
        squads,
        object,
        layer,
        |_| true,
        Reason::Host,
        events,
    );
}

/// The kind of the directive that `object` has in hand.
pub fn directive_of(
    definitions: &AgentDefinitions,
    squads: &Squads,
    object: ObjectId,
    layer: Layer,
) -> Option<Name> {
    let directives = &squads.directives;
    Some(
        directives.all[directives.place(directives.first(object, layer))?]
            .kind(definitions)
            .name,
    )
}

/// The order that `object` has in hand, if that is about a fixed place or an option.
pub fn open_order(
    scene: &Scene<'_>,
    objects: &Objects,
    slots: &Claims,
    squads: &Squads,
    object: ObjectId,
) -> Option<crate::OpenOrder> {
    let directives = &squads.directives;
    let order = &directives.all[directives.place(directives.first(object, Layer::Order))?];
    let rules = &order.kind(scene.definitions).rules;
    let place = match rules.needs {
        Needs::Option => None,
        _ if !order.brief.target.is_null() || order.brief.is_unplaced == 1 || rules.tours => {
            return None;
        }
        _ => Some(order.anchor(scene, objects, slots)?.place),
    };
    Some(crate::OpenOrder {
        id: order.id,
        kind: order.kind(scene.definitions).name,
        place,
        radius: order.radius(scene.definitions),
        option: order.brief.option,
        endures: rules.endures,
        is_timed: order.is_timed(),
    })
}

/// Hides a superseded directive from each member of the directive `id`. For one thought the tree then sees none, so it restarts even
/// if the next is of the same kind.
fn hide_stale(objects: &Objects, brains: &mut Brains, squads: &mut Squads, id: u64) {
    for place in squads.directives.roster(id) {
        let Member { object, layer, .. } = squads.directives.rosters[place];
        if let Some(agent) = objects
            .ids
            .row(object)
            .and_then(|row| objects.agent_of(row))
        {
            let first = squads.directives.first(object, Layer::ALL[layer as usize]);
            let shown = &mut squads.duties[agent].directives[layer as usize];
            if *shown != first {
                *shown = 0;
                brains.awake[agent] = 1;
            }
        }
    }
}

/// Shows its directives to the NPC `agent`, which has just thought.
#[inline]
pub fn show_directives(objects: &Objects, brains: &mut Brains, squads: &mut Squads, agent: usize) {
    if squads.directives.all.is_empty() {
        return;
    }
    for layer in Layer::ALL {
        let directives = &mut squads.directives;
        let object = brains.object[agent];
        let first = directives.first(object, layer);
        if let Some(brief) = directives
            .place(first)
            .map(|place| &mut directives.all[place].brief)
            .filter(|it| it.is_unplaced == 1)
        {
            brief.position = objects.position(object.index());
            brief.is_unplaced = 0;
        }
        brains.awake[agent] |= u8::from(
            std::mem::replace(&mut squads.duties[agent].directives[layer as usize], first) != first,
        );
    }
}

/// Ends a directive, with an event about `object`. It is done unless there is a `reason`.
pub(crate) fn end_directive(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    squads: &mut Squads,
    id: u64,
    object: ObjectId,
    reason: Reason,
    events: &mut Events,
) {
    let directives = &mut squads.directives;
    let Some(directive) = directives
        .place(id)
        .map(|place| directives.all.remove(place))
    else {
        return;
    };
    directives.members.retain(|member| member.id != id);
    hide_stale(objects, brains, squads, id);
    let roster = squads.directives.roster(id);
    squads.directives.rosters.drain(roster);
    events.push(objects::signed(
        objects,
        directive::ending(
            &directive,
            object,
            directive.kind(scene.definitions).name,
            reason,
        ),
    ));
}

/// Adds a `share` to the progress of the directive that the NPC `agent` has been shown, or has that fail for a
/// `reason`. Returns false if it has none.
pub fn advance_directive(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    squads: &mut Squads,
    agent: usize,
    layer: Layer,
    share: f32,
    reason: Reason,
    events: &mut Events,
) -> bool {
    let id = squads.duties[agent].directives[layer as usize];
    let Some(place) = squads.directives.place(id) else {
        return false;
    };
    let progress = &mut squads.directives.all[place].progress;
    *progress += share;
    // Ten tenths do not quite add up to one.
    if *progress > 0.9999 || reason != Reason::None {
        end_directive(
            scene,
            objects,
            brains,
            squads,
            id,
            brains.object[agent],
            reason,
            events,
        );
    }
    true
}
