//! The first half of Move: each body finds its footing, moves its journey on, and drafts its intent.
//!
//! This copies all that local avoidance needs out of the table of objects, so the meta AI can change that table while the
//! second half runs.

use bytemuck::Zeroable;
use glam::Vec2;
use populace_core::lanes::{prefetch, prefetch_all};
use populace_core::{Column, Jobs, Parts, flat, seconds};
use populace_meta::{Objects, Places, Turns, travel};
use populace_nav::{Corridor, Disc, Router};

use crate::facts::values::{FactContext, View};
use crate::locomotion::steer::{self, Intent};
use crate::locomotion::walk::queue::QueueEntry;
use crate::locomotion::walk::shuffle::Footing;
use crate::locomotion::walk::{Chunk, Crowd, Figure, Pace, arrival, leg, shuffle, trouble};
use crate::locomotion::walker::{RouterRequests, Walker};
use crate::locomotion::{overrides, ride};
use crate::tables::{BrainsPart, GRAIN};
use crate::tasks::command::Commands;
use crate::tasks::course;
use crate::{Brains, Knowledge, Scene};

/// A job prefetches the object this many places ahead of the one that it works on.
const PREFETCH_AHEAD: usize = 3;
/// A body that waits in a crowd leaves nearly all the effort to those who walk.
const WAITING_YIELDS: f32 = 0.01;
/// A body asks for room when those who stand have held it up for this many seconds.
const ASKS_AFTER: f32 = 0.6;
/// The bytes at the start of a corridor that are read in each frame.
const CORRIDOR_HEAD: usize = 128;

/// Leads each body of `active`. Each that is not suspended gets one of `intents`, in that order. The intents of those who walk
/// over the navmesh are finished by [`avoid_neighbours`](super::walk::avoidance::avoid_neighbours).
pub fn lead(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    corridors: &mut Column<Corridor>,
    brains: &mut Brains,
    knowledge: &Knowledge,
    commands: &Commands,
    crowd: &mut Crowd,
    active: &[u32],
    intents: &mut Vec<Intent>,
    jobs: &mut Jobs,
) {
    let intent_count = crowd.begin_frame(objects, brains, active);
    intents.resize(intent_count, Intent::default());
    let mut intents = &mut intents[..];
    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    let bodies = crowd.discs.chunks_mut(GRAIN);
    let bodies = bodies.zip(crowd.figures.chunks_mut(GRAIN));
    let rows = brains.part().deal(active, GRAIN);
    let rows = rows.zip(corridors.part().deal(active, GRAIN));
    let shares = rows.zip(bodies).zip(&mut crowd.chunks).map(
        |((((active, brains), (_, corridors)), (discs, figures)), chunk)| Share {
            active,
            brains,
            corridors,
            discs,
            figures,
            intents: chunk.take_intents(&mut intents),
            chunk,
        },
    );
    jobs.for_each(c"lead", shares, |mut share, _| {
        let mut intents = 0..;
        for (nth, &agent) in share.active.iter().enumerate() {
            share.prefetch(scene, objects, nth);
            let row = share.brains.object[agent as usize].index();
            let intent = (!objects.is_suspended(row)).then(|| intents.next());
            share.lead(fact_context, commands, nth, intent.flatten());
        }
    });
}

/// The rows that one job leads.
struct Share<'a> {
    active: &'a [u32],
    brains: BrainsPart<'a>,
    corridors: populace_core::Part<'a, Corridor>,
    discs: &'a mut [Disc],
    figures: &'a mut [Figure],
    intents: &'a mut [Intent],
    chunk: &'a mut Chunk,
}

