//! Planner analytics, as JSON and as CSV.

use std::collections::{BTreeMap, BTreeSet};

use populace::{Event, EventKind, ObjectId, Reason, Topic, World};
use serde_json::{Value, json};

/// The lengths of the sliding windows, in seconds. Zero is one frame.
const WINDOWS: [i32; 4] = [0, 1, 5, 30];

#[derive(Default)]
struct Planner {
    type_name: String,
    plans: u32,
    done: u32,
    failed: u32,
    /// When each plan began, and when it ended if it has.
    active: Vec<(i32, Option<i32>)>,
}

#[derive(Default)]
pub(super) struct Analytics {
    planners: BTreeMap<ObjectId, Planner>,
    lengths: BTreeMap<usize, u32>,
    /// By goal, reason and cause: how often, and when and to whom first.
    failures: BTreeMap<[String; 3], (u32, i32, ObjectId)>,
    /// When each search ended, and whose it was.
    searches: Vec<(i32, ObjectId)>,
    /// The uses of each action and each option of the types that have been real.
    uses: [BTreeMap<String, u32>; 2],
    types: BTreeSet<String>,
}

fn seconds(time: i32) -> f64 {
    f64::from(time) / 1e3
}

/// The step that takes an NPC to the object of an action.
const WALK: &str = "visit";

impl Analytics {
    pub(super) fn take(&mut self, world: &World, time: i32, event: &Event) {
        use EventKind::{
            NoPlan, OptionChosen, PlanDone, PlanDropped, PlanStarted, Real, StepStarted,
            TaskStarted,
        };
        let content = world.content();
        let type_name = || {
            world
                .object(event.object)
                .map(|it| it.type_name)
                .unwrap_or_default()
        };
        if matches!(event.kind, Real | TaskStarted)
            && !self.types.contains(content.text(type_name()))
        {
            self.types.insert(content.text(type_name()).into());
            for (uses, names) in self.uses.iter_mut().zip(content.repertoire(type_name())) {
                names
                    .into_iter()
                    .for_each(|name| _ = uses.entry(content.text(name).into()).or_default());
            }
        } else if event.kind == OptionChosen
            || (event.kind == StepStarted && content.text(event.name) != WALK)
        {
            *self.uses[usize::from(event.kind == OptionChosen)]
                .entry(content.text(event.name).into())
                .or_default() += 1;
        }
        if !matches!(event.kind, PlanStarted | PlanDone | PlanDropped | NoPlan) {
            return;
        }
        let fresh = || Planner {
            type_name: content.text(type_name()).into(),
            ..Planner::default()
        };
        let planner = self.planners.entry(event.object).or_insert_with(fresh);
        if event.kind != NoPlan
            && let Some(last) = planner.active.last_mut()
        {
            last.1.get_or_insert(time);
        }
        self.searches
            .extend(matches!(event.kind, PlanStarted | NoPlan).then_some((time, event.object)));
        match event.kind {
            PlanStarted => {
                let steps = world
                    .notes(event.object)
                    .into_iter()
                    .flatten()
                    .filter(|note| note.topic == Topic::Step);
                *self.lengths.entry(steps.count()).or_default() += 1;
                planner.plans += 1;
                planner.active.push((time, None));
            }
            PlanDone => planner.done += 1,
            PlanDropped
                if [
                    Reason::Outranked,
                    Reason::Needless,
                    Reason::Cheaper,
                    Reason::Presence,
                ]
                .contains(&event.reason) => {}
            _ => {
                let reason = if event.reason == Reason::None {
                    event.kind.name()
                } else {
                    event.reason.name()
                };
                let key =
                    [content.text(event.name), reason, content.text(event.cause)].map(String::from);
                self.failures
                    .entry(key)
                    .or_insert((0, time, event.object))
                    .0 += 1;
                planner.failed += 1;
            }
        }
    }

