//! The flaws that `populace check` finds.

use populace_sandbox::Scenario;
use serde_json::{Value, json};

use crate::Folder;

/// Two floors with nothing between them, of which the first is large.
const YARD: &str = "v 0 0 0\nv 0 0 20\nv 20 0 20\nv 20 0 0\nf 1 2 3 4\nv 40 0 0\nv 40 0 10\nv 50 0 10\nv 50 0 0\nf 5 6 7 8\n";
const MARKERS: &str = "marker = [
  { key = 'near_couch', kind = 'station', what = 'couch', at = [3, 0, 3] },
  { key = 'island_couch', kind = 'station', what = 'couch', at = [45, 0, 5] },
  { key = 'well', kind = 'station', what = 'well', at = [47, 0, 7] },
  { key = 'floating_stool', kind = 'station', what = 'stool', at = [10, 6, 10] },
  { key = 'den', kind = 'spawner', what = 'horse', at = [10, 0, 27] },
  { key = 'closet', kind = 'volume', what = 'hard_zone', at = [10, 0, 10], size = [0.3, 2, 0.3] },
]";

#[test]
fn each_kind_of_flaw_is_found_with_a_place_and_a_remedy() {
    let folder = Folder::with(&[
        ("yard.obj", YARD),
        ("markers.txt", MARKERS),
        ("flawed.toml", include_str!("flawed.toml")),
    ]);
    folder.json(&[
        "bake",
        "yard.obj",
        "--markers",
        "markers.txt",
        "-o",
        "yard.level",
    ]);
    let found = || {
        let (status, out, _) = folder.call(&["check", ".", "--json"]);
        assert_eq!(status, 1, "{out}");
        let describe = |problem: &Value| {
            assert!(
                problem["remedy"].is_string()
                    && (problem["line"].is_u64() || problem["position"].is_array()),
                "{problem}"
            );
            format!(
                "{} {} {}",
                problem["kind"], problem["subject"], problem["line"]
            )
            .replace('"', "")
        };
        out.parse::<Value>().unwrap()["problems"]
            .as_array()
            .unwrap()
            .iter()
            .map(describe)
            .collect::<Vec<_>>()
    };
    let all = [
        "dead_branch monk 16",
        "dead_branch monk 13",
        "unreachable_goal prosper 6",
        "unmet_need pray 7",
        "off_navmesh floating_stool null",
        "off_navmesh den null",
        "too_wide horse 10",
        "not_connected island_couch null",
        "few_positions closet null",
        "not_connected well 29",
    ];
    assert_eq!(found(), all);
    folder.append("flawed.toml", "ignore = ['monk', 'prosper']");
    assert_eq!(found(), all[3..]);
}

#[test]
fn the_mistakes_of_a_scenario_are_listed_together() {
    let scenario = r##"seconds = 1
level.rows = "......\n..@@..\n......"
static = [{ key = "sunk", labels = ["couch"], slots = [[8, 4]] }, { key = "shop", labels = ["stall"], slots = [[0, 0]] }]
spawner = [{ key = "den", what = "bear_den", at = [12, 4] }]
object = [{ type = "hunter", at = [0, 8] }]
content = """
items.bow = {}
facts.fed = false
goals.dine.wants.fed = true
actions.hunt = { requires.inventory.bow = ">= 1", effects.fed = true, stand_in = "1 s" }
[types.hunter]
needs = ["shop"]
actions = ["hunt"]
tree.select = [{ plan = "dine" }, { tree = "guard" }, { if = "health < 30", task = "wait", time = "1 s" }]
""""##;
    let found = |scenario: &str| {
        let out: Value = Folder::with(&[("a.toml", scenario)])
            .call(&["check", ".", "--json"])
            .1
            .parse()
            .unwrap();
        let all = out["problems"].as_array().unwrap().iter();
        all.map(|it| format!("{} {}", it["kind"], it["subject"]).replace('"', ""))
            .collect::<Vec<_>>()
    };
    let all = [
        "dead_branch hunter",
        "unreachable_goal dine",
        "unmet_need shop",
        "off_navmesh sunk",
        "off_navmesh den",
    ];
    assert_eq!(found(scenario), all);
    assert!(
        !found(&scenario.replace("needs = [", "inventory.bow = 1\nneeds = ["))
            .contains(&all[1].into())
    );
    let text = Folder::with(&[("a.toml", &scenario.replace(", 4]", ", 0]"))])
        .call(&["explain", "a.toml", "--npc", "hunter", "--at", "1"])
        .1;
    assert!(text.contains("but no stall is 50 to 500 m away"), "{text}");
}

