//! The container of saves and levels: a version, a checksum, and named chunks. `docs/saves.md` has the layout.

use std::collections::BTreeMap;

use bytemuck::checked::CheckedBitPattern;
use bytemuck::{NoUninit, Pod};
use serde::{Deserialize, Serialize};

use crate::{Restore, State, hash_bytes, walk};

/// The mark, the version, the length of the body and its checksum.
const HEADER: usize = 8 + 4 + 8 + 8;
/// No LZ4 block unpacks to more than this many times its size.
const MOST_GROWTH: usize = 255;

/// A kind of file.
pub struct Format {
    /// What messages call it.
    pub name: &'static str,
    /// Its first bytes.
    pub mark: [u8; 8],
    /// The version that this build writes, and the newest that it reads.
    pub version: u32,
}

impl Format {
    /// The version that `bytes` claim, and what follows it.
    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<(u32, &'a [u8]), Damage> {
        let Some(rest) = bytes.strip_prefix(&self.mark) else {
            return Err(match self.mark.starts_with(bytes) {
                true => Damage::new("it is cut short"),
                false => Damage::new(format!(
                    "it does not begin as a Populace {} does",
                    self.name
                )),
            });
        };
        let (version, rest) = rest
            .split_first_chunk()
            .ok_or(Damage::new("it is cut short"))?;
        match u32::from_le_bytes(*version) {
            version if version > self.version => Err(Damage::Newer(version)),
            version => Ok((version, rest)),
        }
    }

    /// The mark and the version.
    pub fn opening(&self) -> Vec<u8> {
        [&self.mark[..], &self.version.to_le_bytes()].concat()
    }
}

/// Why stored bytes cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Damage {
    /// They are not what was written, for this reason.
    Broken(String),
    /// They have this later version.
    Newer(u32),
}

impl Damage {
    /// Broken bytes.
    pub fn new(cause: impl Into<String>) -> Self {
        Self::Broken(cause.into())
    }

    /// Fails unless `is_valid`, and names the `part` at fault.
    pub fn check(is_valid: bool, part: &str) -> Result<(), Self> {
        if is_valid {
            Ok(())
        } else {
            Err(Self::in_part(part))
        }
    }

    fn in_part(part: &str) -> Self {
        Self::new(format!("its part `{part}` makes no sense"))
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Label<'a> {
    name: &'a str,
    row_size: usize,
    size: usize,
    packed: usize,
}

/// Writes an archive.
pub struct Writer {
    bytes: Vec<u8>,
    scratch: Vec<u8>,
}

impl Writer {
    /// An archive with no chunks.
    pub fn new(format: &Format) -> Self {
        let mut bytes = format.opening();
        bytes.resize(HEADER, 0);
        Self {
            bytes,
            scratch: Vec::new(),
        }
    }

    /// Adds a chunk of rows that have this size.
    pub fn chunk(&mut self, name: &str, bytes: &[u8], row_size: usize) {
        self.scratch.resize(
            self.scratch
                .len()
                .max(lz4_flex::block::get_maximum_output_size(bytes.len())),
            0,
        );
        let packed = lz4_flex::block::compress_into(bytes, &mut self.scratch)
            .expect("there is room for the worst");
        encode(
            &Label {
                name,
                row_size,
                size: bytes.len(),
                packed,
            },
            &mut self.bytes,
        );
        self.bytes.extend_from_slice(&self.scratch[..packed]);
    }

    /// Adds a chunk of plain rows.
    pub fn rows<T: NoUninit>(&mut self, name: &str, rows: &[T]) {
        self.chunk(name, bytemuck::cast_slice(rows), size_of::<T>());
    }

    /// Adds a chunk that holds one value.
    pub fn value(&mut self, name: &str, value: &impl Serialize) {
        let mut bytes = Vec::new();
        encode(value, &mut bytes);
        self.rows(name, &bytes);
    }

    /// Adds a chunk for each piece of `state`, named by its path.
    pub fn state(&mut self, state: &dyn State) {
        walk(state, |piece| {
            self.chunk(&piece.path.join("."), piece.bytes, piece.row_size)
        });
    }

    /// The same, with `name` at the head of each path.
    pub fn state_at(&mut self, name: &str, state: &dyn State) {
        walk(state, |piece| {
            self.chunk(
                &[&[name], piece.path].concat().join("."),
                piece.bytes,
                piece.row_size,
            )
        });
    }

    /// The whole archive.
    pub fn finish(mut self) -> Vec<u8> {
        let (header, body) = self.bytes.split_at_mut(HEADER);
        header[12..20].copy_from_slice(&(body.len() as u64).to_le_bytes());
        let checksum = hash_bytes(body, hash_bytes(&header[..20], 0));
        header[20..].copy_from_slice(&checksum.to_le_bytes());
        self.bytes
    }
}

/// Appends `value` to `bytes`, in the `postcard` encoding.
pub fn encode(value: &impl Serialize, bytes: &mut Vec<u8>) {
    postcard::to_io(value, bytes).expect("a vector takes any value");
}

/// Reads a value from the front of `bytes`, and moves them on. An error names `part`.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8], part: &str) -> Result<T, Damage> {
    let (value, rest) = postcard::take_from_bytes(bytes).map_err(|_| Damage::in_part(part))?;
    *bytes = rest;
    Ok(value)
}

/// An archive whose checksum is right.
pub struct Archive<'a> {
    /// Chunks can share a name, and then keep their order.
    chunks: BTreeMap<&'a str, Vec<(Label<'a>, &'a [u8])>>,
}

