//! Plans for a soldier, from the outside data.

use dogoap::prelude::{Action, Compare, Datum, Goal, LocalState, Mutator, make_plan};
use populace_core::Source;
use populace_planner::goap::{Problem, Progress, Search, UNIT};
use serde_json::Value;

use crate::race::{Runner, Times, race};

/// One domain of flags, and queries on it with their known costs.
pub struct Soldier {
    domain: Value,
    queries: Vec<Value>,
    problems: Vec<Problem>,
}

fn flags(table: &Value) -> impl Iterator<Item = (&str, Datum)> {
    table
        .as_object()
        .into_iter()
        .flatten()
        .map(|(fact, value)| (fact.as_str(), Datum::Bool(value == true)))
}

impl Soldier {
    /// Reads `plans/soldier.toml` and its queries, from the folder that `POPULACE_DATA` names.
    pub fn read() -> Result<Self, Box<dyn std::error::Error>> {
        let folder = std::env::var("POPULACE_DATA").map_err(|_| "it needs POPULACE_DATA")?;
        let text = |name: &str| std::fs::read_to_string(format!("{folder}/plans/{name}"));
        let domain: Value = toml::from_str(&text("soldier.toml")?)?;
        let mut queries = Vec::new();
        let mut problems = Vec::new();
        for line in text("soldier.queries.jsonl")?.lines() {
            let mut query = line.parse::<Value>()?;
            let mut whole = domain.clone();
            let is_true = |fact: &str| {
                query["true_at_start"]
                    .as_array()
                    .is_some_and(|facts| facts.iter().any(|other| other == fact))
            };
            query["facts"] = flags(&domain["facts"])
                .map(|(fact, _)| (fact, is_true(fact)))
                .collect();
            whole["facts"] = query["facts"].clone();
            whole["goal"] = query["goal"].clone();
            problems.push(Problem::parse(&Source::new(
                "a query",
                toml::to_string(&whole)?,
            ))?);
            queries.push(query);
        }
        Ok(Self {
            domain,
            queries,
            problems,
        })
    }

    /// The cost of the plan for one query, and its steps.
    pub fn ours(&self, search: &mut Search, query: usize, steps: &mut Vec<usize>) -> Option<u64> {
        let Problem { domain, costs, .. } = &self.problems[0];
        let Problem { start, goals, .. } = &self.problems[query];
        search.begin(domain, costs, start, goals);
        let Progress::Found(cost) = search.run(domain, usize::MAX) else {
            return None;
        };
        steps.clear();
        steps.extend(search.steps());
        Some(cost / UNIT)
    }

    /// Checks our costs against the known ones, and times one of the first `count` queries.
    pub fn race(&self, count: usize, rounds: usize) -> Result<Times, String> {
        let action = |(name, entry): (&String, &Value)| {
            let action = flags(&entry["requires"])
                .fold(Action::new(name), |action, (fact, value)| {
                    action.with_precondition(fact, Compare::Equals(value))
                });
            let action = flags(&entry["effects"]).fold(action, |action, (fact, value)| {
                action.add_mutator(Mutator::Set(fact.into(), value))
            });
            action.set_cost(entry["cost"].as_u64().unwrap_or(1) as usize)
        };
        let actions: Vec<_> = self.domain["actions"]
            .as_object()
            .into_iter()
            .flatten()
            .map(action)
            .collect();
        let ends = |query: &Value| {
            let start = flags(&query["facts"]).fold(LocalState::new(), |state, (fact, value)| {
                state.with_datum(fact, value)
            });
            (
                start,
                flags(&query["goal"]).fold(Goal::new(), |goal, (fact, value)| {
                    goal.with_req(fact, Compare::Equals(value))
                }),
            )
        };
        let ends: Vec<_> = self.queries.iter().take(count).map(ends).collect();
        let peer = |(start, goal): &(LocalState, Goal)| {
            make_plan(start, &actions, goal).map(|(_, cost)| cost as u64)
        };

        let search = &mut Search::new(1 << 16);
        let steps = &mut Vec::new();
        for (number, (query, ends)) in self.queries.iter().zip(&ends).enumerate() {
            // The peer's heuristic can overestimate, so its plan may be dearer.
            let ours = self.ours(search, number, steps);
            let known = query["cost"].as_u64();
            let theirs = peer(ends);
            if ours != known || theirs < known || theirs.is_some() != known.is_some() {
                return Err(format!(
                    "query {number} costs {known:?}: we answer {ours:?}, and the peer {theirs:?}"
                ));
            }
        }
        let mut all = |count: usize| {
            (0..count)
                .filter_map(|query| self.ours(search, query, steps))
                .sum::<u64>()
        };
        let first = race(31, Runner(|_| all(50), 1), Runner(|_| (), 1)).ours;
        eprintln!("  the first 50 queries take {:.3} ms together", first / 1e6);
        Ok(race(
            rounds,
            Runner(|_| all(ends.len()), ends.len()),
            Runner(|_| ends.iter().filter_map(peer).sum::<u64>(), ends.len()),
        ))
    }
}
