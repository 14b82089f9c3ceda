//! The flags that say what to run on.

use std::io::Write;
use std::sync::Arc;

use populace::{Host, LogLevel, Simd};
use populace_sandbox::Error;

#[derive(clap::Args, Default)]
pub(crate) struct Machine {
    /// Threads, the main one included [default: the cores, up to 4]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// The instructions for kernels [default: auto]
    #[arg(long, value_parser = ["auto", "portable", "avx2", "avx512"])]
    simd: Option<String>,
}

impl Machine {
    pub(crate) fn host(&self) -> Result<Host, Error> {
        let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(4));
        let mut host = Host::with_threads(self.threads.map_or_else(cores, usize::from));
        if let Some(name) = self.simd.as_deref().filter(|&name| name != "auto") {
            host.simd = Simd::available()
                .find(|simd| simd.name() == name)
                .ok_or_else(|| {
                    let names = Simd::available()
                        .map(Simd::name)
                        .collect::<Vec<_>>()
                        .join(", ");
                    Error::Request(format!("--simd {name}: this processor has only: {names}"))
                })?;
        }
        host.log = Some(Arc::new(|level, line: &str| {
            if level >= LogLevel::Warning {
                warn(line);
            }
        }));
        Ok(host)
    }
}

pub(crate) fn warn(line: &str) {
    // With standard error closed, there is nobody to tell.
    let _ = writeln!(std::io::stderr(), "warning: {line}");
}
