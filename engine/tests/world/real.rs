//! Real NPCs, and what they ask of the host.

use populace::*;

use crate::host::*;

#[test]
fn a_spawn_that_is_never_answered_is_released_and_tried_again_later() {
    let mut host = Host::new(DINER);
    host.spawns = false;
    let diner = host.create("diner", 30.0);
    host.play(3.0);
    assert_eq!((host.kinds(), host.presence(diner)), (vec![CommandKind::Spawn, CommandKind::Release], Presence::BULK));
    host.spawns = true;
    host.play(6.0);
    assert_eq!(host.presence(diner), Presence::REAL);
}

#[test]
fn a_ray_that_is_never_answered_counts_as_blocked_and_is_asked_again() {
    let mut host = Host::new("");
    host.answers_rays = false;
    host.create("guard", 0.0);
    host.create("player", 35.0);
    host.play(3.0);
    assert_eq!((host.count(EventKind::TargetChosen), host.world.stats().rays), (0, 3));
    host.answers_rays = true;
    host.play(1.5);
    assert_eq!(host.count(EventKind::TargetChosen), 1);
}

#[test]
fn an_action_with_no_outcome_times_out_and_its_late_outcome_is_ignored() {
    let (mut host, ..) = fight();
    let shot = *host.commands.last().unwrap();
    host.commands.clear();
    host.play(6.0);
    assert_eq!(
        (host.kinds(), host.commands[0].id),
        (vec![CommandKind::CancelAction, CommandKind::StartAction], shot.id)
    );
    host.events.clear();
    host.outcomes.push(Outcome::new(shot.id, OutcomeKind::Done));
    host.play(0.5);
    assert_eq!(host.events, []);
}

#[test]
fn removing_a_fighter_ends_its_tasks_and_frees_all_that_it_held() {
    let (mut host, guard, _) = fight();
    assert_eq!(host.world.stats().claims, 2);
    host.world.remove(guard).unwrap();
    host.play(STEP);
    let ends = [EventKind::TaskDone, EventKind::TaskFailed, EventKind::TaskInterrupted].map(|kind| host.count(kind));
    assert_eq!(host.count(EventKind::TaskStarted), ends.iter().sum::<usize>());
    assert_eq!((host.world.stats().claims, host.world.stats().tickets), (0, 0));
    assert_eq!(host.kinds().last(), Some(&CommandKind::Release));
    assert!(matches!(host.world.remove(guard), Err(Error::Stale(_))) && host.world.object(guard).is_none());
}

#[test]
fn a_guard_whose_target_is_removed_goes_back_to_its_day() {
    let (mut host, guard, player) = fight();
    host.world.remove(player).unwrap();
    host.play(3.0);
    assert_eq!((host.count(EventKind::TargetLost), host.doing(guard)), (1, "eat"));
}

#[test]
fn an_npc_explains_its_facts_and_its_running_branch() {
    let (host, guard, _) = fight();
    let text = host.world.explain(guard).unwrap();
    for part in
        ["fact in_cover: true", "cover: at [15.0, 0.0, 0.0]", "act shoot if target.visible (true)", "label patrol"]
    {
        assert!(text.contains(part), "{text}");
    }
}
