//! Declaring facts, motives and stimuli.

use std::ops::Range;

use populace_core::schema::{ByFact, ByHand, FactValue, FlagOrNumber, Table};
use populace_core::{
    Condition, Duration, FactId, FactType, Metres, PlayDuration, Reader, SECOND, Spanned, Value,
    Within,
};
use populace_meta::{Declared, Drift, Property, Rules};
use populace_planner::{Curves, Score};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::de::DeValue;

use super::{Loader, or_else};
use crate::facts::registry::{FAMILIES, Origin};
use crate::perception::stimulus::{Reaches, StimulusKind};
use crate::{AlertLevel, PARAMETERS};

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Owner {
    #[default]
    Object,
    Body,
    Group,
    World,
}

/// A fact, as content gives it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename = "fact", deny_unknown_fields)]
#[expect(dead_code, reason = "some keys are read by hand")]
pub struct FactEntry {
    /// Makes it one of these words.
    values: Option<Vec<Spanned<String>>>,
    /// Makes it a count up to this.
    max: Option<u32>,
    /// Whose it is.
    #[serde(default)]
    of: Owner,
    /// How long after it was set it is back at its default.
    fades: Option<Duration>,
    /// The share of its first value that each level above 1 adds.
    per_level: Option<Spanned<Within<0, 100>>>,
    /// Its value at first, which gives its type too.
    default: ByHand<FactValue>,
    /// Makes it a name for this condition.
    is: ByHand<String>,
    /// Makes it the product of these curves over facts.
    scale_by: ByHand<Curves>,
    /// Makes it a count of the hostiles that the NPC knows of.
    counts: ByHand<CountEntry>,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Around {
    #[default]
    Itself,
    Target,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "counts", deny_unknown_fields)]
struct CountEntry {
    /// How near a hostile must be to count, in metres.
    within: Metres,
    /// From where that distance is measured.
    #[serde(default)]
    around: Around,
}

/// A motive, as content gives it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "motive", deny_unknown_fields)]
pub struct MotiveEntry {
    /// Its value at first (0).
    default: Option<Within<0, 100>>,
    /// Whose it is.
    #[serde(default)]
    of: Owner,
    /// How long it takes from 0 to 100.
    rises: Option<Duration>,
    /// How long it takes from 100 to 0.
    decays: Option<Duration>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Cap {
    Idle,
    Investigating,
    Combat,
}

/// A kind of stimulus, as content gives it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename = "stimulus", deny_unknown_fields)]
#[expect(dead_code, reason = "some keys are read by hand")]
pub struct StimulusEntry {
    /// What it adds to alertness (0).
    alertness: Option<Within<0, 100>>,
    /// The highest level that it can cause (investigating).
    cap: Option<Cap>,
    /// What it adds to the threat of its source.
    threat: Option<Within<-1_000_000, 1_000_000>>,
    /// The parameter that `threat` is multiplied by.
    threat_by: Option<Spanned<String>>,
    /// Whether it tells where its source is.
    #[serde(default)]
    reveals: bool,
    /// How far it is sensed (20).
    radius: Option<Metres>,
    /// How long its facts last (10 s).
    memory: Option<PlayDuration>,
    /// Whether it makes an NPC think at once (true).
    urgent: Option<bool>,
    /// How much later it is sensed at the end of its radius.
    stagger: Option<PlayDuration>,
    /// Who senses it, by how they stand to its source.
    #[serde(default)]
    reaches: Reaches,
    /// Whether it passes on the hostiles that its source knows of.
    #[serde(default)]
    tells: bool,
    /// Whether it is damage, which provokes a party.
    #[serde(default)]
    harms: bool,
    /// Up to 4 numbers or flags, with their defaults.
    parameters: ByHand<Table<FlagOrNumber>>,
    /// What it changes in each who senses it, by fact.
    set: ByHand<ByFact<FactValue>>,
    /// A volume that it leaves over its radius.
    leaves: ByHand<Leaves>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "leaves", deny_unknown_fields)]
struct Leaves {
    /// A kind of volume.
    volume: Spanned<String>,
    /// How long it stays.
    lasts: Duration,
}

