//! Seeing whether each directive is over, and who is to work on it.

use bytemuck::Zeroable;
use populace_core::{Condition, Events, ObjectId, Reason, Tickets};
use populace_meta::{Objects, Places};

use super::{Directive, Member};
use crate::directive::queue;
use crate::facts::reachability::Stall;
use crate::facts::values::FactContext;
use crate::facts::{bias, reachability};
use crate::perception::contact;
use crate::perception::rays::RayQuestion;
use crate::{Brains, Knowledge, Scene};

/// How the members of one directive stand.
#[derive(Default)]
struct Muster {
    /// One of them, and a living one if there is any.
    spokesman: ObjectId,
    living: usize,
    /// Whether any has it in hand.
    is_in_hand: bool,
    /// Whether any has committed to an option.
    is_acting: bool,
    /// Whether any is to kill one that it is not hostile to.
    is_at_peace: bool,
    /// How many have long had no way to the one whom they are to kill, and nothing to use from where they are.
    stalled: usize,
    /// How many have met its `done_if`, and whether any meets its `fails_if`.
    done: usize,
    fails: bool,
    /// The nearest who could work on it, with the bits of its distance. The present worker counts as nearest.
    worker: Option<(u32, ObjectId)>,
}

fn muster(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &Brains,
    knowledge: &mut Knowledge,
    directive: &Directive,
) -> Muster {
    let kind = directive.kind(scene.definitions);
    let anchor = directive.anchor(scene, objects, &places.slots);
    let mut muster = Muster::default();
    for place in knowledge.squads.directives.roster(directive.id) {
        let directives = &knowledge.squads.directives;
        let fact_context = &FactContext::new(scene, objects, places, knowledge);
        let Member { object, met, .. } = directives.rosters[place];
        let leg = u64::from(directive.leg) + 1;
        muster.spokesman = if muster.living == 0 {
            object
        } else {
            muster.spokesman
        };
        if objects.living(object).is_none() {
            continue;
        }
        muster.living += 1;
        muster.is_in_hand |= directives.first(object, directive.layer()) == directive.id;
        muster.done += usize::from(met == leg);
        let Some(agent) = bias::agent_under(objects, &knowledge.squads, directive, object) else {
            continue;
        };
        let view = brains.view(fact_context, agent);
        let holds =
            |condition: &Option<Condition>| condition.as_ref().is_some_and(|it| view.holds(it));
        let has_met = met != leg && holds(&kind.done_if);
        muster.done += usize::from(has_met);
        let target = if kind.rules.kills {
            objects.ids.row(directive.brief.target)
        } else {
            None
        };
        muster.is_at_peace |=
            target.is_some_and(|target| !scene.is_hostile(objects, view.row, target));
        let choice = &brains.choice[agent];
        muster.is_acting |= choice.stage
            == crate::decision::utility::choose::OptionPhase::COMMITTED
            && choice.is_ordered == 1;
        muster.fails |= holds(&kind.fails_if);
        if let Some(anchor) = anchor
            && holds(&kind.worker_if)
        {
            let distance = if object == directive.worker {
                0.0
            } else {
                anchor.place.distance(view.position())
            };
            muster.worker = muster
                .worker
                .into_iter()
                .chain([(distance.to_bits(), object)])
                .min();
        }
        let is_stalled = kind.rules.standing
            && target.is_some_and(|row| reachability::is_cut_off(&view, objects.position(row)))
            && !view.is_acting();
        if is_stalled {
            muster.stalled += usize::from(
                knowledge.squads.duties[agent]
                    .stall
                    .extend(directive.id, scene.now()),
            );
        } else {
            knowledge.squads.duties[agent].stall = Stall::zeroed();
        }
        if has_met {
            knowledge.squads.directives.rosters[place].met = leg;
        }
    }
    muster
}

/// Ends each directive that is over, and picks the worker of each that goes on.
pub fn review_directives(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &mut Brains,
    knowledge: &mut Knowledge,
    rays: &mut Tickets<RayQuestion>,
    events: &mut Events,
) {
    let mut place = 0;
    while let Some(&(mut directive)) = knowledge.squads.directives.all.get(place) {
        let muster = muster(scene, objects, places, brains, knowledge, &directive);
        let rules = directive.kind(scene.definitions).rules;
        if muster.is_in_hand && directive.until == 0 && directive.brief.time > 0 {
            directive.until = scene.now() + directive.brief.time;
        }
        directive.worker = muster.worker.map_or(ObjectId::NULL, |(_, worker)| worker);
        let is_reached = muster.done == muster.living;
        directive.leg = directive
            .leg
            .wrapping_add((is_reached && rules.tours).into());
        // A tour that has a time goes round until that is up.
        let goes_on = rules.tours
            && (directive.until > 0 || (directive.leg as usize) < directive.slots(scene).len());
        let end = match directive.anchor(scene, objects, &places.slots) {
            None if directive.brief.target.is_null() => Some(Reason::Unavailable),
            // What an option does to its target is no reason to cut it short.
            None if rules.needs == super::Needs::Option && muster.is_acting => None,
            None => Some(
                if rules.kills && objects.ids.row(directive.brief.target).is_some() {
                    Reason::None
                } else {
                    Reason::TargetLost
                },
            ),
            _ if muster.living == 0 => Some(
                objects
                    .ids
                    .row(muster.spokesman)
                    .map_or(Reason::Presence, |_| Reason::Died),
            ),
            _ if is_reached && !goes_on => Some(Reason::None),
            _ if muster.is_at_peace => Some(Reason::Unavailable),
            _ if muster.stalled == muster.living => Some(Reason::NoRoute),
            _ if muster.fails => Some(Reason::Condition),
            _ if (1..=scene.now()).contains(&directive.until) => Some(if rules.endures {
                Reason::None
            } else {
                Reason::Timeout
            }),
            _ => None,
        };
        knowledge.squads.directives.all[place] = directive;
        if let Some(reason) = end {
            queue::end_directive(
                scene,
                objects,
                brains,
                &mut knowledge.squads,
                directive.id,
                muster.spokesman,
                reason,
                events,
            );
            continue;
        } else if rules.reveals {
            contact::point_out(
                scene,
                objects,
                brains,
                &knowledge.squads,
                rays,
                &directive,
                directive.brief.target,
                0.0,
            );
        }
        place += 1;
    }
}
