//! The built-in scenarios.

use std::path::Path;
use std::sync::OnceLock;

use populace::{Budget, Host, Replay, Settings, Simd, Source};
use populace_sandbox::{Error, FRAMES_PER_SECOND, Overrides, Run, Scenario, Stage};

fn stage_of(text: &str, seed: u64) -> Result<Stage, Error> {
    let scenario = Scenario::parse(Source::new("scenario.toml", text), Path::new(""))?;
    Stage::new(
        scenario,
        &Overrides {
            seed: Some(seed),
            ..Overrides::default()
        },
        2,
        |_| {},
    )
}

/// Each built-in scenario, set up once for all tests.
fn stages() -> &'static [(&'static str, Stage)] {
    static STAGES: OnceLock<Vec<(&str, Stage)>> = OnceLock::new();
    STAGES.get_or_init(|| {
        Scenario::names()
            .map(|name| (name, stage_of(text_of(name), 1).unwrap()))
            .collect()
    })
}

fn text_of(name: &str) -> &'static str {
    Scenario::text_of(name).unwrap()
}

fn play<'a>(stage: &'a Stage, host: &Host, seconds: f32) -> Run<'a> {
    let mut run = Run::new(stage, host, Settings::lockstep()).unwrap();
    for frame in 0..seconds as u32 * FRAMES_PER_SECOND {
        run.step(&mut ()).unwrap();
        if frame.is_multiple_of(97) {
            run.world().validate().unwrap();
        }
    }
    run
}

/// The names of the expectations that fail.
fn failures(stage: &Stage) -> Vec<String> {
    let verdicts = play(stage, &Host::default(), stage.scenario().seconds()).verdicts();
    verdicts
        .into_iter()
        .filter(|verdict| !verdict.held)
        .map(|verdict| verdict.name)
        .collect()
}

#[test]
fn every_expectation_of_every_scenario_holds_on_three_seeds() {
    for (name, stage) in stages() {
        let verdicts = play(stage, &Host::default(), stage.scenario().seconds()).verdicts();
        assert!(
            verdicts.iter().all(|verdict| verdict.held),
            "{name}: {verdicts:?}"
        );
        assert_eq!(
            verdicts.len(),
            text_of(name).matches("[[expect]]").count(),
            "{name} leaves one unsettled"
        );
        for seed in [2, 3] {
            assert_eq!(
                failures(&stage_of(text_of(name), seed).unwrap()),
                [""; 0],
                "{name}, seed {seed}"
            );
        }
    }
}

/// `.ci/seeds` runs this.
#[test]
#[ignore = "it takes some minutes"]
fn every_expectation_holds_on_twenty_seeds() {
    let runs = Scenario::names().flat_map(|name| (4..=20).map(move |seed| (name, seed)));
    let runs = runs.map(|(name, seed)| {
        (
            name,
            seed,
            failures(&stage_of(text_of(name), seed).unwrap()),
        )
    });
    assert_eq!(runs.filter(|run| !run.2.is_empty()).collect::<Vec<_>>(), []);
}

#[test]
fn those_about_walking_hold_with_bodies_that_lag_and_turn_slowly() {
    for (name, seed) in ["doorway", "long-walk", "own-engine"]
        .into_iter()
        .flat_map(|name| [1, 2, 3].map(|seed| (name, seed)))
    {
        let text = text_of(name).replace(
            "[level]",
            "bodies = { lag = 0.35, turn_rate = 170, root_motion = true }\n[level]",
        );
        assert_eq!(
            failures(&stage_of(&text, seed).unwrap()),
            [""; 0],
            "{name}, seed {seed}"
        );
    }
}

