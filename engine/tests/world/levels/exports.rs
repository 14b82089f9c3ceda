//! Files as Blender, packers and people really write them.

use std::path::Path;
use std::sync::{Arc, Mutex};

use base64::Engine;
use populace::*;
use serde_json::{Value, json};

use crate::levels::import::{areas, assert_refused, glb, read};
use crate::shapes::*;

/// The square metres to walk on in an empty floor of 20 by 20 m.
const EMPTY_FLOOR: f32 = 369.0;

fn file(name: &str) -> Result<Geometry, Error> {
    Import::default().read(
        &Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/world/files")
            .join(name),
    )
}

fn walkable(geometry: &Geometry) -> f32 {
    let area = |corners: &[[f32; 3]]| {
        let sides = corners.iter().zip(corners.iter().cycle().skip(1));
        sides
            .map(|(a, b)| a[0] * b[2] - a[2] * b[0])
            .sum::<f32>()
            .abs()
            / 2.0
    };
    survey(&baked(geometry))
        .polygons([0.0; 3], 1000.0)
        .unwrap()
        .iter()
        .map(|polygon| area(&polygon.corners))
        .sum()
}

fn statics(geometry: &Geometry) -> usize {
    baked(geometry)
        .build(&Host::default(), |_| {})
        .unwrap()
        .statics()
}

/// The kind and the label of each marker.
fn kinds(geometry: &Geometry) -> Vec<String> {
    geometry
        .markers
        .iter()
        .map(|it| format!("{} {}", it.kind.name(), it.what).trim().to_owned())
        .collect()
}

fn keys(geometry: &Geometry) -> Vec<&str> {
    geometry
        .markers
        .iter()
        .map(|marker| marker.key.as_str())
        .collect()
}

/// What a bake writes to the log.
fn warnings(geometry: &Geometry) -> String {
    let lines = Arc::new(Mutex::new(String::new()));
    let heard = Arc::clone(&lines);
    let mut host = Host::default();
    host.log = Some(Arc::new(move |_, line: &str| {
        heard.lock().unwrap().push_str(line)
    }));
    Bake::default().run(&host, geometry, |_| {}).unwrap();
    lines.lock().unwrap().clone()
}

/// Objects with these names, each a triangle beside the last, under `o` or `g` lines as Blender writes them.
fn obj(statement: &str, names: &[&str]) -> Geometry {
    let object = |(x, name)| {
        format!("{statement} {name}\nv {x}0 0 0\nv {x}0 1 2\nv {x}1 1 0\ns 0\nf -3 -2 -1\n")
    };
    read(
        "a.obj",
        names.iter().enumerate().map(object).collect::<String>(),
    )
    .unwrap()
}

/// A glTF whose accessors are these lists of floats, each with its type.
fn gltf(mut json: Value, accessors: &[(&str, &[f32])]) -> Result<Geometry, Error> {
    for key in ["buffers", "bufferViews", "accessors"] {
        json[key] = json!([]);
    }
    for (number, (shape, floats)) in accessors.iter().enumerate() {
        let data = base64::prelude::BASE64_STANDARD.encode(bytemuck::cast_slice(floats));
        let length = 4 * floats.len();
        let count = floats.len()
            / [("VEC3", 3), ("VEC4", 4), ("MAT4", 16)]
                .iter()
                .find(|it| it.0 == *shape)
                .map_or(1, |it| it.1);
        let mut add = |key: &str, item| json[key].as_array_mut().unwrap().push(item);
        add(
            "buffers",
            json!({ "byteLength": length, "uri": format!("data:;base64,{data}") }),
        );
        add(
            "bufferViews",
            json!({ "buffer": number, "byteLength": length }),
        );
        add(
            "accessors",
            json!({ "bufferView": number, "componentType": 5126, "count": count, "type": shape }),
        );
    }
    json.as_object_mut()
        .unwrap()
        .entry("asset")
        .or_insert(json!({ "version": "2.0" }));
    read("a.gltf", json.to_string())
}

