//! The header, and the promises that it makes to programs that are already built.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;

mod compile;

use compile::{FOLDER, compile, library, run};

fn header() -> String {
    std::fs::read_to_string(format!("{FOLDER}/include/populace.h")).unwrap()
}

/// Checks the file at `path` against `fresh`, or rewrites it if `POPULACE_BLESS` is set.
fn check_or_bless(path: &str, fresh: &str) {
    let path = format!("{FOLDER}/{path}");
    if std::env::var_os("POPULACE_BLESS").is_some() {
        std::fs::write(&path, fresh).unwrap();
    }
    assert!(
        std::fs::read_to_string(&path).unwrap() == fresh,
        "{path} is stale: run this test with POPULACE_BLESS=1"
    );
}

#[test]
fn the_header_is_what_cbindgen_makes_of_the_source() {
    let config = cbindgen::Config::from_root_or_default(FOLDER);
    let bindings = cbindgen::Builder::new()
        .with_config(config)
        .with_src(format!("{FOLDER}/src/lib.rs"))
        .generate()
        .unwrap();
    let mut fresh = Vec::new();
    bindings.write(&mut fresh);
    check_or_bless("include/populace.h", str::from_utf8(&fresh).unwrap());
}

/// The header's declarations, without comments or the preprocessor, each on one line.
fn declarations() -> Vec<String> {
    let output = run(Command::new("cc").args([
        "-std=c99",
        "-E",
        "-P",
        &format!("{FOLDER}/include/populace.h"),
    ]));
    let mut depth = 0;
    let text = output.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_end = |letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        letter == ';' && depth == 0
    };
    text.split(is_end)
        .filter(|declaration| declaration.contains("pop_"))
        .map(|text| text.trim().replace("( ", "("))
        .collect()
}

/// The name that a declaration of a field or a function gives.
fn name_in(declaration: &str) -> &str {
    let before = declaration
        .split_once("(*")
        .map_or(declaration, |(_, pointer)| pointer);
    before
        .split(['(', ')', '['])
        .next()
        .unwrap()
        .rsplit([' ', '*'])
        .next()
        .unwrap()
}

/// Each line of `abi.txt` is a function, a typedef, an enum's value, or a field with its offset; or a struct's size,
/// which can grow. The offsets are those of 64-bit platforms.
#[test]
#[cfg(target_pointer_width = "64")]
fn no_symbol_value_size_or_offset_has_changed() {
    let mut program =
        String::from("#include <stdio.h>\n#include \"populace.h\"\nint main(void) {\n");
    for declaration in declarations() {
        let Some((head, body)) = declaration.split_once(" { ") else {
            writeln!(program, "puts(\"{declaration}\");").unwrap();
            continue;
        };
        let name = head.rsplit(' ').next().unwrap();
        let body = body.rsplit_once('}').unwrap().0;
        if head.starts_with("enum") {
            let values = body
                .split(',')
                .map(str::trim)
                .filter(|value| !value.is_empty());
            values.for_each(|value| writeln!(program, "puts(\"{value}\");").unwrap());
            continue;
        }
        writeln!(
            program,
            "printf(\"sizeof({name}) = %zu\\n\", sizeof({name}));"
        )
        .unwrap();
        for field in body
            .split(';')
            .map(str::trim)
            .filter(|field| !field.is_empty())
        {
            writeln!(
                program,
                "printf(\"{name}: {field} at %zu\\n\", offsetof({name}, {}));",
                name_in(field)
            )
            .unwrap();
        }
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("abi.c"), program + "}\n").unwrap();
    let fresh = run(&mut compile(&folder, &folder.path().join("abi.c")));

    let pinned = std::fs::read_to_string(format!("{FOLDER}/tests/abi.txt")).unwrap();
    let lost: Vec<_> = pinned
        .lines()
        .filter(|line| !line.starts_with("sizeof") && !fresh.lines().any(|other| other == *line))
        .collect();
    assert!(
        lost.is_empty(),
        "programs that are already built depend on: {lost:#?}"
    );
    check_or_bless("tests/abi.txt", &fresh);
}

#[test]
#[cfg(target_os = "linux")]
fn the_shared_library_has_a_soname_and_exports_just_what_the_header_declares() {
    let declarations = declarations();
    let functions = declarations
        .iter()
        .filter(|text| !text.starts_with("typedef") && text.ends_with(')'));
    let declared: BTreeSet<_> = functions.map(|text| name_in(text)).collect();
    let symbols = run(Command::new("nm")
        .args(["--dynamic", "--defined-only", "--format=just-symbols"])
        .arg(library("so")));
    assert_eq!(symbols.lines().collect::<BTreeSet<_>>(), declared);
    assert!(
        declared.len() > 50
            && declared
                .iter()
                .all(|name| name.starts_with("pop_") && header().contains(name))
    );
    assert!(
        run(Command::new("readelf").arg("-d").arg(library("so")))
            .contains("soname: [libpopulace.so.0]")
    );
}

#[test]
fn the_header_has_the_version_of_the_library() {
    for (part, number) in ["MAJOR", "MINOR", "PATCH"]
        .into_iter()
        .zip(env!("CARGO_PKG_VERSION").split('.'))
    {
        assert!(
            header().contains(&format!("#define POP_VERSION_{part} {number}\n")),
            "{part}"
        );
    }
}
