//! A batch is cut into one share for each thread. A thread works through its own from the front, and then steals from the back of the
//! others'. So it meets the same rows in each batch of a frame, and taking a job touches no cache line that another core is using.

use std::ops::Range;

use crossbeam::utils::CachePadded;

use crate::sync::{AtomicU64, Ordering};

/// The jobs of one thread's share that have not begun: the first in the low half of the bits, and the end in the high half.
pub(super) struct Share(CachePadded<AtomicU64>);

impl Share {
    pub(super) fn empty() -> Self {
        Self(CachePadded::new(AtomicU64::new(0)))
    }

    /// Gives an empty share these `jobs`. Whoever takes one sees all that this thread has written before.
    pub(super) fn deal(&self, jobs: Range<usize>) {
        self.0.swap(pack(jobs), Ordering::Release);
    }

    pub(super) fn is_empty(&self) -> bool {
        unpack(self.0.load(Ordering::Relaxed)).is_empty()
    }

    pub(super) fn take_first(&self) -> Option<usize> {
        self.take(Range::next)
    }

    pub(super) fn take_last(&self) -> Option<usize> {
        self.take(Range::next_back)
    }

    fn take(&self, pick: impl Fn(&mut Range<usize>) -> Option<usize>) -> Option<usize> {
        let shorten = |bits| {
            let mut jobs = unpack(bits);
            pick(&mut jobs).map(|_| pack(jobs))
        };
        let before = self
            .0
            .fetch_update(Ordering::Acquire, Ordering::Relaxed, shorten);
        pick(&mut unpack(before.ok()?))
    }
}

fn pack(jobs: Range<usize>) -> u64 {
    jobs.start as u64 | (jobs.end as u64) << 32
}

fn unpack(bits: u64) -> Range<usize> {
    bits as u32 as usize..(bits >> 32) as usize
}
