//! A tree of 50 nodes for 1,000 agents: a selector over 7 guarded selectors, each over 6 guarded tasks.

use bonsai_bt::{ActionArgs, BT, Behavior, Event, UpdateArgs};
use populace_core::lanes::Simd;
use populace_core::{
    Cause, FactId, FactType, Name, Names, Problems, Random, Reader, Rows, Source, Spanned, Value,
};
use populace_planner::tree::{
    Brain, Call, Forest, Order, Region, Report, Status, Subtrees, TaskKeys, TreeId, Truths,
    Vocabulary,
};

use crate::race::{Runner, Times, race};

const AGENTS: usize = 1000;
const FACTS: usize = 16;
const BRANCHES: usize = 7;
const TASKS: usize = 6;
/// The ticks after which the facts repeat.
const TICKS: usize = 32;

/// A fact, and the number that it must be above. The last child of each selector can always run.
type Guard = (u8, f32);

fn branch_guard(branch: usize) -> Guard {
    (
        branch as u8,
        if branch + 1 == BRANCHES { -1.0 } else { 0.8 },
    )
}

fn task_guard(branch: usize, task: usize) -> Guard {
    (
        (BRANCHES + (2 * branch + task) % (FACTS - BRANCHES)) as u8,
        if task + 1 == TASKS { -1.0 } else { 0.75 },
    )
}

/// Numbers tasks as they come.
#[derive(Default)]
struct Counter(Names, u32);

impl Vocabulary for Counter {
    fn names(&mut self) -> &mut Names {
        &mut self.0
    }

    fn tasks(&self) -> u32 {
        self.1
    }

    fn task(
        &mut self,
        _: &mut Reader<'_>,
        _: &Spanned<String>,
        _: TaskKeys<'_, '_>,
        _: Region,
    ) -> Option<u32> {
        self.1 += 1;
        Some(self.1 - 1)
    }

    fn options(&mut self, _: &mut Reader<'_>, _: &Value<'_>) -> Option<u32> {
        None
    }

    fn goals(&mut self, _: &mut Reader<'_>, _: &Value<'_>) -> Option<u32> {
        None
    }
}

/// The task that an agent runs, and how many it has been told the end of. The peer has no such hook.
#[derive(Clone, Copy, Default)]
struct Agent {
    task: u32,
    ended: u32,
}

impl Brain for Agent {
    fn start(&mut self, task: u32) -> Option<usize> {
        self.task = task;
        Some(0)
    }

    fn status(&self, _: usize) -> Status {
        std::hint::black_box(Status::RUNNING)
    }

    fn end(&mut self, _: usize, _: Status, cause: Cause) {
        self.ended += 1;
        std::hint::black_box(cause);
    }

    fn enter_state(&mut self, _: Name) {}

    fn lot(&mut self) -> f32 {
        unreachable!("the tree draws no lots")
    }

    fn is_ready(&mut self, _: Call) -> bool {
        unreachable!("the tree has no calls")
    }

    fn direct(&mut self, _: Call, _: Report) -> Order {
        unreachable!("the tree has no calls")
    }

    fn leave(&mut self, _: Call, _: Cause) {}

    fn value(&self, _: FactId) -> f32 {
        unreachable!("the tree has no calls")
    }
}

struct Ours {
    forest: Forest,
    tree: TreeId,
    /// For each tick.
    truths: Vec<Truths>,
    cursors: Rows<u64>,
    agents: Vec<Agent>,
}

impl Ours {
    fn new(facts: &[Vec<[f32; FACTS]>]) -> Self {
        let list = |count, node: &dyn Fn(usize) -> String| {
            (0..count).map(node).collect::<Vec<_>>().join(", ")
        };
        let guard = |(fact, above): Guard| {
            if above < 0.0 {
                String::new()
            } else {
                format!("if = 'f{fact} > {above}', ")
            }
        };
        let tasks = |branch| {
            list(TASKS, &|task| {
                format!("{{ {}task = 't' }}", guard(task_guard(branch, task)))
            })
        };
        let branches = list(BRANCHES, &|branch| {
            format!(
                "{{ {}select = [{}] }}",
                guard(branch_guard(branch)),
                tasks(branch)
            )
        });
        let source = &Source::new("the tree", format!("select = [{branches}]"));
        let mut forest = Forest::default();
        let reader = &mut Reader {
            source,
            problems: &mut Problems::default(),
        };
        let names: Vec<_> = (0..FACTS)
            .map(|fact| (format!("f{fact}"), FactType::Number))
            .collect();
        let tree = reader.parse().and_then(|root| {
            forest.add(
                reader,
                Region::Type,
                &root,
                &names,
                &Subtrees::default(),
                &mut Counter::default(),
            )
        });
        forest.finish();
        let truths = |rows: &Vec<[f32; FACTS]>| {
            let mut truths = Truths::new(&forest, AGENTS);
            for (column, fact) in truths.facts.columns().iter_mut().zip(forest.facts()) {
                column
                    .iter_mut()
                    .zip(rows)
                    .for_each(|(value, row)| *value = row[fact.0]);
            }
            truths
        };
        let truths = facts.iter().map(truths).collect();
        let cursors = Rows::new(AGENTS, forest.cursor_length());
        Self {
            forest,
            tree: tree.expect("the tree has no problems"),
            truths,
            cursors,
            agents: vec![Agent::default(); AGENTS],
        }
    }

