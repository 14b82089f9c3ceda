//! Sequences of C calls on one world. Each pointer is null or keeps the header's promise; all else is arbitrary.

use std::any::type_name;
use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use populace::{Host, World};
use populace_capi::api::combat::{decision::*, directive::*, party::*, positions::*, volumes::*};
use populace_capi::api::navigation::{changes::*, navmesh::*, routes::*};
use populace_capi::api::objects::{change::*, quest::*, search::*, statics::*};
use populace_capi::ffi::pointer::{pop_bytes, pop_bytes_free, pop_column};
use populace_capi::ffi::status::pop_status::{self, POP_ERROR_PANIC, POP_ERROR_UNSOUND, POP_OK};
use populace_capi::persist::{replay::*, save::*};
use populace_capi::{content, frame, host, level};
use populace_capi::{
    frame::step::*, level::furnishing::*, streaming::*, tools::stats::*, world::*,
};

use crate::arena;
use crate::call_table::call_table;
use crate::game::Game;

const WORDS: [&CStr; 9] = [
    c"guard",
    c"villager",
    c"cart",
    c"door",
    c"ferry",
    c"house",
    c"wolf_pack",
    c"",
    c"\xff",
];
const ODD: [f32; 8] = [
    f32::NAN,
    f32::INFINITY,
    -1.0,
    f32::MAX,
    16_384.0,
    1e-40,
    3600.0,
    0.0,
];
/// Structs that hold no pointer, so that any bits will do.
const PLAIN: [&str; 8] = [
    "pop_directive",
    "pop_quest_goal",
    "pop_travel",
    "pop_errand",
    "pop_prop",
    "pop_volume",
    "pop_post",
    "pop_position",
];
/// No count is larger, and every array has room for this many of the widest row.
const MOST: u8 = 8;

/// A fight: its save, and the ids that it has known.
static START: LazyLock<(Vec<u8>, Vec<u64>)> = LazyLock::new(|| {
    let mut game = Game::new(&Host::default(), &arena::levels()[0], arena::content(0), 0).unwrap();
    game.play(60);
    (
        World::save(&game.world, b""),
        game.known.iter().map(|&id| id.into()).collect(),
    )
});

struct Caller<'a> {
    data: &'a [u8],
    world: *mut pop_world,
    /// What the arguments of this call point to.
    lent: Vec<Vec<u64>>,
    /// Those of them that it may fill with bytes to free.
    to_free: Vec<*mut pop_bytes>,
}

