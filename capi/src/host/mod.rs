//! `pop_host`: the engine's space, jobs, log and profiler.

pub mod settings;

use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;

use populace::{Axis, Host, Job, LogLevel, Profiler, Simd, Up};

use crate::ffi::pointer::{growing, pop_bool, read_sized};
use crate::ffi::status::{Failure, call_back, call_back_with};

/// Which axis points up.
#[repr(u32)]
pub enum pop_up {
    /// As in Unity, Godot and Bevy.
    POP_UP_Y = 0,
    /// As in Unreal and Blender.
    POP_UP_Z = 1,
}

/// A direction along one of your axes.
#[repr(u32)]
pub enum pop_axis {
    /// None is named.
    POP_AXIS_NONE = 0,
    /// +X.
    POP_AXIS_PLUS_X = 1,
    /// -X.
    POP_AXIS_MINUS_X = 2,
    /// +Y.
    POP_AXIS_PLUS_Y = 3,
    /// -Y.
    POP_AXIS_MINUS_Y = 4,
    /// +Z.
    POP_AXIS_PLUS_Z = 5,
    /// -Z.
    POP_AXIS_MINUS_Z = 6,
}

/// The three `pop_axis` values of a host, unless it names none.
fn read_axes(given: [u32; 3]) -> Result<Option<[Axis; 3]>, Failure> {
    const AXES: [Axis; 6] = [
        Axis::PlusX,
        Axis::MinusX,
        Axis::PlusY,
        Axis::MinusY,
        Axis::PlusZ,
        Axis::MinusZ,
    ];
    if given == [pop_axis::POP_AXIS_NONE as u32; 3] {
        return Ok(None);
    }
    match given.map(|value| AXES.get(value.checked_sub(pop_axis::POP_AXIS_PLUS_X as u32)? as usize))
    {
        [Some(&x), Some(&y), Some(&z)] => Ok(Some([x, y, z])),
        _ => Err(Failure::invalid(
            "pop_host.axes",
            "expected a pop_axis in each of the three, or zero in all",
        )),
    }
}

/// The instructions that kernels use. Each gives the same results.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum pop_simd {
    /// The best that the processor has.
    POP_SIMD_AUTO = 0,
    /// Those that the library was built for: SSE2 or NEON by default.
    POP_SIMD_PORTABLE = 1,
    /// AVX2.
    POP_SIMD_AVX2 = 2,
    /// AVX-512.
    POP_SIMD_AVX512 = 3,
}

const SIMD: [(pop_simd, &str); 3] = [
    (pop_simd::POP_SIMD_PORTABLE, "portable"),
    (pop_simd::POP_SIMD_AVX2, "avx2"),
    (pop_simd::POP_SIMD_AVX512, "avx512"),
];

/// How much a line of the log matters.
#[repr(u32)]
pub enum pop_log_level {
    /// Something that a programmer may want to know.
    POP_LOG_INFO = 0,
    /// Something was skipped or dropped, and the world goes on.
    POP_LOG_WARNING = 1,
}

/// A share of a frame's work.
pub struct pop_job;

/// The engine that Populace runs in. Fill one in once, and give it to each call that takes one; null stands for the
/// defaults. Nothing in it changes what NPCs do. The callbacks may be null. They and `user` must stay usable until each
/// world that was made with them is destroyed.
#[repr(C)]
pub struct pop_host {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// A `pop_up`.
    pub up: u32,
    /// Whether the axes are left-handed, as in Unreal and Unity.
    pub left_handed: pop_bool,
    /// 100 for centimetres. Zero stands for 1. Content is always in metres.
    pub units_per_metre: f64,
    /// The middle of the world, in your units and axes. All must lie within 16,384 m of it.
    pub origin: [f64; 3],
    /// The most threads that work at once, the caller's included. Zero stands for 1. Without `submit`, each world starts
    /// one less than this of its own.
    pub threads: u32,
    /// A `pop_simd`.
    pub simd: u32,
    /// Given to each callback.
    pub user: *mut c_void,
    /// Your job system. With it, Populace starts no thread. Give `job` to `pop_job_run` exactly once, on any thread.
    /// That may be at once or late, even after the world is gone: a step never waits for a job that has not begun.
    pub submit: Option<unsafe extern "C" fn(user: *mut c_void, job: *mut pop_job)>,
    /// Your log. `line` has no line end, and lasts for the call.
    pub log:
        Option<unsafe extern "C" fn(user: *mut c_void, level: pop_log_level, line: *const c_char)>,
    /// Your profiler: a zone begins on this thread. `name` lasts for the life of the process.
    pub zone_begin: Option<unsafe extern "C" fn(user: *mut c_void, name: *const c_char) -> u64>,
    /// The zone that began last on this thread ends. `zone` is what `zone_begin` returned for it. Zones nest, so a context
    /// that needs more than 64 bits, as Tracy's can, fits on a stack that each thread keeps.
    pub zone_end: Option<unsafe extern "C" fn(user: *mut c_void, zone: u64)>,
    /// A count or a share of a budget has this value, at the end of a frame. `name` lasts as that of a zone does.
    pub plot: Option<unsafe extern "C" fn(user: *mut c_void, name: *const c_char, value: f64)>,
    /// A `pop_axis` each: where you put the +X, +Y and +Z of a glTF file, and so of a level that was baked from one. The
    /// second is up. For Unity they are -X, +Y and +Z. With these, `up` and `left_handed` can be left at zero. Without
    /// them, the two X axes are the same.
    pub axes: [u32; 3],
}
growing!(pop_host, plot: usize);

