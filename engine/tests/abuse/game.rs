//! A game that plays its part, or with `spite` does all that a host should not.

use std::collections::BTreeMap;

use fastrand::Rng;
use populace::*;

use crate::arena;

/// Numbers that no host should send.
const WILD: [f32; 10] = [
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::MAX,
    -1e9,
    16_385.0,
    16_384.0,
    -16_384.0,
    1e-40,
    -0.0,
];

/// The arrays of one frame's input.
#[derive(Clone, Default)]
pub struct Rows {
    pub viewers: Vec<Viewer>,
    pub poses: Vec<Pose>,
    pub outcomes: Vec<Outcome>,
    pub answers: Vec<RayAnswer>,
    pub path_answers: Vec<PathAnswer>,
    pub facts: Vec<FactValue>,
    pub stimuli: Vec<Stimulus>,
}

impl Rows {
    pub fn input(&self, seconds: f32) -> Input<'_> {
        let mut input = Input::new(seconds);
        input.viewers = &self.viewers;
        input.poses = &self.poses;
        input.outcomes = &self.outcomes;
        input.ray_answers = &self.answers;
        input.path_answers = &self.path_answers;
        input.facts = &self.facts;
        input.stimuli = &self.stimuli;
        input
    }
}

#[derive(Clone, Copy)]
enum Reply {
    Outcome(Outcome),
    Ray(RayAnswer),
    Path(PathAnswer),
}

pub struct Game {
    pub world: World,
    /// The level whose tiles it streams in.
    pub level: Level,
    pub random: Rng,
    /// The chance of each wrong, from 0 to 1.
    pub spite: f32,
    /// Whether it ever reloads content, or swaps the level.
    pub is_patched: bool,
    /// Every object that it has heard of, gone or not.
    pub known: Vec<ObjectId>,
    pub rows: Rows,
    bodies: BTreeMap<ObjectId, Pose>,
    /// Each with the frames until it is due.
    replies: Vec<(u32, Reply)>,
}

impl Game {
    pub fn of(world: World, level: &Level, seed: u64) -> Self {
        let known = world.objects().collect();
        let level = level.clone();
        let (rows, bodies, replies) = Default::default();
        Self {
            world,
            level,
            random: Rng::with_seed(seed),
            spite: 0.0,
            is_patched: true,
            known,
            rows,
            bodies,
            replies,
        }
    }

    /// A player with a party, among others of any type.
    pub fn new(host: &Host, level: &Level, content: &Content, seed: u64) -> Result<Self, Error> {
        let mut game = Self::of(
            World::new(
                host,
                &level.without_tiles(),
                content,
                &arena::settings(seed),
            )?,
            level,
            seed,
        );
        let world = &mut game.world;
        let types = arena::types(content);
        let player = world
            .create(&NewObject::player("player", [24.0, 0.0, 22.0]))
            .unwrap_or_default();
        _ = world.hand_to_player(player);
        let cast = [
            "archer",
            "guard",
            "soldier",
            "schemer",
            "thrower_mercenary",
            "medic_mercenary",
            "villager",
            "cart",
            "horse",
        ];
        let others =
            Vec::from_iter((0..12).filter_map(|_| game.random.choice(&types).map(String::as_str)));
        for (nth, type_name) in cast.into_iter().chain(others).enumerate() {
            let place = game.place();
            if let Ok(member) = game.world.create(&NewObject::new(type_name, place))
                && nth == 0
            {
                _ = game.world.set_group(member, player);
            }
        }
        game.known.extend(game.world.objects());
        Ok(game)
    }

    pub fn is_spiteful(&mut self) -> bool {
        self.random.f32() < self.spite
    }

    /// A number below `most`, or out of spite any.
    pub fn number(&mut self, most: f32) -> f32 {
        if self.is_spiteful() {
            self.random.choice(WILD).unwrap()
        } else {
            self.random.f32() * most
        }
    }

    pub fn place(&mut self) -> [f32; 3] {
        let [width, depth] = if self.random.u8(..5) == 0 {
            [900.0, 10.0]
        } else {
            [60.0; 2]
        };
        [self.number(width), self.number(0.0), self.number(depth)]
    }

    /// An object, which is most likely real.
    pub fn object(&mut self) -> ObjectId {
        if let Some(&real) = self.random.choice(self.bodies.keys())
            && self.random.u8(..3) > 0
        {
            return real;
        }
        self.random.choice(&self.known).copied().unwrap_or_default()
    }

    pub fn name(&mut self, among: &[&str]) -> Name {
        let name = self
            .world
            .content()
            .name(self.random.choice(among).unwrap());
        match name {
            Some(name) if !self.is_spiteful() => name,
            _ => self.random.u32(..800).into(),
        }
    }

    /// The name of any entry in a `table` of content.
    pub fn entry(&mut self, table: &str) -> Name {
        self.name(&arena::entries(table))
    }

    /// The seconds of the next frame.
    fn step(&mut self) -> f32 {
        match self.is_spiteful() {
            true => self
                .random
                .choice([0.0, 0.0, 1e-6, 1e-6, 0.5, 0.5, 3.0, 3600.0])
                .unwrap(),
            false => 1.0 / 20.0,
        }
    }

