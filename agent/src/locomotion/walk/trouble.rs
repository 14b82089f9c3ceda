//! A body that is stuck notices, tries other ways, and at last gives up.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::{Reason, SECOND, flat, flat_direction, seconds};
use populace_nav::{Area, Finding, Stage};

use crate::locomotion::walker::Walker;

/// A body that has moved this many metres is not stuck, and one that is `CLEAR` of where it was starts afresh.
const HEADWAY: f32 = 0.5;
const CLEAR: f32 = 6.0;
/// After this many tries, or this many ways that were blocked, it gives up.
const TRIES: u32 = 4;
const BLOCKS: u32 = 3;
/// For about this many seconds, an NPC fights the enemy that it could not get past.
const CLEARS_WAY: u32 = 8;
/// The metres of its first step aside.
const SIDESTEP: f32 = 1.4;

/// What has gone wrong on one journey.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Trouble {
    /// The goal of that journey.
    goal: Vec3,
    /// Where it last made headway, and for how many seconds it has not.
    mark: Vec3,
    stalled: f32,
    /// The same, with waiting for others counted in full.
    pinned: f32,
    /// Where it was last stuck or blocked, and how often it has been each.
    place: Vec3,
    tries: u32,
    blocks: u32,
    /// The velocity of a step aside for each metre a second of its own, and the seconds that are left of that.
    dodge: Vec2,
    dodging: f32,
    /// Seconds for which it keeps to the network, because the navmesh had too few tiles to find a way in.
    wary: f32,
}

impl Trouble {
    #[inline]
    pub(super) fn is_valid(&self) -> bool {
        self.tries.max(self.blocks) < 1 << 30
    }

    pub(super) fn keeps_to_links(&self) -> bool {
        self.wary > 0.0
    }

    /// Notes that it has got somewhere, or that it waits its turn.
    #[inline]
    pub(super) fn move_up(&mut self) {
        self.stalled = 0.0;
        self.pinned = 0.0;
    }

    /// Notes that one who was before it in a line has gone. A body that `is_hindered` cannot follow, and so may still be in a jam.
    #[inline]
    pub(super) fn move_up_in_line(&mut self, is_hindered: bool) {
        self.stalled = 0.0;
        if !is_hindered {
            self.pinned = 0.0;
        }
    }

    /// Seconds for which it has made no headway.
    #[inline]
    pub(super) fn pinned(&self) -> f32 {
        self.pinned
    }

    /// Which way it steps aside, if it does.
    #[inline]
    pub(super) fn dodge(&self) -> Option<Vec2> {
        (self.dodging > 0.0).then_some(self.dodge)
    }

    /// Writes what has gone wrong, if anything.
    pub(crate) fn explain(&self, out: &mut impl std::fmt::Write) -> std::fmt::Result {
        let Self {
            tries,
            blocks,
            place,
            ..
        } = self;
        if tries + blocks == 0 {
            Ok(())
        } else {
            writeln!(
                out,
                "trouble: stuck {tries} times and blocked {blocks} times, last at {place:.1}"
            )
        }
    }
}

