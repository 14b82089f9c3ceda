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
pub mod status;

pub mod party;
pub mod pointer;

pub mod process;

pub mod host;

pub mod content;

pub mod level;

pub mod authoring;

pub mod furnishing;

#[cfg(feature = "bake")]
pub mod bake;

pub mod settings;

pub mod world;

pub mod stats;

pub mod object;

pub mod brain;
pub mod directive;
pub mod quest;
pub mod search;
pub mod society;

pub mod explanation;

pub mod draw;
pub mod navigation;

pub mod changes;

pub mod ground;

pub mod resident;

pub mod tactics;

pub mod query;

pub mod input;

pub mod event;

pub mod output;

pub mod step;

pub mod save;

pub mod replay;
