//! How an expectation turned out.

use populace::ObjectId;
use serde::{Deserialize, Serialize};

/// How an expectation turned out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// Its name.
    pub name: String,
    /// Whether it held.
    pub held: bool,
    /// The second at which that was settled.
    pub time: f32,
    /// What it counted then.
    pub count: usize,
    /// If it failed, the object to look at first: one that it counted too many, or one that it missed. It may be null.
    pub object: ObjectId,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let see = if self.object.is_null() {
            String::new()
        } else {
            format!("; see {}", self.object)
        };
        write!(
            out,
            "{} (counted {} at {:.2} s{see})",
            self.name, self.count, self.time
        )
    }
}
