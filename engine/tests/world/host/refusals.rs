//! Bad input.

use populace::*;

use crate::game::*;

#[test]
fn bad_rows_are_skipped_and_listed_and_the_frame_goes_on() {
    use Fault::*;
    use InputArray::*;

    let (mut game, guard, _) = fight();
    let far = game.create("villager", 900.0);
    let poses = [
        (guard, f32::NAN),
        (ObjectId::from(99), 0.0),
        (far, 0.0),
        (guard, 1e9),
        (guard, 15.5),
    ];
    let poses = poses.map(|(object, x)| Pose::new(object, [x, 0.0, 0.0], [0.0; 3]));
    let outcomes = [Outcome::new(CommandId::from(7), OutcomeKind::Done)];
    let facts =
        [game.name("in_cover"), Name::from(9999)].map(|fact| FactValue::new(guard, fact, 1.0));
    let mut input = Input::new(STEP);
    input.outcomes = &outcomes;
    input.facts = &facts;
    let viewers = [[0.0; 3], [f32::INFINITY; 3]].map(Viewer::new);
    input.poses = &poses;
    input.viewers = &viewers;
    let bad: Vec<_> = game
        .world
        .step(&input)
        .unwrap()
        .bad_rows
        .iter()
        .map(|row| (row.array, row.index, row.fault))
        .collect();
    assert_eq!(
        bad,
        [
            (Viewers, 1, NotFinite),
            (Outcomes, 0, NotOpen),
            (Poses, 0, NotFinite),
            (Poses, 1, NoObject),
            (Poses, 2, NotReal),
            (Poses, 3, TooFar),
            (Facts, 0, ReadOnly),
            (Facts, 1, NoFact)
        ]
    );
    assert_eq!(game.world.object(guard).unwrap().position, [15.5, 0.0, 0.0]);
}

#[test]
fn a_call_that_is_refused_names_the_cause_and_changes_nothing() {
    let mut settings = Settings::lockstep();
    settings.objects = 1;
    let mut game = Game::with(street(), "", &settings);
    game.create("villager", 0.0);
    let hash = game.world.hash();
    let errors = [
        (
            game.world.step(&Input::new(f32::NAN)).err(),
            "Input::seconds",
        ),
        (
            game.world
                .create(&NewObject::new("vilager", [0.0; 3]))
                .err(),
            "did you mean `villager`",
        ),
        (
            game.world
                .create(&NewObject::new("guard", [0.0, 2e4, 0.0]))
                .err(),
            "16,384 m",
        ),
        (
            game.world.create(&NewObject::new("guard", [0.0; 3])).err(),
            "raise `Settings::objects`",
        ),
    ];
    for (error, cause) in errors {
        assert!(error.unwrap().to_string().contains(cause), "{cause}");
    }
    assert_eq!(game.world.hash(), hash);
}

#[test]
fn a_faulty_level_is_refused_with_the_part_at_fault() {
    let refusal = |change: fn(&mut LevelBuilder)| {
        let mut level = street();
        change(&mut level);
        level
            .build(&Host::default(), |_| {})
            .err()
            .unwrap()
            .to_string()
    };
    assert!(refusal(|level| level.add_link(3, 999)).contains("to node 999"));
    assert!(refusal(|level| _ = level.add_node([f32::NAN; 3])).starts_with("node 201"));
    assert!(
        refusal(|level| _ = level.add_static(NewStatic::new("inn")))
            .contains("`inn`: another has the same key")
    );
    assert!(refusal(|level| level.add_cover([0.0; 3], [0.0, 1.0, 0.0])).starts_with("cover 1"));
}

#[test]
fn every_problem_in_content_is_reported_with_its_line() {
    let text = "[types.a]\nneeds = ['eet']\n[types.b]\nwalk_speed = -1\n[needs.c]\nlabel = 'x'\nevery = 5\nlasts = '1 s'\n\
                [trees.d]\ntask = 'shot'\n[presence]\nreal_kap = 3";
    let Err(Error::Problems(problems)) = content(text) else {
        panic!("it loaded")
    };
    let mut places: Vec<_> = problems
        .list()
        .iter()
        .map(|problem| (problem.file(), problem.line()))
        .collect();
    places.sort_unstable();
    assert_eq!(
        places,
        [2, 4, 7, 10, 12].map(|line| ("extra.toml", line)),
        "{problems}"
    );
}

#[test]
fn events_that_do_not_fit_are_counted() {
    let mut settings = Settings::lockstep();
    settings.events = 4;
    let mut game = Game::with(street(), "[types.statue]", &settings);
    (0..10).for_each(|_| _ = game.create("statue", 150.0));
    game.play(STEP);
    assert_eq!(
        (game.events.len(), game.world.stats().events_dropped),
        (4, 6)
    );
}
