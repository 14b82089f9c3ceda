//! One row of an explanation.

use populace_core::{Event, NONE, Name, ObjectId, worded};
worded! {
    /// What a [`Note`] is about.
    pub enum Topic {
        /// Its presence, its routine, its way or its cover. Only the text says more.
        State = "state",
        /// The fact `name` has this `value`.
        Fact = "fact",
        /// It knows of `other`, whom it saw `value` seconds ago.
        Contact = "contact",
        /// A node of its tree, in preorder. It is the state or the subtree `name`, or would start that first.
        Node = "node",
        /// The option `name` scores `value` against `other`. Its parts follow.
        Option = "option",
        /// A part of that score is `value`. If it comes from a curve, `name` is the fact.
        Part = "part",
        /// The goal `name`. If it has the plan, that is against `other`, and it expects to arrive in `value` seconds.
        Goal = "goal",
        /// The step `name` of its plan is taken at `place`, and was expected to cost `value`.
        Step = "step",
        /// The `event` happened `value` seconds ago.
        History = "history",
    }
}

worded! {
    /// How a node, an option, a goal or a step stands.
    pub enum Verdict {
        /// There is nothing to say.
        None = "",
        /// It is under way.
        Running = "running",
        /// It is over, or what it wants holds already.
        Done = "done",
        /// It could run, but is not asked for, is held up by the one that runs, or has yet to have its turn.
        Waiting = "waiting",
        /// Its condition does not hold.
        Gated = "gated",
        /// Its cooldown has not ended.
        Cooling = "cooling",
        /// It failed, and is left alone for now.
        Failed = "failed",
        /// The NPC cannot pay for it.
        Unaffordable = "unaffordable",
        /// It scores zero or less.
        Worthless = "worthless",
        /// It needs a target.
        NoTarget = "no_target",
        /// The one that runs scores at least as much, or comes earlier in the list.
        Outranked = "outranked",
        /// The search for its plan is not finished yet.
        Searching = "searching",
        /// It has no plan.
        NoPlan = "no_plan",
        /// Its search had no room for more nodes.
        TooLarge = "too_large",
        /// The player has turned it off.
        Disabled = "disabled",
        /// It would have to move toward a target that is outside its tether.
        OutOfBounds = "out_of_bounds",
    }
}

/// One row of an explanation. Its topic says which fields are set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Note {
    /// What it is about.
    pub topic: Topic,
    /// How that stands.
    pub verdict: Verdict,
    /// How many rows enclose it.
    pub depth: u32,
    /// A name from content, or the empty one.
    pub name: Name,
    /// Another object, or null.
    pub other: ObjectId,
    /// The number of a static object, or `NO_PLACE`.
    pub place: u32,
    /// A number.
    pub value: f32,
    /// What happened, in a row of history.
    pub event: Option<Event>,
    /// All of that, for a person. Positions in it are in metres with Y up.
    pub text: String,
}

impl Note {
    /// One with only a topic and a text.
    #[doc(hidden)]
    pub fn new(topic: Topic, text: String) -> Self {
        let name = Name::default();
        let other = ObjectId::NULL;
        let verdict = Verdict::None;
        Self {
            topic,
            verdict,
            depth: 0,
            name,
            other,
            place: NONE,
            value: 0.0,
            event: None,
            text,
        }
    }
}
