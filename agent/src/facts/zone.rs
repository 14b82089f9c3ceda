//! What bounds where an NPC goes: a hard zone, or its tether.

use glam::Vec3;
use populace_core::{Cuboid, flat};

use crate::directive::Layer;
use crate::facts::bias;
use crate::facts::values::View;
use crate::tactical::volume::{KNEE, Volume};

#[derive(Clone, Copy)]
pub(crate) struct Zone {
    pub(crate) cuboid: Cuboid,
    /// Whether it is the circle that fits in that, at any height.
    pub(crate) is_round: bool,
    /// A tether bounds only where its NPC sets out for, and not the way there.
    pub(crate) is_tether: bool,
}

impl Zone {
    fn circle(centre: Vec3, radius: f32) -> Self {
        let cuboid = Cuboid {
            base: centre,
            facing: Vec3::X,
            size: Vec3::splat(2.0 * radius),
        };
        Self {
            cuboid,
            is_round: true,
            is_tether: true,
        }
    }

    fn of(volume: &Volume, is_tether: bool) -> Self {
        Self {
            cuboid: volume.cuboid,
            is_round: false,
            is_tether,
        }
    }

    /// How far one who stands at `place` is from it.
    #[inline]
    pub(crate) fn distance(&self, place: Vec3) -> f32 {
        match self.is_round {
            true => (flat(place - self.cuboid.base).length() - self.cuboid.size.x / 2.0).max(0.0),
            false => self.cuboid.distance(place + KNEE),
        }
    }

    #[inline]
    pub(crate) fn holds(&self, place: Vec3) -> bool {
        self.distance(place) == 0.0
    }

    /// Whether it lets one set out from one place for another. Those outside a hard zone may also just come closer.
    pub(crate) fn allows(&self, from: Vec3, to: Vec3) -> bool {
        self.holds(to) || (!self.is_tether && self.distance(to) < self.distance(from))
    }
}

/// The hazard that it stands in.
pub(crate) fn hazard<'a>(view: &View<'a>) -> Option<&'a Volume> {
    let mut hazards = view
        .fact_context
        .volumes
        .hazards(view.fact_context.scene.definitions, view.sort());
    hazards.find(|hazard| hazard.distance(view.position()) == 0.0)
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
        .or_else(|| Some(Zone::of(posted()?, true)))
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
        .or_else(|| Some(Zone::of(hard()?, false)))
        .or_else(of_objective)?;
    hazard(view).is_none().then_some(zone)
}
