//! A walled village: a guard who shoots intruders, a bell ringer with a day, and a player with a dog.
//! The engine works in centimetres, with Z up and left-handed axes.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use populace::{
    Bake, Command, CommandId, CommandKind, Content, EventKind, Geometry, Host, Input, Level, LogLevel, Marker,
    MarkerKind, Mesh, NewObject, ObjectId, Outcome, OutcomeKind, Pose, Settings, Source, Space, Up, Viewer, World,
};

const CONTENT: &str = r#"
[types]
watchman = { extends = "guard", needs = ["patrol"] }
dog = { extends = "companion" }

[types.ringer]
extends = "villager"
schedule = "chores"
tree.select = [
  { when = "not rung", sequence = [{ task = "ring_bell", strokes = 3 }, { task = "set", facts.rung = true }] },
  { task = "routine" },
]

[schedules]
chores = [{ from = 6, needs = ["draw_water", "breakfast"] }, { from = 22, needs = ["turn_in"] }]

[needs]
draw_water = { label = "well", every = "6 game hours", lasts = "3 game minutes", action = "work" }
breakfast = { label = "table", every = "6 game hours", lasts = "6 game minutes", action = "eat" }

[facts]
rung = false

[actions]
ring_bell = { parameters = { strokes = 1 }, halts = true }
"#;

const FRAME_SECONDS: f32 = 1.0 / 30.0;
const HALF_FRAMES: u32 = 15 * 30;
const STROKE_SECONDS: f32 = 0.5;
const PLAYER_START: [f32; 3] = [1000.0, 600.0, 0.0];
const PLAYER_SPEED: f32 = 220.0;

fn main() -> Result<(), Box<dyn Error>> {
    let out = std::env::args_os().nth(1).ok_or("usage: game OUT_FOLDER")?;
    play(Path::new(&out))
}

pub fn play(out: &Path) -> Result<(), Box<dyn Error>> {
    let mut host = Host::default();
    host.space = Space::new(100.0, Up::Z, true);
    host.log = Some(Arc::new(|level: LogLevel, line: &str| eprintln!("{level:?}: {line}")));
    let level = bake(&host)?;
    let content = Content::parse_with_stock(&[Source::new("village.toml", CONTENT)])?;
    let mut settings = Settings::lockstep();
    (settings.hour, settings.objects) = (8.0, 16);

    let mut world = World::new(&host, &level, &content, &settings)?;
    fs::create_dir_all(out)?;
    let mut recording = File::create(out.join("game.recording"))?;
    world.start_recording(30);
    let cast = Cast {
        player: world.create(&NewObject::player("player", PLAYER_START))?,
        dog: world.create(&NewObject::new("dog", [800.0, 400.0, 0.0]))?,
        guard: world.create(&NewObject::new("watchman", [2400.0, 400.0, 0.0]))?,
        ringer: world.create(&NewObject::new("ringer", [400.0, 1000.0, 0.0]))?,
    };
    world.set_group(cast.dog, cast.player)?;
    world.hand_to_player(cast.player)?;

    let mut game = Game::new(world, cast)?;
    game.play_half(&mut recording)?;
    require(game.seen.bells == [3.0] && game.seen.bell_done, "the bell was not rung once, with three strokes")?;
    let save = game.world.save(&[]);

    let mut restored = Game::load(World::new(&host, &level, &content, &settings)?, &save, cast)?;
    require(restored.bodies.keys().eq(game.bodies.keys()), "the load did not bring back every body")?;
    restored.seen = Seen { shots: 0, ..game.seen.clone() };
    restored.play_half(&mut io::sink())?;
    restored.seen.check()?;

    // The first world plays to the end too.
    game.play_half(&mut recording)?;
    game.world.stop_recording();
    recording.write_all(game.world.take_recording())?;
    game.seen.check()
}

