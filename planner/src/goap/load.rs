//! Reading a planning problem from TOML. `docs/planning.md` has the format.

use populace_core::schema::{ByFact, FactValue, OneOrMore};
use populace_core::{FactNames, FactType, Problems, Reader, Source, Spanned, Value, one_or_more};
use serde::Deserialize;
use toml::de::DeValue;

use super::{Cost, DEAREST, Domain, Requirement, UNIT};

/// A domain, a start and a goal.
pub struct Problem {
    /// Its facts and actions.
    pub domain: Domain,
    /// The name of each action.
    pub names: Vec<String>,
    /// What each costs.
    pub costs: Vec<Cost>,
    /// The value of each fact at the start.
    pub start: Vec<u64>,
    /// Sets of requirements, of which any one will do.
    pub goals: Vec<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FactEntry {
    values: Option<Vec<Spanned<String>>>,
    max: Option<u32>,
}

/// The schema of what [`read_requirements`] reads.
pub type Requirements = OneOrMore<ByFact<OneOrMore<FactValue>>>;

/// Reads a table of requirements, or a list of those of which any one will do. With no `value`, nothing is required.
pub fn read_requirements(
    reader: &mut Reader<'_>,
    value: Option<&Value<'_>>,
    facts: &FactNames,
) -> Vec<Vec<Requirement>> {
    let Some(value) = value else {
        return vec![Vec::new()];
    };
    if one_or_more(value).is_empty() {
        reader.fail::<()>(
            value.span(),
            "nothing can meet an empty list: write {} for no requirements",
        );
    }
    let set = |table| {
        let read = reader.by_fact(Some(table), facts, |reader, _, kind, value| {
            kind.read_requirement(reader, value)
        });
        read.into_iter()
            .map(|(fact, allowed)| (fact.0, allowed))
            .collect()
    };
    one_or_more(value).iter().map(set).collect()
}

/// A fact's type, and its value at the start.
fn read_fact(reader: &mut Reader<'_>, value: &Value<'_>) -> Option<(FactType, u32)> {
    match value.get_ref() {
        &DeValue::Boolean(flag) => Some((FactType::Flag, flag.into())),
        DeValue::Table(table) => {
            let FactEntry { values, max } = reader.read_but(value, &["start"])?;
            let kind = FactType::declared(reader, value.span(), values, max)?;
            let start = table
                .get("start")
                .and_then(|start| kind.read(reader, start))
                .unwrap_or(0.0);
            Some((kind, start as u32))
        }
        _ => reader.fail(
            value.span(),
            "expected true, false, or a table with `values` or `max`",
        ),
    }
}

impl Problem {
    /// Reads one, and reports all that is wrong with it.
    pub fn parse(source: &Source) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let problem = Self::read(&mut Reader {
            source,
            problems: &mut problems,
        });
        problems
            .or(problem)
            .map(|problem| problem.expect("a failure is a problem"))
    }

    fn read(reader: &mut Reader<'_>) -> Option<Self> {
        let file = reader.parse()?;
        let file = reader.table(&file)?;
        reader.only(file, &["facts", "goal", "actions"]);
        // With a fact that has a problem, each of its uses would be reported too.
        let facts = reader
            .entries(file.get("facts"))
            .into_iter()
            .map(|(name, value)| {
                read_fact(reader, value).map(|(kind, start)| ((name.into_inner(), kind), start))
            });
        let (facts, values): (Vec<_>, Vec<_>) = facts
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Option<_>>()?;
        let domain = Domain::new(
            facts
                .iter()
                .map(|(_, kind)| kind.highest().unwrap_or(0) + 1),
        );
        if !file.contains_key("goal") {
            reader
                .problems
                .push(reader.source.problem_at_end("there is no [goal]"));
        }
        let goals = read_requirements(reader, file.get("goal"), &facts)
            .into_iter()
            .flat_map(|set| domain.ruled_out(&set));
        let mut problem = Self {
            goals: goals.collect(),
            domain,
            names: Vec::new(),
            costs: Vec::new(),
            start: Vec::new(),
        };
        problem.domain.state(values, &mut problem.start);
        for (name, value) in reader.entries(file.get("actions")) {
            problem.read_action(reader, name.into_inner(), value, &facts);
        }
        Some(problem)
    }

    fn read_action(
        &mut self,
        reader: &mut Reader<'_>,
        name: String,
        value: &Value<'_>,
        facts: &FactNames,
    ) -> Option<()> {
        let table = reader.table(value)?;
        reader.only(table, &["cost", "requires", "effects"]);
        let cost = table.get("cost").and_then(|written| {
            let cost = reader.read::<f64>(written)?;
            if !(0.0..=DEAREST.into()).contains(&cost) {
                return reader.fail(
                    written.span(),
                    format!("expected a cost from 0 to {DEAREST}"),
                );
            }
            Some(cost)
        });
        let sets = read_requirements(reader, table.get("requires"), facts);
        let effects = reader.by_fact(table.get("effects"), facts, |reader, _, kind, value| {
            kind.read_change(reader, value)
        });
        let effects: Vec<_> = effects
            .into_iter()
            .map(|(fact, change)| (fact.0, change))
            .collect();
        sets.iter()
            .for_each(|set| self.domain.add_operator(self.names.len(), set, &effects));
        self.names.push(name);
        self.costs
            .push((cost.unwrap_or(1.0) * UNIT as f64).round() as Cost);
        Some(())
    }
}
