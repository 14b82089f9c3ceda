//! Doing each kind of deed.

use std::collections::BTreeMap;

use glam::Vec3;
use populace::internal::Spanned;
use populace::{
    Area, Directive, Errand, Name, ObjectId, Post, Prop, Script, Stimulus, Targeting, Volume,
    VolumeId, World,
};

use super::pieces::swap_pieces;
use super::{Made, directives, frame};
use crate::gunfire::Field;
use crate::scenario::{Amount, Deed, DirectiveEntry, Pair, Written};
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
            Deed::Teleport(to) => self.teleport(world, object, to)?,
            Deed::Set { fact, value } => set_fact(world, object, name(fact), value),
            Deed::Stimulus {
                name: kind,
                at,
                radius,
                source,
            } => {
                let stimulus = self.stimulus(world, kind, *at, source.as_ref());
                stimulate(field, object, stimulus, *radius)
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
            } => throw(field, missile.get_ref(), first(source), object, *at),
            Deed::Shoot { source, damage } => shoot(field, first(source), object, damage.0)?,
            Deed::Schedule(schedule) => world.quest_set_schedule(object, name(schedule)),
            Deed::Label { name: label, has } => world.set_label(object, name(label), *has),
            Deed::Scout(seconds) => self.scout(world, made, object, seconds.0),
            Deed::Post {
                zone,
                script,
                facing,
            } => {
                let zone = self.zone(world, made, zone.as_ref())?;
                self.post(world, object, zone, *script, facing.as_ref())?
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
            } => send(
                world,
                object,
                self.destination(to.as_ref(), nth),
                *run,
                *or_nearest,
            ),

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
                add_volume(world, made, own, &volume, *seconds)
            }
            Deed::SaveAndLoad => self.save_and_load(world)?,
            Deed::AddStatic(entry) => world
                .add_static(&fixtures::static_object(scenario, terrain, entry)?)
                .map(drop),
            Deed::Control(other) => self.hand_over(field, made, first(other)),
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
            } => add_area(world, *at, radius.0, *factor, *seconds),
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
            Deed::RemoveProp(name) => self.remove_prop(world, made, name)?,
            Deed::AddPiece(_) | Deed::RemovePiece(_) => {
                Ok(swap_pieces(stage, world, self.frames + 1)?)
            }
        })
    }

    fn teleport(
        &self,
        world: &mut World,
        object: ObjectId,
        to: &Spanned<Pair>,
    ) -> Result<Answer, Error> {
        let scenario = &self.stage.scenario;
        let place = scenario.open_place(&self.stage.terrain, to)?;
        Ok(world.teleport(object, place.into(), scenario.facing(None)?))
    }

    /// Puts a viewer where `object` is, for some `seconds`.
    fn scout(&self, world: &World, made: &mut Made, object: ObjectId, seconds: f32) -> Answer {
        if let Some(object) = world.object(object) {
            made.scouts
                .push((object.position, self.frames + frame(seconds)));
        }
        Ok(())
    }

    fn post(
        &self,
        world: &mut World,
        object: ObjectId,
        zone: VolumeId,
        script: Script,
        facing: Option<&Spanned<Pair>>,
    ) -> Result<Answer, Error> {
        let mut post = Post::default();
        post.zone = zone;
        post.script = script;
        post.facing = self.stage.scenario.facing(facing)?;
        Ok(world.post(object, &post))
    }

    /// Where the `nth` object is sent: `to` a place, or else to its spot of the site.
    fn destination(&self, to: Option<&Spanned<Pair>>, nth: usize) -> Vec3 {
        match to {
            Some(to) => to.get_ref().point(),
            None => self.spots[nth % self.spots.len()],
        }
    }

    /// Loads a fresh save, and gives the world the tiles that it then asks for.
    fn save_and_load(&self, world: &mut World) -> Result<Answer, Error> {
        let tiles = world.load(&world.save(&[]))?.tiles;
        Ok(crate::run::stream(self.stage, world, &tiles))
    }

    /// Notes that the player takes control of `object`.
    fn hand_over(&self, field: &Field<'_>, made: &mut Made, object: ObjectId) -> Answer {
        if let Some(place) = field.place(object) {
            made.handovers.push((self.frames, object, place));
        }
        Ok(())
    }

    fn remove_prop(
        &self,
        world: &mut World,
        made: &mut Made,
        name: &Spanned<String>,
    ) -> Result<Answer, Error> {
        let scenario = &self.stage.scenario;
        let prop = made.props.remove(name.get_ref());
        let prop = prop.ok_or_else(|| scenario.problem(name, "no prop has this name now"))?;
        Ok(world.remove_prop(prop))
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

fn set_fact(world: &mut World, object: ObjectId, fact: Name, value: &Written) -> Answer {
    let value = match value {
        Written::Number(number) => *number,
        Written::Word(word) => world.content().value_of_word(fact, word)?,
    };
    world.set_fact(object, fact, value)
}

/// Puts `stimulus` into the next frame's input, aimed at `target`.
fn stimulate(
    field: &mut Field<'_>,
    target: ObjectId,
    mut stimulus: Stimulus,
    radius: Option<Amount>,
) -> Answer {
    stimulus.target = target;
    stimulus.radius = radius.map_or(0.0, |radius| radius.0);
    field.stimuli.push(stimulus);
    Ok(())
}

/// Throws `missile` `at` a place, or else at where `target` is.
fn throw(
    field: &mut Field<'_>,
    missile: &str,
    source: ObjectId,
    target: ObjectId,
    at: Option<Pair>,
) -> Answer {
    if let Some(to) = at.map(|at| at.point()).or(field.place(target)) {
        field.throw(missile, source, target, to);
    }
    Ok(())
}

fn shoot(
    field: &mut Field<'_>,
    source: ObjectId,
    target: ObjectId,
    damage: f32,
) -> Result<Answer, Error> {
    let from = field.place(source).unwrap_or_default();
    field.wound(target, source, from, damage)?;
    Ok(Ok(()))
}

fn send(world: &mut World, object: ObjectId, to: Vec3, run: bool, or_nearest: bool) -> Answer {
    let mut errand = Errand::new(to.into());
    errand.run = run;
    errand.or_nearest = or_nearest;
    world.send(object, &errand)
}

/// Adds `volume`, which later entries know by `name`.
fn add_volume(
    world: &mut World,
    made: &mut Made,
    name: &str,
    volume: &Volume,
    seconds: Option<Amount>,
) -> Answer {
    let id = world.add_volume(volume, seconds.map(|seconds| seconds.0))?;
    made.volumes.insert(name.to_owned(), id);
    Ok(())
}

fn add_area(
    world: &mut World,
    at: Pair,
    radius: f32,
    factor: f32,
    seconds: Option<Amount>,
) -> Answer {
    let area = Area::new(at.point().into(), radius, factor);
    world.add_area(area, seconds.map(|seconds| seconds.0))?;
    Ok(())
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