#[test]
fn a_round_and_a_jump_follow_the_edges_of_their_lines() {
    let round = file("patrol-line-subdivided.glb")
        .unwrap()
        .markers
        .remove(0)
        .points;
    let expected = [[-8, 8], [0, 8], [8, 8], [8, 0], [8, -8], [0, -8], [-8, -8]]
        .map(|[x, z]| [x as f32, 0.0, z as f32]);
    assert_eq!(round, expected);
    for name in ["jump-line-subdivided.glb", "jump-line-subdivided.obj"] {
        let jump = file(name).unwrap().markers.remove(0);
        assert_eq!(
            (jump.position, jump.points),
            ([2.0, 3.0, 0.0], vec![[6.0, 0.0, 0.0]])
        );
    }
    assert_refused(
        file("patrol-line-without-edges.glb"),
        &["Round", "export loose edges"],
    );
    assert_refused(
        read("a.glb", glb(json!([{ "name": "pop_jump" }]))),
        &["export loose edges"],
    );
}

#[test]
fn a_line_is_followed_however_its_vertices_and_edges_are_shuffled() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let count = random.usize(3..9);
        let is_closed = random.bool();
        let is_welded = random.bool();
        let mut stored: Vec<usize> = (0..count).collect();
        random.shuffle(&mut stored);
        let mut edges: Vec<_> = (0..count - usize::from(!is_closed))
            .map(|from| [from, (from + 1) % count])
            .collect();
        random.shuffle(&mut edges);
        let vertex = |&x: &usize| format!("v {x} 0 0\n");
        let mut text = format!(
            "o pop_patrol\n{}",
            stored.iter().map(vertex).collect::<String>()
        );
        for mut edge in edges {
            random.shuffle(&mut edge);
            let [from, to] =
                edge.map(|end| stored.iter().position(|&other| other == end).unwrap() + 1);
            let apart = format!("{}l -2 -1\n", edge.iter().map(vertex).collect::<String>());
            text += &if is_welded {
                format!("l {from} {to}\n")
            } else {
                apart
            };
        }
        let points = read("a.obj", &text).unwrap().markers.remove(0).points;
        let is_edge = |pair: &[[f32; 3]]| {
            let step = (pair[0][0] - pair[1][0]).abs() as usize;
            step == 1 || (is_closed && step == count - 1)
        };
        assert!(
            points.len() == count && points.windows(2).all(is_edge),
            "{text}{points:?}"
        );
    }
}

#[test]
fn a_line_that_is_not_one_line_is_refused() {
    let vertices = "v 0 0 0\nv 1 0 0\nv 2 0 0\nv 1 0 5\n";
    assert_refused(
        read("a.obj", format!("{vertices}o pop_patrol\nl 1 2 3\nl 2 4")),
        &["a.obj:5", "forks at [1.00"],
    );
    assert_refused(
        read("a.obj", format!("{vertices}o pop_patrol\nl 1 2\nl 3 4")),
        &["a.obj:5", "in pieces"],
    );
    assert_refused(
        read("a.obj", format!("{vertices}o pop_jump\nl 1 2 4 1")),
        &["a.obj:5", "loop"],
    );
}

#[test]
fn a_mesh_that_a_packer_moved_to_a_child_is_its_parents() {
    let geometry = file("marker-mesh-in-child.glb").unwrap();
    assert_near(
        distance(geometry.markers[0].size, [8.0, 2.0, 8.0]),
        0.0,
        0.01,
    );
    assert_near(walkable(&geometry), 365.0, 1.0);
    assert!(
        geometry
            .meshes
            .iter()
            .map(|mesh| &mesh.name)
            .eq(["Floor", "Cot pop_bed"])
    );
    assert!(geometry.meshes[1].surface.unwalkable && geometry.warnings.is_empty());

    let upright = json!({ "mesh": 0, "matrix": [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] });
    let nodes = json!([
        { "name": "pop_door", "children": [1] }, { "name": "Leaf", "children": [2] }, upright,
        { "name": "Camp pop_spawner_wolf", "children": [4] }, { "name": "Camp pop_spawner_wolf_Material_0", "mesh": 0 },
    ]);
    let geometry = read("a.glb", glb(nodes)).unwrap();
    assert!(kinds(&geometry) == ["door", "spawner wolf"] && geometry.meshes.is_empty());
    assert_eq!(geometry.markers[0].size, [0.0, 2.0, 2.0]);

    let line = json!({
        "nodes": [{ "name": "pop_jump", "children": [1] }, { "mesh": 0, "scale": [2, 2, 2] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 3 }] }],
    });
    assert_eq!(
        gltf(line, &[("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0])])
            .unwrap()
            .markers[0]
            .points,
        [[2.0, 0.0, 0.0]]
    );

    let props = json!([{ "name": "pop_volume", "children": [1] }, { "name": "Crate", "mesh": 0 }]);
    assert!(
        read("a.glb", glb(props)).unwrap().warnings[0].contains("`pop_volume`: it has no mesh")
    );
}

#[test]
fn instances_with_one_name_each_get_a_key() {
    for name in ["same-name-three-beds.glb", "same-name-three-beds.obj"] {
        assert_eq!(statics(&file(name).unwrap()), 3);
    }
    assert_eq!(
        keys(&obj("g", &["Cot_pop_bed_Cube"; 3])),
        ["Cot_pop_bed", "Cot_pop_bed#1", "Cot_pop_bed#2"]
    );
    assert_eq!(
        keys(&obj("g", &["pop_door"; 2])),
        ["pop_door", "pop_door#1"]
    );
    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 1 } } });
    let beds = json!({ "name": "pop_bed", "extensions": instancing });
    assert_eq!(
        keys(&read("a.glb", glb(json!([beds, beds]))).unwrap()),
        ["pop_bed", "pop_bed#1", "pop_bed#2", "pop_bed#3"]
    );

    let bed = |name| json!({ "name": name, "extras": { "pop": "bed", "pop_key": "guid" } });
    let copied = read(
        "a.glb",
        glb(json!([{ "mesh": 0, "scale": [5, 1, 5] }, bed("Cot"), bed("Bunk")])),
    )
    .unwrap();
    assert_refused(
        baked(&copied).build(&Host::default(), |_| {}),
        &["guid", "same key"],
    );
}

