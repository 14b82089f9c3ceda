//! A world, driven through the public API.

mod host;
mod meta;
mod real;
mod refusals;
