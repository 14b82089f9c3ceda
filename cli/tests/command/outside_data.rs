//! Real inputs with known answers, from the folder that `POPULACE_DATA` names.

use std::collections::BTreeMap;
use std::fs::read_to_string;

use populace::{Host, Level, Travel, World};
use serde_json::Value;

use crate::Folder;

fn data(path: &str) -> String {
    format!(
        "{}/{path}",
        std::env::var("POPULACE_DATA").expect("POPULACE_DATA names the outside data")
    )
}

fn check_costs(input: &str, queries: &str, expected: &[Option<f64>]) {
    let answer =
        Folder::with(&[("queries", queries)]).json(&["route", input, "--queries", "queries"]);
    let costs: Vec<_> = answer["costs"]
        .as_array()
        .unwrap()
        .iter()
        .map(Value::as_f64)
        .collect();
    assert!(costs.len() == expected.len() && costs.len() > 100);
    for (nth, (&cost, &known)) in costs.iter().zip(expected).enumerate() {
        let agrees = cost
            .zip(known)
            .map_or(cost == known, |(cost, known)| (cost - known).abs() <= 0.01);
        assert!(agrees, "{input}, query {nth}: {cost:?} and not {known:?}");
    }
}

#[test]
#[cfg_attr(not(outside_data), ignore = "needs POPULACE_DATA")]
fn every_grid_query_has_its_known_answer() {
    let files = std::fs::read_dir(data("grids"))
        .unwrap()
        .map(|file| file.unwrap().path().display().to_string());
    let maps: Vec<String> = files.filter(|file| file.ends_with(".map")).collect();
    assert!(!maps.is_empty());
    for map in maps {
        let queries = read_to_string(format!("{map}.scen")).unwrap();
        let rows = queries
            .lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>())
            .filter(|row| row.len() == 9);
        // A length of zero between two different cells means that there is no route.
        let known = |row: Vec<&str>| {
            row[8]
                .parse()
                .ok()
                .filter(|&length| length > 0.0 || row[4..6] == row[6..8])
        };
        check_costs(&map, &queries, &rows.map(known).collect::<Vec<_>>());
    }
}

#[test]
#[cfg_attr(not(outside_data), ignore = "needs POPULACE_DATA")]
fn every_road_query_has_its_known_answer() {
    let queries = read_to_string(data("roads/bremen_dist.queries")).unwrap();
    let rows = queries
        .lines()
        .filter(|line| line.starts_with(|first: char| first.is_ascii_digit()));
    let expected: Vec<_> = rows
        .map(|line| line.split_whitespace().nth(2).unwrap().parse().ok())
        .collect();
    check_costs(&data("roads/bremen_dist.gr"), &queries, &expected);
}

#[test]
#[cfg_attr(not(outside_data), ignore = "needs POPULACE_DATA")]
fn in_paris_most_objects_move_and_none_is_ever_in_a_building() {
    let map = data("grids/Paris_0_1024.map");
    let folder = Folder::with(&[]);
    folder.json(&[
        "run",
        "--level",
        &map,
        "--seconds",
        "600",
        "--trace",
        "trace.jsonl",
        "--trace-every",
        "20",
    ]);
    let map = read_to_string(map).unwrap();
    let mut tracks = BTreeMap::<u64, Vec<[f64; 2]>>::new();
    let cells: Vec<&[u8]> = map.lines().skip(4).map(str::as_bytes).collect();
    for line in folder
        .read("trace.jsonl")
        .lines()
        .filter(|line| line.contains("\"pos\""))
    {
        let object: Value = line.parse().unwrap();
        let [x, z] = [0, 2].map(|axis| object["pos"][axis].as_f64().unwrap());
        assert_eq!(cells[z as usize / 4][x as usize / 4], b'.', "{line}");
        tracks
            .entry(object["id"].as_u64().unwrap())
            .or_default()
            .push([x, z]);
    }
    // What spawners make comes and goes.
    tracks.retain(|_, track| track.len() > 30);
    let moved = tracks
        .values()
        .filter(|track| (0..2).any(|axis| (track[0][axis] - track[30][axis]).abs() > 4.0));
    let all = tracks.len();
    let moved = moved.count();
    assert!(all > 12_000 && moved > 11_000, "{moved} of {all}");
}

#[test]
#[cfg_attr(not(outside_data), ignore = "needs POPULACE_DATA")]
fn every_query_on_a_changing_map_has_its_known_answer() {
    let commands = read_to_string(data("changing/dao_arena2.scen")).unwrap();
    let answers = commands
        .lines()
        .filter(|line| line.starts_with('Q'))
        .map(|line| line.split_whitespace().last().unwrap());
    let expected: Vec<_> = answers
        .map(|answer| answer.parse().ok().filter(|&length| length >= 0.0))
        .collect();
    check_costs(&data("changing/dao_arena2.patch"), &commands, &expected);
}

/// The last column of each query in a file.
fn answers(path: &str) -> Vec<String> {
    let text = read_to_string(path).unwrap();
    text.lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_whitespace().nth(6))
        .map(Into::into)
        .collect()
}

