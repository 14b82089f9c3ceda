//! What the game does to the world at set times.

use std::collections::BTreeMap;

use populace::internal::Spanned;
use populace::{
    Area, Directive, Errand, Host, LevelBuilder, ObjectId, Post, PreparedLevel, Prop, PropId,
    QuestGoal, Stimulus, Targeting, Volume, VolumeId, World,
};

use crate::gunfire::Field;
use crate::run::Named;
use crate::scenario::{Deed, DirectiveEntry, GoalEntry, PieceEntry, ScriptEntry, Written};
use crate::{Error, FRAMES_PER_SECOND, Stage};

/// What the script has made, by name.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Made {
    props: BTreeMap<String, PropId>,
    pub(crate) volumes: BTreeMap<String, VolumeId>,
    /// Where each scouting camera is, and the frame at which it ends.
    pub(crate) scouts: Vec<([f32; 3], u64)>,
    /// Each frame at which the first player has taken over another object, with that and where it stood.
    pub(crate) handovers: Vec<(u64, ObjectId, glam::Vec3)>,
}

/// Finds the faults of the script that can be found before it runs.
pub(crate) fn check(stage: &Stage) -> Result<(), Error> {
    let scenario = &stage.scenario;
    let file = &stage.scenario.file;
    for entry in &file.script {
        let ScriptEntry {
            at,
            every,
            until,
            who,
            deed,
        } = entry.get_ref();
        let is_npc = |who: &Spanned<String>| {
            let is_its = |key: &str| {
                who.get_ref().strip_prefix(key).is_some_and(|rest| {
                    rest.is_empty()
                        || rest
                            .strip_prefix('.')
                            .is_some_and(|text| stage.content.type_named(text).is_ok())
                })
            };
            stage.content.type_named(who.get_ref()).is_ok()
                || file
                    .objects
                    .iter()
                    .any(|object| object.name.as_ref() == Some(who.get_ref()))
                || file
                    .spawners
                    .iter()
                    .any(|spawner| is_its(spawner.key.get_ref()))
                || stage
                    .terrain
                    .survey
                    .iter()
                    .flat_map(World::markers)
                    .any(|marker| is_its(&marker.key))
        };
        let is_player = |who: &Spanned<String>| {
            file.players
                .iter()
                .any(|player| player.name.as_ref() == Some(who.get_ref()))
        };
        let problem = match (who, deed) {
            _ if at.0 > scenario.seconds() => {
                scenario.problem(entry, "the scenario ends before this")
            }
            _ if every.is_none() && until.is_some() => {
                scenario.problem(entry, "`until` goes with `every`")
            }
            (
                _,
                Deed::Stimulus { name, .. }
                | Deed::Option { name, .. }
                | Deed::Prefer { name, .. }
                | Deed::Order(DirectiveEntry {
                    option: Some(name), ..
                })
                | Deed::Volume { kind: name, .. }
                | Deed::Label { name, .. }
                | Deed::Schedule(name)
                | Deed::Order(DirectiveEntry { kind: name, .. })
                | Deed::Objective(DirectiveEntry { kind: name, .. })
                | Deed::Hostile { faction: name, .. }
                | Deed::Hostile { to: name, .. }
                | Deed::QuestGoal(GoalEntry { need: name, .. }),
            ) if stage.content.name(name.get_ref()).is_none() => {
                scenario.problem(name, "content has no such name")
            }
            (
                _,
                Deed::Stimulus {
                    at: None,
                    source: None,
                    ..
                },
            ) => scenario.problem(entry, "give `at` or a `source`"),
            (_, Deed::Drive(other) | Deed::Board(other)) if !is_npc(other) => {
                scenario.problem(other, "no [[object]] has this name")
            }
            _ if let Some(other) = deed
                .others()
                .find(|other| !is_npc(other) && !is_player(other)) =>
            {
                scenario.problem(other, "nobody has this name")
            }
            (Some(who), _)
                if !(is_npc(who)
                    || (is_player(who)
                        && matches!(
                            deed,
                            Deed::Set { .. }
                                | Deed::Label { .. }
                                | Deed::Drive(_)
                                | Deed::Dismount
                                | Deed::Order(_)
                                | Deed::Shoot { .. }
                        ))) =>
            {
                scenario.problem(who, "no [[object]] has this name")
            }
            (_, Deed::Set { fact, .. }) if stage.content.name(fact.get_ref()).is_none() => {
                scenario.problem(fact, "content has no such fact")
            }
            (
                None,
                Deed::Suspend
                | Deed::Resume
                | Deed::Remove
                | Deed::KeepReal(_)
                | Deed::Teleport(_)
                | Deed::Send { .. }
                | Deed::Option { .. }
                | Deed::Post { .. }
                | Deed::Threat { .. }
                | Deed::Join(_)
                | Deed::Drive(_)
                | Deed::Board(_)
                | Deed::Dismount
                | Deed::Acquire(_)
                | Deed::Release
                | Deed::QuestGoal(_)
                | Deed::Schedule(_)
                | Deed::Label { .. }
                | Deed::Order(_)
                | Deed::Objective(_)
                | Deed::ClearOrders
                | Deed::ClearObjectives
                | Deed::Throw { at: None, .. }
                | Deed::Shoot { .. }
                | Deed::Prefer { .. }
                | Deed::Follow(_)
                | Deed::Defend(_)
                | Deed::Push(_)
                | Deed::Scout(_),
            ) => scenario.problem(entry, "this needs `who`"),
            (_, Deed::Control(_)) if file.players.is_empty() => {
                scenario.problem(entry, "there is no player")
            }
            (_, Deed::Send { to, site, .. }) if to.is_some() == site.is_some() => {
                scenario.problem(entry, "give one of `to` and `site`")
            }
            (_, Deed::AddPiece(name) | Deed::RemovePiece(name)) if piece(stage, name).is_none() => {
                scenario.problem(name, "no [[piece]] has this name")
            }
            (_, Deed::Throw { missile, .. }) => {
                crate::rules::check_missile(stage, missile)?;
                continue;
            }
            _ => continue,
        };
        return Err(problem.into());
    }
    Ok(())
}