/// The host's own pointer.
#[derive(Clone, Copy)]
pub(crate) struct User(pub(crate) *mut c_void);

// SAFETY: it is only handed back to callbacks, which the header says are called on any thread.
unsafe impl Send for User {}
// SAFETY: as for `Send`.
unsafe impl Sync for User {}

struct Callbacks(pop_host);

// SAFETY: as for `User`, which is the only pointer to data in it.
unsafe impl Send for Callbacks {}
// SAFETY: as for `Send`.
unsafe impl Sync for Callbacks {}

impl Profiler for Callbacks {
    fn begin(&self, name: &'static CStr) -> u64 {
        self.0.zone_begin.map_or(0, |begin| {
            // SAFETY: the host keeps its callbacks usable for as long as the world.
            call_back(|| unsafe { begin(self.0.user, name.as_ptr()) })
        })
    }

    fn end(&self, zone: u64) {
        // SAFETY: as in `begin`.
        self.0
            .zone_end
            .into_iter()
            .for_each(|end| call_back(|| unsafe { end(self.0.user, zone) }));
    }

    fn takes_plots(&self) -> bool {
        self.0.plot.is_some()
    }

    fn plot(&self, name: &'static CStr, value: f64) {
        // SAFETY: as in `begin`.
        self.0
            .plot
            .into_iter()
            .for_each(|plot| call_back(|| unsafe { plot(self.0.user, name.as_ptr(), value) }));
    }
}

pub(crate) unsafe fn read_host(host: *const pop_host) -> Result<Host, Failure> {
    if host.is_null() {
        return Ok(Host::default());
    }
    let given = read_sized(host)?;
    let mut host = Host::with_threads(given.threads.max(1) as usize);
    host.space.up = *[Up::Y, Up::Z]
        .get(given.up as usize)
        .ok_or_else(|| Failure::invalid("pop_host.up", "it is not a pop_up"))?;
    host.space.units_per_metre = if given.units_per_metre == 0.0 {
        1.0
    } else {
        given.units_per_metre
    };
    host.space.left_handed = given.left_handed != 0;
    host.space.origin = given.origin;
    host.space.axes = read_axes(given.axes)?;
    if given.simd != pop_simd::POP_SIMD_AUTO as u32 {
        let found = Simd::available().find(|&simd| simd_of(simd) as u32 == given.simd);
        host.simd = found.ok_or_else(|| {
            Failure::invalid("pop_host.simd", "this processor does not have that")
        })?;
    }

    let callbacks = Arc::new(Callbacks(given));
    if let Some(submit) = callbacks.0.submit {
        let callbacks = Arc::clone(&callbacks);
        host.executor = Some(Arc::new(move |job: Job| {
            call_back(|| submit(callbacks.0.user, job.into_raw().cast()))
        }));
    }
    if let Some(log) = callbacks.0.log {
        let callbacks = Arc::clone(&callbacks);
        host.log = Some(Arc::new(move |level, text: &str| {
            let level = if level == LogLevel::Info {
                pop_log_level::POP_LOG_INFO
            } else {
                pop_log_level::POP_LOG_WARNING
            };
            call_back_with(text, |line| log(callbacks.0.user, level, line));
        }));
    }
    if callbacks.0.zone_begin.is_some()
        || callbacks.0.zone_end.is_some()
        || callbacks.0.plot.is_some()
    {
        host.profiler = Some(callbacks);
    }
    Ok(host)
}

fn simd_of(simd: Simd) -> pop_simd {
    SIMD.into_iter()
        .find(|(_, name)| *name == simd.name())
        .map_or(pop_simd::POP_SIMD_PORTABLE, |(simd, _)| simd)
}

/// What `POP_SIMD_AUTO` stands for on this processor. It has all that come before that too.
#[unsafe(no_mangle)]
pub extern "C" fn pop_simd_best() -> pop_simd {
    simd_of(Simd::best())
}

/// Runs a job that `pop_host.submit` was given, and frees it. It returns at once if it comes too late, or is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_job_run(job: *mut pop_job) {
    if !job.is_null() {
        Job::from_raw(job.cast()).run();
    }
}

/// Hears of the share of some long work that is done, from 0 to 1, on the thread that asked for the work.
pub type pop_progress_fn = Option<unsafe extern "C" fn(user: *mut c_void, share: f32)>;

pub(crate) unsafe fn progress(callback: pop_progress_fn, user: *mut c_void) -> impl FnMut(f32) {
    move |share| {
        callback
            .into_iter()
            .for_each(|callback| call_back(|| callback(user, share)))
    }
}
