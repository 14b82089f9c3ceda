//! `pop_input`, and gathering its columns into rows.

use populace::{
    CommandId, FactValue, Input, Outcome, OutcomeKind, PathAnswer, Pose, RayAnswer, Stimulus,
    Viewer,
};

use crate::ffi::pointer::{growing, pop_bool, pop_column, read_sized};
use crate::ffi::status::Failure;

/// Rows of each kind that fit without an allocation. More make the arrays grow, once.
const ROWS: usize = 1024;

/// How a command ended.
#[repr(u32)]
pub enum pop_outcome_kind {
    /// It was carried out.
    POP_OUTCOME_DONE = 0,
    /// It could not be.
    POP_OUTCOME_FAILED = 1,
    /// Something in the game cut it short.
    POP_OUTCOME_INTERRUPTED = 2,
}

const OUTCOME_KINDS: [OutcomeKind; 3] = [
    OutcomeKind::Done,
    OutcomeKind::Failed,
    OutcomeKind::Interrupted,
];

/// All that you give to one frame. Each array is a count, and a column for each of its fields.
#[repr(C)]
pub struct pop_input {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// The time step. Zero pauses both clocks.
    pub seconds: f32,
    /// Whether `hour` is to be used.
    pub has_hour: pop_bool,
    /// Moves the game clock forward to this time of day, from 0 to 24.
    pub hour: f32,
    /// From now on, a day lasts this many seconds of play. Zero leaves it as it is.
    pub day_seconds: f32,
    /// The points round which objects become bulk and real: cameras, or players on a server. At most 1,024.
    /// A viewer is no object, so nobody can target it.
    pub viewer_count: usize,
    /// Three floats.
    pub viewer_positions: pop_column,
    /// Three floats: which way it looks. With zero, or with no column, it sees all round.
    pub viewer_facings: pop_column,
    /// A float: the degrees from the left of its view to the right. With no column that is 120.
    pub viewer_angles: pop_column,
    /// A `uint64_t` of your own, under which it gets its own list in `pop_output.sightings`. With zero, or with no
    /// column, it has none.
    pub viewer_ids: pop_column,
    /// Where bodies are, which is taken as the truth. One that is left out has not moved.
    pub pose_count: usize,
    /// A `pop_object_id`.
    pub pose_objects: pop_column,
    /// Three floats: where its feet are.
    pub pose_positions: pop_column,
    /// Three floats, of any length. With zero, or with no column, its facing stays.
    pub pose_facings: pop_column,
    /// How earlier commands ended. One may come in any later frame.
    pub outcome_count: usize,
    /// A `pop_command_id`.
    pub outcome_commands: pop_column,
    /// A `pop_outcome_kind`, as a `uint32_t`.
    pub outcome_kinds: pop_column,
    /// What earlier rays met. A ray with no answer after a second counts as blocked.
    pub ray_answer_count: usize,
    /// A `pop_ticket`.
    pub ray_answer_tickets: pop_column,
    /// A `pop_bool`: whether nothing blocks it.
    pub ray_answer_clear: pop_column,
    /// Health, inventory and facts that have changed, as for `pop_object_set_fact`.
    pub fact_count: usize,
    /// A `pop_object_id`.
    pub fact_objects: pop_column,
    /// A `pop_name`.
    pub fact_names: pop_column,
    /// A float.
    pub fact_values: pop_column,
    /// What the paths of earlier questions cost. A question with no answer after a second is answered by straight lines.
    pub path_answer_count: usize,
    /// A `pop_ticket`.
    pub path_answer_tickets: pop_column,
    /// Eight floats: the cost to each goal, as a distance. It is infinite or below zero where there is no path.
    pub path_answer_costs: pop_column,
    /// Noises, hits and whatever else content declares. Each column but the first two may be null.
    pub stimulus_count: usize,
    /// A `pop_name`: its kind.
    pub stimulus_names: pop_column,
    /// Three floats.
    pub stimulus_positions: pop_column,
    /// A `pop_object_id`: who caused it, and does not sense it; or zero.
    pub stimulus_sources: pop_column,
    /// A `pop_object_id`: the only one who senses it, at any distance. With zero, all real NPCs in its radius do.
    pub stimulus_targets: pop_column,
    /// A float: that radius, or zero for the one in content.
    pub stimulus_radii: pop_column,
    /// Four floats: its parameters, in the places that `pop_content_stimulus_parameter` gives.
    /// NaN stands for the default of one, and no column for those of all.
    pub stimulus_parameters: pop_column,
    /// Three floats, and a float. With both, it covers only a slice of its circle: the way that this points, and its whole
    /// opening in degrees.
    pub stimulus_facings: pop_column,
    /// Zero stands for all round.
    pub stimulus_angles: pop_column,
}
growing!(pop_input, stimulus_angles: pop_column);

