//! Tokens, barks, disturbances, and what NPCs make.

use populace_agent::squad::{bark, creations, disturbance, token};

use crate::systems::fixture::*;

/// Has some NPCs ask for a bark in one frame, and returns who speaks.
fn bark(f: &mut Fixture, wishes: &[(Npc, &str)]) -> Vec<ObjectId> {
    for &(npc, kind) in wishes {
        let number = f
            .scene
            .definitions
            .barks
            .iter()
            .position(|it| it.0 == name(kind));
        f.agents
            .knowledge
            .squads
            .barks
            .push((npc.agent, number.unwrap()));
    }
    f.events.pending().clear();
    run!(
        f,
        bark::grant_barks(scene, objects, brains, squads, commands, events)
    );
    f.who(EventKind::Barked)
}

/// Returns all who have taken a role, after some more `seconds`.
fn roles_after(f: &mut Fixture, seconds: f32) -> Vec<ObjectId> {
    f.pass(seconds);
    run!(
        f,
        disturbance::hand_out_roles(scene, objects, places, brains, knowledge, active, events)
    );
    f.who(EventKind::RoleTaken)
}

/// Returns the row of what `maker` makes.
fn make(f: &mut Fixture, maker: Npc) -> Result<usize, Reason> {
    run!(
        f,
        creations::make(
            scene,
            objects,
            cells,
            turns,
            brains,
            squads,
            maker.agent,
            events
        )
    )?;
    Ok(f.who(EventKind::Created)[0].index())
}

#[test]
fn each_faction_has_its_own_count_of_a_token() {
    let (mut f, _) = running("flanker");
    let flank = f
        .scene
        .definitions
        .tokens
        .iter()
        .position(|it| it.name == name("flank"))
        .unwrap();
    assert_eq!(run!(f, token::tokens_held(definitions, claims, flank)), 1);
    f.view_from(0.0);
    let has_one = ["guard", "bandit"].map(|type_name| {
        let npc = f.npc(type_name, 0.0);
        run!(
            f,
            token::note_sharers(scene, objects, brains, npc.agent, 0, flank)
        );
        run!(
            f,
            token::has_token_left(scene, objects, brains, squads, claims, npc.agent, 0, flank)
        )
    });
    assert_eq!(has_one, [false, true]);
}

#[test]
fn of_those_near_each_other_only_the_highest_bark_is_said() {
    let mut f = fixture();
    let [quiet, loud, far] = [0.0, 10.0, 60.0].map(|x| f.npc("guard", x));
    let speakers = bark(
        &mut f,
        &[(quiet, "mutter"), (loud, "yell"), (far, "mutter")],
    );
    assert_eq!(speakers, [loud.id, far.id]);
}

#[test]
fn a_higher_bark_cuts_in() {
    let mut f = fixture();
    let [first, second] = [0.0; 2].map(|x| f.npc("guard", x));
    bark(&mut f, &[(first, "mutter")]);
    assert_eq!(bark(&mut f, &[(second, "yell")]), [second.id]);
}

#[test]
fn nobody_near_repeats_a_bark_until_its_cooldown_is_over() {
    let mut f = fixture();
    let [first, second] = [0.0; 2].map(|x| f.npc("guard", x));
    bark(&mut f, &[(first, "mutter")]);
    f.pass(7.4);
    assert_eq!(bark(&mut f, &[(second, "mutter")]), []);
    f.pass(0.2);
    assert_eq!(bark(&mut f, &[(second, "mutter")]), [second.id]);
}

#[test]
fn the_nearest_gets_a_role_once_others_have_had_time_to_join() {
    let mut f = fixture();
    let [_, near] = [8.0, 3.0].map(|x| f.npc("guard", x));
    f.noise("rustle", 0.0);
    assert_eq!(roles_after(&mut f, 0.0), []);
    assert_eq!(roles_after(&mut f, 1.4), []);
    assert_eq!(roles_after(&mut f, 0.2), [near.id]);
}

#[test]
fn a_dead_holder_passes_its_role_on() {
    let mut f = fixture();
    let [far, near] = [8.0, 3.0].map(|x| f.npc("guard", x));
    f.noise("rustle", 0.0);
    roles_after(&mut f, 0.0);
    roles_after(&mut f, 2.0);
    f.kill(near.row);
    assert_eq!(roles_after(&mut f, 0.1), [near.id, far.id]);
}

#[test]
fn a_fight_ends_a_disturbance() {
    let mut f = fixture();
    let [guard, bandit] = ["guard", "bandit"].map(|it| f.npc(it, 0.0));
    f.noise("rustle", 0.0);
    roles_after(&mut f, 0.0);
    assert_eq!(f.fact(guard, "disturbance.known"), 1.0);
    f.threaten(guard, bandit, 1.0);
    assert_eq!(roles_after(&mut f, 2.0), []);
    assert_eq!(f.fact(guard, "disturbance.known"), 0.0);
}

#[test]
fn an_npc_makes_what_its_type_says_at_its_own_level() {
    let mut f = fixture();
    let [guard, bandit] = ["guard", "bandit"].map(|it| f.npc(it, 0.0));
    assert_eq!(make(&mut f, bandit), Err(Reason::Unavailable));
    f.write(guard, "level", 6.0);
    let turret = make(&mut f, guard).unwrap();
    assert_eq!(f.said(EventKind::Created), [("turret", Reason::None)]);
    assert_eq!(f.get(turret, "level"), 6.0);
    assert_eq!(f.fact(guard, "made.known"), 1.0);
}

#[test]
fn what_needs_its_maker_dies_with_that() {
    let mut f = fixture();
    let guard = f.npc("guard", 0.0);
    let turret = make(&mut f, guard).unwrap();
    run!(
        f,
        creations::review_creations(scene, population, brains, knowledge, events)
    );
    f.kill(guard.row);
    run!(
        f,
        creations::review_creations(scene, population, brains, knowledge, events)
    );
    assert_eq!(f.who(EventKind::Died), [guard.id, f.id(turret)]);
}
