//! How each kind of task starts, steps and fails.

use populace_agent::OutcomeKind;
use populace_nav::{Journey, Stage};

use crate::systems::agent::directives::order;
use crate::systems::fixture::*;

/// How a task has ended, or `None` while it runs.
type Ending = Option<Result<(), Reason>>;

const DONE: Ending = Some(Ok(()));

fn failed(reason: Reason) -> Ending {
    Some(Err(reason))
}

/// An NPC at the start of the street, whose tree is the node with these `keys`.
fn doer(keys: &str) -> (Fixture, Npc) {
    let mut f = fixture_with(&format!(
        "position_queries.near = {{}}
         types.doer = {{ faction = 'watch', makes = 'horse', tree = {{ {keys} }} }}"
    ));
    let npc = f.npc("doer", 0.0);
    (f, npc)
}

/// The same, with a target 30 m down the street.
fn fighter(keys: &str) -> (Fixture, Npc, Npc) {
    let (mut f, npc) = doer(keys);
    let bandit = f.npc("bandit", 30.0);
    assert!(f.threaten(npc, bandit, 1.0));
    (f, npc, bandit)
}

/// How the first task of an NPC has ended, after half a second more.
fn ending(f: &mut Fixture, npc: Npc) -> Ending {
    f.think(5);
    let events = f.events.pending().iter();
    let mut own = events.filter(|event| event.object == npc.id);
    own.find_map(|event| match event.kind {
        EventKind::TaskDone => DONE,
        EventKind::TaskFailed => failed(event.reason),
        _ => None,
    })
}

#[test]
fn a_task_that_lacks_its_subject_or_its_means_fails_and_says_why() {
    use Reason::{TargetLost, Unavailable};
    for (keys, reason) in [
        ("task = 'approach', range = 2", TargetLost),
        ("task = 'find_arc'", TargetLost),
        ("task = 'take_cover', query = 'near'", TargetLost),
        ("task = 'search', query = 'search'", TargetLost),
        ("task = 'mount', subject = 'made'", TargetLost),
        (
            "task = 'movement', kind = 'circle', range = [2, 4]",
            TargetLost,
        ),
        ("task = 'flee', distance = 10", Unavailable),
        ("task = 'look_at', time = '1 s'", Unavailable),
        ("task = 'go_to', subject = 'target'", Unavailable),
        ("task = 'go_to', label = 'bed', beyond = 150", Unavailable),
        ("task = 'visit', label = 'table', within = 15", Unavailable),
        ("task = 'finish', subject = 'order'", Unavailable),
        ("task = 'finish', subject = 'disturbance'", Unavailable),
        ("task = 'jab', subject = 'target'", Unavailable),
        ("task = 'hover'", Unavailable),
    ] {
        let (mut f, npc) = doer(keys);
        assert_eq!(ending(&mut f, npc), failed(reason), "{keys}");
    }
}

#[test]
fn a_task_with_nothing_to_wait_for_has_its_effect_in_its_first_frame() {
    for (keys, fact, value) in [
        ("task = 'set', facts.renown = '+7'", "renown", 7.0),
        ("task = 'make'", "made.known", 1.0),
        ("task = 'find_arc', heights = [3, 9]", "arc.height", 3.0),
    ] {
        let (mut f, npc, _) = fighter(keys);
        f.think(1);
        assert_eq!(f.fact(npc, fact), value, "{keys}");
        assert_eq!(ending(&mut f, npc), DONE, "{keys}");
    }
}

#[test]
fn keep_real_is_done_at_once() {
    let (mut f, npc) = doer("task = 'keep_real'");
    assert_eq!(ending(&mut f, npc), DONE);
}

#[test]
fn a_signal_is_sensed_within_its_radius() {
    let (mut f, _) = doer("task = 'signal', stimulus = 'rustle'");
    let hearers = [9.0, 11.0].map(|x| f.npc("bandit", x));
    f.think(1);
    assert_eq!(hearers.map(|it| f.fact(it, "rustle.sensed")), [1.0, 0.0]);
}

