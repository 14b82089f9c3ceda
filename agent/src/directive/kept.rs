//! Directives by name and by key, for other content or another level.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::{Events, NONE, ObjectId, Reason, Time, stored_position};
use populace_meta::{Adjustment, AdjustmentKind, Objects, objects};
use serde::{Deserialize, Serialize};

use super::{Brief, Directive, Directives, Layer, ending};
use crate::Scene;
use crate::squad::Squads;

/// Saves hold this, so its layout never changes.
#[derive(Serialize, Deserialize)]
pub struct KeptDirectives {
    all: Vec<Kept>,
    last_id: u64,
}

#[derive(Serialize, Deserialize)]
struct Kept {
    id: u64,
    is_objective: bool,
    kind: String,
    members: Vec<ObjectId>,
    target: ObjectId,
    place: Option<String>,
    option: String,
    /// Its position and its facing.
    pose: [Vec3; 2],
    radius: f32,
    is_unplaced: bool,
    rank: i32,
    /// Its time, and when that runs out.
    times: [Time; 2],
    progress: f32,
    leg: u32,
}

/// Records each directive by name and by key.
pub fn kept_directives(scene: &Scene<'_>, squads: &Squads) -> KeptDirectives {
    let directives = &squads.directives;
    let kept = |directive @ &Directive {
                    id,
                    brief,
                    until,
                    progress,
                    leg,
                    ..
                }: &Directive| Kept {
        id,
        is_objective: directive.layer() == Layer::Objective,
        kind: scene
            .setting
            .names
            .text(directive.kind(scene.definitions).name)
            .into(),
        members: directives.rosters[directives.roster(id)]
            .iter()
            .map(|member| member.object)
            .collect(),
        target: brief.target,
        place: scene
            .setting
            .statics
            .key(brief.place as usize)
            .map(Into::into),
        option: scene.setting.names.text(brief.option).into(),
        pose: [brief.position, brief.facing],
        radius: brief.radius,
        is_unplaced: brief.is_unplaced == 1,
        rank: brief.rank,
        times: [brief.time, until],
        progress,
        leg,
    };
    KeptDirectives {
        all: directives.all.iter().map(kept).collect(),
        last_id: directives.last_id,
    }
}

/// Puts those that still fit in the place of all that there are. The others fail.
pub fn restore_directives(
    scene: &Scene<'_>,
    objects: &Objects,
    squads: &mut Squads,
    kept: &KeptDirectives,
    events: &mut Events,
) -> Vec<Adjustment> {
    let setting = &scene.setting;
    let mut lost = Vec::new();
    let mut directives = Directives::default();
    for it in &kept.all {
        let layer = Layer::ALL[usize::from(it.is_objective)];
        let name = setting.names.find(&it.kind);
        let kind = scene
            .definitions
            .directives(layer)
            .position(|(other, _)| Some(other) == name);
        let place = it
            .place
            .as_ref()
            .map_or(Some(NONE), |key| Some(setting.statics.find(key)? as u32));
        let [position, facing] = it.pose;
        let [time, until] = it.times;
        let &Kept {
            id,
            target,
            radius,
            rank,
            progress,
            leg,
            ..
        } = it;
        let brief = Brief {
            target,
            time,
            position,
            facing,
            radius,
            place: place.unwrap_or(NONE),
            kind: kind.unwrap_or(0) as u32,
            rank,
            option: setting.names.find(&it.option).unwrap_or_default(),
            is_unplaced: it.is_unplaced.into(),
        };
        let directive = Directive {
            id,
            brief,
            until,
            progress,
            leg,
            layer: layer as u64,
            ..Directive::zeroed()
        };
        let is_valid =
            stored_position(position).is_some() && (facing + radius + progress).is_finite();
        if kind.and(place).is_some() && is_valid && id > directives.last_id {
            directives.add(directive, it.members.iter().copied());
            directives.last_id = id;
        } else if let Some(&object) = it
            .members
            .iter()
            .find(|&&object| objects.ids.row(object).is_some())
        {
            events.push(objects::signed(
                objects,
                ending(&directive, object, name.unwrap_or_default(), Reason::Reload),
            ));
            lost.push(Adjustment::of(
                objects,
                AdjustmentKind::ValueLost,
                object,
                &it.kind,
            ));
        }
    }
    squads.directives = Directives {
        last_id: kept.last_id.max(directives.last_id),
        ..directives
    };
    lost
}
