//! Orders, objectives, and who is hostile to whom.

use populace_agent::directive::queue;
use populace_agent::{Brief, Layer, Needs};
use populace_core::{FloatMode, NONE, Name, ObjectId, nanoseconds, unknown};
use populace_meta::objects::relation;
use populace_meta::travel::motion;
use serde::{Deserialize, Serialize};

use crate::persist::call::Call;
use crate::world::Tables;
use crate::{Error, World};

/// An [order](World::give_order) or an [objective](World::give_objective). It is about its target, or else its place, or
/// else its position.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Directive {
    /// Its kind, from content.
    pub kind: Name,
    /// An object, or null.
    pub target: ObjectId,
    /// The number of a static object.
    pub place: Option<u32>,
    /// A point. With none, it is where the object stands when it takes this up.
    pub position: Option<[f32; 3]>,
    /// The direction from which trouble is expected, or zero.
    pub facing: [f32; 3],
    /// The distance round that which it is about, if not that of its kind.
    pub radius: Option<f32>,
    /// How long it may take, or is to last, from when it is first in hand.
    pub seconds: Option<f32>,
    /// It comes before all of a lower rank, and interrupts them.
    pub rank: i32,
    /// The option that is to be used, for a kind that needs one. Its target is the directive's.
    pub option: Name,
}

impl Directive {
    /// One with only a kind.
    pub fn new(kind: Name) -> Self {
        let target = ObjectId::NULL;
        Self {
            kind,
            target,
            place: None,
            position: None,
            facing: [0.0; 3],
            radius: None,
            seconds: None,
            rank: 0,
            option: Name::default(),
        }
    }
}

impl World {
    fn direct(
        &mut self,
        object: ObjectId,
        layer: Layer,
        directive: &Directive,
    ) -> Result<(), Error> {
        let row = self.tables.row(object)?;
        let content = self.content();
        let space = &self.host.space;
        let &Directive {
            target,
            place,
            radius,
            seconds,
            rank,
            option,
            ..
        } = directive;
        let text = content.text(directive.kind);
        let invalid = |cause: &str| Error::invalid(format!("the {} `{text}`", layer.name()), cause);
        let kinds = content.0.definitions.directives(layer);
        let (kind, (_, needs)) = kinds
            .clone()
            .enumerate()
            .find(|(_, kind)| kind.0 == directive.kind)
            .ok_or_else(|| {
                invalid(&unknown(
                    layer.name(),
                    text,
                    kinds.map(|(name, _)| content.text(name)),
                ))
            })?;
        let Tables {
            environment,
            population,
            ..
        } = &self.tables;
        let has_target = !target.is_null();
        has_target.then(|| self.tables.row(target)).transpose()?;
        let position = directive
            .position
            .map(|point| self.point(&format!("the {}", layer.name()), point))
            .transpose()?;
        let facing = (directive.facing != [0.0; 3])
            .then(|| space.facing_in(directive.facing))
            .transpose();
        let facing = facing
            .map_err(|fault| invalid(&format!("its facing: {fault}")))?
            .unwrap_or_default();
        let radius = radius.map(|radius| space.length_in(radius));
        let faults = [
            (
                population.objects.living(object).is_none(),
                "the object is dead",
            ),
            (
                !content
                    .0
                    .definitions
                    .heeds(population.objects.kind[row].into(), layer),
                match layer {
                    Layer::Order => {
                        "the object cannot take orders, since no condition in its tree reads the fact `order`"
                    }
                    Layer::Objective => {
                        "the object cannot take objectives, since no condition in its tree reads the fact `objective`"
                    }
                },
            ),
            (
                target == object && needs != Needs::Option,
                "an object cannot be its own target",
            ),
            (
                needs == Needs::Option && !self.has_option(object, option).unwrap_or(false),
                "it needs an option that the object has",
            ),
            (
                place.is_some_and(|place| self.static_object(place).is_none_or(|it| it.slots == 0)),
                "no static object with a slot has that number",
            ),
            (
                radius.is_some_and(|radius| !(radius > 0.0 && radius <= 1000.0)),
                "expected a radius above zero, and up to 1 km",
            ),
            (
                seconds.is_some_and(|seconds| !(seconds > 0.0 && seconds <= 1e9)),
                "expected seconds above zero, and up to 1,000,000,000",
            ),
            (needs == Needs::Target && !has_target, "it needs a target"),
            (
                needs == Needs::Place && (place.is_none() || has_target),
                "it needs a place, and no target",
            ),
            (
                needs == Needs::Position && position.is_none() && place.is_none() && !has_target,
                "it needs a position, a place or a target",
            ),
        ];
        faults
            .into_iter()
            .find(|fault| fault.0)
            .map_or(Ok(()), |(_, cause)| Err(invalid(cause)))?;
        let brief = Brief {
            target,
            time: seconds.map_or(0, |seconds| nanoseconds(seconds).max(1)),
            position: position.unwrap_or_else(|| {
                motion::position_now(&environment.scene().setting, &population.objects, row)
            }),
            facing,
            radius: radius.unwrap_or(0.0),
            place: place.unwrap_or(NONE),
            kind: kind as u32,
            rank,
            option,
            is_unplaced: position.is_none().into(),
        };
        let Tables {
            environment,
            population,
            agents,
            events,
            ..
        } = &mut self.tables;
        queue::direct(
            &environment.scene(),
            &population.objects,
            &mut agents.brains,
            &mut agents.knowledge.squads,
            row,
            layer,
            brief,
            events,
        );
        Ok(())
    }

