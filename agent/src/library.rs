//! The content that real NPCs use.

use populace_core::{Change, Name, Time};
use populace_meta::Property;
use populace_planner::tree::{Forest, TreeId};
use populace_tactics::PositionQuery;

use crate::choose::Choosable;
use crate::plan::Planning;
use crate::positions::Preset;
use crate::stimulus::StimulusKind;
use crate::task::{Destination, TaskEntry};
use crate::volume::VolumeKind;
use crate::{Action, Catalogue, Senses};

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
    /// The name of that.
    pub side: Name,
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
    /// How it sees, takes alarm and ranks its targets.
    pub senses: Senses,
    /// For each type, whether this one takes it as a target.
    pub hostile_to: Vec<bool>,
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
    pub(crate) queries: Vec<Preset>,
    pub(crate) volumes: Vec<VolumeKind>,
    /// The name of each level of alert.
    pub(crate) levels: [Name; 4],
}

impl Library {
    /// The action with this name, if the host plays it.
    pub fn action(&self, name: Name) -> Option<&Action> {
        self.actions.iter().find(|(other, _)| *other == name).map(|(_, action)| action)
    }

    /// The position query with this name, or else the default one.
    #[inline]
    pub(crate) fn query(&self, name: Name) -> PositionQuery {
        self.queries
            .iter()
            .find(|preset| preset.name == name)
            .map_or_else(PositionQuery::default, |preset| preset.query)
    }

    /// The name of each kind of volume.
    pub fn volumes(&self) -> impl Iterator<Item = Name> + Clone + '_ {
        self.volumes.iter().map(|kind| kind.name)
    }

    /// The name of each option, in the order of their numbers.
    pub fn options(&self) -> impl Iterator<Item = Name> + Clone + '_ {
        self.options.iter().map(|option| option.name)
    }
}
