//! The tables of a small world, and the steps that many tests take to fill them.

mod thinking;

use std::sync::LazyLock;

pub use glam::Vec3;
use populace::{
    Content, Host, Input, Level, LevelBuilder, NewObject, NewStatic, Settings, Source, Viewer,
    World,
};
use populace_agent::facts::{values, write};
use populace_agent::lifecycle::spawn;
use populace_agent::perception::{contact, delivery};
use populace_agent::{Agents, CommandKind, Scene, Stimulus, Volume};
use populace_core::{Clocks, Cuboid, Events, FactId, Time, VolumeId, nanoseconds};
pub use populace_core::{EventKind, Fault, NONE, Name, ObjectId, Reason, SECOND};
use populace_meta::needs::choice::{Choice, Chooser};
use populace_meta::needs::{conduct, start};
use populace_meta::objects::{lifecycle, property};
use populace_meta::presence::viewer;
use populace_meta::{
    Change, Cohesion, Control, Eye, Population, Presences, Property, group, mortality,
};
use populace_nav::Stage;
pub use thinking::fixture_with;

/// The numbers of the level's static objects.
pub const NEAR_TABLE: u32 = 0;
pub const FAR_TABLE: u32 = 1;
pub const BED: u32 = 2;

/// A place that has no link to the street.
pub const ISLAND: Vec3 = Vec3::new(0.0, 0.0, 60.0);

static CONTENT: LazyLock<Content> = LazyLock::new(|| {
    let source = Source::new("content.toml", include_str!("content.toml"));
    Content::parse(&[source]).unwrap_or_else(|problems| panic!("{problems}"))
});

/// A street of 1 km along X with two tables and a bed, and an island with a pier.
static LEVEL: LazyLock<Level> = LazyLock::new(|| {
    let mut level = LevelBuilder::new();
    for node in 0..=100 {
        level.add_node(at(node as f32 * 10.0).into());
    }
    (0..100).for_each(|node| level.add_link(node, node + 1));
    let shore = level.add_node(ISLAND.into());
    let inland = level.add_node((ISLAND + Vec3::Z * 10.0).into());
    level.add_link(shore, inland);
    for (key, label, place) in [
        ("near table", "table", at(20.0)),
        ("far table", "table", at(60.0)),
        ("bed", "bed", at(100.0)),
        ("pier", "pier", ISLAND),
    ] {
        level.add_static(
            NewStatic::new(key)
                .label(label)
                .slot(place.into(), Vec3::Z.into()),
        );
    }
    for place in [at(10.0), at(200.0)] {
        level.add_cover(place.into(), Vec3::X.into());
    }
    level.build(&Host::default(), |_| {}).unwrap()
});

/// The point `x` metres along the street.
pub fn at(x: f32) -> Vec3 {
    Vec3::X * x
}

pub fn name(text: &str) -> Name {
    CONTENT.name(text).expect("the content has this name")
}

pub fn text(name: Name) -> &'static str {
    CONTENT.text(name)
}

/// The tables of a world. The world is leaked, so that a test can hold them by themselves.
pub struct Fixture {
    pub scene: Scene<'static>,
    pub population: &'static mut Population,
    pub presences: &'static mut Presences,
    pub agents: &'static mut Agents,
    pub events: &'static mut Events,
}

/// A world with no objects, at nine in the morning.
pub fn world() -> World {
    let mut settings = Settings::lockstep();
    settings.objects = 32;
    settings.events = 256;
    settings.sightings = 32;
    settings.plan_nodes = 16;
    World::new(&Host::default(), &LEVEL, &CONTENT, &settings).unwrap()
}

/// The tables of an empty world, a second into play. A time of zero often stands for never.
pub fn fixture() -> Fixture {
    let mut fixture = Fixture::of(world());
    fixture.pass(1.0);
    fixture
}

/// The tables of `world` after a few frames, in which routes are found and trees start their tasks.
pub fn after_some_frames(mut world: World, viewers: &[Viewer]) -> Fixture {
    let mut input = Input::new(1.0 / 60.0);
    input.viewers = viewers;
    for _ in 0..10 {
        world.step(&input).unwrap();
    }
    Fixture::of(world)
}

/// A real NPC at the start of the street, whose tree has started its first task.
pub fn running(type_name: &str) -> (Fixture, Npc) {
    let mut world = world();
    let id = world.create(&NewObject::new(type_name, [0.0; 3])).unwrap();
    let fixture = after_some_frames(world, &[Viewer::new([0.0; 3])]);
    let npc = fixture.as_npc(id.index());
    (fixture, npc)
}

