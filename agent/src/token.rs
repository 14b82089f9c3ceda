//! Tokens, which limit how many do something at once.

use populace_core::{Name, Reader, Value};
use populace_meta::Population;
use serde::Deserialize;

use crate::{Agents, Scene};

/// Who shares the tokens of one kind.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Per {
    #[default]
    World,
    Faction,
    /// Those of one faction who have one target.
    Target,
}

/// A kind of token.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Token {
    /// Its name.
    #[serde(skip)]
    pub name: Name,
    count: u16,
    #[serde(default)]
    per: Per,
}

impl Token {
    /// Reads one that is a count or a table. If that has problems there are none of it.
    pub fn load(reader: &mut Reader<'_>, name: Name, value: &Value<'_>) -> Self {
        let token = match value.get_ref().is_table() {
            true => reader.read(value),
            false => reader.read(value).map(|count| Self { count, ..Self::default() }),
        };
        Self { name, ..token.unwrap_or_default() }
    }

    /// How many can be held in the whole world.
    pub(crate) fn room(&self) -> u16 {
        if self.per == Per::World { self.count } else { u16::MAX }
    }
}

impl Agents {
    /// Whether those with whom the task would share the kind of token with this `number` have left one. It notes who those are.
    pub(crate) fn has_token_left(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        (seat, channel): (usize, usize),
        number: usize,
    ) -> bool {
        let (token, brains) = (scene.library.tokens[number], &mut self.brains);
        let aim = match token.per {
            Per::World => return true,
            Per::Faction => 0,
            Per::Target => brains.contacts[seat][0].if_known().map_or(0, |target| target.object.index() as u32 + 1),
        };
        let side = scene.mind(&population.objects, brains.object[seat].index()).side;
        (brains.tasks[seat][channel].aim, brains.tasks[seat][channel].item) = (aim, side);
        let tasks = brains.tasks.iter().flat_map(|tasks| tasks.iter());
        let held = tasks.filter(|task| task.claim.thing() == Some(number) && (task.aim, task.item) == (aim, side));
        held.count() < token.count.into()
    }
}
