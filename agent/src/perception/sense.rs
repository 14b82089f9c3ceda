//! Sense: cones ask for rays, the answers raise alertness, and threat decides the target.

use bytemuck::Zeroable;
use glam::Vec3;
use populace_core::lanes::prefetch_all;
use populace_core::{Jobs, ObjectId, Parts, Random, SECOND, Time, seconds};
use populace_meta::{Objects, Places};
use populace_tactics::{CoverHeight, Gaze, Zone};

use crate::facts::values::{FactContext, View};
use crate::facts::{bias, reachability, sight, zone};
use crate::perception::alert::{Alert, AlertLevel};
use crate::perception::contact::{CONTACTS, Contact, place_for};
use crate::perception::rules::Sight;
use crate::perception::thinkers::Scan;
use crate::select::thinker_grain;
use crate::{Brains, Knowledge, Scene};

/// A hostile right in front of the eyes is noticed this many times faster than one at the end of the cone.
const NEAR_HASTE: f32 = 3.0;

/// A hostile within this many metres takes the place of one that is far off, whatever that has done.
const AT_HAND: f32 = 4.0;
/// Once the last target that an NPC knew of is dead, it stays in combat for no longer than this.
const AFTERMATH: Time = 4 * SECOND;

/// Gives a hostile at `eye` a place among `contacts`, if the weather, smoke and its cover leave it in a cone.
///
/// Those in sight rank by distance. All others draw lots at each look, with better odds for the near, so that no
/// number of hostiles behind a wall can hide one that stands in the open.
fn notice(
    view: &View<'_>,
    gaze: &Gaze,
    sight: &Sight,
    contacts: &mut [Contact; CONTACTS],
    seen: Contact,
    eye: Vec3,
    lot: f32,
) {
    let is_calm = view.alert.level() != AlertLevel::Combat;
    let view = View {
        target: Some(&seen),
        ..*view
    };
    let scale = sight::clarity(&view, sight, gaze.eye, eye)
        * if is_calm && seen.in_cover == 1 {
            sight.low_cover
        } else {
            1.0
        };
    let Some(zone) = gaze.zone(eye, scale) else {
        return;
    };
    let distance = eye.distance(gaze.eye);
    let odds = (distance * distance + 25.0).sqrt().sqrt();
    if distance < AT_HAND
        && contacts
            .iter()
            .all(|contact| contact.object != seen.object && !contact.object.is_null())
    {
        let far = |contact: &&mut Contact| {
            contact.ray.is_null()
                && contact.is_fixed == 0
                && contact.position.distance(view.position()) > 2.0 * AT_HAND
        };
        let least = contacts[1..]
            .iter_mut()
            .filter(far)
            .min_by(|a, b| a.threat.total_cmp(&b.threat));
        least
            .into_iter()
            .for_each(|contact| *contact = Contact::zeroed());
    }
    let Some(contact) =
        place_for(contacts, seen.object, odds * lot).map(|place| &mut contacts[place])
    else {
        return;
    };
    contact.in_cone = 1;
    contact.wants_ray = contact.ray.is_null().into();
    contact.in_cover = if contact.visible == 1 || contact.known == 0 {
        seen.in_cover
    } else {
        contact.in_cover
    };
    contact.rank = odds * if contact.visible == 1 { 0.1 } else { lot };
    let haste =
        1.0 + (NEAR_HASTE - 1.0) * (1.0 - distance / (gaze.reach() * scale).max(1e-3)).max(0.0);
    contact.rate = match (zone, sight.rate) {
        (Zone::Forward, Some(rate)) => rate * haste * bias::vigilance(&view),
        (Zone::Peripheral, Some(rate)) => rate * haste * bias::vigilance(&view) / sight.slowness,
        _ => f32::INFINITY,
    };
}

