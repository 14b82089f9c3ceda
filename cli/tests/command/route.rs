//! `populace route`, on small files.

use serde_json::json;

use crate::Folder;

const MAP: &str = "type octile\nheight 3\nwidth 5\nmap\n...@.\n.@.@.\n...@.\n";
const ROADS: &str = "c a ring\np sp 4 5\na 1 2 5\na 1 2 4\na 2 3 0\na 3 1 4000000000\na 3 3 1\n";

#[test]
fn a_map_is_routed_in_cells_without_cutting_corners() {
    let queries = "version 1\n0\tmy town.map\t5\t3\t0\t0\t2\t2\t4\n0 0 4 0\n0 0 1 1\n2 1 2 1\n";
    let folder = Folder::with(&[("town.map", MAP), ("queries", queries)]);
    assert_eq!(
        folder.json(&["route", "town.map", "--queries", "queries"]),
        json!({ "costs": [4, null, null, 0] })
    );
    assert_eq!(
        folder
            .call(&["route", "town.map", "--queries", "queries"])
            .1,
        "4\nno route\nno route\n0\n"
    );
}

#[test]
fn any_kind_of_line_end_gives_the_same_answers() {
    for end in ["\r\n", "\r"] {
        let queries = "0 town.map 5 3 0 0 2 2 4\n0 town.map 5 3 0 0 2 1 3\n".replace('\n', end);
        let folder = Folder::with(&[("town.map", &MAP.replace('\n', end)), ("queries", &queries)]);
        assert_eq!(
            folder.json(&["route", "town.map", "--queries", "queries"]),
            json!({ "costs": [4, 3] })
        );
    }
}

#[test]
fn a_graph_keeps_its_own_numbers_directions_and_costs() {
    let queries = "1 3 4\n3 2\n1 4 none\nclose 1 2\n1 3\nopen 1 2\n1 3\n";
    let folder = Folder::with(&[("ring.gr", ROADS), ("queries", queries)]);
    let costs = json!({ "costs": [4, 4_000_000_004u64, null, null, 4] });
    assert_eq!(
        folder.json(&["route", "ring.gr", "--queries", "queries"]),
        costs
    );
}

#[test]
fn a_node_out_of_range_or_a_damaged_file_is_an_error_that_names_the_line() {
    for (name, text, queries, parts) in [
        (
            "a.gr",
            ROADS.into(),
            "1 2\n1 5\n",
            ["queries:2:3", "node 5 is out of range"],
        ),
        (
            "a.gr",
            ROADS.into(),
            "0 1\n",
            ["queries:1:1", "expected 1 to 4"],
        ),
        (
            "a.gr",
            ROADS.into(),
            "1 2\n\n1\n",
            ["queries:3:1", "expected `FROM TO`"],
        ),
        (
            "a.gr",
            ROADS.replace("a 2 3 0", "a 2 3"),
            "",
            ["a.gr:5:1", "FROM TO COST"],
        ),
        (
            "a.gr",
            ROADS.replace("a 2 3 0", "a 2 9 0"),
            "",
            ["a.gr:5:5", "node 9"],
        ),
        (
            "a.gr",
            ROADS.replace("a 2 3 0", "a 2 3 -1"),
            "",
            ["a.gr:5:7", "cost"],
        ),
        (
            "a.gr",
            ROADS.replace("a 3 3 1\n", ""),
            "",
            ["a.gr:2:1", "promises 5 links"],
        ),
        (
            "a.map",
            MAP.into(),
            "0 0 5 0\n",
            ["queries:1:5", "column 5 is out of range"],
        ),
        (
            "a.map",
            MAP.into(),
            "0 b.map 9 9 0 0 1 0 1\n",
            ["queries:1:9", "9 by 9"],
        ),
        (
            "a.map",
            MAP.replace(".@.@.", ".@.@"),
            "",
            ["a.map:6:1", "4 cells"],
        ),
        (
            "a.map",
            MAP.replace("height 3", "height 4"),
            "",
            ["a.map:7:", "gives 4 rows"],
        ),
        ("a.map", String::new(), "", ["a.map:1:1", "header"]),
    ] {
        Folder::with(&[(name, &text), ("queries", queries)])
            .refuses(&["route", name, "--queries", "queries"], &parts);
    }
}

#[test]
fn a_patch_changes_the_map_between_queries() {
    let patches = "type patch\npatches 2\npatch 0\nheight 2\nwidth 1\nmap\n@\n@\npatch 1\nheight 1\nwidth 1\nmap\n.\n";
    let ask = "Q 0 0 0 2 0\n";
    let commands =
        format!("version 2\nheight 2\nwidth 3\ncommands\n{ask}P 0 0 1 0\n{ask}P 0 1 1 1\n{ask}");
    let folder = Folder::with(&[
        ("a.patch", patches),
        ("a.scen", &commands),
        ("b.scen", &commands.replace("0 0 1 0", "0 0 1 1")),
    ]);
    assert_eq!(
        folder.json(&["route", "a.patch", "--queries", "a.scen"]),
        json!({ "costs": [2, null, 4] })
    );
    folder.refuses(
        &["route", "a.patch", "--queries", "b.scen"],
        &["b.scen:6:1", "off the map"],
    );
}
