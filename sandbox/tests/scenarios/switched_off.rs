//! A scenario fails when the behaviour that it shows is switched off.

use populace::Host;
use populace_sandbox::{FRAMES_PER_SECOND, Stage};

use crate::{failures, play, stage_of, text_of};

/// Plays `stage` until the expectation of this `name` has failed, and says whether it has.
fn fails(stage: &Stage, name: &str) -> bool {
    let mut run = play(stage, &Host::default(), 0.0);
    for _ in 0..stage.scenario().seconds() as u32 {
        (0..FRAMES_PER_SECOND).for_each(|_| run.step(&mut ()).unwrap());
        if run
            .verdicts()
            .iter()
            .any(|verdict| verdict.name == name && !verdict.held)
        {
            run.world().validate().unwrap();
            return true;
        }
    }
    false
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
        ("long-walk", "navmesh = \"baked\"", String::new(), "it never leaves the navmesh"),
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
        let stage = stage_of(&text_of(name).replace(old, &new), 1).unwrap();
        assert!(fails(&stage, failure), "{name} with {new} should fail `{failure}`");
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
        let fails = stage_of(&text, 1).map(|stage| fails(&stage, failure));
        (!matches!(fails, Ok(true)))
            .then(|| format!("{name} with {entry} should fail `{failure}`: {fails:?}"))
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
