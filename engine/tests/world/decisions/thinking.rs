//! Trees in a world: facts, stimuli, think rates, and the end of tasks.

use populace::*;

use crate::game::*;

const HOLDER: &str = "[tokens]\nturn = 1\n[actions.dance]\nloops = true\ntimeout = '1 h'\n\
    [types.holder.tree]\ntask = 'hold_token'\ntoken = 'turn'\n\
    then = { task = 'visit', label = 'table', then.parallel = [{ task = 'dance' }, { task = 'wait', time = '1 h' }] }\n";

#[test]
fn however_a_task_ends_it_is_told_once_and_gives_back_what_it_holds() {
    type Ending = fn(&mut Game, ObjectId);
    let endings: [(Reason, Ending); 5] = [
        (Reason::Died, |game, npc| game.set(npc, "health", 0.0)),
        (Reason::Suspended, |game, npc| {
            game.world.suspend(npc).unwrap()
        }),
        (Reason::Presence, |game, npc| {
            game.world.remove(npc).unwrap()
        }),
        (Reason::Presence, |game, _| {
            game.viewers = vec![[900.0, 0.0, 0.0]]
        }),
        (Reason::Reload, |game, _| {
            _ = game.reload("[types.holder]\n[tokens]\nturn = 1").unwrap()
        }),
    ];
    for (reason, end) in endings {
        let mut game = Game::new(HOLDER);
        let npc = game.create("holder", 8.0);
        game.play(2.0);
        assert_eq!(
            game.said(EventKind::TaskStarted),
            ["hold_token", "visit", "dance", "wait"]
        );
        assert_eq!(
            (
                game.world.stats().claims,
                game.commands.last().unwrap().place
            ),
            (2, 0)
        );
        end(&mut game, npc);
        game.play(1.0);
        assert_eq!(
            game.said(EventKind::TaskInterrupted),
            ["dance", "wait", "visit", "hold_token"]
        );
        assert!(
            game.all(EventKind::TaskInterrupted)
                .all(|event| event.reason == reason),
            "{reason:?}"
        );
        assert_eq!(
            (game.world.stats().claims, game.world.stats().tickets),
            (0, 0)
        );
    }
}

#[test]
fn the_dead_do_nothing_in_any_presence_and_are_no_target_until_they_are_revived() {
    let (mut game, guard, player) = fight();
    let far = game.create("villager", 400.0);
    game.play(20.0);
    [player, far]
        .into_iter()
        .for_each(|object| game.set(object, "health", 0.0));
    let place = game.object(far).position;
    game.play(40.0);
    assert_eq!(
        (
            game.get(guard, "target.known"),
            game.object(far).position,
            game.doing(far)
        ),
        (0.0, place, "")
    );
    game.world.remove(guard).unwrap();
    game.set(far, "health", 1.0);
    game.play(40.0);
    assert_ne!(game.object(far).position, place);
}

#[test]
fn a_group_shares_its_facts_and_keeps_them_when_its_leader_goes() {
    let mut game =
        Game::new("[facts]\nalarm = { default = false, of = 'group' }\nown = 0\n[types.statue]");
    let [a, b, c, stranger] = [0.0, 5.0, 600.0, 10.0].map(|x| game.create("statue", x));
    game.world.set_group(b, a).unwrap();
    game.world.set_group(c, b).unwrap();
    game.set(c, "alarm", 1.0);
    game.set(c, "own", 7.0);
    assert_eq!(
        [a, b, c, stranger].map(|npc| game.get(npc, "alarm") + game.get(npc, "own")),
        [1.0, 1.0, 8.0, 0.0]
    );
    game.world.remove(a).unwrap();
    assert_eq!((game.object(c).leader, game.get(c, "alarm")), (b, 1.0));

    let mut patched = Game::new(
        "[facts]\naardvark = 1\nalarm = { default = false, of = 'group' }\nown = 0\n[types.statue]",
    );
    assert!(!patched.world.load(&game.world.save(&[])).unwrap().exact);
    patched.set(b, "alarm", 0.0);
    assert_eq!(patched.get(c, "alarm"), 0.0);
    game.world.set_group(c, ObjectId::NULL).unwrap();
    game.set(b, "alarm", 0.0);
    assert_eq!(game.get(c, "alarm"), 1.0);
}

