//! The facts that conditions can read.

use populace_core::{FactId, FactType, Jobs, Name, Names, flat, seconds};
use populace_meta::{Population, Property, Rules};
use populace_planner::Status;

use crate::brains::GRAIN;
use crate::{Agents, Scene};

/// An NPC that holds a cover is in it within this many metres.
const AT_COVER: f32 = 1.0;

/// Where the value of a fact comes from. A number about the target is infinite when there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    TargetKnown,
    TargetVisible,
    TargetDistance,
    TargetUnseenSeconds,
    InCover,
    Moving,
    Hour,
    Written(Property),
}

const BUILT_IN: [(&str, FactType, Origin); 8] = [
    ("target.known", FactType::Flag, Origin::TargetKnown),
    ("target.visible", FactType::Flag, Origin::TargetVisible),
    ("target.distance", FactType::Number, Origin::TargetDistance),
    ("target.unseen_seconds", FactType::Number, Origin::TargetUnseenSeconds),
    ("in_cover", FactType::Flag, Origin::InCover),
    ("moving", FactType::Flag, Origin::Moving),
    ("hour", FactType::Number, Origin::Hour),
    ("health", FactType::Number, Origin::Written(Property::Health)),
];

/// Every fact, in column order: those that are built in, one for each item, and those that content declares.
#[derive(Default)]
pub struct Catalogue {
    facts: Vec<(Name, FactType, Origin)>,
    /// For the index of each name, its fact.
    by_name: Vec<Option<FactId>>,
}

impl Catalogue {
    /// The facts of content with these `rules`.
    pub fn new(rules: &Rules, names: &mut Names) -> Self {
        let mut facts: Vec<_> =
            BUILT_IN.iter().map(|&(text, kind, origin)| (names.intern(text), kind, origin)).collect();
        for (&name, item) in rules.items.iter().zip(0..) {
            let text = format!("inventory.{}", names.text(name));
            facts.push((names.intern(&text), FactType::Number, Origin::Written(Property::Item(item))));
        }
        for (list, property) in [(&rules.own_facts, Property::Own as fn(_) -> _), (&rules.world_facts, Property::World)]
        {
            facts.extend(
                list.iter().enumerate().map(|(nth, fact)| (fact.name, fact.kind, Origin::Written(property(nth)))),
            );
        }
        let mut by_name = vec![None; names.end()];
        facts.iter().enumerate().for_each(|(fact, (name, ..))| by_name[name.index()] = Some(FactId(fact)));
        Self { facts, by_name }
    }

    /// Whether content may not declare a fact called `text`.
    pub fn reserves(text: &str) -> bool {
        ["and", "or", "not"].contains(&text)
            || text.starts_with("inventory.")
            || BUILT_IN.iter().any(|fact| fact.0 == text)
    }

    pub(crate) fn len(&self) -> usize {
        self.facts.len()
    }

    /// Each fact's name and type, for compiling conditions.
    pub fn texts<'a>(&self, names: &'a Names) -> Vec<(&'a str, FactType)> {
        self.facts.iter().map(|&(name, kind, _)| (names.text(name), kind)).collect()
    }

    /// The fact with this name.
    #[inline]
    pub fn find(&self, name: Name) -> Option<FactId> {
        *self.by_name.get(name.index())?
    }

    /// Where `fact` is kept, if the host can write it.
    #[inline]
    pub fn property(&self, fact: FactId) -> Option<Property> {
        if let Origin::Written(property) = self.facts[fact.0].2 { Some(property) } else { None }
    }
}

impl Agents {
    /// Brings the facts of this frame's thinkers up to date, a column at a time.
    pub fn update_facts(&mut self, scene: &Scene<'_>, population: &Population, jobs: &mut Jobs) {
        let (brains, thinkers, objects) = (&self.brains, &self.thinkers, &population.objects);
        let target = |seat: usize| brains.contacts[seat][0].if_known();
        let row = |seat: usize| brains.object[seat].index();
        let in_cover = |seat: usize| {
            let mut held = brains.tasks[seat].iter().filter(|task| task.status == Status::DONE);
            let is_at =
                |cover: populace_tactics::Cover| flat(cover.position - objects.position(row(seat))).length() < AT_COVER;
            held.any(|task| scene.cover_of(task).is_some_and(is_at))
        };
        let hour = scene.setting.clocks.hour();

        let all = &scene.library.facts.facts;
        let columns_per_job = if thinkers.len() > GRAIN { 1 } else { all.len() };
        let runs = self.facts.columns().chunks_mut(columns_per_job).zip(all.chunks(columns_per_job));
        jobs.for_each(c"facts", runs, |(columns, facts), _| {
            for (column, (.., origin)) in columns.iter_mut().zip(facts) {
                macro_rules! fill {
                    (|$seat:pat_param| $value:expr) => {
                        for &seat in thinkers {
                            let $seat = seat as usize;
                            column[seat as usize] = f32::from($value);
                        }
                    };
                }
                match *origin {
                    Origin::TargetKnown => fill!(|seat| target(seat).is_some()),
                    Origin::TargetVisible => fill!(|seat| target(seat).is_some_and(|target| target.visible == 1)),
                    Origin::TargetDistance => fill!(|seat| {
                        target(seat)
                            .map_or(f32::INFINITY, |target| target.position.distance(objects.position(row(seat))))
                    }),
                    Origin::TargetUnseenSeconds => fill!(|seat| match target(seat) {
                        Some(target) if target.visible == 1 => 0.0,
                        Some(target) => seconds(scene.now() - target.seen_at),
                        None => f32::INFINITY,
                    }),
                    Origin::InCover => fill!(|seat| in_cover(seat)),
                    Origin::Moving => fill!(|seat| objects.journey[row(seat)].is_moving()),
                    Origin::Hour => fill!(|_| hour),
                    Origin::Written(property) => fill!(|seat| population.property(row(seat), property)),
                }
            }
        });
    }
}
