//! Limits from both sides, and small files that ask for much. Every call has a cap on its memory and its processor time.

use crate::Folder;

/// 512 MB, and 20 s for the slowest of machines.
const CAPS: &str = "-d 524288 -t 20";
const FIELD: &str = "about = ''\nseconds = 0.1\n[level]\nfield = 50\nlattice = 5\n";
const FLOOR: &str = "v 0 0 0\nv 0 0 30\nv 30 0 30\nv 30 0 0\nf 1 2 3 4\n";

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

/// The exit status and the message for a file of this name. What is called `c.toml` is a scenario's only content.
fn outcome(name: &str, text: &str) -> (i32, String) {
    let scenario = format!("stock = false\ncontent_files = ['c.toml']\n{FIELD}");
    let files = [
        ("s.toml", &*scenario),
        ("c.toml", ""),
        ("floor.obj", FLOOR),
        ("none", ""),
        ("none.patch", ""),
        (name, text),
    ];
    let call = match name {
        "c.toml" | "s.toml" => "run s.toml".into(),
        "m.toml" => "bake floor.obj --markers m.toml -o level".into(),
        "a.map" | "a.gr" => format!("route {name} --queries none"),
        "a.patch" => "route none.patch --queries a.patch".into(),
        _ => format!("bake {name} -o level"),
    };
    let (status, _, err) = Folder::with(&files).call_under(CAPS, &format!("{call} --threads 1"));
    (status, err)
}

fn marker(nth: usize, rest: String) -> String {
    format!("[[marker]]\nkey = 'k{nth}'\n{rest}\n")
}

/// A glTF with one accessor, which has no data.
fn gltf(count: usize, rest: &str) -> String {
    format!(
        r#"{{"asset": {{"version": "2.0"}}, "accessors": [{{"componentType": 5126, "type": "VEC3", "count": {count}}}], {rest}}}"#
    )
}

/// The name of a file, a limit, what its refusal says, and the file for a number.
type Limit = (&'static str, usize, &'static str, fn(usize) -> String);