#[test]
fn remembered_facts_fade_and_motives_drift_in_any_presence_and_through_a_patch() {
    let text = "[facts]\nwanted = { default = false, fades = '10 s' }\nheat = { default = 2, fades = '10 s', of = 'world' }\n\
        [motives]\nthirst.rises = '100 s'\nfear.decays = '20 s'\n[types.statue]\nfacts.fear = 50\n";
    let mut game = Game::new(text);
    let npc = game.create("statue", 700.0);
    let values =
        |game: &Game| ["wanted", "heat", "thirst", "fear"].map(|fact| game.get(npc, fact).round());
    game.set(npc, "wanted", 1.0);
    game.set(npc, "heat", 12.0);
    game.play(6.0);
    assert_eq!(values(&game), [1.0, 6.0, 6.0, 20.0]);
    let save = game.world.save(&[]);
    game = Game::new(&format!("{text}[types.aardvark]"));
    game.world.load(&save).unwrap();
    game.play(5.0);
    assert_eq!(values(&game), [0.0, 2.0, 11.0, 0.0]);
    assert!(game.world.set_fact(npc, game.name("fear"), 101.0).is_err());
}

#[test]
fn a_stimulus_reaches_those_in_its_radius_or_its_target_and_wakes_them() {
    let mut game = Game::new(
        "[stimuli.bang]\nradius = 10\nmemory = '1 s'\nparameters = { force = 1, fiery = false }\nset.scares = '+1'\n[facts.scares]\nmax = 2\n\
        [types.hearer]\nthink_frames = 200\ntree.select = [{ if = 'bang.force > 3', task = 'look_at', subject = 'bang', time = '9 s' }, { task = 'routine' }]",
    );
    let [near, source, far, unreal] = [5.0, 2.0, 30.0, 600.0].map(|x| game.create("hearer", x));
    game.play(0.5);
    let mut bang = Stimulus::new(game.name("bang"), [0.0, 0.0, 4.0]);
    bang.source = source;
    bang.parameters = Some([1.0, 5.0, 0.0, 0.0]);
    let mut aimed = bang;
    let mut bad = bang;
    aimed.target = unreal;
    bad.parameters = Some([2.0; 4]);
    game.stimuli = vec![
        bang,
        bang,
        bang,
        aimed,
        bad,
        Stimulus::new(game.name("scares"), [0.0; 3]),
    ];
    game.play(STEP);
    assert_eq!(
        [near, source, far, unreal].map(|npc| game.get(npc, "scares")),
        [2.0, 0.0, 0.0, 1.0]
    );
    assert_eq!(
        (
            game.doing(near),
            game.intent(near).unwrap().look,
            game.get(near, "bang.fiery")
        ),
        ("look_at", bang.position, 1.0)
    );
    let faults: Vec<_> = game
        .world
        .output()
        .bad_rows
        .iter()
        .map(|row| (row.index, row.fault))
        .collect();
    assert_eq!(faults, [(4, Fault::OutOfRange), (5, Fault::NoStimulus)]);
    game.play(1.1);
    assert_eq!(game.get(near, "bang.sensed"), 0.0);

    let place = |name| game.content.stimulus_parameter(bang.name, game.name(name));
    assert_eq!(
        ["fiery", "force", "scares"].map(place),
        [Some(0), Some(1), None]
    );
    bang.parameters = Some([1.0, f32::NAN, 0.0, 0.0]);
    game.stimuli = vec![bang];
    game.play(STEP);
    assert_eq!(
        ["bang.fiery", "bang.force"].map(|fact| game.get(near, fact)),
        [1.0, 1.0]
    );
}

