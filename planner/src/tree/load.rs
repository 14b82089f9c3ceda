//! Reading a tree from TOML. `docs/trees.md` has the format.

use std::num::NonZeroU16;

use populace_core::schema::allow_parameters;
use populace_core::{
    Condition, FactNames, Name, Names, PlayDuration, Reader, Spanned, Value, Within, hash_value,
    unknown, without,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::keys::{DECORATIONS, KINDS};
use super::states::Transition;
use super::{
    CHANNELS, Call, Detail, Forest, Kind, Node, Region, Status, Subtrees, Term, Tree, TreeId, Until,
};

const MAX_DEPTH: usize = 128;
const MAX_NODES: usize = 1 << 18;
const MAX_TESTS: usize = 4096;

/// What a node gives its task.
#[derive(Clone, Copy)]
pub struct TaskKeys<'v, 'i> {
    /// The keys that mean nothing to a node.
    pub left_over: &'v Value<'i>,
    /// What [`Vocabulary::split_arguments`] split off.
    pub arguments: Option<&'v Value<'i>>,
}

/// What the leaves of trees mean.
pub trait Vocabulary {
    /// The names of the content.
    fn names(&mut self) -> &mut Names;
    /// The number that the next task will get.
    fn tasks(&self) -> u32;
    /// If `node` runs a task that content declares, the keys of the node itself and the arguments of that task. An
    /// argument may have the name of a key.
    fn split_arguments<'i>(&self, _node: &Value<'i>) -> Option<[Value<'i>; 2]> {
        None
    }
    /// Reads the task `name` with its `parameters`, and gives its number.
    fn task(
        &mut self,
        reader: &mut Reader<'_>,
        name: &Spanned<String>,
        parameters: TaskKeys<'_, '_>,
        region: Region,
    ) -> Option<u32>;
    /// Reads what follows `choose`.
    fn options(&mut self, reader: &mut Reader<'_>, value: &Value<'_>) -> Option<u32>;
    /// Reads what follows `plan`.
    fn goals(&mut self, reader: &mut Reader<'_>, value: &Value<'_>) -> Option<u32>;
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum End {
    Done,
    Failed,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "transition", deny_unknown_fields)]
#[schemars(transform = allow_parameters)]
pub(super) struct TransitionEntry {
    /// A state.
    to: Spanned<String>,
    /// Its condition.
    #[serde(rename = "if")]
    condition: Option<Spanned<String>>,
    /// How the state must have ended. Without this, it is taken as soon as its condition holds.
    on: Option<End>,
}

impl Forest {
    /// Adds a tree that only runs one task. No other tree has its `hash`.
    pub fn add_task(&mut self, region: Region, task: u32, name: Name, hash: u64) -> TreeId {
        let root = self.push(
            Kind::Task(task),
            Detail {
                name,
                ..Detail::default()
            },
        ) as u32;
        self.trees.push(Tree {
            root,
            region,
            timers: 0..0,
            tasks: task..task + 1,
            hash,
        });
        TreeId(self.trees.len() as u32 - 1)
    }

    /// Adds the tree whose root is `value`. If it has problems, those go to `reader`, and the forest must not be run.
    pub fn add<'i>(
        &mut self,
        reader: &mut Reader<'_>,
        (region, value): (Region, &Value<'i>),
        facts: &FactNames,
        subtrees: &Subtrees<'i>,
        vocabulary: &mut dyn Vocabulary,
    ) -> Option<TreeId> {
        let root = self.nodes.len() as u32;
        let first_task = vocabulary.tasks();
        let problems = reader.problems.count();
        let mut loader = Loader {
            reader,
            facts,
            subtrees,
            vocabulary,
            forest: self,
            region,
            hash: hash_value(value, 0),
            is_full: false,
        };
        let tasks = loader.node(value, &[], 0);
        let hash = loader.hash;
        if tasks? > CHANNELS {
            return reader.fail(
                value.span(),
                format!("this tree can run more than {CHANNELS} tasks at once"),
            );
        }
        self.trees.push(Tree {
            root,
            region,
            timers: 0..0,
            tasks: first_task..vocabulary.tasks(),
            hash,
        });
        (reader.problems.count() == problems).then_some(TreeId(self.trees.len() as u32 - 1))
    }

    fn push(&mut self, kind: Kind, detail: Detail) -> usize {
        let end = self.nodes.len() as u32 + 1;
        self.nodes.push(Node {
            kind,
            end,
            slot: 0,
            guard: Term::default(),
            terms: 0,
            sieve: 0,
            parent: 0,
            polls: false,
            is_sure: false,
            is_latched: false,
            interrupts: true,
        });
        self.details.push(detail);
        self.nodes.len() - 1
    }

