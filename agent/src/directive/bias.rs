//! How directives bend what an NPC would do anyway: where it stands, whom it takes as its target, and what it notices.

use glam::Vec3;
use populace_core::{Cuboid, ObjectId, flat_direction};
use populace_meta::Population;
use populace_tactics::Lure;

use super::{Directive, DirectiveRules, Layer};
use crate::facts::values::View;
use crate::party::WANTED;
use crate::perception::contact::Contact;
use crate::tasks::kinds::{Act, TaskKind};
use crate::{Agents, Scene};

/// A directive that is farther off than this draws an NPC to the positions that lie this far toward it.
const LEAD: f32 = 15.0;

impl View<'_> {
    /// Its order and its objective, as far as it has those.
    #[inline]
    fn directives(&self) -> impl Iterator<Item = (&Directive, &DirectiveRules)> {
        let all = Layer::ALL
            .into_iter()
            .filter_map(|layer| self.directive(layer));
        all.map(|directive| {
            (
                directive,
                &directive.kind(self.fact_context.scene.definitions).rules,
            )
        })
    }

    /// Where its objective is, and the metres from that which it keeps within, unless it has an order or must get clear of something.
    pub(crate) fn bounds(&self) -> Option<(Vec3, f32)> {
        let scene = self.fact_context.scene;
        let objective = self.directive(Layer::Objective)?;
        let evades = |task| match scene.definitions.kind(task) {
            TaskKind::Act(Act(action)) => scene.definitions.performances[action].evades > 0.0,
            kind => matches!(kind, TaskKind::Flee(..)),
        };
        let leash = objective.kind(scene.definitions).rules.leash?;
        if self.directive(Layer::Order).is_some() || self.tasks.iter().any(evades) {
            return None;
        }
        Some((
            objective.anchor(scene, self.fact_context.population)?.place,
            objective.radius(scene.definitions) + leash.0,
        ))
    }

    /// Whether a directive says where it is to fight.
    pub(crate) fn is_drawn(&self) -> bool {
        self.directives().any(|(_, rules)| rules.score.0 > 0.0)
    }

    /// Where its order, or else its objective, would have it stand against a `danger`.
    pub(crate) fn lure(&self, danger: Vec3) -> Option<Lure> {
        let scene = self.fact_context.scene;
        let here = self.position();
        let (directive, rules) = self.directives().find(|(_, rules)| rules.score.0 != 0.0)?;
        let anchor = directive.anchor(scene, self.fact_context.population)?.place;
        let radius = directive.radius(scene.definitions);
        let facing = flat_direction(danger - anchor).unwrap_or(Vec3::X);
        let depth = radius.min(danger.distance(anchor) / 2.0);
        let (middle, size) = match rules.screens {
            true => (
                anchor + facing * (0.6 * depth),
                Vec3::new(0.8 * depth, 4.0, 1.5 * radius),
            ),
            false => (anchor, Vec3::new(2.0 * radius, 4.0, 2.0 * radius)),
        };
        let middle = if rules.score.0 > 0.0 {
            here.move_towards(middle, LEAD + radius)
        } else {
            middle
        };
        let cuboid = Cuboid {
            base: middle - Vec3::Y * 2.0,
            facing,
            size,
        };
        Some(Lure {
            cuboid,
            score: rules.score.0,
            falloff: radius.clamp(3.0, LEAD),
        })
    }

    /// What they and its party add to the threat of a hostile.
    #[inline]
    pub(crate) fn directed_threat(&self, contact: &Contact) -> f32 {
        let scene = self.fact_context.scene;
        let population = self.fact_context.population;
        let points = |(directive, rules): (&Directive, &DirectiveRules)| {
            let anchor = (rules.threat_inside.0 != 0.0)
                .then(|| directive.anchor(scene, population))
                .flatten();
            let is_inside = anchor.is_some_and(|at| {
                at.place.distance(contact.position) <= directive.radius(scene.definitions)
            });
            rules.threat.0 * f32::from(directive.brief.target == contact.object)
                + rules.threat_inside.0 * f32::from(is_inside)
        };
        let party = &self.fact_context.squads.duties[self.agent].allegiance;
        self.directives().map(points).sum::<f32>()
            + WANTED * f32::from(party.is_member == 1 && party.wanted == contact.object)
    }

    /// How many times faster they make its alertness rise.
    #[inline]
    pub(crate) fn vigilance(&self) -> f32 {
        self.directives()
            .map(|(_, rules)| rules.alertness.0)
            .product()
    }
}

impl Agents {
    /// Tells all who are under `directive` where a hostile is, and adds to its threat.
    pub(super) fn point_out(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        directive: &Directive,
        hostile: ObjectId,
        threat: f32,
    ) {
        for place in self.squads.directives.roster(directive.id) {
            if let Some(agent) = self.agent_under(
                population,
                directive,
                self.squads.directives.rosters[place].object,
            ) {
                let awake = self.brains.awake[agent] | u8::from(threat > 0.0);
                self.add_threat(scene, population, agent, hostile, threat);
                self.brains.awake[agent] = awake;
            }
        }
    }

    /// Turns those who guard `victim`, as a target or as their worker, on the one who has done it harm.
    pub(crate) fn avenge(
        &mut self,
        scene: &Scene<'_>,
        population: &Population,
        victim: ObjectId,
        culprit: ObjectId,
    ) {
        for place in 0..self.squads.directives.all.len() {
            let directive = self.squads.directives.all[place];
            let threat = directive.kind(scene.definitions).rules.avenges.0;
            if threat > 0.0 && [directive.worker, directive.brief.target].contains(&victim) {
                self.point_out(scene, population, &directive, culprit, threat);
            }
        }
    }
}
