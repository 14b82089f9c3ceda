//! Trees, options, plans, orders and objectives.

mod directives;
mod options;
mod plans;
mod rivals;
mod thinking;
