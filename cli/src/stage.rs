//! Setting a scenario up, for the commands that play or inspect one.

use populace_sandbox::{Error, Overrides, Scenario, Stage};

use crate::{machine, progress};

/// Builds the stage under a progress bar, and then prints what its bake warned of.
pub(crate) fn build(
    scenario: Scenario,
    overrides: &Overrides,
    threads: usize,
) -> Result<Stage, Error> {
    let stage = Stage::new(
        scenario,
        overrides,
        threads,
        progress::bar("Building the level"),
    )?;
    stage
        .warnings
        .iter()
        .for_each(|warning| machine::warn(warning));
    Ok(stage)
}
