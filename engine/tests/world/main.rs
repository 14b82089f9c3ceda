//! A world, driven through the public API.

mod actions;
mod authoring;
mod baking;
mod changes;
mod charge;
mod covers;
mod game;
mod ground;
mod hosting;
mod import;
mod meta;
mod real;
mod recordings;
mod refusals;
mod routes;
mod saves;
mod shapes;
mod streaming;
mod walking;
