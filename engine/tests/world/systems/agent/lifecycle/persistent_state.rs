//! What the tables of other content take over by name, and what they report as lost.

use populace_agent::decision::goap::learning;
use populace_agent::decision::utility::overrides;
use populace_agent::directive::kept;
use populace_agent::lifecycle::persistent;
use populace_agent::party::control;
use populace_agent::tactical::post;
use populace_agent::{Posting, Preference, Script};
use populace_core::VolumeId;
use populace_meta::AdjustmentKind;

use crate::systems::agent::decision::{fail_prayer, option};
use crate::systems::agent::directives::{in_hand, order, review};
use crate::systems::fixture::*;

/// Entries that come before all shared ones, and so give those other numbers.
const MORE: &str = "orders.abide = {}
                    volumes.acid = {}
                    options.aim = { score = 1, do.task = 'jab' }";

/// Tables with a guard, under content that has [`MORE`] and under content that has not.
fn before_and_after() -> (Fixture, Fixture, Npc) {
    let mut old = fixture_with(MORE);
    let mut new = fixture();
    let guard = old.npc("guard", 0.0);
    assert_eq!(new.npc("guard", 0.0).id, guard.id);
    (old, new, guard)
}

/// Has `new` inherit from `old`. Returns whose value was lost, and its name.
#[rustfmt::skip]
fn carry_over(old: &mut Fixture, new: &mut Fixture) -> Vec<(ObjectId, String)> {
    let names = old.scene.setting.names;
    let state = &run!(old, persistent::persistent_state(scene, knowledge, decisions, postings, standings, names));
    let names = new.scene.setting.names;
    let lost = run!(new, persistent::inherit(
        scene, objects, brains, knowledge, decisions, postings, standings, names, state, events
    ));
    assert!(lost.iter().all(|it| it.kind == AdjustmentKind::ValueLost));
    lost.into_iter().map(|it| (it.object, it.name)).collect()
}

#[rustfmt::skip]
fn grant(f: &mut Fixture, npc: Npc, text: &str, has: bool) {
    let number = option(f, text);
    let preference = Some(Preference::Preferred);
    run!(f, overrides::set_option(scene, objects, brains, decisions, npc.row, number, Some(has), preference));
}

#[test]
fn an_option_and_its_preference_are_found_again_by_name() {
    let (mut old, mut new, guard) = before_and_after();
    assert_ne!(option(&old, "jab"), option(&new, "jab"));
    grant(&mut old, guard, "jab", true);
    assert_eq!(carry_over(&mut old, &mut new), []);
    let jab = option(&new, "jab");
    let now = run!(
        new,
        overrides::option_of(scene, objects, grants, guard.row, jab)
    );
    assert_eq!(now, (true, Preference::Preferred));
}

#[test]
fn an_option_that_is_gone_is_reported_only_if_the_object_had_it() {
    for (has, lost) in [(true, 1), (false, 0)] {
        let (mut old, mut new, guard) = before_and_after();
        grant(&mut old, guard, "aim", has);
        assert_eq!(
            carry_over(&mut old, &mut new),
            vec![(guard.id, "aim".into()); lost]
        );
    }
}

#[test]
fn a_volume_whose_kind_is_gone_is_reported_and_its_id_is_not_used_again() {
    let (mut old, mut new, _) = before_and_after();
    let ids = ["fire", "acid"].map(|kind| old.add_volume(kind, 0.0));
    assert_eq!(
        carry_over(&mut old, &mut new),
        [(ObjectId::NULL, "acid".into())]
    );
    new.add_volume("pen", 0.0);
    let kinds = ids.map(|id| Some(text(new.agents.knowledge.volumes.get(id)?.name)));
    assert_eq!(kinds, [Some("fire"), None]);
}

#[test]
fn posts_and_players_are_kept_for_the_objects_that_are_still_there() {
    let (mut old, mut new, guard) = before_and_after();
    let gone = old.npc("guard", 0.0);
    for npc in [guard, gone] {
        let posting = Posting::new(npc.id, VolumeId::NULL, Script::Hold, Vec3::X);
        run!(old, post::post(objects, brains, postings, posting));
        run!(
            old,
            control::set_player(objects, squads, standings, npc.id, true)
        );
    }
    assert_eq!(carry_over(&mut old, &mut new), []);
    assert_eq!(new.agents.postings.len(), 1);
    assert_eq!(new.fact(guard, "alert.script"), Script::Hold as u8 as f32);
    let are_players = [guard, gone].map(|npc| run!(new, control::is_player(standings, npc.id)));
    assert_eq!(are_players, [true, false]);
}

#[test]
fn a_rate_of_success_is_kept_if_it_lies_between_zero_and_one() {
    for (before, after) in [(0.25, 0.25), (1.5, 1.0), (f32::NAN, 1.0)] {
        let (mut old, mut new, _) = before_and_after();
        let [priest, pray] = ["priest", "pray"].map(name);
        run!(
            old,
            learning::set_success_rate(rules, definitions, learning, priest, pray, before)
        );
        carry_over(&mut old, &mut new);
        let rate = run!(new, learning::success_rates(rules, definitions, learning)).next();
        assert_eq!(rate.unwrap().rate, after);
    }
}

#[test]
fn frozen_rates_stay_frozen() {
    let (mut old, mut new, _) = before_and_after();
    run!(old, learning::freeze_learning(learning, true));
    carry_over(&mut old, &mut new);
    assert_eq!(fail_prayer(&mut new).0, 1.0);
}

#[test]
fn orders_keep_their_ranks_and_one_whose_kind_is_gone_fails() {
    let (mut old, mut new, guard) = before_and_after();
    for (kind, rank) in [("move", 0), ("hold", 1), ("abide", 2)] {
        order(&mut old, guard, kind, |it| it.rank = rank);
    }
    assert_eq!(carry_over(&mut old, &mut new), [(guard.id, "abide".into())]);
    assert_eq!(in_hand(&mut new, guard), Some("hold"));
    assert_eq!(new.who(EventKind::OrderFailed), [guard.id]);
    assert_eq!(new.said(EventKind::OrderFailed)[0].1, Reason::Reload);
}

#[test]
fn an_order_whose_place_is_not_finite_fails() {
    let (mut old, mut new, guard) = before_and_after();
    order(&mut old, guard, "move", |it| it.position = Vec3::NAN);
    assert_eq!(carry_over(&mut old, &mut new), [(guard.id, "move".into())]);
    assert_eq!(new.said(EventKind::OrderFailed), [("move", Reason::Reload)]);
}

#[test]
fn an_order_runs_out_when_it_would_have() {
    let (mut old, mut new, guard) = before_and_after();
    order(&mut old, guard, "hold", |it| it.time = 5 * SECOND);
    review(&mut old);
    new.pass(3.0);
    carry_over(&mut old, &mut new);
    let orders = [1.9, 0.2].map(|seconds| {
        new.pass(seconds);
        review(&mut new);
        in_hand(&mut new, guard)
    });
    assert_eq!(orders, [Some("hold"), None]);
}

#[test]
fn restored_directives_take_the_place_of_all_others() {
    let mut f = fixture();
    let guard = f.npc("guard", 0.0);
    order(&mut f, guard, "move", |_| {});
    let all = &run!(f, kept::kept_directives(scene, squads));
    order(&mut f, guard, "hold", |it| it.rank = 1);
    let lost = run!(
        f,
        kept::restore_directives(scene, objects, squads, all, events)
    );
    assert!(lost.is_empty());
    assert_eq!(in_hand(&mut f, guard), Some("move"));
}
