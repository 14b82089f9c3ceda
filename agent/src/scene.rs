//! What real NPCs read and do not own: content, the level and the time.

use glam::Vec3;
use populace_core::{ObjectId, Time};
use populace_meta::objects::relation;
use populace_meta::{Objects, Presence, Setting};
use populace_nav::Journey;
use populace_tactics::sight::LineKind;
use populace_tactics::{Cover, Covers, Scenery};

use crate::tactical::volume::Sort;
use crate::tasks::task::Task;
use crate::{AgentDefinitions, AgentType};

/// What real NPCs read and do not own.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// What the meta AI reads too.
    pub setting: Setting<'a>,
    /// Content.
    pub definitions: &'a AgentDefinitions,
    /// The positions that are in memory.
    pub covers: &'a Covers,
    /// What blocks lines of sight.
    pub scenery: &'a Scenery,
}

impl Scene<'_> {
    /// The agent type of the object in `row`.
    #[inline]
    pub(crate) fn agent_type(&self, objects: &Objects, row: usize) -> &AgentType {
        &self.definitions.agent_types[usize::from(objects.kind[row])]
    }

    /// What decides which volumes are for the object in `row`.
    #[inline]
    pub(crate) fn sort(&self, objects: &Objects, row: usize) -> Sort {
        Sort {
            side: self.agent_type(objects, row).side,
            kind: Some(objects.kind[row]),
        }
    }

    /// The radius of what the object in `row` moves: its own body, or that of the root that it drives.
    #[inline]
    pub(crate) fn radius(&self, objects: &Objects, row: usize) -> f32 {
        self.agent_type(objects, objects.root(row)).radius
    }

    /// Which size of navmesh the object in `row` walks on.
    #[inline]
    pub(crate) fn mesh_size(&self, objects: &Objects, row: usize) -> u8 {
        let atlas = self.setting.mesh.atlas();
        atlas.size_for(self.radius(objects, row))
    }

    /// Where the eyes of the object in `row` are.
    #[inline]
    pub(crate) fn eye(&self, objects: &Objects, row: usize) -> Vec3 {
        objects.position(row) + Vec3::Y * self.agent_type(objects, row).eye_height
    }

    /// Whether the host finds the way of the body that is on `journey`, and moves it.
    #[inline]
    pub(crate) fn host_moves(&self, journey: &Journey) -> bool {
        self.setting.routing.profile(journey.own_profile).host_moves
    }

    /// The cover that `task` holds, if it holds one and that is still there.
    #[inline]
    pub(crate) fn cover_of(&self, task: &Task) -> Option<Cover> {
        self.covers.get(task.cover()?)
    }

    /// The static object that has `slot`. `NONE` gives that again.
    #[inline]
    pub(crate) fn owner_of(&self, slot: u32) -> u32 {
        self.setting
            .statics
            .slots()
            .get(slot as usize)
            .map_or(populace_core::NONE, |slot| slot.owner)
    }

    /// Writes for each of `segments` whether one can see along it, as far as the tiles in memory tell.
    pub(crate) fn test_sight(&self, segments: &[[Vec3; 2]], clear: &mut [bool]) {
        self.test_lines(LineKind::Sight, segments, clear);
    }

    /// The same for any kind of `line`.
    pub(crate) fn test_lines(&self, line: LineKind, segments: &[[Vec3; 2]], clear: &mut [bool]) {
        let is_shut =
            |gate| self.setting.routing.changes().gate(gate) != populace_nav::GateState::Open;
        self.scenery
            .test(self.setting.simd, line, is_shut, segments, clear);
    }

    /// Now on the play clock.
    #[inline]
    pub(crate) fn now(&self) -> Time {
        self.setting.clocks.play
    }

    /// Whether the faction of the object in `row` is hostile to that of another. A member of a party can be to all but allies.
    #[inline]
    pub(crate) fn is_hostile(&self, objects: &Objects, row: usize, other: usize) -> bool {
        if self.agent_type(objects, row).party.is_some() {
            return other != row && !self.are_allies(objects, row, other);
        }
        let [own, theirs] = [row, other].map(|row| self.agent_type(objects, row).faction);
        other != row
            && own.zip(theirs).is_some_and(|(own, theirs)| {
                relation::is_hostile(self.setting.rules, objects, own, theirs)
            })
    }

    /// The row of `other`, if it is real and alive, and the object in `row` takes it as a target.
    pub(crate) fn hostile(&self, objects: &Objects, row: usize, other: ObjectId) -> Option<usize> {
        objects
            .ids
            .row(other)
            .filter(|&other| self.is_hostile(objects, row, other))
            .filter(|&other| {
                objects.presence[other] == Presence::REAL && objects.health[other] > 0.0
            })
    }

    /// Whether two objects share a faction or a group.
    #[inline]
    pub(crate) fn are_allies(&self, objects: &Objects, a: usize, b: usize) -> bool {
        let faction = self.agent_type(objects, a).faction;
        let leader = objects.leader[a];
        a != b
            && ((faction.is_some() && faction == self.agent_type(objects, b).faction)
                || (!leader.is_null() && leader == objects.leader[b]))
    }
}
