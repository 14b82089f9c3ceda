//! Declaring kinds of stimulus, with their facts.

use populace_core::schema::{ByFact, ByHand, FactValue, FlagOrNumber, Table};
use populace_core::{
    Duration, FactType, Metres, PlayDuration, Reader, SECOND, Spanned, Value, Within,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::facts::plain;
use super::{Loader, or_else};
use crate::facts::registry::Origin;
use crate::perception::stimulus::{Reaches, StimulusKind};
use crate::{AlertLevel, PARAMETERS};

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

/// Declares a kind of stimulus, with its facts. It gets what it sets from [`define_stimulus`].
pub fn declare_stimulus(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    name: &str,
    value: &Value<'_>,
) -> Option<()> {
    let entry: StimulusEntry = reader.read(value).unwrap_or_default();
    let parameters = reader.entries(value.get_ref().get("parameters"));
    let number = loader.definitions.stimuli.len();
    let span = value.span();
    loader.definitions.stimuli.push(StimulusKind {
        name: loader.names.intern(name),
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
    loader.add_fact(
        reader,
        span.clone(),
        "STIMULUS.sensed",
        &[name],
        FactType::Flag,
        Origin::Sensed(number),
    )?;
    loader.add_fact(
        reader,
        span.clone(),
        "STIMULUS.seconds",
        &[name],
        FactType::Number,
        Origin::SensedSeconds(number),
    );
    loader.add_fact(
        reader,
        span.clone(),
        "STIMULUS.bearing",
        &[name],
        FactType::Number,
        Origin::SensedBearing(number),
    );
    loader.add_fact(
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
        loader.definitions.stimuli[number].parameters.push((
            loader.names.intern(key.get_ref()),
            kind.clone(),
            default,
        ));
        loader.add_fact(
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
pub fn define_stimulus(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    number: usize,
    value: &Value<'_>,
) {
    loader.definitions.stimuli[number].writes = loader.writes(reader, value.get_ref().get("set"));
    let leaves = value
        .get_ref()
        .get("leaves")
        .and_then(|value| reader.read::<Leaves>(value));
    loader.definitions.stimuli[number].leaves = leaves.and_then(|Leaves { volume, lasts }| {
        let kind = reader.find(
            "kind of volume",
            &volume,
            loader
                .definitions
                .volumes()
                .map(|name| loader.names.text(name)),
        )?;
        Some((loader.definitions.volumes[kind].name, lasts))
    });
}
