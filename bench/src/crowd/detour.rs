//! The peer's side of the crowd. Its settings are in `detour.cpp`.

#![expect(unsafe_code, reason = "the peer is C++")]

use std::time::Duration;

use cpu_time::ThreadTime;
use glam::Vec3;
use populace::Mesh;

use super::{Crowd, FRAME_SECONDS, Order, RADIUS, SPEED};
use crate::city;
use crate::native::{Handle, bake_with_recast};

/// The most corners of a polygon, `DT_VERTS_PER_POLYGON`.
const CORNERS: usize = 6;
/// The nodes of a search, which are enough to cross the city.
const SEARCH_NODES: usize = 2048;

unsafe extern "C" {
    fn detour_polygon(query: Handle, nth: i32, corners: *mut [[f32; 3]; CORNERS]) -> i32;
    fn detour_crowd(
        query: Handle,
        starts: *const Vec3,
        count: i32,
        radius: f32,
        speed: f32,
    ) -> Handle;
    fn detour_crowd_send(crowd: Handle, query: Handle, index: i32, goal: *const Vec3) -> bool;
    fn detour_crowd_update(crowd: Handle, seconds: f32);
    fn detour_crowd_positions(crowd: Handle, positions: *mut Vec3);
}

/// A navmesh that Recast has baked.
pub struct RecastMesh {
    query: Handle,
}

impl RecastMesh {
    /// Bakes `meshes` for a person.
    pub fn bake(meshes: &[Mesh]) -> Result<Self, String> {
        let query = bake_with_recast(&city::triangles(meshes), SEARCH_NODES)?;
        Ok(Self { query })
    }

    /// The corners of each polygon.
    pub fn polygons(&self) -> impl Iterator<Item = Vec<[f32; 3]>> {
        (0..).map_while(|nth| {
            let mut corners = [[0.0; 3]; CORNERS];
            // SAFETY: the query is never freed, and `corners` has room for the largest polygon.
            let count = unsafe { detour_polygon(self.query, nth, &raw mut corners) };
            (count > 0).then(|| corners[..count as usize].to_vec())
        })
    }
}

/// A `dtCrowd`, in which an agent's index is its walker's number.
pub struct DetourCrowd {
    mesh: RecastMesh,
    crowd: Handle,
    positions: Vec<Vec3>,
}

impl DetourCrowd {
    /// Adds an agent at each start.
    pub fn new(mesh: RecastMesh, starts: &[Vec3]) -> Result<Self, String> {
        // SAFETY: the query is never freed, and the count is that of `starts`.
        let crowd = unsafe {
            detour_crowd(
                mesh.query,
                starts.as_ptr(),
                starts.len() as i32,
                RADIUS,
                SPEED,
            )
        };
        if crowd.is_null() {
            return Err("DetourCrowd could not place its agents".into());
        }
        Ok(Self {
            mesh,
            crowd,
            positions: starts.to_vec(),
        })
    }
}

impl Crowd for DetourCrowd {
    fn step(&mut self, orders: &[Order]) -> Result<Duration, String> {
        let start = ThreadTime::now();
        for &Order { walker, goal } in orders {
            assert!(walker < self.positions.len());
            // SAFETY: the crowd and the query are never freed, and the crowd has this agent.
            let has_path = unsafe {
                detour_crowd_send(self.crowd, self.mesh.query, walker as i32, &raw const goal)
            };
            if !has_path {
                return Err(format!("Detour has no path to {goal}"));
            }
        }
        // SAFETY: the crowd is never freed.
        unsafe { detour_crowd_update(self.crowd, FRAME_SECONDS) };
        let time = start.elapsed();

        // SAFETY: `positions` has a row for each agent.
        unsafe { detour_crowd_positions(self.crowd, self.positions.as_mut_ptr()) };
        Ok(time)
    }

    fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// DetourCrowd never ends an errand by itself.
    fn stopped(&self) -> &[usize] {
        &[]
    }
}
