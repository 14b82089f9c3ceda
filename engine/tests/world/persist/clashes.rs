//! A game that declares a name which Populace has added since the first release.

use std::collections::{BTreeMap, BTreeSet};

use populace::internal::{ContentFile, FIRST_NAMES, Glossary};
use populace::*;

use crate::game::*;
use crate::shapes::*;

const RELEASED: &str = include_str!("../../../../releases/0.1/names.txt");
/// What the game's own facts and parameters are, and the health of its own types.
const OWN: f32 = 7.0;

/// The table and the name of everything that this release has, with its line in the list of a release.
fn all_names() -> Vec<(String, String, String)> {
    let glossary = Glossary::default();
    let forms = glossary
        .families
        .iter()
        .flat_map(|family| family[0].split(", "));
    let facts = glossary
        .facts
        .iter()
        .map(|fact| fact.0)
        .chain(forms)
        .map(|name| ("facts", "fact", name));
    let subjects = glossary
        .subjects
        .iter()
        .map(|subject| ("subjects", "subject", subject[0]));
    let tasks = glossary
        .tasks
        .iter()
        .map(|task| ("actions", "task", task[0]));
    let built_in = facts.chain(subjects).chain(tasks);
    let mut all: Vec<_> = built_in
        .map(|(table, kind, name)| (table.into(), name.into(), format!("{kind} {name}")))
        .collect();
    for source in Content::stock_sources() {
        for (table, entries) in toml::from_str::<toml::Table>(source.text()).unwrap() {
            for (name, _) in entries.as_table().into_iter().flatten() {
                all.push((table.clone(), name.clone(), format!("stock {table}.{name}")));
            }
        }
    }
    all
}

/// An entry of a table, as a game of the first release could write it. That release had no other tables.
fn own_entry(table: &str) -> Option<&'static str> {
    Some(match table {
        "facts" => "7",
        "motives" => "{ default = 7 }",
        "types" => "{ health = 7 }",
        "tokens" => "0",
        "trees" => "{ task = 'mine' }",
        "actions" => "{ stand_in = '0.02 s' }",
        "stimuli" => "{ parameters.amount = 7 }",
        "options" => "{ score = 1, do.task = 'mine' }",
        "goals" => "{ wants.mine = true }",
        "needs" => "{ behaviour = 'stand', lasts = '1 s' }",
        "schedules" => "[{ from = 0, needs = ['mine'] }]",
        "profiles" => "{ costs.mine = 1 }",
        "crossings" => "{ calm.action = 'mine' }",
        "spawners" => "{ members = [{ type = 'mine' }] }",
        "variants" => "{ types = [], modifiers = [] }",
        "barks" | "factions" | "interiors" | "items" | "labels" | "modifiers" | "moods"
        | "objectives" | "orders" | "position_queries" | "roles" | "statics" | "subjects"
        | "volumes" => "{}",
        _ => return None,
    })
}

/// Another table that shares its names with `table`, or else that one.
fn neighbour(table: &str) -> &str {
    let pairs = [
        ["facts", "motives"],
        ["stimuli", "subjects"],
        ["volumes", "interiors"],
    ];
    let other = pairs
        .iter()
        .find_map(|pair| Some(pair[1 - pair.iter().position(|it| *it == table)?]));
    other.unwrap_or(if table == "spawners" { "types" } else { table })
}

/// The keys of nodes that the parameter of an action may be called after.
fn free_keys(first_names: &str) -> Vec<String> {
    let schema = schemars::schema_for!(ContentFile);
    let is_free = |key: &&String| first_names.lines().all(|line| line != format!("key {key}"));
    schema.as_value()["$defs"]["node"]["properties"]
        .as_object()
        .unwrap()
        .keys()
        .filter(is_free)
        .cloned()
        .collect()
}

