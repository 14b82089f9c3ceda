//! The rows of output. The host reads those of `populace` in place, so each struct here only describes one to C.

use std::ffi::c_char;
use std::mem::offset_of;

use populace::{
    Bulk, Command, CommandKind, DetailChange, Fault, Gait, InputArray, Intent, Parameter,
    PathQuestion, Ray, Sighting,
};

use crate::api::combat::volumes::pop_alert_level;
use crate::api::objects::change::{pop_object_id, pop_object_state};
use crate::content::pop_name;
use crate::ffi::pointer::{growing, pop_array, pop_bool};
use crate::level::furnishing::pop_cover_height;

/// Fails the build unless a struct for C is laid out as ours is.
macro_rules! same_layout {
    ($theirs:ty, $ours:ty: $($field:ident),+) => {
        const _: () = assert!(size_of::<$theirs>() == size_of::<$ours>() $(&& offset_of!($theirs, $field) == offset_of!($ours, $field))+);
    };
}

/// Fails the build unless an enum for C has the values that ours has.
macro_rules! same_values {
    ($theirs:ident, $ours:ident: $($their_value:ident = $our_value:ident),+) => {
        const _: () = assert!($($theirs::$their_value as u32 == $ours::$our_value as u32)&&+);
    };
}
pub(crate) use {same_layout, same_values};

/// Names a command. Zero is none. It goes stale when the command has an outcome, is cancelled or times out.
pub type pop_command_id = u64;

/// Names a question that you answer in a later frame.
pub type pop_ticket = u64;

/// Stands for no static object.
pub const POP_NO_PLACE: u32 = 0xffff_ffff;

/// The kinds of `pop_command`.
#[repr(u32)]
pub enum pop_command_kind {
    /// Make a body of the type `name`, at `position` and `facing`: a corpse, if the command says `dead`. Its first pose
    /// counts as the outcome "done". After a failure, or two seconds with neither, the object is released.
    POP_COMMAND_SPAWN = 0,
    /// Take the body away, with any action that it plays. This needs no outcome.
    POP_COMMAND_RELEASE = 1,
    /// Play the action `name`, from `elapsed` seconds in, and give an outcome when it ends.
    POP_COMMAND_START_ACTION = 2,
    /// Stop the action `name` that was started with this `id`, by playing its exit. This needs no outcome.
    POP_COMMAND_CANCEL_ACTION = 3,
    /// Put the body at `position` and `facing` at once. This needs no outcome.
    POP_COMMAND_TELEPORT = 4,
    /// Take the body through the gate `place` by the action `name`, from `position` to `destination`, and give the outcome
    /// "done" when it is there. For a ferry the action is boarding, and both are the near end. It is cancelled as an action is.
    POP_COMMAND_CROSS = 5,
    /// Find a way to `destination` and take the body there, at the gait of its intent. Give the outcome "done" when it is
    /// there. It is cancelled as an action is. Only a body whose profile has `host_moves` gets this.
    POP_COMMAND_MOVE = 6,
    /// Attach the body to that of `target`, in its seat number `place`. From now on only the pose of the root counts. This
    /// needs no outcome.
    POP_COMMAND_MOUNT = 7,
    /// Take the body off that of `target`, which may be gone, and stand it by `position`. This needs no outcome.
    POP_COMMAND_DISMOUNT = 8,
    /// Say the bark `name`, for about `remaining` seconds, and cut off any that is being said near by. This needs no outcome.
    POP_COMMAND_BARK = 9,
    /// The action with this `id` is about to strike the ground within `angle` of `facing` from `position`, as far as `destination`.
    /// Its `parameters` are those of the stimulus that NPCs get. This needs no outcome.
    POP_COMMAND_TELEGRAPH = 10,
}
same_values!(pop_command_kind, CommandKind: POP_COMMAND_SPAWN = Spawn, POP_COMMAND_RELEASE = Release,
    POP_COMMAND_START_ACTION = StartAction, POP_COMMAND_CANCEL_ACTION = CancelAction, POP_COMMAND_TELEPORT = Teleport, POP_COMMAND_CROSS = Cross,
    POP_COMMAND_MOVE = Move, POP_COMMAND_MOUNT = Mount, POP_COMMAND_DISMOUNT = Dismount, POP_COMMAND_BARK = Bark, POP_COMMAND_TELEGRAPH = Telegraph);

