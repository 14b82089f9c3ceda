//! The closed problem for one goal and some actions: only the facts and actions that bear on it, and a fact for where
//! the NPC is. An operator is a variant of an action, with the walk to it from one site.

use std::collections::BTreeSet;

use populace_core::{Change, FactId, FactType};
use populace_planner::goap::{Domain, Requirement};

use super::{Goal, Planning};
use crate::FactRegistry;
use crate::tasks::task::Reach;

/// The most sites in one problem.
pub(crate) const MOST_SITES: usize = 48;

/// A place that a search can put the NPC. Which it is in the level is found for each search.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Site {
    Here,
    /// Within this reach of the target.
    Near(Reach),
    /// A slot at one of the nearest objects of this station.
    Slot(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Operator {
    pub(super) variant: usize,
    /// The sites from which and at which it is taken, unless it can be anywhere.
    pub(super) way: Option<[usize; 2]>,
}

pub(crate) struct Ground {
    pub(super) domain: Domain,
    pub(super) goals: Vec<u64>,
    /// The facts of the domain, but for the last, which is the site.
    pub(super) facts: Vec<FactId>,
    pub(super) sites: Vec<Site>,
    pub(super) operators: Vec<Operator>,
}

impl Planning {
    /// The variants of `actions` that can help toward `goal`, ascending, and the facts that they and it require.
    pub(crate) fn relevant(&self, goal: &Goal, actions: &[usize]) -> (Vec<usize>, Vec<FactId>) {
        let mut facts: BTreeSet<_> = goal
            .wants
            .iter()
            .flatten()
            .map(|&(fact, _)| FactId(fact))
            .collect();
        let mut others: Vec<_> = actions
            .iter()
            .flat_map(|&action| self.actions[action].variants.clone())
            .collect();
        let mut variants = Vec::new();
        while let Some(place) = others.iter().position(|&variant| {
            self.variants[variant]
                .effects
                .iter()
                .any(|effect| facts.contains(&effect.0))
        }) {
            facts.extend(
                self.variants[others[place]]
                    .requires
                    .iter()
                    .map(|&(fact, _)| FactId(fact)),
            );
            variants.push(others.swap_remove(place));
        }
        variants.sort_unstable();
        (variants, facts.into_iter().collect())
    }

    /// The highest value of `fact` that a search tells apart. For an item that nothing uses up, that is one more than
    /// anything asks for.
    fn highest(
        &self,
        registry: &FactRegistry,
        fact: FactId,
        goal: &Goal,
        variants: &[usize],
    ) -> u32 {
        let own = registry.words[fact.0].1.highest().unwrap_or(0);
        let all = goal
            .wants
            .iter()
            .chain(
                variants
                    .iter()
                    .map(|&variant| &self.variants[variant].requires),
            )
            .flatten();
        let threshold = |&(_, allowed): &Requirement| {
            64 - if allowed >> 63 == 1 {
                allowed.leading_ones()
            } else {
                allowed.leading_zeros()
            }
        };
        let asked = all
            .filter(|requirement| requirement.0 == fact.0)
            .map(threshold)
            .max()
            .unwrap_or(0);
        let mut effects = variants
            .iter()
            .flat_map(|&variant| &self.variants[variant].effects);
        let is_used_up = effects.any(|&(other, change)| {
            other == fact && matches!(change, Change::Add(step) if step < 0.0)
        });
        if own <= FactType::HIGHEST || is_used_up {
            own
        } else {
            asked + 1
        }
        .min(FactType::HIGHEST)
    }

    /// The problem for what [`Self::relevant`] gave, unless it has too many sites.
    pub(crate) fn ground(
        &self,
        registry: &FactRegistry,
        goal: &Goal,
        variants: &[usize],
        facts: Vec<FactId>,
    ) -> Option<Ground> {
        let mut sites = vec![Site::Here];
        for variant in variants.iter().map(|&variant| &self.variants[variant]) {
            let station = variant
                .station
                .map(|station| (Site::Slot(station), self.stations[station].choices));
            let own = station.or(self.actions[variant.action]
                .reach
                .map(|reach| (Site::Near(reach), 1)));
            if let Some((site, count)) = own.filter(|(site, _)| !sites.contains(site)) {
                sites.extend(std::iter::repeat_n(site, count));
            }
        }
        if sites.len() > MOST_SITES {
            return None;
        }
        let counts = facts
            .iter()
            .map(|&fact| self.highest(registry, fact, goal, variants) + 1);
        let mut domain = Domain::new(counts.chain([sites.len() as u32]));
        let mut operators = Vec::new();
        let at = facts.len();
        let local = |fact: FactId| facts.binary_search(&fact).ok();
        let localised = |all: &[Requirement]| {
            all.iter()
                .filter_map(|&(fact, allowed)| Some((local(FactId(fact))?, allowed)))
                .collect::<Vec<_>>()
        };

        for (number, variant) in variants
            .iter()
            .map(|&number| (number, &self.variants[number]))
        {
            let site = variant
                .station
                .map(Site::Slot)
                .or(self.actions[variant.action].reach.map(Site::Near));
            let is_way = |&[from, to]: &[usize; 2]| {
                Some(sites[to]) == site || (from == to && matches!(site, Some(Site::Near(_))))
            };
            let ways = (0..sites.len())
                .flat_map(|from| (0..sites.len()).map(move |to| [from, to]))
                .filter(is_way);
            for way in ways.map(Some).chain(site.is_none().then_some(None)) {
                let mut requires = localised(&variant.requires);
                let mut effects: Vec<_> = variant
                    .effects
                    .iter()
                    .filter_map(|&(fact, change)| Some((local(fact)?, change)))
                    .collect();
                requires.extend(way.map(|[from, _]| (at, 1 << from)));
                if let Some([_, to]) = way.filter(|[from, to]| from != to) {
                    effects.push((at, Change::Set(to as f32)));
                    // A walk leaves any cover.
                    if let Some(cover) = local(FactRegistry::IN_COVER) {
                        if requires.contains(&(cover, 0b10)) {
                            continue;
                        }
                        requires.retain(|requirement| requirement.0 != cover);
                        effects.extend(
                            effects
                                .iter()
                                .all(|effect| effect.0 != cover)
                                .then_some((cover, Change::Set(0.0))),
                        );
                    }
                }
                domain.add_operator(operators.len(), &requires, &effects);
                operators.push(Operator {
                    variant: number,
                    way,
                });
            }
        }
        let goals = goal
            .wants
            .iter()
            .flat_map(|wants| domain.ruled_out(&localised(wants)))
            .collect();
        Some(Ground {
            domain,
            goals,
            facts,
            sites,
            operators,
        })
    }
}
