//! Building C programs against the library that Cargo has just built.

use std::path::{Path, PathBuf};
use std::process::Command;

pub const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

/// It lies beside the test itself.
pub fn library(extension: &str) -> PathBuf {
    std::env::current_exe()
        .unwrap()
        .with_file_name("libpopulace_capi")
        .with_extension(extension)
}

/// What a command that must succeed prints.
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [out, err] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(
        output.status.success(),
        "{command:?}: {}\n{out}{err}",
        output.status
    );
    out
}

/// Compiles `source` as C99 with no warning, and gives the command that runs it.
pub fn compile(folder: &tempfile::TempDir, source: &Path) -> Command {
    let program = folder.path().join("program");
    let mut compiler = Command::new("cc");
    compiler.args([
        "-std=c99",
        "-pedantic",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-ffp-contract=off",
        "-I",
        &format!("{FOLDER}/include"),
    ]);
    run(compiler
        .arg(source)
        .arg(library("a"))
        .args(["-lpthread", "-lm", "-ldl", "-o"])
        .arg(&program));
    Command::new(program)
}