    /// Gives one NPC an order, after those that it has of the same rank. A standing one replaces the last, and comes after all others.
    /// Its tree carries that out whenever it is real.
    /// `OrderDone` or `OrderFailed` tells of its end. This may allocate.
    pub fn give_order(&mut self, object: ObjectId, order: &Directive) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.direct(object, Layer::Order, order)?;
        self.recorder.note(&Call::GiveOrder(object, *order));
        Ok(())
    }

    /// The same for an objective, which all share who are in the group of `object` now. `ObjectiveDone` or `ObjectiveFailed`
    /// tells of its end, once.
    pub fn give_objective(&mut self, object: ObjectId, objective: &Directive) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.direct(object, Layer::Objective, objective)?;
        self.recorder.note(&Call::GiveObjective(object, *objective));
        Ok(())
    }

    fn clear_directives(&mut self, object: ObjectId, layer: Layer) -> Result<(), Error> {
        let _ = self.tables.row(object)?;
        let Tables {
            environment,
            population,
            agents,
            events,
            ..
        } = &mut self.tables;
        queue::clear_directives(
            &environment.scene(),
            &population.objects,
            &mut agents.brains,
            &mut agents.knowledge.squads,
            object,
            layer,
            events,
        );
        Ok(())
    }

    /// Has all orders of an object fail.
    pub fn clear_orders(&mut self, object: ObjectId) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.clear_directives(object, Layer::Order)?;
        self.recorder.note(&Call::ClearOrders(object));
        Ok(())
    }

    /// Has all objectives of an object fail, for all who share them.
    pub fn clear_objectives(&mut self, object: ObjectId) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.clear_directives(object, Layer::Objective)?;
        self.recorder.note(&Call::ClearObjectives(object));
        Ok(())
    }

    fn faction(&self, name: Name) -> Result<usize, Error> {
        let content = self.content();
        let all = &self.content().0.rules.factions;
        let refusal = || {
            unknown(
                "faction",
                content.text(name),
                all.iter().map(|&name| content.text(name)),
            )
        };
        all.iter()
            .position(|&other| other == name)
            .ok_or_else(|| Error::invalid("faction", refusal()))
    }

    /// Has the members of `faction` take those of `other` as targets, or not, whatever content says. That is one way only.
    /// A target that is no longer hostile is dropped at the next thought. This may allocate.
    pub fn set_hostile(&mut self, faction: Name, other: Name, hostile: bool) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.is_hostile(faction, other)?;
        relation::set_hostile(&mut self.tables.population.objects, faction, other, hostile);
        self.recorder
            .note(&Call::SetHostile(faction, other, hostile));
        Ok(())
    }

    /// Whether they do.
    pub fn is_hostile(&self, faction: Name, other: Name) -> Result<bool, Error> {
        let _mode = FloatMode::enter();
        Ok(relation::is_hostile(
            &self.content().0.rules,
            &self.tables.population.objects,
            self.faction(faction)?,
            self.faction(other)?,
        ))
    }
}
