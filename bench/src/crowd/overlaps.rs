//! Counting the bodies that stand inside each other.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use glam::Vec3;

use super::RADIUS;

/// How often the bodies are compared.
pub const SAMPLES_A_SECOND: usize = 10;
/// Two bodies overlap when they are this many metres inside each other. Less than that is touching.
const DEPTH: f32 = 0.05;

/// The overlaps of one crowd so far.
#[derive(Default)]
pub struct Overlaps {
    /// For each pair of walkers that overlapped in the last sample, how many samples in a row it has done so.
    streaks: BTreeMap<(usize, usize), usize>,
    samples: usize,
    /// The bodies that overlapped another, summed over all samples.
    bodies: usize,
    most_bodies: usize,
    lasting: usize,
}

impl Overlaps {
    /// Compares every body with every other.
    pub fn sample(&mut self, positions: &[Vec3]) {
        let mut streaks = BTreeMap::new();
        let mut bodies = BTreeSet::new();
        for (second, position) in positions.iter().enumerate() {
            for (first, &other) in positions[..second].iter().enumerate() {
                if position.distance(other) < 2.0 * RADIUS - DEPTH {
                    let pair = (first, second);
                    streaks.insert(pair, self.streaks.get(&pair).unwrap_or(&0) + 1);
                    bodies.extend([first, second]);
                }
            }
        }
        self.lasting += streaks
            .values()
            .filter(|&&streak| streak == SAMPLES_A_SECOND + 1)
            .count();
        self.streaks = streaks;
        self.samples += 1;
        self.bodies += bodies.len();
        self.most_bodies = self.most_bodies.max(bodies.len());
    }

    /// How many times a pair has overlapped for a whole second.
    pub fn lasting(&self) -> usize {
        self.lasting
    }
}

impl fmt::Display for Overlaps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mean = self.bodies as f64 / self.samples as f64;
        write!(
            f,
            "{mean:.2} bodies overlap on average and {} at most; {} overlaps lasted a second",
            self.most_bodies, self.lasting
        )
    }
}

#[test]
fn an_overlap_is_lasting_once_it_is_unbroken_for_a_second() {
    let inside = [Vec3::ZERO, Vec3::X * RADIUS];
    let touching = [Vec3::ZERO, Vec3::X * (2.0 * RADIUS - DEPTH / 2.0)];
    let mut overlaps = Overlaps::default();
    for positions in [inside, touching, inside] {
        (0..SAMPLES_A_SECOND).for_each(|_| overlaps.sample(&positions));
    }
    assert_eq!(overlaps.lasting(), 0);
    (0..3 * SAMPLES_A_SECOND).for_each(|_| overlaps.sample(&inside));
    assert_eq!(overlaps.lasting(), 1);
    assert_eq!(overlaps.most_bodies, 2);
}
