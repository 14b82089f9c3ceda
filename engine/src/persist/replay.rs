//! Repeating a run from its recording.

use populace_core::{Damage, FloatMode, SECOND, Tape, Time, hash_tables};

use crate::persist::call::{STEP, STEPPED, read, repeat};
use crate::persist::recording::{
    FORMAT, FrameEnd, Given, Opening, RECORD_HEADER, damaged, record_header,
};
use crate::{Content, Error, Host, Level, Settings, Space, World};

/// A run that is being repeated from its [recording](World::start_recording), without the game that made it.
pub struct Replay {
    world: Box<World>,
    recording: Vec<u8>,
    /// Where the next record starts.
    next: usize,
    release: String,
    /// That of the recording's calls.
    space: Space,
    played: Time,
    is_in_metres: bool,
}

/// The body of the record that starts at `next`, which is moved on. `None` if the recording ends within it or before.
fn record<'a>(recording: &'a [u8], next: &mut usize) -> Result<Option<&'a [u8]>, Error> {
    let Some((header, rest)) = recording[*next..].split_at_checked(RECORD_HEADER) else {
        return Ok(None);
    };
    let header: [u32; 4] = bytemuck::pod_read_unaligned(header);
    let length = if header[0] == !header[1] {
        header[0] as usize
    } else {
        0
    };
    match rest.get(..header[0] as usize) {
        None if length > 0 => Ok(None),
        Some(body) if header == record_header(body) => {
            *next += RECORD_HEADER + body.len();
            Ok(Some(body))
        }
        // After a power cut, a file can be longer than what was written to it, and end in zeros.
        _ if recording[*next + RECORD_HEADER + length - 1..]
            .iter()
            .all(|&byte| byte == 0) =>
        {
            Ok(None)
        }
        _ => Err(damaged(Damage::new(format!(
            "the checksum of the record at byte {next} is wrong"
        )))),
    }
}

/// A call whose arguments have yet to be read.
struct RecordedCall<'a> {
    number: u32,
    arguments: &'a [u8],
}

/// `None` at the end of one world's recording.
fn next_call<'a>(recording: &'a [u8], next: &mut usize) -> Result<Option<RecordedCall<'a>>, Error> {
    if begins_anew(recording, *next) {
        return Ok(None);
    }
    let Some(mut body) = record(recording, next)? else {
        return Ok(None);
    };
    let number = read(&mut body)?;
    Ok(Some(RecordedCall {
        number,
        arguments: body,
    }))
}

/// The world and the release of the recording that starts at `next`, which is moved on to its first call.
fn open_at(recording: &[u8], next: &mut usize, host: &Host) -> Result<(Box<World>, String), Error> {
    let (version, records) = FORMAT.open(&recording[*next..]).map_err(damaged)?;
    *next = recording.len() - records.len();
    let body = record(recording, next)?
        .ok_or_else(|| damaged(Damage::new("it is cut short before its first frame")))?;
    let opening = Opening::read(version, body).map_err(damaged)?;
    let host = &Host {
        space: opening.space,
        ..host.clone()
    };
    let level = Level::from_bytes(opening.level)?;
    let content = Content::parse_with(&opening.sources, &opening.names)?;
    let mut world = boxed_world(host, &level, &content, &opening.settings)?;
    world.load(opening.save)?;
    Ok((world, opening.release.to_owned()))
}

/// It is never inlined, so that no copy of the world lies on the stack while content or a save is loaded.
#[inline(never)]
fn boxed_world(
    host: &Host,
    level: &Level,
    content: &Content,
    settings: &Settings,
) -> Result<Box<World>, Error> {
    World::new(host, level, content, settings).map(Box::new)
}

/// Whether another recording starts at `next`. No record starts as one does.
fn begins_anew(recording: &[u8], next: usize) -> bool {
    recording[next..].starts_with(&FORMAT.mark)
}

impl Replay {
    /// Makes the world as it was when the recording began. It runs on the threads of `host`, in the space of the
    /// recording.
    pub fn open(recording: Vec<u8>, host: &Host) -> Result<Self, Error> {
        let _mode = FloatMode::enter();
        let mut next = 0;
        let (world, release) = open_at(&recording, &mut next, host)?;
        Ok(Self {
            space: world.host.space,
            world,
            release,
            played: 0,
            is_in_metres: false,
            recording,
            next,
        })
    }

    /// Whether a file begins as a recording does.
    #[doc(hidden)]
    pub fn recognises(bytes: &[u8]) -> bool {
        bytes.starts_with(&FORMAT.mark)
    }

