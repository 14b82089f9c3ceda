//! Dynamic and static objects, and what they have: parents, labels, facts and items.

pub mod family;
pub mod label;
pub mod lifecycle;
pub mod property;
pub mod relation;
pub mod ring;
pub mod state;
pub mod statics;
pub mod table;

use populace_core::Event;

use crate::Objects;

/// `event` with the user data and the quest of its object, if the object still exists.
#[inline]
pub fn signed(objects: &Objects, mut event: Event) -> Event {
    if let Some(row) = objects.ids.row(event.object) {
        event.user_data = objects.user_data[row];
        event.quest = if event.quest == 0 {
            objects.quest[row]
        } else {
            event.quest
        };
    }
    event
}
