//! Working out the values of facts.

use populace_core::lanes::prefetch_all;
use populace_core::{Condition, FactId, FactType, Jobs, ObjectId, Rows, flat, seconds};
use populace_meta::Population;
use populace_planner::tree::Status;

use crate::decision::goap::Announcement;
use crate::facts::reachability::Barrier;
use crate::facts::registry::Origin;
use crate::perception::alert::Alert;
use crate::perception::contact::Contact;
use crate::perception::stimulus::Memory;
use crate::squad::Squads;
use crate::tables::GRAIN;
use crate::tactical::volume::Sort;
use crate::tasks::task::{TaskKind, Tasks};
use crate::{Agents, Posting, Scene, Volumes};

/// An NPC that holds a cover is in it within this many metres.
const AT_COVER: f32 = 1.0;

/// Each job looks up every NPC, so it should have several facts to work out for that.
const COLUMNS_PER_JOB: usize = 24;

/// What the facts of all NPCs are read from.
#[derive(Clone, Copy)]
pub(crate) struct FactContext<'a> {
    pub(crate) scene: &'a Scene<'a>,
    pub(crate) population: &'a Population,
    pub(crate) memories: &'a Rows<Memory>,
    pub(crate) announcements: &'a [Announcement],
    pub(crate) volumes: &'a Volumes,
    pub(crate) squads: &'a Squads,
}

/// One NPC's facts, against one target or none.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) fact_context: &'a FactContext<'a>,
    pub(crate) agent: usize,
    pub(crate) row: usize,
    pub(crate) tasks: &'a Tasks,
    pub(crate) alert: &'a Alert,
    pub(crate) post: &'a Posting,
    pub(crate) barrier: &'a Barrier,
    pub(crate) contacts: &'a [Contact],
    pub(crate) target: Option<&'a Contact>,
}