/// The type that a flag or a number has, and its value.
fn plain(reader: &mut Reader<'_>, value: &Value<'_>) -> Option<(FactType, f32)> {
    let kind = match value.get_ref() {
        DeValue::Boolean(_) => FactType::Flag,
        DeValue::Integer(_) | DeValue::Float(_) => FactType::Number,
        _ => return reader.fail(value.span(), "expected true, false or a finite number"),
    };
    kind.read(reader, value).map(|value| (kind, value))
}

impl Loader<'_, '_> {
    /// Adds the fact that has `names` in a `form` such as `STIMULUS.sensed`.
    pub(super) fn add_fact(
        &mut self,
        reader: &mut Reader<'_>,
        span: Range<usize>,
        form: &str,
        names: &[&str],
        kind: FactType,
        origin: Origin,
    ) -> Option<()> {
        debug_assert!(
            form == "FACT"
                || FAMILIES
                    .iter()
                    .any(|family| family[0].split(", ").any(|listed| listed == form))
        );
        let text = self.definitions.renamed.fact(form, names);
        let text = text.as_str();
        if !text
            .chars()
            .all(|c| populace_core::is_letter(c) || "_-.".contains(c))
        {
            reader.fail(
                span,
                "a condition must be able to name this, so it can have only letters, digits, `_`, `-` and `.`",
            )
        } else if Condition::KEYWORDS.contains(&text)
            || !self.definitions.facts.add(self.names, text, kind, origin)
        {
            reader.fail(
                span,
                format!("`{text}` is built in, or is a fact already; choose another name"),
            )
        } else {
            Some(())
        }
    }

    fn declare(
        &mut self,
        reader: &mut Reader<'_>,
        rules: &mut Rules,
        span: Range<usize>,
        of: Owner,
        fact: Declared,
    ) -> Option<()> {
        let text = self.names.text(fact.name).to_owned();
        let kind = fact.kind.clone();
        let (facts, property): (_, fn(_) -> _) = match of {
            Owner::World => (&mut rules.world_facts, Property::World),
            Owner::Body => (&mut rules.body_facts, Property::Body),
            _ => (&mut rules.own_facts, Property::Own),
        };
        let property = property(facts.len());
        facts.push(Declared {
            is_shared: of == Owner::Group,
            ..fact
        });
        self.add_fact(
            reader,
            span.clone(),
            "FACT",
            &[&text],
            kind.clone(),
            Origin::Written(property),
        )?;
        (of != Owner::World).then(|| {
            self.add_fact(
                reader,
                span,
                "target.FACT",
                &[&text],
                kind,
                Origin::OfTarget(property),
            )
        })?
    }

    /// Declares a fact. One that `is` a condition gets that from [`Self::define_fact`].
    pub fn fact(
        &mut self,
        reader: &mut Reader<'_>,
        rules: &mut Rules,
        name: &str,
        value: &Value<'_>,
    ) -> Option<()> {
        let (entry, default) = match value.get_ref().as_table() {
            Some(table) if table.contains_key("is") => {
                reader.only(table, &["is"]);
                let conditions = &mut self.definitions.facts.conditions;
                conditions.push(Condition {
                    alternatives: Vec::new(),
                    text: String::new(),
                });
                let origin = Origin::Derived(conditions.len() - 1);
                return self.add_fact(
                    reader,
                    value.span(),
                    "FACT",
                    &[name],
                    FactType::Flag,
                    origin,
                );
            }
            Some(table) if let Some(counts) = table.get("counts") => {
                reader.only(table, &["counts"]);
                let count = reader
                    .read(counts)
                    .map(|CountEntry { within, around }| (within.0, around == Around::Target));
                self.definitions
                    .facts
                    .counts
                    .push(count.unwrap_or_default());
                return self.add_fact(
                    reader,
                    value.span(),
                    "FACT",
                    &[name],
                    FactType::Number,
                    Origin::Count(self.definitions.facts.counts.len() - 1),
                );
            }
            Some(table) if table.contains_key("scale_by") => {
                reader.only(table, &["scale_by"]);
                self.definitions.facts.products.push(Score::default());
                let origin = Origin::Product(self.definitions.facts.products.len() - 1);
                return self.add_fact(
                    reader,
                    value.span(),
                    "FACT",
                    &[name],
                    FactType::Number,
                    origin,
                );
            }
            Some(table) => (reader.read(value).unwrap_or_default(), table.get("default")),
            None => (FactEntry::default(), Some(value)),
        };
        let typed = match (entry.values, entry.max, default) {
            (None, None, Some(default)) => plain(reader, default),
            (None, None, None) => reader.fail(
                value.span(),
                "a fact needs one of: default, values, max, is, scale_by, counts",
            ),
            (values, max, _) => FactType::declared(reader, value.span(), values, max).map(|kind| {
                (
                    kind.clone(),
                    default
                        .and_then(|default| kind.read(reader, default))
                        .unwrap_or(0.0),
                )
            }),
        };
        // One with a problem is a flag, so that most of its uses are not reported too.
        let (kind, default) = typed.unwrap_or((FactType::Flag, 0.0));
        let drift = entry.fades.map(|time| (Drift::Fades, time));
        if let Some(share) = &entry.per_level
            && (entry.of != Owner::Body || kind != FactType::Number)
        {
            reader.fail::<()>(
                share.span(),
                "only a number that is `of = \"body\"` can grow with the level",
            );
        }
        let name = self.names.intern(name);
        let per_level = entry.per_level.map_or(0.0, |share| share.get_ref().0);
        let fact = Declared {
            name,
            kind,
            default,
            is_shared: false,
            is_motive: false,
            drift,
            per_level,
        };
        self.declare(reader, rules, value.span(), entry.of, fact)
    }

