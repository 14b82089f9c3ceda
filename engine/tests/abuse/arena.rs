//! A small level with some of everything, and content that fills its caps.

use std::sync::OnceLock;

use populace::*;

const EAST: [f32; 3] = [1.0, 0.0, 0.0];

/// Other content for each reload: the first is what a world starts with.
pub const PATCHES: [&str; 4] = [
    "",
    "[types.villager]\nneeds = ['eat']\nwalk_speed = 3\n[items.pebble]\n[facts.aaa]\ndefault = 1",
    "[types.guard]\n[types.wolf]\n[types.horse]\nseats = 1\n[tokens]\ncombat = 1",
    "[clock]\nday = '60 s'\n[density]\ncell = 20\ncap = 2\n[profiles.cart]\ncosts = { road = 3, ground = 9 }",
];

/// What is added to the stock content: low caps, and a type that plans.
pub const OWN: &str = include_str!("arena.toml");

pub fn sources(patch: &str) -> Vec<Source> {
    [
        Content::stock_sources(),
        vec![
            Source::new("arena.toml", OWN),
            Source::new("patch.toml", patch),
        ],
    ]
    .concat()
}

pub fn content(patch: usize) -> &'static Content {
    static ALL: [OnceLock<Content>; PATCHES.len()] = [const { OnceLock::new() }; _];
    ALL[patch].get_or_init(|| Content::parse(&sources(PATCHES[patch])).unwrap())
}

/// 64 by 64 m of navmesh with a door, a roof and low walls, a road that leaves it, and a ferry. With `shift`, things move.
pub fn parts(shift: f32) -> LevelBuilder {
    let corners = |[a, b, c, d]: [f32; 4]| [[a, 0.0, b], [a, 0.0, d], [c, 0.0, d], [c, 0.0, b]];
    let mut geometry = Geometry::default();
    let mut mesh = Mesh::new("arena", Vec::new(), Vec::new());
    mesh.add_quad(corners([0.0, 0.0, 63.0, 63.0]));
    for (place, height) in [
        ([40.0, 0.0, 41.0, 19.0], 3.0),
        ([40.0, 21.0, 41.0, 40.0], 3.0),
        ([8.0, 44.0, 16.0, 52.0], 3.0),
    ] {
        mesh.add_block(corners(place), [0.0, height, 0.0]);
    }
    for [x, z] in [
        [10.0, 10.0],
        [20.0 + shift, 16.0],
        [12.0, 26.0],
        [28.0, 30.0],
        [50.0, 12.0],
        [52.0, 34.0],
    ] {
        mesh.add_block(corners([x, z, x + 0.8, z + 3.0]), [0.0, 1.0, 0.0]);
    }
    geometry.meshes.push(mesh);
    let mut door = Marker::new("door", MarkerKind::Door, "door", [40.5, 0.0, 20.0]);
    let mut house = Marker::new("house", MarkerKind::Volume, "house", [54.0, 0.0, 54.0]);
    door.size = [1.0, 2.5, 2.0];
    house.size = [10.0, 4.0, 10.0];
    geometry.markers.extend([door, house]);
    for (what, x) in [
        ("pilgrims", 150.0),
        ("courier", 200.0),
        ("wolf_pack", 30.0),
        ("children", 300.0),
    ] {
        geometry
            .markers
            .push(Marker::new(what, MarkerKind::Spawner, what, [x, 0.0, 5.0]));
    }
    let mut bake = Bake::default();
    bake.voxel = Some(0.3);
    let mut level = bake.run(&Host::default(), &geometry, |_| {}).unwrap();
    let road = Way::new(&["road"], 4.0);
    level.add_road(
        &[
            [60.0, 0.0, 5.0],
            [200.0, 0.0, 5.0],
            [400.0 + shift, 0.0, 5.0],
        ],
        &road,
    );
    level.add_road(
        &[
            [200.0, 0.0, 5.0],
            [200.0, 0.0, 90.0],
            [400.0 + shift, 0.0, 5.0],
        ],
        &road,
    );
    level.add_road(
        &[[400.0 + shift, 0.0, 5.0], [460.0, 0.0, 5.0]],
        &Way::new(&["water"], 8.0),
    );
    level.add_road(&[[460.0, 0.0, 5.0], [900.0, 0.0, 5.0]], &road);
    level.add_gate(Gate::new(
        "ferry",
        "ferry",
        [400.0 + shift, 0.0, 5.0],
        [460.0, 0.0, 5.0],
    ));
    let labels = [
        "bed",
        "table",
        "workplace",
        "stall",
        "market",
        "depot",
        "shrine",
        "bench",
        "fishery",
    ];
    for (nth, label) in labels.into_iter().enumerate() {
        for place in [
            [4.0 + 6.0 * nth as f32, 0.0, 58.0 - shift],
            [100.0 + 90.0 * nth as f32, 0.0, 8.0],
        ] {
            level.add_static(
                NewStatic::new(format!("{label} {}", place[0]))
                    .label(label)
                    .slot(place, EAST),
            );
        }
    }
    let beat = [[5.0, 0.0, 5.0], [55.0, 0.0, 20.0], [30.0, 0.0, 45.0]];
    level.add_static(beat.into_iter().fold(
        NewStatic::new("beat").label("patrol").circuit(),
        |it, slot| it.slot(slot, EAST),
    ));
    level
}

/// The level, and the same after a patch.
pub fn levels() -> &'static [Level; 2] {
    static BOTH: OnceLock<[Level; 2]> = OnceLock::new();
    BOTH.get_or_init(|| {
        [0.0, 2.0].map(|shift| parts(shift).build(&Host::default(), |_| {}).unwrap())
    })
}

/// Budgets and capacities that are soon used up.
pub fn settings(seed: u64) -> Settings {
    let mut settings = Settings::lockstep();
    settings.seed = seed;
    settings.objects = 56;
    settings.events = 64;
    settings.sightings = 8;
    settings.plan_nodes = 256;
    settings.route_budget = Budget::Units(3);
    settings.repair_budget = Budget::Units(8);
    settings.query_budget = Budget::Units(1);
    settings.plan_budget = Budget::Units(1);
    settings.rays_per_frame = 4;
    settings.host_rays = seed % 2 == 1;
    settings.navmesh_memory = if seed % 3 == 1 { 5000 } else { 1 << 20 };
    settings
}

/// The types of `content`.
pub fn types(content: &Content) -> Vec<String> {
    let is_type = |text: &&str| {
        entries("types").iter().any(|own| text.starts_with(own)) && content.type_named(text).is_ok()
    };
    content
        .names()
        .map(|name| content.text(name))
        .filter(is_type)
        .map(Into::into)
        .collect()
}

/// The name of each entry that the content has in a `table`.
pub fn entries(table: &str) -> Vec<&'static str> {
    static FILES: OnceLock<Vec<toml::Table>> = OnceLock::new();
    let files = FILES.get_or_init(|| {
        sources("")
            .iter()
            .map(|file| file.text().parse().unwrap())
            .collect()
    });
    files
        .iter()
        .filter_map(|file| file.get(table)?.as_table())
        .flat_map(|it| it.keys().map(String::as_str))
        .collect()
}
