//! Plans against a plain search forward, on random domains.

mod case;

use populace_core::{Random, Source};
use populace_planner::goap::{Problem, Progress, Search};

use case::{Case, begin};

#[test]
fn every_plan_is_valid_and_cheapest_however_the_search_is_cut_up() {
    let random = &mut Random::new(1, 0);
    let search = &mut Search::new(100_000);
    let mut counts = [0; 2];
    for round in 0..3000 {
        let steps = Case::new(random).check(search, [1, 14, 61, 64][round % 4], 1 + round % 7);
        counts[0] += usize::from(steps > Some(2));
        counts[1] += usize::from(steps.is_none());
    }
    assert!(counts[0] > 300 && counts[1] > 300, "{counts:?}");
}

const ARROWS: &str = "facts = { arrows = { max = 9 }, hits = { max = 5 } }\ngoal = { hits = '>= 3', arrows = '> 1' }\n\
    actions.fetch = { cost = 2.5, requires.arrows = '<= 1', effects.arrows = '+2' }\n\
    actions.shoot.effects = { arrows = '-1', hits = '+1' }\n";

#[test]
fn no_plan_is_not_the_same_as_no_time_or_no_room() {
    let end = |text: &str, capacity, budget| {
        let search = &mut Search::new(capacity);
        let problem = begin(search, text);
        search.run(&problem.domain, budget)
    };
    assert_eq!(
        [end(ARROWS, 99, 99), end(ARROWS, 99, 2), end(ARROWS, 3, 99)],
        [
            Progress::Found(10_500),
            Progress::Unfinished,
            Progress::Full
        ]
    );
    assert_eq!(end(&ARROWS.replace("> 1", "> 3"), 99, 99), Progress::NoPlan);
}

#[test]
fn all_faults_are_reported_at_once_each_with_its_line() {
    let text = ARROWS
        .replace("hits = '>= 3'", "hit = 3")
        .replace("2.5", "-1")
        .replace("'+1'", "'1'")
        .replace("requires", "require");
    let problems = Problem::parse(&Source::new("plan.toml", text))
        .err()
        .unwrap();
    let expected = [
        (2, "did you mean `hits`"),
        (3, "did you mean `requires`"),
        (3, "a cost from 0"),
        (4, "a step from"),
    ];
    assert!(
        problems.list().len() == 4
            && problems
                .list()
                .iter()
                .zip(expected)
                .all(|(found, (line, cause))| found.line() == line && found.cause().contains(cause)),
        "{problems}"
    );
}
