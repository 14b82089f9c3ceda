//! The whole frame for a crowd of walkers with errands, against DetourCrowd.
//!
//! Both sides get the same navmesh, starts and goals, and one `Trial` each counts their arrivals and overlaps by the same rules.

mod detour;
mod ours;
mod overlaps;

use std::time::Duration;

use glam::Vec3;
use populace::{Host, Level, LevelBuilder, Travel, World};
use populace_core::Random;
use populace_core::lanes::Simd;

use crate::city;
use crate::race::Times;
use detour::{DetourCrowd, RecastMesh};
use ours::PopulaceCrowd;
use overlaps::Overlaps;

const WALKERS: usize = 1000;
/// The radius of a body, in metres.
const RADIUS: f32 = 0.3;
/// Metres a second.
const SPEED: f32 = 1.4;
/// The side of the city in metres, which leaves each walker about 12 m² of street.
const SIDE: f32 = 125.0;
/// How many points the starts and the goals are drawn from.
const SPOTS: usize = 4096;
/// The least metres between two starts.
const START_GAP: f32 = 1.0;
/// A walker has arrived when it is within this many metres of its goal.
const ARRIVAL_RANGE: f32 = 0.5;
/// The least share of the peer's arrivals that ours may be.
const LEAST_ARRIVALS: f64 = 0.95;
const FRAMES_A_SECOND: usize = 60;
const FRAME_SECONDS: f32 = 1.0 / FRAMES_A_SECOND as f32;

/// A walker's next goal.
struct Order {
    walker: usize,
    goal: Vec3,
}

/// One side of the race.
trait Crowd {
    /// Gives the `orders` and plays a frame. Returns the thread CPU time that the library took for both.
    fn step(&mut self, orders: &[Order]) -> Result<Duration, String>;
    /// Where each walker is.
    fn positions(&self) -> &[Vec3];
    /// The walkers whose errand the library ended in the last frame, for any reason.
    fn stopped(&self) -> &[usize];
}

/// What one side has done.
#[derive(Clone, Copy, Default)]
struct Score {
    time: Duration,
    frames: usize,
    arrivals: usize,
    /// Errands that ended out of [`ARRIVAL_RANGE`].
    abandoned: usize,
}

/// Keeps each walker of a crowd on an errand, and scores the crowd.
struct Trial<'a, C> {
    crowd: C,
    spots: &'a [Vec3],
    /// A random stream for each walker, so that its goals do not depend on when the others arrive.
    streams: Vec<Random>,
    goals: Vec<Vec3>,
    /// The orders for the next frame.
    orders: Vec<Order>,
    score: Score,
    overlaps: Overlaps,
}

impl<'a, C: Crowd> Trial<'a, C> {
    /// Sends every walker off. The first second has a path for each of them, and is not timed.
    fn start(crowd: C, spots: &'a [Vec3]) -> Result<Self, String> {
        let mut trial = Self {
            crowd,
            spots,
            streams: (0..WALKERS)
                .map(|walker| Random::new(12, walker as u64))
                .collect(),
            goals: vec![Vec3::ZERO; WALKERS],
            orders: Vec::new(),
            score: Score::default(),
            overlaps: Overlaps::default(),
        };
        (0..WALKERS).for_each(|walker| trial.send_on(walker));
        trial.play_second()?;
        trial.score = Score::default();
        Ok(trial)
    }

    fn send_on(&mut self, walker: usize) {
        let goal = self.spots[self.streams[walker].below(self.spots.len())];
        self.goals[walker] = goal;
        self.orders.push(Order { walker, goal });
    }

    fn play_second(&mut self) -> Result<(), String> {
        for frame in 0..FRAMES_A_SECOND {
            self.score.time += self.crowd.step(&self.orders)?;
            self.score.frames += 1;
            self.renew_errands();
            if frame.is_multiple_of(FRAMES_A_SECOND / overlaps::SAMPLES_A_SECOND) {
                self.overlaps.sample(self.crowd.positions());
            }
        }
        Ok(())
    }

    fn renew_errands(&mut self) {
        self.orders.clear();
        for walker in 0..WALKERS {
            if self.crowd.positions()[walker].distance(self.goals[walker]) < ARRIVAL_RANGE {
                self.score.arrivals += 1;
                self.send_on(walker);
            } else if self.crowd.stopped().contains(&walker) {
                self.score.abandoned += 1;
                self.send_on(walker);
            }
        }
    }

