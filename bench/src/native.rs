//! The peers that are system libraries: Embree 4, and Recast with Detour.

#![expect(unsafe_code, reason = "the peers are C and C++")]

use std::ffi::{CStr, c_char, c_void};

use bumpalo::Bump;
use glam::Vec3;
use libloading::Library;
use populace_core::lanes::Simd;
use populace_nav::mesh::Finder;

use crate::city::Scene;
use crate::race::{Runner, Times, race};
use crate::{paths, sight};

pub(crate) type Handle = *mut c_void;

/// An `RTCRay`.
#[repr(C, align(16))]
struct Ray {
    from: Vec3,
    near: f32,
    along: Vec3,
    time: f32,
    far: f32,
    mask: u32,
    id_and_flags: [u32; 2],
}

/// Times segments against `rtcOccluded1`, in a scene of the highest build quality. Embree is loaded as it runs.
pub fn race_embree(
    scene: &Scene,
    segments: &[[Vec3; 2]],
    simd: Simd,
    rounds: usize,
) -> Result<Times, String> {
    const TRIANGLES: u32 = 0;
    const HIGH_QUALITY: u32 = 2;
    const INDICES: [u32; 2] = [0, 0x5003];
    const VERTICES: [u32; 2] = [1, 0x9003];
    let path = libloading::library_filename("embree4");
    // SAFETY: Embree does nothing harmful when it is loaded.
    let library = unsafe { Library::new(&path) }.map_err(|error| {
        format!("{error}: install Embree 4, or put its folder in LD_LIBRARY_PATH")
    })?;
    let library = &*Box::leak(Box::new(library));
    macro_rules! function {
        ($name:literal: $($type:tt)+) => {
            *library.get::<unsafe extern "C" $($type)+>($name.as_bytes()).map_err(|error| error.to_string())?
        };
    }
    let corners: Vec<Vec3> = scene
        .triangles
        .iter()
        .flat_map(|triangle| triangle.0)
        .collect();
    let config: &CStr = c"threads=1";
    // SAFETY: the types are those of `rtcore.h`, and each buffer is as long as what is written to it.
    let (theirs, occluded) = unsafe {
        let device = function!("rtcNewDevice": fn(*const c_char) -> Handle)(config.as_ptr());
        let theirs = function!("rtcNewScene": fn(Handle) -> Handle)(device);
        let geometry = function!("rtcNewGeometry": fn(Handle, u32) -> Handle)(device, TRIANGLES);
        let buffer =
            function!("rtcSetNewGeometryBuffer": fn(Handle, u32, u32, u32, usize, usize) -> Handle);
        buffer(geometry, VERTICES[0], 0, VERTICES[1], 12, corners.len())
            .cast::<Vec3>()
            .copy_from(corners.as_ptr(), corners.len());
        let indices = buffer(
            geometry,
            INDICES[0],
            0,
            INDICES[1],
            12,
            scene.triangles.len(),
        )
        .cast::<u32>();
        (0..corners.len()).for_each(|corner| indices.add(corner).write(corner as u32));
        function!("rtcCommitGeometry": fn(Handle))(geometry);
        function!("rtcAttachGeometry": fn(Handle, Handle) -> u32)(theirs, geometry);
        function!("rtcSetSceneBuildQuality": fn(Handle, u32))(theirs, HIGH_QUALITY);
        function!("rtcCommitScene": fn(Handle))(theirs);
        (
            theirs,
            function!("rtcOccluded1": fn(Handle, *mut Ray, Handle)),
        )
    };
    let peer = |clear: &mut [bool]| {
        for (&[from, to], clear) in segments.iter().zip(clear) {
            let mut ray = Ray {
                from,
                near: 0.0,
                along: to - from,
                time: 0.0,
                far: 1.0,
                mask: u32::MAX,
                id_and_flags: [0; 2],
            };
            // SAFETY: the scene is committed, and is never released.
            unsafe { occluded(theirs, &raw mut ray, std::ptr::null_mut()) };
            *clear = ray.far >= 0.0;
        }
    };

    let count = segments.len();
    let mut own = vec![false; segments.len()];
    let mut other = vec![false; segments.len()];
    let mut race_in = |batch: usize| {
        let ours = |_| {
            segments
                .chunks(batch)
                .zip(own.chunks_mut(batch))
                .for_each(|(segments, clear)| sight::ours(scene, simd, segments, clear))
        };
        race(
            rounds,
            Runner(ours, count),
            Runner(|_| peer(&mut other), count),
        )
    };
    // A job of the frame has up to 128 rays.
    let [few, times] = [8, 128].map(&mut race_in);
    eprintln!("  in batches of 8: {:.2}×", few.peer / few.ours);
    eprintln!(
        "  {} triangles, {} of {count} segments clear",
        scene.triangles.len(),
        own.iter().filter(|&&clear| clear).count()
    );
    // Rounding can settle a segment either way that grazes an edge.
    match own
        .iter()
        .zip(&other)
        .filter(|(own, other)| own != other)
        .count()
    {
        unlike if unlike <= count / 10_000 + 1 => Ok(times),
        unlike => Err(format!(
            "{unlike} of {count} answers differ from the peer's"
        )),
    }
}

