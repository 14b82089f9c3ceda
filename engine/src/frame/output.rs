//! Output: what the host should do.

use populace_agent::debug::history;
use populace_agent::lifecycle::body;
use populace_agent::locomotion::{gate, ride};
use populace_agent::{Command, CommandKind, Intent, PathQuestion, Ray};
use populace_core::profile::{Plots, Profile};
use populace_core::{Awake, Event, Name, ObjectId, seconds};
use populace_meta::objects::state;
use populace_meta::travel::motion;
use populace_meta::{DetailChange, Motion, ObjectState, Objects, Sighting};

use super::{BadRow, Buffers};
use crate::frame::warnings::Topic;
use crate::world::{Environment, Tables};
use crate::{Space, World};

/// How many intents one job converts into the host's space.
const INTENTS_PER_JOB: usize = 256;

/// A bulk object, for the host to draw from afar.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct Bulk {
    /// Which.
    pub object: ObjectId,
    /// Its user data.
    pub user_data: u64,
    /// Its type.
    pub type_name: Name,
    /// Where its feet are.
    pub position: [f32; 3],
    /// A level unit vector.
    pub facing: [f32; 3],
    /// Distance a second, or zero if it is going nowhere.
    pub speed: f32,
    /// The profile in which it travels, which on a ferry is the ferry's.
    pub profile: Name,
    /// What it is doing.
    pub state: ObjectState,
    /// The action of the need that it is meeting, or the empty name.
    pub action: Name,
    /// What it is on, or null. Its position is then that of the root.
    pub parent: ObjectId,
    /// Seconds since it was at `position`: up to a frame if it is visible, and otherwise up to one.
    pub age: f32,
    /// Whether it is in the view of a viewer.
    pub visible: bool,
}

/// All that one frame gives to the host.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Output<'a> {
    /// Bodies to spawn, move and release, and actions to start and cancel, in order.
    pub commands: &'a [Command],
    /// One for each real NPC that is not suspended.
    pub intents: &'a [Intent],
    /// Where each bulk object is.
    pub bulk: &'a [Bulk],
    /// Each real object that is new, or whose level of detail or visibility has changed.
    pub details: &'a [DetailChange],
    /// Who has entered or left the range of each viewer that has an id, in the order of those.
    pub sightings: &'a [Sighting],
    /// Lines of sight to test, which Populace has no tiles for.
    pub rays: &'a [Ray],
    /// Paths to price, for NPCs whose profile has `host_moves`.
    pub path_questions: &'a [PathQuestion],
    /// The numbers of the tiles to [add](World::add_tile), the most urgent first, if the level was given
    /// [without those](crate::Level::without_tiles). Each is listed in every frame until it comes or is no longer wanted.
    pub tiles: &'a [u32],
    /// What happened, in order.
    pub events: &'a [Event],
    /// The first 64 rows of input that were skipped.
    pub bad_rows: &'a [BadRow],
}

impl World {
    /// The output of the last frame. Only the next frame or a load changes it.
    pub fn output(&self) -> Output<'_> {
        let Buffers {
            commands,
            intents,
            bulk,
            rays,
            path_questions,
            tiles,
            events,
            bad_rows,
            details,
            sightings,
            ..
        } = &self.buffers;
        Output {
            commands,
            intents,
            bulk,
            rays,
            path_questions,
            tiles,
            events,
            bad_rows,
            details,
            sightings,
        }
    }
}

pub(super) fn run(world: &mut World, profile: &Profile, awake: Option<Awake>) {
    let _zone = profile.zone(c"Output");
    let World {
        tables,
        host,
        jobs,
        buffers,
        stats,
        warnings,
        ..
    } = world;
    let scene = tables.environment.scene();
    let frame = tables.environment.clocks.frame;
    body::list_commanded(
        &scene,
        &tables.population.objects,
        &tables.agents.brains,
        tables.presences.taken(),
        &mut tables.agents.commanded,
        jobs,
    );
    if host.space != Space::default() {
        let shares = buffers.intents.chunks_mut(INTENTS_PER_JOB);
        jobs.for_each(c"convert intents", shares, |intents, _| {
            host.space.intents_out(intents)
        });
    }
    // No job follows.
    drop(awake);
    ride::show_parents(
        &tables.population.objects,
        &mut tables.agents.brains,
        &mut tables.agents.commands,
        &tables.agents.commanded,
    );
    body::show_needs(
        &scene,
        &tables.population.objects,
        &mut tables.agents.brains,
        &mut tables.agents.commands,
        &tables.agents.commanded,
    );
    gate::hand_over_moves(
        &scene,
        &mut tables.population.objects,
        &mut tables.population.router,
        &mut tables.agents.brains,
        &mut tables.agents.commands,
        &tables.agents.commanded,
    );
    gate::work_gates(
        &scene,
        &mut tables.population.objects,
        &mut tables.agents.brains,
        &mut tables.agents.commands,
        &tables.agents.commanded,
    );
    tables.fill_user_data();

    let Tables {
        environment,
        population,
        presences,
        agents,
        events,
        ..
    } = tables;
    std::mem::swap(&mut buffers.commands, &mut agents.commands.list);
    mark_corpses(&population.objects, &mut buffers.commands);
    buffers.events.append(events.pending());
    history::remember(
        &population.objects,
        &mut agents.history,
        &buffers.events,
        environment.clocks.play,
    );
    if std::mem::replace(&mut stats.events_dropped, events.dropped()) < events.dropped() {
        warnings.raise(
            Topic::EventsDropped,
            frame,
            format_args!("events were dropped: raise `Settings::events`"),
        );
    }

    list_bulk(
        environment,
        &population.objects,
        presences.bulk(),
        &host.space,
        buffers,
    );
    if host.space != Space::default() {
        convert(&host.space, buffers);
    }
    if profile.takes_plots() {
        plot(world, profile);
    }
    world.recorder.end_frame(&world.tables, &world.meters);
}