/// The rows of the last input.
pub(crate) struct Gathered {
    viewers: Vec<Viewer>,
    poses: Vec<Pose>,
    outcomes: Vec<Outcome>,
    answers: Vec<RayAnswer>,
    facts: Vec<FactValue>,
    paths: Vec<PathAnswer>,
    stimuli: Vec<Stimulus>,
    /// For each outcome, whether its kind is outside the enum. Such a one goes on as the outcome of no command, so that
    /// it is reported under its own index.
    pub(crate) unknown_kinds: Vec<bool>,
}

fn refill<T>(rows: &mut Vec<T>, values: impl Iterator<Item = T>) {
    rows.clear();
    rows.extend(values);
}

impl Gathered {
    pub(crate) fn new() -> Self {
        Self {
            viewers: Vec::with_capacity(ROWS),
            poses: Vec::with_capacity(ROWS),
            outcomes: Vec::with_capacity(ROWS),
            answers: Vec::with_capacity(ROWS),
            facts: Vec::with_capacity(ROWS),
            paths: Vec::with_capacity(ROWS),
            stimuli: Vec::with_capacity(ROWS),
            unknown_kinds: Vec::with_capacity(ROWS),
        }
    }

    pub(crate) unsafe fn gather(&mut self, input: *const pop_input) -> Result<Input<'_>, Failure> {
        let given = read_sized(input)?;
        macro_rules! column {
            ($count:ident, $column:ident: $type:ty) => {
                given
                    .$column
                    .read::<$type>(given.$count, concat!("pop_input.", stringify!($column)))?
            };
        }
        refill(
            &mut self.viewers,
            column!(viewer_count, viewer_positions: _).map(Viewer::new),
        );
        let poses =
            column!(pose_count, pose_objects: u64).zip(column!(pose_count, pose_positions: _));
        refill(
            &mut self.poses,
            poses.map(|(object, position)| Pose::new(object.into(), position, [0.0; 3])),
        );
        let outcomes = column!(outcome_count, outcome_commands: u64)
            .zip(column!(outcome_count, outcome_kinds: u32));
        let outcome = |(command, kind): (u64, u32)| match OUTCOME_KINDS.get(kind as usize) {
            Some(&kind) => Outcome::new(command.into(), kind),
            None => Outcome::new(CommandId::NULL, OutcomeKind::Failed),
        };
        refill(&mut self.outcomes, outcomes.map(outcome));
        refill(
            &mut self.unknown_kinds,
            column!(outcome_count, outcome_kinds: u32)
                .map(|kind| kind as usize >= OUTCOME_KINDS.len()),
        );
        let answers = column!(ray_answer_count, ray_answer_tickets: u64)
            .zip(column!(ray_answer_count, ray_answer_clear: pop_bool));
        refill(
            &mut self.answers,
            answers.map(|(ticket, clear)| RayAnswer::new(ticket.into(), clear != 0)),
        );
        let values = column!(fact_count, fact_names: u32).zip(column!(fact_count, fact_values: _));
        let facts = column!(fact_count, fact_objects: u64).zip(values);
        refill(
            &mut self.facts,
            facts.map(|(object, (fact, value))| FactValue::new(object.into(), fact.into(), value)),
        );
        let paths = column!(path_answer_count, path_answer_tickets: u64)
            .zip(column!(path_answer_count, path_answer_costs: _));
        refill(
            &mut self.paths,
            paths.map(|(ticket, costs)| PathAnswer::new(ticket.into(), costs)),
        );

        let stimuli = column!(stimulus_count, stimulus_names: u32)
            .zip(column!(stimulus_count, stimulus_positions: _));
        refill(
            &mut self.stimuli,
            stimuli.map(|(name, position)| Stimulus::new(name.into(), position)),
        );
        macro_rules! optional {
            ($rows:ident, $count:ident: $($field:ident = $column:ident: $type:ty),+) => {$(
                if !given.$column.data.is_null() {
                    self.$rows.iter_mut().zip(column!($count, $column: $type)).for_each(|(row, value)| row.$field = value.into());
                }
            )+};
        }
        optional!(poses, pose_count: facing = pose_facings: [f32; 3]);
        optional!(viewers, viewer_count: facing = viewer_facings: [f32; 3], angle = viewer_angles: f32, id = viewer_ids: u64);
        optional!(stimuli, stimulus_count: source = stimulus_sources: u64, target = stimulus_targets: u64, radius = stimulus_radii: f32, parameters = stimulus_parameters: [f32; 4],
            facing = stimulus_facings: [f32; 3], angle = stimulus_angles: f32);

        let mut input = Input::new(given.seconds);
        input.stimuli = &self.stimuli;
        input.hour = (given.has_hour != 0).then_some(given.hour);
        input.day_seconds = Some(given.day_seconds).filter(|&day| day != 0.0);
        input.viewers = &self.viewers;
        input.poses = &self.poses;
        input.outcomes = &self.outcomes;
        input.ray_answers = &self.answers;
        input.facts = &self.facts;
        input.path_answers = &self.paths;
        Ok(input)
    }
}
