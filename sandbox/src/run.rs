//! One run of a scenario: the game's side of each frame.

use std::collections::BTreeMap;

use populace::internal::Flaw;
use populace::{
    Adjustment, Event, EventKind, Fault, Host, Input, Loaded, Object, ObjectId, Outcome,
    PathAnswer, Pose, RayAnswer, Settings, Source, Stimulus, Viewer, World,
};
use serde::{Deserialize, Serialize};

use crate::bodies::Bodies;
use crate::cast::{Cast, name_spawned};
use crate::expect::{Expectation, Progress, Sight};
use crate::gunfire::{Field, Fight};
use crate::player::Player;
use crate::rules::Plays;
use crate::{Anomaly, Detector, Error, Overrides, Stage, Verdict, on_map, pilot, script};

/// The sandbox's frame rate.
pub const FRAMES_PER_SECOND: u32 = 60;
const STEP: f32 = 1.0 / FRAMES_PER_SECOND as f32;
/// In a world of more objects than this, expectations look at them twice a second, and not in every frame.
const SMALL_WORLD: usize = 500;

/// Frames from one report of a grenade or an engine to the next.
const REPORTS_EVERY: u64 = 15;
/// The most tiles that the game streams in between two frames.
const TILES_PER_FRAME: usize = 4;

/// Hears when the time inside Populace begins and ends.
pub trait Probe {
    /// `World::step` is about to be called.
    fn enter(&mut self) {}
    /// It has returned.
    fn leave(&mut self) {}
}

impl Probe for () {}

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

/// The sandbox's attachment to a save.
#[derive(Serialize, Deserialize)]
struct Attachment {
    overrides: Overrides,
    frames: u64,
    players: Vec<ObjectId>,
    game: Game,
    expectations: Vec<Progress>,
}

/// Begins an attachment. A later layout gets a later number.
const MARK: &[u8] = b"sandbox 1\n";

impl Attachment {
    fn of(save: &[u8]) -> Result<Self, Error> {
        let bytes = populace::save_attachment(save)?;
        let read = bytes
            .strip_prefix(MARK)
            .and_then(|bytes| postcard::from_bytes(bytes).ok());
        read.ok_or(Error::Request(
            "the save is from another game, and has no bodies or players for this one".into(),
        ))
    }
}

impl Overrides {
    /// Takes whatever these do not say from the run that made `save`.
    pub fn or_those_of(self, save: &[u8]) -> Result<Self, Error> {
        let saved = Attachment::of(save)?.overrides;
        Ok(Self {
            seed: self.seed.or(saved.seed),
            population: self.population.or(saved.population),
            level: self.level.or(saved.level),
            cell_size: self.cell_size.or(saved.cell_size),
        })
    }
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

    /// The world and the game, as the bytes of a save.
    pub fn save(&self) -> Vec<u8> {
        let attachment = Attachment {
            overrides: Overrides {
                seed: Some(self.stage.seed),
                ..self.stage.overrides.clone()
            },
            frames: self.frames,
            players: self.players.iter().map(|player| player.id).collect(),
            game: self.game.clone(),
            expectations: self
                .expectations
                .iter()
                .filter_map(Expectation::progress)
                .collect(),
        };
        self.world.save(
            &postcard::to_extend(&attachment, MARK.to_vec()).unwrap_or_else(|_| MARK.to_vec()),
        )
    }