/// Forgets what is stale, and lets what is in sight bear on `alert`.
fn review(view: &View<'_>, contacts: &mut [Contact; CONTACTS], alert: &mut Alert) {
    let scene = view.fact_context.scene;
    let objects = view.fact_context.objects;
    let senses = &scene.agent_type(objects, view.row).senses;
    let now = scene.now();
    let passed = now - std::mem::replace(&mut alert.looked_at, now);
    alert.rate = 0.0;
    for (place, contact) in contacts
        .iter_mut()
        .enumerate()
        .filter(|(_, contact)| !contact.object.is_null())
    {
        let is_there = objects.decides(view.row)
            && scene
                .hostile(objects, view.row, contact.object)
                .is_some_and(|other| !sight::is_blind_to(view, other));
        contact.visible &= contact.in_cone & u8::from(is_there);
        if contact.visible == 1
            && (alert.level() == AlertLevel::Combat || contact.rate == f32::INFINITY)
        {
            contact.known = 1;
            alert.fight(contact.seen_at, now);
        } else if contact.visible == 1 && contact.rate > alert.rate {
            alert.rate = contact.rate;
            alert.attend_to(contact.object, contact.position, now);
        } else if !is_there
            || (contact.is_fixed == 0 && contact.seen_at + senses.temper.memory < now)
        {
            if contact.known == 1 && objects.living(contact.object).is_none() {
                alert.end_fight_by(&senses.temper, now + AFTERMATH);
            }
            contact.known = 0;
            contact.threat = 0.0;
            contact.is_fixed = 0;
        }
        let is_aimed_at = place == 0 && contact.known == 1 && contact.visible == 1;
        contact.steady = if is_aimed_at {
            contact.steady + seconds(passed)
        } else {
            0.0
        };
        if contact.threat != 0.0 && contact.is_fixed == 0 {
            contact.threat *= libm::exp2f(-(passed as f32) / senses.threat.half_life as f32);
        }
        if contact.known == 0
            && contact.in_cone == 0
            && contact.is_body == 0
            && contact.ray.is_null()
        {
            *contact = Contact::zeroed();
        }
    }
}

/// A hostile has gone if the NPC stands within this many metres of where it was, and has not sensed it for `GONE_AFTER`.
const GONE_WITHIN: f32 = 3.0;
const GONE_AFTER: populace_core::Time = 2 * populace_core::SECOND;
/// An NPC that could not get past an enemy prefers a target within this many metres.
const IN_THE_WAY: f32 = 2.0;
/// In the choice of a target, the one that an NPC has counts as visible for this long after it was. Its way there may lead behind a wall.
const STILL_IN_SIGHT: Time = 3 * SECOND;

/// Puts the greatest threat first. The present target keeps its place if it is the `focus`, or is new, or is not well beaten.
/// Any that is inside its tether beats any that is not, and of the rest one in range of an option beats one that needs a move.
/// For a creature or a party's member, one that it can get at beats one that is out of range and cut off.
/// One that is plainly no longer where it was last sensed comes last.
fn pick_target(
    view: &View<'_>,
    contacts: &mut [Contact; CONTACTS],
    alert: &mut Alert,
    focus: ObjectId,
    must_clear_way: bool,
) {
    let scene = view.fact_context.scene;
    let objects = view.fact_context.objects;
    let agent_type = scene.agent_type(objects, view.row);
    let rules = &agent_type.senses.threat;
    let has_choice = contacts[1..].iter().any(|contact| contact.known == 1);
    let tether = has_choice.then(|| zone::tether(view)).flatten();
    let heeds_range = tether.is_some() || (has_choice && agent_type.party.is_some());
    let range = if heeds_range {
        let ranges = agent_type
            .options
            .iter()
            .filter_map(|&option| scene.definitions.options[option].approach);
        ranges.fold(0.0, |most, (reach, _)| reach.metres.max(most))
    } else {
        f32::INFINITY
    };
    let rank = |contact: &Contact| {
        let is_far = contact.position.distance(view.position()) > range;
        let is_outside = tether.is_some_and(|tether| !tether.holds(contact.position));
        let is_gone = contact.visible == 0
            && contact.position.distance(view.position()) < GONE_WITHIN
            && scene.now().saturating_sub(contact.seen_at) > GONE_AFTER;
        let is_in_the_way =
            must_clear_way && contact.position.distance(view.position()) < IN_THE_WAY;
        [
            !is_in_the_way,
            is_gone,
            is_far && (is_outside || reachability::is_cut_off(view, contact.position)),
            is_outside,
        ]
    };
    let ranks = contacts
        .each_ref()
        .map(|contact| contact.if_known().map(rank));
    let best = ranks.into_iter().flatten().min();
    let is_fit = |place: usize| ranks[place].is_some() && ranks[place] == best;
    let is_kept = (contacts[0].known == 1 && contacts[0].object == focus && !must_clear_way)
        || (is_fit(0) && scene.now() < alert.switched_at + rules.dwell);
    if has_choice && !is_kept {
        let threat = |place: usize| {
            let mut contact = contacts[place];
            if place == 0 && scene.now() < contact.sighted_at + STILL_IN_SIGHT {
                contact.visible = 1;
            }
            bias::threat(&View {
                target: Some(&contact),
                ..*view
            }) + if place == 0 { rules.stickiness } else { 0.0 }
        };
        let known = (0..CONTACTS)
            .rev()
            .filter(|&place| is_fit(place))
            .map(|place| (place, threat(place)));
        if let Some((place @ 1.., _)) = known.max_by(|a, b| a.1.total_cmp(&b.1)) {
            alert.switched_at = if contacts[0].known == 1 {
                scene.now()
            } else {
                alert.switched_at
            };
            contacts.swap(0, place);
        }
    }
    contacts[0]
        .if_known()
        .into_iter()
        .for_each(|target| alert.attend_to(target.object, target.position, scene.now()));
}

