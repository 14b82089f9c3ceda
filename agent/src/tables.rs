//! The tables of real NPCs.

use populace_core::{
    ClaimRequest, Claims, Column, CommandId, Name, ObjectId, Random, Rows, Tickets, Time, state,
    table,
};
use populace_planner::tree::{CHANNELS, Truths};
use populace_tactics::Best;

use crate::debug::history::History;
use crate::decision::goap::{Agenda, Announcement, Learning, PlannerSlots, Rest};
use crate::decision::tree::DeferredCommand;
use crate::decision::utility::choose::Choice;
use crate::decision::utility::cooldowns::{COOLDOWNS_PER_AGENT, Cooldown};
use crate::decision::utility::option::Readiness;
use crate::decision::utility::overrides::Grant;
use crate::facts::reachability::Barrier;
use crate::facts::values::{FactContext, View};
use crate::locomotion::overrides::MovementOverrides;
use crate::locomotion::steering::Steering;
use crate::locomotion::walk::figure::Figure;
use crate::locomotion::walk::{Crowd, LocomotionState};
use crate::party::Standing;
use crate::perception::alert::Alert;
use crate::perception::contact::{CONTACTS, Contact};
use crate::perception::rays::{RAYS_PER_AGENT, RayBatch, RayQuestion};
use crate::perception::report::Reports;
use crate::perception::stimulus::Memory;
use crate::perception::thinkers::Scan;
use crate::select::most_thinker_jobs;
use crate::squad::Squads;
use crate::tactical::positions::{PositionQueries, SightChecks};
use crate::tactical::search::{MOST_STRUCK, Struck};
use crate::tasks::command::Commands;
use crate::tasks::task::Tasks;
use crate::{Posting, Scene, Volumes};

/// NPCs in one job. It is small enough for two threads to share 200 evenly.
pub const GRAIN: usize = 50;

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
        /// Its alertness.
        alert: Alert as "alert",
        /// The post that it guards.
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
        /// The motion that its body holds.
        steering: Steering as "steering",
        /// What other bodies know of it.
        figure: Figure as "figure",
    }
}

impl Brains {
    /// Has the NPC `agent` think in the next frame, whether or not it is its turn.
    #[inline]
    pub fn wake(&mut self, agent: usize) {
        self.awake[agent] = 1;
    }
}

/// The facts of the NPC `agent`. It borrows only the columns of `brains` that facts are read from.
macro_rules! view {
    ($brains:expr, $fact_context:expr, $agent:expr) => {
        $crate::facts::values::View {
            fact_context: $fact_context,
            agent: $agent,
            row: $brains.object[$agent].index(),
            tasks: &$brains.tasks[$agent],
            alert: &$brains.alert[$agent],
            post: &$brains.post[$agent],
            barrier: &$brains.barrier[$agent],
            contacts: &$brains.contacts[$agent],
            target: $brains.contacts[$agent][0].if_known(),
        }
    };
}
pub(crate) use view;

