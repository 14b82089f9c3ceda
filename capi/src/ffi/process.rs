//! What belongs to the whole process: the allocator, and the last word before it stops.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::{c_char, c_void};
use std::sync::OnceLock;

use crate::ffi::status::{Failure, call_back, call_back_with, guard, pop_status};
use crate::host::User;

/// Gives `size` bytes, aligned to `alignment`, which is a power of two. If it gives null, the process stops.
pub type pop_allocate_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, size: usize, alignment: usize) -> *mut c_void>;

/// Takes back what `pop_allocate_fn` gave for the same `size` and `alignment`.
pub type pop_free_fn = Option<
    unsafe extern "C" fn(user: *mut c_void, memory: *mut c_void, size: usize, alignment: usize),
>;

/// Hears of a panic in Populace. `message` lasts for the call.
pub type pop_panic_fn = Option<unsafe extern "C" fn(user: *mut c_void, message: *const c_char)>;

/// Fixed by `pop_set_allocator` or by the first allocation, whichever comes first. With no callbacks it is the system's.
static ALLOCATOR: OnceLock<(pop_allocate_fn, pop_free_fn, User)> = OnceLock::new();
static FAULT_HANDLER: OnceLock<(pop_panic_fn, User)> = OnceLock::new();

struct Allocator;

#[global_allocator]
static GLOBAL: Allocator = Allocator;

fn allocator() -> &'static (pop_allocate_fn, pop_free_fn, User) {
    ALLOCATOR.get_or_init(|| (None, None, User(std::ptr::null_mut())))
}

// SAFETY: the choice of allocator never changes once a block has been given, and the host's promises to be one.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let memory = match allocator() {
            (Some(allocate), _, user) => {
                call_back(|| allocate(user.0, layout.size(), layout.align())).cast()
            }
            _ => System.alloc(layout),
        };
        if memory.is_null() {
            report_fault("Populace is out of memory");
        }
        memory
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        match allocator() {
            (_, Some(free), user) => {
                call_back(|| free(user.0, memory.cast(), layout.size(), layout.align()))
            }
            _ => System.dealloc(memory, layout),
        }
    }
}

fn report_fault(message: &str) {
    if let Some((Some(handler), user)) = FAULT_HANDLER.get() {
        // SAFETY: the host gave this function for the life of the process.
        call_back_with(message, |line| unsafe { handler(user.0, line) });
    }
}

/// Has all memory come from you, for the life of the process. It must be the first call to Populace, and can be made
/// only once. Once every handle is destroyed, at most a few kilobytes stay allocated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_set_allocator(
    allocate: pop_allocate_fn,
    free: pop_free_fn,
    user: *mut c_void,
) -> pop_status {
    if allocate.is_none() || free.is_none() {
        // Making a message must not settle on the system's allocator.
        return crate::ffi::status::fail(
            pop_status::POP_ERROR_INVALID,
            "pop_set_allocator: a function is null",
        );
    }
    let too_late = |_| {
        Failure::invalid(
            "pop_set_allocator",
            "it must be the first call to Populace, and be made only once",
        )
    };
    guard(|| {
        ALLOCATOR
            .set((allocate, free, User(user)))
            .map_err(too_late)
    })
}

/// Has `handler` told of each panic, with its cause and its place in the source, and when memory runs out. Without
/// one, that goes to standard error. A library that was built with `panic=abort` stops the process when the handler
/// returns. It can be set once for the process.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_set_panic_handler(
    handler: pop_panic_fn,
    user: *mut c_void,
) -> pop_status {
    guard(|| {
        handler.ok_or_else(|| Failure::invalid("handler", "the function is null"))?;
        FAULT_HANDLER
            .set((handler, User(user)))
            .map_err(|_| Failure::invalid("handler", "one has been set already"))?;
        std::panic::set_hook(Box::new(|panic| report_fault(&format!("Populace {panic}"))));
        Ok(())
    })
}

/// The version of this header. `pop_version` gives that of the library.
pub const POP_VERSION_MAJOR: u32 = 0;
/// Its second number.
pub const POP_VERSION_MINOR: u32 = 2;
/// Its third.
pub const POP_VERSION_PATCH: u32 = 0;

/// The version of the library, such as "1.2.3". It lasts for the life of the process.
#[unsafe(no_mangle)]
pub extern "C" fn pop_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
