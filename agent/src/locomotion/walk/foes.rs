//! The bodies that an NPC is fighting. It makes no room for those, and expects none from them.

use populace_meta::{Objects, Presence};

use crate::perception::contact::{CONTACTS, Contact};

/// The agent index of each hostile that an NPC knows of, and that has a body.
#[derive(Clone, Copy, Default)]
pub(crate) struct Foes([Option<u32>; CONTACTS]);

impl Foes {
    #[inline]
    pub(crate) fn of(objects: &Objects, contacts: &[Contact; CONTACTS]) -> Self {
        let mut foes = Self::default();
        if contacts[0].known == 0 {
            return foes;
        }
        for (foe, contact) in foes.0.iter_mut().zip(contacts) {
            if contact.known == 1
                && let Some(row) = objects.ids.row(contact.object)
                && objects.presence[row] == Presence::REAL
            {
                *foe = Some(objects.agent[row]);
            }
        }
        foes
    }

    #[inline]
    pub(super) fn contains(&self, agent: u32) -> bool {
        self.0.contains(&Some(agent))
    }
}