/// The same method for the whole table, and for a job's part of it.
macro_rules! viewable {
    ($($table:ty),+) => {$(
        impl $table {
            /// The facts of the NPC `agent`.
            #[inline]
            pub(crate) fn view<'a>(
                &'a self,
                fact_context: &'a FactContext<'a>,
                agent: usize,
            ) -> View<'a> {
                view!(self, fact_context, agent)
            }
        }
    )+};
}
viewable!(Brains, BrainsPart<'_>);

/// What NPCs know beyond their own rows of [`Brains`]. Facts are read from the two together.
pub struct Knowledge {
    /// For each agent, what it remembers of each kind of stimulus.
    pub memories: Rows<Memory>,
    /// The plans that NPCs have told their allies of.
    pub announcements: Vec<Announcement>,
    /// Zones, hazards and moods.
    pub volumes: Volumes,
    /// Roles, directives and parties.
    pub squads: Squads,
}

/// The state of trees, options and plans.
pub struct Decisions {
    /// For each agent, its place in its tree.
    pub cursors: Rows<u64>,
    /// For each agent, whether it has each option, and its cooldown.
    pub readiness: Rows<Readiness>,
    /// For each agent, until when it leaves each goal alone.
    pub rests: Rows<Rest>,
    /// The options that the host has given or taken, in order.
    pub grants: Vec<Grant>,
    /// The cooldowns of those who have stopped being real.
    pub cooldowns: Column<Cooldown>,
    /// How often each action succeeds.
    pub learning: Learning,
    /// The searches for plans that are under way.
    pub planner_slots: PlannerSlots,
    /// For each job of Facts and Decide, the facts that its trees read in this frame, and their tests.
    pub truths: Vec<Truths>,
    /// For each job of Decide, what it leaves for Resolve.
    pub deferred_commands: Vec<Vec<(u32, DeferredCommand)>>,
}

/// Owns the tables of real NPCs. It has no behaviour: each system takes the tables that it needs.
pub struct Agents {
    /// A row for each agent.
    pub brains: Brains,
    /// Memories, volumes and squads.
    pub knowledge: Knowledge,
    /// Trees, options and plans.
    pub decisions: Decisions,
    /// The posts that the host has given, in order.
    pub postings: Vec<Posting>,
    /// What the host has said of members of parties, in order.
    pub standings: Vec<Standing>,
    /// The positions that searchers have seen.
    pub struck: Vec<Struck>,
    /// The lines of sight that are to be tested.
    pub rays: Tickets<RayQuestion>,
    /// The position queries that are to be answered.
    pub queries: PositionQueries,
    /// The commands to the host.
    pub commands: Commands,
    /// Room for each kind of token, and then in each cover.
    pub claims: Claims,
    /// Recent events, for explanations. Nothing depends on it.
    pub history: History,

    // The rest is worked out anew in each frame.
    /// The agents that think in this frame, ascending.
    pub thinkers: Vec<u32>,
    /// The agents whose bodies may need a command in this frame, ascending.
    pub commanded: Vec<u32>,
    /// Those who can be seen in this frame.
    pub scan: Scan,
    /// What NPCs tell their allies in this frame.
    pub reports: Reports,
    /// The requests for tokens and covers, and those for slots.
    pub requests: [Vec<ClaimRequest>; 2],
    /// The scratch memory of Move.
    pub crowd: Crowd,
    /// The rays that are cast in this frame.
    pub batch: RayBatch,
}

impl Agents {
    /// Empty tables, with a row for as many as may be real. A search for a plan has room for `plan_nodes`.
    pub fn new(scene: &Scene<'_>, plan_nodes: usize) -> Self {
        let definitions = scene.definitions;
        let capacity = usize::from(scene.setting.rules.presence.real_cap);
        let mut brains = Brains::with_capacity(capacity);
        (0..capacity).for_each(|agent| brains.zero_row(agent));
        let knowledge = Knowledge {
            memories: Rows::new(capacity, definitions.stimuli.len()),
            announcements: Vec::with_capacity(capacity),
            volumes: Volumes::new(),
            squads: Squads::new(definitions, capacity),
        };
        let decisions = Decisions {
            cursors: Rows::new(capacity, definitions.forest.cursor_length()),
            readiness: Rows::new(capacity, definitions.options.len()),
            rests: Rows::new(capacity, definitions.planning.goals.len()),
            grants: Vec::new(),
            cooldowns: Column::zeroed(COOLDOWNS_PER_AGENT * capacity),
            learning: Learning::new(definitions),
            planner_slots: PlannerSlots::new(definitions, capacity, plan_nodes),
            truths: definitions.truths(capacity),
            deferred_commands: (0..most_thinker_jobs(capacity))
                .map(|_| Vec::with_capacity(capacity.min(GRAIN) * 3 * CHANNELS))
                .collect(),
        };
        Self {
            brains,
            knowledge,
            decisions,
            postings: Vec::new(),
            standings: Vec::new(),
            struck: Vec::with_capacity(MOST_STRUCK),
            rays: Tickets::new(capacity * RAYS_PER_AGENT, &[0]),
            queries: PositionQueries::new(capacity),
            commands: Commands::new(capacity),
            claims: definitions.claims(capacity),
            history: History::new(capacity),
            thinkers: Vec::with_capacity(capacity),
            commanded: Vec::with_capacity(capacity),
            scan: Scan::new(
                capacity,
                scene.setting.rules.factions.len(),
                definitions.agent_types.len(),
            ),
            requests: [(); 2].map(|()| Vec::with_capacity(capacity * CHANNELS)),
            reports: Reports::new(capacity),
            crowd: Crowd::new(capacity),
            batch: RayBatch::new(capacity * RAYS_PER_AGENT),
        }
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
            self.decisions.planner_slots.tickets.open(),
            self.commands.open(),
        ]
    }
}

state!(Agents {
    "brains" = brains,
    "cursors" = decisions.cursors,
    "readiness" = decisions.readiness,
    "rests" = decisions.rests,
    "memories" = knowledge.memories,
    "grants" = decisions.grants,
    "cooldowns" = decisions.cooldowns,
    "postings" = postings,
    "standings" = standings,
    "volumes" = knowledge.volumes,
    "struck" = struck,
    "squads" = knowledge.squads,
    "learning" = decisions.learning,
    "announcements" = knowledge.announcements,
    "desks" = decisions.planner_slots,
    "rays" = rays,
    "queries" = queries,
    "commands" = commands,
    "claims" = claims,
});
