//! What the job system synchronises with. Its model check puts other types in the place of these.

pub(crate) use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering, fence};
pub(crate) use std::thread;

pub(crate) use crossbeam::queue::ArrayQueue;
pub(crate) use crossbeam::sync::WaitGroup;
pub(crate) use crossbeam::utils::Backoff;
pub(crate) use parking_lot::{Condvar, Mutex};

/// How long an idle worker looks for the next batch, outside of a step, before it sleeps: about what waking it would cost.
pub(crate) const SPIN: std::time::Duration = std::time::Duration::from_micros(50);

/// How many forks deep one thread shares out its work.
pub(crate) const NESTING: usize = 3;
