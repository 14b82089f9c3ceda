//! Route requests: a fair queue that is answered in jobs, under a budget.

use populace_core::lanes::Simd;
use populace_core::{Jobs, Meter, SECOND, Tickets, Time, state};

use crate::{Journey, Network, WINDOW, Window};

/// Routes in one job.
const GRAIN: usize = 8;

/// Who is waiting for a route. A request that has waited goes ahead of a more urgent one that is new.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    /// Someone that a viewer may be looking at.
    Seen,
    /// Someone out of sight.
    Unseen,
}

/// How much later than it was made a request of each urgency is served.
const PATIENCE: [Time; 2] = [0, SECOND / 2];

#[derive(Clone, Copy)]
struct Unit {
    row: usize,
    len: Option<usize>,
    window: Window,
}

/// Answers requests for routes. Each traveller, named by its row, has at most one open.
pub struct Router {
    tickets: Tickets<u32>,
    wave: Vec<Unit>,
}

impl Router {
    /// The most routes in a wave.
    pub const LARGEST_WAVE: usize = 64;

    /// A router for `travellers` rows.
    pub fn new(travellers: usize) -> Self {
        Self { tickets: Tickets::new(travellers, &PATIENCE), wave: Vec::with_capacity(Self::LARGEST_WAVE) }
    }

    /// Asks for more of a journey's route, if it wants some.
    #[inline]
    pub fn ask(&mut self, row: usize, journey: &mut Journey, urgency: Urgency, now: Time) {
        if journey.wants_route() {
            journey.ticket = self.tickets.ask(row as u32, urgency as usize, now);
        }
    }

    /// Withdraws a journey's request, if it has one.
    pub fn cancel(&mut self, journey: &mut Journey) {
        self.tickets.close(std::mem::take(&mut journey.ticket));
    }

    /// Answers as many requests as the budget allows, and returns how many. Each route starts from the node that its
    /// traveller is heading for by now.
    pub fn answer(
        &mut self,
        network: &Network,
        simd: Simd,
        jobs: &mut Jobs,
        meter: &mut Meter,
        journeys: &mut [Journey],
        windows: &mut [Window],
    ) -> usize {
        let Self { tickets, wave } = self;
        meter.spend(|size| {
            wave.clear();
            let rows = std::iter::from_fn(|| tickets.serve()).take(size);
            wave.extend(rows.map(|row| Unit { row: row as usize, len: None, window: [0; WINDOW] }));
            jobs.for_each(c"routes", wave.chunks_mut(GRAIN), |units, arena| {
                let mut search = network.search(simd, WINDOW, arena);
                for unit in units {
                    let (from, to) = journeys[unit.row].wanted();
                    if let Some((_, nodes)) = search.route(from, to) {
                        unit.window[..nodes.len()].copy_from_slice(nodes);
                        unit.len = Some(nodes.len());
                    }
                }
            });
            for unit in wave.iter() {
                windows[unit.row] = unit.window;
                journeys[unit.row].answer(&unit.window, unit.len);
            }
            wave.len()
        })
    }

    /// How many requests are waiting.
    pub fn waiting(&self) -> usize {
        self.tickets.open()
    }

    /// How long the oldest of them has waited.
    pub fn longest_wait(&self, now: Time) -> Time {
        self.tickets.longest_wait(now)
    }
}

state!(Router { tickets });
