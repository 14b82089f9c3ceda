//! Reading meshes and markers from files.

mod gltf;
mod lines;
mod marks;
mod names;
mod obj;
mod object;
mod scene;
mod sidecar;

pub use gltf::read_gltf;
pub use obj::read_obj;
pub use sidecar::read_markers;
