//! A world, driven through the public API.

mod actions;
mod authoring;
mod baking;
mod behaviours;
mod changes;
mod charge;
mod combat;
mod covers;
mod detection;
mod directives;
mod game;
mod parents;
mod quests;
mod spawners;
mod squads;
mod time;
mod viewers;

mod ground;
mod hosting;
mod import;
mod meta;
mod options;
mod plans;
mod positions;
mod real;
mod recordings;
mod refusals;
mod reloads;
mod routes;
mod saves;
mod shapes;
mod streaming;
mod thinking;
mod walking;
