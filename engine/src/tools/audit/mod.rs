//! Flaws: what loads and runs, but cannot work as its designer meant. `populace check` reports them.

mod content;
mod level;
mod reach;
mod timeouts;

use populace_core::Problem;

/// One flaw. This serves the command, and may change in any release.
#[derive(Clone, Debug, PartialEq)]
pub struct Flaw {
    /// Its kind, in a word.
    pub kind: &'static str,
    /// The name in content, or the key in the level, of what has it.
    pub subject: String,
    /// Where that is written, if it is content.
    pub written: Option<Problem>,
    /// Where it is, if it is in the level. That is in metres, with Y up.
    pub position: Option<[f32; 3]>,
    /// What is wrong.
    pub cause: String,
    /// What to do about that.
    pub remedy: String,
}
