//! Letting much time pass between two frames.

use populace_agent::tactical::volume;
use populace_core::{DAY, FloatMode, Random, SECOND, Time, nanoseconds};
use populace_meta::routine::obstruction;
use populace_meta::scheduler::skip;
use populace_meta::spawning::upkeep;
use populace_meta::{Skip, object_tables, travel};

use crate::persist::call::Call;
use crate::streaming::Obstacles;
use crate::world::Tables;
use crate::{Error, World};

/// The seconds of a step, at the least and at the most.
const STEP: [f32; 2] = [75.0, 150.0];
/// A long skip takes longer steps, so as to have no more than this many.
const MOST_STEPS: u32 = 100;
/// The most times that travellers get more of their route at the end.
const SETTLINGS: usize = 512;

impl World {
    /// Lets `seconds` of play pass at once, up to 86,400, as when the player sleeps. It runs under no budget, and allocates.
    ///
    /// Only those who are kept real or are suspended keep their bodies, and they stay where they are. The next frame has the
    /// commands to release all others, and the events that are not about needs, but for those of objects that quests hold.
    pub fn skip(&mut self, seconds: f32) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        if !(0.0..=86_400.0).contains(&seconds) {
            return Err(Error::invalid(
                "seconds",
                format!("{seconds} is out of range: expected 0 to 86,400"),
            ));
        }
        let steps = ((seconds / STEP[1]).ceil() as u32).min(MOST_STEPS).into();
        let whole = nanoseconds(seconds);
        self.pass(
            0,
            (0..steps)
                .map(|step: Time| whole / steps + Time::from(step < whole % steps))
                .collect(),
        )?;
        self.recorder.note(&Call::Skip(seconds));
        Ok(())
    }

    /// Spreads a new world's objects over their day: a [skip](Self::skip) of up to 100 `steps` of 75 to 150 s each, after
    /// which it is the same hour as before. About ten steps do.
    pub fn pre_roll(&mut self, steps: u32) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        if steps > MOST_STEPS {
            return Err(Error::invalid(
                "steps",
                format!("{steps} is out of range: expected 0 to {MOST_STEPS}"),
            ));
        }
        let mut random = Random::new(self.settings.seed, 0);
        let clocks = &self.tables.environment.clocks;
        let all: Vec<_> = (0..steps)
            .map(|_| nanoseconds(random.between(STEP[0], STEP[1])) / SECOND * SECOND)
            .collect();
        let passes = all.iter().fold(0, |sum: Time, &step| {
            (sum + (step as f64 * clocks.game_speed) as Time % DAY) % DAY
        });
        self.pass((DAY - passes) % DAY, all)?;
        self.recorder.note(&Call::PreRoll(steps));
        Ok(())
    }

    /// The game clock first leaps `ahead`.
    fn pass(&mut self, ahead: Time, steps: Vec<Time>) -> Result<(), Error> {
        if steps.is_empty() {
            return Ok(());
        }
        let mut end = self.tables.environment.clocks;
        end.game += ahead;
        steps.iter().for_each(|&step| end.pass(step));
        crate::host::settings::check_clocks(&end)?;
        self.tables.environment.clocks.game += ahead;
        let whole = populace_core::seconds(steps.iter().sum());
        self.tables.environment.skip = Skip::Leaping;
        let Tables {
            environment,
            population,
            presences,
            agents,
            events,
            ..
        } = &mut self.tables;
        crate::frame::review(
            &environment.scene(),
            population,
            presences,
            agents,
            events,
            &mut self.jobs,
        );
        // What is about to be chosen or made is so before any time passes.
        for step in [0].into_iter().chain(steps) {
            self.tables.environment.clocks.pass(step);
            self.repair_at_once();
            volume::review_volumes(
                &self.tables.environment.scene(),
                &mut self.tables.population.places.ambiences,
                &mut self.tables.agents.knowledge.volumes,
            );
            self.tables.follow_volumes(Obstacles::New);
            self.tables.follow_areas(Obstacles::New);
            let Tables {
                environment,
                population,
                events,
                ..
            } = &mut self.tables;
            obstruction::heed_obstacles(
                &environment.scene().setting,
                object_tables!(population),
                &mut population.obstacle_changes,
                &mut population.alarms.scratch,
                events,
            );
            upkeep::spawn(
                &environment.scene().setting,
                object_tables!(population),
                &population.viewers,
                &mut population.spawners,
                events,
            );
            self.make_up();
        }
        self.tables.environment.clocks.pass(0);
        self.tables.environment.skip = Skip::Settling;
        let setting = &self.tables.environment.scene().setting;
        skip::ask_for_ways(setting, object_tables!(self.tables.population));
        _ = (0..SETTLINGS).all(|_| self.make_up());
        self.tables.environment.skip = Skip::None;
        let Tables {
            environment,
            population,
            events,
            ..
        } = &mut self.tables;
        skip::end_skip(
            &environment.scene().setting,
            object_tables!(population),
            whole,
            events,
        );
        Ok(())
    }

    fn make_up(&mut self) -> bool {
        self.tables.remove_doomed();
        let Tables {
            environment,
            population,
            events,
            ..
        } = &mut self.tables;
        let was_behind = self.ticker.make_up(
            object_tables!(population),
            &population.viewers,
            &mut population.corridors,
            &mut population.spawners,
            &environment.scene().setting,
            &mut self.jobs,
            events,
        );
        self.tables.remove_doomed();
        was_behind
    }

    fn repair_at_once(&mut self) {
        let Tables {
            environment,
            population,
            ..
        } = &mut self.tables;
        let mut raised = Vec::new();
        let now = environment.clocks.play;
        let simd = environment.simd;
        environment
            .routing_mut()
            .expire(now, |area| raised.push(area));
        environment.routing_mut().repair(simd, usize::MAX);
        raised.iter().for_each(|area| {
            travel::heed(
                &environment.scene().setting,
                &mut population.objects,
                &mut population.router,
                area,
            )
        });
    }
}