    /// Goes on from `save` instead of from the start. The scenario may have been edited since.
    pub fn load(mut self, save: &[u8]) -> Result<(Self, Loaded), Error> {
        let Attachment {
            frames,
            players,
            game,
            expectations: mut progress,
            ..
        } = Attachment::of(save)?;
        script::swap_pieces(self.stage, &mut self.world, frames)?;
        let loaded = self.world.load(save)?;
        stream(self.stage, &mut self.world, &loaded.tiles)?;
        if players.len() != self.players.len()
            || players.iter().any(|&id| self.world.object(id).is_none())
        {
            return Err(Error::Request(
                "the save has other players than the scenario".into(),
            ));
        }
        self.frames = frames;
        for (nth, (player, id)) in self.players.iter_mut().zip(players).enumerate() {
            player.id = id;
            for frame in 0..self.frames {
                let handover = game
                    .made
                    .handovers
                    .iter()
                    .rfind(|it| nth == 0 && it.0 == frame);
                player.place = handover.map_or(player.place, |it| it.2);
                player.advance(STEP);
            }
        }
        // Whoever is new to the scenario is not in the save.
        let fresh = std::mem::take(&mut self.game.named);
        self.game = if loaded.exact {
            game
        } else {
            Game {
                named: game.named,
                made: game.made,
                ..Game::default()
            }
        };
        fresh
            .into_keys()
            .for_each(|name| _ = self.game.named.entry(name).or_default());
        self.expectations =
            expectations(self.stage, &self.world, &self.game.named).collect::<Result<_, _>>()?;
        let time = self.time();
        self.expectations
            .iter_mut()
            .for_each(|expectation| expectation.resume(&mut progress, time));
        Ok((self, loaded))
    }