impl View<'_> {
    /// Whether the NPC plays an action.
    #[inline]
    pub(crate) fn is_acting(&self) -> bool {
        self.tasks.iter().any(|task| {
            matches!(
                self.fact_context.scene.definitions.kind(task),
                TaskKind::Act(_)
            )
        })
    }

    #[inline]
    pub(crate) fn position(&self) -> glam::Vec3 {
        self.fact_context.population.objects.position(self.row)
    }

    #[inline]
    pub(crate) fn target_id(&self) -> ObjectId {
        self.target.map_or(ObjectId::NULL, |target| target.object)
    }

    #[inline]
    pub(crate) fn sort(&self) -> Sort {
        self.fact_context
            .scene
            .sort(&self.fact_context.population.objects, self.row)
    }

    /// The degrees from its facing to `place`, which are above zero to the right.
    fn bearing(&self, place: glam::Vec3) -> f32 {
        let facing = flat(self.fact_context.population.objects.facing[self.row]);
        let way = flat(place - self.position());
        libm::atan2f(facing.perp_dot(way), facing.dot(way)).to_degrees()
    }

    /// The number of the mood that bears on it.
    #[inline]
    pub(crate) fn mood(&self) -> Option<usize> {
        self.fact_context
            .population
            .mood_at(
                self.fact_context.scene.setting.rules,
                self.row,
                self.position(),
            )
            .map(|ambience| ambience.mood)
    }

    /// Whether the target, the subject or the stimulus that a fact is about is there, if it is about any.
    pub(crate) fn has_subject_of(&self, origin: Origin) -> bool {
        let FactContext {
            scene, memories, ..
        } = self.fact_context;
        match origin {
            Origin::OfTarget(_) => self.target.is_some(),
            Origin::Known(subject) | Origin::Distance(subject) | Origin::HealthShareOf(subject) => {
                self.locate(subject).is_some()
            }
            Origin::Inside(layer) | Origin::Progress(layer) | Origin::Worker(layer) => {
                self.directive(layer).is_some()
            }
            Origin::Sensed(kind)
            | Origin::SensedSeconds(kind)
            | Origin::SensedBearing(kind)
            | Origin::SensedDistance(kind)
            | Origin::SensedParameter(kind, _) => memories[self.agent][kind]
                .if_fresh(&scene.definitions.stimuli[kind], scene.now())
                .is_some(),
            _ => true,
        }
    }

    pub(crate) fn holds(&self, condition: &Condition) -> bool {
        condition.holds(|fact| self.value(fact))
    }

    #[inline]
    pub(crate) fn value(&self, fact: FactId) -> f32 {
        let FactContext {
            scene,
            population,
            memories,
            squads,
            ..
        } = *self.fact_context;
        let facts = &scene.definitions.facts;
        let target = self.target;
        let none = f32::INFINITY;
        let sensed = |kind: usize| {
            memories[self.agent][kind].if_fresh(&scene.definitions.stimuli[kind], scene.now())
        };
        let health_share = |row: usize| {
            population.objects.health[row] / population.object_type(scene.setting.rules, row).health
        };
        let is_mounted = |row: usize| !population.objects.riding[row].parent.is_null();
        match facts.origins[fact.0].1 {
            Origin::TargetKnown => target.is_some().into(),
            Origin::TargetVisible => target.is_some_and(|target| target.visible == 1).into(),
            Origin::TargetDistance => {
                target.map_or(none, |target| target.position.distance(self.position()))
            }
            Origin::TargetUnseenSeconds => target.map_or(none, |target| {
                if target.visible == 1 {
                    0.0
                } else {
                    seconds(scene.now() - target.sighted_at)
                }
            }),
            Origin::InCover => {
                let mut held = self
                    .tasks
                    .iter()
                    .filter(|task| task.status == Status::DONE)
                    .filter_map(|task| scene.cover_of(task));
                held.any(|cover| {
                    cover.height != populace_tactics::CoverHeight::Open
                        && flat(cover.position - self.position()).length() < AT_COVER
                })
                .into()
            }
            Origin::TargetInCover => target.is_some_and(|target| target.in_cover == 1).into(),
            Origin::TargetThreat => self.threat(),
            Origin::Alertness => self.alert.value,
            Origin::Alert => self.alert.level() as u32 as f32,
            Origin::AlertSeconds => seconds(scene.now() - self.alert.since),
            Origin::Script => self.post.script() as u32 as f32,
            Origin::InterestDistance => self
                .alert
                .interest()
                .map_or(none, |place| place.distance(self.position())),
            Origin::InterestSeconds => self
                .alert
                .interest()
                .map_or(none, |_| seconds(scene.now() - self.alert.moved_at)),
            Origin::InHazard => self.hazard().is_some().into(),
            Origin::Moving => population.objects.journey[self.row].is_moving().into(),
            Origin::Mounted => is_mounted(self.row).into(),
            Origin::Mood => self.mood().map_or(0.0, |mood| mood as f32 + 1.0),
            Origin::Hour => scene.setting.clocks.hour(),
            Origin::TargetSeenSeconds => target.map_or(0.0, |target| target.steady),
            Origin::TargetReachable => target.is_none_or(|it| self.can_reach(it)).into(),
            Origin::TargetMounted => population
                .ids
                .row(self.target_id())
                .is_some_and(is_mounted)
                .into(),
            Origin::HealthShare => health_share(self.row),
            Origin::Acting => self.is_acting().into(),
            Origin::Driving => population.objects.drives(self.row).into(),
            Origin::Driven => {
                (population.objects.mover(self.row) != population.objects.root(self.row)).into()
            }
            Origin::FreeSeats => population.free_seats(&scene.setting, self.row) as f32,
            Origin::Role => {
                let own = squads.duties[self.agent].role;
                scene
                    .definitions
                    .roles
                    .iter()
                    .find(|role| role.name == own)
                    .map_or(0.0, |role| role.word)
            }
            Origin::ArcHeight => squads.duties[self.agent].arc,
            Origin::Controlled => squads.duties[self.agent].allegiance.standing.is_player as f32,
            Origin::PartyInCombat => squads.duties[self.agent].allegiance.is_in_combat.into(),
            Origin::PartyProvoked => squads.duties[self.agent].allegiance.is_provoked.into(),
            Origin::Flying => {
                let hovers = self
                    .tasks
                    .iter()
                    .any(|task| matches!(scene.definitions.kind(task), TaskKind::Hover));
                (hovers || population.objects.journey[self.row].is_flying()).into()
            }
            Origin::InTether => self
                .tether()
                .is_none_or(|tether| tether.holds(self.position()))
                .into(),
            Origin::TetherReachable => self
                .tether()
                .is_none_or(|tether| !self.is_cut_off(tether.cuboid.base))
                .into(),
            Origin::TargetInTether => target
                .is_some_and(|target| {
                    self.tether()
                        .is_none_or(|tether| tether.holds(target.position))
                })
                .into(),
            Origin::TargetBearing => target.map_or(none, |target| self.bearing(target.position)),
            Origin::TargetHealthShare => population
                .ids
                .row(self.target_id())
                .map_or(none, health_share),
            Origin::Count(count) => {
                let (within, is_round_target) = facts.counts[count];
                let centre = if is_round_target {
                    target.map(|target| target.position)
                } else {
                    Some(self.position())
                };
                let known = self.contacts.iter().filter_map(Contact::if_known);
                known
                    .filter(|it| {
                        centre.is_some_and(|centre| it.position.distance(centre) <= within)
                    })
                    .count() as f32
            }
            Origin::Known(subject) => self.locate(subject).is_some().into(),
            Origin::Distance(subject) => self
                .locate(subject)
                .map_or(none, |spot| spot.place.distance(self.position())),
            Origin::HealthShareOf(subject) => self
                .locate(subject)
                .and_then(|spot| population.ids.row(spot.object))
                .map_or(none, health_share),
            Origin::Directive(layer) => self
                .directive(layer)
                .map_or(0.0, |directive| directive.number() as f32 + 1.0),
            Origin::Inside(layer) => {
                let both = self.directive(layer).and_then(|it| {
                    Some((it.anchor(scene, population)?, it.radius(scene.definitions)))
                });
                both.is_some_and(|(anchor, radius)| {
                    anchor.place.distance(self.position()) <= radius
                })
                .into()
            }
            Origin::Progress(layer) => self
                .directive(layer)
                .map_or(0.0, |directive| directive.progress),
            Origin::Worker(layer) => self
                .directive(layer)
                .is_some_and(|it| it.worker == population.id(self.row))
                .into(),
            Origin::Product(product) => facts.products[product]
                .parts(|fact| self.value(fact))
                .map(|(_, factor)| factor)
                .product(),
            Origin::Written(property) => population.property(&scene.setting, self.row, property),
            Origin::OfTarget(property) => match population.ids.row(self.target_id()) {
                Some(row) => population.property(&scene.setting, row, property),
                None if facts.words[fact.0].1 == FactType::Flag => 0.0,
                None => none,
            },
            Origin::Derived(condition) => self.holds(&facts.conditions[condition]).into(),
            Origin::Sensed(kind) => sensed(kind).is_some().into(),
            Origin::SensedSeconds(kind) => {
                sensed(kind).map_or(none, |memory| memory.age(scene.now()))
            }
            Origin::SensedDistance(kind) => {
                sensed(kind).map_or(none, |memory| memory.position.distance(self.position()))
            }
            Origin::SensedBearing(kind) => {
                sensed(kind).map_or(none, |memory| self.bearing(memory.position))
            }
            Origin::SensedParameter(kind, nth) => {
                sensed(kind).map_or(0.0, |memory| memory.parameters[nth])
            }
            Origin::Allies(goal) => self.arrivals(goal).count() as f32,
            Origin::AlliesArrival(goal) => self
                .arrivals(goal)
                .min()
                .map_or(none, |arrival| seconds(arrival.saturating_sub(scene.now()))),
        }
    }
}

