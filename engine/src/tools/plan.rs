//! One planning problem, apart from any world.

use populace_core::{FloatMode, Source};
use populace_planner::goap::{Problem, Progress, Search, UNIT};

use crate::Error;

/// The most bytes that the nodes of one search take, besides their index.
const MEMORY: usize = 1 << 30;

/// A cheapest way from a start to a goal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// The names of its actions, in order.
    pub steps: Vec<String>,
    /// What they cost together.
    pub cost: f64,
}

impl Plan {
    /// Solves the problem in a TOML file. `None` means that it has no plan. One that is too large to settle is an error.
    pub fn solve(source: &Source) -> Result<Option<Self>, Error> {
        let _mode = FloatMode::enter();
        let Problem {
            domain,
            names,
            costs,
            start,
            goals,
        } = Problem::parse(source)?;
        let mut search = Search::new(MEMORY / (32 + size_of_val(&start[..])));
        search.begin(&domain, &costs, &start, &goals);
        match search.run(&domain, usize::MAX) {
            Progress::Found(cost) => Ok(Some(Self {
                steps: search.steps().map(|action| names[action].clone()).collect(),
                cost: cost as f64 / UNIT as f64,
            })),
            Progress::NoPlan => Ok(None),
            _ => Err(Error::invalid(
                source.name(),
                format!(
                    "the search has reached its limit of {} nodes, and there may be a plan",
                    search.nodes()
                ),
            )),
        }
    }
}
