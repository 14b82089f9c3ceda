//! Reading meshes and markers from files.

mod gltf;
mod marks;
mod obj;
mod sidecar;

pub use gltf::read_gltf;
pub use obj::read_obj;
pub use sidecar::read_markers;
