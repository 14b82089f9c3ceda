//! One run of a scenario: a world, and the game that drives it.

mod frame;
mod save;

use std::collections::BTreeMap;

use populace::internal::Flaw;
use populace::{
    Event, Host, Object, ObjectId, Outcome, PathAnswer, Pose, RayAnswer, Settings, Viewer, World,
};
use serde::{Deserialize, Serialize};

use crate::bodies::Bodies;
use crate::cast::Cast;
use crate::expect::Expectation;
use crate::gunfire::Fight;
use crate::player::Player;
use crate::rules::Plays;
use crate::{Anomaly, Detector, Error, Stage, Verdict, script};
pub use frame::Probe;

/// The sandbox's frame rate.
pub const FRAMES_PER_SECOND: u32 = 60;
const STEP: f32 = 1.0 / FRAMES_PER_SECOND as f32;

/// The objects and players that have each name.
pub(crate) type Named = BTreeMap<String, Vec<ObjectId>>;

/// What the game keeps from one frame to the next, besides its scripts.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Game {
    named: Named,
    made: script::Made,
    bodies: Bodies,
    plays: Plays,
    fight: Fight,
    /// The next frame's input.
    poses: Vec<Pose>,
    outcomes: Vec<Outcome>,
    answers: Vec<RayAnswer>,
    path_answers: Vec<PathAnswer>,
}

/// A world, and the game that drives it.
pub struct Run<'a> {
    stage: &'a Stage,
    world: World,
    spawners: Vec<String>,
    players: Vec<Player>,
    game: Game,
    expectations: Vec<Expectation>,
    frames: u64,
    events: Vec<Event>,
    objects: Vec<(ObjectId, Object)>,
    viewers: Vec<Viewer>,
    /// Where the only viewer is, if that is not with the players.
    roamer: Option<[f32; 3]>,
    detector: Option<Detector>,
}

impl<'a> Run<'a> {
    /// Makes the world and places everyone in it. The seed, the hour and the capacities of `settings` are replaced.
    pub fn new(stage: &'a Stage, host: &Host, settings: Settings) -> Result<Self, Error> {
        let Cast {
            world,
            named,
            spawners,
            players,
            volumes,
        } = Cast::new(stage, host, settings)?;
        let expectations = expectations(stage, &world, &named).collect::<Result<_, _>>()?;
        let mut game = Game {
            named,
            ..Game::default()
        };
        game.made.volumes = volumes;
        Ok(Self {
            stage,
            world,
            spawners,
            players,
            game,
            expectations,
            frames: 0,
            events: Vec::new(),
            objects: Vec::new(),
            viewers: Vec::new(),
            roamer: None,
            detector: None,
        })
    }

    /// The name that the scenario has for an object, if any.
    pub fn name_of(&self, object: ObjectId) -> Option<&str> {
        self.game
            .named
            .iter()
            .find(|(_, objects)| objects.contains(&object))
            .map(|(name, _)| name.as_str())
    }

    /// From now on there is one viewer, at `place`, and nothing is expected.
    pub fn roam(&mut self, place: [f32; 3]) {
        self.roamer = Some(place);
        self.expectations.clear();
    }

    /// What cannot work as it was meant, in a run that has yet to begin.
    pub fn flaws(mut self) -> Result<Vec<Flaw>, Error> {
        self.stage.flaws(&mut self.world, &self.game.named)
    }

    /// Begins a recording, with the tables hashed after every `check_every` frames.
    pub fn start_recording(&mut self, check_every: u32) {
        self.world.start_recording(check_every);
    }

    /// What has been recorded since the last call.
    pub fn take_recording(&mut self) -> &[u8] {
        self.world.take_recording()
    }

    /// From now on, each frame is searched for anomalies, but for those that the scenario allows.
    pub fn watch_for_anomalies(&mut self) {
        self.detector = Some(Detector::allowing(
            self.stage.scenario.file.check.allow.clone(),
        ));
    }

    /// The anomalies so far, if it watches for them.
    pub fn anomalies(&self) -> Option<&[Anomaly]> {
        self.detector.as_ref().map(Detector::anomalies)
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Seconds since the start.
    pub fn time(&self) -> f32 {
        (self.frames as f64 / f64::from(FRAMES_PER_SECOND)) as f32
    }

    /// The events of the last frame.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// How each expectation has turned out, leaving out those whose time has not come.
    pub fn verdicts(&self) -> Vec<Verdict> {
        self.expectations
            .iter()
            .filter_map(Expectation::verdict)
            .cloned()
            .collect()
    }
}

pub(crate) fn stream(
    stage: &Stage,
    world: &mut World,
    tiles: &[u32],
) -> Result<(), populace::Error> {
    tiles
        .iter()
        .filter_map(|&tile| stage.level.tile(tile))
        .try_for_each(|bytes| world.add_tile(bytes).map(drop))
}

fn expectations(
    stage: &Stage,
    world: &World,
    named: &Named,
) -> impl Iterator<Item = Result<Expectation, Error>> {
    let entries = stage
        .scenario
        .file
        .expectations
        .iter()
        .filter(|entry| stage.as_written || !entry.get_ref().as_written);
    entries.map(|entry| Expectation::new(stage, world, named, entry))
}
