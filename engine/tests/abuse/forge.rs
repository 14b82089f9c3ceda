//! Changing what is inside a save, a level, a piece, a tile or a recording, and putting its checksums right.

use populace_core::{Archive, Format, Writer, hash_bytes};

/// Whole numbers and floats at which code goes wrong.
const EDGES: [u32; 14] = [
    0,
    1,
    2,
    7,
    255,
    4096,
    0xffff,
    0x7fff_ffff,
    0x8000_0000,
    u32::MAX,
    0x7fc0_0000,
    0x7f80_0000,
    0xbf80_0000,
    0x4b18_9680,
];

/// An archive, taken apart.
#[derive(Clone)]
pub struct Forgery {
    mark: [u8; 8],
    /// The name, the size of a row and the bytes of each chunk.
    pub chunks: Vec<(String, usize, Vec<u8>)>,
}

impl Forgery {
    pub fn of(file: &[u8]) -> Self {
        let mark = file[..8].try_into().unwrap();
        Self {
            mark,
            chunks: Archive::open(
                &Format {
                    name: "file",
                    mark,
                    version: 1,
                },
                file,
            )
            .unwrap()
            .unpack()
            .unwrap(),
        }
    }

    /// Makes the change to a chunk that any six bytes stand for.
    pub fn change(&mut self, chunk: usize, how: [u8; 6]) {
        let count = self.chunks.len();
        let (_, row_size, bytes) = &mut self.chunks[chunk % count];
        change(bytes, *row_size, how);
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut out = Writer::new(&Format {
            name: "file",
            mark: self.mark,
            version: 1,
        });
        self.chunks
            .iter()
            .for_each(|(name, row_size, bytes)| out.chunk(name, bytes, *row_size));
        out.finish()
    }
}

pub fn change(
    bytes: &mut Vec<u8>,
    row_size: usize,
    [kind, low, middle, high, value, other]: [u8; 6],
) {
    let Some(at) = (u32::from_le_bytes([low, middle, high, 0]) as usize).checked_rem(bytes.len())
    else {
        return bytes.resize(row_size, value);
    };
    let row = at - at % row_size;
    let word = at - at % row_size % 4;
    let twin = usize::from(other) * row_size % bytes.len();
    let mut put = |at: usize, new: &[u8]| {
        bytes[at..]
            .iter_mut()
            .zip(new)
            .for_each(|(byte, new)| *byte = *new)
    };
    match kind % 12 {
        0 => put(at, &[value]),
        1 => put(at, &[value % 12]),
        2..=4 => put(word, &EDGES[usize::from(value) % EDGES.len()].to_le_bytes()),
        5 => put(word, &[[0; 8], [255; 8]][usize::from(value % 2)]),
        6 => bytes[word] = bytes[word].wrapping_add(if value % 2 == 0 { 1 } else { 255 }),
        7 => bytes[at] ^= 1 << (value % 8),
        8 => bytes.copy_within(twin..twin + row_size, row),
        9 => bytes.copy_within(
            twin + word - row..twin + (word - row + 4).min(row_size),
            word,
        ),
        10 => _ = bytes.drain(row..row + row_size),
        _ => _ = bytes.splice(row..row, bytes[twin..twin + row_size].to_vec()),
    }
}

/// The mark and the version of a recording, and the body of each record.
pub fn records(recording: &[u8]) -> (&[u8], Vec<Vec<u8>>) {
    let (opening, mut rest) = recording.split_at(12);
    let mut bodies = Vec::new();
    while let Some(header) = rest.split_off(..16) {
        bodies.push(
            rest.split_off(..u32::from_le_bytes(header[..4].try_into().unwrap()) as usize)
                .unwrap()
                .to_vec(),
        );
    }
    (opening, bodies)
}

pub fn recording(opening: &[u8], bodies: &[Vec<u8>]) -> Vec<u8> {
    let record = |body: &Vec<u8>| {
        let length = body.len() as u32;
        [
            &length.to_le_bytes()[..],
            &(!length).to_le_bytes(),
            &hash_bytes(body, 0).to_le_bytes(),
            body,
        ]
        .concat()
    };
    opening
        .iter()
        .copied()
        .chain(bodies.iter().flat_map(record))
        .collect()
}
