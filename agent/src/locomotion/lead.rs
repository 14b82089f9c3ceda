//! The first half of Move: each body that is due to steer finds its footing, moves its journey on, and drafts its intent. The
//! others hold their motion.
//!
//! This copies all that local avoidance needs out of the table of objects, so the meta AI can change that table while the
//! second half runs.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};
use populace_core::lanes::prefetch;
use populace_core::{Column, Jobs, NONE, Part, Parts, flat, seconds};
use populace_meta::{Objects, Places, Turns};
use populace_nav::{Corridor, Disc, Router};

use crate::facts::values::FactContext;
use crate::locomotion::pace::{Restraint, find_footing, follows_links, hold_off_mesh, take_pace};
use crate::locomotion::steer::{self, Intent, Motion};
use crate::locomotion::steering::{self, Cues};
use crate::locomotion::walk::figure::Figure;
use crate::locomotion::walk::foes::Foes;
use crate::locomotion::walk::queue::QueueEntry;
use crate::locomotion::walk::shuffle::Footing;
use crate::locomotion::walk::{BodiesPart, Chunk, Crowd, lines};
use crate::locomotion::walker::{RouterRequests, Walker};
use crate::locomotion::{overrides, ride};
use crate::tables::{BrainsPart, GRAIN, view};
use crate::tasks::command::Commands;
use crate::tasks::course;
use crate::{Brains, Knowledge, Scene};

/// A job prefetches the object this many places ahead of the one that it works on, and the slot of the one `SLOT_AHEAD`.
const PREFETCH_AHEAD: usize = 4;
const SLOT_AHEAD: usize = 2;
/// A body that waits in a crowd leaves nearly all the effort to those who walk.
const WAITING_YIELDS: f32 = 0.01;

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
    let rows = brains.part().deal(active, GRAIN);
    let rows = rows.zip(corridors.part().deal(active, GRAIN));
    let rows = rows.zip(crowd.bodies.part().deal(active, GRAIN));
    let shares = rows.zip(&mut crowd.chunks).map(
        |((((active, brains), (_, corridors)), (_, bodies)), chunk)| Share {
            fact_context,
            commands,
            step: seconds(scene.setting.clocks.step),
            forms_lines: lines::are_due(scene.setting.clocks),
            active,
            brains,
            corridors,
            bodies,
            intents: chunk.take_intents(&mut intents),
            chunk,
        },
    );
    jobs.for_each(c"lead", shares, |mut share, _| {
        if share.step > 0.0 {
            share.measure_bodies();
        }
        for (nth, &agent) in share.active.iter().enumerate() {
            share.prefetch(nth);
            share.lead(agent as usize);
        }
    });
}

/// The rows that one job leads.
struct Share<'a> {
    fact_context: &'a FactContext<'a>,
    commands: &'a Commands,
    /// Seconds in this frame.
    step: f32,
    /// Whether lines are formed in it.
    forms_lines: bool,
    active: &'a [u32],
    brains: BrainsPart<'a>,
    corridors: Part<'a, Corridor>,
    bodies: BodiesPart<'a>,
    intents: &'a mut [Intent],
    chunk: &'a mut Chunk,
}

