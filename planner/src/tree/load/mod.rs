//! Reading a tree from TOML. `docs/trees.md` has the format.

mod conditions;
mod nodes;
mod states;
mod vocabulary;

use populace_core::{FactNames, Name, Reader, Value, hash_value};

use super::{CHANNELS, Detail, Forest, Kind, Node, Region, Subtrees, Term, Tree, TreeId};
use nodes::NodeReader;
pub(super) use states::TransitionEntry;
pub use vocabulary::{TaskKeys, Vocabulary};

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
        region: Region,
        value: &Value<'i>,
        facts: &FactNames,
        subtrees: &Subtrees<'i>,
        vocabulary: &mut dyn Vocabulary,
    ) -> Option<TreeId> {
        let root = self.nodes.len() as u32;
        let first_task = vocabulary.tasks();
        let problems = reader.problems.count();
        let mut nodes = NodeReader {
            reader,
            facts,
            subtrees,
            vocabulary,
            forest: self,
            region,
            hash: hash_value(value, 0),
            is_full: false,
        };
        let tasks = nodes.node(value, &[], 0);
        let hash = nodes.hash;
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
}
