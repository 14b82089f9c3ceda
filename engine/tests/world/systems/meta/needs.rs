//! Choosing, meeting and ending needs, and schedules, moods, fleeing and hunts.

use populace_agent::tactical::volume;
use populace_meta::needs::{flee, following, mood, start};
use populace_meta::routine::{self, ending};
use populace_meta::{Need, Phase};

use crate::systems::fixture::*;

fn place(f: &mut Fixture, row: usize) -> u32 {
    run!(f, routine::place(setting, objects, row))
}

fn need(f: &Fixture, text: &str) -> &'static Need {
    let rules = f.scene.setting.rules;
    &rules.needs[rules.need(name(text)).unwrap()]
}

fn start_curfew(f: &mut Fixture, x: f32) {
    f.add_volume("quiet", x);
    run!(f, volume::review_volumes(scene, ambiences, volumes));
}

fn shoot(f: &mut Fixture, x: f32, source: ObjectId) {
    run!(
        f,
        flee::spread_fright(
            setting,
            tables,
            alarms,
            name("shot"),
            at(x),
            40.0,
            source,
            events
        )
    );
}

fn pursue(f: &mut Fixture, row: usize, text: &str) {
    let need = need(f, text);
    run!(f, following::pursue(setting, tables, row, need, events));
}

#[test]
fn each_takes_the_nearest_free_slot_until_there_is_none() {
    let mut f = fixture();
    let taken = [0.0; 3].map(|x| {
        let diner = f.object("diner", x);
        f.begin(diner);
        place(&mut f, diner)
    });
    assert_eq!(taken, [NEAR_TABLE, FAR_TABLE, NONE]);
}

#[test]
fn a_need_whose_slot_is_out_of_reach_is_skipped() {
    let mut f = fixture();
    let angler = f.object("angler", 0.0);
    let islander = f.try_create("angler", ISLAND).unwrap();
    f.pass(60.0);
    assert_eq!(f.chosen_need(angler), Some("eat"));
    assert_eq!(f.chosen_need(islander.index()), Some("fish"));
}

#[test]
fn a_slot_in_a_full_cell_is_passed_over() {
    let mut f = fixture();
    let diner = f.object("diner", 130.0);
    for _ in 0..4 {
        f.object("deer", 60.0);
    }
    assert_eq!(f.choose(diner).unwrap().slots.choices(), [NEAR_TABLE]);
}

#[test]
fn the_need_that_has_gone_longest_for_its_period_comes_first() {
    let mut f = fixture();
    let glutton = f.object("glutton", 0.0);
    f.pass(600.0);
    assert_eq!(f.chosen_need(glutton), Some("eat"));
    f.begin(glutton);
    run!(
        f,
        ending::end_need(setting, tables, glutton, EventKind::NeedMet, events)
    );
    assert_eq!(f.chosen_need(glutton), Some("sleep"));
}

#[test]
fn a_schedule_goes_by_the_hour_and_round_midnight() {
    let mut f = fixture();
    let worker = f.object("worker", 0.0);
    let chosen = [21.0, 23.0, 5.0, 7.0].map(|hour| {
        f.change_clocks(|clocks| clocks.set_hour(hour));
        f.chosen_need(worker).unwrap()
    });
    assert_eq!(chosen, ["eat", "sleep", "sleep", "eat"]);
}

#[test]
fn one_whose_slot_has_just_been_taken_does_not_set_out() {
    let mut f = fixture();
    let [first, second] = [0.0; 2].map(|x| f.object("diner", x));
    let choice = f.choose(second);
    f.begin(first);
    run!(
        f,
        start::begin(setting, tables, second, choice.as_ref(), events)
    );
    assert_eq!(f.who(EventKind::NeedChosen), [f.id(first)]);
}

#[test]
fn arrival_puts_an_object_in_its_slot() {
    let mut f = fixture();
    let diner = f.object("diner", 0.0);
    f.settle(diner);
    assert_eq!(f.position(diner), at(20.0));
    assert_eq!(f.said(EventKind::NeedStarted), [("eat", Reason::None)]);
}

#[test]
fn a_need_lasts_its_time_give_or_take_15_percent() {
    let mut f = fixture();
    let diner = f.object("diner", 0.0);
    f.settle(diner);
    f.pass(16.9);
    f.advance(diner);
    assert_eq!(f.population.objects.routine[diner].phase, Phase::USING);
    f.pass(6.2);
    f.advance(diner);
    assert_eq!(f.said(EventKind::NeedMet), [("eat", Reason::None)]);
    assert_eq!(place(&mut f, diner), NONE);
}

#[test]
fn a_dropped_need_is_taken_up_again_but_one_given_up_is_not() {
    let mut f = fixture();
    let glutton = f.object("glutton", 0.0);
    f.pass(600.0);
    f.begin(glutton);
    run!(
        f,
        ending::drop_need(setting, tables, glutton, Reason::Outranked, events)
    );
    assert_eq!(f.chosen_need(glutton), Some("eat"));
    f.begin(glutton);
    run!(
        f,
        ending::give_up(setting, tables, glutton, Reason::NoRoute, events)
    );
    assert_eq!(f.chosen_need(glutton), Some("sleep"));
}

