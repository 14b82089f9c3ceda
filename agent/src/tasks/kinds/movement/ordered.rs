//! When a movement ends that an order asks for. By itself a movement has no end.

use populace_core::{Reason, SECOND, Time, flat};

use super::{Movement, Style};
use crate::decision::utility::choose::{Choice, OptionPhase};
use crate::directive::Layer;
use crate::facts::values::View;

/// How long one circles, flees, or keeps up with a subject that is on the move.
const SPAN: Time = 6 * SECOND;
/// How long one tries to get into range.
const PATIENCE: Time = 25 * SECOND;
/// One that is this many metres out of its range is still in it.
const SLACK: f32 = 1.0;

/// How `movement` ends now, if it is all of an option that was ordered with no time limit. The NPC `is_settled` if it has
/// nowhere better to stand.
pub(super) fn ending(
    view: &View<'_>,
    choice: &Choice,
    movement: &Movement,
    is_settled: bool,
) -> Option<Result<(), Reason>> {
    let scene = view.fact_context.scene;
    if choice.is_ordered == 0
        || choice.stage != OptionPhase::COMMITTED
        || view.directive(Layer::Order)?.is_timed()
    {
        return None;
    }
    let option = scene
        .definitions
        .options
        .iter()
        .find(|option| option.name == choice.option)?;
    if !option.yields && scene.definitions.forest.tree(option.tree).tasks.len() > 1 {
        return None;
    }
    let elapsed = scene.now().saturating_sub(choice.committed_at);
    match movement.style {
        Style::Roam => None,
        Style::Circle | Style::Flee => (elapsed >= SPAN).then_some(Ok(())),
        Style::KeepRange | Style::Follow => {
            let distance = flat(view.locate(movement.subject)?.place - view.position()).length();
            let [least, most] = movement.range;
            if (least - SLACK..=most + SLACK).contains(&distance) {
                (is_settled || elapsed >= SPAN).then_some(Ok(()))
            } else if is_settled {
                Some(Err(Reason::NoRoute))
            } else {
                (elapsed >= PATIENCE).then_some(Err(Reason::Timeout))
            }
        }
    }
}
