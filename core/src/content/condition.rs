//! Conditions: short expressions over facts, such as `target.distance > 12 and not in_cover`.
//!
//! A condition compiles to alternatives, each of which needs some tests to be true and others false. A test asks
//! whether one fact lies in one range.

use std::ops::Range;

use crate::{FactId, FactNames, FactType, unknown};

const MAX_ALTERNATIVES: usize = 64;
const MAX_TESTS: usize = 1024;
const MAX_DEPTH: usize = 32;
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

/// Whether a fact lies from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    /// The fact.
    pub fact: FactId,
    /// Its least value.
    pub low: f32,
    /// Its greatest.
    pub high: f32,
}

impl Test {
    /// Whether it holds if its fact has `value`.
    #[inline]
    pub fn holds(&self, value: f32) -> bool {
        (self.low <= value) & (value <= self.high)
    }
}

/// Tests, each with whether it must be true.
type Alternative = Vec<(Test, bool)>;

/// A compiled condition.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// It holds if any of these does.
    pub alternatives: Vec<Alternative>,
    /// As it was written.
    pub text: String,
}

type Failure = (Range<usize>, String);

impl Condition {
    /// Words that are no facts.
    pub const KEYWORDS: [&str; 5] = ["and", "or", "not", "true", "false"];

    /// Compiles `text`. An error gives the bytes of `text` that are at fault.
    pub fn compile(text: &str, facts: &FactNames) -> Result<Self, Failure> {
        let mut parser = Parser {
            text,
            token: 0..0,
            facts,
        };
        parser.advance();
        let alternatives = parser.chain("or", false, 0)?;
        match parser.peek() {
            "" => Ok(Self {
                alternatives,
                text: text.into(),
            }),
            other => parser.fail(format!("expected `and` or `or`, found `{other}`")),
        }
    }

    /// `text` with each word replaced by what `replace` makes of it. That is told whether the word follows a comparison.
    pub fn map_words<'t>(
        text: &'t str,
        mut replace: impl FnMut(&'t str, bool) -> String,
    ) -> String {
        let mut parser = Parser {
            text,
            token: 0..0,
            facts: &[],
        };
        let mut mapped = String::new();
        loop {
            let previous = parser.peek();
            let gap_start = parser.token.end;
            parser.advance();
            mapped += &text[gap_start..parser.token.start];
            match parser.peek() {
                "" => return mapped,
                parameter if previous == "$" => mapped += parameter,
                word if word.contains(crate::is_letter) => {
                    mapped += &replace(word, COMPARISONS.contains(&previous))
                }
                sign => mapped += sign,
            }
        }
    }

    /// Whether it holds, given the `value` of each fact.
    #[inline]
    pub fn holds(&self, value: impl Fn(FactId) -> f32) -> bool {
        self.alternatives.iter().any(|tests| {
            tests
                .iter()
                .all(|(test, wanted)| test.holds(value(test.fact)) == *wanted)
        })
    }

    /// The facts that it reads, perhaps more than once.
    pub fn facts(&self) -> impl Iterator<Item = FactId> + '_ {
        self.alternatives
            .iter()
            .flatten()
            .map(|(test, _)| test.fact)
    }
}

