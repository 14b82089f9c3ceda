//! Phase 1, Input: what the host says goes into the tables.

use populace_agent::{Outcome, RayAnswer};
use populace_core::{Clocks, ObjectId, check_position, flat_direction, profile};
use populace_meta::Presence;

use super::Frame;
use crate::Error;
use crate::settings::check_hour;

pub(super) const MAX_VIEWERS: usize = 1024;
pub(super) const MAX_BAD_ROWS: usize = 64;
/// The longest time step, in seconds.
const MAX_STEP: f32 = 86_400.0;

/// Where an object is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct Pose {
    /// Whose.
    pub object: ObjectId,
    /// Where its feet are.
    pub position: [f32; 3],
    /// Which way it faces. The host may give any length, or zero for no change.
    pub facing: [f32; 3],
}

impl Pose {
    /// The pose of `object`.
    pub fn new(object: ObjectId, position: [f32; 3], facing: [f32; 3]) -> Self {
        Self { object, position, facing }
    }
}

/// All that the host gives to one frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Input<'a> {
    /// The time step on the play clock. Zero pauses both clocks.
    pub seconds: f32,
    /// Moves the game clock forward to this time of day, from 0 to 24.
    pub hour: Option<f32>,
    /// From now on, a day lasts this many seconds of play.
    pub day_seconds: Option<f32>,
    /// The points round which objects become bulk and real: cameras, or players on a server. At most 1,024.
    pub viewers: &'a [[f32; 3]],
    /// The bodies of real objects. One that is left out has not moved.
    pub poses: &'a [Pose],
    /// How earlier commands ended.
    pub outcomes: &'a [Outcome],
    /// What earlier rays met.
    pub answers: &'a [RayAnswer],
}

impl Input<'_> {
    /// A time step, and nothing else.
    pub fn new(seconds: f32) -> Self {
        Self { seconds, hour: None, day_seconds: None, viewers: &[], poses: &[], outcomes: &[], answers: &[] }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let out_of_range =
            |place, value, range| Err(Error::invalid(place, format!("{value} is out of range: {range}")));
        if !(0.0..=MAX_STEP).contains(&self.seconds) {
            return out_of_range("Input::seconds", self.seconds, "expected 0 to 86,400");
        } else if let Some(day) = self.day_seconds.filter(|day| !(1.0..=1e9).contains(day)) {
            return out_of_range("Input::day_seconds", day, "expected 1 to 1,000,000,000");
        } else if self.viewers.len() > MAX_VIEWERS {
            return Err(Error::invalid("Input::viewers", format!("the limit is {MAX_VIEWERS} viewers")));
        }
        self.hour.map_or(Ok(()), |hour| check_hour("Input::hour", hour))
    }

    pub(super) fn advance(&self, clocks: &mut Clocks) {
        if let Some(day) = self.day_seconds {
            clocks.set_day(populace_core::nanoseconds(day));
        }
        clocks.advance(self.seconds);
        if let Some(hour) = self.hour {
            clocks.set_hour(hour);
        }
    }
}

/// A row of input that was skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BadRow {
    /// The field of [`Input`] that has it.
    pub array: &'static str,
    /// Its place there.
    pub index: usize,
    /// What is wrong with it.
    pub cause: &'static str,
}

pub(super) fn run(frame: &mut Frame<'_>, input: &Input<'_>) {
    let _zone = profile::zone("Input");
    let Frame { scene, population, agents, events, buffers, stats, .. } = frame;
    agents.retire_commands(buffers.delivered.0);
    events.retire(buffers.delivered.1);
    buffers.bad_rows.clear();
    let mut report = |array, index, result: Result<(), &'static str>| {
        if let Err(cause) = result {
            stats.bad_rows += 1;
            if buffers.bad_rows.len() < MAX_BAD_ROWS {
                buffers.bad_rows.push(BadRow { array, index, cause });
            }
        }
    };

    buffers.viewers.clear();
    for (index, &viewer) in input.viewers.iter().enumerate() {
        report("viewers", index, check_position(viewer).map(|viewer| buffers.viewers.push(viewer)));
    }
    let mut take_pose = |pose: &Pose| {
        let row = population.ids.row(pose.object).ok_or("the object does not exist")?;
        let position = check_position(pose.position)?;
        if !pose.facing.iter().all(|axis| axis.is_finite()) {
            return Err("the facing is not a finite number");
        } else if population.objects.presence[row] != Presence::REAL && population.objects.hosted[row] == 0 {
            return Err("the object is not real");
        }
        agents.take_pose(scene, population, row, (position, flat_direction(pose.facing.into())), events);
        Ok(())
    };
    for (index, pose) in input.poses.iter().enumerate() {
        report("poses", index, take_pose(pose));
    }
    for &outcome in input.outcomes {
        agents.take_outcome(scene, population, outcome, events);
    }
    for &answer in input.answers {
        agents.take_answer(answer, scene.setting.clocks.play);
    }
}
