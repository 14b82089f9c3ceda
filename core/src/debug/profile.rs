//! Zones and plots, for Tracy and for the host's own profiler. Without the `tracy` feature, a host that has no
//! profiler pays one test of a null pointer for each.

use std::ffi::CStr;
use std::sync::Arc;

use crate::FloatMode;

/// The host's own profiler. It is called on every thread that works on a frame.
pub trait Profiler: Send + Sync {
    /// A zone begins on this thread. What this returns is given to [`Self::end`].
    fn begin(&self, name: &'static CStr) -> u64;

    /// The zone that began last on this thread ends.
    fn end(&self, zone: u64);

    /// A count or a time has this value, at the end of a frame.
    fn plot(&self, name: &'static CStr, value: f64) {
        let _ = (name, value);
    }

    /// Whether it wants plots. Without them, a step does not time its jobs.
    fn takes_plots(&self) -> bool {
        true
    }
}

/// Where zones and plots go.
#[derive(Clone, Default)]
pub struct Profile(pub Option<Arc<dyn Profiler>>);

/// An open zone. It ends when dropped.
#[must_use]
pub struct Zone<'a> {
    host: Option<(&'a dyn Profiler, u64)>,
    #[cfg(feature = "tracy")]
    _span: Option<tracy_client::Span>,
}

impl Drop for Zone<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some((profiler, zone)) = self.host {
            FloatMode::as_host(|| profiler.end(zone));
        }
    }
}

impl Profile {
    /// Opens a zone on this thread.
    #[inline]
    #[track_caller]
    pub fn zone(&self, name: &'static CStr) -> Zone<'_> {
        #[cfg(feature = "tracy")]
        let at = std::panic::Location::caller();
        #[cfg(feature = "tracy")]
        let text = name.to_str().unwrap_or_default();
        Zone {
            host: self
                .0
                .as_deref()
                .map(|profiler| (profiler, FloatMode::as_host(|| profiler.begin(name)))),
            #[cfg(feature = "tracy")]
            _span: tracy_client::Client::running()
                .map(|client| client.span_alloc(Some(text), text, at.file(), at.line(), 0)),
        }
    }

    /// Whether anyone would see a plot.
    #[inline]
    pub fn takes_plots(&self) -> bool {
        cfg!(feature = "tracy")
            || self
                .0
                .as_ref()
                .is_some_and(|profiler| profiler.takes_plots())
    }
}

macro_rules! plots {
    ($($(#[$doc:meta])* $field:ident = $name:literal,)+) => {
        /// What is plotted at the end of each frame.
        pub struct Plots {
            $($(#[$doc])* pub $field: f64,)+
        }

        impl Profile {
            /// Plots each value.
            pub fn plot(&self, plots: &Plots) {
                $(
                    if let Some(profiler) = &self.0 {
                        let name = CStr::from_bytes_with_nul(concat!($name, "\0").as_bytes());
                        FloatMode::as_host(|| profiler.plot(name.unwrap_or_default(), plots.$field));
                    }
                    #[cfg(feature = "tracy")]
                    if let Some(client) = tracy_client::Client::running() {
                        client.plot(tracy_client::plot_name!($name), plots.$field);
                    }
                )+
            }
        }
    };
}

plots! {
    /// Dynamic objects.
    dynamic = "Populace: dynamic objects",
    /// Bulk objects.
    bulk = "Populace: bulk objects",
    /// Real objects.
    real = "Populace: real objects",
    /// Requests for routes that wait.
    routes = "Populace: routes waiting",
    /// Rays, position queries and commands that wait.
    tickets = "Populace: other tickets open",
    /// The share of its budget that the meta tick used, in per cent.
    meta_budget = "Populace: meta budget used (%)",
    /// The same for routes.
    route_budget = "Populace: route budget used (%)",
    /// The same for position queries.
    query_budget = "Populace: query budget used (%)",
    /// The same for repairs.
    repair_budget = "Populace: repair budget used (%)",
    /// The same for plans.
    plan_budget = "Populace: plan budget used (%)",
    /// The milliseconds of all work in the frame, on whichever thread.
    work = "Populace: work (ms)",
    /// Those of its longest dependent chain.
    chain = "Populace: longest chain (ms)",
    /// Those that had no work beside them.
    serial = "Populace: serial work (ms)",
}

/// Starts Tracy's client, unless it runs already.
pub(crate) fn start() {
    #[cfg(feature = "tracy")]
    tracy_client::Client::start();
}

/// Names this thread in Tracy.
pub(crate) fn name_thread(name: &str) {
    #[cfg(feature = "tracy")]
    tracy_client::Client::start().set_thread_name(name);
    let _ = name;
}
