//! Each kind of text file, as people and their tools save it.

use serde_json::Value;

use crate::Folder;

const SCENARIO: &str = "about = 'x'\nseconds = 2.0\ncontent_files = ['my content.toml']\ncontent = '''\n[types.b]\nwalk_speed = 2.0\n'''\n\
    [level]\nmap = 'my yard.map'\ncell_size = 2.0\n[[object]]\ntype = 'страж'\nat = [1.0, 1.0]\n[[player]]\ntype = 'player'\nat = [3.0, 1.0]\n";
const CONTENT: &str = "[facts.'थक्का']\ndefault = 1.0\n[facts.'眠い']\nis = 'थक्का>0.5'\n[types.'страж']\nextends = 'guard'\nrun_speed = 5.0\n";
const FILES: [(&str, &str); 14] = [
    ("my scene.toml", SCENARIO),
    ("my content.toml", CONTENT),
    (
        "my yard.map",
        "type octile\nheight 3\nwidth 4\nmap\n....\n.@@.\n....\n",
    ),
    ("my yard.scen", "version 1\n0 yard.map 4 3 0 0 3 2 5.0\n"),
    ("my ring.gr", "p sp 3 3\na 1 2 3\na 2 3 4\na 3 1 5\n"),
    ("my ring.txt", "1 3 7.0\nclose 1 2\n1 3\n"),
    (
        "my room.obj",
        "o пол\nv 0.0 0.0 0.0\nv 0.0 0.0 9.0\nv 9.0 0.0 9.0\nv 9.0 0.0 0.0\nv 4.5 3.0 4.5\nf 1 2 3 4\nf 1 3 5\n",
    ),
    (
        "my marks.toml",
        "[[marker]]\nkey = '床'\nkind = 'station'\nwhat = 'bed'\nat = [7.0, 0.0, 1.0]\n",
    ),
    (
        "my lines.txt",
        "6.0 1.0 3.0 3.0 1.0 6.0\n6.0 1.0 3.0 7.5 1.0 1.0\n",
    ),
    (
        "my plan.toml",
        "goal = { a = true }\n[facts]\na = false\n[actions.'去']\ncost = 2.0\neffects = { a = true }\n",
    ),
    (
        "my yard.gltf",
        include_str!("../../../engine/tests/abuse/yard.gltf"),
    ),
    (
        "my wall.patch",
        "type patch\npatches 1\npatch 0\nheight 2\nwidth 1\nmap\n@\n@\n",
    ),
    (
        "my wall.scen",
        "version 2\nwidth 3\nheight 3\ncommands\nP 0 0 1 0\nQ 0 0 0 2 0 6.0\n",
    ),
    ("my walks.txt", "6.0 0.0 1.0 8.0 0.0 7.5\n"),
];
const CALLS: [&[&str]; 9] = [
    &["run", "my scene.toml", "--lockstep", "--save", "save"],
    &["route", "my yard.map", "--queries", "my yard.scen"],
    &["route", "my ring.gr", "--queries", "my ring.txt"],
    &[
        "bake",
        "my room.obj",
        "--markers",
        "my marks.toml",
        "-o",
        "level",
    ],
    &["sight", "level", "--segments", "my lines.txt"],
    &["plan", "my plan.toml"],
    &["bake", "my yard.gltf", "-o", "yard"],
    &["route", "my wall.patch", "--queries", "my wall.scen"],
    &["route", "level", "--queries", "my walks.txt"],
];

/// What every call says and writes, with each file saved in a `form` and under a `name`.
fn results(form: fn(&str) -> Vec<u8>, name: fn(&str) -> String) -> (Vec<Value>, [Vec<u8>; 3]) {
    let folder = Folder::with(&[]);
    for (own, text) in FILES {
        let text = FILES.iter().fold(text.to_owned(), |text, (other, _)| {
            text.replace(other, &name(other))
        });
        std::fs::write(folder.0.path().join(name(own)), form(&text)).unwrap();
    }
    let answer = |call: &[&str]| {
        let words = Vec::from_iter(call.iter().map(|&word| {
            if word.starts_with("my ") {
                name(word)
            } else {
                word.into()
            }
        }));
        let json = folder.json(&Vec::from_iter(words.iter().map(String::as_str)));
        Value::from_iter(["hash", "costs", "clear", "cost", "steps"].map(|key| json[key].clone()))
    };
    (
        CALLS.map(answer).into(),
        ["save", "level", "yard"].map(|name| std::fs::read(folder.0.path().join(name)).unwrap()),
    )
}

