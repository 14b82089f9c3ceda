//! Recording all that the host gives to a world. `docs/saves.md` has the format.

use std::borrow::Cow;

use populace_core::{
    Damage, FloatMode, Format, Source, Tape, decode, encode, hash_bytes, hash_tables,
};
use serde::{Deserialize, Serialize};

use crate::persist::call::{Bytes, Call};
use crate::world::{Meters, Tables};
use crate::{
    Error, FactValue, Input, Outcome, PathAnswer, Pose, RayAnswer, Settings, Space, Stimulus, Up,
    Viewer, World,
};

pub(crate) const FORMAT: Format = Format {
    name: "recording",
    mark: *b"POP-TAPE",
    version: 2,
};
/// A record's length, a check of that, and a check of its body.
pub(crate) const RECORD_HEADER: usize = 16;

pub(crate) fn damaged(damage: Damage) -> Error {
    Error::damaged(&FORMAT, damage)
}

/// The first record: all that a replay needs to make the same world.
#[derive(Serialize, Deserialize)]
pub(crate) struct Opening<'a, S = Space> {
    pub(crate) release: &'a str,
    pub(crate) space: S,
    pub(crate) settings: Settings,
    pub(crate) sources: Vec<Source>,
    /// After a reload, the sources alone would number them otherwise.
    pub(crate) names: Vec<String>,
    #[serde(serialize_with = "as_bytes")]
    pub(crate) level: &'a [u8],
    #[serde(serialize_with = "as_bytes")]
    pub(crate) save: &'a [u8],
}

/// The space of a recording of version 1, which has no `axes`.
#[derive(Deserialize)]
struct SpaceV1 {
    units_per_metre: f64,
    up: Up,
    left_handed: bool,
    origin: [f64; 3],
}

impl<'a> Opening<'a> {
    /// Reads the first record of a recording whose format has this `version`.
    pub(crate) fn read(version: u32, mut body: &'a [u8]) -> Result<Self, Damage> {
        if version >= 2 {
            return decode(&mut body, "the opening");
        }
        let Opening {
            release,
            space,
            settings,
            sources,
            names,
            level,
            save,
        } = decode(&mut body, "the opening")?;
        let SpaceV1 {
            units_per_metre,
            up,
            left_handed,
            origin,
        } = space;
        let space = Space {
            units_per_metre,
            up,
            left_handed,
            origin,
            axes: None,
        };
        Ok(Self {
            release,
            space,
            settings,
            sources,
            names,
            level,
            save,
        })
    }
}

pub(crate) fn as_bytes<S: serde::Serializer>(bytes: &&[u8], out: S) -> Result<S::Ok, S::Error> {
    out.serialize_bytes(bytes)
}

/// The input of one frame.
#[derive(Serialize, Deserialize)]
pub(crate) struct Given<'a> {
    seconds: f32,
    hour: Option<f32>,
    day_seconds: Option<f32>,
    viewers: Cow<'a, [Viewer]>,
    poses: Cow<'a, [Pose]>,
    outcomes: Cow<'a, [Outcome]>,
    ray_answers: Cow<'a, [RayAnswer]>,
    path_answers: Cow<'a, [PathAnswer]>,
    facts: Cow<'a, [FactValue]>,
    stimuli: Cow<'a, [Stimulus]>,
}

impl<'a> Given<'a> {
    pub(crate) fn of(
        &Input {
            seconds,
            hour,
            day_seconds,
            viewers,
            poses,
            outcomes,
            ray_answers,
            path_answers,
            facts,
            stimuli,
        }: &Input<'a>,
    ) -> Self {
        let viewers = viewers.into();
        let poses = poses.into();
        let outcomes = outcomes.into();
        Self {
            seconds,
            hour,
            day_seconds,
            viewers,
            poses,
            outcomes,
            ray_answers: ray_answers.into(),
            path_answers: path_answers.into(),
            facts: facts.into(),
            stimuli: stimuli.into(),
        }
    }

    pub(crate) fn input(&self) -> Input<'_> {
        let &Self {
            seconds,
            hour,
            day_seconds,
            ref viewers,
            ref poses,
            ref outcomes,
            ref ray_answers,
            ref path_answers,
            ref facts,
            ref stimuli,
        } = self;
        Input {
            seconds,
            hour,
            day_seconds,
            viewers,
            poses,
            outcomes,
            ray_answers,
            path_answers,
            facts,
            stimuli,
        }
    }
}