fn assert_one_hash(name: &str, stage: &Stage, seconds: f32) {
    let hash = |threads, simd| {
        let mut host = Host::with_threads(threads);
        host.simd = simd;
        play(stage, &host, seconds).world().hash()
    };
    let mut plain = Host::with_threads(1);
    plain.simd = Simd::PORTABLE;
    let mut first = play(stage, &plain, seconds - 1.0);
    let earlier = first.world().hash();
    (0..FRAMES_PER_SECOND).for_each(|_| first.step(&mut ()).unwrap());
    let expected = first.world().hash();
    assert_ne!(earlier, expected);
    for (simd, threads) in Simd::available().zip([3, 1, 2]).chain([(Simd::best(), 2)]) {
        assert_eq!(
            hash(threads, simd),
            expected,
            "{name} on {threads} threads with {}",
            simd.name()
        );
    }

    // Each stretch is played by a new world and a new game, from the save of the one before.
    let mut random = fastrand::Rng::with_seed(expected);
    let frames = seconds as u32 * FRAMES_PER_SECOND;
    let stops: Vec<u32> = (0..8).map(|_| random.u32(..frames)).collect();
    let mut run = play(stage, &Host::default(), 0.0);
    for frame in 0..frames {
        if stops.contains(&frame) {
            let (resumed, loaded) = play(stage, &Host::default(), 0.0)
                .load(&run.save())
                .unwrap();
            assert!(
                loaded.exact && resumed.world().hash() == run.world().hash(),
                "{name} at frame {frame}"
            );
            run = resumed;
        }
        run.step(&mut ()).unwrap();
    }
    assert_eq!(
        run.world().hash(),
        expected,
        "{name} with loads at {stops:?}"
    );
    assert_eq!(run.verdicts(), first.verdicts());
}

#[test]
fn in_lockstep_each_scenario_has_one_hash_on_any_threads_and_back_end_and_through_loads() {
    stages()
        .iter()
        .for_each(|(name, stage)| assert_one_hash(name, stage, 60.0));
}

#[test]
fn a_timed_run_of_each_scenario_replays_exactly() {
    for (name, stage) in stages() {
        // Budgets so low that the clock decides what is done in which frame.
        let mut settings = Settings::default();
        [
            settings.meta_budget,
            settings.route_budget,
            settings.query_budget,
        ] = [Budget::Milliseconds(0.01); 3];
        let mut run = Run::new(stage, &Host::with_threads(2), settings).unwrap();
        run.start_recording(7);
        (0..60 * FRAMES_PER_SECOND).for_each(|_| run.step(&mut ()).unwrap());
        let mut replay = Replay::open(run.take_recording().to_vec(), &Host::default()).unwrap();
        while replay.step().unwrap() {}
        assert_eq!(replay.world().hash(), run.world().hash(), "{name}");
    }
}

#[test]
fn a_crowd_that_every_phase_splits_between_jobs_has_one_hash_too() {
    let rows = format!("{}\n", ".".repeat(150)).repeat(150);
    let caps =
        "presence = { real_cap = 3000, bulk_cap = 6000, real_range = 200, spawns_at_once = 500 }";
    let level = format!("content = '{caps}'\n[level]\nrows = '''\n{rows}'''");
    let text = text_of("open-world")
        .replace("pre_roll = 10", "")
        .replace("density = 16", "density = 1000");
    let stage = stage_of(&text.replace("[level]\ngenerate = true", &level), 1).unwrap();
    let stats = play(&stage, &Host::default(), 5.0).world().stats();
    assert!(
        stats.real == 3000 && stats.bulk > 2048 && stats.position_queries > 0,
        "{stats:?}"
    );
    assert_one_hash("the crowd", &stage, 5.0);
}