#[test]
#[cfg_attr(not(outside_data), ignore = "needs POPULACE_DATA")]
fn every_level_gives_its_known_lines_of_sight_and_paths() {
    for mesh in ["nav_test.obj", "undulating.obj", "dive.glb", "zdm2.glb"] {
        let folder = Folder::with(&[]);
        let [segments, queries] = ["sight", "paths"]
            .map(|ending| data(&format!("levels/{}.{ending}", &mesh[..mesh.len() - 4])));
        folder.json(&["bake", &data(&format!("levels/{mesh}")), "-o", "level"]);
        let known: Value = answers(&segments)
            .iter()
            .map(|answer| answer == "clear")
            .collect();
        assert!(
            folder.json(&["sight", "level", "--segments", &segments])["clear"] == known,
            "{mesh}"
        );

        let found = folder.json(&["route", "level", "--queries", &queries]);
        let known = answers(&queries);
        let pairs = || {
            known
                .iter()
                .enumerate()
                .map(|(nth, known)| (found["costs"][nth].as_f64(), known.parse::<f64>().ok()))
        };
        assert!(
            known.len() > 100
                && pairs()
                    .filter(|(cost, known)| cost.is_some() != known.is_some())
                    .count()
                    * 50
                    <= known.len(),
            "{mesh}"
        );
        let ratios: Vec<_> = pairs()
            .filter_map(|(cost, known)| Some(cost? / known?))
            .collect();
        assert!(
            ratios.iter().filter(|&&ratio| ratio > 1.05).count() * 50 <= ratios.len(),
            "{mesh}: {ratios:?}"
        );

        let level =
            Level::from_bytes(&std::fs::read(folder.0.path().join("level")).unwrap()).unwrap();
        let world = World::for_tools(&Host::default(), &level).unwrap();
        for path in serde_json::from_value::<Vec<Option<Vec<[f32; 3]>>>>(found["paths"].clone())
            .unwrap()
            .into_iter()
            .flatten()
        {
            path.windows(2).for_each(|ends| {
                assert!(keeps_to_mesh(&world, ends[0], ends[1]), "{mesh}: {ends:?}")
            });
        }
    }
}

/// Whether each 10 cm of a line has navmesh under it, at about the height of the last.
fn keeps_to_mesh(world: &World, from: [f32; 3], to: [f32; 3]) -> bool {
    let steps = (0..3)
        .map(|axis| (to[axis] - from[axis]).abs() * 10.0)
        .sum::<f32>()
        .ceil()
        .max(1.0);
    let mut height = from[1];
    let is_held = (0..=steps as u32).all(|step| {
        let [x, z] = [0, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * step as f32 / steps);
        let near = |rise: f32| {
            world
                .nearest_point(&Travel::default(), [x, height + rise, z], 0.05)
                .unwrap()
        };
        [0.0, 0.5, -0.5]
            .into_iter()
            .find_map(near)
            .map(|point| height = point[1])
            .is_some()
    });
    is_held && (height - to[1]).abs() < 1.0
}

#[test]
#[cfg_attr(not(outside_data), ignore = "needs POPULACE_DATA")]
fn guards_take_generated_cover_in_each_level() {
    for (mesh, bounds) in [
        ("zdm2.glb", "-500,-500,500,500"),
        ("dive.glb", "-500,-500,500,500"),
        ("truck_town/town_model.gltf", "-150,-150,150,150"),
    ] {
        let folder = Folder::with(&[]);
        folder.json(&[
            "bake",
            &data(&format!("levels/{mesh}")),
            "-o",
            "level",
            "--bounds",
            bounds,
        ]);
        // How long one fight lasts is much a matter of chance.
        let mut covered = 0;
        let mut met = 0;
        for seed in ["1", "2", "3"] {
            folder.json(&[
                "run",
                "--level",
                "level",
                "--seed",
                seed,
                "--lockstep",
                "--trace",
                "trace.jsonl",
                "--trace-every",
                "5",
            ]);
            let trace = folder.read("trace.jsonl");
            let count = |part: &str| trace.lines().filter(|line| line.contains(part)).count();
            covered += count("in_cover");
            met += count("need_started");
        }
        assert!(
            covered >= 60 && met >= 30,
            "{mesh}: guards were {covered} times in cover, and {met} began to meet a need"
        );
    }
}

#[test]
#[cfg_attr(not(outside_data), ignore = "needs POPULACE_DATA")]
fn every_planning_task_has_valid_steps_at_its_known_cost() {
    let known: BTreeMap<String, Value> =
        serde_json::from_str(&read_to_string(data("plans/optimal_costs.json")).unwrap()).unwrap();
    assert!(known.len() > 20);
    for (path, cost) in known
        .iter()
        .map(|(name, cost)| (data(&format!("plans/{name}")), cost))
    {
        let plan = Folder::with(&[]).json(&["plan", &path]);
        let task: Value = toml::from_str(&read_to_string(&path).unwrap()).unwrap();
        let entries = |table: &Value| table.as_object().cloned().unwrap_or_default();
        let mut state = entries(&task["facts"]);
        state
            .values_mut()
            .filter(|fact| fact.is_object())
            .for_each(|fact| *fact = fact["start"].take());
        let mut total = 0;
        for action in plan["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| &task["actions"][step.as_str().unwrap()])
        {
            assert!(
                entries(&action["requires"])
                    .iter()
                    .all(|(fact, value)| state[fact] == *value),
                "{path}"
            );
            state.extend(entries(&action["effects"]));
            total += action["cost"].as_u64().unwrap();
        }
        let is_met = entries(&task["goal"])
            .iter()
            .all(|(fact, value)| state[fact] == *value);
        assert_eq!(
            (&plan["cost"], is_met.then_some(total)),
            (cost, cost.as_u64()),
            "{path}"
        );
    }
}