/// The entries by which a game takes each name that is not in the list `released`, in its own table or in another.
fn taken_names(released: &str, is_in_other_table: bool) -> BTreeSet<(String, String)> {
    let mut taken = BTreeSet::new();
    let all = all_names();
    for (table, name, _) in all
        .iter()
        .filter(|(.., line)| released.lines().all(|other| other != line))
    {
        let table = if is_in_other_table {
            neighbour(table)
        } else {
            table
        };
        let Some(placeholder) = name
            .split('.')
            .find(|part| part.contains(char::is_uppercase))
        else {
            taken.extend(own_entry(table).map(|_| (table.to_owned(), name.clone())));
            continue;
        };
        // A new form is taken for each entry of the stock content.
        let stem = placeholder.to_lowercase().trim_end_matches("us").to_owned();
        let entries = all
            .iter()
            .filter(|(other, _, line)| other.starts_with(&stem) && line.starts_with("stock"));
        taken.extend(
            entries.map(|(_, entry, _)| (table.to_owned(), name.replace(placeholder, entry))),
        );
    }
    // One entry of the game must not give a fact that another declares.
    let whole: BTreeSet<_> = taken.iter().map(|(_, name)| name.clone()).collect();
    taken.retain(|(_, name)| {
        name.split_once('.')
            .is_none_or(|(start, end)| !whole.contains(start) && !whole.contains(end))
    });
    taken
}

/// A game with those entries. Its type `mine` runs each of its trees and actions, and one action for each of the `keys`.
fn own_content(taken: &BTreeSet<(String, String)>, keys: &[String]) -> String {
    let mut text = String::from(
        "facts.mine = false\nactions.mine = { stand_in = '0.02 s', effects.mine = true }\n\
         needs.mine = { behaviour = 'stand', lasts = '1 s' }\n",
    );
    let mut steps = Vec::new();
    for (table, name) in taken {
        text += &format!("{table}.'{name}' = {}\n", own_entry(table).unwrap());
        match table.as_str() {
            "trees" => steps.push(format!("{{ tree = '{name}' }}")),
            "actions" => steps.push(format!("{{ task = '{name}' }}")),
            _ => {}
        }
    }
    for key in keys {
        text += &format!("actions.mine_{key} = {{ stand_in = '0.02 s', parameters.{key} = 1 }}\n");
        steps.push(format!("{{ task = 'mine_{key}', {key} = 7 }}"));
    }
    text + &format!(
        "types.mine = {{ think_frames = 1, tree.sequence = [{}] }}\n",
        steps.join(", ")
    )
}

fn game_in(level: &Level, content: &Content) -> Game {
    let mut game = Game::in_level(&Host::default(), level, "", &Settings::lockstep());
    game.world = World::new(&Host::default(), level, content, &Settings::lockstep()).unwrap();
    game.content = content.clone();
    game.plays = true;
    game
}

fn field() -> Level {
    let walls = [low_wall(8.0, 0.0), low_wall(8.0, 8.0), low_wall(24.0, 4.0)];
    let mut level = baked(&geometry(
        [floor([-10.0, -20.0], [40.0, 20.0], 0.0)]
            .into_iter()
            .chain(walls),
    ));
    level.add_static(
        NewStatic::new("inn")
            .label("table")
            .slot([0.0, 0.0, -10.0], [1.0, 0.0, 0.0]),
    );
    level.build(&Host::default(), |_| {}).unwrap()
}

/// What happens when one of each stock type meets a player, with the names that the stock content has by itself.
fn stock_story(level: &Level, content: &Content) -> Vec<String> {
    let mut game = game_in(level, content);
    let stock_name = |name: &str| {
        let spare = format!("std_{name}");
        if content.type_named(&spare).is_ok() {
            spare
        } else {
            name.to_owned()
        }
    };
    let types = all_names()
        .into_iter()
        .filter(|(table, name, _)| table == "types" && name != "player");
    for ((_, name, _), nth) in types.zip(0_u16..) {
        game.place(
            &stock_name(&name),
            f32::from(nth / 8) * 3.0 - 6.0,
            f32::from(nth % 8) * 3.0 - 10.0,
        );
    }
    game.world
        .create(&NewObject::player(&stock_name("player"), [20.0, 0.0, 0.0]))
        .unwrap();
    game.play(6.0);
    let text = |name| content.text(name).replace("std_", "");
    let events = game.events.iter().map(|it| {
        format!(
            "{} {:?} {} {}",
            it.object,
            it.kind,
            text(it.name),
            text(it.cause)
        )
    });
    events
        .chain(
            game.bodies
                .values()
                .map(|body| format!("{:?}", body.position)),
        )
        .collect()
}

