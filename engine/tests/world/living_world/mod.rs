//! Objects at every distance: presence, needs, spawners, riders, quests and time.

mod behaviours;
mod meta;
mod parents;
mod quests;
mod spawners;
mod time;
mod viewers;
