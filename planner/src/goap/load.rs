//! Reading a planning problem from TOML. `docs/planning.md` has the format.

use populace_core::{Problems, Reader, Source, unknown};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Change, Cost, Domain, Effect, Field, Operator, UNIT};

type Value<'i> = Spanned<DeValue<'i>>;

/// The most that one action costs. It takes hundreds of such steps to reach what a search can count.
const DEAREST: f64 = 1e6;

/// A domain, a start and a goal.
pub struct Problem {
    /// Its facts and actions.
    pub domain: Domain,
    /// The value of each fact at the start.
    pub start: Vec<u64>,
    /// Sets of requirements, of which any one will do.
    pub goals: Vec<u64>,
}

enum Values {
    Flag,
    Choice(Vec<String>),
    /// From zero up to this.
    Count(u32),
}

impl Values {
    fn count(&self) -> u32 {
        match self {
            Self::Flag => 2,
            Self::Choice(names) => names.len() as u32,
            Self::Count(most) => most + 1,
        }
    }

    /// The number of the value that is written.
    fn one(&self, reader: &mut Reader<'_>, value: &Value<'_>) -> Option<u32> {
        match self {
            Self::Flag => reader.read::<bool>(value).map(u32::from),
            Self::Choice(names) => {
                let name = reader.read(value)?;
                reader.find("value", &name, names.iter().map(String::as_str)).map(|place| place as u32)
            }
            Self::Count(most) => {
                let count = Some(reader.read::<i64>(value)?).filter(|count| (0..=(*most).into()).contains(count));
                count
                    .map(|count| count as u32)
                    .or_else(|| reader.fail(value.span(), format!("expected a count from 0 to {most}")))
            }
        }
    }

    /// A bit for each value that a requirement allows.
    fn some(&self, reader: &mut Reader<'_>, value: &Value<'_>) -> Option<u64> {
        match (self, value.get_ref()) {
            (_, DeValue::Array(list)) if list.is_empty() => {
                reader.fail(value.span(), "no value can meet an empty list")
            }
            (_, DeValue::Array(list)) => {
                Some(list.iter().filter_map(|item| self.one(reader, item)).fold(0, |all, value| all | 1 << value))
            }
            (Self::Count(most), DeValue::String(text)) => {
                let (sign, number) =
                    text.trim().split_at(text.trim().find(|letter| !"<>=!".contains(letter)).unwrap_or(0));
                let Some(number) =
                    number.trim().parse::<u32>().ok().filter(|_| ["<", "<=", ">", ">=", "!="].contains(&sign))
                else {
                    return reader.fail(value.span(), "expected a count, or a comparison such as \">= 2\"");
                };
                let holds = |&count: &u32| match count.cmp(&number) {
                    std::cmp::Ordering::Less => sign.starts_with(['<', '!']),
                    std::cmp::Ordering::Equal => sign == "<=" || sign == ">=",
                    std::cmp::Ordering::Greater => sign.starts_with(['>', '!']),
                };
                let allowed = (0..=*most).filter(holds).map(|count| 1 << count).reduce(|all, bit| all | bit);
                allowed.or_else(|| reader.fail(value.span(), format!("no count from 0 to {most} meets this")))
            }
            _ => self.one(reader, value).map(|value| 1 << value),
        }
    }

