//! Actions: what the host plays.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use populace_core::schema::{Either, FactValue, Table};
use populace_core::{FactId, Name, Names, PlayDuration, Reader, SECOND, Spanned, Time, Within};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::facts::subject::Subject;
use crate::load::plans::PlannedEntry;
use crate::perception::telegraph::{Telegraph, TelegraphEntry};
use crate::{AgentDefinitions, FactRegistry};

/// The most parameters that an action has.
pub const PARAMETERS: usize = 4;

/// One parameter of an action. Content gives it as a number, as true or false, as a word, or as a fact to read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name. It is empty in a place that is not used.
    pub name: Name,
    /// Its value, if that is a word.
    pub word: Name,
    /// Its value, if that is a number; or 1 for true and 0 for false.
    pub number: f32,
}

pub(crate) type Values = BTreeMap<Spanned<String>, Spanned<toml::Value>>;

/// The schema of what [`read_parameter`] reads.
pub(crate) type Argument = Either<FactValue, FactArgument>;

#[derive(JsonSchema)]
#[schemars(rename = "fact_argument", deny_unknown_fields)]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct FactArgument {
    /// The fact whose value the parameter takes as the action starts.
    fact: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "span", deny_unknown_fields)]
struct Span {
    /// When it begins, counted from the start of the action.
    from: Option<PlayDuration>,
    /// When it ends, counted from the start of the action.
    until: PlayDuration,
}

/// An action, as content gives it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename = "action", deny_unknown_fields)]
pub struct ActionEntry {
    /// How long its task waits for an outcome (10 s).
    timeout: Option<PlayDuration>,
    /// How long it takes in the sandbox.
    stand_in: Option<PlayDuration>,
    /// Up to 4 numbers, flags, words or facts for the host, with their defaults.
    #[serde(default)]
    #[schemars(with = "Table<Argument>")]
    parameters: Values,
    /// How long it takes to get into.
    entry: Option<PlayDuration>,
    /// How long it takes to get out of.
    exit: Option<PlayDuration>,
    /// Whether its middle repeats until it is cancelled.
    #[serde(default)]
    loops: bool,
    /// When the NPC does not think.
    uninterruptible: Option<Spanned<Span>>,
    /// A word for the intent.
    stance: Option<String>,
    /// Whether the NPC sees with its aiming cones meanwhile.
    #[serde(default)]
    aims: bool,
    /// Whether the body stands still meanwhile, wherever it was going.
    #[serde(default)]
    halts: bool,
    /// How many metres it takes the body away from its subject.
    evades: Option<Within<0, 100>>,
    /// Whether the body does not turn to its subject meanwhile.
    #[serde(default)]
    keeps_facing: bool,
    /// What it announces before it lands.
    telegraph: Option<TelegraphEntry>,
    /// Puts the keys that only plans read into the schema. They are read apart.
    #[serde(skip)]
    #[schemars(!skip, flatten)]
    #[expect(dead_code, reason = "only its schema is used")]
    planned: PlannedEntry,
}

/// An action that the host can play.
#[derive(Clone, Copy, Debug, Default)]
pub struct Action {
    /// How long its task waits for the host's outcome. Then it fails, or is done if the action loops.
    pub timeout: Time,
    /// How long it takes in a game that has no animation for it. Without this, it goes on until it is cancelled.
    pub stand_in: Option<Time>,
    /// Its parameters with their defaults, in the order of their names.
    pub parameters: [Parameter; PARAMETERS],
    /// How long it takes to get into.
    pub entry: Time,
    /// How long it takes to get out of, when it is cancelled. The NPC stands still and starts no other meanwhile.
    pub exit: Time,
    /// Whether its middle repeats until it is cancelled.
    pub loops: bool,
    /// From when until when, after its start, the NPC cannot change its mind.
    pub uninterruptible: [Time; 2],
    /// The stance in which it is played, or the empty name.
    pub stance: Name,
    /// Whether the NPC sees with its aiming cones meanwhile.
    pub aims: bool,
    /// Whether it stands still meanwhile, though another task is taking it somewhere.
    pub(crate) halts: bool,
    /// How many metres it takes the body away from its subject.
    pub(crate) evades: f32,
    /// Whether the body does not turn to its subject meanwhile.
    pub(crate) keeps_facing: bool,
    pub(crate) telegraph: Option<Telegraph>,
    /// What it is played at, unless that is the target.
    pub(crate) subject: Option<Subject>,
    /// For each parameter, the fact whose value it takes as the action starts.
    pub(crate) facts: [Option<FactId>; PARAMETERS],
}

