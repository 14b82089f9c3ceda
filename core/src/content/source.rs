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
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Self {
            name: name.into(),
            text,
        }
    }

    /// Decodes a file: UTF-8, or UTF-16 with a byte-order mark.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<Self, Problem> {
        let (source, is_malformed) = Self::decode_lossy(name, bytes)?;
        if is_malformed {
            let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            return Err(source.cut_off(
                at,
                "the file is not readable text from here on; save it as UTF-8",
            ));
        }
        Ok(source)
    }

    /// Decodes a file with U+FFFD for each malformed sequence, and says whether there was any.
    #[doc(hidden)]
    pub fn decode_lossy(name: impl Into<String>, bytes: &[u8]) -> Result<(Self, bool), Problem> {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let source = Self::new(name, text);
        // Some tools pad the end of a file with zeros.
        if let Some(at) = source.text.trim_end_matches('\0').find('\0') {
            let cause = "text has no zero bytes, so this is likely UTF-16 with no byte-order mark; save it as UTF-8";
            return Err(source.cut_off(at, cause));
        }
        Ok((source, is_malformed))
    }

    /// A problem at byte `at`, which shows none of the unreadable text from there on.
    fn cut_off(mut self, at: usize, cause: &str) -> Problem {
        self.text.truncate(at);
        self.problem(at..at, cause)
    }

    /// What errors call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text, without a byte-order mark, and with a line feed alone at the end of each line.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// A problem with the bytes `span` of the text.
    #[doc(hidden)]
    pub fn problem(&self, span: Range<usize>, cause: impl Into<String>) -> Problem {
        /// Bytes of a long line that are shown on each side of the place.
        const CONTEXT: usize = 100;
        let text = &self.text;
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[start..]
            .find('\n')
            .map_or(text.len(), |length| start + length);
        let shown = text
            .floor_char_boundary(start.saturating_sub(CONTEXT))
            .max(line_start)
            ..text.floor_char_boundary(start + CONTEXT).min(line_end);
        let marked = start - shown.start
            ..text.floor_char_boundary(span.end.clamp(start, shown.end)) - shown.start;
        let mut cause = cause.into();
        cause.extend(slip(&text[shown.clone()], marked.clone()).map(|slip| format!("; {slip}")));
        Problem(Box::new(Details {
            file: self.name.clone(),
            line: text[..start].bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: text[line_start..start].chars().count() + 1,
            cause,
            marked,
            excerpt: text[shown].to_owned(),
        }))
    }

    /// A problem with `part`, which must be a slice of [`Self::text`].
    #[doc(hidden)]
    pub fn problem_in(&self, part: &str, cause: impl Into<String>) -> Problem {
        let start = part
            .as_ptr()
            .addr()
            .wrapping_sub(self.text.as_ptr().addr())
            .min(self.text.len());
        self.problem(start..start + part.len(), cause)
    }

    /// Where the bytes `part` of a string's `value` are in the text, given the `span` of the string with its quotes.
    /// If escapes hide that, it is the whole string.
    #[doc(hidden)]
    pub fn within_string(
        &self,
        span: Range<usize>,
        value: &str,
        part: Range<usize>,
    ) -> Range<usize> {
        let start = self
            .text
            .get(span.clone())
            .and_then(|written| written.find(value));
        start.map_or(span.clone(), |start| {
            span.start + start + part.start..span.start + start + part.end
        })
    }

    /// A problem with what the text lacks at its end.
    #[doc(hidden)]
    pub fn problem_at_end(&self, cause: impl Into<String>) -> Problem {
        let end = self.text.trim_end().len();
        self.problem(end..end, cause)
    }
}

