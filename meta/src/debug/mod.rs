//! Explaining, drawing and checking objects. Nothing here changes what they do.

pub(crate) mod draw;
pub(crate) mod explain;
pub(crate) mod observe;
pub(crate) mod validate;