impl Share<'_> {
    /// Prefetches for the bodies after the `nth`. A slot is found through a routine, so it is fetched a step later.
    #[inline]
    fn prefetch(&self, scene: &Scene<'_>, objects: &Objects, nth: usize) {
        if let Some(&agent) = self.active.get(nth + PREFETCH_AHEAD) {
            let agent = agent as usize;
            objects.prefetch_body(self.brains.object[agent].index());
            prefetch_all(&bytemuck::bytes_of(&self.corridors[agent])[..CORRIDOR_HEAD]);
            prefetch(std::slice::from_ref(&self.brains.tasks[agent]), 0);
            prefetch(&self.brains.contacts[agent], 0);
        }
        if let Some(&agent) = self.active.get(nth + 1) {
            let routine = &objects.routine[self.brains.object[agent as usize].index()];
            prefetch(scene.setting.statics.slots(), routine.slot as usize);
        }
    }

    /// Leads the `nth` body, whose intent has this place among the job's.
    #[inline]
    fn lead(
        &mut self,
        fact_context: &FactContext<'_>,
        commands: &Commands,
        nth: usize,
        intent: Option<usize>,
    ) {
        let scene = fact_context.scene;
        let objects = fact_context.objects;
        let agent = self.active[nth] as usize;
        let view = self.brains.view(fact_context, agent);
        let row = view.row;
        let overrides = &self.brains.overrides[agent];
        let is_exiting = commands.is_exiting(agent, scene.now());
        let is_halted = is_exiting || overrides.halts == 1;
        let is_held = is_halted || !objects.decides(row) || objects.mover(row) != row;

        let mut locomotion = self.brains.locomotion[agent];
        let mut walker = Walker {
            scene,
            objects,
            row,
            position: objects.position(row),
            own_speed: overrides::own_speed(scene, objects, overrides, row),
            journey: objects.journey[row],
            corridor: &mut self.corridors[agent],
            locomotion: &mut locomotion,
            requests: RouterRequests::default(),
        };
        find_footing(&mut walker);
        let mut pace = Pace::default();
        if !is_held {
            trouble::watch(&mut walker);
            let joins_group =
                walker.locomotion.touches_arrivals == 1 && arrival::can_share_goal(&view);
            pace = leg::follow(&mut walker, joins_group);
        }
        if pace.is_walking {
            walker.locomotion.shuffle = Zeroable::zeroed();
            if walker.locomotion.hindered > 0.0 || walker.locomotion.pack.has_met_crowd() {
                pace.goal_kind = arrival::goal_kind(&view);
            }
        } else {
            walker.locomotion.right_of_way.give_up();
            walker.locomotion.pack = Zeroable::zeroed();
            if !walker.locomotion.shuffle.is_at_rest() || shuffle::looks_round(scene, agent) {
                pace.footing = footing(&view, &walker, is_halted);
                pace.speed = objects.paces[row][0];
                if pace.footing == Footing::Fixed {
                    walker.locomotion.shuffle = Zeroable::zeroed();
                }
            }
        }
        let mut unused = Intent::default();
        let own_intent = intent.map_or(&mut unused, |place| &mut self.intents[place]);
        pace.draft = steer::steer(
            &view,
            overrides,
            &mut walker,
            pace.is_walking,
            is_exiting,
            own_intent,
        );
        pace.intent = intent;
        walker.locomotion.skirts_hazards =
            u32::from(pace.is_walking && walker.corridor.meets_hazard == 0);
        let gives_way = pace.is_walking && scene.agent_type(objects, row).gives_way;
        self.discs[nth] = disc(&walker, gives_way);
        self.figures[nth] = figure(&view, &walker, &pace);

        let chunk = &mut *self.chunk;
        chunk.updates.extend(walker.update(agent));
        if gives_way {
            let place = chunk.first_place + nth;
            let entry = QueueEntry::new(place, walker.position, walker.locomotion);
            chunk.queue_entries.extend(entry);
        }
        if pace.is_walking {
            let waits_for_nobody = !gives_way || view.target.is_some();
            let single_file = walker.corridor.single_file();
            let right_of_way = &mut walker.locomotion.right_of_way;
            chunk.passers.extend(right_of_way.passer(
                chunk.first_place + nth,
                walker.position,
                single_file,
                waits_for_nobody,
            ));
        }
        if let Some(intent) = intent.map(|place| chunk.first_intent + place) {
            if course::has_course(&view) {
                chunk.bounded.push(intent);
            }
            chunk.riders.extend(ride::Rider::of(objects, row, intent));
        }
        chunk.has_mover |= pace.is_walking || pace.footing != Footing::Fixed;
        chunk.paces.push(pace);
        self.brains.locomotion[agent] = locomotion;
    }
}

/// Measures how the body has moved, and finds it on the navmesh.
#[inline]
fn find_footing(walker: &mut Walker<'_>) {
    let setting = &walker.scene.setting;
    let step = seconds(setting.clocks.step);
    if step > 0.0 {
        walker.locomotion.measure(walker.position, step);
    }
    if setting.mesh.tiles().is_empty() {
        return;
    }
    walker.corridor.traveller = walker.journey.traveller;
    travel::describe(
        setting,
        walker.objects,
        walker.row,
        &mut walker.corridor.traveller,
    );
    let gates = setting.routing.open_gates();
    let passage = walker.corridor.passage(setting.routing, &gates);
    walker
        .corridor
        .follow(setting.mesh, &passage, walker.position);
}