    /// Reads the curves whose product is the fact `name`.
    fn define_product(
        &mut self,
        reader: &mut Reader<'_>,
        name: &str,
        curves: &Value<'_>,
    ) -> Option<()> {
        let product = Score::load(reader, 0.0, [None, Some(curves)], self.facts());
        let facts = &self.definitions.facts;
        let is_worked_out = |fact: &FactId| {
            matches!(
                facts.origins[fact.0].1,
                Origin::Derived(_) | Origin::Product(_)
            )
        };
        if let Some(other) = product.facts().find(is_worked_out) {
            return reader.fail(
                curves.span(),
                format!(
                    "`{}` is worked out from other facts too: use those here",
                    facts.words[other.0].0
                ),
            );
        }
        let Origin::Product(place) = facts.origins[facts.find(self.names.find(name)?)?.0].1 else {
            return None;
        };
        self.definitions.facts.products[place] = product;
        Some(())
    }

    /// Reads the condition that a fact `is`, or its curves, if it has either, once all facts are declared.
    pub fn define_fact(
        &mut self,
        reader: &mut Reader<'_>,
        name: &str,
        value: &Value<'_>,
    ) -> Option<()> {
        if let Some(curves) = value.get_ref().get("scale_by") {
            return self.define_product(reader, name, curves);
        }
        let text = reader.read(value.get_ref().get("is")?)?;
        let facts = &self.definitions.facts;
        let condition = reader.condition(&text, self.facts())?;
        if let Some(other) = condition
            .facts()
            .find(|fact| matches!(facts.origins[fact.0].1, Origin::Derived(_)))
        {
            return reader.fail(
                text.span(),
                format!(
                    "`{}` is a condition too: write that out here",
                    facts.words[other.0].0
                ),
            );
        }
        let Origin::Derived(place) = facts.origins[facts.find(self.names.find(name)?)?.0].1 else {
            return None;
        };
        self.definitions.facts.conditions[place] = condition;
        Some(())
    }

    /// Declares a motive.
    pub fn motive(
        &mut self,
        reader: &mut Reader<'_>,
        rules: &mut Rules,
        name: &str,
        value: &Value<'_>,
    ) -> Option<()> {
        let MotiveEntry {
            default,
            of,
            rises,
            decays,
        } = reader.read(value).unwrap_or(MotiveEntry {
            default: None,
            of: Owner::Object,
            rises: None,
            decays: None,
        });
        if rises.is_some() && decays.is_some() {
            reader.fail::<()>(
                value.span(),
                "a motive either `rises` or `decays` by itself",
            );
        }
        let drift = rises
            .map(|time| (Drift::Rises, time))
            .or(decays.map(|time| (Drift::Decays, time)));
        let name = self.names.intern(name);
        let default = default.map_or(0.0, |default| default.0);
        self.declare(
            reader,
            rules,
            value.span(),
            of,
            Declared {
                name,
                kind: FactType::Number,
                default,
                is_shared: false,
                is_motive: true,
                drift,
                per_level: 0.0,
            },
        )
    }

