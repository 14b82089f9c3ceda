//! Groups: members, a leader, and the facts that they share.
//!
//! Each member knows its leader, who is its own. The shared facts are kept in the leader's row, so an object in no group
//! has them to itself.

use populace_core::ObjectId;

use crate::{Population, Rules};

impl Population {
    /// The row that keeps the value of an own `fact` for the object in `row`.
    #[inline]
    pub(crate) fn keeper(&self, rules: &Rules, row: usize, fact: usize) -> usize {
        let leader = self.objects.leader[row];
        if rules.own_facts[fact].is_shared && !leader.is_null() { leader.index() } else { row }
    }

    /// Has the object in `row` leave its group, and join that of the one in `other`, who leads it if it is new.
    pub fn join_group(&mut self, rules: &Rules, row: usize, other: usize) {
        let (own, theirs) = (self.objects.leader[row], self.objects.leader[other]);
        if own.is_null() || own != theirs {
            self.leave_group(rules, row);
            let leader = if theirs.is_null() { self.id(other) } else { theirs };
            (self.objects.leader[row], self.objects.leader[other]) = (leader, leader);
        }
    }

    /// Takes an object out of its group, with what that knows. If it was the leader, the first of the others leads.
    pub fn leave_group(&mut self, rules: &Rules, row: usize) {
        let leader = std::mem::take(&mut self.objects.leader[row]);
        if leader.is_null() {
            return;
        } else if leader.index() != row {
            return self.share_facts(rules, leader.index(), row);
        }
        let mut heir = ObjectId::NULL;
        for member in 0..self.objects.leader.len() {
            if self.objects.leader[member] == leader {
                if heir.is_null() {
                    heir = self.id(member);
                    self.share_facts(rules, row, member);
                }
                self.objects.leader[member] = heir;
            }
        }
    }

    fn share_facts(&mut self, rules: &Rules, from: usize, to: usize) {
        for fact in (0..rules.own_facts.len()).filter(|&fact| rules.own_facts[fact].is_shared) {
            self.own_facts.set(fact, to, self.own_facts.column(fact)[from]);
            self.own_times.set(fact, to, self.own_times.column(fact).get(from).copied().unwrap_or(0));
        }
    }
}
