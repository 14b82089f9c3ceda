//! `find_arc`: finds an arc along which something can be thrown, and keeps its height as the fact `arc.height`.

use glam::Vec3;
use populace_core::{Metres, Reader, Reason, Within};
use populace_tactics::sight::LineKind;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Started, TaskLogic, TaskNode, TaskSyntax};
use crate::facts::subject::Subject;
use crate::tasks::context::TaskContext;
use crate::{Loader, Scene};

/// The heights that are tried, and the straight pieces of each arc.
const TRIES: usize = 4;
const PIECES: usize = 8;
/// A throw lands this many metres above the floor.
const LANDS: f32 = 0.4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct FindArc {
    subject: Subject,
    /// The least and the most that the arc may rise above the straight line.
    heights: [f32; 2],
    /// No ally may be this near to where it lands, nor the thrower.
    spares: f32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    /// The least and the most height of the arc (1 and 10).
    heights: Option<[Within<0, 100>; 2]>,
    /// How near to where it lands no ally may be (0).
    spares: Option<Metres>,
}

impl TaskSyntax for FindArc {
    type Keys = Keys;

    const NAME: &str = "find_arc";
    const MEANING: &str = "Finds the lowest clear parabola to that, or fails. No ally may be within `spares` of where it lands";
    const TAKES_SUBJECT: bool = true;

    fn read(
        _: &mut Loader<'_, '_>,
        reader: &mut Reader<'_>,
        node: &mut TaskNode<'_>,
    ) -> Option<Self> {
        let keys: Keys = reader.read(node.keys)?;
        Some(Self {
            subject: node.subject.unwrap_or(Subject::Target),
            heights: keys
                .heights
                .map_or([1.0, 10.0], |heights| heights.map(|height| height.0)),
            spares: keys.spares.map_or(0.0, |metres| metres.0),
        })
    }
}

impl TaskLogic for FindArc {
    fn start(self, context: &mut TaskContext<'_>) -> Result<Started, Reason> {
        let place = context
            .locate(self.subject)
            .ok_or(Reason::TargetLost)?
            .place;
        if self.endangers_ally(context, place) {
            return Err(Reason::Hazard);
        }
        let eye = context
            .scene
            .eye(&context.population.objects, context.row());
        let height = self.lowest_clear_height(context.scene, eye, place + Vec3::Y * LANDS);
        context.agents.knowledge.squads.duties[context.agent].arc =
            height.ok_or(Reason::Blocked)?;
        Ok(Started::Done)
    }
}

impl FindArc {
    /// Whether the thrower or a living ally is too near to `place`.
    fn endangers_ally(self, context: &TaskContext<'_>, place: Vec3) -> bool {
        let objects = &context.population.objects;
        let row = context.row();
        let mut rows = context
            .active
            .iter()
            .map(|&agent| context.agents.brains.object[agent as usize].index());
        rows.any(|other| {
            objects.position(other).distance(place) < self.spares
                && objects.health[other] > 0.0
                && (other == row
                    || context
                        .scene
                        .are_allies(&context.population.objects, row, other))
        })
    }

    /// The height of the lowest parabola between two points that nothing stops.
    fn lowest_clear_height(self, scene: &Scene<'_>, from: Vec3, to: Vec3) -> Option<f32> {
        let [low, high] = self.heights;
        let is_clear = |height: &f32| {
            let point = |piece: usize| {
                let share = piece as f32 / PIECES as f32;
                from.lerp(to, share) + Vec3::Y * (4.0 * height * share * (1.0 - share))
            };
            let pieces = std::array::from_fn::<_, PIECES, _>(|nth| [point(nth), point(nth + 1)]);
            let mut clear = [true; PIECES];
            scene.test_lines(LineKind::Fire, &pieces, &mut clear);
            clear == [true; PIECES]
        };
        (0..TRIES)
            .map(|nth| low + (high - low) * nth as f32 / (TRIES - 1) as f32)
            .find(is_clear)
    }
}
