//! What a frame writes to the host's log.

use std::fmt::{Arguments, Write};
use std::sync::Arc;

use crate::host::write_log;
use crate::{Log, LogLevel};

/// Frames for which a warning is not repeated. A fault that recurs in each frame must not flood the log.
const QUIET_FRAMES: u64 = 600;

/// What a frame can warn of.
#[derive(Clone, Copy)]
pub(crate) enum Topic {
    BadRow,
    SpawnFailed,
    EventsDropped,
    TilesLeftOut,
    PlanTooLarge,
    NoRoom,
    SightingsDropped,
    Overloaded,
}

pub(crate) struct Warnings {
    log: Option<Arc<dyn Log>>,
    /// For each topic, the frame from which it may be raised again.
    quiet_until: [u64; Topic::Overloaded as usize + 1],
    line: String,
}

impl Warnings {
    pub(crate) fn new(log: Option<Arc<dyn Log>>) -> Self {
        Self {
            log,
            quiet_until: Default::default(),
            line: String::with_capacity(256),
        }
    }

    /// Logs `text`, unless its topic was raised lately. It allocates nothing.
    #[cold]
    pub(crate) fn raise(&mut self, topic: Topic, frame: u64, text: Arguments<'_>) {
        if self.log.is_some() && frame >= self.quiet_until[topic as usize] {
            self.quiet_until[topic as usize] = frame + QUIET_FRAMES;
            self.line.clear();
            write!(self.line, "frame {frame}: {text}").expect("a string takes any text");
            write_log(self.log.as_deref(), LogLevel::Warning, &self.line);
        }
    }
}