fn check_own_meaning(
    level: &Level,
    content: &Content,
    taken: &BTreeSet<(String, String)>,
    keys: &[String],
) {
    let mut game = game_in(level, content);
    let npc = game.create("mine", 0.0);
    game.play(0.1 * (taken.len() + keys.len()).min(250) as f32 + 0.5);
    let mut played = Vec::new();
    for (table, name) in taken {
        match table.as_str() {
            "facts" | "motives" => assert_eq!(game.get(npc, name), OWN, "{name}"),
            "stimuli" => {
                assert_eq!(
                    content.stimulus_parameter(game.name(name), game.name("amount")),
                    Some(0),
                    "{name}"
                )
            }
            "types" => assert_eq!(content.spawner_size(name).unwrap(), 1, "{name}"),
            "trees" => played.push("mine".to_owned()),
            "actions" => played.push(name.clone()),
            _ => {}
        }
    }
    played.extend(keys.iter().map(|key| format!("mine_{key}")));
    let starts: Vec<_> = game
        .commands
        .iter()
        .filter(|command| command.kind == CommandKind::StartAction)
        .collect();
    assert_eq!(
        Vec::from_iter(
            starts
                .iter()
                .take(played.len())
                .map(|start| content.text(start.name))
        ),
        played
    );
    for key in keys {
        let parameter = game.starts(&format!("mine_{key}"))[0].parameters[0];
        assert_eq!(
            (content.text(parameter.name), parameter.number),
            (key.as_str(), OWN)
        );
    }
}

/// Has a game take each name that is not in the list `released`, where Populace holds `first_names` to be the old ones.
fn check_taking_all(released: &str, first_names: &str) {
    let level = &field();
    let expected = stock_story(level, &Content::stock());
    assert!(expected.len() > 300);
    let keys = free_keys(first_names);
    for is_in_other_table in [false, true] {
        let taken = taken_names(released, is_in_other_table);
        let sources = [
            Content::stock_sources(),
            vec![Source::new("game", own_content(&taken, &keys))],
        ]
        .concat();
        let content = Content::parse_as_of(first_names, &sources).unwrap();
        check_own_meaning(level, &content, &taken, &keys);
        let story = stock_story(level, &content);
        assert_eq!(
            story
                .iter()
                .zip(&expected)
                .find(|(told, expected)| told != expected),
            None
        );
        assert_eq!(story.len(), expected.len());
    }
}

/// The same, as if the first release had had none of the names whose lines `is_new` picks.
fn check_as_if_new(is_new: impl Fn(&str) -> bool) {
    let old = |list: &str| {
        list.lines()
            .filter(|line| !is_new(line))
            .collect::<Vec<_>>()
            .join("\n")
    };
    check_taking_all(&old(RELEASED), &old(FIRST_NAMES));
}

#[test]
fn content_of_the_first_release_may_declare_each_later_name_as_something_else() {
    let listed: BTreeSet<_> = FIRST_NAMES.lines().collect();
    let is_unlisted_kind = |line: &&str| {
        ["key ", "need ", "choice "]
            .iter()
            .any(|kind| line.starts_with(kind))
    };
    let kept = RELEASED
        .lines()
        .filter(|line| line.starts_with("stock ") || line.contains(char::is_uppercase));
    assert!(
        listed
            .iter()
            .copied()
            .filter(|line| !is_unlisted_kind(line))
            .eq(BTreeSet::from_iter(kept))
    );
    check_taking_all(RELEASED, FIRST_NAMES);
}

#[test]
fn a_game_could_take_the_name_of_every_stock_entry() {
    check_as_if_new(|line| line.starts_with("stock "));
}

#[test]
fn a_game_can_take_the_name_of_every_built_in_fact_and_task() {
    check_as_if_new(|line| {
        line.starts_with("task ") || line.starts_with("fact ") && !line.contains(char::is_uppercase)
    });
}