impl ActionEntry {
    /// The action.
    pub(crate) fn compile(
        self,
        reader: &mut Reader<'_>,
        names: &mut Names,
        definitions: &AgentDefinitions,
    ) -> Option<Action> {
        let facts = &definitions.facts;
        let length = |duration: Option<PlayDuration>| duration.map_or(0, |duration| duration.0);
        let mut action = Action {
            timeout: self.timeout.map_or(10 * SECOND, |timeout| timeout.0),
            stand_in: self.stand_in.map(|time| time.0),
            entry: length(self.entry),
            exit: length(self.exit),
            loops: self.loops,
            aims: self.aims,
            halts: self.halts,
            keeps_facing: self.keeps_facing,
            telegraph: self.telegraph.and_then(|entry| {
                let length = if self.loops { None } else { self.stand_in };
                entry.compile(reader, names, definitions, length)
            }),
            evades: self.evades.map_or(0.0, |metres| metres.0),
            stance: self
                .stance
                .map_or(Name::default(), |stance| names.intern(&stance)),
            ..Action::default()
        };
        if let Some(span) = self.uninterruptible {
            action.uninterruptible = [length(span.get_ref().from), span.get_ref().until.0];
            if action.uninterruptible[0] >= action.uninterruptible[1] {
                return reader.fail(span.span(), "`from` must be less than `until`");
            }
        }
        if let Some(extra) = self.parameters.keys().nth(PARAMETERS) {
            return reader.fail(
                extra.span(),
                format!("an action has at most {PARAMETERS} parameters"),
            );
        }
        for (nth, (name, value)) in self.parameters.iter().enumerate() {
            (action.parameters[nth], action.facts[nth]) =
                read_parameter(reader, names, facts, name.get_ref(), value)?;
        }
        Some(action)
    }
}

impl Action {
    /// The same action, with other `values` for some of its parameters.
    pub(crate) fn with(
        mut self,
        reader: &mut Reader<'_>,
        names: &mut Names,
        facts: &FactRegistry,
        values: &Values,
    ) -> Option<Self> {
        for (name, value) in values {
            let known = self
                .parameters
                .iter()
                .map(|parameter| names.text(parameter.name))
                .filter(|text| !text.is_empty());
            let nth = reader.find("parameter", name, known)?;
            let parameter = &mut self.parameters[nth];
            let (given, fact) = read_parameter(reader, names, facts, name.get_ref(), value)?;
            match (
                parameter.word == Name::default(),
                given.word == Name::default(),
            ) {
                (true, false) => return reader.fail(value.span(), "this parameter is not a word"),
                (false, true) => return reader.fail(value.span(), "this parameter is a word"),
                _ => {
                    *parameter = given;
                    self.facts[nth] = fact;
                }
            }
        }
        Some(self)
    }
}

fn read_parameter(
    reader: &mut Reader<'_>,
    names: &mut Names,
    facts: &FactRegistry,
    name: &str,
    value: &Spanned<toml::Value>,
) -> Option<(Parameter, Option<FactId>)> {
    let mut fact = None;
    let (word, number) = match value.get_ref() {
        _ if name.is_empty() => return reader.fail(value.span(), "a name cannot be empty"),
        toml::Value::String(word) if !word.is_empty() => (names.intern(word), 0.0),
        &toml::Value::Integer(number) => (Name::default(), number as f32),
        &toml::Value::Float(number) if (number as f32).is_finite() => {
            (Name::default(), number as f32)
        }
        &toml::Value::Boolean(flag) => (Name::default(), flag.into()),
        toml::Value::Table(table)
            if table.len() == 1
                && let Some(toml::Value::String(text)) = table.get("fact") =>
        {
            let known = facts.words().iter().map(|fact| fact.0.as_str());
            fact = Some(FactId(reader.find(
                "fact",
                &Spanned::new(value.span(), text.clone()),
                known,
            )?));
            (Name::default(), 0.0)
        }
        _ => {
            return reader.fail(
                value.span(),
                "expected a finite number, true, false, a word or { fact = \"NAME\" }",
            );
        }
    };
    Some((
        Parameter {
            name: names.intern(name),
            word,
            number,
        },
        fact,
    ))
}
