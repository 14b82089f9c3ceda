//! Compiling one type from all of its keys.

use std::collections::BTreeMap;
use std::num::{NonZeroU8, NonZeroU16};

use populace_agent::entries::{AlertEntry, Node, SightEntry, ThreatEntry};
use populace_agent::{AgentType, Loader, PartyRules, Senses};
use populace_core::schema::{Anything, ByFact, ByHand, Either, FactValue, Table, allow_steps};
use populace_core::{PlayDuration, Reader, SECOND, Spanned, Within, hash_value};
use populace_meta::{Far, Inventory, ObjectType, Property, Rules, Schedule};
use populace_planner::tree::{Region, TreeId};
use schemars::JsonSchema;
use serde::Deserialize;

use super::inherit::INHERITED;
use super::load::Reference;
use super::sections::{Sections, Value};
use super::travel::Travel;

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "type", deny_unknown_fields)]
#[expect(dead_code, reason = "some keys are read by hand")]
#[schemars(transform = allow_steps)]
pub(super) struct TypeEntry {
    /// The type whose keys it starts from.
    extends: ByHand<String>,
    /// The modifiers that are laid on top of it, in order.
    modifiers: ByHand<Vec<String>>,
    /// Its behaviour tree, by name or written out.
    tree: ByHand<Either<String, Node>>,
    /// The arguments of its `tree`.
    with: ByHand<Table<Anything>>,
    /// Facts and motives that it starts with other values of.
    facts: ByHand<ByFact<FactValue>>,
    /// How it sees. Without this it notices nobody.
    sight: ByHand<SightEntry>,
    /// How it takes alarm, and calms down.
    alert: ByHand<AlertEntry>,
    /// How it ranks its targets.
    threat: ByHand<ThreatEntry>,
    /// Its faction.
    faction: Option<Reference>,
    /// Up to 8 needs. "..." stands for those of the extended type.
    #[serde(default)]
    needs: Vec<Reference>,
    /// Its options. "..." stands for those of the extended type.
    #[serde(default)]
    options: Vec<Reference>,
    /// The actions that it plans with. "..." stands for those of the extended type.
    #[serde(default)]
    actions: Vec<Reference>,
    /// Its needs by the time of day, in place of `needs`.
    schedule: Option<Reference>,
    /// The needs that stimuli set off.
    #[serde(default)]
    reactions: Vec<Reference>,
    /// What it can be found by.
    #[serde(default)]
    labels: Vec<String>,
    /// The level that it starts at (1).
    level: Option<NonZeroU16>,
    /// Its longest side in metres, which gives its bulk range.
    size: Option<Within<0, 1000>>,
    /// From 0 to 255: the more important are real first (0).
    #[serde(default)]
    importance: u8,
    /// Whether it is exempt from the density cap, from moods and from fights out of sight.
    #[serde(default)]
    mandatory: bool,
    /// What becomes of it far from all viewers.
    #[serde(default)]
    far: Far,
    /// How many it carries (0).
    #[serde(default)]
    seats: u8,
    /// The health that it takes in a second of a fight out of sight, for each level (5).
    strength: Option<Within<0, 1_000_000>>,
    /// How it gets about.
    profile: Option<Reference>,

    /// How fast it walks, in metres a second (1.4).
    walk_speed: Option<Within<0, 200>>,
    /// How fast it runs, in metres a second (4.5).
    run_speed: Option<Within<0, 200>>,
    /// How fast it strafes, in metres a second (2.5).
    strafe_speed: Option<Within<0, 200>>,
    /// What the cooldowns of its options are multiplied by (1).
    cooldown_factor: Option<Within<0, 1000>>,
    /// The roles that it can be given in a disturbance.
    #[serde(default)]
    roles: Vec<Reference>,
    /// The type that its `make` tasks make.
    makes: Option<Reference>,
    /// Whether it dies with the one who made it.
    #[serde(default)]
    needs_maker: bool,
    /// The radius of its tether round its home.
    tether: Option<Within<1, 10_000>>,
    /// Makes it a member of the party that is its group.
    party: Option<PartyRules>,
    /// Whether it takes targets only so as to keep away from them.
    #[serde(default)]
    harmless: bool,
    /// The height of its eyes, in metres (1.6).
    eye_height: Option<Within<0, 100>>,
    /// The radius of its body, in metres (0.3).
    radius: Option<Within<0, 50>>,
    /// Whether it steers round others (true).
    gives_way: Option<bool>,
    /// How long it makes no headway before it tries another way (1.5 s).
    patience: Option<PlayDuration>,
    /// The longest that its body holds one velocity, where nothing is in its way (0.55 s). With less than two frames, it steers in each.
    steer_period: Option<PlayDuration>,
    /// Frames between thoughts (4).
    think_frames: Option<NonZeroU8>,
    /// The health that it starts with (100).
    health: Option<Spanned<Within<0, 1_000_000_000>>>,
    /// What it starts with, by item.
    #[serde(default)]
    inventory: BTreeMap<Reference, Spanned<Within<0, 16_777_216>>>,
}