fn piece<'a>(stage: &'a Stage, name: &Spanned<String>) -> Option<&'a PieceEntry> {
    stage
        .scenario
        .file
        .pieces
        .iter()
        .find(|piece| piece.name == *name.get_ref())
}

/// The objects that have a name, or else are of the type with that name.
fn called(world: &World, named: &Named, text: &str) -> Vec<ObjectId> {
    let is_of_type = |id: &ObjectId| {
        world.object(*id).map(|object| object.type_name) == world.content().name(text)
    };
    named
        .get(text)
        .cloned()
        .unwrap_or_else(|| world.objects().filter(is_of_type).collect())
}

impl Deed {
    /// The names of the objects that it speaks of, besides those that it is done to.
    fn others(&self) -> impl Iterator<Item = &Spanned<String>> {
        let (first, second) = match self {
            Self::Control(other)
            | Self::Follow(other)
            | Self::Defend(other)
            | Self::Join(other)
            | Self::Drive(other)
            | Self::Board(other)
            | Self::Threat { other, .. } => (Some(other), None),
            Self::Throw { source, .. } | Self::Shoot { source, .. } => (Some(source), None),
            Self::Stimulus { source, .. } => (source.as_ref(), None),
            Self::Order(entry) | Self::Objective(entry) => (entry.target.as_ref(), None),
            Self::QuestGoal(entry) => (entry.target.as_ref(), entry.waits_for.as_ref()),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }
}

fn frame(seconds: f32) -> u64 {
    (seconds * FRAMES_PER_SECOND as f32).round() as u64
}

impl ScriptEntry {
    pub(crate) fn is_due(&self, frames: u64) -> bool {
        let last = self.every.map_or(frame(self.at.0), |_| {
            self.until.map_or(u64::MAX, |until| frame(until.0))
        });
        let period = self.every.map_or(1, |every| frame(every.0).max(1));
        (frame(self.at.0)..=last).contains(&frames)
            && (frames - frame(self.at.0)).is_multiple_of(period)
    }
}

/// Gives `world` the level as it is once all that is due before frame `end` has been done, if any of that is about pieces.
pub(crate) fn swap_pieces(stage: &Stage, world: &mut World, end: u64) -> Result<(), Error> {
    let scenario = &stage.scenario;
    let terrain = &stage.terrain;
    let mut parts = None;
    let mut entries: Vec<_> = scenario
        .file
        .script
        .iter()
        .map(Spanned::get_ref)
        .filter(|entry| frame(entry.at.0) < end)
        .collect();
    entries.sort_by_key(|entry| frame(entry.at.0));
    for entry in entries {
        let (Deed::AddPiece(name) | Deed::RemovePiece(name)) = &entry.deed else {
            continue;
        };
        let parts = parts.get_or_insert_with(|| stage.parts.clone());
        parts.remove_piece(name.get_ref());
        if let (Deed::AddPiece(_), Some(entry)) = (&entry.deed, piece(stage, name)) {
            let mut piece = LevelBuilder::new();
            scenario.lay(Some(terrain), &mut piece, &entry.roads, &entry.gates)?;
            for object in &entry.statics {
                piece.add_static(scenario.static_object(terrain, object)?);
            }
            parts.set_piece(name.get_ref(), piece);
        }
    }
    if let Some(parts) = parts {
        let host = Host::default();
        world.swap_level(PreparedLevel::new(
            &host,
            &parts.build(&host, |_| {})?,
            world.content(),
        )?)?;
    }
    Ok(())
}

fn place(stage: &Stage, world: &World, key: &Spanned<String>) -> Result<u32, Error> {
    world.find_static(key.get_ref()).ok_or_else(|| {
        stage
            .scenario
            .problem(key, "no static object has this key")
            .into()
    })
}

fn goal(
    stage: &Stage,
    world: &World,
    entry: &GoalEntry,
    first: impl Fn(&Spanned<String>) -> ObjectId,
) -> Result<QuestGoal, Error> {
    let scenario = &stage.scenario;
    let mut goal = QuestGoal::new(stage.name(world.content(), &entry.need)?);
    let at_site = entry
        .site
        .as_ref()
        .map(|site| scenario.spots(&stage.terrain, site))
        .transpose()?
        .map(|spots| spots[0]);
    goal.position = entry
        .to
        .as_ref()
        .map(|to| scenario.open_place(&stage.terrain, to))
        .transpose()?
        .or(at_site)
        .map(Into::into);
    goal.place = entry
        .place
        .as_ref()
        .map(|key| place(stage, world, key))
        .transpose()?;
    goal.target = entry.target.as_ref().map(&first).unwrap_or_default();
    goal.rank = entry.rank;
    goal.waits_for = entry.waits_for.as_ref().map_or(ObjectId::NULL, first);
    goal.waits_within = entry.within.map_or(0.0, |metres| metres.0);
    Ok(goal)
}

fn directive(
    stage: &Stage,
    world: &World,
    entry: &DirectiveEntry,
    target: ObjectId,
) -> Result<Directive, Error> {
    let mut directive = Directive::new(stage.name(world.content(), &entry.kind)?);
    directive.position = entry
        .to
        .as_ref()
        .map(|to| stage.scenario.open_place(&stage.terrain, to))
        .transpose()?
        .map(Into::into);
    directive.place = entry
        .place
        .as_ref()
        .map(|key| place(stage, world, key))
        .transpose()?;
    [directive.radius, directive.seconds] =
        [entry.radius, entry.seconds].map(|amount| amount.map(|amount| amount.0));
    directive.target = target;
    directive.rank = entry.rank;
    directive.option = entry
        .option
        .as_ref()
        .map(|name| stage.name(world.content(), name))
        .transpose()?
        .unwrap_or_default();
    directive.facing = entry
        .facing
        .map_or([0.0; 3], |facing| facing.point().into());
    Ok(directive)
}

/// Does what is due after this many `frames`.
pub(crate) fn play(
    field: &mut Field<'_>,
    (
        named,
        Made {
            props,
            volumes,
            scouts,
            handovers,
        },
    ): (&Named, &mut Made),
    frames: u64,
) -> Result<(), Error> {
    let stage = field.stage;
    let scenario = &field.stage.scenario;
    let terrain = &field.stage.terrain;
    let name = |text: &Spanned<String>| stage.content.name(text.get_ref()).unwrap_or_default();
    for entry in scenario
        .file
        .script
        .iter()
        .filter(|entry| entry.get_ref().is_due(frames))
    {
        let ScriptEntry { who, deed, .. } = entry.get_ref();
        let all: BTreeMap<_, _> = who
            .iter()
            .chain(deed.others())
            .map(|who| (who.get_ref(), called(field.world, named, who.get_ref())))
            .collect();
        let first = |who: &Spanned<String>| {
            all.get(who.get_ref())
                .and_then(|all| all.first().copied())
                .unwrap_or_default()
        };
        let objects = who
            .as_ref()
            .map_or(&[ObjectId::NULL][..], |who| &all[who.get_ref()]);
        let spots = if let Deed::Send {
            site: Some(site), ..
        } = deed
        {
            scenario.spots(terrain, site)?
        } else {
            &[]
        };
        for (nth, &object) in objects.iter().enumerate() {
            let world = &mut *field.world;
            // A spawner's name stands for those that have vanished too.
            if !object.is_null()
                && world.object(object).is_none()
                && who.as_ref().is_some_and(|who| {
                    scenario
                        .file
                        .objects
                        .iter()
                        .all(|it| it.name.as_ref() != Some(who.get_ref()))
                })
            {
                continue;
            }
            let done = match deed {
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
                    let of_source = || Some(world.object(first(source.as_ref()?))?.position);
                    let mut stimulus = Stimulus::new(
                        name(kind),
                        at.map(|at| at.point().into())
                            .or_else(of_source)
                            .unwrap_or_default(),
                    );
                    stimulus.target = object;
                    stimulus.radius = radius.map_or(0.0, |radius| radius.0);
                    stimulus.source = source.as_ref().map(first).unwrap_or_default();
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
                    let goal = goal(stage, world, entry, first)?;
                    world.quest_push_goal(object, &goal)
                }
                Deed::Objective(_) if nth > 0 => Ok(()),
                Deed::Order(entry) | Deed::Objective(entry) => {
                    let directive = directive(
                        stage,
                        world,
                        entry,
                        entry.target.as_ref().map(first).unwrap_or_default(),
                    )?;
                    match deed {
                        Deed::Order(_) => world.give_order(object, &directive),
                        _ => world.give_objective(object, &directive),
                    }
                }
                Deed::ClearOrders => world.clear_orders(object),
                Deed::Control(other) => {
                    handovers.extend(
                        field
                            .place(first(other))
                            .map(|place| (frames, first(other), place)),
                    );
                    Ok(())
                }
                Deed::Prefer { name: option, is } => {
                    world.set_preference(object, name(option), *is)
                }
                Deed::Follow(other) => world.set_targeting(object, Targeting::Follow(first(other))),
                Deed::Defend(other) => world.set_targeting(object, Targeting::Defend(first(other))),
                Deed::Push(by) => {
                    field.bodies.push(stage, object, by.0);
                    Ok(())
                }
                Deed::ClearObjectives => world.clear_objectives(object),
                Deed::Hostile { faction, to, is } => {
                    world.set_hostile(name(faction), name(to), *is)
                }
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
                Deed::Enable(key) => world.set_enabled(key, true),
                Deed::Disable(key) => world.set_enabled(key, false),
                Deed::Skip(seconds) => world.skip(seconds.0),
                Deed::Scout(seconds) => {
                    scouts.extend(
                        world
                            .object(object)
                            .map(|object| (object.position, frames + frame(seconds.0))),
                    );
                    Ok(())
                }
                Deed::Volume {
                    name: own,
                    kind,
                    at,
                    size,
                    seconds,
                } => {
                    let volume =
                        Volume::new(name(kind), at.point().into(), size.map(|side| side.0));
                    world
                        .add_volume(&volume, seconds.map(|seconds| seconds.0))
                        .map(|id| _ = volumes.insert(own.clone(), id))
                }
                Deed::Post {
                    zone,
                    script,
                    facing,
                } => {
                    let find = |zone: &Spanned<String>| {
                        let found = volumes
                            .get(zone.get_ref())
                            .copied()
                            .or(world.find_volume(zone.get_ref()));
                        found.ok_or_else(|| scenario.problem(zone, "no volume has this name now"))
                    };
                    let mut post = Post::default();
                    post.zone = zone.as_ref().map(find).transpose()?.unwrap_or_default();
                    post.script = *script;
                    post.facing = scenario.facing(facing.as_ref())?;
                    world.post(object, &post)
                }
                Deed::Threat {
                    other,
                    amount,
                    fixed: true,
                } => world.fix_threat(object, first(other), Some(*amount)),
                Deed::Threat { other, amount, .. } => {
                    world.add_threat(object, first(other), *amount)
                }
                Deed::SaveAndLoad => {
                    let tiles = world.load(&world.save(&[]))?.tiles;
                    crate::run::stream(stage, world, &tiles)
                }
                Deed::AddStatic(entry) => world
                    .add_static(&scenario.static_object(terrain, entry)?)
                    .map(drop),
                Deed::Send {
                    to,
                    run,
                    or_nearest,
                    ..
                } => {
                    let mut errand = Errand::new(
                        to.as_ref()
                            .map_or_else(|| spots[nth % spots.len()], |to| to.get_ref().point())
                            .into(),
                    );
                    errand.run = *run;
                    errand.or_nearest = *or_nearest;
                    world.send(object, &errand)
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
                    if let Some(factor) = factor.filter(|&factor| factor != f32::INFINITY) {
                        prop.factor = factor;
                        prop.see_through = true;
                        prop.shoot_through = true;
                        prop.no_cover = true;
                    }
                    match props.get(name) {
                        Some(&id) => world.move_prop(id, prop.position, prop.facing),
                        None => world
                            .add_prop(&prop)
                            .map(|id| _ = props.insert(name.clone(), id)),
                    }
                }
                Deed::RemoveProp(name) => world.remove_prop(
                    props
                        .remove(name.get_ref())
                        .ok_or_else(|| scenario.problem(name, "no prop has this name now"))?,
                ),
                Deed::AddPiece(_) | Deed::RemovePiece(_) => {
                    Ok(swap_pieces(stage, world, frames + 1)?)
                }
            };
            done.map_err(|error| scenario.refused(entry, error))?;
        }
    }
    Ok(())
}