#[test]
fn a_group_that_is_opened_again_is_one_object() {
    assert_eq!(statics(&file("group-opened-twice.obj").unwrap()), 1);
    let low = "v 0 0 0\nv 0 0 2\nv 1 1 0\nusemtl wood\nf -3 -2 -1\n";
    let high = "v 0 1 0\nv 0 1 2\nv 1 3 0\nusemtl cloth\nf -3 -2 -1\n";
    for text in [
        format!("g pop_volume_mud\n{low}g other\ng pop_volume_mud\n{high}"),
        format!("o pop_volume_mud\n{low}o pop_volume_mud\n{high}"),
        format!("g pop_volume_mud_wood\n{low}g pop_volume_mud_cloth\n{high}"),
        format!("g pop_volume_mud\no pop_volume_mud\n{low}g top\n{high}"),
    ] {
        let geometry = read("a.obj", &text).unwrap();
        assert!(
            kinds(&geometry) == ["volume mud"] && geometry.markers[0].size[1] == 3.0,
            "{text}"
        );
    }
}

#[test]
fn the_hints_of_godot_are_no_part_of_a_mark() {
    assert!(
        file("suffix-col-wall.glb").unwrap().meshes[1]
            .surface
            .unwalkable
    );
    assert_eq!(statics(&file("suffix-col-bed.glb").unwrap()), 1);
    for hint in [
        "-col",
        "-convcol.001",
        "-colonly",
        "-convcolonly2",
        "$occ",
        "_col",
        "-COL",
        "-rigid",
        "-col-noimp",
        "_LOD0",
    ] {
        assert_eq!(
            kinds(&obj("o", &[&format!("Forge pop_station_forge{hint}")])),
            ["station forge"],
            "{hint}"
        );
    }
    let names = [
        "pop_bed-vehicle",
        "pop_station_potters-wheel",
        "pop_station_iron-column",
    ];
    assert_eq!(
        kinds(&obj("o", &names)),
        [
            "station bed",
            "station potters-wheel",
            "station iron-column"
        ]
    );
}