#[test]
fn a_disabled_static_object_loses_its_user_and_is_not_chosen() {
    let mut f = fixture();
    let diner = f.object("diner", 0.0);
    f.settle(diner);
    run!(
        f,
        ending::enable_static(setting, tables, NEAR_TABLE as usize, false, events)
    );
    assert_eq!(
        f.said(EventKind::NeedDropped),
        [("eat", Reason::Unavailable)]
    );
    f.begin(diner);
    assert_eq!(place(&mut f, diner), FAR_TABLE);
}

#[test]
fn a_fright_reaches_those_in_its_radius_but_for_its_source() {
    let mut f = fixture();
    let [shooter, near, far] = [200.0, 230.0, 250.0].map(|x| f.object("diner", x));
    let source = f.id(shooter);
    shoot(&mut f, 200.0, source);
    let chosen = [shooter, near, far].map(|row| f.chosen_need(row).unwrap());
    assert_eq!(chosen, ["eat", "panic", "eat"]);
}

#[test]
fn a_fright_interrupts_a_need_until_it_wears_off() {
    let mut f = fixture();
    let diner = f.object("diner", 0.0);
    f.settle(diner);
    shoot(&mut f, 10.0, ObjectId::NULL);
    assert_eq!(f.said(EventKind::NeedDropped), [("eat", Reason::Outranked)]);
    f.pass(8.0);
    assert_eq!(f.chosen_need(diner), Some("panic"));
    f.pass(4.0);
    assert_eq!(f.chosen_need(diner), Some("eat"));
}

#[test]
fn a_refuge_lies_away_from_the_danger() {
    let mut f = fixture();
    let [west, east] = [490.0, 510.0].map(|x| f.object("diner", x));
    shoot(&mut f, 500.0, ObjectId::NULL);
    assert!(f.choose(west).unwrap().goal.x < 470.0);
    assert!(f.choose(east).unwrap().goal.x > 530.0);
}

#[test]
fn a_mood_rules_out_other_needs_inside_it() {
    let mut f = fixture();
    let diner = f.object("diner", 0.0);
    start_curfew(&mut f, 20.0);
    f.begin(diner);
    assert_eq!(place(&mut f, diner), FAR_TABLE);
}

#[test]
fn a_new_mood_overrules_a_need_whose_target_is_inside() {
    let mut f = fixture();
    let [inside, outside] = [0.0; 2].map(|x| f.object("diner", x));
    f.begin(inside);
    f.begin(outside);
    start_curfew(&mut f, 20.0);
    assert!(run!(
        f,
        mood::mood_overrules(rules, objects, ambiences, inside)
    ));
    assert!(!run!(
        f,
        mood::mood_overrules(rules, objects, ambiences, outside)
    ));
}

#[test]
fn moods_do_not_bear_on_mandatory_types() {
    let mut f = fixture();
    let [guard, mayor] = ["guard", "mayor"].map(|it| f.object(it, 0.0));
    start_curfew(&mut f, 0.0);
    assert!(run!(f, mood::mood_at(rules, objects, ambiences, guard, at(0.0))).is_some());
    assert!(run!(f, mood::mood_at(rules, objects, ambiences, mayor, at(0.0))).is_none());
}

#[test]
fn a_hunter_picks_the_nearest_living_prey() {
    let mut f = fixture();
    let wolf = f.object("wolf", 0.0);
    let [_, near, dead] = [90.0, 50.0, 10.0].map(|x| f.object("deer", x));
    f.kill(dead);
    assert_eq!(f.choose(wolf).unwrap().target, f.id(near));
}

#[test]
fn a_hunter_follows_its_prey_and_gives_up_when_that_dies() {
    let mut f = fixture();
    let wolf = f.object("wolf", 0.0);
    let deer = f.object("deer", 50.0);
    f.begin(wolf);
    f.put(deer, at(90.0));
    pursue(&mut f, wolf, "hunt");
    assert_eq!(f.population.objects.routine[wolf].goal, at(90.0));
    f.kill(deer);
    pursue(&mut f, wolf, "hunt");
    assert_eq!(
        f.said(EventKind::NeedDropped),
        [("hunt", Reason::TargetLost)]
    );
}

#[test]
fn an_ambush_strikes_within_its_distance_and_gives_up_at_three_times_that() {
    let mut f = fixture();
    let lynx = f.object("lynx", 0.0);
    let deer = f.object("deer", 0.0);
    let lurk = need(&f, "lurk");
    f.put(deer, at(11.0));
    f.begin(lynx);
    assert!(f.population.objects.routine[lynx].target.is_null());
    f.put(deer, at(9.0));
    run!(
        f,
        following::lie_in_wait(setting, tables, lynx, lurk, events)
    );
    assert_eq!(f.population.objects.routine[lynx].target, f.id(deer));
    f.put(deer, at(31.0));
    pursue(&mut f, lynx, "lurk");
    assert_eq!(
        f.said(EventKind::NeedDropped),
        [("lurk", Reason::TargetLost)]
    );
}
