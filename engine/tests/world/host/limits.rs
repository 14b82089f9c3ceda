//! The tables that make room when they are full, from both sides of their sizes.

use populace::*;

use crate::game::*;

#[test]
fn an_npc_tracks_four_hostiles() {
    let known = [3, 4, 5].map(|count| {
        let mut game = on_field("facts.foes.counts = { within = 99, around = 'itself' }\ntypes.lookout = { faction = 'raiders', sight.angle = 360 }", []);
        let npc = game.place("lookout", 0.0, 0.0);
        (0..count).for_each(|nth| _ = game.place("player", 5.0, 2.0 * nth as f32));
        game.play(6.0);
        game.get(npc, "foes")
    });
    assert_eq!(known, [3.0, 4.0, 4.0]);
}

#[test]
fn the_65th_disturbance_waits_for_room() {
    let mut game = on_field(
        "disturbances = { merges = 1, lasts = '2 s' }
        stimuli.creak = { radius = 1.5, alertness = 60 }
        types.watcher = { faction = 'raiders', roles = ['investigator'], sight.angle = 360, tree.task = 'routine' }",
        [],
    );
    let places =
        Vec::from_iter((0..65).map(|nth| [(nth / 5 * 4) as f32, 0.0, (nth % 5 * 4) as f32]));
    let npcs = Vec::from_iter(places.iter().map(|&[x, _, z]| game.place("watcher", x, z)));
    game.play(3.0);
    game.stimuli = places
        .iter()
        .map(|&place| Stimulus::new(game.name("creak"), place))
        .collect();
    let counts = [2.5, 3.5].map(|seconds| {
        game.play(seconds);
        npcs.iter()
            .filter(|&&npc| game.get(npc, "role") != 0.0)
            .count()
    });
    assert_eq!(counts, [64, 1]);
}

#[test]
fn of_more_cooldowns_than_there_is_room_for_the_first_to_end_is_forgotten() {
    let again = [8, 9].map(|count| {
        let nodes =
            (1..=count).map(|nth| format!("{{ task = 'a{nth}', cooldown = '{nth} min' }},"));
        let actions = (1..=count).map(|nth| format!("actions.a{nth}.stand_in = '1 s'\n"));
        let nodes = String::from_iter(nodes);
        let actions = String::from_iter(actions);
        let tree = format!("types.doer.tree.select = [{nodes} {{ task = 'routine' }}]");
        let mut game = on_field(&format!("presence.real_cap = 1\n{actions}{tree}"), []);
        let npc = game.place("doer", 0.0, 0.0);
        game.play(20.0);
        assert_eq!(game.count(EventKind::TaskDone), count);
        let viewers = std::mem::take(&mut game.viewers);
        game.play(15.0);
        assert_ne!(game.presence(npc), Presence::Real);
        game.viewers = viewers;
        game.play(9.0);
        game.said(EventKind::TaskDone)[count..].concat()
    });
    assert_eq!(again, ["", "a1"]);
}
