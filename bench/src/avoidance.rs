//! One step of local avoidance for a crowd.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions};
use glam::Vec2;
use populace_core::Random;
use populace_core::lanes::Simd;
use populace_nav::{Avoidance, Disc, NEIGHBOURS, Wish};

use crate::race::{Runner, Times, race};

const AGENTS: usize = 1000;
const HORIZON: f32 = 1.2;
const STEP: f32 = 1.0 / 60.0;
const SPEED: f32 = 2.0;

/// A thousand agents who walk every way, with 4 m² each. Both sides are given the ten nearest of each.
pub struct Crowd {
    discs: Vec<Disc>,
    wishes: Vec<Wish>,
}

impl Default for Crowd {
    fn default() -> Self {
        let random = &mut Random::new(8, 0);
        let mut jitter = || Vec2::new(random.between(-0.65, 0.65), random.between(-0.65, 0.65));
        let place = |nth: usize| Vec2::new((nth % 32) as f32, (nth / 32) as f32) * 2.0;
        let discs: Vec<_> = (0..AGENTS)
            .map(|nth| Disc {
                place: place(nth) + jitter(),
                velocity: jitter() * 1.5,
                radius: 0.3,
                yields: 1.0,
            })
            .collect();
        let wish = |(own, disc): (&Disc, u32)| {
            let mut others: Vec<_> = (0..AGENTS as u32).filter(|&other| other != disc).collect();
            others.sort_by_key(|&other| discs[other as usize].place.distance(own.place).to_bits());
            let neighbours = (std::array::from_fn(|nth| others[nth]), NEIGHBOURS);
            Wish {
                disc,
                velocity: (own.velocity + jitter()).normalize() * 1.4,
                speed: SPEED,
                neighbours,
                ..Wish::default()
            }
        };
        Self {
            wishes: discs.iter().zip(0..).map(wish).collect(),
            discs,
        }
    }
}

impl Crowd {
    /// The kernel of the phase Move.
    pub fn ours(&self, simd: Simd, velocities: &mut Vec<Vec2>) {
        velocities.resize(AGENTS, Vec2::ZERO);
        Avoidance {
            discs: &self.discs,
            wishes: &self.wishes,
            horizon: HORIZON,
            parting: STEP,
        }
        .run(simd, velocities);
    }

    /// Compares the velocities, and times one agent. The two differ by design for one that is hemmed in.
    pub fn race(&self, simd: Simd, rounds: usize) -> Result<Times, String> {
        let agent = |disc: &Disc| Agent {
            position: disc.place.to_array().into(),
            velocity: disc.velocity.to_array().into(),
            radius: disc.radius,
            avoidance_responsibility: disc.yields,
        };
        let agents: Vec<_> = self.discs.iter().map(agent).collect();
        let neighbours: Vec<_> = self
            .wishes
            .iter()
            .map(|wish| {
                wish.neighbours
                    .0
                    .map(|other| Cow::Borrowed(&agents[other as usize]))
            })
            .collect();
        let options = AvoidanceOptions {
            obstacle_margin: 0.0,
            time_horizon: HORIZON,
            obstacle_time_horizon: HORIZON,
        };
        let peer = |velocities: &mut Vec<Vec2>| {
            velocities.clear();
            velocities.extend(agents.iter().zip(&neighbours).zip(&self.wishes).map(
                |((agent, neighbours), wish)| {
                    Vec2::from(
                        agent
                            .compute_avoiding_velocity(
                                neighbours,
                                &[],
                                wish.velocity.to_array().into(),
                                SPEED,
                                STEP,
                                &options,
                            )
                            .to_array(),
                    )
                },
            ));
        };
        let mut own = Vec::new();
        let mut theirs = Vec::new();
        let times = race(
            rounds,
            Runner(|_| self.ours(simd, &mut own), AGENTS),
            Runner(|_| peer(&mut theirs), AGENTS),
        );
        match own
            .iter()
            .zip(&theirs)
            .filter(|(own, theirs)| own.distance(**theirs) < 0.01)
            .count()
        {
            alike if alike >= AGENTS * 98 / 100 => Ok(times),
            alike => Err(format!(
                "only {alike} of {AGENTS} velocities are within 1 cm/s of the peer's"
            )),
        }
    }
}
