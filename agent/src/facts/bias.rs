//! Threat, and how directives bend what an NPC would do anyway: where it stands, whom it targets, and what it notices.

use glam::Vec3;
use populace_core::{Cuboid, ObjectId, flat_direction};
use populace_meta::Objects;
use populace_tactics::Lure;

use crate::directive::{Directive, DirectiveRules, Layer};
use crate::facts::values::View;
use crate::party::WANTED;
use crate::perception::contact::Contact;
use crate::squad::Squads;

/// A directive that is farther off than this draws an NPC to the positions that lie this far toward it.
const LEAD: f32 = 15.0;

/// Its order and its objective, as far as it has those.
#[inline]
fn directives<'a>(view: &'a View<'_>) -> impl Iterator<Item = (&'a Directive, &'a DirectiveRules)> {
    let all = Layer::ALL
        .into_iter()
        .filter_map(|layer| view.directive(layer));
    all.map(|directive| {
        (
            directive,
            &directive.kind(view.fact_context.scene.definitions).rules,
        )
    })
}

/// Where its objective is, and the metres from that which it keeps within, unless it has an order or must get clear of something.
pub(crate) fn bounds(view: &View<'_>) -> Option<(Vec3, f32)> {
    let scene = view.fact_context.scene;
    let objective = view.directive(Layer::Objective)?;
    let breaks_leash = |task| scene.definitions.kind(task).breaks_leash(scene.definitions);
    let leash = objective.kind(scene.definitions).rules.leash?;
    if view.directive(Layer::Order).is_some() || view.tasks.iter().any(breaks_leash) {
        return None;
    }
    Some((
        objective
            .anchor(
                scene,
                view.fact_context.objects,
                &view.fact_context.places.slots,
            )?
            .place,
        objective.radius(scene.definitions) + leash.0,
    ))
}

/// Whether a directive says where it is to fight.
pub(crate) fn is_drawn(view: &View<'_>) -> bool {
    directives(view).any(|(_, rules)| rules.score.0 > 0.0)
}

/// Where its order, or else its objective, would have it stand against a `danger`.
pub(crate) fn lure(view: &View<'_>, danger: Vec3) -> Option<Lure> {
    let scene = view.fact_context.scene;
    let here = view.position();
    let (directive, rules) = directives(view).find(|(_, rules)| rules.score.0 != 0.0)?;
    let anchor = directive
        .anchor(
            scene,
            view.fact_context.objects,
            &view.fact_context.places.slots,
        )?
        .place;
    let radius = directive.radius(scene.definitions);
    let facing = flat_direction(danger - anchor).unwrap_or(Vec3::X);
    let depth = radius.min(danger.distance(anchor) / 2.0);
    let (middle, size) = match rules.screens {
        true => (
            anchor + facing * (0.6 * depth),
            Vec3::new(0.8 * depth, 4.0, 1.5 * radius),
        ),
        false => (anchor, Vec3::new(2.0 * radius, 4.0, 2.0 * radius)),
    };
    let middle = if rules.score.0 > 0.0 {
        here.move_towards(middle, LEAD + radius)
    } else {
        middle
    };
    let cuboid = Cuboid {
        base: middle - Vec3::Y * 2.0,
        facing,
        size,
    };
    Some(Lure {
        cuboid,
        score: rules.score.0,
        falloff: radius.clamp(3.0, LEAD),
    })
}

/// What an NPC's directives and its party add to the threat of a hostile.
#[inline]
pub(crate) fn directed_threat(view: &View<'_>, contact: &Contact) -> f32 {
    let scene = view.fact_context.scene;
    let objects = view.fact_context.objects;
    let places = view.fact_context.places;
    let points = |(directive, rules): (&Directive, &DirectiveRules)| {
        let anchor = (rules.threat_inside.0 != 0.0)
            .then(|| directive.anchor(scene, objects, &places.slots))
            .flatten();
        let is_inside = anchor.is_some_and(|at| {
            at.place.distance(contact.position) <= directive.radius(scene.definitions)
        });
        rules.threat.0 * f32::from(directive.brief.target == contact.object)
            + rules.threat_inside.0 * f32::from(is_inside)
    };
    let party = &view.fact_context.squads.duties[view.agent].allegiance;
    directives(view).map(points).sum::<f32>()
        + WANTED * f32::from(party.is_member == 1 && party.wanted == contact.object)
}

/// How many times faster an NPC's directives make its alertness rise.
#[inline]
pub(crate) fn vigilance(view: &View<'_>) -> f32 {
    directives(view)
        .map(|(_, rules)| rules.alertness.0)
        .product()
}

/// How great a threat its target is.
pub(crate) fn threat(view: &View<'_>) -> f32 {
    let base = &view
        .fact_context
        .scene
        .agent_type(view.fact_context.objects, view.row)
        .senses
        .threat
        .base;
    view.target.map_or(0.0, |target| {
        target.threat
            + if target.is_fixed == 1 {
                0.0
            } else {
                base.total(|fact| view.value(fact)) + directed_threat(view, target)
            }
    })
}

/// The agent index of `object`, if that is a real NPC whose tree has been shown `directive`.
pub(crate) fn agent_under(
    objects: &Objects,
    squads: &Squads,
    directive: &Directive,
    object: ObjectId,
) -> Option<usize> {
    let row = objects
        .ids
        .row(object)
        .filter(|&row| objects.decides(row))?;
    let is_shown =
        |&agent: &usize| squads.duties[agent].directives[directive.layer as usize] == directive.id;
    objects.agent_of(row).filter(is_shown)
}
