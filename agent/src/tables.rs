//! The tables of real NPCs.

use glam::Vec3;
use populace_core::{
    ClaimRequest, Claims, CommandId, Events, Name, ObjectId, Random, Reason, Rows, Tickets, Time,
    state, table,
};
use populace_meta::{Objects, Population, Setting};
use populace_nav::Journey;
use populace_planner::tree::{CHANNELS, Truths};
use populace_tactics::sight::LineKind;
use populace_tactics::{Best, Cover, Covers, Scenery, Targets};

use crate::debug::history::History;
use crate::decision::goap::{Agenda, Announcement, Learning, PlannerSlots, Rest};
use crate::decision::tree::DeferredCommand;
use crate::decision::utility::choose::Choice;
use crate::decision::utility::option::Readiness;
use crate::decision::utility::overrides::Grant;
use crate::facts::reachability::Barrier;
use crate::facts::values::{FactContext, View};
use crate::locomotion::overrides::MovementOverrides;
use crate::locomotion::walk::{Crowd, LocomotionState};
use crate::party::Standing;
use crate::perception::alert::Alert;
use crate::perception::contact::{CONTACTS, Contact};
use crate::perception::rays::{RAYS_PER_AGENT, RayBatch, RayQuestion};
use crate::perception::sense::AtLarge;
use crate::perception::stimulus::Memory;
use crate::squad::Squads;
use crate::tactical::positions::{PositionQueries, SightChecks};
use crate::tactical::search::{MOST_STRUCK, Struck};
use crate::tactical::volume::Sort;
use crate::tasks::command::Commands;
use crate::tasks::task::{Task, Tasks};
use crate::{AgentDefinitions, AgentType, Posting, Volumes};

/// NPCs in one job. Each costs some tens of nanoseconds in a phase, so fewer would not repay waking a worker.
pub(crate) const GRAIN: usize = 256;

/// What real NPCs read and do not own.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// What the meta AI reads too.
    pub setting: Setting<'a>,
    /// Content.
    pub definitions: &'a AgentDefinitions,
    /// The positions that are in memory.
    pub covers: &'a Covers,
    /// What blocks lines of sight.
    pub scenery: &'a Scenery,
}

impl Scene<'_> {
    /// The agent type of the object in `row`.
    #[inline]
    pub(crate) fn agent_type(&self, objects: &Objects, row: usize) -> &AgentType {
        &self.definitions.agent_types[usize::from(objects.kind[row])]
    }

    /// What decides which volumes are for the object in `row`.
    #[inline]
    pub(crate) fn sort(&self, objects: &Objects, row: usize) -> Sort {
        Sort {
            side: self.agent_type(objects, row).side,
            kind: Some(objects.kind[row]),
        }
    }

    /// The radius of what the object in `row` moves: its own body, or that of the root that it drives.
    #[inline]
    pub(crate) fn radius(&self, objects: &Objects, row: usize) -> f32 {
        self.agent_type(objects, objects.root(row)).radius
    }

    /// Where the eyes of the object in `row` are.
    #[inline]
    pub(crate) fn eye(&self, objects: &Objects, row: usize) -> Vec3 {
        objects.position(row) + Vec3::Y * self.agent_type(objects, row).eye_height
    }

    /// Whether the host finds the way of the body that is on `journey`, and moves it.
    #[inline]
    pub(crate) fn host_moves(&self, journey: &Journey) -> bool {
        self.setting.routing.profile(journey.own_profile).host_moves
    }

    /// The cover that `task` holds, if it holds one and that is still there.
    #[inline]
    pub(crate) fn cover_of(&self, task: &Task) -> Option<Cover> {
        self.covers.get(task.cover()?)
    }

    /// The static object that has `slot`. `NONE` gives that again.
    #[inline]
    pub(crate) fn owner_of(&self, slot: u32) -> u32 {
        self.setting
            .statics
            .slots()
            .get(slot as usize)
            .map_or(populace_core::NONE, |slot| slot.owner)
    }

    /// Writes for each of `segments` whether one can see along it, as far as the tiles in memory tell.
    pub(crate) fn test_sight(&self, segments: &[[Vec3; 2]], clear: &mut [bool]) {
        self.test_lines(LineKind::Sight, segments, clear);
    }

    /// The same for any kind of `line`.
    pub(crate) fn test_lines(&self, line: LineKind, segments: &[[Vec3; 2]], clear: &mut [bool]) {
        let is_shut =
            |gate| self.setting.routing.changes().gate(gate) != populace_nav::GateState::Open;
        self.scenery
            .test(self.setting.simd, line, is_shut, segments, clear);
    }

    /// Now on the play clock.
    #[inline]
    pub(crate) fn now(&self) -> Time {
        self.setting.clocks.play
    }
}

