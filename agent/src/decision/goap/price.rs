//! What each operator of a problem costs, for one NPC as things stand.

use bumpalo::Bump;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{NONE, ObjectId};
use populace_meta::travel;
use populace_planner::goap::{Cost, DEAREST, NEVER, UNIT};

use super::ground::{Operator, Site};
use super::{Agenda, Goal, Ground, Learning, PlanStep, Progress};
use crate::facts::values::View;

/// Where a site is in the level.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Place {
    position: Vec3,
    /// The node that it lies by, or `NONE` if there is no such place.
    pub(super) node: u32,
    slot: u32,
}

impl Place {
    pub(super) fn is_valid(&self, scene: &crate::Scene<'_>, site: Site) -> bool {
        let is_slot = (self.slot as usize) < scene.setting.statics.slots().len();
        populace_core::validity::is_point(self.position)
            && (self.node == NONE || (self.node as usize) < scene.setting.network.positions().len())
            && if self.node != NONE && matches!(site, Site::Slot(_)) {
                is_slot
            } else {
                self.slot == NONE
            }
    }
}

/// One search, but for its memory.
pub(super) struct Pricing<'a> {
    pub(super) view: View<'a>,
    pub(super) agenda: &'a Agenda,
    pub(super) learning: &'a Learning,
    pub(super) goal: &'a Goal,
    pub(super) ground: &'a Ground,
    pub(super) target: ObjectId,
    /// Whether the NPC has a plan for this goal and target already.
    pub(super) is_present: bool,
}

pub(super) fn cost_of(units: f32) -> Cost {
    (units.clamp(0.0, DEAREST) * UNIT as f32).round() as Cost
}

