//! The result of a run, as JSON and for a person.

use std::fmt::Write;

use indicatif::HumanCount;
use populace::{Budget, Host, Loaded, Settings};
use populace_sandbox::{FRAMES_PER_SECOND, Run, Stage};
use serde_json::{Map, Value, json};

use super::measure::{Measure, WARM_UP};
use crate::Report;

pub(super) struct Summary<'a> {
    pub(super) name: String,
    pub(super) stage: &'a Stage,
    pub(super) run: &'a Run<'a>,
    pub(super) host: Host,
    pub(super) settings: Settings,
    pub(super) loaded: Option<Loaded>,
    pub(super) budget_ms: f64,
    pub(super) measure: Measure,
}

fn rounded(number: impl Into<f64>) -> f64 {
    (number.into() * 1e3).round() / 1e3
}

fn count_at(json: &Value, path: &str) -> HumanCount {
    HumanCount(json.pointer(path).and_then(Value::as_u64).unwrap_or(0))
}

fn number_at(json: &Value, path: &str) -> f64 {
    json.pointer(path).and_then(Value::as_f64).unwrap_or(0.0)
}

impl Summary<'_> {
    pub(super) fn report(&self) -> Report {
        let json = self.json();
        let text = self.text(&json).expect("writing to a string cannot fail");
        Report {
            text,
            json,
            passed: self.run.verdicts().iter().all(|verdict| verdict.held),
        }
    }

    fn json(&self) -> Value {
        let world = self.run.world();
        let level = &self.stage.level;
        let measure = &self.measure;
        let stats = world.stats();
        let memory = world.memory();
        let [dynamic, unseen, bulk, real] = measure.peaks;
        let megabytes = |bytes: usize| rounded(bytes as f64 / 1e6);
        let tokens = measure
            .tokens
            .iter()
            .map(|(&token, peak)| (self.run.world().content().text(token).into(), json!(peak)));
        let verdicts = self.run.verdicts().into_iter().map(|verdict| {
            let npc = (!verdict.object.is_null()).then(|| verdict.object.to_string());
            json!({
                "name": verdict.name, "held": verdict.held, "t": rounded(verdict.time), "count": verdict.count, "npc": npc,
            })
        });
        let loaded = self.loaded.as_ref().map(|loaded| {
            json!({ "exact": loaded.exact, "adjustments": loaded.adjustments.iter().map(ToString::to_string).collect::<Vec<_>>() })
        });
        let phases = measure.phases();
        let phases = phases.as_ref();
        json!({
            "frames": stats.frames,
            "hash": format!("{:016x}", world.hash()),
            "simd": self.host.simd.name(),
            "threads": self.host.threads,
            "counts": {
                "nodes": level.nodes(), "links": level.links(), "static": self.stage.statics(), "tiles": level.tiles(),
                "dynamic": dynamic, "virtual": unseen, "bulk": bulk, "real": real,
            },
            "tokens": tokens.collect::<Map<_, _>>(),
            "work": {
                "routes": stats.routes, "cone_tests": stats.cone_tests, "rays": stats.rays,
                "position_queries": stats.position_queries, "plans": stats.plans, "meta_ticks": stats.meta_ticks,
                "links_relaxed": stats.links_relaxed, "plan_nodes": stats.plan_nodes,
                "repairs": stats.repairs, "paths": stats.paths, "tiles_loaded": stats.tiles_loaded, "tiles_evicted": stats.tiles_evicted,
            },
            "frame_ms": {
                "mean": measure.frame.mean(), "p50": measure.frame.quantile(0.5), "p99": measure.frame.quantile(0.99),
                "p999": measure.frame.quantile(0.999), "max": measure.frame.quantile(1.0),
            },
            "meta_ms": { "mean": measure.meta.mean(), "p99": measure.meta.quantile(0.99), "p999": measure.meta.quantile(0.999) },
            "route_ms": { "mean": measure.routes.mean(), "p99": measure.routes.quantile(0.99), "max": measure.routes.quantile(1.0) },
            "phase_ms": phases.map(|phases| phases.means.into_iter().map(|(name, ms)| (name.into(), ms.into())).collect::<Map<_, _>>()),
            "serial_share": phases.map(|phases| rounded(phases.serial_share)),
            "parallelism": phases.map(|phases| rounded(phases.parallelism)),
            "meta_budget_ms": self.budget_ms,
            "oldest_update_s": rounded(measure.oldest_update),
            "longest_route_wait_s": rounded(measure.longest_route_wait),
            "allocations_after_warm_up": measure.allocations,
            "events_dropped": stats.events_dropped,
            "memory_mb": {
                "network": megabytes(memory.network), "static": megabytes(memory.statics),
                "dynamic": megabytes(memory.dynamic), "navmesh": megabytes(memory.navmesh),
                "sight": megabytes(memory.sight), "positions": megabytes(memory.positions), "total": megabytes(memory.total),
            },
            "loaded": loaded,
            "expectations": verdicts.collect::<Vec<_>>(),
        })
    }

    fn text(&self, json: &Value) -> Result<String, std::fmt::Error> {
        let count = |path: &str| count_at(json, path);
        let number = |path: &str| number_at(json, path);
        let list = |table: &str, keys: &[&str]| {
            let items = keys.iter().map(|key| {
                format!(
                    "{} {}",
                    count(&format!("/{table}/{key}")),
                    key.replace('_', " ")
                )
            });
            items.collect::<Vec<_>>().join(", ")
        };
        let mut out = String::new();
        let threads = self.host.threads;
        let simd = self.host.simd.name();
        let plural = if threads == 1 { "" } else { "s" };
        writeln!(
            out,
            "{}: {:.1} s in {} frames, on {threads} thread{plural} with {simd}",
            self.name,
            self.run.time(),
            count("/frames")
        )?;
        writeln!(
            out,
            "\n  World     {} objects",
            list("counts", &["nodes", "links", "static", "dynamic"])
        )?;
        writeln!(out, "  Peaks     {}", list("counts", &["bulk", "real"]))?;
        let tokens = self.measure.tokens.iter().filter(|(_, peak)| **peak > 0);
        let tokens: Vec<_> = tokens
            .map(|(&token, peak)| format!("{peak} {}", self.run.world().content().text(token)))
            .collect();
        if !tokens.is_empty() {
            writeln!(out, "  Tokens    at most {}", tokens.join(", "))?;
        }
        writeln!(
            out,
            "  Work      {}",
            list(
                "work",
                &[
                    "routes",
                    "paths",
                    "cone_tests",
                    "rays",
                    "position_queries",
                    "plans"
                ]
            )
        )?;
        if self.measure.frame.is_empty() {
            writeln!(
                out,
                "  Frame     not timed: the first {} s are warm-up",
                WARM_UP / u64::from(FRAMES_PER_SECOND)
            )?;
        } else {
            self.write_times(&mut out, json)?;
        }
        let [total, network, statics, dynamic] = ["total", "network", "static", "dynamic"]
            .map(|key| number(&format!("/memory_mb/{key}")));
        writeln!(
            out,
            "  Memory    {total:.1} MB: network {network:.1}, static {statics:.1}, dynamic {dynamic:.1}"
        )?;
        if number("/events_dropped") > 0.0 {
            writeln!(
                out,
                "  Dropped   {} events, past the capacity `Settings::events`",
                count("/events_dropped")
            )?;
        }
        self.write_loaded(&mut out)?;
        writeln!(
            out,
            "  Hash      {}\n",
            json["hash"].as_str().unwrap_or_default()
        )?;
        for verdict in self.run.verdicts() {
            match verdict.held {
                true => writeln!(out, "  ok        {}", verdict.name)?,
                false => writeln!(out, "  FAILED    {verdict}")?,
            }
        }
        Ok(out)
    }

    /// The lines about what a frame costs.
    fn write_times(&self, out: &mut String, json: &Value) -> std::fmt::Result {
        let number = |path: &str| number_at(json, path);
        let frame = number("/frame_ms/mean");
        let frame_p99 = number("/frame_ms/p99");
        let meta = number("/meta_ms/mean");
        let meta_p99 = number("/meta_ms/p99");
        let allocations = count_at(json, "/allocations_after_warm_up");
        writeln!(
            out,
            "  Frame     {frame:.3} ms mean, {frame_p99:.3} ms at the 99th percentile, {allocations} allocations"
        )?;
        if let Some(phases) = self.measure.phases() {
            phases
                .means
                .iter()
                .try_for_each(|(name, ms)| writeln!(out, "            {ms:.3} ms {name}"))?;
            writeln!(
                out,
                "            {:.0}% of that is serial, and its parallelism is {:.1}",
                phases.serial_share * 100.0,
                phases.parallelism
            )?;
        }
        let budget = match self.settings.meta_budget {
            Budget::Units(units) => format!("{} objects", HumanCount(units.into())),
            _ => format!("{} ms", self.budget_ms),
        };
        writeln!(
            out,
            "  Meta tick {meta:.3} ms mean, {meta_p99:.3} ms at the 99th percentile, of a budget of {budget}"
        )?;
        let update = number("/oldest_update_s");
        let route = number("/longest_route_wait_s");
        writeln!(
            out,
            "  Waits     at most {update:.1} s for a tick, and {route:.2} s for a route"
        )?;
        Ok(())
    }

    /// The lines about the save that the run went on from, if any.
    fn write_loaded(&self, out: &mut String) -> std::fmt::Result {
        match &self.loaded {
            Some(Loaded { exact: true, .. }) => writeln!(out, "  Loaded    exactly")?,
            Some(Loaded { adjustments, .. }) => {
                writeln!(
                    out,
                    "  Loaded    by name and by key, with {} adjustments (--json lists all)",
                    adjustments.len()
                )?;
                adjustments
                    .iter()
                    .take(5)
                    .try_for_each(|adjustment| writeln!(out, "            {adjustment}"))?;
            }
            None => {}
        }
        Ok(())
    }
}
