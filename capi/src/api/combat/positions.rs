//! Position queries for the game's own ends.

use std::ffi::c_void;

use populace::{Candidate, Dropped, Position, PositionQuery};

use crate::api::objects::change::pop_object_id;
use crate::content::pop_name;
use crate::ffi::pointer::{growing, pop_column, read_sized};
use crate::ffi::status::{Failure, call_back, pop_status};
use crate::frame::output::same_values;
use crate::level::furnishing::{pop_position, read_positions};
use crate::world::{pop_world, read};

/// Why a position was dropped.
#[repr(u32)]
pub enum pop_dropped {
    /// It was not.
    POP_DROPPED_NO = 0,
    /// It is too low, too high, for players only, or has no firing point.
    POP_DROPPED_KIND = 1,
    /// It is too far from the NPC, or too near.
    POP_DROPPED_REACH = 2,
    /// It is too near to the target, or too far.
    POP_DROPPED_RANGE = 3,
    /// It is behind the target.
    POP_DROPPED_BEHIND = 4,
    /// It does not protect against the target.
    POP_DROPPED_EXPOSED = 5,
    /// Another holds it, or a hostile holds one close by.
    POP_DROPPED_TAKEN = 6,
    /// An ally holds one that is too near.
    POP_DROPPED_ALLY = 7,
    /// It lies in a hazard or on closed ground, or its path leads through such.
    POP_DROPPED_HAZARD = 8,
    /// A hard zone forbids it, or it is outside the area of a search.
    POP_DROPPED_ZONE = 9,
    /// It has been seen in a search.
    POP_DROPPED_SEARCHED = 10,
    /// There is no way there within the longest walk.
    POP_DROPPED_NO_ROUTE = 11,
    /// The target cannot be seen from it.
    POP_DROPPED_NO_SIGHT = 12,
    /// Its path passes close to the target.
    POP_DROPPED_PAST_TARGET = 13,
    /// It was not among the best few, so its sight and its path were not tested.
    POP_DROPPED_OUTSCORED = 14,
    /// It lies too straight toward the target.
    POP_DROPPED_STRAIGHT = 15,
}
same_values!(pop_dropped, Dropped: POP_DROPPED_NO = No, POP_DROPPED_KIND = Kind, POP_DROPPED_REACH = Reach,
    POP_DROPPED_RANGE = Range, POP_DROPPED_BEHIND = Behind, POP_DROPPED_EXPOSED = Exposed,
    POP_DROPPED_TAKEN = Taken, POP_DROPPED_ALLY = Ally, POP_DROPPED_HAZARD = Hazard,
    POP_DROPPED_ZONE = Zone, POP_DROPPED_SEARCHED = Searched, POP_DROPPED_NO_ROUTE = NoRoute,
    POP_DROPPED_NO_SIGHT = NoSight, POP_DROPPED_PAST_TARGET = PastTarget, POP_DROPPED_OUTSCORED = Outscored, POP_DROPPED_STRAIGHT = Straight);
const _: () = assert!(Dropped::ALL.len() == 16);

/// Gives what the game adds to the score of a position. What is not finite counts as zero.
pub type pop_term_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, position: *const pop_position) -> f32>;

/// A position query to run at once.
#[repr(C)]
pub struct pop_position_query {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// The preset to start with. With zero and an `object`, it is the query of that NPC's running task.
    pub preset: pop_name,
    /// The real NPC that it is for, with its place, its side, its zone and its profile. With zero, it is for nobody.
    pub object: pop_object_id,
    /// Where nobody would set out from.
    pub from: [f32; 3],
    /// How many threats there are, up to 4. With none, they are those that the NPC knows of.
    pub threat_count: usize,
    /// Three floats for where each stands. The first is the target.
    pub threats: pop_column,
    /// How many candidates you bring, besides those of the world.
    pub point_count: usize,
    /// An array of those.
    pub points: *const pop_position,
    /// Your own term, or null.
    pub term: pop_term_fn,
}
growing!(pop_position_query, term: pop_term_fn);

/// What a query makes of one position.
#[repr(C)]
pub struct pop_candidate {
    /// The size of this struct in the library.
    pub struct_size: u32,
    /// The preset that judged it: the first that kept any, or else the last.
    pub preset: pop_name,
    /// The position.
    pub position: *const pop_position,
    /// Why it was dropped, if it was.
    pub dropped: pop_dropped,
    /// The sum of all that follows.
    pub score: f32,
    /// For its distance from the best range.
    pub range: f32,
    /// For the straight distance to it.
    pub travel: f32,
    /// For how it faces each threat.
    pub protection: f32,
    /// For lying to the side of the target.
    pub flank: f32,
    /// For the volumes that it lies in or near.
    pub volumes: f32,
    /// For lying by a corner.
    pub corner: f32,
    /// For what its path costs beyond that straight distance. Only the best few have this.
    pub path: f32,
    /// Your own term.
    pub own: f32,
}

/// Hears of one candidate, which lasts for the call.
pub type pop_candidate_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, candidate: *const pop_candidate)>;

/// Calls `visit` with each candidate in the reach of a query. Those that it keeps come first, and the best of those first.
/// `user` goes to its `term` too. It claims nothing, and allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_world_query_positions(
    world: *const pop_world,
    query: *const pop_position_query,
    visit: pop_candidate_fn,
    user: *mut c_void,
) -> pop_status {
    read(world, |world| {
        let visit = visit.ok_or_else(|| Failure::null("visit"))?;
        let given = read_sized(query)?;
        let threats: Vec<_> = given
            .threats
            .read(given.threat_count, "pop_position_query.threats")?
            .collect();
        let points = read_positions(given.points, given.point_count)?;
        let term = |position: &Position| {
            given.term.map_or(0.0, |term| {
                call_back(|| term(user, &pop_position::of(position)))
            })
        };
        let mut ours = PositionQuery::new(given.preset.into(), given.from, &threats);
        ours.object = given.object.into();
        ours.points = &points;
        ours.term = Some(&term as _);
        for Candidate {
            position,
            preset,
            terms,
            dropped,
            ..
        } in world.query_positions(&ours)?
        {
            let position = pop_position::of(&position);
            let candidate = pop_candidate {
                struct_size: size_of::<pop_candidate>() as u32,
                preset: preset.into(),
                position: &raw const position,
                dropped: std::mem::transmute::<Dropped, pop_dropped>(dropped),
                score: terms.sum(),
                range: terms.range,
                travel: terms.travel,
                protection: terms.protection,
                flank: terms.flank,
                volumes: terms.volumes,
                corner: terms.corner,
                path: terms.path,
                own: terms.own,
            };
            call_back(|| visit(user, &raw const candidate));
        }
        Ok(())
    })
}
