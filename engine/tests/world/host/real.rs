//! Real NPCs, and what they ask of the host.

use populace::*;

use crate::game::*;

#[test]
fn a_spawn_that_is_never_answered_is_released_and_tried_again_later() {
    let mut game = Game::new(DINER);
    game.spawns = false;
    let diner = game.create("diner", 30.0);
    game.play(3.0);
    assert_eq!(
        (game.kinds(), game.presence(diner)),
        (
            vec![CommandKind::Spawn, CommandKind::Release],
            Presence::Bulk
        )
    );
    game.spawns = true;
    game.play(6.0);
    assert_eq!(game.presence(diner), Presence::Real);
}

#[test]
fn a_ray_that_is_never_answered_counts_as_blocked_and_is_asked_again() {
    let mut game = Game::new("");
    game.answers_rays = false;
    game.create("guard", 0.0);
    game.create("player", 35.0);
    game.play(3.0);
    assert_eq!(
        (game.count(EventKind::TargetChosen), game.world.stats().rays),
        (0, 3)
    );
    game.answers_rays = true;
    game.play(1.5);
    assert_eq!(game.count(EventKind::TargetChosen), 1);
}

#[test]
fn an_action_with_no_outcome_times_out_and_its_late_outcome_is_ignored() {
    let (mut game, ..) = fight();
    let shot = *game.commands.last().unwrap();
    game.commands.clear();
    game.play(6.0);
    assert_eq!(
        (game.kinds(), game.commands[0].id),
        (
            vec![CommandKind::CancelAction, CommandKind::StartAction],
            shot.id
        )
    );
    game.events.clear();
    game.outcomes.push(Outcome::new(shot.id, OutcomeKind::Done));
    game.play(0.5);
    assert_eq!(game.events, []);
}

#[test]
fn removing_a_fighter_ends_its_tasks_and_frees_all_that_it_held() {
    let (mut game, guard, _) = fight();
    assert_eq!(game.world.stats().claims, 2);
    game.world.remove(guard).unwrap();
    game.play(STEP);
    let ends = [
        EventKind::TaskDone,
        EventKind::TaskFailed,
        EventKind::TaskInterrupted,
    ]
    .map(|kind| game.count(kind));
    assert_eq!(
        game.count(EventKind::TaskStarted),
        ends.iter().sum::<usize>()
    );
    assert_eq!(
        (game.world.stats().claims, game.world.stats().tickets),
        (0, 0)
    );
    assert_eq!(game.kinds().last(), Some(&CommandKind::Release));
    assert!(
        matches!(game.world.remove(guard), Err(Error::Stale(_)))
            && game.world.object(guard).is_none()
    );
}

#[test]
fn a_guard_whose_target_is_removed_goes_back_to_its_day() {
    let (mut game, guard, player) = fight();
    game.world.remove(player).unwrap();
    game.play(3.0);
    assert_eq!(
        (game.count(EventKind::TargetLost), game.doing(guard)),
        (1, "eat")
    );
}

#[test]
fn an_npc_explains_its_facts_and_its_running_branch() {
    let (game, guard, _) = fight();
    let text = game.world.explain(guard).unwrap();
    for part in [
        "fact in_cover: true",
        "cover: at [15.0, 0.0, 0.0]",
        "shoot if target.visible (true)",
        "label patrol",
    ] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn hostiles_behind_a_wall_do_not_hide_one_in_the_open() {
    let mut game = Game::new("");
    game.answers_rays = false;
    let guard = game.create("guard", 0.0);
    game.world.keep_real(guard, true).unwrap();
    (0..12).for_each(|nth| _ = game.create("player", 8.0 + nth as f32));
    let exposed = game.create("player", 40.0);
    for _ in 0..90 {
        game.play(STEP);
        game.answers = game
            .world
            .output()
            .rays
            .iter()
            .map(|ray| RayAnswer::new(ray.ticket, ray.target == exposed))
            .collect();
    }
    assert_eq!(game.intent(guard).unwrap().target, exposed);
}

#[test]
fn a_routine_inside_a_task_goes_on_when_that_task_ends() {
    let tree = "select = [{ if = 'target.known', task = 'take_cover', query = 'firing_cover', then.task = 'routine' }, { task = 'routine' }]";
    let mut game = Game::new(&format!("[trees.guard]\n{tree}"));
    let guard = game.create("guard", 0.0);
    let player = game.create("player", 35.0);
    game.play(5.0);
    assert!(game.object(guard).on_its_way);
    game.world.remove(player).unwrap();
    game.play(8.0);
    assert!(game.doing(guard) == "eat" && !game.object(guard).on_its_way);
}
