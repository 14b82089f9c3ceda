//! Every test for every NPC, a vector at a time.

use populace_core::lanes::{Kernel, Lanes, MAX_WIDTH, Simd};
use populace_core::{Facts, Test};

use super::{Forest, HEAD, IS_QUIET, TESTS};

/// Rows whose bits stay in registers while the tests go by.
const BLOCK: usize = 2 * MAX_WIDTH;

/// The facts that trees read, and how their tests stand.
pub struct Truths {
    /// A column for each of [`Forest::facts`].
    pub facts: Facts,
    /// A column for each 32 tests, end to end.
    pub(super) words: Vec<u32>,
    pub(super) rows: usize,
}

impl Truths {
    /// Room for this many NPCs.
    pub fn new(forest: &Forest, rows: usize) -> Self {
        let rows = rows.next_multiple_of(BLOCK);
        Self {
            facts: Facts::new(forest.facts.len(), rows),
            words: vec![0; rows * forest.words()],
            rows,
        }
    }

    /// Makes every test again, for the first `rows`.
    pub fn update(&mut self, simd: Simd, forest: &Forest, rows: usize) {
        for (tests, words) in forest
            .tests
            .chunks(32)
            .zip(self.words.chunks_mut(self.rows.max(1)))
        {
            simd.run(Testing {
                tests,
                facts: &self.facts,
                words: &mut words[..rows.next_multiple_of(BLOCK)],
            });
        }
    }

    /// Whether a tick could change anything for the NPC in `row`, even though none of its tasks has a new status.
    #[inline]
    pub fn stir(&self, forest: &Forest, cursor: &[u64], row: usize) -> bool {
        let flipped = |word: usize| {
            let watched_and_last = cursor[TESTS + 2 * word];
            (self.words[word * self.rows + row] ^ watched_and_last as u32)
                & (watched_and_last >> 32) as u32
                != 0
        };
        cursor[HEAD] & IS_QUIET == 0 || flipped(0) || (1..forest.words()).any(flipped)
    }
}

struct Testing<'a> {
    tests: &'a [(Test, usize)],
    facts: &'a Facts,
    words: &'a mut [u32],
}

impl Kernel for Testing<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let mut columns = [&[][..]; 32];
        for (column, (_, fact)) in columns.iter_mut().zip(self.tests) {
            *column = self.facts.column(*fact).as_chunks::<BLOCK>().0;
        }
        for (block, words) in self.words.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            let none = lanes.splat_u32(0);
            let mut bit = lanes.splat_u32(1);
            let mut all = [none; BLOCK / 4];
            for ((test, _), column) in self.tests.iter().zip(&columns) {
                let low = lanes.splat(test.low);
                let high = lanes.splat(test.high);
                let values = &column[block];
                for vector in 0..BLOCK / L::WIDTH {
                    let value = lanes.load(&values[vector * L::WIDTH..]);
                    all[vector] = all[vector]
                        + lanes.select_u32(lanes.le(low, value) & lanes.le(value, high), bit, none);
                }
                bit = bit + bit;
            }
            (0..BLOCK / L::WIDTH)
                .for_each(|vector| lanes.store_u32(all[vector], &mut words[vector * L::WIDTH..]));
        }
    }
}
