//! `populace replay`.

use std::path::PathBuf;

use indicatif::HumanCount;
use populace::Replay;
use populace_sandbox::{Detector, Error};
use serde_json::json;

use crate::files::{in_file, keep_apart, read};
use crate::machine::Machine;
use crate::report::{self, Collector, Moment};
use crate::{Report, progress};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A recording, from `populace run --record` or from any engine
    file: PathBuf,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    report: report::Arguments,
    /// Check the world's invariants after every frame
    #[arg(long)]
    validate: bool,
    /// List what no designer would want, such as NPCs that are stuck, idle or inside a wall
    #[arg(long)]
    anomalies: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Report, Error> {
    let path = &arguments.file;
    let mut host = arguments.machine.host()?;
    keep_apart([path], arguments.report.outputs())?;
    let mut collector = Collector::new(&arguments.report, &path.display().to_string(), &mut host)?;
    let mut replay = Replay::open(read(path)?, &host).map_err(in_file(path))?;
    replay.read_in_metres();
    let mut playing = progress::bar("Replaying");
    let mut detector = arguments.anomalies.then(Detector::default);
    let parting = loop {
        collector.take(
            &Moment::of_replay(&replay).with_anomalies(detector.as_ref().map(Detector::anomalies)),
        )?;
        if arguments.validate {
            replay.world().validate()?;
        }
        match replay.step() {
            Ok(true) => {
                if let Some(detector) = &mut detector {
                    detector.take_frame(replay.world(), replay.seconds() as f32);
                }
                playing(replay.progress() as f32);
            }
            Ok(false) => break None,
            Err(error @ populace::Error::Diverged { .. }) => break Some(error),
            Err(error) => return Err(in_file(path)(error)),
        }
    };

    let frames = replay.world().stats().frames;
    let hash = format!("{:016x}", replay.world().hash());
    let cut_short = parting.is_none() && replay.progress() < 1.0;
    let mut text = format!(
        "{}: replayed to frame {}, with the hash {hash}\n",
        path.display(),
        HumanCount(frames)
    );
    let mut json = json!({ "frames": frames, "hash": hash, "cut_short": cut_short, "release": replay.release(), "diverged": null });
    if let Some(error @ populace::Error::Diverged { frame, table, .. }) = &parting {
        text += &format!("FAILED: {error}\n");
        json["diverged"] = json!({ "frame": frame, "table": table });
    } else if cut_short {
        text += "The recording is cut short after that frame.\n";
    }
    if !replay.is_exact() {
        text += &format!(
            "Populace {} recorded it, so it was not checked and may have gone another way.\n",
            replay.release()
        );
    }
    let timing = "Positions are in metres with Y up. Frame times are those of the replay, and not of the game.";
    let end = Moment::of_replay(&replay).with_anomalies(detector.as_ref().map(Detector::anomalies));
    collector.finish(&end, &[text.clone(), timing.into()], &[])?;
    let mut report = Report {
        text,
        json,
        passed: parting.is_none(),
    };
    if let Some(detector) = &detector {
        crate::anomalies::add_to(&mut report, detector.anomalies());
    }
    Ok(report)
}