    /// Declares a kind of stimulus, with its facts. It gets what it sets from [`Self::define_stimulus`].
    pub fn stimulus(
        &mut self,
        reader: &mut Reader<'_>,
        name: &str,
        value: &Value<'_>,
    ) -> Option<()> {
        let entry: StimulusEntry = reader.read(value).unwrap_or_default();
        let parameters = reader.entries(value.get_ref().get("parameters"));
        let number = self.definitions.stimuli.len();
        let span = value.span();
        self.definitions.stimuli.push(StimulusKind {
            name: self.names.intern(name),
            radius: entry.radius.map_or(20.0, |radius| radius.0),
            memory: or_else(entry.memory, 10 * SECOND),
            is_urgent: entry.urgent.unwrap_or(true),
            parameters: Vec::new(),
            writes: 0,
            alertness: entry.alertness.map_or(0.0, |amount| amount.0),
            cap: entry.cap.map_or(AlertLevel::Investigating, |cap| {
                AlertLevel::ALL[cap as usize]
            }),
            threat: entry
                .threat
                .map_or(entry.threat_by.is_some().into(), |amount| amount.0),
            threat_by: entry.threat_by.and_then(|name| {
                reader.find(
                    "parameter",
                    &name,
                    parameters.iter().map(|(key, _)| key.get_ref().as_str()),
                )
            }),
            reveals: entry.reveals,
            stagger: or_else(entry.stagger, 0),
            reaches: entry.reaches,
            tells: entry.tells,
            harms: entry.harms,
            leaves: None,
        });
        self.add_fact(
            reader,
            span.clone(),
            "STIMULUS.sensed",
            &[name],
            FactType::Flag,
            Origin::Sensed(number),
        )?;
        self.add_fact(
            reader,
            span.clone(),
            "STIMULUS.seconds",
            &[name],
            FactType::Number,
            Origin::SensedSeconds(number),
        );
        self.add_fact(
            reader,
            span.clone(),
            "STIMULUS.bearing",
            &[name],
            FactType::Number,
            Origin::SensedBearing(number),
        );
        self.add_fact(
            reader,
            span,
            "STIMULUS.distance",
            &[name],
            FactType::Number,
            Origin::SensedDistance(number),
        );
        for (nth, (key, default)) in parameters.into_iter().enumerate() {
            if nth == PARAMETERS {
                return reader.fail(
                    key.span(),
                    format!("a stimulus has at most {PARAMETERS} parameters"),
                );
            }
            let (kind, default) = plain(reader, default)?;
            self.definitions.stimuli[number].parameters.push((
                self.names.intern(key.get_ref()),
                kind.clone(),
                default,
            ));
            self.add_fact(
                reader,
                key.span(),
                "STIMULUS.PARAMETER",
                &[name, key.get_ref()],
                kind,
                Origin::SensedParameter(number, nth),
            );
        }
        Some(())
    }

    /// Reads what the stimulus with this `number` sets and leaves, once all facts and volumes are declared.
    pub fn define_stimulus(&mut self, reader: &mut Reader<'_>, number: usize, value: &Value<'_>) {
        self.definitions.stimuli[number].writes = self.writes(reader, value.get_ref().get("set"));
        let leaves = value
            .get_ref()
            .get("leaves")
            .and_then(|value| reader.read::<Leaves>(value));
        self.definitions.stimuli[number].leaves = leaves.and_then(|Leaves { volume, lasts }| {
            let kind = reader.find(
                "kind of volume",
                &volume,
                self.definitions.volumes().map(|name| self.names.text(name)),
            )?;
            Some((self.definitions.volumes[kind].name, lasts))
        });
    }

    /// Declares the facts about allies who have the goal `name`.
    pub fn declare_goal(
        &mut self,
        reader: &mut Reader<'_>,
        name: &str,
        value: &Value<'_>,
    ) -> Option<()> {
        self.goals.push(name.into());
        let goal = self.goals.len() - 1;
        self.add_fact(
            reader,
            value.span(),
            "allies.GOAL",
            &[name],
            FactType::Number,
            Origin::Allies(goal),
        )?;
        self.add_fact(
            reader,
            value.span(),
            "allies.GOAL.arrival",
            &[name],
            FactType::Number,
            Origin::AlliesArrival(goal),
        )
    }
}