    /// The mean time of a frame, in nanoseconds.
    fn mean_frame(&self) -> f64 {
        self.score.time.as_nanos() as f64 / self.score.frames as f64
    }

    fn report(&self, name: &str) {
        eprintln!(
            "  {name}: {:.3} ms a frame, {} arrivals, {} errands abandoned; {}",
            self.mean_frame() / 1e6,
            self.score.arrivals,
            self.score.abandoned,
            self.overlaps
        );
    }
}

/// A level that has the polygons of Recast's navmesh.
fn level_of(mesh: &RecastMesh) -> Result<Level, populace::Error> {
    let mut level = LevelBuilder::new();
    for corners in mesh.polygons() {
        level.add_polygon(&corners, "ground", RADIUS);
    }
    level.build(&Host::default(), |_| {})
}

/// Points that are spread evenly over the streets. Recast also finds a floor inside each house, which no path reaches.
fn street_spots(level: &Level) -> Result<Vec<Vec3>, populace::Error> {
    /// Metres that the navmesh may lie above the ground.
    const REACH: f32 = 0.25;
    const CROSSROADS: [f32; 3] = [50.0, 0.0, 50.0];
    let world = World::for_tools(&Host::default(), level)?;
    let travel = Travel::default();
    let mut random = Random::new(11, 0);
    let mut spots = Vec::new();
    while spots.len() < SPOTS {
        let point = [random.between(0.0, SIDE), 0.0, random.between(0.0, SIDE)];
        if let Some(spot) = world.nearest_point(&travel, point, REACH)?
            && world.path(&travel, CROSSROADS, spot)?.is_some()
        {
            spots.push(spot.into());
        }
    }
    Ok(spots)
}

/// One of `spots` for each walker, with [`START_GAP`] between them.
fn starts_among(spots: &[Vec3]) -> Vec<Vec3> {
    let mut starts = Vec::new();
    for &spot in spots {
        if starts
            .iter()
            .all(|&start| spot.distance(start) >= START_GAP)
        {
            starts.push(spot);
        }
    }
    starts[..WALKERS].to_vec()
}

/// Checks that our crowd did as much as the peer's, and that none of our bodies stayed inside another.
fn check(ours: Score, peer: Score, lasting_overlaps: usize) -> Result<(), String> {
    if peer.arrivals == 0 {
        return Err("none of the peer's walkers arrived".into());
    }
    if (ours.arrivals as f64) < LEAST_ARRIVALS * peer.arrivals as f64 {
        return Err(format!(
            "we have {} arrivals, and the peer {}",
            ours.arrivals, peer.arrivals
        ));
    }
    if lasting_overlaps > 0 {
        return Err(format!(
            "{lasting_overlaps} of our overlaps lasted a second"
        ));
    }
    Ok(())
}

/// Plays both crowds for `seconds`, a second at a time in turn. The times are those of the mean frame, so work that is put
/// off counts too.
pub fn race(simd: Simd, seconds: usize) -> Result<Times, String> {
    // The ground is level, since a host's own polygons must be flat.
    let mesh = RecastMesh::bake(&city::city_on(SIDE, |_| 0.0))?;
    let level = level_of(&mesh).map_err(|error| error.to_string())?;
    let spots = street_spots(&level).map_err(|error| error.to_string())?;
    let starts = starts_among(&spots);

    let ours = PopulaceCrowd::new(&level, &starts, simd).map_err(|error| error.to_string())?;
    let mut ours = Trial::start(ours, &spots)?;
    let mut peer = Trial::start(DetourCrowd::new(mesh, &starts)?, &spots)?;
    for _ in 0..seconds {
        ours.play_second()?;
        peer.play_second()?;
    }

    crate::native::warn_of_assertions();
    ours.report("Populace");
    peer.report("DetourCrowd");
    check(ours.score, peer.score, ours.overlaps.lasting())?;
    Ok(Times {
        ours: ours.mean_frame(),
        peer: peer.mean_frame(),
    })
}

#[test]
fn clearly_fewer_arrivals_or_a_lasting_overlap_is_a_wrong_answer() {
    let score = |arrivals| Score {
        arrivals,
        ..Score::default()
    };
    assert_eq!(check(score(97), score(100), 0), Ok(()));
    assert!(check(score(90), score(100), 0).is_err());
    assert!(check(score(100), score(100), 1).is_err());
    assert!(check(score(0), score(0), 0).is_err());
}
