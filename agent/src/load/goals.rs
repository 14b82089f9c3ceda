//! Reading goals, and setting up the planning problem of each for each type.

use populace_core::schema::ByHand;
use populace_core::{FactType, Metres, PlayDuration, Reader, SECOND, Spanned, Value};
use populace_planner::goap::{Requirements, read_requirements};
use schemars::JsonSchema;
use serde::Deserialize;

use super::plans::Cost;
use super::{Loader, Targets, or_else};
use crate::AgentDefinitions;
use crate::decision::goap::{Goal, MOST_SITES};
use crate::facts::registry::Origin;

/// A goal, as content gives it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "goal", deny_unknown_fields)]
#[expect(dead_code, reason = "some keys are read by hand")]
pub struct GoalEntry {
    /// What must come to hold, by fact. Of a list of tables, any one will do.
    #[schemars(required)]
    wants: ByHand<Requirements>,
    /// When it may be taken up.
    #[serde(rename = "if")]
    opens: Option<Spanned<String>>,
    /// How long it may be kept, if not as long as `if` holds.
    #[serde(rename = "while")]
    lasts: Option<Spanned<String>>,
    /// Whom it picks among.
    targets: Option<Targets>,
    /// What another target or another plan must save (1).
    switch_cost: Option<Cost>,
    /// How often a cheaper plan is sought (0.5 s).
    review: Option<PlayDuration>,
    /// How long it is left alone when it has no plan (1 s).
    retry_after: Option<PlayDuration>,
    /// Whether its walks are runs (if it has targets).
    run: Option<bool>,
    /// How far allies hear of it (30).
    earshot: Option<Metres>,
}

/// Declares the facts about allies who have the goal `name`.
pub fn declare_goal(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    name: &str,
    value: &Value<'_>,
) -> Option<()> {
    loader.goals.push(name.into());
    let goal = loader.goals.len() - 1;
    loader.add_fact(
        reader,
        value.span(),
        "allies.GOAL",
        &[name],
        FactType::Number,
        Origin::Allies(goal),
    )?;
    loader.add_fact(
        reader,
        value.span(),
        "allies.GOAL.arrival",
        &[name],
        FactType::Number,
        Origin::AlliesArrival(goal),
    )
}

/// Reads a goal.
pub fn read_goal(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    name: &str,
    value: &Value<'_>,
) -> Option<()> {
    let entry = reader.read::<GoalEntry>(value);
    let wants = value.get_ref().as_table()?.get("wants");
    let wants = wants.or_else(|| reader.fail(value.span(), "a goal needs `wants`"))?;
    let wants = read_requirements(reader, Some(wants), loader.facts());
    let entry = entry?;
    let opens = loader.condition(reader, entry.opens.as_ref());
    let goal = Goal {
        name: loader.names.intern(name),
        lasts: loader
            .condition(reader, entry.lasts.as_ref())
            .or(opens.clone()),
        opens,
        wants,
        is_targeted: entry.targets.is_some(),
        switch_cost: entry.switch_cost.map_or(1.0, |cost| cost.0),
        review: or_else(entry.review, SECOND / 2),
        retry_after: or_else(entry.retry_after, SECOND),
        runs: entry.run.unwrap_or(entry.targets.is_some()),
        earshot: entry.earshot.map_or(30.0, |metres| metres.0),
    };
    loader.definitions.planning.goals.push(goal);
    Some(())
}

/// Whether any action changes something that the goal with this number wants. All of both must be valid.
pub fn is_served(definitions: &AgentDefinitions, goal: usize) -> bool {
    let planning = &definitions.planning;
    !planning
        .relevant(
            &planning.goals[goal],
            &Vec::from_iter(0..planning.actions.len()),
        )
        .0
        .is_empty()
}

/// Sets up a problem for each goal, for the next type, which has these `actions`. All goals and actions must be valid.
pub fn ground(loader: &mut Loader<'_, '_>, kind: usize, actions: &[usize]) -> Result<(), String> {
    let planning = &mut loader.definitions.planning;
    let mut places = Vec::new();
    for number in 0..planning.goals.len() {
        let goal = &planning.goals[number];
        let (variants, facts) = planning.relevant(goal, actions);
        if !loader.grounds.contains_key(&(number, variants.clone())) {
            let ground = planning.ground(&loader.definitions.facts, goal, &variants, facts).ok_or_else(|| {
                    format!(
                        "its plans for `{}` would weigh over {MOST_SITES} places: lower the `choices` of their objects",
                        loader.names.text(goal.name)
                    )
                })?;
            loader
                .grounds
                .insert((number, variants.clone()), planning.grounds.len());
            planning.grounds.push(ground);
        }
        places.push(loader.grounds[&(number, variants)]);
    }
    planning
        .ground_of
        .resize(planning.ground_of.len().max(kind + 1), Vec::new());
    planning.ground_of[kind] = places;
    Ok(())
}
