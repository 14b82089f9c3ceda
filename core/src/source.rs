//! Text that people write, and problems that point into it.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A named piece of text, usually a file.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Source {
    name: String,
    text: String,
}

impl Source {
    /// Text that errors will call `name`.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        // Some editors and spreadsheets end each line with a carriage return alone.
        if !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        Self { name: name.into(), text }
    }

    /// Decodes a file: UTF-8, or UTF-16 with a byte-order mark, as Windows shells write it.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<Self, Problem> {
        let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
            let (pairs, odd) = rest.as_chunks();
            let mut text = String::new();
            for character in char::decode_utf16(pairs.iter().map(|&pair| unit(pair))) {
                match character {
                    Ok(character) => text.push(character),
                    Err(_) => return Err(text),
                }
            }
            if odd.is_empty() { Ok(text) } else { Err(text) }
        };
        let decoded = match bytes {
            [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
            [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
            _ => str::from_utf8(bytes)
                .map(str::to_owned)
                .map_err(|error| String::from_utf8_lossy(&bytes[..error.valid_up_to()]).into_owned()),
        };
        match decoded {
            Ok(text) => Ok(Self::new(name, text)),
            Err(sound) => {
                let source = Self::new(name, sound);
                Err(source.problem_at_end("the file is not readable text from here on; save it as UTF-8"))
            }
        }
    }

    /// What errors call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text, without a byte-order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// A problem with the bytes `span` of the text.
    pub fn problem(&self, span: Range<usize>, cause: impl Into<String>) -> Problem {
        /// Bytes of a long line that are shown on each side of the place.
        const CONTEXT: usize = 100;
        let text = &self.text;
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
        let shown = text.floor_char_boundary(start.saturating_sub(CONTEXT)).max(line_start)
            ..text.floor_char_boundary(start + CONTEXT).min(line_end);
        Problem(Box::new(Details {
            file: self.name.clone(),
            line: text[..start].bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: text[line_start..start].chars().count() + 1,
            cause: cause.into(),
            marked: start - shown.start..text.floor_char_boundary(span.end.clamp(start, shown.end)) - shown.start,
            excerpt: text[shown].to_owned(),
        }))
    }

    /// A problem with `part`, which must be a slice of [`Self::text`].
    pub fn problem_in(&self, part: &str, cause: impl Into<String>) -> Problem {
        let start = part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr()).min(self.text.len());
        self.problem(start..start + part.len(), cause)
    }

    /// Where the bytes `part` of a string's `value` are in the text, given the `span` of the string with its quotes.
    /// If escapes hide that, it is the whole string.
    pub fn within_string(&self, span: Range<usize>, value: &str, part: Range<usize>) -> Range<usize> {
        let start = self.text.get(span.clone()).and_then(|written| written.find(value));
        start.map_or(span.clone(), |start| span.start + start + part.start..span.start + start + part.end)
    }

    /// A problem with what the text lacks at its end.
    pub fn problem_at_end(&self, cause: impl Into<String>) -> Problem {
        let end = self.text.trim_end().len();
        self.problem(end..end, cause)
    }
}

/// Something wrong at a place in a file. It displays with its source line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    file: String,
    line: usize,
    column: usize,
    cause: String,
    excerpt: String,
    marked: Range<usize>,
}

impl Problem {
    /// The name of the file.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The column, in characters from 1.
    pub fn column(&self) -> usize {
        self.0.column
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { file, line, column, cause, excerpt, marked } = &*self.0;
        let snippet =
            Snippet::source(excerpt).line_start(*line).annotation(AnnotationKind::Primary.span(marked.clone()));
        let title = Level::ERROR.no_name().primary_title(format!("{file}:{line}:{column}: {cause}"));
        f.write_str(&Renderer::plain().render(&[title.element(snippet)]))
    }
}

impl std::error::Error for Problem {}

/// Every problem that one pass found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problems(Vec<Problem>);

impl Problems {
    /// The problems, in the order in which they were found.
    pub fn list(&self) -> &[Problem] {
        &self.0
    }

    /// Adds one.
    pub fn push(&mut self, problem: Problem) {
        // What is written once and used twice in one place would be reported twice.
        if !self.0.iter().rev().take(64).any(|other| *other == problem) {
            self.0.push(problem);
        }
    }

    /// `value`, if there are none.
    pub fn or<T>(self, value: T) -> Result<T, Self> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Problems {}

/// Says that there is no `what` called `name`, and offers the nearest of the `known` names, or else all of them.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let short: String = name.chars().take(64).collect();
    let nearest = known.iter().map(|other| (strsim::damerau_levenshtein(&short, other), other)).min();
    match nearest {
        Some((edits, other)) if edits <= 1 + short.len() / 4 => {
            format!("unknown {what} `{name}`; did you mean `{other}`?")
        }
        Some(_) if known.len() <= 16 => format!("unknown {what} `{name}`; there are: {}", known.join(", ")),
        _ => format!("unknown {what} `{name}`"),
    }
}
