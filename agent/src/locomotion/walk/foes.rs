//! The bodies that an NPC is fighting. It makes no room for those, and expects none from them.

use populace_meta::{Objects, Presence};

use crate::perception::contact::{CONTACTS, Contact};

/// The agent index of each hostile that an NPC knows of, and that has a body.
#[derive(Clone, Copy, Default)]
pub(crate) struct Foes([Option<u32>; CONTACTS]);

impl Foes {
    #[inline]
    pub(crate) fn of(objects: &Objects, contacts: &[Contact; CONTACTS]) -> Self {
        if contacts[0].known == 0 {
            return Self::default();
        }
        Self(contacts.each_ref().map(|contact| {
            let row = objects.ids.row(contact.if_known()?.object)?;
            (objects.presence[row] == Presence::REAL).then(|| objects.agent[row])
        }))
    }

    #[inline]
    pub(super) fn contains(&self, agent: u32) -> bool {
        self.0.contains(&Some(agent))
    }
}
