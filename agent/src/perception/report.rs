//! NPCs in combat tell their allies in earshot what they have sensed. The allies do not pass that on.
//!
//! The reports of a few frames are delivered together. Each listener takes only the latest that it hears about a hostile, so a horde that sees one
//! player costs in proportion to its size.

use std::cmp::Reverse;

use glam::Vec3;
use populace_core::{Clocks, SECOND, Time};
use populace_meta::Objects;

use crate::perception::alert::AlertLevel;
use crate::perception::contact::{CONTACTS, Contact, learn};
use crate::squad::Squads;
use crate::{Brains, Scene};

/// How often an NPC tells its allies what it knows.
const TELLS_EVERY: Time = SECOND / 2;
/// Short frames from one delivery to the next. That costs as much for one report as for many.
const DELIVERED_EVERY: u64 = 4;

/// What one NPC tells of one hostile.
struct Report {
    /// The teller's row, where it is, and the metres that its voice carries.
    row: usize,
    position: Vec3,
    earshot: f32,
    contact: Contact,
}

/// The scratch memory of [`tell_allies`].
pub struct Reports {
    list: Vec<Report>,
    /// The agent index and the position of each NPC that may be in earshot of a teller, in order.
    listeners: Vec<(u32, Vec3)>,
}

impl Reports {
    /// Room for this many `agents`.
    pub fn new(agents: usize) -> Self {
        Self {
            list: Vec::with_capacity(agents * CONTACTS),
            listeners: Vec::with_capacity(agents),
        }
    }
}

/// Whether reports are delivered in this frame.
pub(crate) fn are_due(clocks: &Clocks) -> bool {
    clocks.frame % DELIVERED_EVERY == DELIVERED_EVERY / 2 || clocks.step > SECOND / 25
}

/// Has each of `active` tell the others what it has sensed since it last did.
pub fn tell_allies(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    squads: &Squads,
    reports: &mut Reports,
    active: &[u32],
) {
    let Reports { list, listeners } = reports;
    list.clear();
    for &agent in active {
        make_reports(scene, objects, brains, agent as usize, list);
    }
    if list.is_empty() {
        return;
    }
    list.sort_unstable_by_key(|report| {
        let contact = &report.contact;
        (contact.object.index(), Reverse(contact.seen_at), report.row)
    });
    let [min, max] = bounds_of(list);
    listeners.clear();
    for &agent in active {
        let position = objects.position(brains.object[agent as usize].index());
        if position.cmpge(min).all() && position.cmple(max).all() {
            listeners.push((agent, position));
        }
    }

    for about_one in list.chunk_by(|a, b| a.contact.object == b.contact.object) {
        let [min, max] = bounds_of(about_one);
        for &(agent, position) in &*listeners {
            if position.cmpge(min).all() && position.cmple(max).all() {
                let agent = agent as usize;
                let row = brains.object[agent].index();
                if let Some(news) = first_heard(scene, objects, about_one, row, position) {
                    learn(scene, brains, squads, agent, news);
                }
            }
        }
    }
}

/// Adds to `list` what the NPC `agent` has to tell, if it is time to.
#[inline]
fn make_reports(
    scene: &Scene<'_>,
    objects: &Objects,
    brains: &mut Brains,
    agent: usize,
    list: &mut Vec<Report>,
) {
    let alert = &mut brains.alert[agent];
    let told_at = alert.told_at;
    if alert.level() != AlertLevel::Combat || scene.now() < told_at + TELLS_EVERY {
        return;
    }
    let row = brains.object[agent].index();
    if !objects.decides(row) {
        return;
    }
    for contact in &brains.contacts[agent] {
        if contact.known == 1 && contact.is_first_hand == 1 && contact.seen_at > told_at {
            alert.told_at = scene.now();
            list.push(Report {
                row,
                position: objects.position(row),
                earshot: scene.agent_type(objects, row).senses.temper.earshot,
                contact: Contact {
                    is_first_hand: 0,
                    ..*contact
                },
            });
        }
    }
}

/// The corners of a box outside which none of `reports` is heard.
fn bounds_of(reports: &[Report]) -> [Vec3; 2] {
    reports
        .iter()
        .fold([Vec3::MAX, Vec3::MIN], |[min, max], report| {
            [
                min.min(report.position - report.earshot),
                max.max(report.position + report.earshot),
            ]
        })
}

/// The first of some `reports` about one hostile that the object in `row` hears at `position`, and heeds.
#[inline]
fn first_heard<'a>(
    scene: &Scene<'_>,
    objects: &Objects,
    reports: &'a [Report],
    row: usize,
    position: Vec3,
) -> Option<&'a Contact> {
    objects.decides(row).then_some(())?;
    scene.hostile(objects, row, reports[0].contact.object)?;
    let is_heard = |report: &&Report| {
        report.position.distance_squared(position) < report.earshot * report.earshot
            && scene.are_allies(objects, report.row, row)
    };
    reports.iter().find(is_heard).map(|report| &report.contact)
}
