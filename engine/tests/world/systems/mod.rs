//! The systems of `meta` and `agent`, each called directly with its tables.

/// Calls a system. An argument that is the name of a table stands for that table of the fixture.
macro_rules! run {
    ($fixture:ident, $($system:ident)::+ ($($arguments:tt)*)) => {
        run!(@$fixture, [$($system)::+], [], $($arguments)*,)
    };
    (@$fixture:ident, [$system:path], [$($done:expr),*], $(,)?) => {
        $system($($done),*)
    };
    (@$fixture:ident, $system:tt, [$($done:expr),*], $name:ident, $($rest:tt)*) => {
        run!(@$fixture, $system, [$($done,)* table!($fixture, $name)], $($rest)*)
    };
    (@$fixture:ident, $system:tt, [$($done:expr),*], $value:expr, $($rest:tt)*) => {
        run!(@$fixture, $system, [$($done,)* $value], $($rest)*)
    };
}

/// The table that a name stands for, or else the variable of that name.
#[rustfmt::skip]
macro_rules! table {
    ($f:ident, scene) => { &$f.scene };
    ($f:ident, setting) => { &$f.scene.setting };
    ($f:ident, rules) => { $f.scene.setting.rules };
    ($f:ident, definitions) => { $f.scene.definitions };
    ($f:ident, events) => { &mut *$f.events };
    ($f:ident, presences) => { &mut *$f.presences };
    ($f:ident, active) => { $f.presences.taken() };
    ($f:ident, population) => { &mut *$f.population };
    ($f:ident, tables) => { populace_meta::object_tables!($f.population) };
    ($f:ident, objects) => { &mut $f.population.objects };
    ($f:ident, places) => { &mut $f.population.places };
    ($f:ident, cells) => { &mut $f.population.places.cells };
    ($f:ident, slots) => { &mut $f.population.places.slots };
    ($f:ident, ambiences) => { &mut $f.population.places.ambiences };
    ($f:ident, viewers) => { &mut $f.population.viewers };
    ($f:ident, router) => { &mut $f.population.router };
    ($f:ident, turns) => { &mut $f.population.turns };
    ($f:ident, corridors) => { &mut $f.population.corridors };
    ($f:ident, spawners) => { &mut $f.population.spawners };
    ($f:ident, alarms) => { &mut $f.population.alarms };
    ($f:ident, agents) => { &mut *$f.agents };
    ($f:ident, brains) => { &mut $f.agents.brains };
    ($f:ident, knowledge) => { &mut $f.agents.knowledge };
    ($f:ident, squads) => { &mut $f.agents.knowledge.squads };
    ($f:ident, volumes) => { &mut $f.agents.knowledge.volumes };
    ($f:ident, decisions) => { &mut $f.agents.decisions };
    ($f:ident, readiness) => { &mut $f.agents.decisions.readiness };
    ($f:ident, grants) => { &mut $f.agents.decisions.grants };
    ($f:ident, learning) => { &mut $f.agents.decisions.learning };
    ($f:ident, postings) => { &mut $f.agents.postings };
    ($f:ident, standings) => { &mut $f.agents.standings };
    ($f:ident, struck) => { &mut $f.agents.struck };
    ($f:ident, rays) => { &mut $f.agents.rays };
    ($f:ident, queries) => { &mut $f.agents.queries };
    ($f:ident, commands) => { &mut $f.agents.commands };
    ($f:ident, claims) => { &mut $f.agents.claims };
    ($f:ident, crowd) => { &mut $f.agents.crowd };
    ($f:ident, scan) => { &mut $f.agents.scan };
    ($f:ident, thinkers) => { &mut $f.agents.thinkers };
    ($f:ident, $variable:ident) => { $variable };
}

mod agent;
mod fixture;
mod meta;
