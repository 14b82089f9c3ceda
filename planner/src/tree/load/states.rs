//! Reading a `states` node, with its transitions.

use populace_core::schema::allow_parameters;
use populace_core::{Reader, Spanned, Value};
use schemars::JsonSchema;
use serde::Deserialize;

use super::nodes::{NodeReader, Reading};
use crate::tree::states::Transition;
use crate::tree::{Kind, Status};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum End {
    Done,
    Failed,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "transition", deny_unknown_fields)]
#[schemars(transform = allow_parameters)]
pub(in crate::tree) struct TransitionEntry {
    /// A state.
    to: Spanned<String>,
    /// Its condition.
    #[serde(rename = "if")]
    condition: Option<Spanned<String>>,
    /// How the state must have ended. Without this, it is taken as soon as its condition holds.
    on: Option<End>,
}

impl<'i> NodeReader<'_, '_, 'i> {
    pub(super) fn states(
        &mut self,
        body: &Value<'i>,
        start: Option<&Value<'i>>,
        own: usize,
        depth: usize,
    ) -> Option<Reading> {
        let states = self.reader.entries(Some(body));
        let loaded: Vec<_> = states
            .iter()
            .map(|(_, state)| {
                (
                    self.forest.nodes.len(),
                    self.node(state, &["go"], depth + 1),
                )
            })
            .collect();
        let find = |reader: &mut Reader<'_>, name: &Spanned<String>| {
            Some(
                loaded[reader.find(
                    "state",
                    name,
                    states.iter().map(|(name, _)| name.get_ref().as_str()),
                )?]
                .0 as u32,
            )
        };
        for ((name, state), &(node, tasks)) in states.iter().zip(&loaded) {
            let written = state
                .get_ref()
                .get("go")
                .and_then(|go| self.reader.read::<Vec<Spanned<TransitionEntry>>>(go));
            let transition = |way: &Spanned<TransitionEntry>| {
                let to = find(self.reader, &way.get_ref().to);
                self.transition(way, to)
            };
            let transitions = written.iter().flatten().filter_map(transition).collect();
            if tasks.is_some() {
                let detail = &mut self.forest.details[node];
                detail.name = self.vocabulary.names().intern(name.get_ref());
                detail.transitions = transitions;
            }
        }
        let start = start.or_else(|| {
            self.reader
                .fail(body.span(), "`states` needs a `start` beside it")
        })?;
        let start = self.reader.read(start)?;
        let first = find(self.reader, &start)? - own as u32;
        let tasks = loaded
            .iter()
            .try_fold(0, |most, (_, tasks)| Some(most.max((*tasks)?)))?;
        Some(Reading {
            kind: Kind::States(first),
            name: Some(start.into_inner()),
            tasks,
        })
    }

    /// Reads a transition to the node `to`. If there is no such state, the rest is still checked.
    fn transition(
        &mut self,
        way: &Spanned<TransitionEntry>,
        to: Option<u32>,
    ) -> Option<Transition> {
        let TransitionEntry { condition, on, .. } = way.get_ref();
        let guard = condition.as_ref().map(|text| self.guard(text));
        let on = match on {
            Some(End::Done) => Status::DONE,
            Some(End::Failed) => Status::FAILED,
            None if guard.is_some() => Status::RUNNING,
            None => {
                return self
                    .reader
                    .fail(way.span(), "a transition needs an `if`, an `on` or both");
            }
        };
        let (guard, terms) = guard.unwrap_or(Some(Default::default()))?;
        Some(Transition {
            on,
            guard,
            terms,
            to: to?,
        })
    }
}