#[test]
fn npcs_think_less_often_when_far_or_unseen_and_are_spread_over_frames() {
    // Each looks once whenever it thinks, at one hostile that it cannot see.
    let thoughts = |x: f32, unseen: f32| {
        let mut game = Game::new(
            "[types.looker]\nradius = 0\nfaction = 'garrison'\nsight = { range = 1, close = 0 }",
        );
        game.create("player", x + 3.0);
        for _ in 0..64 {
            let npc = game.create("looker", x);
            game.set(npc, "unseen", unseen);
        }
        game.play(1.0);
        let frame = |_| {
            let before = game.world.stats().cone_tests;
            game.play(STEP);
            game.world.stats().cone_tests - before
        };
        (0..32)
            .map(frame)
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(
        [
            thoughts(20.0, 0.0),
            thoughts(60.0, 0.0),
            thoughts(20.0, 1.0),
            thoughts(60.0, 1.0)
        ],
        [16, 8, 8, 4].map(|count| [count].into())
    );
}

#[test]
fn a_type_inherits_and_overrides_and_gives_its_tree_arguments() {
    let mut game = Game::new(
        "[actions]\nwave.parameters.times = 1\nbow = {}\n[facts.mood]\nvalues = ['calm', 'glad']\n[items]\nhat = {}\ncane = {}\n\
        [trees.greet]\nparameters = { times = 2, when = 'calm', otherwise = { task = 'routine' } }\n\
        select = [{ if = 'mood == $when', task = 'wave', times = '$times' }, '$otherwise']\n\
        [types.a]\nextends = 'z'\nwith.when = 'glad'\nneeds = ['...', 'sleep']\ninventory.cane = 2\n\
        [types.z]\ntree = 'greet'\nwith = { times = 5, otherwise.task = 'bow' }\nneeds = ['eat']\nhealth = 7\ninventory.hat = 1",
    );
    let child = game.create("a", 0.0);
    let base = game.create("z", 5.0);
    game.play(0.2);
    assert_eq!((game.doing(child), game.doing(base)), ("bow", "wave"));
    game.set(child, "mood", 1.0);
    game.play(STEP);
    assert_eq!(
        (
            game.doing(child),
            game.commands.last().unwrap().parameters[0].number
        ),
        ("wave", 5.0)
    );
    assert_eq!(
        ["health", "inventory.hat", "inventory.cane"].map(|fact| game.get(child, fact)),
        [7.0, 1.0, 2.0]
    );
    let text = game.world.explain(child).unwrap();
    assert!(
        text.contains("need eat") && text.contains("need sleep"),
        "{text}"
    );
}

#[test]
fn each_fault_is_reported_once_where_it_is_written_with_the_nearest_name() {
    let lines = [
        ("types.a = { extends = 'b' }", "a cycle: a > b > a"),
        ("types.b = { extends = 'a' }", ""),
        ("types.c = { extends = 'gaurd' }", "did you mean `guard`"),
        ("types.d = { helth = 3 }", "did you mean `health`"),
        ("types.e = { extends = 'd' }", ""),
        (
            "types.f = { tree = 'guard', with.pace = 1 }",
            "unknown parameter `pace`",
        ),
        ("types.g.actions = ['shoot']", "no `effects`"),
        ("trees.p = { repeat.tree = 'q' }", "a cycle: p > q > p"),
        ("trees.q = { tree = 'p' }", ""),
        (
            "trees.r = { task = 'wait', time = '$pause' }",
            "unknown parameter `pause`",
        ),
        ("trees.s = { tree = 'r' }", ""),
        (
            "trees.t = { start = 'x', states.x = { task = 'routine', go = [{ to = 'y', on = 'done' }] } }",
            "unknown state `y`",
        ),
        (
            "trees.u = { task = 'set', facts.in_cover = true }",
            "cannot be written",
        ),
        ("trees.v.plan = 'winn'", "did you mean `win`"),
        (
            "options.o = { score = 1, do.choose = 'all' }",
            "cannot `choose` again",
        ),
        (
            "options.p = { score_by.health = [[5, 1], [2, 3]], do.task = 'routine' }",
            "first numbers rise",
        ),
        (
            "options.q = { score = 1, coldown = '1 s', do.task = 'routine' }",
            "did you mean `cooldown`",
        ),
        ("goals.win.wants.health = 3", "cannot reason about a number"),
        (
            "actions.x = { efects.in_cover = true }",
            "did you mean `effects`",
        ),
        (
            "actions.y = { at = 'tabel', effects.in_cover = true }",
            "did you mean `table`",
        ),
        ("actions.wait = {}", ""),
        ("statics.table = {}", ""),
        ("facts.not = false", "built in"),
        ("motives.m = { rises = '1 s', decays = '1 s' }", "either"),
        ("stimuli.s.set.helth = 1", "did you mean `health`"),
        ("typs.x = {}", "did you mean `types`"),
    ];
    let Err(Error::Problems(problems)) = content(&lines.map(|line| line.0).join("\n")) else {
        panic!("it loaded")
    };
    for (line, (text, cause)) in (1..).zip(lines) {
        let found: Vec<_> = problems
            .list()
            .iter()
            .filter(|problem| problem.line() == line)
            .collect();
        assert!(
            found.len() == usize::from(!cause.is_empty())
                && found.iter().all(|one| one.cause().contains(cause)),
            "{text}: {found:?}"
        );
    }
    let error = content("types.d = { helth = 3, sight.rang = 2, raduis = 1 }")
        .err()
        .unwrap()
        .to_string();
    assert_eq!(error.matches("did you mean").count(), 3, "{error}");
}

#[test]
fn subtrees_that_multiply_are_refused() {
    let tree = |n: usize| {
        format!(
            "trees.t{n:02}.sequence = [{{ tree = 't{0:02}' }}, {{ tree = 't{0:02}' }}]\n",
            n + 1
        )
    };
    let error = content(&((0..40).map(tree).collect::<String>() + "trees.t40.task = 'routine'"))
        .err()
        .unwrap();
    assert!(error.to_string().contains("nodes in all"), "{error}");
}
