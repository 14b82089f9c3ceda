//! Checking that no NPC would have to run two `choose` nodes at once, or two `plan` nodes.

use std::collections::BTreeSet;

use populace_core::Names;
use populace_planner::tree::{Call, TreeId};

use crate::{AgentDefinitions, AgentType};

fn keyword(call: Call) -> &'static str {
    if let Call::Choose(_) = call {
        "choose"
    } else {
        "plan"
    }
}

/// Checks one type. All goals, actions and options must be valid.
pub fn check_calls(
    definitions: &AgentDefinitions,
    names: &Names,
    agent_type: &AgentType,
) -> Result<(), String> {
    kinds_in(definitions, names, agent_type, agent_type.tree, &[]).map(drop)
}

/// The kinds of call that `tree` may run, when it runs `inside` some.
fn kinds_in(
    definitions: &AgentDefinitions,
    names: &Names,
    agent_type: &AgentType,
    tree: TreeId,
    inside: &[&'static str],
) -> Result<BTreeSet<&'static str>, String> {
    let forest = &definitions.forest;
    for [first, second] in forest.calls_side_by_side(tree) {
        let first = kinds_of(definitions, names, agent_type, first, inside)?;
        let second = kinds_of(definitions, names, agent_type, second, inside)?;
        if let Some(kind) = first.intersection(&second).next() {
            return Err(format!(
                "two branches of a `parallel` would each run a `{kind}`, and an NPC runs one at a time"
            ));
        }
    }
    forest.calls(tree).try_fold(BTreeSet::new(), |all, call| {
        Ok(&all | &kinds_of(definitions, names, agent_type, call, inside)?)
    })
}

fn kinds_of(
    definitions: &AgentDefinitions,
    names: &Names,
    agent_type: &AgentType,
    call: Call,
    inside: &[&'static str],
) -> Result<BTreeSet<&'static str>, String> {
    let kind = keyword(call);
    let planning = &definitions.planning;
    if inside.contains(&kind) {
        return Err(format!(
            "it would run a `{kind}` inside a `{kind}`, and an NPC runs one at a time"
        ));
    }
    let callees: Vec<_> = match call {
        Call::Choose(label) => {
            let options = agent_type
                .options
                .iter()
                .map(|&number| &definitions.options[number]);
            let weighed = options.filter(|option| option.is_under(label));
            weighed
                .flat_map(|option| {
                    option
                        .prepare
                        .into_iter()
                        .chain([option.tree])
                        .map(|tree| (option.name, tree))
                })
                .collect()
        }
        Call::Plan(list) => {
            let goals = planning.lists[list as usize]
                .iter()
                .map(|&goal| &planning.goals[goal]);
            let variants = goals.flat_map(|goal| planning.relevant(goal, &agent_type.actions).0);
            let actions: BTreeSet<_> = variants
                .map(|variant| planning.variants[variant].action)
                .collect();
            actions
                .into_iter()
                .map(|action| (planning.actions[action].name, planning.actions[action].tree))
                .collect()
        }
    };
    callees
        .into_iter()
        .try_fold(BTreeSet::from([kind]), |all, (name, tree)| {
            let more = kinds_in(
                definitions,
                names,
                agent_type,
                tree,
                &[inside, &[kind]].concat(),
            );
            Ok(&all | &more.map_err(|why| format!("through `{}`, {why}", names.text(name)))?)
        })
}
