//! The words that are built in, with their meanings. The manual's reference is made from these.

use populace_core::FactType;

use crate::facts::built_in;
use crate::facts::registry::FAMILIES;
use crate::facts::subject::Subject;
use crate::tasks::kinds;

/// The words that can follow `choose`, besides the labels of options.
pub(crate) const CHOICES: [&str; 2] = ["all", "ordered"];

/// Each row begins with a name, and ends with its meaning.
pub struct Glossary {
    /// The facts that any content has, with their types.
    pub facts: Vec<(&'static str, String, &'static str)>,
    /// Those that follow from what it declares.
    pub families: &'static [[&'static str; 2]],
    /// What a task can be about.
    pub subjects: Vec<[&'static str; 2]>,
    /// The tasks. Their keys are in the schema of a node.
    pub tasks: Vec<[&'static str; 2]>,
    /// The words that can follow `choose`.
    pub choices: &'static [&'static str],
}

impl Default for Glossary {
    fn default() -> Self {
        let kind = |kind| match kind {
            FactType::Flag => "flag".into(),
            FactType::Choice(words) if words.is_empty() => "word".into(),
            FactType::Choice(words) => words
                .iter()
                .map(|word| format!("`{word}`"))
                .collect::<Vec<_>>()
                .join(", "),
            _ => "number".into(),
        };
        Self {
            facts: built_in::BUILT_IN
                .iter()
                .map(|fact| (fact.name, kind(fact.fact_type(&[])), fact.meaning))
                .collect(),
            families: &FAMILIES,
            subjects: Subject::BUILT_IN
                .map(|(name, _, meaning)| [name, meaning])
                .into(),
            tasks: kinds::BUILT_IN
                .iter()
                .map(|task| [task.name, task.meaning])
                .collect(),
            choices: &CHOICES,
        }
    }
}