#[test]
fn the_stock_content_the_starter_and_the_small_scenarios_have_none() {
    let names = Scenario::names()
        .filter(|&name| !Scenario::text_of(name).unwrap().contains("generate = true"));
    let files: Vec<_> = names
        .map(|name| (format!("{name}.toml"), Scenario::text_of(name).unwrap()))
        .collect();
    let files: Vec<_> = files
        .iter()
        .map(|(name, text)| (name.as_str(), *text))
        .collect();
    let scenarios = Folder::with(&files);
    let starter = Folder::with(&[]);
    starter.json(&["new", "."]);
    assert_eq!(starter.json(&["test", ".", "--seeds", "10"])["failed"], 0);
    for folder in [Folder::with(&[("empty.toml", "")]), scenarios, starter] {
        assert_eq!(folder.json(&["check", "."]), json!({ "problems": [] }));
    }
}

/// The kind, the subject and the line of each problem in `folder`, with its cause.
fn problems_in(folder: &Folder) -> Vec<(String, String)> {
    let out: Value = folder.call(&["check", ".", "--json"]).1.parse().unwrap();
    let describe = |it: &Value| {
        let head = format!("{} {} {}", it["kind"], it["subject"], it["line"]).replace('"', "");
        (head, it["cause"].as_str().unwrap().to_owned())
    };
    out["problems"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

/// Checks that `folder` has just the `expected` problems, each with some words in its cause.
#[track_caller]
fn assert_problems(folder: &Folder, expected: &[(&str, &str)]) {
    let found = problems_in(folder);
    let fits = |(found, expected): (&(String, String), &(&str, &str))| {
        found.0 == expected.0 && found.1.contains(expected.1)
    };
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(fits),
        "{found:#?}"
    );
}

fn project(text: &str) -> Folder {
    Folder::with(&[("a.toml", text)])
}

#[test]
fn a_timeout_that_is_shorter_than_a_stand_in_is_found() {
    let content = "[actions]
slow = { stand_in = '12 s' }
hasty = { stand_in = '2 s', timeout = '1.5 s' }
wade = { stand_in = '12 s', loops = true }
patient = { stand_in = '12 s', timeout = '13 s' }
dance = { stand_in = '12 s', loops = true }
errand = { stand_in = '60 s', do.task = 'patient', effects.rich = true }
[trees]
twice.sequence = [{ task = 'patient' }, { task = 'patient' }]
rushed = { task = 'patient', timeout = '5 s' }
nested = { tree = 'twice', timeout = '20 s' }
ample = { tree = 'twice', timeout = '25 s' }
either = { random = [{ task = 'patient' }, { task = 'shoot' }], timeout = '5 s' }
[facts]
rich = false
[crossings]
ford.calm.action = 'wade'";
    let expected = [
        (
            "short_timeout hasty 3",
            "2 s, which is longer than its `timeout` of 1.5 s",
        ),
        (
            "short_timeout slow 2",
            "longer than the default `timeout` of 10 s",
        ),
        ("short_timeout wade 4", "12 s"),
        ("short_timeout nested 11", "comes to 24 s"),
        ("short_timeout rushed 10", "comes to 12 s"),
    ];
    assert_problems(&project(content), &expected);
}

#[test]
fn one_file_can_be_checked_without_its_neighbours() {
    let folder = Folder::with(&[
        ("good.toml", "types.walker = {}"),
        ("bad.toml", "types.walker = 3"),
    ]);
    assert_eq!(
        ["good.toml", "bad.toml"].map(|file| folder.call(&["check", file]).0),
        [0, 1]
    );
}

#[test]
fn a_level_is_not_taken_for_content() {
    let (status, _, err) = Folder::with(&[("yard.obj", "v 0 0 0")]).call(&["check", "yard.obj"]);
    assert!(status == 2 && err.contains("level.file"), "{err}");
}

#[test]
fn the_parameter_of_a_task_that_an_action_has_replaced_leads_to_the_new_name() {
    let found = problems_in(&project(
        "actions.wait = {}\ntrees.nap = { task = 'wait', time = '1 s' }",
    ));
    assert!(
        found.len() == 1 && found[0].1.contains("`std_wait`"),
        "{found:?}"
    );
}

#[test]
fn repeats_and_waits_count_toward_a_timeout() {
    let content = "actions.saw.stand_in = '3 s'
trees.thrice = { timeout = '8 s', repeat.task = 'saw', times = 3 }
trees.late = { timeout = '4 s', sequence = [{ task = 'wait', time = '2 s' }, { task = 'saw' }] }
trees.endless = { timeout = '4 s', repeat.task = 'saw' }
trees.nap = { timeout = '4 s', task = 'wait', time = '9 s' }
trees.both = { timeout = '2.5 s', parallel = [{ task = 'wait', time = '1 s' }, { task = 'saw' }] }
trees.any = { timeout = '2.5 s', parallel = [{ task = 'wait', time = '1 s' }, { task = 'saw' }], until = 'any' }
trees.first = { timeout = '2.5 s', parallel = [{ task = 'saw' }, { task = 'wait', time = '1 s' }], until = 'first' }
trees.tight = { timeout = '3 s', task = 'saw' }";
    let expected = [
        ("short_timeout both 6", "comes to 3 s"),
        ("short_timeout first 8", "comes to 3 s"),
        ("short_timeout late 3", "comes to 5 s"),
        ("short_timeout thrice 2", "comes to 9 s"),
        ("short_timeout tight 9", "comes to 3 s"),
    ];
    assert_problems(&project(content), &expected);
}

#[test]
fn a_type_that_is_wider_than_every_navmesh_is_found() {
    let scenario = "seconds = 1
content = '''
types.ogre.radius = 0.9
types.chief.extends = 'ogre'
types.squire.makes = 'golem'
types.golem.radius = 0.5
modifiers.huge.radius = '*4'
variants.big = { types = ['squire'], modifiers = [['huge']] }
types.absent.radius = 2
types.wagon = { radius = 2, profile = 'cart' }
types.statue = { radius = 2, walk_speed = 0, run_speed = 0 }
'''
level.file = 'yard.level'
spawner = [{ key = 'den', what = 'chief', at = [5, 5] }]
object = [{ type = 'squire_huge', at = [9, 9] }, { type = 'wagon', at = [15, 9] }, { type = 'statue', at = [9, 15] }]";
    let folder = Folder::with(&[("yard.obj", YARD), ("a.toml", scenario)]);
    let bake = |radii| {
        folder.json(&[
            "bake",
            "yard.obj",
            "--agent-radius",
            radii,
            "-o",
            "yard.level",
        ])
    };
    let all = [
        (
            "too_wide chief 4",
            "radius of 0.9 m, and the widest navmesh of the level is for 0.3 m",
        ),
        ("too_wide golem 6", "0.5 m"),
        ("too_wide squire_huge 5", "1.2 m"),
    ];
    bake("0.3");
    assert_problems(&folder, &all);
    bake("0.3,0.9");
    assert_problems(&folder, &[("too_wide squire_huge 5", "is for 0.9 m")]);
    bake("0.3,1.2");
    assert_problems(&folder, &[]);
}

/// A scenario with two floors that are apart, a cot on each, and a `monk` on the first.
fn two_floors(content: &str, more: &str) -> String {
    format!(
        "seconds = 1
level.blocks = [{{ from = [0, 0], to = [10, 10] }}, {{ from = [13, 0], to = [23, 10] }}]
static = [{{ key = 'near', labels = ['cot'], slots = [[2, 2]] }}, {{ key = 'far', labels = ['cot'], slots = [[18, 5]] }}]
object = [{{ type = 'monk', at = [5, 5] }}]
content = '''
needs.nap = {{ label = 'cot', lasts = '1 s' }}
{content}
'''
{more}"
    )
}

const MONK: &str = "types.monk.needs = ['nap']";

#[test]
fn a_slot_on_an_island_is_found_whatever_would_use_it() {
    for content in [
        MONK,
        "types.base.needs = ['nap']\ntypes.monk.extends = 'base'",
        "types.monk.tree = { task = 'visit', label = 'cot' }",
        "options.doze = { score = 1, do = { task = 'go_to', label = 'cot' } }\n\
         types.monk = { options = ['doze'], tree.choose = 'all' }",
        "facts.fresh = false\nstatics.cot = {}\ngoals.rest.wants.fresh = true\n\
         actions.doze = { at = 'cot', effects.fresh = true }\ntypes.monk = { actions = ['doze'], tree.plan = 'rest' }",
    ] {
        assert_problems(
            &project(&two_floors(content, "")),
            &[("not_connected far 3", "there is no route from the `monk`")],
        );
    }
    for content in [
        "types.monk = {}",
        "types.monk = { needs = ['nap'], profile = 'bird' }",
        "types.monk.tree = { task = 'go_to', label = 'cot', or_nearest = true }",
    ] {
        assert_problems(&project(&two_floors(content, "")), &[]);
    }
    let second_slot = two_floors(MONK, "").replace("[[18, 5]]", "[[8, 8], [18, 5], [19, 5]]");
    assert_problems(
        &project(&second_slot),
        &[("not_connected far 3", "or 1 more")],
    );
    let resident = two_floors(MONK, "").replace(
        "at = [5, 5] }",
        "at = [5, 5] }, { type = 'monk', at = [20, 8] }",
    );
    assert_problems(&project(&resident), &[]);
}

#[test]
fn a_slot_behind_a_gate_is_judged_by_who_may_pass_and_come_back() {
    let gate =
        |keys: &str| format!("gate = [{{ key = 'way', from = [9, 5], to = [14, 5], {keys} }}]\n");
    let check = |content: &str, more: String, cause: Option<&str>| {
        let expected = cause.map(|cause| ("not_connected far 3", cause));
        assert_problems(&project(&two_floors(content, &more)), expected.as_slice());
    };
    check(MONK, gate("kind = 'jump'"), None);
    check(
        MONK,
        gate("kind = 'jump', one_way = true"),
        Some("but none back"),
    );
    check(
        "types.monk.tree = { task = 'go_to', label = 'cot' }",
        gate("kind = 'jump', one_way = true"),
        None,
    );
    check(
        MONK,
        gate("kind = 'gate'"),
        Some("a gate that it may not pass"),
    );
    check(
        &format!("{MONK}\ntypes.monk.faction = 'garrison'"),
        gate("kind = 'gate'"),
        None,
    );
    check(
        &format!("{MONK}\ntypes.monk.profile = 'animal'"),
        gate("kind = 'climb'"),
        Some("the profile `animal` may not use"),
    );
    let locked = gate("kind = 'gate', state = 'locked'");
    check(MONK, locked.clone(), Some("no route"));
    check(
        MONK,
        locked + "script = [{ at = 1, do.gate = { key = 'way', state = 'open' } }]",
        None,
    );
}

#[test]
fn a_slot_on_links_that_its_users_may_not_use_is_found() {
    let scenario = "seconds = 1
level.field = 200
road = [{ points = [[10, 50], [40, 50]], properties = ['street'] }, { points = [[40, 50], [150, 50]], properties = ['road'] }]
static = [{ key = 'near', labels = ['cot'], slots = [[20, 53]] }, { key = 'far', labels = ['cot'], slots = [[150, 50]] }]
object = [{ type = 'monk', at = [10, 50] }]
content = '''
needs.nap = { label = 'cot', lasts = '1 s' }
profiles.foot.costs = { street = 1 }
types.monk = { needs = ['nap'], profile = 'foot' }
types.trap = { profile = 'cart', seats = 1 }
spawners.carter.members = [{ type = 'monk', rides = 'trap' }]
'''\n";
    assert_problems(
        &project(scenario),
        &[("not_connected far 4", "the profile `foot` may not use")],
    );
    assert_problems(
        &project(&scenario.replace("street = 1", "street = 1, road = 2")),
        &[],
    );
    assert_problems(
        &project(&format!(
            "{scenario}spawner = [{{ key = 'yard', what = 'carter', at = [40, 50] }}]"
        )),
        &[],
    );
}

#[test]
fn a_slot_behind_a_gap_that_is_too_narrow_for_its_users_is_found() {
    let floors = [
        [0.0, 0.0, 10.0, 10.0],
        [10.0, 4.25, 13.0, 5.75],
        [13.0, 0.0, 23.0, 10.0],
    ];
    let quad = |[x, z, u, v]: [f32; 4]| {
        format!("v {x} 0 {z}\nv {x} 0 {v}\nv {u} 0 {v}\nv {u} 0 {z}\nf -4 -3 -2 -1\n")
    };
    for (radius, expected) in [
        (0.3, None),
        (
            1.0,
            Some(("not_connected far 3", "too narrow for a radius of 1 m")),
        ),
    ] {
        let scenario = two_floors(&format!("{MONK}\ntypes.monk.radius = {radius}"), "");
        let blocks = scenario.lines().nth(1).unwrap();
        let scenario = scenario.replace(blocks, "level.file = 'halls.level'");
        let folder = Folder::with(&[
            ("halls.obj", &floors.map(quad).concat()),
            ("a.toml", &scenario),
        ]);
        folder.json(&[
            "bake",
            "halls.obj",
            "--agent-radius",
            "0.3,1",
            "-o",
            "halls.level",
        ]);
        assert_problems(&folder, expected.as_slice());
    }
}
