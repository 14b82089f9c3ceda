//! Input: what the host says goes into the tables.

use populace_agent::lifecycle::body;
use populace_agent::perception::{delivery, rays};
use populace_agent::tactical::positions;
use populace_agent::{Outcome, PathAnswer, RayAnswer, Stimulus};
use populace_core::profile::Profile;
use populace_core::{Clocks, Fault, FloatMode, Name, ObjectId, flat};
use populace_meta::presence::viewer;
use populace_meta::{Eye, MAX_VIEWERS, object_tables};
use serde::{Deserialize, Serialize};

use crate::frame::poses;
use crate::frame::warnings::Topic;
use crate::host::settings::{check_clocks, check_hour};
use crate::persist::call::Call;
use crate::persist::recording::Given;
use crate::world::Tables;
use crate::{Error, Space, World};

pub(super) const MAX_BAD_ROWS: usize = 64;
/// The longest time step, in seconds.
const MAX_STEP: f32 = 86_400.0;

/// A point round which objects become bulk and real: a camera, or a player on a server. It is no object, so nobody can
/// target it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Viewer {
    /// Where it is.
    pub position: [f32; 3],
    /// Which way it looks. With zero, or straight up or down, it sees all round.
    pub facing: [f32; 3],
    /// The degrees from the left of its view to the right, from 0 to 360.
    pub angle: f32,
    /// A number of the host's own, under which it gets [its own list](crate::Output::sightings) of who is in range; or zero.
    pub id: u64,
}

impl Viewer {
    /// One that sees all round, and has no list.
    pub fn new(position: [f32; 3]) -> Self {
        Self {
            position,
            facing: [0.0; 3],
            angle: 120.0,
            id: 0,
        }
    }

    fn eye(&self, space: &Space) -> Result<Eye, Fault> {
        let position = space.position_in(self.position)?;
        let facing = space.facing_in(self.facing);
        match facing {
            Err(Fault::NotFinite) => Err(Fault::NotFinite),
            _ if !(0.0..=360.0).contains(&self.angle) => Err(Fault::OutOfRange),
            _ => Ok(Eye {
                id: self.id,
                position,
                facing: flat(facing.unwrap_or_default()),
                cosine: libm::cosf(self.angle.to_radians() / 2.0),
            }),
        }
    }
}

/// Where a body is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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
        Self {
            object,
            position,
            facing,
        }
    }
}

/// A new value for `health`, `level`, `unseen`, `inventory.ITEM`, or a fact or a motive that content declares.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FactValue {
    /// Whose, of any presence. It is not read for a fact of the world.
    pub object: ObjectId,
    /// The fact, from [`Content::name`](crate::Content::name).
    pub fact: Name,
    /// A number, 1 for true and 0 for false, or the place of a word among its `values`.
    pub value: f32,
}

impl FactValue {
    /// The value of `fact` for `object`.
    pub fn new(object: ObjectId, fact: Name, value: f32) -> Self {
        Self {
            object,
            fact,
            value,
        }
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
    /// At most 1,024.
    pub viewers: &'a [Viewer],
    /// The bodies of real objects. One that is left out has not moved.
    pub poses: &'a [Pose],
    /// How earlier commands ended.
    pub outcomes: &'a [Outcome],
    /// What earlier rays met.
    pub ray_answers: &'a [RayAnswer],
    /// What the paths of earlier questions cost.
    pub path_answers: &'a [PathAnswer],
    /// Health, inventory and facts that have changed.
    pub facts: &'a [FactValue],
    /// Noises, hits and whatever else content declares.
    pub stimuli: &'a [Stimulus],
}

impl Input<'_> {
    /// A time step, and nothing else.
    pub fn new(seconds: f32) -> Self {
        Self {
            seconds,
            hour: None,
            day_seconds: None,
            viewers: &[],
            poses: &[],
            outcomes: &[],
            ray_answers: &[],
            path_answers: &[],
            facts: &[],
            stimuli: &[],
        }
    }

    /// The error with which a step would refuse it, if any.
    pub fn check(&self) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let out_of_range = |place, value, range| {
            Err(Error::invalid(
                place,
                format!("{value} is out of range: {range}"),
            ))
        };
        if !(0.0..=MAX_STEP).contains(&self.seconds) {
            return out_of_range("Input::seconds", self.seconds, "expected 0 to 86,400");
        } else if let Some(day) = self.day_seconds.filter(|day| !(1.0..=1e9).contains(day)) {
            return out_of_range("Input::day_seconds", day, "expected 1 to 1,000,000,000");
        } else if self.viewers.len() > MAX_VIEWERS {
            return Err(Error::invalid(
                "Input::viewers",
                format!("the limit is {MAX_VIEWERS} viewers"),
            ));
        }
        self.hour
            .map_or(Ok(()), |hour| check_hour("Input::hour", hour))
    }

    fn advance(&self, clocks: &mut Clocks) {
        if let Some(day) = self.day_seconds {
            clocks.set_day(populace_core::nanoseconds(day));
        }
        clocks.advance(self.seconds);
        if let Some(hour) = self.hour {
            clocks.set_hour(hour);
        }
    }
}

