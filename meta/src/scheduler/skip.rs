//! Letting much time pass at once.
//!
//! Trips take the time that they are likely to, and need no route. Only those that are still under way at the end get one.

use populace_core::{Budget, Events, Jobs, Meter};
use populace_nav::{Corridor, Journey, Router};

use crate::routine::{ending, goal, relocation};
use crate::travel::{self, trail};
use crate::{Behaviour, Eye, ObjectTables, Phase, Presence, Routine, Setting, Spawners, Ticker};

/// The most ticks of one object in a step, on average.
const TICKS: usize = 32;
/// A follower that is within this many metres has kept up.
const NEAR: f32 = 10.0;

/// Which part of a skip is under way.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Skip {
    /// No skip is under way.
    #[default]
    None,
    /// Time passes.
    Leaping,
    /// Travellers make up what they are behind by, on real routes.
    Settling,
}

impl Setting<'_> {
    #[inline]
    pub(crate) fn is_skipping(&self) -> bool {
        self.skip != Skip::None
    }

    /// Whether a journey takes its estimated time, with no route. A journey that the host is
    /// waiting on takes its real route.
    #[inline]
    pub(crate) fn leaps(&self, journey: &Journey, routine: &Routine, quest: u64) -> bool {
        self.skip == Skip::Leaping
            && quest == 0
            && routine.phase != Phase::SENT
            && journey.will_arrive(self.routing)
    }
}

impl Ticker {
    /// Ticks each virtual object, with no budget. At the end of a skip, it ticks only those that
    /// are behind. Returns whether any was ticked.
    pub fn make_up(
        &mut self,
        tables: &mut ObjectTables<'_>,
        viewers: &[Eye],
        corridors: &mut [Corridor],
        spawners: &mut Spawners,
        setting: &Setting<'_>,
        jobs: &mut Jobs,
        events: &mut Events,
    ) -> bool {
        let now = setting.clocks.play;
        let mut is_behind = false;
        for row in 0..tables.objects.ids.rows() {
            if tables.objects.ids.id(row).is_some()
                && tables.objects.presence[row] == Presence::VIRTUAL
                && (tables.objects.moved_at[row] < now || setting.skip == Skip::Leaping)
            {
                tables.turns.wake(row, now);
                is_behind = true;
            }
        }
        let mut left = TICKS * tables.objects.ids.live();
        while let ran @ 1.. = self.wave(
            tables,
            viewers,
            spawners,
            setting,
            jobs,
            left.min(Self::LARGEST_WAVE),
            events,
        ) {
            left -= ran;
        }
        let meter = &mut Meter::new(Budget::Units(u32::MAX), Router::LARGEST_WAVE);
        let router = &mut *tables.router;
        travel::serve_travellers(
            setting,
            tables.objects,
            corridors,
            tables.turns,
            |clients| {
                router.answer(clients, true, jobs, meter);
            },
        );
        tables.router.hand_out_ways(corridors);
        is_behind
    }
}

/// Has each traveller that set out while trips needed no route ask for one, and for its way over the navmesh.
pub fn ask_for_ways(setting: &Setting<'_>, tables: &mut ObjectTables<'_>) {
    for row in 0..tables.objects.ids.rows() {
        let journey = &tables.objects.journey[row];
        let has_plan = journey.ahead() > 0 || journey.has_leapt();
        if tables.objects.ids.id(row).is_some() && journey.is_moving() && !has_plan {
            travel::await_way(setting, tables.objects, row);
            travel::ask_route(setting, tables.objects, tables.router, row);
        }
    }
}

/// Forgets whatever time anyone has still to make up. Each follower that could have kept up for these `seconds` is put
/// with the one that it follows.
pub fn end_skip(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    seconds: f32,
    events: &mut Events,
) {
    tables.objects.moved_at.fill(setting.clocks.play);
    for row in 0..tables.objects.ids.rows() {
        let objects = &*tables.objects;
        let routine = objects.routine[row];
        let follows = routine
            .need(setting.rules)
            .is_some_and(|need| need.behaviour == Behaviour::Follow)
            && objects.presence[row] == Presence::VIRTUAL
            && goal::goals(objects, row)
                .first()
                .is_none_or(|goal| goal.waits_for.is_null());
        let Some(other) = objects
            .living(routine.target)
            .filter(|&other| follows && objects.presence[other] == Presence::VIRTUAL)
        else {
            continue;
        };
        let theirs = &objects.journey[objects.mover(other)];
        // A slot may be where only its user can be, so the others wait on the way to it.
        let there = match objects.routine[other].is_settled() {
            true => setting.network.positions()[theirs.node as usize],
            false => trail::foothold(objects, objects.mover(other)),
        };
        let gap = there.distance(objects.position(row));
        let is_aside = theirs.is_flying() || theirs.shore() != theirs.node;
        if (NEAR..tables.objects.paces[row][0] * seconds).contains(&gap)
            && !is_aside
            && travel::may_visit(setting, tables.objects, row, theirs.node)
        {
            let facing = tables.objects.facing[other];
            relocation::teleport(setting, tables, row, there, facing, events);
            ending::rethink(setting, tables, row, events);
        }
    }
}