/// Sees whether a body makes headway.
#[inline]
pub(crate) fn watch(walker: &mut Walker<'_>) {
    let scene = walker.scene;
    let elapsed = walker.elapsed;
    let locomotion = &mut *walker.locomotion;
    let position = walker.position;
    let journey = &walker.journey;
    let is_in_crowd = locomotion.pack.is_packed == 1;
    let is_opposed = locomotion.is_opposed == 1 && !is_in_crowd;
    let trouble = &mut locomotion.trouble;
    // A far goal that has only moved, as a quarry does, is the same journey.
    let shift = journey
        .goal
        .distance(std::mem::replace(&mut trouble.goal, journey.goal));
    let distance = journey.goal.distance(position);
    let is_same_journey = shift == 0.0 || (distance > CLEAR && shift < distance / 2.0);
    if !journey.is_under_way() || !is_same_journey {
        return *trouble = Trouble {
            goal: journey.goal,
            mark: position,
            ..Trouble::zeroed()
        };
    }
    trouble.dodging = (trouble.dodging - elapsed).max(0.0);
    trouble.wary = (trouble.wary - elapsed).max(0.0);
    let speed = journey.speed(scene.setting.routing, walker.own_speed);
    let is_hosted = journey.stage == Stage::HOSTED;
    let patience = seconds(scene.agent_type(walker.objects, walker.row).patience);
    if position.distance(trouble.mark) >= HEADWAY.min(speed * patience / 4.0)
        || !journey.has_route()
    {
        let is_clear = position.distance(trouble.place) > CLEAR;
        trouble.mark = position;
        trouble.move_up();
        trouble.tries = if is_clear { 0 } else { trouble.tries };
        trouble.blocks *= u32::from(position.distance(trouble.place) < 100.0);
        return;
    }
    trouble.pinned += elapsed;
    // Waiting for others is far less of a fault, if they are on the move. A frame that is long counts as no more than a third.
    trouble.stalled += elapsed.min(patience / 3.0)
        * match (locomotion.rank, locomotion.is_barred) {
            _ if is_in_crowd => 0.1,
            _ if is_opposed => 1.0,
            (0, _) if locomotion.hindered <= 0.3 => 1.0,
            (0, 1) => 0.5,
            _ => 0.15,
        };
    if trouble.stalled < patience {
        return;
    }
    trouble.stalled = 0.0;
    trouble.tries += 1;
    if is_opposed {
        // An enemy makes no room, so it asks once for a way round. After that it is better off fighting.
        trouble.tries = trouble.tries.max(TRIES);
    }
    trouble.place = position;
    let onward = locomotion
        .asked
        .try_normalize()
        .or(flat_direction(journey.waypoint - position).map(flat))
        .unwrap_or(Vec2::X);
    match trouble.tries {
        tries if tries > TRIES => {
            if is_opposed {
                locomotion.clears_way_until = (scene.now() / SECOND) as u32 + CLEARS_WAY;
            }
            walker.journey.fail(Reason::Stuck);
        }
        _ if is_hosted || is_in_crowd || journey.is_flying() => {}
        tries @ (1 | 2) if walker.corridor.finding == Finding::WAY => {
            // To one side, and then twice as far to the other.
            let aside = onward.perp() * if tries == 1 { 1.0 } else { -1.0 };
            let aside = open_side(walker, aside);
            let trouble = &mut walker.locomotion.trouble;
            trouble.dodge = (aside - onward * 0.2).normalize();
            trouble.dodging = tries as f32 * SIDESTEP / speed.max(0.5);
        }
        tries => shun(
            walker,
            position + Vec3::new(onward.x, 0.0, onward.y) * tries as f32 / 2.0,
            tries as f32 / 2.0,
        ),
    }
}

/// `side`, or the opposite direction if a wall leaves far less room on that side.
fn open_side(walker: &Walker<'_>, side: Vec2) -> Vec2 {
    let setting = &walker.scene.setting;
    let corridor = &*walker.corridor;
    let gates = setting.routing.open_gates();
    let passage = corridor.passage(setting.routing, &gates);
    let here = flat(corridor.at.point);
    let room = |side: Vec2| {
        let trace = setting
            .mesh
            .trace(&passage, corridor.at, here + side * SIDESTEP);
        flat(trace.end.point).distance(here)
    };
    if room(side) < room(-side) / 2.0 {
        -side
    } else {
        side
    }
}

/// Goes on after the navmesh had no way for a body.
pub(super) fn take_setback(walker: &mut Walker<'_>) {
    let corridor = &*walker.corridor;
    let end = corridor.end;
    let is_blocked = corridor.finding == Finding::BLOCKED;
    let reason = if corridor.meets_hazard == 1 {
        Reason::Hazard
    } else {
        Reason::Blocked
    };
    walker.drop_way();
    let trouble = &mut walker.locomotion.trouble;
    if !is_blocked {
        trouble.wary = 3.0;
        return walker.rejoin();
    }
    trouble.blocks += 1;
    trouble.place = end;
    match trouble.blocks {
        blocks if blocks > BLOCKS && walker.journey.or_nearest == 1 && blocks <= 2 * BLOCKS => {
            walker.cancel_route();
            let journey = &mut walker.journey;
            journey.traveller.avoid = journey.traveller.avoid.without_detour();
            journey.make_do();
        }
        blocks if blocks > BLOCKS => walker.journey.fail(reason),
        blocks => shun(walker, end, 1.5 * (1 << blocks) as f32),
    }
}

/// Has a traveller ask for a route that keeps away from a place, unless it keeps away from a threat already.
fn shun(walker: &mut Walker<'_>, centre: Vec3, radius: f32) {
    let avoid = &mut walker.journey.traveller.avoid;
    if avoid.factor <= 1.0 || avoid.factor == Area::DETOUR {
        *avoid = Area {
            centre,
            radius,
            factor: Area::DETOUR,
        };
    }
    walker.drop_way();
    walker.rejoin();
}
