//! Behaviour trees, all in one flat array that every NPC shares.
//!
//! An NPC's whole place in them is its cursor: a few words, in which a running node has the slot of its depth. It runs
//! its type's tree, and from there at most one option and one step of a plan, each in a region of its own.
//!
//! All conditions share one list of tests, so an NPC's situation is a few words of bits. Each leaf knows which of those
//! could interrupt it, and an NPC is not ticked until one has flipped.

mod abort;
mod dead;
mod enter;
mod inspect;
mod keys;
mod layout;
mod load;
mod opens;
mod parallel;
mod resume;
mod states;
mod subtree;
mod tick;
mod truths;
mod walk;

use std::ops::Range;

pub use dead::{DeadBranch, dead_branches};
pub use inspect::{Line, Running};
pub use keys::NodeKeys;
pub use load::{TaskKeys, Vocabulary};
use populace_core::{Cause, FactId, Name, Test, Time, code};
use schemars::JsonSchema;
pub use subtree::Subtrees;
pub use truths::Truths;
use wide::i32x8;

/// The most tasks that one NPC runs at once.
pub const CHANNELS: usize = 8;

/// A cursor's words: a bit for each of the flags below, with the running option's and step's trees above those, and the
/// time of the last tick. Then come two for each word of tests, the slots, and the ends of cooldowns.
const HEAD: usize = 0;
const LAST_TICK: usize = 1;
const TESTS: usize = 2;
/// Its tree has a running task.
const IS_RUNNING: u64 = 1;
/// Only a test or a task can change what it does.
const IS_QUIET: u64 = 2;
/// It knows how its tests stood at the last tick.
const HAS_TESTS: u64 = 4;

code! {
    /// What a task tells its tree, and a node its parent.
    pub struct Status {
        /// It is still at work.
        RUNNING = 0,
        /// It has done what it set out to. A task with a `then` keeps this status while that runs, or fails later.
        DONE = 1,
        /// It cannot go on.
        FAILED = 2,
    }
}

/// The number of a tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TreeId(pub u32);

/// Who runs a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// A type.
    Type,
    /// A `choose` node.
    Option,
    /// A `plan` node.
    Step,
}

/// A node that has its [`Brain`] say which other tree runs. The number is the one that it was given at load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    /// It runs options.
    Choose(u32),
    /// It runs steps.
    Plan(u32),
}

/// How a [`Call`] stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    /// It has just been entered.
    Begins,
    /// It runs no tree.
    Idle,
    /// Its tree has this status.
    Is(Status),
}

/// What a [`Call`] does next. With all but the first, the tree that it runs is stopped for the cause that is given.
#[derive(Clone, Copy, Debug)]
pub enum Order {
    /// As before.
    Stay,
    /// It runs nothing until the next tick.
    Pause(Cause),
    /// It runs this tree.
    Run(TreeId, Cause),
    /// It ends with this status.
    End(Status, Cause),
}

/// The NPC that a tree decides for. Each task that starts ends exactly once, inner ones first.
pub trait Brain {
    /// Starts the task with this number, and gives its channel, unless none is free.
    fn start(&mut self, task: u32) -> Option<usize>;
    /// How the task on `channel` stands.
    fn status(&self, channel: usize) -> Status;
    /// Ends that task. `RUNNING` means that it is cut short, for `cause`.
    fn end(&mut self, channel: usize, status: Status, cause: Cause);
    /// Hears that a state has been entered.
    fn enter_state(&mut self, name: Name);
    /// A random number from 0 up to 1.
    fn lot(&mut self) -> f32;
    /// Whether `call`, which is not running, has something to run.
    fn is_ready(&mut self, call: Call) -> bool;
    /// Says what `call` does next.
    fn direct(&mut self, call: Call, report: Report) -> Order;
    /// Hears that `call` is cut short, after its tree was.
    fn leave(&mut self, call: Call, cause: Cause);
    /// The value of a fact now. It is asked when an order starts a tree, which may be against another target.
    fn value(&self, fact: FactId) -> f32;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// Runs the first child that does not fail. An earlier one that becomes able to start interrupts it.
    Select,
    /// Runs each child in turn, until one fails.
    Sequence,
    /// Runs all children at once.
    Parallel(Until),
    /// Runs one child of those that can start, drawn by weight.
    Random,
    /// Runs one child at a time, from this one on, as their transitions say.
    States(u32),
    /// Runs its child this often, or for ever if that is zero, until it fails.
    Repeat(u32),
    /// Runs its child again when it fails, up to this often.
    Retry(u32),
    /// Fails if its child runs for this long.
    Timeout(Time),
    /// Cannot start for this long after its child has ended. Its slot outlasts it.
    Cooldown(Time),
    /// Runs its only child. It is there for its condition or its name.
    Pass,
    /// Runs the task with this number. If it has a child, the task goes on while the child runs.
    Task(u32),
    Call(Call),
}

