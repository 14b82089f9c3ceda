//! Who is in view, and how much of each real object the host need show.

use populace_core::{ObjectId, flat, worded};

use super::{Presences, STICKINESS};
use crate::{Control, Eye, Objects, Setting};

/// Stands for whether an object is visible, until the host has been told.
pub(super) const UNTOLD: u8 = 2;

worded! {
    /// How much of a real object the host need show.
    #[derive(PartialOrd, Ord)]
    pub enum Detail {
        /// Bulk animation will do.
        Low = "low",
        /// The object can do without its finer components.
        Medium = "medium",
        /// The host shows all of the object.
        High = "high",
    }
}

impl Objects {
    /// The level of detail of the object in `row`, as of when it was last real.
    #[inline]
    pub fn detail_of(&self, row: usize) -> Detail {
        Detail::ALL[usize::from(self.detail[row])]
    }
}

/// An object that has just turned real, or whose level of detail or visibility has changed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct DetailChange {
    /// The object that has changed.
    pub object: ObjectId,
    /// The object's user data.
    pub user_data: u64,
    /// The object's level of detail.
    pub detail: Detail,
    /// Whether the object is in the view of a viewer.
    pub visible: bool,
}

impl Presences {
    /// Works out who is visible, and each real object's level of detail. Under a cap those in view come first, and then
    /// the nearest.
    pub fn grade(
        &mut self,
        objects: &mut Objects,
        viewers: &[Eye],
        setting: &Setting<'_>,
        changes: &mut Vec<DetailChange>,
    ) {
        let is_visible = |objects: &Objects, row: usize| {
            let position = objects.position(row);
            let reach = objects.reach[row]
                .max(setting.rules.presence.real_range.0 * setting.rules.presence.real_range.0)
                * STICKINESS
                * STICKINESS;
            // An object that is in view stays so a little farther out.
            let size = objects.object_type(setting.rules, row).size
                + f32::from(objects.visible[row] & 1) * 2.0;
            !objects.control[row].has(Control::UNSEEN)
                && viewers.iter().any(|eye| {
                    eye.sees(position, size)
                        && flat(eye.position - position).length_squared() <= reach
                })
        };
        for row in self.bulk.iter().map(|&row| row as usize) {
            objects.visible[row] = is_visible(objects, objects.root(row)).into();
        }
        self.ranks.clear();
        self.ranks.extend(self.real.iter().map(|&row| {
            let at = row as usize;
            let held = if objects.visible[at] == UNTOLD {
                0
            } else {
                objects.detail[at]
            };
            let distance = crate::presence::viewer::distance(viewers, objects.position(at))
                / [1.0, STICKINESS, STICKINESS * STICKINESS][usize::from(held)];
            u64::from(!is_visible(objects, at)) << 63
                | u64::from(distance.to_bits()) << 32
                | u64::from(row)
        }));
        self.ranks.sort_unstable();
        let rules = setting.rules.detail;
        let mut levels = [(Detail::High, rules.high), (Detail::Medium, rules.medium)];
        for &rank in &self.ranks {
            let row = rank as u32 as usize;
            let visible = rank >> 63 == 0;
            let distance = crate::presence::viewer::distance(viewers, objects.position(row));
            let before = (objects.visible[row] != UNTOLD).then(|| objects.detail_of(row));
            let level = levels.iter_mut().find(|(detail, limits)| {
                let slack = if before >= Some(*detail) {
                    STICKINESS
                } else {
                    1.0
                };
                limits.cap != Some(0)
                    && limits
                        .within
                        .is_none_or(|within| distance <= within.0 * slack)
            });
            let detail = level.map_or(Detail::Low, |(detail, limits)| {
                limits.cap = limits.cap.map(|left| left - 1);
                *detail
            });
            if (before, objects.visible[row]) != (Some(detail), visible.into()) {
                objects.detail[row] = detail as u8;
                objects.visible[row] = visible.into();
                changes.push(DetailChange {
                    user_data: objects.user_data[row],
                    object: objects.id(row),
                    detail,
                    visible,
                });
            }
        }
    }
}
