//! Importing, authoring, baking and streaming levels.

mod authoring;
mod baking;
mod covers;
mod exports;
mod gaps;
mod import;
mod streaming;
