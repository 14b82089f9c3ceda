//! From a mesh to a piece of a level.

use std::path::Path;

use glam::{Affine3A, Mat3, Vec3};
use populace_bake::{AgentSize, Geometry, GridMap, Plan, Refusal};
use populace_core::{FloatMode, MarkerKind, Source};

use crate::host::hosted_progress;
use crate::level::{Placing, Tiling, marker};
use crate::{Error, Host, LevelBuilder, Up};

/// How a file's numbers become metres with Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Import {
    /// Metres for one of its units, or for a cell of a `.map`.
    pub scale: f32,
    /// Which of its axes points up. A `.map` has none.
    pub up: Up,
}

impl Default for Import {
    fn default() -> Self {
        Self {
            scale: 1.0,
            up: Up::Y,
        }
    }
}

#[doc(hidden)]
impl From<Refusal> for Error {
    fn from(Refusal { place, cause }: Refusal) -> Self {
        Self::Invalid { place, cause }
    }
}

impl Import {
    /// Reads the meshes and markers of an OBJ, glTF, GLB or `.map` file. They come in metres with Y up, so bake them with
    /// a [`Host`] of the default space. The level that comes of that runs in any.
    pub fn read(&self, path: &Path) -> Result<Geometry, Error> {
        let _mode = FloatMode::enter();
        let bytes = std::fs::read(path).map_err(|error| Error::invalid(path.display(), error))?;
        let beside = |name: &str| match path.with_file_name("").join(name) {
            // A device or a pipe could be read for ever.
            path if path.metadata()?.is_file() => std::fs::read(path),
            _ => Err(std::io::Error::other("this is not a plain file")),
        };
        self.parse(&path.display().to_string(), &bytes, &beside)
    }

    /// The same for the `bytes` of a file with this name. `beside` gives those of a file that it refers to.
    pub fn parse(
        &self,
        name: &str,
        bytes: &[u8],
        beside: &dyn Fn(&str) -> std::io::Result<Vec<u8>>,
    ) -> Result<Geometry, Error> {
        let _mode = FloatMode::enter();
        if !(1e-6..=1e6).contains(&self.scale) {
            return Err(Error::invalid(
                "the scale",
                format!(
                    "{} is out of range: expected 0.000001 to 1,000,000",
                    self.scale
                ),
            ));
        }
        let turn = if self.up == Up::Z {
            Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y)
        } else {
            Mat3::IDENTITY
        };
        let transform = Affine3A::from_mat3(turn * self.scale);
        match name
            .rsplit('.')
            .next()
            .unwrap_or("")
            .to_ascii_lowercase()
            .as_str()
        {
            "obj" => {
                // Old tools write names in other encodings, and no number depends on those.
                let (source, _) = Source::decode_lossy(name, bytes)?;
                Ok(populace_bake::read_obj(&source, transform)?)
            }
            "gltf" | "glb" => Ok(populace_bake::read_gltf(name, bytes, transform, &|name| {
                FloatMode::as_host(|| beside(name))
            })?),
            "map" => Ok(Geometry::from_map(
                &GridMap::parse(&Source::decode(name, bytes)?)?,
                self.scale,
            )),
            _ => Err(Error::invalid(
                name,
                "expected a file that ends in .obj, .gltf, .glb or .map",
            )),
        }
    }

    /// Adds the markers of a TOML file to `geometry`, and marks its meshes as that says.
    pub fn add_markers(geometry: &mut Geometry, source: &Source) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        Ok(populace_bake::read_markers(source, geometry)?)
    }
}

/// How to bake.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bake {
    /// Each gets a navmesh. There can be eight, and all pieces of a level should have the same.
    pub agents: Vec<AgentSize>,
    /// The side of a voxel, in metres. By default it is half the smallest radius. Twice that bakes four times as fast.
    pub voxel: Option<f32>,
    /// Two opposite corners of what is baked, in the host's space. The navmesh runs right up to their sides, and joins
    /// that of a piece whose bounds lie against them.
    pub bounds: Option<[[f32; 3]; 2]>,
}

impl Default for Bake {
    fn default() -> Self {
        Self {
            agents: vec![AgentSize::default()],
            voxel: None,
            bounds: None,
        }
    }
}

