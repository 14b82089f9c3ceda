//! The labels of dynamic objects, and finding one by those.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{Name, flat};

use crate::{Population, Rules, Setting};

/// A label that the host has given.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Given {
    pub(crate) row: u32,
    pub(crate) label: Name,
}

/// Metres that one who walks may have come since it was last counted in a cell.
pub(crate) const DRIFT: f32 = 25.0;

impl Population {
    /// The labels of the object in `row`: those of its type, of its need, and from the host. One may come twice.
    #[inline]
    pub fn labels<'a>(&'a self, rules: &'a Rules, row: usize) -> impl Iterator<Item = Name> + 'a {
        let given = self.given[self.given.partition_point(|given| (given.row as usize) < row)..].iter();
        let of_need = self.objects.routine[row].need(rules).map_or(&[][..], |need| &need.labels);
        (self.lifestyle(rules, row).labels.iter().chain(of_need).copied())
            .chain(given.take_while(move |given| given.row as usize == row).map(|given| given.label))
    }

    /// Gives an object a label, or takes away one that was given.
    pub fn set_label(&mut self, row: usize, label: Name, has: bool) {
        let given = Given { row: row as u32, label };
        match self.given.binary_search(&given) {
            Ok(place) if !has => _ = self.given.remove(place),
            Err(place) if has => self.given.insert(place, given),
            _ => {}
        }
    }

    /// The living object nearest to `centre` whose distance is in `range`, of those that `fits` and then `accept` take.
    #[inline]
    pub(crate) fn nearest(
        &self,
        setting: &Setting<'_>,
        (centre, range): (Vec3, [f32; 2]),
        fits: impl Fn(usize) -> bool,
        accept: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let mut best = (range[1], usize::MAX);
        for row in self.around(centre, range[1] + DRIFT).filter(|&row| fits(row) && self.objects.health[row] > 0.0) {
            let other = (flat(self.position_now(setting, row) - centre).length(), row);
            if other.0 >= range[0] && other < best && accept(row) {
                best = other;
            }
        }
        (best.1 != usize::MAX).then_some(best.1)
    }

    /// The nearest with `label` that the object in `row` can get to, and is not riding with.
    pub(crate) fn nearest_labelled(
        &self,
        setting: &Setting<'_>,
        row: usize,
        label: Name,
        ring: (Vec3, [f32; 2]),
    ) -> Option<usize> {
        let fits =
            |other| self.labels(setting.rules, other).any(|own| own == label) && self.objects.mover(other) != row;
        let node =
            |other| setting.routing.nearest(self.objects.journey[row].own_profile, self.position_now(setting, other));
        self.nearest(setting, ring, fits, |other| self.may_visit(setting, row, node(other)))
    }
}
