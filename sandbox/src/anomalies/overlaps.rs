//! NPCs that stand inside each other.

use std::collections::BTreeMap;

use populace::{ObjectId, Presence};

use super::{AnomalyKind, Finding, Sample, is_shown};
use crate::on_map;

/// Two bodies are inside each other when their middles are nearer than this share of their two radii.
const OVERLAP: f32 = 0.5;
/// Seconds for which two people may be so, as they brush past. A vehicle never may.
const BRUSH_SECONDS: f32 = 2.0;
/// A body this many metres higher or lower is on another floor.
const STOREY: f32 = 1.5;

/// Since when each pair of bodies has overlapped.
#[derive(Default)]
pub(super) struct Overlaps(BTreeMap<[ObjectId; 2], f32>);

impl Overlaps {
    /// One of each pair that has overlapped for too long.
    pub(super) fn look<'s, 'w>(
        &mut self,
        samples: &'s [Sample<'w>],
    ) -> Vec<(&'s Sample<'w>, Finding)> {
        let has_own_body = |sample: &&Sample<'_>| is_shown(sample.object.presence);
        let mut bodies: Vec<_> = samples.iter().filter(has_own_body).collect();
        bodies.sort_by(|a, b| a.position.x.total_cmp(&b.position.x));
        let widest = bodies
            .iter()
            .map(|body| body.assignment.radius)
            .fold(0.0, f32::max);
        let before = std::mem::take(&mut self.0);
        let mut findings = Vec::new();
        for (nth, &body) in bodies.iter().enumerate() {
            let near = bodies[nth + 1..]
                .iter()
                .take_while(|other| other.position.x - body.position.x < widest);
            // In a heap, one overlap for each body says it all.
            let Some(&other) = near
                .filter(|other| overlap(body, other))
                .min_by_key(|other| other.id)
            else {
                continue;
            };
            // The host answers for a body that it moves itself, so the other of the two is named.
            let rank = |it: &Sample<'_>| (!it.object.suspended, it.id);
            let (first, second) = if rank(body) < rank(other) {
                (body, other)
            } else {
                (other, body)
            };
            let pair = [first.id, second.id];
            let since = before.get(&pair).copied().unwrap_or(body.time);
            self.0.insert(pair, since);
            if body.time - since >= BRUSH_SECONDS || is_driven(body) || is_driven(other) {
                let detail = format!(
                    "is inside {} {}",
                    first.text(first.object.type_name),
                    first.id
                );
                findings.push((second, Some((AnomalyKind::InBody, detail))));
            }
        }
        findings
    }
}

/// Whether it is a vehicle that Populace has under way.
fn is_driven(body: &Sample<'_>) -> bool {
    body.assignment.is_vehicle && body.assignment.destination.is_some()
}

/// Whether one of two is a bulk pedestrian out of view. That must keep out of another only where both are bulk, and stand.
fn is_unseen_meeting(a: &Sample<'_>, b: &Sample<'_>) -> bool {
    let is_bulk = |it: &Sample<'_>| it.object.presence == Presence::Bulk;
    let is_unseen =
        |it: &Sample<'_>| is_bulk(it) && !it.object.visible && !it.assignment.is_vehicle;
    let stands = |it: &Sample<'_>| is_bulk(it) && it.assignment.destination.is_none();
    (is_unseen(a) || is_unseen(b)) && !(stands(a) && stands(b))
}

fn overlap(a: &Sample<'_>, b: &Sample<'_>) -> bool {
    let offset = a.position - b.position;
    let is_in_slot =
        |body: &Sample<'_>| body.assignment.slot.is_some() && body.assignment.destination.is_none();
    on_map(offset).length() < OVERLAP * (a.assignment.radius + b.assignment.radius)
        && offset.y.abs() < STOREY && !(a.object.suspended && b.object.suspended)
        && !is_unseen_meeting(a, b)
        // Slots lie where a designer put them.
        && !(is_in_slot(a) && is_in_slot(b))
}