    /// As the phases Facts and Decide do, once the facts are gathered.
    fn tick(&mut self, simd: Simd, tick: usize) {
        let truths = &mut self.truths[tick];
        truths.update(simd, &self.forest, AGENTS);
        for (row, agent) in self.agents.iter_mut().enumerate() {
            if truths.stir(&self.forest, &self.cursors[row], row) {
                self.forest
                    .tick(self.tree, &mut self.cursors[row], truths, row, 0, agent);
            }
        }
    }
}

/// A leaf of the peer's: it fails unless its guards hold, and then runs its task, or succeeds if it has none.
#[derive(Clone, Copy)]
struct Leaf([Guard; 2], Option<u8>);

/// The peer's agents, each with the task that it runs as its blackboard.
struct Peer(Vec<BT<Leaf, u32>>);

impl Peer {
    /// It copies each child that it visits, so one selector over all tasks, which `is_flat`, saves it allocating.
    fn new(is_flat: bool) -> Self {
        let tasks = |branch: usize| {
            let outer = if is_flat {
                branch_guard(branch)
            } else {
                (0, -1.0)
            };
            (0..TASKS).map(move |task| {
                Behavior::Action(Leaf(
                    [outer, task_guard(branch, task)],
                    Some((branch * TASKS + task) as u8),
                ))
            })
        };
        let nested = |branch| {
            let guard = Behavior::Action(Leaf([branch_guard(branch), (0, -1.0)], None));
            Behavior::Sequence(vec![
                guard,
                Behavior::Select(tasks(branch).collect()).memory(false),
            ])
            .memory(false)
        };
        let children = if is_flat {
            (0..BRANCHES).flat_map(tasks).collect()
        } else {
            (0..BRANCHES).map(nested).collect()
        };
        Self(vec![
            BT::new(Behavior::Select(children).memory(false), 0);
            AGENTS
        ])
    }

    fn tick(&mut self, facts: &[[f32; FACTS]]) {
        let event: Event = UpdateArgs { dt: 0.0 }.into();
        for (agent, facts) in self.0.iter_mut().zip(facts) {
            agent.tick(
                &event,
                &mut |ActionArgs {
                          action: &Leaf(guards, task),
                          dt,
                          ..
                      }: ActionArgs<'_, Event, Leaf>,
                      running: &mut u32| {
                    match task {
                        _ if !guards
                            .iter()
                            .all(|&(fact, above)| facts[usize::from(fact)] > above) =>
                        {
                            (bonsai_bt::Failure, dt)
                        }
                        None => (bonsai_bt::Success, dt),
                        Some(task) => {
                            *running = task.into();
                            bonsai_bt::RUNNING
                        }
                    }
                },
            );
        }
    }
}

/// Times one tick of one agent, when one agent in `every` has all of its facts drawn again before each tick. The peer's
/// time is that of the faster of its two trees.
pub fn race_bonsai(simd: Simd, every: usize, rounds: usize) -> Result<Times, String> {
    let draw = |agent: usize, tick: usize| {
        let mut random = Random::new(agent as u64, ((tick + agent) % TICKS / every) as u64);
        std::array::from_fn(|_| random.between(0.0, 1.0))
    };
    let facts: Vec<Vec<_>> = (0..TICKS)
        .map(|tick| (0..AGENTS).map(|agent| draw(agent, tick)).collect())
        .collect();
    let mut ours = Ours::new(&facts);
    let mut all = Vec::new();
    for mut peer in [false, true].map(Peer::new) {
        for (tick, facts) in facts.iter().enumerate() {
            ours.tick(simd, tick);
            peer.tick(facts);
            if let Some(agent) = ours
                .agents
                .iter()
                .zip(&peer.0)
                .position(|(ours, peer)| ours.task != *peer.blackboard())
            {
                return Err(format!(
                    "agent {agent} runs another task than the peer's in tick {tick}"
                ));
            }
        }
        let ours = Runner(
            |_| (0..TICKS).for_each(|tick| ours.tick(simd, tick)),
            TICKS * AGENTS,
        );
        all.push(race(
            rounds,
            ours,
            Runner(
                |_| facts.iter().for_each(|facts| peer.tick(facts)),
                TICKS * AGENTS,
            ),
        ));
    }
    eprintln!(
        "  the peer takes {:.0} ns with the same tree, and {:.0} ns with a flat one",
        all[0].peer, all[1].peer
    );
    Ok(if all[0].peer < all[1].peer {
        all[0]
    } else {
        all[1]
    })
}