#[test]
fn a_scenario_fails_when_its_behaviour_is_switched_off() {
    let guard = |keys: &str| {
        format!(
            "content = \"[types.guard]\\nfaction = 'garrison'\\nneeds = ['patrol']\\n{keys}\"\n[level]"
        )
    };
    let query =
        |keys: &str| format!("content = \"[position_queries.firing_cover]\\n{keys}\"\n[level]");
    for (name, old, new, failure) in [
        ("guard-post", "[level]", guard("tree = 'guard'"), "it sees the player within 1 s"),
        ("guard-post", "[level]", guard("sight = {}"), "it shoots again and again"),
        ("guard-post", "[level]", query("reach = 0"), "it is in the best cover within 7 s"),
        (
            "guard-post",
            "[level]",
            query("protects_within = 180\\nprotection_weight = 0"),
            "it is in the best cover within 7 s",
        ),
        ("guard-post", "circuit = true", String::new(), "the guard walks its route"),
        ("village", "needs = [\"eat\"]", String::new(), "it walks round the wall"),
        (
            "village",
            "@@@.....@.....\n........@",
            "@.@.....@.....\n........@".into(),
            "it eats at the nearest table that it can reach",
        ),
        ("full-house", "[[7, 5]]", "[[7, 5], [7, 5]]".into(), "the cot never has two"),
        ("full-house", "\"20 s\"", "\"20 min\"".into(), "beds are handed on"),
        ("cutscene", "do = \"suspend\"", "do = \"resume\"".into(), "it stands still while it is suspended"),
        ("cutscene", "do = \"resume\"", "do = \"suspend\"".into(), "handed back, it eats at the new table"),
        ("cutscene", "keep_real = true", "keep_real = false".into(), "one that is kept real is so at 200 m"),
        (
            "walled-compound",
            "state = \"locked\"",
            "state = \"shut\"".into(),
            "when it is locked, they learn so at once",
        ),
        ("walled-compound", "state = \"shut\"", "state = \"locked\"".into(), "when it is unlocked, they go"),
        ("walled-compound", "kind = \"gate\"", "kind = \"door\"".into(), "one who may not pass learns so at once"),
        ("stampede", "value = 1", "value = 0".into(), "so is every fighter"),
        ("ferry", "kind = \"ferry\"", "kind = \"jump\"".into(), "it rounds the island by boat"),
        ("ferry", "[\"trail\"]", "[\"road\"]".into(), "the cart keeps off the trail"),
        ("new-bridge", "do.add_piece", "do.remove_piece".into(), "it takes the bridge"),
        (
            "doorway",
            "[types.walker]",
            "[types.walker]\ngives_way = false".into(),
            "they do not walk through each other",
        ),
        ("doorway", "navmesh = \"baked\"", String::new(), "none leaves the navmesh"),
        ("long-walk", "navmesh_memory = 14000", String::new(), "tiles make room for others"),
        ("long-walk", "navmesh_memory = 14000", "navmesh_memory = 100".into(), "it never leaves the navmesh"),
        ("own-engine", "navmesh = \"host\"", String::new(), "the first keeps to the game's polygons"),
        (
            "own-engine",
            "[profiles.piloted]",
            "[position_queries.firing_cover]\ntravel_weight = 0\n[profiles.piloted]".into(),
            "the second takes the cover that is nearer on foot",
        ),
        ("dinner", "....@@@@@@@@@@@@", "................".into(), "it plans for the table that is cheaper on foot"),
        ("dinner", "value = 1 }", "value = 0 }".into(), "it eats at the other"),
        ("dinner", "rises = \"100 s\"", String::new(), "it fetches food first"),
        (
            "melee-or-ranged",
            "cost = 3, with",
            "cost = 0.5, with".into(),
            "that one is struck, although there are arrows",
        ),
        ("melee-or-ranged", "\"strike\", \"fetch\"", "\"strike\"".into(), "with a quiver near, one fetches more"),
        (
            "melee-or-ranged",
            "[goals.fight]",
            "[goals.fight]\nswitch_cost = 99".into(),
            "an enemy who jumps in close becomes the target",
        ),
        ("two-rocks", "\"+40\"", "\"+0.1\"".into(), "the second gets a search"),
        ("two-rocks", "\"+40\"", "\"+60\"".into(), "it stays at its post for that"),
        ("two-rocks", "decays = \"60 s\"", String::new(), "noises that are far apart get only glances"),
        ("flip-the-table", "requires.announced = true", String::new(), "it takes five steps in order"),
        ("flip-the-table", "prop = { size = [0.3, 1, 1.8], ahead = 1 }", String::new(), "it fires from there"),
        ("learning", "learns = { weight = 0.2, most = 4 }", String::new(), "then melee grows rare"),
        ("sneak", "\"in_low_cover\", value = 1", "\"in_low_cover\", value = 0".into(), "behind low cover the player passes unseen"),
        ("sneak", "\"fog\", value = 1", "\"fog\", value = 0".into(), "fog shortens the range"),
        ("sneak", "needs = []", "needs = []\n[stimuli]\nvault = { alertness = 50, cap = 'combat' }".into(), "nine vaults start no combat"),
        ("last-known-position", "needs = []", "needs = []\nsight.memory = '1 s'".into(), "they shoot at the spot where the player was"),
        ("last-known-position", "needs = []", "needs = []\n[tokens]\nflanker = 0".into(), "they flank it"),
        ("last-known-position", "needs = []", "needs = []\nalert.searches = '5 min'".into(), "they stand down"),
        ("rooftop", "needs = []", "needs = []\n[position_queries]\nfirst_cover = { must_aim = false, range_weight = 0, travel_weight = 0, longest_walk = 99 }".into(), "it never sets out for the ramp"),
        ("gangway", "[facts]", "[position_queries]\nfirst_cover = { clearance = 0, otherwise = 'open_firing' }\n[facts]".into(), "nobody runs past the player"),
        ("gangway", "[facts]", "alert.deaths_within = 0\n[facts]".into(), "after two deaths they keep off the ramp"),
        ("room-search", ", script = \"search\"", String::new(), "one looks behind the second"),
        ("adjoining-rooms", "\"hard_zone\"", "\"search_area\"".into(), "it does not empty"),
        ("adjoining-rooms", "needs = []", "needs = []\nalert.earshot = 0".into(), "the second is told"),
        ("cutscene", "value = 20", "value = 60".into(), "with one it does"),
        ("passer-by", "[types.walker]", "[presence]\nbulk_cap = 0\n[types.walker]".into(), "it turns bulk at 250 m"),
        ("fort-day", "[[5, 6], [5, 16], [5, 26]]", "[[5, 6], [5, 16], [5, 26], [5, 36]]".into(), "at least four are awake, watched"),
        ("hippo", "needs = [\"graze\", ", "needs = [".into(), "a guard takes it as a target"),
        ("escort", ", waits_for = \"player\"", String::new(), "the follower keeps near the player"),
        ("escort", "[spawners]", "[trees.guard]\ntask = 'routine'\n[spawners]".into(), "both get off to fight"),
        ("bounty-hunter", "seats = 1", "seats = 1\n[needs.track]\nbehaviour = 'stand'".into(), "that is on the other road"),
        ("bounty-hunter", "do.scout = 6", "do.scout = 0".into(), "the camera finds it and its horse where the map said"),
        ("market", "[schedules]", "[density]\ncap = 99\n[schedules]".into(), "no cell has more than 16 of them"),
        ("market", "kind = \"house\"", "kind = \"search_area\"".into(), "the house is full, and no more"),
        ("market", "[needs]", "merchant.needs = ['sell']\n[needs]".into(), "the merchants are there all the same"),
        ("caravan", "[types]", "groups.cap = 1\n[types]".into(), "four follow the eldest"),
        ("caravan", "level = 4", "health = 50".into(), "the next in level leads at once"),
        ("looted-camp", "outpost = {", "den.returns.after = '1 min'\noutpost = {".into(), "the dead stay dead"),
        ("pyramid", "[profiles.piloted]", "[presence]\nretrace = false\n[profiles.piloted]".into(), "it is never in a wall"),
        ("server", "real_cap = 500", "real_cap = 250".into(), "every other player has real NPCs all along"),
        ("funeral", "[options]", "[moods.funeral]\noptions = ['cheer']\n[options]".into(), "nobody cheers at the funeral"),
        ("funeral", "[options]", "[moods.funeral]\nneeds = ['shop']\n[options]".into(), "nobody shops there"),
        ("open-world", "[level]", "content = 'tokens.combat = 5'\n[level]".into(), "40 guards are in combat at once"),
    ] {
        let failures = failures(&stage_of(&text_of(name).replace(old, &new), 1).unwrap());
        assert!(failures.iter().any(|other| other == failure), "{name} with {new}: {failures:?}");
    }
}

