//! The frame: one call in, flat arrays out. Data flows forward, and backward only through tables that the next frame
//! reads.

mod branches;
mod deferred;
mod input;
mod movement;
mod output;
mod pending;
mod poses;
mod presence;
mod repair;
mod routes;
mod stream;
mod think;
pub(crate) mod warnings;

pub use input::{BadRow, FactValue, Input, InputArray, Pose, Viewer};
pub use output::{Bulk, Output};
pub(crate) use output::{convert_command, mark_corpses};
pub(crate) use pending::PendingStep;
pub use pending::Stepping;
use populace_agent::perception::rays;
use populace_agent::tasks::command;
use populace_agent::{Agents, Command, GRAIN, Intent, PathQuestion, Ray, Scene};
use populace_core::profile::Profile;
use populace_core::{Awake, Event, Events, FloatMode, Jobs, Meter};
use populace_meta::{
    DetailChange, Eye, MAX_VIEWERS, Motion, Population, Presences, Sighting, Ticker, Traffic,
};
use populace_nav::Area;
pub(crate) use presence::review;

use crate::frame::routes::Routes;
use crate::frame::warnings::Warnings;
use crate::streaming::Obstacles;
use crate::world::Tables;
use crate::{Error, Settings, Stats, World};

/// With more real NPCs than this, a step always gains from being shared.
const SURE_GAIN: usize = 8 * GRAIN;

/// The arrays that a frame fills. None of them grows.
pub(crate) struct Buffers {
    viewers: Vec<Eye>,
    bad_rows: Vec<BadRow>,
    /// The gates that have just shut by themselves.
    raised: Vec<Area>,
    /// What has come of each bulk object in this frame, and whether the list of those has been reviewed.
    motions: Vec<Motion>,
    is_reviewed: bool,
    traffic: Traffic,
    commands: Vec<Command>,
    intents: Vec<Intent>,
    bulk: Vec<Bulk>,
    rays: Vec<Ray>,
    path_questions: Vec<PathQuestion>,
    tiles: Vec<u32>,
    events: Vec<Event>,
    details: Vec<DetailChange>,
    sightings: Vec<Sighting>,
}

impl Buffers {
    pub(crate) fn new(tables: &Tables, settings: &Settings) -> Self {
        let rules = &tables.environment.content.0.rules.presence;
        Self {
            viewers: Vec::with_capacity(MAX_VIEWERS),
            bad_rows: Vec::with_capacity(input::MAX_BAD_ROWS),
            raised: Vec::with_capacity(1024),
            motions: vec![Motion::None; rules.bulk_cap.into()],
            is_reviewed: false,
            traffic: Traffic::new(usize::from(rules.real_cap) + usize::from(rules.bulk_cap)),
            commands: Vec::with_capacity(command::most_commands(&tables.agents.brains)),
            intents: Vec::with_capacity(rules.real_cap.into()),
            bulk: Vec::with_capacity(rules.bulk_cap.into()),
            rays: Vec::with_capacity(
                settings
                    .rays_per_frame
                    .min(rays::most_rays(&tables.agents.brains)),
            ),
            path_questions: Vec::with_capacity(rules.real_cap.into()),
            tiles: Vec::with_capacity(tables.environment.level.tiles()),
            events: Vec::with_capacity(settings.events),
            details: Vec::with_capacity(rules.real_cap.into()),
            sightings: Vec::with_capacity(2 * settings.sightings),
        }
    }

    /// Empties the output.
    pub(crate) fn clear(&mut self) {
        self.bulk.clear();
        self.intents.clear();
        self.begin_frame();
    }

    /// The same but for the bulk rows, most of which stay as they are, and the intents, which jobs overwrite.
    fn begin_frame(&mut self) {
        self.bad_rows.clear();
        self.commands.clear();
        self.rays.clear();
        self.path_questions.clear();
        self.tiles.clear();
        self.events.clear();
        self.details.clear();
        self.sightings.clear();
    }
}

/// A world, taken apart so that each phase can hand its systems just the tables that they need.
struct Frame<'a> {
    scene: Scene<'a>,
    population: &'a mut Population,
    presences: &'a mut Presences,
    agents: &'a mut Agents,
    events: &'a mut Events,
    ticker: &'a mut Ticker,
    tick_meter: &'a mut Meter,
    query_meter: &'a mut Meter,
    plan_meter: &'a mut Meter,
    buffers: &'a mut Buffers,
    stats: &'a mut Stats,
    warnings: &'a mut Warnings,
    settings: &'a Settings,
    profile: &'a Profile,
}

impl World {
    /// Runs one frame. It allocates nothing, unless it takes tiles from its level, and no work outlives it.
    ///
    /// A bad time step, a bad hour or too many viewers is an error, and no frame runs. A bad row of an array is
    /// skipped, and listed in [`Output::bad_rows`].
    pub fn step(&mut self, input: &Input<'_>) -> Result<Output<'_>, Error> {
        let _mode = FloatMode::enter();
        let profile = self.jobs.profile.clone();
        let zone = profile.zone(c"World::step");
        let awake = self.wake_workers();
        input::run(self, input, &profile).inspect_err(|_| self.jobs.end_step())?;
        self.run_phases(&profile, awake);
        drop(zone);
        Ok(self.output())
    }

    /// Decides whether this step is shared between threads, and if so keeps the workers awake.
    fn wake_workers(&mut self) -> Option<Awake> {
        let real = self.tables.presences.taken().len();
        let is_alone = real > GRAIN && real <= SURE_GAIN && self.jobs.begin_small_step();
        (real > GRAIN && !is_alone).then(|| self.jobs.crew().keep_awake())
    }

    /// All of a frame but its input. `docs/architecture.md` draws this graph.
    fn run_phases(&mut self, profile: &Profile, awake: Option<Awake>) {
        repair::run(self, profile);
        stream::run(self, profile);
        let Self {
            tables,
            ticker,
            meters: [tick_meter, route_meter, query_meter, _, plan_meter],
            route_batch,
            jobs,
            buffers,
            stats,
            warnings,
            settings,
            ..
        } = self;
        let Tables {
            environment,
            population,
            presences,
            agents,
            events,
            ..
        } = tables;
        let scene = environment.scene();
        let frame = &mut Frame {
            scene,
            population,
            presences,
            agents,
            events,
            ticker,
            tick_meter,
            query_meter,
            plan_meter,
            buffers,
            stats,
            warnings,
            settings,
            profile,
        };
        let routes = &mut Routes::take(frame, route_batch, route_meter);
        let is_shared = awake.is_some() && !routes.is_empty();
        let think = |jobs: &mut Jobs| {
            presence::run(frame, jobs);
            think::sense(frame, jobs);
            think::facts(frame, jobs);
            think::decide(frame, jobs);
            think::act(frame, jobs);
        };
        let search = |jobs: &mut Jobs| routes.search(&scene.setting, profile, jobs);
        jobs.join_if(is_shared, think, search);
        routes.commit(frame);
        think::resolve(frame);
        movement::lead(frame, jobs);
        deferred::take_rays(frame);
        // Side by side: local avoidance; bulk motion, the meta tick and the backlog of routes; and rays.
        branches::run(frame, routes, jobs);
        movement::amend(frame);
        deferred::commit(frame, jobs);
        self.tables.remove_doomed();
        self.tables.follow_volumes(Obstacles::New);
        output::run(self, profile, awake);
        self.jobs.end_step();
    }
}
