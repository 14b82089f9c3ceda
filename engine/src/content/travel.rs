//! Compiling profiles and kinds of crossing.

use std::collections::BTreeMap;

use populace_core::{Metres, Names, Problems, Reader, Spanned, Within};
use populace_meta::Rules;
use populace_nav::{Crossing, Flight, MAX_CROSSINGS, MAX_PROFILES, Manner, Profile};
use schemars::JsonSchema;
use serde::Deserialize;

use super::load::Reference;
use super::sections::{Sections, Value};

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "profile", deny_unknown_fields)]
pub(super) struct ProfileEntry {
    /// What a metre of each property costs.
    costs: BTreeMap<String, Spanned<f32>>,
    /// Metres a second.
    speed: Option<Within<0, 200>>,
    /// Makes it a vehicle.
    turn_radius: Option<Metres>,
    /// Makes it a flier.
    flight: Option<FlightEntry>,
    /// Whether the host finds the paths and moves the bodies.
    #[serde(default)]
    host_moves: bool,
    /// Whether types with no profile take it.
    #[serde(default)]
    default: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "flight", deny_unknown_fields)]
struct FlightEntry {
    /// Metres a second.
    speed: Within<0, 200>,
    /// Metres above the level (5).
    clearance: Option<Within<1, 1000>>,
    /// Metres a second up and down (its speed).
    climb: Option<Within<0, 200>>,
    /// The distance from which it flies (15, or if the profile has a speed, wherever that is quicker).
    beyond: Option<Metres>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename = "manner", deny_unknown_fields)]
struct MannerEntry {
    /// What the host plays.
    action: Reference,
    /// What it adds to a route, in metres (0).
    cost: Option<Metres>,
    /// Whether it walks to the panel first.
    #[serde(default)]
    at_panel: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "crossing", deny_unknown_fields)]
pub(super) struct CrossingEntry {
    /// The manner of crossing.
    calm: MannerEntry,
    /// The manner for an NPC that has a target.
    combat: Option<MannerEntry>,
    /// The profiles that fit through.
    profiles: Option<Vec<Reference>>,
    /// Who may pass.
    factions: Option<Vec<Reference>>,
    /// Whoever has this may pass.
    item: Option<Reference>,
    /// For a ferry, the profile in which it travels.
    by: Option<Reference>,
}

/// Profiles and crossings, while types are still being read. Each profile costs memory in every world, so only those
/// are kept that something uses.
pub(super) struct Travel {
    declared: Vec<Profile>,
    /// Places in `declared`. The first is the default.
    used: Vec<usize>,
    crossings: Vec<Kind>,
}

struct Kind {
    crossing: Crossing,
    /// Places in `declared`, and among the factions.
    profiles: Option<Vec<usize>>,
    factions: Option<Vec<usize>>,
    item: Option<usize>,
}

impl Travel {
    pub(super) fn load(
        sections: &Sections<'_>,
        problems: &mut Problems,
        names: &mut Names,
    ) -> Self {
        let mut default = None;
        let profiles = sections.read("profiles", problems, |reader, name, value| {
            let entry: ProfileEntry = reader.read(value)?;
            if let Some(cost) = entry
                .costs
                .values()
                .find(|cost| !(0.1..=1000.0).contains(cost.get_ref()))
            {
                return reader.fail(cost.span(), "expected a number from 0.1 to 1000");
            } else if entry.default
                && let Some(other) = default.replace(name.to_owned())
            {
                return reader.fail(
                    value.span(),
                    format!("the profile `{other}` is the default already"),
                );
            }
            let costs = entry
                .costs
                .into_iter()
                .map(|(property, cost)| (property, cost.into_inner()))
                .collect();
            let flight = entry.flight.map(
                |FlightEntry {
                     speed,
                     clearance,
                     climb,
                     beyond,
                 }| Flight {
                    speed: speed.0,
                    clearance: clearance.map_or(5.0, |metres| metres.0),
                    climb: climb.unwrap_or(speed).0,
                    beyond: beyond
                        .map(|metres| metres.0)
                        .or(entry.speed.is_none().then_some(15.0)),
                },
            );
            let turn_radius = entry.turn_radius.map(|metres| metres.0.max(0.1));
            Some(Profile {
                name: names.intern(name),
                costs,
                speed: entry.speed.map(|speed| speed.0),
                turn_radius,
                flight,
                host_moves: entry.host_moves,
            })
        });
        // With no default in content, one that may go anywhere comes after all others.
        let anywhere = Profile {
            costs: vec![("*".into(), 1.0)],
            ..Profile::default()
        };
        let first = sections
            .names("profiles")
            .position(|name| Some(name) == default.as_deref())
            .unwrap_or(profiles.len());
        let declared = profiles
            .into_iter()
            .map(Option::unwrap_or_default)
            .chain([anywhere])
            .collect();
        let mut travel = Self {
            declared,
            used: vec![first],
            crossings: Vec::new(),
        };
        sections.read("crossings", problems, |reader, name, value| {
            travel.load_crossing(reader, sections, names, name, value)
        });
        travel
    }