/// One parameter of an action.
#[repr(C)]
pub struct pop_parameter {
    /// Its name, or zero in a place that is not used.
    pub name: pop_name,
    /// Its value, if that is a word.
    pub word: pop_name,
    /// Its value, if that is a number; or 1 for true and 0 for false.
    pub number: f32,
}
same_layout!(pop_parameter, Parameter: name, word, number);

/// Something that you should do to a body.
#[repr(C)]
pub struct pop_command {
    /// What its outcome must quote.
    pub id: pop_command_id,
    /// Whose body it is for.
    pub object: pop_object_id,
    /// That object's user data.
    pub user_data: u64,
    /// Whom an action is aimed at, or zero.
    pub target: pop_object_id,
    /// What to do.
    pub kind: pop_command_kind,
    /// A type or an action.
    pub name: pop_name,
    /// Where the body is to be, or where the action is played.
    pub position: [f32; 3],
    /// Which way it faces there.
    pub facing: [f32; 3],
    /// Where a crossing or a move ends. For an action, where its subject or its target is, or where one that evades ends.
    pub destination: [f32; 3],
    /// Seconds for which the action has gone on already, when an object turns real in the middle of one.
    pub elapsed: f32,
    /// Seconds until the action is likely to be cancelled, or zero if it is for you to end it.
    pub remaining: f32,
    /// Seconds that the action's entry takes. Skip it if `elapsed` is past that.
    pub entry: f32,
    /// Seconds that its exit takes. After a cancellation the NPC stands still for that long.
    pub exit: f32,
    /// From when until when, in seconds from its start, Populace does not cancel it for a change of mind.
    pub uninterruptible: [f32; 2],
    /// The static object in whose slot it is played, or `POP_NO_PLACE`. If there is one, `position` and `facing` are
    /// the slot's pose, and the entry should take the body there. For a crossing, it is the number of the gate.
    pub place: u32,
    /// Its parameters. Find each by its name, as its place changes when content adds another.
    pub parameters: [pop_parameter; 4],
    /// The degrees from one side of a telegraph to the other, or zero for all round.
    pub angle: f32,
    /// Whether its middle repeats until it is cancelled.
    pub loops: pop_bool,
    /// For a spawn, whether the object is dead. Its body is then a corpse, and no event of its death need follow.
    pub dead: pop_bool,
}
same_layout!(pop_command, Command: id, object, user_data, target, kind, name, position, facing, destination, elapsed, remaining, entry,
    exit, uninterruptible, place, parameters, angle, loops, dead);

/// How fast a body should go.
#[repr(u32)]
pub enum pop_gait {
    /// Not at all.
    POP_GAIT_STAND = 0,
    /// At its walking speed.
    POP_GAIT_WALK = 1,
    /// At its running speed.
    POP_GAIT_RUN = 2,
    /// At its strafing speed, facing its target whichever way it goes.
    POP_GAIT_STRAFE = 3,
}
same_values!(pop_gait, Gait: POP_GAIT_STAND = Stand, POP_GAIT_WALK = Walk, POP_GAIT_RUN = Run, POP_GAIT_STRAFE = Strafe);

/// What a real NPC wants of its body in this frame. The body may lag: the pose that you give back is the truth.
#[repr(C)]
pub struct pop_intent {
    /// Whose body.
    pub object: pop_object_id,
    /// That object's user data.
    pub user_data: u64,
    /// Whom it is watching, or zero.
    pub target: pop_object_id,
    /// Distance a second.
    pub velocity: [f32; 3],
    /// A level unit vector.
    pub facing: [f32; 3],
    /// The point to turn its head to: what it is told to look at, its aim, what it has noticed, or else along its way.
    pub look: [f32; 3],
    /// The point to aim at: its target's eyes, or where those would show over or beside its last known cover. With no target,
    /// straight ahead.
    pub aim: [f32; 3],
    /// The next points of its route. Those from `corner_count` on repeat the last, or are where it stands.
    pub corners: [[f32; 3]; 4],
    /// How many of those it knows.
    pub corner_count: u32,
    /// Where it means to stop.
    pub stop_position: [f32; 3],
    /// Which way it means to face there, or zero if it does not care.
    pub stop_facing: [f32; 3],
    /// The stance that it means to take there.
    pub stop_stance: pop_name,
    /// Its stance now: a word from content, such as "crouch". Zero is upright.
    pub stance: pop_name,
    /// How fast to go.
    pub gait: pop_gait,
    /// The profile in which it travels, which on a ferry is the ferry's.
    pub profile: pop_name,
    /// How high the cover is that it holds. It is `POP_COVER_OPEN` if it holds none.
    pub cover_height: pop_cover_height,
    /// How it can fire from there, as bits of `pop_firing_point`.
    pub firing_points: u32,
    /// Whether it is in the air, or taking off. The height of its velocity then matters too.
    pub flying: pop_bool,
    /// How alert it is, from 0 to 100: for a detection meter.
    pub alertness: f32,
    /// The level that this has led to.
    pub alert: pop_alert_level,
    /// Whom it looks at: its target, or else whoever it is noticing or has heard; or zero.
    pub attention: pop_object_id,
}
same_layout!(pop_intent, Intent: object, user_data, target, velocity, facing, look, aim, corners, corner_count,
    stop_position, stop_facing, stop_stance, stance, gait, profile, cover_height, firing_points, flying, alertness, alert,
    attention);

