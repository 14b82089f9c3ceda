//! A small host, which can misbehave in the ways that real ones do.

use std::collections::BTreeMap;

use populace::*;

use crate::shapes::*;

pub const STEP: f32 = 1.0 / 60.0;

/// A straight street of 1 km along X, with a table and a cover at its start.
pub fn street() -> LevelBuilder {
    let mut level = LevelBuilder::new();
    for node in 0..=200 {
        level.add_node([node as f32 * 5.0, 0.0, 0.0]);
    }
    (0..200).for_each(|node| level.add_link(node, node + 1));
    level.add_static(
        NewStatic::new("inn")
            .label("table")
            .slot([10.0, 0.0, 1.0], [0.0, 0.0, 1.0]),
    );
    level.add_cover([15.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
    level
}

/// Splits content into files, of which a later one can replace entries.
pub const NEXT_FILE: &str = "\n#---\n";

fn sources(extra: &str) -> Vec<Source> {
    Content::stock_sources()
        .into_iter()
        .chain(
            extra
                .split(NEXT_FILE)
                .map(|text| Source::new("extra.toml", text)),
        )
        .collect()
}

pub fn content(extra: &str) -> Result<Content, Error> {
    Content::parse(&sources(extra))
}

pub struct Game {
    pub world: World,
    pub content: Content,
    pub viewers: Vec<[f32; 3]>,
    /// More viewers, which can have a facing and an id.
    pub cameras: Vec<Viewer>,
    pub bodies: BTreeMap<ObjectId, Pose>,
    /// Whether it makes the bodies that it is asked for, and whether it answers rays.
    pub spawns: bool,
    pub answers_rays: bool,
    /// The seconds of a frame, and whether bodies follow their intents.
    pub step: f32,
    pub moves: bool,
    /// Whether rays are clear, and whether actions end after their stand-in.
    pub sees: bool,
    pub plays: bool,
    playing: Vec<(CommandId, f32)>,
    pub stimuli: Vec<Stimulus>,
    pub outcomes: Vec<Outcome>,
    pub answers: Vec<RayAnswer>,
    pub commands: Vec<Command>,
    pub events: Vec<Event>,
    pub details: Vec<DetailChange>,
    pub sightings: Vec<Sighting>,
}

impl Game {
    pub fn with(level: LevelBuilder, extra: &str, settings: &Settings) -> Self {
        Self::on(&Host::default(), level, extra, settings)
    }

    pub fn on(host: &Host, level: LevelBuilder, extra: &str, settings: &Settings) -> Self {
        Self::in_level(host, &level.build(host, |_| {}).unwrap(), extra, settings)
    }

    pub fn in_level(host: &Host, level: &Level, extra: &str, settings: &Settings) -> Self {
        let content = content(extra).unwrap();
        Self {
            world: World::new(host, level, &content, settings).unwrap(),
            content,
            viewers: vec![[0.0; 3]],
            cameras: Vec::new(),
            details: Vec::new(),
            sightings: Vec::new(),
            bodies: BTreeMap::new(),
            spawns: true,
            answers_rays: true,
            step: STEP,
            moves: true,
            sees: true,
            plays: false,
            playing: Vec::new(),
            stimuli: Vec::new(),
            outcomes: Vec::new(),
            answers: Vec::new(),
            commands: Vec::new(),
            events: Vec::new(),
        }
    }

    pub fn new(extra: &str) -> Self {
        Self::with(street(), extra, &Settings::lockstep())
    }

    pub fn create(&mut self, type_name: &str, x: f32) -> ObjectId {
        let new = if type_name == "player" {
            NewObject::player
        } else {
            NewObject::new
        };
        self.world.create(&new(type_name, [x, 0.0, 0.0])).unwrap()
    }

    pub fn play(&mut self, seconds: f32) {
        for _ in 0..(seconds / self.step).round() as usize {
            let mut input = Input::new(self.step);
            let poses = self.bodies.values().copied().collect::<Vec<_>>();
            let outcomes = std::mem::take(&mut self.outcomes);
            let answers = std::mem::take(&mut self.answers);
            let viewers: Vec<_> = self
                .viewers
                .iter()
                .copied()
                .map(Viewer::new)
                .chain(self.cameras.iter().copied())
                .collect();
            input.viewers = &viewers;
            input.poses = &poses;
            input.outcomes = &outcomes;
            input.ray_answers = &answers;
            let stimuli = std::mem::take(&mut self.stimuli);
            input.stimuli = &stimuli;
            let output = self.world.step(&input).unwrap();
            let started = output
                .commands
                .iter()
                .filter(|command| self.plays && command.kind == CommandKind::StartAction);
            self.playing
                .extend(started.filter_map(|command| {
                    Some((command.id, self.content.stand_in(command.name)?))
                }));
            self.playing
                .iter_mut()
                .for_each(|(_, left)| *left -= self.step);
            let over = self.playing.extract_if(.., |(_, left)| *left <= 0.0);
            self.outcomes
                .extend(over.map(|(command, _)| Outcome::new(command, OutcomeKind::Done)));
            for command in output.commands {
                match command.kind {
                    CommandKind::Spawn | CommandKind::Teleport if self.spawns => {
                        self.bodies.insert(
                            command.object,
                            Pose::new(command.object, command.position, command.facing),
                        )
                    }
                    CommandKind::Dismount => self.bodies.insert(
                        command.object,
                        Pose::new(command.object, command.position, command.facing),
                    ),
                    CommandKind::Release => self.bodies.remove(&command.object),
                    _ => None,
                };
            }
            for intent in output.intents {
                if self.moves
                    && let Some(body) = self.bodies.get_mut(&intent.object)
                {
                    (0..3)
                        .for_each(|axis| body.position[axis] += intent.velocity[axis] * self.step);
                    body.facing = intent.facing;
                }
            }
            if self.answers_rays {
                let rays = output.rays.iter();
                self.answers
                    .extend(rays.map(|ray| RayAnswer::new(ray.ticket, self.sees)));
            }
            self.commands.extend(output.commands);
            self.events.extend(output.events);
            self.details.extend(output.details);
            self.sightings.extend(output.sightings);
            if self.world.stats().frames.is_multiple_of(7) {
                self.world.validate().unwrap();
            }
        }
    }

    pub fn name(&self, text: &str) -> Name {
        self.content.name(text).unwrap()
    }

    pub fn object(&self, object: ObjectId) -> Object {
        self.world.object(object).unwrap()
    }

    pub fn intent(&self, object: ObjectId) -> Option<Intent> {
        self.world
            .output()
            .intents
            .iter()
            .find(|intent| intent.object == object)
            .copied()
    }

    pub fn kinds(&self) -> Vec<CommandKind> {
        self.commands.iter().map(|command| command.kind).collect()
    }

    pub fn count(&self, kind: EventKind) -> usize {
        self.all(kind).count()
    }

    pub fn all(&self, kind: EventKind) -> impl Iterator<Item = &Event> {
        self.events.iter().filter(move |event| event.kind == kind)
    }

    /// The names in the events of a kind.
    pub fn said(&self, kind: EventKind) -> Vec<&str> {
        self.all(kind)
            .map(|event| self.content.text(event.name))
            .collect()
    }

    pub fn set(&mut self, object: ObjectId, fact: &str, value: f32) {
        self.world.set_fact(object, self.name(fact), value).unwrap();
    }

    pub fn get(&self, object: ObjectId, fact: &str) -> f32 {
        self.world.fact(object, self.name(fact)).unwrap()
    }

    pub fn reload(&mut self, extra: &str) -> Result<Vec<Adjustment>, Error> {
        self.world
            .reload_with_stock(&sources(extra)[Content::stock_sources().len()..])
            .inspect(|_| self.content = self.world.content().clone())
    }

    pub fn doing(&self, object: ObjectId) -> &str {
        self.content.text(self.world.object(object).unwrap().doing)
    }

    pub fn presence(&self, object: ObjectId) -> Presence {
        self.world.object(object).unwrap().presence
    }
}

pub const DINER: &str = "[types.diner]\nneeds = ['eat']\n";

/// A guard that has run to its cover, and a player.
pub fn fight() -> (Game, ObjectId, ObjectId) {
    let mut game = Game::new("");
    let guard = game.create("guard", 0.0);
    let player = game.create("player", 35.0);
    game.play(4.5);
    assert_eq!(game.doing(guard), "shoot");
    (game, guard, player)
}

/// A game whose actions play out, on 80 × 40 m of navmesh with these `blocks`. It has a pump, and a beat of three slots.
pub fn on_field(extra: &str, blocks: impl IntoIterator<Item = Mesh>) -> Game {
    let mut level = baked(&geometry(
        [floor([-10.0, -20.0], [70.0, 20.0], 0.0)]
            .into_iter()
            .chain(blocks),
    ));
    let east = [1.0, 0.0, 0.0];
    let beat = [[10.0, 0.0, 12.0], [30.0, 0.0, 12.0], [30.0, 0.0, -12.0]];
    level.add_static(
        NewStatic::new("pump")
            .label("pump")
            .slot([20.0, 0.0, -10.0], east),
    );
    level.add_static(
        beat.into_iter()
            .fold(NewStatic::new("beat").label("beat"), |it, slot| {
                it.slot(slot, east)
            }),
    );
    let mut game = Game::with(level, extra, &Settings::lockstep());
    game.plays = true;
    game
}

impl Game {
    pub fn place(&mut self, type_name: &str, x: f32, z: f32) -> ObjectId {
        let new = if type_name == "player" {
            NewObject::player
        } else {
            NewObject::new
        };
        self.world.create(&new(type_name, [x, 0.0, z])).unwrap()
    }

    pub fn gap(&self, object: ObjectId, x: f32, z: f32) -> f32 {
        distance(self.object(object).position, [x, 0.0, z])
    }

    /// Reports a stimulus where `object` is, for that one alone.
    pub fn afflict(&mut self, object: ObjectId, kind: &str, source: ObjectId) {
        let mut stimulus = Stimulus::new(self.name(kind), self.object(object).position);
        stimulus.target = object;
        stimulus.source = source;
        self.stimuli.push(stimulus);
    }

    /// The commands to start this action.
    pub fn starts(&self, action: &str) -> Vec<Command> {
        let is_it =
            |it: &&Command| it.kind == CommandKind::StartAction && it.name == self.name(action);
        self.commands.iter().filter(is_it).copied().collect()
    }
}

/// A low wall across X, which gives cover.
pub fn low_wall(x: f32, z: f32) -> Mesh {
    block([x, z - 1.5], [x + 0.8, z + 1.5], 1.0)
}