#[test]
fn a_game_can_take_the_name_of_every_subject() {
    // A subject comes with the facts that begin with its name.
    let subjects: Vec<_> = FIRST_NAMES
        .lines()
        .filter_map(|line| line.strip_prefix("subject "))
        .collect();
    let is_fact_of = |line: &str, subject: &str| {
        line.starts_with(&format!("fact {subject}.")) && !line.contains("FACT")
    };
    check_as_if_new(|line| {
        line.starts_with("subject ") || subjects.iter().any(|subject| is_fact_of(line, subject))
    });
}

#[test]
fn a_game_could_take_the_facts_of_a_new_suffix() {
    check_as_if_new(|line| {
        [
            "fact STIMULUS.bearing",
            "fact STIMULUS.seconds",
            "fact SUBJECT.health_share",
        ]
        .contains(&line)
    });
}

/// What a later release might add to the stock content.
const LATER_STOCK: &str = r#"
stock = true
facts.wet = true
stimuli.horn = { radius = 50, parameters.pitch = 3 }
stimuli.vault = { parameters.height = 2 }
actions.cuff = { stand_in = "0.1 s" }
actions.salute = { stand_in = "0.1 s" }
actions.rinse = { stand_in = "0.1 s", at = "table", effects.wet = false }
statics.table = {}
goals.dry = { wants.wet = false }
options.salute = { score = 5, if = "not wet", cooldown = "1 min" }
trees.arrest = { parameters = { with_what = "cuff" }, if = "horn.sensed and horn.pitch > 2 and vault.height < 1000 or horn.sensed", task = "$with_what" }
types.cop = { options = ["salute"], actions = ["rinse"], tree.select = [{ tree = "arrest" }, { plan = "dry" }, { choose = "all" }] }
modifiers.senior = { health = 300 }
variants.police = { types = ["cop"], modifiers = [["senior"]] }
spawners.squad = { members = [{ type = "cop_senior", count = 2 }] }
"#;

fn with_later_stock(own: &str) -> Game {
    let mut game = Game::new(&format!("{LATER_STOCK}{NEXT_FILE}{own}"));
    game.plays = true;
    game
}

/// The actions that an NPC of a type plays by itself, and then when it hears a stimulus.
fn actions_of(game: &mut Game, type_name: &str, stimulus: &str) -> Vec<String> {
    let npc = game.create(type_name, 8.0);
    game.play(5.0);
    game.afflict(npc, stimulus, ObjectId::NULL);
    game.play(0.1);
    let starts = game
        .commands
        .iter()
        .filter(|it| it.kind == CommandKind::StartAction && it.object == npc);
    starts
        .map(|start| game.content.text(start.name).to_owned())
        .collect()
}

#[test]
fn later_stock_content_has_plain_names_until_a_game_takes_them() {
    assert_eq!(
        actions_of(&mut with_later_stock(""), "cop", "horn"),
        ["rinse", "salute", "cuff"]
    );

    let own = "motives.wet.default = 7\nsubjects.horn = {}\ntrees.arrest.task = 'salute'\nactions.salute = {}\n\
        actions.cuff = {}\nstatics.table.within = 1\nfacts.'vault.height' = 7\nfacts.std_wet = 8\ntypes.squad = {}";
    let mut game = with_later_stock(own);
    assert_eq!(
        actions_of(&mut game, "cop", "std_horn"),
        ["rinse", "std_salute", "std_cuff"]
    );
    let cop = game.create("cop", 500.0);
    let facts = ["wet", "std_wet", "std_std_wet", "vault.height"].map(|fact| game.get(cop, fact));
    assert_eq!(facts, [7.0, 8.0, 1.0, 7.0]);
    assert_eq!(
        ["squad", "std_squad"].map(|what| game.content.spawner_size(what).unwrap()),
        [1, 2]
    );
}

