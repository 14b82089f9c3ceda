//! The host's rules: its space, its threads, its log and its profiler.

pub(crate) mod settings;
pub(crate) mod space;

use std::sync::Arc;

use populace_core::lanes::Simd;
use populace_core::profile::{Profile, Profiler};
use populace_core::{Executor, FloatMode, Jobs};

use crate::host::settings::check_count;
use crate::{Error, Space};

const MAX_THREADS: usize = 256;

/// How much a line of the log matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LogLevel {
    /// Something that a programmer may want to know.
    Info,
    /// Something was skipped or dropped, and the world goes on.
    Warning,
}

/// The host's log. It may be called on any thread that runs a step.
pub trait Log: Send + Sync {
    /// Takes one line, with no line end.
    fn write(&self, level: LogLevel, line: &str);
}

impl<F: Fn(LogLevel, &str) + Send + Sync> Log for F {
    fn write(&self, level: LogLevel, line: &str) {
        self(level, line);
    }
}

/// Gives a line to the host's log, if it has one.
pub(crate) fn write_log(log: Option<&dyn Log>, level: LogLevel, line: &str) {
    if let Some(log) = log {
        FloatMode::as_host(|| log.write(level, line));
    }
}

/// The host's `progress` callback, to be called from our own code.
pub(crate) fn hosted_progress(mut progress: impl FnMut(f32)) -> impl FnMut(f32) {
    move |share| FloatMode::as_host(|| progress(share))
}

/// The engine that Populace runs in. Fill one in once, and give it to each level and world. Nothing in it changes
/// what NPCs do.
#[derive(Clone)]
#[non_exhaustive]
pub struct Host {
    /// Its units and axes.
    pub space: Space,
    /// The most threads that work at once, the caller's included. Without an `executor`, each world starts one less
    /// than this of its own.
    pub threads: usize,
    /// Its job system. With one, Populace starts no thread.
    pub executor: Option<Arc<dyn Executor>>,
    /// The instructions that kernels use.
    pub simd: Simd,
    /// Its log. Without one, Populace prints nothing.
    pub log: Option<Arc<dyn Log>>,
    /// Its profiler.
    pub profiler: Option<Arc<dyn Profiler>>,
}

impl Default for Host {
    /// Metres with Y up, and all work on the caller's thread.
    fn default() -> Self {
        Self::with_threads(1)
    }
}

impl Host {
    /// The default, but with this many threads.
    pub fn with_threads(threads: usize) -> Self {
        Self {
            space: Space::default(),
            threads,
            executor: None,
            simd: Simd::best(),
            log: None,
            profiler: None,
        }
    }

    /// Gives a warning to its log, if it has one.
    pub(crate) fn warn(&self, line: &str) {
        write_log(self.log.as_deref(), LogLevel::Warning, line);
    }

    /// Checks it, and starts a job system by its rules.
    pub(crate) fn start_jobs(&self, arena_bytes: usize) -> Result<Jobs, Error> {
        self.space.check()?;
        check_count("Host::threads", self.threads, MAX_THREADS)?;
        let mut jobs = match &self.executor {
            Some(executor) => Jobs::hosted(Arc::clone(executor), self.threads, arena_bytes),
            None => Jobs::new(self.threads, arena_bytes).map_err(Error::System)?,
        };
        jobs.profile = Profile(self.profiler.clone());
        Ok(jobs)
    }
}
