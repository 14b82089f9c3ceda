//! What an object must be like, for an expectation to count it.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use populace::internal::Spanned;
use populace::{Condition, Content, Detail, Name, Object, ObjectId, ObjectState, Presence};

use super::who::Who;
use super::{Sight, one_of};
use crate::run::Named;
use crate::scenario::ExpectEntry;
use crate::{Error, Stage, on_map};

/// A body this many metres from the navmesh is off it. That is less than the radius by which the mesh keeps from walls.
const OFF_MESH: f32 = 0.2;
/// An aim counts within this many metres, on the map.
const AIM: f32 = 2.0;

/// The cosine of 15 degrees.
const STRAIGHT: f32 = 0.966;

enum Trait {
    Presence(Presence),
    Doing(Name),
    Fact(Condition),
    Near(Vec2),
    InWall,
    Moving(bool),
    Profile(Name),
    /// Opposite corners.
    Inside([Vec2; 2]),
    OffMesh,
    SlowerThan(f32),
    Going(Vec2),
    Facing(Vec2),
    CloserThan(f32),
    AimsAt(Vec2),
    State(ObjectState),
    Label(Name),
    Detail(Detail),
    Mounted(bool),
    Leads(bool),
    Follows(bool),
    Beside(Who),
    Company(usize),
    Idle,
    InView,
    Above(f32),
    HeadingFor(Vec2),
    /// With when it last looked, and where each was then.
    FasterThan(f32, f32, BTreeMap<ObjectId, Vec3>),
}

pub(crate) struct Likeness {
    traits: Vec<Trait>,
    radius: f32,
}

