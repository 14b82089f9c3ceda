//! `populace run --watch`: real speed, a reload on each save, and a line for each thing that an NPC starts to do.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use populace::{Event, EventKind, Source};
use populace_sandbox::{Error, FRAMES_PER_SECOND, Run, Scenario};

/// Frames from one reading of the files to the next. Reading them works with every editor and every file system. What
/// is read counts only once it has been the same twice, since an editor may be halfway through a save.
const POLL_FRAMES: u64 = 6;

pub(super) struct Watch<'a> {
    scenario: &'a Path,
    /// What the files said at the last reload, and at the last reading.
    tried: Result<Vec<Source>, String>,
    read: Result<Vec<Source>, String>,
    start: Instant,
    out: Box<dyn Write>,
}

impl<'a> Watch<'a> {
    pub(super) fn new(path: &'a Path, scenario: &Scenario, to_stderr: bool) -> Result<Self, Error> {
        let sources = scenario.sources()?;
        let out: Box<dyn Write> = if to_stderr {
            Box::new(std::io::stderr())
        } else {
            Box::new(std::io::stdout())
        };
        Ok(Self {
            scenario: path,
            tried: Ok(sources.clone()),
            read: Ok(sources),
            start: Instant::now(),
            out,
        })
    }

    /// Does all that comes after this many `frames`, and waits for the next. Returns false if nobody reads any more.
    pub(super) fn follow(&mut self, run: &mut Run<'_>, frames: u64) -> bool {
        let mut lines: Vec<_> = run
            .events()
            .iter()
            .filter_map(|event| line(run, event))
            .collect();
        if frames.is_multiple_of(POLL_FRAMES) {
            let now = Scenario::open(self.scenario)
                .and_then(|scenario| scenario.sources())
                .map_err(|error| error.to_string());
            if std::mem::replace(&mut self.read, now) == self.read && self.read != self.tried {
                self.tried = self.read.clone();
                match self
                    .read
                    .clone()
                    .and_then(|sources| run.reload(&sources).map_err(|error| error.to_string()))
                {
                    Ok(adjustments) => lines.extend(
                        ["reloaded".into()]
                            .into_iter()
                            .chain(adjustments.iter().map(|one| format!("  {one}"))),
                    ),
                    Err(error) => lines.push(format!(
                        "not reloaded, and the old content goes on:\n{error}"
                    )),
                }
            }
        }
        let due = Duration::from_secs_f64(frames as f64 / f64::from(FRAMES_PER_SECOND));
        std::thread::sleep(due.saturating_sub(self.start.elapsed()));
        lines
            .iter()
            .all(|line| writeln!(self.out, "{:8.2} s  {line}", run.time()).is_ok())
    }
}

fn line(run: &Run<'_>, event: &Event) -> Option<String> {
    let world = run.world();
    let content = run.world().content();
    let object = world
        .object(event.object)
        .filter(|object| object.presence == populace::Presence::Real)?;
    let verb = match event.kind {
        EventKind::TaskStarted => "starts",
        EventKind::NeedChosen => "sets out to",
        EventKind::StateEntered => "enters the state",
        EventKind::OptionChosen => "chooses",
        EventKind::PlanStarted => "plans to",
        EventKind::NoPlan => "has no plan to",
        _ => return None,
    };
    let who = run
        .name_of(event.object)
        .unwrap_or(content.text(object.type_name));
    let place = world.static_key(event.place);
    Some(format!(
        "{who} {} {verb} {}{}",
        event.object,
        content.text(event.name),
        place.map_or(String::new(), |key| format!(" at {key}"))
    ))
}