#[test]
fn so_does_one_about_the_stock_combatants() {
    let never = "select = [{ if = 'false', task = 'routine' }]";
    let rows = [
        (
            "archetypes",
            "trees.rush",
            never,
            "it stays at arm's length",
        ),
        (
            "archetypes",
            "types.sniper",
            "extends = 'combatant'\nwith.weapon = 'snipe'",
            "it holds a long range",
        ),
        (
            "archetypes",
            "trees.suppress",
            never,
            "it stands in the open",
        ),
        (
            "archetypes",
            "trees.plod",
            never,
            "the tank never takes cover",
        ),
        (
            "archetypes",
            "subjects.commander",
            "if = 'false'",
            "those whom it leads push closer than an assault does",
        ),
        (
            "archetypes",
            "subjects.patient",
            "if = 'false'",
            "the medic runs over and heals it",
        ),
        (
            "rolling-mine",
            "subjects.buddy",
            "if = 'false'",
            "the dumb one runs to an ally",
        ),
        ("rolling-mine", "modifiers.elite", "", "the elite one rolls"),
        (
            "rolling-mine",
            "trees.grenade",
            never,
            "and the player is hurt",
        ),
        (
            "tiers",
            "modifiers.legion",
            "faction = 'legion'",
            "legion does better than mercenary",
        ),
        (
            "scissor-lift",
            "trees.siege",
            "parameters = { weapon = '', magazine = 0, reload = '' }\ntask = 'approach'\nrange = 30",
            "nobody walks straight at it",
        ),
        (
            "scissor-lift",
            "tokens.thrower",
            "count = 0",
            "they lob grenades",
        ),
        (
            "four-way-fight",
            "tokens.combat",
            "count = 0",
            "the raiders fight on when the players hide",
        ),
        (
            "four-way-fight",
            "types.civilian",
            "extends = 'villager'",
            "some hide",
        ),
        (
            "dead-body",
            "roles.investigator",
            "count = 2\npriority = 2",
            "only one ever leads",
        ),
        (
            "dead-body",
            "stimuli.body",
            "radius = 30\nalertness = 60",
            "not all at once",
        ),
        ("ordered-grenade", "trees.grenade", never, "and is not hurt"),
        (
            "defend-the-prop",
            "objectives.interact",
            "needs = 'place'\nworker_if = 'true'",
            "the worker stops while it is shot at",
        ),
        (
            "defend-the-prop",
            "objectives.interact",
            "needs = 'place'\nworker_if = 'unthreatened'",
            "and turn on the one who shoots the worker",
        ),
        (
            "defend-the-prop",
            "objectives.interact",
            "needs = 'place'\nworker_if = 'unthreatened'",
            "the others take cover between it and the players",
        ),
        (
            "getaway",
            "subjects.vehicle",
            "if = 'false'",
            "and fight on",
        ),
    ];
    assert_each_fails(&rows);
}

