//! From meshes to a piece of a level.

use std::ffi::{c_char, c_void};

use populace::{AgentSize, Bake, Geometry, Import, Mesh, Source, Up};

use crate::content::pop_source;
use crate::ffi::pointer::{
    borrow, borrow_mut, bytes, destroy, growing, handle, optional_text, out, pop_bool, pop_column,
    read_sized, read_sized_rows, text,
};
use crate::ffi::status::{Failure, guard, pop_status};
use crate::host::{pop_host, pop_progress_fn, progress, read_host};
use crate::level::furnishing::{pop_marker, read_marker};
use crate::level::pop_level_builder;

/// The meshes and the markers that a level, or a piece of one, is baked from. Use it from one thread at a time. A
/// library that was built without baking has none of the calls that take it.
pub struct pop_geometry(Geometry);

/// Makes a geometry with nothing in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_geometry_create(geometry: *mut *mut pop_geometry) -> pop_status {
    guard(|| {
        out(geometry, "geometry")
            .map(|geometry| _ = geometry.write(handle(pop_geometry(Geometry::default()))))
    })
}

/// Destroys `geometry`, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_geometry_destroy(geometry: *mut pop_geometry) -> pop_status {
    destroy(geometry)
}

unsafe fn add(
    geometry: *mut pop_geometry,
    work: impl FnOnce(&mut Geometry) -> Result<(), Failure>,
) -> pop_status {
    guard(|| work(&mut borrow_mut(geometry, "geometry")?.0))
}

/// Triangles with one surface. By default NPCs walk on it where it is level enough, and it stops bodies, sight and bullets.
#[repr(C)]
pub struct pop_mesh {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// Nobody stands on it.
    pub unwalkable: pop_bool,
    /// Sight passes, as through glass.
    pub see_through: pop_bool,
    /// Bullets pass, as through a bush.
    pub shoot_through: pop_bool,
    /// What errors call it.
    pub name: *const c_char,
    /// The property of its floor, which profiles put a cost on. Null stands for "ground".
    pub property: *const c_char,
    /// How many vertices it has.
    pub vertex_count: usize,
    /// Three floats for each.
    pub vertices: pop_column,
    /// How many triangles it has.
    pub triangle_count: usize,
    /// Three `uint32_t` for each. The top of a floor is where the cross product of `b - a` and `c - a` points.
    pub triangles: pop_column,
}
growing!(pop_mesh, triangles: pop_column);

/// Adds a copy of a mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_geometry_add_mesh(
    geometry: *mut pop_geometry,
    mesh: *const pop_mesh,
) -> pop_status {
    add(geometry, |geometry| {
        let given = read_sized(mesh)?;
        let mut mesh = Mesh::new(
            text(given.name, "pop_mesh.name")?,
            given
                .vertices
                .read(given.vertex_count, "pop_mesh.vertices")?
                .collect(),
            given
                .triangles
                .read(given.triangle_count, "pop_mesh.triangles")?
                .collect(),
        );
        let surface = &mut mesh.surface;
        surface.property = optional_text(given.property, "pop_mesh.property")?.into();
        [
            surface.unwalkable,
            surface.see_through,
            surface.shoot_through,
        ] = [given.unwalkable, given.see_through, given.shoot_through].map(|flag| flag != 0);
        geometry.meshes.push(mesh);
        Ok(())
    })
}

/// Adds a marker.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_geometry_add_marker(
    geometry: *mut pop_geometry,
    marker: *const pop_marker,
) -> pop_status {
    add(geometry, |geometry| {
        read_marker(marker).map(|marker| geometry.markers.push(marker))
    })
}

