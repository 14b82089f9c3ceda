//! OBJ, glTF, maps and markers, as files.

use glam::Vec3;
use populace::*;
use serde_json::{Value, json};

use crate::shapes::*;

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Geometry, Error> {
    Import::default().parse(name, bytes.as_ref(), &|_| {
        Err(std::io::ErrorKind::NotFound.into())
    })
}

/// The area of each mesh that faces up, less the area that faces down.
pub fn areas(geometry: &Geometry) -> Vec<f32> {
    let area = |mesh: &Mesh, corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| Vec3::from(mesh.vertices[corner as usize]));
        (b - a).cross(c - a).y / 2.0
    };
    geometry
        .meshes
        .iter()
        .map(|mesh| {
            mesh.triangles
                .iter()
                .map(|corners| area(mesh, corners))
                .sum()
        })
        .collect()
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, Error>, parts: &[&str]) {
    let error = result.err().expect("it is refused").to_string();
    assert!(parts.iter().all(|part| error.contains(part)), "{error}");
}

const SQUARE: &str = "v 0 0 0\nv 0 0 10\nv 10 0 10\nv 10 0 0\n";

#[test]
fn an_obj_may_have_any_faces_indices_and_line_ends() {
    let text = format!(
        "mtllib gone.mtl\no square\n{SQUARE}vt 0 0\nvn 0 1 0\nusemtl x\nf -4/1/1 -3/1/1 -2//1 -1\nf 1 1 2\n"
    );
    let ell = "o ell\nv 8 1 4\nv 8 1 0\nv 0 1 0\nv 0 1 8\nv 4 1 8\nv 4 1 4\nf 5 6 7 8 9 10\n";
    let geometry = read(
        "LEVEL.OBJ",
        format!("\u{feff}{text}{ell}").replace('\n', "\r\n"),
    )
    .unwrap();
    assert_eq!(areas(&geometry), [100.0, 48.0]);
    // A fan would cover the notch.
    let upper = survey(&baked(&crate::shapes::geometry([
        geometry.meshes[1].clone()
    ])));
    assert_eq!(
        upper
            .nearest_point(&Travel::default(), [5.0, 1.0, 5.0], 0.5)
            .unwrap(),
        None
    );
}

#[test]
fn a_fault_in_an_obj_names_its_line() {
    for (line, parts) in [
        ("f 1 2 9", &["a.obj:5", "does not exist"][..]),
        ("f 1 2 -5", &["a.obj:5", "does not exist"]),
        ("f 0 1 2", &["a.obj:5", "counted from 1"]),
        ("v 1 nan 2", &["a.obj:5", "`nan`"]),
        (
            "v 1000000 0 0\nf 1 2 5",
            &["a.obj:5", "vertex 5", "1000000"],
        ),
        (
            "o Crate pop_unwalkabel\nf 1 2 3",
            &["a.obj:5", "Crate", "did you mean `unwalkable`"],
        ),
    ] {
        assert_refused(read("a.obj", format!("{SQUARE}{line}\n")), parts);
    }
}

/// A GLB of `nodes`, whose mesh 0 is a level square from the origin to X = Z = 2, with a texture that is missing.
pub fn glb(nodes: Value) -> Vec<u8> {
    let floats = [
        rectangle([0.0; 2], [2.0; 2], 0.0).as_flattened(),
        &[0.0, 0.0, 0.0, 50.0, 0.0, 0.0],
    ]
    .concat();
    let binary = [bytemuck::cast_slice(&floats), &[0, 1, 2, 0, 2, 3, 0, 0][..]].concat();
    let mut text = json!({
        "asset": { "version": "2.0" }, "extensionsRequired": ["KHR_texture_basisu"], "images": [{ "uri": "gone.png" }],
        "nodes": nodes, "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 2, "material": 7 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 2, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 72, "componentType": 5121, "count": 6, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 80 }], "buffers": [{ "byteLength": 80 }],
    })
    .to_string();
    text += &" ".repeat(text.len().next_multiple_of(4) - text.len());
    let word = |number: usize| (number as u32).to_le_bytes();
    [
        b"glTF",
        &word(2)[..],
        &word(text.len() + 108),
        &word(text.len()),
        b"JSON",
        text.as_bytes(),
        &word(80),
        b"BIN\0",
        &binary,
    ]
    .concat()
}

