//! A run as lines of JSON.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use populace::Name;
use populace_sandbox::{Error, FRAMES_PER_SECOND, Run};
use serde::Serialize;

use crate::files::{Replacement, failure};

#[derive(Serialize)]
struct EventLine<'a> {
    t: f64,
    event: &'a str,
    id: u64,
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    other: Option<u64>,
    #[serde(skip_serializing_if = "str::is_empty")]
    reason: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    cause: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<f32>,
}

#[derive(Serialize)]
struct ObjectLine<'a> {
    t: f64,
    id: u64,
    #[serde(rename = "type")]
    type_name: &'a str,
    presence: &'a str,
    pos: [f32; 3],
    doing: &'a str,
    state: &'a str,
    on_its_way: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    in_cover: bool,
}

pub(super) struct Trace<'a> {
    /// None for a pipe or a device, which is written to as it is.
    replacement: Option<Replacement<'a>>,
    name: String,
    file: BufWriter<File>,
    /// Frames from one list of all objects to the next.
    interval: u64,
}

impl<'a> Trace<'a> {
    pub(super) fn create(path: &'a Path, interval: u64) -> Result<Self, Error> {
        let name = path.display().to_string();
        let replacement = (path.is_file() || !path.exists())
            .then(|| Replacement::begin(path))
            .transpose()?;
        let file = replacement.as_ref().map_or_else(
            || File::create(path).map_err(failure(path)),
            Replacement::file,
        )?;
        Ok(Self {
            replacement,
            name,
            file: BufWriter::with_capacity(1 << 16, file),
            interval,
        })
    }

    /// Writes what there is to say after `frame`. Frame 0 is the start.
    pub(super) fn write(&mut self, run: &Run<'_>, frame: u64) -> Result<(), Error> {
        let content = run.world().content();
        let world = run.world();
        let t = (frame as f64 / f64::from(FRAMES_PER_SECOND) * 1e3).round() / 1e3;
        for event in run.events() {
            let name = content.text(event.name);
            let place = world.static_key(event.place);
            let other = (!event.other.is_null()).then(|| event.other.into());
            self.line(&EventLine {
                t,
                event: event.kind.name(),
                id: event.object.into(),
                name,
                place,
                other,
                reason: event.reason.name(),
                cause: content.text(event.cause),
                seconds: (event.seconds > 0.0).then_some(event.seconds),
            })?;
        }
        if frame.is_multiple_of(self.interval) {
            let in_cover = content.name("in_cover");
            for (id, object) in world
                .objects()
                .filter_map(|id| Some((id, world.object(id)?)))
            {
                self.line(&ObjectLine {
                    t,
                    id: id.into(),
                    type_name: content.text(object.type_name),
                    presence: object.presence.name(),
                    pos: object.position,
                    doing: if object.doing == Name::default() {
                        "idle"
                    } else {
                        content.text(object.doing)
                    },
                    state: object.state.name(),
                    on_its_way: object.on_its_way,
                    in_cover: in_cover
                        .is_some_and(|fact| world.fact(id, fact).is_ok_and(|value| value == 1.0)),
                })?;
            }
        }
        Ok(())
    }

    fn line(&mut self, line: &impl Serialize) -> Result<(), Error> {
        let written = serde_json::to_writer(&mut self.file, line).map_err(std::io::Error::from);
        written
            .and_then(|()| self.file.write_all(b"\n"))
            .map_err(|error| Error::File(self.name.clone(), error))
    }

    pub(super) fn finish(mut self) -> Result<(), Error> {
        self.file
            .flush()
            .map_err(|error| Error::File(self.name, error))?;
        self.replacement
            .map_or(Ok(()), |replacement| replacement.finish(&[]).map(drop))
    }
}
