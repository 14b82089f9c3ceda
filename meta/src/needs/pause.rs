//! Pauses on a patrol. A point of the round has one if a slot with the pause's label lies by it.

use populace_core::{Name, Names, PlayDuration, Spanned, Time, flat};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Need, Objects, Presence, Routine, Setting, Slot, routine};

/// A slot lies by a point within this many metres.
const BY_POINT: f32 = 1.0;
/// The most pauses of one need.
pub(crate) const MOST_PAUSES: usize = 32;

/// A pause on a patrol, as content gives it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "pause", deny_unknown_fields)]
pub struct PauseEntry {
    /// The points that have it: those within a metre of a slot with this label. The NPC faces as that slot does.
    label: String,
    /// How long it stands there.
    lasts: PlayDuration,
    /// What the host plays meanwhile.
    pub action: Option<Spanned<String>>,
}

/// A pause on a patrol.
#[derive(Clone, Debug)]
pub struct Pause {
    /// The label of the slots by which it is made.
    pub label: String,
    /// How long it takes, on the play clock.
    pub lasts: Time,
    /// The action to play meanwhile, or the empty name.
    pub action: Name,
}

impl PauseEntry {
    pub(crate) fn compile(self, names: &mut Names) -> Pause {
        Pause {
            label: self.label,
            lasts: self.lasts.0,
            action: self
                .action
                .map_or(Name::default(), |action| names.intern(action.get_ref())),
        }
    }
}

impl Pause {
    /// The slot that marks this pause at the point of the round where `routine` is, if any does.
    pub fn marker<'a>(&self, setting: &Setting<'a>, routine: &Routine) -> Option<&'a Slot> {
        let statics = setting.statics;
        let slots = statics.slots();
        let point = slots.get(routine.slot as usize)?.position;
        let is_by_point = |slot: u32| slots[slot as usize].position.distance(point) <= BY_POINT;
        let slot = statics
            .labelled(statics.find_label(&self.label)?)
            .nearest::<1>(setting.simd, flat(point), [0.0, BY_POINT], is_by_point)
            .next()?;
        Some(&slots[slot as usize])
    }
}

/// Starts any pause of the object in `row`, which came to a point of its round `late` ago. Returns how long ago it was free to go on,
/// unless it is still to stand.
pub(crate) fn make_pause(
    setting: &Setting<'_>,
    objects: &mut Objects,
    row: usize,
    need: &Need,
    late: Time,
) -> Option<Time> {
    let routine = &mut objects.routine[row];
    routine.pause = 0;
    let mut pauses = need.pauses.iter().zip(1..);
    let marked =
        pauses.find_map(|(pause, number)| Some((pause, number, pause.marker(setting, routine)?)));
    let Some((pause, number, marker)) = marked else {
        return Some(late);
    };
    if late >= pause.lasts {
        return Some(late - pause.lasts);
    }
    routine.pause = number;
    routine::look_in(objects, row, setting.clocks.play + pause.lasts - late);
    if objects.presence[row] != Presence::REAL {
        // A body turns by its intent.
        objects.facing[row] = marker.facing();
    }
    None
}