/// How a frame ended.
#[derive(Serialize, Deserialize)]
pub(crate) struct FrameEnd<'a> {
    /// The size of each wave of deferred work, for each budget.
    pub(crate) waves: [Cow<'a, [u16]>; 5],
    /// A hash of each table, or none at all.
    pub(crate) hashes: Cow<'a, [u32]>,
}

/// The header of a record with this `body`.
pub(crate) fn record_header(body: &[u8]) -> [u32; 4] {
    let length = body.len() as u32;
    let checksum = hash_bytes(body, 0);
    [length, !length, checksum as u32, (checksum >> 32) as u32]
}

#[derive(Default)]
pub(crate) struct Recorder {
    is_on: bool,
    /// Frames from one hashing of the tables to the next, or zero for never.
    check_every: u32,
    /// What the host has yet to take, and what it took last.
    fresh: Vec<u8>,
    taken: Vec<u8>,
    hashes: Vec<u32>,
}

impl Recorder {
    pub(crate) fn is_on(&self) -> bool {
        self.is_on
    }

    #[inline]
    pub(crate) fn note(&mut self, record: &impl Serialize) {
        if self.is_on {
            append(record, &mut self.fresh);
        }
    }

    pub(crate) fn end_frame(&mut self, tables: &Tables, meters: &Meters) {
        if !self.is_on {
            return;
        }
        self.hashes.clear();
        if tables
            .environment
            .clocks
            .frame
            .is_multiple_of(self.check_every.into())
        {
            hash_tables(tables, |_, hash| self.hashes.push(hash as u32));
        }
        let waves = meters.each_ref().map(|meter| match &meter.tape {
            Tape::Noting(sizes) | Tape::Playing(sizes) => Cow::from(sizes),
            Tape::Off => Cow::default(),
        });
        let hashes = Cow::from(&self.hashes);
        append(&Call::Stepped(FrameEnd { waves, hashes }), &mut self.fresh);
    }
}

fn append(record: &impl Serialize, out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + RECORD_HEADER, 0);
    encode(record, out);
    let (header, body) = out[start..].split_at_mut(RECORD_HEADER);
    header.copy_from_slice(bytemuck::bytes_of(&record_header(body)));
}

impl World {
    /// Begins a recording, from which a [`Replay`](crate::Replay) can repeat all that happens from now on. It opens
    /// with the level, the content and a save. Any earlier recording ends, and what was not taken of it is dropped.
    ///
    /// After every `check_every` frames it notes a hash of each table, by which a replay finds where it parts. With 1,
    /// that is the very frame, at a cost of several frames' time. With 0, nothing is checked.
    pub fn start_recording(&mut self, check_every: u32) {
        let _mode = FloatMode::enter();
        let environment = &self.tables.environment;
        let fresh = FORMAT.opening();
        let level = &environment.level.to_bytes();
        let save = &self.save(&[]);
        let taken = Vec::with_capacity(1 << 20);
        let hashes = Vec::with_capacity(64);
        self.recorder = Recorder {
            is_on: true,
            check_every,
            fresh,
            taken,
            hashes,
        };
        let space = self.host.space;
        let settings = self.settings.clone();
        let sources = environment.content.0.sources.clone();
        let names = environment.content.0.names.texts().to_vec();
        self.recorder.note(&Opening {
            release: env!("CARGO_PKG_VERSION"),
            space,
            settings,
            sources,
            names,
            level,
            save,
        });
        for &tile in environment
            .resident
            .held
            .iter()
            .filter(|&&tile| environment.level.tile(tile).is_none())
        {
            let file = environment.resident.file(tile as usize);
            self.recorder.note(&Call::AddTile(Bytes(&file)));
        }
        self.recorder.fresh.reserve(1 << 20);
        self.meters
            .iter_mut()
            .for_each(|meter| meter.tape = Tape::Noting(Vec::with_capacity(4096)));
    }

    /// What has been recorded since the last call. Put end to end, these bytes are the recording, and one that is cut
    /// short anywhere replays up to the cut. Take them in each frame, and recording allocates nothing.
    pub fn take_recording(&mut self) -> &[u8] {
        let Recorder { fresh, taken, .. } = &mut self.recorder;
        std::mem::swap(fresh, taken);
        fresh.clear();
        taken
    }

    /// Ends the recording. What is left of it can still be taken.
    pub fn stop_recording(&mut self) {
        self.recorder.is_on = false;
        self.meters
            .iter_mut()
            .for_each(|meter| meter.tape = Tape::Off);
    }
}
