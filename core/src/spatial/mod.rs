//! Shapes, and finding what is near a point.

pub(crate) mod circle_index;
pub(crate) mod cuboid;
pub(crate) mod grid;
pub(crate) mod point_index;
pub(crate) mod points;
pub(crate) mod ring;
pub(crate) mod space;
pub(crate) mod tiling;
