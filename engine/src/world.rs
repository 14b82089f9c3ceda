//! A world, and the tables that it is made of.

use std::sync::Arc;

use populace_agent::decision::goap::planner_slot;
use populace_agent::locomotion::walk;
use populace_agent::tactical::{positions, volume};
use populace_agent::{Agents, Scene};
use populace_core::lanes::Simd;
use populace_core::{Clocks, Events, FloatMode, Jobs, Meter, State, Visitor};
use populace_meta::spawning::spawner;
use populace_meta::{MAX_VIEWERS, Population, Presences, Setting, Skip, Statics, Ticker};
use populace_nav::mesh::Finder;
use populace_nav::{RouteBatch, Router, Routing};

use crate::api::combat::volumes::follow_markers;
use crate::frame::warnings::Warnings;
use crate::frame::{Buffers, PendingStep};
use crate::persist::recording::Recorder;
use crate::streaming::{Obstacles, Resident, Streamer};
use crate::{Content, Error, Host, Level, PreparedLevel, Settings, Stats};

/// What every system reads, and none changes within a frame.
#[derive(Clone)]
pub(crate) struct Environment {
    pub(crate) level: Level,
    pub(crate) content: Content,
    /// Shared only while a load is being tried.
    pub(crate) routing: Arc<Routing>,
    /// Likewise.
    pub(crate) resident: Arc<Resident>,
    /// The level's, until the host adds one: then a copy.
    pub(crate) statics: Arc<Statics>,
    /// The static objects that the host added, encoded one after another.
    pub(crate) added: Vec<u8>,
    pub(crate) clocks: Clocks,
    pub(crate) simd: Simd,
    pub(crate) skip: Skip,
}

impl Environment {
    pub(crate) fn routing_mut(&mut self) -> &mut Routing {
        Arc::get_mut(&mut self.routing).expect("no load is being tried")
    }

    pub(crate) fn resident_mut(&mut self) -> &mut Resident {
        Arc::get_mut(&mut self.resident).expect("no load is being tried")
    }

    pub(crate) fn streamer(&self) -> Streamer {
        Streamer::new(
            self.level.0.network.atlas(),
            MAX_VIEWERS + usize::from(self.content.0.rules.presence.real_cap),
        )
    }

    pub(crate) fn scene(&self) -> Scene<'_> {
        let level = &*self.level.0;
        let content = &*self.content.0;
        let network = &*level.network;
        let routing = &*self.routing;
        let statics = &*self.statics;
        let Resident {
            mesh,
            covers,
            scenery,
            ..
        } = &*self.resident;
        let setting = Setting {
            rules: &content.rules,
            network,
            routing,
            mesh,
            statics,
            markers: &level.markers,
            names: &content.names,
            skip: self.skip,
            clocks: &self.clocks,
            simd: self.simd,
        };
        Scene {
            setting,
            definitions: &content.definitions,
            covers,
            scenery,
        }
    }
}

/// All that later frames depend on. A load makes another, and swaps it in. The large tables are boxed, because a world is
/// moved by value in an overlapped step, on a stack that may be small.
pub(crate) struct Tables {
    pub(crate) environment: Environment,
    pub(crate) population: Box<Population>,
    pub(crate) presences: Presences,
    pub(crate) agents: Box<Agents>,
    pub(crate) events: Events,
    pub(crate) streamer: Streamer,
}

impl Tables {
    pub(crate) fn new(environment: Environment, settings: &Settings) -> Self {
        let scene = environment.scene();
        Self {
            population: Box::new(Population::new(
                &scene.setting,
                settings.objects,
                settings.seed,
            )),
            presences: Presences::new(
                &scene.setting.rules.presence,
                settings.objects,
                settings.sightings,
            ),
            agents: Box::new(Agents::new(&scene, settings.plan_nodes)),
            events: Events::with_capacity(settings.events),
            streamer: environment.streamer(),
            environment,
        }
    }