/// The arrays of an [`Input`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
#[non_exhaustive]
pub enum InputArray {
    /// [`Input::viewers`].
    Viewers,
    /// [`Input::poses`].
    Poses,
    /// [`Input::outcomes`].
    Outcomes,
    /// [`Input::ray_answers`].
    RayAnswers,
    /// [`Input::facts`].
    Facts,
    /// [`Input::path_answers`].
    PathAnswers,
    /// [`Input::stimuli`].
    Stimuli,
}

/// A row of input that was skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BadRow {
    /// The array that has it.
    pub array: InputArray,
    /// Its place there.
    pub index: usize,
    /// What is wrong with it.
    pub fault: Fault,
}

pub(super) fn run(world: &mut World, input: &Input<'_>, profile: &Profile) -> Result<(), Error> {
    let _zone = profile.zone(c"Input");
    world.jobs.start_timing();
    input.check()?;
    let mut clocks = world.tables.environment.clocks;
    input.advance(&mut clocks);
    check_clocks(&clocks)?;
    let World {
        tables,
        host,
        buffers,
        stats,
        warnings,
        recorder,
        ..
    } = world;
    recorder.note(&Call::Step(Given::of(input)));
    tables.environment.clocks = clocks;
    buffers.begin_frame();
    let frame = tables.environment.clocks.frame;
    let mut report = |array, index, result: Result<(), Fault>| {
        let Err(fault) = result else { return };
        stats.bad_rows += 1;
        if buffers.bad_rows.len() < MAX_BAD_ROWS {
            buffers.bad_rows.push(BadRow {
                array,
                index,
                fault,
            });
        }
        if fault != Fault::NotOpen {
            let fault = fault.text().to_str().unwrap_or_default();
            warnings.raise(
                Topic::BadRow,
                frame,
                format_args!("row {index} of {array:?} was skipped: {fault}"),
            );
        }
    };

    buffers.viewers.clear();
    for (index, viewer) in input.viewers.iter().enumerate() {
        report(
            InputArray::Viewers,
            index,
            viewer.eye(&host.space).map(|eye| buffers.viewers.push(eye)),
        );
    }
    viewer::set_viewers(
        &mut tables.population.objects,
        &mut tables.population.viewers,
        &mut tables.population.spawners,
        &buffers.viewers,
    );
    // Before the poses, because the first pose of a body closes its spawn.
    for (index, &outcome) in input.outcomes.iter().enumerate() {
        let Tables {
            environment,
            population,
            agents,
            events,
            ..
        } = tables;
        report(
            InputArray::Outcomes,
            index,
            body::take_outcome(
                &environment.scene(),
                object_tables!(population),
                &mut agents.brains,
                &mut agents.commands,
                outcome,
                events,
            ),
        );
    }
    poses::take_poses(tables, &host.space, input.poses, |index, fault| {
        report(InputArray::Poses, index, Err(fault))
    });
    for (index, &answer) in input.ray_answers.iter().enumerate() {
        report(
            InputArray::RayAnswers,
            index,
            rays::take_answer(
                &tables.environment.scene(),
                &tables.population.objects,
                &mut tables.agents.brains,
                &mut tables.agents.rays,
                &mut tables.agents.queries,
                answer,
            ),
        );
    }
    for (index, answer) in input.path_answers.iter().enumerate() {
        let answer = PathAnswer::new(
            answer.ticket,
            answer.costs.map(|cost| host.space.length_in(cost)),
        );
        report(
            InputArray::PathAnswers,
            index,
            positions::take_costs(
                &tables.environment.scene(),
                &mut tables.agents.brains,
                &mut tables.agents.queries,
                answer,
            ),
        );
    }
    for (index, &write) in input.facts.iter().enumerate() {
        report(InputArray::Facts, index, tables.write_fact(write));
    }
    for (index, stimulus) in input.stimuli.iter().enumerate() {
        report(
            InputArray::Stimuli,
            index,
            take_stimulus(tables, &host.space, *stimulus),
        );
    }
    Ok(())
}

fn take_stimulus(tables: &mut Tables, space: &Space, mut stimulus: Stimulus) -> Result<(), Fault> {
    let Tables {
        environment,
        population,
        presences,
        agents,
        events,
        ..
    } = tables;
    stimulus.position = space.position_in(stimulus.position)?.into();
    stimulus.radius = space.length_in(stimulus.radius);
    stimulus.facing = match space.facing_in(stimulus.facing) {
        Err(Fault::NotFinite) => return Err(Fault::NotFinite),
        facing => facing.unwrap_or_default().into(),
    };
    delivery::take_stimulus(
        &environment.scene(),
        population,
        &mut agents.brains,
        &mut agents.knowledge,
        &mut agents.rays,
        presences.taken(),
        &stimulus,
        events,
    )
}
