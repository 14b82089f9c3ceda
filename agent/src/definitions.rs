//! The content that real NPCs use.

use populace_core::{Change, Claims, Name, Renamed, Time};
use populace_meta::Property;
use populace_planner::tree::{CHANNELS, Forest, TreeId, Truths};
use populace_tactics::PositionQuery;

use crate::decision::goap::Planning;
use crate::decision::utility::option::Choosable;
use crate::directive::DirectiveKind;
use crate::facts::subject::{Sought, Subject};
use crate::perception::stimulus::StimulusKind;
use crate::squad::disturbance::Role;
use crate::tactical::positions::Preset;
use crate::tactical::volume::VolumeKind;
use crate::tasks::kinds;
use crate::tasks::kinds::go_to::Destination;
use crate::tasks::kinds::movement::Movement;
use crate::tasks::task::TaskEntry;
use crate::{Action, Bark, DisturbanceRules, FactRegistry, GRAIN, PartyRules, Senses, Token};

/// What a real NPC's type gives it.
#[derive(Clone, Debug)]
pub struct AgentType {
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
    /// The most seconds for which its body holds one motion.
    pub steer_period: f32,
    /// How it sees, takes alarm and ranks its targets.
    pub senses: Senses,
    /// Metres a second, when it strafes.
    pub strafe_speed: f32,
    /// What the cooldowns of its options are multiplied by.
    pub cooldown_factor: f32,
    /// The roles that it can be given.
    pub roles: Vec<Name>,
    /// The type that its `make` tasks make.
    pub makes: Option<u16>,
    /// Whether it dies with the one who made it.
    pub needs_maker: bool,
    /// The labels of its type.
    pub labels: Vec<Name>,
    /// The radius of its tether round its home, unless it has none.
    pub tether: Option<f32>,
    /// What makes it a member of a party.
    pub party: Option<PartyRules>,
    /// Whether it takes targets only so as to keep away from them.
    pub is_harmless: bool,
}

/// All content that real NPCs use.
#[derive(Default)]
pub struct AgentDefinitions {
    /// One for each type.
    pub agent_types: Vec<AgentType>,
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
    pub(crate) movements: Vec<Movement>,
    /// Each list of changes that some content makes to facts.
    pub(crate) writes: Vec<Vec<(Property, Change)>>,
    /// Every fact.
    pub facts: FactRegistry,
    pub(crate) stimuli: Vec<StimulusKind>,
    pub(crate) options: Vec<Choosable>,
    pub(crate) planning: Planning,
    /// The name of the parameter that tells the host which item a step uses.
    pub(crate) item_parameter: Name,
    /// The kinds of token.
    pub tokens: Vec<Token>,
    /// The kinds of bark.
    pub barks: Vec<(Name, Bark)>,
    /// The subjects that content declares.
    pub(crate) sought: Vec<Sought>,
    /// The kinds of order, and of objective.
    pub(crate) directives: [Vec<DirectiveKind>; 2],
    /// In the order in which they are filled.
    pub(crate) roles: Vec<Role>,
    /// How disturbances come and go.
    pub disturbances: DisturbanceRules,
    /// The tree that only runs the routine.
    pub routine: TreeId,
    /// For each tree of a type, the columns of facts that it reads, ascending. Other trees have no entries.
    pub(crate) reads: Vec<Vec<usize>>,
    /// The position queries.
    pub(crate) queries: Vec<Preset>,
    pub(crate) volumes: Vec<VolumeKind>,
    /// The name of each level of alert.
    pub(crate) levels: [Name; 4],
    /// The built-in names that the game has taken.
    pub(crate) renamed: Renamed,
}

impl AgentDefinitions {
    /// The place of a parameter among those of a stimulus.
    pub fn stimulus_parameter(&self, stimulus: Name, parameter: Name) -> Option<usize> {
        self.stimuli
            .iter()
            .find(|kind| kind.name == stimulus)?
            .parameters
            .iter()
            .position(|it| it.0 == parameter)
    }

    /// The name of each task that is built in.
    pub(crate) fn built_in_tasks(&self) -> impl Iterator<Item = &str> + Clone {
        kinds::BUILT_IN
            .iter()
            .map(|task| self.renamed.get("tasks", task.name))
    }

    /// Each subject that is built in, with its name.
    pub(crate) fn built_in_subjects(&self) -> impl Iterator<Item = (&str, Subject)> {
        Subject::BUILT_IN
            .into_iter()
            .map(|(name, subject, _)| (self.renamed.get("subjects", name), subject))
    }

    /// Takes the agent types.
    pub fn set_agent_types(&mut self, agent_types: Vec<AgentType>) {
        for tree in agent_types
            .iter()
            .map(|agent_type| agent_type.tree)
            .collect::<Vec<_>>()
        {
            self.reads
                .resize(self.reads.len().max(tree.0 as usize + 1), Vec::new());
            if self.reads[tree.0 as usize].is_empty() {
                self.reads[tree.0 as usize] = self.forest.columns_of(tree).into_iter().collect();
            }
        }
        self.agent_types = agent_types;
    }

    /// The action with this name, if the host plays it.
    pub fn action(&self, name: Name) -> Option<&Action> {
        self.actions
            .iter()
            .find(|(other, _)| *other == name)
            .map(|(_, action)| action)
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

    /// Room for each kind of token, and in each cover.
    pub(crate) fn claims(&self, capacity: usize) -> Claims {
        Claims::with_others(
            self.tokens.iter().map(crate::Token::room),
            capacity * CHANNELS,
        )
    }

    /// Room for the facts of each job of Decide, if as many as `capacity` think.
    pub(crate) fn truths(&self, capacity: usize) -> Vec<Truths> {
        (0..crate::select::most_thinker_jobs(capacity))
            .map(|_| Truths::new(&self.forest, GRAIN))
            .collect()
    }
}
