//! The frame: one call in, flat arrays out. Data flows forward, and backward only through tables that the next frame
//! reads.

mod act;
mod decide;
mod deferred;
mod facts;
mod input;
mod movement;
mod output;
mod presence;
mod resolve;
mod sense;

use glam::Vec3;
use populace_agent::{Agents, Ray, Scene};
use populace_core::{Events, Jobs, profile};
use populace_meta::{Population, PresenceRules, Presences, Ticker};

pub use input::{BadRow, Input, Pose};
pub use output::Output;

use crate::{Error, Stats, World};

/// The arrays that a frame fills. None of them grows.
pub(crate) struct Buffers {
    viewers: Vec<Vec3>,
    bad_rows: Vec<BadRow>,
    /// For each bulk object, whether it has something to decide.
    due: Vec<bool>,
    bulk: Vec<Pose>,
    rays: Vec<Ray>,
    rays_per_frame: usize,
    /// How many commands and events the last frame gave out. Any after those come from calls between frames.
    delivered: (usize, usize),
}

impl Buffers {
    pub(crate) fn new(rules: &PresenceRules, rays_per_frame: usize) -> Self {
        Self {
            viewers: Vec::with_capacity(input::MAX_VIEWERS),
            bad_rows: Vec::with_capacity(input::MAX_BAD_ROWS),
            due: vec![false; rules.bulk_cap.into()],
            bulk: Vec::with_capacity(rules.bulk_cap.into()),
            rays: Vec::with_capacity(rays_per_frame),
            rays_per_frame,
            delivered: (0, 0),
        }
    }
}

/// A world, taken apart so that each phase can hand its systems just the tables that they need.
struct Frame<'a> {
    scene: Scene<'a>,
    population: &'a mut Population,
    presences: &'a mut Presences,
    agents: &'a mut Agents,
    ticker: &'a mut Ticker,
    jobs: &'a mut Jobs,
    events: &'a mut Events,
    buffers: &'a mut Buffers,
    stats: &'a mut Stats,
}

impl World {
    /// Runs one frame. It allocates nothing, and no job outlives it.
    ///
    /// A bad time step, a bad hour or too many viewers is an error, and no frame runs. A bad row of an array is
    /// skipped, and listed in [`Output::bad_rows`].
    pub fn step(&mut self, input: &Input<'_>) -> Result<Output<'_>, Error> {
        let _zone = profile::zone("World::step");
        input.check()?;
        input.advance(&mut self.stage.clocks);
        let Self { stage, population, presences, agents, ticker, jobs, events, buffers, stats } = self;
        let mut frame =
            Frame { scene: stage.scene(), population, presences, agents, ticker, jobs, events, buffers, stats };

        input::run(&mut frame, input);
        presence::run(&mut frame);
        sense::run(&mut frame);
        facts::run(&mut frame);
        decide::run(&mut frame);
        act::run(&mut frame);
        resolve::run(&mut frame);
        movement::run(&mut frame);
        deferred::run(&mut frame);
        Ok(output::run(frame))
    }
}
