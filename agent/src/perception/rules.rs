//! How a type of NPC sees, takes alarm and ranks its targets, as content gives it.

use populace_core::schema::{ByHand, allow_steps};
use populace_core::{
    FactNames, Metres, Names, PlayDuration, Reader, SECOND, Spanned, Time, Value, Within, keys_of,
    seconds,
};
use populace_planner::{Curves, PointsIf, Score};
use populace_tactics::{Cone, Eyes};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::perception::alert::FULL;
use crate::{AgentDefinitions, FactRegistry};

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename = "cone", deny_unknown_fields)]
struct ConeEntry {
    /// How far the cone reaches, in metres.
    range: Metres,
    /// The whole opening, in degrees.
    angle: Within<0, 360>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename = "eyes", deny_unknown_fields)]
struct EyesEntry {
    /// How far it sees, in metres (40).
    range: Option<Metres>,
    /// The whole opening, in degrees (120).
    angle: Option<Within<0, 360>>,
    /// The radius within which it notices all round (3).
    close: Option<Metres>,
    /// Where it notices slowly.
    peripheral: Option<ConeEntry>,
    /// Where a hostile starts combat at once.
    instant: Option<ConeEntry>,
}

/// The `sight` of a type, as content gives it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "sight", deny_unknown_fields)]
#[expect(dead_code, reason = "some keys are read by hand")]
#[schemars(transform = allow_steps)]
pub struct SightEntry {
    /// Puts the keys for a calm NPC into the schema. They are read apart.
    #[serde(skip)]
    #[schemars(!skip, flatten)]
    calm: EyesEntry,
    /// How long it remembers a target (10 s).
    memory: Option<PlayDuration>,
    /// How long a hostile at the end of the cone takes to start combat (no time).
    notice: Option<PlayDuration>,
    /// How many times slower the peripheral cone is (3).
    slowness: Option<Within<1, 1000>>,
    /// What ranges are multiplied by for one in low cover, out of combat (0.4).
    low_cover: Option<Within<0, 1>>,
    /// What differs in combat and when searching. A key that is left out is as when it is calm.
    #[serde(default)]
    combat: EyesEntry,
    /// What differs from `combat` when aiming.
    #[serde(default)]
    aiming: EyesEntry,
    /// What ranges are multiplied by, by a curve over a fact.
    scale_by: ByHand<Curves>,
}

/// The `alert` of a type, as content gives it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename = "alert", deny_unknown_fields)]
#[schemars(transform = allow_steps)]
pub struct AlertEntry {
    /// The alertness at which it investigates (35).
    investigates_at: Option<Within<1, 90>>,
    /// How long alertness stays after it was raised (5 s).
    lingers: Option<PlayDuration>,
    /// How long alertness then takes to fall from 100 (20 s).
    calms: Option<PlayDuration>,
    /// How long it searches after combat (20 s).
    searches: Option<PlayDuration>,
    /// How far allies hear what it tells, and hear it die (20).
    earshot: Option<Metres>,
    /// How near two deaths must be to close that ground (6).
    deaths_within: Option<Within<0, 100>>,
    /// For how long two deaths close that ground (1 min).
    closes_for: Option<PlayDuration>,
    /// The stimulus that it senses when it sees the body of an ally.
    finds: Option<Spanned<String>>,
}

/// The `threat` of a type, as content gives it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename = "threat", deny_unknown_fields)]
#[expect(dead_code, reason = "some keys are read by hand")]
#[schemars(transform = allow_steps)]
pub struct ThreatEntry {
    /// How fast threat from actions decays (5 s).
    half_life: Option<PlayDuration>,
    /// The points by which another must beat its target (5).
    stickiness: Option<Within<0, 1_000_000>>,
    /// How long it keeps a new target (1 s).
    dwell: Option<PlayDuration>,
    /// The base, by condition.
    score_if: ByHand<PointsIf>,
    /// The base, by a curve over a fact.
    score_by: ByHand<Curves>,
}

/// How a type sees.
#[derive(Clone, Debug)]
pub(crate) struct Sight {
    /// When it is calm, in combat or searching, and aiming.
    pub(crate) eyes: [Eyes; 3],
    /// The alertness that a hostile at the far end of the forward cone adds in a second, unless all start combat at once.
    pub(crate) rate: Option<f32>,
    /// How many times slower the peripheral cone is.
    pub(crate) slowness: f32,
    /// What ranges are multiplied by for one in low cover, out of combat; and by each of these curves.
    pub(crate) low_cover: f32,
    pub(crate) scale: Score,
}

/// How a type takes alarm.
#[derive(Clone, Debug)]
pub(crate) struct Temper {
    pub(crate) investigates_at: f32,
    /// How long its value stays after it was raised, and how long it then takes to fall from full.
    pub(crate) lingers: Time,
    pub(crate) calms: Time,
    /// How long it remembers a target, and how long it then searches.
    pub(crate) memory: Time,
    pub(crate) searches: Time,
    /// How far its allies hear what it tells, and hear it die.
    pub(crate) earshot: f32,
    /// If it dies this near to where an ally has, and within this time, that ground is closed to their side for as long.
    pub(crate) deaths_within: f32,
    pub(crate) closes_for: Time,
}

