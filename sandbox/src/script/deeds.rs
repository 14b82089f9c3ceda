//! Doing each kind of deed.

use std::collections::BTreeMap;

use glam::Vec3;
use populace::internal::Spanned;
use populace::{
    Area, Directive, Errand, Name, ObjectId, Post, Prop, Stimulus, Targeting, Volume, VolumeId,
    World,
};

use super::pieces::swap_pieces;
use super::{Made, directives, frame};
use crate::gunfire::Field;
use crate::scenario::{Deed, DirectiveEntry, Pair, Written};
use crate::stage::fixtures;
use crate::{Error, Stage};

/// What the world said to a deed.
type Answer = Result<(), populace::Error>;

/// An entry of the script whose time has come.
pub(super) struct Cue<'a> {
    pub(super) stage: &'a Stage,
    pub(super) frames: u64,
    /// The objects that each of its names stood for as it began.
    pub(super) called: BTreeMap<&'a String, Vec<ObjectId>>,
    /// The spots of the site that it sends to, if any.
    pub(super) spots: &'a [Vec3],
}

impl Cue<'_> {
    /// Does `deed` to `object`, which is the `nth` that `who` stands for, or null. An error is a fault of the scenario.
    pub(super) fn perform(
        &self,
        field: &mut Field<'_>,
        made: &mut Made,
        deed: &Deed,
        nth: usize,
        object: ObjectId,
    ) -> Result<Answer, Error> {
        let stage = self.stage;
        let scenario = &stage.scenario;
        let terrain = &stage.terrain;
        let name = |text: &Spanned<String>| self.name(text);
        let first = |who: &Spanned<String>| self.first(who);
        let world = &mut *field.world;
        Ok(match deed {
            Deed::Suspend => world.suspend(object),
            Deed::Resume => world.resume(object),
            Deed::Remove => world.remove(object),
            Deed::KeepReal(keep) => world.keep_real(object, *keep),
            Deed::Teleport(to) => world.teleport(
                object,
                scenario.open_place(terrain, to)?.into(),
                scenario.facing(None)?,
            ),
            Deed::Set {
                fact,
                value: Written::Number(number),
            } => world.set_fact(object, name(fact), *number),
            Deed::Set {
                fact,
                value: Written::Word(word),
            } => world
                .content()
                .value_of_word(name(fact), word)
                .and_then(|value| world.set_fact(object, name(fact), value)),
            Deed::Stimulus {
                name: kind,
                at,
                radius,
                source,
            } => {
                let mut stimulus = self.stimulus(world, kind, *at, source.as_ref());
                stimulus.target = object;
                stimulus.radius = radius.map_or(0.0, |radius| radius.0);
                field.stimuli.push(stimulus);
                Ok(())
            }
            Deed::Option { name: option, has } => world.set_option(object, name(option), *has),
            Deed::Join(other) => world.set_group(object, first(other)),
            Deed::Drive(other) => world.mount(object, first(other), true),
            Deed::Board(other) => world.mount(object, first(other), false),
            Deed::Dismount => world.dismount(object),
            Deed::Acquire(quest) => world.quest_acquire(object, *quest),
            Deed::Release => world.quest_release(object),
            Deed::QuestGoal(entry) => {
                let goal = directives::goal(stage, world, entry, first)?;
                world.quest_push_goal(object, &goal)
            }
            Deed::Order(entry) => {
                let order = self.directive(world, entry)?;
                world.give_order(object, &order)
            }
            Deed::Objective(_) if nth > 0 => Ok(()),
            Deed::Objective(entry) => {
                let objective = self.directive(world, entry)?;
                world.give_objective(object, &objective)
            }
            Deed::ClearOrders => world.clear_orders(object),
            Deed::Prefer { name: option, is } => world.set_preference(object, name(option), *is),
            Deed::Follow(other) => world.set_targeting(object, Targeting::Follow(first(other))),
            Deed::Defend(other) => world.set_targeting(object, Targeting::Defend(first(other))),
            Deed::Push(by) => {
                field.bodies.push(stage, object, by.0);
                Ok(())
            }
            Deed::ClearObjectives => world.clear_objectives(object),
            Deed::Throw {
                missile,
                source,
                at,
            } => {
                let to = at.map(|at| at.point()).or(field.place(object));
                if let Some(to) = to {
                    field.throw(missile.get_ref(), first(source), object, to);
                }
                Ok(())
            }
            Deed::Shoot { source, damage } => {
                let from = field.place(first(source)).unwrap_or_default();
                Ok(field.wound(object, first(source), from, damage.0)?)
            }
            Deed::Schedule(schedule) => world.quest_set_schedule(object, name(schedule)),
            Deed::Label { name: label, has } => world.set_label(object, name(label), *has),
            Deed::Scout(seconds) => {
                made.scouts.extend(
                    world
                        .object(object)
                        .map(|object| (object.position, self.frames + frame(seconds.0))),
                );
                Ok(())
            }
            Deed::Post {
                zone,
                script,
                facing,
            } => {
                let mut post = Post::default();
                post.zone = self.zone(world, made, zone.as_ref())?;
                post.script = *script;
                post.facing = scenario.facing(facing.as_ref())?;
                world.post(object, &post)
            }
            Deed::Threat {
                other,
                amount,
                fixed: true,
            } => world.fix_threat(object, first(other), Some(*amount)),
            Deed::Threat { other, amount, .. } => world.add_threat(object, first(other), *amount),
            Deed::Send {
                to,
                run,
                or_nearest,
                ..
            } => {
                let mut errand = Errand::new(
                    to.as_ref()
                        .map_or_else(
                            || self.spots[nth % self.spots.len()],
                            |to| to.get_ref().point(),
                        )
                        .into(),
                );
                errand.run = *run;
                errand.or_nearest = *or_nearest;
                world.send(object, &errand)
            }

            Deed::Hostile { faction, to, is } => world.set_hostile(name(faction), name(to), *is),
            Deed::Enable(key) => world.set_enabled(key, true),
            Deed::Disable(key) => world.set_enabled(key, false),
            Deed::Skip(seconds) => world.skip(seconds.0),
            Deed::Volume {
                name: own,
                kind,
                at,
                size,
                seconds,
            } => {
                let volume = Volume::new(name(kind), at.point().into(), size.map(|side| side.0));
                world
                    .add_volume(&volume, seconds.map(|seconds| seconds.0))
                    .map(|id| _ = made.volumes.insert(own.clone(), id))
            }
            Deed::SaveAndLoad => {
                let tiles = world.load(&world.save(&[]))?.tiles;
                crate::run::stream(stage, world, &tiles)
            }
            Deed::AddStatic(entry) => world
                .add_static(&fixtures::static_object(scenario, terrain, entry)?)
                .map(drop),
            Deed::Control(other) => {
                made.handovers.extend(
                    field
                        .place(first(other))
                        .map(|place| (self.frames, first(other), place)),
                );
                Ok(())
            }
            Deed::Gate {
                key,
                state,
                seconds,
            } => world.set_gate(key, *state, seconds.map(|seconds| seconds.0)),
            Deed::Area {
                at,
                radius,
                factor,
                seconds,
            } => world
                .add_area(
                    Area::new(at.point().into(), radius.0, *factor),
                    seconds.map(|seconds| seconds.0),
                )
                .map(drop),
            Deed::Prop {
                name,
                at,
                size,
                facing,
                factor,
            } => {
                let mut prop = Prop::new(at.point().into(), size.map(|side| side.0));
                prop.facing = scenario.facing(facing.as_ref())?;
                place_prop(world, made, name, prop, *factor)
            }
            Deed::RemoveProp(name) => world.remove_prop(
                made.props
                    .remove(name.get_ref())
                    .ok_or_else(|| scenario.problem(name, "no prop has this name now"))?,
            ),
            Deed::AddPiece(_) | Deed::RemovePiece(_) => {
                Ok(swap_pieces(stage, world, self.frames + 1)?)
            }
        })
    }

    fn name(&self, text: &Spanned<String>) -> Name {
        self.stage.content.name(text.get_ref()).unwrap_or_default()
    }

    /// The first object that `who` stands for, or null.
    fn first(&self, who: &Spanned<String>) -> ObjectId {
        self.called
            .get(who.get_ref())
            .and_then(|all| all.first().copied())
            .unwrap_or_default()
    }

    /// A stimulus `at` a place, or else where its `source` is.
    fn stimulus(
        &self,
        world: &World,
        kind: &Spanned<String>,
        at: Option<Pair>,
        source: Option<&Spanned<String>>,
    ) -> Stimulus {
        let source = source.map(|source| self.first(source));
        let of_source = || Some(world.object(source?)?.position);
        let position = at.map(|at| at.point().into()).or_else(of_source);
        let mut stimulus = Stimulus::new(self.name(kind), position.unwrap_or_default());
        stimulus.source = source.unwrap_or_default();
        stimulus
    }

    fn directive(&self, world: &World, entry: &DirectiveEntry) -> Result<Directive, Error> {
        let target = entry.target.as_ref().map(|target| self.first(target));
        directives::directive(self.stage, world, entry, target.unwrap_or_default())
    }

    /// The volume of the script or of the level that is called `zone`; or null for none.
    fn zone(
        &self,
        world: &World,
        made: &Made,
        zone: Option<&Spanned<String>>,
    ) -> Result<VolumeId, Error> {
        let Some(zone) = zone else {
            return Ok(VolumeId::default());
        };
        let found = made
            .volumes
            .get(zone.get_ref())
            .copied()
            .or(world.find_volume(zone.get_ref()));
        Ok(found.ok_or_else(|| {
            self.stage
                .scenario
                .problem(zone, "no volume has this name now")
        })?)
    }
}

/// Adds `prop`, or moves the one that has its `name`. With a finite `factor`, it only makes the ground costlier.
fn place_prop(
    world: &mut World,
    made: &mut Made,
    name: &str,
    mut prop: Prop,
    factor: Option<f32>,
) -> Answer {
    if let Some(factor) = factor.filter(|&factor| factor != f32::INFINITY) {
        prop.factor = factor;
        prop.see_through = true;
        prop.shoot_through = true;
        prop.no_cover = true;
    }
    match made.props.get(name) {
        Some(&id) => world.move_prop(id, prop.position, prop.facing),
        None => world
            .add_prop(&prop)
            .map(|id| _ = made.props.insert(name.to_owned(), id)),
    }
}
