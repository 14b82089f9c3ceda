//! Statuses, messages, and the guard round every call.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ffi::c_char;
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

use populace::Error;
use populace::internal::FloatMode;

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum pop_status {
    /// It did what it was asked.
    POP_OK = 0,
    /// A pointer is null, a length or a `struct_size` is wrong, or a value cannot be used.
    POP_ERROR_INVALID = 1,
    /// A file of content or of markers has problems.
    POP_ERROR_PROBLEMS = 2,
    /// There is no room. The message names the limit, or the capacity to raise.
    POP_ERROR_FULL = 3,
    /// The object has been removed, or never existed.
    POP_ERROR_STALE = 4,
    /// A save, a level or a recording is not what was written.
    POP_ERROR_DAMAGED = 5,
    /// A save, a level or a recording is from a later release.
    POP_ERROR_NEWER = 6,
    /// A replay has parted from its recording.
    POP_ERROR_DIVERGED = 7,
    /// Another thread is using the world, or a step has been started and not finished.
    POP_ERROR_BUSY = 8,
    /// The call came from inside a callback.
    POP_ERROR_IN_CALLBACK = 9,
    /// The system would not start a thread.
    POP_ERROR_SYSTEM = 10,
    /// Populace met a fault of its own. If that was in a world, the world gives this status and the same message from
    /// then on. It can still give up its recording, and be destroyed. Other worlds go on.
    POP_ERROR_PANIC = 11,
    /// `pop_world_validate` has found a fault.
    POP_ERROR_UNSOUND = 12,
}

use pop_status::*;

pub(crate) struct Failure(pub(crate) pop_status, pub(crate) String);

impl Failure {
    pub(crate) fn invalid(place: &str, cause: impl std::fmt::Display) -> Self {
        Self(POP_ERROR_INVALID, format!("{place}: {cause}"))
    }

    pub(crate) fn null(place: &str) -> Self {
        Self::invalid(place, "the pointer is null")
    }

    pub(crate) fn of_panic(panic: &(dyn Any + Send)) -> Self {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Self(
            POP_ERROR_PANIC,
            format!("Populace panicked: {}", text.unwrap_or("it gave no reason")),
        )
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Problems(_) => POP_ERROR_PROBLEMS,
            Error::Full { .. } => POP_ERROR_FULL,
            Error::Stale(_) => POP_ERROR_STALE,
            Error::Damaged { .. } => POP_ERROR_DAMAGED,
            Error::Newer { .. } => POP_ERROR_NEWER,
            Error::Diverged { .. } => POP_ERROR_DIVERGED,
            Error::System(_) => POP_ERROR_SYSTEM,
            Error::Unsound { .. } => POP_ERROR_UNSOUND,
            _ => POP_ERROR_INVALID,
        };
        Self(status, error.to_string())
    }
}

/// Text that ends with a zero and needs no allocation, so that it can be made inside the allocator's own callbacks.
type Line = [u8; 2048];

/// Puts `text` in `line`, cut short if it must be.
fn fill(line: &mut Line, text: &str) {
    let length = text.floor_char_boundary(line.len() - 1);
    line[..length].copy_from_slice(&text.as_bytes()[..length]);
    line[length] = 0;
}

/// Calls the host with `text` as a C string. It is never inlined, so only a call that has text needs stack for it.
#[inline(never)]
pub(crate) fn call_back_with(text: &str, callback: impl FnOnce(*const c_char)) {
    let mut line: Line = [0; _];
    fill(&mut line, text);
    call_back(|| callback(line.as_ptr().cast()));
}

thread_local! {
    static MESSAGE: RefCell<Line> = const { RefCell::new([0; _]) };
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// Calls the host, in its own float mode.
#[inline]
pub(crate) fn call_back<T>(callback: impl FnOnce() -> T) -> T {
    let before = IN_CALLBACK.replace(true);
    let result = FloatMode::as_host(callback);
    IN_CALLBACK.set(before);
    result
}

pub(crate) fn fail(status: pop_status, message: &str) -> pop_status {
    MESSAGE.with_borrow_mut(|line| fill(line, message));
    status
}

/// Does the `work` of a call from the host, in the default float mode.
pub(crate) fn guard(work: impl FnOnce() -> Result<(), Failure>) -> pop_status {
    if IN_CALLBACK.get() {
        return fail(
            POP_ERROR_IN_CALLBACK,
            "Populace cannot be called from inside one of its callbacks",
        );
    }
    let _mode = FloatMode::enter();
    // Hiding the arguments keeps the compiler from computing with them before the switch.
    let work = black_box(work);
    match catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(Failure::of_panic(&*panic)))
    {
        Ok(()) => POP_OK,
        Err(Failure(status, message)) => fail(status, &message),
    }
}

/// Why the last call that failed on this thread did so, in at most 2,047 bytes. It is never null, and lasts until
/// the next failure on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn pop_last_error() -> *const c_char {
    MESSAGE.with(|message| message.as_ptr().cast_const().cast())
}