fn require(holds: bool, otherwise: &str) -> Result<(), Box<dyn Error>> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// The village lies west of the wall, and the guard's yard east of it.
fn bake(host: &Host) -> Result<Level, populace::Error> {
    let base = |x0, y0, x1, y1| [[x0, y0, 0.0], [x1, y0, 0.0], [x1, y1, 0.0], [x0, y1, 0.0]];
    let mut mesh = Mesh::new("village", Vec::new(), Vec::new());
    mesh.add_quad(base(0.0, 0.0, 3600.0, 2800.0));
    mesh.add_block(base(1780.0, 0.0, 1820.0, 2000.0), [0.0, 0.0, 300.0]);
    mesh.add_block(base(2600.0, 1100.0, 2900.0, 1160.0), [0.0, 0.0, 110.0]);

    let mut round = Marker::new("round", MarkerKind::Patrol, "patrol", [2400.0, 400.0, 0.0]);
    round.points = vec![[2400.0, 400.0, 0.0], [3200.0, 400.0, 0.0], [3200.0, 800.0, 0.0], [2400.0, 800.0, 0.0]];
    let station = |label, position| Marker::new(label, MarkerKind::Station, label, position);
    let mut geometry = Geometry::default();
    geometry.meshes = vec![mesh];
    geometry.markers = vec![round, station("well", [300.0, 700.0, 0.0]), station("table", [300.0, 200.0, 0.0])];
    Bake::default().run(host, &geometry, |_| {})?.build(host, |_| {})
}

/// Ids outlast a load.
#[derive(Clone, Copy)]
struct Cast {
    player: ObjectId,
    dog: ObjectId,
    guard: ObjectId,
    ringer: ObjectId,
}

#[derive(Clone, Debug, Default)]
struct Seen {
    patrolled: bool,
    shots: u32,
    needs_met: BTreeSet<String>,
    bells: Vec<f32>,
    bell_done: bool,
    widest_dog_gap: f32,
}

impl Seen {
    fn check(&self) -> Result<(), Box<dyn Error>> {
        let expect = |holds, otherwise| require(holds, &format!("{otherwise}: {self:?}"));
        expect(self.patrolled, "the guard did not patrol")?;
        expect(self.shots > 0, "the guard did not shoot at the intruders")?;
        expect(self.needs_met.contains("draw_water"), "the ringer drew no water")?;
        expect(self.needs_met.contains("breakfast"), "the ringer had no breakfast")?;
        expect(self.bells.len() == 1, "the ringer forgot that the bell was rung")?;
        // Well inside the leash, so that a teleport cannot pass for following.
        expect(self.widest_dog_gap < 1500.0, "the dog fell behind")
    }
}

struct Game {
    world: World,
    cast: Cast,
    bodies: BTreeMap<ObjectId, Pose>,
    /// Each action that ends by itself, with its actor and the seconds that are left of it.
    playing: BTreeMap<CommandId, (ObjectId, f32)>,
    seen: Seen,
}

impl Game {
    /// An empty scene, but for the player's body, which no command spawns.
    fn new(world: World, cast: Cast) -> Result<Self, Box<dyn Error>> {
        let player = world.object(cast.player).ok_or("there is no player")?;
        let bodies = BTreeMap::from([(cast.player, Pose::new(cast.player, player.position, player.facing))]);
        Ok(Self { world, cast, bodies, playing: BTreeMap::new(), seen: Seen::default() })
    }

    fn load(mut world: World, save: &[u8], cast: Cast) -> Result<Self, Box<dyn Error>> {
        let loaded = world.load(save)?;
        require(loaded.exact && loaded.adjustments.is_empty(), "the load was not exact")?;
        let mut game = Self::new(world, cast)?;
        loaded.commands.iter().try_for_each(|command| game.obey(command))?;
        Ok(game)
    }

    fn play_half(&mut self, recording: &mut impl Write) -> Result<(), Box<dyn Error>> {
        for _ in 0..HALF_FRAMES {
            self.frame()?;
            recording.write_all(self.world.take_recording())?;
        }
        Ok(self.world.validate()?)
    }

