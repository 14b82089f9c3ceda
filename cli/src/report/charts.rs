//! The charts of a report.

use populace::World;
use serde_json::json;

use super::page::Page;
use crate::stopwatch::PHASES;

/// Where each group of a frame's values begins: after the phases come their sum, the budgets, the counts and the queues.
const TOTAL: usize = PHASES.len();
const BUDGETS: usize = TOTAL + 1;
const COUNTS: usize = BUDGETS + 5;
const QUEUES: usize = COUNTS + 3;
const VALUES: usize = QUEUES + 5;
/// When a chart has this many points, each two become one.
const MOST_POINTS: usize = 800;

/// Some frames in a row.
#[derive(Clone, Copy)]
struct Point {
    end: i32,
    frames: u32,
    sums: [f32; VALUES],
    peaks: [f32; VALUES],
}

impl Point {
    fn join(self, later: Self) -> Self {
        let sums = std::array::from_fn(|nth| self.sums[nth] + later.sums[nth]);
        let peaks = std::array::from_fn(|nth| self.peaks[nth].max(later.peaks[nth]));
        Self {
            end: later.end,
            frames: self.frames + later.frames,
            sums,
            peaks,
        }
    }
}

#[derive(Default)]
pub(super) struct Charts(Vec<Point>, u32);

impl Charts {
    pub(super) fn take(&mut self, world: &World, time: i32, phases: [f32; PHASES.len()]) {
        let Self(points, merges) = self;
        let stats = world.stats();
        let counts = [
            stats.real,
            stats.bulk,
            stats.dynamic - stats.real - stats.bulk,
        ]
        .into_iter()
        .chain(world.queues());
        let mut values = (phases.into_iter().chain([phases.iter().sum()]))
            .chain(world.budgets_used().map(|share| share * 100.0))
            .chain(counts.map(|count| count as f32));
        let sums = std::array::from_fn(|_| values.next().unwrap_or(0.0));
        let point = Point {
            end: time,
            frames: 1,
            sums,
            peaks: sums,
        };
        let has_room = points.len() < MOST_POINTS;
        match points.last_mut() {
            Some(last) if last.frames < 1 << *merges => *last = last.join(point),
            _ if has_room => points.push(point),
            _ => {
                *points = points
                    .chunks(2)
                    .map(|pair| pair[0].join(pair[1]))
                    .chain([point])
                    .collect();
                *merges += 1;
            }
        }
    }

    pub(super) fn finish(self, page: &mut Page, budget_ms: f64) {
        let Self(points, _) = &self;
        let frames = 1 << self.1;
        page.set(
            "chart_times",
            points.iter().map(|point| point.end).collect::<Vec<_>>(),
        );
        let mut chart = |[title, unit]: [&str; 2],
                         limit: Option<f64>,
                         first: usize,
                         names: &[&str]| {
            let is_mean = first == 0;
            let series = names.iter().zip(first..).map(|(name, column)| {
                let value = |point: &Point| {
                    if is_mean {
                        point.sums[column] / point.frames as f32
                    } else {
                        point.peaks[column]
                    }
                };
                let values = points
                    .iter()
                    .map(|point| (f64::from(value(point)) * 1e4).round() / 1e4);
                json!({ "name": name, "values": values.collect::<Vec<_>>() })
            });
            let how = if is_mean { "mean" } else { "peak" };
            let note = if frames == 1 {
                "Each point is a frame.".into()
            } else {
                format!("Each point is the {how} of {frames} frames.")
            };
            page.push("charts", json!({
                "title": title, "unit": unit, "stacked": is_mean, "limit": limit, "note": note, "series": series.collect::<Vec<_>>(),
            }));
        };
        chart(
            ["Frame time by phase", "ms"],
            Some(budget_ms),
            0,
            &PHASES.map(|name| name.to_str().unwrap_or_default()),
        );
        chart(
            ["The slowest frames", "ms"],
            Some(budget_ms),
            TOTAL,
            &["frame"],
        );
        chart(
            ["Use of each budget", "%"],
            Some(100.0),
            BUDGETS,
            &[
                "meta tick",
                "routes",
                "position queries",
                "repairs",
                "plans",
            ],
        );
        chart(
            ["Real and bulk objects", ""],
            None,
            COUNTS,
            &["real", "bulk"],
        );
        chart(["Virtual objects", ""], None, COUNTS + 2, &["virtual"]);
        chart(
            ["Queues", ""],
            None,
            QUEUES,
            &["routes", "rays", "position queries", "plans"],
        );
        chart(
            ["Commands that await an outcome", ""],
            None,
            QUEUES + 4,
            &["commands"],
        );
    }
}
