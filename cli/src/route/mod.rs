//! `populace route`.

pub(crate) mod patches;
pub(crate) mod queries;
pub(crate) mod sight;

use std::path::PathBuf;

use populace::internal::{Graph, GridMap};
use populace_sandbox::{Error, read};
use serde_json::{Value, json};

use crate::machine::Machine;
use crate::{Report, progress};
use queries::Query;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A Moving AI .map, whose costs are in cells, a .patch file for a map that changes, a .gr file of directed links, or a baked level
    input: PathBuf,
    /// One query a line: a .scen file for a map, or `FROM TO`, `close FROM TO` and `open FROM TO` for a graph, or `X Y Z X Y Z` for a level
    #[arg(long, value_name = "FILE")]
    queries: PathBuf,
    /// In a baked level, take the navmesh for agents of this radius [default: the smallest]
    #[arg(long, value_name = "METRES")]
    agent_radius: Option<f32>,
    #[command(flatten)]
    machine: Machine,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Report, Error> {
    let extension = arguments
        .input
        .extension()
        .map(|extension| extension.to_string_lossy().to_ascii_lowercase());
    let host = arguments.machine.host()?;
    if !matches!(extension.as_deref(), Some("map" | "patch" | "gr")) {
        return crate::route::sight::paths(
            &arguments.input,
            &read(&arguments.queries)?,
            &host,
            arguments.agent_radius.unwrap_or(0.0),
        );
    }
    let input = read(&arguments.input)?;
    let source = read(&arguments.queries)?;
    let building = progress::bar("Building the network");
    let (queries, mut graph) = match extension.as_deref() {
        Some("map") => {
            let map = GridMap::parse(&input)?;
            (
                queries::for_map(&source, &map)?,
                Graph::from_map(&map, &host, building)?,
            )
        }
        Some("patch") => {
            let (map, queries) = crate::route::patches::read(&input, &source)?;
            (queries, Graph::from_map(&map, &host, building)?)
        }
        _ => {
            let graph = Graph::from_gr(&input, &host, building)?;
            (queries::for_graph(&source, graph.nodes())?, graph)
        }
    };

    let mut costs = Vec::new();
    let mut answering = progress::bar("Answering");
    for (done, (line, query)) in queries.iter().enumerate() {
        let at_line = |error: populace::Error| source.problem_in(line, error.to_string());
        match *query {
            Query::Cost(from, to) => costs.push(graph.cost(from, to).map_err(at_line)?),
            Query::Blocked => costs.push(None),
            Query::SetOpen(from, to, open) => {
                graph.set_open(from, to, false, open).map_err(at_line)?
            }
            Query::Rewire(ref links) => links
                .iter()
                .try_for_each(|&([from, to], open)| graph.set_open(from, to, true, open))
                .map_err(at_line)?,
        }
        answering(done as f32 / queries.len() as f32);
    }

    Ok(report(costs))
}

pub(crate) fn report(costs: Vec<Option<f64>>) -> Report {
    let number = |cost: f64| {
        if cost.fract() == 0.0 {
            json!(cost as u64)
        } else {
            json!((cost * 1e5).round() / 1e5)
        }
    };
    let costs: Vec<Value> = costs
        .into_iter()
        .map(|cost| cost.map_or(Value::Null, number))
        .collect();
    let text = costs
        .iter()
        .map(|cost| {
            if cost.is_null() {
                "no route\n".into()
            } else {
                format!("{cost}\n")
            }
        })
        .collect();
    Report {
        text,
        json: json!({ "costs": costs }),
        passed: true,
    }
}
