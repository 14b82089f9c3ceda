//! Saves, recordings, reloads, and content from an earlier release.

mod chunks;
mod clashes;
mod recordings;
mod reloads;
mod saves;