table! {
    /// A row for each agent. An empty one is all zeros.
    pub struct Brains, BrainsPart {
        /// The object that has this agent index.
        object: ObjectId as "object",
        /// The command to spawn it, until the host has done so.
        spawn: CommandId as "spawn",
        /// When that command times out.
        spawn_deadline: Time as "spawn_deadline",
        /// The parent that the host has been told of, or null.
        parent: ObjectId as "parent",
        /// The action of its need, while the host plays it.
        need_action: CommandId as "need_action",
        /// When that need ends, which tells it from the next one.
        need_until: Time as "need_until",
        /// 1 if it should think in this frame, whether or not it is its turn.
        awake: u8 as "awake",
        /// The crossing of a gate while the host plays it, or the move that the host makes.
        crossing: CommandId as "crossing",
        /// When that times out.
        crossing_deadline: Time as "crossing_deadline",
        /// 1 if Resolve has something to do for it.
        unresolved: u8 as "unresolved",
        /// The hostiles that it knows of, or is trying to see. Its target, if it has one, is the first.
        contacts: [Contact; CONTACTS] as "contacts",
        /// Its target as of the last event about that.
        announced: ObjectId as "announced",
        /// The target that an option or a plan has picked, which stays its target while it is known.
        focus: ObjectId as "focus",
        /// Frames from one thought to the next.
        period: u32 as "period",
        /// Random stream for the tree's `random` nodes.
        random: Random as "random",
        /// Its alertness, and its post.
        alert: Alert as "alert",
        post: Posting as "post",
        /// The preset that answered its last position query.
        answered_by: Name as "answered_by",
        /// The hazard that last stopped it.
        barrier: Barrier as "barrier",
        /// Its tasks.
        tasks: Tasks as "tasks",
        /// The option that it runs, or ran last.
        choice: Choice as "choice",
        /// Its plan.
        agenda: Agenda as "agenda",
        /// The covers that its last position query found.
        covers: ClaimRequest as "covers",
        /// Those whose path costs it has asked the host for.
        shortlist: Best as "shortlist",
        /// What the host has said of the view from those.
        sight_checks: SightChecks as "sight_checks",
        /// How its tasks have it carry itself.
        overrides: MovementOverrides as "manner",
        /// How its body has been moving.
        locomotion: LocomotionState as "stride",
    }
}

