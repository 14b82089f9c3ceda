//! Maps that change between queries, as in the dynamic track of the Grid-based Path Planning Competition.

use populace::internal::GridMap;
use populace::{Problem, Source};

use super::queries::{Queries, Query, lines, whole};

/// Two numbers are all that say how large the map is, and an open grid is the dearest of networks.
const MOST_CELLS: u32 = 1 << 20;

/// Each patch's rows.
fn read_patches(source: &Source) -> Result<Vec<Vec<&str>>, Problem> {
    let mut patches = Vec::<Vec<&str>>::new();
    let mut size = [0; 2];
    let mut all = source
        .text()
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    while let Some(line) = all.next() {
        match line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
            ["type", "patch"] | ["patches", _] => {}
            ["patch", number] if number.parse() == Ok(patches.len()) => {}
            ["width", word] => size[0] = whole(source, word, "width", 1..65_536)? as usize,
            ["height", word] => size[1] = whole(source, word, "height", 1..65_536)? as usize,
            ["map"] => {
                let rows: Vec<_> = all.by_ref().take(size[1]).collect();
                if GridMap::from_rows(source, size[0], rows.iter().copied())?.size() != size
                    || rows.is_empty()
                {
                    return Err(source.problem_in(
                        line,
                        "this patch does not have the `height` and `width` that it gives",
                    ));
                }
                patches.push(rows);
            }
            _ => {
                return Err(source.problem_in(
                    line,
                    format!(
                        "expected `patch {}`, `height N`, `width N` or `map`",
                        patches.len()
                    ),
                ));
            }
        }
    }
    Ok(patches)
}

/// Reads `commands`: a header with the size of an open map, then `P BUCKET PATCH X Y` to paste one of `patches`, and
/// `Q BUCKET X Y X Y [ANSWER]` to ask. Gives that open map too.
pub(crate) fn read<'a>(
    patches: &Source,
    commands: &'a Source,
) -> Result<(GridMap, Queries<'a>), Problem> {
    let side = |key: &str| {
        let word = commands
            .text()
            .lines()
            .find_map(|line| line.trim().strip_prefix(key));
        whole(
            commands,
            word.ok_or_else(|| commands.problem_at_end(format!("there is no `{key}`")))?
                .trim(),
            key,
            1..65_536,
        )
    };
    let patches = read_patches(patches)?;
    let width = side("width")?;
    let height = side("height")?;
    let map = (width * height <= MOST_CELLS)
        .then(|| GridMap::open(width as usize, height as usize))
        .flatten();
    let map =
        map.ok_or_else(|| commands.problem_at_end(format!("the limit is {MOST_CELLS} cells")))?;
    let mut open = vec![true; (width * height) as usize];
    let cell = |x, y| {
        Ok::<_, Problem>(
            whole(commands, y, "row", 0..height)? * width + whole(commands, x, "column", 0..width)?,
        )
    };
    let queries = lines(commands, |line, words| match *words {
        ["version" | "height" | "width" | "patch", ..] | ["cost", "1", "octile"] | ["commands"] => {
            Ok(None)
        }
        ["Q", _, x, y, to_x, to_y] | ["Q", _, x, y, to_x, to_y, _] => {
            let from = cell(x, y)?;
            let to = cell(to_x, to_y)?;
            Ok(Some(if open[from as usize] && open[to as usize] {
                Query::Cost(from, to)
            } else {
                Query::Blocked
            }))
        }
        ["P", _, patch, x, y] if !patches.is_empty() => {
            let rows = &patches[whole(commands, patch, "patch", 0..patches.len() as u32)? as usize];
            let corner = cell(x, y)?;
            let right = corner % width + rows[0].len() as u32;
            let bottom = corner / width + rows.len() as u32;
            if right > width || bottom > height {
                return Err(commands.problem_in(line, "the patch runs off the map"));
            }
            for (row, start) in rows.iter().zip((corner as usize..).step_by(width as usize)) {
                open[start..]
                    .iter_mut()
                    .zip(row.bytes())
                    .for_each(|(open, cell)| *open = matches!(cell, b'.' | b'G' | b'S'));
            }
            // Each link lies in the square of four cells whose top left is one of these.
            let squares = ((corner / width).saturating_sub(1)..bottom)
                .flat_map(|y| ((corner % width).saturating_sub(1)..right).map(move |x| (x, y)));
            let mut links = Vec::new();
            for (x, y) in squares {
                let here = y * width + x;
                let all = |cells: &[u32]| cells.iter().all(|&cell| open[cell as usize]);
                let east = here + 1;
                let south = here + width;
                let across = here + width + 1;
                links.extend((x + 1 < width).then(|| ([here, east], all(&[here, east]))));
                links.extend((y + 1 < height).then(|| ([here, south], all(&[here, south]))));
                if x + 1 < width && y + 1 < height {
                    links.extend(
                        [[here, across], [east, south]]
                            .map(|ends| (ends, all(&[here, east, south, across]))),
                    );
                }
            }
            Ok(Some(Query::Rewire(links)))
        }
        _ => Err(commands.problem_in(line, "expected `P BUCKET PATCH X Y` or `Q BUCKET X Y X Y`")),
    })?;
    Ok((map, queries))
}
