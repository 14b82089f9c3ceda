//! Getting to a goal that moves, or by way of a mount, or with a companion.

use glam::Vec3;
use populace_core::{EventKind, Events, Reason, flat, seconds};
use populace_nav::Stage;
use populace_nav::mesh::Passage;

use crate::needs::routine::{Motive, Stretch};
use crate::{Behaviour, Cohesion, Need, Phase, Population, Presence, Setting};

/// A rider fetches its mount for a goal that is more than this many metres off.
const RIDES_BEYOND: f32 = 30.0;
/// A body gets on its mount from this many metres away. An ambush has struck at the same distance.
const ARM: f32 = 2.5;
/// A rider leaves its mount this many metres short of a slot.
const TETHER: f32 = 3.0;
/// A leader waits for a member that is this many metres behind.
const STRAGGLES: f32 = 40.0;
/// Nobody waits for a member who is more than this many metres behind. If the group is soft, the
/// member leaves it.
const LOST: f32 = 200.0;
/// A follower goes the same way as its leader while it is no more than this many metres out of its place.
const SLACK: f32 = 10.0;
/// An ambush gives up prey that gets this many times as far off as it was when the ambush struck.
const GETS_AWAY: f32 = 3.0;

impl Population {
    /// Sends an object to a slot, by the nearest of its entry points.
    pub(crate) fn head_for(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        slot: u32,
        events: &mut Events,
    ) {
        self.objects.routine[row].slot = slot;
        let (goal, node) = setting.statics.approach(slot, self.objects.position(row));
        self.make_for(setting, row, goal, Some(node), events);
    }

    /// Sends an object to a place that is not a slot.
    pub(crate) fn set_off(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        goal: Vec3,
        events: &mut Events,
    ) {
        self.make_for(setting, row, goal, None, events);
    }

    /// Starts the journey to a goal. A rider goes on horseback where it can, and fetches its mount
    /// for a long way.
    fn make_for(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        goal: Vec3,
        node: Option<u32>,
        events: &mut Events,
    ) {
        let routing = setting.routing;
        let here = self.objects.position(row);
        let node_for = |population: &Self, row: usize| {
            let profile = population.objects.journey[row].own_profile;
            node.map_or_else(
                || routing.nearest(profile, goal),
                |node| routing.node_for_slot(profile, goal, node),
            )
        };
        let gets_there = |population: &Self, row: usize| {
            let from = routing.nearest(
                population.objects.journey[row].own_profile,
                population.objects.position(row),
            );
            routing.may_visit(
                &population.traveller(setting, row),
                from,
                node_for(population, row),
            )
        };
        self.objects.routine[row].goal = goal;
        self.objects.routine[row].stretch = Stretch::DIRECT;
        if node.is_none() && goal == here {
            self.halt(row);
            return self.objects.journey[row].stage = Stage::ARRIVED;
        } else if self.objects.drives(row) {
            let by_slot = node.is_some() && self.objects.routine[row].roams == 0;
            let is_there = by_slot && goal.distance(here) < 2.0 * TETHER;
            if (is_there || !gets_there(self, row)) && self.may_alight(setting, row) {
                self.dismount(setting, row, events);
            } else if by_slot {
                let node = node_for(self, row);
                self.objects.routine[row].stretch = Stretch::RIDING;
                return self.go(
                    setting,
                    row,
                    goal.move_towards(setting.network.positions()[node as usize], TETHER),
                    node,
                );
            }
        } else if let Some((mount, place)) = self.waiting_mount(setting, row)
            && goal.distance(here) > RIDES_BEYOND.max(place.distance(here))
            && gets_there(self, mount)
        {
            self.objects.routine[row].stretch = Stretch::FETCHING;
            self.look_soon(setting, row, 0.2, f32::INFINITY);
            return self.go(
                setting,
                row,
                place,
                routing.nearest(self.objects.journey[row].own_profile, place),
            );
        }
        self.go(setting, row, goal, node_for(self, row));
    }

