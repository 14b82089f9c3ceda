//! The manual's commands, its links, and those of its examples that are not content.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use populace::Source;
use populace_sandbox::Scenario;

use crate::Folder;

/// The path and the text of the README, and of each page.
fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut paths: Vec<_> = std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "md"));
    paths.push(root.join("README.md"));
    paths
        .into_iter()
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

/// The blocks of a page that are in some language.
pub(crate) fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

const FLOOR: &str = "v 480 0 0\nv 480 0 20\nv 520 0 20\nv 520 0 0\nf 1 2 3 4\n";
const QUIET: &str = "seconds = 1\nlevel = { field = 20, lattice = 5 }\n";

#[test]
fn each_command_works() {
    let mut count = 0;
    for (path, page) in pages() {
        let lines = blocks(&page, "sh").into_iter().flat_map(str::lines);
        let lines = lines.filter_map(|line| {
            line.strip_prefix("populace ")
                .or(line.strip_prefix("cargo run --release -- "))
        });
        let folder = Folder::with(&["town.obj", "west.obj", "east.obj"].map(|name| (name, FLOOR)));
        for (nth, line) in lines.enumerate() {
            if nth == 0 {
                std::fs::create_dir(folder.0.path().join("scenarios")).unwrap();
                std::fs::write(folder.0.path().join("scenarios/quiet.toml"), QUIET).unwrap();
                folder.json(&[
                    "run",
                    "village",
                    "--seconds",
                    "2",
                    "--record",
                    "game.recording",
                ]);
                folder.json(&["bake", "town.obj", "-o", "fort.level"]);
            }
            let line = line.split('#').next().unwrap().replace(".glb", ".obj");
            let mut arguments: Vec<_> = line.split_whitespace().collect();
            if line.contains("--watch") || line.contains("--level") {
                arguments.extend(["--seconds", "1"]);
            } else if line.starts_with("run --") {
                // Other tests run the open world, so here only the flags are read.
                arguments.push("--help");
            }
            let (status, out, err) = folder.call(&arguments);
            assert_eq!(status, 0, "{}: populace {line}\n{out}{err}", path.display());
            count += 1;
        }
    }
    assert!(count > 20, "{count}");
}

#[test]
fn the_examples_of_scenarios_and_of_markers_load() {
    for page in [
        include_str!("../../../docs/scenarios.md"),
        include_str!("../../../docs/level-design.md"),
    ] {
        let text = QUIET.to_owned() + &blocks(page, "toml").concat();
        Scenario::parse(Source::new("page", text), Path::new(""))
            .map_err(|error| error.to_string())
            .unwrap();
    }
    let house =
        "v 0 0 0\nv 0 0 9\nv 40 0 9\nv 40 0 0\nv 0 2 0\no Ground\nf 1 2 3 4\no Window1\nf 1 2 5\n";
    let markers = blocks(include_str!("../../../docs/baking.md"), "toml")[0];
    let folder = Folder::with(&[("house.obj", house), ("markers.toml", markers)]);
    assert_eq!(
        folder.json(&[
            "bake",
            "house.obj",
            "--markers",
            "markers.toml",
            "-o",
            "level"
        ])["markers"],
        1
    );
}

/// What a link can name each heading by.
fn anchors(page: &str) -> BTreeSet<String> {
    let mut all = BTreeSet::new();
    for heading in page
        .split("```")
        .step_by(2)
        .flat_map(str::lines)
        .filter(|line| line.starts_with('#'))
    {
        let words = heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-");
        let anchor = words.replace(
            |letter: char| !letter.is_alphanumeric() && !"-_".contains(letter),
            "",
        );
        all.insert(if all.contains(&anchor) {
            anchor + "-1"
        } else {
            anchor
        });
    }
    all
}

#[test]
fn each_link_leads_somewhere_and_the_readme_leads_to_each_page() {
    let pages = pages();
    let mut broken = Vec::new();
    for (path, page) in &pages {
        for link in page
            .split("](")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(')')?.0))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.with_file_name(file)
            };
            let has_anchor =
                || anchors(&std::fs::read_to_string(&target).unwrap()).contains(anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
        let name = path.file_name().unwrap().to_str().unwrap();
        let readme = &pages.last().unwrap().1;
        assert!(
            name == "README.md" || readme.contains(&format!("(docs/{name})")),
            "{name}"
        );
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
