//! A world: making one, and putting objects in it.

use populace_agent::{Agents, Scene};
use populace_core::lanes::Simd;
use populace_core::{Clocks, Events, Jobs, ObjectId, State, Visitor};
use populace_meta::{Population, Presence, Presences, Setting, Ticker};
use populace_nav::WINDOW;

use crate::frame::Buffers;
use crate::level::check_placement;
use crate::settings::start_jobs;
use crate::{Content, Error, Level, Settings, Stats};

/// A dynamic object to [create](World::create).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewObject<'a> {
    /// Its type, by its name in content.
    pub type_name: &'a str,
    /// Where its feet are. The straight line from here to the nearest node must be clear.
    pub position: [f32; 3],
    /// Which way it faces.
    pub facing: [f32; 3],
    /// Whether the host decides for it, as for a player. It is then always real, the host has its body already, and
    /// it gets no commands and no intents.
    pub hosted: bool,
}

impl<'a> NewObject<'a> {
    /// An NPC that faces along X.
    pub fn new(type_name: &'a str, position: [f32; 3]) -> Self {
        Self { type_name, position, facing: [1.0, 0.0, 0.0], hosted: false }
    }
}

/// What every system reads, and none changes within a frame.
pub(crate) struct Stage {
    pub(crate) level: Level,
    pub(crate) content: Content,
    pub(crate) clocks: Clocks,
    pub(crate) simd: Simd,
}

impl Stage {
    pub(crate) fn scene(&self) -> Scene<'_> {
        let (level, content) = (&*self.level.0, &*self.content.0);
        let (network, statics) = (&level.network, &level.statics);
        let setting = Setting { rules: &content.rules, network, statics, clocks: &self.clocks, simd: self.simd };
        Scene { setting, library: &content.library, covers: &level.covers }
    }
}

/// One running world. A process can hold any number, and each can move between threads.
pub struct World {
    pub(crate) stage: Stage,
    pub(crate) population: Population,
    pub(crate) presences: Presences,
    pub(crate) agents: Agents,
    pub(crate) ticker: Ticker,
    pub(crate) jobs: Jobs,
    pub(crate) events: Events,
    pub(crate) buffers: Buffers,
    pub(crate) stats: Stats,
}

impl World {
    /// A world with no dynamic objects yet. All memory that its frames need is reserved here.
    pub fn new(level: &Level, content: &Content, settings: &Settings) -> Result<Self, Error> {
        settings.check()?;
        let clocks = Clocks::new(settings.hour, content.0.day);
        let stage = Stage { level: level.clone(), content: content.clone(), clocks, simd: settings.simd };
        let (scene, rules) = (stage.scene(), &content.0.rules.presence);
        let agents = Agents::new(&scene, settings.query_budget);
        Ok(Self {
            jobs: start_jobs(settings.threads, level.0.network.search_bytes(WINDOW).max(Agents::ARENA_BYTES))?,
            population: Population::new(&scene.setting, settings.objects, settings.seed, settings.route_budget),
            presences: Presences::new(rules, settings.objects),
            ticker: Ticker::new(&scene.setting, settings.meta_budget),
            events: Events::with_capacity(settings.events),
            buffers: Buffers::new(rules, settings.rays_per_frame.min(agents.most_rays())),
            stats: Stats::default(),
            agents,
            stage,
        })
    }

    /// Adds a dynamic object. It is virtual until a viewer is near.
    pub fn create(&mut self, object: &NewObject<'_>) -> Result<ObjectId, Error> {
        let kind = self.stage.content.kind(object.type_name)?;
        let (position, facing) = check_placement((object.position, object.facing))
            .map_err(|cause| Error::invalid(format!("the new {}", object.type_name), cause))?;
        if object.hosted && !self.presences.can_host() {
            return Err(Error::Full { capacity: "presence.real_cap", size: self.presences.seats().len() });
        }
        let id = self.population.create(&self.stage.scene().setting, kind, position, facing, object.hosted);
        let id = id.ok_or(Error::Full { capacity: "Settings::objects", size: self.population.ids.capacity() })?;
        if object.hosted {
            self.presences.host(id.index());
        }
        Ok(id)
    }

    /// Removes a dynamic object, and frees all that it holds. If it is a real NPC, the next frame has the command to
    /// release its body.
    pub fn remove(&mut self, object: ObjectId) -> Result<(), Error> {
        let row = self.population.ids.row(object).ok_or(Error::Stale(object))?;
        if self.population.objects.presence[row] == Presence::REAL {
            let seat = self.population.objects.seat[row] as usize;
            self.agents.leave(&self.stage.scene(), &mut self.population, seat, &mut self.events);
        }
        self.presences.forget(&self.population.objects, row);
        self.population.remove(object);
        Ok(())
    }

    /// A hash of all state that later frames depend on. It reads every table, so it is too slow for each frame.
    pub fn hash(&self) -> u64 {
        populace_core::hash(&Tables(self))
    }
}

struct Tables<'a>(&'a World);

impl State for Tables<'_> {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        visitor.value(&self.0.stage.clocks);
        self.0.population.visit(visitor);
        self.0.presences.visit(visitor);
        self.0.agents.visit(visitor);
    }
}
