//! The C ABI of Populace. `include/populace.h` is generated from this crate, and is its documentation.

#![expect(unsafe_code, reason = "C gives raw pointers")]
#![expect(non_camel_case_types, reason = "the names are those of the header")]
#![expect(
    clippy::missing_safety_doc,
    reason = "the header opens with the rules that all calls share"
)]
#![expect(
    unsafe_op_in_unsafe_fn,
    reason = "each pointer is the host's, under those rules, and `pointer` checks it"
)]

// In the order of the header.
pub mod ffi;

pub mod host;

pub mod content;

pub mod level;

pub mod world;

pub mod api;

pub mod streaming;

pub mod tools;

pub mod frame;

pub mod persist;
