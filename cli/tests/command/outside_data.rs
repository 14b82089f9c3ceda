//! Real inputs with known answers, from the folder that `POPULACE_DATA` names.

use std::collections::BTreeMap;
use std::fs::read_to_string;

use serde_json::Value;

use crate::Folder;

fn data(path: &str) -> String {
    format!("{}/{path}", std::env::var("POPULACE_DATA").expect("POPULACE_DATA names the outside data"))
}

fn check_costs(input: &str, queries: &str, expected: &[Option<f64>]) {
    let answer = Folder::with(&[("queries", queries)]).json(&["route", input, "--queries", "queries"]);
    let costs: Vec<_> = answer["costs"].as_array().unwrap().iter().map(Value::as_f64).collect();
    assert!(costs.len() == expected.len() && costs.len() > 100);
    for (nth, (&cost, &known)) in costs.iter().zip(expected).enumerate() {
        let agrees = cost.zip(known).map_or(cost == known, |(cost, known)| (cost - known).abs() <= 0.01);
        assert!(agrees, "{input}, query {nth}: {cost:?} and not {known:?}");
    }
}

#[test]
#[cfg_attr(not(outside_data), ignore = "needs POPULACE_DATA")]
fn every_grid_query_has_its_known_answer() {
    let files = std::fs::read_dir(data("grids")).unwrap().map(|file| file.unwrap().path().display().to_string());
    let maps: Vec<String> = files.filter(|file| file.ends_with(".map")).collect();
    assert!(!maps.is_empty());
    for map in maps {
        let queries = read_to_string(format!("{map}.scen")).unwrap();
        let rows = queries.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()).filter(|row| row.len() == 9);
        // A length of zero between two different cells means that there is no route.
        let known = |row: Vec<&str>| row[8].parse().ok().filter(|&length| length > 0.0 || row[4..6] == row[6..8]);
        check_costs(&map, &queries, &rows.map(known).collect::<Vec<_>>());
    }
}

#[test]
#[cfg_attr(not(outside_data), ignore = "needs POPULACE_DATA")]
fn every_road_query_has_its_known_answer() {
    let queries = read_to_string(data("roads/bremen_dist.queries")).unwrap();
    let rows = queries.lines().filter(|line| line.starts_with(|first: char| first.is_ascii_digit()));
    let expected: Vec<_> = rows.map(|line| line.split_whitespace().nth(2).unwrap().parse().ok()).collect();
    check_costs(&data("roads/bremen_dist.gr"), &queries, &expected);
}

#[test]
#[cfg_attr(not(outside_data), ignore = "needs POPULACE_DATA")]
fn in_paris_most_objects_move_and_none_is_ever_in_a_building() {
    let (map, folder) = (data("grids/Paris_0_1024.map"), Folder::with(&[]));
    folder.json(&["run", "--level", &map, "--seconds", "600", "--trace", "trace.jsonl", "--trace-every", "20"]);
    let (map, mut tracks) = (read_to_string(map).unwrap(), BTreeMap::<u64, Vec<[f64; 2]>>::new());
    let cells: Vec<&[u8]> = map.lines().skip(4).map(str::as_bytes).collect();
    for line in folder.read("trace.jsonl").lines().filter(|line| line.contains("\"pos\"")) {
        let object: Value = line.parse().unwrap();
        let [x, z] = [0, 2].map(|axis| object["pos"][axis].as_f64().unwrap());
        assert_eq!(cells[z as usize / 4][x as usize / 4], b'.', "{line}");
        tracks.entry(object["id"].as_u64().unwrap()).or_default().push([x, z]);
    }
    let moved = tracks.values().filter(|track| (0..2).any(|axis| (track[0][axis] - track[30][axis]).abs() > 4.0));
    assert!(tracks.len() == 12_001 && moved.count() > 11_000);
}

#[test]
#[cfg_attr(not(outside_data), ignore = "needs POPULACE_DATA")]
fn every_query_on_a_changing_map_has_its_known_answer() {
    let commands = read_to_string(data("changing/dao_arena2.scen")).unwrap();
    let answers =
        commands.lines().filter(|line| line.starts_with('Q')).map(|line| line.split_whitespace().last().unwrap());
    let expected: Vec<_> = answers.map(|answer| answer.parse().ok().filter(|&length| length >= 0.0)).collect();
    check_costs(&data("changing/dao_arena2.patch"), &commands, &expected);
}
