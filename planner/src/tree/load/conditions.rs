//! Compiling a condition into terms, over the one list of tests that all trees share.

use populace_core::{Condition, Test};

use crate::tree::{Forest, Term};

pub(super) const MAX_TESTS: usize = 4096;

/// The first term of `condition`, and where the others are; unless there is no room for its tests.
pub(super) fn add_terms(forest: &mut Forest, condition: &Condition) -> Option<(Term, u32)> {
    let mut all: Vec<Term> = Vec::new();
    for alternative in &condition.alternatives {
        let mut terms = Vec::<Term>::new();
        let mut can_hold = true;
        for &(test, wanted) in alternative {
            let number = add_test(forest, test)?;
            let word = (number / 32) as u16;
            let bit = 1 << (number % 32);
            let place = terms
                .iter()
                .position(|term| term.word == word)
                .unwrap_or(terms.len());
            terms.resize(
                terms.len().max(place + 1),
                Term {
                    word,
                    ..Term::default()
                },
            );
            let term = &mut terms[place];
            can_hold &= term.care & bit == 0 || (term.wanted & bit != 0) == wanted;
            term.care |= bit;
            term.wanted |= bit * u32::from(wanted);
        }
        terms.resize(
            if can_hold { terms.len().max(1) } else { 0 },
            Term::default(),
        );
        all.extend(
            terms
                .iter()
                .zip((0..terms.len() as u16).rev())
                .map(|(term, and)| Term { and, ..*term }),
        );
    }
    all.iter_mut()
        .rev()
        .zip(0..)
        .for_each(|(term, more)| term.more = more);
    forest.terms.extend(all.iter().skip(1));
    let first = all.first().copied().unwrap_or(Term {
        wanted: 1,
        ..Term::default()
    });
    Some((first, (forest.terms.len() - usize::from(first.more)) as u32))
}

/// The number of `test`, which is added if it is new; unless there is no room for it.
fn add_test(forest: &mut Forest, test: Test) -> Option<usize> {
    let column = forest
        .facts
        .iter()
        .position(|&fact| fact == test.fact)
        .unwrap_or(forest.facts.len());
    forest
        .facts
        .extend((column == forest.facts.len()).then_some(test.fact));
    let number = forest
        .tests
        .iter()
        .position(|other| other.0 == test)
        .unwrap_or(forest.tests.len());
    if number >= MAX_TESTS {
        return None;
    }
    forest
        .tests
        .extend((number == forest.tests.len()).then_some((test, column)));
    Some(number)
}