#[test]
fn gltf_nodes_are_moved_mirrored_and_instanced() {
    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 1 } } });
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let file = glb(json!([
        { "translation": [10, 1, 0], "rotation": [0, half, 0, half], "scale": [3, 1, 1], "children": [1] },
        { "mesh": 0, "scale": [-1, 1, 2] },
        { "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 5, 0, 1], "extensions": instancing },
    ]));
    let geometry = read("a.glb", &file).unwrap();
    areas(&geometry)
        .into_iter()
        .zip([24.0, 4.0, 4.0])
        .for_each(|(area, expected)| assert_near(area, expected, 1e-3));
    assert_near(
        distance(geometry.meshes[0].vertices[2], [14.0, 1.0, 6.0]),
        0.0,
        1e-4,
    );
    assert_eq!(geometry.meshes[2].vertices[0], [50.0, 5.0, 0.0]);
    (0..file.len()).for_each(|length| assert_refused(read("a.glb", &file[..length]), &["a.glb"]));
}

#[test]
fn scale_and_up_axis_are_applied() {
    let mut import = Import::default();
    import.scale = 0.01;
    import.up = Up::Z;
    let geometry = import
        .parse(
            "a.obj",
            b"v 0 0 300\nv 1000 0 300\nv 0 1000 300\nf 1 2 3",
            &|_| unreachable!(),
        )
        .unwrap();
    assert_near(
        distance(geometry.meshes[0].vertices[2], [0.0, 3.0, -10.0]),
        0.0,
        1e-4,
    );
    assert_near(areas(&geometry)[0], 50.0, 1e-3);
}

#[test]
fn a_map_becomes_floor_and_walls() {
    let mut import = Import::default();
    import.scale = 2.0;
    let map = b"type octile\nheight 3\nwidth 3\nmap\n.@.\n.@.\n...\n";
    let world = survey(&baked(
        &import.parse("a.map", map, &|_| unreachable!()).unwrap(),
    ));
    assert_near(cost(&world, [1.0, 0.0, 1.0], [5.0, 0.0, 1.0]), 9.4, 0.5);
    assert_eq!(
        world
            .test_lines(
                LineKind::Sight,
                &[1.0, 5.0].map(|z| [[1.0, 1.0, z], [5.0, 1.0, z]])
            )
            .unwrap(),
        [false, true]
    );
}

#[test]
fn names_and_custom_properties_make_markers() {
    let file = glb(json!([
        { "name": "Ground pop_floor_street", "mesh": 0, "scale": [15, 1, 15] },
        { "name": "pop_bed.001", "translation": [3, 0, 3] },
        { "name": "Camp", "translation": [9, 0, 9], "extras": { "pop": "spawner", "pop_what": "guard", "pop_count": 4, "pop_key": "c1" } },
        { "name": "Round pop_patrol", "children": [4, 5, 6] },
        { "name": "p10", "translation": [5, 0, 20] }, { "name": "p1", "translation": [5, 0, 5] }, { "name": "p2", "translation": [20, 0, 5] },
        { "name": "pop_volume_mud", "translation": [25, 0, 25], "scale": [2, 1, 3] },
        { "name": "pop_door", "translation": [15, 1, 15], "scale": [0.05, 1, 0.6] },
        { "name": "pop_jump", "translation": [2, 0, 25], "children": [10], "extras": { "pop_one_way": true } }, { "translation": [4, 0, 0] },
        { "name": "Props pop_ignore", "children": [12] }, { "mesh": 0 },
        { "name": "Pane", "mesh": 0, "extras": { "pop": "see_through, unwalkable" } },
    ]));
    let geometry = read("a.glb", file).unwrap();
    let [ground, pane] = &geometry.meshes[..] else {
        panic!("{:?}", geometry.meshes)
    };
    assert!(
        ground.surface.property == "street" && pane.surface.see_through && pane.surface.unwalkable
    );
    let [_, _, round, _, door, jump] = &geometry.markers[..] else {
        panic!("{:?}", geometry.markers)
    };
    assert_eq!(
        round.points,
        [[5.0, 0.0, 5.0], [20.0, 0.0, 5.0], [5.0, 0.0, 20.0]]
    );
    assert!(
        door.facing[0].abs() == 1.0
            && distance(door.size, [0.1, 2.0, 1.2]) < 1e-4
            && door.position == [15.0, 0.0, 15.0]
    );
    assert!(jump.one_way && jump.points == [[6.0, 0.0, 25.0]]);

    let world = survey(&baked(&geometry));
    assert!(
        world.find_static("pop_bed.001").is_some()
            && world.find_static("Round pop_patrol").is_some()
    );
    assert_eq!(world.gate_state("pop_door").unwrap(), GateState::Shut);
    let [camp, volume] = &world.markers()[..] else {
        panic!("{:?}", world.markers())
    };
    assert_eq!(
        (&*camp.key, &*camp.what, camp.count, volume.size),
        ("c1", "guard", 4, [6.0, 2.0, 4.0])
    );
    assert!(
        world
            .polygons([25.0, 0.0, 25.0], 1.0)
            .unwrap()
            .iter()
            .any(|polygon| polygon.property == "mud")
    );
}

