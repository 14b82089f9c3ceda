//! Slots that none of their users can reach, and users that can reach no slot. It judges as NPCs do when they pick one.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use populace_agent::LabelUse;
use populace_meta::{Property, Statics};
use populace_nav::Traveller;

use super::Flaw;
use super::level::{Labelled, Origin, flaw};
use crate::{Travel, World};

const JOIN_THEM: &str = "join the two by a link, a door or a jump, or move one of them";

/// What keeps a user from a slot. A later one is nearer to success, and so says more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Barrier {
    OffFloor,
    NoRoute,
    /// Another profile would get there.
    Profile,
    /// One who may pass every kind of gate would get there.
    Gate,
    /// Only a narrower body gets there.
    Width,
    NoWayBack,
}

/// All those who can get to the same places, since they travel alike and start in the same region.
struct Users {
    /// The type of the first of them, and where that starts.
    kind: usize,
    start: Vec3,
    node: u32,
    traveller: Traveller,
    /// The radius of their navmesh, unless that is the smallest. The network is right only for the smallest.
    radius: Option<f32>,
}

pub(super) struct Reach<'a> {
    world: &'a World,
    statics: &'a Statics,
    /// A world with every tile in memory, if the level has any.
    survey: Option<&'a World>,
    /// For each type, a bit for each kind of crossing that it may ever pass.
    passes: Vec<u32>,
    users: Vec<Users>,
}

impl<'a> Reach<'a> {
    /// `is_foreseen` says which facts the host may set.
    pub(super) fn new(
        world: &'a World,
        survey: Option<&'a World>,
        is_foreseen: &dyn Fn(&str) -> bool,
    ) -> Self {
        let content = world.content();
        let rules = &content.0.rules;
        let passes = rules
            .object_types
            .iter()
            .zip(0..)
            .map(|(object_type, kind)| {
                rules.passes(kind, |item| {
                    object_type
                        .inventory
                        .iter()
                        .any(|held| held.0 == item && held.1 > 0)
                        || content.0.definitions.changes(Property::Item(item))
                        || is_foreseen(content.text(rules.items[usize::from(item)]))
                })
            });
        Self {
            world,
            statics: &world.tables.environment.statics,
            survey,
            passes: passes.collect(),
            users: Vec::new(),
        }
    }

    pub(super) fn flaws(mut self, origins: &[Origin], labelled: &Labelled<'_>) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        // Origins that are alike are judged once.
        let mut unmet_needs = BTreeMap::new();
        let mut users_of = BTreeMap::<&str, BTreeSet<(usize, bool)>>::new();
        let mut stranded = BTreeSet::new();
        for origin in origins {
            let on_foot = self.users_for(origin, origin.kind);
            let mounted = origin
                .mount
                .map_or(on_foot, |mount| self.users_for(origin, mount));
            let ways = [on_foot, mounted];
            let unmet = unmet_needs.entry((origin.kind, ways)).or_insert_with(|| {
                for used in self.labels_used_by(origin.kind) {
                    users_of
                        .entry(used.label)
                        .or_default()
                        .extend(ways.map(|users| (users, used.needs_way_back)));
                }
                self.unmet_need(origin.kind, ways, labelled)
            });
            if let Some((what, remedy)) = unmet.as_ref()
                && stranded.insert(&origin.name)
            {
                let cause = format!("`{}` cannot use any {what}", origin.name);
                flaws.push(flaw(
                    "not_connected",
                    &origin.name,
                    origin.position,
                    cause,
                    remedy,
                ));
            }
        }
        for object in 0..self.statics.count() {
            let labels = self.statics.sort(object).1.iter();
            let users: BTreeSet<_> = labels
                .filter_map(|label| users_of.get(label.as_str()))
                .flatten()
                .copied()
                .collect();
            if !users.is_empty() {
                flaws.extend(
                    self.broken_circuit(object, &users)
                        .or_else(|| self.lost_slot(object, &users)),
                );
            }
        }
        flaws
    }