impl Pricing<'_> {
    /// Finds each site. The slots of the present plan are among them, and then come the nearest that are free.
    pub(super) fn find_places(&self, sites: &mut Vec<Place>) {
        let scene = self.view.fact_context.scene;
        let objects = self.view.fact_context.objects;
        let places = self.view.fact_context.places;
        let row = self.view.row;
        let setting = &scene.setting;
        let planning = &scene.definitions.planning;
        let journey = &objects.journey[row];
        let here = self.view.position();
        let slots = setting.statics.slots();
        let by_node = |position| Place {
            position,
            node: setting.routing.nearest(journey.own_profile, position),
            slot: NONE,
        };
        sites.clear();
        for &site in &self.ground.sites {
            let place = match site {
                Site::Here => Some(by_node(here)),
                Site::Near(_) => self.view.target.map(|target| by_node(target.position)),
                Site::Slot(number) => {
                    let station = &planning.stations[number];
                    let is_new = |owner: u32| {
                        let mut found = sites
                            .iter()
                            .zip(&self.ground.sites)
                            .filter(|(place, other)| **other == site && place.slot != NONE);
                        found.all(|(place, _)| slots[place.slot as usize].owner != owner)
                    };
                    let is_barred = |owner: u32| {
                        let mut ways =
                            self.ground.operators.iter().filter(|way| {
                                planning.variants[way.variant].station == Some(number)
                            });
                        self.agenda
                            .bars
                            .iter()
                            .any(|bar| bar.place == owner && bar.until > scene.now())
                            && ways.all(|way| self.is_barred(way.variant, owner))
                    };
                    let planned = self.agenda.steps_left().iter().filter(|step| {
                        self.is_present
                            && planning.variants[step.variant as usize].station == Some(number)
                    });
                    let planned = planned
                        .map(|step| step.slot)
                        .find(|&slot| is_new(slots[slot as usize].owner));
                    let free = || {
                        travel::free_slot(
                            setting,
                            objects,
                            &places.slots,
                            row,
                            &station.label,
                            station.within,
                            |slot| is_new(slot.owner) && !is_barred(slot.owner),
                        )
                    };
                    planned.or_else(free).map(|slot| Place {
                        slot,
                        ..by_node(setting.statics.approach(slot, here).0)
                    })
                }
            };
            sites.push(place.unwrap_or(Place {
                position: Vec3::ZERO,
                node: NONE,
                slot: NONE,
            }));
        }
    }

    /// Appends the metres from the place `from` to each, as the network has them. Where there is no route it is infinite.
    pub(super) fn measure(
        &self,
        places: &[Place],
        from: usize,
        metres: &mut Vec<f32>,
        arena: &Bump,
    ) {
        let scene = self.view.fact_context.scene;
        let from = places[from];
        let journey = &self.view.fact_context.objects.journey[self.view.row];
        if from.node == NONE
            || places
                .iter()
                .all(|to| to.node == NONE || to.node == from.node)
        {
            let straight = |to: &Place| {
                if to.node == from.node && to.node != NONE {
                    to.position.distance(from.position)
                } else {
                    f32::INFINITY
                }
            };
            return metres.extend(places.iter().map(straight));
        }
        let routing = scene.setting.routing;
        let needs_no_route =
            scene.host_moves(journey) || routing.profile(journey.own_profile).flight.is_some();
        let mut search = routing.search(journey.own_profile, scene.setting.simd, 0, arena);
        let mut sweep = search.costs_from(from.node);
        metres.extend(places.iter().map(
            |to| match (to.node != NONE).then(|| sweep.cost(to.node)) {
                Some(Some(cost)) => to.position.distance(from.position).max(cost as f32 / 100.0),
                Some(None) if needs_no_route => to.position.distance(from.position),
                _ => f32::INFINITY,
            },
        ));
    }

    fn is_barred(&self, variant: usize, place: u32) -> bool {
        let now = self.view.fact_context.scene.now();
        self.agenda.bars.iter().any(|bar| {
            bar.until > now
                && (bar.variant, bar.place, bar.target) == (variant as u32, place, self.target)
        })
    }

    /// What a variant costs without its walk: in all, or if it `is_running`, from now on.
    pub(super) fn action_cost(&self, variant: usize, is_running: bool) -> f32 {
        let scene = self.view.fact_context.scene;
        let objects = self.view.fact_context.objects;
        let variant = &scene.definitions.planning.variants[variant];
        let action = &scene.definitions.planning.actions[variant.action];
        let base = match action.remaining {
            Some(remaining) if is_running => remaining,
            _ => action.cost.base + variant.cost,
        };
        let cost = action
            .cost
            .parts(|fact| self.view.value(fact))
            .fold(base, |sum, (_, more)| sum + more);
        cost.max(0.0)
            * self.learning.factor(
                scene.definitions,
                objects.kind[self.view.row],
                variant.action,
            )
    }

    /// An operator as a step whose action costs `action_cost`, unless it cannot be taken.
    pub(super) fn step(
        &self,
        Operator { variant, way }: Operator,
        action_cost: f32,
        places: &[Place],
        metres: &[f32],
    ) -> Option<PlanStep> {
        let scene = self.view.fact_context.scene;
        let objects = self.view.fact_context.objects;
        let sites = &self.ground.sites;
        let reach = scene.definitions.planning.actions
            [scene.definitions.planning.variants[variant].action]
            .reach;
        let (distance, slot) = match (way, reach) {
            (None, _) => (0.0, NONE),
            (Some([from, to]), None) => (metres[from * places.len() + to], places[to].slot),
            (Some([from, to]), Some(reach)) => {
                let target = self.view.target?;
                let whole = metres[from * places.len() + to];
                let is_within = match sites[from] {
                    Site::Here => reach.takes_in(target, places[from].position),
                    Site::Near(other) => {
                        other.metres <= reach.metres && other.in_sight >= reach.in_sight
                    }
                    Site::Slot(_) => {
                        target.position.distance(places[from].position) <= reach.metres
                    }
                };
                if is_within != (from == to) {
                    return None;
                }
                let rest = match sites[from] {
                    _ if is_within => 0.0,
                    Site::Near(other) => other.metres - reach.metres,
                    // How far it must go to see a hidden target is a guess.
                    _ if reach.in_sight && target.visible == 0 => {
                        (whole - reach.metres).max(whole / 2.0)
                    }
                    _ => whole - reach.metres,
                };
                (
                    if whole.is_finite() {
                        rest.max(0.0)
                    } else {
                        whole
                    },
                    NONE,
                )
            }
        };
        let object_type =
            &scene.setting.rules.object_types[usize::from(objects.kind[self.view.row])];
        let own = if self.goal.runs {
            object_type.run_speed
        } else {
            object_type.walk_speed
        };
        let speed = scene
            .setting
            .routing
            .profile(objects.journey[self.view.row].own_profile)
            .speed
            .unwrap_or(own);
        let walk = if distance == 0.0 {
            0.0
        } else {
            distance / speed
        };
        let step = PlanStep {
            variant: variant as u32,
            slot,
            cost: action_cost + walk,
            walk,
        };
        let prices = &scene.definitions.planning.variants[variant].prices;
        let is_affordable = prices
            .iter()
            .all(|&(fact, price)| self.view.value(fact) >= price);
        (walk.is_finite() && is_affordable && !self.is_barred(variant, scene.owner_of(slot)))
            .then_some(step)
    }

    /// Fills in the cost of each operator.
    pub(super) fn price(&self, places: &[Place], metres: &[f32], costs: &mut Vec<Cost>) {
        costs.clear();
        for alike in self
            .ground
            .operators
            .chunk_by(|a, b| a.variant == b.variant)
        {
            let action_cost = self.action_cost(alike[0].variant, false);
            costs.extend(alike.iter().map(|&operator| {
                self.step(operator, action_cost, places, metres)
                    .map_or(NEVER, |step| cost_of(step.cost))
            }));
        }
    }

    /// What the rest of the present plan costs by the same measure, unless it can no longer be taken.
    pub(super) fn remaining(&self, places: &[Place], metres: &[f32]) -> Option<Cost> {
        let mut at = 0;
        let mut total = 0;
        for (nth, planned) in self.agenda.steps_left().iter().enumerate() {
            let action_cost = self.action_cost(
                planned.variant as usize,
                nth == 0 && self.agenda.progress == Progress::ACTING,
            );
            let ways = self.ground.operators.iter().filter(|way| {
                way.variant == planned.variant as usize && way.way.is_none_or(|way| way[0] == at)
            });
            let mut steps = ways.filter_map(|&operator| {
                Some((operator, self.step(operator, action_cost, places, metres)?))
            });
            let (operator, step) = steps.find(|(_, step)| step.slot == planned.slot)?;
            at = operator.way.map_or(at, |way| way[1]);
            total += cost_of(step.cost);
        }
        Some(total)
    }
}