    /// The most NPCs with a search that ended within one window, and when that window ended.
    fn busiest(&self, window: i32) -> Value {
        let mut inside = BTreeMap::<ObjectId, u32>::new();
        let mut first = 0;
        let mut best = (0, 0);
        for &(time, object) in &self.searches {
            *inside.entry(object).or_default() += 1;
            while let Some(&(_, old)) = self
                .searches
                .get(first)
                .filter(|search| search.0 < time - window * 1000)
            {
                inside.entry(old).and_modify(|count| *count -= 1);
                inside.retain(|_, count| *count > 0);
                first += 1;
            }
            best = if inside.len() > best.0 {
                (inside.len(), time)
            } else {
                best
            };
        }
        json!({ "window": window, "npcs": best.0, "at": seconds(best.1) })
    }

    pub(super) fn json(&self, end: i32) -> Value {
        let [actions, options] = self.uses.each_ref().map(|uses| {
            let mut used: Vec<_> = uses.iter().filter(|it| *it.1 > 0).collect();
let total: u32 = uses.values().sum();
let mut sum = 0;
            let share = |count: u32| (f64::from(count) / f64::from(total) * 1e4).round() / 1e4;
            used.sort_by_key(|it| std::cmp::Reverse(it.1));
            let rows = used.into_iter().map(|(name, &count)| {
                sum += count;
                json!({ "name": name, "count": count, "share": share(count), "cumulative": share(sum) })
            });
            rows.collect::<Value>()
        });
        let [unused_actions, unused_options] = self.uses.each_ref().map(|uses| {
            uses.iter()
                .filter(|it| *it.1 == 0)
                .map(|it| it.0.as_str())
                .collect::<Value>()
        });
        let mut planners: Vec<_> = self.planners.iter().collect();
        planners.sort_by_key(|it| std::cmp::Reverse(it.1.plans));
        let npcs = planners.into_iter().map(|(id, Planner { type_name, plans, done, failed, active })| {
            let active: Vec<_> = active.iter().map(|&(from, to)| [from, to.unwrap_or(end)].map(seconds)).collect();
            json!({ "id": id.to_string(), "type": type_name, "plans": plans, "done": done, "failed": failed, "active": active })
        });
        let mut failures: Vec<_> = self.failures.iter().collect();
        failures.sort_by_key(|it| std::cmp::Reverse(it.1.0));
        let failures = failures.into_iter().map(|([goal, reason, cause], &(count, first, npc))| {
            json!({ "goal": goal, "reason": reason, "cause": cause, "count": count, "first": seconds(first), "npc": npc.to_string() })
        });
        json!({
            "plans": self.lengths.values().sum::<u32>(),
            "lengths": self.lengths.iter().map(|(steps, plans)| json!({ "steps": steps, "plans": plans })).collect::<Value>(),
            "npcs": npcs.collect::<Value>(), "failures": failures.collect::<Value>(), "busiest": WINDOWS.map(|window| self.busiest(window)),
            "actions": actions, "options": options, "unused_actions": unused_actions, "unused_options": unused_options,
        })
    }
}

/// Text is quoted, and gets an apostrophe in front if a spreadsheet would take it for a formula.
fn cell(value: &Value) -> String {
    let Value::String(text) = value else {
        return value.to_string();
    };
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r', '\n']);
    format!(
        "\"{}{}\"",
        if is_formula { "'" } else { "" },
        text.replace('"', "\"\"")
    )
}

/// The same as [`Analytics::json`] gave, with a line for each value: its table, its row there, its field, and itself.
pub(super) fn csv(analytics: &Value) -> String {
    let mut out = String::from("table,row,field,value\r\n");
    let mut line = |table: &str, row: usize, field: &str, value: &Value| {
        out += &format!("{table},{row},{field},{}\r\n", cell(value))
    };
    line("totals", 0, "plans", &analytics["plans"]);
    let mut spans = 0..;
    for (table, rows) in analytics.as_object().into_iter().flatten() {
        for (number, row) in rows.as_array().into_iter().flatten().enumerate() {
            match row.as_object() {
                Some(fields) => fields
                    .iter()
                    .filter(|it| !it.1.is_array())
                    .for_each(|(field, value)| line(table, number, field, value)),
                None => line(table, number, "name", row),
            }
            for (span, number) in row["active"]
                .as_array()
                .into_iter()
                .flatten()
                .zip(&mut spans)
            {
                for (field, value) in [("id", &row["id"]), ("from", &span[0]), ("to", &span[1])] {
                    line("active", number, field, value);
                }
            }
        }
    }
    out
}
