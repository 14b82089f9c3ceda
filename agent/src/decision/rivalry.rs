//! Why an option or a goal that could run does not, while another does. This follows the rules of `choose.rs` and `goap/follow.rs`.

use populace_core::{Names, ObjectId};

use crate::Verdict;
use crate::decision::utility::choose;
use crate::decision::utility::choose::{Choice, ORDERED, OptionPhase};
use crate::decision::utility::option::{Choosable, Readiness};
use crate::facts::values::View;

pub(crate) fn against(other: ObjectId) -> String {
    if other.is_null() {
        String::new()
    } else {
        format!(" against {other}")
    }
}

/// The option that runs.
pub(crate) struct RunningOption<'a> {
    option: &'a Choosable,
    choice: &'a Choice,
    /// The label of the `choose` node that runs it.
    label: u32,
    /// How long the option of an order has yet to cool down.
    ordered_wait: populace_core::Time,
    /// Its score, unless it could no longer be chosen.
    score: Option<f32>,
    /// Whether the NPC plays an action during which it does not think.
    is_uninterruptible: bool,
}

impl<'a> RunningOption<'a> {
    /// `None` if no option runs.
    pub(crate) fn find(
        own: &View<'a>,
        choice: &'a Choice,
        readiness: &[Readiness],
        label: u32,
        is_uninterruptible: bool,
    ) -> Option<Self> {
        let definitions = own.fact_context.scene.definitions;
        if choice.stage == OptionPhase::NONE {
            return None;
        }
        let number = definitions
            .options()
            .position(|name| name == choice.option)?;
        let option = &definitions.options[number];
        let weigh = |view: &View<'_>| match choice.stage {
            OptionPhase::COMMITTED => option.merit(view, &readiness[number], choice).ok(),
            _ => option.weigh(view, &readiness[number], choice).ok(),
        };
        let score = option.against(own, choice.target, weigh).flatten();
        Some(Self {
            option,
            choice,
            label,
            ordered_wait: choose::ordered_wait(own, readiness),
            score,
            is_uninterruptible,
        })
    }

    /// How a `rival` stands that could be chosen with this `score`, and the words that follow the verdict.
    pub(crate) fn judge(&self, rival: &Choosable, score: f32, names: &Names) -> (Verdict, String) {
        let running = format!(
            "{}{}",
            names.text(self.option.name),
            against(self.choice.target)
        );
        let why = if self.choice.is_ordered == 1 {
            format!(", since {running} is ordered")
        } else if self.label == ORDERED && !rival.fills(self.ordered_wait) {
            ", since it would hold up the option of an order, which is cooling".into()
        } else if !rival.is_under(self.label) {
            format!(
                ", since the tree now chooses only options with the label {}",
                names.text(self.label.into())
            )
        } else if let Some(own) = self.score.filter(|&own| own >= score) {
            return (
                Verdict::Outranked,
                format!(" by {running}{}", self.margin(own, score)),
            );
        } else if self.holds_out_against(rival, score) {
            format!(", since {running} has committed")
        } else if self.is_uninterruptible {
            format!(", since {running} plays an action that cannot be interrupted")
        } else {
            " for the NPC's next thought".into()
        };
        (Verdict::Waiting, why)
    }

    /// What decides between its `own` score and a rival's `score`, if that is not plain from the two.
    fn margin(&self, own: f32, score: f32) -> String {
        let stickiness = self.option.stickiness;
        if own - stickiness < score {
            format!(", which has {stickiness:+.1} for being the last chosen")
        } else if own == score {
            ", which scores the same".into()
        } else {
            String::new()
        }
    }

    /// Whether it has committed, and keeps its place against a `rival` with a higher `score`.
    fn holds_out_against(&self, rival: &Choosable, score: f32) -> bool {
        let is_same = rival.name == self.option.name;
        let gives_way = match self.score {
            Some(_) => !is_same && (self.option.yields || rival.interrupts),
            None => {
                self.option.yields
                    || (!is_same && rival.interrupts && score > self.option.score.base)
            }
        };
        self.choice.stage == OptionPhase::COMMITTED && !gives_way
    }
}

/// How an open `goal` stands while the NPC follows a plan for the goal `running`, from the `list` of its `plan` node.
/// `rest` is the seconds for which the goal is left alone.
pub(crate) fn judge_goal(
    goal: usize,
    running: usize,
    running_name: &str,
    list: &[usize],
    rest: f32,
) -> (Verdict, String) {
    let rank = |goal| list.iter().position(|&other| other == goal);
    let why = match rank(goal) {
        None => ", since the `plan` node that runs does not list it".into(),
        Some(own) if Some(own) > rank(running) => {
            return (Verdict::Outranked, format!(" by {running_name}"));
        }
        Some(_) if rest > 0.0 => format!(", since it is left alone for another {rest:.1} s"),
        Some(_) => " for its turn to be planned for".into(),
    };
    (Verdict::Waiting, why)
}