/// The number that a type has for `key` if it gives none.
pub(super) fn default_of(key: &str) -> Option<f32> {
    Some(match key {
        "size" | "importance" | "seats" => 0.0,
        "level" | "cooldown_factor" => 1.0,
        "walk_speed" => 1.4,
        "run_speed" => 4.5,
        "strafe_speed" => 2.5,
        "eye_height" => 1.6,
        "radius" => 0.3,
        "think_frames" => 4.0,
        "strength" => 5.0,
        "health" => 100.0,
        _ => return None,
    })
}

fn or_default<const LEAST: i32, const MOST: i32>(
    given: Option<Within<LEAST, MOST>>,
    key: &str,
) -> f32 {
    given
        .map(|number| number.0)
        .or(default_of(key))
        .unwrap_or_default()
}

/// All that types refer to.
pub(super) struct Types<'a, 'i> {
    pub(super) sections: &'a Sections<'i>,
    pub(super) loader: Loader<'a, 'i>,
    pub(super) rules: &'a Rules,
    pub(super) travel: Travel,
    /// Each has `None` for an entry that has problems.
    pub(super) trees: BTreeMap<String, Option<TreeId>>,
    pub(super) actions: Vec<Option<Option<usize>>>,
    pub(super) routine: TreeId,
    /// The trees that types have written out or given arguments, by a hash of that. Variants share them.
    pub(super) own_trees: BTreeMap<u64, TreeId>,
}

impl<'i> Types<'_, 'i> {
    fn tree(&mut self, reader: &mut Reader<'_>, value: &Value<'i>) -> Option<TreeId> {
        let keys = ["tree", "with"]
            .into_iter()
            .filter_map(|key| value.get_ref().get(key));
        let hash = keys.fold(
            value.get_ref().get("tree").is_some().into(),
            |hash, value| hash_value(value, hash),
        );
        let tree = self
            .own_trees
            .get(&hash)
            .copied()
            .or_else(|| self.read_tree(reader, value))?;
        Some(*self.own_trees.entry(hash).or_insert(tree))
    }

    fn read_tree(&mut self, reader: &mut Reader<'_>, value: &Value<'i>) -> Option<TreeId> {
        match (value.get_ref().get("tree"), value.get_ref().get("with")) {
            (None, None) => Some(self.routine),
            (Some(tree), None) if tree.get_ref().is_table() => {
                self.loader.tree(reader, Region::Type, tree)
            }
            (Some(tree), with) if !tree.get_ref().is_table() => {
                let name = reader.read(tree)?;
                let root = self.loader.subtrees.used(reader, &name, with)?;
                if with.is_none() {
                    self.trees[name.get_ref()]
                } else {
                    self.loader.tree(reader, Region::Type, &root)
                }
            }
            (_, with) => reader.fail(
                with?.span(),
                "`with` gives the parameters of a `tree` that is named",
            ),
        }
    }

    /// What the meta AI and real NPCs know of the type `name`.
    pub(super) fn compile(
        &mut self,
        reader: &mut Reader<'_>,
        name: &str,
        value: &Value<'i>,
    ) -> Option<(ObjectType, AgentType)> {
        let entry = reader.read::<TypeEntry>(value);
        let sections = self.sections;
        let tree = self.tree(reader, value);
        let facts = &self.loader.definitions.facts;
        let facts = reader.by_fact(
            value.get_ref().get("facts"),
            facts.words(),
            |reader, fact, kind, value| {
                let Some(own @ (Property::Own(_) | Property::Body(_))) = facts.property(fact)
                else {
                    return reader.fail(
                        value.span(),
                        "a type can start only the facts and motives that each object has",
                    );
                };
                let is_motive = self.rules.declared(own)?.is_motive;
                Some((
                    own,
                    if is_motive {
                        reader.read::<Within<0, 100>>(value)?.0
                    } else {
                        kind.read(reader, value)?
                    },
                ))
            },
        );
        let senses = Senses::load(reader, value, &self.loader.definitions, self.loader.names);
        let entry = entry?;
        let mut own_facts = Vec::new();
        let mut body = self
            .rules
            .body_facts
            .iter()
            .map(|fact| fact.default)
            .collect::<Vec<_>>();
        for (_, (property, start)) in facts {
            match property {
                Property::Own(fact) => own_facts.push((fact, start)),
                Property::Body(fact) => body[fact] = start,
                _ => {}
            }
        }
        reader.find_all("role", &entry.roles, sections.names("roles"));
        reader.find_all("type", entry.makes.as_slice(), sections.names("types"));
        let faction = reader.find_all(
            "faction",
            entry.faction.as_slice(),
            sections.names("factions"),
        );
        let options = reader.find_all("option", &entry.options, sections.names("options"));
        let schedule = schedule(reader, sections, self.rules, &entry);
        let reactions = reactions(reader, sections, self.rules, &entry.reactions);
        let actions = entry.actions.iter().map(|name| {
            let number = self.actions[reader.find("action", name, sections.names("actions"))?]?;
            number.or_else(|| {
                reader.fail(
                    name.span(),
                    "a plan would never take this, because it has no `effects`",
                )
            })
        });
        let actions = actions
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Option<std::collections::BTreeSet<_>>>();
        let inventory = inventory(reader, sections, &entry);
        let profile = self
            .travel
            .profile(reader, sections, entry.profile.as_ref());
        if let Some(health) = entry
            .health
            .as_ref()
            .filter(|health| health.get_ref().0 == 0.0)
        {
            return reader.fail(health.span(), "with no health it would start dead");
        }
        let agent_type = AgentType {
            tree: tree?,
            options: options?,
            actions: actions?.into_iter().collect(),
            faction: faction?.pop(),
            think_frames: entry.think_frames.map_or(4, |frames| frames.get().into()),
            eye_height: or_default(entry.eye_height, "eye_height"),
            radius: or_default(entry.radius, "radius"),
            gives_way: entry.gives_way.unwrap_or(true),
            patience: entry
                .patience
                .map_or(3 * SECOND / 2, |patience| patience.0.max(SECOND / 10)),
            steer_period: entry
                .steer_period
                .map_or(0.55, |period| populace_core::seconds(period.0)),
            senses,
            side: entry
                .faction
                .map(|name| self.loader.names.intern(name.get_ref()))
                .unwrap_or_default(),
            strafe_speed: or_default(entry.strafe_speed, "strafe_speed"),
            cooldown_factor: or_default(entry.cooldown_factor, "cooldown_factor"),
            roles: entry
                .roles
                .iter()
                .map(|role| self.loader.names.intern(role.get_ref()))
                .collect(),
            makes: None,
            needs_maker: entry.needs_maker,
            labels: entry
                .labels
                .iter()
                .filter(|&label| label != INHERITED)
                .map(|label| self.loader.names.intern(label))
                .collect(),
            tether: entry.tether.map(|radius| radius.0),
            party: entry.party,
            is_harmless: entry.harmless,
        };
        let object_type = ObjectType {
            name: self.loader.names.intern(name),
            walk_speed: or_default(entry.walk_speed, "walk_speed"),
            run_speed: or_default(entry.run_speed, "run_speed"),
            profile: profile?,
            passes: self.travel.passes(agent_type.faction),
            schedule: schedule?,
            reactions: reactions?,
            faction: agent_type.side,
            labels: agent_type.labels.clone(),
            level: entry.level.map_or(1, NonZeroU16::get),
            radius: agent_type.radius,
            tether: agent_type.tether,
            hard_zones: Vec::new(),
            size: or_default(entry.size, "size"),
            importance: entry.importance,
            is_mandatory: entry.mandatory,
            far: entry.far,
            seats: entry.seats,
            strength: or_default(entry.strength, "strength"),
            foes: Vec::new(),
            health: or_default(entry.health.map(Spanned::into_inner), "health"),
            inventory: inventory?,
            facts: own_facts,
            body,
        };
        Some((object_type, agent_type))
    }
}

