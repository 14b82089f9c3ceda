//! The detector finds each kind of anomaly. Where Populace has no such fault, the content or the game is made to have it.

use populace::{
    Errand, EventKind, Host, Input, NewObject, ObjectId, Pose, Prop, Settings, Viewer, Volume,
    World,
};
use populace_sandbox::{AnomalyKind, Detector};

use crate::{parse, play, stage_of};

const STEP: f32 = 0.05;
const START: [f32; 3] = [5.0, 0.0, 5.0];
const GOAL: [f32; 3] = [15.0, 0.0, 5.0];

/// A yard with a block and a wall in it, and an island beside it.
const YARD: &str = "level.blocks = [
  { from = [0, 0], to = [30, 30] }, { from = [10, 0, 15], to = [12, 3, 25] }, { from = [36, 0], to = [44, 10] },
  { from = [20, 0, 15], to = [20.6, 3, 25] },
]";

/// A game that puts the bodies of its walkers wherever it likes.
struct Puppeteer {
    world: World,
    walkers: Vec<ObjectId>,
    detector: Detector,
    time: f32,
}

impl Puppeteer {
    fn new(count: usize, keys: &str) -> Self {
        let stage = stage_of(
            parse(&format!(
                "seconds = 1\ncontent = 'types.walker = {{ {keys} }}'\n{YARD}"
            )),
            1,
        );
        let mut world = World::new(
            &Host::default(),
            &stage.level,
            &stage.content,
            &Settings::lockstep(),
        )
        .unwrap();
        let walkers = (0..count)
            .map(|_| world.create(&NewObject::new("walker", START)).unwrap())
            .collect();
        Self {
            world,
            walkers,
            detector: Detector::default(),
            time: 0.0,
        }
    }

    fn sent(mut self) -> Self {
        self.world
            .send(self.walkers[0], &Errand::new(GOAL))
            .unwrap();
        self
    }

    fn step(&mut self, position: [f32; 3]) {
        let bodies = self
            .world
            .output()
            .intents
            .iter()
            .map(|intent| intent.object);
        let poses: Vec<_> = bodies
            .map(|object| Pose::new(object, position, [1.0, 0.0, 0.0]))
            .collect();
        let viewers = [Viewer::new(START)];
        let mut input = Input::new(STEP);
        input.viewers = &viewers;
        input.poses = &poses;
        self.world.step(&input).unwrap();
        self.time += STEP;
    }

    /// What is found while the bodies are at `position`, which depends on the time.
    fn kinds(mut self, seconds: f32, position: impl Fn(f32) -> [f32; 3]) -> Vec<AnomalyKind> {
        while self.time < seconds {
            self.step(position(self.time));
            self.detector.take_frame(&self.world, self.time);
        }
        self.detector
            .anomalies()
            .iter()
            .map(|anomaly| anomaly.kind)
            .collect()
    }
}

fn kinds_in(scenario: &str) -> Vec<AnomalyKind> {
    let stage = stage_of(parse(&format!("seconds = 90\n{YARD}\n{scenario}")), 1);
    let mut kinds: Vec<_> = play(&stage)
        .anomalies()
        .unwrap()
        .iter()
        .map(|anomaly| anomaly.kind)
        .collect();
    kinds.dedup();
    kinds
}

#[test]
fn a_body_that_walks_to_its_goal_and_stands_there_has_none() {
    assert_eq!(
        Puppeteer::new(1, "")
            .sent()
            .kinds(90.0, |time| [(5.0 + 1.4 * time).min(15.0), 0.0, 5.0]),
        []
    );
}

#[test]
fn one_that_is_stuck_against_a_bystander_is_held_up() {
    let kinds = Puppeteer::new(2, "patience = \"5 min\"")
        .sent()
        .kinds(20.0, |_| START);
    assert!(
        kinds.contains(&AnomalyKind::HeldUp) && !kinds.contains(&AnomalyKind::Stuck),
        "{kinds:?}"
    );
}

