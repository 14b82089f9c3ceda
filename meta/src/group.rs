//! Groups: members, a leader, and the facts that they share.
//!
//! Each member knows its leader, who is its own. The shared facts are kept in the leader's row, so an object in no group
//! has them to itself.

use bytemuck::{Pod, Zeroable};
use populace_core::validity::Validity;
use populace_core::{EventKind, Events, ObjectId, code, ensure};

use crate::needs::routine::Motive;
use crate::{Phase, Population, Rules, Setting, objects::ring};

code! {
    /// What holds a group together.
    pub struct Cohesion {
        /// The host made the group, and its members only share facts.
        LOOSE = 0,
        /// A spawner made the group. It ends with its leader.
        HARD = 1,
        /// The members met on their way. The group elects another leader when it loses one.
        SOFT = 2,
    }
}

/// One object's place in its group.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Membership {
    /// The link to the next member in the group's circle.
    next: u32,
    /// For the leader of a soft group: the static object that the group is heading for, and one
    /// more than the number of the need.
    pub(crate) place: u32,
    pub(crate) need: u16,
    pub(crate) cohesion: Cohesion,
    padding: u8,
}

impl Population {
    /// The row that keeps the value of an own `fact` for the object in `row`.
    #[inline]
    pub(crate) fn keeper(&self, rules: &Rules, row: usize, fact: usize) -> usize {
        let leader = self.objects.leader[row];
        if rules.own_facts[fact].is_shared && !leader.is_null() {
            leader.index()
        } else {
            row
        }
    }

    pub(crate) fn validate_groups(&self, setting: &Setting<'_>) -> Validity {
        let objects = &self.objects;
        let links = Vec::from_iter(self.objects.membership.iter().map(|it| it.next));
        let rows = (0..self.ids.rows()).filter(|&row| self.ids.id(row).is_some());
        let is_alone = |row: usize| {
            objects.membership[row].next == 0 && objects.membership[row].cohesion == Cohesion::LOOSE
        };
        let leader = |row: usize| match objects.leader[row] {
            leader if leader.is_null() => is_alone(row).then_some(row),
            leader => self
                .ids
                .row(leader)
                .filter(|&other| objects.leader[other] == leader),
        };
        let has_aim = |it: &Membership| {
            it.need == 0
                || (usize::from(it.need) <= setting.rules.needs.len() && setting.is_place(it.place))
        };
        ensure! {
            "each group is one circle of all who have its leader, who is live": ring::are_valid(rows, &links, leader),
            "a group makes for a need": objects.membership.iter().all(|it| it.cohesion <= Cohesion::SOFT && has_aim(it)),
        }
        Ok(())
    }

