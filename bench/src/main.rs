//! The table against peers.

use std::cell::LazyCell;
use std::process::ExitCode;

use clap::Parser;
use populace_bench::avoidance::Crowd;
use populace_bench::cones::Cones;
use populace_bench::cover::CoverQueries;
use populace_bench::plans::Soldier;
use populace_bench::race::Times;
use populace_bench::routes::Routes;
use populace_bench::trees::race_bonsai;
#[cfg(feature = "native-peers")]
use populace_bench::{city, crowd, native, sight};
use populace_core::lanes::Simd;
use serde_json::json;

/// Each row's name and its peer.
const ROWS: [(&str, &str); 13] = [
    ("cones", "glam, array of structs"),
    ("cover", "glam, array of structs"),
    ("positions", "the same grid, scalar"),
    ("sight", "Embree 4 rtcOccluded1"),
    ("route", "pathfinding A*"),
    ("route-ch", "fast_paths"),
    ("route-closed", "pathfinding A*"),
    ("navmesh", "Detour"),
    ("avoidance", "dodgy_2d"),
    ("crowd", "DetourCrowd"),
    ("goap", "dogoap"),
    ("tree", "bonsai-bt"),
    ("tree-idle", "bonsai-bt"),
];

/// What a row needs that is not there, if anything.
fn lacks(row: &str) -> Option<&'static str> {
    match row {
        "sight" | "navmesh" | "crowd" if !cfg!(feature = "native-peers") => {
            Some("`--features native-peers`")
        }
        "goap" if std::env::var_os("POPULACE_DATA").is_none() => Some("POPULACE_DATA"),
        _ => None,
    }
}

/// Times Populace and a peer in turn on the same work, on one thread, and compares their answers.
#[derive(Parser)]
#[command(
    after_help = "Exit status: 0 fine, 1 an answer was wrong, 2 unusable input. No time is a failure."
)]
struct Arguments {
    /// The rows to run [default: all]
    #[arg(value_parser = ROWS.map(|(row, _)| row))]
    rows: Vec<String>,
    /// Print one JSON object instead of a table
    #[arg(long)]
    json: bool,
    /// Do little work on a small network, which checks the answers but says little about speed
    #[arg(long)]
    quick: bool,
    /// The instructions for our kernels [default: the best]
    #[arg(long, value_parser = Simd::available().map(Simd::name).collect::<Vec<_>>())]
    simd: Option<String>,
}

fn main() -> ExitCode {
    let Arguments {
        rows,
        json,
        quick,
        simd,
    } = Arguments::parse();
    let simd = Simd::available()
        .find(|other| simd.as_deref() == Some(other.name()))
        .unwrap_or(Simd::best());
    let mut routes = LazyCell::new(|| Routes::new(if quick { 2500.0 } else { f32::INFINITY }));
    #[cfg(feature = "native-peers")]
    let (side, segments, pairs) = if quick {
        (200.0, 10_000, 50)
    } else {
        (1000.0, 100_000, 300)
    };
    #[cfg(feature = "native-peers")]
    let city = LazyCell::new(|| city::Scene::bake(&city::city(side)));
    let (kernel_rounds, route_rounds) = if quick { (3, 1) } else { (301, 7) };

    let mut table = format!(
        "{:12} {:24} {:>12} {:>14} {:>9}\n",
        "row", "peer", "ours (ns)", "peer (ns)", "ratio"
    );
    let mut results = Vec::new();
    for (row, peer) in ROWS
        .into_iter()
        .filter(|(row, _)| rows.is_empty() || rows.iter().any(|other| other == row))
    {
        if let Some(need) = lacks(row) {
            eprintln!(
                "{}: `{row}` needs {need}",
                if rows.is_empty() { "left out" } else { "error" }
            );
            match rows.is_empty() {
                true => continue,
                false => return ExitCode::from(2),
            }
        }
        eprintln!("Running {row}");
        let times = match row {
            "cones" => Cones::default().race(simd, kernel_rounds),
            "cover" => CoverQueries::default().race(simd, kernel_rounds),
            "positions" => CoverQueries::world(if quick { 50_000 } else { 2_500_000 })
                .race(simd, 3 * route_rounds),
            "goap" => Soldier::read()
                .map_err(|error| error.to_string())
                .and_then(|soldier| {
                    soldier.race(if quick { 50 } else { usize::MAX }, route_rounds)
                }),
            "tree" => race_bonsai(simd, 1, 3 * route_rounds),
            "tree-idle" => race_bonsai(simd, 16, 3 * route_rounds),
            "avoidance" => Crowd::default().race(simd, kernel_rounds),
            #[cfg(feature = "native-peers")]
            "sight" => native::race_embree(
                &city,
                &sight::segments(side, segments),
                simd,
                3 * route_rounds,
            ),
            #[cfg(feature = "native-peers")]
            "navmesh" => native::race_all_levels(&city, pairs, route_rounds),
            #[cfg(feature = "native-peers")]
            "crowd" => crowd::race(simd, if quick { 20 } else { 90 }),
            "route" => routes.race_a_star(simd, route_rounds),
            "route-closed" => {
                LazyCell::force_mut(&mut routes).race_closed(simd, route_rounds, 1000)
            }
            _ => routes.race_fast_paths(simd, route_rounds),
        };
        let Times { ours, peer: theirs } = match times {
            Ok(times) => times,
            Err(difference) => {
                eprintln!("error: {row}: {difference}");
                return ExitCode::FAILURE;
            }
        };
        table += &format!(
            "{row:12} {peer:24} {ours:12.0} {theirs:14.0} {:8.1}×\n",
            theirs / ours
        );
        results.push(json!({ "row": row, "peer": peer, "ours_ns": ours, "peer_ns": theirs, "ratio": theirs / ours }));
    }
    match json {
        true => println!("{}", json!({ "simd": simd.name(), "rows": results })),
        false => println!("{table}\nOur kernels used {}.", simd.name()),
    }
    ExitCode::SUCCESS
}