#[test]
fn an_action_that_always_times_out_is_restarting_and_a_loop_is_not() {
    let kinds_with = |loops: bool| {
        kinds_in(&format!(
            "content = '''
actions.saw = {{ stand_in = '4 s', loops = {loops} }}
actions.hum.stand_in = '1 s'
types.worker.tree = {{ sequence = [{{ task = 'hum' }}, {{ task = 'saw' }}], timeout = '3 s' }}
'''
object = [{{ type = 'worker', at = [5, 5] }}]
player = [{{ type = 'player', at = [1, 1] }}]"
        ))
    };
    assert_eq!(kinds_with(false), [AnomalyKind::Restarting]);
    assert_eq!(kinds_with(true), []);
}

#[test]
fn one_that_never_leaves_the_spot_is_stuck_and_its_errand_is_endless() {
    let kinds = Puppeteer::new(1, "patience = \"5 min\"")
        .sent()
        .kinds(60.0, |_| START);
    assert_eq!(kinds, [AnomalyKind::Stuck, AnomalyKind::EndlessErrand]);
}

#[test]
fn one_that_ends_its_errand_with_a_free_way_has_given_up() {
    assert_eq!(
        Puppeteer::new(1, "").sent().kinds(30.0, |_| START),
        [AnomalyKind::GaveUp]
    );
}

#[test]
fn one_that_goes_to_and_fro_on_its_way_is_pacing() {
    let kinds = Puppeteer::new(1, "patience = \"5 min\"")
        .sent()
        .kinds(25.0, |time| [7.0 + 2.0 * libm::sinf(time), 0.0, 5.0]);
    assert_eq!(kinds, [AnomalyKind::Pacing]);
}

#[test]
fn an_arrival_is_judged_by_where_the_body_is() {
    let mut game = Puppeteer::new(1, "").sent();
    while !game
        .world
        .output()
        .events
        .iter()
        .any(|event| event.kind == EventKind::Arrived)
    {
        assert!(game.time < 20.0);
        game.step([(5.0 + 1.4 * game.time).min(15.0), 0.0, 5.0]);
    }
    game.world
        .teleport(game.walkers[0], START, [1.0, 0.0, 0.0])
        .unwrap();
    game.detector.take_frame(&game.world, game.time);
    let [anomaly] = game.detector.anomalies() else {
        panic!("{:?}", game.detector.anomalies())
    };
    assert_eq!(
        (anomaly.kind, anomaly.object, anomaly.position),
        (AnomalyKind::FalseArrival, game.walkers[0], START)
    );
    assert_eq!(anomaly.time, game.time);
}

#[test]
fn so_is_standing_in_a_body_or_a_wall_or_off_the_floor() {
    assert_eq!(
        Puppeteer::new(2, "").kinds(5.0, |_| START),
        [AnomalyKind::InBody]
    );
    assert_eq!(
        Puppeteer::new(1, "").kinds(5.0, |_| [20.3, 0.0, 20.0]),
        [AnomalyKind::InWall]
    );
    let into_hollow_block = |time: f32| [(8.0 + time).min(11.0), 0.0, 20.0];
    assert_eq!(
        Puppeteer::new(1, "").kinds(5.0, into_hollow_block),
        [AnomalyKind::InWall]
    );
    for position in [[5.0, 1.5, 5.0], [5.0, -1.5, 5.0], [32.0, 0.0, 20.0]] {
        assert_eq!(
            Puppeteer::new(1, "").kinds(5.0, |_| position),
            [AnomalyKind::OffFloor],
            "{position:?}"
        );
    }
}

#[test]
fn and_in_a_prop_or_a_hazard() {
    let mut game = Puppeteer::new(1, "");
    game.world.add_prop(&Prop::new(START, [3.0; 3])).unwrap();
    assert_eq!(game.kinds(10.0, |_| START), [AnomalyKind::InProp]);

    let mut game = Puppeteer::new(1, "");
    let fire = game.world.content().name("fire").unwrap();
    game.world
        .add_volume(&Volume::new(fire, START, [3.0; 3]), None)
        .unwrap();
    assert_eq!(game.kinds(10.0, |_| START), [AnomalyKind::InHazard]);
}

#[test]
fn a_tree_that_keeps_making_for_an_island_is_restarting() {
    let scenario = r#"
content = 'types.chaser = { faction = "predators", sight = {}, tree = { task = "approach", subject = "target", range = 1 } }'
object = [{ type = "chaser", at = [28, 5], facing = [1, 0] }]
player = [{ type = "player", at = [38, 5] }]"#;
    assert_eq!(kinds_in(scenario), [AnomalyKind::Restarting]);
}

#[test]
fn so_is_one_whose_action_the_game_always_fails() {
    let scenario = r#"
content = '''
actions.saw.stand_in = "0.5 s"
types.joiner.tree.task = "saw"
'''
rule = [{ action = "saw", fails = true }]
object = [{ type = "joiner", at = [5, 5] }]
player = [{ type = "player", at = [1, 1] }]"#;
    assert_eq!(kinds_in(scenario), [AnomalyKind::Restarting]);
}

#[test]
fn a_tree_that_only_waits_neglects_its_orders_its_needs_and_its_attackers() {
    let scenario = |keys: &str, rest: &str| {
        let tree = r#"tree = { if = "order != use", task = "wait", time = "5 s" }"#;
        let player = r#"player = [{ name = "player", type = "player", at = [15, 5] }]"#;
        let object = r#"object = [{ type = "dummy", at = [5, 5], facing = [1, 0] }]"#;
        kinds_in(&format!(
            "content = 'types.dummy = {{ {keys}, {tree} }}'\n{player}\n{object}\n{rest}"
        ))
    };
    let order =
        r#"script = [{ at = 1, who = "dummy", do.order = { kind = "move", to = [10, 5] } }]"#;
    assert_eq!(scenario("size = 1.8", order), [AnomalyKind::EndlessOrder]);
    let table = r#"static = [{ key = "inn", labels = ["table"], slots = [[20, 5]] }]"#;
    assert_eq!(scenario(r#"needs = ["eat"]"#, table), [AnomalyKind::Idle]);
    let shots = r#"script = [{ at = 1, every = 4, who = "dummy", do.shoot = { source = "player", damage = 0.1 } }]"#;
    let fighter = r#"faction = "predators", sight = {}"#;
    assert_eq!(scenario(fighter, shots), [AnomalyKind::Passive]);
    assert_eq!(
        scenario(fighter, &format!("{shots}\ncheck.allow = ['passive.real']")),
        []
    );
    assert_eq!(
        scenario(fighter, &format!("{shots}\ncheck.allow = ['passive.bulk']")),
        [AnomalyKind::Passive]
    );
}