struct Parser<'a> {
    text: &'a str,
    token: Range<usize>,
    facts: &'a FactNames,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        &self.text[self.token.clone()]
    }

    fn advance(&mut self) {
        let rest = self.text[self.token.end..].trim_start();

        let word = |c: char| crate::is_letter(c) || "_.-,".contains(c);
        let operator = |c: char| "<>=!&|".contains(c);
        let length = match rest.chars().next() {
            Some(c) if word(c) => rest.find(|c| !word(c)).unwrap_or(rest.len()),
            Some(c) if operator(c) => rest.find(|c| !operator(c)).unwrap_or(rest.len()),
            other => other.map_or(0, char::len_utf8),
        };
        let start = self.text.len() - rest.len();
        self.token = start..start + length;
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    fn fail<T>(&self, message: String) -> Result<T, Failure> {
        Err((self.token.clone(), message))
    }

    /// Parses operands joined by `joint`. Negation is pushed down to the tests, swapping `and` and `or` on the way.
    fn chain(
        &mut self,
        joint: &str,
        negated: bool,
        depth: usize,
    ) -> Result<Vec<Alternative>, Failure> {
        let operand = |parser: &mut Self| match joint {
            "or" => parser.chain("and", negated, depth),
            _ => parser.operand(negated, depth),
        };
        let mut all = operand(self)?;
        while self.eat(joint) {
            let next = operand(self)?;
            if (joint == "or") != negated {
                all.extend(next);
            } else {
                all = all
                    .iter()
                    .flat_map(|a| next.iter().map(move |b| [&a[..], b].concat()))
                    .collect();
            }
            if all.len() > MAX_ALTERNATIVES {
                return self.fail(format!(
                    "this has more than {MAX_ALTERNATIVES} alternatives; split it"
                ));
            } else if all.iter().map(Vec::len).sum::<usize>() > MAX_TESTS {
                return self.fail(format!(
                    "this comes to more than {MAX_TESTS} comparisons; split it"
                ));
            }
        }
        Ok(all)
    }

    fn operand(&mut self, negated: bool, depth: usize) -> Result<Vec<Alternative>, Failure> {
        if depth > MAX_DEPTH {
            return self.fail(format!("this nests more than {MAX_DEPTH} deep"));
        }
        if self.eat("not") {
            return self.operand(!negated, depth + 1);
        }
        if self.eat("(") {
            let inner = self.chain("or", negated, depth + 1)?;
            return if self.eat(")") {
                Ok(inner)
            } else {
                self.fail("expected `)`".into())
            };
        }
        if let Ok(constant) = self.peek().parse::<bool>() {
            self.advance();
            return Ok(if constant != negated {
                vec![Vec::new()]
            } else {
                Vec::new()
            });
        }
        let (test, wanted) = self.test()?;
        Ok(vec![vec![(test, wanted != negated)]])
    }

    /// Parses a flag or a comparison. Returns its test, and whether that must be true.
    fn test(&mut self) -> Result<(Test, bool), Failure> {
        let name = self.peek();
        let Some(fact) = self.facts.iter().position(|(other, _)| other == name) else {
            return self.fail(match name {
                "" => "expected a fact".into(),
                _ => unknown(
                    "fact",
                    name,
                    self.facts.iter().map(|(name, _)| name.as_str()),
                ),
            });
        };
        self.advance();
        let kind = &self.facts[fact].1;
        let sign = self.peek();
        let fact = FactId(fact);
        let is_sign = COMPARISONS.contains(&sign);
        match kind {
            FactType::Flag if !is_sign => {
                return Ok((
                    Test {
                        fact,
                        low: 0.0,
                        high: 0.0,
                    },
                    false,
                ));
            }
            FactType::Flag => {
                return self.fail(format!(
                    "`{name}` is true or false: write `{name}` or `not {name}`"
                ));
            }
            FactType::Choice(words) if sign != "==" && sign != "!=" => {
                return self.fail(format!(
                    "`{name}` is a word: write `{name} == {}`, or use !=",
                    words[0]
                ));
            }
            _ if !is_sign => {
                return self.fail(format!(
                    "`{name}` is a number: compare it with <, <=, >, >=, == or !="
                ));
            }
            _ => self.advance(),
        }
        let word = self.peek();
        let number = match kind {
            FactType::Choice(words) => (words
                .iter()
                .position(|other| other == word)
                .map(|place| place as f32))
            .ok_or_else(|| unknown("value", word, words.iter().map(String::as_str))),
            _ => (word.parse::<f32>().ok().filter(|number| number.is_finite()))
                .ok_or_else(|| format!("expected a number such as 12.5, found `{word}`")),
        };
        let number = number.or_else(|cause| self.fail(cause))?;
        self.advance();
        let (low, high) = match sign {
            "<" | ">=" => (number, f32::INFINITY),
            ">" | "<=" => (f32::NEG_INFINITY, number),
            _ => (number, number),
        };
        Ok((Test { fact, low, high }, ["<=", ">=", "=="].contains(&sign)))
    }
}