impl Bake {
    /// Bakes navmesh, sight and positions from `geometry`, which is in the space of `host`, on its threads. The same
    /// input gives the same bytes. `progress` hears of the share that is done, and the log of the geometry's
    /// warnings and of what is likely wrong if little can be walked on.
    ///
    /// What it gives can be built as it is, have roads and more added, or be a piece of a larger level.
    pub fn run(
        &self,
        host: &Host,
        geometry: &Geometry,
        progress: impl FnMut(f32),
    ) -> Result<LevelBuilder, Error> {
        let _mode = FloatMode::enter();
        let jobs = &mut host.start_jobs(0)?;
        let mut plan = self.plan(host)?;
        let mut doors = Vec::new();
        let mut level = LevelBuilder::new();
        let mut seam_gates = Vec::new();
        geometry
            .warnings
            .iter()
            .for_each(|warning| host.warn(warning));
        for given in &geometry.markers {
            let ours = marker::placed(given, &Placing::of(host.space))
                .map_err(|cause| Error::invalid(format!("marker `{}`", given.key), cause))?;
            if ours.kind == MarkerKind::Door {
                plan.doors.push(marker::threshold(&ours));
                doors.push(ours.key.clone());
            } else if ours.kind == MarkerKind::Volume && !ours.what.is_empty() {
                plan.volumes
                    .push((marker::cuboid(&ours), ours.what.clone()));
            }
            // A marker belongs to the one piece that it stands in, though a door or a volume bears on the floor of others.
            let is_inside = |point: Vec3| {
                plan.bounds
                    .is_none_or(|[low, high]| (low.cmple(point) & point.cmplt(high)).all())
            };
            if is_inside(ours.position.into()) {
                seam_gates.extend(
                    marker::gate_ends(&ours)
                        .is_some_and(|ends| !ends.into_iter().all(is_inside))
                        .then_some(ours.key),
                );
                level.add_marker(given.clone());
            }
        }
        let mut ours = geometry.clone();
        ours.meshes
            .iter_mut()
            .flat_map(|mesh| &mut mesh.vertices)
            .for_each(|vertex| *vertex = host.space.point_in(*vertex).into());
        if host.space.is_mirrored() {
            ours.flip();
        }

        let baked = populace_bake::bake(&ours.meshes, &plan, jobs, &mut hosted_progress(progress))?;
        baked.warning.iter().for_each(|warning| host.warn(warning));
        let radii = plan.sizes.iter().map(|size| size.radius).collect();
        let step = plan
            .sizes
            .iter()
            .map(|size| size.height / 2.0)
            .fold(1.0, f32::min);
        level.tiling = Tiling {
            radii,
            step,
            properties: baked.properties,
            doors,
            seam_gates,
            patches: baked.patches,
        };
        Ok(level)
    }

    fn plan(&self, host: &Host) -> Result<Plan, Error> {
        let check =
            |place: &str, value: f32, low: f32, high: f32| match (low..=high).contains(&value) {
                true => Ok(value),
                false => Err(Error::invalid(
                    place,
                    format!("{value} is out of range: expected {low} to {high}"),
                )),
            };
        let mut sizes = self.agents.clone();
        sizes.sort_by(|a, b| a.radius.total_cmp(&b.radius));
        check("the number of agent sizes", sizes.len() as f32, 1.0, 8.0)?;
        let cell = check(
            "the voxel",
            self.voxel
                .unwrap_or((sizes[0].radius / 2.0).clamp(0.05, 0.5)),
            0.05,
            2.0,
        );
        for size in &sizes {
            check(
                "the agent's radius",
                size.radius,
                0.0,
                (100.0 * cell.as_ref().map_or(1.0, |cell| *cell)).min(20.0),
            )?;
            check("the agent's height", size.height, 0.1, 50.0)?;
            check("the agent's climb", size.climb, 0.0, size.height)?;
            check("the agent's slope", size.slope, 0.0, 85.0)?;
        }
        if sizes
            .windows(2)
            .any(|pair| pair[1].radius - pair[0].radius < 0.01)
        {
            return Err(Error::invalid(
                "the agent sizes",
                "two have the same radius, by which a type finds its own",
            ));
        }
        let bounds = self
            .bounds
            .map(|corners| corners.map(|corner| host.space.point_in(corner)));
        let edge = Vec3::splat(populace_core::WORLD_RADIUS);
        let bounds = bounds.map(|[a, b]| {
            if (a + b).is_nan() {
                [Vec3::ZERO; 2]
            } else {
                [a.min(b).max(-edge), a.max(b).min(edge)]
            }
        });
        if bounds.is_some_and(|[low, high]| populace_core::flat(high - low).min_element() < 0.5) {
            return Err(Error::invalid(
                "the bounds",
                "they must be at least half a metre long and wide, within 16,384 m of the origin",
            ));
        }
        Ok(Plan {
            sizes,
            cell: cell?,
            bounds,
            volumes: Vec::new(),
            doors: Vec::new(),
        })
    }
}