/// The numbers of a real NPC.
#[derive(Clone, Copy)]
pub struct Npc {
    pub id: ObjectId,
    pub row: usize,
    pub agent: usize,
}

impl Fixture {
    fn of(world: World) -> Self {
        let tables = Box::leak(Box::new(world)).borrow_tables();
        Self {
            scene: tables.scene,
            population: tables.population,
            presences: tables.presences,
            agents: tables.agents,
            events: tables.events,
        }
    }

    pub fn change_clocks(&mut self, change: impl FnOnce(&mut Clocks)) {
        let clocks = Box::leak(Box::new(*self.scene.setting.clocks));
        change(clocks);
        self.scene.setting.clocks = clocks;
    }

    /// Lets time pass. No system runs meanwhile.
    pub fn pass(&mut self, seconds: f32) {
        self.change_clocks(|clocks| clocks.pass(nanoseconds(seconds)));
    }

    pub fn now(&self) -> Time {
        self.scene.setting.clocks.play
    }

    /// Makes a virtual object, if there is room.
    pub fn try_create(&mut self, type_name: &str, position: Vec3) -> Option<ObjectId> {
        let types = &self.scene.setting.rules.object_types;
        let kind = types
            .iter()
            .position(|it| it.name == self.name(type_name))
            .unwrap() as u16;
        run!(
            self,
            lifecycle::create(setting, objects, cells, turns, kind, position, Vec3::X)
        )
    }

    /// Makes a virtual object on the street, and returns its row.
    pub fn object(&mut self, type_name: &str, x: f32) -> usize {
        self.try_create(type_name, at(x)).unwrap().index()
    }

    /// Makes a real NPC on the street.
    pub fn npc(&mut self, type_name: &str, x: f32) -> Npc {
        let row = self.object(type_name, x);
        self.make_real(row)
    }

    pub fn make_real(&mut self, row: usize) -> Npc {
        assert!(run!(
            self,
            Presences::set_control(presences, objects, row, Control::KEPT)
        ));
        self.review();
        let npc = self.as_npc(row);
        self.enter(npc);
        npc
    }

    pub fn enter(&mut self, npc: Npc) {
        run!(
            self,
            spawn::enter(
                scene, objects, brains, squads, decisions, postings, standings, commands, npc.row,
                npc.agent
            )
        );
    }

    fn as_npc(&self, row: usize) -> Npc {
        Npc {
            id: self.id(row),
            row,
            agent: self.population.objects.agent_of(row).unwrap(),
        }
    }

    pub fn id(&self, row: usize) -> ObjectId {
        self.population.objects.id(row)
    }

    pub fn position(&self, row: usize) -> Vec3 {
        self.population.objects.position(row)
    }

    /// Puts an object somewhere, and tells no system.
    pub fn put(&mut self, row: usize, position: Vec3) {
        self.population.objects.part().set_position(row, position);
    }

    /// Has one viewer on the street, who sees all round.
    pub fn view_from(&mut self, x: f32) {
        let eye = Eye {
            position: at(x),
            ..bytemuck::Zeroable::zeroed()
        };
        run!(
            self,
            viewer::set_viewers(objects, viewers, spawners, &[eye])
        );
    }

    /// Reviews presence at once.
    pub fn review(&mut self) -> Vec<Change> {
        let jobs = &mut populace_core::Jobs::new(1, 0).unwrap();
        self.presences.hurry();
        let changes = run!(
            self,
            Presences::review(presences, tables, viewers, setting, events, jobs)
        );
        changes.unwrap().to_vec()
    }

    pub fn join(&mut self, row: usize, leader: usize, cohesion: Cohesion) {
        run!(
            self,
            group::join_group(setting, tables, row, leader, cohesion, events)
        );
    }

    pub fn kill(&mut self, row: usize) {
        self.population.objects.health[row] = 0.0;
        run!(
            self,
            mortality::heed_health(setting, tables, spawners, row, ObjectId::NULL, events)
        );
    }

    pub fn remove(&mut self, row: usize) {
        let id = self.id(row);
        run!(
            self,
            mortality::detach(setting, tables, spawners, row, events)
        );
        run!(self, lifecycle::remove(tables, id));
    }

    pub fn choose(&self, row: usize) -> Option<Choice> {
        let setting = &self.scene.setting;
        let needs = setting.rules.needs.iter();
        let labels: Vec<_> = needs
            .map(|need| setting.statics.find_label(&need.label))
            .collect();
        let chooser = Chooser {
            objects: &self.population.objects,
            places: &self.population.places,
            setting,
            labels: &labels,
            row,
            left: NONE,
        };
        chooser.choose()
    }

