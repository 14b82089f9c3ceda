//! The tables of real NPCs.

use glam::Vec3;
use populace_core::{ClaimRequest, Claims, CommandId, Events, Facts, ObjectId, Tickets, Time, state, table};
use populace_meta::{Objects, Population, Setting};
use populace_nav::Journey;
use populace_planner::{CHANNELS, Cursor};
use populace_tactics::{Best, Cover, Covers, Scenery, Targets};

use crate::command::Commands;
use crate::positions::PositionQueries;
use crate::rays::{RayBatch, RayQuestion};
use crate::sense::{CONTACTS, Contact};
use crate::task::Task;
use crate::walk::{Crowd, Stride};
use crate::{Library, Mind, TaskKind};

/// NPCs in one job. Each costs some tens of nanoseconds in a phase, so fewer would not repay waking a worker.
pub(crate) const GRAIN: usize = 256;

/// What real NPCs read and do not own.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// What the meta AI reads too.
    pub setting: Setting<'a>,
    /// Content.
    pub library: &'a Library,
    /// The positions that are in memory.
    pub covers: &'a Covers,
    /// What blocks lines of sight.
    pub scenery: &'a Scenery,
}

impl Scene<'_> {
    /// The mind of the object in `row`.
    #[inline]
    pub(crate) fn mind(&self, objects: &Objects, row: usize) -> &Mind {
        &self.library.minds[usize::from(objects.kind[row])]
    }

    /// Where the eyes of the object in `row` are.
    #[inline]
    pub(crate) fn eye(&self, objects: &Objects, row: usize) -> Vec3 {
        objects.position(row) + Vec3::Y * self.mind(objects, row).eye_height
    }

    /// Whether the host finds the way of the body that is on `journey`, and moves it.
    #[inline]
    pub(crate) fn host_moves(&self, journey: &Journey) -> bool {
        self.setting.routing.profile(journey.own_profile).host_moves
    }

    /// The cover that `task` holds, if it holds one and that is still there.
    #[inline]
    pub(crate) fn cover_of(&self, task: &Task) -> Option<Cover> {
        self.covers.get(task.cover(self.library)?)
    }

    /// Now on the play clock.
    #[inline]
    pub(crate) fn now(&self) -> Time {
        self.setting.clocks.play
    }
}

table! {
    /// A row for each seat. An empty one is all zeros.
    pub struct Brains, BrainsPart {
        /// Who sits here.
        object: ObjectId,
        /// The command to spawn it, until the host has done so.
        spawn: CommandId,
        /// When that command times out.
        spawn_deadline: Time,
        /// The action of its need, while the host plays it.
        need_action: CommandId,
        /// When that need ends, which tells it from the next one.
        need_until: Time,
        /// 1 if it should think in this frame, whether or not it is its turn.
        awake: u8,
        /// The crossing of a gate while the host plays it, or the move that the host makes.
        crossing: CommandId,
        /// When that times out.
        crossing_deadline: Time,
        /// 1 if Resolve has something to do for it.
        unresolved: u8,
        /// The hostiles that it knows of, or is trying to see. Its target, if it has one, is the first.
        contacts: [Contact; CONTACTS],
        /// Its target as of the last event about that.
        announced: ObjectId,
        /// Where it is in its tree.
        cursor: Cursor,
        /// The task on each channel.
        tasks: [Task; CHANNELS],
        /// Tasks that ended in this frame, whose holdings Resolve gives back. `RUNNING` means interrupted.
        ended: [Task; CHANNELS],
        /// The covers that its last position query found.
        covers: ClaimRequest,
        /// Those whose path costs it has asked the host for.
        shortlist: Best,
        /// How its body has been moving.
        stride: Stride,
    }
}

/// The real NPCs of a world.
pub struct Agents {
    pub(crate) brains: Brains,
    pub(crate) facts: Facts,
    pub(crate) rays: Tickets<RayQuestion>,
    pub(crate) queries: PositionQueries,
    pub(crate) commands: Commands,
    /// Room for each kind of token, and then in each cover.
    pub(crate) claims: Claims,

    // The rest is worked out anew in each frame.
    /// The seats that think in this frame, ascending.
    pub(crate) thinkers: Vec<u32>,
    /// The seats of those whom someone takes as a target, and the same behind a grid.
    pub(crate) target_seats: Vec<u32>,
    pub(crate) targets: Targets,
    pub(crate) requests: Vec<ClaimRequest>,
    /// A number for each job to report in.
    pub(crate) tallies: Vec<usize>,
    pub(crate) crowd: Crowd,
    pub(crate) strides: Vec<Stride>,
    pub(crate) batch: RayBatch,
}

impl Agents {
    /// Empty tables, with a seat for as many as may be real.
    pub fn new(scene: &Scene<'_>) -> Self {
        let seats = usize::from(scene.setting.rules.presence.real_cap);
        let mut brains = Brains::with_capacity(seats);
        (0..seats).for_each(|seat| brains.zero_row(seat));
        let tokens = scene.library.tokens.iter().map(|&(_, count)| count);
        Self {
            brains,
            facts: Facts::new(scene.library.facts.len(), seats),
            rays: Tickets::new(seats * CONTACTS, &[0]),
            queries: PositionQueries::new(seats),
            commands: Commands::new(seats),
            claims: Claims::with_others(tokens, seats * CHANNELS),
            thinkers: Vec::with_capacity(seats),
            target_seats: Vec::with_capacity(seats),
            targets: Targets::with_capacity(seats),
            requests: Vec::with_capacity(seats),
            tallies: vec![0; seats.div_ceil(GRAIN)],
            crowd: Crowd::new(seats),
            strides: Vec::with_capacity(seats),
            batch: RayBatch::new(seats * CONTACTS),
        }
    }

    /// How many tokens and covers are held, and how many rays, position queries and commands are open.
    pub fn holdings(&self) -> (usize, usize) {
        (self.claims.held(), self.rays.open() + self.queries.tickets.open() + self.commands.open())
    }

    /// How many hold a token of the kind with this number.
    pub fn tokens_held(&self, library: &Library, token: usize) -> usize {
        usize::from(library.tokens[token].1) - self.claims.room(token)
    }

    /// Gets ready for another level. Each NPC that has or seeks a place in the old one starts its tree afresh.
    pub fn leave_level(&mut self, scene: &Scene<'_>, population: &mut Population, seats: &[u32], events: &mut Events) {
        for seat in seats.iter().map(|&seat| seat as usize) {
            let mut tasks = self.brains.tasks[seat].iter().filter(|task| task.is_live());
            if tasks.any(|task| matches!(scene.library.kind(task), TaskKind::TakeCover(..) | TaskKind::GoTo(_))) {
                self.interrupt(scene, population, seat, events);
            }
            self.commands.cancel(&mut self.brains.crossing[seat], scene.now());
        }
    }

    /// The most commands in one frame.
    pub fn most_commands(&self) -> usize {
        Commands::most(self.brains.object.len())
    }

    /// Every fact of every seat, as each last thought.
    pub fn facts(&self) -> &Facts {
        &self.facts
    }
}

state!(Agents { brains, facts, rays, queries, commands, claims });