    /// Brings the volumes of the level's markers up to date, with their moods.
    pub(crate) fn follow_markers(&mut self) {
        let environment = &self.environment;
        let volumes = &mut self.agents.knowledge.volumes;
        follow_markers(&environment.level, &environment.content, volumes);
        volume::review_volumes(
            &environment.scene(),
            &mut self.population.places.ambiences,
            volumes,
        );
    }
}

impl State for Tables {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        visitor.field("clocks", &self.environment.clocks);
        visitor.field("added", &self.environment.added);
        visitor.field("changes", self.environment.routing.changes());
        visitor.field("population", &*self.population);
        visitor.field("presences", &self.presences);
        visitor.field("agents", &*self.agents);
        visitor.field("events", &self.events);
        visitor.field("resident", &*self.environment.resident);
        visitor.field("streamer", &self.streamer);
    }
}

/// The meters of the meta tick, of routes, of position queries, of repairs and of plans.
pub(crate) type Meters = [Meter; 5];

/// One running world. A process can hold any number, and each can move between threads.
pub struct World {
    pub(crate) tables: Tables,
    pub(crate) host: Host,
    pub(crate) settings: Settings,
    pub(crate) ticker: Ticker,
    pub(crate) meters: Meters,
    pub(crate) route_batch: RouteBatch,
    pub(crate) jobs: Jobs,
    pub(crate) buffers: Buffers,
    pub(crate) stats: Stats,
    pub(crate) warnings: Warnings,
    pub(crate) recorder: Recorder,
    pub(crate) pending: Arc<PendingStep>,
}

impl World {
    /// A world with no dynamic objects yet. The level is priced for each profile, and all memory that its frames need is reserved here.
    pub fn new(
        host: &Host,
        level: &Level,
        content: &Content,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let _mode = FloatMode::enter();
        settings.check()?;
        let PreparedLevel { routing, .. } = PreparedLevel::new(host, level, content)?;
        let jobs = host.start_jobs(
            routing.arena_bytes()
                + walk::avoidance::ARENA_BYTES
                + Finder::bytes(Router::MOST_POLYGONS),
        )?;
        let environment = Environment {
            level: level.clone(),
            content: content.clone(),
            routing: Arc::new(routing),
            resident: Arc::new(Resident::new(level)),
            statics: Arc::clone(&level.0.statics),
            added: Vec::new(),
            clocks: Clocks::new(settings.hour, content.0.day),
            simd: host.simd,
            skip: Skip::None,
        };
        let mut tables = Tables::new(environment, settings);
        tables.follow_markers();
        tables.follow_volumes(Obstacles::New);
        if host.log.is_some() {
            let warn = |marker: &crate::Marker, cause| {
                host.warn(&format!("spawner `{}` makes nothing: {cause}", marker.key))
            };
            spawner::check_spawners(&tables.environment.scene().setting, warn);
        }
        Ok(Self {
            host: host.clone(),
            settings: settings.clone(),
            ticker: Ticker::new(&tables.environment.scene().setting),
            route_batch: RouteBatch::new(),
            meters: [
                Meter::new(settings.meta_budget, Ticker::LARGEST_WAVE),
                Meter::new(settings.route_budget, Router::LARGEST_WAVE),
                Meter::new(settings.query_budget, positions::LARGEST_QUERY_WAVE),
                Meter::new(settings.repair_budget, 256),
                Meter::new(settings.plan_budget, planner_slot::LARGEST_PLAN_WAVE),
            ],
            jobs,
            buffers: Buffers::new(&tables, settings),
            stats: Stats::default(),
            warnings: Warnings::new(host.log.clone()),
            recorder: Recorder::default(),
            pending: Arc::default(),
            tables,
        })
    }

    /// Its content.
    pub fn content(&self) -> &Content {
        &self.tables.environment.content
    }

    /// A hash of all state that later frames depend on. It reads every table, so it costs more than a frame does.
    pub fn hash(&self) -> u64 {
        let _mode = FloatMode::enter();
        populace_core::hash(&self.tables)
    }
}