    /// The name of the need that an object would choose.
    pub fn chosen_need(&self, row: usize) -> Option<&'static str> {
        Some(text(
            self.scene.setting.rules.needs[self.choose(row)?.need].name,
        ))
    }

    /// Has an object choose a need, and set out.
    pub fn begin(&mut self, row: usize) {
        let choice = self.choose(row);
        run!(
            self,
            start::begin(setting, tables, row, choice.as_ref(), events)
        );
    }

    pub fn advance(&mut self, row: usize) {
        run!(self, conduct::advance(setting, tables, row, 0, events));
    }

    /// Has an object choose a need, get there at once, and start to meet it.
    pub fn settle(&mut self, row: usize) {
        self.begin(row);
        self.population.objects.journey[row].stage = Stage::ARRIVED;
        self.advance(row);
    }

    fn fact_id(&self, fact: &str) -> FactId {
        self.scene.definitions.facts.find(self.name(fact)).unwrap()
    }

    pub fn property(&self, fact: &str) -> Property {
        self.scene
            .definitions
            .facts
            .property(self.fact_id(fact))
            .unwrap()
    }

    /// The stored value of a fact, for an object of any presence.
    pub fn get(&mut self, row: usize, fact: &str) -> f32 {
        let property = self.property(fact);
        run!(self, property::value_of(setting, objects, row, property))
    }

    /// Stores the value of a fact, with no consequences.
    pub fn set(&mut self, row: usize, fact: &str, value: f32) -> Result<(), Fault> {
        let property = self.property(fact);
        run!(
            self,
            property::set_property(setting, objects, row, property, value)
        )
    }

    /// Writes a fact as the host would.
    pub fn write(&mut self, npc: Npc, fact: &str, value: f32) {
        let property = self.property(fact);
        run!(
            self,
            write::write(
                scene, population, brains, knowledge, npc.row, property, value, events
            )
        )
        .unwrap();
    }

    /// The value of any fact, as a tree reads it.
    pub fn fact(&mut self, npc: Npc, fact: &str) -> f32 {
        let fact = self.fact_id(fact);
        run!(
            self,
            values::fact(scene, objects, places, brains, knowledge, npc.agent, fact)
        )
    }

    pub fn stimulate(&mut self, stimulus: &Stimulus) {
        run!(
            self,
            delivery::take_stimulus(
                scene, population, brains, knowledge, rays, active, stimulus, events
            )
        )
        .unwrap();
    }

    /// Reports a stimulus on the street, which nobody caused.
    pub fn noise(&mut self, kind: &str, x: f32) {
        self.stimulate(&Stimulus::new(name(kind), at(x).into()));
    }

    pub fn threaten(&mut self, npc: Npc, hostile: Npc, amount: f32) -> bool {
        run!(
            self,
            contact::add_threat(
                scene, objects, brains, squads, rays, npc.agent, hostile.id, amount
            )
        )
    }

    pub fn target(&mut self, npc: Npc) -> ObjectId {
        run!(self, contact::target_of(objects, brains, npc.agent))
    }

    /// Adds a box of 10 m on the street, for a minute.
    pub fn add_volume(&mut self, kind: &str, x: f32) -> VolumeId {
        let volume = Volume {
            until: self.now() + 60 * SECOND,
            cuboid: Cuboid {
                base: at(x) - Vec3::Y,
                facing: Vec3::X,
                size: Vec3::splat(10.0),
            },
            name: self.name(kind),
            ..bytemuck::Zeroable::zeroed()
        };
        self.agents.knowledge.volumes.add(volume).unwrap()
    }

    /// Whom each event of a kind was about.
    pub fn who(&mut self, kind: EventKind) -> Vec<ObjectId> {
        let events = self.events.pending().iter();
        events
            .filter(|event| event.kind == kind)
            .map(|event| event.object)
            .collect()
    }

    /// The name and the reason in each event of a kind.
    pub fn said(&mut self, kind: EventKind) -> Vec<(&'static str, Reason)> {
        let events = self.events.pending().iter();
        events
            .filter(|event| event.kind == kind)
            .map(|event| (self.scene.setting.names.text(event.name), event.reason))
            .collect()
    }

    /// Takes the commands that have been sent since the last call, and returns their kinds.
    pub fn sent(&mut self) -> Vec<CommandKind> {
        self.agents
            .commands
            .list
            .drain(..)
            .map(|command| command.kind)
            .collect()
    }
}