    /// Gives the world other content. Expectations go on, but for those that name what is gone.
    pub fn reload(&mut self, sources: &[Source]) -> Result<Vec<Adjustment>, Error> {
        let adjustments = self.world.reload(sources)?;
        let mut progress: Vec<_> = self
            .expectations
            .iter()
            .filter_map(Expectation::progress)
            .collect();
        let time = self.time();
        self.expectations = expectations(self.stage, &self.world, &self.game.named)
            .flatten()
            .collect();
        self.expectations
            .iter_mut()
            .for_each(|expectation| expectation.resume(&mut progress, time));
        self.players
            .retain(|player| self.world.object(player.id).is_some());
        self.game
            .poses
            .retain(|pose| self.world.object(pose.object).is_some());
        Ok(adjustments)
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

    /// Does what the script, the rules and the players have the game do before a frame. Returns the stimuli for that.
    fn play_out(&mut self) -> Result<Vec<Stimulus>, Error> {
        let time = self.time();
        let Game {
            named,
            made,
            bodies,
            plays,
            fight,
            outcomes,
            ..
        } = &mut self.game;
        let mut field = Field {
            stage: self.stage,
            world: &mut self.world,
            bodies,
            players: &self.players,
            fight,
            stimuli: Vec::new(),
            time,
        };
        script::play(&mut field, (named, made), self.frames)?;
        plays.settle(&mut field, outcomes)?;
        let is_reported = self.frames.is_multiple_of(REPORTS_EVERY);
        self.players
            .iter()
            .try_for_each(|player| field.play_gunner(player, STEP, is_reported))?;
        field.fly(STEP, is_reported)?;
        if self.frames.is_multiple_of(600) {
            field.tidy();
        }
        Ok(field.stimuli)
    }

    /// Has the first player take over another object, if the script has just said so.
    fn hand_over(&mut self) -> Result<(), Error> {
        if let Some(&(_, next, place)) = self
            .game
            .made
            .handovers
            .last()
            .filter(|it| it.0 == self.frames)
            && let Some(player) = self.players.first_mut()
        {
            let busy = self.game.bodies.adopt(&player.pose(&self.world));
            self.world.hand_to_ai(player.id, busy)?;
            self.world.hand_to_player(next)?;
            player.id = next;
            player.place = place;
        }
        Ok(())
    }

    /// Plays one frame.
    pub fn step(&mut self, probe: &mut impl Probe) -> Result<(), Error> {
        let stimuli = self.play_out()?;
        self.hand_over()?;
        let terrain = &self.stage.terrain;
        let game = &mut self.game;
        if self
            .stage
            .scenario
            .file
            .script
            .iter()
            .any(|entry| entry.get_ref().is_due(self.frames))
        {
            game.poses.retain(|pose| {
                self.world
                    .object(pose.object)
                    .is_some_and(|object| object.presence == populace::Presence::Real)
            });
        }
        for player in &mut self.players {
            player.advance(STEP);
            let pose = player.pose(&self.world);

            game.poses.push(pose);
        }
        game.made.scouts.retain(|&(_, until)| self.frames < until);
        let scouts = game
            .made
            .scouts
            .iter()
            .map(|&(place, _)| Viewer::new(place));
        self.viewers = self
            .players
            .iter()
            .map(|player| player.viewer(self.players.len() > 1))
            .chain(scouts)
            .collect();
        if let Some(place) = self.roamer {
            self.viewers = vec![Viewer::new(place)];
        }
        let mut input = Input::new(STEP);
        input.viewers = &self.viewers;
        input.poses = &game.poses;
        input.outcomes = &game.outcomes;
        input.ray_answers = &game.answers;

        input.path_answers = &game.path_answers;
        input.stimuli = &stimuli;

        probe.enter();
        let stepped = self.world.step(&input).map(drop);
        probe.leave();
        let (output, content) = stepped.map(|()| (self.world.output(), self.world.content()))?;

        if let Some(row) = output
            .bad_rows
            .iter()
            .find(|row| row.array == populace::InputArray::Stimuli)
        {
            let name = content.text(stimuli[row.index].name);
            return Err(Error::Request(format!(
                "{}: the stimulus `{name}`: {}",
                self.stage.scenario.source.name(),
                row.fault
            )));
        }
        assert!(
            output
                .bad_rows
                .iter()
                .all(|row| row.fault == Fault::NotOpen),
            "{:?}",
            output.bad_rows
        );
        let Game {
            bodies,
            plays,
            poses,
            outcomes,
            answers,
            path_answers,
            ..
        } = game;
        outcomes.clear();
        for command in output.commands.iter().filter(|command| {
            self.players
                .iter()
                .all(|player| player.id != command.object)
        }) {
            bodies.obey(command, self.stage, content, outcomes);
            plays.note(self.stage, content, command);
        }
        for player in &self.players {
            bodies.drive(&player.pose(&self.world), STEP, outcomes);
        }
        poses.clear();
        poses.extend(
            output
                .intents
                .iter()
                .map(|intent| bodies.follow(intent, STEP, self.stage, outcomes)),
        );
        answers.clear();
        answers.extend(
            output
                .rays
                .iter()
                .map(|ray| RayAnswer::new(ray.ticket, terrain.is_clear(ray.from, ray.to))),
        );
        path_answers.clear();
        path_answers.extend(output.path_questions.iter().map(|question| {
            PathAnswer::new(
                question.ticket,
                question
                    .goals
                    .map(|goal| pilot::cost(&terrain.walls, on_map(question.from), on_map(goal))),
            )
        }));
        output.events.clone_into(&mut self.events);
        let tiles: Vec<_> = output.tiles.iter().copied().take(TILES_PER_FRAME).collect();
        stream(self.stage, &mut self.world, &tiles)?;
        self.frames += 1;
        if !self.spawners.is_empty()
            && self
                .events
                .iter()
                .any(|event| event.kind == EventKind::Created)
        {
            name_spawned(&self.world, &self.spawners, &mut self.game.named);
            self.expectations
                .iter_mut()
                .for_each(|expectation| expectation.refresh(&self.game.named));
        }
        self.check_expectations();
        if let Some(mut detector) = self.detector.take() {
            let name_of = |object| self.name_of(object).map(str::to_owned);
            detector.observe(
                &self.world,
                Some(&self.stage.terrain),
                self.time(),
                &self.events,
                &name_of,
            );
            self.detector = Some(detector);
        }
        Ok(())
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

    fn check_expectations(&mut self) {
        let time = self.time();
        let world = &self.world;
        let is_turn = world.stats().dynamic <= SMALL_WORLD
            || self.frames.is_multiple_of((FRAMES_PER_SECOND / 2).into());
        let wants = |expectation: &Expectation| {
            expectation.needs_objects(time) && (is_turn || expectation.is_closing(time))
        };
        let objects = self.expectations.iter().any(wants).then(|| {
            self.objects.clear();
            self.objects.extend(
                world
                    .objects()
                    .filter_map(|id| Some((id, world.object(id)?))),
            );
            &self.objects[..]
        });
        for expectation in &mut self.expectations {
            expectation.observe(
                &Sight {
                    stage: self.stage,
                    world,
                    bodies: &self.game.bodies,
                    viewers: &self.viewers,
                },
                time,
                &self.events,
                objects,
            );
        }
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
