//! The game's side of each frame: the input that it gathers, and what it does with the output.

use populace::{EventKind, Fault, Input, PathAnswer, RayAnswer, Stimulus, Viewer};

use super::{FRAMES_PER_SECOND, Game, Run, STEP, stream};
use crate::cast::name_spawned;
use crate::expect::{Expectation, Sight};
use crate::gunfire::Field;
use crate::{Error, on_map, pilot, script};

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

impl Run<'_> {
    /// Plays one frame.
    pub fn step(&mut self, probe: &mut impl Probe) -> Result<(), Error> {
        let stimuli = self.play_out()?;
        self.hand_over()?;
        self.gather_poses();
        self.place_viewers();
        self.step_world(&stimuli, probe)?;
        self.check_bad_rows(&stimuli)?;
        self.move_bodies();
        self.answer_questions();
        let output = self.world.output();
        output.events.clone_into(&mut self.events);
        let tiles: Vec<_> = output.tiles.iter().copied().take(TILES_PER_FRAME).collect();
        stream(self.stage, &mut self.world, &tiles)?;
        self.frames += 1;
        self.name_newcomers();
        self.check_expectations();
        self.look_for_anomalies();
        Ok(())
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
        script::play(&mut field, named, made, self.frames)?;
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

    /// Drops the poses of those whom the script has taken out of the real world, and moves the players.
    fn gather_poses(&mut self) {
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
    }

    /// Puts a viewer with each player and each scouting camera, or else with the roamer alone.
    fn place_viewers(&mut self) {
        let game = &mut self.game;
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
    }

    fn step_world(
        &mut self,
        stimuli: &[Stimulus],
        probe: &mut impl Probe,
    ) -> Result<(), populace::Error> {
        let game = &self.game;
        let mut input = Input::new(STEP);
        input.viewers = &self.viewers;
        input.poses = &game.poses;
        input.outcomes = &game.outcomes;
        input.ray_answers = &game.answers;
        input.path_answers = &game.path_answers;
        input.stimuli = stimuli;

        probe.enter();
        let stepped = self.world.step(&input).map(drop);
        probe.leave();
        stepped
    }

    /// A stimulus that the world refused is a fault of the scenario. Any other refusal is a bug, unless it is of a late answer.
    fn check_bad_rows(&self, stimuli: &[Stimulus]) -> Result<(), Error> {
        let output = self.world.output();
        let content = self.world.content();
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
        Ok(())
    }

    /// Has the bodies obey their commands and follow their intents. That gives the next frame's poses and outcomes.
    fn move_bodies(&mut self) {
        let output = self.world.output();
        let content = self.world.content();
        let Game {
            bodies,
            plays,
            poses,
            outcomes,
            ..
        } = &mut self.game;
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
    }

    /// Answers the rays and the questions about paths, for the next frame.
    fn answer_questions(&mut self) {
        let output = self.world.output();
        let terrain = &self.stage.terrain;
        let Game {
            answers,
            path_answers,
            ..
        } = &mut self.game;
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
    }

    /// Gives those whom spawners have just made their spawners' names.
    fn name_newcomers(&mut self) {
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
    }

    fn look_for_anomalies(&mut self) {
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
}