    /// The other rows of the group of the object in `row`.
    pub fn group_mates(&self, row: usize) -> impl Iterator<Item = usize> + '_ {
        ring::others(row, |row| self.objects.membership[row].next)
    }

    /// The row of the leader that the object in `row` keeps up with.
    #[inline]
    pub(crate) fn followed(&self, row: usize) -> Option<usize> {
        let leader = self.objects.leader[row].index();
        (self.objects.membership[row].cohesion != Cohesion::LOOSE
            && leader != row
            && self.objects.hibernates[leader] == 0)
            .then_some(leader)
    }

    /// Moves the object in `row` from its group to that of the object in `other`. If `other` has no
    /// group, it leads a new one with this `cohesion`.
    pub fn join_group(
        &mut self,
        setting: &Setting<'_>,
        [row, other]: [usize; 2],
        cohesion: Cohesion,
        events: &mut Events,
    ) {
        let own = self.objects.leader[row];
        let theirs = self.objects.leader[other];
        if own.is_null() || own != theirs {
            self.leave_group(setting, row, events);
            if theirs.is_null() {
                self.set_leader(setting, other, self.id(other), cohesion, events);
            }
            if row != other {
                ring::join(
                    &mut self.objects.membership,
                    |membership| &mut membership.next,
                    row,
                    other,
                );
                self.set_leader(
                    setting,
                    row,
                    self.objects.leader[other],
                    self.objects.membership[other].cohesion,
                    events,
                );
            }
        }
    }

    /// Joins the object in `row` to the group of `leader` during a load. This sends no event and
    /// keeps every fact.
    pub(crate) fn relink(&mut self, row: usize, leader: usize, cohesion: Cohesion) {
        self.objects.leader[row] = self.id(leader);
        self.objects.membership[row].cohesion = cohesion;
        if row != leader {
            ring::join(
                &mut self.objects.membership,
                |membership| &mut membership.next,
                row,
                leader,
            );
        }
    }

    fn set_leader(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        leader: ObjectId,
        cohesion: Cohesion,
        events: &mut Events,
    ) {
        self.objects.leader[row] = leader;
        self.objects.membership[row].cohesion = cohesion;
        events.note_with(EventKind::Regrouped, self.id(row), leader);
        let motive = self.objects.routine[row].motive;
        if motive == Motive::GROUP || (motive == Motive::OWN && self.followed(row).is_some()) {
            self.rethink(setting, row, events);
        }
    }

    /// How fit an object is to lead a soft group.
    fn merit(&self, row: usize) -> impl Ord + use<> {
        (
            self.objects.level[row],
            self.objects.health[row].to_bits(),
            std::cmp::Reverse(row),
        )
    }

    /// Takes an object out of its group, with a copy of the shared facts. If it was the leader, a
    /// hard group ends, a soft group elects another, and a loose group is led by the first of the
    /// other members.
    pub fn leave_group(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        let leader = self.objects.leader[row];
        let was = self.objects.membership[row];
        let none = Default::default();
        if leader.is_null() {
            return;
        }
        let heir = match was.cohesion {
            _ if leader.index() != row => Some(leader.index()),
            Cohesion::SOFT => self.group_mates(row).max_by_key(|&other| self.merit(other)),
            _ => self.group_mates(row).min(),
        };
        ring::leave(
            &mut self.objects.membership,
            |membership| &mut membership.next,
            row,
        );
        self.objects.membership[row] = Membership::zeroed();
        self.share_facts(setting.rules, leader.index(), row);
        self.set_leader(setting, row, ObjectId::NULL, none, events);
        if leader.index() != row {
            return;
        }
        let Some(heir) = heir else {
            return;
        };
        self.objects.membership[heir].need = was.need;
        self.objects.membership[heir].place = was.place;
        let mut next = Some(heir);
        let ends = was.cohesion == Cohesion::HARD;
        while let Some(member) = next {
            next = ring::after(heir, self.objects.membership[member].next);
            self.share_facts(setting.rules, row, member);
            if ends {
                self.objects.membership[member] = Membership::zeroed();
                self.set_leader(setting, member, ObjectId::NULL, none, events);
            } else {
                self.set_leader(setting, member, self.id(heir), was.cohesion, events);
            }
        }
    }

    fn share_facts(&mut self, rules: &Rules, from: usize, to: usize) {
        for fact in (0..rules.own_facts.len()).filter(|&fact| rules.own_facts[fact].is_shared) {
            self.own_facts
                .set(fact, to, self.own_facts.column(fact)[from]);
            self.own_times.set(
                fact,
                to,
                self.own_times.column(fact).get(from).copied().unwrap_or(0),
            );
        }
    }

    /// Makes the followers of the object in `row` choose again, now that it has set out or arrived.
    #[inline]
    pub(crate) fn rally(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        let mut at = row;
        while let Some(member) = ring::after(row, self.objects.membership[at].next)
            .filter(|&member| self.followed(member) == Some(row))
        {
            if self.objects.routine[member].motive <= Motive::GROUP {
                self.rethink(setting, member, events);
            }
            at = member;
        }
    }

    /// Forms a soft group from an object that is on its way and the nearest other of its faction
    /// with the same target. Each brings its followers.
    pub(crate) fn fall_in(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        range: f32,
        events: &mut Events,
    ) {
        let objects = &self.objects;
        let rules = setting.rules;
        let aim = |row: usize| {
            let routine = &objects.routine[row];
            let is_free =
                objects.leader[row].is_null() || objects.membership[row].cohesion == Cohesion::SOFT;
            (routine.phase == Phase::GOING
                && routine.motive == Motive::OWN
                && is_free
                && objects.quest[row] == 0)
                .then(|| {
                    (
                        routine.need,
                        self.object_type(rules, row).faction,
                        routine.target,
                        self.place(setting, row),
                    )
                })
        };
        let Some(own) = aim(row) else { return };
        let fits = |&other: &usize| {
            other != row && objects.routine[other].need == own.0 && aim(other) == Some(own)
        };
        let has_room = |other| {
            self.group_mates(row).count() + self.group_mates(other).count() + 2
                <= rules.groups.cap.into()
        };
        let Some(other) = self.nearest(
            setting,
            objects.position(row),
            [0.0, range],
            self.glance(objects.position(row), range).filter(fits),
            has_room,
        ) else {
            return;
        };
        let [leader, loser] = if self.merit(row) > self.merit(other) {
            [row, other]
        } else {
            [other, row]
        };
        while let Some(member) = ring::after(loser, self.objects.membership[loser].next) {
            self.join_group(setting, [member, leader], Cohesion::SOFT, events);
        }
        self.join_group(setting, [loser, leader], Cohesion::SOFT, events);
        self.objects.membership[leader].need = own.0;
        self.objects.membership[leader].place = own.3;
    }
}