unsafe extern "C" {
    fn detour_bake(
        corners: *const Vec3,
        walkable: *const bool,
        triangles: i32,
        limit: i32,
    ) -> Handle;
    fn detour_path(
        query: Handle,
        ends: *const Vec3,
        reach: f32,
        points: *mut Vec3,
        capacity: i32,
    ) -> i32;
}

/// Bakes `triangles` with Recast. Returns a `dtNavMeshQuery` with `limit` nodes, which is never freed.
pub(crate) fn bake_with_recast(
    triangles: &[([Vec3; 3], bool)],
    limit: usize,
) -> Result<Handle, String> {
    let (corners, walkable): (Vec<_>, Vec<_>) = triangles.iter().copied().unzip();
    // SAFETY: both arrays have a row for each triangle.
    let query = unsafe {
        detour_bake(
            corners.as_ptr().cast(),
            walkable.as_ptr(),
            walkable.len() as i32,
            limit as i32,
        )
    };
    if query.is_null() {
        return Err("Recast failed".into());
    }
    Ok(query)
}

/// Times paths against Detour, on the navmesh that Recast bakes from the same triangles with the same voxels.
pub fn race_detour(scene: &Scene, count: usize, rounds: usize) -> Result<Times, String> {
    let limit = paths::limit(&scene.mesh);
    let query = bake_with_recast(&scene.triangles, limit)?;
    let arena = Bump::new();
    let mut own = Vec::new();
    let mut theirs = [Vec3::ZERO; 512];
    let finder = &mut Finder::new(&scene.mesh, limit, &arena);
    let peer = |ends: &[Vec3; 2], points: &mut [Vec3]| {
        // SAFETY: the query is never freed, and it writes no more than `points` holds.
        unsafe {
            detour_path(
                query,
                ends.as_ptr(),
                paths::REACH,
                points.as_mut_ptr(),
                points.len() as i32,
            ) as usize
        }
    };

    // The two navmeshes differ a little, so only the pairs are timed that both have a path for.
    let mut pairs = paths::pairs(&scene.mesh, count);
    let mut lengths = [0.0; 2];
    pairs.retain(|ends| {
        paths::ours(&scene.mesh, finder, *ends, &mut own);
        let found = peer(ends, &mut theirs);
        let is_kept = found > 0 && !own.is_empty();
        for (total, points) in lengths
            .iter_mut()
            .zip([&own[..], &theirs[..found]])
            .filter(|_| is_kept)
        {
            *total += points
                .windows(2)
                .map(|pair| pair[0].distance(pair[1]))
                .sum::<f32>();
        }
        is_kept
    });
    let kept = pairs.len();
    let longer = lengths[0] / lengths[1];
    eprintln!("  {kept} of {count} pairs; our paths are {longer:.3} times as long");
    if kept < count * 3 / 4 || !(0.9..1.02).contains(&longer) {
        return Err("the paths differ too much from the peer's".into());
    }
    let ours = |_| {
        pairs
            .iter()
            .for_each(|&ends| paths::ours(&scene.mesh, finder, ends, &mut own))
    };
    Ok(race(
        rounds,
        Runner(ours, kept),
        Runner(
            |_| {
                pairs
                    .iter()
                    .map(|ends| peer(ends, &mut theirs))
                    .sum::<usize>()
            },
            kept,
        ),
    ))
}

/// Says so if the peer is Debian's build of Detour.
pub(crate) fn warn_of_assertions() {
    if option_env!("POPULACE_RECAST").is_none() {
        eprintln!(
            "  Debian's Detour has assertions, which flatters us: build with POPULACE_RECAST"
        );
    }
}

/// Times paths in `city`, and on the levels in `POPULACE_DATA`. Returns the times of the one in which we do worst.
pub fn race_all_levels(city: &Scene, count: usize, rounds: usize) -> Result<Times, String> {
    let race = |name: &str, scene: &Scene, count: usize| {
        let times =
            race_detour(scene, count, rounds).map_err(|error| format!("{name}: {error}"))?;
        eprintln!(
            "  {name}: {:.0} ns against {:.0}, {:.2}×",
            times.ours,
            times.peer,
            times.peer / times.ours
        );
        Ok::<_, String>(times)
    };
    warn_of_assertions();
    let mut all = vec![race("the city", city, count)?];
    for name in ["nav_test.obj", "undulating.obj", "dive.glb", "zdm2.glb"] {
        if let Some(data) = std::env::var_os("POPULACE_DATA") {
            let geometry = populace::Import::default()
                .read(&std::path::Path::new(&data).join("levels").join(name));
            all.push(race(
                name,
                &Scene::bake(&geometry.map_err(|error| error.to_string())?.meshes),
                10 * count,
            )?);
        }
    }
    Ok(all
        .into_iter()
        .min_by(|a, b| (a.peer / a.ours).total_cmp(&(b.peer / b.ours)))
        .expect("there is the city"))
}