const LIMITS: &[Limit] = &[
    ("c.toml", 4096, "4096 factions", |n| {
        each(n, |i| format!("[factions.f{i}]\n"))
    }),
    ("c.toml", 4096, "4096 types", |n| {
        each(n - 1, |i| format!("[types.t{i}]\nextends = 't{}'\n", i + 1))
            + &format!("[types.t{}]", n - 1)
    }),
    ("c.toml", 4095, "4096 types", |n| {
        each(n, |i| format!("[modifiers.m{i}]\n"))
            + "[types.a]\n[variants.v]\ntypes = ['a']\nmodifiers = [["
            + &each(n, |i| format!("'m{i}',"))
            + "]]"
    }),
    ("c.toml", 32, "32 modifiers", |n| {
        format!(
            "[modifiers.m]\n[types.a]\nmodifiers = [{}]",
            "'m',".repeat(n)
        )
    }),
    ("c.toml", 65_535, "0 to 65535", |n| {
        format!("presence.bulk_cap = {n}")
    }),
    ("c.toml", 8192, "8192", |n| {
        format!("presence.real_cap = {n}")
    }),
    ("s.toml", 65_536, "65536 blocks", |n| {
        let block =
            |grid| format!("{{ from = [0, 0], to = [3, 3], grid = {grid:?}, apart = [0, 0] }},");
        let blocks = [[255, 255], [255, 2], [n - 65_535, 1]].map(block).concat();
        format!("seconds = 0\nlevel.blocks = [{blocks}]")
    }),
    ("a.gr", 1 << 24, "16777216", |n| {
        format!("p sp {n} 1\na 1 {n} 7")
    }),
    ("c.toml", 262_144, "262144", |n| {
        // Each tree is also loaded by itself: `t` has 512 nodes, and `u` has 1, and 513 for each copy of `t`.
        let leaves = |count| "{ task = 'routine' },".repeat(count);
        format!(
            "[trees]\nt.select = [{}]\nu.select = [{}{}]",
            leaves(511),
            "{ tree = 't' },".repeat(509),
            leaves(n - 510 * 513)
        )
    }),
    ("c.toml", 64, "64 ways", |n| {
        each(n, |i| format!("[items.i{i}]\n"))
            + "[facts.a]\ndefault = false\n[actions.a]\neffects.a = true\nwith = ["
            + &each(n, |i| format!("'i{i}',"))
            + "]"
    }),
    ("c.toml", 48, "48 places", |n| {
        // One of them is where the NPC stands.
        each(n - 1, |i| format!("[statics.o{i}]\nchoices = 1\n"))
            + "[facts.a]\ndefault = false\n[goals.g]\nwants.a = true\n[types.t]\ntree.plan = 'g'\nactions = ['a']\n"
            + "[actions.a]\neffects.a = true\nat = ["
            + &each(n - 1, |i| format!("'o{i}',"))
            + "]"
    }),
    ("c.toml", 32, "32 profiles", |n| {
        each(n - 1, |i| {
            format!("[profiles.p{i}]\ncosts.road = 1\n[types.t{i}]\nprofile = 'p{i}'\n")
        })
    }),
    ("a.gltf", 1 << 20, "1048576", |n| {
        let empty =
            format!(r#""count": 6}}, {{"componentType": 5126, "type": "VEC3", "count": {n}}}"#);
        let yard =
            include_str!("../../../engine/tests/abuse/yard.gltf").replace(r#""count": 6}"#, &empty);
        yard.replace(
            r#""mode": 4}]}"#,
            r#""mode": 4}]}, {"primitives": [{"attributes": {"POSITION": 2}, "indices": 1}]}"#,
        )
        .replace(r#""wall", "mesh": 0"#, r#""wall", "mesh": 1"#)
    }),
    ("c.toml", 8, "8", |n| {
        each(n, |i| format!("[needs.n{i}]\nlabel = 'x'\nlasts = '1 s'\n"))
            + "[types.a]\nneeds = ["
            + &each(n, |i| format!("'n{i}',"))
            + "]"
    }),
    ("c.toml", 8, "8", |n| {
        each(n, |i| format!("[items.i{i}]\n"))
            + "[types.a.inventory]\n"
            + &each(n, |i| format!("i{i} = 1\n"))
    }),
    ("c.toml", 63, "63", |n| {
        each(n, |i| format!("[moods.m{i}]\n"))
    }),
    ("c.toml", 65_536, "65536", |n| {
        format!(
            "[types.a]\n[spawners.s]\nmembers = [{{ type = 'a', count = {} }}, {{ type = 'a', count = 9 }}]",
            n - 9
        )
    }),
    ("c.toml", 32, "1048576", |n| {
        each(n, |i| {
            format!("[spawners.s{i}]\nmembers = [{{ type = 'a', count = 32768 }}]\n")
        }) + "[types.a]"
    }),
    ("c.toml", 4, "4", |n| {
        "[actions.a.parameters]\n".to_owned() + &each(n, |i| format!("p{i} = 1\n"))
    }),
    ("c.toml", 4, "4", |n| {
        "[stimuli.a.parameters]\n".to_owned() + &each(n, |i| format!("p{i} = 1\n"))
    }),
    ("c.toml", 64, "64", |n| {
        format!("[facts.a]\nvalues = [{}]", each(n, |i| format!("'v{i}',")))
    }),
    ("c.toml", 63, "63", |n| format!("[facts.a]\nmax = {n}")),
    ("c.toml", 128, "128", |n| {
        each(n - 1, |i| format!("[trees.t{i}]\ntree = 't{}'\n", i + 1))
            + &format!("[trees.t{}]\ntask = 'routine'", n - 1)
    }),
    ("c.toml", 4096, "4096", |n| {
        format!(
            "[trees.t]\nselect = [{}]",
            each(n, |i| format!(
                "{{ if = 'health > {i}', task = 'routine' }},"
            ))
        )
    }),
    ("c.toml", 8, "8", |n| {
        format!(
            "[trees.t]\nparallel = [{}]",
            "{ task = 'routine' },".repeat(n)
        )
    }),
    ("c.toml", 32, "32 kinds", |n| {
        each(n, |i| format!("[crossings.c{i}]\ncalm.action = 'go'\n")) + "[actions.go]"
    }),
    ("s.toml", 1024, "1024 viewers", |n| {
        format!(
            "content = 'presence.real_cap = 2000'\n{FIELD}[[player]]\ntype = 'player'\nat = [9, 9]\ncount = {n}"
        )
    }),
    ("m.toml", 16_384, "16", |n| {
        marker(
            0,
            format!("kind = 'volume'\nat = [{n}, 0, 0]\nsize = [1, 1, 1]"),
        )
    }),
    ("m.toml", 100, "100 m", |n| {
        marker(
            0,
            format!("kind = 'door'\nat = [9, 0, 9]\nsize = [0.2, {n}, 1]"),
        )
    }),
    ("m.toml", 190, "190 doors", |n| {
        each(n, |i| {
            marker(
                i,
                format!(
                    "kind = 'door'\nat = [{}, 0, {}]\nsize = [0.2, 2, 1]",
                    2 + i % 14 * 2,
                    2 + i / 14 * 2
                ),
            )
        })
    }),
    ("m.toml", 64, "64 different properties", |n| {
        each(n - 1, |i| {
            marker(
                i,
                format!(
                    "kind = 'volume'\nwhat = 'p{i}'\nat = [{}, 0, {}]\nsize = [2, 2, 2]",
                    2 + i % 8 * 3,
                    2 + i / 8 * 3
                ),
            )
        })
    }),
];

#[test]
fn each_limit_can_be_reached_and_one_more_is_refused_by_name() {
    let faults = LIMITS
        .iter()
        .enumerate()
        .filter_map(|(nth, &(name, limit, word, text))| {
            let [at, past] = [limit, limit + 1].map(|count| outcome(name, &text(count)));
            // What comes after `error` and the place.
            let cause = past
                .1
                .lines()
                .next()
                .and_then(|line| line.splitn(3, ": ").last())
                .unwrap_or_default();
            (at.0 != 0 || past.0 != 2 || !cause.contains(word))
                .then(|| format!("{nth}: {:.300}\n    {cause:.300}\n", format!("{at:?}")))
        });
    let faults: String = faults.collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_small_file_that_asks_for_much_is_refused() {
    let instances =
        r#""nodes": [{"extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0}}}}]"#;
    let doubled = |i| {
        format!(
            "[trees.t{}]\nselect = [{{ tree = 't{i}' }}, {{ tree = 't{i}' }}]\n",
            i + 1
        )
    };
    for (name, text, word) in [
        ("c.toml", "a = ".to_owned() + &"[".repeat(100_000), "recurs"),
        ("c.toml", "a".to_owned() + &".a".repeat(100_000) + " = 1", "recurs"),
        ("c.toml", format!("[facts.a]\nis = '{}moving'", "(".repeat(100_000)), "deep"),
        ("c.toml", each(60, doubled) + "[trees.t0]\ntask = 'routine'", "262144"),
        ("c.toml", each(4000, |i| format!("[types.t{i}]\nextends = 't{}'\n", (i + 1) % 4000)), "cycle"),
        ("c.toml", each(4000, |i| format!("[types.t{i}]\nextends = 'q{i}'\n")), "and 3800 more"),
        ("c.toml", format!("[types.a]\nneeds = [{}]", "'zz',".repeat(50_000)), "more"),
        (
            "c.toml",
            format!("[modifiers.m]\n[types.a]\n[types.b]\nextends = 'a{}'", "_m".repeat(50_000)),
            "unknown type",
        ),
        (
            "c.toml",
            each(4000, |i| format!("[spawners.s{i}]\nmembers = [{{ type = 'a', count = 65535 }}]\n")) + "[types.a]",
            "members",
        ),
        ("s.toml", format!("content_files = [{}]\n{FIELD}", "'c.toml', './c.toml',".repeat(3000)), "already"),
        ("s.toml", format!("content_files = ['/dev/zero']\n{FIELD}"), "not a plain file"),
        (
            "s.toml",
            format!("{FIELD}{}", "[[object]]\ntype = 'guard'\nat = [9, 9]\ncount = 65535\n".repeat(400)),
            "16777216",
        ),
        ("s.toml", "seconds = 0\n[level]\nblocks = [{ from = [0, 0], to = [3, 2, 3], grid = [255, 255], apart = [1, 1] }]\nrepeat = 255\napart = 1".into(), "65536"),
("a.patch", "width 1025\nheight 1024".into(), "1048576 cells"),
("a.map", "type octile\nheight 65535\nwidth 65535\nmap\n.\n".into(), "65535"),
        ("a.gr", "p sp 4000000000 4000000000\n".into(), "16777216"),
        ("a.obj", "v 0 0 0\nv 0 0 16000\nv 16000 0 0\nf 1 2 3\n".into(), "64 km"),
        ("a.gltf", gltf(299_999_999, instances), "100000000 triangles"),
        ("a.gltf", gltf(99_999_999, instances), "no data"),
    ] {
        let (status, err) = outcome(name, &text);
        assert!(status == 2 && err.contains(word), "{text:.80}: {status} {err:.400}");
    }
}

#[test]
fn nodes_with_no_link_cost_nothing() {
    let queries = "5 16000000\n16000000 5\n6 6\n6 5\nclose 5 9\n5 16000000\n";
    let folder = Folder::with(&[
        ("a.gr", "p sp 16000000 2\na 5 9 3\na 9 16000000 4\n"),
        ("q", queries),
    ]);
    let (_, out, err) = folder.call_under("-d 32768", "route a.gr --queries q --threads 1 --json");
    assert!(out.contains("[7,null,0,null,null]"), "{out}{err}");
}

#[test]
fn a_load_lists_200_problems_and_counts_the_rest() {
    let [all, most] = [200, 201].map(|n| {
        outcome(
            "c.toml",
            &each(n, |i| format!("[types.t{i}]\nextends = 'q{i}'\n")),
        )
        .1
    });
    assert!([&all, &most].map(|err| err.matches("unknown type").count()) == [200; 2]);
    assert!(!all.contains("and 1 more") && most.contains("and 1 more"));
}