/// Adds the meshes and the markers of the OBJ, glTF, GLB or `.map` file at `path`. `scale` is the metres for one of its
/// units or cells, `up` is its `pop_up`, and `flip` turns its triangles over. They come in metres with Y up, so bake
/// them with a host of the default space. The level that comes of that runs in any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_geometry_import(
    geometry: *mut pop_geometry,
    path: *const c_char,
    scale: f32,
    up: u32,
    flip: pop_bool,
) -> pop_status {
    add(geometry, |geometry| {
        let mut import = Import::default();
        import.scale = scale;
        import.up = *[Up::Y, Up::Z]
            .get(up as usize)
            .ok_or_else(|| Failure::invalid("up", "it is not a pop_up"))?;
        let mut read = import.read(text(path, "path")?.as_ref())?;
        if flip != 0 {
            read.flip();
        }
        geometry.append(read);
        Ok(())
    })
}

/// Adds the markers of a TOML file, and marks the meshes that are there already as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_geometry_add_markers(
    geometry: *mut pop_geometry,
    source: *const pop_source,
) -> pop_status {
    add(geometry, |geometry| {
        let given = read_sized(source)?;
        let source = Source::decode(
            text(given.name, "pop_source.name")?,
            bytes(given.data, given.length, "pop_source.data")?,
        );
        Ok(Import::add_markers(
            geometry,
            &source.map_err(populace::Error::from)?,
        )?)
    })
}

/// A size of agent to bake a navmesh for, in metres. Each zero stands for the number of a person: 0.3, 1.8, 0.6 and 45.
#[repr(C)]
pub struct pop_agent_size {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// How far it keeps from walls.
    pub radius: f32,
    /// The headroom that it needs.
    pub height: f32,
    /// The highest step that it takes.
    pub climb: f32,
    /// The steepest floor that it walks on, in degrees.
    pub slope: f32,
}
growing!(pop_agent_size, slope: f32);

/// How to bake.
#[repr(C)]
pub struct pop_bake {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// The side of a voxel, in metres. Zero stands for half the smallest radius.
    pub voxel: f32,
    /// Each gets a navmesh. All pieces of a level should have the same.
    pub agents: *const pop_agent_size,
    /// How many there are, up to 8. None stands for a person.
    pub agent_count: usize,
    /// Two opposite corners of what is baked. The navmesh runs right up to their sides, and joins that of a piece whose
    /// bounds lie against them.
    pub bounds: [[f32; 3]; 2],
    /// Whether those are to be used.
    pub has_bounds: pop_bool,
}
growing!(pop_bake, has_bounds: pop_bool);

/// Bakes navmesh, sight and positions on the threads of `host`, whose log hears what is likely wrong if little can be
/// walked on. The same input gives the same bytes. The new builder can be built as it is, have more added, or be a
/// piece of another. `bake`, `host` and `on_progress` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_bake_run(
    geometry: *const pop_geometry,
    bake: *const pop_bake,
    host: *const pop_host,
    on_progress: pop_progress_fn,
    user: *mut c_void,
    builder: *mut *mut pop_level_builder,
) -> pop_status {
    guard(|| {
        let builder = out(builder, "builder")?;
        let mut ours = Bake::default();
        if !bake.is_null() {
            let given = read_sized(bake)?;
            let size = |given: pop_agent_size| {
                let mut size = AgentSize::default();
                let ours = [
                    &mut size.radius,
                    &mut size.height,
                    &mut size.climb,
                    &mut size.slope,
                ];
                let pairs =
                    ours.into_iter()
                        .zip([given.radius, given.height, given.climb, given.slope]);
                pairs
                    .filter(|pair| pair.1 != 0.0)
                    .for_each(|(ours, given)| *ours = given);
                size
            };
            if given.agent_count > 0 {
                ours.agents = read_sized_rows(given.agents, given.agent_count)?
                    .into_iter()
                    .map(size)
                    .collect();
            }
            ours.voxel = (given.voxel != 0.0).then_some(given.voxel);
            ours.bounds = (given.has_bounds != 0).then_some(given.bounds);
        }
        let baked = ours.run(
            &read_host(host)?,
            &borrow(geometry, "geometry")?.0,
            progress(on_progress, user),
        )?;
        builder.write(handle(pop_level_builder(baked)));
        Ok(())
    })
}