/// Which children end a `parallel`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Until {
    All,
    Any,
    First,
}

/// Some tests in one word, and how they must be.
#[derive(Clone, Copy, Debug, Default)]
struct Term {
    word: u16,
    /// How many more its alternative has after it, and its condition.
    and: u16,
    more: u16,
    care: u32,
    wanted: u32,
}

/// Nodes lie in preorder, so the first child follows its parent, and each next one starts at the `end` of the last.
#[derive(Clone, Copy)]
struct Node {
    kind: Kind,
    /// One past its last descendant.
    end: u32,
    /// Its word in a cursor. Where that holds a child, it is counted from this node.
    slot: u32,
    /// The first term of its condition, which must hold for it to start and for as long as it runs.
    guard: Term,
    /// Where the others are.
    terms: u32,
    /// For a child of a `select`, the sieve that has it.
    sieve: u32,
    /// The node above it, unless it is a root.
    parent: u32,
    /// Whether something that is no test could interrupt it.
    polls: bool,
    /// Whether it starts a task whenever its own condition holds.
    is_sure: bool,
    /// Whether its condition counts only when it starts.
    is_latched: bool,
    /// For a `select`, whether an earlier child can interrupt.
    interrupts: bool,
}

/// Up to eight children of a `select`, each with a term that it cannot start without. They are tested all at once, since
/// which of them holds cannot be predicted.
#[derive(Clone, Copy)]
struct Sieve {
    care: [u32; 8],
    wanted: [u32; 8],
    children: [u32; 8],
    word: u16,
    is_last: bool,
}

impl Sieve {
    /// A bit for each child from `from` on and before `end` that may start, given its word of tests.
    #[inline(always)]
    fn sift(&self, tests: u32, from: usize, end: usize) -> u64 {
        let [care, wanted, children] =
            [self.care, self.wanted, self.children].map(bytemuck::cast::<_, i32x8>);
        let is_inside = children.simd_gt(i32x8::splat(from as i32 - 1))
            & i32x8::splat(end as i32).simd_gt(children);
        ((i32x8::splat(tests as i32) & care).simd_eq(wanted) & is_inside)
            .to_bitmask()
            .into()
    }
}

/// What is seldom read of a node.
#[derive(Clone, Default)]
struct Detail {
    /// The text of its condition.
    condition: Name,
    /// The state or the subtree that it is, or else what it would start first.
    name: Name,
    weight: f32,
    transitions: Vec<states::Transition>,
}

/// One tree.
pub struct Tree {
    root: u32,
    region: Region,
    /// The words of a cursor that hold the ends of its cooldowns.
    timers: Range<usize>,
    /// The numbers of its tasks.
    pub tasks: Range<u32>,
    /// Two trees with the same hash have the same nodes and tasks.
    pub hash: u64,
}

/// All trees of some content.
#[derive(Default)]
pub struct Forest {
    nodes: Vec<Node>,
    details: Vec<Detail>,
    terms: Vec<Term>,
    sieves: Vec<Sieve>,
    /// Each with the column of its fact.
    tests: Vec<(Test, usize)>,
    /// The fact of each column.
    facts: Vec<FactId>,
    trees: Vec<Tree>,
    /// For each node, a word for each 32 tests: those whose flipping could interrupt it.
    watches: Vec<u32>,
    /// The words of a cursor that each region has.
    regions: [Range<usize>; 3],
    cursor_length: usize,
}

impl Forest {
    /// The facts that its conditions read, in the order of their columns.
    pub fn facts(&self) -> &[FactId] {
        &self.facts
    }

    /// The words in a cursor. All zeros is one that has not begun.
    pub fn cursor_length(&self) -> usize {
        self.cursor_length
    }

    /// One tree.
    pub fn tree(&self, tree: TreeId) -> &Tree {
        &self.trees[tree.0 as usize]
    }

    /// The columns that the conditions of a tree read, with those of each tree that it may call; ascending.
    pub fn columns_of(&self, tree: TreeId) -> Vec<usize> {
        let has_calls = self.calls(tree).next().is_some();
        let callees = self
            .trees
            .iter()
            .filter(|other| has_calls && other.region != Region::Type);
        let nodes = callees
            .chain([self.tree(tree)])
            .flat_map(|tree| tree.root..self.nodes[tree.root as usize].end);
        let mut columns = std::collections::BTreeSet::new();
        for (node, detail) in
            nodes.map(|node| (&self.nodes[node as usize], &self.details[node as usize]))
        {
            let ways = detail.transitions.iter().map(|way| (way.guard, way.terms));
            for (first, rest) in ways.chain([(node.guard, node.terms)]) {
                for term in [first]
                    .iter()
                    .chain(&self.terms[rest as usize..][..first.more.into()])
                {
                    let column = |bit: usize| self.tests[32 * usize::from(term.word) + bit].1;
                    columns.extend(crate::goap::bits(term.care.into()).map(column));
                }
            }
        }
        columns.into_iter().collect()
    }

