//! Profiler zones. Without the `tracy` feature they compile to nothing.

/// An open zone. It ends when dropped.
#[must_use]
pub struct Zone {
    #[cfg(feature = "tracy")]
    _span: Option<tracy_client::Span>,
}

/// Opens a zone on this thread.
#[inline]
#[track_caller]
pub fn zone(name: &'static str) -> Zone {
    #[cfg(feature = "tracy")]
    {
        let at = std::panic::Location::caller();
        let client = tracy_client::Client::running();
        Zone { _span: client.map(|client| client.span_alloc(Some(name), name, at.file(), at.line(), 0)) }
    }
    #[cfg(not(feature = "tracy"))]
    {
        let _ = name;
        Zone {}
    }
}

/// Names this thread in the profiler.
pub(crate) fn name_thread(name: &str) {
    #[cfg(feature = "tracy")]
    tracy_client::Client::start().set_thread_name(name);
    let _ = name;
}
