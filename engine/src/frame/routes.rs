//! Routes, and ways over the navmesh. The requests that wait when a frame begins are searched beside the NPCs' thinking, and answered
//! before anyone moves. A backlog gets the rest of the budget, after the meta tick.

use std::time::Instant;

use populace_core::profile::Profile;
use populace_core::{Jobs, Meter, seconds};
use populace_meta::{ObjectTables, Setting, travel};
use populace_nav::{Answered, Corridor, RouteBatch};

use super::Frame;
use crate::Stats;

/// The frame's work on routes.
pub(super) struct Routes<'a> {
    batch: &'a mut RouteBatch,
    meter: &'a mut Meter,
    /// Whether requests from earlier frames are left after the batch.
    has_backlog: bool,
    /// What the searches of the batch took.
    search_ms: f32,
}

impl<'a> Routes<'a> {
    /// Copies the requests whose turn it is into `batch`.
    pub(super) fn take(
        frame: &mut Frame<'_>,
        batch: &'a mut RouteBatch,
        meter: &'a mut Meter,
    ) -> Self {
        let has_requests = frame.population.router.waiting() > 0;
        let _zone = has_requests.then(|| frame.profile.zone(c"Deferred work"));
        let setting = &frame.scene.setting;
        let population = &mut *frame.population;
        let router = &population.router;
        frame.stats.longest_route_wait = seconds(router.longest_wait(setting.clocks.play));
        travel::serve_travellers(
            setting,
            &mut population.objects,
            &population.corridors,
            &mut population.turns,
            |clients| router.fill(batch, clients),
        );
        meter.begin_frame();
        Self {
            batch,
            meter,
            has_backlog: false,
            search_ms: 0.0,
        }
    }

    /// Whether the batch has no request.
    pub(super) fn is_empty(&self) -> bool {
        self.batch.is_empty()
    }

    /// Searches for as much of the batch as the budget allows. It touches no table.
    pub(super) fn search(&mut self, setting: &Setting<'_>, profile: &Profile, jobs: &mut Jobs) {
        if self.is_empty() {
            return;
        }
        let _phase = profile.zone(c"Deferred work");
        let _zone = profile.zone(c"route waves");
        let start = Instant::now();
        self.meter.spend_rest(|size| {
            self.batch
                .search(setting.routing, setting.mesh, setting.simd, jobs, size)
        });
        self.search_ms = start.elapsed().as_secs_f32() * 1e3;
    }

    /// Gives journeys and corridors what the searches have found.
    pub(super) fn commit(&mut self, frame: &mut Frame<'_>) {
        let _zone = (!self.is_empty()).then(|| frame.profile.zone(c"Deferred work"));
        let population = &mut *frame.population;
        let router = &mut population.router;
        let answered = travel::serve_travellers(
            &frame.scene.setting,
            &mut population.objects,
            &population.corridors,
            &mut population.turns,
            |clients| self.has_backlog = router.commit(self.batch, clients),
        );
        router.hand_out_ways(&mut population.corridors);
        count(frame.stats, answered);
    }

    /// Spends the rest of the budget on the requests that the batch has left.
    pub(super) fn answer_rest(
        &mut self,
        setting: &Setting<'_>,
        tables: &mut ObjectTables<'_>,
        corridors: &[Corridor],
        stats: &mut Stats,
        jobs: &mut Jobs,
    ) {
        let start = Instant::now();
        let router = &mut *tables.router;
        let answered = travel::serve_travellers(
            setting,
            tables.objects,
            corridors,
            tables.turns,
            |clients| {
                router.answer(clients, self.has_backlog, jobs, self.meter);
            },
        );
        count(stats, answered);
        stats.route_ms = self.search_ms + start.elapsed().as_secs_f32() * 1e3;
    }
}

fn count(stats: &mut Stats, answered: Answered) {
    stats.routes += answered.routes as u64;
    stats.paths += answered.ways as u64;
    stats.links_relaxed += answered.relaxed as u64;
}