#[test]
fn a_task_with_a_time_ends_when_that_is_up_and_no_sooner() {
    for (keys, seconds, end) in [
        ("task = 'wait', time = '3 s'", 3.0, DONE),
        (
            "task = 'look_at', subject = 'target', time = '2 s'",
            2.0,
            DONE,
        ),
        ("task = 'chew'", 10.0, DONE),
        ("task = 'jab'", 10.0, failed(Reason::Timeout)),
        ("task = 'routine'", 60.0, None),
    ] {
        let (mut f, npc, _) = fighter(keys);
        f.think(1);
        f.pass(seconds - 0.6);
        assert_eq!(ending(&mut f, npc), None, "{keys}");
        assert_eq!(ending(&mut f, npc), end, "{keys}");
    }
}

#[test]
fn an_action_ends_as_the_host_says() {
    for (outcome, end) in [
        (OutcomeKind::Done, DONE),
        (OutcomeKind::Failed, failed(Reason::Host)),
        (OutcomeKind::Interrupted, failed(Reason::Host)),
    ] {
        let (mut f, npc) = doer("task = 'jab'");
        f.think(1);
        f.end_action(outcome);
        assert_eq!(ending(&mut f, npc), end, "{outcome:?}");
    }
}

/// Tasks that move the body of a [`fighter`], and how far down the street each sends it.
const TRIPS: [(&str, f32); 7] = [
    ("task = 'go_to', label = 'table'", 20.0),
    ("task = 'go_to', label = 'table', beyond = 30", 60.0),
    ("task = 'go_to', subject = 'target'", 30.0),
    ("task = 'visit', label = 'bed', within = 150", 100.0),
    ("task = 'take_cover', query = 'near'", 10.0),
    ("task = 'approach', range = 2", 30.0),
    (
        "task = 'search', subject = 'target', query = 'search'",
        10.0,
    ),
];

/// How a task ends when its journey is changed on the way.
fn after_journey(keys: &str, change: fn(&mut Journey)) -> Ending {
    let (mut f, npc, _) = fighter(keys);
    f.think(4);
    change(&mut f.population.objects.journey[npc.row]);
    ending(&mut f, npc)
}

#[test]
fn a_task_that_moves_sets_out_for_its_goal_and_runs_meanwhile() {
    for (keys, x) in TRIPS {
        let (mut f, npc, _) = fighter(keys);
        assert_eq!(ending(&mut f, npc), None, "{keys}");
        assert_eq!(f.goal(npc), at(x), "{keys}");
    }
}

#[test]
fn a_task_that_moves_fails_for_the_reason_that_its_journey_does() {
    for (keys, _) in TRIPS {
        let end = after_journey(keys, |journey| journey.fail(Reason::Stuck));
        assert_eq!(end, failed(Reason::Stuck), "{keys}");
    }
}

#[test]
fn arriving_ends_a_task_as_done_only_if_that_was_its_purpose() {
    for (keys, end) in [
        ("task = 'go_to', label = 'table'", DONE),
        ("task = 'visit', label = 'table'", DONE),
        ("task = 'take_cover', query = 'near'", DONE),
        ("task = 'approach', range = 2", failed(Reason::TargetLost)),
    ] {
        let arrive = |journey: &mut Journey| journey.stage = Stage::ARRIVED;
        assert_eq!(after_journey(keys, arrive), end, "{keys}");
    }
}

#[test]
fn falling_short_of_the_goal_is_a_failure() {
    for keys in [
        "task = 'go_to', label = 'table', or_nearest = true",
        "task = 'approach', range = 2",
    ] {
        let end = after_journey(keys, |journey| {
            journey.stage = Stage::ARRIVED;
            journey.fell_short = 1;
        });
        assert_eq!(end, failed(Reason::NoRoute), "{keys}");
    }
}

#[test]
fn a_hard_zone_fails_a_task_that_would_lead_out_of_it() {
    for keys in [
        "task = 'go_to', label = 'table'",
        "task = 'approach', range = 2",
    ] {
        let (mut f, npc, _) = fighter(keys);
        f.add_volume("pen", 0.0);
        assert_eq!(ending(&mut f, npc), failed(Reason::Zone), "{keys}");
    }
}

#[test]
fn an_approach_is_done_within_range_and_needs_sight_unless_it_says_not() {
    for (keys, end) in [
        ("range = 31, in_sight = false", DONE),
        ("range = 29, in_sight = false", None),
        ("range = 31", None),
    ] {
        let (mut f, npc, _) = fighter(&format!("task = 'approach', {keys}"));
        assert_eq!(ending(&mut f, npc), end, "{keys}");
    }
}

