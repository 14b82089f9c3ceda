//! A world's tables, for tests that call systems directly.

use populace_agent::{Agents, Scene};
use populace_core::{Events, FloatMode};
use populace_meta::{Population, Presences};

use crate::World;

/// All that a system can take as a parameter.
pub struct BorrowedTables<'a> {
    /// Content, the level and the time.
    pub scene: Scene<'a>,
    /// The tables of the meta AI.
    pub population: &'a mut Population,
    /// Who is real or bulk.
    pub presences: &'a mut Presences,
    /// The tables of real NPCs.
    pub agents: &'a mut Agents,
    /// The events that the host has not had.
    pub events: &'a mut Events,
}

impl World {
    /// Lends out the world's tables. Changes to them are neither checked nor recorded.
    #[doc(hidden)]
    pub fn borrow_tables(&mut self) -> BorrowedTables<'_> {
        let _mode = FloatMode::enter();
        let tables = &mut self.tables;
        BorrowedTables {
            scene: tables.environment.scene(),
            population: &mut tables.population,
            presences: &mut tables.presences,
            agents: &mut tables.agents,
            events: &mut tables.events,
        }
    }
}