    fn load_crossing(
        &mut self,
        reader: &mut Reader<'_>,
        sections: &Sections<'_>,
        names: &mut Names,
        name: &str,
        value: &Value<'_>,
    ) -> Option<()> {
        let entry: CrossingEntry = reader.read(value)?;
        if self.crossings.len() == MAX_CROSSINGS {
            return reader.fail(
                value.span(),
                format!("the limit is {MAX_CROSSINGS} kinds of crossing"),
            );
        }
        let mut manner = |given: &MannerEntry| {
            reader.find("action", &given.action, sections.names("actions"))?;
            let cost = given.cost.map_or(0, |metres| (metres.0 * 100.0) as u32);
            Some(Manner {
                action: names.intern(given.action.get_ref()),
                cost,
                at_panel: given.at_panel,
            })
        };
        let calm = manner(&entry.calm)?;
        let manners = [calm, entry.combat.as_ref().map_or(Some(calm), manner)?];
        let mut places = |what, table, given: Option<&[Reference]>| {
            given.map_or(Some(None), |given| {
                reader
                    .find_all(what, given, sections.names(table))
                    .map(Some)
            })
        };
        let profiles = places("profile", "profiles", entry.profiles.as_deref())?;
        let factions = places("faction", "factions", entry.factions.as_deref())?;
        let item = places("item", "items", Some(entry.item.as_slice()))?
            .and_then(|mut places| places.pop());
        let by = if entry.by.is_some() {
            Some(self.profile(reader, sections, entry.by.as_ref())?)
        } else {
            None
        };
        let crossing = Crossing {
            name: name.to_owned(),
            profiles: 0,
            restricted: factions.is_some() || item.is_some(),
            manners,
            by,
        };
        self.crossings.push(Kind {
            crossing,
            profiles,
            factions,
            item,
        });
        Some(())
    }

    /// The number of the profile that is referred to, or of the default. It is in use from now on.
    pub(super) fn profile(
        &mut self,
        reader: &mut Reader<'_>,
        sections: &Sections<'_>,
        name: Option<&Reference>,
    ) -> Option<u8> {
        let Some(name) = name else { return Some(0) };
        let declared = reader.find("profile", name, sections.names("profiles"))?;
        let number = self
            .used
            .iter()
            .position(|&other| other == declared)
            .unwrap_or(self.used.len());
        if number == MAX_PROFILES {
            return reader.fail(
                name.span(),
                format!("the limit is {MAX_PROFILES} profiles in use"),
            );
        } else if number == self.used.len() {
            self.used.push(declared);
        }
        Some(number as u8)
    }

    /// A bit for each kind of crossing that a member of `faction` may pass with no item.
    pub(super) fn passes(&self, faction: Option<usize>) -> u32 {
        let passes = |kind: &Kind| {
            !kind.crossing.restricted
                || kind
                    .factions
                    .iter()
                    .flatten()
                    .any(|&other| Some(other) == faction)
        };
        self.crossings
            .iter()
            .rev()
            .fold(0, |all, kind| all << 1 | u32::from(passes(kind)))
    }

    pub(super) fn finish(self, rules: &mut Rules) {
        rules.profiles = self
            .used
            .iter()
            .map(|&declared| self.declared[declared].clone())
            .collect();
        for (
            Kind {
                mut crossing,
                profiles,
                item,
                ..
            },
            number,
        ) in self.crossings.into_iter().zip(0..)
        {
            // A boat goes round by the water, and not over its own ferry.
            let fits = |&(declared, used): &(&usize, u8)| {
                Some(used) != crossing.by
                    && profiles.as_ref().is_none_or(|all| all.contains(declared))
            };
            crossing.profiles = self
                .used
                .iter()
                .zip(0..)
                .filter(fits)
                .fold(0, |all, (_, used)| all | 1 << used);
            rules.crossings.push(crossing);
            rules
                .keys
                .extend(item.map(|item| (item as u16, 1 << number)));
        }
    }
}