    fn frame(&mut self) -> Result<(), Box<dyn Error>> {
        let player = self.bodies.get_mut(&self.cast.player).ok_or("the player has no body")?;
        walk_round_the_wall(player);
        let eye = player.position;
        let mut outcomes = Vec::new();
        self.playing.retain(|&command, (_, left)| {
            *left -= FRAME_SECONDS;
            outcomes.extend((*left <= 0.0).then(|| Outcome::new(command, OutcomeKind::Done)));
            *left > 0.0
        });
        let (viewers, poses) = ([Viewer::new(eye)], Vec::from_iter(self.bodies.values().copied()));
        let mut input = Input::new(FRAME_SECONDS);
        (input.viewers, input.poses, input.outcomes) = (&viewers, &poses, &outcomes);

        let commands = self.world.step(&input)?.commands.to_vec();
        commands.iter().try_for_each(|command| self.obey(command))?;
        let output = self.world.output();
        for intent in output.intents {
            if let Some(body) = self.bodies.get_mut(&intent.object) {
                body.position = [0, 1, 2].map(|axis| body.position[axis] + intent.velocity[axis] * FRAME_SECONDS);
                body.facing = intent.facing;
            }
        }
        for event in output.events {
            match (event.kind, self.world.content().text(event.name)) {
                (EventKind::NeedStarted, "patrol") if event.object == self.cast.guard => self.seen.patrolled = true,
                (EventKind::TaskDone, "ring_bell") => self.seen.bell_done = true,
                (EventKind::NeedMet, need) if event.object == self.cast.ringer => {
                    self.seen.needs_met.insert(need.to_owned());
                }
                _ => {}
            }
        }
        let [x, y, _] = self.world.object(self.cast.dog).ok_or("the dog is gone")?.position;
        let (x, y) = (x - eye[0], y - eye[1]);
        self.seen.widest_dog_gap = self.seen.widest_dog_gap.max((x * x + y * y).sqrt());
        Ok(())
    }

    fn obey(&mut self, command: &Command) -> Result<(), Box<dyn Error>> {
        let (object, content) = (command.object, self.world.content());
        match command.kind {
            CommandKind::Spawn | CommandKind::Teleport => {
                self.bodies.insert(object, Pose::new(object, command.position, command.facing));
            }
            CommandKind::Release => {
                self.bodies.remove(&object);
                self.playing.retain(|_, (actor, _)| *actor != object);
            }
            CommandKind::CancelAction => _ = self.playing.remove(&command.id),
            CommandKind::StartAction if !command.loops => {
                let mut seconds = content.stand_in(command.name).unwrap_or(1.0);
                match content.text(command.name) {
                    // The dog is as fair a target as the player.
                    "shoot" if [self.cast.player, self.cast.dog].contains(&command.target) => self.seen.shots += 1,
                    "ring_bell" => {
                        let strokes = content.name("strokes").and_then(|name| command.parameter(name));
                        let strokes = strokes.ok_or("the bell has no strokes")?.number;
                        self.seen.bells.push(strokes);
                        seconds = strokes * STROKE_SECONDS;
                    }
                    _ => {}
                }
                self.playing.insert(command.id, (object, seconds - command.elapsed));
            }
            _ => {}
        }
        Ok(())
    }
}

/// Goes by the pose alone, so that a save needs nothing more of the player.
fn walk_round_the_wall(player: &mut Pose) {
    player.facing = match player.position {
        [_, y, _] if y < 2400.0 => [0.0, 1.0, 0.0],
        [x, _, _] if x < 2700.0 => [1.0, 0.0, 0.0],
        _ => return,
    };
    player.position = [0, 1, 2].map(|axis| player.position[axis] + player.facing[axis] * PLAYER_SPEED * FRAME_SECONDS);
}
