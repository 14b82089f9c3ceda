//! Files of route queries.

use populace::internal::GridMap;
use populace::{Problem, Source};

/// What a line asks for.
pub(crate) enum Query {
    /// The cost between two nodes.
    Cost(u32, u32),
    /// The cost to or from a blocked cell, which has no route.
    Blocked,
    /// Opens or closes every link from one node to another.
    SetOpen(u32, u32, bool),
    /// Opens or closes each of some links, both ways.
    Rewire(Vec<([u32; 2], bool)>),
}

/// The queries of a file, each with its line.
pub(crate) type Queries<'a> = Vec<(&'a str, Query)>;

/// Parses each line that is not blank or a `#` comment. `parse` gives `None` for one to pass over.
pub(crate) fn lines<'a>(
    source: &'a Source,
    mut parse: impl FnMut(&'a str, &[&'a str]) -> Result<Option<Query>, Problem>,
) -> Result<Queries<'a>, Problem> {
    let mut queries = Vec::new();
    for line in source
        .text()
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        queries.extend(
            parse(line, &line.split_ascii_whitespace().collect::<Vec<_>>())?
                .map(|query| (line, query)),
        );
    }
    Ok(queries)
}

pub(crate) fn whole(
    source: &Source,
    word: &str,
    what: &str,
    range: std::ops::Range<u32>,
) -> Result<u32, Problem> {
    let cause = match word.parse::<i128>() {
        Ok(number) if (range.start.into()..range.end.into()).contains(&number) => {
            return Ok(number as u32);
        }
        Ok(_) => format!(
            "{what} {word} is out of range: expected {} to {}",
            range.start,
            range.end - 1
        ),
        Err(_) => format!("expected a whole number for the {what}, found `{word}`"),
    };
    Err(source.problem_in(word, cause))
}

/// An answer is not used, but one that is neither a number nor `none` means that the columns are not as they seem.
fn check_answer(source: &Source, answer: &[&str]) -> Result<(), Problem> {
    let is_answer = |word: &str| {
        word.eq_ignore_ascii_case("none") || word.replace(',', ".").parse::<f64>().is_ok()
    };
    match answer {
        [word] if !is_answer(word) => {
            Err(source.problem_in(word, format!("expected a cost or `none`, found `{word}`")))
        }
        [_, extra, ..] => Err(source.problem_in(extra, "the line has too many columns")),
        _ => Ok(()),
    }
}

/// Reads `FROM TO [ANSWER]`, `close FROM TO` and `open FROM TO` lines, for a graph with these `nodes`.
pub(crate) fn for_graph(
    source: &Source,
    nodes: std::ops::Range<u32>,
) -> Result<Queries<'_>, Problem> {
    let node = |word| whole(source, word, "node", nodes.clone());
    lines(source, |line, words| match *words {
        [verb @ ("open" | "close"), from, to] => {
            Ok(Some(Query::SetOpen(node(from)?, node(to)?, verb == "open")))
        }
        [from, to, ref answer @ ..] if !from.starts_with(char::is_alphabetic) => {
            let query = Query::Cost(node(from)?, node(to)?);
            check_answer(source, answer).map(|()| Some(query))
        }
        _ => Err(source.problem_in(
            line,
            "expected `FROM TO`, `close FROM TO` or `open FROM TO`",
        )),
    })
}

/// Reads a Moving AI `.scen` file, or lines of `X Y X Y [ANSWER]`.
pub(crate) fn for_map<'a>(source: &'a Source, map: &GridMap) -> Result<Queries<'a>, Problem> {
    let [width, height] = map.size().map(|side| side as u32);
    let cell = |x, y| -> Result<_, Problem> {
        Ok(map.node([
            whole(source, x, "column", 0..width)? as usize,
            whole(source, y, "row", 0..height)? as usize,
        ]))
    };
    let is_number = |word: &str| word.parse::<f64>().is_ok();
    lines(source, |line, words| {
        // In a `.scen` line, a name that may hold spaces stands between the bucket and the map's size.
        let after_name = words
            .iter()
            .take(words.len().saturating_sub(6))
            .rposition(|word| !is_number(word));
        let columns = match (words, after_name) {
            ([version, _], _) if version.eq_ignore_ascii_case("version") => return Ok(None),
            (_, Some(name @ 1..)) => {
                let columns = words[name + 1];
                let rows = words[name + 2];
                if [columns, rows].map(str::parse) != [Ok(width), Ok(height)] {
                    let cause = format!(
                        "this is for a map of {columns} by {rows} cells, but the map is {width} by {height}"
                    );
                    return Err(source.problem_in(columns, cause));
                }
                &words[name + 3..]
            }
            ([first, second, _, _] | [first, second, _, _, _], _)
                if is_number(first) && is_number(second) =>
            {
                words
            }
            _ => {
                return Err(source.problem_in(
                    line,
                    "expected `BUCKET MAP WIDTH HEIGHT X Y X Y`, or `X Y X Y`",
                ));
            }
        };
        let from = cell(columns[0], columns[1])?;
        let to = cell(columns[2], columns[3])?;
        check_answer(source, &columns[4..])?;
        Ok(Some(from.zip(to).map_or(Query::Blocked, |(from, to)| {
            Query::Cost(from, to)
        })))
    })
}

/// Reads lines of `X Y Z X Y Z`, each perhaps with an answer that `is_answer` takes.
pub(crate) fn pairs(
    source: &Source,
    is_answer: impl Fn(&str) -> bool,
) -> Result<Vec<[[f32; 3]; 2]>, Problem> {
    let pair = |line: &str| {
        let words: Vec<_> = line.split_ascii_whitespace().collect();
        let number = |place: usize| {
            let word = words
                .get(place)
                .ok_or_else(|| source.problem_in(line, "expected `X Y Z X Y Z`"))?;
            let number = word
                .parse()
                .ok()
                .filter(|number: &f32| number.abs() <= 16_384.0);
            number.ok_or_else(|| {
                source.problem_in(
                    word,
                    format!("expected a number from -16384 to 16384, found `{word}`"),
                )
            })
        };
        let ends = [
            [number(0)?, number(1)?, number(2)?],
            [number(3)?, number(4)?, number(5)?],
        ];
        match words[6..] {
            [word] if !is_answer(&word.to_ascii_lowercase()) => {
                Err(source.problem_in(word, format!("`{word}` is not an answer")))
            }
            [_, extra, ..] => Err(source.problem_in(extra, "the line has too many columns")),
            _ => Ok(ends),
        }
    };
    source
        .text()
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(pair)
        .collect()
}
