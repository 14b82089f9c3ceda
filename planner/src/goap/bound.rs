//! The least that it can cost to get from the start to a state that meets some requirements.
//!
//! It is the greater of two bounds. For the first, each action's cost is shared between its effects, and each fact is
//! brought to a value on its own; those sums add up. For the second, no effect undoes another, and the costliest fact counts.
//! Counting unmet facts would be no bound, and would give costlier plans.

use super::{Change, Cost, Domain, Effect, NEVER, bits};

/// For each value of each fact, what it costs by each bound.
#[derive(Default)]
pub(super) struct Bounds {
    pub(super) values: Vec<[Cost; 2]>,
}

populace_core::state!(Bounds { "values" = values });

impl Bounds {
    /// The least by each bound, of the values in `word` that are `allowed`.
    #[inline(always)]
    fn least(&self, word: usize, allowed: u64) -> [Cost; 2] {
        bits(allowed)
            .map(|bit| self.values[word * 64 + bit])
            .fold([NEVER; 2], |a, b| [a[0].min(b[0]), a[1].min(b[1])])
    }

    /// Both bounds for the values that are `ruled_out`.
    #[inline(always)]
    pub(super) fn of(&self, domain: &Domain, start: &[u64], ruled_out: &[u64]) -> [Cost; 2] {
        let mut sum = 0;
        let mut most = 0;
        for (word, (start, ruled_out)) in start.iter().zip(ruled_out).enumerate() {
            for unmet in bits(start & ruled_out) {
                let [share, whole] =
                    self.least(word, domain.fields[word * 64 + unmet] & !ruled_out);
                sum += share;
                most = most.max(whole);
            }
        }
        [sum, most]
    }

    /// Works them out for one start.
    #[inline(always)]
    pub(super) fn measure(&mut self, domain: &Domain, start: &[u64], costs: &[Cost]) {
        self.values.clear();
        self.values.resize(domain.fields.len(), [NEVER; 2]);
        (0..).zip(start).for_each(|(word, &values)| {
            bits(values).for_each(|bit| self.values[word * 64 + bit] = [0; 2])
        });
        // Bringing a fact back to its start never helps it.
        let helps = |effect: &&Effect| match effect.change {
            Change::Set(value) => start[effect.field.word] >> (effect.field.shift + value) & 1 == 0,
            Change::Add(_) => true,
        };
        // The bits of the facts whose bounds fell in the last pass and in this one, with all words laid over each other.
        let mut before = None;
        let mut fallen = 0;
        while before != Some(0) {
            for (operator, ruled_out) in domain
                .operators
                .iter()
                .zip(domain.ruled_out.chunks_exact(start.len()))
            {
                // One that only sets facts reads no bounds but those of what it lacks.
                let lacks = start
                    .iter()
                    .zip(ruled_out)
                    .fold(0, |all, (start, ruled_out)| all | start & ruled_out);
                if !operator.adds && before.is_some_and(|before| lacks & (before | fallen) == 0) {
                    continue;
                }
                let cost = costs[operator.action];
                let count = operator.effects.iter().filter(helps).count() as Cost;
                let whole = if count == 0 || cost >= NEVER {
                    NEVER
                } else {
                    cost + self.of(domain, start, ruled_out)[1]
                };
                if whole >= NEVER {
                    continue;
                }
                for &Effect { field, change } in operator.effects.iter().filter(helps) {
                    let allowed = field.mask & !ruled_out[field.word];
                    let share = if count == 1 { cost } else { cost / count };
                    let mut lower =
                        |this: &mut Self, value: usize, [from, costliest]: [Cost; 2]| {
                            let known = this.values[field.first() + value];
                            let found = [from + share, whole.max(costliest + cost)];
                            fallen |= field.mask
                                * u64::from((found[0] < known[0]) | (found[1] < known[1]));
                            this.values[field.first() + value] =
                                [known[0].min(found[0]), known[1].min(found[1])];
                        };
                    match change {
                        Change::Set(value) => {
                            let from = if allowed & start[field.word] != 0 {
                                [0; 2]
                            } else {
                                self.least(field.word, allowed)
                            };
                            lower(self, value as usize, from);
                        }
                        Change::Add(step) => {
                            for from in bits(allowed >> field.shift) {
                                if let Some(value) = from.checked_add_signed(step as isize) {
                                    let from = self.values[field.first() + from];
                                    lower(
                                        self,
                                        value.min(field.mask.count_ones() as usize - 1),
                                        from,
                                    );
                                }
                            }
                        }
                    }
                }
            }
            before = Some(std::mem::take(&mut fallen));
        }
    }
}