    /// Has the world answer in metres with Y up, whatever the game's space was. Its output stays in that.
    #[doc(hidden)]
    pub fn read_in_metres(&mut self) {
        self.world.host.space = Space::default();
        self.is_in_metres = true;
    }

    /// The sum of the time steps so far.
    #[doc(hidden)]
    pub fn seconds(&self) -> f64 {
        let _mode = FloatMode::enter();
        self.played as f64 / SECOND as f64
    }

    /// The release that made the recording, such as "0.1.0".
    pub fn release(&self) -> &str {
        &self.release
    }

    /// Whether that is this release. Any other gives the world the same input, checks no hash, and passes over each call
    /// that is refused, so the run may go another way.
    pub fn is_exact(&self) -> bool {
        self.release == env!("CARGO_PKG_VERSION")
    }

    /// The world as of the last frame. Its [output](World::output) is what the game got.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The share of the recording that has been played. After the last frame it is 1, unless the recording was cut.
    pub fn progress(&self) -> f64 {
        let _mode = FloatMode::enter();
        self.next as f64 / self.recording.len() as f64
    }

    /// Repeats the calls up to the next frame, and that frame. Returns false if there is none. If the world then differs
    /// from the recorded one, the error is [`Error::Diverged`]. Where recordings were put end to end, it goes on with the next one's world.
    pub fn step(&mut self) -> Result<bool, Error> {
        let _mode = FloatMode::enter();
        self.world.host.space = self.space;
        let mut stepped = self.repeat_frame();
        while matches!(stepped, Ok(false)) && self.has_sequel() {
            stepped =
                open_at(&self.recording, &mut self.next, &self.world.host).and_then(|opened| {
                    (self.world, self.release) = opened;
                    self.space = self.world.host.space;
                    self.repeat_frame()
                });
        }
        self.world.host.space = if self.is_in_metres {
            Space::default()
        } else {
            self.space
        };
        if matches!(stepped, Ok(true)) {
            self.played += self.world.tables.environment.clocks.step;
        }
        stepped
    }

    /// Whether the recording of another world follows, with all of its opening.
    fn has_sequel(&self) -> bool {
        let mut opening = self.next + FORMAT.opening().len();
        begins_anew(&self.recording, self.next)
            && opening <= self.recording.len()
            && !matches!(record(&self.recording, &mut opening), Ok(None))
    }

    fn repeat_frame(&mut self) -> Result<bool, Error> {
        let is_checked = self.is_exact();
        let Self {
            world,
            recording,
            next,
            ..
        } = self;
        while let Some(mut call) = next_call(recording, next)? {
            let acceptance = match call.number {
                STEP => {
                    let given = read(&mut call.arguments)?;
                    run_frame(world, &given, next_call(recording, next)?, is_checked)?;
                    return Ok(true);
                }
                STEPPED => return Err(damaged(Damage::new("a frame ends that never began"))),
                number => repeat(world, number, call.arguments)?,
            };
            if is_checked && let Err(error) = acceptance {
                return Err(diverged(
                    world,
                    "population".into(),
                    format!(": a call was refused: {error}"),
                ));
            }
        }
        Ok(false)
    }
}

/// Runs a frame. One with no `ending` is the one in which the game stopped, and runs under its budgets unchecked.
fn run_frame(
    world: &mut World,
    given: &Given<'_>,
    ending: Option<RecordedCall<'_>>,
    is_checked: bool,
) -> Result<(), Error> {
    let (tapes, hashes) = match ending {
        Some(mut call) if call.number == STEPPED => {
            let FrameEnd { waves, hashes } = read(&mut call.arguments)?;
            (waves.map(|sizes| Tape::Playing(sizes.into_owned())), hashes)
        }
        Some(_) => return Err(damaged(Damage::new("a frame begins that never ends"))),
        None => Default::default(),
    };
    world
        .meters
        .iter_mut()
        .zip(tapes)
        .for_each(|(meter, tape)| meter.tape = tape);
    world.step(&given.input())?;

    let mut recorded = hashes.iter();
    let mut first = None;
    if is_checked && !hashes.is_empty() {
        hash_tables(&world.tables, |table, hash| {
            if recorded.next() != Some(&(hash as u32)) {
                first.get_or_insert(table);
            }
        });
    }
    first.map_or(Ok(()), |table| {
        Err(diverged(
            world,
            table.join(".").trim_end_matches('.').into(),
            String::new(),
        ))
    })
}

fn diverged(world: &World, table: String, note: String) -> Error {
    Error::Diverged {
        frame: world.tables.environment.clocks.frame,
        table,
        note,
    }
}
