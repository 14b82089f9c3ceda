//! The words that are built in, with their meanings. The manual's reference is made from these.

use populace_core::FactType;

use crate::facts::registry::{FAMILIES, built_in};
use crate::facts::subject::Subject;

/// The tasks that are built in: each one's name, its parameters and what it does. Each action that the host plays is a task too.
pub(crate) const TASKS: [[&str; 3]; 20] = [
    ["routine", "", "Lives by its needs. It never ends by itself"],
    ["wait", "`time`", "Stands still"],
    [
        "set",
        "`facts`",
        "Changes facts, as in `facts.fear = \"+10\"`",
    ],
    ["hold_token", "`token`", "Claims a token, or fails"],
    [
        "take_cover",
        "`query`, `stance`, `reconsider`, `subject`, `range`",
        "Finds a position against that, with `range` as its best range, claims it, goes there and takes the stance. It fails when that no longer protects. With `reconsider = \"1 s\"` it looks for a better one on the way",
    ],
    [
        "go_to",
        "`label` or `subject`, `beyond`, `avoid_target`, `or_nearest`",
        "Goes to the nearest slot with that label, or to that subject. `avoid_target = { radius = 8, factor = 20 }` makes the way past its target dearer",
    ],
    [
        "visit",
        "`label` and `within` (100), or `subject`",
        "Claims the nearest free slot with that label, or one of the place of its order or objective, and goes there. An action in its `then` is played in the slot",
    ],
    [
        "approach",
        "`subject`, `range`, `in_sight` (`true`)",
        "Closes in on that",
    ],
    [
        "look_at",
        "`subject`, `time`, `away`",
        "Turns toward that, or away from it",
    ],
    [
        "search",
        "`query`, `range`, `forget`, `subject`",
        "Goes to look at a position that its side has not seen",
    ],
    [
        "flee",
        "`subject`, `distance`",
        "Gets that much farther from it",
    ],
    [
        "mount",
        "`subject`",
        "Goes to that and gets on, as its driver if it has none",
    ],
    ["dismount", "", "Gets off what it is on"],
    [
        "find_arc",
        "`subject`, `heights`, `spares`",
        "Finds the lowest clear parabola to that, or fails. No ally may be within `spares` of where it lands",
    ],
    ["signal", "`stimulus`", "Causes one"],
    ["make", "", "Makes what its type `makes`, just ahead"],
    [
        "keep_real",
        "",
        "Stays real wherever it goes, for as long as its `then` runs",
    ],
    [
        "finish",
        "`subject`, `share` (1), `failed`",
        "Does a share of its `order` or `objective`, or gives that up; or ends its `disturbance`",
    ],
    [
        "movement",
        "`kind`, `subject`, `range`, `apart`, `lane`, `flank`, `shuffle`",
        "Keeps a range, circles, follows, flees or roams",
    ],
    [
        "hover",
        "",
        "Has a flier rise, and stay in the air for as long as its `then` runs",
    ],
];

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
    /// The tasks, with their parameters.
    pub tasks: &'static [[&'static str; 3]],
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
            facts: built_in(Vec::new())
                .into_iter()
                .map(|(name, of, _, meaning)| (name, kind(of), meaning))
                .collect(),
            families: &FAMILIES,
            subjects: Subject::BUILT_IN
                .map(|(name, _, meaning)| [name, meaning])
                .into(),
            tasks: &TASKS,
            choices: &CHOICES,
        }
    }
}
