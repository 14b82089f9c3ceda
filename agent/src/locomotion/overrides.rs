//! How an NPC's tasks have it carry itself. This is worked out when it thinks, so that Move need not in each frame.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_meta::travel::motion;
use populace_meta::{Objects, Places};
use populace_planner::tree::Status;

use crate::facts::subject::Subject;
use crate::facts::values::FactContext;
use crate::tactical::evade;
use crate::tasks::kinds::{TaskKind, TurnTo};
use crate::{Brains, Knowledge, Scene};

/// How an NPC's tasks have it carry itself.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MovementOverrides {
    look: Vec3,
    /// Metres a second, unless it is zero.
    pub(crate) speed: f32,
    /// 1 if it has a point to `look` at.
    looks: u16,
    /// 1 if it stays in the air, and if it turns to nothing.
    pub(crate) hovers: u16,
    pub(crate) keeps_facing: u16,
    /// 1 if it moves at its strafing speed, and faces its target.
    pub(crate) strafes: u8,
    /// 1 if an action has it stand still, wherever it was going.
    pub(crate) halts: u8,
}

impl MovementOverrides {
    #[inline]
    pub(crate) fn is_valid(&self) -> bool {
        populace_core::validity::is_point(self.look) && (0.0..=1e3).contains(&self.speed)
    }

    pub(crate) fn look(&self) -> Option<Vec3> {
        (self.looks == 1).then_some(self.look)
    }
}

/// The innermost task that has a say in a thing decides it.
#[inline]
pub(crate) fn update_overrides(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &mut Brains,
    knowledge: &Knowledge,
    agent: usize,
) {
    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    let mut overrides = MovementOverrides::zeroed();
    let view = brains.view(fact_context, agent);
    overrides.hovers = view
        .tasks
        .iter()
        .any(|task| matches!(scene.definitions.kind(task), TaskKind::Hover(_)))
        .into();
    for task in view
        .tasks
        .iter()
        .filter(|task| task.status == Status::RUNNING)
    {
        let entry = &scene.definitions.tasks[task.number as usize];
        let turn = entry.kind.steer(&view, task, &mut overrides);
        overrides.strafes |= u8::from(entry.strafes);
        if let Some(TurnTo { subject, is_away }) = turn
            && let Some(spot) = view.locate(subject)
        {
            let place = if is_away {
                view.position() + evade::away_from(&view, spot.place) * 10.0
            } else {
                spot.place
            };
            let rise = if matches!(subject, Subject::Stimulus(_)) && !is_away {
                0.0
            } else {
                1.5
            };
            overrides.look = place + Vec3::Y * rise;
            overrides.looks = 1;
        }
    }
    brains.overrides[agent] = overrides;
}

/// The speed at which the object in `row` goes, unless its profile has one.
#[inline]
pub(crate) fn own_speed(
    scene: &Scene<'_>,
    objects: &Objects,
    overrides: &MovementOverrides,
    row: usize,
) -> f32 {
    match overrides.strafes {
        _ if overrides.speed > 0.0 => overrides.speed,
        1 => scene.agent_type(objects, row).strafe_speed,
        _ => motion::own_speed(objects, row),
    }
}