impl<'a> Archive<'a> {
    /// Checks `bytes`, and finds the chunks in them.
    pub fn open(format: &Format, bytes: &'a [u8]) -> Result<Self, Damage> {
        format.open(bytes)?;
        let (header, mut body) = bytes
            .split_at_checked(HEADER)
            .ok_or(Damage::new("it is cut short"))?;
        let [length, checksum] =
            [12, 20].map(|at| bytemuck::pod_read_unaligned::<u64>(&header[at..at + 8]));
        if length != body.len() as u64 {
            let cause = if length > body.len() as u64 {
                "it is cut short"
            } else {
                "it runs on past its end"
            };
            return Err(Damage::new(format!(
                "{cause}: it has {} of {length} bytes after its header",
                body.len()
            )));
        } else if checksum != hash_bytes(body, hash_bytes(&header[..20], 0)) {
            return Err(Damage::new("its checksum is wrong"));
        }
        let mut chunks = BTreeMap::<_, Vec<_>>::new();
        while !body.is_empty() {
            let label: Label<'_> = decode(&mut body, "the list of chunks")?;
            let packed = body
                .split_off(..label.packed)
                .ok_or_else(|| Damage::in_part(label.name))?;
            Damage::check(label.size / MOST_GROWTH <= packed.len(), label.name)?;
            chunks.entry(label.name).or_default().push((label, packed));
        }
        Ok(Self { chunks })
    }

    /// Unpacks chunk number `nth` of those called `name` into what `room` gives for its number of rows.
    fn fill<'r, T: Pod>(
        &self,
        name: &str,
        nth: usize,
        row_size: usize,
        room: impl FnOnce(usize) -> Option<&'r mut [T]>,
    ) -> Result<(), Damage> {
        let chunk = self.chunks.get(name).and_then(|chunks| chunks.get(nth));
        let &(label, packed) =
            chunk.ok_or_else(|| Damage::new(format!("it lacks the part `{name}`")))?;
        Damage::check(
            label.row_size == row_size && label.size.is_multiple_of(row_size),
            name,
        )?;
        let room = room(label.size / size_of::<T>()).ok_or_else(|| Damage::in_part(name))?;
        let unpacked = lz4_flex::block::decompress_into(packed, bytemuck::cast_slice_mut(room));
        Damage::check(unpacked.is_ok_and(|size| size == label.size), name)
    }

    /// Whether it has a chunk called `name`.
    pub fn has(&self, name: &str) -> bool {
        self.chunks.contains_key(name)
    }

    /// The rows of chunk number `nth` of those called `name`.
    pub fn nth_rows<T: CheckedBitPattern>(&self, name: &str, nth: usize) -> Result<Vec<T>, Damage> {
        let mut bytes = Vec::<u8>::new();
        self.fill(name, nth, size_of::<T>(), |size| {
            bytes = vec![0; size];
            Some(&mut bytes[..])
        })?;
        let mut rows = Vec::with_capacity(bytes.len() / size_of::<T>());
        for row in bytes.chunks_exact(size_of::<T>()) {
            rows.push(
                bytemuck::checked::try_pod_read_unaligned(row)
                    .map_err(|_| Damage::in_part(name))?,
            );
        }
        Ok(rows)
    }

    /// The name, the size of a row and the bytes of each chunk, for tools that change them.
    pub fn unpack(&self) -> Result<Vec<(String, usize, Vec<u8>)>, Damage> {
        let unpack = |&(
            Label {
                name,
                row_size,
                size,
                ..
            },
            packed,
        ): &(Label<'_>, &[u8])| {
            Ok((
                name.into(),
                row_size,
                lz4_flex::block::decompress(packed, size).map_err(|_| Damage::in_part(name))?,
            ))
        };
        self.chunks.values().flatten().map(unpack).collect()
    }

    /// The rows of the chunk called `name`.
    pub fn rows<T: CheckedBitPattern>(&self, name: &str) -> Result<Vec<T>, Damage> {
        self.nth_rows(name, 0)
    }

    /// The value in the chunk called `name`.
    pub fn value<T: for<'de> Deserialize<'de>>(&self, name: &str) -> Result<T, Damage> {
        decode(&mut &self.rows::<u8>(name)?[..], name)
    }

    /// Restores `state` from the chunks under `path`.
    pub fn restore(&self, path: &str, state: &mut dyn Restore) -> Result<(), Damage> {
        state.restore(&mut Restorer {
            archive: self,
            path: path.to_owned(),
            nth: 0,
        })
    }
}

/// Reads the pieces of a [`State`] back from an archive.
pub struct Restorer<'a> {
    archive: &'a Archive<'a>,
    path: String,
    /// How many pieces at this path have been read.
    nth: usize,
}

impl Restorer<'_> {
    /// Restores a field.
    pub fn field(&mut self, name: &str, field: &mut dyn Restore) -> Result<(), Damage> {
        self.archive
            .restore(&format!("{}.{name}", self.path), field)
    }

    /// Reads the next piece into what `room` gives for its number of rows. `None` refuses that number.
    pub fn fill<'r, T: Pod>(
        &mut self,
        room: impl FnOnce(usize) -> Option<&'r mut [T]>,
    ) -> Result<(), Damage> {
        self.nth += 1;
        self.archive
            .fill(&self.path, self.nth - 1, size_of::<T>(), room)
    }

    /// The rows of the next piece.
    pub fn rows<T: CheckedBitPattern>(&mut self) -> Result<Vec<T>, Damage> {
        self.nth += 1;
        self.archive.nth_rows(&self.path, self.nth - 1)
    }
}
