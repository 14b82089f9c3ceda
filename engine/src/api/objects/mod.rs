//! Making, changing, finding and reading objects.

pub(crate) mod change;
pub(crate) mod inspect;
pub(crate) mod parent;
pub(crate) mod quest;
pub(crate) mod search;
pub(crate) mod skip;
pub(crate) mod statics;
