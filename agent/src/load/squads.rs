//! Reading subjects, roles, orders and objectives. Each is declared with its facts, and defined once all facts are.

use populace_core::schema::ByHand;
use populace_core::{Condition, FactType, Metres, Reader, Value};
use populace_planner::{Curves, PointsIf, Score};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Loader;
use crate::Layer;
use crate::directive::DirectiveKind;
use crate::facts::registry::Origin;
use crate::facts::subject::{Among, Sought, Subject};
use crate::squad::disturbance::Role;

/// A subject, as content gives it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename = "subject", deny_unknown_fields)]
#[expect(dead_code, reason = "some keys are read by hand")]
pub struct SubjectEntry {
    /// Whom it is sought among (allies).
    #[serde(default)]
    among: Among,
    /// How far off it may be (30).
    within: Option<Metres>,
    /// Whether only those count to whom it has a route (false).
    #[serde(default)]
    reachable: bool,
    /// What must hold for the one who is found.
    r#if: ByHand<String>,
    /// What must hold for the one who seeks.
    r#for: ByHand<String>,
}

/// A role, as content gives it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename = "role", deny_unknown_fields)]
#[expect(dead_code, reason = "some keys are read by hand")]
pub struct RoleEntry {
    /// How many hold it (1).
    count: Option<u16>,
    /// The higher is filled first (0).
    #[serde(default)]
    priority: i32,
    /// Who can hold it.
    r#if: ByHand<String>,
    /// Points, by condition. Each metre of distance takes one off.
    score_if: ByHand<PointsIf>,
    /// Points, by a curve over a fact.
    score_by: ByHand<Curves>,
}

/// Declares the fact whose value is `none` or one of these `words`: that of a layer of directives, or else `role`.
pub fn declare_words<'k>(
    loader: &mut Loader<'_, '_>,
    layer: Option<Layer>,
    words: impl Iterator<Item = &'k str>,
) {
    let (text, origin) = layer.map_or(("role", Origin::Role), |layer| {
        (layer.name(), Origin::Directive(layer))
    });
    let words = ["none"].into_iter().chain(words).map(Into::into).collect();
    loader.definitions.facts.add(
        loader.names,
        &loader.definitions.renamed.fact(text, &[]),
        FactType::Choice(words),
        origin,
    );
}

/// Declares a subject, with its facts.
pub fn declare_subject(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    name: &str,
    value: &Value<'_>,
) -> Option<()> {
    let SubjectEntry {
        among,
        within,
        reachable,
        ..
    } = reader.read(value).unwrap_or_default();
    let subject = Subject::Sought(loader.definitions.sought.len());
    let within = within.map_or(30.0, |metres| metres.0);
    loader.definitions.sought.push(Sought {
        name: loader.names.intern(name),
        among,
        within,
        must_be_reachable: reachable,
        seeker: None,
        gate: None,
    });
    let mut facts = Origin::about(subject).into_iter();
    facts.try_for_each(|(form, kind, origin)| {
        loader.add_fact(reader, value.span(), form, &[name], kind, origin)
    })
}

/// The condition under `key`, if there is one.
fn condition_at(
    loader: &Loader<'_, '_>,
    reader: &mut Reader<'_>,
    value: &Value<'_>,
    key: &str,
) -> Option<Condition> {
    let text = reader.read(value.get_ref().get(key)?);
    loader.condition(reader, text.as_ref())
}

/// Reads the conditions of the subject with this `number`.
pub fn define_subject(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    number: usize,
    value: &Value<'_>,
) {
    let [seeker, gate] = ["for", "if"].map(|key| condition_at(loader, reader, value, key));
    loader.definitions.sought[number].seeker = seeker;
    loader.definitions.sought[number].gate = gate;
}

/// Reads a role.
pub fn read_role(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    name: &str,
    value: &Value<'_>,
) -> Option<()> {
    let entry: RoleEntry = reader.read(value).unwrap_or_default();
    let role = Role {
        name: loader.names.intern(name),
        word: loader.definitions.roles.len() as f32 + 1.0,
        count: entry.count.map_or(1, usize::from),
        priority: entry.priority,
        gate: condition_at(loader, reader, value, "if"),
        score: Score::load(
            reader,
            0.0,
            value.get_ref().get("score_if"),
            value.get_ref().get("score_by"),
            loader.facts(),
        ),
    };
    loader.definitions.roles.insert(
        loader
            .definitions
            .roles
            .partition_point(|other| other.priority >= role.priority),
        role,
    );
    refuse_none(reader, name, value)
}

/// Reads a kind of order or objective.
pub fn read_directive(
    loader: &mut Loader<'_, '_>,
    reader: &mut Reader<'_>,
    layer: Layer,
    name: &str,
    value: &Value<'_>,
) -> Option<()> {
    let rules = reader.read(value).unwrap_or_default();
    let [done_if, fails_if, worker_if] =
        ["done_if", "fails_if", "worker_if"].map(|key| condition_at(loader, reader, value, key));
    let kind = DirectiveKind {
        name: loader.names.intern(name),
        rules,
        done_if,
        fails_if,
        worker_if,
    };
    loader.definitions.directives[layer as usize].push(kind);
    refuse_none(reader, name, value)
}

fn refuse_none(reader: &mut Reader<'_>, name: &str, value: &Value<'_>) -> Option<()> {
    if name == "none" {
        return reader.fail(
            value.span(),
            "`none` stands for having none; choose another name",
        );
    }
    Some(())
}