impl Caller<'_> {
    fn byte(&mut self) -> u8 {
        self.data.split_off_first().copied().unwrap_or(0)
    }

    /// Two halves that may be read as floats or as whole numbers, or an id.
    fn word(&mut self) -> u64 {
        let half = |caller: &mut Self, is_float| {
            if is_float {
                f32::make(caller).to_bits()
            } else {
                u32::make(caller)
            }
        };
        match self.byte() % 5 {
            4 => u64::make(self),
            kind => {
                u64::from(half(self, kind & 1 == 0)) | u64::from(half(self, kind & 2 == 0)) << 32
            }
        }
    }

    fn place(&mut self) -> [f32; 3] {
        [(); 3].map(|()| f32::make(self))
    }

    /// The name of an entry in a `table` of content, or none.
    fn name(&mut self, table: &str) -> u32 {
        let text = arena::entries(table)
            .get(usize::from(self.byte() / 4))
            .copied();
        text.and_then(|text| arena::content(0).name(text))
            .unwrap_or_default()
            .index() as u32
    }

    fn lend(&mut self, words: Vec<u64>) -> *mut c_void {
        self.lent.push(words);
        self.lent.last_mut().unwrap().as_mut_ptr().cast()
    }

    fn column(&mut self) -> pop_column {
        let words = (0..4 * MOST)
            .map(|nth| if nth < 6 { self.word() } else { 0 })
            .collect();
        pop_column {
            data: self.lend(words),
            stride: [0, 0, 32, 3][usize::from(self.byte() % 4)],
        }
    }

    fn pointer<T>(&mut self) -> *mut T {
        let name = type_name::<T>().rsplit("::").next().unwrap();
        let size = size_of::<T>();
        let mut words = vec![0; (usize::from(MOST) * size.max(32)).div_ceil(8)];
        match name {
            _ if self.byte() == 255 => return null_mut(),
            "pop_world" => return self.world.cast(),
            "i8" | "u8" if size == 1 && name == type_name::<std::ffi::c_char>() => {
                return WORDS[usize::from(self.byte()) % WORDS.len()]
                    .as_ptr()
                    .cast_mut()
                    .cast();
            }
            "f32" => words.iter_mut().take(2).for_each(|word| {
                *word = u64::from(f32::make(self).to_bits())
                    | u64::from(f32::make(self).to_bits()) << 32
            }),
            _ if PLAIN.contains(&name) => words
                .iter_mut()
                .take(size / 8)
                .for_each(|word| *word = self.word()),
            _ => {}
        }
        let pointer: *mut T = self.lend(words).cast();
        // SAFETY: there is room for a `T`, and zeros are valid in each of these.
        unsafe {
            match name {
                "pop_bytes" => self.to_free.push(pointer.cast()),
                "pop_new_object" => {
                    let new = &mut *pointer.cast::<pop_new_object>();
                    new.type_name = Argument::make(self);
                    new.own_body = self.byte() % 2;
                    new.position = self.place();
                }
                "pop_input" => self.fill(&mut *pointer.cast()),
                "pop_position_query" => {
                    let query = &mut *pointer.cast::<pop_position_query>();
                    query.preset = self.name("position_queries");
                    query.object = u64::make(self);
                    query.from = self.place();
                    query.threat_count = usize::make(self);
                    query.threats = self.column();
                    query.point_count = u8::make(self).min(1).into();
                    query.points = self.pointer();
                }
                "pop_object_filter" => {
                    let search = &mut *pointer.cast::<pop_object_filter>();
                    search.label = u32::make(self);
                    search.type_name = self.name("types");
                    search.faction = self.name("factions");
                    search.spawner = self.pointer();
                    search.centre = self.place();
                    search.radius = f32::make(self);
                }
                "pop_marker" => {
                    let marker = &mut *pointer.cast::<pop_marker>();
                    marker.kind = u32::make(self);
                    marker.key = self.pointer();
                    marker.what = self.pointer();
                    marker.position = self.place();
                    marker.size = self.place();
                    marker.count = u32::make(self);
                    marker.point_count = usize::make(self);
                    marker.points = self.column();
                }
                "pop_new_static" => {
                    let object = &mut *pointer.cast::<level::pop_new_static>();
                    object.circuit = u8::make(self);
                    object.key = self.pointer();
                    object.type_name = self.pointer();
                    object.slot_count = usize::make(self);
                    object.slot_positions = self.column();
                    object.slot_facings = self.column();
                    object.entry_count = u8::make(self).into();
                    object.entry_slots = self.column();
                    object.entry_positions = self.column();
                }
                _ => {}
            }
            if name.starts_with("pop_") && name != "pop_bytes" {
                pointer.cast::<u32>().write(if self.byte() == 255 {
                    self.byte() as u32 % size as u32
                } else {
                    size as u32
                });
            }
        }
        pointer
    }

    fn fill(&mut self, input: &mut frame::input::pop_input) {
        macro_rules! arrays {
            ($($count:ident: $($column:ident)+;)+) => {$(
                input.$count = usize::from(self.byte() % 8).saturating_sub(5);
                if input.$count > 0 {
                    $(input.$column = self.column();)+
                }
            )+};
        }
        input.seconds = f32::make(self) / 60.0;
        arrays! {
            viewer_count: viewer_positions viewer_facings viewer_ids;
            pose_count: pose_objects pose_positions pose_facings;
            outcome_count: outcome_commands outcome_kinds;
            ray_answer_count: ray_answer_tickets ray_answer_clear;
            fact_count: fact_objects fact_names fact_values;
            path_answer_count: path_answer_tickets path_answer_costs;
            stimulus_count: stimulus_names stimulus_positions stimulus_sources stimulus_targets stimulus_radii;
        }
    }
}