    /// The first term of `condition`, and where the others are; unless there is no room for its tests.
    fn add_terms(&mut self, condition: &Condition) -> Option<(Term, u32)> {
        let mut all: Vec<Term> = Vec::new();
        for alternative in &condition.alternatives {
            let mut terms = Vec::<Term>::new();
            let mut can_hold = true;
            for &(test, wanted) in alternative {
                let column = self
                    .facts
                    .iter()
                    .position(|&fact| fact == test.fact)
                    .unwrap_or(self.facts.len());
                self.facts
                    .extend((column == self.facts.len()).then_some(test.fact));
                let number = self
                    .tests
                    .iter()
                    .position(|other| other.0 == test)
                    .unwrap_or(self.tests.len());
                if number >= MAX_TESTS {
                    return None;
                }
                self.tests
                    .extend((number == self.tests.len()).then_some((test, column)));

                let word = (number / 32) as u16;
                let bit = 1 << (number % 32);
                let place = terms
                    .iter()
                    .position(|term| term.word == word)
                    .unwrap_or(terms.len());
                terms.resize(
                    terms.len().max(place + 1),
                    Term {
                        word,
                        ..Term::default()
                    },
                );
                let term = &mut terms[place];
                can_hold &= term.care & bit == 0 || (term.wanted & bit != 0) == wanted;
                term.care |= bit;
                term.wanted |= bit * u32::from(wanted);
            }
            terms.resize(
                if can_hold { terms.len().max(1) } else { 0 },
                Term::default(),
            );
            all.extend(
                terms
                    .iter()
                    .zip((0..terms.len() as u16).rev())
                    .map(|(term, and)| Term { and, ..*term }),
            );
        }
        all.iter_mut()
            .rev()
            .zip(0..)
            .for_each(|(term, more)| term.more = more);
        self.terms.extend(all.iter().skip(1));
        let first = all.first().copied().unwrap_or(Term {
            wanted: 1,
            ..Term::default()
        });
        Some((first, (self.terms.len() - usize::from(first.more)) as u32))
    }
}

struct Loader<'a, 'r, 'i> {
    reader: &'a mut Reader<'r>,
    facts: &'a FactNames,
    subtrees: &'a Subtrees<'i>,
    vocabulary: &'a mut dyn Vocabulary,
    forest: &'a mut Forest,
    region: Region,
    hash: u64,
    /// Whether a limit has been passed, after which nothing more is read.
    is_full: bool,
}