    fn change(&self, reader: &mut Reader<'_>, value: &Value<'_>) -> Option<Change> {
        let (Self::Count(most), DeValue::String(text)) = (self, value.get_ref()) else {
            return self.one(reader, value).map(Change::Set);
        };
        let step = text
            .replace(' ', "")
            .parse::<i32>()
            .ok()
            .filter(|step| text.trim().starts_with(['+', '-']) && (1..=*most).contains(&step.unsigned_abs()));
        step.map(Change::Add).or_else(|| {
            reader.fail(value.span(), format!("expected a count, or a step from \"-{most}\" to \"+{most}\""))
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FactEntry {
    values: Option<Vec<Spanned<String>>>,
    max: Option<u32>,
    #[serde(rename = "start")]
    _start: Option<serde::de::IgnoredAny>,
}

struct Loader<'a> {
    reader: Reader<'a>,
    /// Each with its name. One that has a problem has no values, and its uses are passed over.
    facts: Vec<(String, Option<(Values, Field)>)>,
    problem: Problem,
}

impl Problem {
    /// Reads one, and reports all that is wrong with it.
    pub fn parse(source: &Source) -> Result<Self, Problems> {
        let file = DeTable::parse(source.text())
            .map_err(|error| source.problem(error.span().unwrap_or(0..0), error.message()))?;
        let (file, mut problems) = (file.into_inner(), Problems::default());
        let problem = Self { domain: Domain::default(), start: Vec::new(), goals: Vec::new() };
        let mut loader = Loader { reader: Reader { source, problems: &mut problems }, facts: Vec::new(), problem };
        loader.only(&file, ["facts", "goal", "actions"]);
        loader.add_word();
        for (name, value) in file.get("facts").and_then(|facts| loader.reader.table(facts)).into_iter().flatten() {
            let fact = loader.fact(value);
            loader.facts.push((name.get_ref().to_string(), fact));
        }
        match file.get("goal") {
            Some(goal) => loader.problem.goals = loader.requirements(goal),
            None => loader.reader.problems.push(source.problem_at_end("there is no [goal]")),
        }
        for (name, value) in file.get("actions").and_then(|actions| loader.reader.table(actions)).into_iter().flatten()
        {
            loader.action(name.get_ref(), value);
        }
        let problem = loader.problem;
        problems.or(problem)
    }
}

impl Loader<'_> {
    fn only<const N: usize>(&mut self, table: &DeTable<'_>, keys: [&str; N]) {
        for key in table.keys().filter(|key| !keys.contains(&key.get_ref().as_ref())) {
            self.reader.fail::<()>(key.span(), unknown("key", key.get_ref(), keys));
        }
    }

    fn add_word(&mut self) {
        self.problem.domain.words += 1;
        self.problem.domain.ends.push([0; 2]);
        self.problem.start.push(0);
    }

    fn values(&mut self, value: &Value<'_>) -> Option<Values> {
        match value.get_ref() {
            DeValue::Boolean(_) => return Some(Values::Flag),
            DeValue::Table(_) => {}
            _ => return self.reader.fail(value.span(), "expected true, false, or a table with `values` or `max`"),
        }
        match self.reader.read(value)? {
            FactEntry { values: Some(names), max: None, .. } if (1..=64).contains(&names.len()) => {
                match (1..names.len()).find(|&place| names[..place].contains(&names[place])) {
                    Some(again) => self.reader.fail(names[again].span(), "this value is listed twice"),
                    None => Some(Values::Choice(names.into_iter().map(Spanned::into_inner).collect())),
                }
            }
            FactEntry { values: None, max: Some(most @ 1..64), .. } => Some(Values::Count(most)),
            _ => self.reader.fail(value.span(), "give either `values`, with 1 to 64 names, or a `max` from 1 to 63"),
        }
    }

    fn fact(&mut self, value: &Value<'_>) -> Option<(Values, Field)> {
        let values = self.values(value)?;
        let written = value.get_ref().as_table().map_or(Some(value), |table| table.get("start"));
        let start = written.and_then(|start| values.one(&mut self.reader, start)).unwrap_or(0);
        if self.problem.domain.fields.len() + values.count() as usize > 64 * self.problem.domain.words {
            self.problem.domain.fields.resize(64 * self.problem.domain.words, 0);
            self.add_word();
        }
        let Problem { domain, start: state, .. } = &mut self.problem;
        let (word, shift) = (domain.words - 1, (domain.fields.len() % 64) as u32);
        let mask = u64::MAX >> (64 - values.count()) << shift;
        domain.fields.resize(domain.fields.len() + values.count() as usize, mask);
        // A fact with one value is never ruled out, and has no room for a carry.
        if values.count() > 1 {
            domain.ends[word] =
                [domain.ends[word][0] | 1 << shift, domain.ends[word][1] | 1 << (shift + values.count() - 1)];
        }
        state[word] |= 1 << (shift + start);
        Some((values, Field { word, shift, mask }))
    }

    /// What `read` makes of each entry of a table whose keys are facts.
    fn each<T>(
        &mut self,
        table: &Value<'_>,
        read: impl Fn(&Values, &mut Reader<'_>, &Value<'_>) -> Option<T>,
    ) -> Vec<(Field, T)> {
        let entries = self.reader.table(table).into_iter().flatten();
        let entry = |(name, value): (&Spanned<std::borrow::Cow<'_, str>>, _)| {
            let name = Spanned::new(name.span(), name.get_ref().to_string());
            let (values, field) = self.facts
                [self.reader.find("fact", &name, self.facts.iter().map(|fact| fact.0.as_str()))?]
            .1
            .as_ref()?;
            Some((*field, read(values, &mut self.reader, value)?))
        };
        entries.filter_map(entry).collect()
    }

    /// The values that a table rules out, or those of each in a list of tables.
    fn requirements(&mut self, value: &Value<'_>) -> Vec<u64> {
        let (tables, mut all) =
            (value.get_ref().as_array().map_or(std::slice::from_ref(value), |list| list), Vec::new());
        if tables.is_empty() {
            self.reader.fail::<()>(value.span(), "nothing can meet an empty list: write {} for no requirements");
        }
        for table in tables {
            let first = all.len();
            all.resize(first + self.problem.domain.words, 0);
            for (field, allowed) in self.each(table, Values::some) {
                all[first + field.word] |= field.mask & !(allowed << field.shift);
            }
        }
        all
    }

    fn action(&mut self, name: &str, value: &Value<'_>) -> Option<()> {
        let (table, words) = (self.reader.table(value)?, self.problem.domain.words);
        self.only(table, ["cost", "requires", "effects"]);
        let cost = table.get("cost").and_then(|written| {
            let cost = Some(self.reader.read::<f64>(written)?).filter(|cost| (0.0..=DEAREST).contains(cost));
            cost.or_else(|| self.reader.fail(written.span(), format!("expected a cost from 0 to {DEAREST}")))
        });
        let sets = table.get("requires").map_or_else(|| vec![0; words], |requires| self.requirements(requires));
        let effects = table.get("effects").map(|effects| self.each(effects, Values::change)).unwrap_or_default();
        let effects: Vec<_> = effects.into_iter().map(|(field, change)| Effect { field, change }).collect();

        let domain = &mut self.problem.domain;
        for ruled_out in sets.chunks_exact(words) {
            let row = domain.ruled_out.len();
            domain.ruled_out.extend(ruled_out);
            [&mut domain.sets, &mut domain.overwrites, &mut domain.touches]
                .into_iter()
                .for_each(|masks| masks.resize(row + words, 0));
            for &Effect { field: Field { word, shift, mask }, change } in &effects {
                domain.touches[row + word] |= mask;
                if let Change::Set(value) = change {
                    domain.overwrites[row + word] |= mask;
                    domain.sets[row + word] |= 1 << (shift + value);
                }
            }
            let adds = effects.iter().any(|effect| matches!(effect.change, Change::Add(_)));
            domain.operators.push(Operator { action: domain.names.len(), effects: effects.clone(), adds });
        }
        domain.names.push(name.into());
        domain.costs.push((cost.unwrap_or(1.0) * UNIT as f64).round() as Cost);
        Some(())
    }
}
