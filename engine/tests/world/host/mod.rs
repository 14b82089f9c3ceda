//! What the host gives to a world and gets from it, bad input included.

mod actions;
mod axes;
mod charge;
mod drawing;
mod float_mode;
mod hosting;
mod limits;
mod real;
mod refusals;