    /// The calls in a tree.
    pub fn calls(&self, tree: TreeId) -> impl Iterator<Item = Call> + '_ {
        let root = self.tree(tree).root as usize;
        self.calls_in(root..self.nodes[root].end as usize)
    }

    /// Each pair of calls in a tree that a `parallel` may run at once.
    pub fn calls_side_by_side(&self, tree: TreeId) -> Vec<[Call; 2]> {
        let root = self.tree(tree).root as usize;
        let mut pairs = Vec::new();
        for parent in (root..self.nodes[root].end as usize)
            .filter(|&node| matches!(self.nodes[node].kind, Kind::Parallel(_)))
        {
            for child in self.children(parent) {
                let [middle, end] = [child, parent].map(|node| self.nodes[node].end as usize);
                pairs.extend(
                    self.calls_in(child..middle)
                        .flat_map(|own| self.calls_in(middle..end).map(move |later| [own, later])),
                );
            }
        }
        pairs
    }

    fn calls_in(&self, nodes: Range<usize>) -> impl Iterator<Item = Call> + '_ {
        self.nodes[nodes].iter().filter_map(|node| {
            if let Kind::Call(call) = node.kind {
                Some(call)
            } else {
                None
            }
        })
    }

    /// A key for each cooldown of an NPC whose type has the tree `own`, and the word of its cursor that holds its end.
    pub fn cooldowns(&self, own: TreeId) -> impl Iterator<Item = (u64, usize)> + '_ {
        let trees = self
            .trees
            .iter()
            .filter(|tree| tree.region != Region::Type)
            .chain([self.tree(own)]);
        trees.flat_map(|tree| {
            tree.timers
                .clone()
                .map(|word| (tree.hash.wrapping_add(word as u64), word))
        })
    }

    /// Whether the condition at the root of a tree holds, given the `value` of each fact.
    #[inline]
    pub fn allows(&self, tree: TreeId, value: impl Fn(FactId) -> f32) -> bool {
        let root = self.tree(tree).root as usize;
        self.holds(&self.nodes[root].guard, self.nodes[root].terms, |word| {
            let holds = |&bit: &usize| {
                let (test, _) = self.tests[32 * word + bit];
                test.holds(value(test.fact))
            };
            crate::goap::bits(self.watches[root * self.words() + word].into())
                .filter(holds)
                .map(|bit| 1 << bit)
                .sum()
        })
    }

    #[inline]
    fn words(&self) -> usize {
        self.tests.len().div_ceil(32).max(1)
    }

    fn children(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        let inside = move |child: usize| (child < self.nodes[node].end as usize).then_some(child);
        std::iter::successors(inside(node + 1), move |&child| {
            inside(self.nodes[child].end as usize)
        })
    }

    /// The child of `parent` that follows `child`.
    #[inline]
    fn next_sibling(&self, parent: usize, child: usize) -> Option<usize> {
        let next = self.nodes[child].end;
        (next < self.nodes[parent].end).then_some(next as usize)
    }

    /// Whether the condition that begins with `first` and goes on at `rest` holds, given each `word` of tests.
    #[inline(always)]
    fn holds(&self, first: &Term, rest: u32, word: impl Fn(usize) -> u32) -> bool {
        let mut term = first;
        let mut next = rest as usize;
        loop {
            let skipped = match word(term.word.into()) & term.care == term.wanted {
                true if term.and == 0 => return true,
                true => 0,
                false if term.and == term.more => return false,
                false => usize::from(term.and),
            };
            term = &self.terms[next + skipped];
            next = next + skipped + 1;
        }
    }
}

impl Region {
    /// Where the head of a cursor has one more than the number of the tree that runs in it.
    fn shift(self) -> u32 {
        if self == Self::Option { 16 } else { 40 }
    }

    /// The option's or the step's tree that `cursor` runs.
    pub fn running(self, cursor: &[u64]) -> Option<TreeId> {
        ((cursor[HEAD] >> self.shift()) as u32 % (1 << 24))
            .checked_sub(1)
            .map(TreeId)
    }

    fn set_running(self, cursor: &mut [u64], tree: Option<TreeId>) {
        let number = tree.map_or(0, |tree| u64::from(tree.0) + 1);
        cursor[HEAD] = cursor[HEAD] & !(0xff_ffff << self.shift()) | number << self.shift();
    }
}

impl Call {
    fn region(self) -> Region {
        if let Self::Choose(_) = self {
            Region::Option
        } else {
            Region::Step
        }
    }
}