    /// Fills `rows` for the next frame.
    pub fn gather(&mut self) {
        let mut rows = Rows {
            poses: self.bodies.values().copied().collect(),
            ..Rows::default()
        };
        let mut viewer = Viewer::new(if self.is_spiteful() {
            self.place()
        } else {
            [24.0, 0.0, 22.0]
        });
        viewer.id = 1;
        viewer.facing[0] = self.number(1.0);
        rows.viewers = vec![
            viewer;
            if self.is_spiteful() {
                self.random.usize(..4)
            } else {
                1
            }
        ];
        self.replies.iter_mut().for_each(|reply| reply.0 -= 1);
        for (_, reply) in self.replies.extract_if(.., |reply| reply.0 == 0) {
            match reply {
                Reply::Outcome(outcome) => rows.outcomes.push(outcome),
                Reply::Ray(answer) => rows.answers.push(answer),
                Reply::Path(answer) => rows.path_answers.push(answer),
            }
        }
        while self.is_spiteful() {
            let pose = Pose::new(self.object(), self.place(), self.place());
            self.bodies
                .entry(pose.object)
                .and_modify(|body| *body = pose);
            rows.poses.push(pose);
        }
        while self.is_spiteful() {
            let fact = self.name(&[
                "health",
                "health",
                "level",
                "unseen",
                "in_low_cover",
                "inventory.potion",
            ]);
            rows.facts.push(FactValue::new(
                self.object(),
                fact,
                self.number(3.0).floor(),
            ));
        }
        while self.is_spiteful() || self.random.u8(..12) == 0 {
            let mut stimulus = Stimulus::new(
                if self.random.bool() {
                    self.entry("stimuli")
                } else {
                    self.name(&["shot", "hit"])
                },
                self.place(),
            );
            stimulus.source = self.object();
            stimulus.radius = self.number(0.0);
            stimulus.target = if self.random.bool() {
                self.object()
            } else {
                ObjectId::NULL
            };
            stimulus.parameters = self
                .is_spiteful()
                .then(|| [(); 4].map(|()| self.number(1e6)));
            rows.stimuli.push(stimulus);
        }
        self.rows = rows;
    }

    /// Replies in some frames; or out of spite late, twice or never.
    fn reply(&mut self, frames: u32, reply: Reply) {
        match self.is_spiteful() {
            true => (0..self.random.u8(..3))
                .for_each(|_| self.replies.push((self.random.u32(1..300), reply))),
            false => self.replies.push((frames, reply)),
        }
    }

    pub fn obey(&mut self, command: &Command) {
        let Command {
            id,
            object,
            position,
            facing,
            destination,
            ..
        } = *command;
        let kinds = [OutcomeKind::Failed, OutcomeKind::Interrupted];
        let kind = if self.is_spiteful() {
            self.random.choice(kinds).unwrap()
        } else {
            OutcomeKind::Done
        };
        match command.kind {
            CommandKind::Release => _ = self.bodies.remove(&object),
            CommandKind::Spawn if kind != OutcomeKind::Done => {}
            CommandKind::Spawn | CommandKind::Teleport | CommandKind::Dismount => {
                self.bodies
                    .insert(object, Pose::new(object, position, facing));
            }
            CommandKind::Cross | CommandKind::Move => {
                _ = self
                    .bodies
                    .insert(object, Pose::new(object, destination, facing))
            }
            _ => {}
        }
        if !id.is_null() && (!command.loops || self.is_spiteful()) {
            let frames = self.random.u32(1..20);
            self.reply(frames, Reply::Outcome(Outcome::new(id, kind)));
        }
    }

    /// Runs a frame with `rows`, and does what that asks.
    pub fn finish_frame(&mut self) -> Result<(), Error> {
        let step = self.step();
        let hour = self.is_spiteful().then(|| self.random.f32() * 24.0);
        let mut input = self.rows.input(step);
        input.hour = hour;
        let output = self.world.step(&input)?;
        let created = output
            .events
            .iter()
            .filter(|event| event.kind == EventKind::Created);
        self.known.extend(created.map(|event| event.object));
        for intent in output.intents {
            if let Some(body) = self.bodies.get_mut(&intent.object) {
                (0..3).for_each(|axis| body.position[axis] += intent.velocity[axis] * step);
                body.facing = intent.facing;
            }
        }
        let commands = output.commands.to_vec();
        let rays = output.rays.to_vec();
        let tiles = output.tiles.to_vec();
        let questions = output.path_questions.to_vec();
        commands.iter().for_each(|command| self.obey(command));
        rays.iter()
            .for_each(|ray| self.reply(1, Reply::Ray(RayAnswer::new(ray.ticket, true))));
        for question in questions {
            let costs = question.goals.map(|_| self.number(30.0));
            self.reply(1, Reply::Path(PathAnswer::new(question.ticket, costs)));
        }
        for tile in tiles {
            if let Some(bytes) = self.level.tile(tile)
                && self.random.f32() >= self.spite
            {
                _ = self.world.add_tile(bytes);
            }
        }
        Ok(())
    }

    pub fn frame(&mut self) -> Result<(), Error> {
        self.gather();
        self.finish_frame()
    }

    /// Plays some frames, and then reads all that a game or a debugger might.
    pub fn play(&mut self, frames: u32) {
        _ = (0..frames).try_for_each(|_| self.frame());
        self.known.iter().for_each(|&object| {
            _ = (
                self.world.object(object),
                self.world.inventory(object).map(Iterator::count),
            )
        });
        let object = self.object();
        _ = (self.world.explain(object), self.world.stats());
    }
}