    /// The place in `self.users` of those from `origin`, when they travel as the type `body` does.
    fn users_for(&mut self, origin: &Origin, body: usize) -> usize {
        let content = self.world.content();
        let routing = self.world.routing();
        let atlas = routing.network().atlas();
        let size = usize::from(atlas.size_for(content.0.definitions.agent_types[body].radius));
        let traveller = Traveller::new(
            content.0.rules.object_types[body].profile,
            self.passes[origin.kind],
        );
        let own = Users {
            kind: origin.kind,
            start: origin.position,
            node: routing.nearest(traveller.profile, origin.position),
            traveller,
            radius: (size > 0 && self.world.walks_on_navmesh(body)).then(|| atlas.radii()[size]),
        };
        let is_alike = |other: &Users| {
            (other.traveller, other.radius) == (own.traveller, own.radius)
                && self.connects(&traveller, own.node, other.node)
                && self.connects(&traveller, other.node, own.node)
                && !self.is_too_narrow(&own, other.start)
        };
        self.users.iter().position(is_alike).unwrap_or_else(|| {
            self.users.push(own);
            self.users.len() - 1
        })
    }

    fn labels_used_by(&self, kind: usize) -> Vec<LabelUse<'a>> {
        let content = &self.world.content().0;
        let object_type = &content.rules.object_types[kind];
        let needs = object_type.schedule.needs.iter();
        let of_needs = needs.map(|&need| LabelUse {
            label: &content.rules.needs[need].label,
            needs_way_back: true,
        });
        of_needs
            .chain(content.definitions.labels_used_by(kind))
            .collect()
    }

    fn connects(&self, traveller: &Traveller, from: u32, to: u32) -> bool {
        self.world
            .routing()
            .connects(self.world.host.simd, traveller, from, to)
    }

    /// Whether the smallest navmesh leads from the start of `users` to `goal`, and their own does not.
    fn is_too_narrow(&self, users: &Users, goal: Vec3) -> bool {
        let Some(survey) = self.survey else {
            return false;
        };
        let Some(radius) = users.radius else {
            return false;
        };
        let has_path = |radius| {
            let travel = Travel {
                radius,
                ..Travel::default()
            };
            // A wide body stands farther from walls and furniture.
            let floor = |point: Vec3| {
                survey
                    .nearest_point(&travel, point.into(), radius + 1.0)
                    .ok()
                    .flatten()
            };
            let ends = floor(users.start).zip(floor(goal));
            ends.is_some_and(|(from, to)| matches!(survey.path(&travel, from, to), Ok(Some(_))))
        };
        !has_path(radius) && has_path(0.0)
    }

    /// What keeps `users` from `slot`, if anything does.
    fn barrier(&self, users: &Users, needs_way_back: bool, slot: usize) -> Option<Barrier> {
        let routing = self.world.routing();
        let traveller = &users.traveller;
        let Some(node) = self
            .statics
            .node_for(routing, traveller.profile, slot as u32)
        else {
            return Some(Barrier::OffFloor);
        };
        if routing.profile(traveller.profile).flight.is_some() {
            None
        } else if !self.connects(traveller, users.node, node) {
            Some(self.why_no_route(users, node))
        } else if needs_way_back && !self.connects(traveller, node, users.node) {
            Some(Barrier::NoWayBack)
        } else {
            self.is_too_narrow(users, self.statics.approach(slot as u32, users.start).0)
                .then_some(Barrier::Width)
        }
    }

    fn why_no_route(&self, users: &Users, node: u32) -> Barrier {
        let gets_there =
            |profile| self.connects(&Traveller::new(profile, u32::MAX), users.node, node);
        if gets_there(users.traveller.profile) {
            Barrier::Gate
        } else if (0..self.world.content().0.rules.profiles.len() as u8).any(gets_there) {
            Barrier::Profile
        } else {
            Barrier::NoRoute
        }
    }

    /// If each of some tries fails, why the most hopeful does, and a remedy. A try is a place in `self.users`, whether they
    /// need a way back, and a slot.
    fn failure(
        &self,
        tries: impl Iterator<Item = (usize, bool, usize)>,
    ) -> Option<(String, &'static str)> {
        let barriers = tries.map(|(users, way_back, slot)| {
            Some((self.barrier(&self.users[users], way_back, slot)?, users))
        });
        let (barrier, users) = barriers.collect::<Option<Vec<_>>>()?.into_iter().max()?;
        let content = self.world.content();
        let Users {
            kind,
            start,
            traveller,
            radius,
            ..
        } = self.users[users];
        let who = format!(
            "`{}` at {start:.1}",
            content.text(content.0.rules.object_types[kind].name)
        );
        Some(match barrier {
            Barrier::OffFloor => (
                "it is off the floor".into(),
                "move it onto the floor, or give it an entry point there",
            ),
            Barrier::NoRoute => (format!("there is no route from the {who}"), JOIN_THEM),
            Barrier::Profile => {
                let profile = content.text(self.world.routing().profile(traveller.profile).name);
                (
                    format!(
                        "each route from the {who} has a link or a gate that the profile `{profile}` may not use"
                    ),
                    "add what that link is made of to the profile's `costs`, or the profile to the crossing, or move the slot",
                )
            }
            Barrier::Gate => (
                format!("each route from the {who} has a gate that it may not pass"),
                "add its faction to the crossing's `factions`, give it the key, or move the slot",
            ),
            Barrier::Width => (
                format!(
                    "each way from the {who} is too narrow for a radius of {} m",
                    radius.unwrap_or_default()
                ),
                "widen the way, lower the type's `radius`, or move the slot",
            ),
            Barrier::NoWayBack => (
                format!(
                    "there is a route from the {who} but none back, and an NPC picks no such slot"
                ),
                "add a way back, or make the one-way link or gate run both ways",
            ),
        })
    }

    /// The first need of a type for which it can reach no slot in either of its `ways`, in words and with a remedy.
    fn unmet_need(
        &self,
        kind: usize,
        ways: [usize; 2],
        labelled: &Labelled<'_>,
    ) -> Option<(String, &'static str)> {
        let content = self.world.content();
        let rules = &content.0.rules;
        rules.object_types[kind]
            .schedule
            .needs
            .iter()
            .map(|&need| &rules.needs[need])
            .find_map(|need| {
                let slots = labelled
                    .get(need.label.as_str())?
                    .iter()
                    .flat_map(|&object| self.statics.slots_of(object));
                let (why, remedy) =
                    self.failure(slots.flat_map(|slot| ways.map(|users| (users, true, slot))))?;
                Some((
                    format!(
                        "`{}`, for the need `{}`: {why}",
                        need.label,
                        content.text(need.name)
                    ),
                    remedy,
                ))
            })
    }

    /// A point of a circuit from which none of the `users` who get there can go on to the next.
    fn broken_circuit(&self, object: usize, users: &BTreeSet<(usize, bool)>) -> Option<Flaw> {
        let is_parted = |&slot: &usize| {
            self.statics.next_in_circuit(slot).is_some_and(|next| {
                let reaches =
                    |users: usize, slot| self.barrier(&self.users[users], true, slot).is_none();
                let mut queue_entries = users.iter().filter(|it| reaches(it.0, slot)).peekable();
                queue_entries.peek().is_some() && !queue_entries.any(|it| reaches(it.0, next))
            })
        };
        let slot = self.statics.slots_of(object).find(is_parted)?;
        let key = self.statics.key(object)?;
        let cause =
            format!("the circuit `{key}` has no route from here to its next point and back");
        Some(flaw(
            "not_connected",
            key,
            self.statics.slots()[slot].position,
            cause,
            JOIN_THEM,
        ))
    }

    /// The first slot of an object that none of its `users` can reach.
    fn lost_slot(&self, object: usize, users: &BTreeSet<(usize, bool)>) -> Option<Flaw> {
        let key = self.statics.key(object)?;
        let mut lost = self.statics.slots_of(object).filter_map(|slot| {
            Some((
                slot,
                self.failure(
                    users
                        .iter()
                        .map(|&(users, way_back)| (users, way_back, slot)),
                )?,
            ))
        });
        let (slot, (why, remedy)) = lost.next()?;
        let others = match lost.count() {
            0 => String::new(),
            count => format!(", or {count} more"),
        };
        let cause =
            format!("none of those who would use `{key}` can reach this slot of it{others}: {why}");
        Some(flaw(
            "not_connected",
            key,
            self.statics.slots()[slot].position,
            cause,
            remedy,
        ))
    }
}