    /// Sends an object to its present goal again.
    fn carry_on(&mut self, setting: &Setting<'_>, row: usize, events: &mut Events) {
        match self.objects.routine[row] {
            routine if routine.claim.thing().is_some() => {
                self.head_for(setting, row, routine.slot, events)
            }
            routine => self.set_off(setting, row, routine.goal, events),
        }
    }

    /// Handles fetching or leaving a mount, and waiting for a companion. Returns true if the
    /// present journey is not yet for the goal itself.
    pub(crate) fn review_stretch(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        events: &mut Events,
    ) -> bool {
        let routine = self.objects.routine[row];
        let here = self.objects.position(row);
        let stage = self.objects.journey[row].stage;
        match routine.stretch {
            Stretch::FETCHING => {
                let mount = self.waiting_mount(setting, row);
                let reach =
                    if stage == Stage::ARRIVED || self.objects.presence[row] == Presence::REAL {
                        ARM
                    } else {
                        0.0
                    };
                match mount.filter(|&(_, place)| {
                    place.distance(here) <= reach && self.is_in_touch(setting, row, place)
                }) {
                    Some((mount, _)) => self.mount(setting, row, mount, true, events),
                    None if mount.is_some() && self.objects.journey[row].is_under_way() => {
                        self.look_soon(setting, row, 0.2, f32::INFINITY);
                        return true;
                    }
                    None => self.unbond(row),
                }
                self.carry_on(setting, row, events);
            }
            Stretch::RIDING if stage == Stage::ARRIVED => {
                if self.may_alight(setting, row) {
                    self.dismount(setting, row, events);
                }
                let (goal, node) = setting.statics.approach(routine.slot, here);
                self.objects.routine[row].stretch = Stretch::DIRECT;
                let node = setting.routing.node_for_slot(
                    self.objects.journey[row].own_profile,
                    goal,
                    node,
                );
                self.go(setting, row, goal, node);
            }
            _ => {}
        }
        let companion = if routine.motive == Motive::GOAL
            && !routine.is_still()
            && let Some(goal) = self.goals(row).first()
            && let Some(companion) = self.living(goal.waits_for)
        {
            Some((companion, goal.waits_within))
        } else {
            None
        };
        // No companion could keep up with a leap in a skip.
        let stays = companion.is_some() && setting.is_skipping();
        let companion = companion.or_else(|| {
            self.straggler(setting, row)
                .map(|member| (member, STRAGGLES))
        });
        let is_waiting = routine.stretch == Stretch::WAITING;
        let lags = stays
            || companion.is_some_and(|(other, within)| {
                let end = self.living(routine.target).map_or(routine.goal, |target| {
                    match &self.objects.routine[target] {
                        theirs if theirs.phase == Phase::GOING => theirs.goal,
                        _ => self.position_now(setting, target),
                    }
                });
                let there = self.position_now(setting, other);
                there.distance(here) > within * if is_waiting { 0.6 } else { 1.0 }
                    && there.distance(end) > here.distance(end)
            });
        if companion.is_some() {
            self.look_soon(setting, row, 0.5, 2.0);
        }
        if lags && (is_waiting || self.objects.journey[row].is_moving()) {
            self.objects.routine[row].stretch = Stretch::WAITING;
            self.halt(row);
        } else if is_waiting {
            self.carry_on(setting, row, events);
        }
        self.objects.routine[row].stretch != Stretch::DIRECT
    }

    /// The member farthest behind the leader in `row`, among the members who are on their way to
    /// that leader.
    fn straggler(&self, setting: &Setting<'_>, row: usize) -> Option<usize> {
        let objects = &self.objects;
        if objects.leader[row].index() != row || setting.is_skipping() {
            return None;
        }
        let is_coming = |&member: &usize| {
            objects.routine[member].motive == Motive::GROUP
                && objects.routine[member].roams == 1
                && objects.journey[member].is_under_way()
        };
        let gap = |&member: &usize| {
            self.position_now(setting, member)
                .distance(objects.position(row))
                .to_bits()
        };
        self.group_mates(row)
            .filter(is_coming)
            .filter(|member| f32::from_bits(gap(member)) < LOST)
            .max_by_key(gap)
            .filter(|member| f32::from_bits(gap(member)) > STRAGGLES / 2.0)
    }

