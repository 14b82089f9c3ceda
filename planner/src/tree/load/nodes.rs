//! Reading a node, and all below it.

use std::num::NonZeroU16;

use populace_core::{
    FactNames, PlayDuration, Reader, Spanned, Value, Within, hash_value, unknown, without,
};
use toml::de::DeTable;

use super::conditions::{MAX_TESTS, add_terms};
use super::{TaskKeys, Vocabulary};
use crate::tree::keys::{DECORATIONS, KINDS};
use crate::tree::{CHANNELS, Call, Detail, Forest, Kind, Region, Subtrees, Term, Until};

const MAX_DEPTH: usize = 128;
const MAX_NODES: usize = 1 << 18;

/// What has been read of a node.
pub(super) struct Reading {
    pub(super) kind: Kind,
    /// Its name, unless that is its first child's.
    pub(super) name: Option<String>,
    /// The most tasks that it runs at once.
    pub(super) tasks: usize,
}

/// Reads the nodes of one tree into a forest.
pub(super) struct NodeReader<'a, 'r, 'i> {
    pub(super) reader: &'a mut Reader<'r>,
    pub(super) facts: &'a FactNames,
    pub(super) subtrees: &'a Subtrees<'i>,
    pub(super) vocabulary: &'a mut dyn Vocabulary,
    pub(super) forest: &'a mut Forest,
    pub(super) region: Region,
    pub(super) hash: u64,
    /// Whether a limit has been passed, after which nothing more is read.
    pub(super) is_full: bool,
}

impl<'i> NodeReader<'_, '_, 'i> {
    /// Reads a node, whose parent reads the keys `extra`. Gives the most tasks that it runs at once.
    pub(super) fn node(
        &mut self,
        value: &Value<'i>,
        extra: &[&str],
        depth: usize,
    ) -> Option<usize> {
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
        self.push_decorators(table);
        let own = self.forest.push(Kind::Pass, Detail::default());
        if depth == MAX_DEPTH || own >= MAX_NODES {
            self.is_full = true;
            let limits = format!(
                "trees are at most {MAX_DEPTH} deep, and have {MAX_NODES} nodes in all, with their subtrees"
            );
            return self.reader.fail(value.span(), limits);
        }
        self.condition(table, first);
        let (keys, body) = self.kind_keys(value, table, extra)?;
        let known = [keys, &DECORATIONS, extra].concat();
        let Reading { kind, name, tasks } = match keys[0] {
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

    /// Adds a node for each of `cooldown`, `retry` and `timeout` that `table` has, the outermost first.
    fn push_decorators(&mut self, table: &DeTable<'i>) {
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
    }

    /// Gives the node `first` the `if` or the `when` of `table`.
    fn condition(&mut self, table: &DeTable<'i>, first: usize) {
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
            let (guard, terms) = self.guard(&text).unwrap_or_default();
            self.forest.nodes[first].guard = guard;
            self.forest.nodes[first].terms = terms;
            self.forest.details[first].condition = self.vocabulary.names().intern(text.get_ref());
        }
    }

    /// The keys of the one kind of node that `table` is, and the value of the first of those.
    fn kind_keys<'v>(
        &mut self,
        value: &Value<'i>,
        table: &'v DeTable<'i>,
        extra: &[&str],
    ) -> Option<(&'static [&'static str], &'v Value<'i>)> {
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
        Some((keys, body))
    }

    fn count(&mut self, value: Option<&Value<'_>>) -> Option<u32> {
        self.reader
            .read::<NonZeroU16>(value?)
            .map(|count| count.get().into())
    }

    pub(super) fn guard(&mut self, text: &Spanned<String>) -> Option<(Term, u32)> {
        let terms = add_terms(self.forest, &self.reader.condition(text, self.facts)?);
        terms.or_else(|| {
            self.reader.fail(
                text.span(),
                format!("all trees together can make {MAX_TESTS} different comparisons"),
            )
        })
    }

    /// Reads a `task` node, with its `then`.
    fn task(
        &mut self,
        name: &Value<'_>,
        parameters: TaskKeys<'_, '_>,
        then: Option<&Value<'i>>,
        depth: usize,
    ) -> Option<Reading> {
        let name = self.reader.read(name);
        let task = name.as_ref().and_then(|name| {
            self.vocabulary
                .task(self.reader, name, parameters, self.region)
        });
        let inner = then.map_or(Some(0), |then| self.node(then, &[], depth + 1));
        Some(Reading {
            kind: Kind::Task(task?),
            name: name.map(Spanned::into_inner),
            tasks: 1 + inner?,
        })
    }

    /// Reads any other kind of node, with the value of its `second` key.
    fn composite(
        &mut self,
        word: &str,
        body: &Value<'i>,
        second: Option<&Value<'i>>,
        own: usize,
        depth: usize,
    ) -> Option<Reading> {
        match (word, self.region) {
            ("choose", Region::Option) => self
                .reader
                .fail(body.span(), "an option cannot `choose` again"),
            ("plan", Region::Step) => self
                .reader
                .fail(body.span(), "an action of a plan cannot `plan` again"),
            ("choose", _) => Some(Reading {
                kind: Kind::Call(Call::Choose(self.vocabulary.options(self.reader, body)?)),
                name: Some(word.into()),
                tasks: 0,
            }),
            ("plan", _) => Some(Reading {
                kind: Kind::Call(Call::Plan(self.vocabulary.goals(self.reader, body)?)),
                name: Some(word.into()),
                tasks: 0,
            }),
            ("repeat", _) => Some(Reading {
                kind: Kind::Repeat(self.count(second).unwrap_or(0)),
                name: None,
                tasks: self.node(body, &[], depth + 1)?,
            }),
            ("states", _) => self.states(body, second, own, depth),
            ("tree", _) => {
                let name = self.reader.read(body)?;
                let root = self.subtrees.used(self.reader, &name, second)?;
                self.hash = hash_value(&root, self.hash);
                Some(Reading {
                    kind: Kind::Pass,
                    name: Some(name.into_inner()),
                    tasks: self.node(&root, &[], depth + 1)?,
                })
            }
            _ => self.list(word, body, second, own, depth),
        }
    }

    /// Reads a kind of node whose `body` is a list of children.
    fn list(
        &mut self,
        word: &str,
        body: &Value<'i>,
        second: Option<&Value<'i>>,
        own: usize,
        depth: usize,
    ) -> Option<Reading> {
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
                let until = second.map_or(Some(Until::All), |until| self.reader.read(until))?;
                return Some(Reading {
                    kind: Kind::Parallel(until),
                    name: None,
                    tasks: tasks.sum(),
                });
            }
        };
        Some(Reading {
            kind,
            name: None,
            tasks: tasks.max()?,
        })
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
}