/// Checks that an expectation of each scenario fails when an entry of the stock has other keys.
fn assert_each_fails(rows: &[(&str, &str, &str, &str)]) {
    let unharmed = rows.iter().filter_map(|&(name, entry, keys, failure)| {
        let text = text_of(name).replacen("\n'''\n", &format!("\n[{entry}]\n{keys}\n'''\n"), 1);
        let failures = stage_of(&text, 1).map(|stage| failures(&stage));
        let fails = failures
            .as_ref()
            .is_ok_and(|all| all.iter().any(|other| other == failure));
        (!fails).then(|| format!("{name} with {entry} should fail `{failure}`: {failures:?}"))
    });
    assert_eq!(unharmed.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn and_one_about_companions_or_creatures() {
    let never = "if = 'false'\nscore = 1\ndo.task = 'routine'";
    let rows = [
        (
            "archer",
            "options.caltrops",
            "targets = 'target'\nrange = 20\nscore = 22\npreferred.score = 0\ncost.stamina = 30",
            "preferred, they are frequent",
        ),
        ("tether", "options.give_up", never, "it goes home"),
        (
            "tether",
            "options.go_home",
            never,
            "thrown out beside the player, it goes home before all else",
        ),
        (
            "ground-fire",
            "volumes.fire",
            "",
            "within 2.5 s, and none goes back in",
        ),
        (
            "bear-at-camp",
            "volumes.campfire",
            "hazard = true\nlabels = ['beast']",
            "it cannot see them there",
        ),
        ("bear-at-camp", "volumes.campfire", "", "it never enters"),
        (
            "wolves-and-prey",
            "options.circle_target",
            never,
            "the wolves keep to a ring",
        ),
        (
            "wolves-and-prey",
            "options.run_away",
            "score = 8\nif = 'target.known'\ndo = { task = 'flee', distance = 12 }",
            "by way of a gap",
        ),
        (
            "cliff-jump",
            "types.companion",
            "tree = 'abilities'\noptions = ['keep_close']\nparty.leash = 999",
            "when it sprints, they are moved up again",
        ),
        (
            "strangers-fighting",
            "types.elk",
            "extends = 'creature'\nfaction = 'prey'",
            "neither makes it a fight",
        ),
        (
            "shield-wall",
            "options.block",
            "if = 'telegraph.seconds < 0.1'\nscore = 55\ninterrupts = true",
            "the rest hit it",
        ),
        (
            "party-orders",
            "orders.hold_position",
            "standing = true",
            "it returns after a knock-back",
        ),
        (
            "party-orders",
            "orders.defend_ally",
            "standing = true",
            "and not the nearer one",
        ),
        (
            "party-orders",
            "orders.attack_target",
            "standing = true\nkills = true",
            "the mage keeps to the enemy that it is given",
        ),
    ];
    assert_each_fails(&rows);
    let hasty = text_of("dragon").replace("climb = 4", "climb = 200");
    assert!(failures(&stage_of(&hasty, 1).unwrap()).contains(&"a short way is walked".into()));
}

#[test]
fn the_dragons_explanation_has_each_of_its_58_options_with_its_score() {
    let run = play(
        &stages()
            .iter()
            .find(|(name, _)| *name == "dragon")
            .unwrap()
            .1,
        &Host::default(),
        20.0,
    );
    let world = run.world();
    let dragon = run.world().content().name("dragon");
    let notes = world
        .notes(
            world
                .objects()
                .find(|&it| world.object(it).map(|it| it.type_name) == dragon)
                .unwrap(),
        )
        .unwrap();
    let options = notes
        .iter()
        .filter(|note| note.topic == populace::Topic::Option);
    assert_eq!(
        options
            .clone()
            .map(|note| note.name)
            .collect::<std::collections::BTreeSet<_>>()
            .len(),
        58
    );
    assert!(options.clone().all(|note| note.value > 0.0));
    assert!(options.clone().any(|note| note.verdict == populace::Verdict::Gated && note.text.contains("by flying")));
}

#[test]
fn a_path_can_go_from_cover_to_cover() {
    let text = include_str!("hops.toml");
    assert_eq!(failures(&stage_of(text, 1).unwrap()), [""; 0]);
    assert_eq!(
        failures(&stage_of(&text.replace("hops = true", "hops = false"), 1).unwrap()),
        ["by way of the first"]
    );
}

#[test]
fn a_body_goes_round_hazards_on_open_ground() {
    assert_eq!(
        failures(&stage_of(include_str!("fires.toml"), 1).unwrap()),
        [""; 0]
    );
}

#[test]
fn a_wanderer_whose_time_runs_out_in_a_full_house_walks_on_through_it() {
    assert_eq!(failures(&stage_of(text_of("market"), 6).unwrap()), [""; 0]);
}

#[test]
fn what_is_behind_a_fence_is_investigated_from_the_fence() {
    assert_eq!(
        failures(
            &stage_of(
                &text_of("sneak").replace("[31.5, 1, 23.5]", "[33, 1, 23.5]"),
                1
            )
            .unwrap()
        ),
        [""; 0]
    );
}

#[test]
fn searchers_see_every_position_and_none_sets_out_for_one_that_was_seen() {
    let stage = &stages()
        .iter()
        .find(|(name, _)| *name == "room-search")
        .unwrap()
        .1;
    let mut run = play(stage, &Host::default(), 1.0);
    let point = glam::Vec3::from;
    let all = run
        .world()
        .positions([15.0, 0.0, 10.0], 30.0)
        .unwrap()
        .into_iter()
        .filter(|position| !position.player_only);
    let inside = all
        .map(|position| point(position.position))
        .filter(|place| place.x < 30.0 && place.y < 1.0);
    // Each with the frames for which it has been in someone's view.
    let mut positions: Vec<_> = inside.map(|place| (place, 0)).collect();
    let mut goals: Vec<_> = Vec::new();
    for _ in 0..49 * FRAMES_PER_SECOND {
        run.step(&mut ()).unwrap();
        let world = run.world();
        let mut in_view = vec![false; positions.len()];
        for intent in world
            .output()
            .intents
            .iter()
            .filter(|intent| intent.alert == populace::AlertLevel::Searching)
        {
            let body = world.object(intent.object).unwrap();
            let goal = point(intent.stop_position);
            let eye = point(body.position) + glam::Vec3::Y * 1.6;
            let lines: Vec<_> = positions
                .iter()
                .map(|(place, _)| [eye.into(), (*place + glam::Vec3::Y * 0.8).into()])
                .collect();
            for ((seen, clear), [_, to]) in in_view
                .iter_mut()
                .zip(world.test_lines(populace::LineKind::Sight, &lines).unwrap())
                .zip(lines)
            {
                *seen |= clear
                    && (eye.distance(point(to)) <= 5.0
                        || (point(to) - eye).angle_between(point(body.facing))
                            <= 90_f32.to_radians());
            }
            let sets_out = body.moving && world.content().text(body.doing) == "search";
            if let Some(nth) = positions
                .iter()
                .position(|(place, _)| sets_out && place.distance(goal) < 0.05)
            {
                goals.extend(
                    (!goals
                        .iter()
                        .any(|&(who, old, _)| (who, old) == (intent.object, nth)))
                    .then_some((intent.object, nth, positions[nth].1)),
                );
            }
        }
        positions
            .iter_mut()
            .zip(in_view)
            .for_each(|(position, seen)| position.1 += u32::from(seen));
    }
    assert!(
        positions.len() > 200 && goals.len() > 12,
        "{} positions, {} goals",
        positions.len(),
        goals.len()
    );
    assert_eq!(
        positions
            .iter()
            .filter(|position| position.1 == 0)
            .collect::<Vec<_>>(),
        [&(glam::Vec3::ZERO, 0); 0]
    );
    // The test's view is a little wider than a searcher's, and a searcher looks five times a second.
    assert_eq!(
        goals
            .iter()
            .filter(|goal| goal.2 > 2 * FRAMES_PER_SECOND)
            .count(),
        0,
        "{goals:?}"
    );
}

#[test]
fn a_fault_in_a_scenario_names_its_line() {
    for (name, old, new, cause) in [
        ("guard-post", "at = [21, 15]", "at = [49, 3]", "in a wall"),
        (
            "guard-post",
            "type = \"guard\"",
            "type = \"gaurd\"",
            "did you mean `guard`",
        ),
        (
            "guard-post",
            "radius = 0.5",
            "radios = 0.5",
            "unknown field `radios`",
        ),
        (
            "guard-post",
            "doing = \"shoot\"",
            "doing = \"shout\"",
            "`shout`",
        ),
        (
            "guard-post",
            "if = \"target.visible\"",
            "if = \"visible\"",
            "unknown fact",
        ),
        (
            "cutscene",
            "do.teleport = [50, 6]",
            "do.telport = [50, 6]",
            "unknown variant `telport`",
        ),
        (
            "cutscene",
            "who = \"extra\"",
            "who = \"nobody\"",
            "no [[object]] has this name",
        ),
        (
            "village",
            "needs = [\"eat\"]",
            "needs = [\"dine\"]",
            "unknown need `dine`",
        ),
        ("village", "@.@.....@.....", "@.@.....@....", "13 cells"),
    ] {
        let text = text_of(name).replace(old, new);
        let line = text_of(name).lines().position(|line| line == old).unwrap() + 1;
        let error = stage_of(&text, 1)
            .and_then(|stage| Run::new(&stage, &Host::default(), Settings::default()).map(drop))
            .unwrap_err();
        let error = error.to_string();
        assert!(
            error.starts_with(&format!("scenario.toml:{line}:")) && error.contains(cause),
            "{error}"
        );
    }
}