impl Likeness {
    pub(crate) fn new(
        stage: &Stage,
        content: &Content,
        named: &Named,
        entry: &ExpectEntry,
    ) -> Result<Self, Error> {
        let name = |text| stage.name(content, text);
        let condition = |text: &Spanned<String>| {
            Ok(content
                .condition(text.get_ref())
                .map_err(|e| stage.scenario.refused(text, e))?)
        };
        let presences = [Presence::Virtual, Presence::Bulk, Presence::Real]
            .map(|presence| (presence.name(), presence));
        let details =
            [Detail::Low, Detail::Medium, Detail::High].map(|detail| (detail.name(), detail));
        let states = ObjectState::ALL.iter().map(|&state| (state.name(), state));
        let worded = [
            entry
                .presence
                .as_ref()
                .map(|text| one_of(stage, text, presences).map(Trait::Presence)),
            entry
                .state
                .as_ref()
                .map(|text| one_of(stage, text, states).map(Trait::State)),
            entry
                .detail
                .as_ref()
                .map(|text| one_of(stage, text, details).map(Trait::Detail)),
            entry
                .doing
                .as_ref()
                .map(|text| name(text).map(Trait::Doing)),
            entry
                .profile
                .as_ref()
                .map(|text| name(text).map(Trait::Profile)),
            entry
                .label
                .as_ref()
                .map(|text| name(text).map(Trait::Label)),
            entry
                .condition
                .as_ref()
                .map(|text| condition(text).map(Trait::Fact)),
            entry
                .beside
                .as_ref()
                .map(|text| Who::new(stage, content, named, text).map(Trait::Beside)),
        ];
        let others = [
            entry.near.map(|place| Trait::Near(place.0)),
            entry.in_wall.then_some(Trait::InWall),
            entry.moving.map(Trait::Moving),
            entry
                .inside
                .map(|corners| Trait::Inside(corners.map(|corner| corner.0))),
            entry.slower_than.map(|speed| Trait::SlowerThan(speed.0)),
            entry
                .going
                .map(|way| Trait::Going(way.0.normalize_or_zero())),
            entry
                .facing
                .map(|way| Trait::Facing(way.0.normalize_or_zero())),
            entry.closer_than.map(|metres| Trait::CloserThan(metres.0)),
            entry.aims_at.map(|place| Trait::AimsAt(place.0)),
            entry.mounted.map(Trait::Mounted),
            entry.leads.map(Trait::Leads),
            entry.follows.map(Trait::Follows),
            entry.company.map(Trait::Company),
            entry
                .faster_than
                .map(|speed| Trait::FasterThan(speed.0, 0.0, BTreeMap::new())),
            entry.idle.then_some(Trait::Idle),
            entry.in_view.then_some(Trait::InView),
            entry.above.map(Trait::Above),
            entry.heading_for.map(|place| Trait::HeadingFor(place.0)),
            entry.off_navmesh.then_some(Trait::OffMesh),
        ];
        let traits = worded
            .into_iter()
            .flatten()
            .chain(others.into_iter().flatten().map(Ok))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            traits,
            radius: entry.radius.map_or(1.0, |radius| radius.0),
        })
    }

    /// Whether every object fits.
    pub(crate) fn is_plain(&self) -> bool {
        self.traits.is_empty()
    }

    pub(crate) fn refresh(&mut self, named: &Named) {
        for each in &mut self.traits {
            if let Trait::Beside(who) = each {
                who.refresh(named);
            }
        }
    }

    /// Notes where all are, if it will want to know.
    pub(crate) fn remember(&mut self, objects: &[(ObjectId, Object)], time: f32) {
        for each in &mut self.traits {
            if let Trait::FasterThan(_, then, places) = each {
                *then = time;
                *places = objects
                    .iter()
                    .map(|(id, object)| (*id, object.position.into()))
                    .collect();
            }
        }
    }

    pub(crate) fn fits(
        &self,
        &Sight {
            stage,
            world,
            bodies,
            viewers,
        }: &Sight<'_>,
        id: ObjectId,
        object: &Object,
        all: &[(ObjectId, Object)],
        time: f32,
    ) -> bool {
        let place = on_map(object.position);
        let velocity = || bodies.velocity(id);
        let near = || {
            all.iter().filter(|(other, theirs)| {
                *other != id && on_map(theirs.position).distance(place) <= self.radius
            })
        };
        self.traits.iter().all(|each| match each {
            Trait::Presence(presence) => *presence == object.presence,
            Trait::Doing(doing) => *doing == object.doing && !object.on_its_way,
            Trait::Fact(fact) => world.holds(id, fact) == Some(true),
            Trait::Near(centre) => centre.distance(place) <= self.radius,
            Trait::InWall => stage.terrain.is_in_wall(place),
            Trait::Moving(moving) => *moving == object.moving,
            Trait::Profile(profile) => *profile == object.profile,
            Trait::Inside([a, b]) => place.clamp(a.min(*b), a.max(*b)) == place,
            Trait::OffMesh => crate::terrain::floor_by(world, object.position.into())
                .is_none_or(|floor| on_map(floor).distance(place) > OFF_MESH),
            Trait::SlowerThan(speed) => {
                velocity().is_some_and(|velocity| velocity.length() < *speed)
            }
            Trait::Going(way) => velocity().is_some_and(|velocity| velocity.dot(*way) > 0.01),
            Trait::Facing(way) => on_map(object.facing).dot(*way) > 0.99,
            Trait::CloserThan(metres) => bodies.room(id).is_some_and(|room| room < *metres),
            Trait::AimsAt(spot) => world
                .output()
                .intents
                .iter()
                .any(|intent| intent.object == id && on_map(intent.aim).distance(*spot) < AIM),
            Trait::State(state) => *state == object.state,
            Trait::Label(label) => world.labels(id).is_ok_and(|labels| labels.contains(label)),
            Trait::Detail(detail) => object.presence == Presence::Real && *detail == object.detail,
            Trait::Mounted(mounted) => *mounted != object.parent.is_null(),
            Trait::Leads(leads) => *leads == (object.leader == id),
            Trait::Follows(follows) => {
                *follows == (object.leader != id && !object.leader.is_null())
            }
            Trait::Beside(who) => {
                near().any(|(other, theirs)| who.has(*other, || Some(theirs.type_name)))
            }
            Trait::Above(height) => object.position[1] > *height,
            Trait::InView => viewers.iter().any(|it| {
                let way = (place - on_map(it.position)).normalize_or_zero();
                it.facing == [0.0; 3]
                    || way.dot(on_map(it.facing)) >= libm::cosf(it.angle.to_radians() / 2.0)
            }),
            Trait::Idle => bodies.is_idle(id) && object.health > 0.0,
            Trait::HeadingFor(spot) => velocity().is_some_and(|it| {
                it.length() > 1.0
                    && it.normalize().dot((*spot - place).normalize_or_zero()) > STRAIGHT
            }),
            Trait::Company(count) => {
                near()
                    .filter(|(_, theirs)| theirs.presence == Presence::Real && !theirs.suspended)
                    .count()
                    >= *count
            }
            Trait::FasterThan(speed, then, places) => places.get(&id).is_some_and(|before| {
                before.distance(object.position.into()) > speed * (time - then)
            }),
        })
    }
}
