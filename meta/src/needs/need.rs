//! Needs: what an object can be doing in any presence.

use populace_core::{
    ClockKind, Clocks, Duration, Metres, Name, Names, Reader, SECOND, Spanned, Within,
};
use schemars::{JsonSchema, Schema};
use serde::Deserialize;

use crate::needs::pause::{MOST_PAUSES, Pause, PauseEntry};

/// How a need is met.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Behaviour {
    /// In a slot, or by walking a circuit.
    #[default]
    #[serde(alias = "patrol")]
    #[schemars(transform = allow_patrol)]
    Use,
    /// By strolling from spot to spot.
    Wander,
    /// By keeping near another object.
    Follow,
    /// By lying in wait, and hunting what comes near.
    Ambush,
    /// By catching up with another object.
    Hunt,
    /// By staying put.
    Stand,
    /// By getting to a place.
    GoTo,
    /// By getting away from one.
    Flee,
}

/// Adds the alias of [`Behaviour::Use`] to its schema, which `schemars` does not do.
fn allow_patrol(word: &mut Schema) {
    word.remove("const");
    word.insert("enum".into(), ["use", "patrol"].into());
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Centre {
    Object,
    Spawner,
}

/// A need, as content gives it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "need", deny_unknown_fields)]
pub struct NeedEntry {
    /// How it is met (use).
    #[serde(default)]
    behaviour: Behaviour,
    /// The label of the static objects that meet it.
    label: Option<Spanned<String>>,
    /// The label of the dynamic objects that the need targets.
    pub target: Option<Spanned<String>>,
    /// Its period. With none it is always just due.
    every: Option<Duration>,
    /// How long it takes, from arrival.
    lasts: Option<Duration>,
    /// What the host plays while the need is being met.
    pub action: Option<Spanned<String>>,
    /// Where it stands for a while on a patrol. A point has the first of these that suits it.
    #[serde(default)]
    pub pauses: Vec<PauseEntry>,
    /// The least distance to a target (0).
    beyond: Option<Spanned<Metres>>,
    /// The most distance to a target (500, or 30 to wander).
    within: Option<Metres>,
    /// From where `beyond` and `within` are counted.
    around: Option<Centre>,
    /// How near it keeps or gets (3), how near prey must come (25), or how far it flees (50).
    distance: Option<Within<1, 50_000>>,
    /// Whether it runs.
    run: Option<bool>,
    /// How near others with the same target must be to form a group.
    together: Option<Within<0, 200>>,
    /// The labels that the object has meanwhile.
    #[serde(default)]
    labels: Vec<String>,
    /// The stimuli that trigger the need as a reaction.
    #[serde(default)]
    pub on: Vec<Spanned<String>>,
}

/// Something that an object does now and then, or is told to.
#[derive(Clone, Debug, Default)]
pub struct Need {
    /// The need's name in content.
    pub name: Name,
    /// How the need is met.
    pub behaviour: Behaviour,
    /// The label of the static objects at which the need is met, or empty.
    pub label: String,
    /// The label of the dynamic objects that the need targets, or the empty name.
    pub target: Name,
    /// How often the need falls due. With no period it is always just due.
    pub every: Option<Duration>,
    /// How long meeting the need takes, from arrival.
    pub lasts: Option<Duration>,
    /// The action to play while the need is being met, or the empty name.
    pub action: Name,
    /// The pauses that it makes on a circuit.
    pub pauses: Vec<Pause>,
    /// The least and the most distance to a target.
    pub range: [f32; 2],
    /// Whether `range` is measured from the object's spawner.
    pub is_around_home: bool,
    /// How near the object keeps or gets to its target, how near prey must come, or how far it
    /// flees.
    pub distance: f32,
    /// Whether the object runs for this need.
    pub runs: bool,
    /// How near others with the same target must be to form a group, or zero.
    pub together: f32,
    /// The labels that the object has while this is its current need.
    pub labels: Vec<Name>,
    /// The stimuli that trigger the need as a reaction.
    pub on: Vec<Name>,
}

impl NeedEntry {
    /// The need called `name`, which is written at `span`.
    pub fn compile(
        self,
        reader: &mut Reader<'_>,
        names: &mut Names,
        name: &str,
        span: std::ops::Range<usize>,
    ) -> Option<Need> {
        use Behaviour::{Ambush, Flee, Follow, GoTo, Hunt, Use, Wander};
        let behaviour = self.behaviour;
        let is = |some: &[Behaviour]| some.contains(&self.behaviour);
        let within = self
            .within
            .map_or(if behaviour == Wander { 30.0 } else { 500.0 }, |within| {
                within.0
            });
        if let Some(label) = &self.label
            && !is(&[Use, Ambush, GoTo])
        {
            let cause = "only `use`, `ambush` and `go_to` take a `label`";
            return reader.fail(label.span(), cause);
        } else if let Some(target) = &self.target
            && !is(&[Follow, Ambush, Hunt])
        {
            let cause = "only `follow`, `ambush` and `hunt` take a `target`";
            return reader.fail(target.span(), cause);
        } else if let Some(stimulus) = self.on.first()
            && behaviour != Flee
        {
            return reader.fail(stimulus.span(), "only `flee` is a reaction");
        } else if let Some(beyond) = self
            .beyond
            .as_ref()
            .filter(|beyond| beyond.get_ref().0 >= within)
        {
            return reader.fail(
                beyond.span(),
                format!("`beyond` must be less than `within`, which is {within}"),
            );
        } else if !self.pauses.is_empty() && behaviour != Use {
            return reader.fail(span, "only `use` and `patrol` take `pauses`");
        } else if self.pauses.len() > MOST_PAUSES {
            return reader.fail(span, format!("a need has at most {MOST_PAUSES} `pauses`"));
        }
        let lacks = [
            ("label", behaviour == Use && self.label.is_none()),
            ("lasts", is(&[Use, Flee]) && self.lasts.is_none()),
            ("target", behaviour == Ambush && self.target.is_none()),
        ];
        if let Some((key, _)) = lacks.into_iter().find(|lack| lack.1) {
            return reader.fail(span, format!("missing field `{key}`"));
        }
        let mut intern = |text: Option<&Spanned<String>>| {
            text.map_or(Name::default(), |text| names.intern(text.get_ref()))
        };
        let distance = match behaviour {
            Ambush => 25.0,
            Flee => 50.0,
            _ => 3.0,
        };
        Some(Need {
            action: intern(self.action.as_ref()),
            target: intern(self.target.as_ref()),
            on: self.on.iter().map(Some).map(intern).collect(),
            name: names.intern(name),
            pauses: self
                .pauses
                .into_iter()
                .map(|pause| pause.compile(names))
                .collect(),
            behaviour,
            label: self.label.map(Spanned::into_inner).unwrap_or_default(),
            every: self.every,
            lasts: self.lasts,
            range: [self.beyond.map_or(0.0, |beyond| beyond.get_ref().0), within],
            is_around_home: self
                .around
                .map_or(behaviour == Wander, |centre| centre == Centre::Spawner),
            distance: self.distance.map_or(distance, |metres| metres.0),
            runs: self.run.unwrap_or(behaviour == Flee),
            together: self.together.map_or(0.0, |metres| metres.0),
            labels: self
                .labels
                .iter()
                .map(|label| names.intern(label))
                .collect(),
        })
    }
}

impl Need {
    /// The clock that the need's period is measured on.
    pub(crate) fn clock(&self) -> ClockKind {
        self.every.map_or(ClockKind::Play, |every| every.clock)
    }

    /// The present time on the need's clock, in wrapping tenths of a second.
    pub(crate) fn stamp(&self, clocks: &Clocks) -> u32 {
        (clocks.now(self.clock()) / (SECOND / 10)) as u32
    }

    /// The need's period, in tenths of a second.
    pub(crate) fn period(&self) -> u32 {
        self.every
            .map_or(0, |every| every.length.div_ceil(SECOND / 10) as u32)
    }

    /// The share of the need's period that has passed since it was met. From 1 up the need is due.
    pub(crate) fn urgency(&self, met_at: u32, clocks: &Clocks) -> f32 {
        self.every.map_or(1.0, |_| {
            self.stamp(clocks).wrapping_sub(met_at) as f32 / self.period() as f32
        })
    }
}
