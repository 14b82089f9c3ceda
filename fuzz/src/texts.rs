//! Targets for the text files that only the sandbox or the command reads, and for conditions.

use std::path::Path;

use populace::internal::{Graph, GridMap};
use populace::*;
use populace_sandbox::{Overrides, Run, Scenario, Stage};

use crate::game::Game;
use crate::queries::{Queries, Query};
use crate::{arena, patches, queries};

const MAP: &str = "type octile\nheight 4\nwidth 6\nmap\n......\n..@@..\n.T....\n....W.\n";
const GRAPH: &str = "p sp 4 5\na 1 2 3\na 2 3 1\na 3 1 4\na 1 3 9\na 3 4 0\n";
const PATCHES: &str = "type patch\npatches 1\npatch 0\nheight 2\nwidth 2\nmap\n@.\n.@\n";

pub fn condition(data: &[u8]) {
    thread_local!(static GAME: Game = Game::new(&Host::default(), &arena::levels()[0], arena::content(0), 0).map(|mut game| {
        game.play(40);
        game
    }).unwrap());
    if let Ok(condition) = arena::content(0).condition(&String::from_utf8_lossy(data)) {
        GAME.with(|game| {
            game.known
                .iter()
                .for_each(|&object| _ = game.world.holds(object, &condition))
        });
    }
}

/// Whether a scenario asks for what rightly takes long, or for other files.
fn is_heavy(key: &str, value: &toml::Value) -> bool {
    let most = match key {
        "field" | "dynamic" | "static" | "count" | "real_cap" | "bulk_cap" => 400.0,
        "repeat" | "uptime" | "pre_roll" => 4.0,
        "from" | "to" | "apart" => 100.0,
        "grid" => 5.0,
        "generate" | "file" | "map" | "content_files" => return true,
        _ => f64::INFINITY,
    };
    match value {
        toml::Value::Table(table) => table.iter().any(|(key, value)| is_heavy(key, value)),
        toml::Value::Array(list) => list.iter().any(|value| is_heavy(key, value)),
        _ => value
            .as_float()
            .or(value.as_integer().map(|number| number as f64))
            .is_some_and(|number| number > most),
    }
}

pub fn scenario(data: &[u8]) -> Result<(), populace_sandbox::Error> {
    let source = Source::decode("file.toml", data)?;
    if source
        .text()
        .parse()
        .is_ok_and(|table: toml::Table| is_heavy("", &table.into()))
    {
        return Ok(());
    }
    let stage = Stage::new(
        Scenario::parse(source, Path::new(""))?,
        &Overrides::default(),
        1,
        |_| {},
    )?;
    let start = || Run::new(&stage, &Host::default(), Settings::lockstep());
    start()?.flaws()?;
    let mut run = start()?;
    (0..150).try_for_each(|_| run.step(&mut ()))?;
    run.world().validate().unwrap();
    run.verdicts();
    Ok(())
}

fn ask_some(mut graph: Graph) {
    let ends = [
        graph.nodes().start,
        graph.nodes().end / 2,
        graph.nodes().end.saturating_sub(1),
    ];
    for (from, to) in ends.into_iter().flat_map(|from| ends.map(|to| (from, to))) {
        _ = (graph.cost(from, to), graph.set_open(from, to, true, false));
    }
}

pub fn map(data: &[u8]) -> Result<(), Error> {
    Graph::from_map(
        &GridMap::parse(&Source::decode("file.map", data)?)?,
        &Host::default(),
        |_| {},
    )
    .map(ask_some)
}

pub fn graph(data: &[u8]) -> Result<(), Error> {
    Graph::from_gr(&Source::decode("file.gr", data)?, &Host::default(), |_| {}).map(ask_some)
}

fn answer(mut graph: Graph, queries: Queries<'_>) {
    for (_, query) in queries {
        match query {
            Query::Cost(from, to) => _ = graph.cost(from, to).unwrap(),
            Query::Blocked => {}
            Query::SetOpen(from, to, open) => _ = graph.set_open(from, to, false, open),
            Query::Rewire(links) => links
                .into_iter()
                .for_each(|([from, to], open)| graph.set_open(from, to, true, open).unwrap()),
        }
    }
}

/// The same text is read as each kind of query file.
pub fn queries(data: &[u8]) -> Result<(), Error> {
    let source = Source::decode("queries", data)?;
    let host = Host::default();
    let map = GridMap::parse(&Source::new("", MAP))?;
    let graph = Graph::from_gr(&Source::new("", GRAPH), &host, |_| {})?;
    if let Ok(queries) = queries::for_map(&source, &map) {
        answer(Graph::from_map(&map, &host, |_| {})?, queries);
    }
    if let Ok(queries) = queries::for_graph(&source, graph.nodes()) {
        answer(graph, queries);
    }
    if let Ok(segments) = queries::pairs(&source, |_| true) {
        let survey = World::for_tools(&host, &arena::levels()[0])?;
        let travel = Travel::default();
        survey.test_lines(LineKind::Sight, &segments).unwrap();
        segments
            .iter()
            .for_each(|&[from, to]| _ = survey.path(&travel, from, to).unwrap());
    }
    let is_large = |word: &str| word.parse().is_ok_and(|side: u16| side > 64);
    if !source
        .text()
        .split(|c: char| !c.is_ascii_digit())
        .any(is_large)
    {
        _ = patches::read(&source, &Source::new("", "width 8\nheight 8\nP 0 0 1 1"));
        let (map, queries) = patches::read(&Source::new("", PATCHES), &source)?;
        answer(Graph::from_map(&map, &host, |_| {})?, queries);
    }
    Ok(())
}

pub fn problem(data: &[u8]) {
    use populace_planner::goap::{Problem, Search};
    if let Some(problem) = Source::decode("file.toml", data)
        .ok()
        .and_then(|source| Problem::parse(&source).ok())
    {
        let mut search = Search::new(2000);
        search.begin(
            &problem.domain,
            &problem.costs,
            &problem.start,
            &problem.goals,
        );
        search.run(&problem.domain, 2000);
    }
}
