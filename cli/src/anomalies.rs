//! Anomalies, as JSON and for a person.

use std::collections::BTreeMap;

use populace_sandbox::Anomaly;
use serde_json::{Value, json};

use crate::report::page::short;

/// How many of one kind the text lists.
const LISTED_PER_KIND: usize = 10;

pub(crate) fn json(anomaly: &Anomaly) -> Value {
    json!({
        "kind": anomaly.kind.name(),
        "t": short(anomaly.time),
        "npc": anomaly.object.to_string(),
        "type": anomaly.type_name,
        "name": anomaly.name,
        "presence": anomaly.presence.name(),
        "position": anomaly.position.map(short),
        "detail": anomaly.detail,
    })
}

/// Adds what a search for anomalies has found to a command's report. Any anomaly is a failure.
pub(crate) fn add_to(report: &mut crate::Report, anomalies: &[Anomaly]) {
    report.json["anomalies"] = anomalies.iter().map(json).collect();
    report.passed &= anomalies.is_empty();
    if anomalies.is_empty() {
        report.text += "  ok        no anomalies\n";
    }
    let mut counts = BTreeMap::new();
    for anomaly in anomalies {
        let count = counts.entry(anomaly.kind).or_insert(0);
        *count += 1;
        if *count <= LISTED_PER_KIND {
            report.text += &format!("  ANOMALY   {anomaly}\n");
        }
    }
    for (kind, count) in counts
        .into_iter()
        .filter(|&(_, count)| count > LISTED_PER_KIND)
    {
        report.text += &format!(
            "  ANOMALY   {} more of the kind {} (--json lists all)\n",
            count - LISTED_PER_KIND,
            kind.name()
        );
    }
}