impl<'i> Loader<'_, '_, 'i> {
    /// Reads a node, whose parent reads the keys `extra`. Gives the most tasks that it runs at once.
    fn node(&mut self, value: &Value<'i>, extra: &[&str], depth: usize) -> Option<usize> {
        if self.is_full {
            return None;
        }
        let split = self.vocabulary.split_arguments(value);
        let (value, arguments) = split
            .as_ref()
            .map_or((value, None), |[node, arguments]| (node, Some(arguments)));
        if let Some(arguments) = arguments {
            // The same text makes another tree once a task or a key has become the game's own.
            self.hash = hash_value(arguments, self.hash);
        }
        let table = self.reader.table(value)?;
        let first = self.forest.nodes.len();
        let mut time = |key| {
            table
                .get(key)
                .and_then(|time| self.reader.read::<PlayDuration>(time))
                .map(|time| time.0)
        };
        let cooldown = time("cooldown").map(Kind::Cooldown);
        let timeout = time("timeout").map(Kind::Timeout);
        let retry = self.count(table.get("retry")).map(Kind::Retry);
        [cooldown, retry, timeout]
            .into_iter()
            .flatten()
            .for_each(|kind| _ = self.forest.push(kind, Detail::default()));
        let own = self.forest.push(Kind::Pass, Detail::default());
        if depth == MAX_DEPTH || own >= MAX_NODES {
            self.is_full = true;
            let limits = format!(
                "trees are at most {MAX_DEPTH} deep, and have {MAX_NODES} nodes in all, with their subtrees"
            );
            return self.reader.fail(value.span(), limits);
        }
        if let Some((key, _)) = table.get_key_value("when")
            && table.contains_key("if")
        {
            self.reader.fail::<()>(
                key.span(),
                "a node has `if` or `when`, and not both: put one inside the other",
            );
        } else if let Some(text) = table
            .get("if")
            .or(table.get("when"))
            .and_then(|text| self.reader.read(text))
        {
            self.forest.nodes[first].is_latched = table.contains_key("when");
            (
                self.forest.nodes[first].guard,
                self.forest.nodes[first].terms,
            ) = self.guard(&text).unwrap_or_default();
            self.forest.details[first].condition = self.vocabulary.names().intern(text.get_ref());
        }

        let mut kinds = KINDS
            .into_iter()
            .filter_map(|keys| Some((keys, table.get_key_value(keys[0])?)));
        let words = KINDS.map(|keys| keys[0]);
        let Some((keys, (_, body))) = kinds.next() else {
            let is_known = |key: &str| {
                DECORATIONS
                    .iter()
                    .chain(extra)
                    .chain(KINDS.into_iter().flatten())
                    .any(|other| *other == key)
            };
            return match table.keys().find(|key| !is_known(key.get_ref())) {
                Some(key) => self
                    .reader
                    .fail(key.span(), unknown("kind of node", key.get_ref(), words)),
                None => self.reader.fail(
                    value.span(),
                    format!("a node needs one of: {}", words.join(", ")),
                ),
            };
        };
        if let Some((_, (other, _))) = kinds.next() {
            return self.reader.fail(
                other.span(),
                format!("a node cannot be both `{}` and `{other}`", keys[0]),
            );
        }
        let known = [keys, &DECORATIONS, extra].concat();
        let (kind, name, tasks) = match keys[0] {
            "task" => {
                let parameters = TaskKeys {
                    left_over: &without(value, &known),
                    arguments,
                };
                self.task(body, parameters, table.get("then"), depth)?
            }
            word => {
                self.reader.only(table, &known);
                self.composite(
                    word,
                    body,
                    keys.get(1).and_then(|&key| table.get(key)),
                    own,
                    depth,
                )?
            }
        };
        let forest = &mut *self.forest;
        let name = name.map(|name| self.vocabulary.names().intern(&name));
        let end = forest.nodes.len() as u32;
        let name = name.unwrap_or_else(|| forest.details[own + 1].name);
        forest.nodes[own].kind = kind;
        (first..=own).for_each(|node| {
            forest.nodes[node].end = end;
            forest.details[node].name = name;
        });
        Some(tasks)
    }

    fn count(&mut self, value: Option<&Value<'_>>) -> Option<u32> {
        self.reader
            .read::<NonZeroU16>(value?)
            .map(|count| count.get().into())
    }

    fn guard(&mut self, text: &Spanned<String>) -> Option<(Term, u32)> {
        let terms = self
            .forest
            .add_terms(&self.reader.condition(text, self.facts)?);
        terms.or_else(|| {
            self.reader.fail(
                text.span(),
                format!("all trees together can make {MAX_TESTS} different comparisons"),
            )
        })
    }

    /// A kind of node, its name unless that is its first child's, and the most tasks that it runs at once.
    fn task(
        &mut self,
        name: &Value<'_>,
        parameters: TaskKeys<'_, '_>,
        then: Option<&Value<'i>>,
        depth: usize,
    ) -> Option<(Kind, Option<String>, usize)> {
        let name = self.reader.read(name);
        let task = name.as_ref().and_then(|name| {
            self.vocabulary
                .task(self.reader, name, parameters, self.region)
        });
        let inner = then.map_or(Some(0), |then| self.node(then, &[], depth + 1));
        Some((Kind::Task(task?), name.map(Spanned::into_inner), 1 + inner?))
    }