/// The slip of a keyboard or a word processor that is at the `marked` part of a `line`, if any is.
fn slip(line: &str, marked: Range<usize>) -> Option<&'static str> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == ',';
    let start = line[..marked.start]
        .trim_end_matches(' ')
        .trim_end_matches(is_numeric)
        .len();
    let part = &line[start..line.len() - line[marked.end..].trim_start_matches(is_numeric).len()];
    let joins_digits = part
        .as_bytes()
        .array_windows()
        .any(|[a, b, c]| a.is_ascii_digit() && *b == b',' && c.is_ascii_digit());
    // In a list, such a comma is odd only beside others that have a space after them.
    let is_tight_list = line[..start + part.len()].contains('[') && !part.contains(", ");
    let at_place = line[marked.start..].chars().take(1).chain(part.chars());
    if joins_digits
        && !is_tight_list
        && part
            .split([' ', '"'])
            .all(|word| word.matches(',').count() <= 2)
    {
        return Some("write a decimal point, not a decimal comma, and no mark between thousands");
    }
    at_place.into_iter().find_map(|c| match c {
        '“' | '”' | '„' | '‘' | '’' => Some("write straight quotes, not curly ones"),
        '\u{a0}' | '\u{202f}' | '\u{3000}' => {
            Some("there is a no-break or wide space here: write a plain one")
        }
        '\u{200b}' | '\u{feff}' => Some("there is an invisible character here: delete it"),
        '−' | '–' => Some("write a plain minus, not a dash"),
        _ => None,
    })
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
        let Details {
            file,
            line,
            column,
            cause,
            excerpt,
            marked,
        } = &*self.0;
        let snippet = Snippet::source(excerpt)
            .line_start(*line)
            .annotation(AnnotationKind::Primary.span(marked.clone()));
        let title = Level::ERROR
            .no_name()
            .primary_title(format!("{file}:{line}:{column}: {cause}"));
        f.write_str(&Renderer::plain().render(&[title.element(snippet)]))
    }
}

impl std::error::Error for Problem {}

/// Every problem that one pass found.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Problems {
    list: Vec<Problem>,
    /// Found when the list was full.
    more: usize,
}

impl Problems {
    /// The most that are listed.
    const MOST: usize = 200;

    /// The first 200 problems, in the order in which they were found.
    pub fn list(&self) -> &[Problem] {
        &self.list
    }

    /// How many were found, listed or not.
    pub fn count(&self) -> usize {
        self.list.len() + self.more
    }

    /// Adds one that takes time to describe, which is spared once the list is full.
    #[doc(hidden)]
    pub fn push_with(&mut self, problem: impl FnOnce() -> Problem) {
        if self.list.len() == Self::MOST {
            self.more += 1;
            return;
        }
        let problem = problem();
        // What is written once and used twice in one place would be reported twice.
        if !self.list.contains(&problem) {
            self.list.push(problem);
        }
    }

    /// Adds one.
    #[doc(hidden)]
    pub fn push(&mut self, problem: Problem) {
        self.push_with(|| problem);
    }

    /// `value`, if there are none.
    #[doc(hidden)]
    pub fn or<T>(self, value: T) -> Result<T, Self> {
        if self.list.is_empty() {
            Ok(value)
        } else {
            Err(self)
        }
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self {
            list: vec![problem],
            more: 0,
        }
    }
}

/// As they are shown, since that is what `unwrap` and `main` print.
impl fmt::Debug for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}\n")
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let more = (self.more > 0).then(|| format!("and {} more", self.more));
        f.write_str(
            &self
                .list
                .iter()
                .map(Problem::to_string)
                .chain(more)
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}

impl std::error::Error for Problems {}

/// Says that there is no `what` called `name`, and offers the nearest of the `known` names, or else all of them.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let short: String = name.chars().take(64).collect();
    let length = short.chars().count();
    let most = 1 + short.len() / 4;
    let alike = known
        .iter()
        .filter(|other| other.chars().take(200).count().abs_diff(length) <= most);
    match alike
        .map(|other| (strsim::osa_distance(&short, other), other))
        .min()
    {
        Some((edits, other)) if edits <= most => {
            format!("unknown {what} `{name}`; did you mean `{other}`?")
        }
        _ if (1..=16).contains(&known.len()) => {
            format!("unknown {what} `{name}`; there are: {}", known.join(", "))
        }
        _ => format!("unknown {what} `{name}`"),
    }
}
