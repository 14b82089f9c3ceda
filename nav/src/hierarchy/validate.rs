//! Checking fronts that come from a file, since searches and repairs count on all of this.

use populace_core::NONE;
use populace_core::lanes::MAX_WIDTH;

use super::fronts::{Front, Fronts, MAX_FRONT};
use crate::Links;

impl Fronts {
    /// Whether they are a hierarchy over `links`, laid out as a build would.
    pub(crate) fn are_of(&self, links: &Links) -> bool {
        let is_housed = |node: usize| self.homes[node].front != NONE;
        self.homes.len() == links.nodes()
            && self.kin.len() == self.fronts.len()
            && self.lie_in_order()
            && self.make_a_forest()
            && (0..links.nodes()).filter(|&node| is_housed(node)).count() == self.nodes.len()
            && links.iter().all(|(from, link)| {
                from > links.target(link) || self.share_a_front(from, links.target(link))
            })
    }

    /// Whether each front's nodes, arcs and boundary follow those of the one before.
    fn lie_in_order(&self) -> bool {
        let mut ranks = 0;
        let mut arcs = MAX_WIDTH;
        let mut boundaries = 0;
        for (index, (front, kin)) in self.fronts.iter().zip(&self.kin).enumerate() {
            let is_at_home = |place: usize| {
                let home = self
                    .nodes
                    .get(ranks + place)
                    .and_then(|&node| self.homes.get(node as usize));
                home.is_some_and(|home| {
                    (home.front as usize, usize::from(home.place)) == (index, place)
                })
            };
            let follows = (1..=front.size()).contains(&front.own())
                && front.size() <= MAX_FRONT
                && (
                    kin.first_rank as usize,
                    front.arcs().start,
                    front.boundary().start,
                ) == (ranks, arcs, boundaries)
                && (0..front.own()).all(is_at_home);
            if !follows {
                return false;
            }
            ranks += front.own();
            arcs = front.arcs().end;
            boundaries = front.boundary().end;
        }
        (ranks, boundaries) == (self.nodes.len(), self.boundaries.len())
    }

    /// Whether each front comes right after its subtrees, and its boundary is some places of its parent.
    fn make_a_forest(&self) -> bool {
        let mut orphans = Vec::<usize>::new();
        for (index, front) in self.fronts.iter().enumerate() {
            let boundary = &self.boundaries[front.boundary()];
            let mut subtree = index as u32;
            while let Some(child) =
                orphans.pop_if(|child| self.fronts[*child].parent as usize == index)
            {
                subtree = self.kin[child].subtree;
            }
            let fits = |parent: &Front| {
                boundary.is_sorted_by(|a, b| a < b)
                    && boundary
                        .first()
                        .is_some_and(|&first| usize::from(first) < parent.own())
                    && usize::from(boundary[boundary.len() - 1]) < parent.size()
            };
            let has_place = match front.parent {
                NONE => boundary.is_empty() && orphans.is_empty(),
                parent => self.fronts.get(parent as usize).is_some_and(fits),
            };
            if !has_place || self.kin[index].subtree != subtree {
                return false;
            }
            orphans.extend((front.parent != NONE).then_some(index));
        }
        orphans.is_empty()
    }

    /// Whether the front of the lower of two nodes has the higher.
    fn share_a_front(&self, a: u32, b: u32) -> bool {
        let a = self.homes[a as usize];
        let b = self.homes[b as usize];
        let low = a.min(b);
        let high = a.max(b);
        let mut index = low.front;
        let mut path = Vec::new();
        while index < high.front {
            path.push(&self.fronts[index as usize]);
            index = self.fronts[index as usize].parent;
        }
        let place = || {
            path.iter()
                .rev()
                .try_fold(high.place.into(), |place, front| {
                    self.place_in_child(front, place)
                })
        };
        index == { high.front } && index != NONE && place().is_some()
    }
}
