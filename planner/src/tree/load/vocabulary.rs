//! What the loader asks of its caller, who knows what the leaves of trees mean.

use populace_core::{Names, Reader, Spanned, Value};

use crate::tree::Region;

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