impl Share<'_> {
    /// Takes each body's velocity from its poses. In a loop of its own, the reads for many bodies overlap.
    #[inline]
    fn measure_bodies(&mut self) {
        let objects = self.fact_context.objects;
        for agent in self.active.iter().map(|&agent| agent as usize) {
            let position = objects.position(self.brains.object[agent].index());
            self.brains.locomotion[agent].measure(position, self.step);
        }
    }

    /// Prefetches for a body after the `nth`.
    #[inline]
    fn prefetch(&self, nth: usize) {
        if let Some(&agent) = self.active.get(nth + PREFETCH_AHEAD) {
            let agent = agent as usize;
            let objects = self.fact_context.objects;
            objects.prefetch_body(self.brains.object[agent].index());
            prefetch(std::slice::from_ref(&self.corridors[agent].finding), 0);
            prefetch(std::slice::from_ref(&self.brains.tasks[agent]), 0);
            prefetch(&self.brains.contacts[agent], 0);
        }
        // The routine of this one has come by now. Its slot lies anywhere in a large table.
        if let Some(&agent) = self.active.get(nth + SLOT_AHEAD) {
            let FactContext { scene, objects, .. } = *self.fact_context;
            let routine = &objects.routine[self.brains.object[agent as usize].index()];
            if routine.station().is_some() {
                prefetch(scene.setting.statics.slots(), routine.slot as usize);
            }
        }
    }

    /// Has the body of the NPC `agent` steer if it is due to, and else hold its motion.
    #[inline]
    fn lead(&mut self, agent: usize) {
        let FactContext { scene, objects, .. } = *self.fact_context;
        let clocks = scene.setting.clocks;
        let row = self.brains.object[agent].index();
        let position = objects.position(row);
        let overrides = &self.brains.overrides[agent];
        let is_exiting = self.commands.is_exiting(agent, clocks.play);
        let is_halted = is_exiting || overrides.halts == 1;
        let restraint = Restraint {
            is_exiting,
            is_halted,
            is_held: is_halted || !objects.decides(row) || objects.mover(row) != row,
        };

        let journey = &objects.journey[row];
        let speed = overrides::own_speed(scene, objects, overrides, row);
        let corridor = &self.corridors[agent];
        let cues = Cues::new(journey, corridor, speed, restraint.is_held, is_halted);
        let steering = &mut self.brains.steering[agent];
        steering.elapsed += self.step;
        let phase = clocks.frame + agent as u64;
        if steering.is_due(cues, position, phase, self.step)
            || objects.routine[row].is_due(journey, clocks)
        {
            self.steer(agent, speed, restraint);
            self.show_figure(agent);
        } else {
            if std::mem::take(&mut steering.is_fresh) == 1 {
                self.show_figure(agent);
            }
            if let Some(place) = self.intent_of(agent) {
                steer::hold(
                    &view!(self.brains, self.fact_context, agent),
                    &self.brains.overrides[agent],
                    &self.brains.steering[agent],
                    is_exiting,
                    &mut self.intents[place],
                );
            }
        }
        if self.forms_lines {
            self.join_lines(agent, row, position);
        }
        self.join_crowd(agent, row, position);
    }

    /// The place of the intent of the NPC `agent` among the job's, unless it is suspended.
    #[inline]
    fn intent_of(&self, agent: usize) -> Option<usize> {
        let place = self.bodies.intent[agent];
        (place != NONE).then(|| place as usize - self.chunk.first_intent)
    }

    /// Moves the journey of the NPC `agent` on, and drafts its intent.
    #[inline(never)]
    fn steer(&mut self, agent: usize, own_speed: f32, restraint: Restraint) {
        let FactContext { scene, objects, .. } = *self.fact_context;
        let intent = self.intent_of(agent);
        let view = view!(self.brains, self.fact_context, agent);
        let row = view.row;
        let steering = &mut self.brains.steering[agent];
        let mut walker = Walker {
            scene,
            objects,
            row,
            position: objects.position(row),
            own_speed,
            elapsed: steering.elapsed,
            journey: objects.journey[row],
            corridor: &mut self.corridors[agent],
            locomotion: &mut self.brains.locomotion[agent],
            requests: RouterRequests::default(),
        };
        find_footing(&mut walker);
        let mut pace = take_pace(&view, &mut walker, restraint);
        let mut unused = Intent::default();
        let own_intent = intent.map_or(&mut unused, |place| &mut self.intents[place]);
        pace.draft = steer::steer(
            &view,
            &self.brains.overrides[agent],
            &mut walker,
            pace.is_walking,
            restraint.is_exiting,
            own_intent,
        );
        pace.agent = agent;
        pace.foes = Foes::of(objects, &self.brains.contacts[agent]);
        pace.intent = intent;
        pace.elapsed = walker.elapsed;
        pace.longest_hold = scene.agent_type(objects, row).steer_period;
        walker.locomotion.skirts_hazards =
            u32::from(pace.is_walking && walker.corridor.meets_hazard == 0);

        let cues = Cues::new(
            &walker.journey,
            walker.corridor,
            own_speed,
            restraint.is_held,
            restraint.is_halted,
        );
        steering.begin(cues, walker.position);
        steering.is_walking = pace.is_walking.into();
        steering.stops = pace.stops.into();
        steering.passes = pace.is_walking.into();
        steering.radius = scene.radius(objects, row);
        if !pace.is_walking {
            steering.yields_in_line = 0.0;
            walker.locomotion.line = Zeroable::zeroed();
            let motion = Motion {
                velocity: own_intent.velocity.into(),
                heading: Vec2::ZERO,
            };
            pace.follows_links = follows_links(&walker, motion);
            let seconds = hold_off_mesh(&walker, &pace, motion, restraint).min(pace.longest_hold);
            let period = steering::period(seconds, self.step);
            steering.hold(motion, own_intent, period, self.step);
        }

        steering.follows_links = pace.follows_links.into();

        let chunk = &mut *self.chunk;
        chunk.updates.extend(walker.update(agent));
        if pace.is_walking || pace.follows_links || pace.footing != Footing::Fixed {
            chunk.paces.push(pace);
        }
    }

    /// Lets others know what the NPC `agent` is doing.
    #[inline]
    fn show_figure(&mut self, agent: usize) {
        let FactContext { scene, objects, .. } = *self.fact_context;
        let row = self.brains.object[agent].index();
        let agent_type = scene.agent_type(objects, row);
        let locomotion = &self.brains.locomotion[agent];
        let steering = &mut self.brains.steering[agent];
        let gives_way = steering.is_walking == 1 && agent_type.gives_way;
        steering.queues = gives_way.into();
        steering.is_packed = locomotion.pack.is_packed;
        steering.yields = if gives_way && locomotion.pack.is_waiting == 1 {
            WAITING_YIELDS
        } else {
            f32::from(gives_way || !locomotion.shuffle.is_at_rest())
        };
        self.brains.figure[agent] = Figure::new(
            locomotion,
            steering,
            self.corridors[agent].target,
            self.brains.contacts[agent][0].if_known().is_some(),
            objects.routine[row].keeps_place(),
        );
    }

    /// Has the body of the NPC `agent` leave its line, and ask for a new place at the narrow place that it is making for.
    fn join_lines(&mut self, agent: usize, row: usize, position: Vec3) {
        let FactContext { scene, objects, .. } = *self.fact_context;
        let locomotion = &mut self.brains.locomotion[agent];
        let steering = &mut self.brains.steering[agent];
        if steering.queues + steering.passes == 0 {
            return;
        }
        steering.yields_in_line = 0.0;
        locomotion.line = Zeroable::zeroed();
        let single_file = self.corridors[agent].single_file();
        if steering.queues == 1 {
            let entry = QueueEntry::new(agent, position, locomotion, single_file.is_some());
            steering.queues = entry.is_some().into();
            self.chunk.queue_entries.extend(entry);
        }
        if steering.passes == 1 {
            let waits_for_nobody = !scene.agent_type(objects, row).gives_way
                || self.brains.contacts[agent][0].if_known().is_some();
            let right_of_way = &mut locomotion.right_of_way;
            let passer = right_of_way.passer(agent, position, single_file, waits_for_nobody);
            steering.passes = passer.is_some().into();
            self.chunk.passers.extend(passer);
        }
    }

    /// Enters the body of the NPC `agent` in this frame's lists.
    #[inline]
    fn join_crowd(&mut self, agent: usize, row: usize, position: Vec3) {
        let objects = self.fact_context.objects;
        let intent = self.bodies.intent[agent];
        let view = view!(self.brains, self.fact_context, agent);
        let locomotion = &self.brains.locomotion[agent];
        let steering = &self.brains.steering[agent];
        // A family is one disc. The others of it are on no floor, and nor are the dead, who are stepped over.
        let is_solid = objects.mover(row) == row && objects.health[row] > 0.0;
        let height = if is_solid { position.y } else { f32::INFINITY };
        self.bodies.position[agent] = position.with_y(height);
        self.bodies.disc[agent] = Disc {
            place: flat(position),
            velocity: locomotion.velocity,
            radius: steering.radius,
            yields: if steering.yields_in_line > 0.0 {
                steering.yields_in_line
            } else {
                steering.yields
            },
        };

        let chunk = &mut *self.chunk;
        chunk.has_packed |= steering.is_packed == 1;
        if intent != NONE {
            if course::has_course(&view) {
                chunk.bounded.push(intent as usize);
            }
            chunk
                .riders
                .extend(ride::Rider::of(objects, row, intent as usize));
        }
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
