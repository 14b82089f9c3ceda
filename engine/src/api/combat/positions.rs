//! Position queries for the game's own ends.

use populace_agent::Inquiry;
use populace_agent::tactical::positions::survey;
use populace_core::{FloatMode, Name, ObjectId};
use populace_tactics::{Cover, Dropped, Terms};

use crate::{Error, Position, World};

/// A position query to [run](World::query_positions) at once.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct PositionQuery<'a> {
    /// The preset to start with. With the empty name, it is the query of the task that the NPC has in hand.
    pub preset: Name,
    /// The real NPC that it is for, with its place, its side, its zone and its profile. With null, it is for nobody.
    pub object: ObjectId,
    /// Where nobody would set out from.
    pub from: [f32; 3],
    /// Where the target stands, and then up to three other threats. With none, they are those that the NPC knows of.
    pub threats: &'a [[f32; 3]],
    /// Candidates besides those of the world.
    pub points: &'a [Position],
    /// Gives what the game adds to the score of a candidate. What is not finite counts as zero.
    pub term: Option<&'a dyn Fn(&Position) -> f32>,
}

impl<'a> PositionQuery<'a> {
    /// One for nobody.
    pub fn new(preset: Name, from: [f32; 3], threats: &'a [[f32; 3]]) -> Self {
        Self {
            preset,
            object: ObjectId::NULL,
            from,
            threats,
            points: &[],
            term: None,
        }
    }

    /// The one that a real NPC would ask now.
    pub fn of(preset: Name, object: ObjectId) -> Self {
        Self {
            object,
            ..Self::new(preset, [0.0; 3], &[])
        }
    }
}

/// What a query makes of one position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The position.
    pub position: Position,
    /// The preset that judged it: the first that kept any, or else the last.
    pub preset: Name,
    /// Its score in parts.
    pub terms: Terms,
    /// Why it was dropped, if it was.
    pub dropped: Dropped,
}

impl World {
    /// Each candidate in the reach of a position query. Those that it keeps come first, and the best of those first. It claims
    /// nothing, and allocates.
    pub fn query_positions(&self, query: &PositionQuery<'_>) -> Result<Vec<Candidate>, Error> {
        let _mode = FloatMode::enter();
        let tables = &self.tables;
        let space = &self.host.space;
        let invalid = |cause: &dyn ToString| {
            Error::invalid(
                format!("the position query `{}`", self.content().text(query.preset)),
                cause.to_string(),
            )
        };
        let origin = match query.object.is_null() {
            true => Err(self.point("the place to set out from", query.from)?),
            false => Ok(tables
                .agent(tables.row(query.object)?)
                .ok_or_else(|| invalid(&"its object is not real"))?),
        };
        if query.threats.len() > 4 {
            return Err(invalid(&"the limit is 4 threats"));
        }
        let threats = &query
            .threats
            .iter()
            .map(|&threat| self.point("a threat", threat))
            .collect::<Result<Vec<_>, _>>()?;
        let points = &query
            .points
            .iter()
            .map(|point| point.ours(space).map_err(|fault| invalid(&fault)))
            .collect::<Result<Vec<_>, _>>()?;
        let term = &|cover: &Cover| {
            query
                .term
                .map(|term| term(&Position::of(*cover, space)))
                .filter(|term| term.is_finite())
                .unwrap_or(0.0)
        };
        let inquiry = Inquiry {
            preset: query.preset,
            origin,
            threats,
            points,
            term,
        };
        let (preset, all) = survey::survey(
            &tables.environment.scene(),
            &tables.population.objects,
            &tables.population.places,
            &tables.agents.brains,
            &tables.agents.knowledge,
            &tables.agents.struck,
            &tables.agents.queries,
            &tables.agents.claims,
            &inquiry,
        )
        .map_err(|cause| invalid(&cause))?;
        Ok(all
            .into_iter()
            .map(|(cover, terms, dropped)| Candidate {
                position: Position::of(cover, space),
                preset,
                terms,
                dropped,
            })
            .collect())
    }
}
