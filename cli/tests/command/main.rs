//! The `populace` command, run as a user runs it.

mod anomalies;
mod bake;
mod check;
mod counts;
mod debugging;
#[cfg(unix)]
mod durability;
mod forms;
mod level_tools;
#[cfg(target_os = "linux")]
mod limits;
mod manual;
mod outside_data;
mod plan;
mod project;
mod reference;
mod releases;
mod route;
mod run;
#[cfg(feature = "tracy")]
mod tracy;

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A folder in which to run the command.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// The exit status, standard output and standard error.
    fn call(&self, arguments: &[&str]) -> (i32, String, String) {
        self.outcome(Command::new(env!("CARGO_BIN_EXE_populace")).args(arguments))
    }

    /// The same, under the `limits` that a shell's `ulimit` sets.
    fn call_under(&self, limits: &str, arguments: &str) -> (i32, String, String) {
        let script = format!("ulimit {limits} && exec \"$0\" {arguments}");
        self.outcome(Command::new("bash").args(["-c", &script, env!("CARGO_BIN_EXE_populace")]))
    }

    fn outcome(&self, command: &mut Command) -> (i32, String, String) {
        let output = command.current_dir(&self.0).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (output.status.code().unwrap_or(-1), out, err)
    }

    /// What a call that must succeed prints with `--json`.
    fn json(&self, arguments: &[&str]) -> Value {
        let (status, out, err) = self.call(&[arguments, &["--json"]].concat());
        assert_eq!(status, 0, "{out}{err}");
        serde_json::from_str(&out).unwrap()
    }

    /// Checks that a call is refused as unusable, with a message that has each of `parts`.
    fn refuses(&self, arguments: &[&str], parts: &[&str]) {
        let (status, out, err) = self.call(arguments);
        assert!(
            status == 2 && out.is_empty() && parts.iter().all(|part| err.contains(part)),
            "{status} {parts:?} {err}"
        );
    }
}