/// Brings the rows of the bulk objects up to date. Between reviews, that of one which has not been moved only ages.
fn list_bulk(
    environment: &Environment,
    objects: &Objects,
    rows: &[u32],
    space: &Space,
    buffers: &mut Buffers,
) {
    let rules = &environment.content.0.rules;
    let step = seconds(environment.clocks.step);
    let is_ours = *space == Space::default();
    let fresh = |row: usize| {
        let mover = objects.mover(row);
        let routine = &objects.routine[row];
        let journey = &objects.journey[mover];
        let position = motion::shown(objects, mover).into();
        let facing = objects.facing[mover].into();
        let speed = if journey.is_moving() {
            journey.speed(&environment.routing, motion::own_speed(objects, mover))
        } else {
            0.0
        };
        Bulk {
            object: objects.id(row),
            user_data: objects.user_data[row],
            type_name: objects.object_type(rules, row).name,
            position: if is_ours {
                position
            } else {
                space.position_out(position)
            },
            facing: if is_ours {
                facing
            } else {
                space.facing_out(facing)
            },
            speed: speed * objects.dodge[mover].throttle() * space.units_per_metre as f32,
            profile: environment.routing.profile(journey.traveller.profile).name,
            state: state::state(objects, row),
            action: routine.action(rules),
            parent: objects.riding[row].parent,
            age: seconds(environment.clocks.play - objects.moved_at[mover]),
            visible: objects.visible[row] == 1,
        }
    };
    if buffers.is_reviewed || buffers.bulk.len() != rows.len() {
        buffers.bulk.clear();
        return buffers
            .bulk
            .extend(rows.iter().enumerate().map(|(nth, &row)| {
                rows.get(nth + 4)
                    .into_iter()
                    .for_each(|&later| objects.prefetch_motion(later as usize));
                fresh(row as usize)
            }));
    }
    for ((bulk, &row), &motion) in buffers.bulk.iter_mut().zip(rows).zip(&buffers.motions) {
        match motion {
            Motion::None if bulk.parent.is_null() && bulk.state != ObjectState::Carried => {
                bulk.age += step
            }
            _ => *bulk = fresh(row as usize),
        }
    }
}

/// Has each spawn among `commands` say whether its object is dead, as it is when the host gets the command.
pub(crate) fn mark_corpses(objects: &Objects, commands: &mut [Command]) {
    for spawn in commands
        .iter_mut()
        .filter(|command| command.kind == CommandKind::Spawn)
    {
        spawn.dead =
            objects.ids.row(spawn.object).is_some() && objects.living(spawn.object).is_none();
    }
}

pub(crate) fn convert_command(space: &Space, command: &mut Command) {
    command.destination = space.position_out(command.destination);
    command.position = space.position_out(command.position);
    command.facing = space.facing_out(command.facing);
}

fn convert(space: &Space, buffers: &mut Buffers) {
    buffers
        .commands
        .iter_mut()
        .for_each(|command| convert_command(space, command));
    for point in buffers
        .path_questions
        .iter_mut()
        .flat_map(|question| question.goals.iter_mut().chain([&mut question.from]))
    {
        *point = space.position_out(*point);
    }
    for ray in &mut buffers.rays {
        ray.from = space.position_out(ray.from);
        ray.to = space.position_out(ray.to);
    }
}

fn plot(world: &World, profile: &Profile) {
    let timing = world.jobs.timing();
    let stats = world.stats();
    let routes = world.tables.population.router.waiting();
    let [
        meta_budget,
        route_budget,
        query_budget,
        repair_budget,
        plan_budget,
    ] = world
        .meters
        .each_ref()
        .map(|meter| f64::from(meter.used()) * 100.0);
    let [dynamic, bulk, real, routes, tickets] = [
        stats.dynamic,
        stats.bulk,
        stats.real,
        routes,
        stats.tickets - routes,
    ]
    .map(|count| count as f64);
    profile.plot(&Plots {
        dynamic,
        bulk,
        real,
        routes,
        tickets,
        meta_budget,
        route_budget,
        query_budget,
        repair_budget,
        plan_budget,
        work: timing.work as f64 / 1e6,
        chain: timing.chain as f64 / 1e6,
        serial: timing.serial as f64 / 1e6,
    });
}
