//! Explaining, drawing and checking objects. Nothing here changes what they do.

pub mod draw;
pub mod explain;
pub mod observe;
pub mod validate;