/// A bulk object, for you to draw from afar.
#[repr(C)]
pub struct pop_bulk {
    /// Which.
    pub object: pop_object_id,
    /// Its user data.
    pub user_data: u64,
    /// Its type.
    pub type_name: pop_name,
    /// Where its feet are.
    pub position: [f32; 3],
    /// A level unit vector.
    pub facing: [f32; 3],
    /// Distance a second, or zero if it is going nowhere.
    pub speed: f32,
    /// The profile in which it travels.
    pub profile: pop_name,
    /// What it is doing.
    pub state: pop_object_state,
    /// The action of the need that it is meeting, or zero.
    pub action: pop_name,
    /// What it is on, or zero. Its position is then that of the root.
    pub parent: pop_object_id,
    /// Seconds since it was at `position`: up to a frame if it is visible, and otherwise up to one.
    pub age: f32,
    /// Whether it is in the view of a viewer.
    pub visible: pop_bool,
}
same_layout!(pop_bulk, Bulk: object, user_data, type_name, position, facing, speed, profile, state, action, parent, age, visible);

/// How much of a real object you need show.
#[repr(u32)]
pub enum pop_detail {
    /// Bulk animation will do.
    POP_DETAIL_LOW = 0,
    /// It can do without its finer components.
    POP_DETAIL_MEDIUM = 1,
    /// All of it.
    POP_DETAIL_HIGH = 2,
}

/// An object that has just turned real, or whose level of detail or visibility has changed.
#[repr(C)]
pub struct pop_detail_change {
    /// Which.
    pub object: pop_object_id,
    /// Its user data.
    pub user_data: u64,
    /// A `pop_detail`.
    pub detail: u32,
    /// Whether it is in the view of a viewer.
    pub visible: pop_bool,
}
same_layout!(pop_detail_change, DetailChange: object, user_data, detail, visible);

/// An object that has entered or left the range of a viewer.
#[repr(C)]
pub struct pop_sighting {
    /// The viewer's id.
    pub viewer: u64,
    /// The object, which may have been removed.
    pub object: pop_object_id,
    /// Its user data.
    pub user_data: u64,
    /// Whether it is now real or bulk, and within its range of that viewer.
    pub entered: pop_bool,
}
same_layout!(pop_sighting, Sighting: viewer, object, user_data, entered);

/// A question for you: is the line from `from` to `to` clear?
#[repr(C)]
pub struct pop_ray {
    /// What its answer must quote.
    pub ticket: pop_ticket,
    /// Who is looking. Its body does not block the ray.
    pub object: pop_object_id,
    /// That object's user data.
    pub user_data: u64,
    /// Whom it is looking at, or the looker again if it looks at a place. Nor does that body.
    pub target: pop_object_id,
    /// That object's user data.
    pub target_user_data: u64,
    /// The looker's eyes, or where those would be at a position that it thinks of taking.
    pub from: [f32; 3],
    /// The target's.
    pub to: [f32; 3],
}
same_layout!(pop_ray, Ray: ticket, object, user_data, target, target_user_data, from, to);

/// A question for you about an NPC whose profile has `host_moves`: how far is it to each of some goals?
#[repr(C)]
pub struct pop_path_question {
    /// What its answer must quote.
    pub ticket: pop_ticket,
    /// Who would go.
    pub object: pop_object_id,
    /// That object's user data.
    pub user_data: u64,
    /// Where it stands.
    pub from: [f32; 3],
    /// Where it might go.
    pub goals: [[f32; 3]; 8],
    /// How many of those there are.
    pub goal_count: u32,
}
same_layout!(pop_path_question, PathQuestion: ticket, object, user_data, from, goals, goal_count);

