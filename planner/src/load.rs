//! Reading a tree from TOML.

use populace_core::{Condition, FactNames, NONE, Reader, unknown};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::tree::{Kind, Node};
use crate::{CHANNELS, Tree};

type Value<'i> = Spanned<DeValue<'i>>;
/// Gets a task's name and the table of its parameters, and gives its number.
type TaskLoader<'t> = dyn FnMut(&mut Reader<'_>, &Spanned<String>, &Value<'_>) -> Option<u32> + 't;

const KINDS: [&str; 4] = ["select", "sequence", "repeat", "task"];

impl Tree {
    /// Reads the tree whose root is `value`. Its problems go to `reader`, and then there is no tree.
    pub fn load(
        reader: &mut Reader<'_>,
        value: &Value<'_>,
        facts: &FactNames<'_>,
        task: &mut TaskLoader<'_>,
    ) -> Option<Self> {
        let problems = reader.problems.list().len();
        let mut loader = Loader { reader, facts, task, tree: Self { nodes: Vec::new(), tests: Vec::new() } };
        loader.node(value, NONE, 0);
        (loader.reader.problems.list().len() == problems).then(|| {
            loader.tree.set_watches();
            loader.tree
        })
    }
}

struct Loader<'a, 'r, 't> {
    reader: &'a mut Reader<'r>,
    facts: &'a FactNames<'a>,
    task: &'a mut TaskLoader<'t>,
    tree: Tree,
}

impl Loader<'_, '_, '_> {
    fn node(&mut self, value: &Value<'_>, parent: u32, channel: u8) -> Option<()> {
        let table = self.reader.table(value)?;
        let condition = table.get("if").and_then(|text| self.condition(text));
        let mut kinds = table.iter().filter(|(key, _)| KINDS.contains(&key.get_ref().as_ref()));
        let Some((key, body)) = kinds.next() else {
            let stray = table.keys().find(|key| !["if", "then"].contains(&key.get_ref().as_ref()));
            return match stray {
                Some(key) => self.reader.fail(key.span(), unknown("kind of node", key.get_ref(), KINDS)),
                None => self.reader.fail(value.span(), format!("a node needs one of: {}", KINDS.join(", "))),
            };
        };
        if let Some((other, _)) = kinds.next() {
            return self.reader.fail(other.span(), format!("a node cannot be both `{key}` and `{other}`"));
        }

        let is_parameter =
            |name: &str| name != "if" && name != key.get_ref() && (name != "then" || key.get_ref() != "task");
        let parameters: DeTable<'_> = table
            .iter()
            .filter(|(name, _)| is_parameter(name.get_ref()))
            .map(|(k, v)| (k.clone(), v.clone()))
            .collect();
        let (kind, children) = match key.get_ref().as_ref() {
            "task" => (self.task(body, Spanned::new(value.span(), DeValue::Table(parameters)), channel), {
                table.get("then").map_or(&[][..], std::slice::from_ref)
            }),
            word => {
                for name in parameters.keys() {
                    self.reader.fail::<()>(name.span(), unknown("key", name.get_ref(), ["if", word]));
                }
                match (word, body.get_ref().as_array()) {
                    ("repeat", _) => (Kind::Repeat, std::slice::from_ref(body)),
                    ("select", Some(children)) if !children.is_empty() => (Kind::Select, &children[..]),
                    (_, Some(children)) if !children.is_empty() => (Kind::Sequence, &children[..]),
                    _ => return self.reader.fail(body.span(), format!("`{word}` needs a list of at least one node")),
                }
            }
        };

        let index = self.tree.nodes.len();
        self.tree.nodes.push(Node { kind, parent, end: 0, channel, condition, watched: 0 });
        for child in children {
            self.node(child, index as u32, channel.saturating_add(u8::from(matches!(kind, Kind::Task(_)))));
        }
        self.tree.nodes[index].end = self.tree.nodes.len() as u32;
        Some(())
    }

    /// A task that cannot be read still gives a node, so that the problems below it are found too.
    fn task(&mut self, name: &Value<'_>, parameters: Value<'_>, channel: u8) -> Kind {
        if usize::from(channel) == CHANNELS {
            self.reader.fail::<()>(name.span(), format!("tasks can nest at most {CHANNELS} deep through `then`"));
        }
        let name = self.reader.read(name);
        Kind::Task(name.and_then(|name| (self.task)(self.reader, &name, &parameters)).unwrap_or(NONE))
    }

    fn condition(&mut self, value: &Value<'_>) -> Option<(Condition, String)> {
        let text: String = self.reader.read(value)?;
        match Condition::compile(&text, self.facts, &mut self.tree.tests) {
            Ok(condition) => Some((condition, text)),
            Err((part, cause)) => self.reader.fail(self.reader.source.within_string(value.span(), &text, part), cause),
        }
    }
}
