//! Static objects, as the host describes them.

use populace_core::{Fault, check_position};
use serde::{Deserialize, Serialize};

use super::join::Placing;
use crate::{Error, Space};

/// A position and a facing.
pub(crate) type Placement = ([f32; 3], [f32; 3]);

/// Something that NPCs use to meet a need, such as a bed, a stall or a patrol route.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewStatic {
    pub(crate) key: String,
    type_name: String,
    labels: Vec<String>,
    pub(super) slots: Vec<Placement>,
    /// Each with the number of slots that came before it.
    pub(super) entries: Vec<(u32, [f32; 3])>,
    pub(super) circuit: bool,
}

impl NewStatic {
    /// An object with no labels and no slots. `key` is a name or a GUID that no other in the level has.
    pub fn new(key: impl Into<String>) -> Self {
        Self {
            key: key.into(),
            type_name: String::new(),
            labels: Vec::new(),
            slots: Vec::new(),
            entries: Vec::new(),
            circuit: false,
        }
    }

    /// Gives it a type, for the host to tell it by. Without one, that is its first label.
    #[must_use]
    pub fn type_name(mut self, type_name: impl Into<String>) -> Self {
        self.type_name = type_name.into();
        self
    }

    /// Adds a label. A need is met at any object that has its label.
    #[must_use]
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.labels.push(label.into());
        self
    }

    /// Adds room for one user. Unless it has entry points, the straight line from here to the nearest node must be
    /// clear. One that is built into a level, just off the navmesh, is entered from the nearest floor.
    #[must_use]
    pub fn slot(mut self, position: [f32; 3], facing: [f32; 3]) -> Self {
        self.slots.push((position, facing));
        self
    }

    /// Adds an entry point to the slot that was added last. A user walks to the nearest one, and the entry of its
    /// action takes it from there into the slot. The straight line from here to the nearest node must be clear.
    #[must_use]
    pub fn entry(mut self, position: [f32; 3]) -> Self {
        self.entries.push((self.slots.len() as u32, position));
        self
    }

    /// Makes each user walk from slot to slot in a loop, instead of staying in one.
    #[must_use]
    pub fn circuit(mut self) -> Self {
        self.circuit = true;
        self
    }

    pub(crate) fn invalid(&self, cause: impl ToString) -> Error {
        Error::invalid(format!("static object `{}`", self.key), cause)
    }

    /// A copy in our space.
    pub(super) fn placed(&self, placing: &Placing) -> Result<Self, Fault> {
        let mut ours = Self {
            key: format!("{}{}", placing.prefix, self.key),
            ..self.clone()
        };
        for slot in &mut ours.slots {
            let (position, facing) = *slot;
            *slot = placing.placement(position, facing)?;
        }
        ours.entries.iter_mut().try_for_each(|(_, entry)| {
            placing
                .position(*entry)
                .map(|placed| *entry = placed.into())
        })?;
        Ok(ours)
    }

    /// A copy in our space, of one in the host's.
    pub(crate) fn converted(&self, space: Space) -> Result<Self, Error> {
        self.placed(&Placing::of(space))
            .map_err(|fault| self.invalid(fault))
    }

    /// Checks one that is in our space, and gives it in the form that a level is built from.
    pub(crate) fn checked(&self) -> Result<populace_meta::NewStatic, Error> {
        let Self {
            key,
            type_name,
            labels,
            slots,
            entries,
            circuit,
        } = self.clone();
        let slots: Vec<_> = slots
            .into_iter()
            .map(check_placement)
            .collect::<Result<_, _>>()
            .map_err(|e| self.invalid(e))?;
        let entry = |(before, position): (u32, _)| match before.checked_sub(1) {
            Some(slot) if !circuit => {
                Ok((slot, check_position(position).map_err(|e| self.invalid(e))?))
            }
            _ => Err(self.invalid("an entry point comes after its slot, and a circuit has none")),
        };
        let entries = entries.into_iter().map(entry).collect::<Result<_, _>>()?;
        let type_name = if type_name.is_empty() {
            labels.first().cloned().unwrap_or_default()
        } else {
            type_name
        };
        Ok(populace_meta::NewStatic {
            key,
            type_name,
            labels,
            slots,
            entries,
            circuit,
        })
    }
}

/// Checks a placement in our space.
fn check_placement(placement: Placement) -> Result<(glam::Vec3, glam::Vec3), Fault> {
    let (position, facing) = placement;
    Space::default().placement_in(position, facing)
}