/// The arrays of a `pop_input`.
#[repr(u32)]
pub enum pop_input_array {
    /// Viewers.
    POP_INPUT_VIEWERS = 0,
    /// Poses.
    POP_INPUT_POSES = 1,
    /// Outcomes.
    POP_INPUT_OUTCOMES = 2,
    /// RayAnswers.
    POP_INPUT_RAY_ANSWERS = 3,
    /// Facts.
    POP_INPUT_FACTS = 4,
    /// The costs of paths.
    POP_INPUT_PATH_ANSWERS = 5,
    /// Stimuli.
    POP_INPUT_STIMULI = 6,
}
same_values!(pop_input_array, InputArray: POP_INPUT_VIEWERS = Viewers, POP_INPUT_POSES = Poses,
    POP_INPUT_OUTCOMES = Outcomes, POP_INPUT_RAY_ANSWERS = RayAnswers, POP_INPUT_FACTS = Facts, POP_INPUT_PATH_ANSWERS = PathAnswers,
    POP_INPUT_STIMULI = Stimuli);

/// Why a row of input was not taken.
#[repr(u32)]
pub enum pop_fault {
    /// The object has been removed, or never existed.
    POP_FAULT_NO_OBJECT = 0,
    /// The command or the ticket is not open. That is harmless for one that was cancelled or timed out meanwhile.
    POP_FAULT_NOT_OPEN = 1,
    /// A number is a NaN or infinite.
    POP_FAULT_NOT_FINITE = 2,
    /// A position is more than 16,384 m from the origin on some axis.
    POP_FAULT_TOO_FAR = 3,
    /// A facing is zero or vertical.
    POP_FAULT_NO_DIRECTION = 4,
    /// Only a real object has a body.
    POP_FAULT_NOT_REAL = 5,
    /// Content has no fact of that name.
    POP_FAULT_NO_FACT = 6,
    /// Populace works the fact out itself.
    POP_FAULT_READ_ONLY = 7,
    /// The value is not one that the fact or the enum has.
    POP_FAULT_OUT_OF_RANGE = 8,
    /// The object carries as many kinds of item as it can.
    POP_FAULT_INVENTORY_FULL = 9,
    /// Content has no stimulus of that name.
    POP_FAULT_NO_STIMULUS = 10,
}
same_values!(pop_fault, Fault: POP_FAULT_NO_OBJECT = NoObject, POP_FAULT_NOT_OPEN = NotOpen,
    POP_FAULT_NOT_FINITE = NotFinite, POP_FAULT_TOO_FAR = TooFar, POP_FAULT_NO_DIRECTION = NoDirection,
    POP_FAULT_NOT_REAL = NotReal, POP_FAULT_NO_FACT = NoFact, POP_FAULT_READ_ONLY = ReadOnly,
    POP_FAULT_OUT_OF_RANGE = OutOfRange, POP_FAULT_INVENTORY_FULL = InventoryFull,
    POP_FAULT_NO_STIMULUS = NoStimulus);

/// A row of input that was skipped.
#[repr(C)]
pub struct pop_bad_row {
    /// A `pop_input_array`: the array that has it.
    pub array: u32,
    /// A `pop_fault`: what is wrong with it.
    pub fault: u32,
    /// Its place in the array.
    pub index: usize,
    /// The fault, for a person. It lasts for the life of the process.
    pub message: *const c_char,
}

/// All that one frame gives you. Its rows last until the world next starts a step, loads or is destroyed, so you can
/// change objects while you read them.
#[repr(C)]
pub struct pop_output {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// Of `pop_command`. Carry them out in order.
    pub commands: pop_array,
    /// Of `pop_intent`: one for each real NPC that is not suspended.
    pub intents: pop_array,
    /// Of `pop_bulk`: one for each bulk object.
    pub bulk: pop_array,
    /// Of `pop_ray`: lines of sight that Populace has no tiles for.
    pub rays: pop_array,
    /// Of `pop_event`, in order.
    pub events: pop_array,
    /// Of `pop_bad_row`: the first 64.
    pub bad_rows: pop_array,
    /// Of `pop_path_question`.
    pub path_questions: pop_array,
    /// Of `uint32_t`: the tiles to give to `pop_world_add_tile`, the most urgent first, if the level has none of its own.
    /// Each is listed in every frame until it comes or is no longer wanted.
    pub tiles: pop_array,
    /// Of `pop_detail_change`.
    pub details: pop_array,
    /// Of `pop_sighting`: who has entered or left the range of each viewer that has an id, in the order of those.
    pub sightings: pop_array,
}
growing!(pop_output, sightings: pop_array);
