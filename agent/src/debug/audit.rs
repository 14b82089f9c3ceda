//! What `populace check` asks of content, besides [which goals are out of reach](crate::Obstacle).

use populace_meta::Property;

use crate::AgentDefinitions;
use crate::tasks::kinds::{GoTo, TaskKind, Visit};

/// A reason to go to the static objects that have a label.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct LabelUse<'a> {
    /// The label.
    pub label: &'a str,
    /// Whether the NPC picks only a slot from which it has a way back.
    pub needs_way_back: bool,
}

impl AgentDefinitions {
    /// The labels that the tree, the options and the plans of a type can send it to.
    pub fn labels_used_by(&self, kind: usize) -> Vec<LabelUse<'_>> {
        let agent_type = &self.agent_types[kind];
        let planning = &self.planning;
        let options = agent_type
            .options
            .iter()
            .map(|&option| &self.options[option]);
        let actions = agent_type
            .actions
            .iter()
            .map(|&action| &planning.actions[action]);
        let trees = options
            .flat_map(|option| option.prepare.into_iter().chain([option.tree]))
            .chain(actions.clone().map(|action| action.tree))
            .chain([agent_type.tree]);

        let mut uses = Vec::new();
        for task in trees.flat_map(|tree| self.forest.tree(tree).tasks.clone()) {
            let (destination, needs_way_back) = match self.tasks[task as usize].kind {
                TaskKind::Visit(Visit(Some(destination))) => {
                    (&self.destinations[destination], true)
                }
                TaskKind::GoTo(GoTo(destination)) => (&self.destinations[destination], false),
                _ => continue,
            };
            if !destination.or_nearest {
                uses.push(LabelUse {
                    label: &destination.label,
                    needs_way_back,
                });
            }
        }
        let stations = actions
            .flat_map(|action| &planning.variants[action.variants.clone()])
            .filter_map(|it| it.station);
        uses.extend(stations.map(|station| LabelUse {
            label: &planning.stations[station].label,
            needs_way_back: true,
        }));
        uses
    }

    /// Whether any task, action or option changes `property`.
    pub fn changes(&self, property: Property) -> bool {
        self.writes
            .iter()
            .flatten()
            .any(|(changed, _)| *changed == property)
    }
}
