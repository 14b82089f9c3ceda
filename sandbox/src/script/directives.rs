//! The quest goals, orders and objectives that a script gives.

use populace::internal::Spanned;
use populace::{Directive, ObjectId, QuestGoal, World};

use crate::scenario::{DirectiveEntry, GoalEntry};
use crate::{Error, Stage};

fn place(stage: &Stage, world: &World, key: &Spanned<String>) -> Result<u32, Error> {
    world.find_static(key.get_ref()).ok_or_else(|| {
        stage
            .scenario
            .problem(key, "no static object has this key")
            .into()
    })
}

pub(super) fn goal(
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

pub(super) fn directive(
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
    directive.radius = entry.radius.map(|radius| radius.0);
    directive.seconds = entry.seconds.map(|seconds| seconds.0);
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