impl Agents {
    #[inline]
    pub(crate) fn fact_context<'a>(
        &'a self,
        scene: &'a Scene<'a>,
        population: &'a Population,
    ) -> FactContext<'a> {
        FactContext {
            scene,
            population,
            memories: &self.memories,
            announcements: &self.announcements,
            volumes: &self.volumes,
            squads: &self.squads,
        }
    }

    /// The value of a fact for the NPC `agent`.
    pub fn fact(
        &self,
        scene: &Scene<'_>,
        population: &Population,
        agent: usize,
        fact: FactId,
    ) -> f32 {
        self.brains
            .view(&self.fact_context(scene, population), agent)
            .value(fact)
    }

    /// Brings up to date what the trees of this frame's thinkers read, and then their tests.
    pub fn update_facts(&mut self, scene: &Scene<'_>, population: &Population, jobs: &mut Jobs) {
        let Self {
            brains,
            thinkers,
            readers,
            truths,
            memories,
            announcements,
            volumes,
            squads,
            ..
        } = self;
        let fact_context = &FactContext {
            scene,
            population,
            memories,
            announcements,
            volumes,
            squads,
        };
        let forest = &scene.definitions.forest;
        // The columns that an agent's tree does not read stay at zero.
        let reads = |agent: u32| {
            &scene.definitions.reads[scene
                .agent_type(&population.objects, brains.object[agent as usize].index())
                .tree
                .0 as usize]
        };
        readers.clear();
        readers.extend(thinkers.iter().filter(|&&agent| !reads(agent).is_empty()));
        let per_job = if readers.len() > GRAIN {
            COLUMNS_PER_JOB
        } else {
            usize::MAX
        };
        let runs = truths
            .facts
            .columns()
            .chunks_mut(per_job)
            .zip(forest.facts().chunks(per_job))
            .enumerate();
        jobs.for_each(c"facts", runs, |(job, (columns, facts)), _| {
            let first = job * per_job;
            for (nth, &agent) in readers.iter().enumerate() {
                readers
                    .get(nth + 1)
                    .into_iter()
                    .for_each(|&next| prefetch_all(&memories[next as usize]));
                let view = brains.view(fact_context, agent as usize);
                let reads = reads(agent);
                let own = reads[reads.partition_point(|&column| column < first)..]
                    .iter()
                    .map(|column| column - first);
                for column in own.take_while(|&column| column < facts.len()) {
                    columns[column][agent as usize] = view.value(facts[column]);
                }
            }
        });
        truths.update(
            scene.setting.simd,
            forest,
            thinkers.last().map_or(0, |&agent| agent as usize + 1),
        );
    }
}