#[test]
fn an_approach_takes_a_new_route_when_its_subject_has_moved_by_a_fifth_of_the_distance() {
    let (mut f, npc, bandit) = fighter("task = 'approach', range = 2");
    f.think(1);
    let goals = [37.0, 38.0].map(|x| {
        f.put(bandit.row, at(x));
        f.threaten(npc, bandit, 1.0);
        f.think(1);
        f.goal(npc)
    });
    assert_eq!(goals, [at(30.0), at(38.0)]);
}

#[test]
fn one_who_flees_gets_that_much_farther_from_the_danger() {
    let (mut f, npc) = doer("task = 'flee', distance = 20");
    f.put(npc.row, at(50.0));
    let bandit = f.npc("bandit", 40.0);
    f.threaten(npc, bandit, 1.0);
    assert_eq!(ending(&mut f, npc), None);
    assert!(f.goal(npc).x >= 70.0, "{}", f.goal(npc));
}

#[test]
fn off_the_navmesh_a_movement_heads_for_its_subject_until_it_is_half_way_into_its_range() {
    let (mut f, npc, _) = fighter("task = 'movement', kind = 'keep_range', range = [6, 10]");
    let goals = [0.0, 21.5, 22.5].map(|x| {
        f.put(npc.row, at(x));
        assert_eq!(ending(&mut f, npc), None);
        let journey = &f.population.objects.journey[npc.row];
        journey.is_under_way().then_some(journey.goal)
    });
    assert_eq!(goals, [Some(at(30.0)), Some(at(30.0)), None]);
}

#[test]
fn a_flier_that_hovers_rises_to_its_clearance() {
    let mut f = fixture_with(
        "profiles.winged = { costs.'*' = 1, flight = { speed = 9, clearance = 7 } }
         types.crow = { profile = 'winged', tree.task = 'hover' }",
    );
    let crow = f.npc("crow", 0.0);
    assert_eq!(ending(&mut f, crow), None);
    let journey = &f.population.objects.journey[crow.row];
    assert!(journey.is_flying());
    assert_eq!(journey.waypoint, Vec3::Y * 7.0);
}

#[test]
fn a_cover_that_catches_fire_fails_its_task() {
    let (mut f, npc, _) = fighter("task = 'take_cover', query = 'near'");
    assert_eq!(ending(&mut f, npc), None);
    f.add_volume("fire", 14.0);
    assert_eq!(ending(&mut f, npc), failed(Reason::Unavailable));
}

#[test]
fn of_two_who_want_one_thing_the_second_fails() {
    for keys in [
        "task = 'hold_token', token = 'lead', then.task = 'routine'",
        "task = 'visit', label = 'table', within = 30",
    ] {
        let (mut f, first) = doer(keys);
        let second = f.npc("doer", 0.0);
        let ends = [first, second].map(|npc| ending(&mut f, npc));
        assert_eq!(ends, [None, failed(Reason::Unavailable)], "{keys}");
    }
}

#[test]
fn no_arc_is_found_that_would_land_by_an_ally() {
    for (x, end) in [(26.0, failed(Reason::Hazard)), (24.0, DONE)] {
        let (mut f, npc, _) = fighter("task = 'find_arc', spares = 5");
        f.npc("guard", x);
        assert_eq!(ending(&mut f, npc), end, "{x}");
    }
}

#[test]
fn a_rider_is_on_its_mount_until_it_dismounts() {
    let (mut f, npc) = doer(
        "sequence = [{ task = 'make' }, { task = 'mount', subject = 'made' }, \
         { task = 'wait', time = '2 s' }, { task = 'dismount' }, { task = 'routine' }]",
    );
    let rides = [0.0, 2.0].map(|seconds| {
        f.pass(seconds);
        f.think(6);
        f.population.objects.root(npc.row) != npc.row
    });
    assert_eq!(rides, [true, false]);
}

#[test]
fn finish_does_a_share_of_an_order_in_each_run_or_gives_it_up() {
    for (keys, runs, kind, reason) in [
        ("share = 0.25", 4, EventKind::OrderDone, Reason::None),
        (
            "failed = true",
            1,
            EventKind::OrderFailed,
            Reason::Condition,
        ),
    ] {
        let (mut f, npc) = doer(&format!("task = 'finish', subject = 'order', {keys}"));
        order(&mut f, npc, "hold", |_| {});
        f.think(16);
        assert_eq!(f.who(EventKind::TaskDone).len(), runs, "{keys}");
        assert_eq!(f.said(kind), [("hold", reason)], "{keys}");
    }
}
