//! A host on `bevy_ecs`. Each real NPC is an entity, and Populace runs on Bevy's task pool.
//!
//! A guard sees the player, runs to cover and shoots, while villagers walk to their tables.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use populace::{
    CommandId, CommandKind, Content, Host, Input, Job, LevelBuilder, NewObject, NewStatic, Outcome,
    OutcomeKind, Pose, RayAnswer, Settings,
};

const STEP: f32 = 1.0 / 60.0;

#[derive(Resource)]
struct Npcs(populace::World);

/// What the next frame will be told.
#[derive(Resource, Default)]
struct Replies {
    outcomes: Vec<Outcome>,
    answers: Vec<RayAnswer>,
}

#[derive(Resource, Default)]
struct Shots(u32);

#[derive(Component)]
struct Body(Pose);

#[derive(Component)]
struct Player;

/// The action that a body plays, and the seconds that it has left.
#[derive(Component)]
struct Playing(CommandId, f32);

fn step(
    mut npcs: ResMut<Npcs>,
    mut replies: ResMut<Replies>,
    bodies: Query<&Body>,
    players: Query<&Body, With<Player>>,
) -> Result {
    let poses: Vec<_> = bodies.iter().map(|body| body.0).collect();
    let viewers: Vec<_> = players
        .iter()
        .map(|body| populace::Viewer::new(body.0.position))
        .collect();
    let mut input = Input::new(STEP);
    input.viewers = &viewers;
    input.poses = &poses;
    input.outcomes = &replies.outcomes;
    input.ray_answers = &replies.answers;
    let output = npcs.0.step(&input)?;
    replies.outcomes.clear();
    // This level has no walls. A game would ask its physics.
    replies.answers = output
        .rays
        .iter()
        .map(|ray| RayAnswer::new(ray.ticket, true))
        .collect();
    Ok(())
}

fn obey(mut npcs: ResMut<Npcs>, mut commands: Commands, mut shots: ResMut<Shots>) -> Result {
    for command in npcs.0.output().commands.to_vec() {
        let body = Body(Pose::new(command.object, command.position, command.facing));
        if command.kind == CommandKind::Spawn {
            npcs.0
                .set_user_data(command.object, commands.spawn(body).id().to_bits())?;
            continue;
        }
        // An object's user data is its entity. That in the command is from before a spawn of this same frame.
        let user_data = npcs
            .0
            .object(command.object)
            .map_or(command.user_data, |object| object.user_data);
        let mut entity = commands.entity(Entity::from_bits(user_data));
        match command.kind {
            CommandKind::Release => entity.despawn(),
            CommandKind::Teleport => _ = entity.insert(body),
            CommandKind::CancelAction => _ = entity.remove::<Playing>(),
            CommandKind::StartAction => {
                shots.0 += u32::from(npcs.0.content().text(command.name) == "shoot");
                entity.insert(Playing(
                    command.id,
                    npcs.0
                        .content()
                        .stand_in(command.name)
                        .unwrap_or(f32::INFINITY),
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

fn follow_intents(npcs: Res<Npcs>, mut bodies: Query<&mut Body>) {
    for intent in npcs.0.output().intents {
        // In the frame of its spawn, an intent still has the user data from before.
        if let Some(mut body) =
            Entity::try_from_bits(intent.user_data).and_then(|entity| bodies.get_mut(entity).ok())
        {
            (0..3).for_each(|axis| body.0.position[axis] += intent.velocity[axis] * STEP);
            body.0.facing = intent.facing;
        }
    }
}

fn play_actions(
    mut commands: Commands,
    mut replies: ResMut<Replies>,
    mut actions: Query<(Entity, &mut Playing)>,
) {
    for (entity, mut playing) in &mut actions {
        playing.1 -= STEP;
        if playing.1 <= 0.0 {
            replies
                .outcomes
                .push(Outcome::new(playing.0, OutcomeKind::Done));
            commands.entity(entity).remove::<Playing>();
        }
    }
}

/// A street with a cover and ten tables.
fn street() -> LevelBuilder {
    let mut level = LevelBuilder::new();
    (0..20).for_each(|node| _ = level.add_node([node as f32 * 5.0, 0.0, 0.0]));
    (0..19).for_each(|node| level.add_link(node, node + 1));
    level.add_cover([15.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
    for table in 0..10 {
        let seat = [50.0 + table as f32 * 5.0, 0.0, 1.0];
        level.add_static(
            NewStatic::new(format!("table-{table}"))
                .label("table")
                .slot(seat, [0.0, 0.0, 1.0]),
        );
    }
    level
}

fn main() -> Result {
    let pool = ComputeTaskPool::get_or_init(TaskPool::new);
    let mut host = Host::with_threads(pool.thread_num() + 1);
    host.executor = Some(Arc::new(|job: Job| {
        pool.spawn(async { job.run() }).detach()
    }));
    let mut npcs = populace::World::new(
        &host,
        &street().build(&host, |_| {})?,
        &Content::stock(),
        &Settings::default(),
    )?;
    npcs.create(&NewObject::new("guard", [0.0; 3]))?;
    for _ in 0..8 {
        npcs.create(&NewObject::new("villager", [45.0, 0.0, 0.0]))?;
    }

    let mut game = World::new();
    let player = NewObject::player("player", [35.0, 0.0, 0.0]);
    game.spawn((
        Player,
        Body(Pose::new(
            npcs.create(&player)?,
            player.position,
            player.facing,
        )),
    ));
    game.insert_resource(Npcs(npcs));
    game.init_resource::<Replies>();
    game.init_resource::<Shots>();
    let mut frame = Schedule::default();
    frame.add_systems((step, obey, follow_intents, play_actions).chain());
    (0..15 * 60).for_each(|_| frame.run(&mut game));

    let bodies = game.query::<&Body>().iter(&game).count();
    let shots = game.resource::<Shots>().0;
    println!("After 15 s there are {bodies} bodies, and the guard has shot {shots} times.");
    assert!(bodies == 10 && shots > 10 && game.resource::<Npcs>().0.stats().bad_rows == 0);
    Ok(())
}
