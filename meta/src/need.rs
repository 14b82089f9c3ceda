//! Needs, and how each type of object lives.

use populace_core::{Duration, Metres, Name, Names, Reader, Within};
use populace_nav::{Crossing, Profile};
use serde::Deserialize;
use toml::Spanned;

use crate::{Declared, Inventory, PresenceRules};

/// The most needs that one type has.
pub const MAX_NEEDS: usize = 8;

/// A need, as content gives it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NeedEntry {
    label: String,
    every: Duration,
    lasts: Duration,
    /// What the host plays while the need is being met.
    pub action: Option<Spanned<String>>,
    beyond: Option<Spanned<Metres>>,
    within: Option<Metres>,
}

/// Something that an object does now and then, at a static object.
#[derive(Clone, Debug)]
pub struct Need {
    /// Its name in content.
    pub name: Name,
    /// The label of the static objects that meet it.
    pub label: String,
    /// How often it wants meeting. The need that has gone longest for its period comes first.
    pub every: Duration,
    /// How long meeting it takes, from arrival.
    pub lasts: Duration,
    /// The action to play meanwhile, or the empty name.
    pub action: Name,
    /// The least and the most distance to a slot.
    pub range: [f32; 2],
}

impl NeedEntry {
    /// The need called `name`.
    pub fn compile(self, reader: &mut Reader<'_>, names: &mut Names, name: &str) -> Option<Need> {
        let Within(within) = self.within.unwrap_or(Within(500.0));
        let beyond = match self.beyond {
            Some(beyond) if beyond.get_ref().0 >= within => {
                return reader.fail(beyond.span(), format!("`beyond` must be less than `within`, which is {within}"));
            }
            beyond => beyond.map_or(0.0, |beyond| beyond.get_ref().0),
        };
        let action = self.action.map_or(Name::default(), |action| names.intern(action.get_ref()));
        let (label, every, lasts) = (self.label, self.every, self.lasts);
        Some(Need { name: names.intern(name), label, every, lasts, action, range: [beyond, within] })
    }
}

/// What the meta AI knows of a type.
#[derive(Clone, Debug)]
pub struct Lifestyle {
    /// Its name in content.
    pub name: Name,
    /// Metres a second, on average.
    pub walk_speed: f32,
    /// Metres a second, when it runs.
    pub run_speed: f32,
    /// A place in [`Rules::profiles`].
    pub profile: u8,
    /// A bit for each kind of crossing that its faction may pass.
    pub passes: u32,
    /// Places in [`Rules::needs`]; at most [`MAX_NEEDS`].
    pub needs: Vec<usize>,
    /// The health that it starts with.
    pub health: f32,
    /// What it starts with.
    pub inventory: Inventory,
    /// The places in [`Rules::own_facts`] of those that it starts with other values of.
    pub facts: Vec<(usize, f32)>,
}

/// All content that the meta AI uses.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Ranges, caps and periods.
    pub presence: PresenceRules,
    /// Every need.
    pub needs: Vec<Need>,
    /// One for each type.
    pub lifestyles: Vec<Lifestyle>,
    /// The items.
    pub items: Vec<Name>,
    /// The profiles that are in use. The first is the default.
    pub profiles: Vec<Profile>,
    /// The kinds of crossing.
    pub crossings: Vec<Crossing>,
    /// Items that let whoever has them pass, each with a bit for its kind of crossing.
    pub keys: Vec<(u16, u32)>,
    /// The facts that each object has its own value of.
    pub own_facts: Vec<Declared>,
    /// The facts of the world.
    pub world_facts: Vec<Declared>,
}

impl Rules {
    /// The number of the profile with this name. The empty name is the default.
    pub fn profile(&self, name: Name) -> Option<u8> {
        self.profiles
            .iter()
            .position(|profile| profile.name == name || name == Name::default())
            .map(|place| place as u8)
    }

    /// A bit for each kind of crossing that one of the type `kind` may pass, given the items that it `has`.
    #[inline]
    pub fn passes(&self, kind: u16, has: impl Fn(u16) -> bool) -> u32 {
        self.keys
            .iter()
            .filter(|&&(item, _)| has(item))
            .fold(self.lifestyles[usize::from(kind)].passes, |all, (_, bit)| all | bit)
    }

    /// Need number `nth` of the type `kind`.
    #[inline]
    pub fn need(&self, kind: u16, nth: u8) -> &Need {
        &self.needs[self.lifestyles[usize::from(kind)].needs[usize::from(nth)]]
    }
}