/// How a type ranks the hostiles that it knows of.
#[derive(Clone, Debug)]
pub(crate) struct Threat {
    pub(crate) base: Score,
    pub(crate) half_life: Time,
    /// The points that another must beat its target by, and how long it keeps one in any case.
    pub(crate) stickiness: f32,
    pub(crate) dwell: Time,
}

/// All of that.
#[derive(Clone, Debug)]
pub struct Senses {
    pub(crate) sight: Option<Sight>,
    pub(crate) temper: Temper,
    pub(crate) threat: Threat,
    /// The kind of stimulus that it senses when it sees the body of an ally.
    pub(crate) finds: Option<usize>,
}

impl EyesEntry {
    fn or(self, base: Self) -> Self {
        let Self {
            range,
            angle,
            close,
            peripheral,
            instant,
        } = self;
        Self {
            range: range.or(base.range),
            angle: angle.or(base.angle),
            close: close.or(base.close),
            peripheral: peripheral.or(base.peripheral),
            instant: instant.or(base.instant),
        }
    }

    fn eyes(self) -> Eyes {
        let cone = |entry: Option<ConeEntry>| {
            entry.map_or(Cone::new(0.0, 0.0), |entry| {
                Cone::new(entry.range.0, entry.angle.0)
            })
        };
        let forward = Cone::new(
            self.range.map_or(40.0, |range| range.0),
            self.angle.map_or(120.0, |angle| angle.0),
        );
        Eyes {
            forward,
            peripheral: cone(self.peripheral),
            instant: cone(self.instant),
            close: self.close.map_or(3.0, |close| close.0),
        }
    }
}

fn time(given: Option<PlayDuration>, default_seconds: u64) -> Time {
    given.map_or(default_seconds * SECOND, |given| given.0)
}

/// A type's sight, and its memory.
fn read_sight(
    reader: &mut Reader<'_>,
    value: &Value<'_>,
    facts: &FactNames,
) -> Option<(Sight, Option<PlayDuration>)> {
    let entry = reader.read_but::<SightEntry>(value, keys_of::<EyesEntry>());
    let calm: EyesEntry = reader.read_part(value)?;
    let scale = Score::load(reader, 0.0, None, value.get_ref().get("scale_by"), facts);
    let entry = entry?;
    let sight = Sight {
        eyes: [
            calm,
            entry.combat.or(calm),
            entry.aiming.or(entry.combat).or(calm),
        ]
        .map(EyesEntry::eyes),
        rate: entry.notice.map(|time| FULL / seconds(time.0)),
        slowness: entry.slowness.map_or(3.0, |times| times.0),
        low_cover: entry.low_cover.map_or(0.4, |share| share.0),
        scale,
    };
    Some((sight, entry.memory))
}

impl Senses {
    /// Reads the keys `sight`, `alert` and `threat` of the type `value`.
    pub fn load(
        reader: &mut Reader<'_>,
        value: &Value<'_>,
        definitions: &AgentDefinitions,
        names: &Names,
    ) -> Self {
        let registry = &definitions.facts;
        let stimuli = definitions.stimuli.iter().map(|kind| names.text(kind.name));
        let facts = registry.words();
        let [sight, alert, threat] =
            ["sight", "alert", "threat"].map(|key| value.get_ref().get(key));
        let (sight, memory) = sight
            .and_then(|sight| read_sight(reader, sight, facts))
            .unzip();
        let alert: AlertEntry = alert
            .and_then(|alert| reader.read(alert))
            .unwrap_or_default();
        let temper = Temper {
            investigates_at: alert.investigates_at.map_or(35.0, |value| value.0),
            lingers: time(alert.lingers, 5),
            calms: time(alert.calms, 20),
            memory: time(memory.flatten(), 10),
            searches: time(alert.searches, 20),
            earshot: alert.earshot.map_or(20.0, |metres| metres.0),
            deaths_within: alert.deaths_within.map_or(6.0, |metres| metres.0),
            closes_for: time(alert.closes_for, 60),
        };
        let entry: ThreatEntry = threat
            .and_then(|threat| reader.read(threat))
            .unwrap_or_default();
        let base = match ["score_if", "score_by"].map(|key| threat?.get_ref().get(key)) {
            [None, None] => Score::of_curves(vec![
                (FactRegistry::TARGET_VISIBLE, vec![[0.0, 0.0], [1.0, 25.0]]),
                (
                    FactRegistry::TARGET_DISTANCE,
                    vec![[0.0, 25.0], [100.0, -25.0]],
                ),
            ]),
            [points, curves] => Score::load(reader, 0.0, points, curves, facts),
        };
        if let Some(threat) = threat
            && base.facts().any(|fact| registry.reads_threat(fact))
        {
            reader.fail::<()>(
                threat.span(),
                "this is a cycle: a threat cannot be scored by `target.threat`",
            );
        }
        let stickiness = entry.stickiness.map_or(5.0, |points| points.0);
        Self {
            sight,
            temper,
            finds: alert
                .finds
                .and_then(|name| reader.find("stimulus", &name, stimuli)),
            threat: Threat {
                base,
                half_life: time(entry.half_life, 5),
                stickiness,
                dwell: time(entry.dwell, 1),
            },
        }
    }
}
