//! One run of a scenario: the game's side of each frame.

use std::collections::BTreeMap;

use fastrand::Rng;
use populace::{Event, Input, NewObject, Object, ObjectId, Outcome, Pose, RayAnswer, Settings, World};
use toml::Spanned;

use crate::bodies::Bodies;
use crate::expect::Expectation;
use crate::player::Player;
use crate::{Error, Stage, Verdict, on_ground, on_map, populate};

/// The sandbox's frame rate.
pub const FRAMES_PER_SECOND: u32 = 60;
/// In a world of more objects than this, expectations look at them twice a second, and not in every frame.
const SMALL_WORLD: usize = 500;

/// Hears when the time inside Populace begins and ends.
pub trait Probe {
    /// `World::step` is about to be called.
    fn enter(&mut self) {}
    /// It has returned.
    fn leave(&mut self) {}
}

impl Probe for () {}

/// A world, and the game that drives it.
pub struct Run<'a> {
    stage: &'a Stage,
    world: World,
    players: Vec<Player>,
    bodies: Bodies,
    expectations: Vec<Expectation>,
    frames: u64,
    events: Vec<Event>,
    objects: Vec<(ObjectId, Object)>,
    /// The next frame's input.
    poses: Vec<Pose>,
    outcomes: Vec<Outcome>,
    answers: Vec<RayAnswer>,
}

impl<'a> Run<'a> {
    /// Makes the world and places everyone in it. The seed, the hour and the capacities of `settings` are replaced.
    pub fn new(stage: &'a Stage, mut settings: Settings) -> Result<Self, Error> {
        let (scenario, file) = (&stage.scenario, &stage.scenario.file);
        let placed: usize = file.objects.iter().map(|entry| usize::from(entry.count.unwrap_or(1))).sum();
        settings.seed = stage.seed;
        settings.objects = (stage.population + placed + file.players.len()).max(1);
        if let Some(hour) = &file.hour {
            settings.hour = Some(*hour.get_ref())
                .filter(|hour| (0.0..=24.0).contains(hour))
                .ok_or_else(|| scenario.problem(hour, "expected an hour from 0 to 24"))?;
        }
        let mut world = World::new(&stage.level, &stage.content, &settings)?;
        let mut create = |type_name: &Spanned<String>, place, facing, hosted| {
            let mut object = NewObject::new(type_name.get_ref(), on_ground(place));
            (object.facing, object.hosted) = (facing, hosted);
            world.create(&object).map_err(|error| scenario.refused(type_name, error))
        };

        let (mut named, mut players) = (BTreeMap::<&str, Vec<ObjectId>>::new(), Vec::new());
        for entry in &file.players {
            let mut player = Player::new(stage, entry)?;
            player.id = create(&entry.type_name, player.place, scenario.facing(None)?, true)?;
            entry.name.iter().for_each(|name| named.entry(name).or_default().push(player.id));
            players.push(player);
        }
        for entry in &file.objects {
            let (place, facing) =
                (scenario.open_place(&stage.terrain, &entry.at)?, scenario.facing(entry.facing.as_ref())?);
            let ids = (0..entry.count.unwrap_or(1)).map(|_| create(&entry.type_name, place, facing, false));
            let ids = ids.collect::<Result<Vec<_>, _>>()?;
            entry.name.iter().for_each(|name| named.entry(name).or_default().extend(&ids));
        }
        if let Some(types) = file.populate.as_ref().map(|populate| &populate.get_ref().types) {
            let random = &mut Rng::with_seed(stage.seed.rotate_left(32) ^ 1);
            for (row, place, facing) in populate::people(&stage.terrain, types, stage.population, random) {
                create(&types[row].type_name, place, on_ground(facing), false)?;
            }
        }

        let entries = file.expectations.iter().filter(|entry| stage.as_written || !entry.get_ref().as_written);
        Ok(Self {
            expectations: entries
                .map(|entry| Expectation::new(stage, &world, &named, entry))
                .collect::<Result<_, _>>()?,
            stage,
            world,
            players,
            bodies: Bodies::default(),
            frames: 0,
            events: Vec::new(),
            objects: Vec::new(),
            poses: Vec::new(),
            outcomes: Vec::new(),
            answers: Vec::new(),
        })
    }

    /// Plays one frame.
    pub fn step(&mut self, probe: &mut impl Probe) -> Result<(), Error> {
        let (seconds, walls) = (1.0 / FRAMES_PER_SECOND as f32, &self.stage.terrain.walls);
        self.players.iter_mut().for_each(|player| player.advance(seconds));
        self.poses.extend(self.players.iter().map(Player::pose));
        let viewers: Vec<_> = self.players.iter().map(|player| on_ground(player.place)).collect();
        let mut input = Input::new(seconds);
        (input.viewers, input.poses, input.outcomes, input.answers) =
            (&viewers, &self.poses, &self.outcomes, &self.answers);

        probe.enter();
        let output = self.world.step(&input);
        probe.leave();
        let output = output?;

        assert_eq!(output.bad_rows, [], "the sandbox gives only sound input");
        self.outcomes.clear();
        for command in output.commands {
            self.bodies.obey(command, &self.stage.content, &mut self.outcomes);
        }
        self.poses.clear();
        self.poses
            .extend(output.intents.iter().map(|intent| self.bodies.follow(intent, seconds, walls, &mut self.outcomes)));
        self.answers.clear();
        self.answers.extend(
            output.rays.iter().map(|ray| RayAnswer::new(ray.ticket, walls.is_clear(on_map(ray.from), on_map(ray.to)))),
        );
        output.events.clone_into(&mut self.events);
        self.frames += 1;
        self.check_expectations();
        Ok(())
    }

    fn check_expectations(&mut self) {
        let (time, world) = (self.time(), &self.world);
        let is_turn =
            world.stats().dynamic <= SMALL_WORLD || self.frames.is_multiple_of((FRAMES_PER_SECOND / 2).into());
        let wants =
            |expectation: &Expectation| expectation.needs_objects(time) && (is_turn || expectation.is_closing(time));
        let objects = self.expectations.iter().any(wants).then(|| {
            self.objects.clear();
            self.objects.extend(world.objects().filter_map(|id| Some((id, world.object(id)?))));
            &self.objects[..]
        });
        for expectation in &mut self.expectations {
            expectation.observe(self.stage, world, time, &self.events, objects);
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
        self.expectations.iter().filter_map(Expectation::verdict).cloned().collect()
    }
}
