//! The node that plays the scene which the command line names, and quits with the verdict.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};

use godot::classes::Os;
use godot::prelude::*;
use populace::{Content, Errand, NewObject, Settings, Source};

use crate::Result;
use crate::checks::{Aim, Checks};
use crate::host::Npcs;
use crate::scenes::{Cast, Scene};

const USAGE: &str = "expected `-- SCENE [--seed NUMBER] [--tracks FILE]`";

#[derive(GodotClass)]
#[class(init, base = Node3D)]
struct Trial {
    run: Option<Run>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for Trial {
    fn ready(&mut self) {
        match Run::from_command_line(self.to_gd().upcast()) {
            Ok(run) => self.run = Some(run),
            Err(error) => eprintln!("{error}"),
        }
    }

    fn physics_process(&mut self, seconds: f32) {
        // Godot goes on after a panic. The run is then not put back, so the next frame quits.
        let Some(mut run) = self.run.take() else {
            return self.quit(Err("the scene could not be played".into()));
        };
        match run.step(seconds) {
            Ok(()) if run.time < run.seconds => self.run = Some(run),
            Ok(()) => self.quit(run.finish()),
            Err(error) => self.quit(Err(error)),
        }
    }
}

impl Trial {
    fn quit(&mut self, verdict: Result<()>) {
        if let Err(error) = &verdict {
            eprintln!("{error}");
        }
        self.base_mut().set_physics_process(false);
        let code = i32::from(verdict.is_err());
        self.base().get_tree().quit_ex().exit_code(code).done();
    }
}

struct Run {
    name: String,
    npcs: Npcs,
    checks: Checks,
    tracks: Option<BufWriter<File>>,
    /// The seconds that have been played, and that are to be played.
    time: f32,
    seconds: f32,
}

impl Run {
    fn from_command_line(root: Gd<Node3D>) -> Result<Self> {
        let arguments = Os::singleton().get_cmdline_user_args();
        let mut arguments = arguments.as_slice().iter().map(GString::to_string);
        let name = arguments.next().ok_or(USAGE)?;
        let scene = Scene::named(&name)?;
        // Budgets are counts, so that a busy machine plays the same scene.
        let mut settings = Settings::lockstep();
        let mut tracks = None;
        while let Some(flag) = arguments.next() {
            let value = arguments.next().ok_or(USAGE)?;
            match flag.as_str() {
                "--seed" => settings.seed = value.parse().map_err(|_| USAGE)?,
                "--tracks" => tracks = Some(create_tracks(&value)?),
                _ => return Err(USAGE.into()),
            }
        }

        let content = Content::parse(&[Source::new("content.toml", include_str!("content.toml"))])?;
        let mut npcs = Npcs::new(root, &scene.mesh, &content, &settings)?;
        let aim = populate(&mut npcs, &scene.cast)?;
        Ok(Self {
            name,
            npcs,
            checks: Checks::new(aim, scene.seconds),
            tracks,
            time: 0.0,
            seconds: scene.seconds,
        })
    }

    fn step(&mut self, seconds: f32) -> Result<()> {
        self.npcs.step(seconds, Vector3::ZERO)?;
        self.time += seconds;
        if let Some(row) = self.npcs.world.output().bad_rows.first() {
            return Err(format!("Populace skipped a row of input: {row:?}").into());
        }
        self.checks.take_frame(&self.npcs, self.time);
        self.write_tracks()
    }

    fn write_tracks(&mut self) -> Result<()> {
        let Some(file) = &mut self.tracks else {
            return Ok(());
        };
        for intent in self.npcs.world.output().intents {
            let [x, y, z] = self.npcs.bodies[&intent.object].position().to_array();
            let [intent_x, _, intent_z] = intent.velocity;
            writeln!(
                file,
                "{:.3},{},{x:.4},{y:.4},{z:.4},{intent_x:.3},{intent_z:.3}",
                self.time, intent.object
            )?;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        if let Some(file) = &mut self.tracks {
            file.flush()?;
        }
        println!("{}: {}", self.name, self.checks.finish(&self.npcs));
        let failures = Vec::from_iter(self.checks.failures.into_values());
        if failures.is_empty() {
            return Ok(());
        }
        Err(format!("{}\n{} failed", failures.join("\n"), self.name).into())
    }
}

fn create_tracks(path: &str) -> Result<BufWriter<File>> {
    let file = File::create(path).map_err(|error| format!("{path}: {error}"))?;
    let mut file = BufWriter::new(file);
    writeln!(file, "time,object,x,y,z,intent_x,intent_z")?;
    Ok(file)
}

fn populate(npcs: &mut Npcs, cast: &Cast) -> Result<Aim> {
    match cast {
        Cast::Walkers(walkers) => {
            let mut goals = BTreeMap::new();
            for walker in walkers {
                let new = NewObject::new("walker", walker.start.to_array());
                let object = npcs.world.create(&new)?;
                npcs.world
                    .send(object, &Errand::new(walker.goal.to_array()))?;
                goals.insert(object, walker.goal);
            }
            Ok(Aim::Arrive(goals))
        }
        Cast::Chasers(starts) => {
            for start in starts {
                npcs.world
                    .create(&NewObject::new("chaser", start.to_array()))?;
            }
            Ok(Aim::Surround(npcs.add_player(Vector3::ZERO)?))
        }
    }
}
