//! Checking that no NPC would have to run two `choose` nodes at once, or two `plan` nodes.

use std::collections::BTreeSet;

use populace_planner::tree::Call;

use super::Loader;
use crate::AgentType;

fn keyword(call: Call) -> &'static str {
    if let Call::Choose(_) = call {
        "choose"
    } else {
        "plan"
    }
}

impl Loader<'_, '_> {
    /// Checks one type. All goals, actions and options must be valid.
    pub fn check_calls(&self, agent_type: &AgentType) -> Result<(), String> {
        self.kinds_in(agent_type, agent_type.tree, &[]).map(drop)
    }

    /// The kinds of call that `tree` may run, when it runs `inside` some.
    fn kinds_in(
        &self,
        agent_type: &AgentType,
        tree: populace_planner::tree::TreeId,
        inside: &[&'static str],
    ) -> Result<BTreeSet<&'static str>, String> {
        let forest = &self.definitions.forest;
        for [first, second] in forest.calls_side_by_side(tree) {
            let [first, second] = [
                self.kinds_of(agent_type, first, inside)?,
                self.kinds_of(agent_type, second, inside)?,
            ];
            if let Some(kind) = first.intersection(&second).next() {
                return Err(format!(
                    "two branches of a `parallel` would each run a `{kind}`, and an NPC runs one at a time"
                ));
            }
        }
        forest.calls(tree).try_fold(BTreeSet::new(), |all, call| {
            Ok(&all | &self.kinds_of(agent_type, call, inside)?)
        })
    }

    fn kinds_of(
        &self,
        agent_type: &AgentType,
        call: Call,
        inside: &[&'static str],
    ) -> Result<BTreeSet<&'static str>, String> {
        let kind = keyword(call);
        let planning = &self.definitions.planning;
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
                    .map(|&number| &self.definitions.options[number]);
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
                let variants =
                    goals.flat_map(|goal| planning.relevant(goal, &agent_type.actions).0);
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
                let more = self.kinds_in(agent_type, tree, &[inside, &[kind]].concat());
                Ok(&all
                    | &more.map_err(|why| format!("through `{}`, {why}", self.names.text(name)))?)
            })
    }
}