/// Its schedule, or else its list of needs.
fn schedule(
    reader: &mut Reader<'_>,
    sections: &Sections<'_>,
    rules: &Rules,
    entry: &TypeEntry,
) -> Option<Schedule> {
    match (&entry.schedule, entry.needs.first()) {
        (Some(_), Some(need)) => reader.fail(
            need.span(),
            "a type has `needs` or a `schedule`, and not both",
        ),
        (Some(name), None) => Some(
            rules.schedules[reader.find("schedule", name, sections.names("schedules"))?].clone(),
        ),
        (None, _) => Schedule::plain(reader, &entry.needs, sections.names("needs")),
    }
}

fn reactions(
    reader: &mut Reader<'_>,
    sections: &Sections<'_>,
    rules: &Rules,
    written: &[Reference],
) -> Option<Vec<usize>> {
    let needs = reader.find_all("need", written, sections.names("needs"))?;
    match needs
        .iter()
        .zip(written)
        .find(|&(&need, _)| rules.needs[need].on.is_empty())
    {
        Some((_, name)) => reader.fail(name.span(), "this need is `on` no stimulus"),
        None => Some(needs),
    }
}

fn inventory(
    reader: &mut Reader<'_>,
    sections: &Sections<'_>,
    entry: &TypeEntry,
) -> Option<Inventory> {
    let mut inventory = Inventory::default();
    for (item, count) in &entry.inventory {
        let place = reader.find("item", item, sections.names("items"))?;
        if count.get_ref().0.fract() != 0.0 {
            return reader.fail(count.span(), "expected a whole number");
        }
        if let Err(fault) = inventory.set(place as u16, count.get_ref().0 as u32) {
            return reader.fail(item.span(), fault.to_string());
        }
    }
    Some(inventory)
}