#[test]
fn collision_meshes_and_levels_of_detail_belong_to_their_object() {
    assert_eq!(statics(&file("prefix-ucx-bed.glb").unwrap()), 1);
    for (names, markers) in [
        (
            &[
                "UBX_pop_station_forge_00",
                "USP_pop_station_forge_01",
                "pop_station_forge",
            ][..],
            1,
        ),
        (&["UCX_pop_station_forge_00", "UCX_pop_station_forge_01"], 1),
        (
            &["UCX_pop_station_forge_00", "UCX_pop_station_forge_00.001"],
            2,
        ),
        (
            &[
                "pop_station_forge",
                "UCP_pop_station_forge",
                "pop_station_forge.001",
                "UCP_pop_station_forge.001",
            ],
            2,
        ),
        (&["pop_station_forge", "pop_station_forge-colonly"], 1),
        (&["pop_station_forge_LOD0", "pop_station_forge_LOD1"], 1),
    ] {
        let geometry = obj("o", names);
        assert_eq!(
            kinds(&geometry),
            vec!["station forge"; markers],
            "{names:?}"
        );
        assert!(
            geometry.meshes.len() == names.len()
                && geometry.meshes.iter().all(|mesh| mesh.surface.unwalkable)
        );
    }
    let nodes = json!([
        { "name": "Door", "extras": { "pop": "door" } }, { "name": "UCX_Door_00", "mesh": 0 },
        { "name": "Pane", "extras": { "pop": "see_through" } }, { "name": "UCX_Pane", "mesh": 0 },
        { "name": "Tree", "extras": { "pop": "ignore" } }, { "name": "UCX_Tree", "mesh": 0 },
    ]);
    let meshes = read("a.glb", glb(nodes)).unwrap().meshes;
    assert!(
        meshes
            .iter()
            .map(|it| (&*it.name, it.surface.see_through))
            .eq([("UCX_Pane", true), ("UCX_Tree", false)])
    );
}

#[test]
fn the_names_of_meshes_and_materials_in_groups_are_no_part_of_a_mark() {
    assert_eq!(
        kinds(&file("object-groups-volume.obj").unwrap()),
        ["volume mud", "station forge"]
    );
    for name in ["object-groups-door.obj", "object-and-material-groups.obj"] {
        let geometry = file(name).unwrap();
        assert_eq!(kinds(&geometry), ["station bed", "door"]);
        assert_eq!(
            geometry
                .meshes
                .iter()
                .filter(|mesh| mesh.surface.see_through)
                .count(),
            1
        );
        assert!(
            survey(&baked(&geometry))
                .gate_state("Front_pop_door")
                .is_ok()
                && geometry.warnings.is_empty()
        );
    }
    for (group, kind, is_guess) in [
        (
            "Pit_pop_volume_deep_mud_Cylinder.004",
            "volume deep_mud",
            false,
        ),
        ("Pit_pop_volume_mud_Pit_pop_volume_mud", "volume mud", false),
        ("Pit_pop_volume_mud.001_pit_box", "volume mud", false),
        ("Front_pop_door_leaf", "door", false),
        ("Forge_pop_station_forge_anvil", "station forge", false),
        ("Cot_pop_bed-col_old_cot", "station bed", false),
        ("Front_pop_door_SM_Door_01", "door", true),
        ("Pit_pop_volume_mud_box", "volume mud", true),
    ] {
        let geometry = obj("g", &["Floor_Plane", group]);
        assert_eq!(
            (kinds(&geometry), geometry.warnings.len()),
            (vec![kind.to_owned()], usize::from(is_guess)),
            "{group}"
        );
    }
    assert_eq!(
        kinds(&obj("o", &["Pit_pop_volume_mud_Cube.001"])),
        ["volume mud"]
    );
    assert_eq!(
        kinds(&obj("g", &["Main_Floor", "Pit_pop_volume_deep_mud"])),
        ["volume deep_mud"]
    );
    assert_eq!(
        obj("g", &["Street_pop_floor_road_Plane"]).meshes[0]
            .surface
            .property,
        "road"
    );
}

const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 2.0, 0.0, 0.0];

#[test]
fn morph_targets_have_their_default_weights() {
    assert_near(
        walkable(&file("morph-default-weight.glb").unwrap()),
        EMPTY_FLOOR,
        1.0,
    );
    let primitive = json!({ "attributes": { "POSITION": 0 }, "targets": [{ "POSITION": 0 }, { "POSITION": 0 }] });
    let json = json!({
        "nodes": [{ "mesh": 0 }, { "mesh": 0, "weights": [0.5, 1.5] }],
        "meshes": [{ "primitives": [primitive], "weights": [1, 0] }],
    });
    assert_eq!(
        areas(&gltf(json, &[("VEC3", &TRIANGLE)]).unwrap()),
        [8.0, 18.0]
    );
}

