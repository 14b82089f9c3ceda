//! Random domains, and a plain search forward. A fuzz target shares this.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use populace_core::{Random, Source};
use populace_planner::goap::{Problem, Progress, Search, UNIT};

/// For some facts, the values that will do.
type Needs = Vec<(usize, Vec<i32>)>;

struct Action {
    cost: u64,
    needs: Vec<Needs>,
    /// A fact, whether the number is added, and the number.
    effects: Vec<(usize, bool, i32)>,
}

/// Fact `n` is a flag, a choice or a count, as `n % 3` says.
pub struct Case {
    sizes: Vec<i32>,
    start: Vec<i32>,
    goals: Vec<Needs>,
    actions: Vec<Action>,
}

fn meets(state: &[i32], sets: &[Needs]) -> bool {
    sets.iter().any(|needs| {
        needs
            .iter()
            .all(|(fact, values)| values.contains(&state[*fact]))
    })
}

impl Case {
    pub fn new(random: &mut Random) -> Self {
        let sizes: Vec<_> = (0..3 + random.below(4))
            .map(|fact| {
                if fact % 3 == 0 {
                    2
                } else {
                    2 + random.below(4) as i32
                }
            })
            .collect();
        let value = |random: &mut Random, fact: usize| random.below(sizes[fact] as usize) as i32;
        let some = |random: &mut Random, chance| {
            (0..sizes.len())
                .filter(|_| random.chance(chance))
                .collect::<Vec<_>>()
        };
        let sets = |random: &mut Random, chance| {
            let needs = |_| {
                some(random, chance)
                    .into_iter()
                    .map(|fact| {
                        (
                            fact,
                            (0..=random.below(2)).map(|_| value(random, fact)).collect(),
                        )
                    })
                    .collect()
            };
            (0..1 + sizes.len() % 2).map(needs).collect::<Vec<Needs>>()
        };
        let start = (0..sizes.len()).map(|fact| value(random, fact)).collect();
        let goals = sets(random, 0.7);
        let action = |_| {
            let cost = random.below(9) as u64;
            let needs = sets(random, 0.35);
            let facts = some(random, 0.35);
            let effect = |fact| match fact % 3 == 2 && random.chance(0.7) {
                true => (
                    fact,
                    true,
                    value(random, fact).max(1) * if random.chance(0.5) { 1 } else { -1 },
                ),
                false => (fact, false, value(random, fact)),
            };
            Action {
                cost,
                needs,
                effects: facts.into_iter().map(effect).collect(),
            }
        };
        Self {
            actions: (0..14).map(action).collect(),
            start,
            goals,
            sizes,
        }
    }

    /// With facts of `filler` values between its own, which spread those over several words.
    fn text(&self, filler: usize) -> String {
        let value = |fact: usize, value: i32| {
            [
                (value == 1).to_string(),
                format!("'v{value}'"),
                value.to_string(),
            ][fact % 3]
                .clone()
        };
        let list = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join(", ");
        let need = |(fact, values): &(usize, Vec<i32>)| {
            format!(
                "f{fact} = [{}]",
                list(&mut values.iter().map(|&one| value(*fact, one)))
            )
        };
        let sets = |sets: &[Needs]| {
            list(
                &mut sets
                    .iter()
                    .map(|needs| format!("{{ {} }}", list(&mut needs.iter().map(need)))),
            )
        };
        let mut text = format!("goal = [{}]\n[facts]\n", sets(&self.goals));
        for (fact, (&size, &start)) in self.sizes.iter().zip(&self.start).enumerate() {
            let start = value(fact, start);
            let names = list(&mut (0..size).map(|one| value(1, one)));
            let kinds = [
                start.clone(),
                format!("{{ values = [{names}], start = {start} }}"),
                format!("{{ max = {}, start = {start} }}", size - 1),
            ];
            text += &format!(
                "f{fact} = {}\nx{fact}.values = [{}]\n",
                kinds[fact % 3],
                list(&mut (0..filler).map(|one| value(1, one as i32)))
            );
        }
        for (
            number,
            Action {
                cost,
                needs,
                effects,
            },
        ) in self.actions.iter().enumerate()
        {
            let effect = |&(fact, adds, by): &(usize, bool, i32)| {
                format!(
                    "f{fact} = {}",
                    if adds {
                        format!("'{by:+}'")
                    } else {
                        value(fact, by)
                    }
                )
            };
            text += &format!(
                "[actions.a{number}]\ncost = {cost}\nrequires = [{}]\neffects = {{ {} }}\n",
                sets(needs),
                list(&mut effects.iter().map(effect))
            );
        }
        text
    }

    fn after(&self, state: &[i32], action: &Action) -> Option<Vec<i32>> {
        let mut next = meets(state, &action.needs).then(|| state.to_vec())?;
        for &(fact, adds, by) in &action.effects {
            next[fact] = Some(if adds { state[fact] + by } else { by })
                .filter(|&value| value >= 0)?
                .min(self.sizes[fact] - 1);
        }
        Some(next)
    }

    /// Checks a search that is run a `slice` at a time. Returns the length of the plan, if there is one.
    pub fn check(&self, search: &mut Search, filler: usize, slice: usize) -> Option<usize> {
        let text = self.text(filler);
        let expected = self.dijkstra();
        let problem = begin(search, &text);
        let end = std::iter::repeat_with(|| search.run(&problem.domain, slice))
            .find(|&end| end != Progress::Unfinished);
        assert_eq!(
            end,
            Some(expected.map_or(Progress::NoPlan, |cost| Progress::Found(cost * UNIT))),
            "{text}"
        );
        let steps: Vec<_> = search
            .steps()
            .map(|action| &self.actions[problem.names[action][1..].parse::<usize>().unwrap()])
            .collect();
        let state = steps
            .iter()
            .try_fold(self.start.clone(), |state, action| {
                self.after(&state, action)
            })
            .unwrap();
        assert_eq!(
            meets(&state, &self.goals).then(|| steps.iter().map(|action| action.cost).sum()),
            expected,
            "{text}"
        );
        expected.map(|_| steps.len())
    }

    fn dijkstra(&self) -> Option<u64> {
        let mut open = BinaryHeap::from([Reverse((0, self.start.clone()))]);
        let mut closed = BTreeSet::new();
        loop {
            let Reverse((cost, state)) = open.pop()?;
            if meets(&state, &self.goals) {
                return Some(cost);
            } else if closed.insert(state.clone()) {
                open.extend(self.actions.iter().filter_map(|action| {
                    Some(Reverse((cost + action.cost, self.after(&state, action)?)))
                }));
            }
        }
    }
}

pub fn begin(search: &mut Search, text: &str) -> Problem {
    let problem = Problem::parse(&Source::new("plan.toml", text))
        .unwrap_or_else(|problems| panic!("{problems}"));
    search.begin(
        &problem.domain,
        &problem.costs,
        &problem.start,
        &problem.goals,
    );
    problem
}