    /// The same for any other kind, with the value of its `second` key.
    fn composite(
        &mut self,
        word: &str,
        body: &Value<'i>,
        second: Option<&Value<'i>>,
        own: usize,
        depth: usize,
    ) -> Option<(Kind, Option<String>, usize)> {
        match (word, self.region) {
            ("choose", Region::Option) => self
                .reader
                .fail(body.span(), "an option cannot `choose` again"),
            ("plan", Region::Step) => self
                .reader
                .fail(body.span(), "an action of a plan cannot `plan` again"),
            ("choose", _) => Some((
                Kind::Call(Call::Choose(self.vocabulary.options(self.reader, body)?)),
                Some(word.into()),
                0,
            )),
            ("plan", _) => Some((
                Kind::Call(Call::Plan(self.vocabulary.goals(self.reader, body)?)),
                Some(word.into()),
                0,
            )),
            ("repeat", _) => Some((
                Kind::Repeat(self.count(second).unwrap_or(0)),
                None,
                self.node(body, &[], depth + 1)?,
            )),
            ("states", _) => self.states(body, second, own, depth),
            ("tree", _) => {
                let name = self.reader.read(body)?;
                let root = self.subtrees.used(self.reader, &name, second)?;
                self.hash = hash_value(&root, self.hash);
                Some((
                    Kind::Pass,
                    Some(name.into_inner()),
                    self.node(&root, &[], depth + 1)?,
                ))
            }
            _ => {
                let Some(children) = body
                    .get_ref()
                    .as_array()
                    .filter(|children| !children.is_empty())
                else {
                    return self.reader.fail(
                        body.span(),
                        format!("`{word}` needs a list of at least one node"),
                    );
                };
                let tasks: Vec<_> = children
                    .iter()
                    .map(|child| self.weighted(child, word == "random", depth))
                    .collect();
                let tasks = tasks.into_iter().collect::<Option<Vec<_>>>()?.into_iter();
                let kind = match word {
                    "select" => {
                        self.forest.nodes[own].interrupts =
                            second.map_or(Some(true), |flag| self.reader.read(flag))?;
                        Kind::Select
                    }
                    "sequence" => Kind::Sequence,
                    "random" => Kind::Random,
                    _ if children.len() > CHANNELS => {
                        return self.reader.fail(
                            body.span(),
                            format!("`parallel` takes at most {CHANNELS} nodes"),
                        );
                    }
                    _ => {
                        let until =
                            second.map_or(Some(Until::All), |until| self.reader.read(until))?;
                        return Some((Kind::Parallel(until), None, tasks.sum()));
                    }
                };
                Some((kind, None, tasks.max()?))
            }
        }
    }

    fn weighted(&mut self, value: &Value<'i>, has_weight: bool, depth: usize) -> Option<usize> {
        let node = self.forest.nodes.len();
        let weight = match value.get_ref().get("weight") {
            Some(weight) if has_weight => self.reader.read::<Within<0, 1_000_000>>(weight),
            _ => None,
        };
        let tasks = self.node(value, if has_weight { &["weight"] } else { &[] }, depth + 1)?;
        self.forest.details[node].weight = weight.map_or(1.0, |weight| weight.0);
        Some(tasks)
    }

    fn states(
        &mut self,
        body: &Value<'i>,
        start: Option<&Value<'i>>,
        own: usize,
        depth: usize,
    ) -> Option<(Kind, Option<String>, usize)> {
        let states = self.reader.entries(Some(body));
        let loaded: Vec<_> = states
            .iter()
            .map(|(_, state)| {
                (
                    self.forest.nodes.len(),
                    self.node(state, &["go"], depth + 1),
                )
            })
            .collect();
        let find = |reader: &mut Reader<'_>, name: &Spanned<String>| {
            Some(
                loaded[reader.find(
                    "state",
                    name,
                    states.iter().map(|(name, _)| name.get_ref().as_str()),
                )?]
                .0 as u32,
            )
        };
        for ((name, state), &(node, tasks)) in states.iter().zip(&loaded) {
            let written = state
                .get_ref()
                .get("go")
                .and_then(|go| self.reader.read::<Vec<Spanned<TransitionEntry>>>(go));
            let transition = |way: &Spanned<TransitionEntry>| {
                let TransitionEntry { to, condition, on } = way.get_ref();
                let to = find(self.reader, to);
                let guard = condition.as_ref().map(|text| self.guard(text));
                let on = match on {
                    Some(End::Done) => Status::DONE,
                    Some(End::Failed) => Status::FAILED,
                    None if guard.is_some() => Status::RUNNING,
                    None => {
                        return self
                            .reader
                            .fail(way.span(), "a transition needs an `if`, an `on` or both");
                    }
                };
                let (guard, terms) = guard.unwrap_or(Some(Default::default()))?;
                Some(Transition {
                    on,
                    guard,
                    terms,
                    to: to?,
                })
            };
            let transitions = written.iter().flatten().filter_map(transition).collect();
            if tasks.is_some() {
                let detail = &mut self.forest.details[node];
                detail.name = self.vocabulary.names().intern(name.get_ref());
                detail.transitions = transitions;
            }
        }
        let start = start.or_else(|| {
            self.reader
                .fail(body.span(), "`states` needs a `start` beside it")
        })?;
        let start = self.reader.read(start)?;
        let first = find(self.reader, &start)? - own as u32;
        let tasks = loaded
            .iter()
            .try_fold(0, |most, (_, tasks)| Some(most.max((*tasks)?)))?;
        Some((Kind::States(first), Some(start.into_inner()), tasks))
    }
}
