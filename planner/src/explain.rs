//! A tree as text, with what one NPC is doing in it.

use std::fmt::{Result, Write};

use crate::tree::Kind;
use crate::{Cursor, Tree};

impl Tree {
    /// Writes a line for each node. `>` marks the running branch, and each condition shows its last value.
    pub fn explain(&self, cursor: &Cursor, task_text: impl Fn(u32) -> String, out: &mut impl Write) -> Result {
        for (index, node) in self.nodes.iter().enumerate() {
            let running = cursor.running().is_some_and(|running| (index..node.end as usize).contains(&running));
            write!(out, "{} {}", if running { '>' } else { ' ' }, "  ".repeat(self.path(index).count() - 1))?;
            match node.kind {
                Kind::Select => write!(out, "select")?,
                Kind::Sequence => write!(out, "sequence")?,
                Kind::Repeat => write!(out, "repeat")?,
                Kind::Task(task) => write!(out, "{}", task_text(task))?,
            }
            if let Some((condition, text)) = &node.condition {
                write!(out, " if {text} ({})", condition.holds(cursor.truths()))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
