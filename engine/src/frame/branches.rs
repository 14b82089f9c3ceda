//! The three branches that run side by side. Each is given tables that no other writes, and the borrow checker proves it.

use std::time::Instant;

use populace_agent::GRAIN;
use populace_agent::locomotion::walk::avoidance;
use populace_agent::perception::rays;
use populace_core::profile::Profile;
use populace_core::{Events, Jobs, Meter, seconds};
use populace_meta::travel::motion;
use populace_meta::{
    Eye, Motion, ObjectTables, Presences, Setting, Spawners, Ticker, Traffic, object_tables,
};
use populace_nav::Corridor;

use super::Frame;
use super::routes::Routes;
use crate::Stats;
use crate::frame::warnings::{Topic, Warnings};

/// Runs local avoidance, the meta AI and the rays.
pub(super) fn run(frame: &mut Frame<'_>, routes: &mut Routes<'_>, jobs: &mut Jobs) {
    let Frame {
        scene,
        population,
        presences,
        agents,
        ticker,
        events,
        buffers,
        stats,
        warnings,
        tick_meter,
        profile,
        ..
    } = frame;
    let scene = &*scene;
    let profile = *profile;
    let active = presences.taken();
    let avoid = |jobs: &mut Jobs| {
        let _zone = profile.zone(c"Move");
        avoidance::avoid_neighbours(
            scene,
            &population.corridors,
            &agents.brains.figure,
            &mut agents.brains.locomotion,
            &mut agents.brains.steering,
            &mut agents.crowd,
            active,
            &mut buffers.intents,
            jobs,
        );
    };
    let mut meta = MetaBranch {
        setting: &scene.setting,
        viewers: &population.viewers,
        corridors: &population.corridors,
        tables: object_tables!(population),
        spawners: &mut population.spawners,
        ticker,
        events,
        stats,
        warnings,
        profile,
    };
    let meta_ai = |jobs: &mut Jobs| {
        meta.move_bulk(presences, &mut buffers.traffic, &mut buffers.motions, jobs);
        let _zone = profile.zone(c"Deferred work");
        meta.tick(tick_meter, jobs);
        let _zone = profile.zone(c"route waves");
        routes.answer_rest(meta.setting, meta.tables, meta.corridors, meta.stats, jobs);
    };
    let sight = |jobs: &mut Jobs| {
        if !agents.batch.is_empty() {
            let _zone = profile.zone(c"Deferred work");
            rays::cast_rays(scene, &mut agents.batch, jobs);
        }
    };
    // Fewer would not repay waking a worker.
    let is_shared = active.len() > GRAIN;
    jobs.join_if(
        is_shared,
        |jobs| jobs.join_if(is_shared, avoid, sight),
        meta_ai,
    );
}

/// The tables of the meta AI's branch.
struct MetaBranch<'a> {
    setting: &'a Setting<'a>,
    viewers: &'a [Eye],
    corridors: &'a [Corridor],
    tables: &'a mut ObjectTables<'a>,
    spawners: &'a mut Spawners,
    ticker: &'a mut Ticker,
    events: &'a mut Events,
    stats: &'a mut Stats,
    warnings: &'a mut Warnings,
    profile: &'a Profile,
}

impl MetaBranch<'_> {
    /// Moves the bulk objects, and keeps vehicles apart.
    fn move_bulk(
        &mut self,
        presences: &Presences,
        traffic: &mut Traffic,
        motions: &mut [Motion],
        jobs: &mut Jobs,
    ) {
        let _zone = self.profile.zone(c"Move");
        presences.look_after(
            self.setting,
            self.tables.objects,
            self.tables.places,
            self.tables.turns,
            traffic,
        );
        motion::move_bulk(
            self.setting,
            self.tables.objects,
            &mut self.tables.places.cells,
            self.tables.turns,
            presences.bulk(),
            motions,
            jobs,
        );
    }

    fn tick(&mut self, meter: &mut Meter, jobs: &mut Jobs) {
        let _zone = self.profile.zone(c"meta waves");
        let setting = self.setting;
        let clocks = setting.clocks;
        let start = Instant::now();
        self.stats.meta_ticks += self.ticker.tick(
            self.tables,
            self.viewers,
            self.spawners,
            setting,
            jobs,
            meter,
            self.events,
        ) as u64;
        self.stats.meta_ms = start.elapsed().as_secs_f32() * 1e3;
        self.stats.oldest_update = seconds(self.tables.turns.oldest(clocks.play));

        let period = seconds(setting.rules.presence.far_period.0);
        self.stats.stretch = (self.stats.oldest_update / period).max(1.0);
        if self.stats.stretch > 1.25 && meter.used() > 0.5 {
            self.warnings.raise(
                Topic::Overloaded,
                clocks.frame,
                format_args!(
                    "the meta tick takes {:.1} times its period: raise `Settings::meta_budget`",
                    self.stats.stretch
                ),
            );
        }
    }
}