#[test]
fn every_form_gives_the_same_answers_and_the_same_bytes() {
    let clean = results(|text| text.into(), str::to_owned);
    let forms: [fn(&str) -> Vec<u8>; 9] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
        |text| {
            text.replace(' ', "\t")
                .replace("my\t", "my ")
                .replace("round\t", "round ")
                .into()
        },
        |text| format!("\n{}", text.replace('\n', " \t\n\n")).into(),
        |text| text.trim_end().into(),
        |text| text.replace(".0", "").replace("\"2\"", "\"2.0\"").into(),
    ];
    for (nth, form) in forms.into_iter().enumerate() {
        let other = results(form, str::to_owned);
        assert!(
            other == clean,
            "form {nth}: {:?}, not {:?}",
            other.0,
            clean.0
        );
    }
    assert!(
        results(
            |text| text.into(),
            |name| format!("日本 {}", name.to_uppercase())
        ) == clean
    );
}

#[test]
fn utf_16_with_no_byte_order_mark_is_refused_with_its_cause() {
    for (file, call) in [
        (0, 0),
        (1, 0),
        (2, 1),
        (4, 2),
        (5, 2),
        (6, 3),
        (7, 3),
        (9, 5),
        (10, 6),
    ] {
        for unit in [u16::to_le_bytes, u16::to_be_bytes] {
            let (name, text) = FILES[file];
            let folder = Folder::with(&FILES);
            std::fs::write(
                folder.0.path().join(name),
                Vec::from_iter(text.encode_utf16().flat_map(unit)),
            )
            .unwrap();
            folder.refuses(CALLS[call], &[name, "UTF-16 with no byte-order mark"]);
        }
    }
}

#[test]
fn a_malformed_byte_is_refused_at_its_place_unless_it_is_in_a_name_or_a_comment_of_an_obj() {
    let folder = Folder::with(&FILES);
    let add = |(name, text): (&str, &str), more: &[u8]| {
        std::fs::write(folder.0.path().join(name), [text.as_bytes(), more].concat()).unwrap();
    };
    add(FILES[1], b"# caf\xe9\n");
    folder.refuses(CALLS[0], &["my content.toml:8:6", "UTF-8"]);
    add(FILES[6], b"# caf\xe9\no caf\xe9\nf 1 2 3\n");
    assert_eq!(folder.json(CALLS[3])["triangles"], 4);
    add(FILES[6], b"v 1\xa0000 0 0\n");
    folder.refuses(CALLS[3], &["my room.obj:9:3"]);
}

#[test]
fn what_is_ambiguous_is_refused_with_its_cause() {
    for (file, call, [clean, written], cause) in [
        (0, 0, ["seconds = 2.0", "seconds = 2,5"], "decimal comma"),
        (0, 0, ["[1.0, 1.0]", "[1,5, 1,5]"], "decimal comma"),
        (
            0,
            0,
            [
                "[[player]]",
                "[[volume]]\nkey = 'a'\nkind = 'house'\nat = [1, 1]\nsize = [2,5, 2, 2]\n[[player]]",
            ],
            "decimal comma",
        ),
        (0, 0, ["[1.0, 1.0]", "[1,5, 1]"], "decimal comma"),
        (5, 2, ["1 3 7.0", "1 3\u{a0}700"], "no-break"),
        (6, 3, ["4.5 3.0", "4\u{a0}005.0 3.0"], "no-break"),
        (6, 3, ["f 1 3 5", "\u{feff}f 1 3 5"], "invisible"),
        (6, 3, ["f 1 3 5", "f1 3 5"], "found `f1`"),
        (0, 0, ["'x'", "“x”"], "curly"),
        (1, 0, ["5.0", "5,5"], "decimal comma"),
        (
            1,
            0,
            ["run_speed = 5.0", "sight = { range = 5,5 }"],
            "decimal comma",
        ),
        (1, 0, [">0.5", ">0,5"], "comma"),
        (1, 0, ["= 5.0", "=\u{a0}5.0"], "no-break"),
        (4, 2, ["a 1 2 3", "a 1 2 3,5"], "decimal comma"),
        (6, 3, ["4.5 3.0", "4,5 3.0"], "decimal comma"),
        (6, 3, ["4.5 3.0", "−4.5 3.0"], "plain minus"),
        (7, 3, ["[7.0, 0.0", "[7,5, 0.0"], "decimal comma"),
        (8, 4, ["7.5", "7,5"], "decimal comma"),
        (9, 5, ["2.0", "2,5"], "decimal comma"),
    ] {
        let (name, text) = FILES[file];
        Folder::with(&[&FILES[..], &[(name, &text.replace(clean, written))]].concat())
            .refuses(CALLS[call], &[name, cause]);
    }
}

#[test]
fn a_number_sign_in_a_name_begins_no_comment() {
    let level = |name: &str| {
        let mesh = format!("v 0 0 0\nv 0 0 9\nv 9 0 9\nv 9 0 0#\nf 1 2 3\no {name}\nf 1 3 4\n");
        let folder = Folder::with(&[("a.obj", &mesh)]);
        folder.json(&["bake", "a.obj", "-o", "level"]);
        std::fs::read(folder.0.path().join("level")).unwrap()
    };
    let ignored = level("Roof_pop_ignore");
    assert!(level("Roof #2_pop_ignore") == ignored && level("Roof # not_pop_ignore") != ignored);
}
