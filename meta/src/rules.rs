//! All content that the meta AI uses.

use populace_core::{Metres, Name, Within};
use populace_nav::{Crossing, Profile};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Declared, DensityRules, DetailRules, Inventory, Mood, Need, PresenceRules, Schedule,
    SpawnerKind,
};

/// What becomes of an object that is far from all viewers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Far {
    /// The object goes on with its day.
    #[default]
    Lives,
    /// The object stays as and where it is.
    Hibernates,
    /// The object is removed, and its spawner remembers it. An object that has no spawner
    /// hibernates.
    Vanishes,
}

/// What the meta AI knows of a type.
#[derive(Clone, Debug)]
pub struct ObjectType {
    /// The type's name in content.
    pub name: Name,
    /// The name of the type's faction, or the empty name.
    pub faction: Name,
    /// Metres a second at a walk, on average.
    pub walk_speed: f32,
    /// Metres a second at a run.
    pub run_speed: f32,
    /// The type's travel profile, as an index into [`Rules::profiles`].
    pub profile: u8,
    /// A bit for each kind of crossing that the type's faction may pass.
    pub passes: u32,
    /// The type's needs.
    pub schedule: Schedule,
    /// The type's reactions, as indices into [`Rules::needs`].
    pub reactions: Vec<usize>,
    /// The labels that every object of the type has.
    pub labels: Vec<Name>,
    /// The health that an object starts with.
    pub health: f32,
    /// The level that an object starts at.
    pub level: u16,
    /// The items that an object starts with.
    pub inventory: Inventory,
    /// The facts that start at other than their default: an index into [`Rules::own_facts`], and
    /// the value.
    pub facts: Vec<(usize, f32)>,
    /// An object's first value of each of [`Rules::body_facts`].
    pub body: Vec<f32>,
    /// The radius of an object's tether round its home, unless it has none.
    pub tether: Option<f32>,
    /// The kinds of volume that are hard zones for the type.
    pub hard_zones: Vec<Name>,
    /// The radius of an object's body, in metres.
    pub radius: f32,
    /// Metres along an object's longest side.
    pub size: f32,
    /// Objects of higher importance are made real first.
    pub importance: u8,
    /// Whether the type is exempt from the density cap, from moods, and from fights out of sight.
    pub is_mandatory: bool,
    /// What becomes of an object far from all viewers.
    pub far: Far,
    /// How many riders an object carries.
    pub seats: u8,
    /// The health that an object takes from its foe in a second of a fight out of sight, for each
    /// level.
    pub strength: f32,
    /// The factions that the type fights out of sight.
    pub foes: Vec<Name>,
}

/// The `[groups]` table of content.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename = "groups", default, deny_unknown_fields)]
pub struct GroupRules {
    /// How near members keep to their leader (4).
    pub distance: Within<1, 100>,
    /// The most members of a soft group (8).
    pub cap: u16,
    /// How near to its leader's slot a member looks for its own (30).
    pub spread: Metres,
}

impl Default for GroupRules {
    fn default() -> Self {
        Self {
            distance: Within(4.0),
            cap: 8,
            spread: Within(30.0),
        }
    }
}

/// All content that the meta AI uses.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Ranges, caps and periods.
    pub presence: PresenceRules,
    /// The levels of detail.
    pub detail: DetailRules,
    /// The size and the cap of cells.
    pub density: DensityRules,
    /// How groups keep together.
    pub groups: GroupRules,
    /// Every need. The last is built in: that of a group's members to keep up with their leader.
    pub needs: Vec<Need>,
    /// The schedules that have a name.
    pub schedules: Vec<Schedule>,
    /// Every label of dynamic objects.
    pub labels: Vec<Name>,
    /// The kinds of spawner, and then one for each type.
    pub spawners: Vec<SpawnerKind>,
    /// The moods.
    pub moods: Vec<Mood>,
    /// The kinds of volume that are interiors, each with its cap and the metres from which a viewer sees in.
    pub interiors: Vec<(Name, Option<u32>, f32)>,
    /// What the meta AI knows of each type.
    pub object_types: Vec<ObjectType>,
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
    /// The facts that an object has only while it is real.
    pub body_facts: Vec<Declared>,
    /// The factions.
    pub factions: Vec<Name>,
    /// For each faction, a row that says whether it takes the members of each faction as targets.
    pub hostilities: Vec<bool>,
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

    /// The number of the need with this name.
    pub fn need(&self, name: Name) -> Option<usize> {
        self.needs.iter().position(|need| need.name == name)
    }

    /// A bit for each kind of crossing that an object of the type `kind` may pass, given the items
    /// that it `has`.
    #[inline]
    pub fn passes(&self, kind: u16, has: impl Fn(u16) -> bool) -> u32 {
        self.keys.iter().filter(|&&(item, _)| has(item)).fold(
            self.object_types[usize::from(kind)].passes,
            |all, (_, bit)| all | bit,
        )
    }

    /// Whether the host moves the bodies of any profile.
    #[inline]
    pub fn has_hosted_profile(&self) -> bool {
        self.profiles.iter().any(|profile| profile.host_moves)
    }
}
