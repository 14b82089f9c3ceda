//! Timing two ways to do the same work.

use std::hint::black_box;

use cpu_time::ThreadTime;

/// Nanoseconds of thread CPU time for one item of work.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    /// Ours.
    pub ours: f64,
    /// The peer's.
    pub peer: f64,
}

/// One side of a race: a function that does round number `n`, and how many items of work that is.
pub struct Runner<F>(pub F, pub usize);

impl<T, F: FnMut(usize) -> T> Runner<F> {
    fn time(&mut self, round: usize) -> f64 {
        let start = ThreadTime::now();
        black_box(self.0(black_box(round)));
        start.elapsed().as_nanos() as f64 / self.1 as f64
    }
}

/// Runs both sides in turn, `rounds` times, and gives the median round of each.
pub fn race<A, B>(
    rounds: usize,
    mut ours: Runner<impl FnMut(usize) -> A>,
    mut peer: Runner<impl FnMut(usize) -> B>,
) -> Times {
    let (ours, peer): (Vec<_>, Vec<_>) = (0..rounds)
        .map(|round| (ours.time(round), peer.time(round)))
        .unzip();
    let median = |mut times: Vec<f64>| *times.select_nth_unstable_by(rounds / 2, f64::total_cmp).1;
    Times {
        ours: median(ours),
        peer: median(peer),
    }
}

/// Checks that `ours` and `peer` give the same answer to each question.
pub fn compare<Q: std::fmt::Debug, A: PartialEq + std::fmt::Debug>(
    questions: &[Q],
    mut ours: impl FnMut(&Q) -> A,
    mut peer: impl FnMut(&Q) -> A,
) -> Result<(), String> {
    questions
        .iter()
        .try_for_each(|question| match (ours(question), peer(question)) {
            (ours, peer) if ours == peer => Ok(()),
            (ours, peer) => Err(format!(
                "for {question:?} we answer {ours:?}, and the peer {peer:?}"
            )),
        })
}

#[test]
fn a_different_answer_is_reported_with_its_question() {
    assert_eq!(compare(&[1, 2], |n| n * 2, |n| n + n), Ok(()));
    assert_eq!(
        compare(&[2, 3], |n| n * 2, |n| n * n),
        Err("for 3 we answer 6, and the peer 9".into())
    );
}
