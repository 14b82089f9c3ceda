//! The content that real NPCs use.

use populace_core::{Change, Name, Time};
use populace_meta::Property;
use populace_planner::tree::{Forest, TreeId};
use populace_tactics::{Cone, PositionQuery};

use crate::choose::Choosable;
use crate::plan::Planning;
use crate::stimulus::StimulusKind;
use crate::task::{Destination, TaskEntry};
use crate::{Action, Catalogue};

/// What a real NPC's type gives it.
#[derive(Clone, Debug)]
pub struct Mind {
    /// Its tree.
    pub tree: TreeId,
    /// The numbers of the options that it starts with.
    pub options: Vec<usize>,
    /// The numbers of the actions that it plans with, ascending.
    pub actions: Vec<usize>,
    /// The number of its faction.
    pub faction: Option<usize>,
    /// Frames from one thought to the next, unless something wakes it.
    pub think_frames: u32,

    /// Metres above its feet, from where it looks and where others see it.
    pub eye_height: f32,
    /// Metres from its middle to its side.
    pub radius: f32,
    /// Whether it steers round others.
    pub gives_way: bool,
    /// How long it pushes on with no headway before it tries another way.
    pub patience: Time,
    /// Its vision cone, and how long it remembers a target; or nothing, if it notices nobody.
    pub sight: Option<(Cone, Time)>,
    /// For each type, whether this one takes it as a target.
    pub hostile_to: Vec<bool>,
    /// Whether any type takes this one as a target.
    pub is_target: bool,
}

/// All content that real NPCs use.
#[derive(Default)]
pub struct Library {
    /// One for each type.
    pub minds: Vec<Mind>,
    /// Every tree.
    pub forest: Forest,
    /// Every task of every tree.
    pub(crate) tasks: Vec<TaskEntry>,
    /// The actions that the host plays.
    pub(crate) actions: Vec<(Name, Action)>,
    /// Each action as a task plays it, with that task's parameters.
    pub(crate) performances: Vec<Action>,
    /// For each need, the stance of its action.
    pub need_stances: Vec<Name>,
    /// Where `go_to` and `visit` tasks go.
    pub(crate) destinations: Vec<Destination>,
    /// Each list of changes that some content makes to facts.
    pub(crate) writes: Vec<Vec<(Property, Change)>>,
    /// Every fact.
    pub facts: Catalogue,
    pub(crate) stimuli: Vec<StimulusKind>,
    pub(crate) options: Vec<Choosable>,
    pub(crate) planning: Planning,
    /// The name of the parameter that tells the host which item a step uses.
    pub(crate) item_parameter: Name,
    /// The kinds of token, and how many of each there are.
    pub tokens: Vec<(Name, u16)>,
    /// The position queries.
    pub queries: Vec<(Name, PositionQuery)>,
}

impl Library {
    /// The action with this name, if the host plays it.
    pub fn action(&self, name: Name) -> Option<&Action> {
        self.actions.iter().find(|(other, _)| *other == name).map(|(_, action)| action)
    }

    /// The name of each option, in the order of their numbers.
    pub fn options(&self) -> impl Iterator<Item = Name> + Clone + '_ {
        self.options.iter().map(|option| option.name)
    }
}
