//! What an object is doing and why, as data.

use std::ffi::{CString, c_char};

use populace::{Error, Note, Topic, Verdict};

use crate::api::objects::change::pop_object_id;
use crate::content::pop_name;
use crate::ffi::pointer::{c_text, destroy, handle, out, pop_array};
use crate::ffi::status::pop_status;
use crate::frame::event::pop_event;
use crate::frame::output::same_values;
use crate::world::{pop_world, read};

/// What a `pop_note` is about.
#[repr(u32)]
pub enum pop_topic {
    /// Its presence, its routine, its way or its cover. Only the text says more.
    POP_TOPIC_STATE = 0,
    /// The fact `name` has this `value`.
    POP_TOPIC_FACT = 1,
    /// It knows of `other`, whom it saw `value` seconds ago.
    POP_TOPIC_CONTACT = 2,
    /// A node of its tree, in preorder. It is the state or the subtree `name`, or would start that first.
    POP_TOPIC_NODE = 3,
    /// The option `name` scores `value` against `other`. Its parts follow.
    POP_TOPIC_OPTION = 4,
    /// A part of that score is `value`. If it comes from a curve, `name` is the fact.
    POP_TOPIC_PART = 5,
    /// The goal `name`. If it has the plan, that is against `other`, and it expects to arrive in `value` seconds.
    POP_TOPIC_GOAL = 6,
    /// The step `name` of its plan is taken at `place`, and was expected to cost `value`.
    POP_TOPIC_STEP = 7,
    /// The `event` happened `value` seconds ago.
    POP_TOPIC_HISTORY = 8,
}
same_values!(pop_topic, Topic:
    POP_TOPIC_STATE = State, POP_TOPIC_FACT = Fact,
    POP_TOPIC_CONTACT = Contact, POP_TOPIC_NODE = Node,
    POP_TOPIC_OPTION = Option, POP_TOPIC_PART = Part,
    POP_TOPIC_GOAL = Goal, POP_TOPIC_STEP = Step,
    POP_TOPIC_HISTORY = History);
const _: () = assert!(Topic::ALL.len() == 9);

/// How a node, an option, a goal or a step stands.
#[repr(u32)]
pub enum pop_verdict {
    /// There is nothing to say.
    POP_VERDICT_NONE = 0,
    /// It is under way.
    POP_VERDICT_RUNNING = 1,
    /// It is over, or what it wants holds already.
    POP_VERDICT_DONE = 2,
    /// It could run, but is not asked for, is held up by the one that runs, or has yet to have its turn.
    POP_VERDICT_WAITING = 3,
    /// Its condition does not hold.
    POP_VERDICT_GATED = 4,
    /// Its cooldown has not ended.
    POP_VERDICT_COOLING = 5,
    /// It failed, and is left alone for now.
    POP_VERDICT_FAILED = 6,
    /// The NPC cannot pay for it.
    POP_VERDICT_UNAFFORDABLE = 7,
    /// It scores zero or less.
    POP_VERDICT_WORTHLESS = 8,
    /// It needs a target.
    POP_VERDICT_NO_TARGET = 9,
    /// The one that runs scores at least as much, or comes earlier in the list.
    POP_VERDICT_OUTRANKED = 10,
    /// The search for its plan is not finished yet.
    POP_VERDICT_SEARCHING = 11,
    /// It has no plan.
    POP_VERDICT_NO_PLAN = 12,
    /// Its search had no room for more nodes.
    POP_VERDICT_TOO_LARGE = 13,
    /// The player has turned it off.
    POP_VERDICT_DISABLED = 14,
    /// It would have to move toward a target that is outside its tether.
    POP_VERDICT_OUT_OF_BOUNDS = 15,
}
same_values!(pop_verdict, Verdict:
    POP_VERDICT_NONE = None, POP_VERDICT_RUNNING = Running,
    POP_VERDICT_DONE = Done, POP_VERDICT_WAITING = Waiting,
    POP_VERDICT_GATED = Gated, POP_VERDICT_COOLING = Cooling,
    POP_VERDICT_FAILED = Failed, POP_VERDICT_UNAFFORDABLE = Unaffordable,
    POP_VERDICT_WORTHLESS = Worthless, POP_VERDICT_NO_TARGET = NoTarget,
    POP_VERDICT_OUTRANKED = Outranked, POP_VERDICT_SEARCHING = Searching,
    POP_VERDICT_NO_PLAN = NoPlan, POP_VERDICT_TOO_LARGE = TooLarge,
    POP_VERDICT_DISABLED = Disabled, POP_VERDICT_OUT_OF_BOUNDS = OutOfBounds);
const _: () = assert!(Verdict::ALL.len() == 16);

/// One row of an explanation. Its topic says which fields are set.
#[repr(C)]
pub struct pop_note {
    /// Another object, or zero.
    pub other: pop_object_id,
    /// What happened, in a row of history. Otherwise it is null.
    pub event: *const pop_event,
    /// All of it, for a person. Positions in it are in metres with Y up.
    pub text: *const c_char,
    /// What it is about.
    pub topic: pop_topic,
    /// How that stands.
    pub verdict: pop_verdict,
    /// How many rows enclose it.
    pub depth: u32,
    /// A name from content, or zero.
    pub name: pop_name,
    /// The number of a static object, or `POP_NO_PLACE`.
    pub place: u32,
    /// A number.
    pub value: f32,
}

/// Owns the rows of one explanation.
pub struct pop_explanation {
    rows: Vec<pop_note>,
    _owned: Vec<(Note, CString)>,
}

/// What an object is doing and why. `notes` gets rows of `pop_note`: its routine; for a real NPC its facts, its tree,
/// each option's score in parts, each goal and its plan; and its last 48 events. They last as long as `explanation`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_object_notes(
    world: *const pop_world,
    object: pop_object_id,
    explanation: *mut *mut pop_explanation,
    notes: *mut pop_array,
) -> pop_status {
    read(world, |world| {
        let explanation = out(explanation, "explanation")?;
        let notes = out(notes, "notes")?;
        let ours = world
            .notes(object.into())
            .ok_or(Error::Stale(object.into()))?;
        let owned: Vec<_> = ours
            .into_iter()
            .map(|note| (c_text(&note.text), note))
            .map(|(text, note)| (note, text))
            .collect();
        let row = |(note, text): &(Note, CString)| pop_note {
            other: note.other.into(),
            event: note
                .event
                .as_ref()
                .map_or(std::ptr::null(), |event| std::ptr::from_ref(event).cast()),
            text: text.as_ptr(),
            // SAFETY: `same_values!` and the counts above show that each pair of enums has the same values.
            topic: unsafe { std::mem::transmute::<Topic, pop_topic>(note.topic) },
            // SAFETY: likewise.
            verdict: unsafe { std::mem::transmute::<Verdict, pop_verdict>(note.verdict) },
            depth: note.depth,
            name: note.name.into(),
            place: note.place,
            value: note.value,
        };
        let made = pop_explanation {
            rows: owned.iter().map(row).collect(),
            _owned: owned,
        };
        notes.write(pop_array::of(&made.rows));
        explanation.write(handle(made));
        Ok(())
    })
}

/// Destroys `explanation`, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_explanation_destroy(explanation: *mut pop_explanation) -> pop_status {
    destroy(explanation)
}