trait Argument {
    fn make(caller: &mut Caller<'_>) -> Self;
}

macro_rules! arguments {
    ($($type:ty = |$caller:ident| $make:expr;)+) => {$(
        impl Argument for $type {
            fn make($caller: &mut Caller<'_>) -> Self {
                $make
            }
        }
    )+};
}

arguments! {
    u8 = |caller| caller.byte() % 3;
    usize = |caller| (caller.byte() % (MOST + 1)).into();
    u32 = |caller| match caller.byte() {
        255 => u32::MAX,
        low @ 128.. => u32::from(low % 4) << 8 | u32::from(caller.byte()),
        small => (small % 16).into(),
    };
    u64 = |caller| START.1.get(usize::from(caller.byte() % 64)).copied().unwrap_or_else(|| 1 << 32 | u64::from(u32::make(caller)));
    f32 = |caller| match caller.byte() {
        odd @ 232.. => ODD[usize::from(odd) % ODD.len()],
        plain => f32::from(plain) / 4.0,
    };
    pop_column = |caller| caller.column();
    pop_area = |caller| Self { centre: caller.place(), radius: f32::make(caller), factor: f32::make(caller) };
}

impl<T> Argument for *mut T {
    fn make(caller: &mut Caller<'_>) -> Self {
        caller.pointer()
    }
}

impl<T> Argument for *const T {
    fn make(caller: &mut Caller<'_>) -> Self {
        caller.pointer::<T>()
    }
}

impl<T> Argument for Option<unsafe extern "C" fn(*mut c_void, *const T)> {
    fn make(caller: &mut Caller<'_>) -> Self {
        /// Reads the row, so that the sanitizer looks at it.
        unsafe extern "C" fn visit<T>(_: *mut c_void, row: *const T) {
            // SAFETY: the header promises a whole row.
            std::hint::black_box(unsafe { row.cast::<std::mem::MaybeUninit<T>>().read() });
        }
        (caller.byte() < 255).then_some(visit::<T>)
    }
}

/// Makes one C call, with arbitrary arguments.
type Call = fn(&mut Caller<'_>) -> pop_status;

macro_rules! calls {
    (_ $caller:ident) => { Argument::make($caller) };
    ($($name:ident($($argument:tt),+))+) => {
        &[$(|caller| {
            // SAFETY: each pointer is null, or has room for all that any count here can say.
            unsafe { $name($(calls!($argument caller)),+) }
        },)+]
    };
}

macro_rules! fuzz_column {
    (
        |$world:ident|
        $($number:literal => $call:ident $(($($recorded:tt)+))? {
            replay: $replay:expr,
            fuzz: [$($function:ident $parameters:tt)?],
        })+
    ) => {
        calls! { $($($function $parameters)?)+ }
    };
}

/// The calls that have a row in the engine's table.
const TABLE_CALLS: &[Call] = call_table!(fuzz_column);

/// The other calls that take a world and make no other handle. Most only read it.
const OTHER_CALLS: &[Call] = calls! {
    pop_object_has_option(_, _, _, _)
    pop_world_success_rates(_, _, _, _)
    pop_world_is_hostile(_, _, _, _)
    pop_world_markers(_, _, _)
    pop_world_positions(_, _, _, _, _)
    pop_world_nearest_point(_, _, _, _, _)
    pop_world_walk_line(_, _, _, _, _)
    pop_world_random_point(_, _, _, _, _, _)
    pop_world_path(_, _, _, _, _, _, _, _, _)
    pop_world_path_costs(_, _, _, _, _, _)
    pop_world_test_lines(_, _, _, _, _, _)
    pop_world_classify_lines(_, _, _, _, _, _)
    pop_world_polygons(_, _, _, _, _)
    pop_world_nearest_node(_, _, _, _)
    pop_world_node_position(_, _, _)
    pop_world_links(_, _, _, _, _)
    pop_world_connected(_, _, _, _, _)
    pop_world_route(_, _, _, _, _, _, _)
    pop_world_travel_costs(_, _, _, _, _, _, _)
    pop_world_road_ahead(_, _, _, _, _, _, _, _)
    pop_world_gate_key(_, _, _)
    pop_world_gate_state(_, _, _)
    pop_object_fact(_, _, _, _)
    pop_object_holds(_, _, _, _)
    pop_object_get(_, _, _)
    pop_object_explain(_, _, _)
    pop_world_objects(_, _, _, _)
    pop_object_preference(_, _, _, _)
    pop_object_cooldown(_, _, _, _)
    pop_world_query_positions(_, _, _, _)
    pop_quest_acquire_any(_, _, _, _)
    pop_quest_held(_, _, _, _, _)
    pop_world_start_recording(_, _)
    pop_world_take_recording(_, _)
    pop_world_stop_recording(_)
    pop_replay_step(_, _, _, _)
    pop_world_save(_, _, _, _)
    pop_world_find_objects(_, _, _, _, _)
    pop_object_labels(_, _, _, _, _)
    pop_object_inventory(_, _, _, _, _)
    pop_world_density(_, _, _, _)
    pop_world_static_object(_, _, _, _)
    pop_world_tokens(_, _, _, _)
    pop_world_stats(_, _)
    pop_world_memory(_, _)
    pop_world_step(_, _, _)
    pop_world_start_step(_, _)
    pop_world_step_is_done(_, _)
    pop_world_finish_step(_, _)
    pop_world_find_volume(_, _, _)
    pop_world_volumes(_, _, _, _)
    pop_world_volume(_, _, _)
    pop_world_hash(_, _)
    pop_world_validate(_)
    pop_world_static_key(_, _, _)
    pop_world_find_static(_, _, _)
};

// One byte picks the call.
const _: () = assert!(TABLE_CALLS.len() + OTHER_CALLS.len() <= 256);

pub fn run(data: &[u8]) {
    let mut caller = Caller {
        data,
        world: start(),
        lent: Vec::new(),
        to_free: Vec::new(),
    };
    for _ in 0..60 {
        let Some(&call) = caller.data.split_off_first() else {
            break;
        };
        let world = caller.world;
        // Those past the end of the list step, so that about half of all calls do.
        let status = match TABLE_CALLS.iter().chain(OTHER_CALLS).nth(call.into()) {
            Some(call) => call(&mut caller),
            // SAFETY: as for the others.
            None => unsafe { pop_world_step(world, caller.pointer(), caller.pointer()) },
        };
        // SAFETY: the world lives, and the bytes are empty or the library's.
        let soundness = unsafe {
            caller
                .to_free
                .drain(..)
                .for_each(|bytes| _ = pop_bytes_free(bytes));
            pop_world_validate(world)
        };
        assert!(
            status != POP_ERROR_PANIC && soundness != POP_ERROR_UNSOUND,
            "call {call}"
        );
        caller.lent.clear();
    }
    // SAFETY: nothing uses it after this.
    unsafe { pop_world_destroy(caller.world) };
}

/// A world in the state of [`START`], made as a C host makes one.
fn start() -> *mut pop_world {
    thread_local!(static PARTS: (*mut level::pop_level, *mut content::pop_content) = {
        let (file, mut level, mut content) = (arena::levels()[0].to_bytes(), null_mut(), null_mut());
        let source = content::pop_source { struct_size: size_of::<content::pop_source>() as u32, name: c"arena".as_ptr(), data: arena::OWN.as_ptr().cast(), length: arena::OWN.len() };
        // SAFETY: each pointer is to what its length says.
        unsafe {
            level::pop_level_from_bytes(file.as_ptr().cast(), file.len(), &mut level);
            content::pop_content_parse(&source, 1, 1, None, null_mut(), &mut content);
        }
        (level, content)
    });
    let mut world = null_mut();
    let (level, content) = PARTS.with(|parts| *parts);
    // SAFETY: the same, and zeros are valid in these structs.
    unsafe {
        let (mut settings, mut loaded): (host::settings::pop_settings, pop_loaded) =
            std::mem::zeroed();
        settings.struct_size = size_of_val(&settings) as u32;
        loaded.struct_size = size_of_val(&loaded) as u32;
        host::settings::pop_settings_default(&mut settings, 1);
        settings.objects = 56;
        settings.events = 64;
        settings.sightings = 8;
        pop_world_create(null(), level, content, &settings, &mut world);
        assert!(
            pop_world_load(world, START.0.as_ptr().cast(), START.0.len(), &mut loaded) == POP_OK
        );
    }
    world
}