    /// Whether no wall or floor lies between the object in `row` and a place near by, as far as can be told.
    fn is_in_touch(&self, setting: &Setting<'_>, row: usize, place: Vec3) -> bool {
        let here = self.objects.position(row);
        let journey = &self.objects.journey[row];
        let passage = &Passage::free(0);
        let is_linked = || {
            let [a, b] =
                [here, place].map(|point| setting.routing.nearest(journey.own_profile, point));
            a == b || setting.network.links().joins(a, b)
        };
        (journey.stage == Stage::ARRIVED && journey.goal.distance(place) < 1.0)
            || match [here, place].map(|point| setting.mesh.nearest(passage, point, 0.75)) {
                [Some(from), Some(to)] => setting.mesh.is_straight(passage, from, to),
                _ => here.distance(place) > 2.0 * ARM || is_linked(),
            }
    }

    /// Sends an object that lies in wait after any prey that is near.
    pub(crate) fn lie_in_wait(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        need: &Need,
        events: &mut Events,
    ) {
        let Some(prey) = self.nearest_labelled(
            setting,
            row,
            need.target,
            self.objects.position(row),
            [0.0, need.distance],
        ) else {
            return self.look_soon(
                setting,
                row,
                0.5,
                seconds(setting.rules.presence.near_period.0),
            );
        };
        self.leave_slot(row);
        let target = self.id(prey);
        let routine = &mut self.objects.routine[row];
        routine.phase = Phase::GOING;
        routine.target = target;
        routine.hurries = 1;
        self.tell(setting, row, EventKind::NeedChosen, Reason::None, events);
        self.pursue(setting, row, need, events);
    }