/// How a body that does not walk may be moved. One that `is_halted` plays an action.
#[inline]
fn footing(view: &View<'_>, walker: &Walker<'_>, is_halted: bool) -> Footing {
    let Walker {
        scene,
        objects,
        row,
        ref journey,
        ..
    } = *walker;
    let profile = scene.setting.routing.profile(journey.traveller.profile);
    let is_movable = walker.corridor.is_on_mesh()
        && objects.decides(row)
        && objects.mover(row) == row
        && scene.agent_type(objects, row).gives_way
        && profile.turn_radius.is_none()
        && !profile.host_moves
        && walker.locomotion.is_aloft == 0
        && (!journey.is_under_way() || (is_halted && journey.is_moving()))
        && (journey.is_under_way() || !arrival::has_own_spot(view));
    match (is_movable, is_halted) {
        (false, _) => Footing::Fixed,
        (true, true) => Footing::Busy,
        (true, false) => Footing::Free,
    }
}

#[inline]
fn disc(walker: &Walker<'_>, gives_way: bool) -> Disc {
    Disc {
        place: flat(walker.position),
        velocity: walker.locomotion.velocity,
        radius: walker.scene.radius(walker.objects, walker.row),
        yields: match (gives_way, walker.locomotion.pack.is_waiting == 1) {
            (true, true) => WAITING_YIELDS,
            _ => f32::from(gives_way || !walker.locomotion.shuffle.is_at_rest()),
        },
    }
}

#[inline]
fn figure(view: &View<'_>, walker: &Walker<'_>, pace: &Pace) -> Figure {
    let objects = walker.objects;
    let locomotion = &*walker.locomotion;
    // A family is one disc. The others of it are on no floor, and nor are the dead, who are stepped over.
    let is_solid = objects.mover(walker.row) == walker.row && objects.health[walker.row] > 0.0;
    let is_waiting = locomotion.pack.is_waiting == 1;
    let is_packed = locomotion.pack.is_packed == 1;
    let is_making_room = locomotion.shuffle.is_making_room();
    let arrived_at = (locomotion.has_arrived == 1).then_some(locomotion.arrived_at);
    let is_walking = (pace.is_walking && !is_waiting)
        || (!pace.is_walking
            && locomotion.shuffle.is_at_rest()
            && locomotion.velocity.length_squared() > 0.25);
    Figure {
        height: if is_solid {
            walker.position.y
        } else {
            f32::INFINITY
        },
        bearing: if pace.is_walking || is_making_room {
            locomotion.bearing
        } else {
            Vec2::ZERO
        },
        hindered: locomotion.hindered,
        arrived_at,
        crowd_at: if is_waiting {
            Some(walker.corridor.target)
        } else {
            arrived_at
        },
        goal: pace.stops.then_some(walker.corridor.target),
        side: walker.scene.agent_type(objects, walker.row).side,
        fights: view.target.is_some(),
        is_walking,
        is_still: is_waiting || (!pace.is_walking && locomotion.shuffle.is_at_rest()),
        packs_toward: is_packed.then_some(walker.corridor.target),
        needs_room: locomotion.is_barred == 1
            && if pace.is_walking {
                locomotion.hindered > ASKS_AFTER && !is_packed
            } else {
                is_making_room
            },
    }
}

/// Applies what [`lead`] has left for the journeys and the router, and wakes the routines that are due.
pub fn commit_journeys(
    scene: &Scene<'_>,
    objects: &mut Objects,
    router: &mut Router,
    corridors: &mut [Corridor],
    turns: &mut Turns,
    crowd: &mut Crowd,
) {
    crowd.due_rows.clear();
    for update in crowd.chunks.iter().flat_map(|chunk| &chunk.updates) {
        update.apply(scene, objects, router, corridors);
        let row = update.row;
        if objects.routine[row].is_due(&objects.journey[row], scene.setting.clocks) {
            crowd.due_rows.push(row);
        }
    }
    crowd.due_rows.sort_unstable();
    for &row in &crowd.due_rows {
        turns.wake(row, scene.now());
    }
}

/// The last word on the `intents`: none leads into a hazard or out of a zone, and a driver's goes to what it drives.
pub fn amend_intents(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &Brains,
    knowledge: &Knowledge,
    crowd: &Crowd,
    intents: &mut Vec<Intent>,
) {
    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    for &place in crowd.chunks.iter().flat_map(|chunk| &chunk.bounded) {
        course::keep_in_bounds(fact_context, brains, &mut intents[place]);
    }
    let riders = crowd.chunks.iter().flat_map(|chunk| &chunk.riders);
    ride::hand_over_intents(riders, |agent| crowd.intent_of(agent), intents);
}
