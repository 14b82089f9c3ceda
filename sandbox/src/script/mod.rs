//! What the game does to the world at set times.

mod check;
mod deeds;
mod directives;
mod pieces;

use std::collections::BTreeMap;

use populace::internal::Spanned;
use populace::{ObjectId, PropId, VolumeId, World};

use crate::gunfire::Field;
use crate::run::Named;
use crate::scenario::{Deed, ScriptEntry};
use crate::{Error, FRAMES_PER_SECOND};
pub(crate) use check::check;
use deeds::Cue;
pub(crate) use pieces::swap_pieces;

/// What the script has made, by name.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Made {
    props: BTreeMap<String, PropId>,
    pub(crate) volumes: BTreeMap<String, VolumeId>,
    /// Where each scouting camera is, and the frame at which it ends.
    pub(crate) scouts: Vec<([f32; 3], u64)>,
    /// Each frame at which the first player has taken over another object, with that and where it stood.
    pub(crate) handovers: Vec<(u64, ObjectId, glam::Vec3)>,
}

/// The objects that have a name, or else are of the type with that name.
fn called(world: &World, named: &Named, text: &str) -> Vec<ObjectId> {
    let is_of_type = |id: &ObjectId| {
        world.object(*id).map(|object| object.type_name) == world.content().name(text)
    };
    named
        .get(text)
        .cloned()
        .unwrap_or_else(|| world.objects().filter(is_of_type).collect())
}

impl Deed {
    /// The names of the objects that it speaks of, besides those that it is done to.
    fn others(&self) -> impl Iterator<Item = &Spanned<String>> {
        let (first, second) = match self {
            Self::Control(other)
            | Self::Follow(other)
            | Self::Defend(other)
            | Self::Join(other)
            | Self::Drive(other)
            | Self::Board(other)
            | Self::Threat { other, .. } => (Some(other), None),
            Self::Throw { source, .. } | Self::Shoot { source, .. } => (Some(source), None),
            Self::Stimulus { source, .. } => (source.as_ref(), None),
            Self::Order(entry) | Self::Objective(entry) => (entry.target.as_ref(), None),
            Self::QuestGoal(entry) => (entry.target.as_ref(), entry.waits_for.as_ref()),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }
}

fn frame(seconds: f32) -> u64 {
    (seconds * FRAMES_PER_SECOND as f32).round() as u64
}

impl ScriptEntry {
    pub(crate) fn is_due(&self, frames: u64) -> bool {
        let last = self.every.map_or(frame(self.at.0), |_| {
            self.until.map_or(u64::MAX, |until| frame(until.0))
        });
        let period = self.every.map_or(1, |every| frame(every.0).max(1));
        (frame(self.at.0)..=last).contains(&frames)
            && (frames - frame(self.at.0)).is_multiple_of(period)
    }
}

/// Does what is due after this many `frames`.
pub(crate) fn play(
    field: &mut Field<'_>,
    named: &Named,
    made: &mut Made,
    frames: u64,
) -> Result<(), Error> {
    let stage = field.stage;
    let scenario = &stage.scenario;
    let entries = scenario.file.script.iter();
    for entry in entries.filter(|entry| entry.get_ref().is_due(frames)) {
        let ScriptEntry { who, deed, .. } = entry.get_ref();
        let called = who
            .iter()
            .chain(deed.others())
            .map(|who| (who.get_ref(), called(field.world, named, who.get_ref())))
            .collect();
        let spots = match deed {
            Deed::Send {
                site: Some(site), ..
            } => scenario.spots(&stage.terrain, site)?,
            _ => &[],
        };
        let cue = Cue {
            stage,
            frames,
            called,
            spots,
        };
        let objects = who
            .as_ref()
            .map_or(&[ObjectId::NULL][..], |who| &cue.called[who.get_ref()]);
        // A spawner's name stands for those that have vanished too.
        let may_have_vanished = who.as_ref().is_some_and(|who| {
            let mut listed = scenario.file.objects.iter();
            listed.all(|it| it.name.as_ref() != Some(who.get_ref()))
        });
        for (nth, &object) in objects.iter().enumerate() {
            if may_have_vanished && !object.is_null() && field.world.object(object).is_none() {
                continue;
            }
            let answer = cue.perform(field, made, deed, nth, object)?;
            answer.map_err(|error| scenario.refused(entry, error))?;
        }
    }
    Ok(())
}