/// Has each of the `thinkers` look. Returns the number of cone tests.
pub fn sense(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &mut Brains,
    knowledge: &Knowledge,
    thinkers: &[u32],
    scan: &mut Scan,
    jobs: &mut Jobs,
) -> usize {
    let who = &brains.object;
    let tasks = &brains.tasks;
    let posts = &brains.post;
    let barriers = &brains.barrier;
    let focus = &brains.focus;
    let locomotion = &brains.locomotion;

    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    scan.tallies.fill(0);
    let grain = thinker_grain(thinkers.len(), jobs);
    let runs = brains
        .contacts
        .part()
        .deal(thinkers, grain)
        .zip(brains.alert.part().deal(thinkers, grain))
        .zip(&mut scan.tallies);
    jobs.for_each(
        c"sense",
        runs,
        |(((active, mut contacts), (_, mut alerts)), tests), _| {
            for (nth, agent) in active.iter().map(|&agent| agent as usize).enumerate() {
                if let Some(&next) = active.get(nth + 1) {
                    prefetch_all(&contacts[next as usize]);
                }
                let row = who[agent].index();
                let known = &{ contacts[agent] };
                let before = alerts[agent];
                let contacts = &mut contacts[agent];
                let agent_type = scene.agent_type(objects, row);
                let view = View {
                    fact_context,
                    agent,
                    row,
                    tasks: &tasks[agent],
                    alert: &before,
                    post: &posts[agent],
                    barrier: &barriers[agent],
                    contacts: known,
                    target: None,
                };
                contacts.iter_mut().for_each(|contact| contact.in_cone = 0);
                if let Some(sight) = &agent_type.senses.sight
                    && objects.decides(row)
                {
                    let gaze =
                        sight::gaze(scene, objects, row, sight, before.level(), &tasks[agent]);
                    let mut lots = Random::new(scene.setting.clocks.frame, who[agent].into());
                    *tests += scan.targets.look(scene.setting.simd, &gaze, |target, eye| {
                        let other = who[scan.target_agents[target] as usize];
                        let theirs = &tasks[scan.target_agents[target] as usize];
                        let is_new_body = |kind: usize| {
                            before.level() != AlertLevel::Combat
                                && knowledge.memories[agent][kind].source != other
                                && scene.are_allies(objects, row, other.index())
                        };
                        let is_of_note = match objects.health[other.index()] > 0.0 {
                            true if agent_type.party.is_some() => {
                                known.iter().any(|foe| foe.object == other)
                            }
                            true => {
                                scene.is_hostile(objects, row, other.index())
                                    && !sight::is_blind_to(&view, other.index())
                            }
                            false => agent_type.senses.finds.is_some_and(is_new_body),
                        };
                        if is_of_note {
                            let in_cover = (sight::shelter(scene, objects, other.index(), theirs)
                                != CoverHeight::Open)
                                .into();
                            let mut seen = Contact::of(other, objects.position(other.index()));
                            seen.in_cover = in_cover;
                            notice(
                                &view,
                                &gaze,
                                sight,
                                contacts,
                                seen,
                                eye,
                                lots.between(0.0, 1.0),
                            );
                        }
                    });
                }
                review(&view, contacts, &mut alerts[agent]);
                if contacts.iter().all(|contact| contact.known == 0) {
                    continue;
                }
                let must_clear_way = locomotion[agent].must_clear_way(scene.now());
                pick_target(
                    &view,
                    contacts,
                    &mut alerts[agent],
                    focus[agent],
                    must_clear_way,
                );
            }
        },
    );
    scan.tallies.iter().sum()
}
