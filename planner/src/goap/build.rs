//! Putting a domain together: all of its facts, and then its operators.

use super::{Change, Domain, Effect, Field, Operator};

/// The number of a fact in its domain, and a bit for each of its values that will do.
pub type Requirement = (usize, u64);

impl Domain {
    /// One with no operators, and a fact for each of `counts`, which has that many values: from 1 to 64.
    pub fn new(counts: impl IntoIterator<Item = u32>) -> Self {
        let mut domain = Self {
            words: 1,
            ends: vec![[0; 2]],
            ..Self::default()
        };
        for count in counts {
            if domain.fields.len() + count as usize > 64 * domain.words {
                domain.fields.resize(64 * domain.words, 0);
                domain.ends.push([0; 2]);
                domain.words += 1;
            }
            let word = domain.words - 1;
            let shift = (domain.fields.len() % 64) as u32;
            let mask = u64::MAX >> (64 - count) << shift;
            domain
                .fields
                .resize(domain.fields.len() + count as usize, mask);
            // A fact with one value is never ruled out, and has no room for a carry.
            if count > 1 {
                domain.ends[word] = [
                    domain.ends[word][0] | 1 << shift,
                    domain.ends[word][1] | 1 << (shift + count - 1),
                ];
            }
            domain.facts.push(Field { word, shift, mask });
        }
        domain
    }

    /// The words in a state, or in one set of requirements.
    pub fn words(&self) -> usize {
        self.words
    }

    /// Fills `state` from the value of each fact. One that is too high counts as the highest.
    pub fn state(&self, values: impl IntoIterator<Item = u32>, state: &mut Vec<u64>) {
        state.clear();
        state.resize(self.words, 0);
        for (field, value) in self.facts.iter().zip(values) {
            state[field.word] |= 1 << (field.shift + value.min(field.mask.count_ones() - 1));
        }
    }

    /// The values that some requirements rule out, as a search takes its goals.
    pub fn ruled_out(&self, requirements: &[Requirement]) -> Vec<u64> {
        let mut all = vec![0; self.words];
        for &(fact, allowed) in requirements {
            let Field { word, shift, mask } = self.facts[fact];
            all[word] |= mask & !(allowed << shift);
        }
        all
    }

    /// Adds a way to take the action with this number. It changes no fact twice.
    pub fn add_operator(
        &mut self,
        action: usize,
        requirements: &[Requirement],
        changes: &[(usize, populace_core::Change)],
    ) {
        let row = self.ruled_out.len();
        let ruled_out = self.ruled_out(requirements);
        if self
            .facts
            .iter()
            .any(|field| ruled_out[field.word] & field.mask == field.mask)
        {
            return;
        }
        self.ruled_out.extend(ruled_out);
        for masks in [&mut self.sets, &mut self.overwrites, &mut self.touches] {
            masks.resize(row + self.words, 0);
        }
        let mut operator = Operator {
            action,
            effects: Vec::new(),
            adds: false,
        };
        for &(fact, change) in changes {
            let field @ Field { word, shift, mask } = self.facts[fact];
            let highest = mask.count_ones() - 1;
            self.touches[row + word] |= mask;
            let change = match change {
                populace_core::Change::Set(value) => {
                    self.overwrites[row + word] |= mask;
                    self.sets[row + word] |= 1 << (shift + highest.min(value as u32));
                    Change::Set(highest.min(value as u32))
                }
                populace_core::Change::Add(step) => {
                    operator.adds = true;
                    Change::Add((step as i32).clamp(-(highest as i32), highest as i32))
                }
            };
            operator.effects.push(Effect { field, change });
        }
        self.operators.push(operator);
    }
}