/// The same method for the whole table, and for a job's part of it.
macro_rules! viewable {
    ($($table:ty),+) => {$(
        impl $table {
            /// The facts of the NPC `agent`.
            #[inline]
            pub(crate) fn view<'a>(&'a self, fact_context: &'a FactContext<'a>, agent: usize) -> View<'a> {
                let (row, tasks, contacts) = (self.object[agent].index(), &self.tasks[agent], &self.contacts[agent]);
                let (alert, post) = (&self.alert[agent], &self.post[agent]);
                let barrier = &self.barrier[agent];
                View { fact_context, agent, row, tasks, alert, post, barrier, contacts, target: contacts[0].if_known() }
            }
        }
    )+};
}
viewable!(Brains, BrainsPart<'_>);

/// The real NPCs of a world.
pub struct Agents {
    pub(crate) brains: Brains,
    /// For each agent: its place in its tree; and a value for each option, each goal and each kind of stimulus.
    pub(crate) cursors: Rows<u64>,
    pub(crate) readiness: Rows<Readiness>,
    pub(crate) rests: Rows<Rest>,
    pub(crate) memories: Rows<Memory>,
    /// The options that the host has given or taken, in order.
    pub(crate) grants: Vec<Grant>,
    pub(crate) cooldowns: populace_core::Column<crate::decision::utility::cooldowns::Cooldown>,
    /// The same for posts, and for what the host has said of members of parties.
    pub(crate) postings: Vec<Posting>,
    pub(crate) standings: Vec<Standing>,
    pub(crate) volumes: Volumes,
    pub(crate) struck: Vec<Struck>,
    pub(crate) squads: Squads,
    pub(crate) learning: Learning,
    pub(crate) announcements: Vec<Announcement>,
    pub(crate) planner_slots: PlannerSlots,
    pub(crate) rays: Tickets<RayQuestion>,
    pub(crate) queries: PositionQueries,
    pub(crate) commands: Commands,
    /// Room for each kind of token, and then in each cover.
    pub(crate) claims: Claims,

    /// Nothing depends on this.
    pub(crate) history: History,

    // The rest is worked out anew in each frame.
    pub(crate) truths: Truths,
    /// For each job of Decide, what it leaves for Resolve.
    pub(crate) deferred_commands: Vec<Vec<(u32, DeferredCommand)>>,
    /// The agents that think in this frame, ascending.
    pub(crate) thinkers: Vec<u32>,
    /// Those of them whose trees read any fact.
    pub(crate) readers: Vec<u32>,
    /// The agents of those whom someone takes as a target, and the same behind a grid.
    pub(crate) target_agents: Vec<u32>,
    pub(crate) targets: Targets,
    pub(crate) factions_at_large: Vec<AtLarge>,
    /// For tokens and covers, and for slots.
    pub(crate) requests: [Vec<ClaimRequest>; 2],
    /// A number for each job to report in.
    pub(crate) tallies: Vec<usize>,
    pub(crate) crowd: Crowd,
    pub(crate) locomotion_states: Vec<LocomotionState>,
    pub(crate) batch: RayBatch,
}

impl Agents {
    /// Empty tables, with a row for as many as may be real. A search for a plan has room for `plan_nodes`.
    pub fn new(scene: &Scene<'_>, plan_nodes: usize) -> Self {
        let definitions = scene.definitions;
        let capacity = usize::from(scene.setting.rules.presence.real_cap);
        let mut brains = Brains::with_capacity(capacity);
        (0..capacity).for_each(|agent| brains.zero_row(agent));

        Self {
            brains,
            cursors: Rows::new(capacity, definitions.forest.cursor_length()),
            readiness: Rows::new(capacity, definitions.options.len()),
            rests: Rows::new(capacity, definitions.planning.goals.len()),
            memories: Rows::new(capacity, definitions.stimuli.len()),
            grants: Vec::new(),
            cooldowns: populace_core::Column::zeroed(
                crate::decision::utility::cooldowns::COOLDOWNS_PER_AGENT * capacity,
            ),
            postings: Vec::new(),
            standings: Vec::new(),
            volumes: Volumes::new(),
            struck: Vec::with_capacity(MOST_STRUCK),
            squads: Squads::new(definitions, capacity),
            learning: Learning::new(definitions),
            announcements: Vec::with_capacity(capacity),
            planner_slots: PlannerSlots::new(definitions, capacity, plan_nodes),
            history: History::new(capacity),
            truths: Truths::new(&definitions.forest, capacity),
            deferred_commands: (0..capacity.div_ceil(GRAIN).max(1))
                .map(|_| Vec::with_capacity(capacity.min(GRAIN) * 3 * CHANNELS))
                .collect(),
            rays: Tickets::new(capacity * RAYS_PER_AGENT, &[0]),
            queries: PositionQueries::new(capacity),
            commands: Commands::new(capacity),
            claims: definitions.claims(capacity),
            thinkers: Vec::with_capacity(capacity),
            readers: Vec::with_capacity(capacity),
            target_agents: Vec::with_capacity(capacity),
            targets: Targets::with_capacity(capacity),
            factions_at_large: Vec::with_capacity(scene.setting.rules.factions.len().max(256)),
            requests: [(); 2].map(|()| Vec::with_capacity(capacity * CHANNELS)),
            tallies: vec![0; capacity.div_ceil(GRAIN)],
            crowd: Crowd::new(capacity),
            locomotion_states: Vec::with_capacity(capacity),
            batch: RayBatch::new(capacity * RAYS_PER_AGENT),
        }
    }

    /// The target of the NPC `agent`, or null.
    pub fn target_of(&self, population: &Population, agent: usize) -> ObjectId {
        let target = self.brains.contacts[agent][0]
            .if_known()
            .map(|contact| contact.object);
        target
            .filter(|&target| population.ids.row(target).is_some())
            .unwrap_or_default()
    }

    /// How many tokens and covers are held, and how many rays, position queries, plans and commands are open.
    pub fn holdings(&self) -> (usize, usize) {
        (self.claims.held(), self.queues().iter().sum())
    }

    /// How many rays, position queries, plans and commands await an answer.
    pub fn queues(&self) -> [usize; 4] {
        [
            self.rays.open(),
            self.queries.tickets.open(),
            self.planner_slots.tickets.open(),
            self.commands.open(),
        ]
    }

    /// How many hold a token of the kind with this number.
    pub fn tokens_held(&self, definitions: &AgentDefinitions, token: usize) -> usize {
        usize::from(definitions.tokens[token].room()) - self.claims.room(token)
    }

    /// Gets ready for another level. Each NPC that has or seeks a place in the old one starts its tree afresh.
    pub fn leave_level(
        &mut self,
        scene: &Scene<'_>,
        population: &mut Population,
        active: &[u32],
        events: &mut Events,
    ) {
        self.queries.cache = crate::tactical::positions::Cache::new();
        self.struck.clear();
        for agent in active.iter().map(|&agent| agent as usize) {
            if self.brains.tasks[agent]
                .iter()
                .any(|task| scene.definitions.kind(task).moves())
                || self.brains.agenda[agent].has_plan()
            {
                self.stop(scene, population, agent, Reason::Reload, events);
            }
            self.forget_question(agent);
            self.commands
                .cancel(&mut self.brains.crossing[agent], scene.now());
        }
    }

    /// The most commands in one frame.
    pub fn most_commands(&self) -> usize {
        Commands::most(self.brains.object.len())
    }
}

impl AgentDefinitions {
    /// Room for each kind of token, and in each cover.
    pub(crate) fn claims(&self, capacity: usize) -> Claims {
        Claims::with_others(
            self.tokens.iter().map(crate::Token::room),
            capacity * CHANNELS,
        )
    }
}

state!(Agents {
    "brains" = brains,
    "cursors" = cursors,
    "readiness" = readiness,
    "rests" = rests,
    "memories" = memories,
    "grants" = grants,
    "cooldowns" = cooldowns,
    "postings" = postings,
    "standings" = standings,
    "volumes" = volumes,
    "struck" = struck,
    "squads" = squads,
    "learning" = learning,
    "announcements" = announcements,
    "desks" = planner_slots,
    "rays" = rays,
    "queries" = queries,
    "commands" = commands,
    "claims" = claims,
});