#[test]
fn a_skinned_mesh_is_where_its_joints_put_it() {
    assert_near(
        walkable(&file("skinned-floor.glb").unwrap()),
        EMPTY_FLOOR,
        1.0,
    );
    let skinned = |joints: Value| {
        let json = json!({
            "nodes": [
                { "mesh": 0, "skin": 0, "translation": [99, 0, 0] },
                { "scale": [-1, 1, 1], "children": [2] }, { "translation": [0, 4, 0] },
            ],
            "skins": [{ "joints": joints }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2 } }] }],
        });
        let [joints, weights] =
            [[0.0, 1.0, 9.0, 9.0], [0.75, 0.25, 0.0, 0.0]].map(|item| item.repeat(3));
        gltf(
            json,
            &[("VEC3", &TRIANGLE), ("VEC4", &joints), ("VEC4", &weights)],
        )
    };
    let geometry = skinned(json!([1, 2])).unwrap();
    assert_eq!(
        (geometry.meshes[0].vertices[2], areas(&geometry)),
        ([-2.0, 1.0, 0.0], vec![2.0])
    );
    assert_refused(skinned(json!([1])), &["node 0", "joint 1"]);
    assert_refused(skinned(json!([1, 7])), &["node 0", "does not exist"]);
}

#[test]
fn what_the_formats_allow_is_read() {
    for name in [
        "count-written-as-float.gltf",
        "continued-line.obj",
        "continued-line-with-slashes.obj",
    ] {
        assert_near(walkable(&file(name).unwrap()), EMPTY_FLOOR, 1.0);
    }
    assert_eq!(
        areas(
            &read(
                "a.glb",
                glb(json!([{ "children": [1.0] }, { "mesh": 0.0 }]))
            )
            .unwrap()
        ),
        [4.0]
    );
    let text = "# C:\\\nmtllib C:\\\nv 0 0\\\n0\nv\\\n0 0 2\nv 2 \\\n0\\\n0\no Cot\\\npop_bed\nf 1\\\r\n2 3\\";
    let geometry = read("a.obj", text).unwrap();
    assert_eq!(
        (areas(&geometry), keys(&geometry)),
        (vec![2.0], vec!["Cot pop_bed"])
    );
    let graph = Source::new("a.gr", "c-----\ncomment\nc\np sp 2 1\na 1 2 5\n");
    assert!(internal::Graph::from_gr(&graph, &Host::default(), |_| {}).is_ok());
}

#[test]
fn what_cannot_be_read_is_refused_or_warned_of() {
    assert_refused(file("unknown-required-extension.gltf"), &["version 3.0"]);
    assert_refused(
        gltf(json!({ "extensionsRequired": ["ACME_packing"] }), &[]),
        &["ACME_packing"],
    );
    assert_refused(
        gltf(json!({ "asset": { "version": "1.0" }, "nodes": {} }), &[]),
        &["version 1.0"],
    );
    assert_refused(
        gltf(
            json!({ "asset": { "version": "2.1", "minVersion": "2.1" } }),
            &[],
        ),
        &["version 2.1"],
    );
    assert!(
        gltf(
            json!({ "asset": { "version": "2.1" }, "extensionsRequired": ["KHR_materials_unlit"] }),
            &[]
        )
        .is_ok()
    );
    assert!(
        warnings(&file("free-form-surface.obj").unwrap())
            .contains("obj:12: free-form surfaces are left out")
    );
    assert!(read("a.obj", "call more.obj").unwrap().warnings[0].contains("a.obj:1: `call`"));
}

#[test]
fn a_bake_that_yields_only_scraps_of_floor_warns() {
    let patches = (0..100).map(|nth| [nth % 10, nth / 10].map(|step| step as f32 * 4.0));
    let scraps = geometry(patches.map(|[x, z]| floor([x, z], [x + 3.0, z + 3.0], 0.0)));
    assert!(warnings(&scraps).contains("only scraps of floor"));
    let mut cliff = floor([0.0; 2], [5.0; 2], 0.0);
    cliff.add_quad([
        [5.0, 0.0, 0.0],
        [5.0, 0.0, 40.0],
        [45.0, 60.0, 40.0],
        [45.0, 60.0, 0.0],
    ]);
    assert!(warnings(&geometry([cliff])).contains("only scraps of floor"));

    // A lane is one floor, though each of its tiles has only a little.
    let lane = geometry([floor([0.0; 2], [400.0, 2.0], 0.0)]);
    let platforms = geometry(
        (0..20)
            .map(|nth| nth as f32 * 8.0)
            .map(|x| floor([x, 0.0], [x + 6.0, 6.0], 0.0)),
    );
    for sound in [
        platforms,
        yard(),
        house(),
        hills(1),
        lane,
        geometry([floor([30.0; 2], [34.0; 2], 0.0)]),
    ] {
        assert_eq!(warnings(&sound), "");
    }
}