    /// Advances a `hunt` or `follow` need by one step.
    pub(crate) fn pursue(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        need: &Need,
        events: &mut Events,
    ) {
        let routine = self.objects.routine[row];
        let here = self.objects.position(row);
        let follows = need.behaviour == Behaviour::Follow;
        if routine.is_still() {
            return;
        }
        let Some(other) = self
            .living(routine.target)
            .map(|other| self.objects.mover(other))
        else {
            return self.give_up(setting, row, Reason::TargetLost, events);
        };
        let (mut there, theirs) = self.standing(setting, other);
        let gap = there.distance(here);
        let near = if need.behaviour == Behaviour::Ambush {
            ARM
        } else {
            need.distance
        };
        let journey = self.objects.journey[row];
        let is_real = self.objects.presence[row] == Presence::REAL;
        let speed = journey
            .speed(
                setting.routing,
                self.objects.paces[row][usize::from(follows || need.runs)],
            )
            .max(0.1);
        if !is_real && self.objects.stray[other].crumbs > 0 {
            // Only a body can be taken round the walls that may lie between.
            there = setting.network.positions()
                [setting.routing.nearest(journey.own_profile, there) as usize];
        }
        let is_soft = routine.motive == Motive::GROUP
            && self.objects.membership[row].cohesion == Cohesion::SOFT;
        if need.behaviour == Behaviour::Ambush && gap > GETS_AWAY * need.distance {
            return self.give_up(setting, row, Reason::TargetLost, events);
        } else if is_soft && gap > LOST && !setting.is_skipping() {
            return self.leave_group(setting, row, events);
        } else if journey.stage == Stage::NO_ROUTE {
            self.halt(row);
            self.look_soon(setting, row, 2.0, f32::INFINITY);
            return match routine.motive {
                Motive::GROUP if is_soft => self.leave_group(setting, row, events),
                Motive::GROUP => {}
                Motive::GOAL if self.has_patience(setting, row) => {}
                _ => self.give_up(setting, row, Reason::NoRoute, events),
            };
        } else if routine.motive == Motive::GOAL
            && (journey.has_route() || gap <= near)
            && journey.ticket.is_null()
        {
            self.goal_finds_something(row);
        } else if routine.motive == Motive::GROUP
            && gap > STRAGGLES
            && self.objects.routine[other].stretch == Stretch::DIRECT
            && theirs.is_moving()
            && !setting.is_skipping()
        {
            self.wake(other, setting.clocks.play);
        }
        let is_there = || match routine.phase == Phase::USING && !journey.is_under_way() {
            true => gap <= 1.5 * near,
            false => gap <= near && self.is_in_touch(setting, row, there),
        };
        let is_under_way =
            theirs.is_under_way() && self.objects.routine[other].phase != Phase::SUSPENDED;
        if follows && is_under_way && gap <= near + SLACK {
            self.arrive(setting, row, need, 0, events);
            return self.go_along(setting, row, other, there, &theirs, near, events);
        } else if is_there() {
            self.halt(row);
            self.arrive(setting, row, need, 0, events);
            let unseen = if routine.motive == Motive::GROUP {
                f32::INFINITY
            } else {
                seconds(setting.rules.presence.near_period.0)
            };
            return self.look_soon(setting, row, 0.5, unseen);
        }
        // The farther off the target is, the more it may move before a new route is worthwhile.
        if there.distance(routine.goal) > (0.15 * gap).max(near / 2.0)
            || (!journey.is_under_way() && there.distance(here) > near.min(1.0))
        {
            self.set_off(setting, row, there, events);
        } else if journey.stage == Stage::ARRIVED {
            self.halt(row);
        }
        if follows {
            self.objects.routine[row].pace = 0.0;
            self.objects.routine[row].hurries = (need.runs || gap > near + SLACK / 2.0).into();
        }
        let wait = (gap - near) / speed / 2.0;
        self.look_soon(setting, row, wait.clamp(0.25, 2.0), wait.max(0.5));
    }

    /// Sends a follower to its leader's destination, at about the leader's pace. The follower then
    /// needs no more routes and ticks than the leader.
    fn go_along(
        &mut self,
        setting: &Setting<'_>,
        row: usize,
        leader: usize,
        there: Vec3,
        theirs: &populace_nav::Journey,
        near: f32,
        events: &mut Events,
    ) {
        let here = self.objects.position(row);
        let end = theirs.end;
        if self.objects.routine[row].goal.distance(end) > near
            || self.objects.journey[row].stage == Stage::STILL
        {
            let aside = |spot: Vec3| spot.distance(end) > 1.0;
            let spot = self.stroll(
                setting,
                row,
                end,
                [0.0, near],
                &mut self.lots(setting, row),
                aside,
            );
            self.set_off(
                setting,
                row,
                if here.distance(end) <= near {
                    here
                } else {
                    spot.unwrap_or(end)
                },
                events,
            );
        }
        if self.objects.journey[row].stage == Stage::ARRIVED {
            self.halt(row);
        }
        // Each follower has its own place in the line.
        let behind = flat(there - here).dot(flat(theirs.waypoint - there).normalize_or_zero())
            - near * (0.4 + 0.15 * (row % 5) as f32);
        let unseen = seconds(setting.rules.presence.far_period.0);
        let within = if self.objects.presence[row] == Presence::VIRTUAL {
            2.0 * unseen
        } else {
            4.0
        };
        let pace = theirs.speed(setting.routing, self.own_speed(leader));
        let [walks, runs] = self.objects.paces[row];
        let pace = (pace + behind / within)
            .max(0.3 * pace)
            .min(runs.max(walks));
        self.objects.routine[row].pace = pace;
        self.objects.routine[row].hurries = (pace > (walks + runs) / 2.0).into();
        self.look_soon(setting, row, 1.0, unseen);
    }
}
