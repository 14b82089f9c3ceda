//! A world, driven through the public API.

mod actions;
mod authoring;
mod changes;
mod charge;
mod game;
mod hosting;
mod meta;
mod real;
mod recordings;
mod refusals;
mod routes;
mod saves;
