//! What bounds where an NPC goes: a hard zone, or its tether.

pub(crate) use populace_meta::needs::bounds::Zone;

use crate::directive::Layer;
use crate::facts::bias;
use crate::facts::values::View;
use crate::tactical::volume::Volume;

/// The hazard that it stands in.
pub(crate) fn hazard<'a>(view: &View<'a>) -> Option<&'a Volume> {
    let definitions = view.fact_context.scene.definitions;
    let volumes = view.fact_context.volumes;
    volumes.hazard_within(definitions, view.sort(), view.position(), 0.0)
}

/// Its active tether: that of its order, or else the one that it is posted to, or else that of its type.
#[inline]
pub(crate) fn tether(view: &View<'_>) -> Option<Zone> {
    let scene = view.fact_context.scene;
    let objects = view.fact_context.objects;
    let places = view.fact_context.places;
    let volumes = view.fact_context.volumes;
    let ordered = view
        .directive(Layer::Order)
        .filter(|order| order.kind(scene.definitions).rules.tethers);
    let posted = || {
        volumes
            .get(view.post.zone)
            .filter(|volume| volume.is_tether(scene.definitions))
    };
    let radius = scene.agent_type(objects, view.row).tether;
    ordered
        .and_then(|order| {
            Some(Zone::circle(
                order.anchor(scene, objects, &places.slots)?.place,
                order.radius(scene.definitions),
            ))
        })
        .or_else(|| Some(Zone::of(posted()?.cuboid, true)))
        .or_else(|| Some(Zone::circle(objects.home[view.row], radius?)))
}

/// Its tether, or else the hard zone that binds it, or else the bounds of its objective. None holds it in a hazard.
pub(crate) fn zone(view: &View<'_>) -> Option<Zone> {
    let hard = || {
        view.fact_context.volumes.zone(
            view.fact_context.scene.definitions,
            view.sort(),
            view.post.zone,
            view.position(),
        )
    };
    let of_objective = || {
        bias::bounds(view).map(|(centre, radius)| Zone {
            is_tether: false,
            ..Zone::circle(centre, radius)
        })
    };
    let zone = tether(view)
        .or_else(|| Some(Zone::of(hard()?.cuboid, false)))
        .or_else(of_objective)?;
    hazard(view).is_none().then_some(zone)
}
