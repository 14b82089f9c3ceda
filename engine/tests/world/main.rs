//! A world, driven through the public API.

// What the tests share.
mod game;
mod shapes;

// Features.
mod combat;
mod decisions;
mod host;
mod levels;
mod living_world;
mod movement;
mod persist;

// The insides of `meta` and `agent`.
mod layers;
mod systems;
