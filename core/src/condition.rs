//! Conditions: short expressions over facts, such as `target.distance > 12 and not in_cover`.
//!
//! A condition compiles to tests of one fact against one number, and to alternatives that each need some tests to be
//! true and others false. Conditions share their tests, so an NPC's whole situation is one word of bits, and "has
//! anything that matters changed?" is one comparison.

use std::ops::Range;

use crate::{FactId, FactNames, FactType, Facts, unknown};

/// The most distinct tests that conditions can share.
const MAX_TESTS: usize = u128::BITS as usize;
const MAX_ALTERNATIVES: usize = 64;
const MAX_DEPTH: usize = 32;

/// How a [`Test`] compares. The other three comparisons are these, negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `<`
    Below,
    /// `>`
    Above,
    /// `==`
    Equal,
}

/// One fact against one number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    fact: FactId,
    comparison: Comparison,
    number: f32,
}

impl Test {
    /// Bit `n` says whether `tests[n]` holds for `row`.
    #[inline]
    pub fn truths(tests: &[Test], facts: &Facts, row: usize) -> u128 {
        tests.iter().rev().fold(0, |truths, test| {
            let value = facts.get(test.fact, row);
            let holds = match test.comparison {
                Comparison::Below => value < test.number,
                Comparison::Above => value > test.number,
                Comparison::Equal => value == test.number,
            };
            truths << 1 | u128::from(holds)
        })
    }
}

/// The tests that must be true, and those that must be false.
type Alternative = (u128, u128);

/// A compiled condition.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    alternatives: Vec<Alternative>,
}

type Failure = (Range<usize>, String);

impl Condition {
    /// Compiles `text`, adding to `tests` those that it lacks. An error gives the bytes of `text` that are at fault.
    pub fn compile(text: &str, facts: &FactNames<'_>, tests: &mut Vec<Test>) -> Result<Self, Failure> {
        let mut parser = Parser { text, token: 0..0, facts, tests };
        parser.advance();
        let alternatives = parser.chain("or", false, 0)?;
        match parser.peek() {
            "" => Ok(Self { alternatives }),
            other => parser.fail(format!("expected `and` or `or`, found `{other}`")),
        }
    }

    /// Whether it holds, given the [`Test::truths`] of its tests.
    #[inline]
    pub fn holds(&self, truths: u128) -> bool {
        self.alternatives.iter().any(|&(yes, no)| truths & (yes | no) == yes)
    }

    /// The tests that it depends on.
    pub fn watched(&self) -> u128 {
        self.alternatives.iter().fold(0, |all, (yes, no)| all | yes | no)
    }
}

struct Parser<'a> {
    text: &'a str,
    token: Range<usize>,
    facts: &'a FactNames<'a>,
    tests: &'a mut Vec<Test>,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        &self.text[self.token.clone()]
    }

    fn advance(&mut self) {
        let rest = self.text[self.token.end..].trim_start();
        let word = |c: char| c.is_alphanumeric() || "_.-,".contains(c);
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
    fn chain(&mut self, joint: &str, negated: bool, depth: usize) -> Result<Vec<Alternative>, Failure> {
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
                let pairs = all.iter().flat_map(|a| next.iter().map(move |b| (a.0 | b.0, a.1 | b.1)));
                all = pairs.filter(|(yes, no)| yes & no == 0).collect();
            }
            if all.len() > MAX_ALTERNATIVES {
                return self.fail(format!("this has more than {MAX_ALTERNATIVES} alternatives; split it"));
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
            return if self.eat(")") { Ok(inner) } else { self.fail("expected `)`".into()) };
        }
        let (test, wanted) = self.test()?;
        let bit = self.tests.iter().position(|other| *other == test).unwrap_or(self.tests.len());
        if bit == MAX_TESTS {
            return self.fail(format!("a tree can make at most {MAX_TESTS} different comparisons"));
        } else if bit == self.tests.len() {
            self.tests.push(test);
        }
        Ok(vec![if wanted != negated { (1 << bit, 0) } else { (0, 1 << bit) }])
    }

    /// Parses a flag or a comparison. Returns its test, and whether that must be true.
    fn test(&mut self) -> Result<(Test, bool), Failure> {
        let name = self.peek();
        let Some(fact) = self.facts.iter().position(|(other, _)| *other == name) else {
            return self.fail(match name {
                "" => "expected a fact".into(),
                _ => unknown("fact", name, self.facts.iter().map(|(name, _)| *name)),
            });
        };
        self.advance();
        let comparison = match self.peek() {
            "<" => Some((Comparison::Below, true)),
            ">=" => Some((Comparison::Below, false)),
            ">" => Some((Comparison::Above, true)),
            "<=" => Some((Comparison::Above, false)),
            "==" => Some((Comparison::Equal, true)),
            "!=" => Some((Comparison::Equal, false)),
            _ => None,
        };
        let (comparison, wanted, number) = match (self.facts[fact].1, comparison) {
            (FactType::Flag, None) => (Comparison::Equal, false, 0.0),
            (FactType::Flag, Some(_)) => {
                return self.fail(format!("`{name}` is true or false: write `{name}` or `not {name}`"));
            }
            (FactType::Number, None) => {
                return self.fail(format!("`{name}` is a number: compare it with <, <=, >, >=, == or !="));
            }
            (FactType::Number, Some((comparison, wanted))) => {
                self.advance();
                let Some(number) = self.peek().parse::<f32>().ok().filter(|number| number.is_finite()) else {
                    return self.fail(format!("expected a number such as 12.5, found `{}`", self.peek()));
                };
                self.advance();
                (comparison, wanted, number)
            }
        };
        Ok((Test { fact: FactId(fact), comparison, number }, wanted))
    }
}