#[test]
fn a_variant_keeps_its_meaning_for_each_side() {
    let health = |own: &str, type_name: &str| {
        let mut game = with_later_stock(own);
        let npc = game.create(type_name, 0.0);
        game.get(npc, "health")
    };
    let own = "types.cop_senior.health = 7";
    assert_eq!(
        [health(own, "cop_senior"), health(own, "std_cop_senior")],
        [7.0, 300.0]
    );
    assert_eq!(health("types.cop.health = 7", "std_cop_senior"), 300.0);
    assert_eq!(
        health("modifiers.senior.health = 7", "cop_std_senior"),
        300.0
    );
    let own = format!(
        "stock = true\ntypes.guard_night.health = 300{NEXT_FILE}\
         modifiers.night.health = 7\nvariants.mine = {{ types = ['guard'], modifiers = [['night']] }}"
    );
    assert_eq!(
        [health(&own, "guard_night"), health(&own, "std_guard_night")],
        [7.0, 300.0]
    );
}

#[test]
fn a_file_that_is_part_of_the_stock_replaces_later_entries_and_any_file_replaces_the_first_ones() {
    let mut game =
        with_later_stock("stock = true\ntrees.arrest = { if = 'horn.sensed', task = 'shoot' }");
    assert_eq!(
        actions_of(&mut game, "cop", "horn"),
        ["rinse", "salute", "shoot"]
    );
    let mut game = with_later_stock("trees.guard = { if = 'horn.sensed', task = 'cuff' }");
    assert_eq!(actions_of(&mut game, "guard", "horn"), ["cuff"]);
}

#[test]
fn a_games_facts_keep_their_values_when_a_release_adds_their_names() {
    let own = "facts.wet = 7\ntypes.cop.health = 7";
    let mut before = Game::new(own);
    let npc = before.create("cop", 0.0);
    before.play(0.1);
    before.set(npc, "wet", 9.0);
    let mut loaded = with_later_stock(own);
    loaded.world.load(&before.world.save(&[])).unwrap();
    before
        .reload(&format!("{LATER_STOCK}{NEXT_FILE}{own}"))
        .unwrap();
    for game in [before, loaded] {
        assert_eq!(
            ["wet", "std_wet", "health"].map(|fact| game.get(npc, fact)),
            [9.0, 1.0, 7.0]
        );
        assert_eq!(game.object(npc).type_name, game.name("cop"));
    }
}

#[test]
fn the_parameter_of_a_games_action_comes_before_a_later_key_but_not_in_the_stock_content() {
    let first_names = FIRST_NAMES.replace("key cooldown\n", "");
    let stock = "stock = true\ntypes.cop.tree = { task = 'shoot', cooldown = '1 min' }";
    let own = "actions.shoot = { stand_in = '0.1 s', parameters.cooldown = 1 }\n\
        types.mine.tree = { task = 'shoot', cooldown = 7 }";
    let sources = [
        Content::stock_sources(),
        vec![Source::new("later", stock), Source::new("own", own)],
    ]
    .concat();
    let mut game = game_in(
        &field(),
        &Content::parse_as_of(&first_names, &sources).unwrap(),
    );
    let npcs = [game.create("cop", 0.0), game.create("mine", 3.0)];
    game.play(2.0);
    let mut cooldowns = BTreeMap::<_, Vec<_>>::new();
    game.starts("shoot").iter().for_each(|it| {
        cooldowns
            .entry(it.object)
            .or_default()
            .push(it.parameters[0].number)
    });
    assert_eq!(cooldowns[&npcs[0]], [1.0]);
    assert_eq!(cooldowns[&npcs[1]][..3], [OWN; 3]);
}

#[test]
fn an_edited_copy_of_the_stock_content_keeps_a_name_that_is_built_in_later() {
    let first_names = FIRST_NAMES
        .replace("task hover\n", "")
        .replace("fact driven\n", "");
    let copy = "stock = true\nactions.hover = {}\nfacts.driven = 7\ntypes.cop.tree = { if = 'driven > 3', task = 'hover' }";
    let sources = [
        Source::new("copy", copy),
        Source::new("own", "facts.driven = 1"),
    ];
    let mut game = game_in(
        &field(),
        &Content::parse_as_of(&first_names, &sources).unwrap(),
    );
    let cop = game.create("cop", 0.0);
    game.play(0.2);
    assert_eq!(
        (game.starts("hover").len(), game.get(cop, "driven")),
        (1, 1.0)
    );
}