#[test]
fn the_children_of_a_door_are_its_leaf_and_those_of_a_round_may_be_meshes() {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let file = glb(json!([
    { "name": "pop_door", "translation": [5, 0, 5], "children": [1] }, { "mesh": 0, "rotation": [0, 0, half, half], "scale": [1, 1, 0.5] },
    { "name": "pop_patrol", "children": [3, 4] }, { "mesh": 0, "translation": [1, 0, 0] }, { "mesh": 0, "translation": [9, 0, 0] },
    { "name": "pop_bed", "mesh": 0 },
    ]));
    let Geometry {
        meshes, markers, ..
    } = read("a.glb", file).unwrap();
    assert!(
        distance(markers[0].position, [5.0, 0.0, 5.5]) < 1e-4
            && distance(markers[0].size, [0.0, 2.0, 1.0]) < 1e-4,
        "{markers:?}"
    );
    assert!(markers[1].points.len() == 2 && meshes.len() == 1 && meshes[0].surface.unwalkable);
}

#[test]
fn a_fault_in_a_marker_names_its_object() {
    for (node, cause) in [
        (
            json!({ "name": "Thing pop_spawnr" }),
            "did you mean `spawner`",
        ),
        (json!({ "name": "Thing pop_spawner" }), "needs a type"),
        (json!({ "name": "Thing pop_patrol" }), "two points"),
        (json!({ "name": "Thing pop_bed pop_door" }), "two things"),
        (
            json!({ "name": "Thing", "extras": { "pop_count": 2 } }),
            "no marker",
        ),
        (
            json!({ "name": "Thing", "extras": { "pop": 2 } }),
            "must be text",
        ),
        (json!({ "name": "Thing", "mesh": 3 }), "does not exist"),
        (
            json!({ "name": "Thing", "mesh": 0, "translation": [1e6, 0, 0] }),
            "vertex 0",
        ),
    ] {
        let baked = read("a.glb", glb(json!([node])))
            .and_then(|geometry| Bake::default().run(&Host::default(), &geometry, |_| {}));
        assert_refused(baked, &["object `Thing", cause]);
    }
}

#[test]
fn toml_can_say_the_same() {
    let text = "meshes.'blo*' = ['see_through']\n[[marker]]\nkey = 'door'\nkind = 'door'\nat = [20, 0, 3]\nsize = [0.1, 2.2, 1.4]\n";
    let mut geometry = yard();
    for (old, new, parts) in [
        ("blo*", "blokc", ["m.toml:1", "did you mean `block`"]),
        (
            "see_through",
            "seethrough",
            ["m.toml:1", "did you mean `see_through`"],
        ),
        (
            "2.2",
            "0",
            ["m.toml:3", "marker `door`: a door needs a height"],
        ),
        ("0, 3]", "3]", ["m.toml:5", "three numbers"]),
    ] {
        assert_refused(
            Import::add_markers(
                &mut geometry,
                &Source::new("m.toml", text.replace(old, new)),
            ),
            &parts,
        );
    }
    assert!(!geometry.meshes[1].surface.see_through);
    Import::add_markers(&mut geometry, &Source::new("m.toml", text)).unwrap();
    assert!(
        geometry.markers == [door()]
            && geometry.meshes[2].surface.see_through
            && !geometry.meshes[0].surface.see_through
    );
}

#[test]
fn a_bake_with_nothing_to_walk_on_says_what_is_likely_wrong() {
    let changed = |change: fn([f32; 3]) -> [f32; 3]| {
        let mut geometry = geometry([floor([0.0; 2], [40.0, 20.0], 0.0)]);
        geometry.meshes[0]
            .vertices
            .iter_mut()
            .for_each(|vertex| *vertex = change(*vertex));
        Bake::default().run(&Host::default(), &geometry, |_| {})
    };
    assert_refused(
        changed(|vertex| vertex.map(|axis| axis / 100.0)),
        &["scale"],
    );
    assert_refused(
        changed(|vertex| vertex.map(|axis| axis * 400.0)),
        &["scale"],
    );
    assert_refused(changed(|[x, y, z]| [x, -z, y]), &["up axis"]);
    assert_refused(changed(|[x, y, z]| [-x, y, z]), &["winding"]);
}
