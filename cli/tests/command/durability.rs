//! Whatever stops a write, the old file stays whole.

use std::process::{Command, Stdio};

use crate::Folder;

const FLOOR: &str = "v 0 0 0\nv 0 0 90\nv 90 0 90\nv 90 0 0\nf 1 2 3 4\n";

fn names(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(&folder.0).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_write_that_fails_halfway_leaves_the_old_file_and_no_draft() {
    let folder = Folder::with(&[("floor.obj", FLOOR), ("old.html", "the old one")]);
    let runs = ["save", "record", "report", "trace-every 0.1 --trace"]
        .map(|flag| format!("run village --seconds 30 --{flag} old.html"));
    for call in runs
        .iter()
        .map(String::as_str)
        .chain(["bake floor.obj -o old.html"])
    {
        let (status, _, err) = folder.call_under("-f 1", call);
        assert!(
            status == 2 && err.contains("old.html: File too large"),
            "{call}: {status} {err}"
        );
        assert_eq!(folder.read("old.html"), "the old one", "{call}");
        assert_eq!(names(&folder), ["floor.obj", "old.html"], "{call}");
    }
}

#[test]
fn a_kill_at_any_moment_leaves_the_old_save_or_the_new() {
    let folder = Folder::with(&[]);
    let run = [
        "run",
        "server",
        "--lockstep",
        "--seconds",
        "0.1",
        "--save",
        "save",
    ];
    let path = folder.0.path().join("save");
    let new = (folder.call(&run), std::fs::read(&path).unwrap()).1;
    for round in 0..12 {
        names(&folder)
            .iter()
            .for_each(|name| std::fs::remove_file(folder.0.path().join(name)).unwrap());
        std::fs::write(&path, "old").unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_populace"));
        let mut child = command
            .current_dir(&folder.0)
            .args(run)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        // It is killed as its draft appears, as that is begun, or as that is full.
        let is_due = || {
            let mut files = std::fs::read_dir(&folder.0)
                .unwrap()
                .filter_map(|entry| entry.ok()?.metadata().ok());
            files.any(|file| file.len() != 3 && file.len() >= [0, 4, new.len() as u64][round % 3])
        };
        while !is_due() && child.try_wait().unwrap().is_none() {}
        _ = (child.kill(), child.wait());
        let left = std::fs::read(&path).unwrap();
        assert!(
            left == b"old" || left == new,
            "round {round}: {} bytes",
            left.len()
        );
    }
}

#[test]
fn a_recording_that_a_full_disk_cut_short_replays_up_to_the_cut() {
    let folder = Folder::with(&[]);
    let run = "run archetypes --lockstep --seconds 20 --record tape";
    folder.call_under("-f unlimited", run);
    let whole = std::fs::metadata(folder.0.path().join("tape"))
        .unwrap()
        .len();
    assert_eq!(
        folder
            .call_under(&format!("-f {}", whole * 3 / 4 / 1024), run)
            .0,
        2
    );
    let frames_replayed_rightly = || {
        let replayed = folder.json(&["replay", "tape"]);
        let frames = replayed["frames"].as_u64().unwrap();
        let seconds = (frames as f64 / 60.0).to_string();
        let (_, out, _) = folder.call(&[
            "run",
            "archetypes",
            "--lockstep",
            "--json",
            "--seconds",
            &seconds,
        ]);
        assert!(
            replayed["cut_short"] == true && out.contains(&replayed["hash"].to_string()),
            "{replayed} {out}"
        );
        frames
    };
    let frames = frames_replayed_rightly();
    assert!((300..1200).contains(&frames));

    // A power cut can leave zeros in place of what was written last. If the cut record lacked only zeros, it is whole again.
    let tape = folder.0.path().join("tape");
    std::fs::write(
        &tape,
        [std::fs::read(&tape).unwrap(), vec![0; 4096]].concat(),
    )
    .unwrap();
    assert!((frames..=frames + 1).contains(&frames_replayed_rightly()));
}

#[test]
fn a_link_and_the_permissions_of_the_old_file_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("floor.obj", FLOOR), ("real", "old")]);
    let [real, link] = ["real", "link"].map(|name| folder.0.path().join(name));
    symlink("real", &link)
        .and(std::fs::set_permissions(
            &real,
            PermissionsExt::from_mode(0o600),
        ))
        .unwrap();
    folder.json(&["bake", "floor.obj", "-o", "link"]);
    let now = real.metadata().unwrap();
    assert!(link.is_symlink() && now.len() > 100 && now.permissions().mode() & 0o777 == 0o600);
    std::fs::remove_file(&real).unwrap();
    folder.json(&["bake", "floor.obj", "-o", "link"]);
    assert!(link.is_symlink() && real.is_file());
}

#[test]
fn an_output_replaces_no_input_and_no_other_output() {
    let folder = Folder::with(&[("floor.obj", FLOOR), ("mine.TOML", "")]);
    folder.json(&[
        "run",
        "cutscene",
        "--seconds",
        "0.1",
        "--save",
        "save",
        "--record",
        "tape.csv",
    ]);
    for (call, cause) in [
        ("run cutscene --save mine.TOML", "people write"),
        ("run cutscene --load save --record ./save", "an input too"),
        (
            "run cutscene --save new --trace ./new",
            "another output too",
        ),
        ("replay tape.csv --analytics tape.csv", "an input too"),
        ("bake floor.obj -o new --draw new", "another output too"),
    ] {
        folder.refuses(&Vec::from_iter(call.split(' ')), &[cause]);
    }
    folder.json(&[
        "run",
        "cutscene",
        "--seconds",
        "0.2",
        "--load",
        "save",
        "--save",
        "save",
    ]);
    assert_eq!(
        names(&folder),
        ["floor.obj", "mine.TOML", "save", "tape.csv"]
    );
}
