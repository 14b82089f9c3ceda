//! Detection, positions, squads, parties and the stock combatants.

mod combatants;
mod creatures;
mod detection;
mod party;
mod positions;
mod squads;
