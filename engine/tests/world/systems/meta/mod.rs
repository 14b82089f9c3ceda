//! The systems of `meta`, with a module for each feature.

mod groups;
mod needs;
mod objects;
mod presence;
mod quests;
mod scheduler;
mod spawning;
mod travel;
