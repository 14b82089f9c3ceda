//! Moving AI `.map` files.

use populace_core::{NONE, Problem, Source};
use populace_nav::MAX_NODES;

/// A grid of open and blocked cells, from a Moving AI `.map` file.
///
/// `.`, `G` and `S` are open, and any other character is blocked. Moves go in eight directions, and a diagonal one
/// needs both cells beside it to be open.
#[derive(Clone, Debug)]
pub struct GridMap {
    width: usize,
    height: usize,
    /// For each cell, row by row, its number among the open ones, or `NONE`.
    nodes: Vec<u32>,
}

impl GridMap {
    /// Reads a `.map` file: the lines `type octile`, `height H`, `width W` and `map`, and then `H` rows of `W` cells.
    pub fn parse(source: &Source) -> Result<Self, Problem> {
        let mut lines = source.text().lines();
        let mut width = None;
        let mut height = None;
        let map_line = loop {
            let line = lines
                .next()
                .ok_or_else(|| source.problem_at_end("the header ends without a `map` line"))?;
            let words: Vec<&str> = line.split_ascii_whitespace().collect();
            let size = |word: &str| match word.parse::<u16>() {
                Ok(size @ 1..) => Ok(Some(usize::from(size))),
                _ => Err(source.problem_in(
                    word,
                    format!("expected a size from 1 to 65535, found `{word}`"),
                )),
            };
            match (
                words
                    .first()
                    .map(|word| word.to_ascii_lowercase())
                    .as_deref(),
                &words[..],
            ) {
                (None, _) => {}
                (Some("type"), [_, kind]) if kind.eq_ignore_ascii_case("octile") => {}
                (Some("width"), [_, word]) if width.is_none() => width = size(word)?,
                (Some("height"), [_, word]) if height.is_none() => height = size(word)?,
                (Some("map"), [_]) => break line,
                _ => {
                    let expected =
                        "expected `type octile`, `height N`, `width N` or `map`, once each";
                    return Err(source.problem_in(line, expected));
                }
            }
        };
        let Some((width, height)) = width.zip(height) else {
            return Err(source.problem_in(map_line, "the header needs both `height` and `width`"));
        };
        let mut rows = lines.filter(|line| !line.trim().is_empty());
        let map = Self::from_rows(source, width, rows.by_ref().take(height))?;
        match rows.next() {
            Some(extra) => Err(source.problem_in(
                extra,
                format!("the header gives {height} rows, but there are more"),
            )),
            None if map.height < height => Err(source.problem_at_end(format!(
                "the header gives {height} rows, but there are {}",
                map.height
            ))),
            None => Ok(map),
        }
    }

    /// Reads bare `rows` of `width` cells each, which must be slices of the text of `source`.
    pub fn from_rows<'a>(
        source: &Source,
        width: usize,
        rows: impl Iterator<Item = &'a str>,
    ) -> Result<Self, Problem> {
        let mut map = Self {
            width,
            height: 0,
            nodes: Vec::new(),
        };
        let mut open = 0..MAX_NODES as u32;
        for row in rows.map(str::trim) {
            if let Some((place, odd)) = row
                .char_indices()
                .find(|(_, cell)| !cell.is_ascii_graphic())
            {
                return Err(source.problem_in(
                    &row[place..][..odd.len_utf8()],
                    format!("{odd:?} is not a cell"),
                ));
            } else if row.len() != width {
                return Err(source.problem_in(
                    row,
                    format!("this row has {} cells, and not {width}", row.len()),
                ));
            }
            for cell in row.bytes() {
                let node = if matches!(cell, b'.' | b'G' | b'S') {
                    open.next()
                } else {
                    Some(NONE)
                };
                let too_many =
                    || source.problem_in(row, format!("the limit is {MAX_NODES} open cells"));
                map.nodes.push(node.ok_or_else(too_many)?);
            }
            map.height += 1;
        }
        Ok(map)
    }

    /// A map in which every cell is open, unless that would be too many.
    pub fn open(width: usize, height: usize) -> Option<Self> {
        let cells = width
            .checked_mul(height)
            .filter(|cells| (1..=MAX_NODES).contains(cells))?;
        Some(Self {
            width,
            height,
            nodes: (0..cells as u32).collect(),
        })
    }

    /// This map `times` over, side by side, unless that would be too many cells.
    pub fn repeated(&self, times: usize) -> Option<Self> {
        let mut numbers = 0..MAX_NODES as u32;
        let cells = self
            .nodes
            .chunks(self.width.max(1))
            .flat_map(|row| row.repeat(times));
        let nodes = cells
            .map(|node| {
                if node == NONE {
                    Some(NONE)
                } else {
                    numbers.next()
                }
            })
            .collect::<Option<_>>()?;
        Some(Self {
            width: self.width * times,
            height: self.height,
            nodes,
        })
    }

    /// The number of columns and of rows.
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// The number of the cell at a column and row among the open cells, unless it is blocked or outside.
    pub fn node(&self, [column, row]: [usize; 2]) -> Option<u32> {
        (column < self.width && row < self.height)
            .then(|| self.nodes[row * self.width + column])
            .filter(|&n| n != NONE)
    }

    /// The column and row of each open cell, in the order of their numbers.
    pub fn open_cells(&self) -> impl Iterator<Item = [usize; 2]> + '_ {
        let cells =
            (0..self.height).flat_map(|row| (0..self.width).map(move |column| [column, row]));
        cells.filter(|&cell| self.node(cell).is_some())
    }

    /// Each pair of open cells that one move joins, once, and whether that move is diagonal.
    pub fn moves(&self) -> impl Iterator<Item = ([u32; 2], bool)> + '_ {
        self.open_cells().flat_map(|[column, row]| {
            let at =
                |right: isize, down| self.node([column.wrapping_add_signed(right), row + down]);
            let diagonal = |right| at(right, 0).and(at(0, 1)).and(at(right, 1));
            let others = [
                (at(1, 0), false),
                (at(0, 1), false),
                (diagonal(-1), true),
                (diagonal(1), true),
            ];
            let here = at(0, 0);
            others
                .into_iter()
                .filter_map(move |(other, diagonal)| Some(([here?, other?], diagonal)))
        })
    }
}
